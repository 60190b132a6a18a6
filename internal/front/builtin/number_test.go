package builtin_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/clove-cl/clove/internal/front/builtin"
	"github.com/clove-cl/clove/internal/ir"
)

// A number is one lane.
type number struct {
	kind builtin.Kind
	bits uint64
}

func elemOf(k builtin.Kind) ir.Type { return builtin.Type{Kind: k, Lanes: 1}.IR() }

func (n number) size() uint     { return uint(elemOf(n.kind).Bits()) }
func (n number) float() float64 { return ir.FloatOf(elemOf(n.kind), n.bits) }

func (n number) int() *big.Int {
	if isSigned(n.kind) {
		return big.NewInt(elemOf(n.kind).Signed(n.bits))
	}
	return new(big.Int).SetUint64(n.bits)
}

func (n number) String() string {
	if isFloat(n.kind) {
		return fmt.Sprintf("%x", n.float())
	}
	return n.int().String()
}

// is reports whether two numbers have the same bits, or are both NaNs.
func (n number) is(m number) bool {
	return n == m || isFloat(n.kind) && math.IsNaN(n.float()) && math.IsNaN(m.float())
}

func wrapped(k builtin.Kind, x *big.Int) number {
	return number{k, elemOf(k).Wrap(new(big.Int).And(x, new(big.Int).SetUint64(math.MaxUint64)).Uint64())}
}

func limits(k builtin.Kind) (lowest, highest *big.Int) {
	top := uint64(1) << (elemOf(k).Bits() - 1)
	if isSigned(k) {
		return number{k, top}.int(), number{k, top - 1}.int()
	}
	return new(big.Int), number{k, 2*top - 1}.int()
}

func saturated(k builtin.Kind, x *big.Int) *big.Int {
	lowest, highest := limits(k)
	return greater(lowest, lesser(highest, x))
}

func lesser(x, y *big.Int) *big.Int {
	if y.Cmp(x) < 0 {
		return y
	}
	return x
}

func greater(x, y *big.Int) *big.Int {
	if y.Cmp(x) > 0 {
		return y
	}
	return x
}

func rounded(k builtin.Kind, x float64) number { return number{k, ir.FloatBits(elemOf(k), x)} }

// awkward draws bits that lie at and around the powers of two and the ties, or anywhere.
func awkward(rng *rand.Rand, k builtin.Kind) uint64 {
	t, near := elemOf(k), uint64(rng.IntN(3)-1)
	switch choice := rng.IntN(8); {
	case choice == 0:
		return t.Wrap(rng.Uint64())
	case isInteger(k):
		size := t.Bits()
		x := [...]uint64{0, 1 << (size - 1), 1 << rng.IntN(size), rng.Uint64() >> rng.IntN(64), 1<<(size-1)>>rng.IntN(3) | 1<<rng.IntN(size)}[choice%5]
		return t.Wrap((x + near) * (1 - 2*rng.Uint64N(2)))
	case choice == 1:
		special := [...]float64{0, math.Inf(1), math.NaN(), 65504, 65520, math.MaxFloat32, 0x1p-24, 0x1p-25, 0x1p-149, 0x1p-150}
		return t.Wrap(ir.FloatBits(t, special[rng.IntN(len(special))]) + near*rng.Uint64N(2) ^ rng.Uint64N(2)<<(t.Bits()-1))
	default:
		powers := [...]int{-1, 0, 7, 8, 15, 16, 31, 32, 63, 64}
		x := [...]float64{math.Ldexp(1, powers[rng.IntN(len(powers))]), float64(rng.IntN(520)) / 2, math.Ldexp(rng.Float64(), rng.IntN(100)-30)}[choice%3]
		return t.Wrap(ir.FloatBits(t, x)+near) ^ rng.Uint64N(2)<<(t.Bits()-1)
	}
}

// columns draws n values for each parameter.
func columns(o builtin.Overload, n int, draw func(*rand.Rand, builtin.Kind) uint64) []column {
	rng := rand.New(rand.NewPCG(1, uint64(len(o.String()))))
	in := make([]column, len(o.Params))
	for i, p := range o.Params {
		in[i] = column{p, make([]uint64, n*int(p.Lanes))}
		for j := range in[i].bits {
			in[i].bits[j] = draw(rng, p.Kind)
		}
	}
	return in
}

// checkLanes runs an overload that works lane by lane, and asks right about each lane.
func checkLanes(t *testing.T, o builtin.Overload, lanes int, draw func(*rand.Rand, builtin.Kind) uint64, right func(got number, args []number) bool) {
	t.Helper()
	n := lanes/int(o.Result.Lanes) + 1
	in := columns(o, n, draw)
	out, args := apply(t, o, n, in), make([]number, len(in))
	for at, bits := range out.bits {
		for i, c := range in {
			args[i] = number{c.Kind, c.at(at/int(out.Lanes), at%int(out.Lanes))}
		}
		if got := (number{out.Kind, bits}); !right(got, args) {
			t.Errorf("%s of %v gave %v", &o, args, got)
			return
		}
	}
}
