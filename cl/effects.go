package cl

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/compile"
	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/front/spirv"
	"github.com/clove-cl/clove/internal/hook"
	"github.com/clove-cl/clove/internal/program"
)

// What a kernel reads and writes comes from its IR. For an installed driver that is our own front
// end's view of the source, which counts in full only where the driver cannot have seen another text.
// Otherwise it only adds to what the qualifiers and the flags allow.

// effects is what is known of a kernel.
type effects struct {
	*analysis.Effects      // or nil
	sure              bool // it describes the code that runs
	barren            bool // it writes no argument
}

// analyse finds them when first asked. The caller holds the program.
func (k *Kernel) analyse() {
	f := k.function
	f.analysis.Do(func() {
		defer f.isAnalysed.Store(true)
		summary, sure := k.summarize()
		if summary != nil && len(summary.Params) == len(f.params) {
			known := effects{Effects: summary, sure: sure, barren: true}
			for i, a := range known.Params {
				p := &f.params[i]
				if p.Space != SpaceLocal && a&analysis.Write != 0 || p.Access == AccessWriteOnly || p.Access == AccessReadWrite {
					known.barren = false
				}
			}
			f.effects.Store(&known)
		}
	})
}

func (f *function) knownEffects() effects {
	if known := f.effects.Load(); known != nil {
		return *known
	}
	return effects{}
}

// summarize returns what the kernel's IR tells, or nil.
func (k *Kernel) summarize() (summary *analysis.Effects, sure bool) {
	if own, ok := k.function.drv.(*core.Kernel); ok {
		summary, _ := own.Effects() // the launch reports a failure
		return summary, true
	}
	linked := k.program.linked()
	if linked == nil || linked.Kernel(k.name) == nil {
		return nil, false
	}
	prepared, err := compile.Prepare(linked.Lower(linked.Kernel(k.name)))
	if err != nil {
		return nil, false
	}
	return analysis.Summarize(prepared.Module), !slices.ContainsFunc(k.program.inputs, buildInput.mayVary)
}

// startLinking returns a way to get a program's sources as our own front end builds them. The work
// begins now, beside the driver's own, unless it would read files of the caller's in the background.
func (q *Queue) startLinking(inputs []buildInput) func() *program.Program {
	if q.device.isBuiltin() {
		return nil
	}
	sources := q.frontEndInputs(inputs)
	linked := sync.OnceValue(func() *program.Program { return link(sources) })
	if !slices.ContainsFunc(inputs, func(in buildInput) bool { return in.headers != nil && in.mayVary() }) {
		go linked()
	}
	return linked
}

// link returns nil if our front end cannot read the sources.
func link(sources []program.Input) *program.Program {
	var units []program.Unit
	for _, in := range sources {
		unit, err := spirv.Compiler{}.Compile(in)
		if err != nil {
			return nil
		}
		units = append(units, unit)
	}
	if len(units) == 0 {
		return nil
	}
	linked, _ := spirv.Compiler{}.Link(units...)
	return linked
}

// mayVary reports whether the source may have a conditional, in itself or in a header. Each driver
// has macros of its own to test.
func (in buildInput) mayVary() bool {
	if slices.Contains(in.flags, hook.SameEverywhere) {
		return false
	}
	text := in.text()
	if strings.Contains(in.options(), "-include") || strings.Contains(text, "%:") || strings.Contains(text, "??=") {
		return true
	}
	return slices.ContainsFunc(strings.Split(text, "#")[1:], func(rest string) bool {
		rest = strings.TrimLeft(rest, " \t")
		return !slices.ContainsFunc([]string{"define", "undef", "pragma", "line"}, func(plain string) bool { return strings.HasPrefix(rest, plain) })
	})
}

func accessOf(a analysis.Access) (ours access) {
	if a&analysis.Read != 0 {
		ours |= reads
	}
	if a&analysis.Write != 0 {
		ours |= writes
	}
	return ours
}

// through returns what the kernel may do to memory that is the argument for p, its parameter i.
func (e effects) through(i int, p *param, m *memory) access {
	allowed := reads | writes
	switch {
	case p.Access == AccessReadOnly, p.Qualifiers&Const != 0, p.Space == SpaceConstant, m.flags&ReadOnly != 0:
		allowed = reads
	case p.Access == AccessWriteOnly, m.flags&WriteOnly != 0:
		allowed = writes
	}
	switch {
	case e.Effects == nil || m.isImage():
		return allowed
	case e.sure && e.barren && e.Params[i] == 0 && allowed&writes != 0:
		// Its stores may lie behind an endless loop or a trap. If it fails, this is where to say so.
		return writes | nominal
	case e.sure:
		return accessOf(e.Params[i])
	}
	return allowed | accessOf(e.Params[i])
}

// indirect returns what the kernel may do through pointers that it finds in memory.
func (e effects) indirect() access {
	if !e.sure {
		return reads | writes
	}
	return accessOf(e.Indirect)
}

// covered returns which of the first size bytes of an argument the launch surely writes.
func (l *argList) covered(param, size int) extents {
	if !l.effects.sure {
		return nil
	}
	launch := analysis.Launch{Global: [3]uint64{1, 1, 1}, Local: [3]uint64{1, 1, 1}, Args: make([]uint64, len(l.args))}
	dims := l.extent.Dims
	copy(launch.Offset[:dims], l.extent.Offset[:])
	copy(launch.Global[:dims], l.extent.Global[:])
	copy(launch.Local[:dims], l.extent.Local[:])
	for i, arg := range l.args {
		if arg.Kind == driver.ArgValue {
			var word [8]byte
			copy(word[:], arg.Value)
			launch.Args[i] = binary.LittleEndian.Uint64(word[:])
		}
	}
	return l.effects.Covered(param, size, launch)
}
