package cpu

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clove-cl/clove/internal/native"
)

// A device has a slot for each thread that may run at once, and a thread holds one while it works on a
// job. Each worker has its own to try, and so has a caller, so without contention they share no cache line.
//
// A caller that finds none free waits, and takes one from a thread that has held it for a quantum. That
// thread is suspended in the middle of its machine code, and waits in its turn. So even endless kernels
// keep to the limit and hold nobody up. Newcomers go first, as most jobs are short.

const (
	quantum = 4 * time.Millisecond
	// maxDoublings is how often the quantum doubles as the suspended pile up, each with its thread and its stack.
	maxDoublings = 3
	// patience is the quantum of a thread that cannot be suspended, and so runs on beyond the limit.
	// No copy takes as long, nor does a kernel without loops, but another may be waiting for the waiter.
	patience = 250 * time.Millisecond
	tick     = quantum / 2
	// ticksPerTurn is how long after its last turn a suspended thread goes ahead of the newcomers, which may never stop coming.
	ticksPerTurn = 4
)

// scheduler deals out the slots of a device and of its parts.
type scheduler struct {
	workers []worker     // each with a slot; all that a limit can allow
	follows bool         // the limit is GOMAXPROCS
	limit   atomic.Int32 // the slots in use
	waiters atomic.Int32
	_       [128]byte

	lock      sync.Mutex
	newcomers []*permit // the oldest first
	suspended []*permit // likewise
	ticks     int       // since the suspended last had a slot
	ticking   bool
}

// slot holds its thread's permit, or nil.
type slot = atomic.Pointer[permit]

// permit is a thread as the scheduler sees it.
type permit struct {
	slot  atomic.Pointer[slot] // whoever takes it from here empties it
	since atomic.Int64
	stack atomic.Pointer[native.Thread] // or nil
	stop  atomic.Pointer[atomic.Bool]   // of its job, or of the last

	// The scheduler's lock guards the rest.
	granted chan struct{}  // ends a newcomer's wait
	paused  *native.Thread // or nil
	resumed bool           // it has its slot from among the suspended
}

// serve notes the job that the thread is about to work on.
func (p *permit) serve(j *job) {
	if p.stop.Load() != &j.stop {
		p.stop.Store(&j.stop)
	}
}

// current returns the workers that the limit allows now.
func (s *scheduler) current() []worker {
	if s.follows {
		if limit := int32(min(runtime.GOMAXPROCS(0), len(s.workers))); limit != s.limit.Load() {
			s.limit.Store(limit)
		}
	}
	return s.workers[:s.limit.Load()]
}

// hasRoomFor reports whether w may run, as far as can be told without taking its slot.
func (s *scheduler) hasRoomFor(w *worker) bool {
	return w.index < int(s.limit.Load()) && s.waiters.Load() == 0 && w.slot.Load() == nil
}

// tryEnter takes w's slot for p, if that is free.
func (s *scheduler) tryEnter(p *permit, w *worker, now time.Duration) bool {
	if !s.hasRoomFor(w) || !w.slot.CompareAndSwap(nil, p) {
		return false
	}
	p.since.Store(int64(now))
	p.slot.Store(&w.slot)
	return true
}

// enter takes a slot, w's if it can, and returns the time then. A job that is stopped may get none.
func (s *scheduler) enter(p *permit, w *worker) time.Duration {
	if now := Now(); s.tryEnter(p, w, now) {
		return now
	}
	s.lock.Lock()
	if p.granted == nil {
		p.granted = make(chan struct{}, 1)
	}
	s.newcomers = append(s.newcomers, p)
	s.waiters.Add(1)
	s.dispatch()
	s.preempt()
	s.lock.Unlock()
	<-p.granted
	return Now()
}

// leave ends enter, or a tryEnter that succeeded.
func (s *scheduler) leave(p *permit) {
	if p.vacate() && s.waiters.Load() == 0 {
		return
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	if i := slices.Index(s.suspended, p); i >= 0 {
		s.dequeue(&s.suspended, i, nil)
	}
	p.vacate() // it may have got one back meanwhile
	s.dispatch()
}

func (p *permit) vacate() bool {
	held := p.slot.Swap(nil)
	if held != nil {
		held.Store(nil)
	}
	return held != nil
}

// dispatch gives the free slots to those who wait.
func (s *scheduler) dispatch() {
	workers := s.current()
	for i := 0; i < len(workers) && s.waiters.Load() > 0; i++ {
		queue := &s.newcomers
		if len(s.suspended) > 0 && (s.ticks >= ticksPerTurn || len(s.newcomers) == 0) {
			queue = &s.suspended
		}
		if free := &workers[i].slot; free.Load() == nil && free.CompareAndSwap(nil, (*queue)[0]) {
			s.dequeue(queue, 0, free)
		}
	}
}

// dequeue lets a waiter go on, with a slot or with nil.
func (s *scheduler) dequeue(queue *[]*permit, i int, granted *slot) {
	p := (*queue)[i]
	*queue = slices.Delete(*queue, i, i+1)
	s.waiters.Add(-1)
	if p.paused != nil {
		p.paused.Resume()
		p.paused = nil
	}
	p.since.Store(int64(Now()))
	p.slot.Store(granted)
	if p.resumed = queue == &s.suspended; p.resumed {
		s.ticks = 0
	} else {
		p.granted <- struct{}{}
	}
}

// preempt takes a slot for each waiter from the threads whose time is up, and looks again after a tick.
func (s *scheduler) preempt() {
	wanted, now := int(s.waiters.Load()), Now()
	if wanted == 0 {
		return
	}
	if len(s.suspended) == 0 {
		s.ticks = 0
	}
	allowed := quantum << min(len(s.suspended)/int(s.limit.Load()), maxDoublings)
	for i := len(s.workers) - 1; i >= 0 && wanted > 0; i-- {
		held := &s.workers[i].slot
		if p := held.Load(); p != nil && p.isOverdue(now, allowed) && p.slot.CompareAndSwap(held, nil) {
			if p.suspend(); p.resumed {
				p.resumed, s.ticks = false, 0
			}
			s.suspended = append(s.suspended, p)
			s.waiters.Add(1)
			held.Store(nil)
			wanted--
		}
	}
	if s.dispatch(); !s.ticking {
		s.ticking = true
		time.AfterFunc(tick, s.onTick)
	}
}

func (p *permit) isOverdue(now, allowed time.Duration) bool {
	held, stack := now-time.Duration(p.since.Load()), p.stack.Load()
	return held >= patience || held >= allowed && stack != nil && stack.MaySuspend()
}

func (p *permit) suspend() {
	if p.paused == nil {
		p.paused = p.stack.Load()
	}
	if p.paused != nil {
		p.paused.Suspend()
	}
}

func (s *scheduler) onTick() {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, queue := range [...]*[]*permit{&s.newcomers, &s.suspended} {
		for i := len(*queue) - 1; i >= 0; i-- {
			if stop := (*queue)[i].stop.Load(); stop != nil && stop.Load() { // it has only to leave
				s.dequeue(queue, i, nil)
			}
		}
	}
	for _, p := range s.suspended {
		p.suspend()
	}
	s.ticks++
	s.ticking = false
	s.preempt()
}

// running counts the slots that are held.
func (s *scheduler) running() (count int) {
	for i := range s.workers {
		if s.workers[i].slot.Load() != nil {
			count++
		}
	}
	return count
}
