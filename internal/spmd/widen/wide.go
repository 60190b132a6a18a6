package widen

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// wide is a value for a whole gang: an affine one's base, or a varying one's vectors, for each row
// if the rows differ.
type wide struct {
	shape.Shape
	parts []*ir.Value
}

func (w *widener) rowsOf(s shape.Shape) int {
	if s.Rows {
		return w.gang.Rows
	}
	return 1
}

func (w *widener) colsOf(s shape.Shape) int {
	if s.IsAffine() {
		return 1
	}
	return w.gang.Cols / s.Ratio()
}

// index numbers the parts of what is varying and not packed.
func (w *widener) index(row, col int) int { return row*w.gang.Cols + col }

// build makes a value of shape s, part by part.
func (w *widener) build(s shape.Shape, part func(row, col int) *ir.Value) wide {
	const slabParts = 128 // twice those of the largest gang
	rows, cols := w.rowsOf(s), w.colsOf(s)
	if len(w.slab) < rows*cols {
		w.slab = make([]*ir.Value, slabParts)
	}
	x := wide{s, w.slab[: rows*cols : rows*cols]}
	w.slab = w.slab[rows*cols:]
	for i := range x.parts {
		x.parts[i] = part(i/cols, i%cols)
	}
	return x
}

// eachPart visits those of shape s.
func (w *widener) eachPart(s shape.Shape, visit func(row, col int)) {
	for row := range w.rowsOf(s) {
		for col := range w.colsOf(s) {
			visit(row, col)
		}
	}
}

func (w *widener) single(s shape.Shape, v *ir.Value) wide {
	return w.build(s, func(int, int) *ir.Value { return v })
}

func (w *widener) uniform(v *ir.Value) wide { return w.single(shape.Uniform, v) }

// everyPart is the shape that has a part for each of the gang's.
func (w *widener) everyPart() shape.Shape { return shape.Vectors(w.gang.Rows > 1) }

// of is what a value of the body has become.
func (w *widener) of(v *ir.Value) wide {
	switch {
	case v.Op == ir.Addr:
		return w.uniform(w.address(v.Aux.(*ir.Variable)))
	case v.Op.IsLeaf() && v.Op != ir.Param:
		return w.single(w.plan.Of(v), w.Import(v))
	}
	return w.values[v.ID]
}

func (w *widener) advance(v *ir.Value, by int64) *ir.Value {
	if v.Type == ir.Ptr {
		return w.Offset(v, by)
	} else if by == 0 {
		return v
	}
	return w.BinaryInt(ir.Add, v, by)
}

// base is an affine value at the start of a row.
func (w *widener) base(x wide, row int) *ir.Value { return w.start(x, row, 0) }

// start is an affine value in the first lane of a vector.
func (w *widener) start(x wide, row, col int) *ir.Value {
	across := int64(col*w.gang.Lanes) * x.DX
	if x.Rows {
		return w.advance(x.parts[row], across)
	}
	return w.advance(x.parts[0], int64(row)*x.DY+across)
}

// vector is one part of any value.
func (w *widener) vector(x wide, row, col int) *ir.Value {
	if !x.ByRow() {
		row = 0
	}
	switch {
	case x.IsPacked():
		return w.Resize(w.Vec(x.Whole), w.register(ir.I32, x, row, col))
	case !x.IsAffine():
		return x.parts[w.index(row, col)]
	case w.gang.Lanes == 1:
		return w.start(x, row, col)
	}
	v, down := w.Splat(x.parts[min(row, len(x.parts)-1)]), int64(row)*x.DY
	if x.DX == 0 && down == 0 {
		return v
	}
	return w.Binary(ir.Add, v, w.Ramp(v.Type, down+int64(col*w.gang.Lanes)*x.DX, x.DX))
}

// part is what a value of shape s holds of x.
func (w *widener) part(s shape.Shape, x wide, row, col int) *ir.Value {
	if s.IsAffine() {
		return w.base(x, row)
	} else if s.IsPacked() {
		return w.register(s.Elem, x, row, col)
	}
	return w.vector(x, row, col)
}

func (w *widener) convert(x wide, s shape.Shape) wide {
	return w.build(s, func(row, col int) *ir.Value { return w.part(s, x, row, col) })
}

// variable is a wide value that may be assigned many times.
type variable struct {
	shape.Shape
	parts []ir.Var
}

func (w *widener) newVariable(s shape.Shape, t ir.Type) variable {
	if s.IsPacked() {
		t = w.words()
	} else if !s.IsAffine() {
		t = w.Vec(t)
	}
	x := variable{s, make([]ir.Var, w.rowsOf(s)*w.colsOf(s))}
	for i := range x.parts {
		x.parts[i] = w.NewVar(t)
	}
	return x
}

func (w *widener) get(x variable) wide {
	return w.build(x.Shape, func(row, col int) *ir.Value { return w.Get(x.parts[row*w.colsOf(x.Shape)+col]) })
}

func (w *widener) set(x variable, to wide) {
	for i, v := range w.convert(to, x.Shape).parts {
		w.Set(x.parts[i], v)
	}
}

// forget keeps what x held from staying live.
func (w *widener) forget(x variable) {
	for _, part := range x.parts {
		w.Set(part, w.Undef(part.Type))
	}
}
