package core

import (
	"slices"

	"github.com/clove-cl/clove/internal/driver"
)

// CommandBuffer is commands that are checked once, and then enqueued together any number of times.
// They run in the order of their recording, which honours every sync point and barrier among them.
type CommandBuffer struct {
	header
	queue      *Queue
	recorder   Queue // takes the commands, as queue would
	properties []uint64

	// The header's lock guards these, which do not change once it is final.
	works  []work
	points uint32 // one for each command, from 1
	final  bool

	plan replayPlan
}

// CreateCommandBuffer makes a command buffer for the queue, from a C property list.
func (q *Queue) CreateCommandBuffer(properties []uint64) (*CommandBuffer, error) {
	err := eachProperty(properties, driver.InvalidValue, func(name driver.Param, flags uint64) error {
		switch {
		case name != driver.CommandBufferFlagsKHR || flags&^(driver.CommandBufferSimultaneousUseKHR|driver.CommandBufferMutableKHR) != 0:
			return invalidValue("a command buffer cannot have the property %#x = %#x", uint32(name), flags)
		case flags != 0:
			return driver.Errorf(driver.InvalidProperty, "the flags %#x belong to mutable command buffers, which the device lacks", flags)
		}
		return nil
	})
	if err == nil {
		err = q.hold()
	}
	if err != nil {
		return nil, err
	}
	b := &CommandBuffer{queue: q, properties: properties}
	b.recorder = Queue{context: q.context, device: q.device, recording: b}
	b.start(driver.InvalidCommandBufferKHR)
	return b, nil
}

// Record adds the commands that enqueue gives to its queue, which returns no events and cannot block.
// They come after the given sync points, and it returns theirs.
func (b *CommandBuffer) Record(after []uint32, enqueue func(*Queue, driver.Sync) (driver.Event, error)) (uint32, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.final {
		return 0, errFinal()
	}
	if slices.ContainsFunc(after, func(point uint32) bool { return point == 0 || point > b.points }) {
		return 0, driver.Errorf(driver.InvalidSyncPointWaitListKHR, "the sync points %v are not all of this command buffer", after)
	}
	if _, err := enqueue(&b.recorder, driver.Sync{}); err != nil {
		return 0, err
	}
	b.points++
	return b.points, nil
}

// add takes over a command's work, if it has any.
func (b *CommandBuffer) add(w work) {
	if w != nil {
		b.works = append(b.works, w)
	}
}

func errFinal() error {
	return driver.Errorf(driver.InvalidOperation, "the command buffer has been finalized")
}

// Finalize ends the recording.
func (b *CommandBuffer) Finalize() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.final {
		return errFinal()
	}
	b.final = true
	return nil
}

func (b *CommandBuffer) isFinal() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.final
}

// Queue returns the queue that it was made for.
func (b *CommandBuffer) Queue() *Queue { return b.queue }

// Replay enqueues a command buffer as one command, which ends at the first failure within it.
func (q *Queue) Replay(s driver.Sync, b *CommandBuffer) (driver.Event, error) {
	switch {
	case !b.isFinal():
		return nil, driver.Errorf(driver.InvalidOperation, "the command buffer has not been finalized")
	case q.context != b.queue.context:
		return nil, otherContext("the command buffer")
	case q.device != b.queue.device:
		return nil, driver.Errorf(driver.InvalidDevice, "the command buffer was recorded for another device")
	}
	if err := b.hold(); err != nil {
		return nil, err
	}
	return q.enqueue(s, driver.CommandCommandBufferKHR, (*replay)(b))
}

// Release takes away a reference.
func (b *CommandBuffer) Release() error { return release(b) }

func (b *CommandBuffer) destroy() []Object {
	b.plan.forget()
	for _, w := range b.works {
		w.release()
	}
	return b.queue.alone
}

// Info answers clGetCommandBufferInfoKHR.
func (b *CommandBuffer) Info(name driver.Param) ([]byte, error) { return answer(name, b.info(name)) }

func (b *CommandBuffer) info(name driver.Param) any {
	switch name {
	case driver.CommandBufferQueuesKHR:
		return b.queue
	case driver.CommandBufferNumQueuesKHR:
		return 1
	case driver.CommandBufferContextKHR:
		return b.queue.context
	case driver.CommandBufferReferenceCountKHR:
		return b.users()
	case driver.CommandBufferPropertiesArrayKHR:
		return b.properties
	case driver.CommandBufferStateKHR:
		if b.isFinal() {
			return driver.CommandBufferStateExecutableKHR
		}
		return driver.CommandBufferStateRecordingKHR
	}
	return nil
}
