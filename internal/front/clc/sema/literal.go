package sema

import (
	"errors"
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// Number is an integer or floating-point literal.
func (c *Checker) Number(text string, pos source.Pos) *tree.Expr {
	base, digits, marks := 10, text, ".eE"
	if len(text) > 1 && text[0] == '0' {
		switch text[1] | 0x20 {
		case 'x':
			base, digits, marks = 16, text[2:], ".pP"
		case 'b':
			base, digits = 2, text[2:]
		default:
			base = 8
		}
	}
	if base != 2 && strings.ContainsAny(digits, marks) {
		return c.floatLiteral(text, pos)
	}
	end := 0
	for end < len(digits) && (isDigit(digits[end]) || base == 16 && isHexLetter(digits[end])) {
		end++
	}
	return c.integerLiteral(digits[:end], digits[end:], base, pos)
}

func isDigit(b byte) bool     { return '0' <= b && b <= '9' }
func isHexLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'f' }

// integerLiteral has the first type that holds it, of those that its suffix and its base allow.
func (c *Checker) integerLiteral(digits, suffix string, base int, pos source.Pos) *tree.Expr {
	kind, unsigned := types.Int, strings.ContainsAny(suffix, "uU")
	switch strings.ToLower(suffix) {
	case "", "u":
	case "l", "ul", "lu":
		kind = types.Long
	case "ll", "ull", "llu":
		kind = types.LongLong
	default:
		return c.Errorf(pos, "invalid suffix '%s' on integer constant", suffix)
	}
	small, err := strconv.ParseUint(digits, base, 64)
	length, large := bits.Len64(small), (*big.Int)(nil)
	if errors.Is(err, strconv.ErrRange) && len(strings.TrimLeft(digits, "0")) <= wideBits {
		if large, _ = new(big.Int).SetString(digits, base); large != nil {
			length, err = large.BitLen(), nil
		}
	}
	switch {
	case errors.Is(err, strconv.ErrRange) || length > wideBits:
		return c.Errorf(pos, "integer literal is too large to be represented in any integer type")
	case err != nil:
		return c.Errorf(pos, "invalid digit in base-%d constant", base)
	}
	for ; kind < types.ULongLong; kind++ {
		fitsSigned := kind.IsSigned() && !unsigned && length < 8*kind.Size()
		fitsUnsigned := !kind.IsSigned() && (unsigned || base != 10) && length <= 8*kind.Size()
		if fitsSigned || fitsUnsigned {
			break
		}
	}
	if large != nil {
		return c.wrapped(types.Scalar(kind), large, pos)
	}
	return c.constantLanes(types.Scalar(kind), pos, func(lane int) uint64 { return small >> (64 * lane) })
}

func (c *Checker) floatLiteral(text string, pos source.Pos) *tree.Expr {
	kind, digits := types.Double, text[:len(text)-1]
	switch text[len(text)-1] | 0x20 {
	case 'f':
		kind = types.Float
	case 'h':
		kind = types.Half
	case 'l':
	default:
		digits = text
	}
	if kind == types.Double && c.SinglePrecisionConstant {
		kind = types.Float
	}
	precision := 64
	if kind == types.Float {
		precision = 32
	}
	x, err := strconv.ParseFloat(digits, precision)
	if errors.Is(err, strconv.ErrRange) {
		c.Warnf("literal-range", pos, "magnitude of floating-point constant too large for type '%s'", kind)
	} else if err != nil || strings.Contains(digits, "_") {
		return c.Errorf(pos, "invalid floating-point constant '%s'", text)
	}
	return c.float(types.Scalar(kind), x, pos)
}

// Character is a character constant.
func (c *Checker) Character(text string, pos source.Pos) *tree.Expr {
	n, err := token.CharValue(text)
	if err != nil {
		return c.Errorf(pos, "%v", err)
	}
	return c.constant(intType, uint64(n), pos)
}

// String is a string literal with those bytes.
func (c *Checker) String(text string, pos source.Pos) *tree.Expr {
	o := c.strings[text]
	if o == nil {
		t := types.ArrayOf(types.Scalar(types.Char).In(types.Constant), len(text)+1)
		o = &tree.Object{Name: stringName, Pos: pos, Class: tree.Static, Type: t, Align: 1, Defined: true, Data: []byte(text)}
		c.strings[text] = o
	}
	e := c.node(tree.Var, o.Type, pos)
	e.Object = o
	return e
}

// The names of the objects that the source does not name.
const (
	stringName  = ".str"
	literalName = ".literal"
)

func isString(e *tree.Expr) bool { return e.Op == tree.Var && e.Object.Name == stringName }
