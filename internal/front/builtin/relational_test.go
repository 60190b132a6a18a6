package builtin_test

import (
	"math"
	"testing"

	"github.com/clove-cl/clove/internal/front/builtin"
)

func TestComparisons(t *testing.T) {
	smallest := map[builtin.Kind]float64{builtin.Half: 0x1p-14, builtin.Float: 0x1p-126, builtin.Double: 0x1p-1022}
	for name, holds := range map[string]func(x, y float64, n number) bool{
		"isequal":        func(x, y float64, _ number) bool { return x == y },
		"isnotequal":     func(x, y float64, _ number) bool { return x != y },
		"isgreater":      func(x, y float64, _ number) bool { return x > y },
		"isgreaterequal": func(x, y float64, _ number) bool { return x >= y },
		"isless":         func(x, y float64, _ number) bool { return x < y },
		"islessequal":    func(x, y float64, _ number) bool { return x <= y },
		"islessgreater":  func(x, y float64, _ number) bool { return x != y && !math.IsNaN(x) && !math.IsNaN(y) },
		"isordered":      func(x, y float64, _ number) bool { return !math.IsNaN(x) && !math.IsNaN(y) },
		"isunordered":    func(x, y float64, _ number) bool { return math.IsNaN(x) || math.IsNaN(y) },
		"isnan":          func(x, _ float64, _ number) bool { return math.IsNaN(x) },
		"isinf":          func(x, _ float64, _ number) bool { return isInf(x) },
		"isfinite":       func(x, _ float64, _ number) bool { return !isInf(x) && !math.IsNaN(x) },
		"isnormal":       func(x, _ float64, n number) bool { return !isInf(x) && math.Abs(x) >= smallest[n.kind] },
		"signbit":        func(_, _ float64, n number) bool { return highBit(n) },
	} {
		for _, o := range overloads(t, name, isFloat) {
			truth := int64(choose(o.Result.Lanes == 1, 1, -1))
			checkLanes(t, o, 500, awkward, func(got number, a []number) bool {
				if holds(a[0].float(), a[len(a)-1].float(), a[0]) {
					return got.int().Int64() == truth
				}
				return got.bits == 0
			})
		}
	}
}

func highBit(n number) bool { return n.bits>>(n.size()-1) != 0 }

func TestSelection(t *testing.T) {
	for _, o := range overloads(t, "select", isNumber) {
		checkLanes(t, o, 100, awkward, func(got number, a []number) bool {
			if highBit(a[2]) || o.Result.Lanes == 1 && a[2].bits != 0 {
				return got == a[1]
			}
			return got == a[0]
		})
	}
	for _, o := range overloads(t, "bitselect", isNumber) {
		checkLanes(t, o, 100, awkward, func(got number, a []number) bool {
			return got.bits == a[0].bits&^a[2].bits|a[1].bits&a[2].bits
		})
	}
}

func TestAnyAndAll(t *testing.T) {
	const n = 34
	for _, o := range append(builtin.Overloads("any"), builtin.Overloads("all")...) {
		in := columns(o, n, awkward)
		lanes, top := int(in[0].Lanes), uint64(1)<<(in[0].elem().Bits()-1)
		for at := range in[0].bits { // all lanes alike, but perhaps for one
			i := at / lanes
			if in[0].bits[at] &^= top; (i%2 == 0) != (at%lanes == i/2) {
				in[0].bits[at] |= top
			}
		}
		for i, got := range apply(t, o, n, in).bits {
			set := 0
			for lane := range lanes {
				set += int(in[0].at(i, lane) / top)
			}
			if want := choose(set == lanes || set > 0 && o.Name == "any", 1, 0); float64(got) != want {
				t.Fatalf("%s with %d lanes set gave %d", &o, set, got)
			}
		}
	}
}

func TestShuffles(t *testing.T) {
	const n = 10
	for _, o := range append(overloads(t, "shuffle", isNumber), overloads(t, "shuffle2", isNumber)...) {
		in := columns(o, n, awkward)
		out, width := apply(t, o, n, in), uint64(in[0].Lanes)
		for at, got := range out.bits {
			index := in[len(in)-1].bits[at] % (width * uint64(len(in)-1))
			if want := in[index/width].at(at/int(out.Lanes), int(index%width)); got != want {
				t.Fatalf("%s gave %#x for index %d, want %#x", &o, got, index, want)
			}
		}
	}
}
