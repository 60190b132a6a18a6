package kernel

import (
	"testing"
	"time"
)

// runs feeds a class the times of some runs of n calls, and counts those of each way.
func runs(k *class, count, n int, times [2]time.Duration) (taken [2]int) {
	for range count {
		w := way(k.way.Load())
		spent := times[w]
		if w == onDevice && k.taken[w] == 0 {
			spent += 5 * time.Millisecond // to compile
		}
		k.learn(w, n, spent)
		taken[w]++
	}
	return taken
}

func TestTheQuickerWayIsChosen(t *testing.T) {
	const us = time.Microsecond
	for name, c := range map[string]struct {
		first way
		n     int
		times [2]time.Duration
		want  [2]int
	}{
		"a quick loop never launches":      {inGo, 10, [2]time.Duration{20, us}, [2]int{100, 0}},
		"a longer one tries":               {inGo, 900, [2]time.Duration{400, us}, [2]int{76, 24}},
		"a slow one is timed once":         {inGo, 900, [2]time.Duration{9000 * us, 80 * us}, [2]int{1, 99}},
		"a long launch never tries":        {onDevice, 1e6, [2]time.Duration{900 * us, 50 * us}, [2]int{0, 100}},
		"unless its vectors are near idle": {onDevice, 1, [2]time.Duration{40 * us, 50 * us}, [2]int{94, 6}},
	} {
		var k class
		k.way.Store(uint32(c.first))
		if got := runs(&k, 100, c.n, c.times); got != c.want || !k.settled.Load() {
			t.Errorf("%s: %v runs in Go and on the device, want %v", name, got, c.want)
		}
	}
}

func TestTheChoiceFollowsTheArguments(t *testing.T) {
	var k class
	light, heavy := [2]time.Duration{300, 1000}, [2]time.Duration{900_000, 40_000}
	for _, times := range [][2]time.Duration{light, heavy, light} {
		runs(&k, 24, 500, times)
		if got, want := way(k.way.Load()), map[bool]way{true: onDevice}[times == heavy]; got != want {
			t.Errorf("with the times %v, the way is %d", times, got)
		}
	}
}
