// Package proof shows that accesses stay in their objects, and that arithmetic does not wrap, for every
// work-item of a launch.
//
// It bounds each index by an interval. Sums are kept as linear forms (linear.go), so that the kernel's
// own guards can narrow them (scope.go), and loop counters are bounded by induction (induction.go). The
// intervals depend on the launch's sizes and arguments. The prover works with those of one launch, and
// writes down how it got each interval and what it needed of it (trace.go). These premises take a few
// nanoseconds each to test for another launch, which may run the same code if they hold (premises.go).
//
// Assumes: all that the Spec says, and the premises (tested at launch). It trusts no no-wrap flag and no
// undefined value, and leaves none that could make the code differ from what it has reasoned about.
package proof

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

// Prover gathers the premises of all that is proved about a module.
type Prover struct {
	trace
	spec *launch.Spec
	// What every call passes a callee: the values of an integer, or the offsets that a pointer may reach.
	passed map[*ir.Value]bound
}

// New returns a prover for the launches that spec describes. If l is nil its proofs have no premises.
func New(spec *launch.Spec, l *Launch) *Prover {
	return &Prover{trace{launch: l, known: map[step]bound{}, needed: map[[2]bound]int{}}, spec, map[*ir.Value]bound{}}
}

// Function proves things of one function, which must not change meanwhile.
type Function struct {
	*Prover
	isKernel bool
	dom      *ir.DomTree
	matters  []bool    // by value: an address or a comparison depends on it
	sources  []sketch  // by value: what it is computed from
	exact    []*linear // by value: its form, if that is the same in every scope
	blocks   []*scope  // of those that have been entered

	forms       map[place]linear
	atoms       map[place]bound
	scopes      map[assumption]*scope
	definitions map[place][]linear
	ordered     map[test]test // inequalities of which the greater side is known

	budget, depth int
}

// Limits that keep the work in step with the function's size. What lies beyond them goes unproved.
const (
	stepsPerValue = 100
	minSteps      = 20_000
	maxDepth      = 24 // operations behind a value
)

// Enter starts on f, after all its callers. It clears each no-wrap flag that it cannot prove, and makes 0 of each undefined
// value that matters: the optimiser might take either for one number in a guard and another in an access.
func (p *Prover) Enter(f *ir.Func, dom *ir.DomTree, isKernel bool) *Function {
	fn := &Function{
		Prover: p, isKernel: isKernel, dom: dom, budget: minSteps + stepsPerValue*f.Size(),
		forms: map[place]linear{}, atoms: map[place]bound{}, scopes: map[assumption]*scope{}, ordered: map[test]test{},
		definitions: map[place][]linear{},
	}
	fn.findWhatMatters(f)
	fn.sources, fn.exact = make([]sketch, f.NumValues()), make([]*linear, f.NumValues())
	for v := range f.Values {
		for _, x := range v.Args {
			if v.Op.Lanewise() {
				fn.sources[v.ID] |= fn.sources[x.ID] | sketchOf(x)
			}
		}
	}
	for _, b := range f.Blocks {
		s := fn.enter(b)
		fn.blocks = append(fn.blocks, s)
		for _, v := range b.Values {
			if fn.define(v, s); v.Op == ir.Call {
				fn.pass(v, s)
			}
		}
	}
	return fn
}

func (p *Function) findWhatMatters(f *ir.Func) {
	var work []*ir.Value
	mark := func(args []*ir.Value) {
		for i, a := range args {
			if a.Op == ir.Undef {
				args[i] = f.Const(a.Type, 0)
			} else if seen := ir.TableEntry(&p.matters, a.ID); !*seen && !a.Type.IsFloat() {
				*seen, work = true, append(work, a)
			}
		}
	}
	for _, b := range f.Blocks {
		mark(b.Args)
		for _, v := range b.Values {
			if v.Op.IsAccess() {
				mark(v.Args[:1])
			} else if v.Op.IsCompare() || v.Op == ir.Call || v.Op == ir.Trap {
				mark(v.Args)
			}
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		mark(v.Args)
	}
	ir.TableEntry(&p.matters, int32(f.NumValues()))
}

func (p *Function) enter(b *ir.Block) *scope {
	switch {
	case len(b.Preds) == 0:
		return nil
	case len(b.Preds) == 1:
		return p.arriving(b.Preds[0], b, nil)
	case b.IsHeader():
		return p.enterLoop(b, p.blocks[p.dom.Parent(b).ID])
	}
	return p.blocks[p.dom.Parent(b).ID]
}

// define settles v's flags, and notes its form if no later guard could improve on it.
func (p *Function) define(v *ir.Value, s *scope) {
	promised := v.Flags & (ir.NoSignedWrap | ir.NoUnsignedWrap)
	if v.Flags &^= promised; !p.matters[v.ID] || !isNumber(v) {
		return
	}
	var fits bool
	if isLinear(v) {
		l := p.form(v, s)
		fits = !l.isAtom(v)
		if fits && !slices.ContainsFunc(l.terms, func(t term) bool { return isLinear(t.atom) }) {
			p.exact[v.ID] = &l
		}
	} else if promised != 0 {
		fits = p.require(p.unwrapped(v, s), p.fixed(roomIn(v.Type)))
	}
	if !fits {
		return
	}
	v.Flags |= promised & ir.NoSignedWrap
	isNatural := func(x *ir.Value) bool { return p.isNatural(p.form(x, s), s) }
	if promised&ir.NoUnsignedWrap != 0 && isNatural(v.Args[0]) && isNatural(v.Args[1]) && isNatural(v) {
		v.Flags |= ir.NoUnsignedWrap
	}
}

func (p *Function) pass(call *ir.Value, s *scope) {
	for i, x := range call.Args {
		param := call.Aux.(*ir.Func).Params[i].Value
		earlier, ok := p.passed[param]
		switch {
		case x.Type == ir.Ptr:
			root, offset := p.offsetOf(x, s)
			if p.passed[param] = p.add(step{kind: remaining, x: p.extentOf(root), y: p.bounds(offset, s)}); ok {
				p.passed[param] = p.meet(earlier, p.passed[param])
			}
		case isNumber(x):
			if p.passed[param] = p.valuesOf(x, s); ok {
				p.passed[param] = p.join(earlier, p.passed[param])
			}
		}
	}
}

func (p *Function) spend() bool {
	p.budget--
	return p.budget > 0
}

// descend reports whether there is room to look into a value. If so the caller lowers depth again.
func (p *Function) descend() bool {
	ok := p.depth < maxDepth && p.spend()
	if ok {
		p.depth++
	}
	return ok
}

// Inside reports whether the size bytes at a pointer lie in its object, whenever block b runs.
func (p *Function) Inside(pointer *ir.Value, size int, b *ir.Block) bool {
	return p.reaches(pointer, p.fixed(between(0, int64(size)-1, 0)), p.blocks[b.ID], nil)
}

// Below reports whether the integer v is from 0 to limit-1, whenever block b runs.
func (p *Function) Below(v *ir.Value, limit int, b *ir.Block) bool {
	return p.require(p.valuesOf(v, p.blocks[b.ID]), p.fixed(between(0, int64(limit)-1, 0)))
}

// reaches reports whether the bytes at those offsets from a pointer lie in its object. The pointer
// has come through the phis of those loops.
func (p *Function) reaches(pointer *ir.Value, bytes bound, s *scope, carried []*ir.Value) bool {
	pointer, offset := p.offsetOf(pointer, s)
	if slices.Contains(carried, pointer) { // as when two buffers swap on every trip
		return len(offset.terms) == 0 && offset.constant == 0
	}
	moved := p.plus(p.bounds(offset, s), bytes)
	if pointer.Op != ir.Phi && pointer.Op != ir.Select {
		return p.require(moved, p.extentOf(pointer))
	}
	if movesOn := carried != nil && moved != bytes; movesOn || !p.descend() {
		return false
	}
	defer func() { p.depth-- }()
	if pointer.Op == ir.Select {
		return p.reaches(pointer.Args[1], moved, p.assume(s, pointer.Args[0], true), carried) &&
			p.reaches(pointer.Args[2], moved, p.assume(s, pointer.Args[0], false), carried)
	}
	if pointer.Block.IsHeader() {
		carried = append(carried, pointer)
	}
	for i, from := range pointer.Block.Preds {
		if !p.reaches(pointer.Args[i], moved, p.arriving(from, pointer.Block, s), carried) {
			return false
		}
	}
	return true
}

// offsetOf writes a pointer as a root and an offset from it.
func (p *Function) offsetOf(pointer *ir.Value, s *scope) (root *ir.Value, offset linear) {
	for ; analysis.IsDerived(pointer) && p.spend(); pointer = pointer.Args[0] {
		if pointer.Op == ir.PtrAdd {
			sum, ok := offset.plus(p.form(pointer.Args[1], s), 1)
			if !ok {
				break
			}
			offset = sum
		}
	}
	return pointer, offset
}

// extentOf gives the offsets from a root that are known to lie in its object.
func (p *Function) extentOf(root *ir.Value) bound {
	switch {
	case root.Op == ir.Alloca:
		return p.fixed(between(0, int64(root.Imm)-1, 0))
	case root.Op == ir.Addr:
		return p.fixed(between(0, int64(root.Aux.(*ir.Variable).Size)-1, 0))
	case root.Op == ir.Param && p.isKernel && p.launch != nil:
		return p.add(step{kind: extent, n: int64(root.Imm)})
	}
	if offsets, ok := p.passed[root]; ok {
		return offsets
	}
	return p.fixed(empty)
}
