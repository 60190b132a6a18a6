package codegen_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/arch/arm64/arm64asm"
	"golang.org/x/arch/x86/x86asm"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/codegen/disasm"
	"github.com/clove-cl/clove/internal/interp"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/native"
)

// eachTarget runs test for every target that this CPU has, and every number of lanes, 1 included.
func eachTarget(t *testing.T, test func(t *testing.T, target *codegen.Target, lanes int)) {
	if !native.Supported || len(codegen.Native()) == 0 {
		t.Skip("no machine code runs here")
	}
	for _, target := range codegen.Native() {
		for _, lanes := range []int{1, 4, 8, 16} {
			if lanes <= target.Lanes {
				t.Run(target.Name+"/"+ir.I32.Vec(lanes).String(), func(t *testing.T) { test(t, target, lanes) })
			}
		}
	}
}

// A program takes the addresses of its input and its output, and a number.
type program struct {
	*ir.Builder
	module     *ir.Module
	in, out, n *ir.Value
	written    int64
}

func newProgram() *program {
	f := ir.NewFunc("test")
	return &program{
		Builder: ir.NewBuilder(f.Entry()), module: &ir.Module{Funcs: []*ir.Func{f}},
		in: f.AddParam("in", ir.Ptr), out: f.AddParam("out", ir.Ptr), n: f.AddParam("n", ir.I64),
	}
}

// read loads a t from the input, where a truth value is the lowest bit of a word.
func (p *program) read(t ir.Type, from *ir.Value) *ir.Value {
	if t.Elem() == ir.I1 {
		return p.BinaryInt(ir.Ne, p.BinaryInt(ir.And, p.read(t.Of(ir.I32), from), 1), 0)
	}
	return p.Load(t, ir.Global, from)
}

// definite replaces any NaN in x by one particular NaN.
func (p *program) definite(x *ir.Value) *ir.Value {
	if !x.Type.IsFloat() {
		return x
	}
	y := x
	if x.Type.Elem() == ir.F16 {
		y = p.Emit(ir.FConv, x.Type.Of(ir.F32), x)
	}
	return p.Select(p.Binary(ir.FNe, y, y), p.Int(x.Type, -1), x)
}

// write appends x to the output.
func (p *program) write(x *ir.Value) {
	if x.Type.Elem() == ir.I1 {
		x = p.Emit(ir.ZExt, x.Type.Of(ir.I32), x)
	}
	p.Store(ir.Global, p.Offset(p.out, p.written), p.definite(x))
	p.written += int64(x.Type.Size()+7) &^ 7
}

func address(b []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) }

func guarded(t testing.TB, size int) *native.Buffer {
	b, err := native.Alloc(max(native.Align, (size+native.Align-1)&^(native.Align-1)))
	if err != nil {
		t.Fatal(err)
	}
	clear(b.Bytes())
	return b
}

type loaded struct {
	*codegen.Object
	code   *native.Code
	thread *native.Thread
}

func load(t testing.TB, target *codegen.Target, m *ir.Module) *loaded {
	t.Helper()
	if err := m.Verify(); err != nil {
		t.Fatalf("%v\n%s", err, m)
	}
	object, err := codegen.Compile(target, m.Clone(), codegen.Options{Check: true})
	if err != nil {
		t.Fatalf("%v\n%s", err, m)
	}
	checkInstructions(t, object)
	l := &loaded{Object: object}
	if l.code, err = native.Load(object.Text); err != nil {
		t.Fatal(err)
	}
	if l.thread, err = native.NewThread(object.StackBytes); err != nil {
		t.Fatal(err)
	}
	return l
}

func checkInstructions(t testing.TB, o *codegen.Object) {
	t.Helper()
	const evex = 0x62
	for at, size := 0, 4; at < o.CodeBytes; at += size {
		var err error
		if code := o.Text[at:o.CodeBytes]; o.Target.Arch == "amd64" {
			var inst x86asm.Inst
			inst, err = x86asm.Decode(code, 64)
			if size = inst.Len; !o.Target.MaskRegs && (code[0] == evex || strings.HasPrefix(inst.Op.String(), "K")) {
				err = errors.New("it needs AVX-512")
			}
		} else if _, isTrap := o.TrapAt(at); !isTrap && !disasm.IsARM64Dot(binary.LittleEndian.Uint32(code)) {
			_, err = arm64asm.Decode(code)
		}
		if err != nil {
			t.Fatalf("instruction at %#x: %v\n%s", at, err, disasm.Text(o, nil))
		}
	}
}

func (l *loaded) call(a, b, c uint64) *native.Fault { return l.thread.Call(l.code, a, b, c) }

func (l *loaded) free() {
	l.code.Free()
	l.thread.Free()
}

// compare ends p, and runs it on each input both natively and in the interpreter.
func (p *program) compare(t *testing.T, target *codegen.Target, name string, inputs ...[]byte) {
	t.Helper()
	p.Block.ReturnWith()
	p.module.Funcs[0].BuildSSA()
	code := load(t, target, p.module)
	defer code.free()
	oracle := interp.Load(p.module, 1, nil)
	in, out := guarded(t, len(inputs[0])), guarded(t, int(p.written))
	defer in.Free()
	defer out.Free()
	for _, input := range inputs {
		copy(in.Bytes(), input)
		clear(out.Bytes())
		if _, err := oracle.Call(nil, address(in.Bytes()), address(out.Bytes()), 3); err != nil {
			t.Fatalf("%s: %v\n%s", name, err, p.module)
		}
		want := bytes.Clone(out.Bytes())
		clear(out.Bytes())
		if fault := code.call(address(in.Bytes()), address(out.Bytes()), 3); fault != nil {
			t.Fatalf("%s: fault at %#x\n%s\n%s", name, fault.PC-code.code.Addr(), p.module, disasm.Text(code.Object, nil))
		}
		for at := 0; at < len(want); at += 8 {
			if got := out.Bytes()[at:][:8]; !bytes.Equal(got, want[at:][:8]) {
				t.Fatalf("%s: output %d is %016x, want %016x\n%s\n%s", name, at, binary.LittleEndian.Uint64(got),
					binary.LittleEndian.Uint64(want[at:]), p.module, disasm.Text(code.Object, nil))
			}
		}
	}
}

var edgeFloats = []float64{
	0, 1, 0.5, 1.5, 2.5, 65504, 65520, 1 << 24, 1 << 31, 1<<31 - 128, 1 << 32, 1 << 63, 1<<63 + 1<<40, 1 + 0x1p-11 + 0x1p-40,
	0x1p-25, 0x1p-24, 0x1p-149, 0x1p-1074, math.MaxFloat32, math.Inf(1), math.NaN(),
}

// interesting draws a lane of type t, often from the edges.
func interesting(r *rand.Rand, t ir.Type) uint64 {
	if t.IsFloat() && t.Bits() > 16 && r.IntN(8) > 0 {
		x := r.NormFloat64() * math.Exp2(float64(r.IntN(40)-8))
		if r.IntN(2) == 0 {
			x = math.Copysign(edgeFloats[r.IntN(len(edgeFloats))], x)
		}
		return ir.FloatBits(t.Elem(), x)
	}
	switch r.IntN(5) {
	case 0:
		return t.Wrap(uint64(r.IntN(5) - 2))
	case 1:
		return t.Wrap(1<<r.IntN(t.Bits()) - uint64(r.IntN(2)))
	case 2:
		return t.Wrap(1<<(t.Bits()-1) - uint64(r.IntN(2)))
	case 3:
		return t.Wrap(r.Uint64() >> r.IntN(64))
	}
	return t.Wrap(r.Uint64())
}

// fill draws size bytes of lanes of type t.
func fill(r *rand.Rand, t ir.Type, size int) []byte {
	if t.Elem() == ir.I1 {
		t = ir.I32
	}
	var data []byte
	for len(data) < size {
		data = binary.LittleEndian.AppendUint64(data, interesting(r, t))[:len(data)+t.Elem().Size()]
	}
	return data
}

func randomConst(r *rand.Rand, f *ir.Func, t ir.Type) *ir.Value {
	if !t.IsVector() || r.IntN(4) > 0 {
		return f.Const(t, interesting(r, t))
	}
	lanes := make([]uint64, t.Lanes())
	for i := range lanes {
		lanes[i] = interesting(r, t)
	}
	return f.ConstVec(t, lanes)
}

// A signature is an operation on lanes, with the types of its result and of its operands.
type signature struct {
	op       ir.Op
	to, from ir.Type
	args     int
}

var (
	integers = []ir.Type{ir.I8, ir.I16, ir.I32, ir.I64}
	floats   = []ir.Type{ir.F32, ir.F64}
	elements = []ir.Type{ir.I1, ir.I8, ir.I16, ir.I32, ir.I64, ir.F16, ir.F32, ir.F64}
)

// signatures lists every exact operation on lanes but Select.
func signatures() (all []signature) {
	add := func(first, last ir.Op, args int, types ...ir.Type) {
		for op := first; op <= last; op++ {
			for _, t := range types {
				if op.IsCompare() {
					all = append(all, signature{op, ir.I1, t, args})
				} else {
					all = append(all, signature{op, t, t, args})
				}
			}
		}
	}
	add(ir.Add, ir.MaxU, 2, integers...)
	add(ir.Abs, ir.Popcount, 1, integers...)
	add(ir.DotS, ir.DotUS, 2, ir.I32)
	add(ir.And, ir.Xor, 2, ir.I1)
	add(ir.Eq, ir.Ne, 2, ir.I1)
	add(ir.Eq, ir.LeU, 2, integers...)
	add(ir.FAdd, ir.FDiv, 2, floats...)
	add(ir.Fma, ir.Fma, 3, floats...)
	add(ir.FMin, ir.FMax, 2, floats...)
	add(ir.FNeg, ir.Sqrt, 1, floats...)
	add(ir.Floor, ir.RoundEven, 1, floats...)
	add(ir.FEq, ir.FLe, 2, floats...)
	for _, from := range elements {
		for _, to := range elements {
			for _, op := range conversionsBetween(from, to) {
				all = append(all, signature{op, to, from, 1})
			}
		}
	}
	return all
}

func conversionsBetween(from, to ir.Type) (ops []ir.Op) {
	switch {
	case from == to || to == ir.I1:
	case from.IsInt() && to.IsInt() && from < to:
		return []ir.Op{ir.SExt, ir.ZExt}
	case from.IsInt() && to.IsInt():
		return []ir.Op{ir.Trunc}
	case from.IsFloat() && to.IsFloat():
		return []ir.Op{ir.FConv}
	case min(from.Bits(), to.Bits()) >= 32 && to.IsFloat():
		ops = []ir.Op{ir.SToF, ir.UToF}
	case min(from.Bits(), to.Bits()) >= 32:
		ops = []ir.Op{ir.FToS, ir.FToU}
	}
	if from != to && from.Bits() == to.Bits() {
		ops = append(ops, ir.Bitcast)
	}
	return ops
}

// apply emits the operation, having kept its operands to where its result is defined.
func (p *program) apply(s signature, args ...*ir.Value) *ir.Value {
	x := args[0]
	switch s.op {
	case ir.Bitcast:
		args[0] = p.definite(x)
	case ir.FToS, ir.FToU:
		low, high := 0.0, math.Ldexp(1-0x1p-24, s.to.Bits())
		if s.op == ir.FToS {
			low, high = -high/2, high/2
		}
		x = p.Binary(ir.FMax, x, p.Const(x.Type, ir.FloatBits(s.from, low)))
		args[0] = p.Binary(ir.FMin, x, p.Const(x.Type, ir.FloatBits(s.from, high)))
	}
	return p.Emit(s.op, x.Type.Of(s.to), args...)
}
