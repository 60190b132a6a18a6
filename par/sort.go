package par

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/routine"
)

var (
	quicksortKernel = &kernel{file: "sort.cl", name: "quicksort", preface: networks}
	partitionKernel = &kernel{file: "sort.cl", name: "partition"}
	trendKernel     = &kernel{file: "sort.cl", name: "trend"}
	exchangeKernel  = &kernel{file: "sort.cl", name: "exchange"}
)

const (
	// shortSort is the length below which slices.Sort takes a few microseconds, too few to compile for.
	shortSort = 1 << 8
	// These bound what a thread does between two looks at the context to some milliseconds.
	maxSorted   = 1 << 20
	maxSortedGo = 1 << 16
	maxSplit    = 1 << 22
	// minSorted is the shortest part that is worth a thread.
	minSorted = 1 << 14
)

// Sort sorts s in the order of [slices.Sort], so NaNs come first. It works in place, with no copy.
func Sort[S ~[]E, E Number](ctx context.Context, s S) error {
	if len(s) < shortSort {
		err := ctx.Err()
		if err == nil {
			slices.Sort(s)
		}
		return err
	}
	j := start(ctx)
	sortAll(&j, []E(s))
	return j.err
}

// sorter is a quicksort. Its first splits take all threads each, the next a thread each, and then a thread
// sorts each part.
type sorter[T Number] struct {
	*job
	quicksort, partition, trend, exchange code
}

func newSorter[T Number](j *job) *sorter[T] {
	return &sorter[T]{j, load[T](j, quicksortKernel), load[T](j, partitionKernel), load[T](j, trendKernel), load[T](j, exchangeKernel)}
}

// part is a stretch of the slice that holds the right elements, whose keys are from least to most.
type part[T Number] struct {
	s           []T
	least, most int64
}

func whole[T Number](s []T) part[T] { return part[T]{s, ^greatestKey[T](), greatestKey[T]()} }

func (p part[T]) cut(at int, bound int64) []part[T] {
	return []part[T]{{p.s[:at], p.least, bound - 1}, {p.s[at:], bound, p.most}}
}

func sortAll[T Number](j *job, s []T) {
	q := newSorter[T](j)
	switch falls, rises := q.trends(s); {
	case !falls || j.err != nil:
	case !rises:
		half := len(s) / 2
		j.eachBlock(half, func(w worker, b block) { q.swap(w, s[b.lo:b.hi], s[len(s)-b.hi:len(s)-b.lo], true) })
	case sizeOf[T]() <= 2 && len(s) >= 1<<(8*sizeOf[T]())/16:
		sortByCounting(j, s)
	case !q.mend(s):
		q.sort(s)
	}
}

// trends reports whether some element is less than the one before it, and whether some is greater.
func (q *sorter[T]) trends(s []T) (falls, rises bool) {
	const both = 3
	var seen atomic.Int32
	look := func(w worker, s []T) {
		if q.trend.Routine == nil {
			seen.Or(int32(bit(!slices.IsSorted(s)) | bit(!slices.IsSortedFunc(s, func(a, b T) int { return cmp.Compare(b, a) }))<<1))
		} else {
			out := w.Call(q.trend.Routine, routine.Slice(s), routine.Int(len(s)))
			seen.Or(int32(bit(out[0] != 0) | bit(out[1] != 0)<<1))
		}
	}
	const glance = 64 // elements, which show most inputs to be in no order
	q.each(1, 1, func(w worker, _ int) { look(w, s[:min(len(s), glance)]) })
	if seen.Load() != both {
		q.eachBlock(len(s)-1, func(w worker, b block) {
			if seen.Load() != both {
				look(w, s[b.lo:b.hi+1])
			}
		})
	}
	return seen.Load()&1 != 0, seen.Load()&2 != 0
}

func (q *sorter[T]) sort(s []T) {
	limit := maxSorted
	if q.quicksort.Routine == nil {
		limit = maxSortedGo
	}
	if q.threads > 1 {
		limit = min(limit, max(len(s)/(2*q.threads), 2*minSorted))
	}
	var small []part[T]
	for parts := []part[T]{whole(s)}; len(parts) > 0 && q.err == nil; {
		var large []part[T]
		for _, p := range parts {
			if isDone := p.least == p.most; !isDone && len(p.s) > limit {
				large = append(large, p)
			} else if !isDone {
				small = append(small, p)
			}
		}
		parts = q.splitAll(large)
	}
	slices.SortFunc(small, longestFirst)
	q.each(len(small), q.threads, func(w worker, i int) { q.sortPart(w, small[i]) })
}

func longestFirst[T Number](a, b part[T]) int { return len(b.s) - len(a.s) }

func (q *sorter[T]) sortPart(w worker, p part[T]) {
	if q.quicksort.Routine == nil {
		slices.Sort(p.s)
		return
	}
	w.Call(q.quicksort.Routine, routine.Slice(p.s), routine.Int(len(p.s)), routine.Int(p.least), routine.Int(p.most),
		routine.Int(rand.Int64()), arrangements())
}

// splitAll cuts each part in two.
func (q *sorter[T]) splitAll(parts []part[T]) []part[T] {
	slices.SortFunc(parts, longestFirst)
	halves, shared := make([]part[T], 2*len(parts)), 0
	for ; shared < len(parts) && q.err == nil; shared++ {
		p := parts[shared]
		if leavesIdle := len(parts) <= q.threads/2 && q.threadsFor(len(p.s)) > 1; !leavesIdle && len(p.s) <= maxSplit {
			break
		}
		var bound int64
		q.each(1, 1, func(w worker, _ int) { bound = q.bound(w, p) })
		copy(halves[2*shared:], p.cut(q.splitTogether(p.s, bound), bound))
	}
	q.each(len(parts)-shared, q.threads, func(w worker, i int) {
		p := parts[shared+i]
		bound := q.bound(w, p)
		copy(halves[2*(shared+i):], p.cut(q.split(w, p.s, bound), bound))
	})
	return halves
}

// bound returns a key near the median of p's. It is above the least, so both sides have a smaller range of keys.
func (q *sorter[T]) bound(w worker, p part[T]) int64 {
	sample := make([]T, 255)
	for i := range sample {
		sample[i] = p.s[rand.IntN(len(p.s))]
	}
	q.sortPart(w, whole(sample))
	return max(keyOf(sample[len(sample)/2]), p.least+1)
}

// split moves the elements with keys below bound to the front, and counts them.
func (q *sorter[T]) split(w worker, s []T, bound int64) (below int) {
	if q.partition.Routine != nil && len(s) >= leafVectors*maxLanes {
		return int(w.Call(q.partition.Routine, routine.Slice(s), routine.Int(len(s)), routine.Int(bound), arrangements())[0])
	}
	for i, x := range s {
		s[i], s[below] = s[below], x
		below += bit(keyOf(x) < bound)
	}
	return below
}

// splitTogether is split on all threads. Each splits some pieces, and then what is on the wrong side changes places.
func (q *sorter[T]) splitTogether(s []T, bound int64) (below int) {
	size := min(ceilDiv(len(s), q.threadsFor(len(s))), maxSplit/4)
	pieces := slices.Collect(slices.Chunk(s, size))
	counts := make([]int, len(pieces))
	q.each(len(pieces), q.threads, func(w worker, i int) { counts[i] = q.split(w, pieces[i], bound) })
	for _, count := range counts {
		below += count
	}
	var highs, lows [][]T // before that place, and after it
	for i, count := range counts {
		lo, mid, hi := i*size, i*size+count, i*size+len(pieces[i])
		if end := min(hi, below); mid < end {
			highs = append(highs, s[mid:end])
		}
		if begin := max(lo, below); begin < mid {
			lows = append(lows, s[begin:mid])
		}
	}
	var pairs [][2][]T
	for len(highs) > 0 {
		n := min(len(highs[0]), len(lows[0]), blockLen)
		pairs = append(pairs, [2][]T{highs[0][:n], lows[0][:n]})
		highs, lows = advance(highs, n), advance(lows, n)
	}
	q.each(len(pairs), q.threads, func(w worker, i int) { q.swap(w, pairs[i][0], pairs[i][1], false) })
	return below
}

// advance drops n elements of the first run.
func advance[T any](runs [][]T, n int) [][]T {
	if runs[0] = runs[0][n:]; len(runs[0]) == 0 {
		return runs[1:]
	}
	return runs
}

// swap exchanges the elements of a and b. If it is to mirror them, the first of each becomes the last of the other.
func (q *sorter[T]) swap(w worker, a, b []T, mirror bool) {
	if q.exchange.Routine != nil {
		w.Call(q.exchange.Routine, routine.Slice(a), routine.Slice(b), routine.Int(len(a)), routine.Int(bit(mirror)))
		return
	}
	for i := range a {
		k := i
		if mirror {
			k = len(b) - 1 - i
		}
		a[i], b[k] = b[k], a[i]
	}
}

// sortByCounting is for elements of 8 and 16 bits. It looks at the context only until it begins to write.
func sortByCounting[T Number](j *job, s []T) {
	least := ^greatestKey[T]()
	ends := make([]int, 1<<(8*sizeOf[T]()))
	tally(j, ends, s, func(counts []int, s []T) {
		for _, x := range s {
			counts[keyOf(x)-least]++
		}
	})
	if j.err != nil {
		return
	}
	scanLoop(ends, ends, 0, false)
	j.finish(func(j *job) {
		j.eachBlock(len(s), func(_ worker, b block) {
			value, _ := slices.BinarySearch(ends, b.lo+1)
			for i := b.lo; i < b.hi; value++ {
				for x, end := elementOf[T](int64(value)+least), min(ends[value], b.hi); i < end; i++ {
					s[i] = x
				}
			}
		})
	})
}
