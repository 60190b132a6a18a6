package amd64

import (
	"slices"

	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

type pattern = mach.Pattern

// fieldsOf finds an immediate with a field of that many bits for each of the groups of words, given
// each word's group and where it would come from for each value of the field.
func fieldsOf(p pattern, width int, group func(i int) int, from func(i, field int) int) (imm int, ok bool) {
	for g := range 8 / width {
		field := 0
		for !p.Each(func(i int) int {
			if group(i) == g {
				return from(i, field)
			}
			return p[i]
		}) {
			if field++; field == 1<<width {
				return 0, false
			}
		}
		imm |= field << (g * width)
	}
	return imm, true
}

// withinLanes matches vshufps, and vpshufd if second is 0: it is where the upper two words of each four come from.
func withinLanes(p pattern, second int) (imm int, ok bool) {
	return fieldsOf(p, 2, func(i int) int { return i % 4 }, func(i, field int) int { return i&^3 + field + i/2%2*second })
}

func (s *selector) indices(p pattern) mach.Reg {
	words := make([]uint64, len(p))
	for i, from := range p {
		words[i] = uint64(max(from, 0))
	}
	return s.Reg(s.IR.ConstVec(ir.I32.Vec(len(p)), words))
}

// shuffle returns the last instruction of a shuffle of two t.
func (s *selector) shuffle(t ir.Type, a, b mach.Reg, pick []int) mach.Inst {
	p := mach.WordPattern(t, pick)
	n := len(p)
	t = ir.I32.Vec(n)
	switch {
	case slices.Max(p) < n:
		return s.shuffleOne(t, a, p)
	case a == b || !slices.ContainsFunc(p, func(from int) bool { return from >= 0 && from < n }):
		return s.shuffleOne(t, b, p.Mapped(func(_, from int) int { return from % n }))
	}
	if in, ok := s.fixedShuffle(t, a, b, p); ok {
		return in
	}
	if in, ok := s.fixedShuffle(t, b, a, p.Mapped(func(_, from int) int { return from ^ n })); ok {
		return in
	}
	if !s.avx512 {
		return s.shuffleInSteps(t, a, b, p)
	}
	in := regs(vpermt2d, t, s.indices(p), b, 0)
	in.R[mach.Tied], in.Flags = a, mach.Foldable
	return in
}

func (s *selector) shuffleOne(t ir.Type, x mach.Reg, p pattern) mach.Inst {
	if p.Each(func(i int) int { return i }) {
		return regs(vmovaps, t, 0, x, 0)
	}
	if imm, ok := withinLanes(p, 0); ok {
		return regs(vpshufd, t, 0, x, imm)
	}
	if p.Each(func(int) int { return 0 }) {
		return regs(vbroadcastss, t, 0, x, 0)
	}
	if imm, ok := fieldsOf(p, 2, func(i int) int { return i / 2 % 4 }, func(i, field int) int { return i&8 + 2*field + i%2 }); ok {
		return regs(vpermq, t, 0, x, imm)
	}
	if in, ok := s.rotation(t, x, x, p, len(p)); ok {
		return in
	}
	return regs(vpermd, t, s.indices(p), x, 0)
}

// rotation matches consecutive words of a and then b, counted modulo wrap.
func (s *selector) rotation(t ir.Type, a, b mach.Reg, p pattern, wrap int) (in mach.Inst, ok bool) {
	for by := 1; by < len(p) && s.avx512; by++ {
		if p.Each(func(i int) int { return (i + by) % wrap }) {
			return regs(valignd, t, b, a, by), true
		}
	}
	return in, false
}

// fixedShuffle matches the instructions that need no vector of indices.
func (s *selector) fixedShuffle(t ir.Type, a, b mach.Reg, p pattern) (mach.Inst, bool) {
	n := len(p)
	if !s.avx512 && p.Each(func(i int) int { return i + p[i]&n }) {
		return blendWords(t, a, b, p), true
	}
	if imm, ok := withinLanes(p, n); ok {
		return regs(vshufps, t, a, b, imm), true
	}
	for upper, op := range [...]opcode{vunpcklps, vunpckhps} {
		if p.Each(func(i int) int { return i&^3 + 2*upper + i/2%2 + i%2*n }) {
			return regs(op, t, a, b, 0), true
		}
	}
	quad := func(i int) int { return i / 4 }
	switch {
	case n == 16:
		if imm, ok := fieldsOf(p, 2, quad, func(i, field int) int { return 4*field + i%4 + i/8*n }); ok {
			return regs(vshufi32x4, t, a, b, imm), true
		}
	case n == 8 && !s.avx512:
		if imm, ok := fieldsOf(p, 4, quad, func(i, field int) int { return 4*field + i%4 }); ok {
			return regs(vperm2i128, t, a, b, imm), true
		}
	}
	return s.rotation(t, a, b, p, 2*n)
}

// blendWords takes each word from b if p does.
func blendWords(t ir.Type, a, b mach.Reg, p pattern) mach.Inst {
	imm := 0
	for i, from := range p {
		imm |= int(bit(from >= len(p))) << i
	}
	return regs(vpblendd, t, a, b, imm)
}

// shuffleInSteps does without a general shuffle of two sources.
func (s *selector) shuffleInSteps(t ir.Type, a, b mach.Reg, p pattern) mach.Inst {
	n := len(p)
	// If one instruction can bring all the words into one register, a second puts them in place.
	gatherings := [...]func(from int) int{
		func(from int) int { return from % n },                        // a blend
		func(from int) int { return from%n&^3 + from%4/2 + from/n*2 }, // even or odd words
		func(from int) int { return from%n&^3 + from%2 + from/n*2 },   // pairs
		func(from int) int { return (from%4 + from/n*4) % n },         // halves
	}
	for _, place := range gatherings {
		first, fits := slices.Repeat(pattern{-1}, n), true
		second := p.Mapped(func(_, from int) int {
			at := place(from)
			fits = fits && (first[at] < 0 || first[at] == from)
			first[at] = from
			return at
		})
		if !fits {
			continue
		}
		if in, ok := s.fixedShuffle(t, a, b, first); ok {
			return s.shuffleOne(t, s.Make(t, in), second)
		}
	}
	for side, x := range [...]*mach.Reg{&a, &b} {
		part := p.Mapped(func(_, from int) int {
			if from/n != side {
				return -1
			}
			return from % n
		})
		if in := s.shuffleOne(t, *x, part); in.Op != vmovaps {
			*x = s.Make(t, in)
		}
	}
	return blendWords(t, a, b, p)
}
