package kernelgen

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/source"
)

// Sizes of a victim, in ints.
const (
	maxVictim = 1 << 13
	maxArray  = 300
)

// TestPlantedStraysAreReported gives each planted kernel victims that just fit its indices and victims that
// just do not, on every back end. One kernel serves all its launches, so each proof meets launches that break it.
func TestPlantedStraysAreReported(t *testing.T) {
	debug.SetGCPercent(800)
	rig := newRig(t)
	rig.patience = *patience
	devices := []*cpu.Device{must(cpu.New(cpu.Interpreter, "2"))}
	for _, target := range choose(rig.thread == nil, nil, rig.targets) {
		devices = append(devices, must(cpu.New(target.Name, "2")))
	}
	words, around := must(cpu.Alloc(16*(1+MaxLogged))), must(cpu.Alloc(3*4*maxVictim))
	defer words.Free()
	defer around.Free()
	var tally tally
	failed, count := 0, min(*kernels, choose[uint64](testing.Short(), 30, *kernels))
	for seed := *firstSeed; seed < *firstSeed+count && failed < *reports; seed++ {
		p := &planting{rig: rig, Planted: Plant(seed), Rand: rand.New(rand.NewPCG(seed, 4)), words: words.Bytes(), around: around.Bytes(), tally: &tally}
		if err := p.try(devices); err != nil {
			failed++
			t.Errorf("seed %d: %v\n%.2500s", seed, err, p.text[max(strings.Index(p.text, "int *victim"), 0):])
		}
	}
	t.Logf("%+v", tally)
	if min(tally.Right, tally.Stray) < int(count)-10 {
		t.Errorf("too few launches of some kind: %+v", tally)
	}
}

// tally counts launches by what had to come of them, and the kernels that had a stray one.
type tally struct{ Right, Zeros, Stray, Kernels int }

type planting struct {
	*rig
	*Planted
	*rand.Rand
	tally         *tally
	words, around []byte
	text          string
}

// attempt is a launch, and what its probe logged.
type attempt struct {
	launch     int
	p, q, bias int32
	size       int64
	accesses   [][2]int64 // work-item and index
}

func (p *planting) build(d *cpu.Device, checks check.Mode, text string) (*program.Program, *cpu.Program, *cpu.Kernel, error) {
	p.text = text
	built, err := clc.Build(program.Input{Source: text, Options: must(program.ParseOptions(p.Options))})
	if err != nil {
		return nil, nil, nil, err
	}
	code := d.NewProgram(checks)
	return built, code, code.Kernel(p.Name, func() (*ir.Module, error) { return built.Lower(built.Kernel(p.Name)), nil }), nil
}

func (p *planting) try(devices []*cpu.Device) (err error) {
	defer catchPanic(&err)
	attempts, err := p.plan(devices[0])
	if err != nil || attempts == nil {
		return err
	}
	host := &oracle{k: p.Kernel, module: must(lower(p.Kernel)), results: map[[2]int][]byte{}}
	strays := p.tally.Stray
	for _, d := range devices {
		mode := choose(p.IntN(2) == 0, check.Bounds, check.Bounds|check.Lenient)
		if err := p.runAll(d, mode, host, attempts); err != nil {
			return fmt.Errorf("%s, mode %d: %w", d.Info().ISA, mode, err)
		}
	}
	p.tally.Kernels += min(p.tally.Stray-strays, 1)
	return nil
}

// plan draws some launches. Most victims end at the last index that is used, or just short of it.
func (p *planting) plan(interpreter *cpu.Device) (attempts []attempt, err error) {
	_, code, probe, err := p.build(interpreter, 0, p.Probe())
	if err != nil {
		return nil, err
	}
	defer code.Release()
	a, short := attempt{p: p.Int32N(13), q: 1 + p.Int32N(12)}, p.IntN(3)
	for try := 0; try < 40 && len(attempts) < 5; try++ {
		if p.IntN(3) > 0 {
			a.launch, a.p, a.q = p.IntN(len(p.Launches)), choose(p.IntN(2) == 0, a.p, p.Int32N(13)), choose(p.IntN(2) == 0, a.q, 1+p.Int32N(12))
		}
		a.bias = 0
		least, _, ok := p.log(interpreter, probe, &a)
		if !ok {
			continue
		}
		isShort, atStart := len(attempts)%3 == short, p.IntN(2) == 0
		a.bias = choose(isShort && atStart, -1, int32(0)) - choose(max(least, -least) < 1<<20, int32(least), 0)
		_, most, ok := p.log(interpreter, probe, &a)
		a.size = min(max(most+int64(p.Width)-choose[int64](isShort && !atStart, 1, 0), 1), maxVictim)
		if p.Home == PrivateArray {
			if a.size = min(a.size, maxArray); attempts != nil {
				a.size = attempts[0].size
			}
		}
		if ok {
			attempts = append(attempts, a)
		}
	}
	return attempts, nil
}

func (p *planting) longs() []int64 {
	return unsafe.Slice((*int64)(unsafe.Pointer(&p.words[0])), len(p.words)/8)
}

func (p *planting) log(d *cpu.Device, probe *cpu.Kernel, a *attempt) (least, most int64, ok bool) {
	must(0, p.launch(d, probe, *a, cpu.Arg{Kind: choose(p.Home == LocalArgument, cpu.Local, cpu.Buffer), Bits: 4}))
	count := p.longs()[0]
	if a.accesses = nil; count == 0 || count > MaxLogged {
		return 0, 0, false
	}
	least, most = p.longs()[3], p.longs()[3]
	for entry := range slices.Chunk(p.longs()[2:][:2*count], 2) {
		a.accesses, least, most = append(a.accesses, [2]int64(entry)), min(least, entry[1]), max(most, entry[1])
	}
	return least, most, true
}

func (p *planting) launch(d *cpu.Device, k *cpu.Kernel, a attempt, victim cpu.Arg) error {
	l := p.Launches[a.launch]
	clear(p.words[:16])
	integer := func(n int32) cpu.Arg { return cpu.Arg{Bits: uint64(uint32(n))} }
	run := &cpu.Launch{
		Dims: len(l.Global), Global: sizes(l.Global), Local: sizes(l.Local), Offset: sizes(l.Offset), Cancel: new(cpu.Cancel),
		Args: append(p.arguments(p.Kernel, l), victim, cpu.Arg{Kind: cpu.Buffer, Memory: p.words}, integer(a.p), integer(a.q), integer(a.bias)),
	}
	defer limit(p.patience, run.Cancel.Stop)()
	return d.Run(k, run)
}

func (p *planting) runAll(d *cpu.Device, mode check.Mode, host *oracle, attempts []attempt) error {
	built, code, kernel, err := p.build(d, mode, p.Source(int(attempts[0].size)))
	if err != nil {
		return err
	}
	defer code.Release()
	cushions := mode&check.Lenient != 0 && p.IntN(2) == 0
	for i, a := range attempts {
		const canary = 0xa5
		copy(p.around, bytes.Repeat([]byte{canary}, len(p.around)))
		victim := cpu.Arg{Kind: cpu.Buffer, Memory: p.around[4*maxVictim:][:4*a.size]}
		if cushions {
			memory := must(cpu.AllocCushioned(uint64(4 * a.size)))
			defer memory.Free()
			victim.Memory, victim.Cushioned = memory.Bytes(), memory.IsCushioned()
		}
		ints := unsafe.Slice((*int32)(unsafe.Pointer(&victim.Memory[0])), a.size)
		for k := range ints {
			ints[k] = int32(k + 1)
		}
		err := p.launch(d, kernel, a, choose(p.Home == LocalArgument, cpu.Arg{Kind: cpu.Local, Bits: uint64(4 * a.size)}, victim))
		if err = p.judge(built, mode, a, err); errors.Is(err, errRan) {
			err = p.check(host, a.launch, d.Info().SubGroupWidth)
		}
		outside := slices.Concat(p.around[:4*maxVictim], p.around[4*(maxVictim+a.size):])
		if bytes.Count(outside, []byte{canary}) != len(outside) {
			err = errors.New("a byte outside has changed")
		}
		if err != nil {
			return fmt.Errorf("launch %d of %+v, with p %d, q %d, bias %d and %d ints: %w", i, p.Launches[a.launch], a.p, a.q, a.bias, a.size, err)
		}
	}
	return nil
}

var (
	errRan  = errors.New("it has rightly run to its end")
	finding = regexp.MustCompile(`^(\d+): work-item \((\d+),(\d+),(\d+)\) (reads|writes|atomically updates) \d+ bytes at offset (-?\d+) of "(victim|mine)"`)
)

// judge compares the outcome of a launch with the log.
func (p *planting) judge(built *program.Program, mode check.Mode, a attempt, outcome error) error {
	spares := mode&check.Lenient != 0 && !p.Writes
	strays, sum, zeros := map[[2]int64]bool{}, int32(0), false
	for _, access := range a.accesses {
		for k := range int64(p.Width) {
			switch index := access[1] + k; {
			case 0 <= index && index < a.size:
				sum += choose(p.Writes, 0, int32(index+1))
			case spares && -a.size <= index && index < 2*a.size:
				zeros = true
			default: // a report may be of the element, or of its vector
				strays[[2]int64{access[0], 4 * index}], strays[[2]int64{access[0], 4 * access[1]}] = true, true
			}
		}
	}
	if len(strays) == 0 {
		*choose(zeros, &p.tally.Zeros, &p.tally.Right)++
		if got := int32(p.longs()[1]); outcome == nil && got != sum {
			return fmt.Errorf("what it read comes to %d, not %d", got, sum)
		}
		return cmp.Or(outcome, errRan)
	}
	p.tally.Stray++
	report, ok := errors.AsType[*check.Report](outcome)
	if !ok {
		return errors.Join(errors.New("it strays, and has no report"), outcome)
	}
	text := report.Describe(func(pos source.Pos) string { return strconv.Itoa(built.Position(pos).Line) })
	parts := finding.FindStringSubmatch(text)
	if parts == nil {
		return fmt.Errorf("the report is %q", text)
	}
	number := func(i int) int64 { return must(strconv.ParseInt(parts[i], 10, 64)) }
	line := int64(1 + strings.Count(p.text[:strings.Index(p.text, Mark)], "\n"))
	if access := [2]int64{number(2) + number(3)<<16 + number(4)<<32, number(6)}; number(1) != line || !strays[access] {
		return fmt.Errorf("%q is not of a stray access, on line %d", text, line)
	}
	return nil
}
