package widen

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/plan"
)

func (w *widener) trap(v *ir.Value) {
	cond := v.Args[0]
	failing := func() wide { return w.narrow(w.of(cond), false) }
	var mayFail *ir.Value
	switch {
	case len(v.Args) == 1:
		w.EmitLike(v, ir.Void, w.anyOn(failing()))
		return
	case w.plan.Of(cond).IsUniform():
		mayFail = w.of(cond).parts[0]
	case w.plan.Method[v.ID] == plan.ByExtremes:
		mayFail = w.mayReachLimit(cond)
	default:
		mayFail = w.anyOn(failing())
	}
	w.When(mayFail, func() {
		w.Block.Cold = true
		mask := failing()
		w.eachPart(w.everyPart(), func(row, col int) {
			on := w.vector(mask, row, col)
			w.When(w.anyOf([]*ir.Value{on}), func() { w.fail(v, row, col, on) })
		})
	})
}

// mayReachLimit is true at least where some lane passes a test "limit <= offset": if the gang's greatest
// offset does, or they wrap.
func (w *widener) mayReachLimit(test *ir.Value) *ir.Value {
	limit, x := w.of(test.Args[0]), w.of(test.Args[1])
	across, down := w.gang.Span(x.Shape), x.DY*int64(w.gang.Rows-1)
	return w.fold(ir.Or, w.build(x.Shape, func(row, _ int) *ir.Value {
		low, high := w.advance(x.parts[row], min(across, 0)+min(down, 0)), w.advance(x.parts[row], max(across, 0)+max(down, 0))
		return w.Binary(ir.Or, w.Binary(test.Op, limit.parts[0], high), w.Binary(ir.LtU, high, low))
	}).parts)
}

// fail logs the words of a trap for one of the lanes of a part.
func (w *widener) fail(v *ir.Value, row, col int, on *ir.Value) {
	var words []*ir.Value
	for _, a := range v.Args[2:] {
		switch x := w.of(a); {
		case x.IsFlat():
			words = append(words, w.base(x, row))
		case w.gang.Lanes == 1:
			words = append(words, w.vector(x, row, col))
		case x.IsAffine():
			lane := w.Emit(ir.ZExt, ir.I64, w.firstOn(on))
			words = append(words, w.Binary(ir.Add, w.start(x, row, col), w.BinaryInt(ir.Mul, lane, x.DX)))
		default:
			words = append(words, w.someLane(a.Type, w.vector(x, row, col), on))
		}
	}
	w.module.Fail(w.Builder.Builder, w.base(w.of(v.Args[1]), row), words)
}
