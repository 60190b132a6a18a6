package kernelgen

import (
	"math"
	"strconv"
)

// ctype is an arithmetic type.
type ctype struct {
	kind        byte // 'i', 'u' or 'f'
	size, lanes int  // size is one lane's
}

var (
	intType   = ctype{'i', 4, 1}
	uintType  = ctype{'u', 4, 1}
	sizeType  = ctype{'u', 8, 1}
	longType  = ctype{'i', 8, 1}
	floatType = ctype{'f', 4, 1}

	integerTypes = []ctype{{'i', 1, 1}, {'u', 1, 1}, {'i', 2, 1}, {'u', 2, 1}, longType, sizeType, intType, intType, intType, uintType, uintType}
	floatTypes   = []ctype{floatType, floatType, {'f', 8, 1}}
)

func (t ctype) String() string {
	name := map[int]string{1: "char", 2: "short", 4: "int", 8: "long"}[t.size]
	switch t.kind {
	case 'u':
		name = "u" + name
	case 'f':
		name = choose(t.size == 4, "float", "double")
	}
	return name + choose(t.lanes > 1, strconv.Itoa(t.lanes), "")
}

func (t ctype) isFloat() bool       { return t.kind == 'f' }
func (t ctype) as(kind byte) ctype  { return ctype{kind, t.size, t.lanes} }
func (t ctype) vec(lanes int) ctype { return ctype{t.kind, t.size, lanes} }
func (t ctype) bytes() int          { return t.size * choose(t.lanes == 3, 4, t.lanes) }

func choose[T any](cond bool, then, otherwise T) T {
	if cond {
		return then
	}
	return otherwise
}

func oneOf[T any](g *generator, items ...T) T { return items[g.IntN(len(items))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) scalarType() ctype { return oneOf(g, g.types...) }

func (g *generator) integerType() ctype {
	if t := g.scalarType(); !t.isFloat() {
		return t
	}
	return oneOf(g, intType, uintType)
}

func (g *generator) anyType() ctype {
	if g.lanes > 1 && g.chance(35) {
		return g.scalarType().vec(g.lanes)
	}
	return g.scalarType()
}

func (g *generator) literal(t ctype) *node {
	if t.isFloat() {
		x := oneOf(g, 0, 1, -1, 2, 0.5, 0.1, 3, 255, 1e-3, math.Round(g.NormFloat64()*1000)/100)
		if g.chance(choose(g.has(Floats), 30, 3)) { // a denormal, or what soon gives one or overflows
			x = choose(t.size == 4, oneOf(g, 1e-40, -3e-39, 2e-38, 3e38), oneOf(g, 1e-310, -3e-309, 3e-308, 1e308))
		}
		return text("(($)$$)", t, strconv.FormatFloat(x, 'e', -1, 64), choose(t.size == 4, "f", ""))
	}
	power, top := uint64(1)<<g.IntN(8*t.size), uint64(1)<<(8*t.size-1)
	bits := oneOf(g, 0, 1, math.MaxUint64, g.Uint64N(10), g.Uint64N(10), -g.Uint64N(10), g.Uint64N(300), power, power-1, top, top-1, g.Uint64())
	return text("(($)($)$UL)", t, t.vec(1), bits&(top<<1-1))
}

// convert gives x as another type with the same lanes. A float that does not fit gives 0, or saturates.
func (g *generator) convert(to, from ctype, x *node) *node {
	switch narrows := from.isFloat() && !to.isFloat(); {
	case to == from:
		return x
	case narrows && (g.Plain || to.lanes == 1 && g.chance(50)):
		return text("(($)($2 > -1e9f && $2 < 1e9f ? (int)$2 : 0))", to, x)
	case narrows, !g.Plain && !to.isFloat() && g.chance(10):
		return text("convert_$_sat($)", to, x)
	case to.lanes > 1:
		return text("convert_$($)", to, x)
	}
	return text("(($)$)", to, x)
}
