package proof

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/clove-cl/clove/internal/ir"
)

func (x interval) holds(n *big.Int) bool {
	aboveLo := x.lo == -unbounded || n.Cmp(big.NewInt(x.lo)) >= 0
	belowHi := x.hi == unbounded || n.Cmp(big.NewInt(x.hi)) <= 0
	return aboveLo && belowHi && (n.Sign() == 0 || int(n.TrailingZeroBits()) >= x.zeros)
}

// Every operation's interval must hold its result for any members, computed without the package.
func TestIntervalsHoldTheirResults(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	draw := func(of ir.Type) (interval, int64) {
		number := func() int64 {
			edges := []int64{0, 0, 0, math.MaxInt32, math.MinInt32, unbounded, -unbounded, unbounded / 2, math.MaxInt64, r.Int64() >> r.IntN(64)}
			return of.Signed(of.Wrap(uint64(edges[r.IntN(len(edges))] + r.Int64N(41) - 20)))
		}
		zeros := r.IntN(3)
		a, b, n := number(), number(), number()>>zeros<<zeros
		return between(min(a, b, n), max(a, b, n), zeros), n
	}
	for range 200_000 {
		of := []ir.Type{ir.I8, ir.I32, ir.I64}[r.IntN(3)]
		x, a := draw(of)
		y, b := draw(of)
		want := func(what any, got interval, n *big.Int) {
			if !got.holds(n) {
				t.Fatalf("%v of %d in %v and %d in %v, as %v: %v is not in %v", what, a, x, b, y, of, n, got)
			}
		}
		bigA, bigB := big.NewInt(a), big.NewInt(b)
		want("join", y.join(x), bigA)
		want("sum", x.plus(y), new(big.Int).Add(bigA, bigB))
		want("product", x.times(y), new(big.Int).Mul(bigA, bigB))
		want("wrapped product", x.times(y).wrapped(of), big.NewInt(of.Signed(of.Wrap(uint64(a*b)))))
		if c := r.Int64N(9) - 4; c != 0 && new(big.Int).Add(new(big.Int).Mul(big.NewInt(c), bigB), bigA).Sign() >= 0 {
			want("solution", x.solve(c), bigB)
		}
		if rest := x.remaining(y); !rest.isEmpty() {
			want("remainder", between(x.lo, x.hi, 0), new(big.Int).Add(bigB, big.NewInt([]int64{rest.lo, rest.hi}[r.IntN(2)])))
		}
		op := ir.Add + ir.Op(r.IntN(int(ir.Popcount-ir.Add)+1))
		want(op, apply(op, of, of, x, y), big.NewInt(of.Signed(ir.EvalLane(op, of, of, of.Wrap(uint64(a)), of.Wrap(uint64(b)), 0))))
	}
}
