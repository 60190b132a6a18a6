// Package ir is the compiler's typed SSA form on a general control-flow graph.
//
// One form serves from the front ends to the back ends. At first a function describes one
// work-item, and its vectors are the source's own. After vectorisation it describes a whole thread,
// and its vectors are machine vectors. Values come from per-function slabs and have dense ids, so
// passes keep what they know in slices. There are no use lists: a pass calls ReplaceWith as it
// goes and Sweep when it is done.
package ir

import (
	"slices"

	"github.com/clove-cl/clove/internal/source"
)

// Module is a kernel with everything that it reaches.
type Module struct {
	Funcs     []*Func // the entry point first; no function is recursive
	Variables []*Variable
}

// Variable is an object with one address: in Constant or Global space for the program, in Local
// space for each work-group. It is immutable, and all the modules of a program share it.
type Variable struct {
	Name        string
	Space       Space
	Size, Align int
	Data        []byte // the initial bytes; those past its end are zero
	Relocs      []Reloc
}

// Reloc puts the address of Target, plus Addend, in the eight bytes at Offset.
type Reloc struct {
	Offset int
	Target *Variable
	Addend int64
}

// Inlining says how far the inliner may choose.
type Inlining uint8

// The inlining hints.
const (
	InlineAuto Inlining = iota
	InlineAlways
	InlineNever
)

// Parameter describes one input of a function. A kernel's are all scalars: it takes a struct, a
// vector or an image as a pointer into Constant space.
type Parameter struct {
	Name    string
	Value   *Value
	Space   Space  // of what a kernel's pointer points at
	NoAlias bool   // memory written through this pointer is reached through no other parameter, and the reverse
	Data    []byte // the first bytes pointed at, where they are known and fixed
}

// Func is a function.
type Func struct {
	Name     string
	Params   []Parameter
	Results  []Type
	Blocks   []*Block // the entry first, which has no predecessors
	Inlining Inlining
	Pos      source.Pos

	slab      []Value
	numValues int32
	numBlocks int32
	numVars   int
	leaves    map[leafKey]*Value
}

type leafKey struct {
	op  Op
	t   Type
	imm uint64
}

// NewFunc returns a function with an empty entry block.
func NewFunc(name string, results ...Type) *Func {
	f := &Func{Name: name, Results: results, leaves: map[leafKey]*Value{}}
	f.NewBlock()
	return f
}

// Entry is the block that runs first.
func (f *Func) Entry() *Block { return f.Blocks[0] }

// NumValues is above every value's id.
func (f *Func) NumValues() int { return int(f.numValues) }

// NumBlocks is above every block's id.
func (f *Func) NumBlocks() int { return int(f.numBlocks) }

// NewBlock adds an empty block.
func (f *Func) NewBlock() *Block {
	b := &Block{ID: f.numBlocks, Func: f}
	f.numBlocks++
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewValue makes a value that is in no block yet.
func (f *Func) NewValue(op Op, t Type, args ...*Value) *Value {
	if len(f.slab) == 0 {
		f.slab = make([]Value, min(max(16, f.numValues/2), 256))
	}
	v := &f.slab[0]
	f.slab = f.slab[1:]
	v.ID, v.Op, v.Type = f.numValues, op, t
	v.Args = append(v.argStore[:0], args...)
	f.numValues++
	return v
}

// AddParam appends a parameter.
func (f *Func) AddParam(name string, t Type) *Value {
	v := f.NewValue(Param, t)
	v.Imm = uint64(len(f.Params))
	f.Params = append(f.Params, Parameter{Name: name, Value: v})
	return v
}

func (f *Func) leaf(key leafKey) *Value {
	v := f.leaves[key]
	if v == nil {
		v = f.NewValue(key.op, key.t)
		v.Imm = key.imm
		f.leaves[key] = v
	}
	return v
}

// Const returns the one constant of type t with those bits in every lane.
func (f *Func) Const(t Type, bits uint64) *Value { return f.leaf(leafKey{Const, t, t.Wrap(bits)}) }

// Int is Const for a signed number.
func (f *Func) Int(t Type, n int64) *Value { return f.Const(t, uint64(n)) }

// Undef returns the one undefined value of type t.
func (f *Func) Undef(t Type) *Value { return f.leaf(leafKey{Undef, t, 0}) }

// ConstVec returns the one vector constant with those lanes, which it keeps.
func (f *Func) ConstVec(t Type, lanes []uint64) *Value {
	same, hash := true, uint64(0)
	for i := range lanes {
		lanes[i] = t.Wrap(lanes[i])
		same = same && lanes[i] == lanes[0]
		hash = (hash ^ lanes[i] + 1) * 0x9e3779b97f4a7c15
	}
	if same {
		return f.Const(t, lanes[0])
	}
	return f.auxLeaf(leafKey{ConstVec, t, hash}, lanes, func(aux any) bool { return slices.Equal(aux.([]uint64), lanes) })
}

// Addr returns the one value that is g's address.
func (f *Func) Addr(g *Variable) *Value {
	hash := uint64(g.Size)
	for _, c := range []byte(g.Name) {
		hash = (hash ^ uint64(c)) * 0x9e3779b97f4a7c15
	}
	return f.auxLeaf(leafKey{Addr, Ptr, hash}, g, func(aux any) bool { return aux == any(g) })
}

// auxLeaf interns a leaf that its Aux identifies, probing on from a hash of it.
func (f *Func) auxLeaf(key leafKey, aux any, equal func(any) bool) *Value {
	for ; f.leaves[key] != nil; key.imm++ {
		if v := f.leaves[key]; equal(v.Aux) {
			return v
		}
	}
	v := f.NewValue(key.op, key.t)
	v.Aux = aux
	f.leaves[key] = v
	return v
}

// Import returns f's own copy of another function's leaf, which must not be a Param.
func (f *Func) Import(leaf *Value) *Value {
	switch leaf.Op {
	case ConstVec:
		return f.ConstVec(leaf.Type, slices.Clone(leaf.Aux.([]uint64)))
	case Addr:
		return f.Addr(leaf.Aux.(*Variable))
	}
	return f.leaf(leafKey{leaf.Op, leaf.Type, leaf.Imm})
}

// Sweep points every use past copies, and drops the values that nothing needs.
func (f *Func) Sweep() {
	live := make([]bool, f.numValues)
	var work []*Value
	mark := func(args []*Value) {
		for i, a := range args {
			a = a.Resolve()
			args[i] = a
			if !live[a.ID] {
				live[a.ID] = true
				work = append(work, a)
			}
		}
	}
	for _, b := range f.Blocks {
		mark(b.Args)
		for i, v := range b.Values {
			if v.HasEffect() {
				mark(b.Values[i : i+1])
			}
		}
		for len(work) > 0 {
			v := work[len(work)-1]
			work = work[:len(work)-1]
			mark(v.Args)
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool { return !live[v.ID] })
	}
}
