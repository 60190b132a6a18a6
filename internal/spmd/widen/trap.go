package widen

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/plan"
)

// some is true if the condition of a Some or a Trap is, for a lane that is on.
func (w *widener) some(v *ir.Value) *ir.Value {
	cond := v.Args[0]
	exactly := func() *ir.Value { return w.anyOn(w.narrow(w.of(cond), false)) }
	switch {
	case w.plan.Of(cond).IsUniform():
		return w.of(cond).parts[0]
	case w.plan.Method[v.ID] != plan.ByExtremes:
		return exactly()
	case w.isFull():
		return w.mayReachLimit(cond)
	}
	// The extremes may be those of lanes that are off.
	result := w.NewVar(ir.I1)
	w.Set(result, w.Const(ir.I1, 0))
	w.When(w.mayReachLimit(cond), func() { w.Set(result, exactly()) })
	return w.Get(result)
}

func (w *widener) trap(v *ir.Value) {
	cond := w.of(v.Args[0])
	if len(v.Args) == 1 {
		w.EmitLike(v, ir.Void, w.anyOn(w.narrow(cond, false)))
		return
	}
	failed, passed := w.NewBlock(), w.NewBlock()
	failed.Cold, passed.Cold = true, w.Block.Cold
	some := w.some(v)
	w.Block.BranchTo(some, failed, passed)
	w.Block = failed
	// The parts take turns until one has a lane that fails. If the test was exact, the last need not look.
	exact, left := w.plan.Method[v.ID] != plan.ByExtremes, w.gang.Parts()
	var failing wide
	if cond.IsUniform() { // it is known here, and need not be kept for this
		failing = w.spelled(w.mask)
	} else {
		failing = w.narrow(cond, false)
	}
	if exact && cond.IsUniform() && w.isFull() {
		left = 1
	}
	w.eachPart(w.everyPart(), func(row, col int) {
		if left--; left < 0 {
			return
		}
		on, next := w.vector(failing, row, col), passed
		if w.Block.Cold = true; left > 0 || !exact {
			if left > 0 {
				next = w.NewBlock()
			}
			found := w.NewBlock()
			found.Cold = true
			w.Block.BranchTo(w.anyOf([]*ir.Value{on}), found, next)
			w.Block = found
		}
		w.fail(v, row, col, on)
		w.Block = next
	})
	w.Block = passed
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
	end := w.module.failureOf(w.Func, len(v.Args)-2)
	w.Set(end.log, w.base(w.of(v.Args[1]), row))
	for i, a := range v.Args[2:] {
		var word *ir.Value
		switch x := w.of(a); {
		case a.Op == ir.Undef:
			continue
		case x.IsFlat():
			word = w.base(x, row)
		case w.gang.Lanes == 1:
			word = w.vector(x, row, col)
		case x.IsAffine():
			lane := w.firstOn(on)
			if a.Type != ir.I32 {
				lane = w.Emit(ir.ZExt, a.Type, lane)
			}
			word = w.Binary(ir.Add, w.start(x, row, col), w.BinaryInt(ir.Mul, lane, x.DX))
		default:
			word = w.someLane(a.Type, w.vector(x, row, col), on)
		}
		if a.Type != ir.I64 {
			word = w.Emit(ir.ZExt, ir.I64, word)
		}
		w.Set(end.words[i], word)
	}
	w.Block.JumpTo(end.block)
}

// failure is the block that all of a function's traps with words end in. It leads nowhere, so its
// stores are in no loop.
type failure struct {
	block *ir.Block
	log   ir.Var
	words []ir.Var
}

func (m *module) failureOf(f *ir.Func, words int) *failure {
	if end := m.failures[f]; end != nil {
		return end
	}
	end := &failure{block: f.NewBlock(), log: f.NewVar(ir.Ptr)}
	b := ir.NewBuilder(end.block)
	logged, results := make([]*ir.Value, words), make([]*ir.Value, len(f.Results))
	for i := range logged {
		end.words = append(end.words, f.NewVar(ir.I64))
		logged[i] = b.Get(end.words[i])
	}
	m.Fail(b, b.Get(end.log), logged)
	for i, t := range f.Results {
		results[i] = f.Undef(t)
	}
	b.Block.ReturnWith(results...)
	m.failures[f] = end
	return end
}
