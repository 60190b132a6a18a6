package opt

import (
	"fmt"
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/opt/simplify"
	"github.com/clove-cl/clove/internal/source"
)

// Inlining goes from the leaves of the call graph up, so a function is judged by its size once its
// own callees are in it and it has been simplified. Either all its calls are inlined or none. What
// counts is the growth, which is the size of all copies but one.

// Sizes, in values.
const (
	tinyFunc       = 32        // costs about what a call does
	maxGrowth      = 6000      // for one function
	maxEagerGrowth = 40_000    // for one that is asked for, or that would keep its caller's variables in memory
	maxTotalGrowth = 200_000   // for the module
	maxFuncSize    = 2_000_000 // past which a build fails rather than exhaust memory
)

type callee struct {
	calls, copies int
	private       bool // it is given a pointer to private memory
	inline        bool
}

// Inline replaces calls with their callees, simplifies what is left, and drops the functions that
// the entry no longer reaches. None that stays asks about its work-item, waits for others, names
// local memory or tests an address space. It fails if that takes too much code.
//
// Assumes: no function is recursive (the linker refuses that).
func Inline(m *ir.Module) error {
	order := reachable(m.Funcs[0])
	callees := make(map[*ir.Func]*callee, len(order))
	for _, f := range order {
		callees[f] = &callee{}
	}
	for _, f := range slices.Backward(order) {
		eachCall(f, func(call *ir.Value, g *ir.Func) {
			callees[g].calls++
			callees[g].private = callees[g].private || slices.ContainsFunc(call.Args, func(a *ir.Value) bool {
				object := analysis.Object(a)
				if a.Type != ir.Ptr || object == nil {
					return false
				}
				return object.Op == ir.Alloca || object.Op == ir.Param && callees[f].private
			})
		})
	}
	budget := maxTotalGrowth
	for _, f := range order {
		if err := inlineInto(f, callees); err != nil {
			return err
		}
		c := callees[f]
		if c.calls != 1 && f.Size() > tinyFunc || c.calls == 0 || f.Inlining == ir.InlineNever {
			simplifyAndSplit(f, nil)
		}
		growth := f.Size() * (c.calls - 1)
		if c.inline = c.worthInlining(f, growth, budget) || f.Has(needsKernel); c.inline {
			budget -= growth
		} else if c.calls > 0 {
			f.Pure = !f.Has(reachesOut)
		}
	}
	m.Funcs = reachable(m.Funcs[0])
	slices.Reverse(m.Funcs)
	return nil
}

func (c *callee) worthInlining(f *ir.Func, growth, budget int) bool {
	switch {
	case f.Inlining == ir.InlineNever:
		return c.private && growth <= min(budget, maxGrowth)
	case growth == 0 || f.Size() <= tinyFunc:
		return true
	}
	return growth <= min(budget, choose(c.private || f.Inlining == ir.InlineAlways, maxEagerGrowth, maxGrowth))
}

func needsKernel(v *ir.Value) bool {
	asks := v.Op.IsQuery() || v.Op == ir.SubGroupWidth || v.Op == ir.InSpace
	isLocal := func(a *ir.Value) bool { return a.Op == ir.Addr && a.Aux.(*ir.Variable).Space == ir.Local }
	return asks || v.Op.Convergent() || slices.ContainsFunc(v.Args, isLocal)
}

// reachesOut reports whether v affects its function's caller, or reads what the caller can change.
func reachesOut(v *ir.Value) bool {
	if v.Op < ir.Load || v.Op > ir.MemZero || v.Flags&ir.Volatile != 0 {
		return v.HasEffect() || v.Op.IsAccess()
	}
	own := func(p *ir.Value) bool {
		object := analysis.Object(p)
		return object != nil && object.Op == ir.Alloca
	}
	copiesIn := v.Op == ir.MemCopy && v.Aux != ir.Constant && !own(v.Args[1])
	return copiesIn || v.Space != ir.Constant && !own(v.Args[0])
}

// simplifyAndSplit alternates the two, since a variable in a register may be a constant index or a pointer to another.
func simplifyAndSplit(f *ir.Func, hints analysis.Hints) {
	simplify.Func(f, hints)
	const maxRounds = 4 // levels of private pointers to private pointers
	for round := 0; round < maxRounds && SplitAllocas(f); round++ {
		simplify.Func(f, hints)
	}
}

func eachCall(f *ir.Func, visit func(call *ir.Value, callee *ir.Func)) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.Call {
				visit(v, v.Aux.(*ir.Func))
			}
		}
	}
}

// reachable lists the functions that entry reaches, each before its callers.
func reachable(entry *ir.Func) (order []*ir.Func) {
	seen := map[*ir.Func]bool{}
	var visit func(*ir.Value, *ir.Func)
	visit = func(_ *ir.Value, f *ir.Func) {
		if !seen[f] {
			seen[f] = true
			eachCall(f, visit)
			order = append(order, f)
		}
	}
	visit(nil, entry)
	return order
}

type inliner struct {
	ir.Builder
	values  []*ir.Value
	blocks  []*ir.Block
	allocas []*ir.Value
}

func inlineInto(f *ir.Func, callees map[*ir.Func]*callee) error {
	added := 0
	eachCall(f, func(_ *ir.Value, g *ir.Func) {
		if callees[g].inline {
			added += g.Size() + len(g.Blocks)
		}
	})
	if added > maxFuncSize {
		return fmt.Errorf("%s has more than the limit of %d operations once its calls are inlined", f.Name, maxFuncSize)
	}
	if added == 0 {
		return nil
	}
	in := &inliner{Builder: ir.Builder{Func: f}}
	for _, b := range f.Blocks {
		in.block(b, callees)
	}
	for _, v := range in.allocas {
		v.Block = f.Entry()
	}
	f.Entry().Values = append(in.allocas, f.Entry().Values...)
	f.Sweep()
	return nil
}

func (in *inliner) block(b *ir.Block, callees map[*ir.Func]*callee) {
	inlined := func(v *ir.Value) bool { return v.Op == ir.Call && callees[v.Aux.(*ir.Func)].inline }
	if !slices.ContainsFunc(b.Values, inlined) {
		return
	}
	old := *b
	in.Block, b.Values, b.Succs = b, nil, nil
	var results []*ir.Value
	for _, v := range old.Values {
		switch {
		case inlined(v):
			c := callees[v.Aux.(*ir.Func)]
			c.copies++
			results = in.expand(v, v.Aux.(*ir.Func), old.Cold, c.copies == c.calls)
		case v.Op == ir.Result && inlined(v.Args[0]):
			v.ReplaceWith(results[v.Imm])
		case v.Op == ir.Alloca:
			in.allocas = append(in.allocas, v)
		default:
			in.Block.Append(v)
		}
	}
	last := in.Block
	last.Exit, last.Pos, last.Args, last.Succs = old.Exit, old.Pos, old.Args, old.Succs
	for _, s := range last.Succs {
		s.ReplacePred(b, last)
	}
}

// copyBody adds g's blocks to the function. The last call takes them instead.
func (in *inliner) copyBody(call *ir.Value, g *ir.Func, last bool) {
	if last {
		in.TakeBlocks(g, call.Args)
		return
	}
	in.values, in.blocks = ir.ClearedTable(in.values, g.NumValues()), ir.ClearedTable(in.blocks, g.NumBlocks())
	for i, p := range g.Params {
		in.values[p.Value.ID] = call.Args[i]
	}
	in.CopyBlocks(g.Blocks, in.values, in.blocks)
}

// expand appends g's body, leaves the builder where that returns to, and gives its results.
func (in *inliner) expand(call *ir.Value, g *ir.Func, cold, last bool) []*ir.Value {
	first := len(in.Blocks)
	in.copyBody(call, g, last)
	var returns []*ir.Block
	for _, b := range in.Blocks[first:] {
		in.adopt(b, call.Pos, cold)
		if b.Exit == ir.Return {
			returns = append(returns, b)
		}
	}
	entry := in.Blocks[first]
	if len(in.Blocks) == first+1 {
		in.Blocks = in.Blocks[:first]
		for _, v := range entry.Values {
			in.Block.Append(v)
		}
		return entry.Args
	}
	in.Block.Pos = call.Pos
	in.Block.JumpTo(entry)
	in.Block = in.NewBlock()
	in.Block.Cold = cold
	results := make([]*ir.Value, len(g.Results))
	for i, t := range g.Results {
		results[i] = in.Emit(ir.Phi, t)
		for _, b := range returns {
			results[i].Args = append(results[i].Args, b.Args[i])
		}
	}
	for _, b := range returns {
		b.JumpTo(in.Block)
	}
	return results
}

// adopt gives library code the position of its call, and takes out the allocas.
func (in *inliner) adopt(b *ir.Block, pos source.Pos, cold bool) {
	b.Cold, b.Pos = b.Cold || cold, choose(b.Pos == source.NoPos, pos, b.Pos)
	b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
		v.Pos = choose(v.Pos == source.NoPos, pos, v.Pos)
		if v.Op == ir.Alloca {
			in.allocas = append(in.allocas, v)
		}
		return v.Op == ir.Alloca
	})
}
