package loopvec

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// Trip is one trip of a separable loop, as a function. One call stands for a vector of trips, which the
// caller of this package must see to. They read their sequences from a buffer, and leave there the terms
// of their sums.
type Trip struct {
	*ir.Func
	Args  []*ir.Value // for its parameters, on the first of those trips
	Steps []int64     // by which each grows from trip to trip

	loop        *Separable
	lanes       int
	bufferParam *ir.Value
	buffered    []*ir.Value // the sequences that are no counters
	slots       int         // in the buffer; each has a value for every lane

	values map[*ir.Value][]*ir.Value // what each has become; for a sum, the terms of all its steps so far
	phis   map[*ir.Value][]ir.Var
}

// slotBytes is the room for a value.
const slotBytes = 8

// Outline writes a trip into f, which has the parameters of the loop's function. It changes nothing else.
func (s *Separable) Outline(f *ir.Func, lanes int) *Trip {
	t := &Trip{Func: f, loop: s, lanes: lanes, values: map[*ir.Value][]*ir.Value{}, phis: map[*ir.Value][]ir.Var{}}
	for _, p := range f.Params { // until they are used
		t.Args, t.Steps = append(t.Args, s.Block.Func.Undef(p.Value.Type)), append(t.Steps, 0)
	}
	lane, buffer := t.pass(s.Block.Func.Int(ir.I64, 0), 1), t.pass(s.Block.Func.Undef(ir.Ptr), 0)
	t.bufferParam = buffer
	b := ir.NewBuilder(f.Entry())
	for _, phi := range s.sequences {
		if step, counts := analysis.ConstantStride(s.loop, phi); counts {
			t.values[phi] = []*ir.Value{t.pass(phi, step)}
		} else {
			t.values[phi] = []*ir.Value{t.load(b, phi.Type, buffer, len(t.buffered), lane)}
			t.buffered = append(t.buffered, phi)
		}
	}
	for _, own := range s.sums {
		for _, step := range own.steps {
			t.values[own.phi] = append(t.values[own.phi], nothing(f, step)...)
		}
	}
	t.copyBlocks(b)
	t.slots = len(t.buffered)
	for _, own := range s.sums {
		for _, term := range t.use(own.phi.Args[s.back]) {
			t.store(b, term, buffer, t.slots, lane)
			t.slots++
		}
	}
	b.Block.ReturnWith()
	f.BuildSSA()
	return t
}

// BufferBytes is the size of the buffer.
func (t *Trip) BufferBytes() int { return t.slots * t.lanes * slotBytes }

// Scalars counts the operations that stay with the caller, for each trip.
func (t *Trip) Scalars() int { return t.slots + len(t.buffered) }

// Call puts the loop in front that calls t.
func (t *Trip) Call(buffer func(*ir.Builder) *ir.Value) {
	s := t.loop
	s.runAhead(t.lanes, func(b *ir.Builder, copies map[*ir.Value]*ir.Value) {
		start, args := buffer(b), renamed(copies, t.Args...)
		args[t.bufferParam.Imm] = start
		for lane := range int64(t.lanes) {
			if lane > 0 {
				s.goRound(s.sequences, copies)
			}
			for slot, phi := range t.buffered {
				t.store(b, copies[phi], start, slot, b.Int(ir.I64, lane))
			}
			emit(b, s.stepping, copies)
		}
		b.Emit(ir.Call, ir.Void, args...).Aux = t.Func
		first := len(t.buffered)
		for _, own := range s.sums {
			total, slot := copies[own.phi], first
			for lane := range int64(t.lanes) {
				slot = first
				for _, step := range own.steps {
					operands := make([]*ir.Value, len(step.Args))
					for i, x := range step.Args {
						if operands[i] = total; s.sumOf[x] == nil {
							operands[i] = t.load(b, x.Type, start, slot, b.Int(ir.I64, lane))
							slot++
						}
					}
					total = b.EmitLike(step, step.Type, operands...)
				}
			}
			copies[own.phi.Args[s.back]], first = total, slot
		}
	})
}

// pass adds a parameter for a value of the loop's function.
func (t *Trip) pass(v *ir.Value, step int64) *ir.Value {
	t.Args, t.Steps = append(t.Args, v), append(t.Steps, step)
	return t.AddParam("", v.Type)
}

// use gives what v has become.
func (t *Trip) use(v *ir.Value) []*ir.Value {
	switch {
	case t.values[v] != nil:
	case v.Op == ir.Param:
		t.values[v], t.Args[v.Imm] = []*ir.Value{t.Params[v.Imm].Value}, v
	case v.Op.IsLeaf():
		t.values[v] = []*ir.Value{t.Import(v)}
	case v.Op == ir.PtrAdd: // so that the function knows which object it points into
		t.values[v] = []*ir.Value{ir.NewBuilder(t.Entry()).EmitLike(v, v.Type, t.useAll(v.Args)...)}
	default:
		t.values[v] = []*ir.Value{t.pass(v, 0)}
	}
	return t.values[v]
}

func (t *Trip) useAll(values []*ir.Value) (all []*ir.Value) {
	for _, v := range values {
		all = append(all, t.use(v)...)
	}
	return all
}

// copyBlocks leaves b at the end of the latch.
func (t *Trip) copyBlocks(b *ir.Builder) {
	s, copies := t.loop, map[*ir.Block]*ir.Block{}
	for _, block := range s.loop.Blocks {
		copies[block] = t.NewBlock()
		copies[block].Pos, copies[block].Cold = block.Pos, block.Cold
	}
	b.Block.JumpTo(copies[s.Block])
	for _, block := range s.loop.Blocks {
		b.Block = copies[block]
		for _, v := range block.Values {
			if v.Op != ir.Phi || block != s.Block {
				t.values[v] = t.copyValue(b, v)
			}
		}
		if block == s.latch {
			return
		}
		for _, next := range block.Succs {
			for _, phi := range next.Phis() {
				for i, x := range t.use(phi.Args[next.PredIndex(block)]) {
					if i == len(t.phis[phi]) {
						t.phis[phi] = append(t.phis[phi], t.NewVar(x.Type))
					}
					b.Set(t.phis[phi][i], x)
				}
			}
		}
		if block.Exit == ir.Jump {
			b.Block.JumpTo(copies[block.Succs[0]])
		} else {
			b.Block.BranchTo(t.use(block.Args[0])[0], copies[block.Succs[0]], copies[block.Succs[1]])
		}
	}
}

func (t *Trip) copyValue(b *ir.Builder, v *ir.Value) (copies []*ir.Value) {
	own := t.loop.sumOf[v]
	switch {
	case v.Op == ir.Phi:
		for _, x := range t.phis[v] {
			copies = append(copies, b.Get(x))
		}
	case own == nil:
		copies = append(copies, b.EmitLike(v, v.Type, t.useAll(v.Args)...))
	case v.Op == ir.Select:
		for i, x := range t.use(v.Args[1]) {
			copies = append(copies, b.Select(t.use(v.Args[0])[0], x, t.use(v.Args[2])[i]))
		}
	default: // a step, whose terms follow those of the steps before it
		at, first := slices.IndexFunc(v.Args, func(x *ir.Value) bool { return t.loop.sumOf[x] != nil }), 0
		for _, step := range own.steps[:slices.Index(own.steps, v)] {
			first += len(step.Args) - 1
		}
		copies = slices.Clone(t.use(v.Args[at]))
		copy(copies[first:], t.useAll(slices.Delete(slices.Clone(v.Args), at, at+1)))
	}
	return copies
}

func (t *Trip) place(b *ir.Builder, of ir.Type, buffer *ir.Value, slot int, lane *ir.Value) *ir.Value {
	return b.Offset(b.Emit(ir.PtrAdd, ir.Ptr, buffer, b.BinaryInt(ir.Mul, lane, int64(of.Size()))), int64(slot*t.lanes*slotBytes))
}

func (t *Trip) store(b *ir.Builder, v, buffer *ir.Value, slot int, lane *ir.Value) {
	if v.Type == ir.I1 {
		v = b.Emit(ir.ZExt, ir.I32, v)
	}
	b.Store(ir.Private, t.place(b, v.Type, buffer, slot, lane), v)
}

func (t *Trip) load(b *ir.Builder, of ir.Type, buffer *ir.Value, slot int, lane *ir.Value) *ir.Value {
	if of == ir.I1 {
		return b.BinaryInt(ir.Ne, t.load(b, ir.I32, buffer, slot, lane), 0)
	}
	return b.Load(of, ir.Private, t.place(b, of, buffer, slot, lane))
}
