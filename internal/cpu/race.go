package cpu

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/spmd/plan"
)

// All gangs give the same bits, so any may run any part of a launch. Once a variant has run for
// several times as long as it takes to compile, one of its rivals is compiled too. For a few launches
// the two then take turns at stretches of the range, so that they meet the same data and the same
// load on the machine. The rival takes over if it clearly wins two such heats.

const (
	feesPerRival = 4 // compilations' worth of running, before each
	minCredit    = 10 * time.Millisecond
	maxFee       = 100 * time.Millisecond // a longer pause would be noticed

	minRacedLaunch = 200 * time.Microsecond // in a shorter one, the stretches are too short to time
	minHeatTime    = 4 * time.Millisecond
	stretchTime    = 25 * time.Microsecond
	maxStretches   = 512
	outlier        = 10 // times an average stretch; a longer one has probably lost its core for a while
	winningRatio   = 0.92
)

// race is the search for a variant's fastest code.
type race struct {
	on     atomic.Bool
	credit atomic.Int64 // the time that launches have taken since the last compilation

	lock   sync.Mutex // held through a launch that is timed; it guards the rest
	rivals []plan.Choice
	fee    time.Duration // of the last compilation
	heat   *heat
}

// heat is some launches that the best code shares with a rival.
type heat struct {
	rival     *code
	final     bool          // the rival has won one, so it is safe to give it half
	launches  uint64        // so far
	stretches uint64        // of the launch at hand
	longest   time.Duration // that one of them counts for
	sides     [2]struct{ time, cells atomic.Int64 }
}

func (r *race) open(rivals []plan.Choice) {
	r.rivals = rivals
	r.on.Store(len(rivals) > 0 && r.fee <= maxFee)
}

func (r *race) earn(spent time.Duration, threads int) {
	if spent >= minRacedLaunch && r.on.Load() {
		r.credit.Add(int64(spent) / int64(threads))
	}
}

// startHeat gives the heat that a launch is to be part of, or nil. endHeat must follow one.
func (k *Kernel) startHeat(v *variant, estimate time.Duration) *heat {
	r := &v.race
	if estimate < minRacedLaunch || !r.on.Load() || !r.lock.TryLock() {
		return nil
	}
	if r.heat == nil && len(r.rivals) > 0 && time.Duration(r.credit.Load()) >= max(feesPerRival*r.fee, minCredit) {
		// The launch can do without a rival that fails to compile.
		if rival, _, err := k.build(v, r.rivals[0]); err == nil {
			r.heat = &heat{rival: rival}
		}
		r.rivals = r.rivals[1:]
		r.credit.Store(0)
	}
	h := r.heat
	if h == nil {
		r.on.Store(len(r.rivals) > 0)
		r.lock.Unlock()
		return nil
	}
	h.stretches = uint64(min(estimate/stretchTime, maxStretches))
	h.longest = outlier * estimate / time.Duration(h.stretches)
	return h
}

func (v *variant) endHeat(finished bool) {
	const maxLaunches = 64
	r, h := &v.race, v.race.heat
	defer r.lock.Unlock()
	h.launches++
	best, rival := &h.sides[0], &h.sides[1]
	ratio := float64(rival.time.Load()) * float64(best.cells.Load()) / (float64(best.time.Load()) * float64(rival.cells.Load()))
	// The stretches change hands at each launch, and one may be far heavier than the next.
	isFair := h.launches%2 == 0 || ratio > 2
	switch long := time.Duration(best.time.Load()+rival.time.Load()) >= minHeatTime; {
	case finished && h.launches < maxLaunches && (!long || !isFair):
	case !finished || !(ratio < winningRatio):
		r.heat = nil
	case !h.final:
		r.heat = &heat{rival: h.rival, final: true}
	default:
		v.best.Store(h.rival)
		r.heat = nil
	}
}

// planWith gives a plan that suits the best code and, if there is a heat, the rival too.
func (h *heat) planWith(best launch.Plan) launch.Plan {
	if h == nil {
		return best
	}
	for d, grain := range h.rival.Grain {
		for step := best.Grain[d]; best.Grain[d]%grain != 0; {
			best.Grain[d] += step
		}
	}
	best.ScratchBytes = max(best.ScratchBytes, h.rival.ScratchBytes)
	return best
}

// run gives the rival every fourth stretch, in case it is far slower, and in the final every second.
func (h *heat) run(t *launchTask, first, end uint64, run func(c *code, first, end uint64) error) (err error) {
	period, length := uint64(4), ceilDiv(t.grid.cells(), h.stretches)
	if h.final {
		period = 2
	}
	for first < end && err == nil {
		stretch, side, c := first/length, &h.sides[0], t.code
		if (stretch+h.launches)%period == 0 {
			side, c = &h.sides[1], h.rival
		}
		next, start := min((stretch+1)*length, end), Now()
		err = run(c, first, next)
		side.time.Add(int64(min(Now()-start, h.longest)))
		side.cells.Add(int64(next - first))
		first = next
	}
	return err
}
