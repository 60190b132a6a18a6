package kernelgen

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/clove-cl/clove/internal/clc"
	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/interp"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
)

var (
	kernels   = flag.Uint64("kernels", 300, "how many kernels to try")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
	reports   = flag.Int("reports", 3, "how many failures to shrink and report before stopping")
	showIR    = flag.Bool("ir", false, "show the IR around the pass that fails")
)

// patience is how long a launch may take before it counts as endless.
const patience = 5 * time.Second

// TestKernelsAgreeEverywhere compares each back end with the interpreter on the front end's own IR.
func TestKernelsAgreeEverywhere(t *testing.T) {
	debug.SetGCPercent(800)
	rig := newRig(t)
	count := choose(testing.Short(), min(*kernels, 60), *kernels)
	failed := 0
	for seed := *firstSeed; seed < *firstSeed+count && failed < *reports; seed++ {
		k := Generate(seed)
		first := rig.try(k, seed)
		if rig.late.Swap(false) {
			first = rig.try(k, seed) // a busy machine may have kept it waiting
		}
		if first == nil {
			continue
		}
		if failed++; errors.Is(first, errRefused) {
			t.Errorf("seed %d: %v", seed, first)
			continue
		}
		k.Shrink(func() bool { return kindOf(rig.try(k, seed)) == kindOf(first) })
		t.Errorf("seed %d: %v\n%+v %s\n%s", seed, cmp.Or(rig.try(k, seed), fmt.Errorf("only sometimes: %w", first)), k.Launches, k.Options, k.Source())
	}
}

// kindOf is what a failure keeps as its kernel shrinks.
func kindOf(err error) string {
	summary, _, _ := strings.Cut(fmt.Sprint(err), "\n")
	return digits().ReplaceAllString(summary, "")
}

var digits = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(0x)?[0-9a-f]*[0-9]+[0-9a-f]*\b`) })

// rig holds the devices, and memory that ends at guards. Where no machine code runs, the interpreter
// still runs what each target's vectoriser makes.
type rig struct {
	devices          []*cpu.Device
	targets          []*codegen.Target
	thread           *native.Thread // or nil
	in, out, scratch []byte
	late             atomic.Bool // a launch has been stopped
}

// limit calls stop if a launch takes too long.
func (r *rig) limit(stop func()) *time.Timer {
	return time.AfterFunc(patience, func() {
		r.late.Store(true)
		stop()
	})
}

func newRig(t *testing.T) *rig {
	alloc := func(size uint64) []byte {
		memory := must(cpu.Alloc(size))
		t.Cleanup(memory.Free)
		return memory.Bytes()
	}
	r := &rig{targets: codegen.Targets(), in: alloc(3 * sectionBytes), out: alloc(8 << 20), scratch: alloc(8 << 20)}
	copy(r.in, Input())
	if !native.Supported || codegen.Native() == nil {
		r.devices = append(r.devices, must(cpu.New(cpu.Interpreter, "2")))
		return r
	}
	r.targets, r.thread = codegen.Native(), must(native.NewThread(8<<20))
	t.Cleanup(r.thread.Free)
	for _, target := range r.targets {
		r.devices = append(r.devices, must(cpu.New(target.Name, "2")))
	}
	return r
}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

var errRefused = errors.New("the front end refuses it")

func lower(k *Kernel) (*ir.Module, error) {
	options, err := clc.ParseOptions(k.Options)
	if err != nil {
		return nil, err
	}
	program, err := clc.Build(clc.Input{Source: k.Source(), Options: options})
	if err != nil {
		return nil, errors.Join(errRefused, err)
	}
	m := program.Lower(program.Kernel(k.Name))
	return m, m.Verify()
}

// try runs k on one target as users would, and on another with whatever its seed varies.
func (r *rig) try(k *Kernel, seed uint64) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	m, err := lower(k)
	if err != nil {
		return err
	}
	oracle := &oracle{k: k, module: m, in: r.in, results: map[[2]int][]byte{}}
	d := r.devices[seed%uint64(len(r.devices))]
	if err := r.run(d, oracle); err != nil {
		if target := codegen.Lookup(d.Info().ISA); target != nil {
			err = cmp.Or(r.runVariant(oracle, target, nil), err) // which may know the stage
		}
		return err
	}
	return r.runVariant(oracle, r.targets[(seed+1)%uint64(len(r.targets))], rand.New(rand.NewPCG(seed, 2)))
}

// oracle knows what a kernel's launches must give.
type oracle struct {
	k       *Kernel
	module  *ir.Module
	in      []byte
	results map[[2]int][]byte
}

func (o *oracle) check(got []byte, launch, subGroup int) error {
	key := [2]int{launch, choose(o.k.SubGroups, subGroup, 16)}
	if o.results[key] == nil {
		want, err := interpret(o.k, o.k.Launches[launch], o.module, o.in, key[1])
		if err != nil {
			return fmt.Errorf("unoptimised: %w", err)
		}
		o.results[key] = want
	}
	return compare(got, o.results[key])
}

// outputs makes the two buffers at the end of some memory.
func outputs(k *Kernel, l Launch, memory []byte) (both, out, alt []byte) {
	both = memory[len(memory)-2*k.OutputBytes:]
	clear(both)
	out, alt = both[:k.OutputBytes], both[k.OutputBytes:]
	return both, out, choose(l.Aliased, out, alt)
}

func interpret(k *Kernel, l Launch, m *ir.Module, in []byte, subGroup int) ([]byte, error) {
	both, out, alt := outputs(k, l, launch.AlignedBytes(2*k.OutputBytes, cpu.MemAlign))
	args := []any{in, out, alt, l.N, l.M, interp.Local(k.LocalBytes)}
	local := choose(l.Local == nil, l.Global, l.Local)
	return both, interp.Run(m, interp.Range{Global: l.Global, Local: local, Offset: l.Offset, SubGroup: subGroup}, args[:len(m.Funcs[0].Params)]...)
}

// run does the launches in turn, so that the second gets a variant that assumes less.
func (r *rig) run(d *cpu.Device, o *oracle) error {
	k, m := o.k, o.module
	program := d.NewProgram()
	defer program.Release()
	kernel := program.Kernel(k.Name, func() (*ir.Module, error) { return m.Clone(), nil })
	for i, l := range k.Launches {
		both, out, alt := outputs(k, l, r.out)
		args := []cpu.Arg{
			{Kind: cpu.Buffer, Memory: r.in}, {Kind: cpu.Buffer, Memory: out}, {Kind: cpu.Buffer, Memory: alt},
			{Bits: uint64(l.N)}, {Bits: uint64(l.M)}, {Kind: cpu.Local, Bits: uint64(k.LocalBytes)},
		}
		run := &cpu.Launch{
			Dims: len(l.Global), Global: sizes(l.Global), Local: sizes(l.Local), Offset: sizes(l.Offset),
			Args: args[:len(m.Funcs[0].Params)], Cancel: new(cpu.Cancel),
		}
		timer := r.limit(run.Cancel.Stop)
		err := d.Run(kernel, run)
		timer.Stop()
		if err = cmp.Or(err, o.check(both, i, d.Info().SubGroupWidth)); err != nil {
			return fmt.Errorf("the %s device: %w", d.Info().ISA, err)
		}
	}
	return nil
}

func sizes(list []int) (padded [3]uint64) {
	for d, size := range list {
		padded[d] = uint64(size)
	}
	return padded
}

func compare(got, want []byte) error {
	if bytes.Equal(got, want) {
		return nil
	}
	at := 0
	for slices.Equal(got[at:at+8], want[at:at+8]) {
		at += 8
	}
	return fmt.Errorf("wrong results\nat offset %d: % x, not % x", at, got[at:at+8], want[at:at+8])
}
