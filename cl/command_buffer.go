package cl

import (
	"fmt"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
)

// CommandBuffer is commands that were checked once, and can be launched together any number of times.
// The built-in device also plans them once, and fuses the launches that it can. Installed drivers are
// given them one by one.
type CommandBuffer struct {
	res   *handle
	queue *Queue
	uses  []use
	play  enqueuer
	// To the graph it is one kernel over an empty range.
	kernel  Kernel
	effects effects
}

// Record calls record, and returns the commands that it gave to the Recorder by [Kernel.Record],
// [Buffer.RecordCopyTo] and [Buffer.RecordFill]. None runs yet. The error is that of the first wrong one.
//
// The command buffer keeps its programs until it is closed. If one of its buffers or images is closed
// first it can no longer be launched, and the built-in device frees that memory only with it.
func (q *Queue) Record(record func(*Recorder)) (*CommandBuffer, error) {
	return holding(q.res, func() (b *CommandBuffer, err error) {
		r := &Recorder{queue: q}
		defer func() {
			if r.ended = true; b == nil {
				r.release()
			}
		}()
		if record(r); r.err != nil {
			return nil, r.err
		}
		play, free, err := r.finish()
		if err != nil {
			return nil, err
		}
		res := collectable(q.res.adopt("command buffer", func() error {
			defer r.release()
			return free()
		}))
		return &CommandBuffer{
			res: res, queue: q, uses: r.net.uses(), play: play,
			kernel:  Kernel{program: &Program{res: res}, queue: q},
			effects: effects{Effects: &analysis.Effects{Indirect: r.indirect}, sure: true},
		}, nil
	})
}

func recordedError(n int, err error) error { return fmt.Errorf("recorded command %d: %w", n, err) }

func (r *Recorder) release() {
	for _, list := range r.launches {
		list.releaseObjects()
	}
}

// finish returns how the steps are enqueued, and how to free what that needs.
func (r *Recorder) finish() (play enqueuer, free func() error, err error) {
	drv := r.queue.drv
	own, isBuiltin := drv.(*core.Queue)
	if !isBuiltin {
		if play = drv.Marker; r.steps != nil {
			play = inTurn(drv, r.steps)
		}
		return play, func() error { return nil }, nil
	}
	b, err := own.CreateCommandBuffer(nil)
	if err != nil {
		return nil, nil, err
	}
	for _, do := range r.steps {
		if _, err := b.Record(nil, func(q *core.Queue, s driver.Sync) (driver.Event, error) { return do(q, s) }); err != nil {
			_ = b.Release() // its only reference
			return nil, nil, err
		}
	}
	return func(s driver.Sync) (driver.Event, error) { return own.Replay(s, b) }, b.Release, b.Finalize()
}

// Launch enqueues the commands, in their order, on the queue that recorded them. They count as one
// kernel: it follows the commands that use the same memory, and if it fails then so does all that it
// writes. On an installed driver the event has the times of the last command only.
func (b *CommandBuffer) Launch(after ...*Event) *Event {
	list := argLists.Get().(*argList)
	list.kernel, list.extent, list.effects, list.play = b.kernel, driver.Range{Dims: 1}, b.effects, b.play
	list.uses = append(list.uses, b.uses...)
	c := command{kind: CommandKernel, name: "of a command buffer", after: after, launch: list, err: b.res.hold()}
	if list.holdsProgram = c.err == nil; c.err == nil {
		list.reachSVM()
	}
	return b.queue.submit(c, nil)
}

// Close frees the command buffer, once its launches have ended.
func (b *CommandBuffer) Close() error {
	if b == nil {
		return nil
	}
	return b.res.close()
}
