package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/ir"
)

// Value is a number of any kind, held exactly.
type Value struct {
	kind byte   // 'i' for a negative integer, 'u' for another, or 'f'
	bits uint64 // of an int64, a uint64 or a float64
}

// Float returns the Value of f.
func Float(f float64) Value { return Value{'f', math.Float64bits(f)} }

// Int returns the Value of n.
func Int(n int64) Value {
	if n < 0 {
		return Value{'i', uint64(n)}
	}
	return Value{'u', uint64(n)}
}

// ParseValue reads a number as people type it: 42, -0x1f, 2.5e3, 0.5f, inf, true.
func ParseValue(text string) (Value, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	base := 10 // so that 010 is ten
	if strings.HasPrefix(strings.TrimLeft(text, "+-"), "0x") {
		base = 0
	}
	if n, err := strconv.ParseInt(text, base, 64); err == nil {
		return Int(n), nil
	}
	if n, err := strconv.ParseUint(text, base, 64); err == nil {
		return Value{'u', n}, nil
	}
	if i := slices.Index([]string{"false", "true"}, text); i >= 0 {
		return Int(int64(i)), nil
	}
	for _, spelling := range []string{text, strings.TrimSuffix(text, "f")} {
		if f, err := strconv.ParseFloat(spelling, 64); err == nil {
			return Float(f), nil
		}
	}
	return Value{}, fmt.Errorf("%q is not a number", text)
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
	return Value{'u', bits}
}

// Store writes v, little-endian, at the start of b. A float is rounded; anything else must fit exactly.
func (n Number) Store(b []byte, v Value) error {
	bits, err := n.encode(v)
	if err != nil {
		return fmt.Errorf("%s %w", Number{Size: 8}.Format(v), err)
	}
	for i := range b[:n.Size] {
		b[i] = byte(bits >> (8 * i))
	}
	return nil
}

var errRange = errors.New("is out of range")

func (n Number) encode(v Value) (uint64, error) {
	f := v.Float()
	if n.Kind == 'f' {
		bits := ir.FloatBits(n.format(), f)
		if math.IsInf(ir.FloatOf(n.format(), bits), 0) && !math.IsInf(f, 0) {
			return 0, errRange
		}
		return bits, nil
	}
	switch {
	case v.kind != 'f':
	case f != math.Trunc(f):
		return 0, errors.New("is not an integer")
	case f < -0x1p63 || f >= 0x1p64:
		return 0, errRange
	case f < 0:
		v = Int(int64(f))
	default:
		v = Value{'u', uint64(f)}
	}
	width := 8 * n.Size
	switch n.Kind {
	case 'b':
		width = 1
	case 'i':
		width--
	}
	if v.kind == 'u' && v.bits>>width != 0 || v.kind == 'i' && (n.Kind != 'i' || ^v.bits>>width != 0) {
		return 0, errRange
	}
	return v.bits, nil
}

// Cursor steps through the numbers of an array, in order.
type Cursor struct {
	array                 *Array
	element, field, index int // element is in bytes
}

// Cursor returns one at the array's first number.
func (a *Array) Cursor() *Cursor { return &Cursor{array: a} }

// Next returns the kind and the place of the next number.
func (c *Cursor) Next() (Number, []byte) {
	t := &c.array.Type
	f := &t.Fields[c.field]
	place := c.array.Data[c.element+f.Offset+c.index*f.Size:]
	if c.index++; c.index == f.Count {
		if c.index, c.field = 0, c.field+1; c.field == len(t.Fields) {
			c.field, c.element = 0, c.element+t.Size
		}
	}
	return f.Number, place
}

// Load returns the next number.
func (c *Cursor) Load() Value {
	n, place := c.Next()
	return n.Load(place)
}

// Store sets the next number.
func (c *Cursor) Store(v Value) error {
	n, place := c.Next()
	return n.Store(place, v)
}

// Convert returns the same numbers, in the same order, as an array of t. The caller sets its shape.
func (a *Array) Convert(t Type) (*Array, error) {
	numbers := a.Len() * a.Type.Numbers()
	if numbers%t.Numbers() != 0 {
		return nil, fmt.Errorf("%d numbers do not make whole elements of %d", numbers, t.Numbers())
	}
	if n, ok := a.Type.dense(); ok && t.isDense(n) {
		return &Array{Type: t, Data: a.Data}, nil
	}
	out := &Array{Type: t, Data: make([]byte, numbers/t.Numbers()*t.Size)}
	from, to := a.Cursor(), out.Cursor()
	for i := range numbers {
		if err := to.Store(from.Load()); err != nil {
			return nil, fmt.Errorf("at index %d, %w", i, err)
		}
	}
	return out, nil
}

// dense reports whether an element is numbers of one kind and nothing else.
func (t Type) dense() (Number, bool) {
	f := t.Fields[0]
	return f.Number, f.Count*f.Size == t.Size
}

func (t Type) isDense(n Number) bool {
	own, ok := t.dense()
	return ok && own == n
}
