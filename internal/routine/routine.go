// Package routine compiles a function in OpenCL C that one thread calls as it would any other: there is no
// range, no launch and no variant, and a call takes tens of nanoseconds.
//
// It is for algorithms that work across the lanes of a vector, such as a sorting network. Their vectors
// go to registers as written, and prelude.cl, which they include, has what OpenCL C cannot name.
//
// A routine is a kernel whose parameters are longs and global pointers, the first being to [Words] for
// its results and its own use. All its vectors have LANES lanes, and its arrays must fit in registers.
//
// Assumes: its accesses are inside their objects (the caller: nothing is checked).
package routine

import (
	"embed"
	"errors"
	"fmt"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/compile"
	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/native"
	"github.com/clove-cl/clove/internal/program"
)

//go:embed prelude.cl
var headers embed.FS

// Routine is machine code, which stays for the life of the process.
type Routine struct {
	name string
	code *native.Code
}

// Load compiles the kernel of that name for this processor, which must run t.
func Load(t *codegen.Target, source, name string) (*Routine, error) {
	defer native.HoldHandlers().Release()
	object, err := Compile(t, source, name)
	if err != nil {
		return nil, err
	}
	code, err := native.Load(object.Text)
	if err == nil && native.AnnouncesCode() {
		_ = code.Announce(name, 0, object.CodeBytes) // a call does not fail for want of a profile
	}
	return &Routine{name, code}, err
}

// Compile translates the kernel of that name.
func Compile(t *codegen.Target, source, name string) (object *codegen.Object, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot compile %s: %w", name, err)
		}
	}()
	options, err := program.ParseOptions("-w")
	if err != nil {
		return nil, err
	}
	text := fmt.Sprintf("#define HAS_COMPRESS %d\n#define VECTOR_REGISTERS %d\n%s", map[bool]int{true: 1}[t.MaskRegs], t.VectorRegs, source)
	linked, err := clc.Build(program.Input{Source: text, Options: options, FS: headers})
	if err != nil {
		return nil, err
	}
	kernel := linked.Kernel(name)
	if kernel == nil {
		return nil, errors.New("there is no such kernel")
	}
	m := linked.Lower(kernel)
	for _, f := range m.Funcs {
		findShuffles(f)
	}
	emitPrimitives(m)
	m.Funcs = append([]*ir.Func{entryFor(m.Funcs[0])}, m.Funcs...)
	prepared, err := compile.Prepare(m)
	if err != nil {
		return nil, err
	}
	if m, err = prepared.Optimize(); err != nil {
		return nil, err
	}
	emitCompressions(m)
	if object, err = codegen.Compile(t, m, codegen.Options{}); err == nil && object.StackBytes > stackBytes {
		err = errors.New("it needs too much stack")
	}
	return object, err
}

// entryFor returns a function that calls f with the words at its one parameter.
func entryFor(f *ir.Func) *ir.Func {
	entry := ir.NewFunc(f.Name)
	b, words := ir.NewBuilder(entry.Entry()), entry.AddParam("words", ir.Ptr)
	var args []*ir.Value
	for i, p := range f.Params {
		args = append(args, b.Load(p.Value.Type, ir.Constant, b.Offset(words, int64(8*i))))
	}
	b.Emit(ir.Call, ir.Void, args...).Aux, f.Inlining = f, ir.InlineAlways
	b.Block.ReturnWith()
	return entry
}
