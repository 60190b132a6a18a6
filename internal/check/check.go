// Package check adds checks of memory accesses to a kernel, and reads what they report.
//
// Beside every pointer goes its origin: the object that it points into, that object's size, and the
// offset (origin.go). An access compares the offset with the size before it happens. These are plain
// integers, so the optimiser proves many checks away and the rest are vectorised with the kernel.
// To find races, work-items run one after another, and each access also goes through a record of
// who last wrote and read that memory (race.go).
//
// The checked kernel takes more parameters than the source's: see Layout.
package check

import (
	"fmt"
	"strings"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// Mode is a set of checks.
type Mode uint8

// The checks. Races includes Bounds.
const (
	Bounds Mode = 1 << iota
	Races
)

// ParseMode reads names of checks, separated by commas.
func ParseMode(text string) (mode Mode, err error) {
	for name := range strings.FieldsFuncSeq(strings.ToLower(text), func(c rune) bool { return c == ',' || c == ' ' }) {
		switch name {
		case "bounds":
			mode |= Bounds
		case "races", "all":
			mode |= Bounds | Races
		default:
			return 0, fmt.Errorf("there is no check called %q: the checks are bounds and races", name)
		}
	}
	return mode, nil
}

// Object is something that pointers point into.
type Object struct {
	Name    string
	Space   ir.Space
	Param   int  // the kernel's parameter that it belongs to, or -1
	Texels  bool // it is what an image parameter describes, not the descriptor
	Size    int  // where there is no parameter
	Written bool
	Granule int // every write is made of aligned runs of so many bytes
}

// site is an access in the source.
type site struct {
	pos    source.Pos
	size   int
	writes bool
	atomic bool
}

// Layout describes a checked kernel. After its own parameters it takes the address of a Table, a
// bit for each of the first 64 objects that is watched for races, and the size of each object that
// belongs to a parameter, or -1 if that is unknown.
type Layout struct {
	Objects []Object // those of parameters come first
	sites   []site
}

// Instrument adds checks to a module whose calls have been inlined as far as they will be. If it is
// for the interpreter, or finds races, the module must go through the inliner again.
func Instrument(m *ir.Module, mode Mode, interpreted bool) *Layout {
	in := &instrumenter{Layout: new(Layout), module: m, kernel: m.Funcs[0], races: mode&Races != 0, known: map[any]int{}}
	funcs := m.Funcs
	in.addParameters()
	if in.races || interpreted {
		in.verify = in.add(newVerify())
	}
	if in.races {
		in.touch, m.Serial = in.add(newTouch(in.add(newRecord()))), true
	}
	for _, f := range funcs {
		in.function(f)
	}
	if in.anyWritten {
		for i := range in.Objects {
			in.Objects[i].Written = true
		}
	}
	for i := range in.Objects {
		in.Objects[i].Granule = min(in.Objects[i].Granule, in.anyGranule)
	}
	return in.Layout
}
