package sema

import (
	"math/big"
	"math/bits"
	"strings"

	"github.com/clove-cl/clove/internal/clc/tree"
	"github.com/clove-cl/clove/internal/source"
)

// foldCall gives the value of one of clang's functions of an integer's bits, or nil. For clang such a
// call on a constant is a constant, which may size an array or label a case.
func (c *Checker) foldCall(o *tree.Object, args []*tree.Expr, pos source.Pos) *tree.Expr {
	name, ok := strings.CutPrefix(o.Name, "__builtin_")
	if !ok || len(args) != 1 || args[0].Op != tree.Const || !args[0].Type.IsInteger() {
		return nil
	}
	width, result := 8*args[0].Type.Size(), o.Type.Elem().Value()
	low, high := args[0].Lane(0), uint64(0)
	if width == wideBits {
		high = args[0].Lane(1)
	}
	length, zeros := bits.Len64(low), min(bits.TrailingZeros64(low), width)
	if high != 0 {
		length = 64 + bits.Len64(high)
	}
	if low == 0 && width == wideBits {
		zeros += bits.TrailingZeros64(high)
	}
	var n int
	switch strings.Trim(name, "l0123456789") { // what is left is the same for each width
	case "clz":
		n = width - length
	case "ctz":
		n = zeros
	case "ffs":
		n = (zeros + 1) % (width + 1)
	case "popcount":
		n = bits.OnesCount64(low) + bits.OnesCount64(high)
	case "parity":
		n = bits.OnesCount64(low^high) % 2
	case "abs":
		return c.wrapped(result, new(big.Int).Abs(exactly(args[0])), pos)
	case "bswap":
		return c.constant(result, bits.ReverseBytes64(low)>>(64-width), pos)
	case "bitreverse":
		return c.constant(result, bits.Reverse64(low)>>(64-width), pos)
	default:
		return nil
	}
	return c.constant(result, uint64(n), pos)
}
