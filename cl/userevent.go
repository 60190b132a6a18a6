package cl

import "fmt"

// UserEvent is an event that the program ends, so that commands can wait for the host.
type UserEvent struct {
	*Event
}

// NewUserEvent returns an event that stays open until it is completed or failed, or the queue closes.
func (q *Queue) NewUserEvent() UserEvent {
	u := UserEvent{&Event{queue: q, kind: CommandUser}}
	q.graph.mu.Lock()
	q.userEvents[u.Event] = struct{}{}
	q.graph.unlock()
	if q.closing.Load() {
		u.Fail(fmt.Errorf("user event: the queue is %w", ErrClosed))
	}
	return u
}

// Complete lets the commands that wait for the event go on. Only the first Complete or Fail counts.
func (u UserEvent) Complete() { u.end(&success) }

// Fail fails the event with err, and so the commands that wait for it.
func (u UserEvent) Fail(err error) {
	if err == nil {
		err = ErrDependencyFailure
	}
	u.end(&outcome{err: err, cause: newFailure(err)})
}

func (e *Event) end(o *outcome) {
	e.queue.graph.mu.Lock()
	defer e.queue.graph.unlock()
	e.publish(o)
	delete(e.queue.userEvents, e)
}

// bridge returns a user event of q that ends as e does, which belongs to another context.
func (q *Queue) bridge(e *Event) *Event {
	u := q.NewUserEvent()
	e.notify(Complete, func(o *outcome) { go u.end(o) })
	return u.Event
}

// refuseUserEvents fails the queue's open user events, and those to come.
func (q *Queue) refuseUserEvents() {
	q.closing.Store(true)
	q.graph.mu.Lock()
	defer q.graph.unlock()
	for e := range q.userEvents {
		err := fmt.Errorf("the queue of an open user event was %w", ErrClosed)
		e.publish(&outcome{err: err, cause: newFailure(err)})
	}
	clear(q.userEvents)
}
