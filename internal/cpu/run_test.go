package cpu

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/ir/irtext"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
)

// onEachISA runs test on a device of three threads for each ISA that this machine has.
func onEachISA(t *testing.T, test func(*testing.T, *Device)) {
	isas := []string{Interpreter}
	for _, target := range codegen.Native() {
		if native.Supported {
			isas = append(isas, target.Name)
		}
	}
	for _, isa := range isas {
		t.Run(isa, func(t *testing.T) { test(t, newDevice(t, isa, "3")) })
	}
}

func newKernel(t testing.TB, d *Device, text string) *Kernel {
	p := d.NewProgram(0)
	t.Cleanup(p.Release)
	return p.Kernel("k", func() (*ir.Module, error) { return irtext.MustParse(text), nil })
}

func line(items uint64, args ...Arg) *Launch {
	return &Launch{Dims: 1, Global: [3]uint64{items}, Args: args}
}

func buffer(memory []byte) Arg { return Arg{Kind: Buffer, Memory: memory} }
func scalar(bits uint64) Arg   { return Arg{Bits: bits} }

func word(memory []byte, i uint64) uint64 { return uint64(binary.LittleEndian.Uint32(memory[4*i:])) }

func mustRun(t testing.TB, d *Device, k *Kernel, l *Launch) {
	t.Helper()
	if err := d.Run(k, l); err != nil {
		t.Fatal(err)
	}
}

// axpy does out[i] = in[i]*a + b.
const axpy = `func @k(%out ptr global, %in ptr global, %a i32, %b i32) {
entry:
	%id = globalid i64 #0
	%at = shl i64 %id, 2
	%from = ptradd ptr %in, %at
	%to = ptradd ptr %out, %at
	%x = load global i32 %from align 4 at 11
	%scaled = mul i32 %x, %a
	%y = add i32 %scaled, %b
	store global %to, %y align 4 at 12
	return
}`

// checkAxpy shows that d still works.
func checkAxpy(t *testing.T, d *Device, k *Kernel, items, a, b uint64) {
	t.Helper()
	out, in := alloc(t, int(4*items)), alloc(t, int(4*items))
	for i := range items {
		binary.LittleEndian.PutUint32(in[4*i:], uint32(i))
	}
	if err := d.Run(k, line(items, buffer(out), buffer(in), scalar(a), scalar(b))); err != nil {
		t.Error(err)
	}
	for i := range items {
		if word(out, i) != i*a+b {
			t.Errorf("item %d of %d: got %d, want %d", i, items, word(out, i), i*a+b)
			return
		}
	}
}

// census adds 1, and the size of its group in each dimension, to the bytes of the work-item's word.
func census(barrier string) string {
	var text strings.Builder
	text.WriteString("func @k(%out ptr global) {\nentry:\n%at3 = add i64 0, 0\n%sum3 = add i64 0, 0\n")
	for d := 2; d >= 0; d-- {
		text.WriteString(strings.NewReplacer("D", fmt.Sprint(d), "E", fmt.Sprint(d+1)).Replace(`
			%idD = globalid i64 #D
			%offsetD = globaloffset i64 #D
			%sizeD = globalsize i64 #D
			%localD = localsize i64 #D
			%placeD = sub i64 %idD, %offsetD
			%rowD = mul i64 %atE, %sizeD
			%atD = add i64 %rowD, %placeD
			%joinedD = or i64 %sumE, %localD
			%sumD = shl i64 %joinedD, 8
		`))
	}
	return text.String() + barrier + `
		%bytes = shl i64 %at0, 2
		%p = ptradd ptr %out, %bytes
		%sizes = trunc i32 %sum0
		%mark = add i32 %sizes, 1
		%old = atomic global i32 %p, %mark #add
		return
	}`
}

func TestEveryWorkItemRunsOnce(t *testing.T) {
	onEachISA(t, func(t *testing.T, d *Device) {
		r := rand.New(rand.NewPCG(5, 5))
		for _, barrier := range []string{"", "barrier"} {
			k := newKernel(t, d, census(barrier))
			for range 40 {
				l := Launch{Dims: 1 + r.IntN(3), Global: [3]uint64{1, 1, 1}, Local: [3]uint64{1, 1, 1}}
				for i := range l.Dims {
					l.Offset[i], l.Global[i], l.Local[i] = r.Uint64N(2)<<r.IntN(40), 1+r.Uint64N(200>>(2*i)), 1+r.Uint64N(20>>i)
				}
				checkCensus(t, d, k, l)
			}
		}
	})
}

func checkCensus(t *testing.T, d *Device, k *Kernel, l Launch) {
	items := l.Global[0] * l.Global[1] * l.Global[2]
	out := alloc(t, int(4*items))
	l.Args = []Arg{buffer(out)}
	mustRun(t, d, k, &l)
	for i := range items {
		want, rest := uint64(1), i
		for dim, size := range l.Global {
			want |= min(l.Local[dim], size-rest%size/l.Local[dim]*l.Local[dim]) << (8 + 8*dim)
			rest /= size
		}
		if word(out, i) != want {
			t.Fatalf("%v in groups of %v, item %d: got %#x, want %#x", l.Global, l.Local, i, word(out, i), want)
		}
	}
}

func TestChosenLocalSize(t *testing.T) {
	d := newDevice(t, Interpreter, "4")
	free, grouped := newKernel(t, d, census("")), newKernel(t, d, census("barrier"))
	for _, c := range []struct {
		k            *Kernel
		global, want [3]uint64
	}{
		{free, [3]uint64{1920, 1080, 1}, [3]uint64{240, 1, 1}},
		{free, [3]uint64{1000, 1, 1}, [3]uint64{250, 1, 1}},
		{free, [3]uint64{8, 8, 8}, [3]uint64{8, 8, 4}},
		{free, [3]uint64{1009, 6, 1}, [3]uint64{1, 6, 1}},
		{grouped, [3]uint64{256, 1, 1}, [3]uint64{64, 1, 1}},
	} {
		if got := d.LocalSize(c.k, c.global); got != c.want {
			t.Errorf("%v: got %v, want %v", c.global, got, c.want)
		}
	}
}

func TestGridCoversItsBoxAlongAnyDimension(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for round := range 300 {
		var box, s launch.Slice
		var cell [3]uint64
		for d := range cell {
			box.End[d], cell[d] = 1+r.Uint64N(12), 1+r.Uint64N(4)
		}
		g, seen := newGrid(box, cell, round%3), map[[3]uint64]bool{}
		for first := uint64(0); first < g.cells(); {
			first = g.next(&s, first, first+1+r.Uint64N(g.cells()-first))
			w, h := s.End[0]-s.Begin[0], s.End[1]-s.Begin[1]
			for i := range w * h * (s.End[2] - s.Begin[2]) {
				at := [3]uint64{s.Begin[0] + i%w, s.Begin[1] + i/w%h, s.Begin[2] + i/w/h}
				if seen[at] || s.Begin[0]%cell[0]|s.Begin[1]%cell[1]|s.Begin[2]%cell[2] != 0 {
					t.Fatalf("%+v: %v is off the grain, or comes twice", g, s)
				}
				seen[at] = true
			}
		}
		if uint64(len(seen)) != box.End[0]*box.End[1]*box.End[2] {
			t.Fatalf("%+v: covered %d", g, len(seen))
		}
	}
}

func TestGridOfAHugeRange(t *testing.T) {
	g := newGrid(launch.Slice{End: [3]uint64{1<<64 - 1, 1<<64 - 1, 3}}, [3]uint64{16, 1, 1}, 0)
	var last launch.Slice
	if g.cells() > maxUnits || g.next(&last, g.cells()-1, g.cells()) != g.cells() || last.End != g.box.End {
		t.Errorf("got %+v, ending with %v", g, last)
	}
}

func countVariants(k *Kernel) int { return len(*k.variants.Load()) }

func TestWhatChangesCostsOneVariant(t *testing.T) {
	onEachISA(t, func(t *testing.T, d *Device) {
		if d.target == nil {
			t.Skip("the interpreter has no variants")
		}
		k := newKernel(t, d, axpy)
		for b := range uint64(20) {
			checkAxpy(t, d, k, 100, 3, b)
		}
		spec := (*k.variants.Load())[1].spec
		if countVariants(k) != 2 || !spec.Args[2].Known || spec.Args[3].Known || spec.Global[0] != 100 || !spec.Args[0].NoAlias {
			t.Errorf("got %d variants, the second for %+v", countVariants(k), spec)
		}
		for i := range uint64(20) {
			checkAxpy(t, d, k, 1+7*i, i, i)
		}
		both := alloc(t, 400)
		for range 2 {
			mustRun(t, d, k, line(100, buffer(both), buffer(both), scalar(2), scalar(5)))
		}
		if last := (*k.variants.Load())[countVariants(k)-1].spec; countVariants(k) != 4 || last.Args[0].NoAlias || word(both, 99) != 15 {
			t.Errorf("got %d from %d variants, the last for %+v", word(both, 99), countVariants(k), last)
		}
	})
}

func TestManySizesSettleOnCode(t *testing.T) {
	const reverse = `kernel void k(global int *a) {
		local int tile[256];
		size_t l = get_local_id(1) * get_local_size(0) + get_local_id(0), size = get_local_size(0) * get_local_size(1);
		size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
		tile[l] = i;
		barrier(CLK_LOCAL_MEM_FENCE);
		a[i] = tile[size - 1 - l];
	}`
	onEachISA(t, func(t *testing.T, d *Device) {
		if d.target == nil {
			t.Skip("the interpreter has no variants")
		}
		k, a, random := sourceKernel(t, d, reverse), alloc(t, 4*100*20), rand.New(rand.NewPCG(1, 2))
		for range 500 {
			global, local := [3]uint64{1 + random.Uint64N(100), 1 + random.Uint64N(20)}, [3]uint64{1 + random.Uint64N(32), 1 + random.Uint64N(8)}
			mustRun(t, d, k, &Launch{Dims: 2, Global: global, Local: local, Args: []Arg{buffer(a)}})
			mirror := func(id uint64, dim int) uint64 {
				first := id - id%local[dim]
				return first + min(first+local[dim], global[dim]) - 1 - id
			}
			for i := range global[0] * global[1] {
				if got, want := word(a, i), mirror(i/global[0], 1)*global[0]+mirror(i%global[0], 0); got != want {
					t.Fatalf("%v in groups of %v: a[%d] is %d, want %d", global, local, i, got, want)
				}
			}
		}
		if countVariants(k) >= maxVariants/2 {
			t.Errorf("got %d variants", countVariants(k))
		}
	})
}

func TestLaunchAllocatesNothing(t *testing.T) {
	d := newDevice(t, "", "2")
	if d.target == nil {
		t.Skip("the interpreter allocates")
	}
	k := newKernel(t, d, axpy)
	for _, items := range []uint64{64, 1 << 18} {
		l := line(items, buffer(alloc(t, int(4*items))), buffer(alloc(t, int(4*items))), scalar(1), scalar(2))
		l.Cancel = new(Cancel)
		// Launches that take long, as under load, earn the compilation of a candidate. But candidates are few.
		n := 1.0
		for round := 0; round < 50 && n > 0; round++ {
			n = testing.AllocsPerRun(20, func() { mustRun(t, d, k, l) })
		}
		if n > 0 {
			t.Errorf("%d work-items: %v allocations", items, n)
		}
	}
}

func TestConcurrentLaunches(t *testing.T) {
	onEachISA(t, func(t *testing.T, d *Device) {
		k := newKernel(t, d, axpy)
		var all sync.WaitGroup
		for i, on := range []*Device{d, d, d, d.Sub(0, 2), d.Sub(1, 2), d.Sub(2, 1)} {
			all.Go(func() {
				for round := range uint64(30) {
					checkAxpy(t, on, k, 1+round*round*40, uint64(i), round)
				}
			})
		}
		all.Wait()
	})
}

func TestArgumentsAndVariables(t *testing.T) {
	const text = `var @total global size 4 align 4 data 64000000
	var @own local size 4 align 4
	func @k(%out ptr global, %one ptr local, %value ptr constant, %two ptr local) {
	entry:
		%x = load constant i32 %value align 4
		store local %one, %x align 4
		store local %two, 20:i32 align 4
		store local @own, 3000:i32 align 4
		barrier
		%a = load local i32 %one align 4
		%b = load local i32 %two align 4
		%c = load local i32 @own align 4
		%ab = add i32 %a, %b
		%abc = add i32 %ab, %c
		%old = atomic global i32 @total, %abc #add
		store global %out, %old align 4
		return
	}`
	onEachISA(t, func(t *testing.T, d *Device) {
		k, out := newKernel(t, d, text), alloc(t, 4)
		for i, want := range []uint64{100, 3120, 6141, 9163} {
			mustRun(t, d, k, line(1, buffer(out), Arg{Kind: Local, Bits: 4}, Arg{Kind: Value, Data: []byte{byte(i), 0, 0, 0}}, Arg{Kind: Local, Bits: 4}))
			if word(out, 0) != want {
				t.Errorf("launch %d: got %d, want %d", i, word(out, 0), want)
			}
		}
	})
}

func TestCompilerPanicIsAnError(t *testing.T) {
	d := newDevice(t, "", "")
	err := d.Run(d.NewProgram(0).Kernel("k", func() (*ir.Module, error) { panic("oops") }), line(1))
	if !errors.Is(err, ErrCompile) || !strings.Contains(err.Error(), "internal compiler error: oops") {
		t.Errorf("got %v", err)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for _, c := range [][3]string{{"sse9", "", "CLOVE_ISA"}, {"", "0", "CLOVE_THREADS"}, {"", "many", "CLOVE_THREADS"}} {
		if _, err := New(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v", c, err)
		}
	}
}

func TestIdleWorkersSleep(t *testing.T) {
	d := newDevice(t, "", "2")
	checkAxpy(t, d, newKernel(t, d, axpy), 1<<14, 1, 1)
	for !d.workers[1].bell.asleep.Load() {
		time.Sleep(time.Millisecond)
	}
}

func BenchmarkLaunch(b *testing.B) {
	d := newDevice(b, "", "")
	for _, items := range []uint64{64, 1 << 14, 1 << 18} {
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			k, l := newKernel(b, d, axpy), line(items, buffer(alloc(b, int(4*items))), buffer(alloc(b, int(4*items))), scalar(1), scalar(2))
			l.Cancel = new(Cancel)
			for b.Loop() {
				_ = d.Run(k, l)
			}
		})
	}
}
