package buffers

import (
	"cmp"
	"context"
	"unsafe"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/par"
	"github.com/clove-cl/clove/par/internal/refuse"
)

// Func is [par.Func] as a command. For a function f that is marked "//clove:kernel map", clove gen writes one as enqueueF.
type Func[From, To any] = func(q *cl.Queue, n int, dst *cl.Buffer[To], src *cl.Buffer[From]) *cl.Event

// Map is [par.Map].
func Map[From, To any](ctx context.Context, q *cl.Queue, dst *cl.Buffer[To], src *cl.Buffer[From], f Func[From, To]) error {
	const fn = "buffers.Map"
	j := start(ctx, q, refuse.Unequal(fn, "dst", length(dst), "src", length(src)), refuse.Overlap(fn, "dst", "src", isShifted(dst, src)))
	if j.err == nil {
		j.last = f(q, length(src), dst, src)
	}
	return j.end()
}

// Filter is [par.Filter]. If dst is src, it needs a copy, as all of its kind do.
func Filter[T par.Number](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T], is par.Comparison, value T) (*cl.Buffer[T], error) {
	j, s := byComparison(ctx, q, "buffers.Filter", dst, src, is, value)
	return filter(j, s, dst, src)
}

// FilterMask is [par.FilterMask].
func FilterMask[T any](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T], mask *cl.Buffer[bool]) (*cl.Buffer[T], error) {
	j, s := byMask(ctx, q, "buffers.FilterMask", dst, src, mask)
	return filter(j, s, dst, src)
}

// FilterFunc is [par.FilterFunc].
func FilterFunc[T any](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T], keep Func[T, bool]) (*cl.Buffer[T], error) {
	j, s := byFunc(ctx, q, "buffers.FilterFunc", dst, src, keep)
	return filter(j, s, dst, src)
}

// Unique is [par.Unique].
func Unique[T par.Number](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T]) (*cl.Buffer[T], error) {
	return filter(start(ctx, q, checkRoom("buffers.Unique", dst, src)), sieveOf(src, changed, 0, 0), dst, src)
}

// Partition is [par.Partition].
func Partition[T par.Number](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T], is par.Comparison, value T) (int, error) {
	j, s := byComparison(ctx, q, "buffers.Partition", dst, src, is, value)
	return sift(j, s, dst, src, true)
}

// PartitionMask is [par.PartitionMask].
func PartitionMask[T any](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T], mask *cl.Buffer[bool]) (int, error) {
	j, s := byMask(ctx, q, "buffers.PartitionMask", dst, src, mask)
	return sift(j, s, dst, src, true)
}

// PartitionFunc is [par.PartitionFunc].
func PartitionFunc[T any](ctx context.Context, q *cl.Queue, dst, src *cl.Buffer[T], first Func[T, bool]) (int, error) {
	j, s := byFunc(ctx, q, "buffers.PartitionFunc", dst, src, first)
	return sift(j, s, dst, src, true)
}

func checkRoom[T any](fn string, dst, src *cl.Buffer[T]) error {
	if n := length(src); n == 0 || length(dst) < n {
		return refuse.Short(fn, "dst", length(dst), n)
	}
	return refuse.Overlap(fn, "dst", "src", isShifted(dst.Slice(0, src.Len()), src))
}

// The tests of kernels/filter.cl.
const (
	masked = iota
	compared
	ranked
	changed
)

// sieve is a test of each of n elements.
type sieve struct {
	source
	tested                   *memory
	n, test, accepted, value int
}

func sieveOf[T par.Number](tested *cl.Buffer[T], test int, is par.Comparison, value int) sieve {
	return sieve{sourceFor[T]("filter.cl"), raw(tested), length(tested), test, int(is), value}
}

func byComparison[T par.Number](ctx context.Context, q *cl.Queue, fn string, dst, src *cl.Buffer[T], is par.Comparison, value T) (*job, sieve) {
	j := start(ctx, q, checkRoom(fn, dst, src))
	if is == 0 || is&^(par.Equal|par.NotEqual) != 0 {
		j.fail(refuse.Unknown(fn, is))
	}
	var bits uint64
	*(*T)(unsafe.Pointer(&bits)) = value
	return j, sieveOf(src, compared, is, int(bits))
}

func maskSieve[T any](mask *cl.Buffer[bool]) sieve {
	s := sieveOf(cl.Cast[uint8](mask), masked, 0, 0)
	s.source = s.moving(sizeOf[T]())
	return s
}

func byMask[T any](ctx context.Context, q *cl.Queue, fn string, dst, src *cl.Buffer[T], mask *cl.Buffer[bool]) (*job, sieve) {
	err := cmp.Or(refuse.Unequal(fn, "mask", length(mask), "src", length(src)), refuse.Overlap(fn, "dst", "mask", overlaps(dst, mask)))
	return start(ctx, q, err, checkRoom(fn, dst, src)), maskSieve[T](mask)
}

func byFunc[T any](ctx context.Context, q *cl.Queue, fn string, dst, src *cl.Buffer[T], f Func[T, bool]) (*job, sieve) {
	j := start(ctx, q, checkRoom(fn, dst, src))
	mask := scratch[bool](j, length(src))
	if j.err == nil {
		j.last = f(q, length(src), mask, src)
	}
	return j, maskSieve[T](mask)
}

func filter[T any](j *job, s sieve, dst, src *cl.Buffer[T]) (*cl.Buffer[T], error) {
	n, err := sift(j, s, dst, src, false)
	if err != nil || dst == nil {
		return nil, err
	}
	return dst.Slice(0, n), nil
}

func sift[T any](j *job, s sieve, dst, src *cl.Buffer[T], keepsRest bool) (int, error) {
	if j.err != nil || s.n == 0 {
		return result(j, 0)
	}
	from := raw(src)
	if dst = dst.Slice(0, s.n); overlaps(dst, src) {
		from = raw(scratch[T](j, s.n))
		if j.copy(from, raw(src)); s.test != masked {
			s.tested = from
		}
	}
	return result(j, j.compact(s, j.count(s), target{values: raw(dst), limit: s.n, keepsRest: keepsRest}, from))
}

// count returns how many elements pass before each group's chunk, and last how many do in all.
func (j *job) count(s sieve) []int {
	groups := groupsFor(s.n)
	counts := scratch[int](j, groups)
	j.over(s.source, "count_passing", s.n, raw(counts), s.tested, s.test, s.accepted, s.value)
	before := []int{0}
	for i, n := range read(j, counts, 0, groups) {
		before = append(before, before[i]+n)
	}
	return before
}

// target is where the elements that pass go, or their places, or both: from first up to limit.
type target struct {
	values, places *memory
	first, limit   int
	keepsRest      bool // the others follow them
}

// compact takes what count gave, and returns how many elements pass.
func (j *job) compact(s sieve, before []int, to target, src *memory) int {
	passing, rest := before[len(before)-1], -1
	if j.err != nil {
		return 0
	}
	if to.keepsRest {
		rest = passing
	}
	for i := range before {
		before[i] += to.first
	}
	starts, err := cl.BufferOf(j.queue, before)
	j.own(raw(starts), err)
	j.over(s.source, "compact", s.n, to.values, to.places, src, raw(starts), to.limit, rest, s.tested, s.test, s.accepted, s.value)
	return passing
}
