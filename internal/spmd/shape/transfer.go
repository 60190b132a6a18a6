package shape

import (
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// transfer gives v's shape from those of its operands.
func (a *Analysis) transfer(v *ir.Value) Shape {
	switch v.Op {
	case ir.Phi:
		return a.phi(v)
	case ir.Atomic, ir.CmpXchg:
		return a.personal()
	case ir.Trap, ir.Sparse:
		return Uniform
	case ir.Some:
		if a.Options.WholeGroup && !a.Of(v.Args[0]).IsUniform() {
			return a.personal()
		}
		return Uniform
	case ir.Result:
		return a.Of(v.Args[0])
	case ir.Call:
		if a.Lanewise(v).IsUniform() && !a.context.Callee(v).personal && !a.Options.Unshared[v] {
			return Uniform
		}
		return a.personal()
	case ir.Ballot, ir.ReadLane:
		exchanges := v.Op == ir.ReadLane && !a.Of(v.Args[0]).IsUniform() && !a.Of(v.Args[1]).IsUniform()
		if a.Options.WholeGroup || exchanges {
			return a.personal()
		}
		return Uniform
	case ir.Load:
		// The gangs of a group run at different times, between which a volatile may change.
		if a.Options.WholeGroup && v.Flags&ir.Volatile != 0 || a.Options.Unshared[v] {
			return a.personal()
		}
	}
	a.Early[v.ID] = a.Options.Assume && a.isEarly(v)
	// Each rule is weaker or dearer than the one before.
	if s, ok := a.linear(v); ok {
		return s
	}
	s := a.Lanewise(v)
	if s.IsUniform() || len(v.Args) == 0 || v.Args[0].Type.IsVector() {
		return s
	}
	if better, ok := a.proven(v); ok {
		return better
	}
	if better, ok := a.assume(v); ok {
		a.Assumed[v.ID] = true
		return better
	}
	if !s.IsAffine() {
		s.Kind, s.DX = a.guess(v)
	}
	return s
}

// personal is the shape of what every work-item gets for itself.
func (a *Analysis) personal() Shape {
	if a.Gang == Scalar {
		return Uniform
	}
	return Vectors(a.Gang.Rows > 1)
}

// Lanewise is the shape of any function of v's operands.
func (a *Analysis) Lanewise(v *ir.Value) Shape {
	s := Uniform
	for _, x := range v.Args {
		from := a.Of(x)
		if s.Rows = s.Rows || from.ByRow(); !from.IsFlat() {
			s.Kind = Varying
		}
	}
	return s
}

// linear covers the operations that keep steps exactly, in wrapping arithmetic.
func (a *Analysis) linear(v *ir.Value) (Shape, bool) {
	t := v.Type
	if counts := t == ir.Ptr || ir.I8 <= t && t <= ir.I64; !counts || len(v.Args) == 0 {
		return Shape{}, false
	}
	last := v.Args[len(v.Args)-1]
	x, y := a.Of(v.Args[0]), a.Of(last)
	if factor, ok := analysis.Factor(v); ok {
		return times(t, x, factor), true
	}
	switch v.Op {
	case ir.Add, ir.PtrAdd:
		return plus(t, x, y), true
	case ir.Or: // x | y = x + y, if they share no bit
		return plus(t, x, y), (!x.IsUniform() || !y.IsUniform()) && a.disjoint(v)
	case ir.Sub:
		return plus(t, x, times(t, y, -1)), true
	case ir.Xor: // ~x = -1 - x
		return plus(t, Uniform, times(t, x, -1)), last.IsInt(-1)
	case ir.Trunc:
		return x.in(t), true
	case ir.Bitcast:
		return x.in(t), !last.Type.IsFloat() && !last.Type.IsVector()
	case ir.SExt, ir.ZExt:
		return x, x.IsUniform()
	case ir.Select:
		s := join(a.Of(v.Args[1]), y)
		if s.Kind == unreached {
			s = Uniform
		}
		if x.ByRow() {
			s.Rows, s.DY = true, 0
		}
		// Where the two step differently, assume may yet take one of them for granted.
		mayAssume := !s.IsAffine() && a.Options.Assume && !x.ByRow()
		return s, x.IsFlat() && !mayAssume
	}
	return Shape{}, false
}

func (a *Analysis) disjoint(v *ir.Value) bool {
	return v.Type.Wrap(^(a.Ranges.Of(v.Args[0]).Zeros | a.Ranges.Of(v.Args[1]).Zeros)) == 0
}

// proven covers the operations that keep an affine operand affine, or make it flat, because its
// lanes are known not to cross the point where that would fail.
func (a *Analysis) proven(v *ir.Value) (Shape, bool) {
	x := a.Of(v.Args[0])
	switch {
	case x.Kind != Affine || !x.IsTame() || v.Args[0].Type == ir.I1:
		return Shape{}, false
	case v.IsExt() && a.extendsSigned(v):
		return x, true
	case v.Op.IsCompare() && a.inStep(v):
		y := a.Of(v.Args[1])
		return Shape{Kind: Affine, Rows: x.Rows || y.Rows || x.DY != y.DY}, true
	}
	n, ok := a.Gang.LowBits(x)
	if !ok || int(n) >= v.Args[0].Type.Bits() {
		return Shape{}, false
	}
	return a.aligned(v, n)
}

// aligned covers an operand whose row lies in one aligned block of 2ⁿ numbers.
func (a *Analysis) aligned(v *ir.Value, n uint8) (Shape, bool) {
	x := a.Of(v.Args[0])
	same, flat := x.perRow(), Shape{Kind: Affine, Rows: x.ByRow()}
	if v.IsExt() {
		return same, true
	}
	if len(v.Args) != 2 || !a.Of(v.Args[1]).IsUniform() {
		return Shape{}, false
	}
	c, low := v.Args[1], uint64(1)<<n-1
	round := a.Of(c).Zeros >= n // c is at the start of such a block
	isConst := c.Op == ir.Const && c.Imm != 0
	op := v.Op
	if (op == ir.DivS || op == ir.RemS) && a.Ranges.Of(v.Args[0]).Lo >= 0 {
		op += ir.DivU - ir.DivS
	}
	switch op {
	case ir.ShrU, ir.ShrS:
		return flat, isConst && c.Imm%uint64(c.Type.Bits()) >= uint64(n)
	case ir.LtS, ir.LtU:
		return flat, round
	case ir.And:
		if round {
			return flat, true
		}
		return same, isConst && c.Imm&low == low
	case ir.DivU:
		return flat, round && isConst
	case ir.Xor, ir.Or, ir.RemU:
		same.Zeros = min(same.Zeros, a.Of(c).Zeros)
		return same, round && (isConst || op != ir.RemU)
	}
	return Shape{}, false
}

// inStep reports whether a comparison is of two values that step alike, so that their bases decide
// it. An ordering is then a signed one.
func (a *Analysis) inStep(v *ir.Value) bool {
	x, y := a.Of(v.Args[0]), a.Of(v.Args[1])
	steps := func(s Shape) bool { return s.Kind == Affine && s.DX != 0 && s.IsTame() }
	switch {
	case !steps(x) || !steps(y) || x.DX != y.DX:
		return false
	case v.Op == ir.Eq || v.Op == ir.Ne:
		return true
	}
	signed := v.Op == ir.LtS || v.Op == ir.LeS
	return v.Args[0].Type != ir.Ptr && a.staysClear(v.Args[0], signed) && a.staysClear(v.Args[1], signed)
}

// staysClear reports whether an affine value, as it is read, is the signed number that its base and
// steps give. The base may belong to a lane that is off, and be negative though the others are not.
// So the lanes that need the value must be far enough from the end of the numbers that it steps away
// from: then they cannot have wrapped, and neither has the base.
func (a *Analysis) staysClear(v *ir.Value, signed bool) bool {
	s, r := a.Of(v), a.Ranges.Of(v)
	limit := int64(1)<<(v.Type.Bits()-1) - 1 - a.Gang.Margin(s)
	risesFromBottom := max(s.DX, s.DY) > 0 && r.Lo <= -limit
	fallsFromTop := min(s.DX, s.DY) < 0 && r.Hi >= limit
	if !s.IsTame() || risesFromBottom || fallsFromTop {
		return false
	}
	return signed || r.Lo >= 0
}

// extendsSigned reports whether an extension of an affine value steps as that does, from the base
// extended with its sign.
func (a *Analysis) extendsSigned(v *ir.Value) bool {
	from := v.Args[0]
	if a.staysClear(from, v.Op == ir.SExt) {
		return true
	}
	return from.Type == ir.I32 && a.magnitude(v)+float64(a.Gang.Margin(a.Of(from))) < math.MaxInt32
}

// OnBases is the operation that gives an affine value's base from those of its operands. A base may
// belong to a lane that is off, whose promises do not hold, and it must still be right for the lanes
// that are on. Unless v is reached, no lane has promised anything.
func (a *Analysis) OnBases(v *ir.Value, reached bool) (ir.Op, ir.Flags) {
	op, flags := v.Op, v.Flags
	if !reached {
		flags = 0
	}
	if a.Lanewise(v).IsUniform() {
		return op, flags
	}
	mayWrap := func(x *ir.Value) bool { return !a.staysClear(x, true) }
	if flags &^= ir.NoUnsignedWrap; flags&ir.NoSignedWrap != 0 && (mayWrap(v) || slices.ContainsFunc(v.Args, mayWrap)) {
		flags = 0
	}
	// These undo what transfer took each operation for.
	switch from := v.Args[0]; {
	case (op == ir.LtU || op == ir.LeU) && a.inStep(v):
		op -= ir.LtU - ir.LtS
	case v.Type.IsVector() || from.Type == ir.I1:
	case op == ir.ZExt && a.Of(from).IsTame() && a.extendsSigned(v):
		op = ir.SExt
	case op == ir.Or && a.disjoint(v):
		op = ir.Add
	}
	return op, flags
}

// guess says how the lanes of a varying value are likely to step: clamping, wrapping and choosing
// leave most vectors as they were.
func (a *Analysis) guess(v *ir.Value) (Kind, int64) {
	last := v.Args[len(v.Args)-1]
	x, y := a.Of(v.Args[0]), a.Of(last)
	if v.Op == ir.Select {
		x = a.Of(v.Args[1])
	}
	switch {
	case v.Type.IsFloat() || v.Type == ir.I1 || max(x.Kind, y.Kind) == Varying:
		return Varying, 0
	case x.DX == 0 && y.DX == 0 && v.Op != ir.Select:
		return Likely, 0
	case v.Op == ir.Select || v.Op.IsMinMax():
		if s := join(x.vary(), y.vary()); s.DX != 0 {
			return s.Kind, s.DX
		}
	case v.IsExt() || v.Op == ir.Abs:
		return Likely, x.DX
	case y.DX == 0:
		return a.guessByFlat(v.Op, x, last)
	}
	return Varying, 0
}

// guessByFlat is guess for an operation on a run x and a value y that its lanes are likely to share.
func (a *Analysis) guessByFlat(op ir.Op, x Shape, y *ir.Value) (Kind, int64) {
	isConst, laneBits := y.Op == ir.Const, Log2(a.Gang.Lanes)
	// A period of two vectors or more leaves every other one whole.
	coarse := !isConst || y.Imm >= 2*uint64(x.Stride())*uint64(a.Gang.Lanes)-1
	var flattens, keeps bool
	switch op {
	case ir.And:
		flattens, keeps = isConst && y.Imm&1 == 0, coarse
	case ir.DivS, ir.DivU:
		flattens = coarse
	case ir.ShrS, ir.ShrU:
		flattens = !isConst || y.Imm > uint64(laneBits)
	case ir.RemS, ir.RemU:
		keeps = coarse
	case ir.Xor, ir.Or:
		keeps = !isConst || a.Of(y).Zeros >= laneBits
	}
	switch {
	case flattens:
		return Likely, 0
	case keeps:
		return Likely, x.DX
	}
	return Varying, 0
}
