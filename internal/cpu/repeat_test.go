package cpu

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/clove-cl/clove/internal/check"
)

// Each launch differs from the last in one thing at most, and few enough differ that many repeat.
func TestRepeatsDifferInNothing(t *testing.T) {
	onEachISA(t, func(t *testing.T, d *Device) {
		k := checkedKernel(t, d, check.Bounds, `kernel void k(global uint *out, int n, uint2 pair) {
			out[get_global_id(0)] = n + 2 * pair.y + 4 * get_local_size(0) + 1000 * get_work_dim();
		}`)
		r, buffers := rand.New(rand.NewPCG(1, 2)), [][]byte{alloc(t, 512), alloc(t, 512)}
		var choices [8]uint64
		for range 2000 {
			choices[r.IntN(len(choices))] = r.Uint64N(2)
			which, short, n, y, offset, global, local, dims := choices[0], choices[1], choices[2], choices[3], choices[4], 32<<choices[5], 8<<choices[6], 1+choices[7]
			out, pair := buffers[which][:512>>short], binary.LittleEndian.AppendUint64(nil, y<<32)
			clear(out)
			err := d.Run(k, &Launch{
				Dims: int(dims), Offset: [3]uint64{offset}, Global: [3]uint64{uint64(global), 1}, Local: [3]uint64{uint64(local), 1},
				Args: []Arg{buffer(out), scalar(n), {Kind: Value, Data: pair}},
			})
			end := offset + uint64(global)
			if strays := 4*end > uint64(len(out)); strays != (err != nil) {
				t.Fatalf("%v gave %v", choices, err)
			}
			for i := uint64(0); i < uint64(len(out)/4) && err == nil; i++ {
				want := n + 2*y + 4*uint64(local) + 1000*dims
				if i < offset || i >= end {
					want = 0
				}
				if word(out, i) != want {
					t.Fatalf("%v gave %d at %d", choices, word(out, i), i)
				}
			}
		}
	})
}
