package core

// Launches that follow one another in a queue run as one where package cpu finds that no result can
// tell. The first one's runner takes the others along, and then they all end, in their order.
//
// Assumes: nobody acts between two of them. So none has a callback, and none waits for anything but
// the others (both tested under the graph's lock).

import (
	"slices"
	"time"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
)

// chain is the commands that may run together with the first, which is running.
type chain struct {
	events []*Event
	spent  []time.Duration // on each of those that did, or nil
}

// mayFuse reports whether e is a launch that could be part of a chain.
func (e *Event) mayFuse() bool {
	run, ok := e.work.(*kernelRun)
	return ok && e.inTurn && len(e.callbacks) == 0 && run.mayFuse()
}

func (run *kernelRun) mayFuse() bool {
	// The host's memory may fault, or lie at two addresses.
	isHosts := func(a argument) bool { return a.shared || a.mem != nil && a.mem.storage == nil }
	return run.kernel.code.MayFuse(&run.Launch) && !slices.ContainsFunc(run.args, isHosts)
}

// reserveChain returns the chain that starts with first and ends by a serial, or nil.
func reserveChain(first *Event, upTo uint64) *chain {
	q := first.queue
	waitsElsewhere := func(before *Event) bool { return before.queue != q && (!before.ended() || before.failure != nil) }
	follows := func(e *Event) bool {
		if e == nil || e.serial > upTo || !e.mayFuse() {
			return false
		}
		return e.failure == nil && q.failureFor(e) == nil && !slices.ContainsFunc(e.waitsFor, waitsElsewhere)
	}
	e := first.links[pendingLinks].next
	if run, ok := first.work.(*kernelRun); !ok || e == nil || !run.kernel.code.MayLead(&run.Launch) {
		return nil
	}
	if !first.mayFuse() || !follows(e) {
		return nil
	}
	c := &chain{events: []*Event{first}}
	for ; len(c.events) < cpu.MaxChain && follows(e); e = e.links[pendingLinks].next {
		e.reserved, c.events = true, append(c.events, e)
	}
	return c
}

// fuse compiles a chain of as many of the launches as it can, from the first to one that is not wanted.
func fuse(runs []*kernelRun, wanted func(i int) bool) *cpu.Chain {
	fused := runs[0].device.NewChain()
	for i, run := range runs {
		if run.Owner = run.kernel.program.context; !wanted(i) || !fused.Add(run.kernel.code, &run.Launch) {
			break
		}
	}
	if fused.Len() > 1 {
		fused.Compile()
	}
	return fused
}

// run runs the first launch, with as many of the others as it can.
func (c *chain) run(cancel *cpu.Cancel) error {
	runs := make([]*kernelRun, len(c.events))
	for i := range runs {
		runs[i] = c.events[i].work.(*kernelRun)
	}
	fused := fuse(runs, func(i int) bool { return !c.events[i].cancel.Stopped() })
	defer fused.Free()
	for i := 1; i < fused.Len(); i++ {
		if guard := c.events[i].guard; guard != nil && !guard.AdmitEarly() {
			fused.Cut(i)
		}
	}
	if runs[0].kernel.code.Led(fused.Len() > 1); fused.Len() < 2 {
		return runs[0].run(cancel)
	}
	runs = runs[:fused.Len()]
	c.spent = make([]time.Duration, len(runs))
	defer func() {
		for i, run := range runs {
			if c.spent[i] = fused.Spent(i); i > 0 {
				run.release()
			}
		}
	}()
	return overwritingAll(runs, fused.Run)
}

// runChain is run for the first command of a chain.
func (g *graph) runChain(c *chain) {
	g.unlock()
	start := Now()
	err := c.events[0].execute(c.run)
	g.mu.Lock()
	for _, e := range c.events {
		e.reserved = false
	}
	if c.spent == nil {
		g.end(c.events[0], err)
	}
	total, took := time.Duration(1), float64(Now()-start)
	for _, spent := range c.spent {
		total += spent
	}
	for i, spent := range c.spent {
		e := c.events[i]
		if i+1 < len(c.spent) {
			c.events[i+1].blockers++ // it has run, so it must never become ready
		}
		end := start + uint64(took*float64(spent)/float64(total))
		e.waitsFor = nil
		g.end(e, err)
		if t := e.times; t != nil { // each gets its share of the chain's time
			t[driver.Submitted] = min(t[driver.Submitted], start)
			t[driver.Running], t[driver.Complete] = start, end
		}
		start = end
	}
}
