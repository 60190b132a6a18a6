// Package check keeps a kernel's accesses inside their objects, and reads what it reports.
//
// It runs on optimised code, just before the vectoriser, and most accesses need nothing: package proof
// shows that the launch keeps them inside. The others are tested, those through one pointer together
// (group.go). A pointer's origin is the object that it points into, that object's size, and the offset
// (origin.go); one that comes from memory is looked up (locate.go). The test is one unsigned comparison,
// of a 32-bit index if it can be (target.go, guard.go).
//
// To find races it runs on code that is not yet optimised. Work-items run one after another, and each
// access also goes through a record of who last wrote and read that memory (race.go).
package check

import (
	"fmt"
	"strings"

	"github.com/clove-cl/clove/internal/check/proof"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/source"
)

// Mode is a set of checks.
type Mode uint8

// The checks, which all include Bounds.
const (
	Bounds  Mode = 1 << iota
	Races        // never with Lenient
	Lenient      // a read that is nearer to its object than that is long gives zeros, as programs from GPUs need
	Notices      // such a read is noted in the table
	Off          // only as a request: no checks, unless another request names some
)

// ParseMode reads names of checks, separated by commas.
func ParseMode(text string) (mode Mode, err error) {
	for name := range strings.FieldsFuncSeq(strings.ToLower(text), func(c rune) bool { return c == ',' || c == ' ' }) {
		switch name {
		case "bounds":
			mode |= Bounds
		case "races", "all":
			mode |= Bounds | Races
		case "off":
			mode |= Off
		default:
			return 0, fmt.Errorf("there is no check called %q: the choices are bounds, races and off", name)
		}
	}
	return mode, nil
}

// Option asks for checks among a program's build options. The compiler never sees it, nor does a binary keep it.
const Option = "-clove-check="

// CutOptions returns the checks that build options ask for, and the other options.
func CutOptions(options string) (all Mode, rest string, err error) {
	for word := range strings.FieldsSeq(options) {
		if names, ok := strings.CutPrefix(word, Option); ok {
			mode, err := ParseMode(names)
			if err != nil {
				return 0, "", err
			}
			all, options = all|mode, strings.Replace(options, word, "", 1)
		}
	}
	return all, options, nil
}

// Or gives the checks for the requests in m, where silence means usual.
func (m Mode) Or(usual Mode) Mode {
	if m == 0 {
		return usual
	}
	return m &^ Off
}

// Object is something that pointers point into.
type Object struct {
	Name     string
	Space    ir.Space
	Param    int          // the kernel's parameter that it belongs to, or -1
	Texels   bool         // it is what an image parameter describes, not the descriptor
	Variable *ir.Variable // or nil
	Size     int          // where there is no parameter
	Written  bool
	Granule  int // every write is made of aligned runs of so many bytes
}

// Parameters returns the objects of a kernel's parameters. After its own, the checked kernel takes
// the address of a Table; a bit for each of the first 64 objects that is watched for races; and for each
// of these objects, how many of its bytes lie before the argument, and its size.
func Parameters(kernel *ir.Func, mode Mode) (objects []Object) {
	for i, p := range kernel.Params {
		if p.Value.Type != ir.Ptr {
			continue
		}
		objects = append(objects, Object{Name: p.Name, Space: p.Space, Param: i, Granule: maxGranule})
		if p.Space == ir.Constant && mode&Races != 0 {
			objects = append(objects, Object{Name: p.Name, Space: ir.Global, Param: i, Texels: true, Granule: maxGranule})
		}
	}
	return objects
}

// The places of the added parameters, after the kernel's own.
const (
	TableParam = iota
	WatchedParam
	ExtentParams
)

// HostBytes is the size that stands for the host's own memory, of which nothing is known. A pointer to
// it is taken to be in the middle.
const HostBytes = 1 << 60

// use is an access in the source.
type use struct {
	pos      source.Pos
	at, size int64 // in bytes, from the pointer that its site tests
	writes   bool
	atomic   bool
}

// site is the accesses that one test covers, and what its findings need not say.
type site struct {
	uses   []use
	scale  int64 // of the index, or 0
	signed bool
	object int // or noObject
}

// Layout describes a checked kernel.
type Layout struct {
	Premises proof.Premises // without which it must not run
	Objects  []Object       // those of Parameters come first
	Searches bool           // it looks pointers up, so the table must say where everything is
	Tests    []source.Pos   // of the accesses that are tested as they happen

	mode  Mode
	reads bool // it compares addresses with where an object is, which callees and reports find in the table
	sites []site
}

// Target is what the checked kernel is for. The zero value is the interpreter.
type Target struct {
	Spec   *launch.Spec  // of the variant, whose code has been optimised and will be vectorised
	Launch *proof.Launch // one that it is to run, or nil to prove only what holds of all
}

// Instrument adds checks to a module whose calls have been inlined as far as they will be. If it finds
// races, the module must go through the inliner again.
func Instrument(m *ir.Module, mode Mode, target Target) *Layout {
	in := &instrumenter{
		Layout: &Layout{Objects: Parameters(m.Funcs[0], mode), mode: mode}, Target: target,
		module: m, kernel: m.Funcs[0], functions: map[*ir.Func]*function{}, known: map[any]int{}, anyGranule: maxGranule,
	}
	if target.Spec != nil {
		in.prover = proof.New(target.Spec, target.Launch)
	}
	in.survey()
	if in.prover != nil {
		in.Premises = in.prover.Premises()
	}
	if in.Tests != nil {
		in.rewrite()
	}
	return in.Layout
}
