// Package cpu is the device: it runs launches, copies and fills on the processor's cores.
//
// Every call is synchronous and safe for concurrent use. The work is cut into numbered units and
// becomes a job (job.go), which the calling goroutine does itself, with as many of the pool's
// workers (worker.go) as it is worth; in a chain of short ones, they join in rounds (round.go). A scheduler keeps all
// callers and workers together to the limit on threads (schedule.go).
// For a launch, Run first describes it as a launch.Spec, finds
// or compiles a variant of the kernel that assumes no more than that (variant.go), and cuts the
// range into slices along the variant's grain (run.go, grid.go). Threads count into copies of a
// buffer where they can (reduction.go). A variant that is run a lot is timed against others of its
// kind (autotune.go). Launches that follow each other may run as one (chain.go).
package cpu

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
)

// The device's limits.
const (
	MaxGroupSize  = launch.MaxGroupSize
	MaxLocalBytes = 256 << 10
	MemAlign      = native.Align
	PrintBytes    = 1 << 20

	maxThreads = 1024
)

// Interpreter is the ISA of a device that runs no machine code.
const Interpreter = "interp"

// Info describes a device.
type Info struct {
	ISA           string // as CLOVE_ISA spells it
	CodeRefused   bool   // it interprets only since the system refuses executable memory
	CPU, Vendor   string
	VendorID      uint32 // PCI's
	Threads, MHz  int
	VectorBytes   int
	SubGroupWidth int
	CacheLine     int
	CacheBytes    uint64 // of the last level
	MemoryBytes   uint64
	BudgetBytes   uint64 // the most of that which buffers may take
}

// Device is some of the processor's threads.
type Device struct {
	target      *codegen.Target // nil for the interpreter
	codeRefused bool            // which is there only since the system refuses executable memory
	// There is a worker for each thread, but the caller stands in for the first.
	// These are the ones that it started with: see team.
	workers   []worker
	scheduler *scheduler
	isPart    bool
	rounds    *rounds // nil for a part of a device, and where workers do not spin
}

var process = sync.OnceValues(func() (*Device, error) {
	budget, err := chooseBudget(os.Getenv("CLOVE_MEMORY"), containerLimit())
	if err != nil {
		return nil, err
	}
	SetBudget(budget)
	return New(os.Getenv("CLOVE_ISA"), os.Getenv("CLOVE_THREADS"))
})

// Open returns the process's device, as CLOVE_ISA, CLOVE_THREADS and CLOVE_MEMORY shape it. It starts no thread.
func Open() (*Device, error) { return process() }

// New returns a device with workers of its own, given the values of CLOVE_ISA and CLOVE_THREADS.
func New(isa, threads string) (*Device, error) {
	isa = strings.ToLower(strings.TrimSpace(isa))
	target, err := chooseTarget(isa)
	if err != nil {
		return nil, err
	}
	refused := target != nil && native.Refused()
	if refused && isa != "" {
		return nil, fmt.Errorf("CLOVE_ISA is %q, but %w", isa, native.ErrNoCode)
	} else if refused {
		target = nil
	}
	// Go finds this from the affinity mask, and by default GOMAXPROCS from the cgroup's limit.
	count := min(runtime.NumCPU(), maxThreads)
	if threads = strings.TrimSpace(threads); threads != "" {
		if count, err = strconv.Atoi(threads); err != nil || count < 1 || count > maxThreads {
			return nil, fmt.Errorf("CLOVE_THREADS is %q, but must be a number from 1 to %d", threads, maxThreads)
		}
	}
	s := &scheduler{workers: make([]worker, count), follows: threads == ""}
	s.limit.Store(int32(count))
	d := &Device{target: target, codeRefused: refused, workers: s.current(), scheduler: s}
	spins := s.follows || count <= min(runtime.NumCPU(), runtime.GOMAXPROCS(0))
	if spins && count > 1 {
		d.rounds = new(rounds)
	}
	for i := range s.workers {
		w := &s.workers[i]
		w.spins, w.index, w.rounds, w.scheduler = spins, i, d.rounds, s
	}
	return d, nil
}

// team returns the workers that may share a job now, which for a whole device follow GOMAXPROCS.
func (d *Device) team() []worker {
	if all := d.scheduler.current(); !d.isPart {
		return all
	}
	return d.workers
}

func chooseTarget(isa string) (*codegen.Target, error) {
	var names []string
	for _, t := range codegen.Native() {
		if !native.Supported {
			break
		}
		if isa == "" || isa == t.Name {
			return t, nil
		}
		names = append(names, t.Name)
	}
	if isa == "" || isa == Interpreter {
		return nil, nil
	}
	return nil, fmt.Errorf("CLOVE_ISA is %q, but this machine runs only: %s", isa, strings.Join(append(names, Interpreter), ", "))
}

// Sub returns the device made of count of d's threads, from first on.
func (d *Device) Sub(first, count int) *Device {
	return &Device{target: d.target, codeRefused: d.codeRefused, workers: d.workers[first : first+count], scheduler: d.scheduler, isPart: true}
}

// Retarget returns d as if it had another instruction set, which only Preview may use.
func (d *Device) Retarget(t *codegen.Target) *Device { return &Device{target: t, workers: d.workers} }

// Info describes d.
func (d *Device) Info() Info {
	info := machine()
	info.ISA, info.Threads, info.VectorBytes, info.SubGroupWidth = Interpreter, len(d.workers), 16, subGroupWidth(d.target)
	info.CodeRefused, info.BudgetBytes = d.codeRefused, min(info.MemoryBytes, uint64(SetBudget(-1)))
	if d.target != nil {
		info.ISA, info.VectorBytes = d.target.Name, 4*d.target.Lanes
	}
	return info
}

// Threads is how many may run at once now.
func (d *Device) Threads() int { return len(d.team()) }

var machine = sync.OnceValue(func() Info {
	// These stand where the system does not tell.
	info := Info{CPU: runtime.GOARCH + " processor", Vendor: "unknown", CacheLine: 64, CacheBytes: 1 << 20, MemoryBytes: 1 << 30}
	describeMachine(&info)
	info.VendorID = map[string]uint32{"GenuineIntel": 0x8086, "AuthenticAMD": 0x1022}[info.Vendor]
	return info
})

// Now reads the device's clock, which is monotonic.
func Now() time.Duration { return native.Now() }
