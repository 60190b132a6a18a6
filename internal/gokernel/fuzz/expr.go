package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

var (
	integers  = strings.Fields("int int int int8 int16 int32 int32 int64 uint uint8 uint8 uint16 uint32 uint32 uint64 uintptr level")
	floats    = strings.Fields("float32 float32 float64 metres")
	complexes = strings.Fields("complex64 complex128")
	numbers   = slices.Concat(integers, floats)
	scalars   = slices.Concat(numbers, floats, complexes, []string{"bool", "bool"})
)

// generator writes one kernel. No expression that it writes is a constant, which Go would check.
type generator struct {
	*rand.Rand
	// portable leaves out what Go does differently off amd64: fusing, and conversions out of range.
	portable bool
	strings.Builder
	vars     []variable
	counters []string // ints that stay small, and that no statement assigns
	loops    []string // their labels
	names    int
	risk     int    // of 100, that a statement may panic
	mayPanic bool   // the statement, which then has one operation that does
	leave    string // the statement that ends a call
}

type variable struct{ name, typ string }

func (g *generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

// risky reports whether to write the statement's one operation that may panic.
func (g *generator) risky() bool {
	if !g.mayPanic || g.chance(30) {
		return false
	}
	g.mayPanic = false
	return true
}

// fill expands a template. $T is an expression of the type, $I and $N of any integer or number type, $i an
// int, $b a bool, $d a float64, $k a constant, $x an index, and @ the type itself.
func (g *generator) fill(template, typ string, depth int) string {
	var out strings.Builder
	for rest := strings.ReplaceAll(template, "@", typ); ; rest = rest[1:] {
		before, after, found := strings.Cut(rest, "$")
		if out.WriteString(before); !found {
			return out.String()
		}
		switch rest = after; rest[0] {
		case 'k':
			out.WriteString(g.oneOf("1", "2", "3", "5", "7", "8", "16", "31", "100", "127"))
		case 'x':
			out.WriteString(g.affine())
		default:
			of := map[byte]string{'T': typ, 'I': g.oneOf(integers...), 'N': g.oneOf(numbers...), 'i': "int", 'b': "bool", 'd': "float64"}
			out.WriteString(g.expr(of[rest[0]], depth-1))
		}
	}
}

// affine is an index of the kind that the host tries to prove.
func (g *generator) affine() string {
	k := g.oneOf(append([]string{"s.Step", "1"}, g.counters...)...)
	return strings.ReplaceAll(g.oneOf(
		"i", "i+K", "i+K", "2*i+K", "i*s.Step+K", "i-K", "len(ints)-1-i", "i/2+K", "(i+K)%len(bytes)", "(i-K)%7", "i&7+K", "i>>1+K",
		"min(i+K, len(floats)-1)", "max(i-K, 0)", "int(uint8(i+K))", "int(int8(i*K))", "i+K+3", "K*K", "(i+K)<<62>>62", "i+int(s.Small)",
	), "K", k)
}

func (g *generator) variableOf(typ string) (name string, ok bool) {
	for _, i := range g.Perm(len(g.vars)) {
		if g.vars[i].typ == typ {
			return g.vars[i].name, true
		}
	}
	return "", false
}

func (g *generator) leaf(typ string) string {
	if name, ok := g.variableOf(typ); ok && g.chance(70) {
		return name
	}
	switch {
	case typ == "bool":
		return g.oneOf("r.D", "(i%3 == 0)", "(ints[i] > 0)")
	case slices.Contains(complexes, typ):
		return typ + g.oneOf("(r.F)", "(complex(floats[i], r.E))")
	case slices.Contains(floats, typ):
		return typ + g.oneOf("(floats[i])", "(floats[i])", "(r.E)", "(s.Scale)", "(real(r.F))")
	}
	return typ + "(" + g.oneOf(append([]string{"i", "ints[i]", "ints[i]", "bytes[i]", "r.B", "r.C[0]", "s.Small", "bias", "local[1]"}, g.counters...)...) + ")"
}

var (
	numberForms = []string{
		"($T + $T)", "($T - $T)", "@($T * $T)", "@($T * $k)", "($k - $T)", "(-$T)", "min($T, $T)", "max($T, $k, $T)", "choose($b, $T, $T)",
		"spread($T, $T)", "total($T, $T, $k)", "twice(func(x @) @ { return x + $k }, $T)", "@($I)",
	}
	integerForms = []string{
		"($T & $T)", "($T | $k)", "($T ^ $T)", "($T &^ $T)", "(^$T)", "($T << $k)", "($T >> $k)", "($T << uint8($I))", "($T >> uint64($I))",
		"($T >> ($I & 15))", "($T / $k)", "($T % $k)", "($T / ($T | 1))", "($T % ($T | 1))", "@($I)", "@(primes[$I&7])", "@(local[$I&3])",
		"@(digits[$I&15])", "@(ints[uint($I)%uint(len(ints))])", "@(bits.OnesCount16(uint16($I)))", "@(bits.LeadingZeros32(uint32($I)))",
		"@(bits.TrailingZeros8(uint8($I)))", "@(bits.Len64(uint64($I)))", "@(bits.RotateLeft16(uint16($I), $i))", "@(bits.Reverse8(uint8($I)))",
		"@(bits.RotateLeft64(uint64($I), $i))", "@(bits.ReverseBytes32(uint32($I)))", "@(level($I).half())", "@(bitsOf($d))", "@(tame($d))",
	}
	riskyForms = []string{
		"@(ints[$x])", "@(ints[$x])", "@(bytes[$x])", "@(len(floats[$x:$x]))", "@(cap(bytes[$x:$x:$x]))", "@(len(ints[$x:]))", "@(bytes[$I])",
		"($T / $T)", "($T % $T)", "($T << ($I | 1))", "@(squares[$I&7])", "@(local[$x])", "@([2]uint8(bytes[i:i+s.Step])[1])", "@(view.at(i, $x))",
		"@(binary.LittleEndian.Uint16(bytes[i:i+s.Step]))", "@(len(digits[:$x]))", "@(*choose(i != $k, &local[0], nil))", "@(bits.Rem64(1, 2, uint64($I)))",
	}
	floatForms = []string{
		"@($T / $T)", "@($T / 3)", "@($T * 0.1)", "@($N + 0)", "@(math.Sqrt(float64($T)))", "@(math.Abs($d))", "@(math.Floor(float64($T)))", "@(math.Ceil($d))",
		"@(math.Trunc($d))", "@(math.Round(float64($T)))", "@(math.RoundToEven($d))", "@(math.FMA($d, $d, $d))", "@(math.Max($d, $d))",
		"@(math.Mod(float64($T), 7))", "@(math.Copysign($d, -1))", "@(math.Dim($d, $d))", "@(imag(complex128(r.F) - complex($d, $d)))",
	}
	boolForms = []string{
		"($b && $b)", "($b || $b)", "(!$b)", "($b != $b)", "math.IsNaN($d)", "math.IsInf($d, 0)", "(local == [4]int32{1: int32($I)})",
		"choose($b, pair[int]{$i, 1} != pair[int]{$i, 1}, false)", "(digits[i&3:i&7+3] < digits[s.Step:6])", "(*r == records[i])",
	}
	complexForms = []string{"($T + $T)", "($T - $T)", "(-$T)", "@(complex($d, $d))", "choose($b, $T, $T)"}
)

func (g *generator) expr(typ string, depth int) string {
	if depth <= 0 || g.chance(15) {
		return g.leaf(typ)
	}
	var forms []string
	switch {
	case typ == "bool" && g.chance(60):
		typ, forms = g.oneOf(numbers...), []string{fmt.Sprintf("($T %s %s)", g.oneOf("<", "<=", "==", "!=", ">", ">="), g.oneOf("$T", "$k"))}
	case typ == "bool":
		forms = boolForms
	case slices.Contains(complexes, typ) && !g.portable && g.chance(50):
		forms = []string{"($T * $T)", "($T / $T)"}
	case slices.Contains(complexes, typ):
		forms = complexForms
	case slices.Contains(floats, typ):
		forms = slices.Concat(numberForms, floatForms)
	case g.risky():
		forms = riskyForms
	case !g.portable && g.chance(5):
		forms = []string{"@($d)", "@(float32($d))"}
	default:
		forms = slices.Concat(numberForms, integerForms)
	}
	return g.fill(g.oneOf(forms...), typ, depth)
}

// digest is an expression's value as a uint64.
func digest(expr, typ string) string {
	switch {
	case typ == "bool":
		return fmt.Sprintf("choose[uint64](%s, 1, 2)", expr)
	case slices.Contains(complexes, typ):
		return fmt.Sprintf("(bitsOf(real(complex128(%s))) - bitsOf(imag(complex128(%[1]s)))>>1)", expr)
	case slices.Contains(floats, typ):
		return "bitsOf(float64(" + expr + "))"
	}
	return "uint64(" + expr + ")"
}
