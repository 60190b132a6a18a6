// Package programs keeps what Clove's own packages build for their callers' queues. A program serves every
// queue of its context and device, so a queue for each request builds nothing.
package programs

import (
	"errors"
	"slices"
	"sync"

	"github.com/clove-cl/clove/cl"
)

// maxKept is in programs, for the process. The collector frees one that falls off the end, and with it a
// context that was dropped.
const maxKept = 256

type entry struct {
	home *cl.Queue // which owns the program, and closes only with its context
	key  any
	get  func() (*cl.Program, error)
}

var kept struct {
	sync.Mutex
	entries []entry // the most recently used first
}

// Get returns the program of a comparable key, and calls build if there is none. Its kernels need [cl.Kernel.On].
func Get(q *cl.Queue, key any, build func(*cl.Queue) (*cl.Program, error)) (*cl.Program, error) {
	e, err := find(q, key, build)
	if err != nil {
		return nil, err
	}
	program, err := e.get()
	if err != nil { // a driver may only have been short of memory
		kept.Lock()
		defer kept.Unlock()
		kept.entries = slices.DeleteFunc(kept.entries, func(old entry) bool { return old.home == e.home && old.key == key })
	}
	return program, err
}

func find(q *cl.Queue, key any, build func(*cl.Queue) (*cl.Program, error)) (e entry, err error) {
	kept.Lock()
	defer kept.Unlock()
	all := kept.entries
	serves := func(e entry) bool { return e.home.Context() == q.Context() && e.home.Device() == q.Device() }
	if i := slices.IndexFunc(all, func(e entry) bool { return serves(e) && e.key == key }); i >= 0 {
		e = all[i]
		copy(all[1:], all[:i])
		all[0] = e
		return e, nil
	}
	all = slices.DeleteFunc(all, func(e entry) bool { return errors.Is(e.home.Flush(), cl.ErrClosed) })
	kept.entries = all
	var home *cl.Queue
	if i := slices.IndexFunc(all, serves); i >= 0 {
		home = all[i].home
	} else if home, err = q.Context().NewQueue(q.Device()); err != nil {
		return e, err
	}
	e = entry{home, key, sync.OnceValues(func() (*cl.Program, error) { return build(home) })}
	kept.entries = slices.Insert(all[:min(len(all), maxKept-1)], 0, e)
	return e, nil
}
