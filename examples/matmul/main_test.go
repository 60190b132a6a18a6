package main

import (
	"testing"

	"github.com/clove-cl/clove/cl"
)

func TestSizesThatAreNotWholeTiles(t *testing.T) {
	q, err := cl.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer q.Close()
	a, b := random(19, 37), random(37, 50)
	c, _, err := multiply(t.Context(), q, a, b)
	if err != nil {
		t.Fatal(err)
	}
	for i := range c.data {
		if err := verify(a, b, c, i/c.cols, i%c.cols); err != nil {
			t.Fatal(err)
		}
	}
}
