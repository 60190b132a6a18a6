package par_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"os/exec"
	"testing"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/par"
	"github.com/clove-cl/clove/par/internal/partest"
)

var (
	seed     = flag.Uint64("seed", 0, "of the random inputs")
	thorough = flag.Bool("thorough", false, "try every pattern on every length")
	huge     = flag.Bool("huge", false, "try more than 2³² elements")
)

func funcs[T par.Number]() partest.Funcs[T] {
	return partest.Funcs[T]{
		Sort: par.Sort[[]T], SortByKey: par.SortByKey[T, [3]int16], Order: par.Order[T],
		Largest: par.Largest[T], LargestIndices: par.LargestIndices[T],
		PrefixSum: par.PrefixSum[T], ExclusivePrefixSum: par.ExclusivePrefixSum[T], Sum: par.Sum[[]T], Dot: par.Dot[T],
		Min: par.Min[[]T], Max: par.Max[[]T], MinIndex: par.MinIndex[[]T], MaxIndex: par.MaxIndex[[]T],
		ReduceByKey: par.ReduceByKey[T, T], Histogram: par.Histogram[int32], HistogramRange: par.HistogramRange[T],
		Filter: par.Filter[T], FilterMask: par.FilterMask[T], Partition: par.Partition[T], PartitionMask: par.PartitionMask[T],
		Unique: par.Unique[T], Gather: par.Gather[T, int32], Scatter: par.Scatter[T, int32], Search: par.Search[T],
		Transpose: par.Transpose[T],
	}
}

// The lengths lie around those at which the algorithms change: a loop, a routine, blocks, threads.
func check[T par.Number](t *testing.T, salt uint64) {
	lengths := []int{0, 1, 2, 49, 255, 256, 257, 2047, 2048, 3001, 32768, 32769, 200_003}
	if *thorough {
		lengths = append(lengths, 1_300_000)
	}
	partest.Check(t, funcs[T](), *seed+salt, lengths, func(n int) int {
		if n < 5000 || *thorough {
			return partest.Patterns
		}
		return 1
	})
}

type celsius float32

func TestProperties(t *testing.T) {
	check[uint32](t, 0)
	check[int32](t, 1)
	check[celsius](t, 2)
	check[int](t, 3)
	check[uint64](t, 4)
	check[float64](t, 5)
	check[int8](t, 6)
	check[uint16](t, 7)
	partest.CheckProducts(t, par.MatMul[float32], *seed)
	partest.CheckProducts(t, par.MatMul[float64], *seed)
}

// again runs some tests in a process with another environment.
func again(t *testing.T, tests string, env ...string) []byte {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", tests)
	cmd.Env = append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		t.Skip(err)
	} else if err != nil {
		t.Errorf("with %v: %v\n%s", env, err, out)
	}
	return out
}

func TestOtherBackEnds(t *testing.T) {
	if testing.Short() || os.Getenv("CLOVE_ISA") != "" {
		t.Skip("one back end is asked for")
	}
	names := []string{}
	for _, target := range codegen.Native() {
		names = append(names, target.Name)
	}
	for _, name := range append(names, "interp")[1:] {
		again(t, "Properties|Long|Accuracy", "CLOVE_ISA="+name, "CLOVE_THREADS=5")
	}
}

func TestFuncs(t *testing.T) {
	type points = []partest.Point
	ctx := t.Context()
	partest.CheckFuncs(t,
		func(dst, src points) (points, error) { return par.FilterFunc(ctx, dst, src, partest.RunIsAbove) },
		func(dst, src points) (int, error) { return par.PartitionFunc(ctx, dst, src, partest.RunIsAbove) },
		func(dst []float32, src points) error {
			return par.Map(ctx, dst, src, func(ctx context.Context, n int, dst []float32, src points) error {
				return partest.RunScaled(ctx, n, dst, src, 3)
			})
		})
}
