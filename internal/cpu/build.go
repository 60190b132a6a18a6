package cpu

import (
	"errors"
	"fmt"
	"sync"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/check/proof"
	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/compile"
	"github.com/clove-cl/clove/internal/interp"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
	"github.com/clove-cl/clove/internal/spmd/plan"
)

// ErrCompile is the cause of a failure to turn a kernel into code.
var ErrCompile = errors.New("cannot compile")

const (
	interpLanes = 16
	// hugeKernel is the size, in values, from which a second compilation costs more than sizes and
	// scalars that are constants could save.
	hugeKernel = 20_000
)

func (k *Kernel) isHuge() bool { return k.size >= hugeKernel }

func subGroupWidth(t *codegen.Target) int {
	if t == nil {
		return interpLanes
	}
	return t.Lanes
}

// compiling runs a part of the compiler, whose bugs must not end the process.
func (k *Kernel) compiling(step func() error) (err error) {
	defer native.HoldHandlers().Release()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", compile.ErrInternal, cause)
		}
		if err != nil && !errors.Is(err, ErrNoMemory) {
			err = fmt.Errorf("%w kernel %q: %w", ErrCompile, k.name, err)
		}
	}()
	return step()
}

// load does what all variants share.
func (k *Kernel) load(lower func() (*ir.Module, error)) error {
	m, err := lower()
	if err != nil {
		return err
	}
	if k.source, err = compile.Prepare(m); err != nil {
		return err
	}
	m = k.source.Module
	plain := m
	k.info, k.params = KernelInfo{k.source.Traits, k.source.PrivateBytes}, m.Funcs[0].Params
	k.effects = sync.OnceValue(func() *analysis.Effects { return analysis.Summarize(plain) })
	k.straight = analysis.AsStraight(m)
	if m, err = k.addChecks(m); err != nil {
		return err
	}
	for _, f := range m.Funcs {
		k.size += f.Size()
	}
	k.despecialized = despecialized{args: make([]bool, len(k.params)), all: k.isHuge()}
	if err := k.program.place(m.Variables); err != nil {
		return err
	}
	if k.program.target == nil {
		p := launch.Plan{Grain: [3]uint64{interpLanes}, Waits: k.source.MayWait}
		if p.Waits {
			p.Grain[0] = 1 // so that each group can have a thread
		}
		loaded := interp.Load(m, interpLanes, k.program.addressOf)
		k.only, p.ScratchBytes = &variant{layout: k.layout}, loaded.ScratchBytes()
		k.only.best.Store(&code{p, interpreted{loaded}})
	}
	return nil
}

// addChecks instruments a copy of m now, if it is to be interpreted or to find races. Otherwise each
// variant gets checks of its own.
func (k *Kernel) addChecks(m *ir.Module) (_ *ir.Module, err error) {
	mode := k.program.checks
	if mode == 0 {
		return m, nil
	}
	k.objects = check.Parameters(m.Funcs[0], mode)
	if mode&check.Races == 0 && k.program.target != nil {
		return m, nil
	}
	m = m.Clone()
	if k.layout = check.Instrument(m, mode, check.Target{}); mode&check.Races == 0 {
		return m, nil
	}
	if k.source, err = compile.Prepare(m); err != nil {
		return nil, err
	}
	k.info.Traits = k.source.Traits // the code is made for those, which the checks have changed
	k.info.SeesGroups = true        // it tells work-items apart by their groups
	return k.source.Module, nil
}

func (k *Kernel) request(spec launch.Spec, choice plan.Choice, l *proof.Launch) compile.Request {
	p := k.program
	r := compile.Request{Target: p.target, Spec: spec, Threads: p.threads, Address: p.addressOf, Choice: choice}
	if k.layout == nil {
		r.Checks, r.Launch = p.checks, l
	}
	return r
}

// Preview returns what d would ask of the compiler, if l were k's first launch.
func (d *Device) Preview(k *Kernel, l *Launch) (*compile.Kernel, compile.Request, error) {
	if err := k.prepare(); err != nil {
		return nil, compile.Request{}, err
	}
	t := new(launchTask)
	t.setRange(d, k, l)
	t.setArgs(k, l.Args)
	t.describe(k, l)
	t.checks.Box.End = t.block.Global
	for corner := 0; k.info.NeedsGroups && corner < corners; corner++ {
		if box, ok := t.enterBox(corner); ok {
			t.checks.Box = box
			break
		}
	}
	return k.source, k.request(k.despecialized.steady(&t.spec, l.Args), plan.Choice{}, &t.checks.Launch), nil
}

// build compiles code for v, as the tuner likes if choice is zero.
func (k *Kernel) build(v *variant, choice plan.Choice, l *proof.Launch) (c *code, result compile.Result, err error) {
	start := Now()
	if v.general {
		l = nil
	}
	err = k.compiling(func() error {
		built, err := k.source.Compile(k.request(v.spec, choice, l))
		if err != nil {
			return err
		}
		loaded, err := newCompiled(built.Object)
		if err != nil {
			return err
		}
		k.stackBytes.Store(int64(built.StackBytes))
		c, result, *v.routines = &code{built.Plan, loaded}, built.Result, append(*v.routines, loaded)
		return nil
	})
	v.autotuner.compileTime = Now() - start
	countCompile(v.autotuner.compileTime)
	return c, result, err
}
