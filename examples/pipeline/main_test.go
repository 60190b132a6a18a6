package main

import (
	"slices"
	"testing"
)

func TestAllWaysAgree(t *testing.T) {
	for _, n := range []int{0, 30, 300_000} {
		all := randomOrders(n)
		got, err := parallel(t.Context(), all)
		if want := plain(all); err != nil || !slices.Equal(got, want) || !slices.Equal(withMap(all), want) {
			t.Errorf("of %d orders: got %v, %v, want %v", n, got, err, want)
		}
	}
}
