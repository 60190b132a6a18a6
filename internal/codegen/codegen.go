// Package codegen turns vectorised IR into machine code.
//
// Each function goes through four stages, its callees first, so that a call knows which registers
// it loses. Package legal rewrites what the target lacks; the target's rules select instructions
// into the form of package mach; package regalloc gives them registers; and the target's encoder
// writes them out.
//
// The input has reducible flow, and no operation that only makes sense for a work-item. All the
// vectors of a function have 4, 8 or 16 lanes, the same number and at most Target.Lanes.
//
// Assumes: reading may be widened within a page that a lane is sure to touch (the hardware: protection
// is by pages). Writing never is. Any access but an atomic one may be at any address.
package codegen

import (
	"fmt"
	"slices"

	"github.com/clove-cl/clove/internal/codegen/amd64"
	"github.com/clove-cl/clove/internal/codegen/arm64"
	"github.com/clove-cl/clove/internal/codegen/legal"
	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/codegen/regalloc"
	"github.com/clove-cl/clove/internal/ir"
)

// Options adjust a compilation.
type Options struct {
	Check bool // prove each register allocation right
}

type compilation struct {
	backend *mach.Backend
	polls   bool
	options Options
	done    map[*ir.Func]*mach.Func
	funcs   []*mach.Func // callees first
	stack   map[*mach.Func]int
}

// Compile translates m, which it rewrites on the way: the caller must not use m afterwards.
func Compile(t *Target, m *ir.Module, opts Options) (object *Object, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			object, err = nil, fmt.Errorf("cannot make %s code for %s: %v", t.Name, m.Funcs[0].Name, cause)
		}
	}()
	c := &compilation{backend: t.backend(), polls: t.Polls, options: opts, done: map[*ir.Func]*mach.Func{}, stack: map[*mach.Func]int{}}
	entry := c.function(m.Funcs[0], true)
	slices.Reverse(c.funcs)
	var a mach.Assembler
	a.Assemble(c.backend.Encoder(&a), c.funcs)
	return &Object{
		Target: t, Text: a.Code, CodeBytes: a.CodeBytes, Symbols: a.Symbols, Lines: a.Lines, Traps: a.Traps,
		StackBytes: c.stack[entry] + mach.FrameAlign, Spills: countSpills(c.funcs),
	}, nil
}

func (t *Target) backend() *mach.Backend {
	if t.Arch == "arm64" {
		return arm64.New(t.HasDot())
	}
	return amd64.New(t.MaskRegs, t.HasDot())
}

func (c *compilation) function(f *ir.Func, isEntry bool) *mach.Func {
	b := c.backend
	loops := legal.Rewrite(f, &b.Legal)
	for _, block := range f.Blocks {
		for _, v := range block.Values {
			if callee, ok := v.Aux.(*ir.Func); ok && c.done[callee] == nil {
				c.function(callee, false)
			}
		}
	}
	m := b.Select(f, loops, isEntry, c.done)
	if err := regalloc.Allocate(m, &b.Machine, c.options.Check); err != nil {
		panic(err)
	}
	if c.polls {
		arm64.AddPolls(m)
	}
	deepest := 0
	for _, callee := range m.Callees {
		deepest = max(deepest, c.stack[callee])
	}
	c.done[f], c.stack[m], c.funcs = m, deepest+m.Frame+mach.FrameAlign, append(c.funcs, m)
	return m
}

func countSpills(funcs []*mach.Func) []Spill {
	var spills []Spill
	index := map[Spill]int{}
	at := func(b *mach.Block, i int) *Spill {
		key := Spill{Pos: b.Pos, Depth: b.Depth}
		if i < len(b.Insts) {
			key.Pos = b.Insts[i].Pos
		}
		if _, ok := index[key]; !ok {
			index[key], spills = len(spills), append(spills, key)
		}
		return &spills[index[key]]
	}
	for _, f := range funcs {
		for _, b := range f.Blocks {
			if b.Cold {
				continue
			}
			for _, m := range b.Moves {
				if m.To >= mach.Stack {
					at(b, int(m.At)).Stores++
				} else if m.From >= mach.Stack {
					at(b, int(m.At)).Loads++
				}
			}
			for i := range b.Insts {
				if in := &b.Insts[i]; in.Folded() && in.Flags&mach.Foldable != 0 && f.Values[in.R[mach.B]].Leaf == nil {
					at(b, i).Loads++
				}
			}
		}
	}
	return spills
}
