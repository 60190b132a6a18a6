package cpu

import (
	"sync/atomic"
	"time"

	"github.com/clove-cl/clove/internal/native"
)

// worker is a goroutine of the pool. It starts when it is first offered a job.
type worker struct {
	inbox atomic.Pointer[seat] // nil, an offer, or taken
	bell  bell
	alive bool // belongs to whoever has just filled the inbox
	spins bool // false where that would keep a thread with work from its core
	_     [128]byte
}

// taken is in the inbox of a worker that is at work.
var taken = new(seat)

// offer reports whether w was free for s.
func (w *worker) offer(s *seat) bool {
	if w.inbox.Load() != nil || !w.inbox.CompareAndSwap(nil, s) {
		return false
	}
	if !w.alive {
		w.alive = true
		go w.serve()
	}
	w.bell.ring()
	return true
}

// withdraw reports whether it took back an offer that w had not got to.
func (w *worker) withdraw(s *seat) bool { return w.inbox.CompareAndSwap(s, nil) }

func (w *worker) serve() {
	var t thread
	for {
		w.bell.wait(w.spins, func() bool { return w.inbox.Load() != nil })
		if s := w.inbox.Load(); s != nil && w.inbox.CompareAndSwap(s, taken) {
			j := s.job
			j.work(&t, s)
			w.inbox.Store(nil)
			j.leave()
		}
	}
}

// spinTime is how long a goroutine looks for news before it sleeps. Waking it costs the waker a
// system call and takes some 20 µs, which in a chain of short launches would be most of the time.
const spinTime = 100 * time.Microsecond

// bell lets one goroutine wait for a condition that others bring about.
type bell struct {
	asleep atomic.Bool
	gate   native.Gate
}

// wait returns once ready is true, or sooner if a ring was late.
func (b *bell) wait(spins bool, ready func() bool) {
	for start := Now(); spins && Now()-start < spinTime; {
		for range 32 {
			if ready() {
				return
			}
		}
	}
	b.asleep.Store(true)
	if !ready() || !b.asleep.CompareAndSwap(true, false) {
		b.gate.Pass()
	}
}

// ring follows a change of the condition.
func (b *bell) ring() {
	if b.asleep.Load() && b.asleep.CompareAndSwap(true, false) {
		b.gate.Open()
	}
}
