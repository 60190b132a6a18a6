package clc

import (
	"math"
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/floatmode"
	"github.com/clove-cl/clove/internal/front/clc/lower"
	"github.com/clove-cl/clove/internal/front/clc/sema"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// The limits on what a kernel reaches.
const (
	MaxPrivateBytes = sema.MaxPrivateBytes
	MaxCallDepth    = 1000
	MaxLocalBytes   = 16 << 20 // of one variable; the device has its own limit on a launch
)

// code is the bodies of a program.
type code struct {
	units    []*unit
	kernels  map[*program.Kernel]*tree.Object
	lowering lower.Program
}

// Link resolves the units' references to each other.
func (Compiler) Link(units ...program.Unit) (_ *program.Program, err error) {
	defer survive(&err)
	l := newLinker(units)
	p := &program.Program{Code: l.code}
	for _, u := range l.units {
		for o := range u.kernels {
			k := u.signature(o, l.lowering.Bases[u.tree])
			p.Kernels, l.kernels[k] = append(p.Kernels, k), o
			l.checkKernel(o)
		}
		for _, o := range u.tree.Objects {
			if o.Class == tree.Static && o.Defined && o.Type.Space == types.Global {
				l.reachVariable(o)
			}
		}
	}
	if l.err() == nil { // or they could not be lowered
		l.checkMissing(p.Kernels)
	}
	if err := l.err(); err != nil {
		return nil, err
	}
	for _, o := range l.globals {
		p.Variables = append(p.Variables, l.lowering.Variable(o))
	}
	return p, nil
}

// CheckLibrary is Link for a library, whose references may stay open.
func (Compiler) CheckLibrary(units ...program.Unit) (err error) {
	defer survive(&err)
	return newLinker(units).err()
}

func (p *code) Position(pos source.Pos) source.Position {
	if u, within := p.unitAt(pos); u != nil {
		return u.files.Position(within)
	}
	return source.Position{}
}

func (p *code) unitAt(pos source.Pos) (_ *unit, within source.Pos) {
	for _, u := range slices.Backward(p.units) {
		if base := p.lowering.Bases[u.tree]; pos > base {
			return u, pos - base
		}
	}
	return nil, source.NoPos
}

func (p *code) Lower(k *program.Kernel) *ir.Module {
	defer floatmode.Reset().Restore()
	return p.lowering.Kernel(p.kernels[k])
}

type linker struct {
	*code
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
func newLinker(units []program.Unit) *linker {
	p := &code{kernels: map[*program.Kernel]*tree.Object{}}
	p.lowering.Definitions, p.lowering.Bases = map[*tree.Object]*tree.Object{}, map[*tree.Unit]source.Pos{}
	p.lowering.Library = builtins.function
	l := &linker{code: p, logs: map[*tree.Unit]*source.Log{}, visits: map[*tree.Object]*visit{}}
	var base uint64
	for _, compiled := range units {
		u := compiled.(*unit)
		p.units = append(p.units, u)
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
		for _, u := range l.units {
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
					l.lowering.Definitions[o] = d
				}
			}
		}
	}
}

func isOverloadable(o *tree.Object) bool { return o.Class == tree.Function && o.Overloadable }
func isInline(o *tree.Object) bool       { return o.Class == tree.Function && o.Inline && !o.Kernel }

func (l *linker) err() error {
	var text strings.Builder
	for _, u := range l.units {
		text.WriteString(l.logs[u.tree].String())
	}
	if text.Len() == 0 {
		return nil
	}
	return &program.Error{Log: text.String()}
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
		switch used := l.lowering.Definition(use.Object); {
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
			if target := l.lowering.Definition(r.Target); target.Defined {
				work = append(work, target)
			} else {
				l.reportMissing(o.Unit, o.Pos, target.Name)
			}
		}
	}
}
