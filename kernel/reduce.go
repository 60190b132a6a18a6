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
// lanes in halves. A short range is folded in the order of the loop. Go and every device do just that.

// blocksOf returns how many calls a lane of a block has, and how many blocks there are. The two are about
// equal, which keeps both the rounding error and the last steps small.
func blocksOf(n int) (trips, blocks int) {
	const minTripBits = 5
	if trips = 1; n > abi.ShortCalls {
		trips = 1 << max(minTripBits, (bits.Len(uint(n/abi.Lanes))+1)/2)
	}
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
	if clear(fr.lanes[:]); n <= abi.ShortCalls {
		fr.mask = 0
		err = f.loopOver(ctx, fr, 0, n)
		fr.Result = fr.lanes[0]
		return err
	}
	fr.mask = abi.Lanes - 1
	trips, _ := blocksOf(n)
	var total [abi.Lanes]R
	for from := 0; from < n && err == nil; from += trips * abi.Lanes {
		err = f.loopOver(ctx, fr, from, min(from+trips*abi.Lanes, n))
		for lane, x := range &fr.lanes {
			total[lane], fr.lanes[lane] = total[lane]+x, 0
		}
	}
	fr.Result = sumOfLanes(&total)
	return err
}

func sumOfLanes[R Number](lanes *[abi.Lanes]R) R {
	for step := abi.Lanes / 2; step > 0; step /= 2 {
		for lane := range step {
			lanes[lane] += lanes[lane+step]
		}
	}
	return lanes[0]
}

// fold reduces the lanes of all the blocks of n calls.
func (f *Func[A, R]) fold(partials []R, n int) R {
	var total [abi.Lanes]R
	switch {
	case f.Reduce == "sum" && n <= abi.ShortCalls:
		var sum R
		for _, x := range partials {
			sum += x
		}
		return sum
	case f.Reduce == "sum":
		for ; len(partials) > 0; partials = partials[abi.Lanes:] {
			for lane, x := range (*[abi.Lanes]R)(partials) {
				total[lane] += x
			}
		}
		return sumOfLanes(&total)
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

// Identity returns the result of an empty range, once the kernel has been called.
func (f *Func[A, R]) Identity() R { return f.identity }

// Min is the built-in min, which a package may have hidden behind its own.
func Min[R Number](x, y R) R { return min(x, y) }

// Max is the built-in max, likewise.
func Max[R Number](x, y R) R { return max(x, y) }
