package spmd

import (
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// An index that is a scaled coordinate, as in resizing a picture or reading its chroma, keeps a
// vector's lanes within one or two vectors' worth of memory. That window is loaded whole, and permuted.
// Where the scale is unknown the test for it may cost more than it gains, so only a rival hopes for it.
//
// Assumes:
//   - The lanes lie in the window (tested in the code).
//   - A short is at an even address (the specification). If not, its value is still right, but one at
//     the very end of a mapping faults.

const maxWindow = 2 // vectors

// hasWindow reports whether v is a load whose lanes are likely to fit a window.
func (a *analysis) hasWindow(v *ir.Value) bool {
	step, ok := a.windowStep(v)
	return ok && a.fitsWindow(v.Args[0], step)
}

func (a *analysis) fitsWindow(p *ir.Value, step float64) bool {
	return step < 0.9*maxWindow || a.unit.Hopeful && a.mayFitWindow(p, step)
}

// mayFitWindow reports whether p is at a coordinate that was worked out in floats, by an unknown scale.
func (a *analysis) mayFitWindow(p *ir.Value, step float64) bool {
	budget := 24
	var isRounded func(*ir.Value) bool
	isRounded = func(x *ir.Value) bool {
		budget--
		return budget > 0 && !a.of(x).isAffine() && (x.Op == ir.FToS || x.Op == ir.FToU || x.Op.Lanewise() && slices.ContainsFunc(x.Args, isRounded))
	}
	return math.IsNaN(step) && isRounded(p)
}

// windowStep guesses how far apart the lanes of a load are, in lanes of a window.
func (a *analysis) windowStep(v *ir.Value) (step float64, ok bool) {
	if v.Op != ir.Load || v.Flags&ir.Volatile != 0 || a.of(v.Args[0]).isAffine() || a.isTested(v) || int(v.Align) < v.Type.Size() {
		return 0, false
	}
	return a.stepOf(v.Args[0], max(v.Type.Size(), word))
}

func (a *analysis) stepOf(p *ir.Value, unit int) (step float64, ok bool) {
	parts, budget := a.takeApart(p), 24
	for _, t := range parts.spread {
		step += a.slope(t.value, &budget) * float64(abs(t.scale))
	}
	return step / float64(unit), a.of(parts.root).isFlat()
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

// window is where the lanes of one part lie, in steps of their index.
type window struct {
	first        *ir.Value // a scalar
	last, within *ir.Value // from the first
}

// extent is the bytes of a lane's fields, and of what may go before them in their first word.
func (b *bundle) extent() int64 { return b.high - b.low + max(b.size, word) }

// windowFor gives the number of vectors in b's windows, or 0 if it is to have none.
func (w *widener) windowFor(b *bundle) int {
	if !w.shapes.hasWindow(b.members[0]) || !w.isFull() && (!w.unit.Hopeful || !w.shapes.options.assume) {
		return 0
	}
	lanes, unit := float64(w.gang.Lanes), float64(max(b.size, word))
	step, _ := w.shapes.windowStep(b.members[0])
	needed := int(math.Ceil((math.Ceil(step*(lanes-1)) + float64(b.extent())/unit) / lanes))
	switch {
	case math.IsNaN(step) && float64(b.extent()) <= lanes*unit:
		return maxWindow
	case math.IsNaN(step) || needed > maxWindow:
		return 0
	}
	return needed
}

// loadWindows gives the fields of b for each part. It uses windows if, in every part, all lanes are on
// and lie between the first and the last, and those are near enough. Nothing is read beyond their words.
func (w *widener) loadWindows(b *bundle, s shape) (parts [][]*ir.Value) {
	v := b.members[0]
	at := w.locate(v.Args[0], s).moved(w.Builder, -int64(b.field(v))*b.size)
	if at.index.parts[0].Type.Elem() != ir.I32 || at.scale%b.size != 0 {
		return w.gatherFields(b, s, at)
	}
	w.explain(v.Pos, "load is of near neighbours: contiguous, and permuted")
	windows, astray := w.findWindows(at, s, (int64(b.window*w.gang.Lanes)*max(b.size, word)-b.extent())/at.scale)
	t, results := ir.Int(v.Type.Bits()), make([]variable, b.used())
	for f := range results {
		results[f] = w.newVariable(s, t)
	}
	keep := func(part int, fields []*ir.Value) {
		for _, m := range b.members {
			w.Set(results[b.field(m)].parts[part], w.as(w.vec(t), fields[b.field(m)]))
		}
	}
	choose(w.Builder, w.Not(w.anyOn(astray)), func() {
		for i, window := range windows {
			keep(i, w.loadWindow(b, at.bases[i], at.scale, window))
		}
	}, func() {
		w.Block.Cold = true
		for i, fields := range w.gatherFields(b, s, at) {
			keep(i, fields)
		}
	})
	for i := range windows {
		parts = append(parts, make([]*ir.Value, b.used()))
		for _, m := range b.members {
			parts[i][b.field(m)] = w.Get(results[b.field(m)].parts[i])
		}
	}
	return parts
}

// findWindows also gives the lanes that are off, or are not within reach of their window's start.
func (w *widener) findWindows(at location, s shape, reach int64) (windows []window, astray wide) {
	astray = w.build(s, func(row, col int) *ir.Value {
		index := at.index.parts[row*w.gang.Cols+col]
		left, right := w.rearrange(index, func(int) int { return 0 }), w.rearrange(index, func(int) int { return w.gang.Lanes - 1 })
		low, high := w.Binary(ir.MinS, left, right), w.Binary(ir.MaxS, left, right)
		last, within := w.BinaryInt(ir.MinU, w.Binary(ir.Sub, high, low), reach), w.Binary(ir.Sub, index, low)
		windows = append(windows, window{w.Emit(ir.SExt, ir.I64, w.firstLane(ir.I32, low)), last, within})
		outside := w.Binary(ir.LtU, last, within)
		if mask := w.maskFor(!s.rows, row, col); mask != nil {
			return w.Binary(ir.Or, outside, w.Not(mask))
		}
		return outside
	})
	return windows, astray
}

// loadWindow gives the fields of b for one part, as integers.
func (w *widener) loadWindow(b *bundle, base *ir.Value, scale int64, in window) []*ir.Value {
	unit, indices := max(b.size, word), w.vec(ir.I32)
	start := w.Emit(ir.PtrAdd, ir.Ptr, base, w.BinaryInt(ir.Mul, in.first, scale))
	skew := w.BinaryInt(ir.And, w.Emit(ir.Bitcast, ir.I64, start), unit-b.size)
	start = w.Emit(ir.PtrAdd, ir.Ptr, start, w.BinaryInt(ir.Mul, skew, -1))
	// element counts in fields from start, and perLane of them share a lane.
	perLane, skipped := unit/b.size, w.splat(w.BinaryInt(ir.ShrU, w.Emit(ir.Trunc, ir.I32, skew), int64(log2(int(b.size)))))
	element := func(index *ir.Value, field int) *ir.Value {
		return w.BinaryInt(ir.Add, w.Binary(ir.Add, w.BinaryInt(ir.Mul, index, scale/b.size), skipped), int64(field))
	}
	lane := func(element *ir.Value) *ir.Value { return w.BinaryInt(ir.ShrU, element, int64(log2(int(perLane)))) }
	table, last := make([]*ir.Value, b.window), lane(element(in.last, b.used()-1))
	for i := range table {
		inside := w.Binary(ir.LtS, w.ramp(indices, int64(i*w.gang.Lanes-1), 1), last)
		table[i] = w.access(b.members[0], w.vec(ir.Int(8*int(unit))), w.Offset(start, int64(i*w.gang.Lanes)*unit), nil, inside)
	}
	fields := make([]*ir.Value, b.used())
	for _, m := range b.members {
		at := element(in.within, b.field(m))
		got := w.permuteAll(table, lane(at))
		if perLane > 1 {
			got = w.Binary(ir.ShrU, got, w.BinaryInt(ir.Mul, at, 8*b.size)) // the count is taken modulo 32
			got = w.Emit(ir.Trunc, w.vec(ir.Int(m.Type.Bits())), got)
		}
		fields[b.field(m)] = got
	}
	return fields
}

// gatherFields is loadWindows by gathers.
func (w *widener) gatherFields(b *bundle, s shape, at location) [][]*ir.Value {
	parts := make([][]*ir.Value, len(at.bases))
	for i := range parts {
		parts[i] = make([]*ir.Value, b.used())
	}
	for _, v := range b.members {
		for i, part := range w.anywhere(v, s, at.moved(w.Builder, int64(b.field(v))*b.size)).parts {
			parts[i][b.field(v)] = part
		}
	}
	return parts
}
