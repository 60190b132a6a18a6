package clc

import (
	"math"
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/clc/lower"
	"github.com/clove-cl/clove/internal/clc/sema"
	"github.com/clove-cl/clove/internal/clc/tree"
	"github.com/clove-cl/clove/internal/clc/types"
	"github.com/clove-cl/clove/internal/floatmode"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// The limits on what a kernel reaches, beside sema.MaxPrivateBytes.
const (
	MaxCallDepth  = 1000
	MaxLocalBytes = 16 << 20 // of one variable; the device has its own limit on a launch
)

// Program is a set of linked units.
type Program struct {
	Units     []*Unit
	Kernels   []*Kernel      // in source order
	Variables []*ir.Variable // those in Global space, which keep their contents between launches

	lowering lower.Program
}

// Link resolves the units' references to each other. Its error is an *Error.
func Link(units ...*Unit) (_ *Program, err error) {
	defer survive(&err)
	l := newLinker(units)
	p := l.program
	for _, u := range units {
		for _, k := range u.kernels(p.lowering.Bases[u.tree]) {
			p.Kernels = append(p.Kernels, k)
			l.checkKernel(k.object)
		}
		for _, o := range u.tree.Objects {
			if o.Class == tree.Static && o.Defined && o.Type.Space == types.Global {
				l.reachVariable(o)
			}
		}
	}
	if l.err() == nil { // or they could not be lowered
		l.checkMissing()
	}
	if err := l.err(); err != nil {
		return nil, err
	}
	for _, o := range l.globals {
		p.Variables = append(p.Variables, p.lowering.Variable(o))
	}
	return p, nil
}

// CheckLibrary is Link for a library, whose references may stay open. A library is just its units.
func CheckLibrary(units ...*Unit) (err error) {
	defer survive(&err)
	return newLinker(units).err()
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
type Position = source.Position

// Position looks up a position of the program's IR.
func (p *Program) Position(pos source.Pos) Position {
	if u, within := p.unitAt(pos); u != nil {
		return u.files.Position(within)
	}
	return Position{}
}

func (p *Program) unitAt(pos source.Pos) (_ *Unit, within source.Pos) {
	for _, u := range slices.Backward(p.Units) {
		if base := p.lowering.Bases[u.tree]; pos > base {
			return u, pos - base
		}
	}
	return nil, source.NoPos
}

// Lower returns a new module for one of the program's kernels. Its first function has one parameter
// for each of the kernel's.
func (p *Program) Lower(k *Kernel) *ir.Module {
	defer floatmode.Reset().Restore()
	return p.lowering.Kernel(k.object)
}

type linker struct {
	program *Program
	logs    map[*tree.Unit]*source.Log
	visits  map[*tree.Object]*visit
	globals []*tree.Object
}

// A visit is what is known of an object that a kernel reaches.
type visit struct {
	done         bool
	incomplete   bool // it, or what it calls, uses something that nothing defines
	depth, bytes int  // of the deepest calls from here, and the most private memory
}

// newLinker gives each declaration its definition.
func newLinker(units []*Unit) *linker {
	p := &Program{Units: units}
	p.lowering.Definitions, p.lowering.Bases = map[*tree.Object]*tree.Object{}, map[*tree.Unit]source.Pos{}
	p.lowering.Library = builtins.function
	l := &linker{program: p, logs: map[*tree.Unit]*source.Log{}, visits: map[*tree.Object]*visit{}}
	var base uint64
	for _, u := range units {
		log := &source.Log{Files: u.files}
		p.lowering.Bases[u.tree], l.logs[u.tree] = source.Pos(base), log
		if base += uint64(u.files.End()); base > math.MaxUint32 {
			log.Fatalf(source.NoPos, "linked source is larger than the limit of 4 GiB")
		}
	}
	if len(units) > 1 {
		l.resolve()
	}
	return l
}

func (l *linker) resolve() {
	defined := map[string][]*tree.Object{}
	namesake := func(o *tree.Object) *tree.Object {
		for _, d := range defined[o.Name] {
			if overloads := isOverloadable(o) || isOverloadable(d); !overloads || types.Linkable(o.Type, d.Type) {
				return d
			}
		}
		return nil
	}
	for _, definitions := range [...]bool{true, false} {
		for _, u := range l.program.Units {
			for _, o := range u.tree.Objects {
				if !o.External || o.Defined != definitions {
					continue
				}
				switch d := namesake(o); {
				case d == nil && o.Defined:
					defined[o.Name] = append(defined[o.Name], o)
				case d == nil || o.Defined && (isInline(o) || isInline(d)):
				case o.Defined:
					l.logs[o.Unit].Errorf(o.Pos, "'%s' is defined in more than one of the linked programs", o.Name)
				case !types.Linkable(o.Type, d.Type) || o.Type.Space != d.Type.Space:
					l.logs[o.Unit].Errorf(o.Pos, "'%s' is declared as %s, but defined as %s", o.Name, o.Type.Quote(), d.Type.Quote())
				default:
					l.program.lowering.Definitions[o] = d
				}
			}
		}
	}
}

func isOverloadable(o *tree.Object) bool { return o.Class == tree.Function && o.Overloadable }
func isInline(o *tree.Object) bool       { return o.Class == tree.Function && o.Inline && !o.Kernel }

func (l *linker) err() error {
	var text strings.Builder
	for _, u := range l.program.Units {
		text.WriteString(l.logs[u.tree].String())
	}
	if text.Len() == 0 {
		return nil
	}
	return &Error{text.String()}
}

func (l *linker) checkKernel(o *tree.Object) {
	if v := l.reachFunction(o, 1); v.bytes > sema.MaxPrivateBytes {
		l.logs[o.Unit].Errorf(o.Pos, "kernel '%s' needs more private memory than the limit of %d MiB", o.Name, sema.MaxPrivateBytes>>20)
	}
}

// reachFunction checks all that o uses, when it is called at that depth.
func (l *linker) reachFunction(o *tree.Object, depth int) *visit {
	if v := l.visits[o]; v != nil {
		return v
	}
	v, log := &visit{}, l.logs[o.Unit]
	l.visits[o] = v
	for _, use := range o.Uses {
		switch used := l.program.lowering.Definition(use.Object); {
		case !used.Defined:
			v.incomplete = v.incomplete || used.IsMissing()
		case used.Class != tree.Function:
			l.reachVariable(used)
		case depth+v.depth > MaxCallDepth:
		default:
			callee := l.reachFunction(used, depth+1)
			if !callee.done {
				log.Errorf(use.Pos, "recursive call to '%s' is not allowed in OpenCL", used.Name)
			}
			v.depth, v.bytes = max(v.depth, callee.depth), max(v.bytes, callee.bytes)
			v.incomplete = v.incomplete || callee.incomplete
		}
	}
	if depth+v.depth > MaxCallDepth {
		log.Fatalf(o.Pos, "calls are nested deeper than the limit of %d", MaxCallDepth)
	}
	v.done, v.depth, v.bytes = true, v.depth+1, v.bytes+o.AutoBytes
	return v
}

func (l *linker) reachVariable(first *tree.Object) {
	for work := []*tree.Object{first}; len(work) > 0; work = work[1:] {
		o := work[0]
		if l.visits[o] != nil {
			continue
		}
		l.visits[o] = &visit{}
		if o.Type.Space == types.Global {
			l.globals = append(l.globals, o)
		} else if o.Type.Space == types.Local && o.Type.Size() > MaxLocalBytes {
			l.logs[o.Unit].Errorf(o.Pos, "'%s' needs more local memory than the limit of %d MiB", o.Name, MaxLocalBytes>>20)
		}
		for _, r := range o.Relocs {
			if target := l.program.lowering.Definition(r.Target); target.Defined {
				work = append(work, target)
			} else {
				l.reportMissing(o.Unit, o.Pos, target.Name)
			}
		}
	}
}
