package analysis

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/ir"
)

// MaxAlignment is the most that Alignments tells of, in bytes: one lane of a machine vector.
const MaxAlignment = 1 << maxZeros

const (
	maxZeros    = 2 // low bits
	offsetDepth = 4 // levels of arithmetic that are looked into, in each offset
)

// Alignments knows how far into an object each pointer of a module may be, modulo MaxAlignment. Kernels
// cast pointers into byte arrays and packed structs with less care than the language asks, and it
// works elsewhere.
//
// It holds the clear low bits of those phis, selects, parameters and results that may be misaligned.
// The nil Alignments takes them all to be aligned, so it speaks of a pointer's distance from its Root.
//
// Assumes nothing: an access's own claim is never believed, and a pointer that comes from memory may
// be anywhere.
type Alignments map[*ir.Value]int

// FindAlignments passes misalignment on, within and between m's functions, until nothing changes.
func FindAlignments(m *ir.Module) Alignments {
	a := Alignments{}
	for changed := true; changed; {
		changed = false
		flow := func(to, from *ir.Value) {
			if to.Type == ir.Ptr && a.zeros(from, 0) < a.zeros(to, 0) {
				a[to], changed = a.zeros(from, 0), true
			}
		}
		eachValue(m, func(v *ir.Value) {
			if v.Op == ir.Result {
				for _, b := range v.Args[0].Aux.(*ir.Func).Blocks {
					if b.Exit == ir.Return {
						flow(v, b.Args[v.Imm])
					}
				}
			}
			for i, from := range v.Args {
				if v.Op == ir.Call {
					flow(v.Aux.(*ir.Func).Params[i].Value, from)
				} else if v.Op == ir.Phi || v.Op == ir.Select && i > 0 {
					flow(v, from)
				}
			}
		})
	}
	return a
}

// Of is a power of two, at most MaxAlignment, that divides the offset of pointer v in its object.
func (a Alignments) Of(v *ir.Value) int { return 1 << a.zeros(v, 0) }

// zeros is how many low bits of v are clear, up to maxZeros. It does not use Ranges, whose facts may
// rest on no-wrap flags, and belong to one state of one function.
func (a Alignments) zeros(v *ir.Value, depth int) int {
	v = v.Resolve()
	operand := func(i int) int { return a.zeros(v.Args[i], depth-1) }
	switch {
	case v.Op == ir.Const:
		return bits.TrailingZeros64(v.Imm | MaxAlignment)
	case v.Op == ir.PtrAdd:
		return min(a.zeros(v.Args[0], depth), a.zeros(v.Args[1], offsetDepth))
	case v.Op == ir.ToGeneric:
		return a.zeros(v.Args[0], depth)
	case v.Op == ir.Bitcast && v.Type == ir.Ptr:
		return a.zeros(v.Args[0], offsetDepth)
	case v.Type == ir.Ptr && v.Op != ir.Load:
		if n, ok := a[v]; ok {
			return n
		}
		return maxZeros
	case depth == 0:
		return 0
	}
	switch v.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.And:
		return min(trailingZeros(v.Op, operand(0), operand(1)), maxZeros)
	case ir.SExt, ir.ZExt:
		return operand(0)
	case ir.Shl:
		if factor, ok := Factor(v); ok {
			return min(operand(0)+bits.TrailingZeros64(uint64(factor)), maxZeros)
		}
	}
	return 0
}
