package analysis

import (
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// IsDerived reports whether pointer p is its first operand, moved by an offset or made generic.
func IsDerived(p *ir.Value) bool { return p.Op == ir.PtrAdd || p.Op == ir.ToGeneric }

// Root is the pointer that p is derived from. It may be a phi, a select or a load: see Object.
func Root(p *ir.Value) *ir.Value {
	root, _ := rootWithin(p, math.MaxInt)
	return root
}

// rootWithin is Root, but gives up after that many steps. It also returns how many are left.
func rootWithin(p *ir.Value, steps int) (*ir.Value, int) {
	for p = p.Resolve(); IsDerived(p) && steps > 0; steps-- {
		p = p.Args[0].Resolve()
	}
	return p, steps
}

// SplitOffset writes a pointer as another plus a constant number of bytes.
func SplitOffset(p *ir.Value) (base *ir.Value, offset int64) {
	for p = p.Resolve(); ; p = p.Args[0].Resolve() {
		if p.Op == ir.PtrAdd && p.Args[1].Resolve().Op == ir.Const {
			offset += p.Args[1].Resolve().Int()
		} else if p.Op != ir.ToGeneric {
			return p, offset
		}
	}
}

// Object is asked about every access, so its search is short.
const (
	maxObjectSteps = 64 // offsets
	maxObjectJoins = 8  // phis and selects
)

// Object gives the Alloca, Addr or Param that p points into, or nil if a short search finds no single one.
func Object(p *ir.Value) (object *ir.Value) {
	var store [maxObjectJoins]*ir.Value
	joins, steps := store[:0], maxObjectSteps
	var visit func(*ir.Value) bool
	visit = func(p *ir.Value) bool {
		switch p, steps = rootWithin(p, steps); {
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
