package par

import (
	"cmp"
	"context"
	"slices"

	"github.com/clove-cl/clove/par/internal/refuse"
)

// Largest sets dst to the len(dst) largest elements of src, the largest first. As in [Sort], a NaN is
// less than any number. It needs at most a copy of src, and for a short dst far less.
func Largest[T Number](ctx context.Context, dst, src []T) error {
	if len(dst) > len(src) {
		return refuse.Short("par.Largest", "src", len(src), len(dst))
	}
	if err := ctx.Err(); err != nil || len(dst) == 0 {
		return err
	}
	j := start(ctx)
	if top := largest(&j, src, len(dst)); j.err == nil {
		copy(dst, top)
		slices.Reverse(dst)
	}
	return j.err
}

// largest returns the k largest elements in rising order. Each thread gathers those that beat the kth of
// its own so far, and sorts them whenever it has enough.
func largest[T Number](j *job, src []T, k int) []T {
	shares, room := j.threadsFor(len(src)), 2*k+2*blockLen
	if k > maxSortedGo || shares*room > len(src) {
		return sortedTail(j, clone(j, src), k)
	}
	q, compared := newSorter[T](j), load[T](j, comparedKernel)
	pool, found := make([]T, shares*room), make([]struct {
		kept  []T
		bound T
		isSet bool
	}, shares)
	j.eachShare(len(src), shares, func(w worker, b block) {
		f, own := &found[b.index], pool[b.index*room:][:room]
		wanted := anything
		if f.isSet {
			wanted = Greater
		}
		f.kept = own[:len(f.kept)+keepCompared(w, compared, own[len(f.kept):], src[b.lo:b.hi], wanted, f.bound)]
		if len(f.kept) >= 2*k {
			q.sortPart(w, whole(f.kept))
			f.kept = own[:copy(own, f.kept[len(f.kept)-k:])]
			f.bound, f.isSet = own[0], !isNaN(own[0]) // nothing is greater than a NaN
		}
	})
	all := pool[:0]
	for _, f := range found {
		all = append(all, f.kept...)
	}
	return sortedTail(j, all, k)
}

func sortedTail[T Number](j *job, s []T, k int) []T {
	if len(s) < shortSort {
		slices.Sort(s)
	} else {
		sortAll(j, s)
	}
	return s[max(len(s)-k, 0):]
}

// LargestIndices sets dst to the places of the len(dst) largest elements of src, the largest first.
// Of equal elements the earlier comes first. It needs what [Largest] does.
func LargestIndices[T Number](ctx context.Context, dst []int, src []T) error {
	const fn = "par.LargestIndices"
	if len(dst) > len(src) || overlaps(dst, src) {
		return cmp.Or(refuse.Short(fn, "src", len(src), len(dst)), refuse.Overlap(fn, "dst", "src", true))
	}
	if err := ctx.Err(); err != nil || len(dst) == 0 {
		return err
	}
	j := start(ctx)
	top := largest(&j, src, len(dst))
	if j.err != nil {
		return j.err
	}
	// Each run of equal elements in top has its places in dst, which the first such elements of src take.
	const chunk = 256 // elements that are passed over at once, if all are too small
	extremes, bound := load[T](&j, extremesKernel), rankOf(top[0])
	for i := range dst {
		dst[i] = ^0 // until a run is full, its last place has the complement of its count
	}
	j.eachShare(len(src), 1, func(w worker, b block) {
		for lo := b.lo; lo < b.hi; lo += chunk {
			s := src[lo:min(lo+chunk, b.hi)]
			if _, most := extremesOf(w, extremes, s); rankOf(elementOf[T](most)) < bound {
				continue
			}
			for i, x := range s {
				if rankOf(x) < bound {
					continue
				}
				first, _ := slices.BinarySearch(top, x)
				end, _ := slices.BinarySearchFunc(top, x, func(y, x T) int { return 2*bit(cmp.Less(x, y)) - 1 })
				if run := dst[len(top)-end : len(top)-first]; run[len(run)-1] < 0 {
					count := ^run[len(run)-1]
					run[len(run)-1]--
					run[count] = lo + i
				}
			}
		}
	})
	return j.err
}
