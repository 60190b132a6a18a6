package spmd

import (
	"github.com/clove-cl/clove/internal/ir"
)

// Threads that count into the same global memory spend their time passing its cache lines around.
// Where a kernel only ever adds to a buffer and never looks at the result, nothing can tell when the
// additions happen. Each thread then sums them in a table of its own, and applies that when an
// entry is needed for another address, and at the end of its slice.

const (
	tallyEntries    = 2048
	tallyEntryBytes = 16      // an address, odd if there is none, and a sum
	minTalliedItems = 1 << 16 // a smaller launch does not repay clearing the table
)

// tally is that table.
type tally struct {
	offset int
	t      ir.Type
	params []bool // whose additions go through it
}

func rootOf(p *ir.Value) *ir.Value {
	for p.Op == ir.PtrAdd {
		p = p.Args[0]
	}
	return p
}

// findTally looks for parameters whose only use is to be added to.
func (u *unit) findTally(kernel *ir.Func) {
	isAddition := func(v *ir.Value) bool {
		return v.Op == ir.Atomic && ir.AtomicOp(v.Imm) == ir.AtomicAdd && v.Space == ir.Global
	}
	items := float64(u.Spec.Global[0]) * float64(u.Spec.Global[1]) * float64(u.Spec.Global[2])
	if items < minTalliedItems || !anyValue(kernel, isAddition) {
		return
	}
	used, spoiled := usedValues(kernel), make([]bool, len(kernel.Params))
	t := &tally{params: make([]bool, len(kernel.Params))}
	eachValue(kernel, func(v *ir.Value) {
		for i, a := range v.Args {
			root := rootOf(a)
			switch {
			case root.Op != ir.Param || v.Op == ir.PtrAdd:
			case i == 0 && isAddition(v) && !used[v.ID] && kernel.Params[root.Imm].NoAlias && (t.t == ir.Void || t.t == v.Type):
				t.t, t.params[root.Imm] = v.Type, true
			default:
				spoiled[root.Imm] = true
			}
		}
	})
	for i := range spoiled {
		if t.params[i] = t.params[i] && !spoiled[i]; t.params[i] {
			u.tally = t
		}
	}
	if u.tally != nil {
		t.offset = u.reserve(tallyEntries*tallyEntryBytes, 0)
	}
}

// isTallied reports whether an atomic operation goes through the table.
func (w *widener) isTallied(v *ir.Value) bool {
	root, t := rootOf(v.Args[0]), w.unit.tally
	return t != nil && w.shapes.inputs != nil && root.Op == ir.Param && int(root.Imm) < len(t.params) && t.params[root.Imm]
}

func (t *tally) entry(b *ir.Builder, scratch, index *ir.Value) (address, sum *ir.Value) {
	address = b.Offset(b.Emit(ir.PtrAdd, ir.Ptr, scratch, b.BinaryInt(ir.Mul, index, tallyEntryBytes)), int64(t.offset))
	return address, b.Offset(address, int64(ir.Ptr.Size()))
}

// add puts an addition in the table. The first for an address goes to memory, so that a bad one
// faults at its own line.
func (t *tally) add(b *ir.Builder, scratch, p, amount *ir.Value) {
	index := b.BinaryInt(ir.And, b.BinaryInt(ir.ShrU, b.Emit(ir.Bitcast, ir.I64, p), int64(log2(t.t.Size()))), tallyEntries-1)
	address, sum := t.entry(b, scratch, index)
	held := b.Binary(ir.Eq, b.Load(ir.Ptr, ir.Private, address), p)
	choose(b, held, func() {
		b.Store(ir.Private, sum, b.Binary(ir.Add, b.Load(t.t, ir.Private, sum), amount))
	}, func() {
		b.Block.Cold = true
		t.apply(b, address, sum)
		t.addNow(b, p, amount)
		b.Store(ir.Private, address, p)
		b.Store(ir.Private, sum, b.Int(t.t, 0))
	})
}

func (t *tally) addNow(b *ir.Builder, p, amount *ir.Value) {
	v := b.EmitImm(ir.Atomic, t.t, uint64(ir.AtomicAdd), p, amount)
	v.Space, v.Align = ir.Global, uint16(t.t.Size())
}

func (t *tally) apply(b *ir.Builder, address, sum *ir.Value) {
	amount := b.Load(t.t, ir.Private, sum)
	choose(b, b.BinaryInt(ir.Ne, amount, 0), func() { t.addNow(b, b.Load(ir.Ptr, ir.Private, address), amount) }, nil)
}

// withTally runs body between clearing the table, if there is one, and applying it.
func (e *entry) withTally(body func()) {
	t := e.unit.tally
	if t == nil {
		body()
		return
	}
	all := stretch{e.constant(0), e.constant(tallyEntries)}
	e.loop(all, 1, func(i *ir.Value) {
		address, sum := t.entry(e.Builder, e.memory, i)
		e.Store(ir.Private, address, e.Const(ir.Ptr, 1))
		e.Store(ir.Private, sum, e.Int(t.t, 0))
	})
	body()
	e.loop(all, 1, func(i *ir.Value) {
		address, sum := t.entry(e.Builder, e.memory, i)
		t.apply(e.Builder, address, sum)
	})
}
