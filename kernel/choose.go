package kernel

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/gokernel/abi"
)

// way is how a range is run.
type way uint32

const (
	inGo way = iota
	onDevice
)

const (
	launchTime  = 150 * time.Nanosecond // no launch is quicker, so a loop that is need not try one
	amortized   = 10 * time.Microsecond // a launch's own cost is lost in this,
	fullVectors = 256                   // so with this many calls to fill its vectors it need not try the loop
	longLoop    = time.Millisecond      // is more than cold caches explain
	deviceFirst = 1024                  // calls, from which a kernel without loops starts on the device; one with loops always does

	samples      = 3   // of each way, of which the quickest counts; the first launch also compiles
	quickSamples = 12  // the same where they cost little: a launch is cold for more than three
	samplePause  = 128 // runs between samples on average, once a way has been chosen
	loopingPause = 16  // the same for a kernel with loops, whose cost depends on its arguments
	retrialGap   = 512 // samples between trials of the other way, in case its own were unlucky
	firstRetrial = 16

	// margin is by how much the device must win, since it gains less on the shortest range of a class.
	margin = 1.3

	// The last bits of math's functions differ between Go and the device, so a kernel that uses them must
	// not choose by the clock. So many of them take about as long as a launch.
	mathPerLaunch = 256
)

// chooser picks the quicker way for each size of range, by timing both.
type chooser struct {
	isFixed    bool
	fixedTo    int // the most calls that then run in Go
	checked    bool
	deviceFrom int    // calls, for a class's first run
	pause      uint32 // a power of two
	device     *cpu.Device
	classes    [4 * 64]atomic.Pointer[class]
}

// class is the ranges whose sizes have the same three leading bits.
type class struct {
	way     atomic.Uint32
	settled atomic.Bool

	lock  sync.Mutex
	cost  [2]float64 // nanoseconds for each call, by way
	taken [2]int     // samples
	odd   int        // samples in a row that were far from the cost
}

func (c *chooser) start(spec *abi.Spec) (err error) {
	if c.device, err = cpu.Open(); err != nil {
		return err
	}
	const always = 1<<(strconv.IntSize-1) - 1
	checks, err := check.ParseMode(os.Getenv("CLOVE_CHECK"))
	if err != nil {
		return fmt.Errorf("CLOVE_CHECK: %w", err)
	}
	c.isFixed, c.checked = true, checks&check.Races != 0
	switch forced := strings.ToLower(strings.TrimSpace(os.Getenv("CLOVE_RUN"))); {
	case forced != "" && forced != "go" && forced != "device":
		return fmt.Errorf("CLOVE_RUN is %q, but must be go or device", forced)
	case strconv.IntSize < 64:
		c.fixedTo = always
	case c.checked || forced == "device":
	case forced == "go" || c.device.Info().ISA == cpu.Interpreter:
		c.fixedTo = always
	case spec.Fusable && fuses(1+0x1p-30, 1-0x1p-30, -1):
	case spec.MathCalls > 0:
		c.fixedTo = mathPerLaunch / spec.MathCalls
	default:
		c.isFixed = false
	}
	if c.deviceFrom, c.pause = deviceFirst, samplePause; spec.Loops {
		c.deviceFrom, c.pause = 0, loopingPause
	}
	return nil
}

// fuses reports whether this program's compiler fuses, as Go's does on arm64. Then the Go function gives
// other bits than the device.
//
//go:noinline
func fuses(x, y, z float64) bool { return x*y+z != float64(x*y)+z }

// choice is the way of one run. If it has a class, the run is a sample for that.
type choice struct {
	way   way
	class *class
	start time.Duration
}

func (c *chooser) choose(n int) choice {
	switch {
	case c.isFixed && n <= c.fixedTo:
		return choice{way: inGo}
	case c.isFixed:
		return choice{way: onDevice}
	}
	shift := max(bits.Len(uint(n))-3, 0)
	slot := &c.classes[4*shift+n>>shift]
	k := slot.Load()
	if k == nil {
		if k = new(class); n >= c.deviceFrom {
			k.way.Store(uint32(onDevice))
		}
		slot.Store(k)
	}
	if w := way(k.way.Load()); !k.settled.Load() || rand.Uint32()&(c.pause-1) == 0 {
		return choice{w, k, cpu.Now()}
	}
	return choice{way: way(k.way.Load())}
}

func (c choice) record(n int) { c.class.learn(c.way, n, cpu.Now()-c.start) }

func (k *class) learn(w way, n int, spent time.Duration) {
	if !k.lock.TryLock() {
		return
	}
	defer k.lock.Unlock()
	cost, other := float64(spent)/float64(n), 1-w
	switch k.taken[w]++; {
	case k.taken[w] == 1:
		k.cost[w] = cost
	case k.taken[w] <= samples:
		k.cost[w] = min(k.cost[w], cost)
	case cost < 2*k.cost[w] && cost > k.cost[w]/2:
		k.cost[w], k.odd = min(k.cost[w], cost), 0
	default:
		k.odd++
	}
	if k.odd == samples { // other arguments have changed what a call costs
		k.cost[w], k.taken[w], k.taken[other], k.odd = cost, 1, 0, 0
	} else if k.taken[w]%retrialGap == firstRetrial {
		k.taken[other] = 0
	}
	next := k.next(w, n)
	k.way.Store(uint32(next))
	k.settled.Store(k.knows(next, n) && k.odd == 0)
}

func (k *class) time(w way, n int) time.Duration { return time.Duration(k.cost[w] * float64(n)) }

// knows reports whether a way has been timed enough. Once will do for a long loop.
func (k *class) knows(w way, n int) bool {
	switch time := k.time(w, n); {
	case w == inGo && time > longLoop:
		return k.taken[w] > 0
	case w == onDevice && time < amortized:
		return k.taken[w] >= quickSamples
	}
	return k.taken[w] >= samples
}

// next returns the way to take after a sample of w.
func (k *class) next(w way, n int) way {
	loopIsQuick := w == inGo && k.time(w, n) < launchTime
	launchIsLong := w == onDevice && k.time(w, n) > amortized && n >= fullVectors
	switch {
	case !k.knows(w, n):
		return w
	case !k.knows(1-w, n) && (loopIsQuick || launchIsLong):
		return w
	case !k.knows(1-w, n):
		return 1 - w
	case k.cost[onDevice]*margin < k.cost[inGo]:
		return onDevice
	}
	return inGo
}
