package core

import (
	"bytes"
	"context"
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/clove-cl/clove/internal/driver"
)

var soakCommands = flag.Int("soak", 20000, "commands in the soak test; a tenth as many buffers, and a hundredth as many programs")

const soakGoroutines = 64

// soak is a context under random commands, with a count of all that must come out even.
type soak struct {
	context   *Context
	queues    []*Queue
	count     driver.Kernel
	counter   driver.Mem
	recent    [32]atomic.Pointer[Event] // each with a reference
	alive     sync.WaitGroup            // objects not yet destroyed, and callbacks not yet called
	succeeded atomic.Uint32             // launches that counted
	canceled  atomic.Uint32             // launches that may or may not have
}

func (s *soak) watch(o driver.Object) {
	s.alive.Add(1)
	o.(Object).Header().OnDestroy(s.alive.Done)
}

// waitList borrows some recent events of any goroutine.
func (s *soak) waitList(r *rand.Rand) (list []driver.Event) {
	for range r.IntN(3) {
		if e := s.recent[r.IntN(len(s.recent))].Load(); e != nil && e.Retain() == nil {
			list = append(list, e)
		}
	}
	return list
}

func (s *soak) enqueue(r *rand.Rand, q *Queue, order driver.Sync) driver.Event {
	switch n := r.IntN(200); {
	case n < 90:
		e := must(q.Launch(order, s.count, items(1), []driver.Arg{memArg(s.counter)}))
		s.alive.Add(1)
		must(0, e.OnStatus(driver.Complete, func(err error) {
			if err == nil {
				s.succeeded.Add(1)
			} else if driver.CodeOf(err) == driver.OutOfResources {
				s.canceled.Add(1)
			}
			s.alive.Done()
		}))
		return e
	case n < 150:
		m := must(s.context.CreateBuffer(0, 16<<r.IntN(12), nil))
		s.watch(m)
		defer func() { must(0, m.Release()) }()
		return must(q.FillBuffer(order, m, []byte{1}, 0, 16))
	case n < 180:
		return must(q.Marker(order))
	case n < 199:
		return must(q.Barrier(order))
	}
	return must(q.Launch(order, s.count, items(1), []driver.Arg{{Kind: driver.ArgMem}})) // which faults
}

func (s *soak) step(r *rand.Rand) {
	q, list := s.queues[r.IntN(len(s.queues))], s.waitList(r)
	var gate driver.UserEvent
	if r.IntN(10) == 0 {
		gate = must(s.context.CreateUserEvent())
		s.watch(gate)
		list = append(list, gate)
	}
	e := s.enqueue(r, q, after(list...))
	s.watch(e)
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(r.IntN(50))*time.Microsecond)
	if r.IntN(300) == 0 {
		_ = e.Wait(ctx)
	}
	cancel()
	if gate != nil {
		must(0, gate.SetStatus(-r.Int32N(30)/29))
	}
	for _, borrowed := range list {
		must(0, borrowed.Release())
	}
	// Only events that succeed are passed on for long, or soon every command would fail.
	if r.IntN(3) == 0 && e.Wait(context.Background()) == nil || r.IntN(100) == 0 {
		if old := s.recent[r.IntN(len(s.recent))].Swap(e.(*Event)); old != nil {
			must(0, old.Release())
		}
		return
	}
	must(0, e.Release())
}

func soakRound(t *testing.T, seed uint64, commands int) {
	s := &soak{context: newContext()}
	c := s.context
	for i := range uint64(16) {
		s.queues = append(s.queues, must(c.CreateQueue(c.devices[0], i%4)).(*Queue))
	}
	s.count, s.counter = kernel(c, "kernel void k(global int *n) { atomic_inc(n); }", ""), buffer(c, make([]byte, 4))
	var workers sync.WaitGroup
	for i := range uint64(soakGoroutines) {
		workers.Go(func() {
			r := rand.New(rand.NewPCG(seed, i))
			for range commands / soakGoroutines {
				s.step(r)
			}
		})
	}
	workers.Wait()
	owned := []driver.Object{c, s.count, s.counter}
	for _, q := range s.queues {
		for q.Finish(t.Context()) != nil { //nolint:revive // each failure is reported once
		}
		owned = append(owned, q)
	}
	counted := binary.LittleEndian.Uint32(contents(s.queues[0], s.counter))
	for i := range s.recent {
		if e := s.recent[i].Load(); e != nil {
			ok(t, e.Release())
		}
	}
	for _, o := range owned {
		s.watch(o)
		ok(t, o.Release())
	}
	s.alive.Wait()
	if least, most := s.succeeded.Load(), s.succeeded.Load()+s.canceled.Load(); counted < least || counted > most || least == 0 {
		t.Errorf("kernels counted to %d, and their events to between %d and %d", counted, least, most)
	}
	t.Logf("%d launches of %d commands succeeded", counted, commands)
}

// footprint is what must not grow from round to round.
type footprint struct{ heapKiB, mappings, threads int }

func measure() footprint {
	runtime.GC()
	runtime.GC() // pools last for two
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	maps, _ := os.ReadFile("/proc/self/maps") // none on other systems
	return footprint{int(stats.HeapAlloc >> 10), bytes.Count(maps, []byte("\n")), pprof.Lookup("threadcreate").Count()}
}

func wantFlat(t *testing.T, first, last footprint) {
	t.Helper()
	t.Logf("from %+v to %+v", first, last)
	// Up to every goroutine may come to have a thread, with its stacks.
	if last.heapKiB > first.heapKiB+4096 || last.threads > first.threads+soakGoroutines || last.mappings > first.mappings+8*soakGoroutines {
		t.Error("the footprint grew")
	}
}

func TestSoak(t *testing.T) {
	const rounds = 5
	soakRound(t, 0, *soakCommands/rounds)
	first := measure()
	for seed := range uint64(rounds - 1) {
		soakRound(t, seed+1, *soakCommands/rounds)
	}
	wantFlat(t, first, measure())
}

func TestSoakBuffers(t *testing.T) {
	c, q := open(t, 0)
	buffers := make([]driver.Mem, *soakCommands/10)
	for i := range buffers {
		buffers[i] = buffer(c, fmt.Append(nil, i))
	}
	for i, m := range buffers {
		if got := string(contents(q, m)); got != fmt.Sprint(i) {
			t.Fatalf("buffer %d holds %q", i, got)
		}
		ok(t, m.Release())
	}
}

func TestSoakPrograms(t *testing.T) {
	c, q := open(t, 0)
	first := measure()
	for i := range *soakCommands / 100 {
		p := must(c.CreateProgram("", fmt.Sprintf("kernel void k(global int *p) { *p = %d; }", i)))
		ok(t, p.Build("", nil))
		if got := result(q, p); got != i {
			t.Fatalf("program %d gives %d", i, got)
		}
		ok(t, p.Release())
	}
	wantFlat(t, first, measure())
}
