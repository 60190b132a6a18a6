package mach

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// The area for a call holds its arguments and then its results, each aligned to its size. A result
// that was split in two is found by its index before the split, with the half in its Aux.

func paramTypes(f *ir.Func) []ir.Type {
	types := make([]ir.Type, len(f.Params))
	for i, p := range f.Params {
		types[i] = p.Value.Type
	}
	return types
}

// place moves end past a t, and returns where that starts and its size.
func (s *Selector) place(end *int, t ir.Type) (offset int32, size uint8) {
	_, n := s.shape(t)
	total := max(n, t.Size())
	start := Align(*end, n)
	*end = start + total
	return int32(start), uint8(n)
}

func (s *Selector) areaBytes(types []ir.Type) (end int) {
	for _, t := range types {
		s.place(&end, t)
	}
	return end
}

func (s *Selector) putAll(area Memory, end int, values []*ir.Value) {
	for _, v := range values {
		in := Inst{Kind: Put, Mem: area, Flags: Ordered}
		if in.Disp, in.Size = s.place(&end, v.Type); v.Op != ir.Undef {
			in.R[A] = s.Reg(v)
			s.Emit(in)
		}
	}
}

func (s *Selector) parameters() {
	end := 0
	for _, p := range s.IR.Params {
		in := Inst{Kind: Get, Mem: Incoming}
		in.Disp, in.Size = s.place(&end, p.Value.Type)
		if in.R[Dst] = s.values[p.Value.ID].reg; s.Func.IsEntry {
			s.Func.Args = append(s.Func.Args, in.R[Dst])
		} else if in.R[Dst] != 0 {
			s.Emit(in)
		}
	}
}

func (s *Selector) call(v *ir.Value) {
	f, callee := s.Func, v.Aux.(*ir.Func)
	f.CallArea = max(f.CallArea, Align(s.areaBytes(append(paramTypes(callee), callee.Results...)), JunkBytes))
	s.putAll(Outgoing, 0, v.Args)
	target := s.callees[callee]
	if !slices.Contains(f.Callees, target) {
		f.Callees = append(f.Callees, target)
	}
	s.Emit(Inst{Kind: Call, Imm: int32(slices.Index(f.Callees, target))})
}

func (s *Selector) result(v *ir.Value) {
	callee := v.Args[0].Aux.(*ir.Func)
	end := s.areaBytes(append(paramTypes(callee), callee.Results[:v.Imm]...))
	in := Inst{Kind: Get, Mem: Outgoing}
	in.R[Dst] = s.Reg(v)
	in.Disp, in.Size = s.place(&end, v.Type)
	if half, ok := v.Aux.(int); ok {
		in.Disp += int32(half) * int32(in.Size)
	}
	s.Emit(in)
}
