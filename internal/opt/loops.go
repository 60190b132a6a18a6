package opt

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// CanonicalizeLoops gives each loop a preheader, which is the only way in and only jumps to the
// header; one latch; and exit blocks that are entered from the loop alone. The simplifier undoes it.
func CanonicalizeLoops(f *ir.Func) (*ir.DomTree, *ir.LoopNest) {
	dom := f.Dominators()
	nest := f.Loops(dom)
	for _, fix := range [...]func(*ir.LoopNest, *ir.Loop){separateEntry, separateExits} {
		before := len(f.Blocks)
		for _, loop := range nest.Loops {
			fix(nest, loop)
		}
		if len(f.Blocks) != before {
			dom = f.Dominators()
			nest = f.Loops(dom)
		}
	}
	return dom, nest
}

// maxHeight is the most levels of loops that a loop may hold, itself included, for Hoist and Unroll to look
// at it. Each looks at all that a loop holds, and a loop with so many inside takes no time of its own.
const maxHeight = 8

func hasLoops(f *ir.Func) bool {
	if len(f.Blocks) == 1 {
		return false
	}
	f.Reorder()
	return slices.ContainsFunc(f.Blocks, (*ir.Block).IsHeader)
}

func predsWhere(b *ir.Block, match func(*ir.Block) bool) (preds []*ir.Block) {
	for _, p := range b.Preds {
		if match(p) {
			preds = append(preds, p)
		}
	}
	return preds
}

func separateEntry(nest *ir.LoopNest, loop *ir.Loop) {
	latches := predsWhere(loop.Header, func(p *ir.Block) bool { return nest.Contains(loop, p) })
	entries := predsWhere(loop.Header, func(p *ir.Block) bool { return !nest.Contains(loop, p) })
	if len(entries) > 1 || entries[0].Exit != ir.Jump {
		gather(loop.Header, entries)
	}
	if len(latches) > 1 {
		gather(loop.Header, latches)
	}
}

func separateExits(nest *ir.LoopNest, loop *ir.Loop) {
	for _, exit := range exitsOf(nest, loop) {
		if inside := predsWhere(exit, func(p *ir.Block) bool { return nest.Contains(loop, p) }); len(inside) < len(exit.Preds) {
			gather(exit, inside)
		}
	}
}

// gather leads the edges from some of b's predecessors through one new block.
func gather(b *ir.Block, preds []*ir.Block) {
	if len(preds) == 1 {
		preds[0].SplitEdge(slices.Index(preds[0].Succs, b))
		return
	}
	mid, phis := b.Func.NewBlock(), slices.DeleteFunc(slices.Clone(b.Phis()), func(v *ir.Value) bool { return v.Op != ir.Phi })
	mid.Pos, mid.Cold, mid.Preds = preds[0].Pos, b.Cold, preds
	for _, phi := range phis {
		mid.Append(b.Func.NewValue(ir.Phi, phi.Type)).Pos = phi.Pos
	}
	for _, p := range preds {
		i := b.PredIndex(p)
		for k, phi := range phis {
			mid.Values[k].Args = append(mid.Values[k].Args, phi.Args[i])
		}
		p.Succs[slices.Index(p.Succs, b)] = mid
		b.RemovePred(i)
	}
	mid.JumpTo(b)
	for k, phi := range phis {
		a := mid.Values[k]
		if !slices.ContainsFunc(a.Args, func(x *ir.Value) bool { return x != a.Args[0] }) {
			a, mid.Values[k] = a.Args[0], nil
		}
		phi.Args = append(phi.Args, a)
	}
	mid.Values = slices.DeleteFunc(mid.Values, func(v *ir.Value) bool { return v == nil })
}

// exitsOf lists the blocks outside the loop that it leads to.
func exitsOf(nest *ir.LoopNest, loop *ir.Loop) (exits []*ir.Block) {
	seen := map[*ir.Block]bool{}
	for _, b := range loop.Exiting {
		for _, s := range b.Succs {
			if !nest.Contains(loop, s) && !seen[s] {
				exits, seen[s] = append(exits, s), true
			}
		}
	}
	return exits
}

// cycle is a loop in canonical form.
type cycle struct {
	*ir.Loop
	nest             *ir.LoopNest
	entry, back      int // among the header's predecessors
	preheader, latch *ir.Block
}

func newCycle(nest *ir.LoopNest, loop *ir.Loop) *cycle {
	preds := loop.Header.Preds
	entry := int(truth(nest.Contains(loop, preds[0])))
	return &cycle{loop, nest, entry, 1 - entry, preds[entry], preds[1-entry]}
}

// versions mends SSA form after a pass has given a value several definitions.
type versions struct {
	f    *ir.Func
	vars []ir.Var // by value
}

func (r *versions) has(v *ir.Value) bool {
	return int(v.ID) < len(r.vars) && r.vars[v.ID].Type != ir.Void
}

// add makes twin another definition of v.
func (r *versions) add(v, twin *ir.Value) {
	if !r.has(v) {
		*ir.TableEntry(&r.vars, v.ID) = r.f.NewVar(v.Type)
	}
	x := r.vars[v.ID]
	*ir.TableEntry(&r.vars, twin.ID) = x
}

// mend makes each use outside the block of its definition take whichever definition ran last.
func (r *versions) mend() {
	fetch := func(b *ir.Builder, a **ir.Value) {
		if r.has(*a) && (*a).Block != b.Block {
			*a = b.Get(r.vars[(*a).ID])
		}
	}
	r.f.Rebuild(func(b *ir.Builder, v *ir.Value) bool {
		for i := 0; i < len(v.Args) && v.Op != ir.Phi; i++ {
			fetch(b, &v.Args[i])
		}
		if b.Block.Append(v); r.has(v) {
			b.Set(r.vars[v.ID], v)
		}
		return true
	})
	b := &ir.Builder{Func: r.f}
	for _, block := range r.f.Blocks {
		b.Block = block
		for i := range block.Args {
			fetch(b, &block.Args[i])
		}
		for _, v := range block.Values {
			for i := 0; i < len(v.Args) && v.Op == ir.Phi; i++ {
				b.Block = block.Preds[i]
				fetch(b, &v.Args[i])
			}
		}
	}
	r.f.BuildSSA()
}

// CloseLoops makes every value that outlives a canonical loop leave it through a phi of an exit
// block. The graph, its dominators and its loops stay as they are.
func CloseLoops(f *ir.Func, dom *ir.DomTree, nest *ir.LoopNest) {
	if len(nest.Loops) == 0 {
		return
	}
	r := versions{f: f}
	closed := map[[2]int32]bool{} // a value and an exit
	exits := make([][]*ir.Block, len(f.Blocks))
	for _, loop := range nest.Loops {
		exits[loop.Header.ID] = exitsOf(nest, loop)
	}
	var phis []*ir.Value
	use := func(v *ir.Value, in *ir.Block) {
		if v.Block == nil || v.Block == in {
			return
		}
		for loop := nest.Of(v.Block); !nest.Contains(loop, in); loop = loop.Parent {
			for _, exit := range exits[loop.Header.ID] {
				if key := [2]int32{v.ID, exit.ID}; dom.Dominates(v.Block, exit) && !closed[key] {
					phi := f.NewValue(ir.Phi, v.Type, slices.Repeat([]*ir.Value{v}, len(exit.Preds))...)
					closed[key], phi.Block, phi.Pos, phis = true, exit, v.Pos, append(phis, phi)
					r.add(v, phi)
				}
			}
		}
	}
	eachUse(f, use)
	for _, phi := range phis {
		phi.Block.Values = slices.Insert(phi.Block.Values, 0, phi)
	}
	if phis != nil {
		r.mend()
	}
}

// eachUse visits every operand with the block that needs it, which for a phi's is the predecessor.
func eachUse(f *ir.Func, visit func(v *ir.Value, in *ir.Block)) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for i, a := range v.Args {
				if v.Op == ir.Phi {
					visit(a, b.Preds[i])
				} else {
					visit(a, b)
				}
			}
		}
		for _, a := range b.Args {
			visit(a, b)
		}
	}
}

// maxRotated is the values in the largest loop test that is copied. A longer one gains little by a branch less.
const maxRotated = 32

// RotateLoops moves each loop's test from its top to its bottom, behind a copy that guards the way
// in. A trip then takes one branch, and the body is known to run, so its loads can be hoisted.
//
// Assumes nothing: every operation runs as often as it did, or is pure.
func RotateLoops(f *ir.Func) (changed bool) {
	if !hasLoops(f) {
		return false
	}
	_, nest := CanonicalizeLoops(f)
	r, twins := versions{f: f}, make([]*ir.Value, f.NumValues())
	unique := func(v *ir.Value) bool { return v.Op.Convergent() || v.Op == ir.Call }
	var chosen []*cycle
	for _, loop := range nest.Loops {
		c, h := newCycle(nest, loop), loop.Header
		switch test := len(h.Values) - len(h.Phis()); {
		case c.ExitEdge(h) < 0 || c.ExitEdge(c.latch) >= 0:
		case len(loop.Blocks) == 2 && speculationCost(h, c.latch) <= min(test/2, maxSpeculation):
			speculate(h, c.latch) // the test is most of the loop, so the rest may as well run before it
			changed = true
		case test <= maxRotated && !holds(loop.Blocks[:1], unique):
			chosen = append(chosen, c)
		}
	}
	for _, c := range chosen {
		c.rotate(&r, twins)
	}
	if chosen != nil {
		r.mend()
	}
	return changed || chosen != nil
}

func (c *cycle) rotate(r *versions, twins []*ir.Value) {
	h, guard := c.Header, c.preheader
	twin := func(v *ir.Value) *ir.Value {
		if v.Block == h {
			return twins[v.ID]
		}
		return v
	}
	for _, v := range h.Values {
		w := guard.Append(r.f.CopyValue(v))
		if v.Op == ir.Phi {
			w.ReplaceWith(v.Args[c.entry])
		}
		for i, a := range w.Args {
			w.Args[i] = twin(a)
		}
		if twins[v.ID] = w; v.Type != ir.Void {
			r.add(v, w)
		}
	}
	for _, s := range h.Succs {
		for _, phi := range s.Phis() {
			phi.Args = append(phi.Args, twin(phi.Args[s.PredIndex(h)]))
		}
	}
	guard.Reopen()
	guard.Pos = h.Pos
	guard.BranchTo(twin(h.Args[0]), h.Succs[0], h.Succs[1])
	body := h.Succs[1-c.ExitEdge(h)]
	body.Unroll, h.Unroll = h.Unroll, 0
	repeatAddresses(r, h, body)
}

// repeatAddresses computes the header's addresses again in the body. As phis of their own they
// would hide that they follow the counter.
func repeatAddresses(r *versions, header, body *ir.Block) {
	var again []*ir.Value
	for _, v := range header.Values {
		scales := v.Op == ir.Shl || v.Op == ir.Mul && v.Args[1].Op == ir.Const
		isOffset := v.Type == ir.I64 && (v.IsExt() || v.Op == ir.Add || scales)
		if v.Op == ir.PtrAdd || isOffset {
			w := r.f.CopyValue(v)
			w.Block, again = body, append(again, w)
			r.add(v, w)
		}
	}
	body.Values = slices.Insert(body.Values, len(body.Phis()), again...)
}
