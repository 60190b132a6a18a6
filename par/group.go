package par

import (
	"cmp"
	"context"

	"github.com/clove-cl/clove/par/internal/refuse"
)

// Reduction is how [ReduceByKey] makes one value of many.
type Reduction int

// The reductions.
const (
	Total    Reduction = iota // as [Sum]
	Least                     // as [Min]
	Greatest                  // as [Max]
)

// ReduceByKey writes each run of equal keys as one key in dstKeys, and the reduction of its values in dstValues.
// It returns the number of runs, for which both need room. Sort by key first to have one run for each key.
// Keys are compared with ==.
func ReduceByKey[K comparable, V Number](ctx context.Context, dstKeys []K, dstValues []V, keys []K, values []V, by Reduction) (int, error) {
	const fn = "par.ReduceByKey"
	readsWritten := overlaps(dstKeys, keys) || overlaps(dstKeys, values) || overlaps(dstValues, keys)
	err := cmp.Or(ctx.Err(), refuse.Unequal(fn, "keys", len(keys), "values", len(values)),
		refuse.Overlap(fn, "a result", "another argument", readsWritten || overlaps(dstValues, values) || overlaps(dstKeys, dstValues)))
	if by < Total || by > Greatest {
		err = refuse.Unknown(fn, by)
	}
	if err != nil {
		return 0, err
	}
	hasRoom := func(runs int) error {
		return cmp.Or(refuse.Short(fn, "dstKeys", len(dstKeys), runs), refuse.Short(fn, "dstValues", len(dstValues), runs))
	}
	if r, all := (runs[K, V]{dstKeys, dstValues, keys, values, by}), (block{hi: len(keys)}); len(keys) <= blockLen {
		n := r.count(all)
		if err := hasRoom(n); err != nil {
			return 0, err
		}
		r.reduce(all, 0)
		return n, nil
	}
	j, r := start(ctx), runs[K, V]{dstKeys, dstValues, keys, values, by}
	starts := make([]int, blocksIn(len(keys))+1)
	j.eachBlock(len(keys), func(_ worker, b block) { starts[b.index] = r.count(b) })
	scanLoop(starts, starts, 0, true)
	n := starts[len(starts)-1]
	j.err = cmp.Or(j.err, hasRoom(n))
	leads := make([][]V, len(starts)-1)
	j.eachBlock(len(keys), func(_ worker, b block) {
		if lead, ok := r.reduce(b, starts[b.index]); ok {
			leads[b.index] = []V{lead}
		}
	})
	if j.err != nil {
		return 0, j.err
	}
	for i := 1; i < len(leads); {
		run, pieces := starts[i]-1, []V{dstValues[starts[i]-1]}
		for ; i < len(leads) && starts[i]-1 == run; i++ {
			pieces = append(pieces, leads[i]...)
		}
		dstValues[run] = reduce(pieces, by)
	}
	return n, nil
}

type runs[K comparable, V Number] struct {
	dstKeys   []K
	dstValues []V
	keys      []K
	values    []V
	by        Reduction
}

// count returns how many runs start in b.
func (r runs[K, V]) count(b block) int {
	n := bit(b.lo == 0 && b.hi > 0)
	for i := max(b.lo, 1); i < b.hi; i++ {
		n += bit(r.keys[i] != r.keys[i-1])
	}
	return n
}

// reduce writes what b has of the runs that start in it. It returns what it has of an earlier run, if any.
func (r runs[K, V]) reduce(b block, at int) (lead V, ok bool) {
	for lo, hi := b.lo, b.lo; lo < b.hi; lo = hi {
		for hi++; hi < b.hi && r.keys[hi] == r.keys[lo]; {
			hi++
		}
		if value := reduce(r.values[lo:hi], r.by); lo == b.lo && lo > 0 && r.keys[lo] == r.keys[lo-1] {
			lead, ok = value, true
		} else {
			r.dstKeys[at], r.dstValues[at] = r.keys[lo], value
			at++
		}
	}
	return lead, ok
}

func reduce[V Number](values []V, by Reduction) V {
	x := values[0]
	switch by {
	case Least:
		for _, y := range values[1:] {
			x = min(x, y)
		}
	case Greatest:
		for _, y := range values[1:] {
			x = max(x, y)
		}
	default:
		var sum total[V]
		for _, y := range values {
			sum = sum.plus(y)
		}
		return sum.value()
	}
	return x
}

// Histogram sets each counts[i] to the number of elements of s that are i. An element that is no index of
// counts is an error.
func Histogram[T Integer](ctx context.Context, counts []int, s []T) error {
	const fn = "par.Histogram"
	if err := cmp.Or(refuse.Overlap(fn, "counts", "s", overlaps(counts, s)), checkIndices(ctx, fn, "s", s, len(counts))); err != nil {
		return err
	}
	if len(s) < short {
		clear(counts)
		countValues(counts, s)
		return nil
	}
	j := start(ctx)
	tally(&j, counts, s, countValues)
	return j.err
}

func countValues[T Integer](counts []int, s []T) {
	for _, x := range s {
		counts[x]++
	}
}

// HistogramRange cuts the range from lo up to hi into len(counts) equal bins, and sets counts to the number of
// elements in each. It leaves out those that are outside, hi itself and NaNs among them. It works in float64.
func HistogramRange[T Number](ctx context.Context, counts []int, s []T, lo, hi float64) error {
	const fn = "par.HistogramRange"
	if err := cmp.Or(refuse.Bins(fn, len(counts), lo, hi), refuse.Overlap(fn, "counts", "s", overlaps(counts, s)), ctx.Err()); err != nil {
		return err
	}
	if len(s) < short {
		clear(counts)
		countBins(counts, s, lo, hi)
		return nil
	}
	j := start(ctx)
	tally(&j, counts, s, func(counts []int, s []T) { countBins(counts, s, lo, hi) })
	return j.err
}

func countBins[T Number](counts []int, s []T, lo, hi float64) {
	scale := float64(len(counts)) / (hi - lo)
	for _, x := range s {
		if x := float64(x); x >= lo && x < hi {
			counts[min(int((x-lo)*scale), len(counts)-1)]++
		}
	}
}

// tally sets counts to what count adds for all of s. Each thread has its own, as far as those take no more room than s.
func tally[T any](j *job, counts []int, s []T, count func(counts []int, s []T)) {
	if j.err != nil {
		return
	}
	const gap = 16 // counters, which keep two threads' off one cache line
	pitch := len(counts) + gap
	shares := min(j.threadsFor(len(s)), 1+len(s)/sizeOf[int]()*sizeOf[T]()/pitch)
	others := make([]int, (shares-1)*pitch)
	clear(counts)
	j.eachShare(len(s), shares, func(_ worker, b block) {
		if b.index == 0 {
			count(counts, s[b.lo:b.hi])
		} else {
			count(others[(b.index-1)*pitch:][:len(counts)], s[b.lo:b.hi])
		}
	})
	j.eachBlock(len(counts), func(_ worker, b block) {
		for at := 0; at < len(others); at += pitch {
			for i, n := range others[at:][b.lo:b.hi] {
				counts[b.lo+i] += n
			}
		}
	})
}
