package par

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/routine"
	"github.com/clove-cl/clove/par/internal/refuse"
)

var extremesKernel = &kernel{file: "reduce.cl", name: "extremes"}

// extremesOf returns the least and the greatest key of s.
func extremesOf[T Number](w worker, c code, s []T) (least, most int64) {
	if c.Routine != nil && len(s) >= c.lanes {
		out := w.Call(c.Routine, routine.Slice(s), routine.Int(len(s)))
		return out[0], out[1]
	}
	least, most = math.MaxInt64, math.MinInt64
	for _, x := range s {
		least, most = min(least, keyOf(x)), max(most, keyOf(x))
	}
	return least, most
}

// Min returns the least element of s. As in [slices.Min] a NaN wins, and -0 is less than 0.
func Min[S ~[]E, E Number](ctx context.Context, s S) (E, error) {
	x, _, err := extreme(ctx, "par.Min", []E(s), false)
	return x, err
}

// Max returns the greatest element of s. As in [slices.Max] a NaN wins, and 0 is greater than -0.
func Max[S ~[]E, E Number](ctx context.Context, s S) (E, error) {
	x, _, err := extreme(ctx, "par.Max", []E(s), true)
	return x, err
}

// MinIndex returns the first place of what [Min] returns.
func MinIndex[S ~[]E, E Number](ctx context.Context, s S) (int, error) {
	return placeOfExtreme(ctx, "par.MinIndex", []E(s), false)
}

// MaxIndex returns the first place of what [Max] returns.
func MaxIndex[S ~[]E, E Number](ctx context.Context, s S) (int, error) {
	return placeOfExtreme(ctx, "par.MaxIndex", []E(s), true)
}

func placeOfExtreme[T Number](ctx context.Context, fn string, s []T, greatest bool) (int, error) {
	x, from, err := extreme(ctx, fn, s, greatest)
	if err != nil {
		return -1, err
	}
	return from + slices.IndexFunc(s[from:], func(y T) bool { return isSame(x, y) }), nil
}

// isSame tells the two zeros apart, and no NaNs.
func isSame[T Number](x, y T) bool { return bitsOf(x) == bitsOf(y) || isNaN(x) && isNaN(y) }

// extreme also returns the start of the first block that has it.
func extreme[T Number](ctx context.Context, fn string, s []T, greatest bool) (x T, from int, err error) {
	if err := ctx.Err(); err != nil || len(s) == 0 {
		return 0, 0, cmp.Or(err, refuse.Empty(fn))
	}
	pick := slices.Min[[]T]
	if greatest {
		pick = slices.Max[[]T]
	}
	if len(s) < short {
		return pick(s), 0, nil
	}
	j := start(ctx)
	c, found := load[T](&j, extremesKernel), make([]T, blocksIn(len(s)))
	j.eachBlock(len(s), func(w worker, b block) {
		least, most := extremesOf(w, c, s[b.lo:b.hi])
		if found[b.index] = elementOf[T](least); greatest && !isNaN(found[b.index]) {
			found[b.index] = elementOf[T](most)
		}
	})
	if j.err != nil {
		return 0, 0, j.err
	}
	x = pick(found)
	return x, blockLen * slices.IndexFunc(found, func(y T) bool { return isSame(x, y) }), nil
}
