package cpu

import (
	"io"
	"sync/atomic"
	"unsafe"

	"github.com/clove-cl/clove/internal/floatmode"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
	"github.com/clove-cl/clove/internal/printf"
)

// printWords is room for PrintBytes of text, whose records can be 16 times as long.
const printWords = 16 * PrintBytes / 8

// printer is the printf buffer of one launch.
type printer struct {
	memory  *Memory
	records launch.PrintBuffer
}

// sparePrinter saves the next launch from clearing a whole buffer.
var sparePrinter atomic.Pointer[printer]

func takePrinter() (*printer, error) {
	p := sparePrinter.Swap(nil)
	if p == nil {
		memory, err := native.AllocZeroed(8 * printWords)
		if err != nil {
			return nil, err
		}
		memory.Discount() // or a few launches that print nothing would use up the limit
		p = &printer{memory, unsafe.Slice((*uint64)(unsafe.Pointer(&memory.Bytes()[0])), printWords)}
	}
	p.records.Reset()
	return p, nil
}

// finish writes the text, even that of a launch that failed, and gives p up.
func (p *printer) finish(output io.Writer) {
	defer floatmode.Reset().Restore()
	if text := printf.Append(nil, p.records); len(text) > 0 && output != nil {
		_, _ = output.Write(text) // as in C, a closed output fails nothing
	}
	if !sparePrinter.CompareAndSwap(nil, p) {
		p.memory.Free()
	}
}
