// Package spmd turns a kernel that describes one work-item into a function that runs a whole slice
// of the range, many work-items at a time.
//
// The work-items that run together are a gang: a few vectors side by side along the row, in a few
// rows. This package is the table of passes. Below it, region rewrites and cuts the code for one
// work-item, shape finds how values differ over a gang, plan decides, and widen writes.
//
// Assumes:
//   - Work-items may run in any order, or in step, between barriers (the specification: a kernel that
//     can tell has a data race, or waits).
//   - Where they run in step, none waits for another. Where one may, they run one at a time (proved by
//     analysis.Waits); only beside sub-group operations does a sub-group stay in step.
//   - All that the Spec says, and that slices start at multiples of the grain (package cpu tests the
//     one and does the other).
package spmd

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/region"
	"github.com/clove-cl/clove/internal/spmd/widen"
)

// passes take the code for one work-item to a plan. The comments say what each needs of those before.
var passes = [...]struct {
	name string
	run  func(*plan.Kernel)
}{
	{"place", (*plan.Kernel).Place},
	{"find outputs", (*plan.Kernel).FindOutputs},      // before any analysis, whose phis would hide the pointers
	{"choose axes", (*plan.Kernel).ChooseAxes},        // the ids are parameters, so any may go in the lanes
	{"lay out private", (*plan.Kernel).LayOutPrivate}, // frames are interleaved along the lanes
	{"cut", (*plan.Kernel).Cut},                       // private memory is kept across barriers already
	{"shorten", (*plan.Kernel).Shorten},
	{"narrow offsets", (*plan.Kernel).NarrowOffsets},
	{"refill lanes", (*plan.Kernel).RefillLanes},                  // before loops are copied
	{"vectorize loops", (*plan.Kernel).VectorizeLoops},            // no access counts as a gather only because it may wrap
	{"unroll rows", (*plan.Kernel).UnrollRows},                    // only regions that keep their lanes are left
	{"merge narrow accesses", (*plan.Kernel).MergeNarrowAccesses}, // unrolling has made neighbours of bytes
	{"name prefetching", (*plan.Kernel).NamePrefetching},          // it gains more than another gang, if it gains
	{"choose gangs", (*plan.Kernel).ChooseGangs},                  // the code no longer changes
	{"plan copies", (*plan.Kernel).PlanCopies},
}

// Config is the machine and the launch to vectorise for.
type Config struct {
	plan.Machine
	plan.Choice
	widen.Linkage
	Traits      launch.Traits
	Spec        launch.Spec
	SourceLanes int // what plan.SourceLanes gave

	Observe func(pass string, m *ir.Module) // may be nil; m has a function for each region
	Explain func(plan.Note)                 // may be nil
}

// Result is what became of a kernel.
type Result struct {
	launch.Plan
	Candidates []plan.Choice // that may yet be faster, the most promising first
}

// Vectorize takes over m, which has no MemCopy, MemZero or ToGeneric, and no vectors but those of
// c.SourceLanes. The new entry point takes a launch.Block, a launch.Slice and scratch memory.
func Vectorize(m *ir.Module, c *Config) (*ir.Module, Result) {
	k := c.bestPlan(m)
	if c.Explain != nil {
		k.Explain(c.Explain)
	}
	m = widen.Kernel(k, c.Linkage)

	dims, grain := k.Walk.Dims, c.Spec.Local
	if g := k.Regions[0].Gang; !c.Traits.NeedsGroups {
		grain[dims[0]], grain[dims[1]], grain[dims[2]] = uint64(g.Width()), uint64(g.Rows), 1
	}
	scratch := region.AlignUp(k.ScratchBytes, launch.ScratchAlign)
	return m, Result{launch.Plan{Grain: grain, Along: dims[0], ScratchBytes: scratch, Waits: k.MayWait}, k.Candidates}
}

// bestPlan starts again if a kernel with private memory turns out to run in scalars, which interleaving only slows.
func (c *Config) bestPlan(m *ir.Module) *plan.Kernel {
	scalar := c.Gang.Lanes == 1 && c.Region == 0 || c.SourceLanes > 0
	if scalar || !region.HasPrivate(m) {
		return c.plan(m, scalar)
	}
	spare := m.Clone()
	k := c.plan(m, false)
	if !k.InterleavesInVain() {
		return k
	}
	again := c.plan(spare, true)
	isKnown := func(choice plan.Choice) bool { return slices.Contains(k.Candidates, choice) }
	again.Candidates = append(k.Candidates, slices.DeleteFunc(again.Candidates, isKnown)...)
	return again
}

func (c *Config) plan(m *ir.Module, scalar bool) *plan.Kernel {
	k := plan.NewKernel(region.NewKernel(m, c.Traits, &c.Spec, c.Lanes, scalar), c.Machine, c.Choice, c.SourceLanes)
	for _, p := range passes {
		if p.run(k); c.Observe != nil {
			c.Observe(p.name, k.Code())
		}
	}
	return k
}
