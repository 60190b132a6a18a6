// Package clc is the OpenCL C front end.
//
// Compile preprocesses, parses and checks one source text into a unit. Link joins units into a
// program, whose kernels are lowered to IR one at a time, on demand. Every fault in a user's program
// is found by Compile or Link, so lowering cannot fail. Units and programs never change, and are safe
// to share among goroutines.
//
// The work is done below: preprocess gives tokens, parse reads them and calls sema, which builds the
// tree, and lower turns that into IR. The built-in functions are OpenCL C too, from builtin, and
// Builtin lowers them for other front ends.
package clc

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/clove-cl/clove/internal/floatmode"
	"github.com/clove-cl/clove/internal/front/clc/parse"
	"github.com/clove-cl/clove/internal/front/clc/preprocess"
	"github.com/clove-cl/clove/internal/front/clc/sema"
	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/source"
)

// survive turns a fault of the compiler's own into a failed build.
func survive(err *error) {
	if r := recover(); r != nil {
		*err = &program.Error{Log: fmt.Sprintf("error: internal compiler error: %v\n%s", r, debug.Stack())}
	}
}

// Compiler is the front end, as the runtime takes it.
type Compiler struct{}

// unit is a compiled source text.
type unit struct {
	options  program.Options
	warnings string
	tree     *tree.Unit
	tokens   []token.Token
	table    *token.Table
	files    *source.Set
}

// Compile checks a source text.
func (Compiler) Compile(in program.Input) (program.Unit, error) {
	u, err := compile(&input{in}, parse.Unit)
	if err != nil {
		return nil, err
	}
	return u, nil
}

func compile(in *input, read func(*sema.Checker, []token.Token) *tree.Unit) (_ *unit, err error) {
	defer floatmode.Reset().Restore()
	defer survive(&err)
	u := &unit{options: in.Options, table: parse.NewTable(), files: &source.Set{}}
	log := &source.Log{Files: u.files, NoWarnings: in.Options.NoWarnings, WarningsAsErrors: in.Options.WarningsAsErrors}
	if in.Preprocessed {
		u.tokens = preprocess.Reread(in.Source, u.table, log)
	} else {
		u.tokens = preprocess.Run(cmp.Or(in.Name, "<source>"), in.Source, in.preprocessing(), u.table, log)
	}
	u.tree = read(sema.New(in.dialect(), u.table, log), u.tokens)
	if u.warnings = log.String(); log.Errors() > 0 {
		return nil, &program.Error{Log: u.warnings}
	}
	return u, nil
}

func (u *unit) Warnings() string { return u.warnings }

func (u *unit) Preprocessed() string { return preprocess.Print(u.tokens, u.table, u.files) }

// Build compiles and links one source text.
func Build(in program.Input) (*program.Program, error) {
	u, err := Compiler{}.Compile(in)
	if err != nil {
		return nil, err
	}
	linked, err := Compiler{}.Link(u)
	if err != nil {
		return nil, &program.Error{Log: u.Warnings() + err.Error()}
	}
	return linked, nil
}

// Signatures returns the kernels of a source text whose function bodies may use what this front end
// does not know, such as another driver's built-ins. They cannot be lowered.
func Signatures(in program.Input) (kernels []*program.Kernel, err error) {
	in.Options.NoWarnings = true
	u, err := compile(&input{in}, parse.Signatures)
	if err != nil {
		return nil, err
	}
	for o := range u.kernels {
		kernels = append(kernels, u.signature(o, 0))
	}
	return kernels, nil
}

// LowerSource builds a source text with default options and lowers one kernel. It is for tests.
func LowerSource(text, kernel string) (*ir.Module, error) {
	linked, err := Build(program.Input{Source: text})
	if err != nil {
		return nil, err
	}
	k := linked.Kernel(kernel)
	if k == nil {
		return nil, &program.Error{Log: "error: no kernel named '" + kernel + "'"}
	}
	return linked.Lower(k), nil
}
