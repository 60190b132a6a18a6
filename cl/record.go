package cl

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/driver"
)

// Recorder takes the commands of a [CommandBuffer]: see [Queue.Record]. It is for one goroutine, and
// takes nothing once that call has returned.
type Recorder struct {
	queue    *Queue
	steps    []step
	launches []*argList
	net      netUses
	indirect analysis.Access // what its kernels may do to any shared virtual memory
	count    int             // of the commands
	err      error
	ended    bool
}

// add records a command that is done in some steps, unless it is wrong.
func (r *Recorder) add(c command, steps []step) {
	if r.ended {
		panic("cl: a Recorder was used after its call of Queue.Record")
	}
	e := r.queue.newCommand(&c, nil)
	for i := range e.uses {
		if m := e.uses[i].mem; c.err == nil {
			if c.err = m.res.hold(); c.err == nil {
				m.res.release()
			}
		}
	}
	if r.count++; c.err != nil {
		r.err = firstError(r.err, recordedError(r.count, e.refusal(c.err).err))
	} else if !c.empty {
		r.net.add(e)
		for _, do := range steps {
			r.steps = append(r.steps, do.numbered(r.count))
		}
	}
}

func (do step) numbered(n int) step {
	return func(q driver.Queue, s driver.Sync) (driver.Event, error) {
		e, err := do(q, s)
		if err != nil {
			err = recordedError(n, err)
		}
		return e, err
	}
}

// Record is [Kernel.Launch] for a command buffer. Arguments that are values are copied now. The range
// cannot wait for events, as [CommandBuffer.Launch] can.
func (k *Kernel) Record(rec *Recorder, r NDRange, args ...any) {
	k = k.On(rec.queue)
	list := &argList{kernel: *k, extent: r.extent}
	c := command{kind: CommandKernel, name: k.name, launch: list, err: firstError(k.err, r.err)}
	if c.err == nil && r.extent.Dims == 0 {
		c.err = Range().err
	} else if c.err == nil && len(r.after) > 0 {
		c.err = invalid("a recorded launch cannot wait for events")
	}
	if c.err == nil {
		c.err = k.program.res.hold()
	}
	if c.err == nil {
		k.analyse()
		list.holdsProgram, list.effects = true, k.function.knownEffects()
		c.err = k.bind(list, args)
		c.empty = slices.Contains(r.extent.Global[:r.extent.Dims], 0)
	}
	for _, u := range list.uses { // each launch of the command buffer holds them anew
		defer u.mem.res.release()
		if u.mem.svm != nil && list.effects.sure {
			rec.indirect |= list.effects.Indirect
		} else if u.mem.svm != nil {
			rec.indirect = analysis.Read | analysis.Write
		}
	}
	rec.launches = append(rec.launches, list)
	rec.add(c, []step{list.issue})
}

// RecordCopyTo is [Buffer.CopyTo] for a command buffer.
func (b *Buffer[T]) RecordCopyTo(rec *Recorder, dst *Buffer[T]) {
	from, _ := b.untyped()
	rec.add((&Buffer[T]{*from}).copying(dst, nil))
}

// RecordFill is [Buffer.Fill] for a command buffer.
func (b *Buffer[T]) RecordFill(rec *Recorder, value T) {
	to, _ := b.untyped()
	rec.add(to.filling(bytesOf([]T{value}), nil))
}

// netUses is what a sequence of commands does to memory, as seen from outside it.
type netUses []netUse

type netUse struct {
	mem                        *memory
	read, written, overwritten extents // it reads only what it has not overwritten before
}

func (all *netUses) of(m *memory) *netUse {
	i := slices.IndexFunc(*all, func(n netUse) bool { return n.mem == m })
	if i < 0 {
		i, *all = len(*all), append(*all, netUse{mem: m})
	}
	return &(*all)[i]
}

// add appends a command, which may read before it writes.
func (all *netUses) add(e *Event) {
	for i := range e.uses {
		u := &e.uses[i]
		if n := all.of(u.mem); u.access&reads != 0 {
			n.read = n.read.Plus(u.bytes().Minus(n.overwritten))
		}
	}
	for i := range e.uses {
		u := &e.uses[i]
		if n := all.of(u.mem); u.access&writes != 0 {
			n.written, n.overwritten = n.written.Plus(u.bytes()), n.overwritten.Plus(e.replaced(u))
		}
	}
}

// uses gives those of one command that does it all.
func (all netUses) uses() (uses []use) {
	for _, n := range all {
		add := func(access access, list extents) {
			for _, x := range list {
				uses = append(uses, n.mem.use(access, x.Lo, x.Hi-x.Lo))
			}
		}
		before := len(uses)
		add(reads, n.read)
		add(overwrites, n.overwritten)
		if add(writes, n.written.Minus(n.overwritten)); len(uses) == before {
			add(0, extents{{}}) // it must still be open
		}
	}
	return uses
}
