package par

import (
	"cmp"
	"context"
	"slices"

	"github.com/clove-cl/clove/par/internal/refuse"
)

// Comparison is one of Go's comparison operators. As there, only NotEqual holds of a NaN.
type Comparison uint8

// A comparison has a bit for each outcome that it accepts.
const (
	unordered Comparison = 1 << 0
	anything             = NotEqual | Equal
)

// The comparisons.
const (
	Less           Comparison = 1 << 1
	Equal          Comparison = 1 << 2
	Greater        Comparison = 1 << 4
	LessOrEqual               = Less | Equal
	GreaterOrEqual            = Greater | Equal
	NotEqual                  = Less | Greater | unordered
)

// Func sets dst[i] to a function of src[i], for each i below n. For a function f that is marked
// "//clove:kernel map", clove gen writes one as runF.
type Func[From, To any] = func(ctx context.Context, n int, dst []To, src []From) error

// Map sets each dst[i] to f of src[i]. Dst is as long as src, and may be src.
func Map[From, To any](ctx context.Context, dst []To, src []From, f Func[From, To]) error {
	const fn = "par.Map"
	if len(dst) != len(src) || isShifted(dst, src) {
		return cmp.Or(refuse.Unequal(fn, "dst", len(dst), "src", len(src)), refuse.Overlap(fn, "dst", "src", true))
	}
	return f(ctx, len(src), dst, src)
}

// Filter copies the elements x of src for which "x is value" holds to dst, in their order, and returns that
// part of dst. Dst is at least as long as src, and may be src.
//
//	small, err := par.Filter(ctx, s, s, par.Less, 10)
func Filter[T Number](ctx context.Context, dst, src []T, is Comparison, value T) ([]T, error) {
	if err := checkComparison(ctx, "par.Filter", dst, src, is); err != nil {
		return nil, err
	}
	if len(src) < short {
		return dst[:keepCompared(worker{}, code{}, dst, src, is, value)], nil
	}
	j := start(ctx)
	return result(&j, dst[:compactCompared(&j, dst, src, is, value)])
}

// FilterMask is [Filter] for the elements whose place in mask is true.
func FilterMask[T any](ctx context.Context, dst, src []T, mask []bool) ([]T, error) {
	if err := checkMask(ctx, "par.FilterMask", dst, src, mask); err != nil {
		return nil, err
	}
	if len(src) < short {
		return dst[:keepMasked(worker{}, code{}, dst, src, mask, true)], nil
	}
	j := start(ctx)
	return result(&j, dst[:compactMasked(&j, dst, src, mask, true)])
}

// FilterFunc is [Filter] for the elements of which keep is true. It needs a byte for each.
func FilterFunc[T any](ctx context.Context, dst, src []T, keep Func[T, bool]) ([]T, error) {
	mask, err := maskOf(ctx, "par.FilterFunc", dst, src, keep)
	if err != nil {
		return nil, err
	}
	return FilterMask(ctx, dst, src, mask)
}

// Partition copies the elements that [Filter] would keep to dst, and after them the others, each in their
// order. It returns how many the first are. If dst is src, it needs a copy.
func Partition[T Number](ctx context.Context, dst, src []T, is Comparison, value T) (int, error) {
	if err := checkComparison(ctx, "par.Partition", dst, src, is); err != nil {
		return 0, err
	}
	j := start(ctx)
	src = apart(&j, dst, src)
	n := compactCompared(&j, dst, src, is, value)
	compactCompared(&j, dst[n:len(src)], src, is^anything, value)
	return result(&j, n)
}

// PartitionMask is [Partition] with the elements whose place in mask is true first.
func PartitionMask[T any](ctx context.Context, dst, src []T, mask []bool) (int, error) {
	if err := checkMask(ctx, "par.PartitionMask", dst, src, mask); err != nil {
		return 0, err
	}
	j := start(ctx)
	src = apart(&j, dst, src)
	n := compactMasked(&j, dst, src, mask, true)
	compactMasked(&j, dst[n:len(src)], src, mask, false)
	return result(&j, n)
}

// PartitionFunc is [Partition] with the elements of which first is true first. It needs a byte more for each.
func PartitionFunc[T any](ctx context.Context, dst, src []T, first Func[T, bool]) (int, error) {
	mask, err := maskOf(ctx, "par.PartitionFunc", dst, src, first)
	if err != nil {
		return 0, err
	}
	return PartitionMask(ctx, dst, src, mask)
}

// Unique is [Filter] for the first element of each run of equal ones, as [slices.Compact] finds them.
func Unique[T comparable](ctx context.Context, dst, src []T) ([]T, error) {
	if err := checkRoom(ctx, "par.Unique", dst, src); err != nil {
		return nil, err
	}
	if len(src) < short {
		if !overlaps(dst, src) {
			copy(dst, src)
		}
		return slices.Compact(dst[:len(src)]), nil
	}
	j := start(ctx)
	c := load[T](&j, changedKernel)
	return result(&j, dst[:compact(&j, dst, src, func(w worker, room []T, b block) int { return keepChanged(w, c, room, src, b.lo, b.hi) })])
}

func result[T any](j *job, x T) (none T, err error) {
	if j.err != nil {
		return none, j.err
	}
	return x, nil
}

func checkRoom[T any](ctx context.Context, fn string, dst, src []T) error {
	if len(dst) < len(src) || isShifted(dst[:len(src)], src) {
		return cmp.Or(refuse.Short(fn, "dst", len(dst), len(src)), refuse.Overlap(fn, "dst", "src", true))
	}
	return ctx.Err()
}

func checkComparison[T any](ctx context.Context, fn string, dst, src []T, is Comparison) error {
	if is == 0 || is&^anything != 0 {
		return refuse.Unknown(fn, is)
	}
	return checkRoom(ctx, fn, dst, src)
}

func checkMask[T any](ctx context.Context, fn string, dst, src []T, mask []bool) error {
	if len(mask) != len(src) || overlaps(dst, mask) {
		return cmp.Or(refuse.Unequal(fn, "mask", len(mask), "src", len(src)), refuse.Overlap(fn, "dst", "mask", true))
	}
	return checkRoom(ctx, fn, dst, src)
}

func maskOf[T any](ctx context.Context, fn string, dst, src []T, f Func[T, bool]) ([]bool, error) {
	if err := checkRoom(ctx, fn, dst, src); err != nil {
		return nil, err
	}
	mask := make([]bool, len(src))
	return mask, f(ctx, len(src), mask, src)
}

// apart returns src, or a copy if dst overlaps it.
func apart[T any](j *job, dst, src []T) []T {
	if overlaps(dst, src) {
		return clone(j, src)
	}
	return src
}
