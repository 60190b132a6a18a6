package cl

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/gotype"
	"github.com/clove-cl/clove/internal/hook"
	"github.com/clove-cl/clove/internal/program/types"
)

// Local is the argument for a pointer to local memory: Local[float32](64) gives each work-group 64 floats.
type Local[T any] int

type anyLocal interface {
	local() (int, reflect.Type)
}

func (l Local[T]) local() (int, reflect.Type) { return int(l), reflect.TypeFor[T]() }

// argList is one launch, with its arguments as the driver takes them.
type argList struct {
	kernel       Kernel
	extent       driver.Range
	effects      effects
	origin       cpu.Origin
	analysis     *Event   // holds the launch until its effects are known; or nil
	play         enqueuer // of a command buffer, in place of a kernel; or nil
	args         []driver.Arg
	values       []uint64 // the bytes of those passed by value
	uses         []use    // whose holds the command takes over
	subBuffers   []driver.Mem
	staged       []staged // whose copies are among subBuffers
	judged       judged   // likewise its record
	holdsProgram bool
}

var argLists = sync.Pool{New: func() any { return new(argList) }}

// releaseObjects lets go of what the driver has retained by now, or will never need.
func (l *argList) releaseObjects() {
	for _, sub := range l.subBuffers {
		_ = sub.Release() // the launch is none the worse
	}
	if l.holdsProgram {
		l.kernel.program.res.release()
	}
	l.subBuffers, l.holdsProgram = nil, false
}

func (l *argList) recycle() {
	l.releaseObjects()
	clear(l.args)
	clear(l.uses)
	*l = argList{args: l.args[:0], values: l.values[:0], uses: l.uses[:0]}
	argLists.Put(l)
}

func badArg(format string, args ...any) error {
	return driver.Errorf(driver.InvalidArgValue, format, args...)
}

// add checks an argument against its parameter, and appends it.
func (l *argList) add(q *Queue, p *param, value any) error {
	l.args = append(l.args, driver.Arg{Kind: driver.ArgMem})
	arg := &l.args[len(l.args)-1]
	var err error
	known := p.Type != ""
	switch v := value.(type) {
	case nil:
		if known && (!p.pointer || p.Space == SpaceLocal) {
			err = p.mismatch(value)
		}
	case anyBuffer:
		if known && (!p.pointer || p.Space == SpaceLocal) {
			return p.mismatch(value)
		}
		err = l.buffer(arg, q, p, v)
	case *hook.Verdict:
		arg.Object, err = l.record(q, v)
	case anyLocal:
		if known && p.Space != SpaceLocal {
			return p.mismatch(value)
		}
		arg.Kind = driver.ArgLocal
		arg.Size, err = localSize(q, p, v)
	case *Image:
		if known && !p.elem.Kind.IsImage() && p.Access == AccessNone {
			return p.mismatch(value)
		}
		arg.Object, err = l.image(q, p, v)
	case Sampler:
		if p.pointer || p.elem.Kind != types.Sampler && p.elem.Kind != types.Invalid {
			return p.mismatch(value)
		}
		arg.Kind = driver.ArgSampler
		arg.Object, err = q.context.sampler(v)
	default:
		if p.pointer || p.elem.Kind >= types.Sampler || known && p.Access != AccessNone {
			return p.mismatch(value)
		}
		arg.Kind = driver.ArgValue
		arg.Value, err = l.value(p, value)
	}
	return err
}

// mismatch is the error for an argument of the wrong kind altogether.
func (p *param) mismatch(value any) error {
	want := gotype.Name(p.elem)
	switch {
	case p.Space == SpaceLocal:
		want = "cl.Local[" + want + "]"
	case p.pointer:
		want = "*cl.Buffer[" + want + "]"
	}
	return badArg("%s takes %s, not %s", p.declaration(), want, shortName(reflect.TypeOf(value)))
}

// check returns why t does not match the parameter's type, or what it points at.
func (p *param) check(t reflect.Type) error {
	if p.accepted.Load() == t {
		return nil
	}
	if err := gotype.CheckPlain(t); err != nil {
		return err
	}
	if why := p.differs(t); why != "" {
		return badArg("%v does not match %s: %s", t, p.declaration(), why)
	}
	p.accepted.Store(t)
	return nil
}

func (l *argList) buffer(arg *driver.Arg, q *Queue, p *param, b anyBuffer) error {
	s, elem := b.untyped()
	if s.err != nil {
		return s.err
	}
	if err := p.check(elem); err != nil {
		return err
	}
	if err := firstError(p.checkAlignment(s), l.hold(q, s.use(0))); err != nil {
		return err
	}
	switch {
	case s.size == 0: // a null pointer
	case s.mem.svm != nil:
		arg.Kind, arg.Pointer = driver.ArgSVM, unsafe.Pointer(&s.mem.svm[s.offset])
	case s.size == s.mem.length:
		arg.Object = s.mem.drv
	default:
		if arg.Object = l.samePart(); arg.Object != nil {
			break
		}
		sub, err := l.part(q, s)
		if err != nil {
			return err
		}
		arg.Object, l.subBuffers = sub, append(l.subBuffers, sub)
	}
	return nil
}

// checkAlignment refuses memory that is less aligned than what p points at, which compilers
// take for granted. The start of a driver's own memory suits every type.
func (p *param) checkAlignment(s *span) error {
	if s.size == 0 || s.mem.host == nil && s.offset == 0 || p.elem.Kind == types.Invalid || p.elem.Kind == types.Void {
		return nil
	}
	align := max(p.elem.Align(), 1)
	if s.mem.host == nil {
		if s.offset%align != 0 {
			return driver.Errorf(driver.MisalignedSubBufferOffset, "the slice starts at byte %d, and %s needs a multiple of %d", s.offset, p.declaration(), align)
		}
	} else if address := uintptr(unsafe.Pointer(&s.mem.host[s.offset])); address%uintptr(align) != 0 {
		return badArg("the buffer starts at %#x, and %s needs memory aligned to %d bytes", address, p.declaration(), align)
	}
	return nil
}

func localSize(q *Queue, p *param, v anyLocal) (uint64, error) {
	n, elem := v.local()
	if err := p.check(elem); err != nil {
		return 0, err
	}
	if limit := q.limits.localMemory / int(elem.Size()); n < 0 || n > limit {
		return 0, driver.Errorf(driver.InvalidArgSize, "local memory holds from 0 to %d of %v, not %d", limit, elem, n)
	}
	return max(uint64(n)*uint64(elem.Size()), 1), nil // OpenCL forbids none
}

func (l *argList) image(q *Queue, p *param, m *Image) (driver.Object, error) {
	kinds := [...]MemoryType{Image1D, Image1DArray, Image1DBuffer, Image2D, Image2DArray, Image2D, Image2DArray, Image3D}
	switch {
	case m == nil:
		return nil, nilMemory()
	case m.grid.err != nil || m.grid.size != m.whole:
		return nil, firstError(m.grid.err, badArg("a kernel takes a whole image, not a part"))
	case p.elem.Kind.IsImage() && kinds[p.elem.Kind-types.Image1D] != m.kind:
		return nil, badArg("%s takes an %v, not an %v", p.Type, kinds[p.elem.Kind-types.Image1D], m.kind)
	case m.mem.flags&ReadOnly != 0 && (p.Access == AccessWriteOnly || p.Access == AccessReadWrite):
		return nil, badArg("the kernel writes the image, which is ReadOnly")
	case m.mem.flags&WriteOnly != 0 && (p.Access == AccessReadOnly || p.Access == AccessReadWrite):
		return nil, badArg("the kernel reads the image, which is WriteOnly")
	}
	return m.mem.drv, l.hold(q, m.use(0))
}
