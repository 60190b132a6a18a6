package cpu

import (
	"encoding/binary"
	"testing"
	"time"
)

func TestCandidatesShareALaunch(t *testing.T) {
	const width, height = 1003, 50
	onEachISA(t, func(t *testing.T, d *Device) {
		if d.target == nil {
			t.Skip("the interpreter has no candidates")
		}
		k := sourceKernel(t, d, `kernel void k(global uint *out, global const uint *in) {
			uint i = get_global_id(1) * get_global_size(0) + get_global_id(0), at = i;
			for (int hops = i % 3; hops >= 0; hops--) at = in[at];
			out[i] += at;
		}`)
		out, in := alloc(t, 4*width*height), alloc(t, 4*width*height)
		for i := range uint32(width * height) {
			binary.LittleEndian.PutUint32(in[4*i:], i*7%(width*height))
		}
		l := &Launch{Dims: 2, Global: [3]uint64{width, height}, Args: []Arg{buffer(out), buffer(in)}}
		mustRun(t, d, k, l)
		v := (*k.variants.Load())[0]
		candidates := len(v.autotuner.candidates)
		if candidates < 2 {
			t.Errorf("%d candidates", candidates)
		}
		for v.autotuner.on.Store(true); v.autotuner.on.Load(); {
			clear(out)
			v.cost.update(time.Millisecond, width*height)
			v.autotuner.credit.Store(int64(time.Hour))
			best, left := v.best.Load(), len(v.autotuner.candidates)
			mustRun(t, d, k, l)
			if v.best.Load() != best { // a winner's own candidates replace the rest
				candidates += len(v.autotuner.candidates) - left
			}
			for i := range uint64(width * height) {
				if want := i * [...]uint64{7, 49, 343}[i%3] % (width * height); word(out, i) != want {
					t.Fatalf("item %d: got %d, want %d", i, word(out, i), want)
				}
			}
		}
		if len(*v.routines) != 1+candidates {
			t.Errorf("%d candidates gave %d routines", candidates, len(*v.routines))
		}
	})
}

func TestCandidatesShareGroupsOfAnySize(t *testing.T) {
	const items = 64 * 3 * 5 * 7
	onEachISA(t, func(t *testing.T, d *Device) {
		if d.target == nil {
			t.Skip("the interpreter has no candidates")
		}
		k := sourceKernel(t, d, `kernel void k(global uint *out) {
			local uint ids[256];
			uint me = get_local_id(0), size = get_local_size(0), sum = 0;
			ids[me] = get_global_id(0);
			barrier(CLK_LOCAL_MEM_FENCE);
			for (uint i = 0; i < size; i++) sum += ids[i] ^ me;
			out[get_global_id(0)] = sum;
		}`)
		out := alloc(t, 4*items)
		run := func(size uint64) {
			clear(out)
			mustRun(t, d, k, &Launch{Dims: 1, Global: [3]uint64{items}, Local: [3]uint64{size}, Args: []Arg{buffer(out)}})
			for i := range uint64(items) {
				me, want := i%size, uint64(0)
				for j := range min(size, items-(i-me)) {
					want += (i - me + j) ^ me
				}
				if word(out, i) != want {
					t.Fatalf("item %d in groups of %d: got %d, want %d", i, size, word(out, i), want)
				}
			}
		}
		for size := range uint64(maxGroups) { // after which a variant serves many sizes
			run(size + 1)
		}
		sizes := []uint64{192, 160, 224, 140, 210}
		run(sizes[0])
		variants := *k.variants.Load()
		v := variants[len(variants)-1]
		if grain := v.best.Load().Grain[0]; grain != 0 || len(v.autotuner.candidates) == 0 {
			t.Fatalf("the last variant has a grain of %d and %d candidates", grain, len(v.autotuner.candidates))
		}
		v.autotuner.on.Store(true)
		for turn := 0; v.autotuner.on.Load(); turn++ {
			v.cost.update(time.Millisecond, items)
			v.autotuner.credit.Store(int64(time.Hour))
			run(sizes[turn%len(sizes)])
		}
	})
}

func TestACandidateMustClearlyWinTwice(t *testing.T) {
	for _, c := range []struct {
		ratios []float64 // of the candidate's time to the best's, in each launch
		wins   bool
	}{
		{[]float64{0.5, 0.5, 0.5, 0.5}, true},
		{[]float64{1.2, 0.2, 0.8, 0.9}, true},
		{[]float64{0.5, 0.5, 1, 1}, false},
		{[]float64{0.95, 0.95}, false},
		{[]float64{10}, false},
	} {
		v, candidate := new(variant), new(code)
		v.autotuner.trial = &trial{candidate: candidate}
		for _, ratio := range c.ratios {
			v.autotuner.lock.Lock()
			for i, share := range [...]float64{1, ratio} {
				v.autotuner.trial.sides[i].time.Add(int64(share * float64(minTrialTime)))
				v.autotuner.trial.sides[i].cells.Add(100)
			}
			v.endTrial(true)
		}
		if v.autotuner.trial != nil || v.best.Load() == candidate != c.wins {
			t.Errorf("%v: the trial is %v and the best %v", c.ratios, v.autotuner.trial, v.best.Load())
		}
	}
}
