package spmd

import (
	"github.com/clove-cl/clove/internal/ir"
)

// Assumes: where work-items store to one address, any may come last (the specification). Lanes that are
// off touch nothing.

func (w *widener) load(v *ir.Value) wide {
	p, s := w.of(v.Args[0]), w.shapes.of(v)
	switch {
	case p.isFlat():
		w.explain(v.Pos, "load is uniform")
		return w.build(s, func(row, _ int) *ir.Value {
			from := w.base(p, row)
			if p.byRow() {
				from = w.orSpare(w.rowIsOn(row), from)
			}
			return w.EmitLike(v, v.Type, from)
		})
	case w.gang.Lanes == 1:
		return w.build(s, func(row, col int) *ir.Value { return w.EmitLike(v, v.Type, w.vector(p, row, col)) })
	case w.bundles[v] != nil:
		return w.loadBundle(v)
	case s.elem != ir.Void:
		return w.loadPacked(v, s)
	case p.isAffine() && abs(p.dx) == int64(v.Type.Size()):
		w.explain(v.Pos, "load is contiguous")
		return w.loadRun(v, s)
	}
	return w.indexed(v, s)
}

func (w *widener) loadRun(v *ir.Value, s shape) wide {
	p := w.of(v.Args[0])
	return w.build(s, func(row, col int) *ir.Value {
		return w.contiguous(v, w.start(p, row, col), p.dx, nil, w.maskFor(!s.rows, row, col))
	})
}

// orSpare is the address p if on, which may be nil, is true, and otherwise one that is safe to use.
func (w *widener) orSpare(on, p *ir.Value) *ir.Value {
	if on == nil {
		return p
	}
	return w.Select(on, p, w.laneBuffer(0))
}

func (w *widener) store(v *ir.Value) {
	p, x := w.of(v.Args[0]), w.of(v.Args[1])
	s := vectors(p.byRow() || x.byRow() || w.mask.rows)
	switch {
	case p.isFlat():
		w.storeFlat(v, p, x)
	case w.gang.Lanes == 1:
		w.build(s, func(row, col int) *ir.Value {
			return w.EmitLike(v, ir.Void, w.vector(p, row, col), w.vector(x, row, col))
		})
	case w.bundles[v] != nil:
		w.storeBundle(v)
	case w.shapes.of(v).elem != ir.Void:
		w.storePacked(v, s)
	case p.isAffine() && abs(p.dx) == int64(v.AccessType().Size()):
		if w.explain(v.Pos, "store is contiguous"); w.isFull() && p.dx > 0 {
			w.storeRows(v, s)
		} else {
			w.storeRun(v, s)
		}
	default:
		w.indexed(v, s)
	}
}

// storeRows is storeRun upwards, and without a mask.
func (w *widener) storeRows(v *ir.Value, s shape) {
	all, cols := w.convert(w.of(v.Args[1]), s).parts, w.colsOf(s)
	for row := range w.rowsOf(s) {
		w.storeRow(v, w.base(w.of(v.Args[0]), row), all[row*cols:][:cols])
	}
}

func (w *widener) storeRun(v *ir.Value, s shape) {
	p := w.of(v.Args[0])
	w.build(s, func(row, col int) *ir.Value {
		return w.contiguous(v, w.start(p, row, col), p.dx, w.stored(v, row, col), w.maskFor(false, row, col))
	})
}

// storeFlat stores to an address that a whole row shares. Any one of its work-items may be the last.
func (w *widener) storeFlat(v *ir.Value, p, x wide) {
	put := func(row int, value *ir.Value) {
		if to := v.Args[0]; w.shapes.isOutput(to) {
			w.Set(w.shapes.inputs[to.Imm].from, value)
		} else {
			w.EmitLike(v, ir.Void, w.base(p, row), value)
		}
	}
	if p.isUniform() && x.isUniform() {
		put(0, x.parts[0])
		return
	}
	t := v.Args[1].Type
	for row := range w.rowsOf(vectors(p.byRow() || x.byRow() || w.mask.rows)) {
		switch {
		case x.isFlat():
			w.when(w.rowIsOn(row), func() { put(row, w.base(x, row)) })
		case w.gang.Lanes == 1:
			put(row, w.vector(x, row, w.gang.Cols-1))
		case w.isFull():
			put(row, w.firstLane(t, w.vector(x, row, 0)))
		default:
			for col := range w.gang.Cols {
				w.when(w.partIsOn(row, col), func() { put(row, w.someLane(t, w.vector(x, row, col), w.vector(w.mask, row, col))) })
			}
		}
	}
}

// someLane is what the first lane that is on holds.
func (w *widener) someLane(t ir.Type, vector, mask *ir.Value) *ir.Value {
	lane := w.splat(w.Emit(ir.Ctz, ir.I32, w.Emit(ir.MaskBits, ir.I32, mask)))
	if t == ir.I1 {
		return w.Emit(ir.Any, ir.I1, w.Binary(ir.And, vector, mask))
	}
	return w.firstLane(t, w.Emit(ir.Permute, vector.Type, vector, lane))
}

// contiguous loads, or stores value, a vector whose lanes run up or down from p.
func (w *widener) contiguous(like, p *ir.Value, step int64, value, mask *ir.Value) *ir.Value {
	t := w.vec(like.AccessType())
	if step > 0 {
		return w.access(like, t, p, value, mask)
	}
	last := w.gang.Lanes - 1
	reverse := func(v *ir.Value) *ir.Value {
		if v == nil || v.Type == ir.Void {
			return v
		}
		return w.rearrange(v, func(lane int) int { return last - lane })
	}
	return reverse(w.access(like, t, w.Offset(p, step*int64(last)), reverse(value), reverse(mask)))
}

// access is a vector load, or a store if there is a value. The mask may be nil.
func (w *widener) access(like *ir.Value, t ir.Type, p, value, mask *ir.Value) *ir.Value {
	args := append(make([]*ir.Value, 0, 3), p)
	if value != nil {
		args, t = append(args, value), ir.Void
	}
	if mask != nil {
		args = append(args, mask)
	}
	return w.EmitLike(like, t, args...)
}

// rearrange gives each lane the one that from names, of a vector or a mask.
func (w *widener) rearrange(v *ir.Value, from func(lane int) int) *ir.Value {
	if v.Type.Elem() != ir.I1 {
		return w.shuffle(v, v, from)
	}
	return w.BinaryInt(ir.Ne, w.rearrange(w.Emit(ir.SExt, v.Type.Of(ir.I32), v), from), 0)
}

func (w *widener) shuffle(a, b *ir.Value, from func(lane int) int) *ir.Value {
	lanes := make([]int, w.gang.Lanes)
	for i := range lanes {
		lanes[i] = from(i)
	}
	v := w.Emit(ir.Shuffle, a.Type, a, b)
	v.Aux = lanes
	return v
}

// stored is one part of what v stores, or nil if it loads.
func (w *widener) stored(v *ir.Value, row, col int) *ir.Value {
	if v.Op == ir.Load {
		return nil
	}
	return w.vector(w.of(v.Args[1]), row, col)
}
