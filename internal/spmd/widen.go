package spmd

import (
	"fmt"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// wide is a value for a whole gang: an affine one's base, or a varying one's vectors, for each row
// if the rows differ.
type wide struct {
	shape
	parts []*ir.Value
}

// widener writes one flow for one gang.
type widener struct {
	*ir.Builder
	unit     *unit
	source   *ir.Func
	shapes   *analysis
	gang     Gang
	scratch  *ir.Value
	values   []wide
	mask     wide // of the lanes that are on; it has no parts if they all are
	steps    []step
	phis     map[*ir.Value]variable
	splats   map[*ir.Value]*ir.Value
	bundles  map[*ir.Value]*bundle
	slab     []*ir.Value
	results  []variable
	checking bool
	explains bool
}

func (u *unit) newWidener(b *ir.Builder, a *analysis, scratch *ir.Value) *widener {
	return &widener{
		Builder: b, unit: u, source: a.Func, shapes: a, gang: a.gang, scratch: scratch,
		values: make([]wide, a.NumValues()), phis: map[*ir.Value]variable{}, splats: map[*ir.Value]*ir.Value{},
		bundles: map[*ir.Value]*bundle{},
	}
}

func (w *widener) explain(pos source.Pos, format string, args ...any) {
	if w.explains && !w.checking {
		w.unit.Explain(Note{pos, fmt.Sprintf(format, args...)})
	}
}

// vec is the type of a vector of t.
func (w *widener) vec(t ir.Type) ir.Type {
	if w.gang.Lanes == 1 {
		return t
	}
	if t == ir.Ptr {
		t = ir.I64
	}
	return t.Vec(w.gang.Lanes)
}

func (w *widener) rowsOf(s shape) int {
	if s.rows {
		return w.gang.Rows
	}
	return 1
}

func (w *widener) colsOf(s shape) int {
	if s.isAffine() {
		return 1
	}
	return w.gang.Cols / s.ratio()
}

// build makes a value of shape s, part by part.
func (w *widener) build(s shape, part func(row, col int) *ir.Value) wide {
	rows, cols := w.rowsOf(s), w.colsOf(s)
	if len(w.slab) < rows*cols {
		w.slab = make([]*ir.Value, 128)
	}
	x := wide{s, w.slab[: rows*cols : rows*cols]}
	w.slab = w.slab[rows*cols:]
	for i := range x.parts {
		x.parts[i] = part(i/cols, i%cols)
	}
	return x
}

func (w *widener) single(s shape, v *ir.Value) wide {
	return w.build(s, func(int, int) *ir.Value { return v })
}

// vectors is the shape of what differs in every lane.
func vectors(rows bool) shape { return shape{kind: varying, rows: rows} }

func (w *widener) of(v *ir.Value) wide {
	switch {
	case v.Op == ir.Addr:
		return w.single(uniform, w.address(v.Aux.(*ir.Variable)))
	case v.Op.IsLeaf() && v.Op != ir.Param:
		return w.single(w.shapes.of(v), w.Import(v))
	}
	return w.values[v.ID]
}

func (w *widener) address(g *ir.Variable) *ir.Value {
	if g.Space != ir.Local {
		return w.Const(ir.Ptr, w.unit.Address(g))
	}
	at, ok := w.unit.locals[g]
	if !ok {
		at = w.unit.reserve(alignUp(g.Size, cacheLine), g.Align) // whole vectors of it may be read
		w.unit.locals[g] = at
	}
	return w.Offset(w.scratch, int64(at))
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
func (w *widener) base(x wide, row int) *ir.Value {
	if x.rows {
		return x.parts[row]
	}
	return w.advance(x.parts[0], int64(row)*x.dy)
}

// start is an affine value in the first lane of a vector.
func (w *widener) start(x wide, row, col int) *ir.Value {
	if x.rows {
		return w.advance(x.parts[row], int64(col*w.gang.Lanes)*x.dx)
	}
	return w.advance(x.parts[0], int64(row)*x.dy+int64(col*w.gang.Lanes)*x.dx)
}

// vector is one part of any value.
func (w *widener) vector(x wide, row, col int) *ir.Value {
	if !x.rows && x.dy == 0 {
		row = 0
	}
	switch {
	case x.elem != ir.Void:
		return w.resized(w.vec(x.whole), w.register(ir.I32, x, row, col))
	case !x.isAffine():
		return x.parts[row*w.gang.Cols+col]
	case w.gang.Lanes == 1:
		return w.start(x, row, col)
	}
	v := w.splat(x.parts[min(row, len(x.parts)-1)])
	if x.dx == 0 && x.dy*int64(row) == 0 {
		return v
	}
	return w.Binary(ir.Add, v, w.ramp(v.Type, int64(row)*x.dy+int64(col*w.gang.Lanes)*x.dx, x.dx))
}

// ramp is the constant whose lanes step from first.
func (w *widener) ramp(t ir.Type, first, step int64) *ir.Value {
	lanes := make([]uint64, t.Lanes())
	for i := range lanes {
		lanes[i] = uint64(first + int64(i)*step)
	}
	return w.ConstVec(t, lanes)
}

// splat spreads a scalar where it is defined, so that all its uses can share that.
func (w *widener) splat(v *ir.Value) *ir.Value {
	t := w.vec(v.Type)
	switch {
	case v.Op == ir.Const:
		return w.Const(t, v.Imm)
	case v.Op == ir.Undef:
		return w.Undef(t)
	case w.splats[v] != nil:
		return w.splats[v]
	}
	b, bits := ir.Builder{Func: w.Func, Block: v.Block, At: v.Pos}, v
	if v.Block == nil {
		b.Block = w.Entry()
	}
	if v.Type == ir.Ptr {
		bits = b.Emit(ir.Bitcast, ir.I64, v)
	}
	w.splats[v] = b.Emit(ir.Splat, t, bits)
	return w.splats[v]
}

// part is what a value of shape s holds of x.
func (w *widener) part(s shape, x wide, row, col int) *ir.Value {
	if s.isAffine() {
		return w.base(x, row)
	} else if s.elem != ir.Void {
		return w.register(s.elem, x, row, col)
	}
	return w.vector(x, row, col)
}

func (w *widener) convert(x wide, s shape) wide {
	return w.build(s, func(row, col int) *ir.Value { return w.part(s, x, row, col) })
}

func (w *widener) value(v *ir.Value) {
	w.At = v.Pos
	var x wide
	switch v.Op {
	case ir.Phi:
		x = w.get(w.phi(v))
	case ir.Load:
		x = w.load(v)
	case ir.Store:
		w.store(v)
	case ir.Atomic, ir.CmpXchg:
		x = w.atomic(v)
	case ir.Call:
		w.call(v)
	case ir.Result:
		x = w.get(w.results[v.Imm])
	case ir.Fence:
		w.EmitLike(v, ir.Void)
	case ir.SubGroupSync: // the lanes of a vector never drift apart
	case ir.Trap:
		w.trap(v)
	case ir.Ballot:
		x = w.single(uniform, w.Emit(ir.MaskBits, ir.I32, w.narrow(w.of(v.Args[0]), false).parts[0]))
	case ir.ReadLane:
		x = w.readLane(v)
	default:
		x = w.compute(v)
	}
	w.values[v.ID] = x
}

// compute widens an operation that has no effect.
func (w *widener) compute(v *ir.Value) wide {
	s := w.shapes.of(v)
	if w.shapes.assumed[v.ID] {
		if x, ok := w.assumedValue(v); ok {
			return x
		}
	}
	if s.elem != ir.Void {
		return w.computePacked(v, s)
	}
	if w.dividesByScalar(v) {
		return w.divide(v)
	}
	var operandStore [3]wide
	var argStore [3]*ir.Value
	operands, args := operandStore[:0], argStore[:0]
	for _, a := range v.Args {
		operands, args = append(operands, w.of(a)), append(args, nil)
	}
	op, t, flags := w.widenedOp(v, s)
	return w.build(s, func(row, col int) *ir.Value {
		for i, x := range operands {
			if op == ir.Select && i == 0 && x.isFlat() {
				args[i] = w.base(x, row)
			} else {
				args[i] = w.part(s, x, row, col)
			}
		}
		if op == ir.Bitcast && args[0].Type == t {
			return args[0]
		}
		out := w.EmitLike(v, t, args...)
		out.Op, out.Flags = op, flags
		return out
	})
}

// widenedOp is what v becomes. A base may belong to a lane that is off, whose promises do not hold,
// and it must still be right for the lanes that are on.
func (w *widener) widenedOp(v *ir.Value, s shape) (op ir.Op, t ir.Type, flags ir.Flags) {
	op, t, flags = v.Op, v.Type, v.Flags
	onBases := !w.shapes.lanewise(v).isUniform()
	if (op == ir.LtU || op == ir.LeU) && s.isAffine() && w.shapes.inStep(v) {
		op -= ir.LtU - ir.LtS
	}
	switch {
	case !s.isAffine():
		if t = w.vec(t); op == ir.PtrAdd && t != ir.Ptr {
			op = ir.Add
		}
	case w.checking:
		flags = 0
		fallthrough
	case onBases:
		if flags &^= ir.NoUnsignedWrap; flags&ir.NoSignedWrap != 0 && !w.shapes.basesStayClear(v) {
			flags = 0
		}
		from := w.shapes.of(v.Args[0])
		if op == ir.ZExt && !from.isUniform() && from.isTame() && v.Args[0].Type != ir.I1 && !t.IsVector() && w.shapes.extendsSigned(v) {
			op = ir.SExt
		} else if op == ir.Or && t != ir.I1 && !t.IsVector() && onBases && w.shapes.disjoint(v) {
			op = ir.Add
		}
	}
	return op, t, flags
}

func (w *widener) readLane(v *ir.Value) wide {
	x := w.of(v.Args[0])
	if x.isUniform() {
		return x
	}
	got := w.Emit(ir.Permute, w.vec(v.Type), w.vector(x, 0, 0), w.vector(w.of(v.Args[1]), 0, 0))
	if s := w.shapes.of(v); !s.isAffine() {
		return w.single(s, got)
	}
	return w.single(uniform, w.firstLane(v.Type, got))
}

// firstLane gives lane 0 as the type that the vector stands for.
func (w *widener) firstLane(t ir.Type, vector *ir.Value) *ir.Value {
	return w.as(t, w.Emit(ir.Extract, vector.Type.Elem(), vector))
}

func (w *widener) as(t ir.Type, v *ir.Value) *ir.Value {
	if v.Type == t {
		return v
	}
	return w.Emit(ir.Bitcast, t, v)
}

// variable is a wide value that may be assigned many times.
type variable struct {
	shape
	parts []ir.Var
}

func (w *widener) newVariable(s shape, t ir.Type) variable {
	if s.elem != ir.Void {
		t = w.words()
	} else if !s.isAffine() {
		t = w.vec(t)
	}
	x := variable{s, make([]ir.Var, w.rowsOf(s)*w.colsOf(s))}
	for i := range x.parts {
		x.parts[i] = w.NewVar(t)
	}
	return x
}

func (w *widener) get(x variable) wide {
	return w.build(x.shape, func(row, col int) *ir.Value { return w.Get(x.parts[row*w.colsOf(x.shape)+col]) })
}

func (w *widener) set(x variable, to wide) {
	for i, v := range w.convert(to, x.shape).parts {
		w.Set(x.parts[i], v)
	}
}

func (w *widener) forget(x variable) {
	for _, part := range x.parts {
		w.Set(part, w.Undef(part.Type))
	}
}

// choose writes an if and its else, which may be nil.
func choose(b *ir.Builder, cond *ir.Value, then, otherwise func()) {
	arms, after := [2]*ir.Block{b.NewBlock(), b.NewBlock()}, b.NewBlock()
	cold := b.Block.Cold
	b.Block.BranchTo(cond, arms[0], arms[1])
	for i, arm := range [2]func(){then, otherwise} {
		b.Block, arms[i].Cold = arms[i], cold
		if arm != nil {
			arm()
		}
		b.Block.JumpTo(after)
	}
	b.Block, after.Cold = after, cold
}
