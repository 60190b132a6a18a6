// Package region turns a kernel into bodies that each work-item can run from start to end alone.
//
// The passes are the methods of Kernel, in this order: Place turns the kernel's questions about its place
// into parameters, LayOutPrivate moves private memory to the thread's scratch memory, and Cut makes a
// region of what lies between two barriers. Suspend may add one for work-items that have left their gang.
// All of it is still code for one work-item.
package region

import (
	"unsafe"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// Kernel is a kernel on its way to regions.
type Kernel struct {
	*shape.Context
	Traits    launch.Traits
	Module    *ir.Module
	Body      *shape.Body // the whole of it, until it is cut
	Regions   []*Region   // from then on; the first is the start
	Queue     *Queue      // nil unless work-items are suspended
	Walk      Walk
	SubGroups bool // a vector is a sub-group
	MayWait   bool // a work-item may wait for another
	MaxCols   int  // if it is not 0, a gang has one row of at most so many vectors
	Variables

	Interleaved bool // private memory is, by lane

	ScratchBytes int // given out so far
	AliveAt      int // where each work-item notes in scratch memory whether it goes on, or -1

	lanes int // of the target
	waits analysis.Waits
}

// NewKernel takes over m, for a target with so many lanes. If scalar is set, the walk has one lane
// wherever the kernel allows.
func NewKernel(m *ir.Module, traits launch.Traits, spec *launch.Spec, lanes int, scalar bool) *Kernel {
	f := m.Funcs[0]
	k := &Kernel{
		Context: shape.NewContext(spec), Traits: traits, Module: m, Body: &shape.Body{Func: f},
		SubGroups: HasSubGroups(f), AliveAt: -1, lanes: lanes,
	}
	k.MayWait = k.waits.In(f)
	k.startWalk(scalar)
	k.Scratch, k.Ended = k.declare(Variable{ir.Ptr, ScratchMemory, 0}), k.newVariable(ir.I32)
	for d := range 3 {
		k.Position[d], k.Group[d] = k.newVariable(ir.I64), k.newVariable(ir.I64)
	}
	return k
}

// HasSubGroups reports whether f has operations on sub-groups.
func HasSubGroups(f *ir.Func) bool {
	return f.Has(func(v *ir.Value) bool { return v.Op.Convergent() && v.Op != ir.Barrier })
}

// Code is the kernel as it stands: its regions, or its one body, and the functions that they call.
func (k *Kernel) Code() *ir.Module {
	if k.Regions == nil {
		return k.Module
	}
	m := &ir.Module{Variables: k.Module.Variables}
	for _, r := range k.Regions {
		m.Funcs = append(m.Funcs, r.Func)
	}
	m.Funcs = append(m.Funcs, k.Module.Funcs[1:]...)
	return m
}

// Sizes in bytes.
const (
	Word      = 4 // a lane
	CacheLine = 64
)

// Reserve returns the offset of a new piece of the thread's scratch memory.
func (k *Kernel) Reserve(size, align int) int {
	at := AlignUp(k.ScratchBytes, max(align, CacheLine))
	k.ScratchBytes = at + size
	return at
}

// AlignUp rounds n up to a multiple of align.
func AlignUp(n, align int) int { return (n + align - 1) / align * align }

// Variables are those that the entry point is to have. Bodies take their inputs from them.
type Variables struct {
	Declared []Variable // by index
	Scratch  ir.Var     // the thread's scratch memory
	Ended    ir.Var     // not 0 once a work-item of the group has ended
	Position [3]ir.Var  // of the gang in each dimension
	Group    [3]ir.Var  // the id in each dimension

	fields map[uintptr]ir.Var
}

// Variable says what one of them holds at the start.
type Variable struct {
	Type   ir.Type
	Source Source
	Offset uintptr // in bytes
}

// Source is where a variable's first value lies.
type Source uint8

// The sources.
const (
	Unset         Source = iota // the entry point's loops or the regions assign it
	ScratchMemory               // the entry point's own parameter
	Field                       // of launch.Block
	Argument                    // among the words of launch.Block.Args
	LocalArgument               // such a word, which is an offset in scratch memory
)

// ArgumentBytes is the size of each of those words, and of each size in a launch.Block.
const ArgumentBytes = unsafe.Sizeof(uint64(0))

func (vs *Variables) declare(v Variable) ir.Var {
	vs.Declared = append(vs.Declared, v)
	return ir.Var{Index: len(vs.Declared) - 1, Type: v.Type}
}

func (vs *Variables) newVariable(t ir.Type) ir.Var { return vs.declare(Variable{Type: t}) }

func (vs *Variables) argument(p ir.Parameter, i int) ir.Var {
	v := Variable{p.Value.Type, Argument, uintptr(i) * ArgumentBytes}
	if p.Space == ir.Local {
		v.Source = LocalArgument
	}
	return vs.declare(v)
}

func (vs *Variables) field(t ir.Type, offset uintptr) ir.Var {
	if vs.fields == nil {
		vs.fields = map[uintptr]ir.Var{}
	}
	if _, ok := vs.fields[offset]; !ok {
		vs.fields[offset] = vs.declare(Variable{t, Field, offset})
	}
	return vs.fields[offset]
}

// FieldOf gives the field of a launch.Block that answers a query about the whole launch.
func FieldOf(query ir.Op, d int) (t ir.Type, offset uintptr) {
	var b launch.Block
	switch query {
	case ir.WorkDim:
		return ir.I32, unsafe.Offsetof(b.Dims)
	case ir.PrintBuffer:
		return ir.Ptr, unsafe.Offsetof(b.Print)
	case ir.GlobalOffset:
		offset = unsafe.Offsetof(b.Offset)
	case ir.GlobalSize:
		offset = unsafe.Offsetof(b.Global)
	case ir.EnqueuedLocalSize:
		offset = unsafe.Offsetof(b.Local)
	default:
		offset = unsafe.Offsetof(b.Groups)
	}
	return ir.I64, offset + uintptr(d)*ArgumentBytes
}
