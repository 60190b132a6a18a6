package cl

// Then returns an event that ends when f has returned, and fails if f does. F is called on a goroutine of
// its own when e has ended, with e's error. Unlike a user event, this one outlasts the closing of its
// queue, so Close waits for the commands that wait for it.
func (e *Event) Then(f func(error) error) *Event {
	next := UserEvent{&Event{queue: e.queue, kind: CommandUser}}
	e.Notify(Complete, func(err error) {
		if err = f(err); err != nil {
			next.Fail(err)
		} else {
			next.Complete()
		}
	})
	return next.Event
}
