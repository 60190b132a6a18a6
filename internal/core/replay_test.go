package core

import (
	"bytes"
	"context"
	"math/rand/v2"
	"testing"

	"github.com/clove-cl/clove/internal/driver"
)

type launchOf struct {
	kernel driver.Kernel
	r      driver.Range
	args   []driver.Arg
}

func (l launchOf) enqueue(q *Queue, s driver.Sync) (driver.Event, error) {
	return q.Launch(s, l.kernel, l.r, l.args)
}

func recordAll(t testing.TB, q *Queue, launches ...launchOf) *CommandBuffer {
	b := must(q.CreateCommandBuffer(nil))
	t.Cleanup(func() { ok(t, b.Release()) })
	for _, l := range launches {
		must(b.Record(nil, l.enqueue))
	}
	ok(t, b.Finalize())
	return b
}

// The random chains of chain_test.go, replayed, against their launches one by one.
func TestReplayAgainstSingleLaunches(t *testing.T) {
	c, q := fusing(t, false)
	fused := 0
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 2))
		var buffers [2][4]driver.Mem
		for i := range buffers[0] {
			data := make([]byte, chainBytes)
			_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(i)}).Read(data)
			buffers[0][i], buffers[1][i] = buffer(c, data), buffer(c, data)
		}
		var launches [2][]launchOf
		for range 4 {
			s := randomStep(r, seed%2 == 0, "uint", 20)
			k := kernel(c, s.source, "")
			for side := range launches {
				l := launchOf{kernel: k, r: s.r}
				for _, v := range s.views {
					l.args = append(l.args, memArg(must(buffers[side][v.buffer].SubBuffer(0, uint64(v.origin), uint64(chainBytes-v.origin)))))
				}
				l.args = append(l.args, intArg(chainItems))
				launches[side] = append(launches[side], l)
			}
		}
		b := recordAll(t, q, launches[0]...)
		for range 3 {
			_, got := q.Replay(blocking, b)
			var want error
			for i := 0; i < len(launches[1]) && want == nil; i++ {
				_, want = launches[1][i].enqueue(q, blocking)
			}
			if (got == nil) != (want == nil) {
				t.Fatalf("seed %d: got %v, want %v", seed, got, want)
			}
			for i := range buffers[0] {
				if want == nil && !bytes.Equal(contents(q, buffers[0][i]), contents(q, buffers[1][i])) {
					t.Fatalf("seed %d: buffer %d differs", seed, i)
				}
			}
			fused += b.plan.done - len(b.plan.steps)
		}
	}
	if fused == 0 {
		t.Error("nothing was fused")
	}
}

// stencilSteps is launches of one kernel, which fuse if it reads only its own element.
func stencilSteps(c *Context, count, n int, index string) (launches []launchOf) {
	k := kernel(c, "kernel void k(global int *out, global int *in, int c) { int i = get_global_id(0); out[i] = in["+index+"] + c; }", "")
	buffers := [2]driver.Mem{buffer(c, make([]byte, 4*n+4)), buffer(c, make([]byte, 4*n+4))}
	for i := range count {
		launches = append(launches, launchOf{k, items(uint64(n)), []driver.Arg{memArg(buffers[i%2]), memArg(buffers[1-i%2]), intArg(i)}})
	}
	return launches
}

func TestReplayKeepsItsPlan(t *testing.T) {
	c, q := fusing(t, false)
	b := recordAll(t, q, stencilSteps(c, 8, 1<<16, "i")...)
	for range 200 { // a run that the system interrupts has the next planned anew
		must(q.Replay(blocking, b))
		before := b.plan.steps[0].fused
		if must(q.Replay(blocking, b)); len(b.plan.steps) == 1 && b.plan.steps[0].fused == before {
			return
		}
	}
	t.Error("no two runs shared one chain")
}

func TestCommandBufferStates(t *testing.T) {
	c, q := open(t, 0)
	b, m := must(q.CreateCommandBuffer(nil)), buffer(c, []byte{0})
	gone := false
	m.(*Mem).OnDestroy(func() { gone = true })
	fill := func(q *Queue, s driver.Sync) (driver.Event, error) { return q.FillBuffer(s, m, []byte{1}, 0, 1) }
	point := must(b.Record(nil, fill))
	wantCode(t, errOf(b.Record([]uint32{point + 1}, fill)), driver.InvalidSyncPointWaitListKHR)
	must(b.Record([]uint32{point}, (*Queue).Barrier))
	wantCode(t, errOf(q.Replay(blocking, b)), driver.InvalidOperation)
	ok(t, b.Finalize())
	wantCode(t, errOf(b.Record(nil, fill)), driver.InvalidOperation)
	if contents(q, m)[0] != 0 {
		t.Error("recording ran the command")
	}

	gate := must(c.CreateUserEvent())
	must(q.Replay(after(gate), b))
	ok(t, m.Release())
	if ok(t, b.Release()); gone {
		t.Error("the buffer went before its command")
	}
	ok(t, gate.SetStatus(driver.Complete))
	if ok(t, q.Finish(context.Background())); !gone {
		t.Error("the buffer outlived the command buffer")
	}
}

func BenchmarkReplay(b *testing.B) {
	c, q := open(b, 0)
	for name, launches := range map[string][]launchOf{"tiny": stencilSteps(c, 16, 256, "i + 1"), "fusable": stencilSteps(c, 16, 1<<15, "i")} {
		b.Run(name+"/enqueued", func(b *testing.B) {
			for b.Loop() {
				for _, l := range launches {
					must(l.enqueue(q, driver.Sync{NoEvent: true}))
				}
				ok(b, q.Finish(context.Background()))
			}
		})
		b.Run(name+"/replayed", func(b *testing.B) {
			recorded := recordAll(b, q, launches...)
			for b.Loop() {
				must(q.Replay(blocking, recorded))
			}
		})
	}
}
