package compile

import (
	"fmt"
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/opt"
	"github.com/clove-cl/clove/internal/opt/simplify"
	"github.com/clove-cl/clove/internal/spmd"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/region"
	"github.com/clove-cl/clove/internal/spmd/widen"
)

// job is one variant on its way through the passes.
type job struct {
	Request
	kernel      *Kernel
	module      *ir.Module
	sourceLanes int    // of the source's own vectors, if they go to registers whole
	simple      []bool // by function: no pass has changed it since it was simplified
	result      Result
	err         error // of Verify
}

type pass struct {
	name string
	run  func(*job)
}

// passes make a variant of a prepared kernel. The comments give the reason for each place that matters.
var passes = [...]pass{
	{"specialize", (*job).specialize},           // first, so that every pass sees the constants
	{"scalarize", (*job).scalarize},             // the rules work on scalars
	{"index pointers", each(opt.IndexPointers)}, // ranges are of integers
	{"simplify", (*job).simplify},
	{"if-convert", each(opt.IfConvert)},       // a loop without branches is cheaper to unroll
	{"split allocas", each(opt.SplitAllocas)}, // what is in memory hides trip counts
	{"unroll", (*job).unroll},
	{"split small arrays", (*job).splitSmallArrays}, // unrolling has made their indices constant
	{"infer spaces", (*job).inferSpaces},            // the pointers that were in them are values now
	{"expand memory", each(opt.ExpandMemory)},       // after the splitting, which takes copies whole
	{"narrow loops", hinted(opt.NarrowLoops)},
	{"if-convert", each(opt.IfConvert)}, // stores to what was split no longer stand in the way
	{"rotate loops", each(opt.RotateLoops)},
	{"simplify", (*job).simplify},
	{"dead stores", each(opt.RemoveDeadStores)}, // the loads that read them have been forwarded
	{"hoist", each(opt.Hoist)},                  // a rotated loop runs at least once, so loads may leave it
	{"check", (*job).check},                     // after them, so that no test stands in their way and each address is final
	{"simplify", (*job).simplify},
	{"hoist", (*job).hoistLimits},
	{"vectorize", (*job).vectorize},
	{"make reducible", each(opt.MakeReducible)},       // regions may follow each other in any order
	{"expand divisions", hinted(opt.ExpandDivisions)}, // shapes see through a division, and not through its expansion
	{"simplify", (*job).simplify},
	{"hoist", (*job).hoist},                       // out of the new loops over gangs
	{"reduce strength", each(opt.ReduceStrength)}, // needs the invariants outside
	{"simplify", (*job).simplify},
	{"widen counters", each(opt.WidenCounters)}, // these two last, or the simplifier would undo them
	{"sink", each(opt.Sink)},
}

// each runs a pass on every function, and notes which it leaves in need of simplifying.
func each(run func(*ir.Func) bool) func(*job) {
	return hinted(func(f *ir.Func, _ analysis.Hints) bool { return run(f) })
}

func hinted(run func(*ir.Func, analysis.Hints) bool) func(*job) {
	return func(j *job) {
		for i, f := range j.module.Funcs {
			j.simple[i] = !run(f, j.bounds) && j.simple[i]
		}
	}
}

func (j *job) simplify() {
	for i, f := range j.module.Funcs {
		if !j.simple[i] {
			simplify.Func(f, j.bounds)
			j.simple[i] = true
		}
	}
}

func (j *job) unroll() {
	for i, f := range j.module.Funcs {
		j.simple[i] = opt.Unroll(f, j.bounds) || j.simple[i]
	}
}

// hoist saves the last simplification from running for its sake alone.
func (j *job) hoist() {
	for _, f := range j.module.Funcs {
		opt.Hoist(f)
	}
}

func (j *job) splitSmallArrays() {
	test := check.TestIndex(j.Checks)
	if j.Checks == 0 {
		test = nil
	}
	hinted(func(f *ir.Func, hints analysis.Hints) bool { return opt.SplitSmallArrays(f, hints, test) })(j)
}

func (j *job) inferSpaces() {
	passed := opt.Spaces{}
	each(func(f *ir.Func) bool { return opt.InferSpaces(f, passed) })(j)
}

func (j *job) check() {
	j.simple = slices.Repeat([]bool{true}, len(j.module.Funcs)) // placing the kernel simplifies it anyway
	if j.Checks == 0 {
		return
	}
	j.result.Layout = check.Instrument(j.module, j.Checks, check.Target{Spec: &j.Spec, Launch: j.Launch})
	if j.result.Layout.Tests != nil {
		j.simple = make([]bool, len(j.module.Funcs))
	}
}

// hoistLimits takes what tests compare with out of the kernel's loops.
func (j *job) hoistLimits() {
	if l := j.result.Layout; l != nil && l.Tests != nil {
		j.hoist()
	}
}

func (j *job) scalarize() {
	j.sourceLanes = plan.SourceLanes(j.module, j.machine(), region.Spanned(j.kernel.Traits, &j.Spec))
	opt.Scalarize(j.module, j.sourceLanes)
	j.simple = make([]bool, len(j.module.Funcs))
}

func (j *job) vectorize() {
	c := &spmd.Config{
		Machine: j.machine(), Choice: j.Choice, Linkage: widen.Linkage{Address: j.Address, Fail: check.Fail},
		Traits: j.kernel.Traits, Spec: j.Spec, SourceLanes: j.sourceLanes, Explain: j.Explain,
	}
	if j.Observe != nil || j.Verify {
		c.Observe = func(pass string, m *ir.Module) { j.passed("spmd: "+pass, m) }
	}
	j.module, j.result.Result = spmd.Vectorize(j.module, c)
	j.simple = make([]bool, len(j.module.Funcs))
}

func (j *job) machine() plan.Machine {
	return plan.Machine{Lanes: j.Target.Lanes, VectorRegs: j.Target.VectorRegs, MaskRegs: j.Target.MaskRegs, Threads: j.Threads}
}

// passed serves the tests and tools that look at the IR between passes.
func (j *job) passed(pass string, m *ir.Module) {
	if j.Observe != nil {
		j.Observe(pass, m)
	}
	if !j.Verify || j.err != nil {
		return
	}
	if err := m.Verify(); err != nil {
		j.err = fmt.Errorf("%w: after %s: %w", ErrInternal, pass, err)
	}
}
