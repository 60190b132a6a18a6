package ir

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

// edgy returns bits that are often at the ends of a range.
func edgy(r *rand.Rand, t Type) uint64 {
	if r.IntN(2) == 0 {
		return t.Wrap(r.Uint64())
	}
	return t.Wrap(uint64(1)<<r.IntN(t.Bits()+1) + uint64(r.IntN(5)-2))
}

func TestIntegersAgreeWithBig(t *testing.T) {
	type exact func(z, a, b *big.Int, width uint) *big.Int
	high := func(z, a, b *big.Int, width uint) *big.Int { return z.Rsh(z.Mul(a, b), width) }
	div := func(z, a, b *big.Int, _ uint) *big.Int {
		if b.Sign() == 0 {
			return a
		}
		return z.Quo(a, b)
	}
	rem := func(z, a, b *big.Int, _ uint) *big.Int {
		if b.Sign() == 0 {
			return b
		}
		return z.Rem(a, b)
	}
	right := func(z, a, b *big.Int, width uint) *big.Int { return z.Rsh(a, uint(b.Int64())%width) }
	rotate := func(z, a, b *big.Int, width uint) *big.Int {
		z.Lsh(a, uint(b.Uint64())%width)
		return z.Or(z, new(big.Int).Rsh(z, width))
	}
	abs := func(z, a, _ *big.Int, _ uint) *big.Int { return z.Abs(a) }
	r := rand.New(rand.NewPCG(1, 2))
	for signed, ops := range map[bool]map[Op]exact{
		true:  {MulHiS: high, DivS: div, RemS: rem, ShrS: right, Abs: abs},
		false: {MulHiU: high, DivU: div, RemU: rem, ShrU: right, Rotl: rotate},
	} {
		for op, want := range ops {
			for i := range 8000 {
				typ := I8 + Type(i%4)
				a, b := edgy(r, typ), edgy(r, typ)
				x, y := new(big.Int).SetUint64(a), new(big.Int).SetUint64(b)
				if signed {
					x, y = big.NewInt(typ.Signed(a)), big.NewInt(typ.Signed(b))
				}
				z := want(new(big.Int), x, y, uint(typ.Bits()))
				if got := EvalLane(op, typ, typ, a, b, 0); got != z.And(z, new(big.Int).SetUint64(typ.Wrap(math.MaxUint64))).Uint64() {
					t.Fatalf("%v %v %#x, %#x: got %#x, want %#x", op, typ, a, b, got, z)
				}
			}
		}
	}
}

func TestFmaRoundsOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	exact := func(lane uint64) *big.Float { return new(big.Float).SetPrec(1000).SetFloat64(FloatOf(F32, lane)) }
	for i := range 20000 {
		// Short factors put the product on a tie, which a tiny addend must break.
		a, b := 0x3f800000|r.Uint64()&0x807ff800, 0x3f800000|r.Uint64()&0x7ff800
		c := r.Uint64() & 0xbfffffff
		if i%4 == 0 {
			a, c = a&^0x3f000000, c&0x80000007 // subnormal results
		}
		sum := exact(a)
		want, _ := sum.Add(sum.Mul(sum, exact(b)), exact(c)).Float32()
		if got := EvalLane(Fma, F32, F32, a, b, c); got != uint64(math.Float32bits(want)) {
			t.Fatalf("fma %#x, %#x, %#x: got %#x, want %#x", a, b, c, got, math.Float32bits(want))
		}
	}
}

func TestHalvesRoundToNearestEven(t *testing.T) {
	for h := range uint64(halfInfinity) {
		x, above := FloatOf(F16, h), min(FloatOf(F16, h+1), 65536)
		tie := (x + above) / 2
		for y, want := range map[float64]uint64{
			x: h, math.Nextafter(tie, 0): h, tie: h + h&1, math.Nextafter(tie, above): h + 1, -above: h + 1 | halfSign,
		} {
			if got := FloatBits(F16, y); got != want {
				t.Fatalf("%v: got %#x, want %#x", y, got, want)
			}
		}
	}
	if FloatOf(F16, 0x3c00) != 1 || FloatOf(F16, 1) != 0x1p-24 || !math.IsNaN(FloatOf(F16, FloatBits(F16, math.NaN()))) {
		t.Error("a known half is misread")
	}
}

func TestConversionsAtTheEdges(t *testing.T) {
	for _, c := range []struct {
		op       Op
		to, from Type
		a, want  uint64
		foldable bool
	}{
		{SExt, I16, I1, 1, 0xffff, true},
		{SToF, F32, I64, 1<<60 + 1<<36 + 1, 0x5d800001, true},
		{UToF, F32, I64, 1<<63 + 1<<39 + 1, 0x5f000001, true},
		{FToS, I32, F64, math.Float64bits(-0x1p31 - 0.5), 1 << 31, true},
		{FToS, I32, F64, math.Float64bits(0x1p31), 1 << 31, false},
		{FToU, I32, F64, math.Float64bits(-0.9), 0, true},
		{FToU, I64, F64, math.Float64bits(0x1p63), 1 << 63, true},
		{FToU, I32, F32, 0x7fc00000, 0xffffffff, false},
	} {
		if got, ok := EvalLane(c.op, c.to, c.from, c.a, 0, 0), Foldable(c.op, c.to, c.from, c.a); got != c.want || ok != c.foldable {
			t.Errorf("%v: got %#x and %v", c, got, ok)
		}
	}
}
