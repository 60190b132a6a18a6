package spmd

import (
	"math"

	"github.com/clove-cl/clove/internal/ir"
)

// An index that is a coordinate scaled down, as in enlarging a picture or reading its chroma, keeps
// a vector's lanes within one vector's worth of elements. That window is loaded whole, and permuted.
// Where the scale is unknown, the test for it costs more than it gains.

// hasWindow reports whether v is a load whose lanes are likely to fit a window.
func (a *analysis) hasWindow(v *ir.Value) bool {
	if v.Op != ir.Load || v.Flags&ir.Volatile != 0 || a.of(v.Args[0]).isAffine() || a.isTested(v) {
		return false
	}
	parts, budget := a.takeApart(v.Args[0]), 24
	return len(parts.spread) == 1 && parts.spread[0].scale == int64(v.Type.Size()) && a.of(parts.root).isFlat() &&
		a.slope(parts.spread[0].value, &budget) < 1
}

// slope guesses by how much v changes from one lane to the next. It is infinite or NaN if there is no telling.
func (a *analysis) slope(v *ir.Value, budget *int) float64 {
	if s := a.of(v); s.isAffine() {
		return math.Abs(float64(s.dx))
	}
	if *budget--; *budget < 0 || len(v.Args) == 0 || v.Type == ir.I1 {
		return math.NaN()
	}
	of, last := func(i int) float64 { return a.slope(v.Args[i], budget) }, len(v.Args)-1
	switch op := v.Op; {
	case op.IsConversion() && op != ir.Bitcast, op >= ir.Floor && op <= ir.RoundEven:
		return of(0)
	case op == ir.Add, op == ir.Sub, op == ir.FAdd, op == ir.FSub:
		return of(0) + of(1)
	case op == ir.Select, op == ir.FMin, op == ir.FMax, isClamp(op):
		return max(of(last-1), of(last))
	case op == ir.Mul, op == ir.FMul:
		return of(0) * magnitude(v.Args[1])
	case op == ir.Fma && v.Args[0].Op == ir.Const:
		return magnitude(v.Args[0])*of(1) + of(2)
	case op == ir.Fma:
		return of(0)*magnitude(v.Args[1]) + of(2)
	case op == ir.DivS, op == ir.DivU, op == ir.FDiv:
		return of(0) / magnitude(v.Args[1])
	case op == ir.ShrS, op == ir.ShrU:
		return of(0) / math.Exp2(magnitude(v.Args[1]))
	}
	return math.NaN()
}

// magnitude is that of a constant, and NaN for anything else.
func magnitude(v *ir.Value) float64 {
	switch {
	case v.Op == ir.Const && v.Type == ir.F32:
		return math.Abs(float64(math.Float32frombits(uint32(v.Imm))))
	case v.Op == ir.Const && v.Type == ir.F64:
		return math.Abs(math.Float64frombits(v.Imm))
	case v.Op == ir.Const && v.Type.IsInt():
		return math.Abs(float64(v.Int()))
	}
	return math.NaN()
}

// windowed uses windows if, in every part, all lanes lie between the first and the last, and those
// are near enough. Nothing is read beyond them.
func (w *widener) windowed(v *ir.Value, s shape, at location) wide {
	w.explain(v.Pos, "load is of near neighbours: contiguous, and permuted")
	type window struct{ first, last, within *ir.Value } // the last two count from the first
	var windows []window
	end := w.gang.Lanes - 1
	astray := w.build(s, func(row, col int) *ir.Value {
		index := at.index.parts[row*w.gang.Cols+col]
		left, right := w.rearrange(index, func(int) int { return 0 }), w.rearrange(index, func(int) int { return end })
		low, high := w.Binary(ir.MinS, left, right), w.Binary(ir.MaxS, left, right)
		last, within := w.BinaryInt(ir.MinU, w.Binary(ir.Sub, high, low), int64(end)), w.Binary(ir.Sub, index, low)
		windows = append(windows, window{w.Emit(ir.SExt, ir.I64, w.firstLane(ir.I32, low)), last, within})
		return w.Binary(ir.LtU, last, within)
	})
	result, t := w.newVariable(s, v.Type), w.vec(v.Type)
	choose(w.Builder, w.Not(w.anyOn(astray)), func() {
		w.set(result, w.build(s, func(row, col int) *ir.Value {
			i := row*w.gang.Cols + col
			start := w.Emit(ir.PtrAdd, ir.Ptr, at.bases[i], w.BinaryInt(ir.Mul, windows[i].first, at.scale))
			inside := w.Binary(ir.LtS, w.ramp(w.vec(ir.I32), -1, 1), windows[i].last)
			return w.Emit(ir.Permute, t, w.access(v, t, start, nil, inside), windows[i].within)
		}))
	}, func() {
		w.Block.Cold = true
		w.set(result, w.anywhere(v, s, at))
	})
	return w.get(result)
}
