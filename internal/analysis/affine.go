package analysis

import (
	"math"

	"github.com/clove-cl/clove/internal/ir"
)

// axes is the number of coordinates of a work-item: in each dimension its group, and its place in that.
const axes = 6

// box is the work-items whose coordinates are from lo to hi inclusive.
type box [axes]struct{ lo, hi int64 }

// affine is an integer, read as signed, or an offset from a parameter: base + Σ step × coordinate.
type affine struct {
	param *ir.Value // nil for an integer
	base  int64
	step  [axes]int64
}

// huge is beyond any memory, and small enough that sums of terms below it cannot overflow.
const huge = 1 << 56

func (a affine) constant() bool { return a.param == nil && a.step == [axes]int64{} }

// plus returns a + b × factor, unless that is huge.
func (a affine) plus(b affine, factor int64) (affine, bool) {
	ok := true
	add := func(x, y int64) int64 {
		ok = ok && math.Abs(float64(x))+math.Abs(float64(y)*float64(factor)) < huge
		return x + y*factor
	}
	a.base = add(a.base, b.base)
	for i := range axes {
		a.step[i] = add(a.step[i], b.step[i])
	}
	return a, ok
}

// bounds returns the least and the greatest value in a box, unless they are huge.
func (a affine) bounds(in *box) (least, most int64, ok bool) {
	least, most = a.base, a.base
	for i, step := range a.step {
		if math.Abs(float64(step)*float64(in[i].hi)) >= huge {
			return 0, 0, false
		}
		least += min(step*in[i].lo, step*in[i].hi)
		most += max(step*in[i].lo, step*in[i].hi)
	}
	return least, most, -huge < a.base && a.base < huge
}

// eval returns v for the work-items of a path, if it is affine and wraps for none of them.
func (w *walker) eval(v *ir.Value, p *path) (affine, bool) {
	if w.budget--; w.budget < 0 || v.Type != ir.Ptr && (!v.Type.IsInt() || v.Type.IsVector()) {
		return affine{}, false
	}
	a, ok := w.compute(v, p)
	least, most, bounded := a.bounds(&p.box)
	fits := func(n int64) bool { return v.Type.Signed(v.Type.Wrap(uint64(n))) == n }
	return a, ok && bounded && fits(least) && fits(most)
}

// natural is eval for a value that is also not negative, and so the same when read as unsigned.
func (w *walker) natural(v *ir.Value, p *path) (affine, bool) {
	a, ok := w.eval(v, p)
	least, _, _ := a.bounds(&p.box)
	return a, ok && least >= 0
}

func (w *walker) compute(v *ir.Value, p *path) (affine, bool) {
	switch v.Op {
	case ir.Const:
		return affine{base: v.Int()}, v.Type != ir.Ptr
	case ir.Param:
		if v.Type == ir.Ptr {
			return affine{param: v}, true
		}
		return affine{base: v.Type.Signed(w.Args[v.Imm])}, true
	case ir.Phi:
		a, ok := p.phis[v]
		return a, ok
	case ir.Copy, ir.SExt, ir.Trunc, ir.ToGeneric:
		return w.eval(v.Args[0], p)
	case ir.ZExt:
		return w.natural(v.Args[0], p)
	case ir.Add, ir.PtrAdd, ir.Sub, ir.Mul, ir.Shl:
		a, first := w.eval(v.Args[0], p)
		b, second := w.eval(v.Args[1], p)
		result, ok := combine(v, a, b)
		return result, first && second && ok
	}
	if v.Op.IsQuery() && v.Op < ir.WorkDim {
		return w.place(v.Op, int(v.Imm))
	}
	return affine{}, false
}

func combine(v *ir.Value, a, b affine) (affine, bool) {
	switch {
	case v.Op == ir.Add || v.Op == ir.PtrAdd:
		return a.plus(b, 1)
	case v.Op == ir.Sub:
		return a.plus(b, -1)
	case v.Op == ir.Mul && a.constant():
		return affine{}.plus(b, a.base)
	case v.Op == ir.Mul && b.constant():
		return affine{}.plus(a, b.base)
	case v.Op == ir.Shl && b.constant() && uint64(b.base) < uint64(v.Type.Bits()-1):
		return affine{}.plus(a, 1<<b.base)
	}
	return affine{}, false
}

// place answers a query about a dimension. Without groups, each work-item counts as one.
func (w *walker) place(query ir.Op, d int) (a affine, ok bool) {
	size := max(w.group[d], 1)
	switch query {
	case ir.GlobalID:
		a.base, a.step[d], a.step[3+d] = int64(w.Offset[d]), size, 1
		return a, true
	case ir.GlobalSize:
		return affine{base: int64(w.Global[d])}, true
	case ir.GlobalOffset:
		return affine{base: int64(w.Offset[d])}, true
	case ir.GroupID:
		a.step[d] = 1
	case ir.LocalID:
		a.step[3+d] = 1
	case ir.LocalSize, ir.EnqueuedLocalSize:
		a.base = size
	case ir.NumGroups:
		a.base = int64(w.Global[d]) / size
	}
	return a, w.group[d] != 0
}
