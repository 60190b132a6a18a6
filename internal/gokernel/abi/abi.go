// Package abi is what the code that clove gen writes for a Go kernel tells package kernel, as JSON.
//
// A kernel's OpenCL C follows prelude.cl, and takes these arguments:
//
//	long nx, ny, nz            the range
//	global ulong *status       where the first panic is recorded
//	long trips, global T *out  only for a reduction: the trips of a block, and each block's lanes
//	the words of the Params
//
// Generated code outlives the release that wrote it, so what is here may grow but not change.
package abi

import (
	_ "embed"
	"net/url"

	"github.com/clove-cl/clove/internal/gokernel/digest"
	"github.com/clove-cl/clove/internal/gokernel/interval"
)

// Version is the newest Spec.Version that this release reads, and the one that it writes.
const Version = 1

// Prelude defines the functions and macros that translated kernels use.
//
//go:embed prelude.cl
var Prelude string

// Lanes is how many partial results a block of a reduction has.
const Lanes = 32

// ShortCalls is the longest range that is reduced in the order of the loop, and so may run as a plain one.
const ShortCalls = 2048

// A panic's record has a word for each byte of its site, which has two, and of its two operands. Above
// that byte is the call's place in the order of the loop, so that the least word is the first panic's.
const (
	StatusWords = 2 + 8 + 8
	PlaceBits   = 56
	ItemBits    = 24 // the lowest of a place, in a kernel with work-groups, are the trip of its loop over items
)

// Spec describes a kernel.
type Spec struct {
	Version   int
	Name      string   // in Go
	Entry     string   // in OpenCL C
	Indices   []string // the names of the first parameters
	Reduce    string   `json:",omitempty"` // sum, min or max
	GroupSize int      `json:",omitempty"`
	Layout    string   // of the struct of arguments
	Params    []Param  `json:",omitempty"`
	Sites     []Site   `json:",omitempty"`
	Decls     []Decl   // that it was translated from, in its own package

	// These have paths from the kernel's folder, with slashes, and stay within its module.
	Imported []Decl              `json:",omitempty"` // that it was translated from, in other packages
	Absent   map[string][]string `json:",omitempty"` // by folder, names that would hide one of its built-ins or promoted methods

	Bounds []interval.Node `json:",omitempty"`
	Proofs []int           `json:",omitempty"` // the macro Pk is 1 if node Proofs[k] is not negative

	MayPanic   bool `json:",omitempty"` // though every proof holds
	Replayable bool `json:",omitempty"` // what it writes has no effect on where it panics
	Loops      bool `json:",omitempty"` // so a call may take any time
	Fusable    bool `json:",omitempty"` // it multiplies and adds floats
	Generic    bool `json:",omitempty"` // it needs the generic address space

	// MathCalls is about how often a call uses a function of package math whose last bits differ from Go's.
	MathCalls int `json:",omitempty"`
}

// Param is a number or some memory among the arguments, in the order of their fields. A number takes one
// word. So do an array and a pointer to plain data. A slice or a string takes three: the address, the
// length, and the capacity or -1 for nil.
type Param struct {
	Name        string
	CName       string `json:",omitempty"` // of memory
	Written     bool   `json:",omitempty"`
	Elementwise bool   `json:",omitempty"` // a call touches only the element at its index
	Reslices    []int  `json:",omitempty"` // the proofs that it is not sliced past its length; -1 never holds
}

// Site is a place where a kernel may panic.
type Site struct {
	File string
	Line int
	// Message has $1 and $2 for the operands, which are signed unless Unsigned has their bit.
	Message  string
	Literal  bool `json:",omitempty"` // it has no operands
	Unsigned int  `json:",omitempty"`
}

// Decl is a declaration in a file.
type Decl struct {
	File string
	digest.Decl
}

// CFile spells a file's name for #line, in characters that every compiler takes as they are.
func CFile(name string) string { return url.PathEscape(name) }
