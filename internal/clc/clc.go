// Package clc is the OpenCL C front end.
//
// Compile preprocesses, parses and checks one source text into a Unit. Link joins units into a
// Program, whose kernels are lowered to IR one at a time, on demand. Every fault in a user's program
// is found by Compile or Link, so lowering cannot fail. Units and programs never change, and are safe
// to share among goroutines.
package clc

import (
	"io/fs"

	"github.com/clove-cl/clove/internal/clc/types"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// Input is what one compilation reads.
type Input struct {
	Name    string // of the source in diagnostics; empty means "<source>"
	Source  string
	Options Options
	Headers map[string]string // embedded headers by include name, searched first
	FS      fs.FS             // where #include looks next; nil means the operating system's files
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

// Unit is a compiled source text.
type Unit struct {
	Options Options
	Log     string // its warnings
}

// Compile checks a source text. Its error is an *Error.
func Compile(Input) (*Unit, error) { return nil, &Error{"error: the front end is not written yet"} }

// Preprocessed returns a text that needs no headers, and compiles to the same unit.
func (u *Unit) Preprocessed() string { return "" }

// Program is a set of linked units.
type Program struct {
	Units     []*Unit
	Kernels   []*Kernel      // in source order
	Variables []*ir.Variable // those in Global space, which keep their contents between launches
}

// Link resolves the units' references to each other. Its error is an *Error.
func Link(units ...*Unit) (*Program, error) { return &Program{Units: units}, nil }

// CheckLibrary is Link for a library, whose references may stay open. A library is just its units.
func CheckLibrary(...*Unit) error { return nil }

// Build compiles and links one source text.
func Build(in Input) (*Program, error) {
	unit, err := Compile(in)
	if err != nil {
		return nil, err
	}
	return Link(unit)
}

// Kernel finds a kernel by name, or returns nil.
func (p *Program) Kernel(name string) *Kernel {
	for _, k := range p.Kernels {
		if k.Name == name {
			return k
		}
	}
	return nil
}

// Position is a place in the user's source.
type Position struct {
	File         string
	Line, Column int
}

// Position looks up a position of the program's IR.
func (p *Program) Position(source.Pos) Position { return Position{} }

// Lower returns a new module for one of the program's kernels. Its first function has one parameter
// for each of the kernel's.
func (p *Program) Lower(*Kernel) *ir.Module { return nil }

// Kernel is the signature of a kernel.
type Kernel struct {
	Name         string
	Pos          source.Pos
	Params       []Param
	Attributes   string // as CL_KERNEL_ATTRIBUTES gives them
	RequiredSize [3]int // reqd_work_group_size, or zeros
	SizeHint     [3]int // work_group_size_hint, or zeros
	// UniformGroups says that the global size must be a multiple of the local size.
	UniformGroups bool
	Unit          *Unit // that defines it
}

// Param is a parameter of a kernel. The fields after Type are what clGetKernelArgInfo gives.
type Param struct {
	Name string
	Type types.Type // an array parameter is a pointer

	TypeName string
	Space    types.Space  // of what a pointer points at; Global for an image; else Private
	Access   types.Access // of an image
	Quals    types.Quals  // of what a pointer points at, and Restrict of the pointer; else none
}

// ByReference reports whether the kernel takes the argument as the address of its bytes: a vector,
// a struct, a union or an image's descriptor.
func (p Param) ByReference() bool {
	return p.Type.IsVector() || p.Type.Kind.IsRecord() || p.Type.Kind.IsImage()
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

// Signatures returns the kernels of a source text whose function bodies may use what this front end
// does not know, such as another driver's built-ins. They cannot be lowered.
func Signatures(Input) ([]*Kernel, error) { return nil, nil }
