// Package arm64 is the back end for ARMv8.0 with NEON.
//
// An instruction's Op is its whole word but for the registers, which go in the usual fields: Dst at
// bit 0, A at 5, B at 16 and Mask, as a third source, at 10. A load or a store has its data at bit 0,
// and the encoder picks the form that its address needs. X16 and X17 are the encoder's own, and X27
// points at the constant pool. X18 is the system's, X28 is Go's, and X29 stays a frame pointer.
package arm64

import (
	"github.com/clove-cl/clove/internal/codegen/legal"
	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

const (
	scratch  = 16
	status   = 17
	poolBase = 27
	anchor   = 29
	link     = 30
	sp       = 31
	zr       = 31
)

// New returns the back end. With dot it uses the dot products of ARMv8.2.
func New(dot bool) *mach.Backend {
	s := &selector{}
	b := &mach.Backend{
		Legal: legal.Target{VectorBytes: 16, Has: has},
		Machine: mach.Machine{
			Regs:  mach.RegSet{1<<poolBase - 1<<19 | 0xffff, 0xffffffff},
			Args:  []mach.PReg{0, 1, 2, 3, 4, 5},
			Sizes: [...]int{8, 16, 2},
			Swap:  swap,
		},
		Rules:   s,
		Encoder: func(a *mach.Assembler) mach.Encoder { return &encoder{a} },
	}
	s.Selector = &b.Selector
	if dot {
		b.Legal.Dot = ir.DotS
		b.Legal.Has = func(v *ir.Value) bool { return has(v) || (v.Op == ir.DotS || v.Op == ir.DotU) && v.Type.IsVector() }
	}
	return b
}

// has says what the selector takes.
func has(v *ir.Value) bool {
	vector, narrow := v.Type.IsVector(), v.Type.Bits() == 32
	switch v.Op {
	case ir.Rsqrt, legal.RsqrtEstimate, ir.FMin, ir.FMax, ir.RemS, ir.RemU, ir.Gather, ir.Scatter, ir.DotS, ir.DotU, ir.DotUS:
		return false
	case ir.Load, ir.Store:
		return legal.MaskOf(v) == nil
	case ir.Atomic:
		return atomicOps[v.Imm] != 0
	case ir.Rotl:
		return v.Args[1].Op == ir.Const
	case ir.DivS, ir.DivU, ir.Ctz, ir.Ne, ir.FNe:
		return !vector
	case ir.MinS, ir.MinU, ir.MaxS, ir.MaxU:
		return vector && narrow
	case ir.Abs:
		return vector
	case ir.MulHiS, ir.MulHiU:
		return vector == narrow
	case ir.Mul, ir.Clz:
		return !vector || narrow
	case ir.SToF, ir.UToF:
		return !vector || v.Args[0].Type.Bits() <= v.Type.Bits() // two steps would round twice
	}
	return true
}

// swap knows the three bitwise selections, which differ in the operand that they overwrite.
func swap(in *mach.Inst, i, j int) bool {
	other := either(j == mach.A, vBif, vBsl)
	if i != mach.Tied || in.Op != vBit && in.Op != other {
		return false
	}
	in.Op ^= vBit ^ other
	return true
}

func either(cond bool, yes, no uint32) uint32 {
	if cond {
		return yes
	}
	return no
}
