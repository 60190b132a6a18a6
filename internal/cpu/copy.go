package cpu

import (
	"runtime/debug"
	"time"
	"unsafe"

	"github.com/clove-cl/clove/internal/launch"
)

// Rect is one side of a rectangular transfer.
type Rect struct {
	Data                 []byte // from the region's first byte
	RowPitch, SlicePitch uint64
}

// Copy copies as many bytes as the shorter has. As in all the transfers, an address that is not
// mapped gives a *launch.Fault.
func (d *Device) Copy(dst, src []byte) error {
	return d.CopyRect(Rect{Data: dst}, Rect{Data: src}, [3]uint64{uint64(min(len(dst), len(src))), 1, 1})
}

// Fill repeats pattern over dst.
func (d *Device) Fill(dst, pattern []byte) error {
	return d.FillRect(Rect{Data: dst}, pattern, [3]uint64{uint64(len(dst)), 1, 1})
}

// CopyRect copies a region of bytes, rows and slices.
func (d *Device) CopyRect(dst, src Rect, region [3]uint64) error {
	return d.transfer(copyTask{dst: dst, src: src}, region)
}

// FillRect repeats pattern over each row of a region, whose width is a multiple of its length.
func (d *Device) FillRect(dst Rect, pattern []byte, region [3]uint64) error {
	return d.transfer(copyTask{dst: dst, src: dst, pattern: pattern}, region)
}

// copyTask is a copy or, given a pattern, a fill. Its units are the cells of a grid of bytes, rows
// and slices.
type copyTask struct {
	dst, src Rect
	pattern  []byte
	grid     grid
	streams  bool // it is too large for the cache to be of use
}

const (
	cacheLine = 64
	cellBytes = 16 << 10
	lineTime  = 3 * time.Nanosecond
	// streamBytes is where a copy starts to push its own beginning out of a typical last-level cache.
	streamBytes = 16 << 20
)

func (d *Device) transfer(t copyTask, region [3]uint64) error {
	if region[0] == 0 || region[1] == 0 || region[2] == 0 {
		return nil
	}
	region = t.merge(region)
	rowLines := ceilDiv(region[0], cacheLine)
	lines := rowLines * region[1] * region[2]
	if lines <= cellBytes/cacheLine || t.overlaps(region) {
		return t.move(&launch.Slice{End: region})
	}
	t.streams = region[0]*region[1]*region[2] >= streamBytes
	period := uint64(max(len(t.pattern), 1))
	cell := [3]uint64{ceilDiv(cellBytes, period) * period, max(cellBytes/cacheLine/rowLines, 1), 1}
	t.grid = newGrid(launch.Slice{End: region}, cell, 0)
	j := newJob()
	j.copy = t
	_, err := j.do(d, &j.copy, t.grid.cells(), time.Duration(lines)*lineTime)
	j.copy = copyTask{}
	j.free()
	return err
}

// merge joins the dimensions that follow on from each other on both sides.
func (t *copyTask) merge(region [3]uint64) [3]uint64 {
	if region[1] == 1 {
		region[1], region[2] = region[2], 1
		t.dst.RowPitch, t.src.RowPitch = t.dst.SlicePitch, t.src.SlicePitch
	}
	if t.dst.SlicePitch == t.dst.RowPitch*region[1] && t.src.SlicePitch == t.src.RowPitch*region[1] {
		region[1], region[2] = region[1]*region[2], 1
	}
	if t.dst.RowPitch == region[0] && t.src.RowPitch == region[0] {
		region = [3]uint64{region[0] * region[1], region[2], 1}
		t.dst.RowPitch, t.src.RowPitch = t.dst.SlicePitch, t.src.SlicePitch
	}
	return region
}

// overlaps reports whether a copy of one row is onto itself, which only one memmove gets right. It
// happens when a program writes a buffer from the host memory that the buffer uses.
func (t *copyTask) overlaps(region [3]uint64) bool {
	distance := launch.Address(t.dst.Data) - launch.Address(t.src.Data)
	return t.pattern == nil && region[1] == 1 && min(distance, -distance) < region[0]
}

func (t *copyTask) run(on *thread, first, end uint64) (err error) {
	for first < end && err == nil {
		first = t.grid.next(&on.slice, first, end)
		err = t.move(&on.slice)
	}
	return err
}

// move does the part of the transfer that lies in box.
func (t *copyTask) move(box *launch.Slice) (err error) {
	// Go's runtime does not tolerate pointers into the first page.
	if low := min(launch.Address(t.dst.Data), launch.Address(t.src.Data)); low < 4096 {
		return &launch.Fault{Kind: launch.BadAddress, Address: low}
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer launch.CatchFault(&err)
	for z := box.Begin[2]; z < box.End[2]; z++ {
		r := rows{
			dst: t.dst.corner(box, z), dstPitch: uintptr(t.dst.RowPitch),
			src: t.src.corner(box, z), srcPitch: uintptr(t.src.RowPitch),
			width: uintptr(box.End[0] - box.Begin[0]), count: uintptr(box.End[1] - box.Begin[1]),
		}
		switch {
		case t.pattern != nil:
			r.fill(t.pattern)
		case t.streams && r.stream():
		default:
			r.copy()
		}
	}
	return nil
}

// corner is the first byte of box's slice z, once it is known that the last one is in r too.
func (r *Rect) corner(box *launch.Slice, z uint64) unsafe.Pointer {
	slice := r.Data[z*r.SlicePitch:][:(box.End[1]-1)*r.RowPitch+box.End[0]]
	return unsafe.Pointer(&slice[box.Begin[1]*r.RowPitch+box.Begin[0]])
}
