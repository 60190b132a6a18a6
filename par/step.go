package par

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/routine"
)

// worker is one of the goroutines of a step.
type worker struct {
	*routine.Thread // nil where there is no back end
	index           int
}

// step is tasks that may run at once. Its goroutines hold slots of the device, so they keep to the process's
// limit on threads. They give those up only between tasks, so a task may wait for an earlier one.
type step struct {
	ctx context.Context
	*processor
	n       int64
	task    func(w worker, i int)
	next    atomic.Int64
	skipped atomic.Bool
	seats   []seat // the caller has the first
	helpers sync.WaitGroup
}

type seat struct {
	cpu.Lease
	isTaken atomic.Bool
}

// each runs the tasks below n on at most so many threads. They are begun in order, and each that begins ends.
func (j *job) each(n, threads int, task func(w worker, i int)) {
	if j.err != nil || n == 0 {
		return
	}
	s := &step{ctx: j.ctx, processor: j.processor, n: int64(n), task: task, seats: make([]seat, min(threads, j.threads, n))}
	j.err = s.lead()
	if s.helpers.Wait(); j.err == nil && s.skipped.Load() {
		j.err = j.ctx.Err()
	}
}

// lead is the caller's part. It takes turns with other calls and kernels, and hires helpers while slots are free.
func (s *step) lead() error {
	own := &s.seats[0]
	s.device.Lease(s.ctx, &own.Lease)
	defer own.End()
	return s.work(0, func() bool {
		if own.IsWanted() {
			own.End()
			s.device.Lease(s.ctx, &own.Lease)
		}
		s.hire()
		return true
	})
}

func (s *step) hire() {
	for index := 1; index < len(s.seats) && s.next.Load()+1 < s.n; index++ {
		own := &s.seats[index]
		if own.isTaken.Load() {
			continue
		}
		if !s.device.TryLease(&own.Lease) {
			return
		}
		own.isTaken.Store(true)
		s.helpers.Go(func() {
			defer own.isTaken.Store(false)
			defer own.End()
			_ = s.work(index, func() bool { return !own.IsWanted() }) // the others do what one cannot
		})
	}
}

// work runs tasks while there are any and it may go on.
func (s *step) work(index int, mayGoOn func() bool) (err error) {
	w := worker{index: index}
	if s.target != nil {
		if w.Thread, err = routine.NewThread(); err != nil {
			return err
		}
		defer w.Free()
	}
	for s.next.Load() < s.n && mayGoOn() {
		if s.ctx.Err() != nil {
			s.skipped.Store(true)
			break
		}
		if i := s.next.Add(1) - 1; i < s.n {
			s.task(w, int(i))
		}
	}
	return nil
}
