package kernel

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/gokernel/abi"
)

// PanicError is the first call of a range, in the order of the loop, that panicked. It matches cl.ErrFault.
type PanicError struct {
	Kernel  string
	File    string // without its folder
	Line    int
	Index   []int // of the call
	Message string

	names []string // of the indices
}

func (e *PanicError) Error() string {
	var indices []string
	for i, name := range e.names {
		indices = append(indices, fmt.Sprintf("%s = %d", name, e.Index[i]))
	}
	return fmt.Sprintf("%s:%d: kernel %s, %s: %s", e.File, e.Line, e.Kernel, strings.Join(indices, ", "), e.Message)
}

func (e *PanicError) Unwrap() error { return driver.ErrFault }

func (p *program) panicked(file string, line, call int, size [3]int, message string) error {
	index := indicesOf(call, size)
	return &PanicError{p.Name, file, line, index[:len(p.Indices)], message, p.Indices}
}

// status is a device's record of the first panic.
type status [abi.StatusWords]uint64

var noPanic = status(slices.Repeat([]uint64{math.MaxUint64}, abi.StatusWords))

func (s *status) failed() bool { return s[0] != noPanic[0] }

// number puts together the bytes of some words.
func (s *status) number(from, to int) (n uint64) {
	for i, word := range s[from:to] {
		n |= word & 0xff << (8 * i)
	}
	return n
}

// panicIn returns the panic that a launch recorded, if there was one.
func (p *program) panicIn(s *status, size [3]int) error {
	if !s.failed() {
		return nil
	}
	site, call := p.Sites[s.number(0, 2)], s[0]>>(64-abi.PlaceBits)
	if p.GroupSize > 0 {
		call >>= abi.ItemBits
	}
	return p.panicked(site.File, site.Line, int(call), size, message(site, s.number(2, 10), s.number(10, 18)))
}

func message(site abi.Site, operands ...uint64) string {
	text := site.Message
	if site.Literal {
		return text
	}
	if isNegative := site.Unsigned&1 == 0 && int64(operands[0]) < 0; isNegative { // then Go leaves out what it was compared with
		text, _, _ = strings.Cut(strings.Replace(text, "$2", "", 1), " with ")
	}
	for i, n := range operands {
		number := strconv.FormatInt(int64(n), 10)
		if site.Unsigned>>i&1 != 0 {
			number = strconv.FormatUint(n, 10)
		}
		text = strings.Replace(text, fmt.Sprint("$", i+1), number, 1)
	}
	return text
}

// recovered describes a panic of the Go function, on whose stack it is called.
func (p *program) recovered(cause any, call int, size [3]int) error {
	file, line := p.placeOfPanic()
	if err, ok := cause.(runtime.Error); ok {
		return p.panicked(file, line, call, size, strings.TrimPrefix(err.Error(), "runtime error: "))
	}
	// Of a value that a device cannot pass on, the message is its source there, and so here too.
	text, source := fmt.Sprint("panic: ", cause), ""
	for _, site := range p.Sites {
		if site.File != file || site.Line != line || !strings.HasPrefix(site.Message, "panic: ") {
			continue
		}
		if source = site.Message; !site.Literal || site.Message == text {
			return p.panicked(file, line, call, size, text)
		}
	}
	return p.panicked(file, line, call, size, cmp.Or(source, text))
}

// placeOfPanic returns the innermost line outside the standard library. Only those are among the sites.
func (p *program) placeOfPanic() (file string, line int) {
	const maxFrames = 100
	stack := make([]uintptr, maxFrames)
	frames := runtime.CallersFrames(stack[:runtime.Callers(1, stack)])
	unwinding := true
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if unwinding = unwinding && frame.Function != "runtime.gopanic"; unwinding || strings.HasPrefix(frame.Function, "runtime.") {
			continue
		}
		name := path.Base(frame.File)
		if slices.ContainsFunc(p.Sites, func(s abi.Site) bool { return s.File == name && s.Line == frame.Line }) {
			return name, frame.Line
		}
		if file == "" && slices.ContainsFunc(p.Decls, func(d abi.Decl) bool { return d.File == name && d.Holds(frame.Line) }) {
			file, line = name, frame.Line
		}
	}
	return file, line
}
