package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/ir"
)

// Value is a number of any kind.
type Value struct {
	kind byte   // 'i' for a negative integer, 'u' for another, or 'f'
	bits uint64 // of an int64, a uint64 or a float64
	// excess is the sign of what a float64 lacks of the number as it was written. It settles the ties
	// that only rounding to a float64 made.
	excess int8
}

// Float returns the Value of f.
func Float(f float64) Value { return Value{kind: 'f', bits: math.Float64bits(f)} }

// Int returns the Value of n.
func Int(n int64) Value {
	if n < 0 {
		return Value{kind: 'i', bits: uint64(n)}
	}
	return Value{kind: 'u', bits: uint64(n)}
}

// ParseValue reads a number as people type it: 42, -0x1f, 2.5e3, 0.5f, inf, true.
func ParseValue(given string) (Value, error) {
	text := strings.ToLower(strings.TrimSpace(given))
	base := 10 // so that 010 is ten
	if strings.HasPrefix(strings.TrimLeft(text, "+-"), "0x") {
		base = 0
	}
	if n, err := strconv.ParseInt(text, base, 64); err == nil && n == 0 && text[0] == '-' {
		return Float(math.Copysign(0, -1)), nil
	} else if err == nil {
		return Int(n), nil
	}
	if n, err := strconv.ParseUint(text, base, 64); err == nil {
		return Value{kind: 'u', bits: n}, nil
	}
	if i := slices.Index([]string{"false", "true"}, text); i >= 0 {
		return Int(int64(i)), nil
	}
	for _, spelling := range []string{text, strings.TrimSuffix(text, "f")} {
		if f, err := strconv.ParseFloat(spelling, 64); err == nil {
			return refine(f, spelling), nil
		}
	}
	return Value{}, fmt.Errorf("%q is not a number", strings.TrimSpace(given))
}

// refine returns the Value of a text whose nearest float64 is f.
func refine(f float64, text string) Value {
	v := Float(f)
	if f == 0 || math.IsInf(f, 0) || math.IsNaN(f) { // whose exponent may have any size
		return v
	}
	exact, ok := new(big.Rat).SetString(text)
	switch {
	case !ok:
	case exact.IsInt() && exact.Num().IsInt64():
		return Int(exact.Num().Int64())
	case exact.IsInt() && exact.Num().IsUint64():
		return Value{kind: 'u', bits: exact.Num().Uint64()}
	default:
		v.excess = int8(exact.Cmp(new(big.Rat).SetFloat64(f)))
	}
	return v
}

// odd returns v if that is a float64, and otherwise the neighbour whose last bit is 1. Rounding that
// to a narrower float gives what rounding v would.
func (v Value) odd() float64 {
	if v.kind == 'f' {
		if v.excess != 0 && v.bits&1 == 0 {
			return math.Nextafter(v.Float(), math.Inf(int(v.excess)))
		}
		return v.Float()
	}
	size := v.magnitude()
	if spare := bits.Len64(size) - mantissaBits; spare > 0 && size&(1<<spare-1) != 0 {
		size = (size>>spare | 1) << spare
	}
	return math.Copysign(float64(size), v.Float())
}

// equal reports whether two values are the same number, or both NaN.
func (v Value) equal(w Value) bool {
	if v.kind != 'f' && w.kind != 'f' {
		return v == w
	}
	x, y := v.Float(), w.Float()
	bothNaN := math.IsNaN(x) && math.IsNaN(y)
	return x == y && v.isFloat64() && w.isFloat64() || bothNaN
}

const mantissaBits = 53 // of a float64

func (v Value) isFloat64() bool {
	return v.kind == 'f' || bits.Len64(v.magnitude())-bits.TrailingZeros64(v.magnitude()) <= mantissaBits
}

// magnitude returns that of an integer.
func (v Value) magnitude() uint64 {
	if v.kind == 'i' {
		return -v.bits
	}
	return v.bits
}

// Float returns the nearest float64.
func (v Value) Float() float64 {
	switch v.kind {
	case 'i':
		return float64(int64(v.bits))
	case 'u':
		return float64(v.bits)
	}
	return math.Float64frombits(v.bits)
}

func (n Number) format() ir.Type { return [...]ir.Type{2: ir.F16, 4: ir.F32, 8: ir.F64}[n.Size] }

// Format returns v in as few digits as tell it from the other numbers of kind n.
func (n Number) Format(v Value) string {
	switch v.kind {
	case 'i':
		return strconv.FormatInt(int64(v.bits), 10)
	case 'u':
		return strconv.FormatUint(v.bits, 10)
	}
	return strconv.FormatFloat(v.Float(), 'g', -1, max(32, 8*n.Size))
}

// Load reads a number from the start of b.
func (n Number) Load(b []byte) Value {
	var word [8]byte
	if copy(word[:], b[:n.Size]); n.BigEndian {
		slices.Reverse(word[:n.Size])
	}
	bits, spare := binary.LittleEndian.Uint64(word[:]), 64-8*n.Size
	switch n.Kind {
	case 'f':
		return Float(ir.FloatOf(n.format(), bits))
	case 'i':
		return Int(int64(bits) << spare >> spare)
	}
	return Value{kind: 'u', bits: bits}
}

// Store writes v at the start of b. A float is rounded; anything else must fit exactly.
func (n Number) Store(b []byte, v Value) error {
	bits, err := n.encode(v)
	if err != nil {
		return fmt.Errorf("%s %w", Number{Size: 8}.Format(v), err)
	}
	for i := range b[:n.Size] {
		b[i] = byte(bits >> (8 * i))
	}
	if n.BigEndian {
		slices.Reverse(b[:n.Size])
	}
	return nil
}

var errRange = errors.New("is out of range")

func (n Number) encode(v Value) (uint64, error) {
	f := v.Float()
	if n.Kind == 'f' {
		if n.Size < 8 {
			f = v.odd()
		}
		bits := ir.FloatBits(n.format(), f)
		if math.IsInf(ir.FloatOf(n.format(), bits), 0) && !math.IsInf(f, 0) {
			return 0, errRange
		}
		return bits, nil
	}
	switch {
	case v.kind != 'f':
	case f < -0x1p63 || f >= 0x1p64 || f == -0x1p63 && v.excess < 0:
		return 0, errRange
	case f != math.Trunc(f) || v.excess != 0:
		return 0, errors.New("is not an integer")
	case f < 0:
		v = Int(int64(f))
	default:
		v = Value{kind: 'u', bits: uint64(f)}
	}
	width := 8 * n.Size
	switch n.Kind {
	case 'b':
		width = 1
	case 'i':
		width--
	}
	tooHigh := v.kind == 'u' && v.bits>>width != 0
	tooLow := v.kind == 'i' && (n.Kind != 'i' || ^v.bits>>width != 0)
	if tooHigh || tooLow {
		return 0, errRange
	}
	return v.bits, nil
}
