package cpu

import (
	"encoding/binary"
	"errors"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/clove-cl/clove/internal/launch"
)

// crowding notes how many threads have run it at once.
type crowding struct{ now, most atomic.Int32 }

func (c *crowding) run(*thread, uint64, uint64) error {
	n := c.now.Add(1)
	for most := c.most.Load(); n > most && !c.most.CompareAndSwap(most, n); {
		most = c.most.Load()
	}
	time.Sleep(200 * time.Microsecond)
	c.now.Add(-1)
	return nil
}

func mostThreads(d *Device, callers int) int {
	var c crowding
	var all sync.WaitGroup
	for range callers {
		all.Go(func() {
			for range 5 {
				j := newJob()
				_, _ = j.do(d, &c, 8, 0)
				j.free()
			}
		})
	}
	all.Wait()
	return int(c.most.Load())
}

func TestLimitHoldsForAllCallers(t *testing.T) {
	for limit, threads := range map[int]string{1: "1", 3: "3"} {
		d := newDevice(t, "", threads)
		if most := mostThreads(d, 16); most != limit {
			t.Errorf("%d threads ran at once, with a limit of %d", most, limit)
		}
		if s := d.Stats(); s.Running != 0 || s.Waiting != 0 {
			t.Errorf("an idle device has %+v", s)
		}
	}
}

func TestLimitFollowsGOMAXPROCS(t *testing.T) {
	if runtime.NumCPU() < 2 {
		t.Skip("there is one CPU")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	d := newDevice(t, "", "")
	for _, procs := range []int{1, 2, 1} {
		runtime.GOMAXPROCS(procs)
		if most := mostThreads(d, 4); most != procs || d.Stats().Threads != procs {
			t.Errorf("%d threads ran at once, with GOMAXPROCS=%d", most, procs)
		}
	}
}

// countUp counts in a register and in memory, and traps if these ever differ.
const countUp = `func @k(%p ptr global) {
entry:
	jump loop
loop:
	%n = phi i64 entry 0, loop %next
	%seen = load volatile global i64 %p align 8
	%next = add i64 %n, 1
	store volatile global %p, %next align 8
	%same = eq i1 %seen, %n
	branch %same, loop, done
done:
	return
}`

func TestEndlessKernelsTakeTurns(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("nothing is preempted")
	}
	takeTurns(t, newDevice(t, "", "1"), 4)
	takeTurns(t, newDevice(t, Interpreter, "1"), 1)
}

func takeTurns(t *testing.T, d *Device, kernels int) {
	k, stops := newKernel(t, d, countUp), make([]Cancel, kernels)
	var counts []*atomic.Uint64
	var all sync.WaitGroup
	for i := range stops {
		memory := alloc(t, 8)
		binary.LittleEndian.PutUint64(memory, 0)
		counts = append(counts, (*atomic.Uint64)(unsafe.Pointer(&memory[0])))
		l := line(1, buffer(memory))
		l.Cancel = &stops[i]
		all.Go(func() {
			err := d.Run(k, l)
			if f, ok := errors.AsType[*launch.Fault](err); !ok || f.Kind != launch.Canceled {
				t.Errorf("an endless kernel ended with %v", err)
			}
		})
	}
	for range 3 {
		for _, count := range counts {
			for before := count.Load(); count.Load() == before && !t.Failed(); {
				time.Sleep(time.Millisecond)
			}
		}
		checkAxpy(t, d, newKernel(t, d, axpy), 5000, 2, 3)
	}
	if suspends := d.target != nil && runtime.GOOS != "windows"; suspends {
		// Only the holder of the slot goes on, and for as long as the lock is held it stays the same.
		d.scheduler.lock.Lock()
		for _, p := range d.scheduler.suspended {
			p.suspend()
		}
		moving := math.MaxInt
		for try := 0; moving > 1 && try < 20; try++ {
			moving = countMoving(counts)
		}
		if d.scheduler.lock.Unlock(); moving > 1 {
			t.Errorf("%d kernels run on one thread", moving)
		}
	}
	for i := range stops {
		stops[i].Stop()
	}
	all.Wait()
}

func countMoving(counts []*atomic.Uint64) (moving int) {
	var before []uint64
	for _, count := range counts {
		before = append(before, count.Load())
	}
	time.Sleep(30 * time.Millisecond)
	for i, count := range counts {
		if count.Load() != before[i] {
			moving++
		}
	}
	return moving
}
