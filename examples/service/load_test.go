package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"runtime/metrics"
	"runtime/pprof"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/clove-cl/clove/cl"
)

const clients = 64

// BenchmarkService has 64 clients, of which every tenth gives up at some point of each request. It fails
// on a wrong answer, if memory or threads grow, or if a profile of it names no kernels.
//
//	go test ./examples/service -run none -bench Service -benchtime 10m -timeout 0
func BenchmarkService(b *testing.B) {
	server, r := start(b), rand.New(rand.NewPCG(1, 2))
	server.Client().Transport.(*http.Transport).MaxIdleConnsPerHost = clients
	var requests []request
	for range 12 {
		requests = append(requests, newRequest(r, 64+r.IntN(320), 64+r.IntN(240), 1+r.IntN(12)))
	}
	var profile bytes.Buffer
	profiling := pprof.StartCPUProfile(&profile) == nil // unless -cpuprofile has

	var all sync.WaitGroup
	var gaveUp, latency atomic.Int64 // the latter is a moving average
	latency.Store(int64(100 * time.Millisecond))
	turns := make(chan request)
	for client := range clients {
		all.Go(func() {
			for request := range turns {
				ctx, cancel, began := b.Context(), func() {}, time.Now()
				if client%10 == 0 {
					ctx, cancel = context.WithTimeout(ctx, rand.N(time.Duration(latency.Load())))
				}
				switch err := request.send(ctx, server); {
				case err == nil:
					latency.Add((int64(time.Since(began)) - latency.Load()) / clients)
				case errors.Is(err, context.DeadlineExceeded):
					gaveUp.Add(1)
				default:
					b.Error(err)
				}
				cancel()
			}
		})
	}
	var memory, threads, running []float64
	samples := time.Tick(100 * time.Millisecond)
	for b.Loop() {
		turns <- requests[r.IntN(len(requests))]
		select {
		case <-samples:
			s := cl.ReadStats()
			goBytes := read("/memory/classes/total:bytes") - read("/memory/classes/heap/released:bytes")
			memory = append(memory, (goBytes+float64(s.BytesInUse+s.BytesKept))/(1<<20))
			threads, running = append(threads, read("/sched/threads/total:threads")), append(running, float64(s.Running))
		default:
		}
	}
	close(turns)
	all.Wait()

	checkFlat(b, memory, "MiB")
	checkFlat(b, threads, "threads")
	b.ReportMetric(slices.Max(append(running, 0)), "running")
	b.ReportMetric(float64(gaveUp.Load()), "gave-up")
	b.ReportMetric(float64(cl.ReadStats().Canceled), "kernels-stopped")
	b.ReportMetric(float64(cl.ReadStats().Compiles), "compiles")
	if profiling {
		pprof.StopCPUProfile()
		// The source is in no profile, so this is there only as a kernel's name.
		if text := must(io.ReadAll(must(gzip.NewReader(&profile)))); b.Elapsed() > time.Second && !bytes.Contains(text, []byte("blur")) {
			b.Error("the profile does not name the kernel")
		}
	}
}

func read(name string) float64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}

// checkFlat compares the peak of the last quarter of a run with that of the first half.
func checkFlat(b *testing.B, samples []float64, unit string) {
	const enough, slack = 100, 1.25
	if len(samples) < enough {
		return
	}
	early, late := slices.Max(samples[:len(samples)/2]), slices.Max(samples[len(samples)*3/4:])
	b.ReportMetric(early, unit+"-early")
	b.ReportMetric(late, unit+"-late")
	if late > slack*early {
		b.Errorf("%.0f %s grew to %.0f", early, unit, late)
	}
}
