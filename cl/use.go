package cl

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/analysis"
)

type (
	extent  = analysis.Extent
	extents = analysis.Extents
)

// allocation is the record of some memory, which all slices of it and images over it share.
type allocation struct {
	graph   *graph
	length  int         // in bytes; an image counts as packed
	blank   atomic.Bool // the driver has been given nothing that defines its contents
	zeroing sync.Once

	// The graph's lock guards the rest.
	users  []*use // of unfinished commands, less those that a later one stands for
	taints []*taint
}

// access is what a command does to memory.
type access uint8

const (
	reads access = 1 << iota
	writes
	// fills is with writes where the command writes every byte. A kernel may leave some alone.
	fills
	// nominal is with writes where the memory only passes for the command's output.
	nominal
)

const overwrites = writes | fills

// use is one command's access to part of an allocation.
type use struct {
	*allocation
	mem       *memory // until the command is retired
	event     *Event
	bounds    extent
	rows      *rows // nil if it is all of bounds
	param     int32 // that it is the argument for, or -1
	access    access
	orderedAs access // what access was when it entered, which may be more
	holds     bool   // it has a hold on mem
	met       bool   // a taint reached it
	endsBlank bool   // it replaces all of memory that is blank
}

// rows is the shape of a box in linear memory, in bytes.
type rows struct {
	size       [3]int
	row, plane int
}

func (m *memory) use(access access, offset, size int) use {
	if m == nil {
		return use{}
	}
	return use{allocation: m.allocation, mem: m, access: access, bounds: extent{Lo: offset, Hi: offset + size}, param: -1}
}

// useGrid is use for a valid grid that starts at offset.
func (m *memory) useGrid(access access, offset int, g grid, element int) use {
	if g.empty() {
		return use{}
	}
	first, end := g.bounds()
	u := m.use(access, offset+first*element, (end-first)*element)
	if end-first != g.size[0]*g.size[1]*g.size[2] {
		u.rows = &rows{[3]int{g.size[0] * element, g.size[1], g.size[2]}, g.row * element, g.plane * element}
	}
	return u
}

// bytes returns all that the use may touch.
func (u *use) bytes() extents {
	if u.rows == nil {
		return analysis.Union(u.bounds)
	}
	var runs []extent
	for z := range u.rows.size[2] {
		for y := range u.rows.size[1] {
			start := u.bounds.Lo + z*u.rows.plane + y*u.rows.row
			runs = append(runs, extent{Lo: start, Hi: start + u.rows.size[0]})
		}
	}
	return analysis.Union(runs...)
}

// replaced returns the bytes that e, if it succeeds, surely writes through u.
func (e *Event) replaced(u *use) extents {
	switch {
	case u.access&fills != 0:
		return u.bytes()
	case u.access&writes == 0 || u.param < 0 || u.mem.isImage():
		return nil
	}
	covered := e.launch.covered(int(u.param), u.bounds.Hi-u.bounds.Lo)
	for i := range covered {
		covered[i].Lo += u.bounds.Lo
		covered[i].Hi += u.bounds.Lo
	}
	return covered
}

// enter orders e behind the commands whose uses conflict with u.
func (u *use) enter(e *Event) {
	u.event, u.orderedAs = e, u.access
	u.users = slices.DeleteFunc(u.users, func(old *use) bool {
		if old.event == e || !old.bounds.Overlaps(u.bounds) {
			return false
		}
		// Whatever conflicts with the old use later conflicts with this one too, and two readers
		// may be put in the order that their queue gives them anyway.
		inTurn := old.event.queue == e.queue && e.queue.inOrder
		standsFor := u.bounds.Contains(old.bounds) && (u.access&writes != 0 || old.orderedAs&writes == 0 && inTurn)
		if standsFor || (old.orderedAs|u.access)&writes != 0 {
			e.follow(old.event)
		}
		return standsFor
	})
	u.users = append(u.users, u)
}

func (u *use) leave() {
	if i := slices.Index(u.users, u); i >= 0 {
		u.users = slices.Delete(u.users, i, i+1)
	}
}

// releaseUses ends a command's holds on its memory. A driver keeps memory objects for the commands
// that it has, but not shared virtual memory, which is held until the command has ended.
func (e *Event) releaseUses(ended bool) {
	for i := range e.uses {
		if u := &e.uses[i]; u.holds && (ended || u.mem.svm == nil) {
			u.holds = false
			u.mem.res.release()
		}
	}
}

// drain returns when no command uses the allocation.
func (a *allocation) drain() {
	a.graph.mu.Lock()
	defer a.graph.unlock()
	for len(a.users) > 0 {
		if e := a.users[0].event; e.stage == issued {
			e.collect()
		} else {
			a.graph.await()
		}
	}
}
