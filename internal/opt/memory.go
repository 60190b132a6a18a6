package opt

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// maxUnrolledMoves is how many loads and stores a copy may become before it is a loop instead.
const maxUnrolledMoves = 32

// ExpandMemory turns every MemCopy and MemZero into loads and stores, and drops ToGeneric, so it
// comes after InferSpaces. It moves at most 32 bits at a time, which is one lane of a machine vector.
//
// Assumes: the two sides of a copy are equal or disjoint (the specification). Alignment only picks the
// width.
func ExpandMemory(f *ir.Func) bool {
	isBulk := func(v *ir.Value) bool { return v.Op == ir.MemCopy || v.Op == ir.MemZero }
	if !f.Has(func(v *ir.Value) bool { return isBulk(v) || v.Op == ir.ToGeneric }) {
		return false
	}
	unit := func(v *ir.Value) ir.Type { return filler(int(alignAt(v.Align, 0)), 4) }
	slices.SortStableFunc(f.Entry().Values, func(v, w *ir.Value) int { // the entry may be split
		return int(truth(w.Op == ir.Alloca)) - int(truth(v.Op == ir.Alloca))
	})
	for _, b := range f.Blocks {
		for i, v := range slices.Backward(b.Values) {
			if isBulk(v) && int(v.Imm) > maxUnrolledMoves*unit(v).Size() {
				moveInLoop(b, i, unit(v))
			}
		}
	}
	f.Rebuild(func(b *ir.Builder, v *ir.Value) bool {
		if v.Op == ir.ToGeneric {
			v.ReplaceWith(v.Args[0])
		}
		for done := 0; isBulk(v) && done < int(v.Imm); {
			t := filler(done|unit(v).Size(), int(v.Imm)-done)
			move(b, v, t, b.Int(ir.I64, int64(done)), done)
			done += t.Size()
		}
		return isBulk(v)
	})
	f.Sweep()
	return true
}

// moveInLoop does the whole units of value i of b in a loop, and leaves it to do the rest.
func moveInLoop(b *ir.Block, i int, unit ir.Type) {
	f, v, size := b.Func, b.Values[i], int64(unit.Size())
	whole := int64(v.Imm) / size * size
	tail, body := b.SplitAt(i), f.NewBlock()
	body.Cold, body.Pos = b.Cold, v.Pos
	b.JumpTo(body)
	build := &ir.Builder{Func: f, Block: body, At: v.Pos}
	offset := build.Emit(ir.Phi, ir.I64, f.Int(ir.I64, 0))
	move(build, v, unit, offset, int(size))
	offset.Args = append(offset.Args, build.BinaryInt(ir.Add, offset, size))
	body.BranchTo(build.BinaryInt(ir.LtS, offset.Args[1], whole), body, tail)
	build.Block = b
	for k, p := range v.Args {
		v.Args[k] = build.Offset(p, whole)
	}
	v.Imm, v.Align = v.Imm-uint64(whole), uint16(size)
}

// move does the part of a MemCopy or MemZero that lies at offset, which is a multiple of step.
func move(b *ir.Builder, v *ir.Value, t ir.Type, offset *ir.Value, step int) {
	x := b.Const(t, 0)
	if v.Op == ir.MemCopy {
		x = loadPart(b, v, t, b.Binary(ir.PtrAdd, v.Args[1], offset), step)
	}
	storePart(b, v, x, b.Binary(ir.PtrAdd, v.Args[0], offset), step)
}

// loadPart reads at p, which is offset bytes into what a Load or MemCopy reads.
func loadPart(b *ir.Builder, whole *ir.Value, t ir.Type, p *ir.Value, offset int) *ir.Value {
	v := b.Load(t, whole.Space, p)
	if from, ok := whole.Aux.(ir.Space); ok {
		v.Space = from
	}
	v.Flags, v.Align = whole.Flags, alignAt(whole.Align, offset)
	return v
}

// storePart writes x at p, which is offset bytes into what an access writes.
func storePart(b *ir.Builder, whole, x, p *ir.Value, offset int) {
	v := b.Store(whole.Space, p, x)
	v.Flags, v.Align = whole.Flags, alignAt(whole.Align, offset)
}

// InferSpaces gives a generic access its real space, and answers an InSpace, where every pointer
// that can reach it came from one space. It goes through a module's functions in order, callers first,
// and passed gathers the spaces that each callee's parameters are given.
//
// Assumes: an offset does not lead from one space into another (the specification).
func InferSpaces(f *ir.Func, passed Spaces) (changed bool) {
	isGeneric := func(v *ir.Value) bool { return v.Op == ir.ToGeneric || v.Op.HasSpace() && v.Space == ir.Generic }
	passes := func(v *ir.Value) bool {
		return v.Op == ir.Call && slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return a.Type == ir.Ptr })
	}
	if !f.Has(isGeneric) && !f.Has(passes) {
		return false
	}
	spaceOf := findSpaces(f, passed)
	infer := func(declared ir.Space, p *ir.Value) ir.Space {
		if declared != ir.Generic {
			return declared
		}
		changed = changed || spaceOf(p) != ir.Generic
		return spaceOf(p)
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.MemCopy {
				v.Aux = infer(v.Aux.(ir.Space), v.Args[1])
			}
			if v.Op.IsAccess() {
				v.Space = infer(v.Space, v.Args[0])
			} else if v.Op == ir.InSpace && infer(ir.Generic, v.Args[0]) != ir.Generic {
				v.ReplaceWith(f.Const(v.Type, truth(spaceOf(v.Args[0]) == v.Space)))
			}
		}
	}
	f.Sweep()
	return changed
}

// Spaces has a bit for each space that a parameter may point into.
type Spaces map[*ir.Value]uint8

// findSpaces grows the set of spaces that each generic pointer may be in, until none grows.
func findSpaces(f *ir.Func, passed Spaces) func(*ir.Value) ir.Space {
	const anywhere = 0xff
	f.Reorder()
	sets := make([]uint8, f.NumValues())
	setOf := func(p *ir.Value) uint8 {
		if set, ok := passed[p]; ok {
			return set
		}
		return choose(p.Op.IsLeaf() && p.Op != ir.Undef && !p.IsInt(0), anywhere, sets[p.ID])
	}
	for grew := true; grew; {
		grew = false
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				var set uint8
				switch {
				case v.Type != ir.Ptr:
				case v.Op == ir.ToGeneric:
					set = 1 << v.Space
				case v.Op == ir.PtrAdd && (!v.Args[0].Op.IsLeaf() || v.Args[0].Op == ir.Param):
					set = setOf(v.Args[0])
				case v.Op == ir.Phi || v.Op == ir.Select:
					for _, a := range v.Args[truth(v.Op == ir.Select):] {
						set |= setOf(a)
					}
				default:
					set = anywhere
				}
				grew, sets[v.ID] = grew || set != sets[v.ID], set
			}
		}
	}
	eachCall(f, func(call *ir.Value, callee *ir.Func) {
		for i, a := range call.Args {
			if a.Type == ir.Ptr {
				passed[callee.Params[i].Value] |= setOf(a)
			}
		}
	})
	return func(p *ir.Value) ir.Space {
		return choose(isPowerOfTwo(uint64(setOf(p))), ir.Space(log2(uint64(setOf(p)))), ir.Generic)
	}
}
