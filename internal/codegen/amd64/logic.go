package amd64

import (
	"slices"

	"github.com/clove-cl/clove/internal/codegen/legal"
	"github.com/clove-cl/clove/internal/codegen/mach"
	"github.com/clove-cl/clove/internal/ir"
)

func isLogic(v *ir.Value) bool { return v.Op >= ir.And && v.Op <= ir.Xor }

// inputs are the leaves of a tree of logic, as far as vpternlog has room for them.
type inputs struct {
	values [3]*ir.Value
	n      int
	ops    int // inside the tree
}

// addInputs takes in v whole, or as deep as depth allows, and reports whether there was room.
func (s *selector) addInputs(in *inputs, v *ir.Value, depth int) bool {
	switch {
	case v.IsInt(-1) || slices.Contains(in.values[:in.n], v):
		return true
	case depth > 0 && isLogic(v) && s.foldsFreely(v):
		in.ops++
		return s.addInputs(in, v.Args[0], depth-1) && s.addInputs(in, v.Args[1], depth-1)
	case in.n == len(in.values):
		return false
	}
	in.values[in.n] = v
	in.n++
	return true
}

// truthTable evaluates v on all eight rows at once.
func (in *inputs) truthTable(v *ir.Value) int32 {
	if i := slices.Index(in.values[:in.n], v); i >= 0 {
		return [...]int32{0xf0, 0xcc, 0xaa}[i]
	}
	if v.Op == ir.Const {
		return 0xff
	}
	x, y := in.truthTable(v.Args[0]), in.truthTable(v.Args[1])
	return [...]int32{x & y, x | y, x ^ y}[v.Op-ir.And]
}

// logic makes one instruction of v and the logic that feeds it, if there is one.
func (s *selector) logic(v *ir.Value) (in mach.Inst, ok bool) {
	if in, ok := s.byteField(v); ok {
		return in, true
	}
	var best inputs
	const deepest = 3 // levels below each operand; more seldom keep to three inputs
	for depths := 1; s.avx512 && slices.ContainsFunc(v.Args, isLogic) && depths < (deepest+1)*(deepest+1); depths++ {
		var try inputs
		if s.addInputs(&try, v.Args[0], depths%(deepest+1)) && s.addInputs(&try, v.Args[1], depths/(deepest+1)) && try.ops > best.ops {
			best = try
		}
	}
	if x, y, ok := s.AndNot(v); ok && best.ops <= 1 {
		return s.binary(vpandn|ifWide(v.Type, lanes), v.Type, mach.A, x, y), true
	}
	if best.ops == 0 || best.n == 0 {
		return in, false
	}
	in = inst(vpternlog|ifWide(v.Type, lanes), v.Type)
	for i, x := range best.values[:best.n] {
		if last := best.n - 1; s.folds(in.Op, x) || x.Op == ir.Const {
			best.values[i], best.values[last] = best.values[last], x
			break
		}
	}
	in.Imm = best.truthTable(v)
	in.R[mach.Tied], in.R[mach.A] = s.Reg(best.values[0]), s.Reg(best.values[min(1, best.n-1)])
	if best.n < 3 {
		in.R[mach.B] = in.R[mach.A]
	} else {
		s.source(&in, best.values[2])
	}
	return in, true
}

// foldsFreely reports whether taking in the logical operation v repeats no work: a negation costs none.
func (s *selector) foldsFreely(v *ir.Value) bool {
	return s.Owns(v) || legal.Negated(v) != nil && s.Near(v)
}

// byteField matches a shift and a mask that take whole bytes out of each lane.
func (s *selector) byteField(v *ir.Value) (in mach.Inst, ok bool) {
	shift, mask := v.Args[0], v.Args[1]
	wholeBytes := mask.IsInt(0xff) || mask.IsInt(0xffff)
	if v.Op != ir.And || !wholeBytes || shift.Op != ir.ShrU || !s.Owns(shift) {
		return in, false
	}
	counts := []uint64{shift.Args[1].Imm}
	if shift.Args[1].Op == ir.ConstVec {
		counts = shift.Args[1].Aux.([]uint64)
	} else if shift.Args[1].Op != ir.Const {
		return in, false
	}
	if slices.ContainsFunc(counts, func(n uint64) bool { return n%8 != 0 }) {
		return in, false
	}
	size, kept := v.Type.Elem().Size(), legal.Width(mask)/8
	in = regs(vpshufb, v.Type, s.Reg(shift.Args[0]), s.BytePattern(v.Type, func(i int) int {
		first := int(counts[i/size%len(counts)] / 8)
		if i%size >= min(kept, size-first) {
			return -1
		}
		return i%16 + first
	}), 0)
	in.Flags = mach.Foldable
	return in, true
}
