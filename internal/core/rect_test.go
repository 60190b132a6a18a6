package core

import (
	"bytes"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clove-cl/clove/internal/driver"
)

// modelOffsets lists the bytes of a region as the specification words it, in exact arithmetic. It
// returns nil where the specification asks for an error.
func modelOffsets(l driver.Layout, region [3]uint64, size int) (offsets []int, pitches [2]string) {
	n := func(x uint64) *big.Int { return new(big.Int).SetUint64(x) }
	times := func(a, b *big.Int) *big.Int { return new(big.Int).Mul(a, b) }
	row, slice := n(l.RowPitch), n(l.SlicePitch)
	if l.RowPitch == 0 {
		row = n(region[0])
	}
	if l.SlicePitch == 0 {
		slice = times(row, n(region[1]))
	}
	if slices.Contains(region[:], 0) || row.Cmp(n(region[0])) < 0 || slice.Cmp(times(row, n(region[1]))) < 0 || new(big.Int).Mod(slice, row).Sign() != 0 {
		return nil, pitches
	}
	for z := range region[2] {
		for y := range region[1] {
			for x := range region[0] {
				at := new(big.Int)
				for i, step := range []*big.Int{n(1), row, slice} {
					at.Add(at, times(step, new(big.Int).Add(n(l.Origin[i]), n([]uint64{x, y, z}[i]))))
				}
				if at.Cmp(big.NewInt(int64(size))) >= 0 {
					return nil, pitches
				}
				offsets = append(offsets, int(at.Int64()))
			}
		}
	}
	return offsets, [2]string{row.String(), slice.String()}
}

// smallOrHuge is mostly below limit, and now and then a number that makes products wrap.
func smallOrHuge(r *rand.Rand, limit uint64) uint64 {
	if r.IntN(60) == 0 {
		return []uint64{math.MaxUint64 - r.Uint64N(4), 1 << 63, 1 << 62, 1 << 32}[r.IntN(4)]
	}
	return r.Uint64N(limit)
}

func randomLayout(r *rand.Rand, region [3]uint64) (l driver.Layout) {
	l.Origin = [3]uint64{smallOrHuge(r, 12), smallOrHuge(r, 4), smallOrHuge(r, 3)}
	row := region[0]
	if r.IntN(4) > 0 {
		row += smallOrHuge(r, 12) - 1
		l.RowPitch = row
	}
	if r.IntN(4) > 0 {
		l.SlicePitch = row*(region[1]+smallOrHuge(r, 8)-1) + r.Uint64N(20)/19
	}
	return l
}

// Two sides lie in one block of memory: as the host's, as one buffer, or as a buffer and a part of it.
func TestRectanglesAgainstModel(t *testing.T) {
	const size, partAt = 640, 128
	c, q := open(t, 0)
	r := rand.New(rand.NewPCG(1, 2))
	memory := make([]byte, 2*size)
	whole := must(c.CreateBuffer(driver.MemUseHostPtr, size, memory))
	part := must(whole.SubBuffer(0, partAt, size-partAt))
	outcomes := map[driver.Code]int{}
	for range 8000 {
		for i := range memory {
			memory[i] = byte(r.Uint32())
		}
		before := bytes.Clone(memory)
		region := [3]uint64{smallOrHuge(r, 7), smallOrHuge(r, 5), smallOrHuge(r, 4)}
		src, dst := randomLayout(r, region), randomLayout(r, region)
		var err error
		var srcBase, dstBase int
		dstSize, mode := size, r.IntN(4)
		switch mode {
		case 0:
			dstBase = size
			_, err = q.ReadRect(blocking, whole, src, dst, region, memory[size:])
		case 1:
			srcBase = size
			_, err = q.WriteRect(blocking, whole, dst, src, region, memory[size:])
		case 2:
			if r.IntN(8) > 0 {
				dst.RowPitch, dst.SlicePitch = src.RowPitch, src.SlicePitch
			}
			_, err = q.CopyRect(blocking, whole, whole, src, dst, region)
		case 3:
			dstBase, dstSize = partAt, size-partAt
			_, err = q.CopyRect(blocking, whole, part, src, dst, region)
		}

		from, srcPitches := modelOffsets(src, region, size)
		to, dstPitches := modelOffsets(dst, region, dstSize)
		want, code := bytes.Clone(before), driver.Success
		switch {
		case from == nil || to == nil || mode == 2 && srcPitches != dstPitches:
			code = driver.InvalidValue
		case slices.ContainsFunc(to, func(at int) bool { return slices.Contains(from, at+dstBase-srcBase) }):
			code = driver.MemCopyOverlap
		default:
			for i := range from {
				want[dstBase+to[i]] = before[srcBase+from[i]]
			}
		}
		if outcomes[code]++; driver.CodeOf(err) != code || !bytes.Equal(memory, want) {
			t.Fatalf("mode %d, region %v from %v to %v: got %v, want %v, or wrong bytes", mode, region, src, dst, err, code)
		}
	}
	for _, code := range []driver.Code{driver.Success, driver.InvalidValue, driver.MemCopyOverlap} {
		if outcomes[code] < 50 {
			t.Errorf("only %d cases gave %v", outcomes[code], code)
		}
	}
}
