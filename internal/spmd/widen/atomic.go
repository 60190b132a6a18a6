package widen

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// Lanes take turns at an atomic operation, with their operands laid out in scratch memory. Where they
// all update one address, the turns only combine their operands, and the gang takes the lock once.

func (w *widener) atomic(v *ir.Value) wide {
	a, s, p := w.plan.Accesses[v], w.plan.Of(v), w.of(v.Args[0])
	switch a.Kind {
	case plan.Scalar:
		return w.build(s, func(row, col int) *ir.Value {
			var operands []*ir.Value
			for _, x := range v.Args[1:] {
				operands = append(operands, w.vector(w.of(x), row, col))
			}
			return w.turn(v, w.vector(p, row, col), operands)
		})
	case plan.Combined:
		return w.combined(v, p.parts[0])
	case plan.Counted:
		return w.counted(v, p.parts[0])
	}
	at := w.locate(v.Args[0], a.Addresses, s)
	return w.build(s, func(row, col int) *ir.Value {
		address := w.addressByLane(at, w.index(row, col))
		return w.takeTurns(v, row, col, func(lane *ir.Value, operands []*ir.Value) *ir.Value {
			return w.tryTurn(v, address(lane), operands)
		})
	})
}

// turn does one work-item's operation.
func (w *widener) turn(v, p *ir.Value, operands []*ir.Value) *ir.Value {
	if !w.plan.Accesses[v].Unshared {
		return w.EmitLike(v, v.Type, append([]*ir.Value{p}, operands...)...)
	}
	old := w.Load(v.Type, v.Space, p)
	if v.Op == ir.CmpXchg {
		w.Store(v.Space, p, w.Select(w.Binary(ir.Eq, old, operands[0]), operands[1], old))
	} else {
		w.Store(v.Space, p, w.Update(ir.AtomicOp(v.Imm), old, operands[0]))
	}
	return old
}

// tryTurn is a turn at a compare-and-swap that does not take the lock only to fail, as all lanes but
// one would if they share an address.
func (w *widener) tryTurn(v, p *ir.Value, operands []*ir.Value) *ir.Value {
	if v.Op != ir.CmpXchg || v.Space == ir.Local {
		return w.turn(v, p, operands)
	}
	result, seen := w.NewVar(v.Type), w.Load(v.Type, v.Space, p)
	seen.Flags = ir.Volatile
	w.Set(result, seen)
	w.When(w.Binary(ir.Eq, seen, operands[0]), func() { w.Set(result, w.turn(v, p, operands)) })
	return w.Get(result)
}

// combined updates one address for the whole gang. A lane's result is the old value combined with
// the operands of the lanes before it.
func (w *widener) combined(v, p *ir.Value) wide {
	s, op, t := w.plan.Of(v), ir.AtomicOp(v.Imm), v.Type
	identity := w.Const(t, op.Identity(t))
	if !w.plan.IsUsed[v.ID] { // then the order does not matter
		operands := w.of(v.Args[1])
		if w.isFull() {
			operands = w.convert(operands, s)
		} else {
			operands = w.blend(operands, w.convert(w.uniform(identity), s))
		}
		parts := w.build(s, func(row, col int) *ir.Value { return w.As(op.On(w.Vec(t)), w.vector(operands, row, col)) }).parts
		w.turn(v, p, []*ir.Value{w.As(t, w.Reduce(op.Combines(), w.fold(op.Combines(), parts)))})
		return wide{}
	}
	total := w.NewVar(t)
	w.Set(total, identity)
	before := w.build(s, func(row, col int) *ir.Value {
		return w.takeTurns(v, row, col, func(_ *ir.Value, operands []*ir.Value) *ir.Value {
			old := w.Get(total)
			w.Set(total, w.Update(op, old, operands[0]))
			return old
		})
	})
	old := w.Splat(w.turn(v, p, []*ir.Value{w.Get(total)}))
	return w.build(s, func(row, col int) *ir.Value { return w.Update(op, old, w.vector(before, row, col)) })
}

// draw is what one part takes from a counter.
type draw struct {
	lanes        *ir.Value // a bit for each
	first, count *ir.Value
}

// counted raises one counter by the number of lanes that are on, which take its values in order.
func (w *widener) counted(v, p *ir.Value) wide {
	s, total := w.plan.Of(v), w.Int(ir.I32, 0)
	var draws []draw
	w.eachPart(s, func(row, col int) {
		lanes := w.bitsOn(row, col)
		count := w.Emit(ir.Popcount, ir.I32, lanes)
		draws, total = append(draws, draw{lanes, total, count}), w.Binary(ir.Add, total, count)
	})
	old := w.turn(v, p, []*ir.Value{total})
	w.draws[v] = draws
	below := w.BinaryInt(ir.Add, w.Binary(ir.Shl, w.Int(w.words(), 1), w.Ramp(w.words(), 0, 1)), -1)
	return w.build(s, func(row, col int) *ir.Value {
		d := &draws[w.index(row, col)]
		d.first = w.Binary(ir.Add, old, d.first)
		return w.Binary(ir.Add, w.Splat(d.first), w.Emit(ir.Popcount, w.words(), w.Binary(ir.And, w.Splat(d.lanes), below)))
	})
}

// appended stores the lanes that are on side by side, where they have drawn their places.
func (w *widener) appended(v *ir.Value, a *plan.Access, s shape.Shape) wide {
	sum := &a.Addresses.Sum
	return w.build(s, func(row, col int) *ir.Value {
		d, value := w.draws[a.Counter][w.index(row, col)], w.stored(v, row, col)
		var mask *ir.Value
		if !w.isFull() {
			value = w.Emit(ir.Permute, value.Type, value, w.LanesOn(d.lanes))
		}
		if !w.isFull() && !a.Overruns {
			mask = w.Binary(ir.LtS, w.Ramp(w.words(), 0, 1), w.Splat(d.count))
		}
		first, extended := d.first, sum.Lanewise[0].Value
		if index := extended.Args[0]; index != a.Counter {
			first = w.Binary(ir.Add, first, w.base(w.of(index.Args[1]), row))
		}
		first = w.Emit(extended.Op, ir.I64, first)
		return w.Access(v, ir.Void, w.Emit(ir.PtrAdd, ir.Ptr, w.flatSum(sum, row), w.BinaryInt(ir.Mul, first, a.Addresses.Scale)), value, mask)
	})
}

// takeTurns calls turn for each lane of one part that is on, and returns the results as a vector.
func (w *widener) takeTurns(v *ir.Value, row, col int, turn func(lane *ir.Value, operands []*ir.Value) *ir.Value) *ir.Value {
	var sources []func(lane *ir.Value) *ir.Value
	for i, a := range v.Args[1:] {
		if x := w.of(a); x.IsFlat() {
			same := w.base(x, row)
			sources = append(sources, func(*ir.Value) *ir.Value { return same })
		} else {
			sources = append(sources, w.byLane(operandLanes+laneBuffer(i), w.vector(x, row, col)))
		}
	}
	body := func(lane *ir.Value) {
		operands := make([]*ir.Value, len(sources))
		for i, source := range sources {
			operands[i] = source(lane)
		}
		if got := turn(lane, operands); w.plan.IsUsed[v.ID] {
			w.Store(ir.Private, w.inBuffer(resultLanes, v.Type, lane), got)
		}
	}
	some := func() { w.eachBit(w.bitsOn(row, col), body) }
	all := func() { // without locks, a loop would take much of the time
		for lane := range w.gang.Lanes {
			body(w.Int(ir.I64, int64(lane)))
		}
	}
	switch unshared := w.plan.Accesses[v].Unshared; {
	case unshared && w.isFull():
		all()
	case unshared && w.plan.Nest.Of(v.Block) != nil:
		w.If(w.Emit(ir.All, ir.I1, w.maskFor(w.everyPart(), row, col)), all, some)
	default:
		some()
	}
	return w.Load(w.Vec(v.Type), ir.Private, w.buffer(resultLanes))
}

func (w *widener) eachBit(bits *ir.Value, body func(index *ir.Value)) {
	left := w.NewVar(ir.I32)
	w.Set(left, bits)
	w.When(w.BinaryInt(ir.Ne, bits, 0), func() {
		w.Repeat(func() *ir.Value {
			now := w.Get(left)
			body(w.Emit(ir.ZExt, ir.I64, w.Emit(ir.Ctz, ir.I32, now)))
			rest := w.Binary(ir.And, now, w.BinaryInt(ir.Add, now, -1))
			w.Set(left, rest)
			return w.BinaryInt(ir.Ne, rest, 0)
		})
	})
}
