// Package plan makes all the vectoriser's decisions, as data for package widen to obey.
//
// A Kernel has a Region for each region, which has a gang and up to three Copies of its code. A Copy
// says what becomes of each block, each access and each call. The tuner weighs gangs by the same plans,
// made on trial, so what it expects is what is written.
//
// Assumes nothing, where a file does not say otherwise: every choice gives the same bits.
package plan

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/region"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// Machine is what the code is to run on.
type Machine struct {
	Lanes      int // of 32 bits in a register; also the width of a sub-group
	VectorRegs int
	MaskRegs   bool
	Threads    int // that share a launch
}

// Choice overrides the tuner, as far as the kernel allows.
type Choice struct {
	Gang      shape.Gang // its columns and rows if it has any, and its lanes if it has one
	Speculate bool       // test for windows whose scale is unknown
	Prefetch  bool
	Refill    Refill
	Trips     Trips
	Region    int // if it is not 0, Gang is for the region of that number alone, counting from 1
}

// Kernel is the plan for a kernel. Its passes fill it in, in the order of package spmd's table.
type Kernel struct {
	*region.Kernel
	Regions    []*Region
	Streams    bool     // some stores bypass the caches
	Candidates []Choice // that may yet be faster, the most promising first

	machine     Machine
	choice      Choice
	sourceLanes int     // see SourceLanes
	outputs     []bool  // by argument: its stores may stream
	tuned       *Region // see tunable; nil until it is asked for
	versions    map[*shape.Callee][]*Version
	trips       map[*ir.Func]*Version // of the loops that are outlined
}

// NewKernel starts a plan.
func NewKernel(k *region.Kernel, m Machine, c Choice, sourceLanes int) *Kernel {
	return &Kernel{
		Kernel: k, machine: m, choice: c, sourceLanes: sourceLanes,
		versions: map[*shape.Callee][]*Version{}, trips: map[*ir.Func]*Version{},
	}
}

// Region is the plan for a region.
type Region struct {
	*region.Region
	Gang  shape.Gang
	Idle  bool      // it only works out what the group does next, so one work-item runs it for all
	Count *ir.Value // or nil: only so many of each row's first work-items need run
	Guard *Copy     // in which to compute that

	// A gang runs the first of these copies that it has and that applies. The last two run a vector at a time.

	Whole   *Copy // where it lies on the axes, passes its check and has lost no work-item
	Checked *Copy // where the vector does
	Masked  *Copy

	Overhangs [2]bool // along each axis, the last gang may reach past the end
	HasTail   bool    // so may the last vector of a row
	Survivors bool    // work-items may have ended

	asked      shape.Gang      // what the choice says of it
	chosen     *shape.Analysis // for the gang, once that is settled
	trialGang  shape.Gang
	trial      *Copy // nil after a change
	oneByOne   bool  // it is to run in scalars
	vectorized []vectorizedLoop
}

// Copy is the plan for a body in one gang.
type Copy struct {
	*shape.Analysis
	Block    []Block  // by id
	Method   []Method // by value
	Accesses map[*ir.Value]*Access
	Calls    map[*ir.Value]*Version

	kernel *Kernel
}

// Masked reports whether some lanes may be off at the start.
func (c *Copy) Masked() bool { return !c.Block[0].Full }

// Method is how an operation is widened, where there is a choice.
type Method uint8

// The methods.
const (
	Lanewise     Method = iota
	ByReciprocal        // a division whose divisor a row shares
	ByExtremes          // a test that the gang's least and greatest lanes can rule out
)

// newCopy plans all but the calls, and so changes nothing else.
func (k *Kernel) newCopy(a *shape.Analysis, masked bool) *Copy {
	c := &Copy{Analysis: a, Method: make([]Method, a.NumValues()), Accesses: map[*ir.Value]*Access{}, kernel: k}
	c.planBlocks(masked)
	for _, b := range a.Blocks {
		c.planAccesses(b)
		for _, v := range b.Values {
			c.Method[v.ID] = c.methodFor(v)
		}
	}
	return c
}

func (c *Copy) isFull(v *ir.Value) bool { return c.Block[v.Block.ID].Full }

func (c *Copy) methodFor(v *ir.Value) Method {
	switch {
	case v.Op.IsDivision() && v.Type == ir.I32 && c.Gang.Lanes > 1:
		// Vectors have no integer division. The optimiser sees to constant divisors.
		if divisor := v.Args[1]; !c.Of(v).IsAffine() && c.Of(divisor).IsFlat() && divisor.Op != ir.Const {
			return ByReciprocal
		}
	case v.Op == ir.Some, v.Op == ir.Trap && len(v.Args) > 1:
		// The usual check asks whether an affine offset has reached a limit.
		test := v.Args[0]
		if test.Op != ir.LeU && test.Op != ir.LtU || c.Of(test).IsUniform() {
			break
		}
		limit, offset := c.Of(test.Args[0]), c.Of(test.Args[1])
		wrapsOnce := offset.IsTame() && c.Gang.Margin(offset) < 1<<(test.Args[1].Type.Bits()-2)
		if limit.IsUniform() && offset.IsAffine() && wrapsOnce {
			return ByExtremes
		}
	}
	return Lanewise
}

// PlanCopies makes the copies of each region, once it has its gang.
func (k *Kernel) PlanCopies() {
	for _, r := range k.Regions {
		k.planCopies(r)
	}
}

func (k *Kernel) planCopies(r *Region) {
	whole, g := r.chosen, r.chosen.Gang
	overhangs := func(axis, size int) bool {
		extent := k.Walk.Extent(axis)
		return size > 1 && (extent == 0 || extent%size != 0)
	}
	r.Gang, r.Survivors = g, r.Thinned && !r.Idle
	if r.Resumes { // it turns away the lanes that the queue does not fill
		r.Whole = k.commit(whole, false)
		return
	}
	r.Overhangs, r.HasTail = [2]bool{overhangs(0, g.Width()), overhangs(1, g.Rows)}, overhangs(0, g.Lanes)
	one, assumes := shape.Vector(g.Lanes), whole.Assumes()

	// A second copy of one vector is not worth it where masks are free, the body is large, or no vector is whole.
	row := k.Walk.Extent(0)
	masksSuffice := k.machine.MaskRegs || whole.Size() > largeBody || 0 < row && row < g.Lanes
	if onlyMasked := r.Overhangs[0] && g == one && !assumes; !onlyMasked || !masksSuffice {
		r.Whole = k.commit(whole, false)
		if r.Overhangs == [2]bool{} && !assumes && !r.Survivors {
			return
		}
	}
	// A packed gang is so wide that, where it fails its check, most of its vectors would pass.
	if whole.Packs && assumes && !r.Survivors && k.Walk.Extent(1) != 1 {
		r.Checked = k.commit(k.Analyze(r.Body, one, whole.Options), false)
	}
	r.Masked = k.commit(k.Analyze(r.Body, one, shape.Options{}), g.Lanes > 1 && (r.HasTail || r.Survivors))
}

// commit plans a copy that will be written.
func (k *Kernel) commit(a *shape.Analysis, masked bool) *Copy {
	c := k.newCopy(a, masked)
	if k.choice.Prefetch {
		c.planPrefetches()
	}
	for v := range a.Values {
		if v.Op == ir.Call {
			c.planCall(v)
		} else if access := c.Accesses[v]; access != nil && access.Streams {
			k.Streams = true
		}
	}
	return c
}
