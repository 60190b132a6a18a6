package core

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/front/spirv"
)

// fusing returns a profiling queue, on a device that can fuse launches.
func fusing(t *testing.T, forC bool) (*Context, *Queue) {
	t.Setenv("CLOVE_CHECK", "")
	c := must(NewContext(must(Platform(spirv.Compiler{}).Devices()), ContextOptions{ForC: forC})).(*Context)
	if c.devices[0].facts.ISA == "interp" {
		t.Skip("the interpreter fuses nothing")
	}
	q := must(c.CreateQueue(c.devices[0], driver.QueueProfilingEnable)).(*Queue)
	t.Cleanup(func() {
		ok(t, q.Release())
		ok(t, c.Release())
	})
	return c, q
}

// together holds the commands back until all are enqueued, and waits for them.
func together(q *Queue, enqueue func()) {
	gate := must(q.context.CreateUserEvent())
	must(q.Marker(driver.Sync{After: []driver.Event{gate}, NoEvent: true}))
	enqueue()
	must(0, gate.SetStatus(driver.Complete))
	_ = q.Finish(context.Background()) // the events tell
}

// fusedPairs has an x for each command that ran with the one before: no time lies between those.
func fusedPairs(t *testing.T, events []driver.Event) (marks string) {
	for i := 1; i < len(events); i++ {
		a, b := events[i-1].(*Event), events[i].(*Event)
		if b.poll() != driver.Complete || a.poll() != driver.Complete {
			marks += "!"
			continue
		}
		times := []uint64{a.times[driver.Running], a.times[driver.Complete], b.times[driver.Running], b.times[driver.Complete]}
		if !slices.IsSorted(times) || b.times[driver.Submitted] > times[2] || b.times[driver.Queued] > b.times[driver.Submitted] {
			t.Errorf("the times of commands %d and %d are %v and %v", i-1, i, *a.times, *b.times)
		}
		marks += map[bool]string{true: "x", false: "-"}[times[1] == times[2] && b.times[driver.Submitted] == times[2]]
	}
	return marks
}

const (
	chainWidth, chainHeight = 500, 264
	chainItems              = chainWidth * chainHeight // several tiles
	chainBytes              = 2 * 8 * (chainItems + 128)
)

// Each index maps the work-items to different elements. Most are nearly the plain one.
var chainIndices = []string{
	"i + 1", "n - 1 - i", "2 * i", "2 * i + 1", "i ^ 1", "(i + 4096) % n", "x * H + y", "y * (W + 1) + x", "(i < 9000 ? 8999 - i : i)",
}

// step is a launch of a random chain.
type step struct {
	source string
	r      driver.Range
	views  [3]struct{ buffer, origin int } // the output, and two inputs
}

func randomStep(r *rand.Rand, flat bool, kind string, odds int) (s step) {
	rare := func() bool { return r.IntN(odds) == 0 }
	pick := func(usual string, others ...string) string {
		if rare() {
			return others[r.IntN(len(others))]
		}
		return usual
	}
	s.r = driver.Range{Dims: 2, Global: [3]uint64{chainWidth + 12, chainHeight}, Local: [3]uint64{16, 4}}
	place := "x = ID(0), y = ID(1), i = y * W + x; if (x >= W || y >= H) return"
	if flat {
		s.r = driver.Range{Dims: 1, Global: [3]uint64{chainItems + 32}, Local: [3]uint64{16}}
		place = "i = ID(0), x = i % W, y = i / W; if (i >= n) return"
	}
	if rare() {
		s.r.Offset[0] = 16
	} else if rare() {
		s.r.Global[0] -= 32
	}
	var types, indices [3]string
	for i := range s.views {
		v := &s.views[i]
		types[i], indices[i] = pick(kind, "uchar", "ushort", "uint", "ulong"), pick("i", chainIndices...)
		if v.buffer = r.IntN(4); rare() {
			v.origin = []int{128, 1024, chainBytes / 2}[r.IntN(3)]
		}
		if i > 0 && v.buffer == s.views[0].buffer { // any other way would race within the launch
			*v, types[i], indices[i] = s.views[0], types[0], indices[0]
		} else if i > 0 {
			indices[i] = pick(indices[i], "0", "n - 1", "x", "y", "i / 2", "i & 255", "b[i] & 255")
		}
	}
	if s.views[2].buffer == s.views[0].buffer && strings.Contains(indices[1], "b[") {
		indices[1] = "i"
	}
	store := fmt.Sprintf("out[%s] = a[%s] * 3 + b[%s] + %d;", indices[0], indices[1], indices[2], r.IntN(3))
	s.source = fmt.Sprintf(`#define ID(d) %s
		kernel void k(global %s *out, global %s *a, global %s *b, int n) { const int W = %d, H = %d; int %s; %s }`,
		pick("get_global_id(d)", "(get_group_id(d) * get_local_size(d) + get_local_id(d))"),
		types[0], types[1], types[2], chainWidth, chainHeight, place,
		pick(store, "if (a[i] & 1) "+store, "if (i > 70000) "+store, "for (int j = 0; j < n % 7; j++) "+store))
	if s.views[1].buffer == s.views[0].buffer {
		s.source = strings.Replace(s.source, "a[i] & 1", "i % 3", 1)
	}
	return s
}

func TestRandomChainsGiveWhatSingleLaunchesDo(t *testing.T) {
	seeds, marks := uint64(60), ""
	if testing.Short() {
		seeds = 10
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			c, q := fusing(t, r.IntN(2) == 0)
			flat, kind, odds := r.IntN(2) == 0, []string{"uchar", "uint", "ulong"}[r.IntN(3)], 8<<r.IntN(3)
			var steps []step
			var kernels []driver.Kernel
			for range 2 + r.IntN(5) {
				s := randomStep(r, flat, kind, odds)
				steps, kernels = append(steps, s), append(kernels, kernel(c, s.source, ""))
				defer letGo(t, kernels[len(kernels)-1])
			}
			run := func(s driver.Sync, around func(*Queue, func())) (results [][]byte, events []driver.Event) {
				var buffers [4]driver.Mem
				for i := range buffers {
					data := make([]byte, chainBytes)
					must(rand.NewChaCha8([32]byte{byte(i)}).Read(data))
					buffers[i] = buffer(c, data)
					defer letGo(t, buffers[i])
				}
				around(q, func() {
					for i, step := range steps {
						var args []driver.Arg
						for _, v := range step.views {
							m := buffers[v.buffer]
							if v.origin != 0 {
								m = must(m.SubBuffer(0, uint64(v.origin), uint64(chainBytes-v.origin)))
								defer letGo(t, m)
							}
							args = append(args, memArg(m))
						}
						e, err := q.Launch(s, kernels[i], step.r, append(args, intArg(chainItems)))
						if events = append(events, e); err != nil {
							return
						}
					}
				})
				for _, m := range buffers {
					results = append(results, contents(q, m))
				}
				return results, events
			}
			got, events := run(driver.Sync{}, together)
			want, singles := run(driver.Sync{Block: true}, func(_ *Queue, f func()) { f() })
			marks += fusedPairs(t, events)
			failed := slices.Index(singles, nil) // then its output is anything
			if first := slices.IndexFunc(events, func(e driver.Event) bool { return e.(*Event).poll() < 0 }); first != failed {
				t.Fatalf("launch %d failed, not %d, of %+v", first, failed, steps)
			}
			for i := range got {
				if (failed < 0 || steps[failed].views[0].buffer != i) && !bytes.Equal(got[i], want[i]) {
					t.Fatalf("buffer %d differs after %+v", i, steps)
				}
			}
		})
	}
	if fused := strings.Count(marks, "x"); marks != "" && (fused < len(marks)/8 || fused > len(marks)*7/8) {
		t.Errorf("the chains are one-sided: %s", marks)
	}
	t.Log(marks)
}

func TestWhatIsFused(t *testing.T) {
	c, q := fusing(t, true)
	build := func(body string) driver.Kernel {
		return kernel(c, "kernel void k(global float *a, global float *b, int n) { int i = get_global_id(0); "+body+" }", "")
	}
	for body, want := range map[string]string{
		"if (i < n) a[i] += b[n - 1 - i];":             "xx",
		"a[i] = sin(a[i]) + pow(b[0], exp(b[i]));":     "xx",
		"a[i] = b[i] > 0 ? log(a[i]) : fmod(a[i], 3);": "xx",
		"if (i < n) b[i] = a[i + 1];":                  "--",
		"b[i] = a[0];":                                 "--",
		"a[i] = b[(int)a[i]];":                         "--",
		"while (a[i] < 0) a[i]++;":                     "--",
		"atomic_inc((global int *)a + i);":             "--",
		`if (a[i] < 0) printf("never");`:               "--",
		"if (a[i] < 0) __builtin_trap();":              "--",
		"barrier(CLK_GLOBAL_MEM_FENCE); a[i]++;":       "--",
		"a[i + 1] = 0;":                                "!!",
	} {
		plain := build("a[i] *= 2;")
		args := []driver.Arg{memArg(buffer(c, make([]byte, 4*chainItems))), memArg(buffer(c, make([]byte, 4*chainItems))), intArg(chainItems - 1)}
		var events []driver.Event
		together(q, func() {
			for _, k := range []driver.Kernel{plain, build(body), plain} {
				events = append(events, must(q.Launch(after(), k, items(chainItems), args)))
			}
		})
		if got := fusedPairs(t, events); got != want || events[0].Wait(t.Context()) != nil {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
}

func TestChainsEndWhereTheHostMayAct(t *testing.T) {
	c, q := fusing(t, false)
	host := make([]byte, chainItems)
	own, hosts := buffer(c, host), must(c.CreateBuffer(driver.MemUseHostPtr, chainItems, host))
	add := func(s driver.Sync, m driver.Mem) driver.Event {
		return must(q.Launch(s, kernel(c, addSource, ""), items(chainItems), []driver.Arg{memArg(m), intArg(1)}))
	}
	var events []driver.Event
	late := must(c.CreateUserEvent())
	together(q, func() {
		events = append(events, add(after(), own))
		events = append(events, add(after(events[0]), own), add(after(), own), add(after(), own), add(after(late), own), add(after(), hosts))
		ok(t, events[2].OnStatus(driver.Running, func(error) {
			if got := own.(*Mem).data[chainItems-1]; got != 2 {
				t.Errorf("a callback saw %d launches", got)
			}
		}))
		ok(t, events[3].OnStatus(driver.Complete, func(error) { ok(t, late.SetStatus(driver.Complete)) }))
	})
	if got := fusedPairs(t, events); got != "x----" {
		t.Errorf("got %s", got)
	}

	together(q, func() {
		events = []driver.Event{add(after(), own), add(after(), own), add(after(), own), add(after(), own)}
		events[2].(*Event).Stop()
	})
	if got := fusedPairs(t, events); got != "x!!" || contents(q, own)[0] != 7 {
		t.Errorf("got %s, and %d launches", got, contents(q, own)[0])
	}
}

// A launch that is cancelled has run wholly or not at all, whenever its chain began.
func TestCancelledChains(t *testing.T) {
	c, q := fusing(t, false)
	k, m := kernel(c, addSource, ""), buffer(c, make([]byte, 1<<20))
	for range 100 {
		ctx, cancel := context.WithCancel(t.Context())
		must(q.Launch(blocking, kernel(c, "kernel void k(global uchar *p) { p[get_global_id(0)] = 0; }", ""), items(1<<20), []driver.Arg{memArg(m)}))
		var events []driver.Event
		for range 8 {
			events = append(events, must(q.Launch(after(), k, items(1<<20), []driver.Arg{memArg(m), intArg(1)})))
		}
		go cancel()
		_ = q.Finish(ctx) // the events tell
		done := byte(len(slices.DeleteFunc(events, func(e driver.Event) bool { return e.Wait(t.Context()) != nil })))
		if got := contents(q, m); slices.Min(got) < done || slices.Max(got) > done+1 {
			t.Fatalf("%d launches succeeded, and the counts are from %d to %d", done, slices.Min(got), slices.Max(got))
		}
	}
}

func TestChainsSeeNewMemoryAsZeros(t *testing.T) {
	const size = 2 * minProvedBytes
	c, q := fusing(t, false)
	copier := kernel(c, "kernel void k(global uchar *to, global uchar *from, int n) { int i = get_global_id(0); if (i < n) to[i] = from[i] + 1; }", "")
	var mems [4]driver.Mem
	for i := range mems {
		mems[i] = buffer(c, bytes.Repeat([]byte{99}, size))
	}
	for i := range mems {
		ok(t, mems[i].Release())
	}
	for i := range mems {
		mems[i] = must(c.CreateBuffer(0, size, nil))
	}
	var events []driver.Event
	together(q, func() {
		for i, n := range []int{size, size - 1, size} {
			events = append(events, must(q.Launch(after(), copier, items(size), []driver.Arg{memArg(mems[i+1]), memArg(mems[i]), intArg(n)})))
		}
	})
	want := append(bytes.Repeat([]byte{3}, size-1), 1)
	if got := fusedPairs(t, events); got != "xx" || !bytes.Equal(contents(q, mems[3]), want) {
		t.Errorf("got %s, and an end of %v", got, contents(q, mems[3])[size-2:])
	}
}

func letGo(t *testing.T, o driver.Object) { ok(t, o.Release()) }
