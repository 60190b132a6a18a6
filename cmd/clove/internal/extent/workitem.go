package extent

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

// workItem evaluates what one work-item computes from its place and the arguments alone, on the
// first trip of each loop or on the second.
type workItem struct {
	*kernel
	size, id [3]int
	previous *workItem              // on the trip before
	anyTrip  *workItem              // knows only what is the same on every trip
	values   map[*ir.Value][]uint64 // the lanes, or nil for unknown
}

func (k *kernel) at(g guess, id [3]int) *workItem {
	anyTrip := &workItem{kernel: k, size: g.size, id: id, values: map[*ir.Value][]uint64{}}
	anyTrip.anyTrip = anyTrip
	return &workItem{k, g.size, id, nil, anyTrip, map[*ir.Value][]uint64{}}
}

// next returns the same work-item one trip later.
func (w *workItem) next() *workItem {
	return &workItem{w.kernel, w.size, w.id, w, w.anyTrip, map[*ir.Value][]uint64{}}
}

// mayTake reports whether the work-item may go from a block to its successor, once it is there.
func (w *workItem) mayTake(from, to *ir.Block) bool {
	if from.Exit != ir.Branch {
		return true
	}
	condition := w.anyTrip.eval(from.Args[0])
	return condition == nil || (condition[0] != 0) == (from.Succs[0] == to)
}

// mayReach reports whether none of the branches that guard a block is sure to keep the work-item out.
func (w *workItem) mayReach(b *ir.Block) bool {
	for ; b != nil && len(b.Preds) > 0; b = w.dom.Parent(b) {
		enters := func(pred *ir.Block) bool { return !w.dom.Dominates(b, pred) && w.mayTake(pred, b) }
		if !slices.ContainsFunc(b.Preds, enters) {
			return false
		}
	}
	return true
}

// Each argument has 2⁴⁸ addresses, and starts in the middle of them.
const argumentBits = 48

func addressOf(arg int) uint64 { return uint64(2*arg+3) << (argumentBits - 1) }

func locate(address uint64) (arg, offset int) {
	arg = int(address>>argumentBits) - 1
	return arg, int(int64(address - addressOf(arg)))
}

// offset returns where in an array an access is, in bytes, if it is known to be in that one.
func (w *workItem) offset(a access, arg int) (int, bool) {
	pointer := w.eval(a.pointer)
	if pointer == nil {
		return 0, false
	}
	array := w.Args[arg]
	if which, offset := locate(pointer[0]); which != arg || a.coordinates == nil {
		return offset, which == arg && !array.Image
	}
	lanes, t := w.eval(a.coordinates), a.coordinates.Type
	if lanes == nil || len(lanes) < len(array.Shape) {
		return 0, false
	}
	pixel := 0
	for axis, extent := range array.Shape {
		lane := lanes[len(array.Shape)-1-axis]
		coordinate := int(t.Signed(lane))
		if t.IsFloat() {
			coordinate = int(math.Floor(ir.FloatOf(t, lane)))
		}
		pixel = pixel*max(extent, 1) + coordinate
	}
	return pixel * array.Element, true
}

func (w *workItem) eval(v *ir.Value) []uint64 {
	v = v.Resolve()
	lanes, seen := w.values[v]
	if !seen {
		w.values[v] = nil // for a cycle
		lanes = w.compute(v)
		w.values[v] = lanes
	}
	return lanes
}

func (w *workItem) compute(v *ir.Value) []uint64 {
	switch {
	case v.Op == ir.Param && v.Type == ir.Ptr:
		return []uint64{addressOf(int(v.Imm))}
	case v.Op == ir.Param:
		return load(v.Type, w.Args[v.Imm].Value, 0)
	case v.Op == ir.Undef: // the unused lanes of coordinates
		return make([]uint64, v.Type.Lanes())
	case v.Op == ir.Phi:
		return w.phi(v)
	case v.Op >= ir.GlobalID && v.Op <= ir.GlobalOffset:
		return w.query(v.Op, int(v.Imm))
	}
	args := make([][]uint64, len(v.Args))
	for i, a := range v.Args {
		if args[i] = w.eval(a); args[i] == nil {
			return nil
		}
	}
	switch v.Op {
	case ir.ToGeneric:
		return args[0]
	case ir.Load:
		arg, offset := locate(args[0][0])
		if arg < 0 || arg >= len(w.Args) {
			return nil
		}
		return load(v.Type, w.Args[arg].constants(), offset)
	}
	if lanes := make([]uint64, v.Type.Lanes()); ir.Eval(v, lanes, args) {
		return lanes
	}
	return nil
}

// phi returns what a loop starts with or its last trip left, or what all the ways to a join agree on.
func (w *workItem) phi(v *ir.Value) (lanes []uint64) {
	fromLoop := func(pred *ir.Block) bool { return w.dom.Dominates(v.Block, pred) }
	isHeader := slices.ContainsFunc(v.Block.Preds, fromLoop)
	if isHeader && w == w.anyTrip {
		return nil
	}
	looped, from := isHeader && w.previous != nil, w
	if looped {
		from = w.previous
	}
	for i, pred := range v.Block.Preds {
		passedBy := !isHeader && w.mayReach(v.Block) && (!w.mayTake(pred, v.Block) || !w.mayReach(pred))
		if fromLoop(pred) != looped || passedBy {
			continue
		}
		this := from.eval(v.Args[i])
		if this == nil || lanes != nil && !slices.Equal(this, lanes) {
			return nil
		}
		lanes = this
	}
	return lanes
}

// anyGroupSize stands for the driver's choice. It is the least that tells both a local id and a group's
// from the global id, and no source is likely to count on it.
const anyGroupSize = 2

func (w *workItem) query(op ir.Op, d int) []uint64 {
	group, offset := anyGroupSize, 0
	if d < len(w.Group) {
		group = max(w.Group[d], 1)
	}
	if d < len(w.Offset) {
		offset = w.Offset[d]
	}
	size := w.size[d]
	if d >= w.dims {
		size, group = 1, 1
	}
	switch op {
	case ir.GlobalID:
		return []uint64{uint64(offset + w.id[d])}
	case ir.LocalID:
		return []uint64{uint64(w.id[d] % group)}
	case ir.GroupID:
		return []uint64{uint64(w.id[d] / group)}
	case ir.GlobalOffset:
		return []uint64{uint64(offset)}
	case ir.GlobalSize:
		return []uint64{uint64(cmp.Or(size, 1))}
	case ir.NumGroups:
		return []uint64{uint64((cmp.Or(size, 1) + group - 1) / group)}
	}
	return []uint64{uint64(group)}
}

// constants returns the bytes behind an argument that no work-item can change.
func (a Arg) constants() []byte {
	if !a.Image {
		return a.Value
	}
	var size [3]uint64
	for i, extent := range a.Shape[max(len(a.Shape)-len(size), 0):] {
		size[min(len(a.Shape), len(size))-1-i] = uint64(extent)
	}
	descriptor := launch.NewImage(launch.Format{}, size, 0, 0, 0)
	return descriptor.Bytes()
}

func load(t ir.Type, data []byte, offset int) []uint64 {
	if offset < 0 || offset > len(data)-t.Size() || t.Size() == 0 {
		return nil
	}
	lanes, size := make([]uint64, t.Lanes()), t.Elem().Size()
	for i := range lanes {
		var word [8]byte
		copy(word[:size], data[offset+i*size:])
		lanes[i] = binary.LittleEndian.Uint64(word[:])
	}
	return lanes
}
