package main

import (
	"slices"
	"testing"

	"github.com/clove-cl/clove/cl"
)

func TestStripsGiveTheWholePlate(t *testing.T) {
	const size, steps = 23, 30
	want := hotEdge(size)
	for range steps {
		now := slices.Clone(want)
		for y := 1; y < size-1; y++ {
			for at := y*size + 1; at < (y+1)*size-1; at++ {
				want[at] = 0.25 * ((now[at-1] + now[at+1]) + (now[at-size] + now[at+size]))
			}
		}
	}
	var queues []*cl.Queue
	for _, device := range append(cl.Devices(), cl.Devices()[0]) {
		q, err := device.Open()
		if err != nil {
			t.Fatal(err)
		}
		defer q.Close()
		queues = append(queues, q)
	}
	got := hotEdge(size)
	if err := simulate(t.Context(), queues, got, size, steps); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
