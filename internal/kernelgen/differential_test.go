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
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/interp"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program"
)

var (
	kernels   = flag.Uint64("kernels", 300, "how many kernels to try")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
	reports   = flag.Int("reports", 3, "how many failures to shrink and report before stopping")
	patience  = flag.Duration("patience", 20*time.Second, "the CPU time after which a launch counts as endless")
	shrinks   = flag.Bool("shrink", true, "make each kernel that fails as small as it can be")
	showIR    = flag.Bool("ir", false, "show the IR around the pass that fails")
)

// shrinkingPatience is short, since many forms of an endless kernel will use all that they get.
const shrinkingPatience = 300 * time.Millisecond

// TestKernelsAgreeEverywhere compares each back end with the interpreter on the front end's own IR.
func TestKernelsAgreeEverywhere(t *testing.T) {
	debug.SetGCPercent(800)
	rig := newRig(t)
	targets := choose(rig.thread == nil, nil, rig.targets)
	var devices []*cpu.Device
	for _, target := range targets {
		devices = append(devices, must(cpu.New(target.Name, "2")))
	}
	if devices == nil {
		devices = append(devices, must(cpu.New(cpu.Interpreter, "2")))
	}
	count := choose(testing.Short(), min(*kernels, 60), *kernels)
	failed := 0
	for seed := *firstSeed; seed < *firstSeed+count && failed < *reports; seed++ {
		k := Generate(seed)
		try := func(patience time.Duration) error {
			rig.patience = patience
			return rig.try(devices[seed%uint64(len(devices))], k, seed)
		}
		if err := try(*patience); err != nil {
			failed++
			report(t, k, seed, err, try)
		}
	}
}

// report shrinks a kernel for which try gave an error, and fails the test with it.
func report(t *testing.T, k *Kernel, seed uint64, first error, try func(patience time.Duration) error) {
	t.Helper()
	if errors.Is(first, errRefused) || !*shrinks {
		t.Errorf("seed %d %v: %v", seed, k.Themes, first)
		return
	}
	k.Shrink(func() bool { return kindOf(try(shrinkingPatience)) == kindOf(first) })
	t.Errorf("seed %d %v: %v\n%+v %+v %s\n%s", seed, k.Themes, cmp.Or(try(*patience), fmt.Errorf("only sometimes: %w", first)),
		k.Launches, k.FloatMode, k.Options, k.Source())
}

// kindOf is what a failure keeps as its kernel shrinks.
func kindOf(err error) string {
	summary, _, _ := strings.Cut(fmt.Sprint(err), "\n")
	return digits().ReplaceAllString(summary, "")
}

var digits = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(0x)?[0-9a-f]*[0-9]+[0-9a-f]*\b`) })

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

var errRefused = errors.New("the front end refuses it")

func catchPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}

func lower(k *Kernel) (m *ir.Module, err error) {
	defer catchPanic(&err)
	options, err := program.ParseOptions(k.Options)
	if err != nil {
		return nil, err
	}
	built, err := clc.Build(program.Input{Source: k.Source(), Options: options})
	if err != nil {
		return nil, errors.Join(errRefused, err)
	}
	m = built.Lower(built.Kernel(k.Name))
	return m, m.Verify()
}

// try runs k on one target as users would, and on another with whatever its seed varies.
func (r *rig) try(d *cpu.Device, k *Kernel, seed uint64) (err error) {
	defer catchPanic(&err)
	m, err := lower(k)
	if err != nil {
		return err
	}
	oracle := &oracle{k: k, module: m, results: map[[2]int][]byte{}}
	mode := modes[seed/7%uint64(len(modes))]
	if k.Leaves { // which the search for races rightly reports
		mode &^= check.Races
	}
	if err := r.run(d, oracle, mode); err != nil {
		if target := codegen.Lookup(d.Info().ISA); target != nil {
			err = cmp.Or(r.runVariant(oracle, target, nil), err) // which may know the stage
		}
		return err
	}
	return r.runVariant(oracle, r.targets[(seed+1)%uint64(len(r.targets))], rand.New(rand.NewPCG(seed, 2)))
}

// oracle knows what a kernel's launches must give. What it has not been told, it asks the interpreter.
type oracle struct {
	k       *Kernel
	module  *ir.Module
	results map[[2]int][]byte
}

func (o *oracle) key(launch, subGroup int) [2]int {
	return [2]int{launch, choose(o.k.SubGroups, subGroup, 16)}
}

// check compares what a launch has just left in memory with what it must.
func (r *rig) check(o *oracle, launch, subGroup int) error {
	l, key := o.k.Launches[launch], o.key(launch, subGroup)
	got := r.results(o.k, l)
	if o.results[key] == nil {
		want, err := r.interpret(o.k, l, o.module, key[1])
		if err != nil {
			return fmt.Errorf("unoptimised: %w", err)
		}
		o.results[key] = want
	}
	return compare(got, o.results[key])
}

func (r *rig) interpret(k *Kernel, l Launch, m *ir.Module, subGroup int) ([]byte, error) {
	var args []any
	for _, a := range r.arguments(k, l) {
		args = append(args, choose[any](a.Kind == cpu.Local, interp.Local(a.Bits), wordOf(a)))
	}
	space := interp.Range{Global: l.Global, Local: choose(l.Local == nil, l.Global, l.Local), SubGroup: subGroup}
	for _, offset := range l.Offset {
		space.Offset = append(space.Offset, int(offset))
	}
	err := interp.Run(m, space, args...)
	return r.results(k, l), err
}

// run does the launches in turn, so that the second gets a variant that assumes less.
func (r *rig) run(d *cpu.Device, o *oracle, checks check.Mode) error {
	k, m := o.k, o.module
	built := d.NewProgram(checks)
	defer built.Release()
	kernel := built.Kernel(k.Name, func() (*ir.Module, error) { return m.Clone(), nil })
	for i, l := range k.Launches {
		run := &cpu.Launch{
			Dims: len(l.Global), Global: sizes(l.Global), Local: sizes(l.Local), Offset: sizes(l.Offset),
			Args: r.arguments(k, l), Cancel: new(cpu.Cancel),
		}
		done := limit(r.patience, run.Cancel.Stop)
		err := d.Run(kernel, run)
		done()
		if err = cmp.Or(err, r.check(o, i, d.Info().SubGroupWidth)); err != nil {
			return fmt.Errorf("the %s device: %w", d.Info().ISA, err)
		}
	}
	return nil
}

func sizes[T int | uint64](list []T) (padded [3]uint64) {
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
	for got[at] == want[at] {
		at++
	}
	at &^= 3
	end := min(at+8, len(got))
	return fmt.Errorf("wrong results\nat offset %d: % x, not % x", at, got[at:end], want[at:end])
}

// modes are the checks that kernels run with, none of which may refuse a right one.
var modes = [...]check.Mode{0, check.Bounds, check.Bounds | check.Lenient, check.Bounds | check.Races}
