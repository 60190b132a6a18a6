package par

import (
	"cmp"
	"context"
	"math"

	"github.com/clove-cl/clove/internal/routine"
	"github.com/clove-cl/clove/par/internal/refuse"
)

var (
	sumKernel      = &kernel{file: "reduce.cl", name: "sum", widens: true}
	productsKernel = &kernel{file: "reduce.cl", name: "products", widens: true}
	blockKernel    = &kernel{file: "reduce.cl", name: "block_total", widens: true}
	scanKernel     = &kernel{file: "reduce.cl", name: "scan", widens: true}
)

// total is a running sum. Floats of both sizes add as float64, and keep what that rounds away.
type total[T Number] struct {
	integer   T
	sum, lost float64
}

func (t total[T]) plusFloat(x float64) total[T] {
	sum := t.sum + x
	z := sum - t.sum
	return total[T]{sum: sum, lost: t.lost + ((t.sum - (sum - z)) + (x - z))}
}

func (t total[T]) plus(x T) total[T] {
	if isFloat[T]() {
		return t.plusFloat(float64(x))
	}
	return total[T]{integer: t.integer + x}
}

func (t total[T]) merge(u total[T]) total[T] {
	sum := t.plusFloat(u.sum)
	return total[T]{t.integer + u.integer, sum.sum, sum.lost + u.lost}
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func (t total[T]) float() float64 {
	if !isFinite(t.lost) { // which an infinite sum leaves
		return t.sum
	}
	return t.sum + t.lost
}

func (t total[T]) value() T {
	if isFloat[T]() {
		return T(t.float())
	}
	return t.integer
}

// totalOf adds the elements of a or, if b is not nil, their products with b's. It also reports whether c, whose
// last argument is given, could do that.
func totalOf[T Number](w worker, c code, a, b []T, last routine.Arg) (t total[T], inVectors bool) {
	switch {
	case c.Routine != nil:
		out := w.Call(c.Routine, routine.Slice(a), routine.Int(len(a)), last)
		if !isFloat[T]() {
			return total[T]{integer: T(out[0])}, true
		}
		t = total[T]{sum: math.Float64frombits(uint64(out[0])), lost: math.Float64frombits(uint64(out[1]))}
		if !isFinite(t.sum) { // a lane may overflow where the sum does not
			return totalOf(w, code{}, a, b, last)
		}
	case !isFloat[T]():
		t.integer = plainSum(a, b)
	case b == nil:
		for _, x := range a {
			t = t.plusFloat(float64(x))
		}
	default:
		for i, x := range a {
			t = t.plusFloat(float64(float64(x) * float64(b[i])))
		}
	}
	return t, c.Routine != nil
}

func plainSum[T Number](a, b []T) (sum T) {
	if b == nil {
		for _, x := range a {
			sum += x
		}
		return sum
	}
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

// Sum returns the sum of s. Integers wrap. A sum of floats is at least as accurate as the plain loop's, and
// the same on any number of threads.
func Sum[S ~[]E, E Number](ctx context.Context, s S) (E, error) {
	return sumAll(ctx, sumKernel, []E(s), nil)
}

// Dot returns the sum of the products a[i] * b[i], as [Sum] adds them.
func Dot[T Number](ctx context.Context, a, b []T) (T, error) {
	if len(a) != len(b) {
		return 0, refuse.Unequal("par.Dot", "a", len(a), "b", len(b))
	}
	return sumAll(ctx, productsKernel, a, b)
}

func sumAll[T Number](ctx context.Context, k *kernel, a, b []T) (T, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	if len(a) < short {
		return plainSum(a, b), nil
	}
	j := start(ctx)
	c, totals := load[T](&j, k), make([]total[T], blocksIn(len(a)))
	j.eachBlock(len(a), func(w worker, at block) {
		b := b[min(at.lo, len(b)):]
		totals[at.index], _ = totalOf(w, c, a[at.lo:at.hi], b, routine.Slice(b))
	})
	if j.err != nil {
		return 0, j.err
	}
	var sum total[T]
	for _, t := range totals {
		sum = sum.merge(t)
	}
	return sum.value(), nil
}

// PrefixSum sets each dst[i] to the sum of src[:i+1]. Dst is as long as src, and may be src. Integers wrap.
// Sums of floats are the same on any number of threads.
func PrefixSum[T Number](ctx context.Context, dst, src []T) error {
	return scan(ctx, "par.PrefixSum", dst, src, false)
}

// ExclusivePrefixSum is [PrefixSum] for the sums of src[:i], so dst[0] is 0.
func ExclusivePrefixSum[T Number](ctx context.Context, dst, src []T) error {
	return scan(ctx, "par.ExclusivePrefixSum", dst, src, true)
}

// scan reads each block twice, the second time from the cache: for its sum, which the next block waits for,
// and for its prefix sums.
func scan[T Number](ctx context.Context, fn string, dst, src []T, exclusive bool) error {
	if len(dst) != len(src) || isShifted(dst, src) {
		return cmp.Or(refuse.Unequal(fn, "dst", len(dst), "src", len(src)), refuse.Overlap(fn, "dst", "src", true))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(src) < short {
		scanLoop(dst, src, 0, exclusive)
		return nil
	}
	j := start(ctx)
	sum, prefixes := load[T](&j, blockKernel), load[T](&j, scanKernel)
	ahead, streams := j.threadsFor(len(src))*blockLen, !overlaps(dst, src) && j.isPastCaches(2*len(src)*sizeOf[T]())
	before := newRelay[total[T]]()
	j.eachBlock(len(src), func(w worker, b block) {
		dst, src := dst[b.lo:b.hi], src[b.lo:b.hi]
		own, inVectors := totalOf(w, sum, src, nil, routine.Int(ahead))
		before.await(b)
		carry := before.value
		before.pass(carry.merge(own))
		first := int64(carry.integer)
		if isFloat[T]() {
			first = int64(math.Float64bits(carry.float()))
		}
		switch {
		case inVectors:
			w.Call(prefixes.Routine, routine.Slice(dst), routine.Slice(src), routine.Int(len(src)), routine.Int(first),
				routine.Int(ahead), routine.Int(bit(streams)), routine.Int(bit(exclusive)))
		case isFloat[T]():
			for i, x := range src {
				next := carry.plus(x)
				if !exclusive {
					carry = next
				}
				dst[i], carry = carry.value(), next
			}
		default:
			scanLoop(dst, src, carry.integer, exclusive)
		}
	})
	return j.err
}

func scanLoop[T Number](dst, src []T, sum T, exclusive bool) {
	if dst = dst[:len(src)]; exclusive {
		for i, x := range src {
			dst[i], sum = sum, sum+x
		}
		return
	}
	for i, x := range src {
		sum += x
		dst[i] = sum
	}
}
