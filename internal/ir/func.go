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
	Serial    bool // its work-items must run one after another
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
	Pure     bool // it has no effects, and reads only constants and its own allocas
	Pos      source.Pos

	slab      []Value
	numValues int32
	numBlocks int32
	numVars   int
	leaves    []leafSlot // a hash table with open addressing
	numLeaves int
}

// NewFunc returns a function with an empty entry block.
func NewFunc(name string, results ...Type) *Func {
	f := &Func{Name: name, Results: results}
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

func (f *Func) number(v *Value) {
	v.ID = f.numValues
	f.numValues++
}

// Renumber closes the gaps that dead values have left among the ids, so that tables are smaller.
// f must have been swept.
func (f *Func) Renumber() {
	f.numValues = 0
	for _, p := range f.Params {
		f.number(p.Value)
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			f.number(v)
		}
	}
	for _, s := range f.leaves {
		if s.value != nil {
			f.number(s.value)
		}
	}
}

// AddParam appends a parameter.
func (f *Func) AddParam(name string, t Type) *Value {
	v := f.NewValue(Param, t)
	v.Imm = uint64(len(f.Params))
	f.Params = append(f.Params, Parameter{Name: name, Value: v})
	return v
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

// CountUses fills a cleared table with how many operands name each value.
func (f *Func) CountUses(uses []int32) []int32 {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for _, a := range v.Args {
				uses[a.ID]++
			}
		}
		for _, a := range b.Args {
			uses[a.ID]++
		}
	}
	return uses
}

// TableEntry is the entry for an id in a table that grows as values are made.
func TableEntry[T any](table *[]T, id int32) *T {
	const spare = 16 // entries, for the values that follow
	if int(id) >= len(*table) {
		*table = append(*table, make([]T, int(id)+spare-len(*table))...)
	}
	return &(*table)[id]
}

// ClearedTable gives a table of n entries, in old's memory if that is enough.
func ClearedTable[T any](old []T, n int) []T {
	if cap(old) < n {
		return make([]T, n, n+n/2)
	}
	clear(old[:n])
	return old[:n]
}
