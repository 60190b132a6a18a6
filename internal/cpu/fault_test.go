package cpu

import (
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/source"
)

// stuck has work-item 0 write to %p, and all the others loop for ever.
const stuck = `func @k(%p ptr global) {
entry:
	%id = globalid i64 #0
	%last = eq i1 %id, 0:i64
	branch %last, write, loop
write:
	store global %p, 1:i32 align 4 at 21
	jump loop
loop:
	jump loop
}`

const halfBarrier = `func @k() {
entry:
	%id = localid i64 #0
	%some = ltu i1 %id, 40:i64
	branch %some, wait, done
wait:
	barrier #1 at 31
	jump done
done:
	return
}`

const overrunLocal = `func @k(%tile ptr local, %n i64) {
entry:
	%p = ptradd ptr %tile, %n
	store volatile local %p, 1:i32 align 4 at 41
	return
}`

func checkFault(t *testing.T, d *Device, err error, kind launch.FaultKind, pos source.Pos) {
	t.Helper()
	if f, ok := errors.AsType[*launch.Fault](err); !ok || f.Kind != kind || f.Kernel != "k" || pos != 0 && f.Pos != pos {
		t.Errorf("got %#v, want %v at %d", err, kind, pos)
	}
	checkAxpy(t, d, newKernel(t, d, axpy), 5000, 2, 3)
}

func TestFaultsNameTheirPlace(t *testing.T) {
	onEachISA(t, func(t *testing.T, d *Device) {
		k, short, long := newKernel(t, d, axpy), buffer(alloc(t, 4*1024)), buffer(alloc(t, 4*1025))
		checkFault(t, d, d.Run(newKernel(t, d, halfBarrier), &Launch{Dims: 1, Global: [3]uint64{256}, Local: [3]uint64{64}}), launch.PartialBarrier, 31)
		if d.target != nil && d.target.Polls {
			return // without checks, nothing catches a bad address
		}
		checkFault(t, d, d.Run(k, line(1025, long, buffer(nil), scalar(1), scalar(1))), launch.BadAddress, 11)
		checkFault(t, d, d.Run(newKernel(t, d, stuck), line(1<<16, buffer(nil))), launch.BadAddress, 21)
		if runtime.GOARCH == "wasm" {
			return // it has no guards
		}
		checkFault(t, d, d.Run(k, line(1025, short, long, scalar(1), scalar(1))), launch.BadAddress, 12)
		checkFault(t, d, d.Run(k, line(1025, long, short, scalar(1), scalar(1))), launch.BadAddress, 11)
		checkFault(t, d, d.Run(newKernel(t, d, overrunLocal), line(1, Arg{Kind: Local, Bits: 256}, scalar(256))), launch.BadAddress, 41)
	})
}

func TestCancel(t *testing.T) {
	onEachISA(t, func(t *testing.T, d *Device) {
		k := newKernel(t, d, stuck)
		for _, items := range []uint64{1, 1 << 40} {
			l := line(items, buffer(alloc(t, 4)))
			l.Cancel = new(Cancel)
			time.AfterFunc(20*time.Millisecond, func() {
				runtime.GC()
				l.Cancel.Stop()
			})
			checkFault(t, d, d.Run(k, l), launch.Canceled, 0)
			checkFault(t, d, d.Run(k, l), launch.Canceled, 0)
		}
	})
}
