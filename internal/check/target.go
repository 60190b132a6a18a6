package check

import (
	"math"
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// target is where a group's pointer points: at root, plus rest, plus index×scale if there is an index.
// An index holds what differs between work-items and trips, and has 32 bits, so a test of it takes half
// the vectors that one of the offset would.
type target struct {
	root   *ir.Value
	origin           // of root
	rest   *ir.Value // with root's own offset
	index  *ir.Value // or nil
	signed bool
	scale  int64

	isSmall bool // an index cannot reach all of the object and as much again on each side
}

// findVarying only guides the choice of test, so it ignores divergent branches.
func (fn *function) findVarying(nest *ir.LoopNest) {
	const maxRounds = 6 // each takes what varies once round a loop
	fn.varying, fn.depths = make([]bool, fn.NumValues()), make([]int, fn.NumValues())
	for round, grew := 0, true; grew && round < maxRounds; round++ {
		grew = false
		for v := range fn.Values {
			if l := nest.Of(v.Block); l != nil {
				fn.depths[v.ID] = l.Depth
			}
			if !fn.varying[v.ID] && (isPersonal(v.Op) || slices.ContainsFunc(v.Args, fn.varies)) {
				fn.varying[v.ID], grew = true, true
			}
		}
	}
}

func isPersonal(op ir.Op) bool {
	switch op {
	case ir.GlobalID, ir.LocalID, ir.Alloca, ir.Atomic, ir.CmpXchg, ir.Call:
		return true
	}
	return false
}

func (fn *function) depthOf(v *ir.Value) int {
	if int(v.ID) >= len(fn.depths) {
		return 0
	}
	return fn.depths[v.ID]
}

func (fn *function) varies(v *ir.Value) bool {
	isPassed := v.Op == ir.Param && fn.Func != fn.kernel && v.Type != ir.Ptr
	return isPassed || int(v.ID) < len(fn.varying) && fn.varying[v.ID]
}

func (fn *function) targetOf(g *group) target {
	t, offsets := target{root: g.base}, []*ir.Value{g.base}
	if g.array != nil {
		t.origin = fn.startOf(fn.number(g.array, *g.array), fn.Int(ir.I64, int64(g.array.Size)))
	} else {
		for offsets = nil; t.root.Op == ir.PtrAdd && parent(t.root) != nil && len(offsets) < maxParts; t.root = t.root.Args[0] {
			offsets = append(offsets, t.root.Args[1])
		}
		t.origin = fn.originOf(t.root)
	}
	if t.object.Op != ir.Const && (g.space == ir.Private || g.space == ir.Local) { // such memory is never the host's
		t.size = fn.Select(fn.BinaryInt(ir.Eq, t.object, noObject), fn.Int(ir.I64, 0), t.size)
	}
	isFixed := t.size.Op == ir.Const && t.size.Imm <= maxDistance
	t.isSmall = isFixed || fn.Spec != nil && fn.Spec.SmallBuffers && !fn.Searches
	var parts []part
	ok := fn.Spec != nil && (g.array != nil || t.root.Op == ir.Alloca || !fn.varies(t.root))
	t.rest = t.offset
	for _, x := range slices.Backward(offsets) {
		t.rest, parts = fn.Binary(ir.Add, t.rest, x), fn.split(parts, x, 1, maxParts)
	}
	// A work-item's own id steps evenly, and is tested at a gang's ends in any width.
	if ok && slices.ContainsFunc(parts, func(p part) bool { return fn.varies(p.Value) && !p.Op.IsQuery() }) {
		fn.narrow(&t, parts)
	}
	return t
}

// maxParts bounds the offsets of a pointer, and the depth of each, that are looked into.
const maxParts = 8

// part is a multiple of a value, in an offset.
type part struct {
	*ir.Value
	scale int64
}

// split appends the parts of x×scale, and takes apart only those that vary.
func (fn *function) split(parts []part, x *ir.Value, scale int64, depth int) []part {
	factor, scales := analysis.Factor(x)
	switch c := x.Args; {
	case !fn.varies(x), depth == 0, len(parts) > maxParts, max(scale, -scale) >= maxDistance:
	case x.Op == ir.Add:
		return fn.split(fn.split(parts, c[0], scale, depth-1), c[1], scale, depth-1)
	case x.Op == ir.Sub:
		return fn.split(fn.split(parts, c[0], scale, depth-1), c[1], -scale, depth-1)
	case scales && uint64(factor) < maxDistance:
		return fn.split(parts, c[0], scale*factor, depth-1)
	}
	return append(parts, part{x, scale})
}

// narrow gives t an index, if the parts that vary make one.
func (fn *function) narrow(t *target, parts []part) {
	indexed := parts
	if !fn.fitsIndex(parts) { // the uniform ones will have to move the limits instead
		indexed = slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !fn.varies(p.Value) })
	}
	if len(indexed) > 1 && !fn.fitsIndex(indexed) { // and so will those that stay the same in the loop
		deepest := fn.depthOf(slices.MaxFunc(indexed, func(a, b part) int { return fn.depthOf(a.Value) - fn.depthOf(b.Value) }).Value)
		indexed = slices.DeleteFunc(slices.Clone(indexed), func(p part) bool { return fn.depthOf(p.Value) < deepest })
	}
	switch first := indexed[0]; {
	case len(indexed) == 1 && first.IsExt() && first.scale > 0:
		t.index, t.signed, t.scale = fn.lowWord(first.Value), first.Op == ir.SExt, first.scale
	case fn.fitsIndex(indexed):
		t.index, t.signed, t.scale = fn.Int(ir.I32, 0), true, commonScale(indexed)
		for _, p := range indexed {
			t.index = fn.Binary(ir.Add, t.index, fn.BinaryInt(ir.Mul, fn.lowWord(p.Value), p.scale/t.scale))
		}
	default:
		return
	}
	t.rest = t.offset
	for _, p := range parts {
		if !slices.Contains(indexed, p) {
			t.rest = fn.Binary(ir.Add, t.rest, fn.BinaryInt(ir.Mul, p.Value, p.scale))
		}
	}
}

func (fn *function) lowWord(x *ir.Value) *ir.Value {
	switch {
	case !x.IsExt():
		return fn.Emit(ir.Trunc, ir.I32, x)
	case x.Args[0].Type == ir.I32:
		return x.Args[0]
	}
	return fn.Emit(x.Op, ir.I32, x.Args[0])
}

// commonScale is the greatest power of two that divides every scale.
func commonScale(parts []part) (scale int64) {
	for _, p := range parts {
		scale |= p.scale
	}
	return scale & -scale
}

func (fn *function) fitsIndex(parts []part) bool {
	total, unit := 0.0, float64(commonScale(parts))
	for _, p := range parts {
		r := fn.ranges.Of(p.Value)
		total += max(-float64(r.Lo), float64(r.Hi)) * math.Abs(float64(p.scale)) / unit
	}
	return total <= math.MaxInt32
}

// strays is true where some of those bytes are outside the object, or else farther from it than it is long.
func strays(b *ir.Builder, t target, s span, near bool) *ir.Value {
	rest, size := t.rest, t.size
	if near {
		rest, size = b.Binary(ir.Add, rest, size), b.BinaryInt(ir.Mul, size, 3)
	}
	if t.index == nil {
		places := b.BinaryInt(ir.MaxS, b.BinaryInt(ir.Add, size, 1-(s.hi-s.lo)), 0)
		return b.Binary(ir.LeU, places, b.BinaryInt(ir.Add, rest, s.lo))
	}
	least, most := int64(0), int64(math.MaxUint32)
	if t.signed {
		least, most = math.MinInt32, math.MaxInt32
	}
	// These mostly leave the loops.
	rest = b.BinaryInt(ir.MaxS, b.BinaryInt(ir.MinS, rest, 4*HostBytes), -4*HostBytes)
	below := b.BinaryInt(ir.MinS, floorDiv(b, b.BinaryInt(ir.Add, rest, s.lo), t.scale), -least) // the first index, negated
	last := b.BinaryInt(ir.MinS, floorDiv(b, b.Binary(ir.Sub, b.BinaryInt(ir.Sub, size, s.hi), rest), t.scale), most)
	count := b.BinaryInt(ir.MinS, b.BinaryInt(ir.MaxS, b.BinaryInt(ir.Add, b.Binary(ir.Add, last, below), 1), 0), math.MaxUint32)
	return b.Binary(ir.LeU, b.Emit(ir.Trunc, ir.I32, count), b.Binary(ir.Add, t.index, b.Emit(ir.Trunc, ir.I32, below)))
}

func floorDiv(b *ir.Builder, x *ir.Value, by int64) *ir.Value {
	if by&(by-1) == 0 {
		return b.BinaryInt(ir.ShrS, x, int64(bits.TrailingZeros64(uint64(by))))
	}
	return b.BinaryInt(ir.DivS, b.Binary(ir.Sub, x, b.BinaryInt(ir.And, b.BinaryInt(ir.ShrS, x, 63), by-1)), by)
}

// widened gives t without an index. It does not share the access's own extension of the index: the
// vectoriser takes that to step evenly, which is true only inside the object.
func (fn *function) widened(t target) target {
	if t.index == nil {
		return t
	}
	ext, bias := ir.SExt, int64(1<<31)
	if t.signed {
		ext, bias = ir.ZExt, -bias
	}
	index := fn.BinaryInt(ir.Add, fn.Emit(ext, ir.I64, fn.BinaryInt(ir.Xor, t.index, math.MinInt32)), bias)
	t.rest, t.index, t.scale = fn.Binary(ir.Add, t.rest, fn.BinaryInt(ir.Mul, index, t.scale)), nil, 0
	return t
}
