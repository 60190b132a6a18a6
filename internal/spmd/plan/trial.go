package plan

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/opt"
	"github.com/clove-cl/clove/internal/spmd/region"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// Before a region has its gang, it is planned on trial for a small one, and rewritten where that shows
// a gain.

// trialGang has two columns and two rows where the region may, so that it shows what each would share.
func (k *Kernel) trialGang(r *Region) shape.Gang {
	switch {
	case k.SubGroups || k.MaxCols == 1 || r.Size()*2 > maxCode:
		return k.gang(1, 1)
	case k.MaxCols > 0:
		return k.gang(2, 1)
	}
	return k.gang(2, 2)
}

// analyze takes for granted what it can, unless that would mean a second copy of a large body.
func (k *Kernel) analyze(r *Region, g shape.Gang) *shape.Analysis {
	hasSecond := g != shape.Scalar && !r.Resumes
	return k.Analyze(r.Body, g, shape.Options{Assume: hasSecond && r.Flow().Size() <= largeBody})
}

func (k *Kernel) tried(r *Region) *Copy {
	if r.trial == nil {
		r.trial = k.newCopy(k.analyze(r, r.trialGang), false)
	}
	return r.trial
}

func (r *Region) rewritten() {
	r.Simplify()
	r.trial = nil
}

// undecided yields the regions whose gang is still to be tuned.
func (k *Kernel) undecided(yield func(*Region) bool) {
	for _, r := range k.Regions {
		if r.chosen == nil && !r.oneByOne && !yield(r) {
			return
		}
	}
}

// NarrowOffsets finds the addresses in small objects that would be affine if no 32-bit index wrapped, and
// computes their distance from the root in 32 bits, where wrapping does no harm.
//
// Assumes: what shape/small.go does.
func (k *Kernel) NarrowOffsets() {
	for r := range k.undecided {
		sums := k.tried(r).wrappingOffsets()
		if len(sums) == 0 {
			continue
		}
		r.Rewrite(func(b *ir.Builder, v *ir.Value) {
			if s, ok := sums[v]; ok {
				v.Args[0] = narrowAddress(b, s)
			}
		})
		r.rewritten()
	}
}

func (c *Copy) wrappingOffsets() map[*ir.Value]shape.Sum {
	varies := func(t shape.Term) bool {
		v := t.Value
		mayOnlyWrap := v.IsExt() && v.Args[0].Type == ir.I32 && c.Of(v.Args[0]).IsAffine()
		return !c.Of(v).IsAffine() && !mayOnlyWrap
	}
	sums := map[*ir.Value]shape.Sum{}
	for v := range c.Values {
		if v.Op.IsAccess() && c.Of(v.Args[0]).Kind == shape.Likely && c.IsSmall(v.Args[0]) {
			if s := c.FromRoot(v.Args[0]); c.Of(s.Root).IsAffine() && !slices.ContainsFunc(s.Lanewise, varies) {
				sums[v] = s
			}
		}
	}
	return sums
}

func narrowAddress(b *ir.Builder, s shape.Sum) *ir.Value {
	index, scale := b.Int(ir.I32, 0), s.Scale()
	for _, t := range s.Lanewise {
		index = b.Binary(ir.Add, index, b.BinaryInt(ir.Mul, b.Emit(ir.Trunc, ir.I32, t.Value), t.Scale/scale))
	}
	distance := b.BinaryInt(ir.Mul, b.Emit(ir.SExt, ir.I64, index), scale)
	return b.Offset(b.Emit(ir.PtrAdd, ir.Ptr, s.Root, distance), s.Constant)
}

// MergeNarrowAccesses moves neighbouring bytes and shorts as words, where each would be a gather or a
// shuffle.
func (k *Kernel) MergeNarrowAccesses() {
	for r := range k.undecided {
		k.mergeNarrow(r)
	}
}

func (k *Kernel) mergeNarrow(r *Region) (merged bool) {
	if merged = k.Walk.Lanes > 1 && opt.MergeNarrowAccesses(r.Func, k.tried(r).gainsByWords); merged {
		r.rewritten()
	}
	return merged
}

func (c *Copy) gainsByWords(p *ir.Value) bool {
	if !c.Knows(p) {
		return false
	}
	s := c.Of(p)
	if s.IsAffine() {
		return s.DX != 0 && (s.DX%region.Word == 0 || s.Stride() > PieceBytes)
	}
	step, ok := c.stepOf(p, region.Word)
	return s.Kind == shape.Varying && (!ok || !c.fitsWindow(p, step))
}
