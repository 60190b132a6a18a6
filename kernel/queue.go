package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"unsafe"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/gokernel/abi"
	"github.com/clove-cl/clove/internal/gotype"
)

// Buffer is a buffer that stands for a slice or a pointer among the arguments.
type Buffer struct {
	field int
	bytes *rawBuffer // or nil
}

// Bind makes b stand for a field of the arguments.
func Bind[T any](field int, b *cl.Buffer[T]) Buffer {
	if b == nil {
		return Buffer{field: field}
	}
	return Buffer{field, cl.Cast[gotype.Unchecked](b)}
}

// Enqueue is [Func.Run] as a command of q. A reduction goes to the first element of result.
func (f *Func[A, R]) Enqueue(q *cl.Queue, nx, ny, nz int, args A, result *cl.Buffer[R], buffers ...Buffer) *cl.Event {
	f.once.Do(f.prepare)
	c := &command{program: &f.program, arguments: new(arguments), queue: q, size: [3]int{nx, ny, nz}, err: f.err}
	defer c.close()
	if c.err == nil && f.Reduce != "" {
		c.result = Bind(0, result).bytes
		if result == nil || result.Len() == 0 {
			c.err = fmt.Errorf("kernel %s: the result needs a buffer of one element: %w", f.Name, cl.ErrInvalidArgValue)
		}
	}
	proved := c.bind(unsafe.Pointer(&args), buffers)
	n := 0
	if c.err == nil {
		n, c.err = f.count(c.size)
	}
	switch {
	case c.err != nil:
		return c.failed()
	case n == 0 && f.Reduce != "":
		return result.Slice(0, 1).On(q).Fill(f.identity)
	case n == 0:
		return q.Marker()
	case f.Reduce != "":
		_, blocks := blocksOf(n)
		c.partials = c.own(cl.NewBuffer[gotype.Unchecked](q, blocks*abi.Lanes*int(unsafe.Sizeof(f.identity))))
	}
	return c.submit(proved)
}

// command is a launch on a queue. After an error its steps do nothing.
type command struct {
	*program
	*arguments
	queue            *cl.Queue
	size             [3]int
	buffers          []*rawBuffer // by param
	partials, result *rawBuffer
	outputs          []*rawBuffer // the caller's
	owned            []*rawBuffer
	err              error
}

func raw(b []byte) []gotype.Unchecked {
	return unsafe.Slice((*gotype.Unchecked)(unsafe.SliceData(b)), len(b))
}

func (c *command) own(b *rawBuffer, err error) *rawBuffer {
	if c.owned = append(c.owned, b); c.err == nil {
		c.err = err
	}
	return b
}

// close frees the command's own buffers, once it has ended.
func (c *command) close() {
	for _, b := range c.owned {
		_ = b.Close() // a failure is the command's to report
	}
}

// bind takes the caller's buffers, and copies the rest of the memory to the device. It reports whether the
// kernel cannot panic.
func (c *command) bind(args unsafe.Pointer, given []Buffer) (proved bool) {
	c.buffers = make([]*rawBuffer, len(c.params))
	isGiven := make([]bool, len(c.params))
	for _, b := range given {
		i := slices.IndexFunc(c.params, func(p param) bool { return p.field == b.field })
		if i >= 0 {
			c.buffers[i], isGiven[i] = b.bytes, true
		}
		if b.bytes != nil && (i < 0 || c.params[i].Written) {
			c.outputs = append(c.outputs, b.bytes)
		}
	}
	if c.err == nil && strconv.IntSize < 64 {
		c.err = fmt.Errorf("kernel %s on a queue, where int has 32 bits: %w", c.Name, errors.ErrUnsupported)
	}
	if c.err != nil {
		return false
	}
	c.read(c.program, args)
	word := 0
	for i := range c.params {
		p, b := &c.params[i], c.buffers[i]
		isNil := i >= len(c.extents) || p.kind == reflect.Pointer && !isGiven[i] && c.extents[i].start == nil
		switch isEmpty := b == nil || b.Len() == 0; {
		case isNil || isGiven[i] && !p.hasLength() && isEmpty:
			c.err = fmt.Errorf("kernel %s: %s needs a pointer that is not nil, or a buffer that is not empty: %w", c.Name, p.Name, cl.ErrInvalidArgValue)
			return false
		case b != nil && p.hasLength():
			c.words[word+1], c.words[word+2] = int64(b.Len()/p.size), int64(b.Len()/p.size)
		}
		if word++; p.hasLength() {
			word += 2
		}
	}
	proved = c.prove(c.program, c.size)
	c.checkOverlap()
	for i, e := range c.extents {
		if c.params[i].isMemory() && !isGiven[i] && e.len > 0 {
			c.buffers[i] = c.own(cl.BufferOf(c.queue, raw(e.bytes())))
		}
	}
	return proved
}

func (c *command) checkOverlap() {
	for i, x := range c.buffers {
		for j, y := range c.buffers[:i] {
			distance, meet := x.Overlaps(y)
			if meet && overlapOf(&c.params[i], &c.params[j], distance == 0) == entangled {
				c.err = fmt.Errorf("kernel %s: %s and %s overlap, so its calls may depend on each other: %w", c.Name, c.params[j].Name, c.params[i].Name, cl.ErrInvalidArgValue)
			}
		}
	}
}

// paddedTo is a multiple of every GPU's width. Drivers pick a group that divides the range, however small.
const paddedTo = 128

func (c *command) submit(proved bool) *cl.Event {
	m := map[bool]mode{true: unchecked, false: recording}[proved]
	var code *cl.Program
	var record *rawBuffer
	if c.err == nil {
		code, c.err = c.queues.build(c.program, c.queue, m, c.proofs)
	}
	if c.err == nil && !proved {
		record = c.own(cl.BufferOf(c.queue, raw(bytesOf(noPanic[:]))))
	}
	if c.err != nil {
		return c.failed()
	}
	last := code.Kernel(c.Entry).Launch(c.workItems(), c.args(record)...)
	if !proved {
		last = c.verdict(last, record)
	}
	if c.result != nil {
		trips, blocks := blocksOf(c.size[0] * c.size[1] * c.size[2])
		last = code.Kernel("go_fold").Launch(cl.Range(abi.Lanes).Group(abi.Lanes).After(last), c.partials, trips, blocks, c.result)
	}
	if proved {
		return last
	}
	return c.blame(code, last)
}

func (c *command) workItems() cl.NDRange {
	dims, global, group := c.ndrange(c.size)
	switch {
	case group > 0:
		return cl.Range(global[:dims]...).Group([]int{group, 1, 1}[:dims]...)
	case c.Reduce == "" && global[0] > paddedTo:
		global[0] = (global[0] + paddedTo - 1) / paddedTo * paddedTo
	}
	return cl.Range(global[:dims]...)
}

func (c *command) args(record *rawBuffer) []any {
	memory := func(b *rawBuffer) any {
		if b == nil || b.Len() == 0 {
			return nil
		}
		return b
	}
	args := []any{int64(c.size[0]), int64(c.size[1]), int64(c.size[2]), memory(record)}
	if c.Reduce != "" {
		trips, _ := blocksOf(c.size[0] * c.size[1] * c.size[2])
		args = append(args, int64(trips), c.partials)
	}
	words := c.words
	for i, p := range c.params {
		switch {
		case p.hasLength():
			args, words = append(args, memory(c.buffers[i]), words[1], words[2]), words[2:]
		case p.isMemory():
			args = append(args, memory(c.buffers[i]))
		default:
			args = append(args, raw(bytesOf(words[:1])[:p.size]))
		}
		words = words[1:]
	}
	return args
}

// verdict returns an event that ends after the launch, and fails if that recorded a panic.
func (c *command) verdict(launch *cl.Event, record *rawBuffer) *cl.Event {
	s, p, size := new(status), c.program, c.size
	return record.Read(raw(bytesOf(s[:])), launch).Then(func(err error) error {
		if err != nil {
			return p.inGoTerms(cmp.Or(launch.Err(), err))
		}
		return p.panicIn(s, size)
	})
}

// blame makes a failure of cause follow the data, as that of any command does.
func (c *command) blame(code *cl.Program, cause *cl.Event) *cl.Event {
	last := cause
	for _, b := range c.outputs {
		if b.Len() > 0 {
			last = code.Kernel("go_blame").Launch(cl.Range(1).After(cause), b, int32(0))
		}
	}
	return last
}

func (c *command) failed() *cl.Event {
	failure := c.queue.NewUserEvent()
	failure.Fail(c.err)
	if c.result != nil {
		c.outputs = append(c.outputs, c.result)
	}
	code, err := c.queues.build(&program{}, c.queue, unchecked, nil) // the prelude alone
	if err != nil {
		return failure.Event
	}
	return c.blame(code, failure.Event)
}
