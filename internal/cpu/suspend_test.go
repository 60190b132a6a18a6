package cpu

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"
)

// churn keeps vectors and scalars in registers through a long loop.
const churn = `func @k(%out ptr global, %trips i32) {
entry:
	%id = globalid i64 #0
	%seed = trunc i32 %id
	jump loop
loop:
	%n = phi i32 entry 0, loop %next
	%a = phi i32 entry %seed, loop %sum
	%b = phi i32 entry 1, loop %mixed
	%scaled = mul i32 %a, 69069
	%sum = add i32 %scaled, %b
	%turned = xor i32 %a, %n
	%mixed = add i32 %turned, %b
	%next = add i32 %n, 1
	%more = ltu i1 %next, %trips
	branch %more, loop, done
done:
	%at = shl i64 %id, 2
	%to = ptradd ptr %out, %at
	store global %to, %sum align 4
	return
}`

func TestSuspensionKeepsRegisters(t *testing.T) {
	const items, trips = 67, 200_000
	d := newDevice(t, "", "1")
	if d.target == nil {
		t.Skip("the interpreter is not suspended")
	}
	var ended atomic.Bool
	defer ended.Store(true)
	go func() {
		for s := d.scheduler; !ended.Load(); time.Sleep(50 * time.Microsecond) {
			if p := s.workers[0].slot.Load(); p != nil && p.stack.Load() != nil {
				stack := p.stack.Load()
				stack.Suspend()
				time.Sleep(50 * time.Microsecond)
				stack.Resume()
			}
		}
	}()
	out := alloc(t, 4*items)
	mustRun(t, d, newKernel(t, d, churn), line(items, buffer(out), scalar(trips)))
	var got, want []uint32
	for id := range uint32(items) {
		a, b := id, uint32(1)
		for n := range uint32(trips) {
			a, b = a*69069+b, (a^n)+b
		}
		got, want = append(got, uint32(word(out, uint64(id)))), append(want, a)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
