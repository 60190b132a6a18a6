// Package vector writes operations on machine vectors, for both vectorisers.
package vector

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/ir"
)

// Builder writes vectors of so many lanes. With one lane, a vector is the value itself.
type Builder struct {
	*ir.Builder
	Lanes  int
	splats map[*ir.Value]*ir.Value
}

// NewBuilder writes at b's place, and moves b along.
func NewBuilder(b *ir.Builder, lanes int) Builder {
	return Builder{b, lanes, map[*ir.Value]*ir.Value{}}
}

// Vec is the type of a vector of t. Addresses in lanes are integers.
func (b Builder) Vec(t ir.Type) ir.Type {
	if b.Lanes == 1 {
		return t
	}
	if t == ir.Ptr {
		t = ir.I64
	}
	return t.Vec(b.Lanes)
}

// Ramp is the constant whose lanes step from first.
func (b Builder) Ramp(t ir.Type, first, step int64) *ir.Value {
	lanes := make([]uint64, t.Lanes())
	for i := range lanes {
		lanes[i] = uint64(first + int64(i)*step)
	}
	return b.ConstVec(t, lanes)
}

// Splat puts a scalar in every lane. It does so where that is defined, for all its uses to share.
func (b Builder) Splat(v *ir.Value) *ir.Value {
	t := b.Vec(v.Type)
	switch {
	case v.Op == ir.Const:
		return b.Const(t, v.Imm)
	case v.Op == ir.Undef:
		return b.Undef(t)
	case b.splats[v] != nil:
		return b.splats[v]
	}
	at := ir.Builder{Func: b.Func, Block: v.Block, At: v.Pos}
	if v.Block == nil {
		at.Block = b.Entry()
	}
	b.splats[v] = at.Emit(ir.Splat, t, at.As(t.Elem(), v))
	return b.splats[v]
}

// FirstLane gives lane 0 as the type that the vector stands for.
func (b Builder) FirstLane(t ir.Type, v *ir.Value) *ir.Value {
	return b.As(t, b.Emit(ir.Extract, v.Type.Elem(), v))
}

// Shuffle gives each lane the one that from names, of x's and then y's.
func (b Builder) Shuffle(x, y *ir.Value, from func(lane int) int) *ir.Value {
	lanes := make([]int, b.Lanes)
	for i := range lanes {
		lanes[i] = from(i)
	}
	v := b.Emit(ir.Shuffle, x.Type, x, y)
	v.Aux = lanes
	return v
}

// Rearrange is Shuffle for one vector, which may be a mask.
func (b Builder) Rearrange(v *ir.Value, from func(lane int) int) *ir.Value {
	if v.Type.Elem() != ir.I1 {
		return b.Shuffle(v, v, from)
	}
	return b.BinaryInt(ir.Ne, b.Rearrange(b.Emit(ir.SExt, v.Type.Of(ir.I32), v), from), 0)
}

// Reduce combines a vector's lanes.
func (b Builder) Reduce(op ir.Op, v *ir.Value) *ir.Value {
	for half := b.Lanes / 2; half > 0; half /= 2 {
		v = b.Binary(op, v, b.Rearrange(v, func(lane int) int { return lane ^ half }))
	}
	return b.FirstLane(v.Type.Elem(), v)
}

// PrefixSum adds to each lane all those before it.
func (b Builder) PrefixSum(v *ir.Value) *ir.Value {
	// Each block's upper half takes the total of its lower half, so only the last steps cross 16 bytes.
	for half := 1; half < b.Lanes; half *= 2 {
		totals := b.Rearrange(v, func(lane int) int { return lane&^(2*half-1) + half - 1 })
		isUpper := make([]uint64, b.Lanes)
		for lane := range isUpper {
			isUpper[lane] = -uint64(lane / half % 2)
		}
		v = b.Binary(ir.Add, v, b.Binary(ir.And, totals, b.ConstVec(v.Type, isUpper)))
	}
	return v
}

// Access is a load of type t, or a store if there is a value, with the space and flags of another. The
// mask may be nil.
func (b Builder) Access(like *ir.Value, t ir.Type, p, value, mask *ir.Value) *ir.Value {
	args := append(make([]*ir.Value, 0, 3), p)
	if value != nil {
		args, t = append(args, value), ir.Void
	}
	if mask != nil {
		args = append(args, mask)
	}
	return b.EmitLike(like, t, args...)
}

// LanesOn lists the lanes whose bits are set, the lowest first, as a Permute takes them.
func (b Builder) LanesOn(set *ir.Value) *ir.Value {
	// Each lane looks up its entry for one group of four, in a table that fits a word.
	const group, entryBits = 4, 2
	t := b.Vec(ir.I32)
	table := b.eachLane(func(lane int) (entries int) {
		for on := range uint(1 << group) {
			left := on
			for range lane % group {
				left &= left - 1
			}
			entries |= bits.TrailingZeros(left) % group << (entryBits * on)
		}
		return entries
	})
	starts := b.eachLane(func(lane int) int { return lane - lane%group })
	at := b.BinaryInt(ir.And, b.Binary(ir.ShrU, b.Splat(b.BinaryInt(ir.Mul, set, entryBits)), starts), (1<<group-1)*entryBits)
	list := b.Binary(ir.Or, b.BinaryInt(ir.And, b.Binary(ir.ShrU, table, at), group-1), starts)

	// Neighbouring lists then close up, two at a time.
	for half := group; half < b.Lanes; half *= 2 {
		var gap *ir.Value // between the two that a lane belongs to
		for first := 0; first < b.Lanes; first += 2 * half {
			own := b.Splat(b.Emit(ir.Popcount, ir.I32, b.BinaryInt(ir.And, b.Not(set), (1<<half-1)<<first)))
			if gap != nil {
				own = b.Select(b.BinaryInt(ir.LtS, b.Ramp(t, 0, 1), int64(first)), gap, own)
			}
			gap = own
		}
		toMiddle := b.eachLane(func(lane int) int { return half - 1 - lane%(2*half) })
		skipped := b.Select(b.Binary(ir.LtS, toMiddle, gap), gap, b.Int(t, 0))
		list = b.Emit(ir.Permute, t, list, b.Binary(ir.Add, b.Ramp(t, 0, 1), skipped))
	}
	return list
}

// eachLane is the constant that has those words.
func (b Builder) eachLane(word func(lane int) int) *ir.Value {
	lanes := make([]uint64, b.Lanes)
	for i := range lanes {
		lanes[i] = uint64(uint32(word(i)))
	}
	return b.ConstVec(b.Vec(ir.I32), lanes)
}
