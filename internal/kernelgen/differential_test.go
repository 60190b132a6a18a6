package kernelgen

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/clove-cl/clove/internal/clc"
	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/interp"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
	"github.com/clove-cl/clove/internal/opt"
)

var (
	kernels   = flag.Uint64("kernels", 300, "how many kernels to try")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
	reports   = flag.Int("reports", 3, "how many failures to shrink and report before stopping")
)

// TestKernelsAgreeEverywhere compares each back end with the interpreter on the front end's own IR.
func TestKernelsAgreeEverywhere(t *testing.T) {
	debug.SetGCPercent(800)
	rig := newRig(t)
	failed := 0
	for seed := *firstSeed; seed < *firstSeed+*kernels && failed < *reports; seed++ {
		k := Generate(seed)
		first := rig.try(k)
		if first == nil {
			continue
		}
		if failed++; errors.Is(first, errRefused) {
			t.Errorf("seed %d: %v", seed, first)
			continue
		}
		k.Shrink(func() bool { return kindOf(rig.try(k)) == kindOf(first) })
		t.Errorf("seed %d: %v\n%+v %s\n%s", seed, rig.try(k), k.Launches, k.Options, k.Source())
	}
}

// kindOf is what a failure keeps as its kernel shrinks.
func kindOf(err error) string {
	summary, _, _ := strings.Cut(fmt.Sprint(err), "\n")
	return digits().ReplaceAllString(summary, "")
}

var digits = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(0x)?[0-9a-f]*[0-9]+[0-9a-f]*\b`) })

// rig holds the devices, and the input, which ends at a guard.
type rig struct {
	devices []*cpu.Device
	in      []byte
}

func newRig(t *testing.T) *rig {
	isas := []string{cpu.Interpreter}
	for _, target := range codegen.Native() {
		if native.Supported {
			isas = append(isas, target.Name)
		}
	}
	memory, err := cpu.Alloc(3 * sectionBytes)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(memory.Free)
	r := &rig{in: memory.Bytes()}
	copy(r.in, Input())
	for _, isa := range isas {
		d, err := cpu.New(isa, "2")
		if err != nil {
			t.Fatal(err)
		}
		r.devices = append(r.devices, d)
	}
	return r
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

func (r *rig) try(k *Kernel) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	m, err := lower(k)
	if err != nil {
		return err
	}
	var want [][]byte
	width := 0
	for _, d := range r.devices {
		if want == nil || k.SubGroups && width != d.Info().SubGroupWidth {
			want, width = nil, d.Info().SubGroupWidth
			for _, l := range k.Launches {
				out, err := interpret(k, l, m, r.in, width)
				if want = append(want, out); err != nil {
					return fmt.Errorf("unoptimised: %w", err)
				}
			}
			if err := r.stages(k, m.Clone(), width, want[0]); err != nil {
				return err
			}
		}
		if err := r.run(d, k, m, want); err != nil {
			return fmt.Errorf("%s: %w", d.Info().ISA, err)
		}
	}
	return nil
}

func (r *rig) stages(k *Kernel, m *ir.Module, width int, want []byte) error {
	hints := func(v *ir.Value) (int64, int64, bool) { return 0, 1000, v.Op.IsQuery() }
	if err := opt.Inline(m); err != nil {
		return err
	}
	opt.Scalarize(m, 0)
	for _, f := range m.Funcs {
		opt.MakeReducible(f)
		opt.Simplify(f, hints)
		opt.IfConvert(f)
		opt.Unroll(f, hints)
		opt.SplitAllocas(f)
		opt.InferSpaces(f)
		opt.ExpandMemory(f)
		opt.NarrowLoops(f, hints)
		opt.RotateLoops(f)
		opt.Simplify(f, hints)
		opt.RemoveDeadStores(f)
		opt.Hoist(f)
		opt.ExpandDivisions(f, hints)
		opt.ReduceStrength(f)
		opt.Simplify(f, hints)
		opt.Sink(f)
	}
	if err := m.Verify(); err != nil {
		return err
	}
	got, err := interpret(k, k.Launches[0], m, r.in, width)
	if err == nil {
		err = compare(got, want)
	}
	if err != nil {
		return fmt.Errorf("optimised: %w\n%v", err, m)
	}
	return nil
}

// outputs makes the two buffers in one piece of memory.
func outputs(k *Kernel, l Launch) (both, out, alt []byte) {
	both = launch.AlignedBytes(2*k.OutputBytes, cpu.MemAlign)
	out, alt = both[:k.OutputBytes], both[k.OutputBytes:]
	return both, out, choose(l.Aliased, out, alt)
}

func interpret(k *Kernel, l Launch, m *ir.Module, in []byte, subGroup int) ([]byte, error) {
	both, out, alt := outputs(k, l)
	args := []any{in, out, alt, l.N, l.M, interp.Local(k.LocalBytes)}
	local := choose(l.Local == nil, l.Global, l.Local)
	return both, interp.Run(m, interp.Range{Global: l.Global, Local: local, Offset: l.Offset, SubGroup: subGroup}, args[:len(m.Funcs[0].Params)]...)
}

// run does the launches in turn, so that the second gets a variant that assumes less.
func (r *rig) run(d *cpu.Device, k *Kernel, m *ir.Module, want [][]byte) error {
	program := d.NewProgram()
	defer program.Release()
	kernel := program.Kernel(k.Name, func() (*ir.Module, error) { return m.Clone(), nil })
	for i, l := range k.Launches {
		both, out, alt := outputs(k, l)
		args := []cpu.Arg{
			{Kind: cpu.Buffer, Memory: r.in}, {Kind: cpu.Buffer, Memory: out}, {Kind: cpu.Buffer, Memory: alt},
			{Bits: uint64(l.N)}, {Bits: uint64(l.M)}, {Kind: cpu.Local, Bits: uint64(k.LocalBytes)},
		}
		run := &cpu.Launch{
			Dims: len(l.Global), Global: sizes(l.Global), Local: sizes(l.Local), Offset: sizes(l.Offset),
			Args: args[:len(m.Funcs[0].Params)], Cancel: new(cpu.Cancel),
		}
		patience := time.AfterFunc(10*time.Second, run.Cancel.Stop)
		err := d.Run(kernel, run)
		patience.Stop()
		if err = errors.Join(err, compare(both, want[i])); err != nil {
			return err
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
