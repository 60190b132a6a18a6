// Package spmd turns a kernel that describes one work-item into a function that runs a whole slice
// of the range, many work-items at a time.
//
// The work-items that run together are a gang: a few vectors side by side along the row, in a few
// rows. Each step is a file:
//
//   - walk.go chooses the lanes and the dimension that they lie along, and place.go turns the
//     kernel's questions about its place into parameters.
//   - private.go lays out private memory, interleaved by lane.
//   - barrier.go cuts the kernel into regions between barriers, and carry.go decides how values
//     get from one region to the next; ended.go lets work-items end before the others.
//   - flow.go orders a region's blocks; shape.go and analysis.go find how each value differs over
//     the gang; offset.go bounds indices; assume.go adds what is true of nearly every gang; pack.go
//     finds the bytes and shorts; tune.go picks the gang, and rivals.go others for the device to try.
//   - entry.go writes the loops over groups and gangs. In them, linearize.go and widen.go write the
//     region twice: for whole gangs of which the assumptions hold, and for one masked vector.
//
// Assumes:
//   - Work-items may run in any order, or in step, between barriers (the specification: a kernel that
//     can tell has a data race, or waits).
//   - Where they run in step, none waits for another. Where one may, they run one at a time (proved by
//     facts.Waits); only beside sub-group operations does a sub-group stay in step.
//   - All that the Spec says, and that slices start at multiples of the grain (package cpu tests the
//     one and does the other).
package spmd

import (
	facts "github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/source"
)

// Config is the machine and the launch to vectorise for.
type Config struct {
	Lanes      int // of 32 bits in a register; also the width of a sub-group
	VectorRegs int
	MaskRegs   bool
	Traits     launch.Traits
	Spec       launch.Spec
	Threads    int
	KeptLanes  int // what KeptLanes gave
	Address    func(*ir.Variable) uint64
	Explain    func(Note) // may be nil
	Choice
}

// Choice overrides the tuner, as far as the kernel allows.
type Choice struct {
	Gang    Gang // its columns and rows if it has any, and its lanes if it has one
	Hopeful bool // test for windows whose scale is unknown
}

// Gang is the work-items that run together: Rows rows, each of Cols vectors of Lanes lanes. With
// one lane, a vector is a work-item's own value.
type Gang struct {
	Lanes, Cols, Rows int
}

func (g Gang) width() int { return g.Lanes * g.Cols }
func (g Gang) parts() int { return g.Cols * g.Rows }
func (g Gang) size() int  { return g.width() * g.Rows }

// Plan is what became of a kernel.
type Plan struct {
	launch.Plan
	Rivals []Choice // that may yet be faster, the most promising first
}

// Note tells a kernel's author what became of a place in the source.
type Note struct {
	Pos  source.Pos
	Text string
}

// unit is one kernel being vectorised.
type unit struct {
	*Config
	walk      walk
	source    *ir.Module
	module    *ir.Module
	entry     *entry
	scratch   int // bytes given out so far
	locals    map[*ir.Variable]int
	alive     int  // where each work-item notes in scratch memory whether it goes on, or -1
	lanes     int  // where vectors are taken apart in scratch memory, or -1
	subGroups bool // a vector is a sub-group
	mayWait   bool // a work-item may wait for another
	waits     facts.Waits
	maxCols   int    // if it is not 0, a gang has one row of at most so many vectors
	outputs   []bool // by argument: its stores may stream
	streams   bool   // some do
	rivals    []Choice
	callees   map[*ir.Func]*callee
}

// Vectorize takes over m, which has no MemCopy, MemZero or ToGeneric, and no vectors but those of
// c.KeptLanes. The new entry point takes a launch.Block, a launch.Slice and scratch memory.
func Vectorize(m *ir.Module, c *Config) (*ir.Module, Plan) {
	u := &unit{
		Config: c, source: m, module: &ir.Module{}, lanes: -1, alive: -1,
		locals: map[*ir.Variable]int{}, callees: map[*ir.Func]*callee{},
	}
	u.startWalk(m.Funcs[0])
	u.entry = u.newEntry(m.Funcs[0])
	kernel := u.place(m.Funcs[0])
	u.findOutputs(kernel.Func)
	u.chooseAxes(kernel)
	u.layOutPrivate(kernel)
	grain := u.entry.write(u.cut(kernel))
	return u.module, Plan{launch.Plan{Grain: grain, Along: u.walk.dims[0], ScratchBytes: alignUp(u.scratch, launch.ScratchAlign), Waits: u.mayWait}, u.rivals}
}

// reserve returns the offset of a new piece of the thread's scratch memory.
func (u *unit) reserve(size, align int) int {
	at := alignUp(u.scratch, max(align, cacheLine))
	u.scratch = at + size
	return at
}

const cacheLine = 64

func alignUp(n, align int) int { return (n + align - 1) / align * align }

func eachValue(f *ir.Func, visit func(*ir.Value)) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			visit(v)
		}
	}
}

func anyValue(f *ir.Func, test func(*ir.Value) bool) (found bool) {
	eachValue(f, func(v *ir.Value) { found = found || test(v) })
	return found
}

// rewrite passes each value of f to visit, with a builder whose values go in front of it.
func rewrite(f *ir.Func, visit func(*ir.Builder, *ir.Value)) {
	for _, block := range f.Blocks {
		b, values := ir.NewBuilder(block), block.Values
		block.Values = make([]*ir.Value, 0, len(values))
		for _, v := range values {
			b.At = v.Pos
			visit(b, v)
			block.Append(v)
		}
	}
	f.Sweep()
}
