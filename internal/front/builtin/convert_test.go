package builtin_test

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/front/builtin"
)

var roundings = []string{"", "_rte", "_rtz", "_rtp", "_rtn"}

// toInteger is what a conversion must give, if that is defined.
func toInteger(x number, to builtin.Kind, saturate bool, rounding string) (n number, defined bool) {
	exact := x.int()
	if isFloat(x.kind) {
		round := map[string]func(float64) float64{"": math.Trunc, "_rtz": math.Trunc, "_rte": math.RoundToEven, "_rtp": math.Ceil, "_rtn": math.Floor}
		if math.IsNaN(x.float()) {
			return number{to, 0}, saturate
		}
		exact, _ = big.NewFloat(min(max(round[rounding](x.float()), -1e30), 1e30)).Int(nil)
	}
	if fitted := saturated(to, exact); saturate || isFloat(x.kind) {
		return wrapped(to, fitted), saturate || fitted.Cmp(exact) == 0
	}
	return wrapped(to, exact), true
}

// toFloat searches the floats, which are ordered as their bits, for the two around the value.
func toFloat(x number, to builtin.Kind, rounding string) number {
	exact := new(big.Float).SetInt(x.int())
	if isFloat(x.kind) {
		if math.IsNaN(x.float()) || math.IsInf(x.float(), 0) {
			return rounded(to, x.float())
		}
		exact = big.NewFloat(x.float())
	}
	size, value := new(big.Float).Abs(exact), func(bits int) *big.Float { return big.NewFloat(number{to, uint64(bits)}.float()) }
	infinity := int(rounded(to, math.Inf(1)).bits)
	n := sort.Search(infinity, func(bits int) bool { return value(bits).Cmp(size) > 0 }) - 1
	if beyond := new(big.Float).SetPrec(2200).Sub(size, value(n)); beyond.Sign() > 0 {
		switch rounding {
		case "", "_rte":
			below := min(n, infinity-2)
			tie := beyond.Add(beyond, beyond).Cmp(new(big.Float).Sub(value(below+1), value(below)))
			if tie > 0 || tie == 0 && n%2 == 1 {
				n++
			}
		case "_rtp", "_rtn":
			if exact.Signbit() == (rounding == "_rtn") {
				n++
			}
		}
	}
	if exact.Signbit() {
		return number{to, uint64(n) | 1<<(elemOf(to).Bits()-1)}
	}
	return number{to, uint64(n)}
}

func TestConversions(t *testing.T) {
	for _, to := range numberKinds {
		for _, lanes := range []string{"", "2", "3", "4", "8", "16"} {
			for _, sat := range []string{"", "_sat"} {
				for _, rounding := range roundings {
					for _, o := range overloads(t, fmt.Sprint("convert_", to, lanes, sat, rounding), isNumber) {
						if *every || rounding == "" || isFloat(to) || isFloat(o.Params[0].Kind) {
							checkConversion(t, o, sat != "", rounding)
						}
					}
				}
			}
		}
	}
}

func checkConversion(t *testing.T, o builtin.Overload, saturate bool, rounding string) {
	checkLanes(t, o, 200, awkward, func(got number, args []number) bool {
		if isFloat(got.kind) {
			return got.is(toFloat(args[0], got.kind, rounding))
		}
		want, defined := toInteger(args[0], got.kind, saturate, rounding)
		return !defined || got == want
	})
}

func TestNamesThatAreNoConversions(t *testing.T) {
	for name := range strings.FieldsSeq("convert_ convert_float_sat convert_int1 convert_int5 convert_int_rte_sat convert_bool vload1 vload5 vstore_half1") {
		if builtin.Overloads(name) != nil {
			t.Errorf("%s is built in", name)
		}
	}
}

// stride is the number of elements from one vector of a vload or vstore to the next.
func stride(lanes int, aligned string) int {
	if lanes == 3 && aligned != "" {
		return 4
	}
	return lanes
}

func suffix(lanes int) string {
	if lanes == 1 {
		return ""
	}
	return fmt.Sprint(lanes)
}

func TestHalfStorage(t *testing.T) {
	const n = 12
	for _, lanes := range []int{1, 2, 3, 4, 8, 16} {
		for _, aligned := range []string{"", "a"} {
			for i, rounding := range roundings {
				from := builtin.Type{Kind: builtin.Float + builtin.Kind((i+lanes)%2), Lanes: uint8(lanes)}
				in := columns(builtin.Overload{Params: []builtin.Type{from}}, n, awkward)[0]
				back := column{builtin.Type{Kind: builtin.Float, Lanes: from.Lanes}, make([]uint64, n*lanes)}
				halves, loaded, step := slices.Repeat([]uint16{0xabcd}, n*16), back.pack(), stride(lanes, aligned)
				name := aligned + "_half" + suffix(lanes)
				run(t, fmt.Sprintf(`kernel void k(global %s *in, global half *h, global %s *back) {
					size_t i = get_global_id(0);
					vstore%[3]s%[4]s(in[i], i, h);
					back[i] = vload%[3]s(i, h);
				}`, from, back.Type, name, rounding), items(n), in.pack(), halves, loaded)
				back.unpack(loaded)
				for at, bits := range halves {
					i, lane, want := at/step, at%step, number{builtin.Half, 0xabcd}
					if i < n && lane < lanes {
						want = toFloat(number{from.Kind, in.at(i, lane)}, builtin.Half, rounding)
						if got := (number{builtin.Float, back.at(i, lane)}); !got.is(rounded(builtin.Float, want.float())) {
							t.Fatalf("vload%s gave %v, want %v", name, got, want)
						}
					}
					if got := (number{builtin.Half, uint64(bits)}); !got.is(want) {
						t.Fatalf("vstore%s%s of %s left %v at %d, want %v", name, rounding, from, got, at, want)
					}
				}
			}
		}
	}
}
