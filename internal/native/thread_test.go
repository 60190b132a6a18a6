//go:build amd64 || arm64

package native

import (
	"encoding/binary"
	"io"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/clove-cl/clove/internal/launch"
)

func newThread(t testing.TB) *Thread {
	if !Supported {
		t.Skip("machine code does not run on this platform")
	}
	thread, err := NewThread(4096)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(thread.Free)
	return thread
}

func load(t testing.TB, text []byte) *Code {
	code, err := Load(text)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(code.Free)
	return code
}

// checkHealth runs good code on thread, and has Go recover from a fault of its own.
func checkHealth(t *testing.T, thread *Thread) {
	t.Helper()
	out := alloc(t, 8)
	if f := thread.Call(load(t, storeSum), launch.Address(out), 40, 2); f != nil || binary.LittleEndian.Uint64(out) != 42 {
		t.Fatalf("got %v and %v, want 42", out, f)
	}
	defer func() {
		if recover() == nil {
			t.Error("a nil dereference did not panic")
		}
	}()
	*nowhere = 1
}

var nowhere *int

func TestStackIsAligned(t *testing.T) {
	thread, out := newThread(t), alloc(t, 8)
	f := thread.Call(load(t, storeStack), launch.Address(out), 0, 0)
	if sp := binary.LittleEndian.Uint64(out); f != nil || sp == 0 || sp%64 != 0 {
		t.Errorf("got %#x and %v", sp, f)
	}
}

var ten = 10.0

func TestRoundingIsRestored(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if f := newThread(t).Call(load(t, setRounding), 0, 0, 0); f != nil || 1/ten != 0.1 {
		t.Errorf("got %v and %v", 1/ten, f)
	}
}

func TestFaultsAreSurvived(t *testing.T) {
	thread := newThread(t)
	store, illegal, data := load(t, storeSum), load(t, trap), launch.Address(alloc(t, 256))
	for name, c := range map[string]struct {
		code *Code
		a    uint64
		want Fault // zero fields are not compared
	}{
		"null":          {store, 8, Fault{launch.BadAddress, store.Addr() + storeSumAt, 8}},
		"guard":         {store, data + 256, Fault{launch.BadAddress, store.Addr() + storeSumAt, data + 256}},
		"wild":          {store, 0x00ad_beef_0000_0000, Fault{Kind: launch.BadAddress, PC: store.Addr() + storeSumAt}},
		"write to code": {store, store.Addr(), Fault{launch.BadAddress, store.Addr() + storeSumAt, store.Addr()}},
		"trap":          {illegal, 0, Fault{Kind: launch.BadInstruction, PC: illegal.Addr()}},
		"jump to data":  {load(t, jump), data, Fault{Kind: launch.BadAddress, PC: data}},
		"smashed stack": {load(t, smash), 0, Fault{Kind: launch.BadAddress, Address: thread.top}},
		"full stack":    {load(t, overflow), 0, Fault{Kind: launch.BadAddress}},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "full stack" && runtime.GOOS == "windows" {
				t.Skip("exceptions are delivered on the stack that is full")
			}
			if !CatchesFaults && name != "trap" {
				t.Skip("there is no handler")
			}
			f := thread.Call(c.code, c.a, 0, 0)
			if f == nil || f.Kind != c.want.Kind || c.want.PC != 0 && f.PC != c.want.PC || c.want.Address != 0 && f.Address != c.want.Address {
				t.Errorf("got %+v, want %+v", f, c.want)
			}
			checkHealth(t, thread)
		})
	}
}

func TestEndlessCallStallsNothingAndCanBeStopped(t *testing.T) {
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	thread, entry, started := newThread(t), load(t, spin), alloc(t, 8)
	clear(started)
	var stop atomic.Bool
	thread.Watch(&stop)
	go func() {
		for started[0] == 0 {
			time.Sleep(time.Millisecond)
		}
		runtime.GC()
		time.Sleep(30 * time.Millisecond)
		Interrupt(&stop)
	}()
	if f := thread.Call(entry, launch.Address(started), 0, 0); f == nil || f.Kind != launch.Canceled || f.PC-entry.Addr() >= uint64(len(spin)) {
		t.Errorf("got %+v", f)
	}
	thread.Watch(nil)
	checkHealth(t, thread)
}

func TestInterruptRacesWithTheCall(t *testing.T) {
	var all sync.WaitGroup
	for range 3 {
		thread, entry, good, out := newThread(t), load(t, spin), load(t, storeSum), launch.Address(alloc(t, 8))
		all.Go(func() {
			for range 30 {
				stop := new(atomic.Bool)
				thread.Watch(stop)
				go Interrupt(stop)
				if f := thread.Call(entry, out, 0, 0); f == nil || f.Kind != launch.Canceled {
					t.Errorf("got %+v", f)
				}
				thread.Watch(new(atomic.Bool))
				if f := thread.Call(good, out, 0, 0); f != nil {
					t.Errorf("a late signal stopped the next call: %+v", f)
				}
			}
		})
	}
	all.Wait()
}

func TestLaterSignalsKeepTheFirstCause(t *testing.T) {
	thread, entry, started := newThread(t), load(t, spin), alloc(t, 8)
	for range 200 {
		clear(started)
		var stop, ended atomic.Bool
		var sender sync.WaitGroup
		thread.Watch(&stop)
		sender.Go(func() {
			for started[0] == 0 {
				runtime.Gosched()
			}
			for stop.Store(true); !ended.Load(); runtime.Gosched() {
				signalWatchers(&stop)
			}
		})
		f := thread.Call(entry, launch.Address(started), 0, 0)
		ended.Store(true)
		sender.Wait()
		if f == nil || f.Kind != launch.Canceled || f.PC-entry.Addr() >= uint64(len(spin)) {
			t.Fatalf("got %+v", f)
		}
	}
}

func BenchmarkCall(b *testing.B) {
	thread, entry, out := newThread(b), load(b, storeSum), launch.Address(alloc(b, 8))
	for b.Loop() {
		thread.Call(entry, out, 0, 0)
	}
}

func BenchmarkCheckHandlers(b *testing.B) {
	for b.Loop() {
		CheckHandlers()
	}
}
