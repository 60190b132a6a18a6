package builtin_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/launch"
)

// An integer is a type of up to 128 bits.
type integer struct {
	name   string
	size   uint
	signed bool
}

var (
	int128, uint128 = integer{"long long", 128, true}, integer{"unsigned long long", 128, false}

	int8T, uint8T, uint16T = integer{"char", 8, true}, integer{"uchar", 8, false}, integer{"ushort", 16, false}
	int32T, uint32T        = integer{"int", 32, true}, integer{"uint", 32, false}
	int64T, uint64T        = integer{"long", 64, true}, integer{"ulong", 64, false}
)

func (k integer) wrap(x *big.Int) *big.Int {
	x = new(big.Int).Mod(x, left(whole(1), k.size))
	if k.signed && x.Bit(int(k.size)-1) == 1 {
		return difference(x, left(whole(1), k.size))
	}
	return x
}

// draw gives a value of any length. Many lie beside a power of two, or where a float rounds.
func (k integer) draw(rng *rand.Rand) *big.Int {
	length := [...]uint{rng.UintN(k.size + 1), rng.UintN(k.size + 1), k.size - 1, k.size / 2, 0}[rng.IntN(5)]
	x := left(whole(1), length)
	switch rng.IntN(3) {
	case 0:
		x = right(sum(left(unsigned(rng.Uint64()), 64), unsigned(rng.Uint64())), 128-length)
	case 1:
		x = sum(x, right(x, [...]uint{24, 53}[rng.IntN(2)]))
	}
	return k.wrap(product(sum(x, whole(rng.IntN(3)-1)), whole(1-2*rng.IntN(2))))
}

func truth(b bool) *big.Int { return whole(int(choose(b, 1, 0))) }

// A formula is an expression in x and y, and its exact value, which is nil where it is undefined.
type formula struct {
	text  string
	exact func(x, y *big.Int) *big.Int
}

// checkFormulas compares the low 128 bits of each formula with its exact value, both at run time and as
// the compiler folds it.
func checkFormulas(t *testing.T, a, b integer, n int, formulas []formula) {
	t.Helper()
	rng, pairs := rand.New(rand.NewPCG(uint64(a.size), uint64(b.size))), make([][2]*big.Int, n)
	in := launch.AlignedBytes(32*n, 16)
	for i := range pairs {
		pairs[i] = [2]*big.Int{a.draw(rng), b.draw(rng)}
		for j, x := range pairs[i] {
			copy(in[32*i+16*j:], reversed(uint128.wrap(x).FillBytes(make([]byte, 16))))
		}
	}
	stores := ""
	for _, f := range formulas {
		stores += fmt.Sprintf("*out++ = %s;\n", f.text)
	}
	check := func(how, body string, pairs [][2]*big.Int, workItems int) {
		t.Helper()
		out := launch.AlignedBytes(16*len(pairs)*len(formulas), 16)
		run(t, fmt.Sprintf("typedef %s A; typedef %s B;\nkernel void k(global long long *out, global long long *in) {\n%s}", a.name, b.name, body),
			items(workItems), out, in)
		for j, f := range formulas {
			for i, p := range pairs {
				got := new(big.Int).SetBytes(reversed(out[16*(i*len(formulas)+j):][:16]))
				if want := f.exact(p[0], p[1]); want != nil && got.Cmp(uint128.wrap(want)) != 0 {
					t.Errorf("%s %s of %s %#x and %s %#x gave %#x, want %#x", how, f.text, a.name, p[0], b.name, p[1], got, uint128.wrap(want))
					break
				}
			}
		}
	}
	check("running", fmt.Sprintf("size_t i = get_global_id(0); A x = in[2 * i]; B y = in[2 * i + 1]; out += %d * i;\n%s", len(formulas), stores), pairs, n)
	folded, few := "", pairs[:n/20]
	for _, p := range few {
		folded += fmt.Sprintf("{ const A x = %#xULL; const B y = %#xULL;\n%s}\n", uint128.wrap(p[0]), uint128.wrap(p[1]), stores)
	}
	check("folding", folded, few, 1)
}

func reversed(b []byte) []byte {
	r := make([]byte, len(b))
	for i := range b {
		r[len(b)-1-i] = b[i]
	}
	return r
}

func binaryFormula(text string, op func(z, x, y *big.Int) *big.Int) formula {
	return formula{text, func(x, y *big.Int) *big.Int {
		if strings.ContainsAny(text, "/%") && y.Sign() == 0 {
			return nil
		}
		return op(new(big.Int), x, y)
	}}
}

func unaryFormula(text string, exact func(x *big.Int) *big.Int) formula {
	return formula{text, func(x, _ *big.Int) *big.Int { return exact(x) }}
}

func ones(x *big.Int) int { return strings.Count(uint128.wrap(x).Text(2), "1") }

func TestWideOperators(t *testing.T) {
	for _, k := range []integer{int128, uint128} {
		count := func(y *big.Int) uint { return uint(uint8T.wrap(y).Uint64() % 128) }
		checkFormulas(t, k, k, 600, []formula{
			{"x + y", sum}, {"x - y", difference}, {"x * y", product},
			binaryFormula("x & y", (*big.Int).And), binaryFormula("x | y", (*big.Int).Or), binaryFormula("x ^ y", (*big.Int).Xor),
			binaryFormula("x / y", (*big.Int).Quo), binaryFormula("x % y", (*big.Int).Rem),
			{"x << y", func(x, y *big.Int) *big.Int { return left(x, count(y)) }},
			{"x >> (uchar)y", func(x, y *big.Int) *big.Int { return right(x, count(y)) }},
			{"1u << y", func(_, y *big.Int) *big.Int { return left(whole(1), count(y)%32) }},
			{"x < y", func(x, y *big.Int) *big.Int { return truth(x.Cmp(y) < 0) }},
			{"x <= y", func(x, y *big.Int) *big.Int { return truth(x.Cmp(y) <= 0) }},
			{"x > y", func(x, y *big.Int) *big.Int { return truth(x.Cmp(y) > 0) }},
			{"x >= y", func(x, y *big.Int) *big.Int { return truth(x.Cmp(y) >= 0) }},
			{"x == y", func(x, y *big.Int) *big.Int { return truth(x.Cmp(y) == 0) }},
			{"x != y", func(x, y *big.Int) *big.Int { return truth(x.Cmp(y) != 0) }},
			{"x && !y", func(x, y *big.Int) *big.Int { return truth(x.Sign() != 0 && y.Sign() == 0) }},
			{"x < y ? x : y", lesser},
			{"({ A z = x; z++; z *= y; --z; })", func(x, y *big.Int) *big.Int { return difference(product(sum(x, whole(1)), y), whole(1)) }},
			unaryFormula("-x", func(x *big.Int) *big.Int { return new(big.Int).Neg(x) }),
			unaryFormula("~x", func(x *big.Int) *big.Int { return new(big.Int).Not(x) }),
			unaryFormula("x / 10", func(x *big.Int) *big.Int { return new(big.Int).Quo(x, whole(10)) }),
			unaryFormula("(bool)x", func(x *big.Int) *big.Int { return truth(x.Sign() != 0) }),
			unaryFormula("(char)x", int8T.wrap), unaryFormula("(ushort)x", uint16T.wrap), unaryFormula("(int)x", int32T.wrap),
			unaryFormula("(long)x", int64T.wrap), unaryFormula("(ulong)x", uint64T.wrap),
		})
	}
}

func TestWideAndFloats(t *testing.T) {
	single := func(x *big.Int) float32 { f, _ := new(big.Float).SetInt(x).Float32(); return f }
	double := func(x *big.Int) float64 { f, _ := new(big.Float).SetInt(x).Float64(); return f }
	for _, k := range []integer{int128, uint128} {
		truncated := func(f float64) *big.Int {
			if n, _ := big.NewFloat(f).Int(nil); n != nil && n.Cmp(k.wrap(n)) == 0 {
				return n
			}
			return nil
		}
		checkFormulas(t, k, k, 600, []formula{
			unaryFormula("as_uint((float)x)", func(x *big.Int) *big.Int { return unsigned(uint64(math.Float32bits(single(x)))) }),
			unaryFormula("as_ulong((double)x)", func(x *big.Int) *big.Int { return unsigned(math.Float64bits(double(x))) }),
			unaryFormula("(A)(float)x", func(x *big.Int) *big.Int { return truncated(float64(single(x))) }),
			unaryFormula("(A)(x * 0.75)", func(x *big.Int) *big.Int { return truncated(double(x) * 0.75) }),
			unaryFormula("(A)(half)(x & 2047)", func(x *big.Int) *big.Int { return new(big.Int).And(x, whole(2047)) }),
		})
	}
}

func TestWideBitCounts(t *testing.T) {
	lowest := func(x *big.Int) *big.Int { return new(big.Int).And(x, new(big.Int).Neg(x)) }
	checkFormulas(t, int128, int128, 300, []formula{
		unaryFormula("__builtin_clzll(x)", func(x *big.Int) *big.Int { return whole(128 - uint128.wrap(x).BitLen()) }),
		unaryFormula("__builtin_ctzll(x)", func(x *big.Int) *big.Int { return whole(ones(difference(lowest(x), whole(1)))) }),
		unaryFormula("__builtin_ffsll(x)", func(x *big.Int) *big.Int { return whole(lowest(x).BitLen()) }),
		unaryFormula("__builtin_popcountll(x)", func(x *big.Int) *big.Int { return whole(ones(x)) }),
		unaryFormula("__builtin_parityll(x)", func(x *big.Int) *big.Int { return whole(ones(x) % 2) }),
		unaryFormula("__builtin_clrsbll(x)", func(x *big.Int) *big.Int { return whole(127 - greater(x, new(big.Int).Not(x)).BitLen()) }),
		unaryFormula("__builtin_llabs(x)", func(x *big.Int) *big.Int { return new(big.Int).Abs(x) }),
	})
}

var checkedOperations = map[string]func(x, y *big.Int) *big.Int{"add": sum, "sub": difference, "mul": product}

// checkedCall is the formulas for whether a function overflows and for what it stores.
func checkedCall(function string, result integer, exact func(x, y *big.Int) *big.Int) []formula {
	call := fmt.Sprintf("({ %s r; %s(x, y, &r); ", result.name, function)
	return []formula{
		{call + "})", func(x, y *big.Int) *big.Int { return truth(result.wrap(exact(x, y)).Cmp(exact(x, y)) != 0) }},
		{call + "r; })", func(x, y *big.Int) *big.Int { return result.wrap(exact(x, y)) }},
	}
}

func TestOverflowOfAnyTypes(t *testing.T) {
	all := []integer{int8T, int32T, uint32T, int64T, uint64T, int128, uint128}
	for i, a := range all {
		for _, b := range all[i:] {
			var formulas []formula
			for name, exact := range checkedOperations {
				for _, result := range all {
					formulas = append(formulas, checkedCall("__builtin_"+name+"_overflow", result, exact)...)
				}
			}
			checkFormulas(t, a, b, 40, formulas)
		}
	}
}

func TestOverflowOfNamedTypes(t *testing.T) {
	var formulas []formula
	for pattern, k := range map[string]integer{"s%s": int32T, "u%s": uint32T, "s%sl": int64T, "u%sl": uint64T, "s%sll": int128, "u%sll": uint128} {
		for name, exact := range checkedOperations {
			converted := func(x, y *big.Int) *big.Int { return exact(k.wrap(x), k.wrap(y)) }
			formulas = append(formulas, checkedCall("__builtin_"+fmt.Sprintf(pattern, name)+"_overflow", k, converted)...)
		}
	}
	checkFormulas(t, int128, int128, 200, formulas)
}

func TestCarries(t *testing.T) {
	for suffix, k := range map[string]integer{"cb": uint8T, "cs": uint16T, "c": uint32T, "cl": uint64T, "cll": uint128} {
		var formulas []formula
		for _, name := range []string{"add", "sub"} {
			for carry := range 2 {
				call := fmt.Sprintf("({ A out, r = __builtin_%s%s(x, y, %d, &out); ", name, suffix, carry)
				exact := func(x, y *big.Int) *big.Int { return checkedOperations[name](x, sum(y, whole(carry))) }
				formulas = append(formulas,
					formula{call + "r; })", func(x, y *big.Int) *big.Int { return k.wrap(exact(x, y)) }},
					formula{call + "out; })", func(x, y *big.Int) *big.Int { return truth(right(exact(x, y), k.size).Sign() != 0) }})
			}
		}
		checkFormulas(t, k, k, 100, formulas)
	}
}
