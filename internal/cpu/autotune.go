package cpu

import (
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clove-cl/clove/internal/check/proof"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/spmd/plan"
)

// Autotuning. All gangs give the same bits, so any may run any part of a launch. Once a variant has run
// for several times as long as it takes to compile, one of its candidates is compiled too. For a few
// launches the two then take turns at stretches of the range, so that they meet the same data and the
// same load on the machine. The candidate takes over if it clearly wins two such trials.

const (
	compilationsEarned = 4 // compilations' worth of running, before each
	minCredit          = 10 * time.Millisecond
	maxCompileTime     = 100 * time.Millisecond // a longer pause would be noticed

	minTimedLaunch = 200 * time.Microsecond // in a shorter one, the stretches are too short to time
	minTrialTime   = 4 * time.Millisecond
	stretchTime    = 25 * time.Microsecond
	maxStretches   = 512
	manyStretches  = 256  // among which the heavy and the light even out
	outlier        = 10   // times an average stretch; a longer one has probably lost its core for a while
	winningRatio   = 0.92 // of the best time, which noise rarely gives twice
)

// autotuner is the search for a variant's fastest code.
type autotuner struct {
	on     atomic.Bool
	credit atomic.Int64 // the time that launches have taken since the last compilation

	lock        sync.Mutex // held through a launch that is timed; it guards the rest
	candidates  []plan.Choice
	tried       []plan.Choice // which are not tried again
	compileTime time.Duration // of the last compilation
	trial       *trial
}

// trial is some launches that the best code shares with a candidate.
type trial struct {
	candidate *code
	heirs     []plan.Choice // its own candidates, which replace the rest if it wins
	final     bool          // the candidate has won one, so it is safe to give it half
	launches  uint64        // so far
	stretches uint64        // of the launch at hand
	longest   time.Duration // that one of them counts for
	sides     [2]struct{ time, cells atomic.Int64 }
}

func (a *autotuner) open(candidates []plan.Choice) {
	a.candidates = candidates
	a.on.Store(len(candidates) > 0 && a.compileTime <= maxCompileTime)
}

func (a *autotuner) earn(spent time.Duration, threads int) {
	if spent >= minTimedLaunch && a.on.Load() {
		a.credit.Add(int64(spent) / int64(threads))
	}
}

// startTrial gives the trial that a launch is to be part of, or nil. endTrial must follow one.
func (k *Kernel) startTrial(v *variant, estimate time.Duration, l *proof.Launch) *trial {
	a := &v.autotuner
	if estimate < minTimedLaunch || !a.on.Load() || !a.lock.TryLock() {
		return nil
	}
	if a.trial == nil && len(a.candidates) > 0 && time.Duration(a.credit.Load()) >= max(compilationsEarned*a.compileTime, minCredit) {
		// The launch can do without a candidate that fails to compile, or whose checks have come out otherwise.
		candidate, result, err := k.build(v, a.candidates[0], l)
		if err == nil && (result.Layout == nil || reflect.DeepEqual(result.Layout, v.layout)) {
			a.trial = &trial{candidate: candidate, heirs: result.Candidates}
		}
		a.tried, a.candidates = append(a.tried, a.candidates[0]), a.candidates[1:]
		a.credit.Store(0)
	}
	tr := a.trial
	if tr == nil {
		a.on.Store(len(a.candidates) > 0)
		a.lock.Unlock()
		return nil
	}
	tr.stretches = uint64(min(estimate/stretchTime, maxStretches))
	tr.longest = outlier * estimate / time.Duration(tr.stretches)
	return tr
}

func (v *variant) endTrial(finished bool) {
	const maxLaunches = 64
	a, tr := &v.autotuner, v.autotuner.trial
	defer a.lock.Unlock()
	tr.launches++
	best, candidate := &tr.sides[0], &tr.sides[1]
	ratio := float64(candidate.time.Load()) * float64(best.cells.Load()) / (float64(best.time.Load()) * float64(candidate.cells.Load()))
	// The stretches change hands at each launch, and one may be far heavier than the next.
	isFair := tr.launches%2 == 0 || ratio > 2 || tr.stretches >= manyStretches
	isLong := time.Duration(best.time.Load()+candidate.time.Load()) >= minTrialTime
	switch isDecided := isFair && isLong || tr.launches >= maxLaunches; {
	case finished && !isDecided:
	case !finished || !(ratio < winningRatio):
		a.trial = nil
	case !tr.final:
		a.trial = &trial{candidate: tr.candidate, heirs: tr.heirs, final: true}
	default:
		v.best.Store(tr.candidate)
		if tr.heirs != nil {
			a.candidates = slices.DeleteFunc(tr.heirs, func(c plan.Choice) bool { return slices.Contains(a.tried, c) })
		}
		a.trial = nil
	}
}

// planWith gives a plan that suits the best code and, if there is a trial, the candidate too.
func (tr *trial) planWith(best launch.Plan) launch.Plan {
	if tr == nil {
		return best
	}
	best.Grain = commonGrain(best.Grain, tr.candidate.Grain)
	best.ScratchBytes = max(best.ScratchBytes, tr.candidate.ScratchBytes)
	return best
}

// run gives the candidate every fourth stretch, in case it is far slower, and in the final every second.
func (tr *trial) run(t *launchTask, first, end uint64, run func(c *code, first, end uint64) error) (err error) {
	period, turn, length := uint64(4), tr.launches, ceilDiv(t.grid.cells(), tr.stretches)
	if tr.final { // and not those that it began with before
		period, turn = 2, turn+1
	}
	for first < end && err == nil {
		stretch, side, c := first/length, &tr.sides[0], t.code
		if (stretch+turn)%period == 0 {
			side, c = &tr.sides[1], tr.candidate
		}
		next, start := min((stretch+1)*length, end), Now()
		err = run(c, first, next)
		side.time.Add(int64(min(Now()-start, tr.longest)))
		side.cells.Add(int64(next - first))
		first = next
	}
	return err
}
