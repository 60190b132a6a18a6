package spmd

import (
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// C computes on bytes and shorts as ints, which would fill a register with a quarter of what it can
// hold. Where a value fits 8 or 16 bits, or its users look at no more, four or two of a gang's columns
// share a register instead. That is packing. This file finds each value's width, and packed.go
// widens by them. Packed values come only from others, from affine ones, and from contiguous loads.
//
// Assumes: only ranges and the bits that users look at, which prove each width.

const unpacked = 32

// packing is how a value is held. The zero value is a lane of its own for each work-item.
type packing struct {
	elem   ir.Type // I8 or I16, of which the value is the low bits or the extension; a truth is all ones
	signed bool
	whole  ir.Type // the value's own
}

// ratio is the number of columns in a register.
func (p packing) ratio() int {
	if p.elem == ir.Void {
		return 1
	}
	return unpacked / p.elem.Bits()
}

// packer finds widths, which only ever grow.
type packer struct {
	*analysis
	least  int
	masks  int    // the width of truth values that no comparison makes
	widths []int  // by value; for a store, of what it stores
	wanted []int  // the low bits that its users look at
	packed []bool // one of those is packed
	grew   bool
}

func (a *analysis) mayPack() bool {
	return a.gang.Lanes == a.unit.Lanes && !a.unit.subGroups && anyValue(a.Func, a.isNarrowRun)
}

// pack gives the values packings of at least so many bits, if that pays. It returns how many
// registers an average value then takes for the columns that the narrowest share, or 0.
func (a *analysis) pack(least int) (spread int) {
	const maxRounds = 12
	n := a.NumValues()
	p := &packer{analysis: a, least: least, masks: least, widths: make([]int, n), wanted: make([]int, n), packed: make([]bool, n), grew: true}
	for round := 0; p.grew; round++ {
		if p.grew = false; round == maxRounds {
			return 0
		}
		p.backward()
		p.forward()
	}
	before, after := p.costs()
	if after > 0.75*before {
		return 0
	}
	eachValue(a.Func, func(v *ir.Value) {
		if width := p.widths[v.ID]; width != 0 && width < unpacked {
			a.shapes[v.ID].packing = packing{ir.Int(width), v.Type == ir.I1 || v.Type != ir.Void && !a.ranges.Of(v).FitsUnsigned(ir.Int(width)), v.Type}
		}
	})
	if a.packs = true; p.steers() {
		a.masks = packing{ir.Int(p.masks), true, ir.I1}
	}
	return int(after/before*float64(unpacked/least) + 0.75)
}

// isNarrowRun reports whether v is a contiguous access to bytes or shorts.
func (a *analysis) isNarrowRun(v *ir.Value) bool {
	if v.Op != ir.Load && v.Op != ir.Store || v.Flags&ir.Volatile != 0 {
		return false
	}
	t, p := v.AccessType(), a.of(v.Args[0])
	return (t == ir.I8 || t == ir.I16) && p.isAffine() && p.dx == int64(t.Size())
}

func (p *packer) raise(width *int, to int) {
	if to > *width {
		*width, p.grew = to, true
	}
}

// matters reports whether v is computed in vectors.
func (p *packer) matters(v *ir.Value) bool {
	if v.Op == ir.Store {
		return !p.of(v.Args[0]).isFlat() || !p.of(v.Args[1]).isFlat()
	}
	return !p.of(v).isAffine()
}

func (p *packer) backward() {
	clear(p.packed)
	for _, b := range slices.Backward(p.Blocks) {
		for _, x := range b.Args {
			p.packed[x.ID] = true
		}
		for _, v := range slices.Backward(b.Values) {
			width := max(p.widths[v.ID], p.least)
			if !p.matters(v) {
				width = unpacked
			}
			for _, x := range v.Args {
				p.raise(&p.wanted[x.ID], width)
				p.packed[x.ID] = p.packed[x.ID] || width < unpacked
			}
		}
	}
}

func (p *packer) forward() {
	eachValue(p.Func, func(v *ir.Value) {
		if !p.matters(v) {
			return
		}
		width := max(p.least, p.needs(v))
		lacks := func(x *ir.Value) bool {
			return p.widths[x.ID] == unpacked || x.Type != ir.I1 && x.Type != ir.Void && x.Type.Bits() < width
		}
		if lacks(v) || slices.ContainsFunc(v.Args, lacks) {
			width = unpacked
		} else if v.Op.IsCompare() && width < unpacked {
			p.raise(&p.masks, width)
		}
		p.raise(&p.widths[v.ID], width)
	})
}

// needs gives the least width in which v can be computed.
func (p *packer) needs(v *ir.Value) int {
	t, op := v.AccessType(), v.Op
	switch {
	case !t.IsInt() || t == ir.I64, (op == ir.Load || op.IsConversion()) && !p.packed[v.ID]:
		return unpacked
	case p.isNarrowRun(v):
		return t.Bits()
	case op.IsCompare():
		width, _ := p.orderedWidth(v)
		return width
	case t == ir.I1 && (op == ir.Phi || op == ir.Select || op >= ir.And && op <= ir.Xor):
		return p.masks
	case t == ir.I1 || op == ir.Store:
		return unpacked
	}
	known := p.ranges.Of(v)
	fits := func(t ir.Type) bool { return known.FitsSigned(t) || known.FitsUnsigned(t) }
	width := min(p.wanted[v.ID], leastWidth(fits))
	byConstant := len(v.Args) == 2 && v.Args[1].Op == ir.Const
	switch {
	case op == ir.Phi, op == ir.Select, op == ir.Add, op == ir.Sub, op >= ir.And && op <= ir.Xor, op >= ir.SExt && op <= ir.Trunc, op == ir.Shl && byConstant:
		return width
	case op == ir.Mul:
		return max(width, 16)
	case isClamp(op), op == ir.Abs, (op == ir.ShrU || op == ir.ShrS) && byConstant, (op == ir.DivU || op == ir.RemU) && byConstant:
		ordered, _ := p.orderedWidth(v)
		return max(width, ordered)
	}
	return unpacked
}

func leastWidth(fits func(ir.Type) bool) int {
	for t := ir.I8; t <= ir.I16; t++ {
		if fits(t) {
			return t.Bits()
		}
	}
	return unpacked
}

// orderedWidth serves an operation that looks at all the bits of its operands. It gives the least
// width that holds them, and a test of whether they are to be read as signed in one that does.
func (a *analysis) orderedWidth(v *ir.Value) (width int, signed func(ir.Type) bool) {
	op, from := v.Op, v.Args[0].Type
	if !from.IsInt() || from == ir.I1 {
		return unpacked, nil
	}
	x, y := a.ranges.Of(v.Args[0]), a.ranges.Of(v.Args[len(v.Args)-1])
	takesSigns := op == ir.MinS || op == ir.MaxS || op == ir.LtS || op == ir.LeS || op == ir.ShrS || op == ir.Abs
	signed = func(t ir.Type) bool {
		return (takesSigns || op == ir.Eq || op == ir.Ne || min(x.Lo, y.Lo) >= 0 && op >= ir.LtU) && x.FitsSigned(t) && y.FitsSigned(t)
	}
	return leastWidth(func(t ir.Type) bool {
		unsigned := x.FitsUnsigned(t) && y.FitsUnsigned(t) && (!takesSigns || min(x.Lo, y.Lo) >= 0)
		switch {
		case t.Bits() > from.Bits():
			return false
		case op == ir.DivU || op == ir.RemU:
			_, _, exact := shortReciprocal(y.UHi, x.UHi)
			return t == ir.I16 && unsigned && exact
		case op == ir.ShrS && t == ir.I8:
			return unsigned
		}
		return unsigned || signed(t)
	}), signed
}

// shortReciprocal gives m such that x*m >> (16+shift) is x/d for every x up to most, if a short holds one.
func shortReciprocal(d, most uint64) (m uint64, shift int, exact bool) {
	for ; d > 1 && shift < min(bits.Len64(d-1), 16); shift++ {
		power := uint64(1) << (16 + shift)
		if m = (power + d - 1) / d; (m*d-power)*most < power {
			return m, shift, true
		}
	}
	return 0, 0, false
}

// steers reports whether only packed values split the gang, so that its masks may be packed too.
func (p *packer) steers() bool {
	return !slices.ContainsFunc(p.Blocks, func(b *ir.Block) bool { return p.splits(b) && p.widths[b.Args[0].ID] == unpacked })
}

// costs estimates the instructions for four columns, without packing and with it.
func (p *packer) costs() (before, after float64) {
	const shuffle, remask = 3, 16 // for each register that is converted; for each block
	converted, steers := map[[2]int]bool{}, p.steers()
	for _, b := range p.Blocks {
		weight, plain, packed, mixes := 1.0, 0, 0, false
		for l := p.nest.Of(b); l != nil; l = l.Parent {
			weight *= tripsPerLoop
		}
		convert := func(x *ir.Value, to int) {
			if from := p.widths[x.ID]; from != 0 && from != to && !converted[[2]int{int(x.ID), to}] && (x.Op != ir.Load || to != 2*from) {
				converted[[2]int{int(x.ID), to}] = true
				packed += shuffle * max(from-to, to-from) / 8
			}
		}
		for _, v := range b.Values {
			width := p.widths[v.ID]
			for _, x := range v.Args {
				convert(x, width)
			}
			if !v.Op.IsConversion() && width != 0 {
				plain, packed = plain+4, packed+width/8
			}
			usesMask := width != 0 && (v.Op == ir.Phi || !v.Op.Pure())
			mixes = mixes || usesMask && (steers == (width == unpacked) || v.Op == ir.Store)
		}
		if p.splits(b) && !steers {
			convert(b.Args[0], unpacked)
		}
		if mixes && (p.mixed[b.ID] || p.divergent[b.ID]) {
			packed += remask
		}
		if !b.Cold {
			before, after = before+weight*float64(plain), after+weight*float64(packed)
		}
	}
	return before, after
}
