package kernel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/gokernel/abi"
	device "github.com/clove-cl/clove/internal/launch"
)

// launch is a run on the built-in device, on the caller's own memory.
type launch struct {
	arguments
	cpu.Launch
	mode    mode
	status  status
	watcher watcher
}

// bind reads the arguments, and reports whether the device would give the loop's result for them.
func (l *launch) bind(p *program, size [3]int, args unsafe.Pointer) bool {
	if !l.read(p, args) {
		clear(l.extents)
		return false
	}
	proved := l.prove(p, size)
	switch overlap := l.overlap(p); {
	case overlap == entangled && !p.chooser.checked:
		clear(l.extents)
		return false
	case proved:
		l.mode = unchecked
	case p.Replayable && overlap == apart:
		l.mode = trapping
	default:
		l.mode = recording
	}
	return true
}

func bytesOf[T any](s []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(element)))
}

func (f *Func[A, R]) runOnDevice(ctx context.Context, fr *frame[A, R], n int) (err error) {
	if f.Reduce != "" {
		_, blocks := blocksOf(n)
		fr.partials = slices.Grow(fr.partials[:0], blocks*abi.Lanes)[:blocks*abi.Lanes]
	}
	if f.chooser.checked {
		err = f.runChecked(ctx, &fr.launch.arguments, fr.Size, bytesOf(fr.partials))
	} else {
		err = fr.launch.run(ctx, &f.program, fr.Size, bytesOf(fr.partials))
	}
	if clear(fr.launch.extents); err == nil && f.Reduce != "" {
		fr.Result = f.fold(fr.partials, n)
	}
	return err
}

// ndrange returns the work-items for a range, and their groups' size or 0.
func (p *program) ndrange(size [3]int) (dims int, global [3]int, group int) {
	if p.Reduce != "" {
		_, blocks := blocksOf(size[0] * size[1] * size[2])
		return 2, [3]int{abi.Lanes, blocks, 1}, 0
	}
	size[0] *= max(p.GroupSize, 1)
	return len(p.Indices), size, p.GroupSize
}

func (l *launch) run(ctx context.Context, p *program, size [3]int, partials []byte) error {
	l.describe(p, size, partials)
	if l.Cancel = nil; ctx.Done() != nil {
		l.Cancel = l.watcher.watch(ctx)
		defer l.watcher.release()
	}
	defer clear(l.Args)
	err := l.start(p, l.mode)
	if isFault(err, device.Trapped) {
		if err = l.start(p, replaying); err == nil && !l.status.failed() {
			return fmt.Errorf("kernel %s panicked, but not when it ran again: its arguments are being changed", p.Name)
		}
	} else if err == nil && l.status.failed() {
		cpu.CountFailure()
	}
	switch {
	case isFault(err, device.Canceled):
		return ctx.Err()
	case err != nil:
		return err
	}
	return p.panicIn(&l.status, size)
}

func isFault(err error, kind device.FaultKind) bool {
	if err == nil {
		return false
	}
	fault, ok := errors.AsType[*device.Fault](err)
	return ok && fault.Kind == kind
}

func (l *launch) start(p *program, m mode) error {
	code, err := p.compiled(m, l.proofs)
	if err != nil {
		return err
	}
	l.status = noPanic
	return p.chooser.device.Run(code, &l.Launch)
}

func (l *launch) describe(p *program, size [3]int, partials []byte) {
	dims, global, group := p.ndrange(size)
	l.Dims, l.Local, l.Owner, l.Args = dims, [3]uint64{uint64(group), 1, 1}, p, l.Args[:0]
	number := func(n int64) { l.Args = append(l.Args, cpu.Arg{Kind: cpu.Scalar, Bits: uint64(n)}) }
	memory := func(b []byte) { l.Args = append(l.Args, cpu.Arg{Kind: cpu.Buffer, Memory: b}) }
	for i, n := range size {
		l.Global[i] = uint64(global[i])
		number(int64(n))
	}
	if memory(bytesOf(l.status[:])); p.Reduce != "" {
		trips, _ := blocksOf(size[0] * size[1] * size[2])
		number(int64(trips))
		memory(partials)
	}
	words := l.words
	for i := range p.params {
		switch param := &p.params[i]; {
		case param.hasLength():
			memory(l.extents[i].bytes())
			number(words[1])
			number(words[2])
			words = words[2:]
		case param.isMemory():
			memory(l.extents[i].bytes())
		default:
			unused := 64 - 8*param.size
			number(int64(uint64(words[0]) << unused >> unused))
		}
		words = words[1:]
	}
}

// pollTime is how soon a launch notices that its context has ended.
const pollTime = 2 * time.Millisecond

// watcher stops a launch when its context ends. It polls, since context.AfterFunc allocates, and its timer
// stays set from one launch to the next, since setting one can take longer than they do.
type watcher struct {
	lock   sync.Mutex
	ctx    context.Context // or nil between launches
	cancel cpu.Cancel
	timer  *time.Timer
	isSet  bool
	isFake bool // the timer belongs to a bubble of testing/synctest, and may not be used outside it
}

func (w *watcher) watch(ctx context.Context) *cpu.Cancel {
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.timer == nil {
		w.timer, w.isFake = time.AfterFunc(pollTime, w.poll), cpu.InBubble()
	} else if !w.isSet {
		w.timer.Reset(pollTime)
	}
	w.ctx, w.cancel, w.isSet = ctx, cpu.Cancel{}, true
	return &w.cancel
}

func (w *watcher) release() {
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.ctx = nil; w.isFake {
		w.timer.Stop()
		w.timer = nil
	}
}

func (w *watcher) poll() {
	w.lock.Lock()
	defer w.lock.Unlock()
	switch w.isSet = false; {
	case w.ctx == nil:
	case w.ctx.Err() != nil:
		w.cancel.Stop()
	default:
		w.isSet = true
		w.timer.Reset(pollTime)
	}
}
