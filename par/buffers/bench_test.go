package buffers_test

import (
	"math"
	"math/rand/v2"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/par/buffers"
	"github.com/clove-cl/clove/par/internal/partest"
)

// BenchmarkGPU is run with -benchtime 1x. Both sides are timed by the host, from the call until the result is there.
func BenchmarkGPU(b *testing.B) {
	const n, rounds = 20_000_000, 10
	device, err := cl.FindDevice("gpu")
	if err != nil {
		b.Skip(err)
	}
	q, err := device.Open()
	must(b, err)
	defer q.Close()
	ctx := b.Context()
	input, err := cl.BufferOf(q, partest.Random[int32](rand.New(rand.NewPCG(0, 0)), n))
	must(b, err)
	work, err := cl.NewBuffer[int32](q, n)
	must(b, err)
	for name, run := range map[string]func() error{
		"sort":   func() error { return buffers.Sort(ctx, q, work) },
		"cumsum": func() error { return buffers.PrefixSum(ctx, q, work, input) },
	} {
		b.Run(name, func(b *testing.B) {
			own := math.Inf(1)
			for range rounds {
				must(b, input.CopyTo(work).Wait(ctx))
				start := time.Now()
				must(b, run())
				own = min(own, time.Since(start).Seconds())
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(own*1e3, "ms")
			out, err := exec.CommandContext(ctx, "python3", "testdata/pytorch.py", name, strconv.Itoa(n)).Output()
			if err != nil {
				b.Log("PyTorch is left out: ", err)
				return
			}
			theirs, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
			must(b, err)
			b.ReportMetric(theirs/own, "x-pytorch")
		})
	}
}
