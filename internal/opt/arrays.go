package opt

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// maxChoices is how many elements an index may pick among for selects to beat a gather.
const maxChoices = 8

// maxStops is maxChoices for where an unrolled search stopped, as in an insertion sort.
const maxStops = 16

// stopDepth is the operations behind such an index: a select for each stop, and a few that scale it.
const stopDepth = maxStops + 4

// SplitSmallArrays keeps a private array in registers although its indices are not constants, if
// each can pick among only a few elements. An access becomes one to each of them, and selects. It
// comes after Unroll, which makes most such indices constant instead.
//
// Assumes: an index stays inside its array (the specification). If test is not nil it is called to write
// a test of that, and a load that strays gives 0.
func SplitSmallArrays(f *ir.Func, hints analysis.Hints, test func(b *ir.Builder, access, alloca, offset *ir.Value)) bool {
	if !hasAllocas(f) {
		return false
	}
	dom := f.Dominators()
	s, _ := survey(f)
	var ranges *analysis.Ranges
	plans := map[*ir.Value]choice{}
	for _, v := range s.accesses {
		if !s.isIndexed(v) {
			continue
		}
		if ranges == nil {
			ranges = analysis.FindRanges(f, dom, hints)
		}
		c, ok := choicesOf(v, ranges)
		plans[v] = c
		for _, a := range v.Args[:1+truth(v.Op == ir.MemCopy)] {
			if o := s.places[a.ID].object; o != nil && (!ok || o.volatile || o.alloca.Imm > maxSplit) {
				o.escapes = true
			}
		}
	}
	changed := false
	f.Rebuild(func(b *ir.Builder, v *ir.Value) bool {
		c := plans[v]
		if c.alloca == nil || s.places[c.alloca.ID].escapes {
			return false
		}
		stray := b.Undef(v.AccessType())
		if test != nil {
			test(b, v, c.alloca, b.BinaryInt(ir.Add, c.index, c.offset))
			stray = b.Const(v.AccessType(), 0)
		}
		c.expand(b, v, stray)
		changed = true
		return true
	})
	if changed {
		f.Sweep()
		SplitAllocas(f)
	}
	return changed
}

// isIndexed reports whether an access reaches an Alloca at an offset that is not constant.
func (s *splitter) isIndexed(v *ir.Value) bool {
	for _, a := range v.Args[:1+truth(v.Op == ir.MemCopy)] {
		if base, _ := analysis.SplitOffset(a); s.places[a.ID].object != nil && base.Op != ir.Alloca {
			return true
		}
	}
	return false
}

// choice is an access at alloca + index + offset, where index is one of first, first+step ... last.
type choice struct {
	alloca, index             *ir.Value
	offset, first, last, step int64
}

func choicesOf(v *ir.Value, ranges *analysis.Ranges) (c choice, ok bool) {
	sum, offset := analysis.SplitOffset(v.Args[0])
	isElement := sum.Op == ir.PtrAdd && sum.Args[0].Op == ir.Alloca && offset == int64(int16(offset))
	if v.Op != ir.Load && v.Op != ir.Store || !isElement {
		return c, false
	}
	known := ranges.Of(sum.Args[1])
	c = choice{alloca: sum.Args[0], index: sum.Args[1], offset: offset, step: 1 << min(known.TrailingZeros(), 16)}
	c.first = (max(known.Lo, -offset) + c.step - 1) & -c.step
	c.last = min(known.Hi, int64(c.alloca.Imm)-int64(v.AccessType().Size())-offset)
	return c, c.first <= c.last && c.last-c.first < choose[int64](isStop(c.index, stopDepth), maxStops, maxChoices)*c.step
}

// isStop reports whether x is one of some constants, by the way that led to it.
func isStop(x *ir.Value, depth int) bool {
	if depth == 0 || !x.Op.Lanewise() && x.Op != ir.Phi {
		return x.Op == ir.Const
	}
	others := slices.DeleteFunc(slices.Clone(x.Args[truth(x.Op == ir.Select):]), (*ir.Value).IsConstant)
	return len(others) == 0 || len(others) == 1 && isStop(others[0], depth-1)
}

func (c choice) expand(b *ir.Builder, v, result *ir.Value) {
	t, index := v.AccessType(), b.Emit(ir.Trunc, ir.I32, c.index)
	for n := c.first; n <= c.last; n += c.step {
		p := b.Offset(c.alloca, n+c.offset)
		picked, old := b.BinaryInt(ir.Eq, index, n), b.Load(t, ir.Private, p)
		if v.Op == ir.Load {
			result = b.Select(picked, old, result)
		} else {
			b.Store(ir.Private, p, b.Select(picked, v.Args[1], old))
		}
	}
	if v.Op == ir.Load {
		v.ReplaceWith(result)
	}
}
