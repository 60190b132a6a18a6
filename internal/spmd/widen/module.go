package widen

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/region"
)

// Linkage is what the code needs of its surroundings.
type Linkage struct {
	Address func(*ir.Variable) uint64                             // of each Constant and Global variable
	Fail    func(b *ir.Builder, log *ir.Value, words []*ir.Value) // writes what a Trap with words does
}

// module is what the functions of one kernel share.
type module struct {
	Linkage
	kernel   *plan.Kernel
	funcs    []*ir.Func
	versions map[*plan.Version]*ir.Func
	failures map[*ir.Func]*failure
	locals   map[*ir.Variable]int // offsets in scratch memory
	lanesAt  int                  // that of the lane buffers, or -1
}

// Kernel writes an entry point that takes a launch.Block, a launch.Slice and scratch memory, and the
// functions that it calls. It adds what they use of scratch memory to the kernel's ScratchBytes.
func Kernel(k *plan.Kernel, l Linkage) *ir.Module {
	m := &module{Linkage: l, kernel: k, versions: map[*plan.Version]*ir.Func{}, locals: map[*ir.Variable]int{}, lanesAt: -1}
	m.failures = map[*ir.Func]*failure{}
	m.writeEntry()
	return &ir.Module{Funcs: m.funcs}
}

func (w *widener) address(g *ir.Variable) *ir.Value {
	m := w.module
	if g.Space != ir.Local {
		return w.Const(ir.Ptr, m.Address(g))
	}
	at, ok := m.locals[g]
	if !ok {
		at = m.kernel.Reserve(region.AlignUp(g.Size, region.CacheLine), g.Align) // whole vectors of it may be read
		m.locals[g] = at
	}
	return w.Offset(w.scratch, int64(at))
}

// laneBuffer names a place in scratch memory where a vector's lanes can be reached one by one.
type laneBuffer int

const (
	spareLanes   laneBuffer = iota // for lanes that are off to read and write
	operandLanes                   // and the next, for a second operand
	_
	indexLanes
	resultLanes
	laneBuffers
)

func (w *widener) buffer(i laneBuffer) *ir.Value {
	const size = 128 // bytes of the largest vector
	m := w.module
	if m.lanesAt < 0 {
		m.lanesAt = m.kernel.Reserve(int(laneBuffers)*size, size)
	}
	return w.Offset(w.scratch, int64(m.lanesAt+int(i)*size))
}

func (w *widener) inBuffer(i laneBuffer, t ir.Type, lane *ir.Value) *ir.Value {
	return w.Emit(ir.PtrAdd, ir.Ptr, w.buffer(i), w.BinaryInt(ir.Mul, lane, int64(t.Size())))
}

// byLane returns a function that gives one lane of a vector.
func (w *widener) byLane(i laneBuffer, vector *ir.Value) func(lane *ir.Value) *ir.Value {
	t := vector.Type.Elem()
	w.Store(ir.Private, w.buffer(i), vector)
	return func(lane *ir.Value) *ir.Value {
		v := w.Load(t, ir.Private, w.inBuffer(i, t, lane))
		v.Flags = ir.Volatile // forwarding would turn it into a slower shuffle
		return v
	}
}
