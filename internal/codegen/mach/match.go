package mach

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/codegen/legal"
	"github.com/clove-cl/clove/internal/ir"
)

// On every target a scalar integer lives in a general register: a truth value as 0 or 1, and an I32
// with anything in the upper half. A scalar float lives in the lowest lane of a vector register.

// IsGeneral reports whether a t lives in a general register.
func IsGeneral(t ir.Type) bool { return !t.IsVector() && !t.IsFloat() }

// shape is the kind of register that holds a t, or half of one that is too wide.
func (s *Selector) shape(t ir.Type) (class Class, size int) {
	switch {
	case legal.IsMask(t):
		return Predicate, 2
	case IsGeneral(t):
		return General, 8
	}
	return Vector, min(max(16, t.Size()), s.vectorBytes)
}

// alias returns the value whose register holds v as well, or nil.
func alias(v *ir.Value) *ir.Value {
	if len(v.Args) != 1 {
		return nil
	}
	x, same := v.Args[0], false
	switch v.Op {
	case legal.Low:
		same = true
	case ir.Bitcast:
		same = IsGeneral(v.Type) == IsGeneral(x.Type)
	case ir.Trunc:
		same = IsGeneral(v.Type)
	case ir.ZExt:
		same = IsGeneral(v.Type) && clearsUpperHalf(x)
	case ir.Extract:
		same = v.Imm == 0 && v.Type.IsFloat()
	}
	if same {
		return x
	}
	return nil
}

// clearsUpperHalf reports whether the scalar x is sure to come from a 32-bit instruction.
func clearsUpperHalf(x *ir.Value) bool {
	switch x.Op {
	case ir.Load, ir.Select, ir.MaskBits:
		return true
	}
	return x.Type == ir.I1 || x.Op >= ir.Add && x.Op <= ir.Popcount
}

// Uses counts v's uses.
func (s *Selector) Uses(v *ir.Value) int {
	if int(v.ID) >= len(s.values) {
		return 0
	}
	return int(s.values[v.ID].uses)
}

// Extracts counts the lanes that are taken out of v.
func (s *Selector) Extracts(v *ir.Value) int { return int(s.values[v.ID].extracts) }

// Near reports whether v is computed about as often as the value being selected, so that computing
// it again there is no loss.
func (s *Selector) Near(v *ir.Value) bool {
	return v.Block == s.block || v.Block != nil && s.loops.Of(v.Block) == s.loops.Of(s.block)
}

// Owns reports whether v has one use and is in the block being selected.
func (s *Selector) Owns(v *ir.Value) bool { return v.Block == s.block && s.Uses(v) == 1 }

// Movable reports whether v is a load without a mask that its one user may do instead.
func (s *Selector) Movable(v *ir.Value) bool { return len(v.Args) == 1 && s.ownsLoad(v) }

func (s *Selector) ownsLoad(v *ir.Value) bool { return s.Owns(v) && s.loadsSameHere(v) }

// loadsSameHere reports whether v is a load that may be done at the value being selected instead.
func (s *Selector) loadsSameHere(v *ir.Value) bool {
	return v.Op == ir.Load && v.Block == s.block && v.Flags&ir.Volatile == 0 && s.values[v.ID].effects == s.effects
}

// Reloadable reports whether v is a load without a mask that each user may do a part of instead.
func (s *Selector) Reloadable(v *ir.Value) bool {
	return len(v.Args) == 1 && s.loadsSameHere(v)
}

// ExtendsLoad reports whether v is a SignExtend that may do its operand's load, masked or not.
func (s *Selector) ExtendsLoad(v *ir.Value) bool {
	return v.Op == legal.SignExtend && s.ownsLoad(v.Args[0]) && legal.Stored(v.Args[0]).Bits() == int(v.Imm)
}

// Repeatable reports whether the truth value v is a test that had better be done again where it is
// used than kept in a register, though that keeps its operands alive.
func (s *Selector) Repeatable(v *ir.Value) bool {
	isTest := v.Op.IsCompare() || v.Op == ir.Any || v.Op == ir.All
	hasOneOperand := isTest && (len(v.Args) == 1 || v.Args[0].Op == ir.Const || v.Args[1].Op == ir.Const)
	isDetour := s.block.Cold && len(s.block.Preds) == 1 && s.block.Preds[0] == v.Block
	isCheap := s.Near(v) && (s.Uses(v) == 1 || hasOneOperand)
	return isTest && (v.Block == s.block || isCheap || isDetour)
}

// Unsupported is what to panic with at a value that no rule is for.
func Unsupported(v *ir.Value) string {
	name := "an operation of legal code"
	if v.Op < ir.NumOps {
		name = v.Op.String()
	}
	return "no instruction for " + name + " of " + v.Type.String()
}

// DotAndSum matches v to a dot product and what it is added to, which may be zero. Otherwise they are nil.
func (s *Selector) DotAndSum(v *ir.Value) (dot, sum *ir.Value) {
	if v.Op.IsDot() {
		return v, s.IR.Const(v.Type, 0)
	}
	for i, x := range v.Args {
		if v.Op == ir.Add && x.Op.IsDot() && s.Owns(x) {
			return x, v.Args[1-i]
		}
	}
	return nil, nil
}

// AndNot matches ^x & y.
func (s *Selector) AndNot(v *ir.Value) (x, y *ir.Value, ok bool) {
	for i, a := range v.Args {
		if x = legal.Negated(a); v.Op == ir.And && x != nil && s.Near(a) {
			return x, v.Args[1-i], true
		}
	}
	return nil, nil, false
}

// Scaled splits x into index<<scale, for a scale that an address can have.
func (s *Selector) Scaled(x *ir.Value) (index *ir.Value, scale uint8) {
	if (x.Op == ir.Shl || x.Op == ir.Mul) && x.Args[1].Op == ir.Const && s.Near(x) {
		n := x.Args[1].Imm
		if x.Op == ir.Mul && bits.OnesCount64(n) == 1 {
			n = uint64(bits.TrailingZeros64(n))
		} else if x.Op == ir.Mul {
			return x, 0
		}
		if n <= 3 {
			return x.Args[0], uint8(n)
		}
	}
	return x, 0
}

// Displace moves the constant terms of the 64-bit sum x, times 1<<scale, into in's displacement.
func (s *Selector) Displace(in *Inst, x *ir.Value, scale uint8) *ir.Value {
	for (x.Op == ir.PtrAdd || x.Op == ir.Add) && x.Args[1].Op == ir.Const {
		disp := int64(in.Disp) + x.Args[1].Int()<<scale
		if disp != int64(int32(disp)) {
			break
		}
		in.Disp, x = int32(disp), x.Args[0]
	}
	return x
}
