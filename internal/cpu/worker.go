package cpu

import (
	"sync/atomic"
	"time"

	"github.com/clove-cl/clove/internal/native"
)

// worker is a goroutine of the pool. It starts when it is first offered a job.
type worker struct {
	inbox     atomic.Pointer[seat] // nil, an offer, or taken
	bell      bell
	started   atomic.Bool
	spins     bool // false where that would keep a thread with work from its core
	index     int
	rounds    *rounds // or nil
	scheduler *scheduler
	slot      slot
	_         [128]byte
	turn      turn
	_         [128]byte
}

// taken is in the inbox of a worker that is at work.
var taken = new(seat)

// offer reports whether w was free for s.
func (w *worker) offer(s *seat) bool {
	if !w.started.Load() && InBubble() { // which would wait for it to end
		return false
	}
	if w.inbox.Load() != nil || !w.scheduler.hasRoomFor(w) || !w.inbox.CompareAndSwap(nil, s) {
		return false
	}
	w.wake()
	return true
}

func (w *worker) wake() {
	if !w.started.Load() && !InBubble() && w.started.CompareAndSwap(false, true) {
		go w.serve()
	}
	w.bell.ring()
}

var began = time.Now()

// InBubble reports whether the caller is in a bubble of testing/synctest, whose clock starts in the year 2000.
func InBubble() bool { return time.Since(began) < 0 }

// withdraw reports whether it took back an offer that w had not got to.
func (w *worker) withdraw(s *seat) bool { return w.inbox.CompareAndSwap(s, nil) }

func (w *worker) serve() {
	setLabels(nil) // those of whoever came first
	var t thread
	var heard uint64 // the last call to a round
	for {
		w.bell.wait(w.spins, func() bool { return w.inbox.Load() != nil || w.rounds.callFor(w.index) > heard })
		if call := w.rounds.callFor(w.index); call > heard && w.inbox.CompareAndSwap(nil, taken) {
			heard = call
			w.rounds.join(w, &t, call)
			w.inbox.Store(nil)
		}
		if s := w.inbox.Load(); s != nil && w.inbox.CompareAndSwap(s, taken) {
			j := s.job
			j.help(&t, s)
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
	if spins && spin(spinTime, ready) {
		return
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

// spin reports whether ready became true within about so long.
func spin(limit time.Duration, ready func() bool) bool {
	const looks = 16 // for each reading of the clock
	var start time.Duration
	for {
		for range looks {
			if ready() {
				return true
			}
			native.Pause()
		}
		if now := Now(); start == 0 {
			start = now
		} else if now-start >= limit {
			return false
		}
	}
}
