package arm64

import (
	"slices"

	"github.com/clove-cl/clove/internal/codegen/legal"
	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

// lane is the field that names lane i of a t.
func lane(t ir.Type, i int) uint32 { return uint32((2*i+1)*t.Elem().Size()) << 16 }

func (s *selector) rearrange(v *ir.Value) mach.Inst {
	t, x := v.Type, v.Args[0]
	switch v.Op {
	case ir.Splat:
		return s.splat(t, x)
	case ir.Build:
		in := s.splat(t, x)
		for i, x := range v.Args[1:] {
			sofar := s.Make(t, in)
			r, general := s.element(x)
			in = into(sofar, inst(either(general, vInsReg, vIns)|lane(t, i+1), r))
		}
		return in
	case legal.High:
		return s.on(vDup|lane(ir.I64, 1), x)
	case legal.Concat:
		if y := v.Args[1]; x.Op == ir.Trunc && y.Op == ir.Trunc {
			return s.on(vUzp1, x.Args[0], y.Args[0])
		}
		return s.on(vZip1|wide, v.Args...)
	case ir.Shuffle:
		return s.shuffle(s.Reg(x), s.Reg(v.Args[1]), mach.WordPattern(t, v.Aux.([]int)))
	case ir.Permute:
		return s.permute(t, x, v.Args[1])
	}
	panic(mach.Unsupported(v))
}

// element returns a register with the scalar x, and whether it is a general one, which it avoids.
func (s *selector) element(x *ir.Value) (r mach.Reg, general bool) {
	if s.Movable(x) {
		return s.Make(ir.F64, s.access(opLdr, mach.Vector, x)), false
	}
	return s.Reg(x), mach.IsGeneral(x.Type)
}

func (s *selector) splat(t ir.Type, x *ir.Value) mach.Inst {
	r, general := s.element(x)
	return inst(either(general, vDupReg, vDup)|lane(t, 0), r)
}

func (s *selector) permute(t ir.Type, x, index *ir.Value) mach.Inst {
	words, size, i := ir.I32.Vec(4), t.Elem().Size(), s.Reg(index)
	if size == 8 {
		i = s.step(vZip1, i, i)
	}
	first := s.step(vMul, s.step(vAnd, i, s.Const(words, uint64(t.Lanes()-1))), s.Const(words, uint64(size)*0x01010101))
	return inst(vTbl, s.Reg(x), s.step(vAdd, first, s.BytePattern(t, func(i int) int { return i % size })))
}

var fixedShuffles = [...]struct {
	op    uint32
	words [4]int
}{
	{vZip1, [4]int{0, 4, 1, 5}}, {vZip1 | vSecond, [4]int{2, 6, 3, 7}},
	{vUzp1, [4]int{0, 2, 4, 6}}, {vUzp1 | vSecond, [4]int{1, 3, 5, 7}},
	{vTrn1, [4]int{0, 4, 2, 6}}, {vTrn1 | vSecond, [4]int{1, 5, 3, 7}},
	{vZip1 | wide, [4]int{0, 1, 4, 5}}, {vZip1 | wide | vSecond, [4]int{2, 3, 6, 7}},
	{vExt, [4]int{0, 1, 2, 3}}, {vExt | 4<<11, [4]int{1, 2, 3, 4}}, {vExt | 8<<11, [4]int{2, 3, 4, 5}}, {vExt | 12<<11, [4]int{3, 4, 5, 6}},
}

func (s *selector) shuffle(a, b mach.Reg, p mach.Pattern) mach.Inst {
	sources := [2]mach.Reg{a, b}
	for _, fixed := range fixedShuffles {
		for choice := range 4 {
			first, second := choice&1, choice>>1
			if p.Each(func(i int) int { return fixed.words[i]%4 + 4*[2]int{first, second}[fixed.words[i]/4] }) {
				return inst(fixed.op, sources[first], sources[second])
			}
		}
	}
	last := slices.Max(p)
	if p.Each(func(int) int { return last }) {
		return inst(vDup|lane(ir.I32, last%4), sources[last/4])
	}
	if p.Each(func(i int) int { return last&4 | i ^ 1 }) {
		return inst(vRev64, sources[last/4])
	}
	// A lookup gives zero, or with tbx leaves the byte alone, for an index out of range.
	lookup := func(op uint32, side int) mach.Inst {
		return inst(op, sources[side], s.BytePattern(ir.I32, func(i int) int { return 4*(p[i/4]-4*side) + i%4 }))
	}
	in := lookup(vTbl, last/4)
	if last >= 4 && slices.ContainsFunc(p, func(from int) bool { return from >= 0 && from < 4 }) {
		in = into(s.Make(ir.F64, in), lookup(vTbx, 0))
	}
	return in
}
