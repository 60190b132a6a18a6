package bench

import (
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/cl"
)

func binarySearch(j *job) {
	sorted, keys := integers[uint32](j, j.size(200_000, 100), 1<<32), integers[uint32](j, j.size(1<<19, 70), 1<<32)
	slices.Sort(sorted)
	want := each(len(keys), func(i int) uint32 {
		place, _ := slices.BinarySearch(sorted, keys[i])
		return uint32(place)
	})
	j.launch("binary_search", cl.Range(len(keys)), input(j, sorted), len(sorted), input(j, keys), output(j, want, 0))
}

func hashJoin(j *job) {
	capacity := uint32(j.size(200_003, 101))
	table, values := make([]cl.Uint2, capacity), map[uint32]uint32{}
	randomKey := func(int) uint32 { return 1 + j.Uint32N(capacity) }
	for len(values) < int(capacity)*6/10 {
		key := randomKey(0)
		h := (key ^ key>>16) * 0x85ebca6b
		h = (h ^ h>>13) * 0xc2b2ae35
		slot := (h ^ h>>16) % capacity
		for table[slot][0] != 0 && table[slot][0] != key {
			slot = (slot + 1) % capacity
		}
		values[key] = j.Uint32()
		table[slot] = cl.Uint2{key, values[key]}
	}
	keys := generate(j.size(1_500_000, 300), randomKey)
	want := each(len(keys), func(i int) uint32 { return values[keys[i]] })
	j.launch("hash_join", cl.Range(len(keys)).Tile(256), input(j, table), capacity, input(j, keys), output(j, want, 0), len(keys))
}

func hamming(j *job) {
	descriptor := func(int) cl.Ulong4 { return cl.Ulong4{j.Uint64(), j.Uint64(), j.Uint64(), j.Uint64()} }
	queries, database := generate(j.size(4096, 64), descriptor), generate(j.size(5000, 30), descriptor)
	want := each(len(queries), func(q int) (nearest int32) {
		best := 257
		for i, other := range database {
			differing := 0
			for k, word := range other {
				differing += bits.OnesCount64(word ^ queries[q][k])
			}
			if differing < best {
				best, nearest = differing, int32(i)
			}
		}
		return nearest
	})
	j.launch("hamming", cl.Range(len(queries)).Group(64), input(j, queries), input(j, database), len(database), output(j, want, 0))
}

func shortestPaths(j *job) {
	n := j.size(384, 19)
	edges := integers[uint32](j, n*n, 10_000)
	for i := range n {
		edges[i*n+i] = 0
	}
	want := slices.Clone(edges)
	for via := range n {
		for from := range n {
			for to := range n {
				want[from*n+to] = min(want[from*n+to], want[from*n+via]+want[via*n+to])
			}
		}
	}
	lengths := output(j, want, 0)
	j.launch("start", cl.Range(n*n), input(j, edges), lengths)
	for via := range n {
		j.launch("shortest_paths", cl.Range(n, n), lengths, n, via)
	}
}
