package widen

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

func (w *widener) isFull() bool { return w.mask.parts == nil }

func (w *widener) maskShape(rows bool) shape.Shape {
	return shape.Shape{Kind: shape.Varying, Rows: rows, Packing: w.plan.Masks}
}

// narrow is the mask of the lanes that are on and in which cond is true, or false if negated.
func (w *widener) narrow(cond wide, negated bool) wide {
	s := w.maskShape(cond.ByRow() || w.mask.Rows)
	return w.build(s, func(row, col int) *ir.Value {
		on := w.part(s, cond, row, col)
		if negated {
			on = w.Not(on)
		}
		if w.isFull() {
			return on
		}
		return w.Binary(ir.And, w.part(s, w.mask, row, col), on)
	})
}

// spelled is a mask with parts even if it is full.
func (w *widener) spelled(mask wide) wide {
	if mask.parts == nil {
		return w.single(shape.Vectors(false), w.Const(w.Vec(ir.I1), 1))
	}
	return mask
}

func (w *widener) anyOn(mask wide) *ir.Value { return w.anyOf(mask.parts) }

func (w *widener) anyOf(masks []*ir.Value) *ir.Value {
	if w.gang.Lanes == 1 {
		return w.fold(ir.Or, masks)
	}
	return w.Emit(ir.Any, ir.I1, w.Resize(w.Vec(ir.I1), w.fold(ir.Or, masks)))
}

// bitsOn has a bit for each lane of a part that is on.
func (w *widener) bitsOn(row, col int) *ir.Value {
	return w.Emit(ir.MaskBits, ir.I32, w.vector(w.spelled(w.mask), row, col))
}

// sparse reports whether so few lanes are on that their work-items had better leave the gang.
func (w *widener) sparse() *ir.Value {
	const eighths = 3 // of the lanes; more would send the same work-items through the queue too often
	if w.isFull() || w.gang.Lanes == 1 {
		return w.Const(ir.I1, 0)
	}
	counts := w.build(w.everyPart(), func(row, col int) *ir.Value { return w.Emit(ir.Popcount, ir.I32, w.bitsOn(row, col)) })
	return w.BinaryInt(ir.LeS, w.fold(ir.Add, counts.parts), int64(w.gang.Size()*eighths/8))
}

func (w *widener) firstOn(mask *ir.Value) *ir.Value {
	return w.Emit(ir.Ctz, ir.I32, w.Emit(ir.MaskBits, ir.I32, mask))
}

// fold combines values as a balanced tree.
func (w *widener) fold(op ir.Op, values []*ir.Value) *ir.Value {
	if len(values) == 1 {
		return values[0]
	}
	half := len(values) / 2
	return w.Binary(op, w.fold(op, values[:half]), w.fold(op, values[half:]))
}

// maskFor is the mask of one part of an access of shape s, or nil if it is full. An access that all the
// rows share is on wherever one of them is.
func (w *widener) maskFor(s shape.Shape, row, col int) *ir.Value {
	if w.isFull() {
		return nil
	}
	on := w.vector(w.mask, row, col)
	for r := 1; !s.Rows && r < w.rowsOf(w.mask.Shape); r++ {
		on = w.Binary(ir.Or, on, w.vector(w.mask, r, col))
	}
	return on
}

// rowIsOn reports whether a row has a lane that is on, or gives nil if that is sure.
func (w *widener) rowIsOn(row int) *ir.Value {
	if w.isFull() || !w.mask.Rows {
		return nil
	}
	cols := w.colsOf(w.mask.Shape)
	return w.anyOf(w.mask.parts[row*cols:][:cols])
}

// partIsOn is rowIsOn for one vector.
func (w *widener) partIsOn(row, col int) *ir.Value {
	if w.isFull() || len(w.mask.parts) == 1 {
		return nil
	}
	return w.Emit(ir.Any, ir.I1, w.vector(w.mask, row, col))
}

// unlessOff skips slow work on one part if its mask, which may be nil, is empty. Of the results,
// some may be nil or have no value.
func (w *widener) unlessOff(mask *ir.Value, work func() []*ir.Value) (results []*ir.Value) {
	if mask == nil || w.gang.Parts() == 1 {
		return work()
	}
	var vars []ir.Var
	each := func(do func(i int)) {
		for i, v := range results {
			if v != nil && v.Type != ir.Void {
				do(i)
			}
		}
	}
	w.If(w.Emit(ir.Any, ir.I1, mask), func() {
		results = work()
		vars = make([]ir.Var, len(results))
		each(func(i int) {
			vars[i] = w.NewVar(results[i].Type)
			w.Set(vars[i], results[i])
		})
	}, func() { each(func(i int) { w.Set(vars[i], w.Undef(vars[i].Type)) }) })
	each(func(i int) { results[i] = w.Get(vars[i]) })
	return results
}
