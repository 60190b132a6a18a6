package ir

import "slices"

// Clone returns a copy of m that shares only its Variables. It does not write to m, so several
// goroutines may clone one module.
func (m *Module) Clone() *Module {
	out := &Module{Funcs: make([]*Func, len(m.Funcs)), Variables: slices.Clone(m.Variables), Serial: m.Serial}
	twins := make(map[*Func]*Func, len(m.Funcs))
	for i, f := range m.Funcs {
		out.Funcs[i] = f.Clone()
		twins[f] = out.Funcs[i]
	}
	if len(m.Funcs) == 1 {
		return out
	}
	for _, f := range out.Funcs {
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if v.Op == Call {
					v.Aux = twins[v.Aux.(*Func)]
				}
			}
		}
	}
	return out
}

// Clone returns a copy of f with its blocks and values numbered in order. It calls what f calls.
func (f *Func) Clone() *Func {
	out := &Func{
		Name: f.Name, Params: slices.Clone(f.Params), Results: slices.Clone(f.Results), Inlining: f.Inlining, Pure: f.Pure, Pos: f.Pos,
		numVars: f.numVars, leaves: make([]leafSlot, len(f.leaves)),
	}
	out.slab = make([]Value, len(f.Params)+f.Size()+f.numLeaves)
	values := make([]*Value, f.numValues)
	for i, p := range f.Params {
		v := out.NewValue(Param, p.Value.Type)
		v.Imm, out.Params[i].Value, values[p.Value.ID] = uint64(i), v, v
	}
	out.CopyBlocks(f.Blocks, values, make([]*Block, f.numBlocks))
	return out
}

// Size is the number of values in f's blocks.
func (f *Func) Size() int {
	n := 0
	for _, b := range f.Blocks {
		n += len(b.Values)
	}
	return n
}

// CopyValue makes a value like v, with the same operands, that is in no block yet.
func (f *Func) CopyValue(v *Value) *Value {
	w := f.NewValue(v.Op, v.Type, v.Args...)
	w.Pos, w.Flags, w.Space, w.Align, w.Imm, w.Aux = v.Pos, v.Flags, v.Space, v.Align, v.Imm, v.Aux
	return w
}

// CopyBlocks adds copies of some blocks, of f or of another function, and records each copy in
// values or blocks under the original's id. Operands and edges go through those tables; what is
// missing there is imported if it is another function's leaf, and otherwise stays as it is.
// Blocks outside the set do not learn of their new edges.
func (f *Func) CopyBlocks(from []*Block, values []*Value, blocks []*Block) {
	total := 0
	for _, b := range from {
		total += len(b.Values)
	}
	slots := make([]*Value, total)
	for _, b := range from {
		c := f.NewBlock()
		c.Pos, c.Exit, c.Cold, c.Unroll = b.Pos, b.Exit, b.Cold, b.Unroll
		c.Values, slots = slots[:0:len(b.Values)], slots[len(b.Values):]
		blocks[b.ID] = c
		for _, v := range b.Values {
			values[v.ID] = c.Append(f.CopyValue(v))
		}
	}
	foreign := from[0].Func != f
	translate := func(args []*Value) []*Value {
		for i, a := range args {
			if values[a.ID] == nil && foreign {
				values[a.ID] = f.Import(a)
			}
			if values[a.ID] != nil {
				args[i] = values[a.ID]
			}
		}
		return args
	}
	for _, b := range from {
		c := blocks[b.ID]
		for _, v := range c.Values {
			translate(v.Args)
		}
		c.Args = translate(slices.Clone(b.Args))
		edges := slices.Concat(b.Preds, b.Succs)
		for i, e := range edges {
			if blocks[e.ID] != nil {
				edges[i] = blocks[e.ID]
			}
		}
		c.Preds, c.Succs = slices.Clip(edges[:len(b.Preds)]), edges[len(b.Preds):]
	}
}

// TakeBlocks moves all of g's blocks to the end of f, with args for its parameters. That destroys g.
func (f *Func) TakeBlocks(g *Func, args []*Value) {
	adopt := func(operands []*Value) {
		for i, a := range operands {
			if a.Op == Param {
				operands[i] = args[a.Imm]
			} else if a.Op.IsLeaf() {
				operands[i] = f.Import(a)
			}
		}
	}
	for _, b := range g.Blocks {
		b.Func, b.ID = f, f.numBlocks
		f.Blocks, f.numBlocks = append(f.Blocks, b), f.numBlocks+1
		for _, v := range b.Values {
			f.number(v)
			adopt(v.Args)
		}
		adopt(b.Args)
	}
	g.Blocks = nil
}
