package analysis

import "github.com/clove-cl/clove/internal/ir"

// Two accesses are apart if they are in different spaces, in different objects, or at different
// constant offsets from one pointer.
//
// Assumes:
//   - An access lies in the object that its pointer was derived from, and in the space that it names
//     (the specification). A pointer from memory or from an integer may lead anywhere.
//   - Nothing writes constant memory during a launch (the specification).
//   - Parameters marked NoAlias do not overlap (tested at launch).
//   - What another work-item writes is seen only after an atomic operation, a fence or a barrier, or by
//     a volatile access (the specification: anything else is a data race).

// Location is the memory that an operation may touch.
type Location struct {
	Base, Object *ir.Value // nil where unknown
	Offset, Size int64     // in bytes, from Base
	Space        ir.Space
	shared       bool // all that other work-items can reach, whose writes the operation lets in
}

// Locate gives what an access reads or writes, or what any other effect may change.
func Locate(v *ir.Value) Location {
	switch v.Op {
	case ir.Load, ir.Store, ir.MemCopy, ir.MemZero:
		l := Location{Space: v.Space, Size: int64(v.AccessType().Size()) + int64(v.Imm)}
		l.Base, l.Offset = SplitOffset(v.Args[0])
		l.Object = Object(l.Base)
		return l
	case ir.Gather, ir.Scatter, ir.LoadPieces, ir.StorePieces:
		return Location{Space: v.Space}
	case ir.Atomic, ir.CmpXchg, ir.Fence, ir.Barrier, ir.SubGroupSync:
		return Location{Space: ir.Generic, shared: !v.Op.IsAccess() || v.Space == ir.Global || v.Space == ir.Local}
	}
	return Location{Space: ir.Generic}
}

// ChangesMemory reports whether v may change what a load gives.
func ChangesMemory(v *ir.Value) bool {
	return v.Op.Writes() && v.Op != ir.Trap && v.Op != ir.Prefetch && v.HasEffect()
}

// SameAs reports whether the two are known to be the same bytes.
func (l *Location) SameAs(m *Location) bool {
	return l.Base != nil && l.Base == m.Base && l.Offset == m.Offset && l.Size == m.Size
}

// Overlaps reports whether the two may share a byte, in a function with those parameters.
func (l *Location) Overlaps(m *Location, params []ir.Parameter) bool {
	switch {
	case l.Space == ir.Constant || m.Space == ir.Constant:
		return false // at least, neither writes it
	case l.shared || m.shared:
		return l.Space != ir.Private && m.Space != ir.Private
	case l.Space != m.Space && l.Space != ir.Generic && m.Space != ir.Generic:
		return false
	case l.Base != nil && l.Base == m.Base:
		return l.Offset-m.Offset < m.Size && m.Offset-l.Offset < l.Size
	}
	return !distinctObjects(l.Object, m.Object, params)
}

// Distinct reports whether two pointers are known to point into different objects, whatever their
// offsets, in a function with those parameters.
func Distinct(p, q *ir.Value, params []ir.Parameter) bool {
	return distinctObjects(Object(p), Object(q), params)
}

func distinctObjects(a, b *ir.Value, params []ir.Parameter) bool {
	if a == nil || b == nil || a == b {
		return false
	}
	return apart(a, b, params) || apart(b, a, params)
}

// apart reports whether nothing in object a is reached through another, b. NoAlias speaks only of
// a kernel's own pointers: one that a part of a kernel is handed may have come from any of them.
func apart(a, b *ir.Value, params []ir.Parameter) bool {
	switch {
	case a.Op != ir.Param:
		return a.Op == ir.Alloca || b.Op != ir.Param
	case b.Op != ir.Param:
		return params[a.Imm].NoAlias
	}
	return params[a.Imm].NoAlias && (params[b.Imm].NoAlias || params[b.Imm].Space != ir.Private)
}

// AlwaysValid reports whether l may be read even where the source does not read it.
func (l *Location) AlwaysValid() bool {
	size := int64(0)
	switch {
	case l.Base == nil:
		return false
	case l.Base.Op == ir.Alloca:
		size = int64(l.Base.Imm)
	case l.Base.Op == ir.Addr:
		size = int64(l.Base.Aux.(*ir.Variable).Size)
	}
	return 0 <= l.Offset && l.Offset <= size-l.Size
}
