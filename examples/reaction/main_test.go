package main

import (
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/clove-cl/clove/cl"
)

func TestMatchesTheModelInGo(t *testing.T) {
	const size, steps = 37, 5
	want := seed(size)
	for range steps {
		now := slices.Clone(want)
		at := func(x, y int) cl.Float2 { return now[(y+size)%size*size+(x+size)%size] }
		for i, c := range now {
			x, y, eaten := i%size, i/size, c[0]*c[1]*c[1]
			for k, change := range []float32{coral.Feed*(1-c[0]) - eaten, eaten - (coral.Feed+coral.Kill)*c[1]} {
				want[i][k] += coral.Diffusion[k]*(at(x-1, y)[k]+at(x+1, y)[k]+at(x, y-1)[k]+at(x, y+1)[k]-4*c[k]) + change
			}
		}
	}
	q, err := cl.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer q.Close()
	got, picture, err := grow(t.Context(), q, size, steps)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range want {
		if !(math.Abs(float64(got[i][0]-c[0]))+math.Abs(float64(got[i][1]-c[1])) < 1e-5) {
			t.Fatalf("cell %d is %v, want %v", i, got[i], c)
		}
		if red := picture.At(i%size, i/size).(color.NRGBA).R; c[1] < 0.04 && red != 13 || c[1] > 0.2 && red < 128 {
			t.Fatalf("cell %d, which is %v, has a red of %d", i, c, red)
		}
	}
}
