package spmd

import "github.com/clove-cl/clove/internal/ir"

// Lanes take turns at an atomic operation, with their operands laid out in scratch memory. One
// thread runs a whole group, so in local memory a turn needs no lock, nor does it in a thread's own
// copy of a buffer. Where they all update one address, the turns only combine their operands, and
// the gang takes the lock once.
//
// Assumes: one thread runs the whole of a group, and has its copies to itself (package cpu does both).

const (
	laneBufferBytes = 128 // the largest vector
	laneBuffers     = 5   // a spare, three operands and a result
)

// laneBuffer is a place in scratch memory where a vector's lanes can be reached one by one.
func (w *widener) laneBuffer(i int) *ir.Value {
	if w.unit.lanes < 0 {
		w.unit.lanes = w.unit.reserve(laneBuffers*laneBufferBytes, laneBufferBytes)
	}
	return w.Offset(w.scratch, int64(w.unit.lanes+i*laneBufferBytes))
}

func (w *widener) inBuffer(i int, t ir.Type, lane *ir.Value) *ir.Value {
	return w.Emit(ir.PtrAdd, ir.Ptr, w.laneBuffer(i), w.BinaryInt(ir.Mul, lane, int64(t.Size())))
}

// byLane returns a function that gives one lane of a vector.
func (w *widener) byLane(buffer int, vector *ir.Value) func(lane *ir.Value) *ir.Value {
	t := vector.Type.Elem()
	w.Store(ir.Private, w.laneBuffer(buffer), vector)
	return func(lane *ir.Value) *ir.Value {
		v := w.Load(t, ir.Private, w.inBuffer(buffer, t, lane))
		v.Flags = ir.Volatile // forwarding would turn it into a slower shuffle
		return v
	}
}

// isUnshared reports whether no other thread touches what the atomic operation v does.
func (a *analysis) isUnshared(v *ir.Value) bool {
	i := a.argumentOf(v.Args[0])
	return v.Space == ir.Local || v.Space == ir.Private || i >= 0 && a.unit.Spec.Args[i].Copied
}

func combine(b *ir.Builder, op ir.AtomicOp, old, operand *ir.Value) *ir.Value {
	if op == ir.AtomicXchg {
		return operand
	}
	return b.Binary(op.Combines(), old, operand)
}

// turn does one work-item's operation.
func (w *widener) turn(v, p *ir.Value, operands []*ir.Value) *ir.Value {
	if !w.shapes.isUnshared(v) {
		return w.EmitLike(v, v.Type, append([]*ir.Value{p}, operands...)...)
	}
	old := w.Load(v.Type, v.Space, p)
	if v.Op == ir.CmpXchg {
		w.Store(v.Space, p, w.Select(w.Binary(ir.Eq, old, operands[0]), operands[1], old))
	} else {
		w.Store(v.Space, p, combine(w.Builder, ir.AtomicOp(v.Imm), old, operands[0]))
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
	w.when(w.Binary(ir.Eq, seen, operands[0]), func() { w.Set(result, w.turn(v, p, operands)) })
	return w.Get(result)
}

func (w *widener) atomic(v *ir.Value) wide {
	s, p := w.shapes.of(v), w.of(v.Args[0])
	if w.gang.Lanes == 1 {
		return w.build(s, func(row, col int) *ir.Value {
			var operands []*ir.Value
			for _, a := range v.Args[1:] {
				operands = append(operands, w.vector(w.of(a), row, col))
			}
			return w.turn(v, w.vector(p, row, col), operands)
		})
	}
	if p.isUniform() && v.Op == ir.Atomic && ir.AtomicOp(v.Imm) != ir.AtomicXchg {
		return w.combined(v, p.parts[0])
	}
	w.explain(v.Pos, "atomic runs lane by lane")
	at := w.locate(v.Args[0], s)
	return w.build(s, func(row, col int) *ir.Value {
		address := w.addressByLane(at, row*w.gang.Cols+col)
		return w.takeTurns(v, row, col, func(lane *ir.Value, operands []*ir.Value) *ir.Value {
			return w.tryTurn(v, address(lane), operands)
		})
	})
}

// combined updates one address for the whole gang. A lane's result is the old value combined with
// the operands of the lanes before it.
func (w *widener) combined(v, p *ir.Value) wide {
	w.explain(v.Pos, "atomic runs once for the gang")
	s, op, t := w.shapes.of(v), ir.AtomicOp(v.Imm), v.Type
	identity := w.Const(t, op.Identity(t))
	if !w.shapes.used[v.ID] {
		x := w.of(v.Args[1])
		all := w.blendOr(x, w.single(uniform, identity), s)
		w.turn(v, p, []*ir.Value{w.reduce(op.Combines(), w.fold(op.Combines(), all.parts))})
		return wide{}
	}
	total := w.NewVar(t)
	w.Set(total, identity)
	before := w.build(s, func(row, col int) *ir.Value {
		return w.takeTurns(v, row, col, func(_ *ir.Value, operands []*ir.Value) *ir.Value {
			old := w.Get(total)
			w.Set(total, combine(w.Builder, op, old, operands[0]))
			return old
		})
	})
	old := w.splat(w.turn(v, p, []*ir.Value{w.Get(total)}))
	return w.build(s, func(row, col int) *ir.Value { return combine(w.Builder, op, old, w.vector(before, row, col)) })
}

// blendOr is on in the lanes that are on, and off in the others.
func (w *widener) blendOr(on, off wide, s shape) wide {
	if w.isFull() {
		return w.convert(on, s)
	}
	return w.blend(on, w.convert(off, s))
}

// reduce combines a vector's lanes.
func (w *widener) reduce(op ir.Op, v *ir.Value) *ir.Value {
	for half := w.gang.Lanes / 2; half > 0; half /= 2 {
		v = w.Binary(op, v, w.rearrange(v, func(lane int) int { return lane ^ half }))
	}
	return w.firstLane(v.Type.Elem(), v)
}

// takeTurns calls turn for each lane of one part that is on, and returns the results as a vector.
func (w *widener) takeTurns(v *ir.Value, row, col int, turn func(lane *ir.Value, operands []*ir.Value) *ir.Value) *ir.Value {
	var sources []func(*ir.Value) *ir.Value
	for i, a := range v.Args[1:] {
		if x := w.of(a); x.isFlat() {
			same := w.base(x, row)
			sources = append(sources, func(*ir.Value) *ir.Value { return same })
		} else {
			sources = append(sources, w.byLane(1+i, w.vector(x, row, col)))
		}
	}
	const results = 4
	body := func(lane *ir.Value) {
		operands := make([]*ir.Value, len(sources))
		for i, source := range sources {
			operands[i] = source(lane)
		}
		if got := turn(lane, operands); w.shapes.used[v.ID] {
			w.Store(ir.Private, w.inBuffer(results, v.Type, lane), got)
		}
	}
	if w.isFull() && w.shapes.isUnshared(v) {
		for lane := range w.gang.Lanes {
			body(w.Int(ir.I64, int64(lane)))
		}
	} else {
		w.eachBit(w.Emit(ir.MaskBits, ir.I32, w.vector(w.spelled(w.mask), row, col)), body)
	}
	return w.Load(w.vec(v.Type), ir.Private, w.laneBuffer(results))
}

func (w *widener) eachBit(bits *ir.Value, body func(index *ir.Value)) {
	left := w.NewVar(ir.I32)
	w.Set(left, bits)
	w.when(w.BinaryInt(ir.Ne, bits, 0), func() {
		repeat(w.Builder, func() *ir.Value {
			now := w.Get(left)
			body(w.Emit(ir.ZExt, ir.I64, w.Emit(ir.Ctz, ir.I32, now)))
			rest := w.Binary(ir.And, now, w.BinaryInt(ir.Add, now, -1))
			w.Set(left, rest)
			return w.BinaryInt(ir.Ne, rest, 0)
		})
	})
}

// repeat writes a loop that goes round again while body gives true.
func repeat(b *ir.Builder, body func() *ir.Value) {
	header, after := b.NewBlock(), b.NewBlock()
	header.Cold, after.Cold = b.Block.Cold, b.Block.Cold
	b.Block.JumpTo(header)
	b.Block = header
	again := body()
	b.Block.BranchTo(again, header, after)
	b.Block = after
}
