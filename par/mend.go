package par

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/routine"
)

const (
	// strayShare is the elements for each that may be out of place, past which a quicksort is as fast.
	strayShare = 256
	// maxMendedBytes bounds to some tens of milliseconds the moves, which cannot stop halfway.
	maxMendedBytes = 1 << 28
)

// mend sorts s if few of its elements are out of place, and reports whether it did. Of each two neighbours that
// are out of order it takes out both, until the rest is sorted. Those it sorts, and merges back.
func (q *sorter[T]) mend(s []T) bool {
	if len(s) < blockLen || len(s) > maxMendedBytes/sizeOf[T]() {
		return false
	}
	limit := len(s) / strayShare
	ends, ok := q.endsOfRuns(s, limit/2)
	if !ok {
		return false
	}
	var kept [][]T
	var strays []T
	start := 0
	for _, end := range ends {
		run := s[start:end]
		for start = end; len(kept) > 0 && len(run) > 0; run = run[1:] {
			last := kept[len(kept)-1]
			if !cmp.Less(run[0], last[len(last)-1]) {
				break
			}
			if strays = append(strays, run[0], last[len(last)-1]); len(strays) > limit {
				return false
			}
			if kept[len(kept)-1] = last[:len(last)-1]; len(last) == 1 {
				kept = kept[:len(kept)-1]
			}
		}
		if len(run) > 0 {
			kept = append(kept, run)
		}
	}
	if q.sort(strays); q.err == nil {
		mergeBack(s, kept, strays)
	}
	return true
}

// endsOfRuns returns where the sorted runs of s end, unless they are more than limit.
func (q *sorter[T]) endsOfRuns(s []T, limit int) (ends []int, ok bool) {
	const chunk = 512 // elements that are passed over at once, if they are in order
	var count atomic.Int64
	found := make([][]int, blocksIn(len(s)-1))
	q.eachBlock(len(s)-1, func(w worker, b block) {
		for lo := b.lo; lo < b.hi && count.Load() <= int64(limit); lo += chunk {
			hi, before := min(lo+chunk, b.hi), len(found[b.index])
			if q.trend.Routine != nil && w.Call(q.trend.Routine, routine.Slice(s[lo:]), routine.Int(hi+1-lo))[0] == 0 {
				continue
			}
			for i := lo; i < hi; i++ {
				if cmp.Less(s[i+1], s[i]) {
					found[b.index] = append(found[b.index], i+1)
				}
			}
			count.Add(int64(len(found[b.index]) - before))
		}
	})
	if q.err != nil || count.Load() > int64(limit) {
		return nil, false
	}
	return append(slices.Concat(found...), len(s)), true
}

// mergeBack closes up the runs that are kept of s, and then makes room for the strays from the end.
func mergeBack[T Number](s []T, kept [][]T, strays []T) {
	end := 0
	for _, run := range kept {
		end += copy(s[end:], run)
	}
	for i, x := range slices.Backward(strays) {
		at, _ := slices.BinarySearch(s[:end], x)
		copy(s[at+i+1:], s[at:end])
		s[at+i], end = x, at
	}
}
