package cpu

import (
	"math/bits"
	"sync/atomic"
	"time"
)

// Offering a job to a worker moves several cache lines between cores, one after another, and a short
// launch is over before all have had theirs. But in a chain of launches the workers are still spinning.
// So such a job is a round: one store calls all the workers, each claims its own equal share in a line of
// its own, and the caller does the shares that nobody has claimed.

const (
	shareTime     = time.Microsecond     // the least work that is worth a spinning worker
	minRoundTime  = 3 * shareTime        // a round costs about one share, so two threads gain nothing below
	fetchTime     = time.Microsecond     // the most that a worker takes to fetch a launch from the caller's cache
	answerTime    = 3 * time.Microsecond // after the caller's share; a worker that is not done may not have heard
	offerTime     = time.Microsecond     // what each seat adds to a job that is no round
	roundSeatBits = 16                   // of a call; they hold maxThreads
)

// rounds is where a device's workers look for them.
type rounds struct {
	led     atomic.Bool  // a caller has them, and with that the fields that are not atomic
	lastEnd atomic.Int64 // of a job that was worth sharing
	number  uint64       // of the last
	wanted  uint64       // seats, a power of two
	_       [128]byte

	call   atomic.Uint64 // the round's number, and below that its seats
	job    *job
	task   task
	origin Origin
	units  uint64
	_      [128]byte
}

// turn is a worker's share of the rounds. Each word is the last call for which that has happened.
type turn struct {
	claimed atomic.Uint64
	_       [128]byte // as a rule the caller looks only below
	done    atomic.Uint64
	spent   time.Duration
}

// doChained is do for a task that costs no more on many threads than on a few.
func (j *job) doChained(d *Device, t task, units uint64, estimate time.Duration) (spent time.Duration, err error) {
	r := d.rounds
	if r == nil || estimate < minRoundTime {
		return j.do(d, t, units, estimate)
	}
	// A longer job is worth evening out, though that takes some time for each thread.
	threads := time.Duration(len(d.workers))
	isShort := estimate/threads < max(chunkTime, threads*offerTime)
	if isShort && Now()-time.Duration(r.lastEnd.Load()) < spinTime && r.led.CompareAndSwap(false, true) {
		defer r.led.Store(false)
		s := d.scheduler
		j.thread.permit.serve(j)
		s.enter(&j.thread.permit, &s.workers[0])
		spent, err = r.lead(j, t, units, s.workers[:min(r.seats(estimate), uint64(s.limit.Load()), units)])
		s.leave(&j.thread.permit)
	} else {
		spent, err = j.do(d, t, units, estimate)
	}
	r.lastEnd.Store(int64(Now()))
	return spent, err
}

// seats changes its mind only by a wide margin, since that moves the data from cache to cache.
func (r *rounds) seats(estimate time.Duration) uint64 {
	if shares := uint64(estimate / shareTime); shares <= r.wanted/2 || shares >= 2*r.wanted {
		r.wanted = 1 << (bits.Len64(shares) - 1)
	}
	return r.wanted
}

func (r *rounds) lead(j *job, t task, units uint64, workers []worker) (time.Duration, error) {
	r.number++
	call := r.number<<roundSeatBits | uint64(len(workers))
	r.job, r.task, r.units, r.origin = j, t, units, j.thread.origin
	r.call.Store(call)
	own, helpers := r.runShare(&j.thread, call, 0), workers[1:]
	allDone := func() bool {
		var differences uint64 // no branch, so that the loads overlap
		for i := range helpers {
			differences |= helpers[i].turn.done.Load() ^ call
		}
		return differences == 0
	}
	if !spin(answerTime, allDone) {
		for i := range helpers {
			if w := &helpers[i]; w.turn.claim(call) {
				w.wake() // for the next round
				w.turn.finish(call, r.runShare(&j.thread, call, i+1))
			}
		}
		for !allDone() {
			j.bell.wait(true, allDone)
		}
	}
	if err := j.failure.Load(); err != nil {
		return 0, *err
	}
	spent := own
	for i := range helpers {
		// If the fetching counted as work, a tiny launch that once got many seats would keep them.
		theirs := helpers[i].turn.spent
		spent += max(theirs-fetchTime, min(theirs, own))
	}
	return spent, nil
}

func (r *rounds) runShare(on *thread, call uint64, seat int) time.Duration {
	j, seats, start := r.job, call%(1<<roundSeatBits), Now()
	if j.failure.Load() == nil {
		if err := r.task.run(on, r.units*uint64(seat)/seats, r.units*uint64(seat+1)/seats); err != nil {
			j.fail(err)
		}
	}
	return Now() - start
}

// callFor returns the last call if it had a seat for the worker of that index, and otherwise 0.
func (r *rounds) callFor(index int) uint64 {
	if r == nil {
		return 0
	}
	if call := r.call.Load(); uint64(index) < call%(1<<roundSeatBits) {
		return call
	}
	return 0
}

// join runs w's share, unless the caller has claimed it. No round ends before all its shares are
// claimed, so one that is over is never joined.
func (r *rounds) join(w *worker, on *thread, call uint64) {
	if !w.scheduler.tryEnter(&on.permit, w, Now()) {
		return
	}
	defer w.scheduler.leave(&on.permit)
	if w.turn.claim(call) {
		j := r.job
		on.permit.serve(j)
		on.origin = r.origin
		spent := r.runShare(on, call, w.index)
		on.trim()
		w.turn.finish(call, spent)
		j.bell.ring()
	}
}

func (t *turn) claim(call uint64) bool {
	last := t.claimed.Load()
	return last < call && t.claimed.CompareAndSwap(last, call)
}

func (t *turn) finish(call uint64, spent time.Duration) {
	t.spent = spent
	t.done.Store(call)
}
