package cl

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/driver"
)

// hearings ticks when the program is given a failure. Its value is the epoch, by which commands
// that were enqueued in ignorance of a failure are told from those that came later.
var hearings atomic.Uint64

// failure is something that went wrong, shared by all the commands that fail because of it.
type failure struct {
	passed  error // what those commands say
	heardAt atomic.Uint64
	owned   atomic.Bool // it was heard by a wait for one of those commands, not only by Finish
}

// unheard is the heardAt of a failure that the program has not been given.
const unheard = ^uint64(0)

func newFailure(passed error) *failure {
	f := &failure{passed: passed}
	f.heardAt.Store(unheard)
	return f
}

func (f *failure) heard() bool { return f.heardAt.Load() != unheard }

// outcome is how a command ended.
type outcome struct {
	err       error
	cause     *failure
	refused   bool // it was wrong as it was given
	inherited bool // it needed something that had failed
}

var success outcome

// refusal is the outcome of a command that this package or the driver would not take.
func (e *Event) refusal(err error) *outcome {
	err = e.named(err)
	return &outcome{err: err, cause: newFailure(err), refused: true}
}

// named returns err with the command's name in front, unless it has that.
func (e *Event) named(err error) error {
	if w, ok := errors.AsType[worded](err); ok {
		return w.error
	} else if _, ok := errors.AsType[*ArgError](err); ok {
		return err
	}
	return fmt.Errorf("%s: %w", e.describe(), err)
}

// breakdown is the outcome of a command that failed in the driver.
func breakdown(err error) *outcome {
	reason := err
	if coded, ok := err.(*driver.Error); ok { //nolint:errorlint // only the outermost code is replaced
		reason = coded.Reason
	}
	return &outcome{err: err, cause: newFailure(driver.Errorf(driver.ExecStatusErrorForEventsInWaitList, "an earlier command failed: %w", reason))}
}

// heardOutcome is a failure that the program knows of from the start.
func heardOutcome(err, passed error) *outcome {
	f := &failure{passed: passed}
	f.owned.Store(true)
	return &outcome{err: err, cause: f}
}

// taint is bytes that do not hold what a failed command should have put there.
//
// If it never ran they hold their old data, so the taint lasts only until a command that it reached
// has told the program. If it stopped halfway they are torn, and stay so until they are overwritten.
type taint struct {
	bytes  extents
	cause  *failure
	torn   bool
	serial uint64 // of that command
	until  uint64 // the epoch from which on it is void
}

// reaches reports whether the taint fails e, which has the use u.
func (t *taint) reaches(e *Event, u *use) bool {
	// To write over a failure that nobody has heard of would hide it from the end of the sequence.
	matters := u.access&reads != 0 || u.access&writes != 0 && !t.torn && e.epoch < t.cause.heardAt.Load()
	return matters && e.epoch < t.until && t.near(u) && len(t.bytes.Within(u.bytes())) > 0
}

func (t *taint) near(u *use) bool {
	return u.bounds.Overlaps(extent{Lo: t.bytes[0].Lo, Hi: t.bytes[len(t.bytes)-1].Hi})
}

func (u *use) nearTaint() bool {
	return slices.ContainsFunc(u.taints, func(t *taint) bool { return t.near(u) })
}

// namedFailure returns e's outcome if an event that it names has failed.
func (e *Event) namedFailure() *outcome {
	for _, before := range e.after {
		if o := before.result.Load(); o != nil && o.err != nil {
			return &outcome{err: o.cause.passed, cause: o.cause, inherited: true}
		}
	}
	return nil
}

// dataFailure returns e's outcome if a taint reaches it.
func (e *Event) dataFailure() *outcome {
	for i := range e.uses {
		u := &e.uses[i]
		for _, t := range u.taints {
			if e.upkeep || !t.reaches(e, u) {
				continue
			}
			err := t.cause.passed
			if t.torn {
				err = fmt.Errorf("%s reads memory that was left half-written, and that nothing is known to have overwritten since: %w", e.describe(), err)
			}
			return &outcome{err: err, cause: t.cause, inherited: true}
		}
	}
	return nil
}

// recordEffects notes what has become of the memory of a command that has ended.
func (e *Event) recordEffects() {
	o := e.result.Load()
	if o.err == nil {
		for i := range e.uses {
			if u := &e.uses[i]; u.access&writes != 0 && u.nearTaint() {
				e.mend(u)
			}
		}
	} else {
		e.spoil(o)
	}
	for i := range e.uses {
		if a := e.uses[i].allocation; len(a.taints) > 0 && len(a.users) == 0 {
			a.taints = slices.DeleteFunc(a.taints, func(t *taint) bool { return t.until != unheard })
		}
	}
}

// mend takes the taints off what a successful command has written.
func (e *Event) mend(u *use) {
	replaced := e.replaced(u)
	u.erase(func(t *taint) extents {
		switch {
		case e.zeros: // which only stand for what it held all along
			return nil
		case !t.torn && t.cause.owned.Load() && u.param >= 0: // a second try, by a program that knows
			return u.bytes()
		}
		return replaced
	})
}

// erase takes from each taint the bytes that part returns.
func (a *allocation) erase(part func(*taint) extents) {
	a.taints = slices.DeleteFunc(a.taints, func(t *taint) bool {
		t.bytes = t.bytes.Minus(part(t))
		return len(t.bytes) == 0
	})
}

// spoil taints what a failed command would have written.
func (e *Event) spoil(o *outcome) {
	for i := range e.uses {
		u := &e.uses[i]
		u.met = o.inherited && slices.ContainsFunc(u.taints, func(t *taint) bool { return t.reaches(e, u) })
	}
	for i := range e.uses {
		u := &e.uses[i]
		if u.access&writes == 0 {
			continue
		}
		torn := e.began && u.access&nominal == 0 || e.upkeep
		fresh := &taint{bytes: u.bytes(), cause: o.cause, torn: torn, serial: e.serial, until: unheard}
		// It outlasts the older ones, so a long chain of failures leaves one. That of a refusal may
		// not, and takes their place only to keep the list short.
		const many = 64
		replaces := !o.refused || len(u.taints) >= many
		u.erase(func(t *taint) extents {
			if replaces && t.torn == torn && t.serial != e.serial {
				return fresh.bytes
			}
			return nil
		})
		u.taints = append(u.taints, fresh)
	}
	if e.heardAt != 0 {
		e.lift(o)
	}
}

// hear notes that a wait for e is about to return its failure.
func (e *Event) hear(o *outcome) {
	g := e.queue.graph
	g.mu.Lock()
	defer g.unlock()
	if e.heardAt != 0 {
		return
	}
	e.heardAt = hearings.Add(1)
	o.cause.heardAt.CompareAndSwap(unheard, e.heardAt)
	o.cause.owned.Store(true)
	if e.stage == retired {
		e.lift(o)
	}
}

// lift voids, for the commands to come, the taints that e's failure has told the program of: those
// that reached it, or its own if it was refused.
func (e *Event) lift(o *outcome) {
	for i := range e.uses {
		u := &e.uses[i]
		var lifted []*taint
		u.erase(func(t *taint) extents {
			told := u.met && t.serial <= e.serial || o.refused && t.serial == e.serial
			if !told || t.torn || t.until != unheard {
				return nil
			}
			part := *t
			if part.bytes, part.until = t.bytes.Within(u.bytes()), e.heardAt; len(part.bytes) > 0 && len(u.users) > 0 {
				lifted = append(lifted, &part)
			}
			return part.bytes
		})
		u.taints = append(lifted, u.taints...)
	}
}

// noteFailure keeps a command's failure for Finish.
func (q *Queue) noteFailure(o *outcome) {
	const limit = 64 // later ones remain with their events and their memory only
	q.failures = slices.DeleteFunc(q.failures, func(old *outcome) bool { return old.cause.heard() })
	known := slices.ContainsFunc(q.failures, func(old *outcome) bool { return old.cause == o.cause })
	if !known && !o.cause.heard() && len(q.failures) < limit {
		q.failures = append(q.failures, o)
	}
}

// unheardFailures returns the queue's failures that the program has not been given, and counts them as given.
func (q *Queue) unheardFailures() error {
	q.graph.mu.Lock()
	defer q.graph.unlock()
	var errs []error
	for _, o := range q.failures {
		if o.cause.heardAt.CompareAndSwap(unheard, hearings.Add(1)) {
			errs = append(errs, o.err)
		}
	}
	q.failures = nil
	return errors.Join(errs...)
}
