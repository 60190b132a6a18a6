package builtin_test

import (
	"math/big"
	"math/bits"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/front/builtin"
)

func sum(x, y *big.Int) *big.Int        { return new(big.Int).Add(x, y) }
func difference(x, y *big.Int) *big.Int { return new(big.Int).Sub(x, y) }
func product(x, y *big.Int) *big.Int    { return new(big.Int).Mul(x, y) }
func left(x *big.Int, n uint) *big.Int  { return new(big.Int).Lsh(x, n) }
func right(x *big.Int, n uint) *big.Int { return new(big.Int).Rsh(x, n) }
func whole(n int) *big.Int              { return big.NewInt(int64(n)) }
func unsigned(n uint64) *big.Int        { return new(big.Int).SetUint64(n) }

func rotated(x number, by uint64) *big.Int {
	n := uint(by) % x.size()
	return unsigned(x.bits<<n | x.bits>>(x.size()-n))
}

// Each gives the exact result, which is wrapped, or saturated if the name says so. The key lists the
// functions that compute it.
var integerFunctions = map[string]func(a []number) *big.Int{
	"abs __builtin_abs __builtin_labs": func(a []number) *big.Int { return new(big.Int).Abs(a[0].int()) },

	"abs_diff": func(a []number) *big.Int { return new(big.Int).Abs(difference(a[0].int(), a[1].int())) },
	"add_sat":  func(a []number) *big.Int { return sum(a[0].int(), a[1].int()) },
	"sub_sat":  func(a []number) *big.Int { return difference(a[0].int(), a[1].int()) },
	"hadd":     func(a []number) *big.Int { return right(sum(a[0].int(), a[1].int()), 1) },
	"rhadd":    func(a []number) *big.Int { return right(sum(sum(a[0].int(), a[1].int()), whole(1)), 1) },
	"min":      func(a []number) *big.Int { return lesser(a[0].int(), a[1].int()) },
	"max":      func(a []number) *big.Int { return greater(a[0].int(), a[1].int()) },
	"clamp":    func(a []number) *big.Int { return lesser(greater(a[0].int(), a[1].int()), a[2].int()) },
	"mul24":    func(a []number) *big.Int { return product(a[0].int(), a[1].int()) },
	"mul_hi":   func(a []number) *big.Int { return right(product(a[0].int(), a[1].int()), a[0].size()) },
	"mad_hi":   func(a []number) *big.Int { return sum(right(product(a[0].int(), a[1].int()), a[0].size()), a[2].int()) },
	"upsample": func(a []number) *big.Int { return sum(left(a[0].int(), a[0].size()), a[1].int()) },

	"mad24 mad_sat": func(a []number) *big.Int { return sum(product(a[0].int(), a[1].int()), a[2].int()) },
	"clz __builtin_clz __builtin_clzl": func(a []number) *big.Int {
		return whole(int(a[0].size()) - bits.Len64(a[0].bits))
	},
	"ctz __builtin_ctz __builtin_ctzl": func(a []number) *big.Int {
		return whole(min(bits.TrailingZeros64(a[0].bits), int(a[0].size())))
	},
	"__builtin_ffs __builtin_ffsl": func(a []number) *big.Int { return whole(bits.Len64(a[0].bits & -a[0].bits)) },
	"popcount __builtin_popcount __builtin_popcountl": func(a []number) *big.Int {
		return whole(bits.OnesCount64(a[0].bits))
	},
	"__builtin_clrsb __builtin_clrsbl": func(a []number) *big.Int {
		return whole(int(a[0].size()) - 1 - greater(a[0].int(), new(big.Int).Not(a[0].int())).BitLen())
	},
	"__builtin_parity __builtin_parityl": func(a []number) *big.Int { return whole(bits.OnesCount64(a[0].bits) % 2) },
	"rotate __builtin_rotateleft8 __builtin_rotateleft16 __builtin_rotateleft32 __builtin_rotateleft64": func(a []number) *big.Int {
		return rotated(a[0], a[1].bits)
	},
	"__builtin_rotateright8 __builtin_rotateright16 __builtin_rotateright32 __builtin_rotateright64": func(a []number) *big.Int {
		return rotated(a[0], -a[1].bits)
	},
	"bit_reverse __builtin_bitreverse8 __builtin_bitreverse16 __builtin_bitreverse32 __builtin_bitreverse64": func(a []number) *big.Int {
		return unsigned(bits.Reverse64(a[0].bits) >> (64 - a[0].size()))
	},
	"__builtin_bswap16 __builtin_bswap32 __builtin_bswap64": func(a []number) *big.Int {
		return unsigned(bits.ReverseBytes64(a[0].bits) >> (64 - a[0].size()))
	},
	"dot_4x8packed_uu_uint dot_acc_sat_4x8packed_uu_uint": packedDot(builtin.UChar, builtin.UChar),
	"dot_4x8packed_ss_int dot_acc_sat_4x8packed_ss_int":   packedDot(builtin.Char, builtin.Char),
	"dot_4x8packed_us_int dot_acc_sat_4x8packed_us_int":   packedDot(builtin.UChar, builtin.Char),
	"dot_4x8packed_su_int dot_acc_sat_4x8packed_su_int":   packedDot(builtin.Char, builtin.UChar),
}

func packedDot(first, second builtin.Kind) func([]number) *big.Int {
	return func(a []number) *big.Int {
		total := whole(0)
		if len(a) == 3 {
			total = a[2].int()
		}
		for at := 0; at < 32; at += 8 {
			total = sum(total, product(number{first, a[0].bits >> at & 0xff}.int(), number{second, a[1].bits >> at & 0xff}.int()))
		}
		return total
	}
}

func TestIntegerFunctions(t *testing.T) {
	for names, exact := range integerFunctions {
		for name := range strings.FieldsSeq(names) {
			all := overloads(t, name, isInteger)
			if len(all) == 0 {
				t.Errorf("there is no %s", name)
			}
			for _, o := range all {
				checkLanes(t, o, 300, awkward, func(got number, args []number) bool {
					want := exact(args)
					fitted := saturated(got.kind, want)
					if strings.Contains(name, "_sat") {
						want = fitted
					}
					overflows := strings.HasSuffix(name, "24") && fitted.Cmp(want) != 0 && isSigned(got.kind)
					return overflows || got == wrapped(got.kind, want)
				})
			}
		}
	}
}

func TestDotProductsOfBytes(t *testing.T) {
	const n = 200
	for _, o := range append(builtin.Overloads("dot"), builtin.Overloads("dot_acc_sat")...) {
		if !isInteger(o.Result.Kind) {
			continue
		}
		in := columns(o, n, awkward)
		for i, got := range apply(t, o, n, in).bits {
			args := make([]number, len(in))
			for j, c := range in {
				args[j].kind = c.Kind
				for lane := range int(c.Lanes) {
					args[j].bits |= c.at(i, lane) << (8 * lane)
				}
			}
			if want := saturated(o.Result.Kind, packedDot(in[0].Kind, in[1].Kind)(args)); got != wrapped(o.Result.Kind, want).bits {
				t.Fatalf("%s of %x gave %d, want %d", &o, args, got, want)
			}
		}
	}
}

func TestBitFields(t *testing.T) {
	const n = 200
	for _, name := range []string{"bitfield_insert", "bitfield_extract_signed", "bitfield_extract_unsigned"} {
		for _, o := range overloads(t, name, isInteger) {
			in := columns(o, n, awkward)
			size, offsets, counts := uint64(in[0].elem().Bits()), in[len(in)-2].bits, in[len(in)-1].bits
			for i := range n {
				offsets[i] %= size + 1
				counts[i] = [...]uint64{0, size - offsets[i], counts[i] % (size - offsets[i] + 1)}[min(i%6, 2)]
			}
			out := apply(t, o, n, in)
			for at, got := range out.bits {
				i, lane := at/int(out.Lanes), at%int(out.Lanes)
				base, ones := in[0].at(i, lane), uint64(1)<<counts[i]-1
				want := base >> offsets[i] & ones
				if name == "bitfield_insert" {
					want = base&^(ones<<offsets[i]) | in[1].at(i, lane)&ones<<offsets[i]
				} else if isSigned(out.Kind) && want > ones/2 {
					want = out.elem().Wrap(want | ^ones)
				}
				if got != want {
					t.Fatalf("%s of %#x at %d for %d gave %#x, want %#x", &o, base, offsets[i], counts[i], got, want)
				}
			}
		}
	}
}
