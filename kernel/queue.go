package kernel

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"unsafe"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/gokernel/abi"
	"github.com/clove-cl/clove/internal/gotype"
	"github.com/clove-cl/clove/internal/hook"
	"github.com/clove-cl/clove/internal/programs"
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
		c.bindResult(Bind(0, result).bytes)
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
	outputs          []any // the caller's buffers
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

func (c *command) bindResult(b *rawBuffer) {
	c.result = b
	if err := hook.Unusable(c.queue, b); b != nil && err != nil {
		c.err = fmt.Errorf("kernel %s: the result: %w", c.Name, err)
	} else if b == nil || b.Len() == 0 {
		c.err = fmt.Errorf("kernel %s: the result needs a buffer of one element: %w", c.Name, cl.ErrInvalidArgValue)
	}
}

// checkBuffer refuses what the launch would, but names the argument as Go does.
func (c *command) checkBuffer(b Buffer, name string) {
	if c.err != nil || b.bytes == nil {
		return
	}
	if err := hook.Unusable(c.queue, b.bytes); err != nil {
		c.err = &cl.ArgError{Kernel: c.Name, Index: len(c.Indices) + b.field, Name: name, Err: err}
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
			c.checkBuffer(b, c.params[i].Name)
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
	m, verdict := unchecked, any(nil)
	if !proved {
		m, verdict = recording, c.verdict()
	}
	var code *cl.Program
	if c.err == nil {
		code, c.err = c.build(m)
	}
	if c.err != nil {
		return c.failed()
	}
	launch := code.Kernel(c.Entry).On(c.queue).Launch(c.workItems(), c.args(verdict)...)
	if c.result == nil {
		return launch
	}
	trips, blocks := blocksOf(c.size[0] * c.size[1] * c.size[2])
	return code.Kernel("go_fold").On(c.queue).Launch(cl.Range(abi.Lanes).Group(abi.Lanes).After(launch), c.partials, trips, blocks, c.result)
}

func (c *command) build(m mode) (*cl.Program, error) {
	type key struct {
		program *program
		mode    mode
		proofs  string
	}
	k := key{c.program, m, string(c.proofs)}
	return programs.Get(c.queue, k, func(q *cl.Queue) (*cl.Program, error) {
		p := k.program
		code, err := q.Build(p.text(m, true, []byte(k.proofs)), cl.Flags(p.options(), hook.SameEverywhere), cl.Unchecked()) // it has Go's own checks
		if err != nil {
			return nil, fmt.Errorf("kernel %s does not compile for %s: %w", p.Name, q.Device(), err)
		}
		return code, nil
	})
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

func (c *command) args(verdict any) []any {
	memory := func(i int) any {
		if b := c.buffers[i]; b != nil && b.Len() > 0 {
			return b
		}
		return nil
	}
	args := []any{int64(c.size[0]), int64(c.size[1]), int64(c.size[2]), verdict}
	if c.Reduce != "" {
		trips, _ := blocksOf(c.size[0] * c.size[1] * c.size[2])
		args = append(args, int64(trips), c.partials)
	}
	words := c.words
	for i, p := range c.params {
		switch {
		case p.hasLength():
			args, words = append(args, memory(i), words[1], words[2]), words[2:]
		case p.isMemory():
			args = append(args, memory(i))
		default:
			args = append(args, raw(bytesOf(words[:1])[:p.size]))
		}
		words = words[1:]
	}
	return args
}

// verdict fails the launch if that records a panic.
func (c *command) verdict() *hook.Verdict {
	s, p, size := new(noPanic), c.program, c.size
	return &hook.Verdict{Record: bytesOf(s[:]), Judge: func(err error) error {
		if err != nil {
			return p.inGoTerms(err)
		}
		return p.panicIn(s, size)
	}}
}

func (c *command) failed() *cl.Event {
	if c.result != nil {
		c.outputs = append(c.outputs, c.result)
	}
	return hook.Refuse(c.queue, c.err, c.outputs).(*cl.Event)
}
