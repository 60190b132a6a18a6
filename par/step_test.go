package par

import (
	"context"
	"errors"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestCallsShareTheLimitOnThreads(t *testing.T) {
	var now, most atomic.Int64
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			j := start(t.Context())
			j.each(20, j.threads, func(worker, int) {
				n := now.Add(1)
				for m := most.Load(); n > m && !most.CompareAndSwap(m, n); {
					m = most.Load()
				}
				time.Sleep(100 * time.Microsecond)
				now.Add(-1)
			})
		})
	}
	all.Wait()
	j := start(t.Context())
	if s := j.device.Stats(); most.Load() != int64(j.threads) || s.Running != 0 || s.Waiting != 0 {
		t.Errorf("%d tasks ran at once with a limit of %d, and they left %+v", most.Load(), j.threads, s)
	}
}

func TestAnEndlessCallHoldsNobodyUp(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	long, short := start(ctx), start(t.Context())
	var begun atomic.Int64
	var all sync.WaitGroup
	all.Go(func() {
		long.each(1<<30, long.threads, func(worker, int) {
			begun.Add(1)
			time.Sleep(time.Millisecond)
		})
	})
	for begun.Load() < int64(2*long.threads) {
		time.Sleep(time.Millisecond)
	}
	short.each(1, 1, func(worker, int) {
		if running := short.device.Stats().Running; running == 0 {
			t.Error("a task runs without a slot")
		}
		cancel()
	})
	if all.Wait(); short.err != nil || !errors.Is(long.err, context.Canceled) {
		t.Errorf("the short call gave %v, and the long one %v", short.err, long.err)
	}
}

func TestCallsFollowGOMAXPROCS(t *testing.T) {
	if os.Getenv("CLOVE_THREADS") != "" {
		t.Skip("the limit is fixed")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, limit := range []int{1, min(2, runtime.NumCPU())} {
		if runtime.GOMAXPROCS(limit); start(t.Context()).threads != limit {
			t.Errorf("a call does not take %d threads", limit)
		}
	}
}
