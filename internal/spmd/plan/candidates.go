package plan

import (
	"cmp"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// nameCandidates lists choices near the tuner's own, for the device to time against it: the tuner cannot
// know how the data falls, or how fast this processor gathers. It takes ratio columns for one.
func (k *Kernel) nameCandidates(r *Region, chosen shape.Gang, ratio int) {
	const (
		plausible = 4 // times the vectors' estimate, that scalars may yet beat them
		maxParts  = 8
	)
	if k.Walk.Lanes == 1 || k.Traits.NeedsGroups && r != k.tunable() {
		return
	}
	trial := k.tried(r)
	add := func(c Choice) {
		if k.Traits.NeedsGroups {
			c.Region = slices.Index(k.Regions, r) + 1
		}
		if c.Gang != chosen {
			k.name(c)
		}
	}
	if trial.Has(trial.mayGainBySpeculating) {
		add(Choice{Speculate: true})
	}
	takesTurns := trial.Has(func(v *ir.Value) bool {
		return (v.Op == ir.Atomic || v.Op == ir.CmpXchg) && !trial.Of(v.Args[0]).IsUniform()
	})
	mayIdle := slices.ContainsFunc(trial.Nest.Loops, func(l *ir.Loop) bool { return l.Parent != nil && !trial.Block[l.Header.ID].Full })
	if scalar, vector := trial.cycles(); takesTurns || mayIdle || scalar < plausible*vector && trial.dearAccesses() > 0 {
		add(Choice{Gang: shape.Scalar})
	}
	cols, rows := chosen.Cols/ratio, chosen.Rows
	for _, near := range [...][2]int{{cols / 2, rows}, {cols, rows / 2}, {2 * cols, rows}, {1, 1}, {cols * rows, 1}, {1, cols * rows}} {
		g, parts := k.gang(near[0]*ratio, near[1]), near[0]*near[1]
		isGang := 0 < parts && parts <= maxParts && g.Cols&(g.Cols-1) == 0
		if isGang && k.fits(g) && (parts == 1 || trial.Size()*parts <= maxCode) {
			add(Choice{Gang: g})
		}
	}
	if ratio > 1 { // too narrow to pack
		add(Choice{Gang: k.gang(1, rows)})
	}
}

// tunable gives the region with the most work that may change its gang, in a kernel that needs its groups. One
// that writes local memory is left alone, or a kernel that lacks a barrier would begin to go wrong in the
// middle of a run.
func (k *Kernel) tunable() *Region {
	const slight = 4 // times less work than the heaviest region has
	mayRace := func(v *ir.Value) bool {
		isLocal := v.Op == ir.Store && (v.Space == ir.Local || v.Space == ir.Generic)
		return isLocal || v.Op == ir.Call && !v.Aux.(*ir.Func).Pure
	}
	if k.SubGroups || k.MayWait {
		return nil
	}
	if k.tuned == nil {
		var heaviest, most float64
		k.tuned = new(Region) // which stands for none
		for _, r := range k.Regions {
			work := r.work()
			if heaviest = max(heaviest, work); work > most && !r.Has(mayRace) {
				k.tuned, most = r, work
			}
		}
		if most*slight < heaviest {
			k.tuned = new(Region)
		}
	}
	return k.tuned
}

// work guesses how many values a work-item computes.
func (r *Region) work() (values float64) {
	flow := r.Flow()
	for _, b := range flow.Blocks {
		values += flow.Work(b)
	}
	return values
}

// name adds a candidate, which keeps what it does not change of the present choice.
func (k *Kernel) name(c Choice) {
	c.Speculate, c.Prefetch = c.Speculate || k.choice.Speculate, c.Prefetch || k.choice.Prefetch
	if c.Trips = cmp.Or(c.Trips, k.choice.Trips); c.Gang != shape.Scalar {
		c.Refill = cmp.Or(c.Refill, k.choice.Refill)
	}
	if c != k.choice && !slices.Contains(k.Candidates, c) {
		k.Candidates = append(k.Candidates, c)
	}
}

func (c *Copy) mayGainBySpeculating(v *ir.Value) bool {
	step, ok := c.windowStep(v)
	return ok && c.mayFitWindow(v.Args[0], step)
}
