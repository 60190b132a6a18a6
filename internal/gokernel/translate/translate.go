// Package translate turns a Go function into an OpenCL C kernel with the same meaning.
//
// It walks the typed syntax once, and writes one C statement for each operation, so C's order of
// evaluation never matters. Every call is inlined. That gives each pointer one address space, makes
// generics and function values a matter of what is known at that point of the walk, and lets a panic
// simply leave the kernel.
//
// On the way it keeps each integer as a linear form (form.go). From those come the proofs that the host
// tries before a launch (prove.go), and the refusal of calls that plainly depend on each other (depend.go).
package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"

	"github.com/clove-cl/clove/internal/gokernel/abi"
	"golang.org/x/tools/go/packages"
)

// Request names a kernel.
type Request struct {
	Func   *ast.FuncDecl
	Dims   int
	Reduce string // sum, min, max or nothing
	Maps   bool   // Func takes an element and returns one
}

// Kernel is a translated kernel.
type Kernel struct {
	abi.Spec
	Signature *types.Signature // of the loop's body
	Source    string
	Globals   []*types.Var // whose addresses follow the arguments
	// HostOnly names memory that the kernel writes and that no buffer can stand for, if there is any.
	HostOnly string
	Buffers  []bool // for each parameter after the indices: a buffer can stand for it
}

// Error is a reason why Go code cannot be a kernel.
type Error struct {
	Pos    token.Position
	Reason string
}

func (e *Error) Error() string { return e.Pos.String() + ": " + e.Reason }

// maxLines bounds what inlining makes of helpers that each call the next several times.
const maxLines = 200_000

// translator is the state of the walk through one kernel.
type translator struct {
	*Source
	Kernel
	prover

	frame *frame
	pos   token.Pos // of what is being translated, outside the standard library
	loop  *loop     // the innermost
	items *itemLoop // that is open
	yield *yieldBody
	jumps int // made so far

	discards bool // the result of the atomic operation that is being translated
	inBulk   bool // within the body that bulk runs

	names    int
	lines    []line
	decls    []func() (ctype, name string)
	types    cTypes
	params   []string // of the C function
	layouts  []string // of the Go arguments
	roots    []*root  // of the memory among them
	globals  map[*types.Var]*place
	strings  map[string]value
	tables   []string
	accesses []access
	holders  []*origin
	used     map[*declaration]bool
	methods  map[*types.Func]bool // that those name

	multiplies, adds bool // floats
}

// line is a C statement. One that depends on what the rest of the walk finds is written late.
type line struct {
	pos  token.Pos
	text string
	late func() string
	// sets is the variable of a statement that does nothing but compute or load it.
	sets string
}

// Translate translates a function of the source's own package. Its error is an *Error.
func (s *Source) Translate(r Request) (k *Kernel, err error) {
	t := &translator{
		Source: s, globals: map[*types.Var]*place{}, strings: map[string]value{},
		used: map[*declaration]bool{}, methods: map[*types.Func]bool{},
	}
	t.Absent = map[string][]string{}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			k, err = nil, cause
		default:
			k, err = nil, &Error{s.main.Fset.Position(t.pos), fmt.Sprintf("internal error in clove gen: %v", cause)}
		}
	}()
	t.kernel(r)
	return &t.Kernel, nil
}

// refuse ends the translation with an error at the current place.
func (t *translator) refuse(format string, args ...any) {
	reason, within := fmt.Sprintf(format, args...), ""
	for f := t.frame; f != nil && isStandard(f.pkg); f = f.caller {
		within = " (in " + f.name + ")"
	}
	panic(&Error{t.main.Fset.Position(t.pos), reason + within})
}

func (t *translator) refuseAt(pos token.Pos, format string, args ...any) {
	t.pos, t.frame = pos, nil
	t.refuse(format, args...)
}

// at moves the current place. Errors in the standard library are told at the user's call.
func (t *translator) at(pos token.Pos) {
	if !isStandard(t.frame.pkg) {
		t.pos = pos
	}
}

func isStandard(p *packages.Package) bool { return p.Module == nil }

func (t *translator) place(pos token.Pos) (file string, line int) {
	p := t.main.Fset.PositionFor(pos, false)
	return filepath.Base(p.Filename), p.Line
}

func (t *translator) emit(format string, args ...any) {
	if len(t.lines) == maxLines {
		t.refuse("with its calls inlined, the kernel has more than %d operations", maxLines)
	}
	t.lines = append(t.lines, line{pos: t.pos, text: fmt.Sprintf(format, args...)})
}

func (t *translator) emitLate(text func() string) {
	t.lines = append(t.lines, line{pos: t.pos, late: text})
}

// name returns a new C identifier that recalls a Go one. The number keeps it apart from all of OpenCL's.
func (t *translator) name(hint string) string {
	t.names++
	if hint = asciiOnly(hint); hint == "" {
		return fmt.Sprintf("t%d", t.names)
	}
	return fmt.Sprintf("%s_%d", hint, t.names)
}

func asciiOnly(name string) string {
	return strings.TrimLeft(strings.Map(func(r rune) rune {
		isLetter := 'a' <= r|' ' && r|' ' <= 'z'
		if isLetter || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, name), "0123456789")
}

// declare returns a new private C variable.
func (t *translator) declare(ctype, hint string) string {
	name := t.name(hint)
	t.decls = append(t.decls, func() (string, string) { return ctype, name })
	return name
}
