package interp

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"runtime"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

// Range is the work-items of a Run.
type Range struct {
	Global   []int
	Local    []int // groups of one if nil; it need not divide Global
	Offset   []int
	SubGroup int    // 16 if zero
	Print    []byte // the printf buffer, if the kernel prints
}

// Local is the size in bytes of a local argument.
type Local int

// Run runs a kernel over Go values, on this goroutine, for tests. A slice or a pointer is passed as
// its address, a number as its bits, and a struct or an array as the address of a copy.
func Run(m *ir.Module, r Range, args ...any) error {
	if len(args) != len(m.Funcs[0].Params) {
		return fmt.Errorf("interp: %d arguments for %d parameters", len(args), len(m.Funcs[0].Params))
	}
	h, err := newHost(m, cmp.Or(r.SubGroup, maxWidth), args)
	if err != nil {
		return err
	}
	defer h.Unpin()
	block := launch.Block{Dims: uint64(len(r.Global)), Print: h.word(r.Print), Args: h.word(h.words)}
	for d := range 3 {
		block.Global[d], block.Local[d], block.Offset[d] = dimension(r.Global, d, 1), dimension(r.Local, d, 1), dimension(r.Offset, d, 0)
		if block.Groups[d] = (block.Global[d] + block.Local[d] - 1) / block.Local[d]; block.Groups[d] == 0 {
			return nil
		}
	}
	return h.program.RunSlice(&block, &launch.Slice{End: block.Global}, launch.AlignedBytes(h.scratchBytes, launch.ScratchAlign), nil)
}

// Call runs the entry point as a plain function, for tests. It takes arguments as Run does, one for
// each lane of a vector, and returns each lane of each result.
func Call(m *ir.Module, args ...any) ([]uint64, error) {
	h, err := newHost(m, 1, args)
	if err != nil {
		return nil, err
	}
	defer h.Unpin()
	return h.program.Call(nil, h.words...)
}

func dimension(sizes []int, d int, otherwise uint64) uint64 {
	if d < len(sizes) {
		return uint64(sizes[d])
	}
	return otherwise
}

// host keeps a program's variables and arguments in place while it runs.
type host struct {
	runtime.Pinner
	storage      launch.Storage
	program      *Program
	words        []uint64
	scratchBytes int
}

func newHost(m *ir.Module, subGroup int, args []any) (*host, error) {
	h := new(host)
	if err := h.storage.Place(m.Variables); err != nil {
		return nil, err
	}
	h.program = Load(m, subGroup, h.storage.Address)
	h.scratchBytes = h.program.ScratchBytes()
	for _, a := range args {
		h.words = append(h.words, h.word(a))
	}
	return h, nil
}

func (h *host) word(arg any) uint64 {
	switch a := arg.(type) {
	case nil:
		return 0
	case Local:
		offset := h.scratchBytes
		h.scratchBytes = alignUp(offset+int(a), launch.ScratchAlign)
		return uint64(offset)
	case float32:
		return uint64(math.Float32bits(a))
	case float64:
		return math.Float64bits(a)
	}
	switch v := reflect.ValueOf(arg); {
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint():
		return v.Uint()
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Pointer:
		h.Pin(v.UnsafePointer())
		return uint64(v.Pointer())
	default:
		copied := reflect.New(v.Type())
		copied.Elem().Set(v)
		return h.word(copied.Interface())
	}
}
