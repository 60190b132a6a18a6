package opt

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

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

// stripOffset writes a pointer as another plus a constant.
func stripOffset(p *ir.Value) (base *ir.Value, offset int64) {
	for p = p.Resolve(); ; p = p.Args[0].Resolve() {
		if p.Op == ir.PtrAdd && p.Args[1].Resolve().Op == ir.Const {
			offset += p.Args[1].Resolve().Int()
		} else if p.Op != ir.ToGeneric {
			return p, offset
		}
	}
}

// objectOf gives the Alloca, Addr or Param that p points into, or nil if a short search finds no single one.
func objectOf(p *ir.Value) (object *ir.Value) {
	var store [8]*ir.Value
	joins, steps := store[:0], 64
	var visit func(*ir.Value) bool
	visit = func(p *ir.Value) bool {
		for p = p.Resolve(); (p.Op == ir.PtrAdd || p.Op == ir.ToGeneric) && steps > 0; steps-- {
			p = p.Args[0].Resolve()
		}
		switch {
		case p.Op == ir.Alloca || p.Op == ir.Addr || p.Op == ir.Param:
			same := object == nil || object == p
			object = p
			return same
		case slices.Contains(joins, p):
			return true
		case p.Op != ir.Phi && p.Op != ir.Select || len(joins) == len(store):
			return false
		}
		joins = append(joins, p)
		for _, a := range p.Args[truth(p.Op == ir.Select):] {
			if !visit(a) {
				return false
			}
		}
		return true
	}
	if !visit(p) {
		return nil
	}
	return object
}

// location is the memory that an operation may touch.
type location struct {
	base, object *ir.Value // nil where unknown
	offset, size int64
	space        ir.Space
	shared       bool // all that other work-items can reach, whose writes the operation lets in
}

// locate gives what an access reads or writes, or what any other effect may change.
func locate(v *ir.Value) location {
	switch v.Op {
	case ir.Load, ir.Store, ir.MemCopy, ir.MemZero:
		l := location{space: v.Space, size: int64(v.AccessType().Size()) + int64(v.Imm)}
		l.base, l.offset = stripOffset(v.Args[0])
		l.object = objectOf(l.base)
		return l
	case ir.Gather, ir.Scatter, ir.LoadPieces, ir.StorePieces:
		return location{space: v.Space}
	case ir.Atomic, ir.CmpXchg, ir.Fence, ir.Barrier, ir.SubGroupSync:
		return location{space: ir.Generic, shared: !v.Op.IsAccess() || v.Space == ir.Global || v.Space == ir.Local}
	}
	return location{space: ir.Generic}
}

// changesMemory reports whether v may change what a load gives.
func changesMemory(v *ir.Value) bool { return v.Op.Writes() && v.Op != ir.Trap && v.HasEffect() }

func (l *location) sameAs(m *location) bool {
	return l.base != nil && l.base == m.base && l.offset == m.offset && l.size == m.size
}

// overlaps reports whether the two may share a byte, in a function with those parameters.
func (l *location) overlaps(m *location, params []ir.Parameter) bool {
	switch {
	case l.space == ir.Constant || m.space == ir.Constant:
		return false // at least, neither writes it
	case l.shared || m.shared:
		return l.space != ir.Private && m.space != ir.Private
	case l.space != m.space && l.space != ir.Generic && m.space != ir.Generic:
		return false
	case l.base != nil && l.base == m.base:
		return l.offset-m.offset < m.size && m.offset-l.offset < l.size
	case l.object == nil || m.object == nil || l.object == m.object:
		return true
	}
	return !apart(l.object, m.object, params) && !apart(m.object, l.object, params)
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

// alwaysValid reports whether l may be read even where the source does not read it.
func (l *location) alwaysValid() bool {
	size := int64(0)
	switch {
	case l.base == nil:
		return false
	case l.base.Op == ir.Alloca:
		size = int64(l.base.Imm)
	case l.base.Op == ir.Addr:
		size = int64(l.base.Aux.(*ir.Variable).Size)
	}
	return 0 <= l.offset && l.offset <= size-l.size
}

// maskOf is the mask of an access, or nil.
func maskOf(v *ir.Value) *ir.Value {
	if last := v.Args[len(v.Args)-1]; last.Type.Elem() == ir.I1 {
		return last
	}
	return nil
}
