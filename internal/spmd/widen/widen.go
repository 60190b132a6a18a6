// Package widen writes the code that a plan describes. It decides nothing.
//
// entry.go writes the loops over groups and gangs. In them, linearize.go goes through the blocks of a
// copy, and this file through their values. memory.go hands each access to the file for its kind.
package widen

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/ir/vector"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// widener writes one copy of a body.
type widener struct {
	vector.Builder
	module  *module
	plan    *plan.Copy
	gang    shape.Gang
	scratch *ir.Value
	values  []wide // by the body's ids
	mask    wide   // of the lanes that are on; it has no parts if they all are
	steps   []step
	phis    map[*ir.Value]variable
	fields  map[*plan.Group][][]*ir.Value // for each part, once they are loaded
	draws   map[*ir.Value][]draw          // by atomic operation and part
	results []variable                    // of the last call
	slab    []*ir.Value
	ahead   bool // it computes values before the gang has reached them
}

func (m *module) newWidener(b *ir.Builder, c *plan.Copy, scratch *ir.Value) *widener {
	return &widener{
		Builder: vector.NewBuilder(b, c.Gang.Lanes), module: m, plan: c, gang: c.Gang, scratch: scratch,
		values: make([]wide, c.NumValues()), phis: map[*ir.Value]variable{}, fields: map[*plan.Group][][]*ir.Value{},
		draws: map[*ir.Value][]draw{},
	}
}

func (w *widener) value(v *ir.Value) {
	w.At = v.Pos
	var x wide
	switch v.Op {
	case ir.Phi:
		x = w.get(w.phi(v))
	case ir.Load:
		x = w.load(v)
	case ir.Store:
		w.store(v)
	case ir.Atomic, ir.CmpXchg:
		x = w.atomic(v)
	case ir.Call:
		w.call(v)
	case ir.Result:
		x = w.get(w.results[v.Imm])
	case ir.Fence:
		w.EmitLike(v, ir.Void)
	case ir.SubGroupSync: // the lanes of a vector never drift apart
	case ir.Trap:
		w.trap(v)
	case ir.Some:
		x = w.uniform(w.some(v))
	case ir.Sparse:
		x = w.uniform(w.sparse())
	case ir.Ballot:
		x = w.uniform(w.Emit(ir.MaskBits, ir.I32, w.narrow(w.of(v.Args[0]), false).parts[0]))
	case ir.ReadLane:
		x = w.readLane(v)
	default:
		x = w.compute(v)
	}
	w.values[v.ID] = x
}

// compute widens an operation that has no effect.
func (w *widener) compute(v *ir.Value) wide {
	s := w.plan.Of(v)
	if w.plan.Assumed[v.ID] {
		if x, ok := w.assumedValue(v); ok {
			return x
		}
	}
	op, t, flags := v.Op, v.Type, v.Flags
	switch {
	case s.IsPacked():
		return w.computePacked(v, s)
	case w.plan.Method[v.ID] == plan.ByReciprocal:
		return w.divide(v)
	case s.IsAffine():
		op, flags = w.plan.OnBases(v, !w.ahead)
	default:
		if t = w.Vec(t); op == ir.PtrAdd && t != ir.Ptr {
			op = ir.Add
		}
	}
	var operandStore [3]wide
	var argStore [3]*ir.Value
	operands, args := operandStore[:0], argStore[:0]
	for _, a := range v.Args {
		operands, args = append(operands, w.of(a)), append(args, nil)
	}
	return w.build(s, func(row, col int) *ir.Value {
		for i, x := range operands {
			if op == ir.Select && i == 0 && x.IsFlat() { // a scalar may choose between vectors
				args[i] = w.base(x, row)
			} else {
				args[i] = w.part(s, x, row, col)
			}
		}
		if op == ir.Bitcast && args[0].Type == t {
			return args[0]
		}
		out := w.EmitLike(v, t, args...)
		out.Op, out.Flags = op, flags
		return out
	})
}

func (w *widener) readLane(v *ir.Value) wide {
	x := w.of(v.Args[0])
	if x.IsUniform() {
		return x
	}
	got := w.Emit(ir.Permute, w.Vec(v.Type), w.vector(x, 0, 0), w.vector(w.of(v.Args[1]), 0, 0))
	if s := w.plan.Of(v); !s.IsAffine() {
		return w.single(s, got)
	}
	return w.uniform(w.FirstLane(v.Type, got))
}
