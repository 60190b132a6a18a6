package cl

// A kernel's first launch has to learn what it reads and writes, which takes a part of the compiler. On
// the built-in device, Launch does not wait long for that. The command then takes its place in the graph
// as if it did all that its parameters allow, and is held there until its uses are known.

import "time"

// analysisWait is how long Launch waits. Most kernels take less, and so have their errors at once.
var analysisWait = time.Millisecond

// startAnalysis returns nil if the kernel's effects are known, or else a channel that is closed when
// they are. The caller holds the program.
func (k *Kernel) startAnalysis() <-chan struct{} {
	f := k.function
	if f.isAnalysed.Load() {
		return nil
	}
	if !k.queue.guarded { // the effects say which memory needs zeros first
		k.analyse()
		return nil
	}
	f.start.Do(func() {
		f.analysed = make(chan struct{})
		own, res := *k, k.program.res
		_ = res.holdAgain() // it cannot fail
		go func() {
			defer res.release()
			defer close(f.analysed)
			own.analyse()
		}()
		select {
		case <-f.analysed:
		case <-time.After(analysisWait):
		}
	})
	if f.isAnalysed.Load() {
		return nil
	}
	return f.analysed
}

// awaitAnalysis narrows the uses of a launch once its kernel's effects are known, and lets it go on.
func (e *Event) awaitAnalysis(analysed <-chan struct{}) {
	<-analysed
	g := e.queue.graph
	g.mu.Lock()
	defer g.unlock()
	l := e.launch
	f, gate := l.kernel.function, l.analysis
	l.effects, l.analysis = f.knownEffects(), nil
	for i := range e.uses {
		switch u := &e.uses[i]; {
		case u.access == 0:
		case u.param >= 0:
			u.access = l.effects.through(int(u.param), &f.params[u.param], u.mem)
		case u.holds: // it is for reachSVM, and no guess
			u.access = l.effects.indirect()
		}
	}
	gate.wake()
}
