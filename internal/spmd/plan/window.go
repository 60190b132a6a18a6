package plan

import (
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/region"
)

// An index that is a scaled coordinate, as in resizing a picture or reading its chroma, keeps a
// vector's lanes within one or two vectors' worth of memory. That window is loaded whole, and permuted.
// Where the scale is unknown the test for it may cost more than it gains, so only a candidate speculates.
//
// Assumes:
//   - The lanes lie in the window (tested in the code).
//   - A short is at an even address (the specification). If not, its value is still right, but one at
//     the very end of a mapping faults.

const (
	maxWindow    = 2  // vectors
	searchBudget = 24 // values looked at for one address
)

// Extent is the bytes of a lane's fields, and of what may go before them in their first word.
func (g *Group) Extent() int64 { return g.High - g.Low + max(g.Size, region.Word) }

// windowVectors gives the number in g's windows, or 0 if it is to have none.
func (c *Copy) windowVectors(g *Group) int {
	first := g.Members[0]
	step, ok := c.windowStep(first)
	if !ok || !c.fitsWindow(first.Args[0], step) {
		return 0
	}
	// A window needs all its lanes on, which under a mask is a gamble too.
	if gambles := c.kernel.choice.Speculate && c.Options.Assume; !c.isFull(first) && !gambles {
		return 0
	}
	lanes, unit := float64(c.Gang.Lanes), float64(max(g.Size, region.Word))
	own := float64(g.Extent()) / unit // lanes of the window
	if math.IsNaN(step) {
		if own > lanes {
			return 0
		}
		return maxWindow
	}
	if needed := int(math.Ceil((math.Ceil(step*(lanes-1)) + own) / lanes)); needed <= maxWindow {
		return needed
	}
	return 0
}

func (c *Copy) fitsWindow(p *ir.Value, step float64) bool {
	const slack = 0.9 // for rounding, and for the last lane's own fields
	return step < slack*maxWindow || c.kernel.choice.Speculate && c.mayFitWindow(p, step)
}

// mayFitWindow reports whether p is at a coordinate that was worked out in floats, by an unknown scale.
func (c *Copy) mayFitWindow(p *ir.Value, step float64) bool {
	budget := searchBudget
	var isRounded func(*ir.Value) bool
	isRounded = func(x *ir.Value) bool {
		if budget--; budget <= 0 || c.Of(x).IsAffine() {
			return false
		}
		return x.Op == ir.FToS || x.Op == ir.FToU || x.Op.Lanewise() && slices.ContainsFunc(x.Args, isRounded)
	}
	return math.IsNaN(step) && isRounded(p)
}

// windowStep guesses how far apart the lanes of a load are, in lanes of a window.
func (c *Copy) windowStep(v *ir.Value) (step float64, ok bool) {
	isAligned := v.Op == ir.Load && v.IsPlainAccess() && int(v.Align) >= v.Type.Size()
	if !isAligned || c.Of(v.Args[0]).IsAffine() || c.looksContiguous(v) {
		return 0, false
	}
	return c.stepOf(v.Args[0], max(v.Type.Size(), region.Word))
}

// stepOf is in units of so many bytes.
func (c *Copy) stepOf(p *ir.Value, unit int) (step float64, ok bool) {
	sum, budget := c.TakeApart(p), searchBudget
	for _, t := range sum.Lanewise {
		step += c.slope(t.Value, &budget) * math.Abs(float64(t.Scale))
	}
	return step / float64(unit), c.Of(sum.Root).IsFlat()
}

// slope guesses by how much v changes from one lane to the next. It is infinite or NaN if there is no telling.
func (c *Copy) slope(v *ir.Value, budget *int) float64 {
	if s := c.Of(v); s.IsAffine() {
		return math.Abs(float64(s.DX))
	}
	if *budget--; *budget < 0 || len(v.Args) == 0 || v.Type == ir.I1 {
		return math.NaN()
	}
	of, last := func(i int) float64 { return c.slope(v.Args[i], budget) }, len(v.Args)-1
	switch op := v.Op; {
	case op.IsConversion() && op != ir.Bitcast, op >= ir.Floor && op <= ir.RoundEven:
		return of(0)
	case op == ir.Add, op == ir.Sub, op == ir.FAdd, op == ir.FSub:
		return of(0) + of(1)
	case op == ir.Select, op == ir.FMin, op == ir.FMax, op.IsMinMax():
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
	case v.Op != ir.Const:
	case v.Type == ir.F32 || v.Type == ir.F64:
		return math.Abs(ir.FloatOf(v.Type, v.Imm))
	case v.Type.IsInt():
		return math.Abs(float64(v.Int()))
	}
	return math.NaN()
}
