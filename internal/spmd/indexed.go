package spmd

import "github.com/clove-cl/clove/internal/ir"

// Assumes: lanes that look contiguous are (tested in the code, for wrapping too, unless the index is
// proved clear of it).

// indexed accesses memory through a vector of addresses, by the cheapest means that fits.
func (w *widener) indexed(v *ir.Value, s shape) wide {
	if size := w.shapes.tableSize(v); size > 0 {
		return w.lookUp(v, size, s)
	}
	if x, ok := w.butterfly(v, s); ok {
		return x
	}
	if x, ok := w.transposed(v, s); ok {
		return x
	}
	at, p := w.locate(v.Args[0], s), w.of(v.Args[0])
	if w.shapes.isTested(v) && p.dx%at.scale == 0 && (p.dx != 0 || w.isFull()) {
		w.explain(v.Pos, "%s is tested for contiguity at run time", v.Op)
		return w.tested(v, s, at, p.dx)
	}
	if v.Op == ir.Load {
		w.explain(v.Pos, "load is gathered")
	} else {
		w.explain(v.Pos, "store is scattered")
	}
	return w.anywhere(v, s, at)
}

func (a *analysis) isTested(v *ir.Value) bool {
	p := a.of(v.Args[0])
	return p.kind == likely && (p.dx == int64(v.AccessType().Size()) || p.dx == 0 && v.Op == ir.Load)
}

func (w *widener) anywhere(v *ir.Value, s shape, at location) wide {
	return w.build(s, func(row, col int) *ir.Value {
		mask := w.maskFor(!s.rows, row, col)
		return w.unlessOff(mask, func() []*ir.Value {
			return []*ir.Value{w.gatherOrScatter(v, at, row*w.gang.Cols+col, w.stored(v, row, col), mask)}
		})[0]
	})
}

// run is the lanes of a vector of addresses that are in step with one of them.
type run struct {
	start *ir.Value // where the first lane would be
	lanes *ir.Value
}

// tested is for addresses that are likely to step by one element, or not at all. If each vector
// has at most one break, as at the end of a row, its two runs are two plain accesses.
func (w *widener) tested(v *ir.Value, s shape, at location, step int64) wide {
	t := v.AccessType()
	// Lanes on both sides of a wrap cannot all lie in a small object.
	at.clear = at.clear || w.isFull() && w.shapes.isSmall(v.Args[0])
	var runs [][2]run
	astray := w.build(s, func(row, col int) *ir.Value {
		i := row*w.gang.Cols + col
		first, last := w.runThrough(at, i, 0, step), w.runThrough(at, i, w.gang.Lanes-1, step)
		rest, mask := w.Not(first.lanes), w.maskFor(!s.rows, row, col)
		if mask != nil {
			first.lanes, rest = w.Binary(ir.And, first.lanes, mask), w.Binary(ir.And, rest, mask)
		}
		runs = append(runs, [2]run{first, {last.start, rest}})
		return w.Binary(ir.And, rest, w.Not(last.lanes))
	})
	result := w.newVariable(s, t)
	keep := func(x wide) {
		if v.Op == ir.Load {
			w.set(result, x)
		}
	}
	choose(w.Builder, w.Not(w.anyOn(astray)), func() {
		keep(w.build(s, func(row, col int) *ir.Value {
			var got [2]*ir.Value
			both, value := runs[row*w.gang.Cols+col], w.stored(v, row, col)
			for i, r := range both {
				if step == 0 {
					got[i] = w.splat(w.EmitLike(v, t, r.start))
				} else {
					got[i] = w.access(v, w.vec(t), r.start, value, r.lanes)
				}
			}
			if v.Op == ir.Store {
				return nil
			}
			return w.Select(both[1].lanes, got[1], got[0])
		}))
	}, func() { keep(w.anywhere(v, s, at)) })
	return w.get(result)
}

// runThrough finds the run that holds one lane of part i. That lane may be off. Indices that wrap
// around seem to be in step with it, but are in the wrong order.
func (w *widener) runThrough(at location, i, lane int, step int64) run {
	index, by := at.index.parts[i], step/at.scale
	own := w.EmitImm(ir.Extract, index.Type.Elem(), uint64(lane), index)
	expected := w.Binary(ir.Add, w.splat(own), w.ramp(index.Type, -int64(lane)*by, by))
	lanes := w.Binary(ir.Eq, index, expected)
	if own.Type == ir.I32 {
		if order := [2]*ir.Value{w.splat(own), index}; !at.clear {
			lanes = w.Binary(ir.And, lanes, w.Binary(ir.LeS, order[min(lane, 1)], order[1-min(lane, 1)]))
		}
		own = w.Emit(ir.SExt, ir.I64, own)
	}
	return run{w.Offset(w.Emit(ir.PtrAdd, ir.Ptr, at.bases[i], w.BinaryInt(ir.Mul, own, at.scale)), -int64(lane)*step), lanes}
}

func (w *widener) gatherOrScatter(like *ir.Value, at location, i int, value, mask *ir.Value) *ir.Value {
	if mask == nil {
		mask = w.Const(w.vec(ir.I1), 1)
	}
	var v *ir.Value
	if value == nil {
		v = w.EmitLike(like, w.vec(like.Type), at.bases[i], at.index.parts[i], mask)
		v.Op = ir.Gather
	} else {
		v = w.EmitLike(like, ir.Void, at.bases[i], at.index.parts[i], value, mask)
		v.Op = ir.Scatter
	}
	v.Imm = uint64(at.scale)
	return v
}
