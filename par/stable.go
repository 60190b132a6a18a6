package par

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/par/internal/refuse"
)

// SortByKey sorts keys as [Sort] does, and moves each value with its key. Equal keys keep their order.
// It needs a copy of both slices.
func SortByKey[K Number, V any](ctx context.Context, keys []K, values []V) error {
	const fn = "par.SortByKey"
	if len(keys) != len(values) || overlaps(keys, values) {
		return cmp.Or(refuse.Unequal(fn, "keys", len(keys), "values", len(values)), refuse.Overlap(fn, "keys", "values", true))
	}
	const maxInserted = 48 // elements, past which a pass over 256 counters costs less
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(keys) <= maxInserted {
		insertByKey(keys, values)
		return nil
	}
	j := start(ctx)
	radixSort(&j, keys, values)
	return j.err
}

func insertByKey[K Number, V any](keys []K, values []V) {
	for i := 1; i < len(keys); i++ {
		key, value, at := keys[i], values[i], i
		for ; at > 0 && cmp.Less(key, keys[at-1]); at-- {
			keys[at], values[at] = keys[at-1], values[at-1]
		}
		keys[at], values[at] = key, value
	}
}

// radixSort sorts by each byte in which the keys differ, from the lowest.
func radixSort[K Number, V any](j *job, keys []K, values []V) {
	differ, isSorted := survey(j, keys)
	if isSorted || j.err != nil {
		return
	}
	fromKeys, fromValues, toKeys, toValues := keys, values, allocate[K](j, len(keys)), allocate[V](j, len(keys))
	places := make([][256]int, j.threadsFor(len(keys)))
	for differ != 0 && j.err == nil {
		shift := uint(bits.TrailingZeros64(differ))
		differ &^= 0xff << shift
		clear(places)
		j.eachShare(len(keys), len(places), func(_ worker, b block) { countDigits(&places[b.index], fromKeys[b.lo:b.hi], shift) })
		next := 0
		for digit := range 256 {
			for share := range places {
				next, places[share][digit] = next+places[share][digit], next
			}
		}
		j.eachShare(len(keys), len(places), func(_ worker, b block) {
			deal(&places[b.index], toKeys, toValues, fromKeys[b.lo:b.hi], fromValues[b.lo:b.hi], shift)
		})
		if j.err != nil {
			break
		}
		fromKeys, fromValues, toKeys, toValues = toKeys, toValues, fromKeys, fromValues
	}
	if &fromKeys[0] != &keys[0] {
		j.finish(func(j *job) {
			copyAll(j, keys, fromKeys)
			copyAll(j, values, fromValues)
		})
	}
}

// survey returns the bits in which the ranks of keys differ, and whether they are in order.
func survey[K Number](j *job, keys []K) (differ uint64, isSorted bool) {
	found := make([]struct{ differ, falls uint64 }, blocksIn(len(keys)))
	j.eachBlock(len(keys), func(_ worker, b block) {
		var differ, falls uint64
		last := rankOf(keys[max(b.lo-1, 0)])
		for _, key := range keys[b.lo:b.hi] {
			rank := rankOf(key)
			differ, falls, last = differ|(rank^last), falls|uint64(bit(rank < last)), rank
		}
		found[b.index].differ, found[b.index].falls = differ, falls
	})
	isSorted = true
	for _, f := range found {
		differ, isSorted = differ|f.differ, isSorted && f.falls == 0
	}
	return differ, isSorted
}

func countDigits[K Number](counts *[256]int, keys []K, shift uint) {
	for _, key := range keys {
		counts[uint8(rankOf(key)>>(shift&63))]++
	}
}

func deal[K Number, V any](places *[256]int, toKeys []K, toValues []V, keys []K, values []V, shift uint) {
	for i, key := range keys {
		place := &places[uint8(rankOf(key)>>(shift&63))]
		toKeys[*place], toValues[*place] = key, values[i]
		*place++
	}
}

// Order sets order to the permutation that sorts keys, so that keys[order[0]] is the least. Equal keys keep
// their order. It needs no copy.
func Order[K Number](ctx context.Context, order []int, keys []K) error {
	const fn = "par.Order"
	if len(order) != len(keys) || overlaps(order, keys) {
		return cmp.Or(refuse.Unequal(fn, "order", len(order), "keys", len(keys)), refuse.Overlap(fn, "order", "keys", true))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(keys) < shortSort {
		for i := range order {
			order[i] = i
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
		return nil
	}
	j := start(ctx)
	differ, _ := survey(&j, keys)
	j.eachBlock(len(order), func(_ worker, b block) {
		for i := b.lo; i < b.hi; i++ {
			order[i] = i
		}
	})
	o := orderer[K]{keys, log2(len(keys))}
	o.sort(&j, cast[uint](order), bits.Len64(differ))
	return j.err
}

// orderer sorts words that hold an index, and above it as many bits of its key as fit. Where those are
// equal, it goes on with the next bits.
type orderer[K Number] struct {
	keys      []K
	indexBits int
}

// sort sorts indices, which are in order, by the lowest keyBits of their keys' ranks.
func (o orderer[K]) sort(j *job, words []uint, keyBits int) {
	rest, indexMask := max(keyBits-(bits.UintSize-o.indexBits), 0), uint(1)<<o.indexBits-1
	j.eachBlock(len(words), func(_ worker, b block) {
		for i, index := range words[b.lo:b.hi] {
			words[b.lo+i] = uint(rankOf(o.keys[index])>>rest)<<o.indexBits | index
		}
	})
	if sortAll(j, words); rest > 0 && j.err == nil {
		o.sortTies(j, words, rest)
	}
	j.eachBlock(len(words), func(_ worker, b block) {
		for i := b.lo; i < b.hi; i++ {
			words[i] &= indexMask
		}
	})
}

// sortTies sorts each run of words with the same bits of the key. A run belongs to the block that it starts in.
func (o orderer[K]) sortTies(j *job, words []uint, keyBits int) {
	indexMask := uint(1)<<o.indexBits - 1
	endOfRun := func(words []uint) int {
		n, _ := slices.BinarySearchFunc(words, words[0]|indexMask, func(word, last uint) int { return 2*bit(word > last) - 1 })
		return n
	}
	starts, long := make([]int, blocksIn(len(words))+1), make([][][]uint, blocksIn(len(words)))
	for i := 1; i < len(starts); i++ {
		last := min(i*blockLen, len(words)) - 1
		starts[i] = last + endOfRun(words[last:])
	}
	byKey := func(a, b uint) int {
		return cmp.Or(cmp.Compare(o.keys[a&indexMask], o.keys[b&indexMask]), cmp.Compare(a, b))
	}
	j.eachBlock(len(words), func(_ worker, b block) {
		for rest := words[starts[b.index]:starts[b.index+1]]; len(rest) > 1; {
			n := 1
			if rest[0]^rest[1] <= indexMask {
				n = endOfRun(rest)
			}
			if n >= shortSort {
				long[b.index] = append(long[b.index], rest[:n])
			} else if n > 1 {
				slices.SortFunc(rest[:n], byKey)
			}
			rest = rest[n:]
		}
	})
	for _, run := range slices.Concat(long...) {
		j.eachBlock(len(run), func(_ worker, b block) {
			for i := b.lo; i < b.hi; i++ {
				run[i] &= indexMask
			}
		})
		o.sort(j, run, keyBits)
	}
}
