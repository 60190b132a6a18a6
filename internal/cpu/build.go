package cpu

import (
	"errors"
	"fmt"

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
	k.info, k.params = KernelInfo{k.source.Traits, k.source.PrivateBytes}, m.Funcs[0].Params
	size := 0
	for _, f := range m.Funcs {
		size += f.Size()
	}
	k.fickle = fickle{args: make([]bool, len(k.params)), all: size >= hugeKernel}
	if err := k.program.place(m.Variables); err != nil {
		return err
	}
	if k.program.target == nil {
		p := launch.Plan{Grain: [3]uint64{interpLanes}, Waits: k.source.MayWait}
		if p.Waits {
			p.Grain[0] = 1 // so that each group can have a thread
		}
		loaded := interp.Load(m, interpLanes, k.program.addressOf)
		k.only, p.ScratchBytes = new(variant), loaded.ScratchBytes()
		k.only.best.Store(&code{p, interpreted{loaded}})
	}
	return nil
}

// build compiles code for v, as the tuner likes if choice is zero.
func (k *Kernel) build(v *variant, choice plan.Choice) (c *code, rivals []plan.Choice, err error) {
	p, start := k.program, Now()
	err = k.compiling(func() error {
		built, err := k.source.Compile(compile.Request{Target: p.target, Spec: v.spec, Threads: p.threads, Address: p.addressOf, Choice: choice})
		if err != nil {
			return err
		}
		loaded, err := newCompiled(built.Object)
		if err != nil {
			return err
		}
		c, rivals, *v.routines = &code{built.Plan, loaded}, built.Candidates, append(*v.routines, loaded)
		return nil
	})
	v.race.fee = Now() - start
	return c, rivals, err
}
