//go:build linux && (amd64 || arm64)

package system

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/faulty"
)

var background = context.Background()

func TestFaultsReachPackageCL(t *testing.T) {
	faulty.Run(t, func(t *testing.T, d *faulty.Driver) {
		q := must(must(cl.FindDevice("faulty")).Open())
		b := must(cl.NewBuffer[int32](q, 2))
		if err := b.Write([]int32{1, 2}).Wait(background); err != nil {
			t.Fatal(err)
		}
		if got := must(b.Get(background)); !slices.Equal(got, []int32{1, 2}) {
			t.Errorf("got %v", got)
		}
		for inside, want := range map[bool]error{false: driver.OutOfHostMemory, true: driver.OutOfResources} {
			d.Inject(faulty.Fault{Call: "clEnqueueReadBuffer", Inside: inside})
			if _, err := b.Get(background); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
			if struck := d.Clear(); !slices.Equal(struck, []string{"clEnqueueReadBuffer"}) {
				t.Errorf("the fault struck %v", struck)
			}
		}
	})
}
