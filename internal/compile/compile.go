// Package compile takes a kernel's IR to machine code. It holds the one table of passes.
//
// Prepare does what is the same for every launch. Compile starts from a copy of that, folds in what
// a launch.Spec says, optimises, vectorises, and generates code: it is cheap enough to run at launch.
//
// Beside each pass stands what it assumes, and in brackets what guarantees that: the specification, a
// test at launch or in the code, or a proof. An assumption with none of these is a fault, and package
// kernelgen attacks each.
package compile

import (
	"errors"
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/check/proof"
	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/floatmode"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/opt"
	"github.com/clove-cl/clove/internal/spmd"
	"github.com/clove-cl/clove/internal/spmd/plan"
)

// ErrInternal marks a fault of the compiler's own.
var ErrInternal = errors.New("internal compiler error")

// Kernel is a prepared kernel. It never changes, so it is safe for concurrent use.
type Kernel struct {
	launch.Traits
	PrivateBytes int  // of the arrays that stay in memory, for each work-item
	MayWait      bool // a work-item may wait for another; a variant's Plan may know better
	Reductions   []Reduction
	Module       *ir.Module // one work-item, as the interpreter runs it
}

// Request asks for one variant of a kernel.
type Request struct {
	Target  *codegen.Target
	Spec    launch.Spec
	Threads int                       // that share the launch
	Address func(*ir.Variable) uint64 // of each Constant and Global variable
	Checks  check.Mode                // to add
	Launch  *proof.Launch             // the first that it is to run, on which proofs may rest; or nil
	plan.Choice

	// The rest serves tests and tools.

	// Observe sees the IR after each pass. Those of the vectoriser start with "spmd: ", and have a function
	// for each region. From the pass "vectorize" on, m takes (block, slice, scratch).
	Observe func(pass string, m *ir.Module)
	Verify  bool // check the IR after each pass, and each register allocation
	Explain func(plan.Note)
}

// Result is what became of a kernel.
type Result struct {
	spmd.Result
	Layout *check.Layout // nil without checks
}

// Variant is a kernel's machine code for the launches that a Spec describes.
type Variant struct {
	Result
	*codegen.Object
}

// Prepare takes over m, a kernel as a front end lowered it.
func Prepare(m *ir.Module) (k *Kernel, err error) {
	defer floatmode.Reset().Restore()
	defer catch(&err)
	if err := opt.Inline(m); err != nil {
		return nil, err
	}
	k = &Kernel{Module: m}
	for _, f := range m.Funcs {
		opt.FindAtomicSums(f)
		opt.MakeReducible(f)
		k.survey(f)
	}
	// One that waits for another group by its id needs the work-items of each to run together.
	k.MayWait = new(analysis.Waits).In(m.Funcs[0])
	k.NeedsGroups = k.NeedsGroups || k.MayWait && k.SeesGroups
	if !slices.ContainsFunc(m.Funcs, makesPointers) {
		k.Reductions = findReductions(m.Funcs[0])
	}
	return k, nil
}

// Vectorize stops short of machine code, and returns the IR that Compile would translate.
func (k *Kernel) Vectorize(r Request) (m *ir.Module, result Result, err error) {
	defer floatmode.Reset().Restore()
	defer catch(&err)
	j := &job{Request: r, kernel: k, module: k.Module.Clone()}
	for _, p := range passes {
		p.run(j)
		if j.passed(p.name, j.module); j.err != nil {
			return nil, result, j.err
		}
	}
	return j.module, j.result, nil
}

// Compile makes a variant.
func (k *Kernel) Compile(r Request) (v *Variant, err error) {
	defer floatmode.Reset().Restore()
	defer catch(&err)
	m, result, err := k.Vectorize(r)
	if err != nil {
		return nil, err
	}
	object, err := codegen.Compile(r.Target, m, codegen.Options{Check: r.Verify})
	if err != nil {
		return nil, err
	}
	return &Variant{result, object}, nil
}
