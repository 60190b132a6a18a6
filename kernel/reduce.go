package kernel

import (
	"context"
	"math"
	"math/bits"
	"unsafe"

	"github.com/clove-cl/clove/internal/gokernel/abi"
)

// A reduction's order depends on nothing but the number of calls. They are cut into blocks, and each block
// into lanes. A lane folds its calls in order, then the blocks are folded lane by lane, and last the
// lanes in halves. Go and every device do just that.

// blocksOf returns how many calls a lane of a block has, and how many blocks there are. The two are about
// equal, which keeps both the rounding error and the last steps small.
func blocksOf(n int) (trips, blocks int) {
	const minTripBits = 5
	trips = 1 << max(minTripBits, (bits.Len(uint(n/abi.Lanes))+1)/2)
	return trips, (n-1)/(trips*abi.Lanes) + 1
}

func isFloat[R Number]() bool { return R(1)/2 != 0 }

// identity is the result of an empty range.
func identity[R Number](reduce string) R {
	var least, greatest R
	switch minusOne := least - 1; {
	case isFloat[R]():
		least, greatest = R(math.Inf(-1)), R(math.Inf(1))
	case minusOne < 0:
		least = R(int64(-1) << (8*unsafe.Sizeof(least) - 1))
		greatest = least - 1
	default:
		greatest = minusOne
	}
	return map[string]R{"min": greatest, "max": least}[reduce]
}

func (f *Func[A, R]) sumInGo(ctx context.Context, fr *frame[A, R], n int) (err error) {
	trips, blocks := blocksOf(n)
	if clear(fr.Lanes[:]); blocks == 1 {
		err = f.loopOver(ctx, fr, 0, n)
		fr.Result = sumOfLanes(&fr.Lanes, n)
		return err
	}
	var total [abi.Lanes]R
	for from := 0; from < n && err == nil; from += trips * abi.Lanes {
		err = f.loopOver(ctx, fr, from, min(from+trips*abi.Lanes, n))
		for lane, x := range &fr.Lanes {
			total[lane], fr.Lanes[lane] = total[lane]+x, 0
		}
	}
	fr.Result = sumOfLanes(&total, n)
	return err
}

// sumOfLanes skips the lanes from n on, which hold 0.
func sumOfLanes[R Number](lanes *[abi.Lanes]R, n int) R {
	for step := abi.Lanes / 2; step > 0; step /= 2 {
		for lane := range min(step, n-step) {
			lanes[lane] += lanes[lane+step]
		}
	}
	return lanes[0]
}

// fold reduces the lanes of all blocks.
func (f *Func[A, R]) fold(partials []R) R {
	if f.Reduce == "sum" {
		var total [abi.Lanes]R
		for ; len(partials) > 0; partials = partials[abi.Lanes:] {
			for lane, x := range (*[abi.Lanes]R)(partials) {
				total[lane] += x
			}
		}
		return sumOfLanes(&total, abi.Lanes)
	}
	least, greatest := partials[0], partials[0]
	for _, x := range partials {
		least, greatest = min(least, x), max(greatest, x)
	}
	if f.Reduce == "min" {
		return least
	}
	return greatest
}

// Min is the built-in min, which a package may have hidden behind its own.
func Min[R Number](x, y R) R { return min(x, y) }

// Max is the built-in max, likewise.
func Max[R Number](x, y R) R { return max(x, y) }
