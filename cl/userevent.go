package cl

import (
	"fmt"
	"slices"

	"github.com/clove-cl/clove/internal/driver"
)

// UserEvent is an event that the program ends, so that commands can wait for the host.
type UserEvent struct {
	*Event
}

// NewUserEvent returns an event that stays open until it is completed or failed, or the queue closes.
func (q *Queue) NewUserEvent() UserEvent {
	e := &Event{queue: q, kind: CommandUser}
	e.gates = []*Event{e}
	_, err := holding(q.res, func() (driver.UserEvent, error) {
		drv, err := q.context.drv.CreateUserEvent()
		if err == nil {
			q.keep(e, drv)
			q.mu.Lock()
			defer q.mu.Unlock()
			q.userEvents[e] = struct{}{}
		}
		return drv, err
	})
	if err != nil {
		e.result.Store(&outcome{err: fmt.Errorf("user event: %w", err)})
	}
	return UserEvent{e}
}

// Complete lets the commands that wait for the event go on. Only the first Complete or Fail counts.
func (u UserEvent) Complete() { u.end(nil) }

// Fail fails the event with err, and so the commands that wait for it.
func (u UserEvent) Fail(err error) {
	if err == nil {
		err = ErrDependencyFailure
	}
	u.end(err)
}

func (e *Event) end(err error) {
	result, status := &success, int32(driver.Complete)
	if err != nil {
		result, status = &outcome{err: err}, int32(driver.ExecStatusErrorForEventsInWaitList)
	}
	if !e.result.CompareAndSwap(nil, result) || e.batch.res.hold() != nil {
		return
	}
	defer e.batch.res.release()
	if err != nil {
		e.queue.context.gateFailed.Store(true)
	}
	_ = e.drv.(driver.UserEvent).SetStatus(status) // fails only for a second call or a bad status
	e.queue.mu.Lock()
	defer e.queue.mu.Unlock()
	delete(e.queue.userEvents, e)
}

// A driver knows at most that a user event failed, not why, and some run its dependents regardless.
// So an event lists its gates: the user events that it waits for, however indirectly. The commands
// of an in-order queue share one growing list, and lists are searched only once a gate has failed.

// failedGate returns the failure of one of e's gates, or nil.
func (e *Event) failedGate() *outcome {
	if !e.queue.context.gateFailed.Load() {
		return nil
	}
	for _, gate := range e.gates {
		if o := gate.result.Load(); o != nil && o.err != nil {
			return o
		}
	}
	return nil
}

// withGates appends to a list the gates that it lacks and that have not completed.
func withGates(list, gates []*Event) []*Event {
	var listed map[*Event]bool
	if len(gates) > 1 { // one too many does no harm
		listed = map[*Event]bool{}
		for _, gate := range list {
			listed[gate] = true
		}
	}
	for _, gate := range gates {
		if gate.result.Load() != &success && !listed[gate] {
			list = append(list, gate)
		}
	}
	return list
}

// chainGates gives a command of an in-order queue the gates of those before it. The caller has q.mu.
func (q *Queue) chainGates(e *Event) {
	for len(q.gates) > 0 && q.gates[0].result.Load() == &success {
		q.gates = q.gates[1:]
	}
	if q.context.gateFailed.Load() {
		q.gates = slices.DeleteFunc(slices.Clone(q.gates), func(gate *Event) bool {
			o := gate.result.Load()
			return o != nil && o.reported.Load()
		})
	}
	q.gates = withGates(q.gates, e.gates)
	e.gates = q.gates
}
