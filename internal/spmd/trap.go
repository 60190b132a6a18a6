package spmd

import (
	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/ir"
)

func (w *widener) trap(v *ir.Value) {
	failing := func() wide { return w.narrow(w.of(v.Args[0]), false) }
	if len(v.Args) == 1 {
		w.EmitLike(v, ir.Void, w.anyOn(failing()))
		return
	}
	w.when(w.mayFail(v.Args[0], failing), func() {
		w.Block.Cold = true
		mask := failing()
		w.build(vectors(w.gang.Rows > 1), func(row, col int) *ir.Value {
			on := w.vector(mask, row, col)
			w.when(w.anyOf([]*ir.Value{on}), func() { w.fail(v, row, col, on) })
			return nil
		})
	})
}

// fail logs the words of a trap for one of the lanes of a part.
func (w *widener) fail(v *ir.Value, row, col int, on *ir.Value) {
	var words []*ir.Value
	for _, a := range v.Args[2:] {
		switch x := w.of(a); {
		case x.isFlat():
			words = append(words, w.base(x, row))
		case w.gang.Lanes == 1:
			words = append(words, w.vector(x, row, col))
		case x.isAffine():
			lane := w.Emit(ir.ZExt, ir.I64, w.Emit(ir.Ctz, ir.I32, w.Emit(ir.MaskBits, ir.I32, on)))
			words = append(words, w.Binary(ir.Add, w.start(x, row, col), w.BinaryInt(ir.Mul, lane, x.dx)))
		default:
			words = append(words, w.someLane(a.Type, w.vector(x, row, col), on))
		}
	}
	check.Fail(w.Builder, w.base(w.of(v.Args[1]), row), words)
}

// mayFail is true at least where cond is in a lane that is on. The usual one asks whether an affine
// offset has reached a limit, and the gang's two extremes tell that without a vector.
func (w *widener) mayFail(cond *ir.Value, failing func() wide) *ir.Value {
	if x := w.of(cond); x.isUniform() {
		return x.parts[0]
	}
	if cond.Op != ir.LeU && cond.Op != ir.LtU || !w.isFull() {
		return w.anyOn(failing())
	}
	limit, x := w.of(cond.Args[0]), w.of(cond.Args[1])
	if !limit.isUniform() || !x.isAffine() || !x.isTame() || w.shapes.margin(x.shape) >= 1<<(cond.Args[1].Type.Bits()-2) {
		return w.anyOn(failing())
	}
	across, down := w.gang.span(x.shape), x.dy*int64(w.gang.Rows-1)
	return w.fold(ir.Or, w.build(x.shape, func(row, _ int) *ir.Value {
		low, high := w.advance(x.parts[row], min(across, 0)+min(down, 0)), w.advance(x.parts[row], max(across, 0)+max(down, 0))
		return w.Binary(ir.Or, w.Binary(cond.Op, limit.parts[0], high), w.Binary(ir.LtU, high, low))
	}).parts)
}
