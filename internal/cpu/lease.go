package cpu

import (
	"context"
	"sync/atomic"
	"time"
)

// A Lease is a slot for a goroutine that does its own work, in short tasks. Nothing suspends it, so
// between two it must ask whether it [Lease.IsWanted].
type Lease struct {
	permit    permit
	scheduler *scheduler
}

// TryLease takes a slot for l, if one is free.
func (d *Device) TryLease(l *Lease) bool {
	l.scheduler = d.scheduler
	workers, now := d.team(), Now()
	for i := range workers {
		if d.scheduler.tryEnter(&l.permit, &workers[i], now) {
			return true
		}
	}
	return false
}

// Lease waits for a slot, or until ctx has ended. Either way [Lease.End] must follow.
func (d *Device) Lease(ctx context.Context, l *Lease) {
	if d.TryLease(l) {
		return
	}
	stop := new(atomic.Bool)
	l.permit.stop.Store(stop)
	defer context.AfterFunc(ctx, func() { stop.Store(true) })()
	d.scheduler.enter(&l.permit, &d.workers[0])
}

// IsWanted reports whether l has had its turn, and another thread waits for one.
func (l *Lease) IsWanted() bool {
	return l.scheduler.waiters.Load() > 0 && Now()-time.Duration(l.permit.since.Load()) >= quantum
}

// End gives the slot back.
func (l *Lease) End() { l.scheduler.leave(&l.permit) }
