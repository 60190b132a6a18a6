package region

import (
	"math"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// Walk is how a thread goes through its work-items. It has three axes: lanes lie along the first,
// a gang's rows along the second. For a kernel that needs its groups they span one group; for
// any other they span the slice, whatever the size of a group.
type Walk struct {
	Lanes  int
	Dims   [3]int // the dimension of each axis
	Linear bool   // dimension 0 stands for the linear local id

	sizes [3]int // what the axes span in each dimension, or 0 if that is unknown
	most  [3]int // a bound on that, which a kernel that needs its groups always has
}

// MinLanes is the narrowest vector that any target has.
const MinLanes = 4

// Extent is the length of an axis, or 0 if that is unknown.
func (w *Walk) Extent(axis int) int { return w.sizes[w.Dims[axis]] }

// Room is a bound on that, or 0 if there is none.
func (w *Walk) Room(axis int) int { return w.most[w.Dims[axis]] }

// IsNarrow reports whether dimension d is too short to fill a vector.
func (w *Walk) IsNarrow(d int) bool { return 0 < w.most[d] && w.most[d] < MinLanes }

// IsOn reports whether in is the position on an axis.
func (w *Walk) IsOn(axis int, in shape.Input) bool { return in.Dim == w.Dims[axis]+1 }

// Spanned is the sizes that a walk's axes span, with 0 where that is unknown.
func Spanned(traits launch.Traits, spec *launch.Spec) [3]uint64 {
	if traits.NeedsGroups {
		return spec.Group
	}
	return spec.Global
}

// startWalk decides what can be decided before the kernel is analysed.
func (k *Kernel) startWalk(scalar bool) {
	w := &k.Walk
	w.Lanes, w.Dims = k.lanes, [3]int{0, 1, 2}
	for d, size := range Spanned(k.Traits, k.Spec) {
		if size <= math.MaxInt32 {
			w.most[d] = int(size)
		}
		if !k.Spec.GroupVaries[d] || size == 1 {
			w.sizes[d] = w.most[d]
		}
	}
	// Where vectors would be mostly idle, or a sub-group may span rows, the group is one line.
	isThin := w.IsNarrow(0) && w.IsNarrow(1)
	spansRows := k.SubGroups && (w.sizes[0] == 0 || w.sizes[0]%w.Lanes != 0)
	if k.Traits.NeedsGroups && (isThin || spansRows) {
		inLine := func(s [3]int) [3]int { return [3]int{s[0] * s[1] * s[2], 1, 1} }
		w.Linear, w.sizes, w.most = true, inLine(w.sizes), inLine(w.most)
	}
	pointless := w.sizes == [3]int{1, 1, 1} || k.MayWait && !k.Body.Has(isBarrier)
	if !k.SubGroups && (scalar || k.Module.Serial || pointless) {
		w.Lanes = 1
	}
}

// Analyze finds the shapes of a body in a gang of the walk, which starts at a multiple of its width.
func (k *Kernel) Analyze(b *shape.Body, g shape.Gang, o shape.Options) *shape.Analysis {
	params := make([]shape.Shape, len(b.Inputs))
	for i, in := range b.Inputs {
		params[i] = shape.Shape{Kind: shape.Affine, Zeros: in.Zeros}
		if k.Walk.IsOn(0, in) && g.Width() > 1 {
			params[i].DX, params[i].Zeros = 1, shape.Log2(g.Width())
		} else if k.Walk.IsOn(1, in) && g.Rows > 1 {
			params[i].DY = 1
		}
	}
	return k.Context.Analyze(b.Flow(), g, params, o)
}

// Slot numbers the work-items of a group by their position on each axis, with each row rounded up.
func (k *Kernel) Slot(b *ir.Builder, position func(axis int) *ir.Value) *ir.Value {
	row := b.Binary(ir.Add, b.BinaryInt(ir.Mul, position(2), int64(k.Walk.Room(1))), position(1))
	return b.Binary(ir.Add, b.BinaryInt(ir.Mul, row, int64(k.slotsInRow())), position(0))
}

func (k *Kernel) slotsInRow() int { return AlignUp(k.Walk.Room(0), k.Walk.Lanes*max(k.MaxCols, 1)) }
func (k *Kernel) slots() int      { return k.slotsInRow() * k.Walk.Room(1) * k.Walk.Room(2) }
