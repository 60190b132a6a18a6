package cpu

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/clove-cl/clove/internal/native"
)

// A job's units are dealt out evenly to its seats, and seat i is always offered to worker i, so a
// worker finds in its cache what it touched in the launch before. Each takes a quarter of what its
// seat has left at a time, from the front, and then does the same to the other seats from the back.
// So uneven work evens out, and a worker that is asleep or has another job holds nobody up: the
// caller never waits for one that has not begun.
//
// Where a unit may wait for another, they are all taken from one seat, in order, and every seat gets
// a thread. So the first that is unfinished is always running, and as many as there are seats run at once.

// task is work in units.
type task interface {
	run(t *thread, first, end uint64) error
}

const (
	maxUnits = 1<<32 - 1

	seatTime  = 8 * time.Microsecond // the least work that is worth another thread
	chunkTime = 8 * time.Microsecond // and worth taking at once

	chunksPerSeat = 128 // of the smallest size, which leaves a thread about 16 to take
)

// job is one call on the device. Jobs are reused, so that a call allocates nothing.
type job struct {
	task     task
	seats    []seat
	minChunk uint64
	inOrder  bool
	helpers  atomic.Int32 // offers that are neither withdrawn nor done with
	bell     bell         // the caller's
	busy     atomic.Int64 // the time that all have spent
	stop     atomic.Bool
	failure  atomic.Pointer[error]

	_ [128]byte // the workers read what is above, and the caller writes what is below

	thread thread      // the caller's
	launch *launchTask // its own, or one that a kernel keeps
	own    launchTask
	copy   copyTask
}

// seat is one thread's share of a job.
type seat struct {
	units  atomic.Uint64 // the first in the low half, the end in the high one
	job    *job
	index  int
	worker *worker
	filled bool // the worker has been offered it
	_      [128 - 40]byte
}

// idle holds the jobs that are not in use. A sync.Pool would drop them without unmapping their stacks.
var idle struct {
	last atomic.Pointer[job] // all that one caller needs
	sync.Mutex
	jobs []*job
}

const maxIdleJobs = 64

func newJob() *job {
	if j := idle.last.Swap(nil); j != nil {
		return j
	}
	idle.Lock()
	defer idle.Unlock()
	if len(idle.jobs) == 0 {
		j := new(job)
		j.launch = &j.own
		return j
	}
	j := idle.jobs[len(idle.jobs)-1]
	idle.jobs = idle.jobs[:len(idle.jobs)-1]
	return j
}

func (j *job) free() {
	if j.stop.Load() {
		j.stop.Store(false)
		j.failure.Store(nil)
	}
	j.launch, j.own.repeatable = &j.own, false
	j.thread.trim()
	if j = idle.last.Swap(j); j == nil {
		return
	}
	idle.Lock()
	defer idle.Unlock()
	if len(idle.jobs) < maxIdleJobs {
		idle.jobs = append(idle.jobs, j)
	} else {
		j.thread.free()
	}
}

// do runs all the units of t, and returns the time that they took together. estimate is a guess at
// that, or 0.
func (j *job) do(d *Device, t task, units uint64, estimate time.Duration) (time.Duration, error) {
	team := d.workers[:1]
	if estimate == 0 || estimate >= 2*seatTime {
		team = d.team()
	}
	seats := min(uint64(len(team)), units)
	if j.minChunk = max(units/(seats*chunksPerSeat), 1); estimate > 0 {
		seats = min(seats, uint64(estimate/seatTime))
		j.minChunk = max(j.minChunk, units/uint64(1+estimate/chunkTime))
	}
	j.inOrder = false
	return j.share(team[:max(seats, 1)], t, units)
}

// doInOrder is do for units that may wait for each other. A thread takes so many at a time.
func (j *job) doInOrder(d *Device, t task, units, chunk uint64) (time.Duration, error) {
	j.minChunk, j.inOrder = chunk, true
	return j.share(d.workers[:min(uint64(len(d.workers)), units)], t, units)
}

// share runs the units on the calling thread and all the workers but the first.
func (j *job) share(workers []worker, t task, units uint64) (time.Duration, error) {
	s, p := workers[0].scheduler, &j.thread.permit
	p.serve(j)
	start := s.enter(p, &workers[0])
	if len(workers) == 1 {
		err := t.run(&j.thread, 0, units)
		s.leave(p)
		return Now() - start, err
	}
	j.task = t
	j.deal(workers, units)
	j.work(&j.thread, &j.seats[0])
	s.leave(p)
	j.dismiss()
	if err := j.failure.Load(); err != nil {
		return 0, *err
	}
	return time.Duration(j.busy.Swap(0)), nil
}

func (j *job) deal(workers []worker, units uint64) {
	if cap(j.seats) < len(workers) {
		j.seats = make([]seat, len(workers))
	}
	j.seats = j.seats[:len(workers)]
	j.busy.Store(0)
	for i := range j.seats {
		s, n := &j.seats[i], uint64(len(workers))
		s.job, s.index, s.worker, s.filled = j, i, &workers[i], i == 0
		first, end := units*uint64(i)/n, units*uint64(i+1)/n
		if j.inOrder {
			first, end = units*uint64(min(i, 1)), units
		}
		s.units.Store(first | end<<32)
	}
}

// recruit offers the empty seats to their workers, and reports whether some were not free.
func (j *job) recruit() (short bool) {
	for i := range j.seats {
		if s := &j.seats[i]; !s.filled {
			j.helpers.Add(1)
			if s.filled = s.worker.offer(s); !s.filled && j.inOrder {
				s.filled = true
				go j.standIn(s)
			} else if !s.filled {
				j.helpers.Add(-1)
				short = true
			}
		}
	}
	return short
}

// standIn takes the seat of a worker that is busy, perhaps until this very job is done.
func (j *job) standIn(s *seat) {
	spare := newJob()
	j.help(&spare.thread, s)
	spare.free()
	j.leave()
}

// help is work for any thread but the caller's. Unless the job needs every seat filled, it gives way to other jobs.
func (j *job) help(t *thread, own *seat) {
	w := own.worker
	if t.permit.serve(j); j.inOrder {
		w.scheduler.enter(&t.permit, w)
	} else if !w.scheduler.tryEnter(&t.permit, w, Now()) {
		return
	}
	t.origin = j.thread.origin
	j.work(t, own)
	t.trim()
	w.scheduler.leave(&t.permit)
}

// leave ends a helper's part.
func (j *job) leave() {
	if j.helpers.Add(-1) == 0 {
		j.bell.ring()
	}
}

func (j *job) dismiss() {
	for i := 1; i < len(j.seats); i++ {
		if s := &j.seats[i]; s.filled && s.worker.withdraw(s) {
			j.helpers.Add(-1)
		}
	}
	for j.helpers.Load() != 0 {
		j.bell.wait(j.seats[0].worker.spins, func() bool { return j.helpers.Load() == 0 })
	}
}

// work runs units, those of own first, until none are left or one has failed.
func (j *job) work(t *thread, own *seat) {
	short := own.index == 0 && j.recruit()
	start := Now()
	for i := 0; i < len(j.seats) && j.failure.Load() == nil; {
		first, end := j.take(&j.seats[(own.index+i)%len(j.seats)], i == 0 || j.inOrder)
		if first == end {
			i++
		} else if err := j.task.run(t, first, end); err != nil {
			j.fail(err)
		} else if short {
			short = j.recruit()
		}
	}
	j.busy.Add(int64(Now() - start))
}

// fail stops the other threads too: they may be waiting for what the failed one was to do.
func (j *job) fail(err error) {
	if j.failure.CompareAndSwap(nil, &err) {
		native.Interrupt(&j.stop)
	}
}

func (j *job) take(s *seat, front bool) (first, end uint64) {
	for {
		units := s.units.Load()
		first, end = units&maxUnits, units>>32
		count := min(j.minChunk, end-first)
		if !j.inOrder {
			count = max(count, (end-first)/4)
		}
		switch {
		case count == 0:
			return 0, 0
		case front && s.units.CompareAndSwap(units, units+count):
			return first, first + count
		case !front && s.units.CompareAndSwap(units, units-count<<32):
			return end - count, end
		}
	}
}
