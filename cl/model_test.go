package cl_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/clove-cl/clove/cl"
)

// The model test. Actors, each a goroutine with buffers of its own, share queues and one input. Each
// gives random commands, some of them wrong, failing or cancelled, and keeps a log. Afterwards the
// log is replayed on plain slices, element by element, knowing only which commands succeeded.

var modelRuns = flag.Int("model", 40, "how many seeds the model test runs on each device")

const (
	modelBuffers = 3
	modelBlocks  = 3 // in a buffer; a kernel's slice starts at one
)

type world struct {
	queues []*cl.Queue
	block  int               // in elements
	input  *cl.Buffer[int32] // holds 1, 2, 3 and so on
}

// step is a command, or the moment at which a wait returned the failure of one.
type step struct {
	what          string
	event         *cl.Event // or else err is final
	err           error
	after         []*step
	reads, writes []int                 // elements, counted through all the actor's buffers
	values        func([]int32) []int32 // to be written, given those read
	got           []int32               // by a read
	doomed        bool                  // it must fail
	tears         bool                  // and write rubbish if it runs
	cancelled     bool                  // a wait was given up while it may have been unfinished
	told          *step
}

type actor struct {
	*world
	*rand.Rand
	careful bool // it does nothing wrong, so it must see no failure
	buffers []*cl.Buffer[int32]
	gates   []*step
	log     []*step
}

// part is a slice of a buffer, on some queue.
type part struct {
	*cl.Buffer[int32]
	elements []int
}

func (a *actor) queue() *cl.Queue { return a.queues[a.IntN(len(a.queues))] }

// part picks n elements that start at a multiple of align, in a buffer other than not's.
func (a *actor) part(n, align int, not ...int) part {
	size, i := modelBlocks*a.block, a.IntN(modelBuffers)
	if len(not) > 0 && not[0]/size == i {
		i = (i + 1) % modelBuffers
	}
	lo := a.IntN((size-n)/align+1) * align
	p := part{Buffer: a.buffers[i].Slice(lo, lo+n).On(a.queue())}
	for j := range n {
		p.elements = append(p.elements, i*size+lo+j)
	}
	return p
}

func (a *actor) numbers(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = a.Int32N(1000) + 1
	}
	return numbers
}

func constant(values []int32) func([]int32) []int32 {
	values = slices.Clone(values)
	return func([]int32) []int32 { return values }
}

func plus(by int32) func([]int32) []int32 {
	return func(values []int32) []int32 {
		for i := range values {
			values[i] += by
		}
		return values
	}
}

// command gives a random command.
func (a *actor) command() {
	s := &step{}
	var after []*cl.Event
	if before := a.earlier(); before != nil && a.IntN(4) == 0 {
		s.after, after = append(s.after, before), append(after, before.event)
	}
	if a.IntN(6) == 0 {
		gate := &step{what: "gate", event: a.queue().NewUserEvent().Event}
		a.gates, s.after, after = append(a.gates, gate), append(s.after, gate), append(after, gate.event)
	}
	n := []int{1 + a.IntN(a.block), a.block, modelBlocks * a.block}[a.IntN(3)]
	q, items := a.queue(), cl.Range(n).After(after...)
	kinds := []string{"write", "fill", "copy", "read", "read", "columns", "map", "add", "add input", "add in place"}
	if !a.careful {
		if kinds = append(kinds, "wrong write", "wrong launch"); isBuiltin(q) {
			kinds = append(kinds, "crash", "linger")
		}
	}
	s.what = kinds[a.IntN(len(kinds))]
	p, aligned := a.part(n, 1), a.part(n, a.block)
	switch s.what {
	case "write":
		data := a.numbers(n)
		s.writes, s.values, s.event = p.elements, constant(data), p.Write(data, after...)
		clear(data)
	case "fill":
		value := a.numbers(1)
		s.writes, s.values, s.event = p.elements, constant(slices.Repeat(value, n)), p.Fill(value[0], after...)
	case "copy":
		to := a.part(n, 1, p.elements...)
		s.reads, s.writes, s.values, s.event = p.elements, to.elements, plus(0), p.CopyTo(to.Buffer, after...)
	case "read":
		s.got = make([]int32, n)
		s.reads, s.event = p.elements, p.Read(s.got, after...)
	case "columns":
		p = a.part(a.block, 1)
		rows := a.block / 4
		for y := range rows {
			s.writes = append(s.writes, p.elements[4*y+1:4*y+3]...)
		}
		data := a.numbers(2 * rows)
		s.values, s.event = constant(data), p.Region(4, rows).Cols(1, 3).Write(cl.ViewOf(data, 2, rows), after...)
		clear(data)
	case "map":
		a.openGates()
		s.reads, s.writes, s.values = p.elements, p.elements, plus(1)
		s.err = p.Map(ctx, cl.MapRead|cl.MapWrite, func(data []int32) { s.got = slices.Clone(data); plus(1)(data) }, after...)
	case "add":
		from := a.part(n, a.block, aligned.elements...)
		s.reads, s.writes, s.values = from.elements, aligned.elements, plus(2)
		s.event = kernel(q, "add").Launch(items, from.Buffer, aligned.Buffer, 2)
	case "add input":
		s.writes, s.values = aligned.elements, constant(plus(4)(sequence[int32](n)))
		s.event = kernel(q, "add").Launch(items, a.input, aligned.Buffer, 3)
	case "add in place":
		s.reads, s.writes, s.values = aligned.elements, aligned.elements, plus(4)
		s.event = kernel(q, "add").Launch(items, aligned.Buffer, aligned.Buffer, 4)
	case "wrong write":
		s.writes, s.doomed, s.event = p.elements, true, p.Write(nil, after...)
	case "wrong launch":
		s.writes, s.doomed, s.event = aligned.elements, true, kernel(q, "add").Launch(items, a.input, aligned.Buffer, "wrong")
	case "crash":
		s.writes, s.doomed, s.tears, s.event = aligned.elements, true, true, kernel(q, "crash").Launch(items, a.input, aligned.Buffer, nil)
	case "linger":
		s.writes, s.doomed, s.event = aligned.elements, true, kernel(q, "linger").Launch(items, a.input, aligned.Buffer)
	}
	a.log = append(a.log, s)
	switch {
	case s.event == nil && s.err != nil:
		a.log = append(a.log, &step{told: s})
	case s.what == "linger":
		a.giveUp(s)
	}
}

// earlier returns a recent command with an event, or nil.
func (a *actor) earlier() *step {
	if n := len(a.log); n > 0 {
		if s := a.log[n-1-a.IntN(min(n, 4))]; s.event != nil {
			return s
		}
	}
	return nil
}

func (a *actor) openGates() {
	for _, gate := range a.gates {
		if u := (cl.UserEvent{Event: gate.event}); a.careful || a.IntN(3) > 0 {
			u.Complete()
		} else {
			gate.err = errors.New("a gate failed")
			u.Fail(gate.err)
		}
	}
	a.gates = nil
}

func (a *actor) wait(ctx context.Context, s *step) {
	if s.event.Wait(ctx) != nil {
		a.log = append(a.log, &step{told: s})
	}
}

func (a *actor) giveUp(s *step) {
	for _, before := range a.log[:slices.Index(a.log, s)+1] {
		if before.event != nil && must(before.event.Info()).Status > cl.Complete {
			before.cancelled = true
		}
	}
	brief, cancel := context.WithTimeout(ctx, time.Duration(a.IntN(500))*time.Microsecond)
	defer cancel()
	a.wait(brief, s)
}

func (a *actor) act(steps int) {
	for range steps {
		a.command()
		switch s, choice := a.earlier(), a.IntN(8); {
		case choice == 0:
			a.openGates()
		case choice <= 2 && s != nil:
			a.openGates()
			a.wait([]context.Context{ctx, forever}[choice-1], s)
		case choice == 3 && s != nil && !a.careful:
			a.giveUp(s)
		}
	}
	a.openGates()
	for _, s := range a.log {
		if s.event != nil {
			s.err = s.event.Wait(ctx)
		}
	}
}

// forever could end, which takes waits another way, but never does.
var forever, _ = context.WithCancel(ctx) //nolint:govet // as above

// cell is the model of an element.
type cell struct {
	value   int32
	owed    *step // a failed write that the actor has not been told of through this element
	torn    bool
	suspect bool // a write has failed since the last that succeeded
}

// replay returns an error for a wrong result or a lost failure, and the commands that failed for no
// reason of the actor's own.
func (a *actor) replay() (unexplained []*step, err error) {
	cells := make([]cell, modelBuffers*modelBlocks*a.block)
	for at, s := range a.log {
		if s.told != nil {
			for _, i := range slices.Concat(s.told.reads, s.told.writes) {
				if slices.Index(a.log, cells[i].owed) <= slices.Index(a.log, s.told) {
					cells[i].owed = nil
				}
			}
			continue
		}
		mustFail := s.doomed || slices.ContainsFunc(s.after, func(before *step) bool { return before.err != nil }) ||
			slices.ContainsFunc(s.reads, func(i int) bool { return cells[i].owed != nil || cells[i].torn })
		mayFail := mustFail || s.cancelled || slices.ContainsFunc(slices.Concat(s.reads, s.writes), func(i int) bool { return cells[i].suspect })
		if s.err != nil {
			if !mayFail {
				unexplained = append(unexplained, s)
			}
			ran := s.tears && errors.Is(s.err, cl.ErrFault) && !errors.Is(s.err, cl.ErrDependencyFailure)
			for _, i := range s.writes {
				cells[i].owed, cells[i].suspect, cells[i].torn = s, true, cells[i].torn || ran
			}
			continue
		}
		var read []int32
		for _, i := range s.reads {
			read = append(read, cells[i].value)
		}
		if mustFail {
			return nil, fmt.Errorf("step %d, %s, did not fail", at, s.what)
		} else if s.got != nil && !slices.Equal(s.got, read) {
			return nil, fmt.Errorf("step %d, %s, gave %v, want %v", at, s.what, s.got, read)
		} else if s.writes != nil {
			for j, value := range s.values(read) {
				cells[s.writes[j]] = cell{value: value}
			}
		}
	}
	return unexplained, nil
}

func (a *actor) String() string {
	var text strings.Builder
	ends := func(elements []int) []int {
		if len(elements) == 0 {
			return nil
		}
		return []int{elements[0], elements[len(elements)-1]}
	}
	for i, s := range a.log {
		if s.told != nil {
			fmt.Fprintf(&text, "%d: told of %d\n", i, slices.Index(a.log, s.told))
		} else {
			fmt.Fprintf(&text, "%d: %s, reads %v, writes %v, after %d: %v\n", i, s.what, ends(s.reads), ends(s.writes), len(s.after), s.err)
		}
	}
	return text.String()
}

// play runs some actors, of which the first are careful, and returns those that met a failure that
// was not their own. Its error is from setting them up.
func play(t *testing.T, d *cl.Device, block int, seed uint64, actors, careful, steps int) (wronged []*actor, err error) {
	w := &world{block: block}
	for _, properties := range []cl.QueueProperties{0, 0, d.Info().QueueProperties & cl.OutOfOrder} {
		q, err := shared(d).NewQueue(d, properties)
		if err != nil {
			return nil, err
		}
		defer q.Close() // its failures have all been heard, but for a release
		w.queues = append(w.queues, q)
	}
	if w.input, err = cl.BufferOf(w.queues[0], sequence[int32](modelBlocks*block + 1)[1:]); err != nil {
		return nil, err
	}
	var all []*actor
	for i := range actors {
		a := &actor{world: w, Rand: rand.New(rand.NewPCG(seed, uint64(i))), careful: i < careful}
		for range modelBuffers {
			b, err := cl.NewBuffer[int32](a.queue(), modelBlocks*block)
			if err != nil {
				return nil, err
			}
			a.buffers = append(a.buffers, b)
		}
		all = append(all, a)
	}
	var acting sync.WaitGroup
	for _, a := range all {
		acting.Go(func() { a.act(steps) })
	}
	acting.Wait()
	for i, a := range all {
		if unexplained, err := a.replay(); err != nil {
			t.Fatalf("seed %d, actor %d: %v\n%v", seed, i, err, a)
		} else if unexplained != nil {
			wronged = append(wronged, a)
		}
	}
	return wronged, nil
}

func TestAgainstModel(t *testing.T) {
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		check(t, kernel(q, "add").Err())
		for seed := range uint64(*modelRuns) {
			wronged, err := play(t, q.Device(), q.Device().Info().BufferAlignment/4, seed, 5, 2, 60)
			if check(t, err); wronged != nil {
				t.Fatalf("seed %d: a failure reached a stranger\n%v", seed, wronged[0])
			}
		}
	})
}
