package plan

import (
	"math"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// Assumes: an index has 32 bits only if ranges prove that it fits, or the object is small (see
// shape/small.go).

// Addresses is how to compute a vector of addresses as hardware takes them: base + index*scale.
type Addresses struct {
	Form  Form
	Sum   shape.Sum
	Index ir.Type
	Scale int64
	Clear bool // in the lanes that are on, the index is too far from the ends of its type to wrap within a vector
}

// Form says what the base and the index are.
type Form uint8

// The forms.
const (
	Strided  Form = iota // the first lane's address, and a constant
	Indexed              // the flat and the lanewise terms of Sum
	Absolute             // null, and the addresses themselves
)

// planAddresses tries hard for 32-bit indices, which take half the registers.
func (c *Copy) planAddresses(p *ir.Value) *Addresses {
	if s := c.Of(p); s.IsAffine() {
		at := &Addresses{Form: Strided, Index: ir.I32, Scale: shape.ScaleOf(s.DX), Clear: true}
		if !s.IsTame() || s.Stride()/at.Scale*int64(c.Gang.Lanes) > math.MaxInt32 {
			at.Index = ir.I64
		}
		return at
	}
	sum := c.TakeApart(p)
	if !c.Of(sum.Root).IsFlat() {
		return &Addresses{Form: Absolute, Index: ir.I64, Scale: 1, Clear: true}
	}
	at := &Addresses{Form: Indexed, Sum: sum, Index: ir.I32, Scale: sum.Scale(), Clear: true}
	switch lo, hi := c.indexRange(at); {
	case lo >= math.MinInt32 && hi <= math.MaxInt32:
		at.Clear = lo >= -launch.MaxSmall && hi <= launch.MaxSmall
	case c.IsSmall(p):
		at.Sum = c.FromRoot(p)
		at.Scale = at.Sum.Scale()
	default:
		at.Index = ir.I64
	}
	return at
}

func (c *Copy) indexRange(at *Addresses) (lo, hi float64) {
	const exact = 1 << 48 // a few floats up to this add up without rounding
	for _, t := range at.Sum.Lanewise {
		r, by := c.Ranges.Of(t.Value), float64(t.Scale/at.Scale)
		least, most := min(float64(r.Lo)*by, float64(r.Hi)*by), max(float64(r.Lo)*by, float64(r.Hi)*by)
		if least < -exact || most > exact {
			return math.Inf(-1), math.Inf(1)
		}
		lo, hi = lo+least, hi+most
	}
	return lo, hi
}
