package cpu

import (
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
	"time"
)

// counting counts the runs of each unit, without atomics, and fails at one of them.
type counting struct {
	counts []int
	bad    uint64
}

var errBadUnit = errors.New("a bad unit")

func (c *counting) run(_ *thread, first, end uint64) error {
	for unit := first; unit < end; unit++ {
		if c.counts[unit]++; unit == c.bad {
			return errBadUnit
		}
	}
	return nil
}

func TestRoundsRunEachUnitOnce(t *testing.T) {
	d := newDevice(t, "", "5")
	d.rounds = new(rounds) // however few cores there are
	for i := range d.workers {
		d.workers[i].rounds = d.rounds
	}
	var callers sync.WaitGroup
	for caller := range uint64(3) {
		callers.Go(func() {
			r := rand.New(rand.NewPCG(caller, 0))
			for range 3000 {
				units, j := 1+r.Uint64N(40), newJob()
				c := &counting{make([]int, units), r.Uint64N(20 * units)}
				_, err := j.doChained(d, c, units, time.Duration(r.IntN(50))*time.Microsecond)
				j.free()
				if (c.bad < units) != errors.Is(err, errBadUnit) {
					t.Errorf("unit %d of %d gave %v", c.bad, units, err)
				}
				for unit, count := range c.counts {
					if count > 1 || count == 0 && err == nil {
						t.Errorf("unit %d of %d ran %d times", unit, units, count)
					}
				}
			}
		})
	}
	if callers.Wait(); d.rounds.call.Load() == 0 {
		t.Error("there was no round")
	}
}
