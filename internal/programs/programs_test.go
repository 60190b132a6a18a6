package programs

import (
	"errors"
	"testing"

	"github.com/clove-cl/clove/cl"
)

func TestOnlyASuccessIsKept(t *testing.T) {
	q, err := cl.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer q.Close()
	builds := 0
	build := func(q *cl.Queue) (*cl.Program, error) {
		if builds++; builds == 1 {
			return nil, cl.ErrAllocationFailure
		}
		return q.Build("kernel void k() {}")
	}
	for _, want := range []error{cl.ErrAllocationFailure, nil, nil} {
		if _, err := Get(q, "k", build); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	if builds != 2 {
		t.Errorf("it was built %d times", builds)
	}
}
