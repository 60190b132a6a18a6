package cl_test

import (
	"errors"
	"os"
	"testing"
	"testing/fstest"

	"github.com/clove-cl/clove/cl"
)

func TestSPIRV(t *testing.T) {
	main, twice := must(os.ReadFile("../internal/core/testdata/main.spv")), must(os.ReadFile("../internal/core/testdata/twice.spv"))
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		library, err := q.CompileIL(twice)
		if errors.Is(err, errors.ErrUnsupported) && !isBuiltin(q) {
			t.Skip(err)
		}
		check(t, err)
		linked := must(q.Link([]*cl.Program{must(q.CompileIL(main, cl.Specialize(7, int32(21)))), library}))
		for _, p := range []*cl.Program{linked, must(q.Load(must(linked.Binary())))} {
			out := must(cl.NewBuffer[uint32](q, 1))
			check(t, p.Kernel("k").Launch(cl.Range(1), out).Wait(ctx))
			equal(t, must(out.Get(ctx)), []uint32{42})
		}
		fails(t, errorOf(q.CompileIL(main, cl.Specialize(7, 21))), cl.ErrInvalidValue, "exact size")
		fails(t, errorOf(q.Build("", cl.Specialize(7, true))), cl.ErrInvalidBuildOptions, "BuildIL")
		if isBuiltin(q) {
			fails(t, errorOf(q.BuildFile(fstest.MapFS{"cut": {Data: main[:len(main)-4]}}, "cut")), cl.ErrInvalidValue, "cut short")
		}
	})
}
