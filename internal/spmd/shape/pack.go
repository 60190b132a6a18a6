package shape

import (
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// C computes on bytes and shorts as ints, which would fill a register with a quarter of what it can
// hold. Where a value fits 8 or 16 bits, or its users look at no more, four or two of a gang's columns
// share a register instead. That is packing. Packed values come only from others, from affine ones, and
// from contiguous loads.
//
// Assumes: only ranges and the bits that users look at, which prove each width.

// Unpacked is the bits of a lane.
const Unpacked = 32

// Packing is how a value is held. The zero value is a lane of its own for each work-item.
type Packing struct {
	Elem   ir.Type // I8 or I16, of which the value is the low bits or the extension; a truth is all ones
	Signed bool
	Whole  ir.Type // the value's own
}

// IsPacked reports whether columns share a register.
func (p Packing) IsPacked() bool { return p.Elem != ir.Void }

// Ratio is the number of columns in a register.
func (p Packing) Ratio() int {
	if !p.IsPacked() {
		return 1
	}
	return Unpacked / p.Elem.Bits()
}

// packer finds widths in bits, which only ever grow.
type packer struct {
	*Analysis
	least  int
	masks  int    // the width of truth values that no comparison makes
	widths []int  // by value; for a store, of what it stores; 0 if it is not in vectors
	wanted []int  // the low bits that its users look at
	packed []bool // one of those is packed
	grew   bool
}

// Pack gives the values packings of at least so many bits, if that pays. It returns how many
// registers an average value then takes for the columns that the narrowest share, or 0.
func (a *Analysis) Pack(least int) (registers int) {
	const (
		maxRounds  = 12   // widths that still grow then creep round a long loop, and will end unpacked
		worthwhile = 0.75 // of the instructions, at most
		roundUp    = 0.75 // from a quarter of a register
	)
	n := a.NumValues()
	p := &packer{Analysis: a, least: least, masks: least, widths: make([]int, n), wanted: make([]int, n), packed: make([]bool, n), grew: true}
	for round := 0; p.grew; round++ {
		if p.grew = false; round == maxRounds {
			return 0
		}
		p.backward()
		p.forward()
	}
	before, after := p.instructions()
	if after > worthwhile*before {
		return 0
	}
	for v := range a.Values {
		if width := p.widths[v.ID]; width != 0 && width < Unpacked {
			signed := v.Type == ir.I1 || v.Type != ir.Void && !a.Ranges.Of(v).FitsUnsigned(ir.Int(width))
			a.shapes[v.ID].Packing = Packing{ir.Int(width), signed, v.Type}
		}
	}
	if a.Packs = true; p.steers() {
		a.Masks = Packing{ir.Int(p.masks), true, ir.I1}
	}
	return int(after/before*float64(Unpacked/least) + roundUp)
}

// IsNarrowRun reports whether v is a contiguous access to bytes or shorts.
func (a *Analysis) IsNarrowRun(v *ir.Value) bool {
	if !v.IsPlainAccess() {
		return false
	}
	t, p := v.AccessType(), a.Of(v.Args[0])
	return (t == ir.I8 || t == ir.I16) && p.IsAffine() && p.DX == int64(t.Size())
}

func (p *packer) raise(width *int, to int) {
	if to > *width {
		*width, p.grew = to, true
	}
}

// inVectors reports whether v is computed in vectors.
func (p *packer) inVectors(v *ir.Value) bool {
	if v.Op == ir.Store {
		return !p.Of(v.Args[0]).IsFlat() || !p.Of(v.Args[1]).IsFlat()
	}
	return !p.Of(v).IsAffine()
}

// backward finds what each value's users want of it.
func (p *packer) backward() {
	clear(p.packed)
	for _, b := range slices.Backward(p.Blocks) {
		for _, x := range b.Args {
			p.packed[x.ID] = true
		}
		for _, v := range slices.Backward(b.Values) {
			width := max(p.widths[v.ID], p.least)
			if !p.inVectors(v) {
				width = Unpacked
			}
			for _, x := range v.Args {
				p.raise(&p.wanted[x.ID], width)
				p.packed[x.ID] = p.packed[x.ID] || width < Unpacked
			}
		}
	}
}

// forward widens each value to what it needs, and unpacks it if an operand cannot be had that way.
func (p *packer) forward() {
	for v := range p.Values {
		if !p.inVectors(v) {
			continue
		}
		width := max(p.least, p.needs(v))
		lacks := func(x *ir.Value) bool {
			tooNarrow := x.Type != ir.I1 && x.Type != ir.Void && x.Type.Bits() < width
			return p.widths[x.ID] == Unpacked || tooNarrow
		}
		if lacks(v) || slices.ContainsFunc(v.Args, lacks) {
			width = Unpacked
		} else if v.Op.IsCompare() && width < Unpacked {
			p.raise(&p.masks, width)
		}
		p.raise(&p.widths[v.ID], width)
	}
}

// needs gives the least width in which v can be computed.
func (p *packer) needs(v *ir.Value) int {
	t, op := v.AccessType(), v.Op
	onlyMoves := op == ir.Phi || op == ir.Select || op.IsBitwise()
	switch {
	case !t.IsInt() || t == ir.I64:
		return Unpacked
	case (op == ir.Load || op.IsConversion()) && !p.packed[v.ID]: // it would only be unpacked again
		return Unpacked
	case p.IsNarrowRun(v):
		return t.Bits()
	case op.IsCompare():
		return p.orderedWidth(v)
	case t == ir.I1 && onlyMoves:
		return p.masks
	case t == ir.I1 || op == ir.Store:
		return Unpacked
	}
	known := p.Ranges.Of(v)
	width := min(p.wanted[v.ID], leastWidth(func(t ir.Type) bool { return known.FitsSigned(t) || known.FitsUnsigned(t) }))
	byConstant := len(v.Args) == 2 && v.Args[1].Op == ir.Const
	switch op {
	case ir.Phi, ir.Select, ir.And, ir.Or, ir.Xor, ir.Add, ir.Sub, ir.SExt, ir.ZExt, ir.Trunc: // low bits come from low bits
		return width
	case ir.Shl:
		if byConstant {
			return width
		}
	case ir.Mul: // no target multiplies bytes
		return max(width, 16)
	case ir.MinS, ir.MinU, ir.MaxS, ir.MaxU, ir.Abs:
		return max(width, p.orderedWidth(v))
	case ir.ShrU, ir.ShrS, ir.DivU, ir.RemU:
		if byConstant {
			return max(width, p.orderedWidth(v))
		}
	}
	return Unpacked
}

func leastWidth(fits func(ir.Type) bool) int {
	for t := ir.I8; t <= ir.I16; t++ {
		if fits(t) {
			return t.Bits()
		}
	}
	return Unpacked
}

// orderedWidth is the least that holds the operands of an operation that looks at all their bits.
func (a *Analysis) orderedWidth(v *ir.Value) int {
	op, from := v.Op, v.Args[0].Type
	if !from.IsInt() || from == ir.I1 {
		return Unpacked
	}
	x, y := a.Ranges.Of(v.Args[0]), a.Ranges.Of(v.Args[len(v.Args)-1])
	signsMatter := readsSigns(op) && min(x.Lo, y.Lo) < 0
	return leastWidth(func(t ir.Type) bool {
		unsigned := x.FitsUnsigned(t) && y.FitsUnsigned(t) && !signsMatter
		switch {
		case t.Bits() > from.Bits():
			return false
		case op == ir.DivU || op == ir.RemU:
			_, _, exact := ShortReciprocal(y.UHi, x.UHi)
			return t == ir.I16 && unsigned && exact
		case op == ir.ShrS && t == ir.I8: // no target shifts bytes with their sign
			return unsigned
		}
		return unsigned || a.ReadsSigned(v, t)
	})
}

func readsSigns(op ir.Op) bool {
	switch op {
	case ir.MinS, ir.MaxS, ir.LtS, ir.LeS, ir.ShrS, ir.Abs:
		return true
	}
	return false
}

// ReadsSigned reports whether v gives its value when its operands are cut to type t and read as signed.
func (a *Analysis) ReadsSigned(v *ir.Value, t ir.Type) bool {
	x, y := a.Ranges.Of(v.Args[0]), a.Ranges.Of(v.Args[len(v.Args)-1])
	fits := x.FitsSigned(t) && y.FitsSigned(t)
	switch v.Op {
	case ir.Eq, ir.Ne:
		return fits
	case ir.LtU, ir.LeU:
		return fits && min(x.Lo, y.Lo) >= 0
	}
	return fits && readsSigns(v.Op)
}

// ShortReciprocal gives m such that x*m >> (16+shift) is x/d for every x up to most, if a short holds one.
func ShortReciprocal(d, most uint64) (m uint64, shift int, exact bool) {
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
	return !slices.ContainsFunc(p.Blocks, func(b *ir.Block) bool { return p.Splits(b) && p.widths[b.Args[0].ID] == Unpacked })
}

// instructions estimates how many run for four columns, without packing and with it.
func (p *packer) instructions() (before, after float64) {
	const (
		perConversion = 3  // for each register that changes its width
		perRemask     = 16 // for each block that needs its mask in both forms
	)
	converted, steers := map[[2]int]bool{}, p.steers()
	for _, b := range p.Blocks {
		plain, packed, remasks := 0, 0, false
		convert := func(x *ir.Value, to int) {
			from, key := p.widths[x.ID], [2]int{int(x.ID), to}
			isFree := from == 0 || from == to || x.Op == ir.Load && to == 2*from // a load can extend
			if !isFree && !converted[key] {
				converted[key] = true
				packed += perConversion * max(from-to, to-from) / 8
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
			otherForm := steers == (width == Unpacked) || v.Op == ir.Store
			remasks = remasks || usesMask && otherForm
		}
		if p.Splits(b) && !steers {
			convert(b.Args[0], Unpacked)
		}
		if remasks && (p.Mixed[b.ID] || p.Divergent[b.ID]) {
			packed += perRemask
		}
		if times := p.Frequency(b); !b.Cold {
			before, after = before+times*float64(plain), after+times*float64(packed)
		}
	}
	return before, after
}
