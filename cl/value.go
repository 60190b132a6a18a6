package cl

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/clove-cl/clove/internal/gotype"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program/types"
)

// room returns space for a value, aligned for any Go type.
func (l *argList) room(size int) []byte {
	used, words := len(l.values), (size+7)/8
	l.values = slices.Grow(l.values, words)[:used+words]
	return bytesOf(l.values[used:])[:size]
}

func (l *argList) scalar(bits uint64, size int) []byte {
	room := l.room(8)
	binary.LittleEndian.PutUint64(room, bits)
	return room[:size]
}

// value returns the bytes of an argument that is passed by value. The types that Go gives to
// constants, int and float64, adapt to the parameter as constants would.
func (l *argList) value(p *param, value any) ([]byte, error) {
	kind := p.elem.Kind
	switch v := value.(type) {
	case []gotype.Unchecked:
		return append(l.room(len(bytesOf(v)))[:0], bytesOf(v)...), nil
	case int:
		if kind.IsFloat() && !p.elem.IsVector() {
			if kind == types.Float { // by way of a float64 it would be rounded twice
				return l.float(p, float64(float32(v)))
			}
			return l.float(p, float64(v))
		}
		if !p.elem.IsInteger() {
			return nil, p.constantMismatch(value)
		}
		n, unused := int64(v), max(64-8*kind.Size(), 0) // bits
		fits := n == n<<unused>>unused
		if !kind.IsSigned() || p.fromIL && n >= 0 {
			fits = n >= 0 && uint64(n) == uint64(n)<<unused>>unused
		}
		if !fits {
			return nil, badArg("%d does not fit in %s", v, p.Type)
		}
		if kind.IsWide() {
			return append(l.room(kind.Size())[:0], bytesOf([]int64{n, n >> 63})...), nil
		}
		return l.scalar(uint64(v), kind.Size()), nil
	case float64:
		if !kind.IsFloat() || p.elem.IsVector() {
			return nil, p.constantMismatch(value)
		}
		return l.float(p, v)
	}
	t := reflect.TypeOf(value)
	if err := p.check(t); err != nil {
		return nil, err
	}
	room := l.room(int(t.Size()))
	reflect.NewAt(t, unsafe.Pointer(&room[0])).Elem().Set(reflect.ValueOf(value))
	return room, nil
}

// float rounds v to the parameter's type, which is a scalar float of some width.
func (l *argList) float(p *param, v float64) ([]byte, error) {
	format := [...]ir.Type{ir.F16, ir.F32, ir.F64}[p.elem.Kind-types.Half]
	bits := ir.FloatBits(format, v)
	if math.IsInf(ir.FloatOf(format, bits), 0) && !math.IsInf(v, 0) {
		return nil, badArg("%g does not fit in %s", v, p.Type)
	}
	return l.scalar(bits, p.elem.Kind.Size()), nil
}

func (p *param) constantMismatch(value any) error {
	if p.elem.Kind == types.Invalid {
		return badArg("the parameter's type is unknown, so it takes a value of an exact size, such as an int32 or a float32, not %T", value)
	}
	return p.mismatch(value)
}

// shortName returns a type's name without the import paths that generic ones have.
func shortName(t reflect.Type) string {
	if t == nil {
		return "nil"
	}
	outer, inner, generic := strings.Cut(t.String(), "[")
	if !generic || outer == "" {
		return t.String()
	}
	return outer + "[" + inner[strings.LastIndex(inner, "/")+1:]
}
