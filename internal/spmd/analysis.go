package spmd

import (
	"math"
	"math/bits"
	"slices"

	facts "github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// analysis holds the shapes of a flow's values for one gang, and where its work-items part.
//
// A branch on a value that is not uniform is open until its post-dominator. A block is mixed if a
// branch that came after its anchor is still open there: some of the anchor's work-items may come
// and others not, by several edges or in several iterations, so its phis vary.
//
// Assumes:
//   - Steps are exact in wrapping arithmetic (a proof). Through an extension or an ordering they last
//     only if the lanes cannot wrap: by ranges, by alignment, by offset.go, or by the check of
//     assume.go.
//   - Ranges and no-wrap flags hold of the lanes that need a value, and of no others. A base may be of
//     another, so it keeps a flag only by basesStayClear.
//   - A shape that is likely says nothing (tested in the code).
type analysis struct {
	*flow
	unit      *unit
	gang      Gang
	options   options
	shapes    []shape
	mixed     []bool
	divergent []bool // by header: work-items leave the loop at different times
	early     []bool // values that can be computed before the gang starts
	assumed   []bool // values whose shape holds only if the gang passes a check
	packs     bool   // some values are packed
	masks     packing
}

type options struct {
	assume     bool // take for granted what a check at the gang's start can show
	wholeGroup bool // uniform is to mean the same for every work-item of the group

	unshared map[*ir.Value]bool // the reads and phis that may give each work-item something else, with no race
}

func (u *unit) analyze(f *flow, g Gang, params []shape, o options) *analysis {
	a := &analysis{
		flow: f, unit: u, gang: g, options: o,
		shapes: make([]shape, f.NumValues()), early: make([]bool, f.NumValues()), assumed: make([]bool, f.NumValues()),
		mixed: make([]bool, len(f.Blocks)), divergent: make([]bool, len(f.Blocks)),
	}
	for i, p := range f.Params {
		a.shapes[p.Value.ID] = params[i]
	}
	for a.pass() {
	}
	return a
}

// inputShapes gives the shapes of a body's parameters in a gang that starts at a multiple of its width.
func (u *unit) inputShapes(b *body, g Gang) []shape {
	shapes := make([]shape, len(b.inputs))
	for i, in := range b.inputs {
		shapes[i] = shape{kind: affine, zeros: in.zeros}
		if in.dim == u.walk.dims[0]+1 && g.width() > 1 {
			shapes[i].dx, shapes[i].zeros = 1, log2(g.width())
		} else if in.dim == u.walk.dims[1]+1 && g.Rows > 1 {
			shapes[i].dy = 1
		}
	}
	return shapes
}

func (a *analysis) of(v *ir.Value) shape {
	switch v.Op {
	case ir.Const:
		return shape{kind: affine, zeros: uint8(bits.TrailingZeros64(v.Imm))}
	case ir.ConstVec, ir.Addr:
		return uniform
	}
	return a.shapes[v.ID]
}

func (a *analysis) splits(b *ir.Block) bool {
	return b.Exit == ir.Branch && !a.of(b.Args[0]).isUniform()
}

// pass goes through the blocks once, and reports whether a back edge brought something new.
func (a *analysis) pass() (again bool) {
	var open []*ir.Block
	openSince := func(first *ir.Block, at int32) bool {
		for len(open) > 0 && a.nodes[open[len(open)-1].ID].meet < at {
			open = open[:len(open)-1]
		}
		return len(open) > 0 && open[len(open)-1].ID >= first.ID
	}
	for _, b := range a.Blocks {
		switch anchor := a.nodes[b.ID].anchor; {
		case anchor == nil || a.isHeader(b):
		case len(b.Preds) > 1:
			a.mixed[b.ID] = openSince(anchor, b.ID)
		case b.Preds[0] == anchor:
			a.mixed[b.ID] = a.splits(anchor)
		default:
			a.mixed[b.ID] = a.divergent[anchor.Succs[0].ID]
		}
		for _, v := range b.Values {
			a.assumed[v.ID] = false
			a.shapes[v.ID] = a.transfer(v)
		}
		if a.splits(b) {
			open = append(open, b)
		}
		for _, s := range b.Succs {
			if s.ID > b.ID {
				continue
			}
			a.divergent[s.ID] = openSince(s, b.ID+1)
			for _, phi := range s.Phis() {
				again = again || a.phi(phi) != a.shapes[phi.ID]
			}
		}
	}
	return again
}

func (a *analysis) phi(v *ir.Value) shape {
	s := a.shapes[v.ID]
	for _, x := range v.Args {
		s = join(s, a.of(x))
	}
	if a.mixed[v.Block.ID] || a.options.unshared[v] {
		s = s.vary()
		s.rows = a.gang.Rows > 1
	}
	return s
}

// each is the shape of what every work-item gets for itself.
func (a *analysis) each() shape {
	if a.gang.size() == 1 {
		return uniform
	}
	return shape{kind: varying, rows: a.gang.Rows > 1}
}

func (a *analysis) transfer(v *ir.Value) shape {
	switch v.Op {
	case ir.Phi:
		return a.phi(v)
	case ir.Atomic, ir.CmpXchg:
		return a.each()
	case ir.Trap:
		return uniform
	case ir.Result:
		return a.of(v.Args[0])
	case ir.Call:
		if a.lanewise(v).isUniform() && !a.unit.callee(v).personal && !a.options.unshared[v] {
			return uniform
		}
		return a.each()
	case ir.Ballot, ir.ReadLane:
		if a.options.wholeGroup || v.Op == ir.ReadLane && !a.of(v.Args[0]).isUniform() && !a.of(v.Args[1]).isUniform() {
			return a.each()
		}
		return uniform
	case ir.Load:
		if a.options.wholeGroup && v.Flags&ir.Volatile != 0 || a.options.unshared[v] {
			return a.each()
		}
	}
	a.early[v.ID] = a.options.assume && a.isEarly(v)
	if s, ok := a.linear(v); ok {
		return s
	}
	s := a.lanewise(v)
	if s.isUniform() || len(v.Args) == 0 || v.Args[0].Type.IsVector() {
		return s
	}
	if better, ok := a.proven(v); ok {
		return better
	}
	if better, ok := a.assume(v); ok {
		a.assumed[v.ID] = true
		return better
	}
	if !s.isAffine() {
		s.kind, s.dx = a.guess(v)
	}
	return s
}

// lanewise is the shape of any function of v's operands.
func (a *analysis) lanewise(v *ir.Value) shape {
	s := uniform
	for _, x := range v.Args {
		from := a.of(x)
		if s.rows = s.rows || from.byRow(); !from.isFlat() {
			s.kind = varying
		}
	}
	return s
}

// linear covers the operations that keep steps exactly, in wrapping arithmetic.
func (a *analysis) linear(v *ir.Value) (shape, bool) {
	t := v.Type
	if t.IsVector() || t == ir.I1 || !t.IsInt() && t != ir.Ptr || len(v.Args) == 0 {
		return shape{}, false
	}
	x, last := a.of(v.Args[0]), v.Args[len(v.Args)-1]
	if factor, ok := facts.Factor(v); ok {
		return times(t, x, factor), true
	}
	switch y := a.of(last); {
	case v.Op == ir.Add || v.Op == ir.PtrAdd || v.Op == ir.Or && !y.isUniform() && a.disjoint(v), v.Op == ir.Or && !x.isUniform() && a.disjoint(v):
		return plus(t, x, y), true
	case v.Op == ir.Sub:
		return plus(t, x, times(t, y, -1)), true
	case v.Op == ir.Xor && last.IsInt(-1):
		return plus(t, uniform, times(t, x, -1)), true
	case v.Op == ir.Trunc, v.Op == ir.Bitcast && !last.Type.IsFloat() && !last.Type.IsVector():
		return x.in(t), true
	case (v.Op == ir.SExt || v.Op == ir.ZExt) && x.isUniform():
		return x, true
	case v.Op == ir.Select && x.isFlat():
		s := join(join(a.of(v.Args[1]), y), shape{})
		if s.kind == unknown {
			s = uniform
		}
		if x.byRow() {
			s.rows, s.dy = true, 0
		}
		return s, s.isAffine() || !a.options.assume || x.byRow()
	}
	return shape{}, false
}

func (a *analysis) disjoint(v *ir.Value) bool {
	return v.Type.Wrap(^(a.ranges.Of(v.Args[0]).Zeros | a.ranges.Of(v.Args[1]).Zeros)) == 0
}

// proven covers the operations that keep an affine operand affine, or make it flat, because its
// lanes are known not to cross the point where that would fail.
func (a *analysis) proven(v *ir.Value) (shape, bool) {
	x := a.of(v.Args[0])
	if x.kind != affine || !x.isTame() || v.Args[0].Type == ir.I1 {
		return shape{}, false
	}
	if (v.Op == ir.SExt || v.Op == ir.ZExt) && a.extendsSigned(v) {
		return x, true
	}
	if v.Op.IsCompare() && a.inStep(v) {
		return shape{kind: affine, rows: x.rows || a.of(v.Args[1]).rows || x.dy != a.of(v.Args[1]).dy}, true
	}
	n, ok := a.gang.lowBits(x)
	if !ok || int(n) >= v.Args[0].Type.Bits() {
		return shape{}, false
	}
	same, flat := x.perRow(), shape{kind: affine, rows: x.byRow()}
	if v.Op == ir.SExt || v.Op == ir.ZExt {
		return same, true
	}
	if len(v.Args) != 2 || !a.of(v.Args[1]).isUniform() {
		return shape{}, false
	}
	c, low := v.Args[1], uint64(1)<<n-1
	round, isConst := a.of(c).zeros >= n, c.Op == ir.Const && c.Imm != 0
	switch op := v.Op; {
	case op == ir.ShrU || op == ir.ShrS:
		return flat, isConst && c.Imm%uint64(c.Type.Bits()) >= uint64(n)
	case op == ir.LtS || op == ir.LtU, op == ir.And && round:
		return flat, round
	case op == ir.And:
		return same, isConst && c.Imm&low == low
	case op == ir.DivU || op == ir.DivS && a.ranges.Of(v.Args[0]).Lo >= 0:
		return flat, round && isConst
	case op == ir.Xor || op == ir.Or, isConst && (op == ir.RemU || op == ir.RemS && a.ranges.Of(v.Args[0]).Lo >= 0):
		same.zeros = min(same.zeros, a.of(c).zeros)
		return same, round
	}
	return shape{}, false
}

// inStep reports whether a comparison is of two values that step alike, so that their bases decide
// it. An ordering is then a signed one.
func (a *analysis) inStep(v *ir.Value) bool {
	x, y := a.of(v.Args[0]), a.of(v.Args[1])
	if y.kind != affine || x.kind != affine || x.dx != y.dx || x.dx == 0 || !x.isTame() || !y.isTame() {
		return false
	}
	signed := v.Op == ir.LtS || v.Op == ir.LeS
	return v.Op == ir.Eq || v.Op == ir.Ne || v.Args[0].Type != ir.Ptr && a.staysClear(v.Args[0], signed) && a.staysClear(v.Args[1], signed)
}

func (a *analysis) margin(s shape) int64 {
	return abs(s.dx)*int64(a.gang.width()) + abs(s.dy)*int64(a.gang.Rows)
}

// staysClear reports whether an affine value, as it is read, is the signed number that its base and
// steps give. The base may belong to a lane that is off, and be negative though the others are not.
// So the lanes that need the value must be far enough from the end of the numbers that it steps away
// from: then they cannot have wrapped, and neither has the base.
func (a *analysis) staysClear(v *ir.Value, signed bool) bool {
	s, r := a.of(v), a.ranges.Of(v)
	limit := int64(1)<<(v.Type.Bits()-1) - 1 - a.margin(s)
	rises, falls := s.dx > 0 || s.dy > 0, s.dx < 0 || s.dy < 0
	if !s.isTame() || rises && r.Lo <= -limit || falls && r.Hi >= limit {
		return false
	}
	return signed || r.Lo >= 0
}

// extendsSigned reports whether an extension of an affine value steps as that does, from the base
// extended with its sign.
func (a *analysis) extendsSigned(v *ir.Value) bool {
	from := v.Args[0]
	return a.staysClear(from, v.Op == ir.SExt) || from.Type == ir.I32 && a.needed(v)+float64(a.margin(a.of(from))) < math.MaxInt32
}

// basesStayClear reports whether v does not wrap as a signed number when it is computed on bases,
// given that it does not in the lanes that need it.
func (a *analysis) basesStayClear(v *ir.Value) bool {
	return a.staysClear(v, true) && !slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return !a.staysClear(x, true) })
}

// guess says how the lanes of a varying value are likely to step: clamping, wrapping and choosing
// leave most vectors as they were.
func (a *analysis) guess(v *ir.Value) (kind, int64) {
	x, y := a.of(v.Args[0]), a.of(v.Args[len(v.Args)-1])
	if v.Op == ir.Select {
		x = a.of(v.Args[1])
	}
	if v.Type.IsFloat() || v.Type == ir.I1 || x.kind == varying || y.kind == varying {
		return varying, 0
	}
	last := v.Args[len(v.Args)-1]
	coarse := last.Op != ir.Const || last.Imm >= 2*uint64(abs(x.dx))*uint64(a.gang.Lanes)-1
	switch op := v.Op; {
	case x.dx == 0 && y.dx == 0 && op != ir.Select:
		return likely, 0
	case op == ir.Select || isClamp(op):
		if s := join(x.vary(), y.vary()); s.dx != 0 {
			return s.kind, s.dx
		}
	case op == ir.SExt || op == ir.ZExt || op == ir.Abs:
		return likely, x.dx
	case y.dx != 0:
	case op == ir.And && last.Op == ir.Const && last.Imm&1 == 0, (op == ir.DivS || op == ir.DivU) && coarse:
		return likely, 0
	case (op == ir.ShrS || op == ir.ShrU) && (last.Op != ir.Const || last.Imm > uint64(log2(a.gang.Lanes))):
		return likely, 0
	case (op == ir.And || op == ir.RemS || op == ir.RemU) && coarse, (op == ir.Xor || op == ir.Or) && (last.Op != ir.Const || y.zeros >= log2(a.gang.Lanes)):
		return likely, x.dx
	}
	return varying, 0
}
