package par

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/clove-cl/clove/par/internal/refuse"
)

// checkIndices returns an error for the first element of indices that is not below length.
func checkIndices[I Integer](ctx context.Context, fn, name string, indices []I, length int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(indices) >= short {
		var strays atomic.Bool
		j := start(ctx)
		c := load[I](&j, extremesKernel)
		j.eachBlock(len(indices), func(w worker, b block) {
			if least, most := extremesOf(w, c, indices[b.lo:b.hi]); elementOf[I](least) < 0 || uint64(elementOf[I](most)) >= uint64(length) {
				strays.Store(true)
			}
		})
		if j.err != nil || !strays.Load() {
			return j.err
		}
	}
	for at, index := range indices {
		if uint64(index) >= uint64(length) {
			return refuse.Index(fn, name, at, index, length)
		}
	}
	return nil
}

// Gather sets each dst[i] to src[indices[i]].
func Gather[T any, I Integer](ctx context.Context, dst, src []T, indices []I) error {
	const fn = "par.Gather"
	if len(dst) != len(indices) || overlaps(dst, src) || isShifted(dst, indices) {
		return cmp.Or(refuse.Unequal(fn, "dst", len(dst), "indices", len(indices)), refuse.Overlap(fn, "dst", "another argument", true))
	}
	if err := checkIndices(ctx, fn, "indices", indices, len(src)); err != nil {
		return err
	}
	if len(dst) < short {
		gather(dst, src, indices)
		return nil
	}
	j := start(ctx)
	j.eachBlock(len(dst), func(_ worker, b block) { gather(dst[b.lo:b.hi], src, indices[b.lo:b.hi]) })
	return j.err
}

func gather[T any, I Integer](dst, src []T, indices []I) {
	for i, index := range indices {
		dst[i] = src[index]
	}
}

// Scatter sets each dst[indices[i]] to src[i]. Where an index repeats, the last one wins.
func Scatter[T any, I Integer](ctx context.Context, dst, src []T, indices []I) error {
	const fn = "par.Scatter"
	if len(src) != len(indices) || overlaps(dst, src) || overlaps(dst, indices) {
		return cmp.Or(refuse.Unequal(fn, "src", len(src), "indices", len(indices)), refuse.Overlap(fn, "dst", "another argument", true))
	}
	if err := checkIndices(ctx, fn, "indices", indices, len(dst)); err != nil {
		return err
	}
	if len(src) < blockLen {
		scatter(dst, src, indices)
		return nil
	}
	// A thread reads all the indices, and writes only its own share of dst.
	const maxShares = 8 // past which that reading takes longer than the writing
	j := start(ctx)
	shares := min(j.threadsFor(len(src)), j.threadsFor(len(dst)), maxShares)
	size := ceilDiv(len(dst), shares)
	j.each(shares, shares, func(_ worker, share int) {
		for lo := 0; lo < len(src) && ctx.Err() == nil; lo += blockLen {
			if own := indices[lo:min(lo+blockLen, len(src))]; shares == 1 {
				scatter(dst, src[lo:], own)
			} else {
				scatterShare(dst, src[lo:], own, share*size, size)
			}
		}
	})
	return cmp.Or(j.err, ctx.Err())
}

func scatter[T any, I Integer](dst, src []T, indices []I) {
	for i, index := range indices {
		dst[index] = src[i]
	}
}

// scatterShare scatters to the size elements from first on. It lists them first, so that no branch depends on an index.
func scatterShare[T any, I Integer](dst, src []T, indices []I, first, size int) {
	var own [256]uint8
	for lo := 0; lo < len(indices); lo += len(own) {
		batch, n := indices[lo:min(lo+len(own), len(indices))], 0
		for i, index := range batch {
			own[uint8(n)] = uint8(i)
			n += bit(uint(int(index)-first) < uint(size))
		}
		for _, i := range own[:n] {
			dst[batch[i]] = src[lo+int(i)]
		}
	}
}

// Search sets each places[i] to where keys[i] is or would be in sorted, as [slices.BinarySearch] finds it.
func Search[T Number](ctx context.Context, places []int, sorted, keys []T) error {
	const fn = "par.Search"
	if len(places) != len(keys) || overlaps(places, sorted) || overlaps(places, keys) {
		return cmp.Or(refuse.Unequal(fn, "places", len(places), "keys", len(keys)), refuse.Overlap(fn, "places", "another argument", true))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	const batch = 1 << 12 // keys, which take as long as a block of anything else
	if len(keys) <= batch {
		search(places, sorted, keys)
		return nil
	}
	j := start(ctx)
	j.each(ceilDiv(len(keys), batch), j.threads, func(_ worker, i int) {
		search(places[i*batch:], sorted, keys[i*batch:min((i+1)*batch, len(keys))])
	})
	return j.err
}

// search takes many keys down together with no branch, so that their waits for memory overlap.
func search[T Number](places []int, sorted, keys []T) {
	const together = 32
	for ; len(keys) >= together && len(sorted) > 0; keys, places = keys[together:], places[together:] {
		var at [together]int
		batch := (*[together]T)(keys)
		for n := len(sorted); n > 1; n -= n / 2 {
			for i, key := range batch {
				at[i] += n / 2 & -precedes(sorted[at[i]+n/2-1], key)
			}
		}
		for i, key := range batch {
			places[i] = at[i] + precedes(sorted[at[i]], key)
		}
	}
	for i, key := range keys {
		places[i], _ = slices.BinarySearch(sorted, key)
	}
}

// precedes is cmp.Less as a bit.
func precedes[T Number](x, y T) int { return bit(x < y) | bit(isNaN(x))&^bit(isNaN(y)) }
