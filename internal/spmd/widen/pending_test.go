package widen

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPendingSetsAgreeWithSlices(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sets, models := []*pending{nil}, [][]int32{nil}
	for range 2000 {
		i, j, id := random.IntN(len(sets)), random.IntN(len(sets)), random.Int32N(100)
		sets = append(sets, sets[i].union(sets[j]).with(id))
		models = append(models, slices.Compact(slices.Sorted(slices.Values(slices.Concat(models[i], models[j], []int32{id})))))
	}
	for i, set := range sets {
		var got []int32
		for id := int32(0); set != nil; got = append(got, id) {
			id, set = set.first()
		}
		if !slices.Equal(got, models[i]) {
			t.Fatalf("set %d is %v, want %v", i, got, models[i])
		}
	}
}
