package core

import (
	"context"
	"slices"

	"github.com/clove-cl/clove/internal/driver"
)

// wait returns when target has ended. It is called with the lock, and gives it up.
func (g *graph) wait(ctx context.Context, target *Event) error {
	defer g.unlock()
	if ctx.Done() != nil && !target.ended() {
		if ctx.Err() != nil {
			g.cancel(ctx, target)
		} else {
			defer context.AfterFunc(ctx, func() {
				g.mu.Lock()
				defer g.unlock()
				g.cancel(ctx, target)
			})()
		}
	}
	g.help(target)
	if !target.ended() {
		g.sleep(ctx, target)
	}
	if !target.ended() {
		return canceled(ctx)
	}
	if target.failure != nil {
		g.tell(target.failure)
	}
	return target.err()
}

// help runs target and what it waits for, until it meets something that is out of its hands.
func (g *graph) help(target *Event) {
	path := append(make([]*Event, 0, 8), target)
	for g.settle(); len(path) > 0; {
		switch e := path[len(path)-1]; {
		case e.ended():
			path = path[:len(path)-1]
		case e.queue == nil || e.status == driver.Running:
			return
		case e.status == driver.Submitted:
			g.run(e, target.serial)
		default:
			path = append(path, e.blocker())
		}
	}
}

// blocker returns an unfinished event that a blocked command waits for.
func (e *Event) blocker() *Event {
	if first := e.queue.pending.first; e.inTurn && first != e {
		return first
	}
	for e.waitsFor[0].ended() {
		e.waitsFor = e.waitsFor[1:]
	}
	return e.waitsFor[0]
}

// sleep leaves the work to the runners. Only a user event cannot be made to end by cancelling.
func (g *graph) sleep(ctx context.Context, e *Event) {
	if e.done == nil {
		e.done = make(chan struct{})
	}
	var giveUp <-chan struct{}
	if e.queue == nil {
		giveUp = ctx.Done()
	}
	g.sleepers++
	g.unlock()
	select {
	case <-e.done:
	case <-giveUp:
	}
	g.mu.Lock()
	g.sleepers--
}

func canceled(ctx context.Context) error {
	return driver.Errorf(driver.OutOfResources, "canceled: %w", ctx.Err())
}

// cancel fails target and every command that it waits for. They still end in order.
func (g *graph) cancel(ctx context.Context, target *Event) {
	f := &failure{err: canceled(ctx)}
	g.tell(f)
	for _, e := range unfinishedBefore(target) {
		switch {
		case e.status == driver.Running, e.reserved:
			e.canceled = f
			e.cancel.Stop()
		case e.status == driver.Submitted:
			e.inherit(f)
			e.queue.ready.remove(e)
			g.settling = append(g.settling, e)
		default:
			e.inherit(f)
			g.forgetUserEvents(e)
		}
	}
}

// unfinishedBefore lists the commands that stand between now and the end of target, with target.
func unfinishedBefore(target *Event) []*Event {
	var list []*Event
	seen, swept := map[*Event]bool{}, map[*Event]bool{}
	visit := func(e *Event) {
		if e.queue != nil && !e.ended() && !seen[e] {
			seen[e] = true
			list = append(list, e)
		}
	}
	visit(target)
	for i := 0; i < len(list); i++ {
		e := list[i]
		for _, before := range e.waitsFor {
			visit(before)
		}
		if e.inTurn {
			for before := e.links[pendingLinks].previous; before != nil && !swept[before]; before = before.links[pendingLinks].previous {
				swept[before] = true
				visit(before)
			}
		}
	}
	return list
}

// forgetUserEvents frees a canceled command from those of its blockers that may never end.
func (g *graph) forgetUserEvents(e *Event) {
	var gates int
	e.waitsFor = slices.DeleteFunc(e.waitsFor, func(before *Event) bool {
		if before.queue != nil || before.ended() {
			return false
		}
		before.dependents = slices.DeleteFunc(before.dependents, func(d *Event) bool { return d == e })
		gates++
		return true
	})
	for range gates {
		g.unblock(e)
	}
}
