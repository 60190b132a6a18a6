// Package amd64 is the back end for AVX-512 (F, VL, BW, DQ and CD) and for AVX2 (with FMA, BMI2 and F16C).
//
// One selector serves both. With AVX-512 a mask is a k register, in which the bits past a mask of
// four lanes are zero up to the eighth. The encoder picks VEX wherever it can, since that is shorter.
package amd64

import (
	"github.com/clove-cl/clove/internal/codegen/legal"
	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

const (
	rax = iota
	rcx
	rdx
	_
	rsp
	_
	rsi
	rdi
	r8
	r9
)

// New returns the back end. With vnni it uses AVX512_VNNI, or else AVX-VNNI.
func New(avx512, vnni bool) *mach.Backend {
	s := &selector{avx512: avx512, vnni: vnni}
	b := &mach.Backend{
		Legal: legal.Target{VectorBytes: 32, MaskRegs: avx512, SlowMaskedStores: !avx512, OrderedLoads: true, Has: s.has},
		Machine: mach.Machine{
			Regs:    mach.RegSet{0xffff &^ (1 << rsp), 0xffff},
			Scratch: mach.RegSet{1<<rax | 1<<rdx},
			Args:    []mach.PReg{rdi, rsi, rdx, rcx, r8, r9},
			Sizes:   [...]int{8, 32, wholeMask},
			Swap:    swap,
		},
		Rules:   s,
		Encoder: func(a *mach.Assembler) mach.Encoder { return &encoder{a, avx512} },
	}
	s.Selector = &b.Selector
	if vnni {
		b.Legal.Dot = ir.DotUS
	}
	if avx512 {
		b.Legal.VectorBytes, b.Machine.Sizes[mach.Vector] = 64, 64
		b.Machine.Regs[mach.Vector], b.Machine.Regs[mach.Predicate] = 0xffffffff, 0xfe
	}
	return b
}

// has says what the selector takes.
func (s *selector) has(v *ir.Value) bool {
	switch v.Op {
	case ir.Rsqrt:
		return false
	case legal.RsqrtEstimate:
		return s.avx512
	case ir.DotS, ir.DotU, ir.DotUS:
		return s.vnni && v.Op == ir.DotUS && v.Type.IsVector()
	case ir.UToF, ir.FToU:
		return s.avx512
	case ir.Atomic:
		return ir.AtomicOp(v.Imm) == ir.AtomicAdd || ir.AtomicOp(v.Imm) == ir.AtomicXchg
	case ir.Load, ir.Store:
		return s.avx512 || legal.MaskOf(v) == nil || legal.Stored(v).Size() >= 4
	case ir.Gather:
		return legal.Stored(v).Size() >= 4
	case ir.Scatter:
		return s.avx512 && legal.Stored(v).Size() >= 4
	}
	if v.Type.IsVector() {
		return s.hasVector(v)
	}
	switch v.Op {
	case ir.MinS, ir.MinU, ir.MaxS, ir.MaxU, ir.Abs:
		return false
	case ir.MulHiS, ir.MulHiU:
		return v.Type == ir.I64
	case ir.Rotl:
		return v.Args[1].Op == ir.Const
	}
	return true
}

func (s *selector) hasVector(v *ir.Value) bool {
	narrow := v.Type.Bits() == 32
	switch v.Op {
	case ir.DivS, ir.DivU, ir.RemS, ir.RemU, ir.Ctz:
		return false
	case ir.MulHiS, ir.MulHiU:
		return narrow
	case ir.MinS, ir.MinU, ir.MaxS, ir.MaxU, ir.Abs, ir.ShrS, ir.FToS:
		return s.avx512 || narrow
	case ir.SToF:
		return s.avx512 || v.Args[0].Type.Bits() == 32
	case ir.Rotl:
		return s.avx512 || v.Args[1].Op == ir.Const && v.Args[1].Imm%8 == 0
	case ir.Clz, ir.Ne, ir.LeS, ir.LtU, ir.LeU:
		return s.avx512
	}
	return true
}

// mirror is the predicate of the comparison op for its operands the other way round.
func mirror(op opcode, predicate int32) int32 {
	return mirrored[bit(op&familyField == icmp)][predicate]
}

var mirrored = [...][16]int32{
	{fEq: fEq, fLt: fGt, fLe: fGe, fNe: fNe, fNotLt: fNotGt, fNotLe: fNotGe, fGt: fLt, fGe: fLe, fNotGt: fNotLt, fNotGe: fNotLe},
	{iEq: iEq, iLt: iGt, iLe: iGe, iNe: iNe, iGe: iLe, iGt: iLt},
}

// The predicates of vcmpps and vpcmpd. Bit 2 negates them.
const (
	fEq, fLt, fLe, fNe, fNotLt, fNotLe, fNotGe, fNotGt, fGe, fGt = 0, 1, 2, 4, 5, 6, 9, 10, 13, 14
	iEq, iLt, iLe, iNe, iGe, iGt                                 = 0, 1, 2, 4, 5, 6
)

func swap(in *mach.Inst, i, j int) bool {
	// Under a mask, the tied operand is also what the other lanes keep.
	merges := i == mach.Tied && in.R[mach.Mask] != 0 && in.Flags&mach.Zeroing == 0
	if in.R[i] == 0 || in.R[j] == 0 || merges {
		return false
	}
	switch in.Op & familyField {
	case fused:
		in.Op = reformed(in.Op, i, j)
	case ternary:
		in.Imm = swapInputs(in.Imm, mach.B-i, mach.B-j)
	case fcmp, icmp:
		in.Imm = mirror(in.Op, in.Imm)
	case cmov:
		in.Op ^= 1
	case permT2:
		if j == mach.B {
			return false
		}
		in.Op ^= vpermt2d ^ vpermi2d
	default:
		return in.Op&commutes != 0
	}
	return true
}

// reformed is the multiply-add op for the operands in two slots exchanged. The forms 132, 213 and
// 231 are 0x10 apart, and have the addend in A, B and Tied.
func reformed(op opcode, i, j int) opcode {
	forms := [...]opcode{mach.A: 0x90, mach.B: 0xa0, mach.Tied: 0xb0}
	if form := op & 0xf0; form == forms[i] || form == forms[j] {
		return op ^ forms[i] ^ forms[j]
	}
	return op
}

// swapInputs exchanges two inputs of a truth table.
func swapInputs(table int32, p, q int) (swapped int32) {
	for row := range 8 {
		differ := (row>>p ^ row>>q) & 1
		swapped |= table >> (row ^ differ<<p ^ differ<<q) & 1 << row
	}
	return swapped
}
