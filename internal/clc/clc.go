// Package clc is the OpenCL C front end.
//
// Compile preprocesses, parses and checks one source text into a Unit. Link joins units into a
// Program, whose kernels are lowered to IR one at a time, on demand. Every fault in a user's program
// is found by Compile or Link, so lowering cannot fail. Units and programs never change, and are safe
// to share among goroutines.
//
// The work is done below: preprocess gives tokens, parse reads them and calls sema, which builds the
// tree, and lower turns that into IR. The built-in functions are OpenCL C too, from builtin.
package clc

import (
	"cmp"
	"fmt"
	"io/fs"
	"runtime/debug"

	"github.com/clove-cl/clove/internal/clc/parse"
	"github.com/clove-cl/clove/internal/clc/preprocess"
	"github.com/clove-cl/clove/internal/clc/sema"
	"github.com/clove-cl/clove/internal/clc/token"
	"github.com/clove-cl/clove/internal/clc/tree"
	"github.com/clove-cl/clove/internal/floatmode"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// Input is what one compilation reads.
type Input struct {
	Name    string // of the source in diagnostics; empty means "<source>"
	Source  string
	Options Options
	Headers map[string]string // embedded headers by include name, searched first
	FS      fs.FS             // where #include looks next, before the operating system's files
	// Features are the device's extensions and OpenCL C 3.0 feature macros, such as "cl_khr_fp64" and
	// "__opencl_c_images". Nil means all that the language and its library implement.
	Features []string
	// Preprocessed says that Source came from Unit.Preprocessed. Options must be what they were then.
	Preprocessed bool
}

// Error is a failed compilation or link.
type Error struct {
	Log string // the diagnostics, as clang would print them
}

func (e *Error) Error() string { return e.Log }

// survive turns a fault of the compiler's own into a failed build.
func survive(err *error) {
	if r := recover(); r != nil {
		*err = &Error{fmt.Sprintf("error: internal compiler error: %v\n%s", r, debug.Stack())}
	}
}

// Unit is a compiled source text.
type Unit struct {
	Options Options
	Log     string // its warnings

	tree   *tree.Unit
	tokens []token.Token
	table  *token.Table
	files  *source.Set
}

// Compile checks a source text. Its error is an *Error.
func Compile(in Input) (*Unit, error) { return compile(&in, parse.Unit) }

func compile(in *Input, read func(*sema.Checker, []token.Token) *tree.Unit) (_ *Unit, err error) {
	defer floatmode.Reset().Restore()
	defer survive(&err)
	u := &Unit{Options: in.Options, table: parse.NewTable(), files: &source.Set{}}
	log := &source.Log{Files: u.files, NoWarnings: in.Options.NoWarnings, WarningsAsErrors: in.Options.WarningsAsErrors}
	if in.Preprocessed {
		u.tokens = preprocess.Reread(in.Source, u.table, log)
	} else {
		u.tokens = preprocess.Run(cmp.Or(in.Name, "<source>"), in.Source, in.preprocessing(), u.table, log)
	}
	u.tree = read(sema.New(in.dialect(), u.table, log), u.tokens)
	if u.Log = log.String(); log.Errors() > 0 {
		return nil, &Error{u.Log}
	}
	return u, nil
}

// Preprocessed returns a text that needs no headers, and compiles to the same unit.
func (u *Unit) Preprocessed() string { return preprocess.Print(u.tokens, u.table, u.files) }

// Build compiles and links one source text.
func Build(in Input) (*Program, error) {
	unit, err := Compile(in)
	if err != nil {
		return nil, err
	}
	program, err := Link(unit)
	if err != nil {
		return nil, &Error{unit.Log + err.Error()}
	}
	return program, nil
}

// Signatures returns the kernels of a source text whose function bodies may use what this front end
// does not know, such as another driver's built-ins. They cannot be lowered.
func Signatures(in Input) ([]*Kernel, error) {
	in.Options.NoWarnings = true
	unit, err := compile(&in, parse.Signatures)
	if err != nil {
		return nil, err
	}
	return unit.kernels(0), nil
}

// LowerSource builds a source text with default options and lowers one kernel. It is for tests.
func LowerSource(text, kernel string) (*ir.Module, error) {
	program, err := Build(Input{Source: text})
	if err != nil {
		return nil, err
	}
	k := program.Kernel(kernel)
	if k == nil {
		return nil, &Error{"error: no kernel named '" + kernel + "'"}
	}
	return program.Lower(k), nil
}
