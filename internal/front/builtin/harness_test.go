package builtin_test

import (
	"bytes"
	"flag"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/front/builtin"
	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/interp"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/printf"
	"github.com/clove-cl/clove/internal/program"
)

var (
	onDevice = flag.Bool("device", false, "run kernels on the CPU device (see CLOVE_ISA), not unoptimised in the interpreter")
	every    = flag.Bool("every", false, "run every overload, not a sample of the vector ones")
)

// lower gives the verified IR of the kernel k of an OpenCL C 3.0 source.
func lower(source string) (m *ir.Module, err error) {
	defer func() {
		if fault := recover(); fault != nil { // the front end's answer to an error in the library
			err = fmt.Errorf("%v", fault)
		}
	}()
	options, _ := program.ParseOptions("-cl-std=CL3.0")
	built, err := clc.Build(program.Input{Source: "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + source, Options: options})
	if err != nil {
		return nil, err
	}
	m = built.Lower(built.Kernel("k"))
	return m, m.Verify()
}

// A picture is an image argument.
type picture struct {
	launch.Image
	texels []byte
}

func bytesOf(slice any) []byte {
	v := reflect.ValueOf(slice)
	return unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size()))
}

// run runs the kernel k on slices, pictures and uint32s, and returns what it printed.
func run(t testing.TB, source string, r interp.Range, args ...any) string {
	t.Helper()
	return runner(t, source)(r, args...)
}

// runner compiles a kernel once for many runs.
func runner(t testing.TB, source string) func(interp.Range, ...any) string {
	t.Helper()
	m, err := lower(source)
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	engine := interpreted
	if *onDevice {
		engine = compiled
	}
	start := engine(t, m)
	return func(r interp.Range, args ...any) string {
		t.Helper()
		text, err := start(r, args)
		if err != nil {
			t.Fatalf("%v\n%s", err, source)
		}
		return string(text)
	}
}

type starter func(interp.Range, []any) (printed []byte, err error)

func interpreted(_ testing.TB, m *ir.Module) starter {
	return func(r interp.Range, args []any) ([]byte, error) {
		records := make(launch.PrintBuffer, 512)
		records.Reset()
		r.Print = bytesOf(records)
		words := make([]any, len(args))
		for i, a := range args {
			if p, ok := a.(*picture); ok {
				a = p.Bytes()
			}
			words[i] = a
		}
		err := interp.Run(m, r, words...)
		return printf.Append(nil, records), err
	}
}

func device(t testing.TB) *cpu.Device {
	d, err := cpu.Open()
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func compiled(t testing.TB, m *ir.Module) starter {
	d := device(t)
	built := d.NewProgram(check.Bounds) // which must find no fault in the library
	t.Cleanup(built.Release)
	k := built.Kernel("k", func() (*ir.Module, error) { return m, nil })
	return func(r interp.Range, args []any) ([]byte, error) {
		var printed bytes.Buffer
		l := cpu.Launch{Dims: len(r.Global), Global: triple(r.Global), Local: triple(r.Local), Offset: triple(r.Offset), Output: &printed}
		for _, a := range args {
			switch a := a.(type) {
			case *picture:
				l.Args = append(l.Args, cpu.Arg{Kind: cpu.Image, Data: a.Bytes(), Memory: a.texels})
			case uint32:
				l.Args = append(l.Args, cpu.Arg{Kind: cpu.Scalar, Bits: uint64(a)})
			default:
				l.Args = append(l.Args, cpu.Arg{Kind: cpu.Buffer, Memory: bytesOf(a)})
			}
		}
		err := d.Run(k, &l)
		return printed.Bytes(), err
	}
}

func triple(sizes []int) (all [3]uint64) {
	for d, n := range sizes {
		all[d] = uint64(n)
	}
	return all
}

// subGroupWidths are those that kernels can be run with.
func subGroupWidths(t testing.TB) []int {
	if *onDevice {
		return []int{device(t).Info().SubGroupWidth}
	}
	return []int{4, 16}
}

func items(n int) interp.Range { return interp.Range{Global: []int{n}} }

// A column holds the lanes of many values of one type, each as its bits.
type column struct {
	builtin.Type
	bits []uint64
}

func (c column) elem() ir.Type { return c.IR().Elem() }

// at is a lane of value i. A scalar is the same in every lane.
func (c column) at(i, lane int) uint64 { return c.bits[i*int(c.Lanes)+lane%int(c.Lanes)] }

// offset is where the nth of all the lanes lies in memory, in which three take the room of four.
func (c column) offset(n int) int {
	if c.Lanes == 3 {
		n += n / 3
	}
	return n * c.elem().Size()
}

func (c column) pack() []byte {
	memory := launch.AlignedBytes(c.offset(len(c.bits))+1, 128)
	for n := range c.bits {
		copy(memory[c.offset(n):], bytesOf(c.bits[n : n+1])[:c.elem().Size()])
	}
	return memory
}

func (c column) unpack(memory []byte) {
	for n := range c.bits {
		c.bits[n] = 0
		copy(bytesOf(c.bits[n : n+1])[:c.elem().Size()], memory[c.offset(n):])
	}
}

// apply calls an overload on n values from each column.
func apply(t testing.TB, o builtin.Overload, n int, in []column) column {
	t.Helper()
	out := column{o.Result, make([]uint64, n*int(o.Result.Lanes))}
	params, operands, args := "", make([]string, len(in)), []any{out.pack()}
	for i, c := range in {
		params += fmt.Sprintf(", global %s *a%d", c.Type, i)
		operands[i] = fmt.Sprintf("a%d[i]", i)
		args = append(args, c.pack())
	}
	run(t, fmt.Sprintf("kernel void k(global %s *r%s) { size_t i = get_global_id(0); r[i] = %s(%s); }",
		o.Result, params, o.Name, strings.Join(operands, ", ")), items(n), args...)
	out.unpack(args[0].([]byte))
	return out
}

// overloads gives those of a name whose first parameter passes a test: all the scalar ones and, unless
// -every is set, one vector width in turn for each.
func overloads(t testing.TB, name string, keep func(builtin.Kind) bool) (some []builtin.Overload) {
	t.Helper()
	for _, o := range builtin.Overloads(name) {
		widest, turn := o.Result.Lanes, len(name)+int(o.Result.Kind)+int(o.Params[0].Kind)
		for _, p := range o.Params {
			widest = max(widest, p.Lanes)
		}
		if keep(o.Params[0].Kind) && (*every || widest == 1 || widest == [...]uint8{2, 3, 4, 8, 16}[turn%5]) {
			some = append(some, o)
		}
	}
	return some
}

// numberKinds are those that vectors are made of.
var numberKinds = []builtin.Kind{
	builtin.Char, builtin.UChar, builtin.Short, builtin.UShort, builtin.Int, builtin.UInt, builtin.Long, builtin.ULong,
	builtin.Half, builtin.Float, builtin.Double,
}

func isInteger(k builtin.Kind) bool { return builtin.Char <= k && k <= builtin.ULong }
func isFloat(k builtin.Kind) bool   { return builtin.Half <= k && k <= builtin.Double }
func isNumber(k builtin.Kind) bool  { return isInteger(k) || isFloat(k) }
func isSigned(k builtin.Kind) bool  { return isInteger(k) && k.String()[0] != 'u' }
