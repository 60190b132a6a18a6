package cpu

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/check/proof"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/spmd/plan"
)

// The first launch of a kernel gets a variant that assumes all that is true of it. When a later one
// fits no variant, whatever differs is never assumed again, so an argument that keeps changing costs
// one more compilation and the others stay constants.
const (
	maxAttempts = 6  // after so many variants, assume no sizes and scalars
	maxGroups   = 16 // after so many, no sizes of work-groups, for which the code is a little slower
	maxFormats  = 24 // after so many, no image formats
	maxVariants = 64 // after so many, forget the oldest
	maxRefuted  = 8  // launches that broke the premises of a proof; after so many, test every access instead
)

// variant is a kernel compiled for the launches that spec, and the premises of its checks, hold of.
type variant struct {
	spec      launch.Spec
	layout    *check.Layout // of all its code; nil without checks
	general   bool          // its proofs have no premises
	inChains  atomic.Bool   // it has run a launch that would have streamed, had that been alone
	best      atomic.Pointer[code]
	cost      cost
	autotuner autotuner
	*routines // all that it has had, since a launch may still be running any
}

// suits reports whether v may run a launch, its premises aside.
func (v *variant) suits(facts *launch.Spec) bool {
	return holds(&v.spec, facts) && (!facts.PastCaches || !v.inChains.Load())
}

// code is one way to run a variant.
type code struct {
	launch.Plan
	routine
}

func (k *Kernel) variantFor(facts *launch.Spec, args []Arg, l *proof.Launch) (*variant, error) {
	if k.only != nil {
		return k.only, nil
	}
	if v, _ := k.find(facts, l); v != nil {
		return v, nil
	}
	k.lock.Lock()
	defer k.lock.Unlock()
	v, others := k.find(facts, l)
	if v != nil {
		return v, nil
	}
	if len(others) > 0 {
		k.despecialized.learn(&others[len(others)-1].spec, facts)
	}
	k.despecialized.all = k.despecialized.all || len(others) >= maxAttempts
	k.despecialized.groups = len(others) >= maxGroups
	k.despecialized.formats = len(others) >= maxFormats
	if slices.ContainsFunc(others, func(v *variant) bool { return v.suits(facts) }) {
		k.despecialized.refuted++
	}
	v = &variant{spec: k.despecialized.steady(facts, args), general: k.despecialized.refuted >= maxRefuted, routines: new(routines)}
	first, result, err := k.build(v, plan.Choice{}, l)
	if err != nil {
		return nil, err
	}
	v.layout = cmp.Or(result.Layout, k.layout)
	v.best.Store(first)
	v.autotuner.open(result.Candidates)
	if len(others) == maxVariants {
		// A launch may be running it still.
		runtime.AddCleanup(others[0], (*routines).free, others[0].routines)
		others = others[1:]
	}
	all := append(slices.Clip(others), v)
	k.variants.Store(&all)
	return v, nil
}

// find returns the oldest variant that fits, which assumes the most, or else all that there are.
func (k *Kernel) find(facts *launch.Spec, l *proof.Launch) (*variant, []*variant) {
	all := k.variants.Load()
	if all == nil {
		return nil, nil
	}
	for _, v := range *all {
		if v.suits(facts) && (v.layout == nil || v.layout.Premises.Hold(l)) {
			return v, nil
		}
	}
	return nil, *all
}

// cost is the nanoseconds that a work-item takes, or 0 before the first launch.
type cost struct {
	bits atomic.Uint64
}

func (c *cost) of(items float64) time.Duration {
	return time.Duration(min(math.Ceil(math.Float64frombits(c.bits.Load())*items), float64(time.Hour)))
}

// update rises at once and falls slowly: threads wasted on a short launch cost microseconds, but
// a long one left to one thread could cost anything.
func (c *cost) update(spent time.Duration, items float64) {
	old := math.Float64frombits(c.bits.Load())
	c.bits.Store(math.Float64bits(max(float64(spent)/items, old*0.75)))
}
