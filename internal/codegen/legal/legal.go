// Package legal rewrites vectorised IR until a target's selector has an instruction or two for
// every value. Up to five sweeps do it, each skipped when it has nothing to do:
//
//   - balance shortens chains of additions;
//   - promote holds I8, I16 and F16 in I32, whose upper bits are then arbitrary;
//   - expand replaces the operations that the target lacks by simpler ones;
//   - widenMasks, where masks have no registers, makes them integer lanes of all zeros or all ones;
//   - split halves the vectors that exceed a register.
//
// The result is IR in form only. It has the few operations below, it confuses Ptr with I64, and it
// keeps its dead values, so neither the verifier nor the optimiser may see it.
package legal

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/ir"
)

// The operations that only legal code has.
const (
	Low           = ir.NumOps + iota // (vector) its lower half
	High                             // (vector) its upper half
	Concat                           // (low, high)
	SignExtend                       // (I32) from its lowest Imm bits
	FromHalf                         // (I32) the F32 that its lower half holds; the upper half is zero
	ToHalf                           // (F32) an I32 whose lower half holds it
	RsqrtEstimate                    // (F32 or F64) to 14 bits
	MulWideS                         // (I64, I64) the product of their lower halves, as signed
	MulWideU                         // as MulWideS, unsigned
	Junk                             // the address of eight bytes that anything may overwrite
	Compress                         // (x, mask, rest) the lanes of x that are on, side by side, and above them those of rest; needs MaskRegs
)

// Target is what the sweeps need to know of a machine.
type Target struct {
	VectorBytes      int
	MaskRegs         bool
	SlowMaskedStores bool  // so that a test for a full mask pays
	OrderedLoads     bool  // no later access overtakes a load
	Dot              ir.Op // a dot product of vectors that it has, from which the others are made; or 0
	// Has reports whether the selector takes v, or its halves if it is wider than a register.
	Has func(v *ir.Value) bool
}

// Rewrite makes f legal. It leaves no critical edge, and the blocks in an order in which only the
// edges that close loops go backwards and each loop is contiguous.
func Rewrite(f *ir.Func, t *Target) *ir.LoopNest {
	r := &rewriter{Builder: ir.Builder{Func: f}, target: t}
	f.Reorder()
	r.balance()
	original := f.NumValues()
	if r.mentions(isNarrow) {
		r.promote()
	}
	blocks := len(f.Blocks)
	r.each(r.expand)
	if len(f.Blocks) > blocks {
		f.Reorder()
	}
	if !t.MaskRegs && r.mentions(IsMask) {
		r.widenMasks()
	}
	if r.mentions(r.isWide) {
		r.split()
	}
	loops := arrange(f)
	if f.NumValues() > original {
		hoist(f, loops, original)
	}
	return loops
}

// Stored is the type in memory of one lane that the access v reads or writes.
func Stored(v *ir.Value) ir.Type {
	if narrow, ok := v.Aux.(ir.Type); ok {
		return narrow
	}
	return Data(v).Type.Elem()
}

// Data is the value that the access v moves.
func Data(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.Store:
		return v.Args[1]
	case ir.Scatter:
		return v.Args[2]
	case ir.StorePieces:
		return v.Args[len(v.Args)-1]
	}
	return v
}

// PieceBytes is the size of each piece of a LoadPieces or a StorePieces.
func PieceBytes(v *ir.Value) int { return Data(v).Type.Size() / len(v.Pieces()) }

// MaskOf is the mask of the access v, or nil if all its lanes are on.
func MaskOf(v *ir.Value) *ir.Value {
	if v.Op == ir.Load && len(v.Args) == 1 || v.Op == ir.Store && len(v.Args) == 2 {
		return nil
	}
	if mask := v.Args[len(v.Args)-1]; !mask.IsInt(-1) {
		return mask
	}
	return nil
}

// HasEffect is ir.Value.HasEffect for legal code.
func HasEffect(v *ir.Value) bool { return v.Op < ir.NumOps && v.HasEffect() }

// Negated returns x if v is its complement, and otherwise nil.
func Negated(v *ir.Value) *ir.Value {
	if v.Op == ir.Xor && v.Args[1].IsInt(-1) {
		return v.Args[0]
	}
	return nil
}

// Width bounds the number of low bits of the integer v that can be set.
func Width(v *ir.Value) int { return width(v, 4) }

func width(v *ir.Value, depth int) int {
	whole := v.Type.Bits()
	if v.Op == ir.Const {
		return bits.Len64(v.Imm)
	}
	if depth == 0 {
		return whole
	}
	arg := func(i int) int { return width(v.Args[i], depth-1) }
	switch v.Op {
	case ir.Load:
		return Stored(v).Bits() // in the lanes that are off too
	case ir.Add:
		return min(whole, max(arg(0), arg(1))+1)
	case ir.Mul:
		return min(whole, arg(0)+arg(1))
	case ir.ZExt, ir.Splat, Low, High:
		return arg(0)
	case ir.And, ir.MinU:
		return min(arg(0), arg(1))
	case ir.Or, ir.Xor, ir.MaxU:
		return max(arg(0), arg(1))
	case ir.Select:
		return max(arg(1), arg(2))
	case ir.Trunc:
		return min(whole, arg(0))
	case ir.Shl:
		if count := v.Args[1]; count.Op == ir.Const {
			return min(whole, arg(0)+int(count.Imm%uint64(whole)))
		}
	case ir.ShrU:
		if count := v.Args[1]; count.Op == ir.Const {
			return max(0, arg(0)-int(count.Imm%uint64(whole)))
		}
	}
	return whole
}
