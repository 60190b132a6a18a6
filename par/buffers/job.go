// Package buffers is package [par] for the memory of any device. Each function takes a queue after its context,
// and a [cl.Buffer] for each slice:
//
//	err := buffers.Sort(ctx, q, b)
//	total, err := buffers.Sum(ctx, q, b)
//
// A function runs after the commands that use its buffers, and returns when it is done. The elements stay on
// the device. If the context ends, it returns that error at once, and what it has enqueued runs on: so
// a sort never loses an element.
//
// The kernels are those that suit a GPU. On the built-in device, the work that has a better algorithm for
// a processor goes to package par, on the buffers' own memory.
package buffers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"unsafe"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/gotype"
)

// memory is a buffer without its type.
type memory = cl.Buffer[gotype.Unchecked]

func raw[T any](b *cl.Buffer[T]) *memory { return cl.Cast[gotype.Unchecked](b) }

func sizeOf[T any]() int {
	var x T
	return int(unsafe.Sizeof(x))
}

// length takes nil for an empty buffer, as len does.
func length[T any](b *cl.Buffer[T]) int {
	if b == nil {
		return 0
	}
	return b.Len()
}

func overlaps[A, B any](a *cl.Buffer[A], b *cl.Buffer[B]) bool {
	_, ok := raw(a).Overlaps(raw(b))
	return ok
}

// isShifted reports whether a and b overlap, other than element for element.
func isShifted[A, B any](a *cl.Buffer[A], b *cl.Buffer[B]) bool {
	distance, ok := raw(a).Overlaps(raw(b))
	return ok && (distance != 0 || sizeOf[A]() != sizeOf[B]())
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func ceilDiv(n, by int) int { return (n + by - 1) / by }

// job is one call. After an error its steps do nothing.
type job struct {
	ctx      context.Context
	queue    *cl.Queue
	last     *cl.Event
	cleanups []func()
	err      error
}

// start begins a job, unless one of the arguments has an error.
func start(ctx context.Context, q *cl.Queue, errs ...error) *job {
	j := &job{ctx: ctx, queue: q, err: cmp.Or(cmp.Or(errs...), ctx.Err())}
	switch {
	case q == nil:
		j.err = fmt.Errorf("the queue is nil: %w", cl.ErrInvalidValue)
	case strconv.IntSize < 64:
		j.err = fmt.Errorf("package buffers, where int has 32 bits: %w", errors.ErrUnsupported)
	}
	return j
}

func (j *job) fail(err error) { j.err = cmp.Or(j.err, err) }

// after returns what the next command waits for, so that a failure reaches the last one.
func (j *job) after() []*cl.Event {
	if j.last == nil {
		return nil
	}
	return []*cl.Event{j.last}
}

// wait does not give the context to the event, which would stop a kernel halfway through a buffer.
func (j *job) wait() {
	if j.err != nil || j.last == nil {
		return
	}
	if j.ctx.Done() != nil {
		j.fail(j.queue.Flush())
		select {
		case <-j.last.Done():
		case <-j.ctx.Done():
			j.fail(j.ctx.Err())
			return
		}
	}
	j.fail(j.last.Wait(context.Background()))
}

// end waits for the job, and frees what it has used.
func (j *job) end() error {
	j.wait()
	for _, cleanup := range j.cleanups {
		cleanup()
	}
	return j.err
}

func result[T any](j *job, x T) (none T, err error) {
	if err := j.end(); err != nil {
		return none, err
	}
	return x, nil
}

// scratch returns n zeros, until the job ends.
func scratch[T any](j *job, n int) *cl.Buffer[T] {
	if j.err != nil {
		return nil
	}
	b, err := cl.NewBuffer[T](j.queue, n)
	j.own(raw(b), err)
	return b
}

func (j *job) own(b *memory, err error) {
	j.fail(err)
	j.cleanups = append(j.cleanups, func() { _ = b.Close() }) // it waits for the commands, whose failures are theirs to report
}

func (j *job) copy(dst, src *memory) {
	if j.err == nil && src.Len() > 0 {
		j.last = src.On(j.queue).CopyTo(dst, j.after()...)
	}
}

func (j *job) clear(b *memory) {
	if j.err == nil && b.Len() > 0 {
		j.last = b.On(j.queue).Fill(0, j.after()...)
	}
}

// read fetches a few results. After an error they are zeros.
func read[T any](j *job, b *cl.Buffer[T], lo, hi int) []T {
	if j.err == nil && hi > lo {
		got := make([]T, hi-lo)
		j.last = b.On(j.queue).Slice(lo, hi).Read(got, j.after()...)
		if j.wait(); j.err == nil {
			return got
		}
	}
	return make([]T, hi-lo)
}

// element fetches one of the caller's elements, through a copy if the host may not read its buffer.
func element[T any](j *job, b *cl.Buffer[T], at int) T {
	if j.err == nil && restrictsHost(raw(b)) {
		own := scratch[T](j, 1)
		j.copy(raw(own), raw(b.Slice(at, at+1)))
		b, at = own, 0
	}
	return read(j, b, at, at+1)[0]
}

// isOnHost reports whether the job is to go on in package par, with views of those buffers.
func (j *job) isOnHost(buffers ...*memory) bool {
	if j.err != nil {
		return false
	}
	builtIn, err := cl.FindDevice("builtin")
	return err == nil && j.queue.Device() == builtIn && !slices.ContainsFunc(buffers, restrictsHost)
}

func restrictsHost(b *memory) bool {
	if length(b) == 0 {
		return false
	}
	info, _ := b.Info() // the job's first command reports that
	return info.Flags&(cl.HostNoAccess|cl.HostReadOnly|cl.HostWriteOnly) != 0
}

// view maps b until the job ends.
func view[T any](j *job, b *cl.Buffer[T], mode cl.MapMode) []T {
	if j.err != nil || length(b) == 0 {
		return nil
	}
	b = b.On(j.queue)
	j.last = b.Migrate() // which waits for b's commands, where a Map that gave up would cancel them
	if j.wait(); j.err != nil {
		return nil
	}
	next, stop := iter.Pull(func(yield func([]T) bool) {
		j.fail(b.Map(context.Background(), mode, func(s []T) { yield(s) }))
	})
	j.cleanups = append(j.cleanups, stop)
	s, _ := next()
	return s
}

// onHost ends the job with a function of its views.
func (j *job) onHost(f func() error) error {
	if j.err == nil {
		j.err = f()
	}
	return j.end()
}
