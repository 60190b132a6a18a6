package compile

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/opt"
	"github.com/clove-cl/clove/internal/spmd"
)

// job is one variant on its way through the passes.
type job struct {
	Request
	kernel    *Kernel
	module    *ir.Module
	keptLanes int // of the source's own vectors, if they go to registers whole
	plan      launch.Plan
}

type pass struct {
	name string
	run  func(*job)
}

var passes = [...]pass{
	{"specialize", (*job).specialize},
	{"scalarize", (*job).scalarize},
	{"simplify", (*job).simplify},
	{"if-convert", each(opt.IfConvert)},
	{"unroll", hinted(opt.Unroll)},
	{"split allocas", each(opt.SplitAllocas)},
	{"infer spaces", each(opt.InferSpaces)},
	{"expand memory", each(opt.ExpandMemory)},
	{"narrow loops", hinted(opt.NarrowLoops)},
	{"rotate loops", each(opt.RotateLoops)},
	{"simplify", (*job).simplify},
	{"dead stores", each(opt.RemoveDeadStores)},
	{"hoist", each(opt.Hoist)},
	{"vectorize", (*job).vectorize},
	{"expand divisions", hinted(opt.ExpandDivisions)},
	{"simplify", (*job).simplify},
	{"hoist", each(opt.Hoist)},
	{"reduce strength", (*job).reduceStrength},
	{"sink", each(opt.Sink)},
}

func each(run func(*ir.Func) bool) func(*job) {
	return func(j *job) {
		for _, f := range j.module.Funcs {
			run(f)
		}
	}
}

func hinted(run func(*ir.Func, opt.Hints) bool) func(*job) {
	return func(j *job) {
		for _, f := range j.module.Funcs {
			run(f, j.bounds)
		}
	}
}

func (j *job) simplify() {
	for _, f := range j.module.Funcs {
		opt.Simplify(f, j.bounds)
	}
}

func (j *job) reduceStrength() {
	for _, f := range j.module.Funcs {
		if opt.ReduceStrength(f) {
			opt.Simplify(f, j.bounds)
		}
	}
}

func (j *job) scalarize() {
	j.keptLanes = spmd.KeptLanes(j.module, j.config())
	opt.Scalarize(j.module, j.keptLanes)
}

func (j *job) vectorize() { j.module, j.plan = spmd.Vectorize(j.module, j.config()) }

func (j *job) config() *spmd.Config {
	return &spmd.Config{
		Lanes: j.Target.Lanes, VectorRegs: j.Target.VectorRegs, MaskRegs: j.Target.MaskRegs,
		Traits: j.kernel.Traits, Spec: j.Spec, Threads: j.Threads, KeptLanes: j.keptLanes,
		Address: j.Address, Explain: j.Explain, Gang: j.Gang,
	}
}
