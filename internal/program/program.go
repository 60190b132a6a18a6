// Package program is what the runtime knows of a program, whatever its language: the options of its
// build, its kernels with their signatures, and how to get their IR. Front ends meet here.
package program

import (
	"io/fs"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// Compiler is a front end. Its errors are *Error.
type Compiler interface {
	Compile(Input) (Unit, error)
	// Link resolves the units' references to each other.
	Link(...Unit) (*Program, error)
	// CheckLibrary is Link for a library, whose references may stay open. A library is just its units.
	CheckLibrary(...Unit) error
	// Upgrade rewrites a unit's text from a binary of an earlier format, so that it means what it did.
	Upgrade(text string, format uint32) string
}

// ILCompiler is a front end that takes SPIR-V too.
type ILCompiler interface {
	Compiler
	// ReadIL checks a module, and keeps no reference to its bytes. Its error says why the module is malformed.
	ReadIL([]byte) (Module, error)
}

// Module is a module of SPIR-V. It never changes.
type Module interface {
	// Constant is the type of a specialisation constant, or Void if there is none with that id.
	Constant(id uint32) ir.Type
}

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

	IL        Module            // takes the place of Source
	Constants map[uint32]uint64 // the bits of its specialisation constants, by id
}

// Error is a failed compilation or link.
type Error struct {
	Log string // the diagnostics, as clang would print them
}

func (e *Error) Error() string { return e.Log }

// Unit is a compiled input. It never changes.
type Unit interface {
	Warnings() string
	// Preprocessed returns a text that needs no headers, and compiles to the same unit.
	Preprocessed() string
}

// Program is a set of linked units. It never changes.
type Program struct {
	Kernels   []*Kernel      // in source order
	Variables []*ir.Variable // those in Global space, which keep their contents between launches
	Code
}

// Code is the bodies of a program's kernels, as its front end holds them.
type Code interface {
	// Lower returns a new module, whose first function has one parameter for each of the kernel's.
	Lower(*Kernel) *ir.Module
	// Position looks up a position of that IR.
	Position(source.Pos) source.Position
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

// Kernel is the signature of a kernel.
type Kernel struct {
	Name         string
	Pos          source.Pos
	Params       []Param
	RequiredSize [3]int   // reqd_work_group_size, or zeros
	SizeHint     [3]int   // work_group_size_hint, or zeros
	TypeHint     string   // vec_type_hint
	SubGroupSize int      // that it requires, or 0
	Options      *Options // of the unit that defines it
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
// a long long, a struct, a union or an image's descriptor.
func (p Param) ByReference() bool {
	return p.Type.Form().IsVector() || p.Type.Kind.IsRecord() || p.Type.Kind.IsImage()
}
