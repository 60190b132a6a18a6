// Package opt holds the passes that improve IR without changing what it computes, to the bit.
//
// They serve the code for one work-item and vectorised code alike. Package simplify does most of the
// work: folding, identities, value numbering, load forwarding and tidying the graph, in one walk. The
// passes here each change one thing, report whether they did, and leave the tidying to it. Each
// takes and leaves a function in SSA form with no copies and no variables.
//
// No-wrap flags are read like this: an operation that breaks its promise gives an arbitrary value,
// which is harmless unless an effect depends on it. So pure code moves freely with its flags, but a
// range never proves that an access is safe, and two operations with different flags are different.
//
// Assumes:
//   - Signed arithmetic in the source does not overflow (the specification). Every other no-wrap flag
//     follows from ranges (a proof).
//   - Nothing depends on a variable that was never assigned (the specification).
//   - Go computes in the default floating-point mode (package compile sets it).
package opt

import (
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func choose[T any](cond bool, then, otherwise T) T {
	if cond {
		return then
	}
	return otherwise
}

// holds reports whether any value in the blocks matches.
func holds(blocks []*ir.Block, match func(*ir.Value) bool) bool {
	return slices.ContainsFunc(blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, match) })
}

func sizeOf(blocks []*ir.Block) int {
	n := 0
	for _, b := range blocks {
		n += len(b.Values)
	}
	return n
}

// resize converts an integer to type t, extending it with ext if t is wider.
func resize(b *ir.Builder, ext ir.Op, t ir.Type, x *ir.Value) *ir.Value {
	if x.Type == t {
		return x
	}
	return b.Emit(choose(x.Type.Bits() < t.Bits(), ext, ir.Trunc), t, x)
}

// alignAt is the alignment of an address that many bytes past one with a known alignment.
func alignAt(align uint16, offset int) uint16 {
	both := int(max(align, 1)) | offset
	return uint16(both & -both)
}

func isPowerOfTwo(n uint64) bool { return bits.OnesCount64(n) == 1 }

func log2(n uint64) uint64 { return uint64(bits.TrailingZeros64(n)) }
