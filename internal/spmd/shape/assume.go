package shape

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// Most gangs lie well inside the range. A test against its edge comes out the same in all their
// lanes, a clamp does nothing, and an index divided by a row's length stays in one row. Where the
// operands depend only on the gang's place, a few scalar instructions at its start can check this.
// The code for whole gangs takes it for granted, and a gang that fails goes to the masked code. An
// operand may also sway by a small uniform amount, as the counter of a filter's loop makes it do;
// the check then covers all of that.
//
// Assumes: all that assume returns (tested in the code, at each gang's start, by widen/assume.go), and
// the range of what sways (a proof).

// Rare is how many gangs wide a stretch must be for its ends to be the exception.
const Rare = 4

// Assumes reports whether any shape holds only if the gang passes its check.
func (a *Analysis) Assumes() bool { return slices.Contains(a.Assumed, true) }

// IsEarly reports whether v can be computed before the gang starts.
func (a *Analysis) IsEarly(v *ir.Value) bool { return v.Op.IsLeaf() || a.Early[v.ID] }

func (a *Analysis) isEarly(v *ir.Value) bool {
	// Every work-item would load this anyway, and nothing changes it.
	isFixed := v.Op == ir.Load && v.Space == ir.Constant && v.Block == a.Entry()
	movable := v.Op.Pure() || isFixed && a.Of(v.Args[0]).IsUniform()
	return movable && !slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return !a.IsEarly(x) })
}

// Sway bounds what v adds to an early value.
func (a *Analysis) Sway(v *ir.Value) (lo, hi int64, ok bool) {
	const maxDepth = 6 // operations, which keeps the check short
	return a.sway(v, maxDepth)
}

func (a *Analysis) sway(v *ir.Value, depth int) (lo, hi int64, ok bool) {
	const maxSway = 256 // the radius of a large filter
	switch {
	case a.IsEarly(v):
		return 0, 0, true
	case a.Of(v).IsUniform():
		r := a.Ranges.Of(v)
		return r.Lo, r.Hi, r.Lo >= -maxSway && r.Hi <= maxSway
	case depth == 0:
	case a.Assumed[v.ID] && v.Op.IsMinMax():
		from, _ := a.Moving(v)
		return a.sway(from, depth-1)
	case v.Op == ir.Add || v.Op == ir.Sub:
		lo, hi, ok = a.sway(v.Args[0], depth-1)
		less, more, both := a.sway(v.Args[1], depth-1)
		if v.Op == ir.Sub {
			less, more = -more, -less
		}
		return lo + less, hi + more, ok && both
	}
	return 0, 0, false
}

// Moving returns the operand of v that steps along a row, or failing that from row to row, and the
// other. Of a Select it leaves out the condition, and a lone operand is both.
func (a *Analysis) Moving(v *ir.Value) (x, other *ir.Value) {
	x, other = v.Args[max(len(v.Args)-2, 0)], v.Args[len(v.Args)-1]
	if a.Of(other).DX != 0 || a.Of(x).IsUniform() {
		return other, x
	}
	return x, other
}

// assume gives the shape that v has in a gang that passes its check.
func (a *Analysis) assume(v *ir.Value) (Shape, bool) {
	if !a.Options.Assume || !v.Op.Lanewise() || v.Block.Cold {
		return Shape{}, false
	}
	from, other := a.Moving(v)
	reach, ok := a.reach(v, from, other)
	if !ok {
		return Shape{}, false
	}
	x := a.Of(from)
	rows := x.ByRow() || a.Of(other).ByRow()
	same, flat := Shape{Kind: Affine, Rows: rows, DX: x.DX}, Shape{Kind: Affine, Rows: rows}
	switch op := v.Op; {
	case op.IsCompare(): // all the lanes are on one side
		return Uniform, true
	case op.IsMinMax(): // none is clamped
		return x, true
	case x.DX == 0: // each row can work the rest out for itself
		return Shape{}, false
	case op == ir.Select: // it picks the run
		return x, a.Of(v.Args[0]).IsUniform()
	case v.IsExt(): // none has wrapped
		return same, true
	case op == ir.Or: // it sets none of the bits that differ along the row
		n, aligned := a.Gang.LowBits(x)
		same.Zeros = n
		return same, aligned && other.Op != ir.Const && int(n) < v.Type.Bits()
	case from != v.Args[0] || x.DX < 0 || x.DX > int64(a.Gang.Lanes):
		return Shape{}, false
	}
	// What is left cuts the numbers into periods. The row is to lie in one, so they must be long.
	isConst := other.Op == ir.Const
	switch v.Op {
	case ir.DivS, ir.DivU:
		return flat, !isConst || other.Int() >= int64(reach)
	case ir.RemS, ir.RemU:
		return same, !isConst || other.Int() >= int64(reach)
	case ir.ShrS, ir.ShrU:
		if !isConst { // as where a butterfly's index makes room for a bit
			return flat, a.IsRaised[v.ID]
		}
		return flat, 1<<(other.Imm%uint64(v.Type.Bits())) >= reach
	case ir.And:
		switch same.Zeros = x.Zeros; {
		case !isConst: // x & (n - 1), where the check finds n a power of two
			return same, other.Op == ir.Add && other.Args[1].IsInt(-1)
		case other.Imm&1 == 0: // it rounds down
			return flat, other.Imm&-other.Imm >= reach
		}
		return same, other.Imm&(other.Imm+1) == 0 && other.Imm >= reach-1
	}
	return Shape{}, false
}

// reach is how long a stretch of from's values must be for few gangs to straddle its ends. It is not
// ok if v cannot be checked at the gang's start, or if too many gangs would fail.
func (a *Analysis) reach(v, from, other *ir.Value) (reach uint64, ok bool) {
	const maxStep = 1 << 12 // beyond which a gang spans most of any range
	x := a.Of(from)
	isIndex := from.Type.IsInt() && from.Type.Bits() >= 32
	steps := x.IsAffine() && x.IsTame() && x.Stride() <= maxStep
	if !isIndex || !steps || x.DX == 0 && x.Rows {
		return 0, false
	}
	decides := other
	if v.Op == ir.Select {
		decides = v.Args[0]
	}
	if len(v.Args) > 1 && (!a.Of(other).IsFlat() || !a.IsEarly(decides)) {
		return 0, false
	}
	lo, hi, ok := a.Sway(from)
	if !ok {
		return 0, false
	}
	covered := max(x.Stride()*int64(a.Gang.Width()), abs(x.DY)*int64(a.Gang.Rows), 1) + hi - lo
	reach, r := Rare*uint64(covered), a.Ranges.Of(from)
	return reach, uint64(r.Hi-r.Lo) >= reach-1
}
