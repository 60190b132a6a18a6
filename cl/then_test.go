package cl_test

import (
	"errors"
	"testing"

	"github.com/clove-cl/clove/cl"
)

func TestThen(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		b, refusal := must(cl.NewBuffer[int32](q, 2)), errors.New("refused")
		b.Fill(1, q.Marker().Then(func(err error) error { return err }))
		holds(t, b, 1, 1)
		b.Fill(2, q.Marker().Then(func(error) error { return refusal }))
		fails(t, errorOf(b.Get(t.Context())), refusal)
	})
}
