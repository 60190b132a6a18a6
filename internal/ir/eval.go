package ir

import "math/bits"

// This file and eval_float.go define what each pure operation computes. The folder and the
// interpreter both ask them, so the two cannot disagree. A lane is held as Const holds it: its
// bits, zero-extended.

// EvalLane computes one lane of a lanewise operation. to is the type of the result and from that
// of the first operand; operands that op lacks are ignored.
func EvalLane(op Op, to, from Type, a, b, c uint64) uint64 {
	switch {
	case op <= Popcount:
		return to.Wrap(evalInt(op, to, a, b))
	case op <= RoundEven:
		return evalFloat(op, to.Elem(), a, b, c)
	case op <= FLe:
		return truth(compare(op, from.Elem(), a, b))
	case op == Select:
		if a != 0 {
			return b
		}
		return c
	case op == PtrAdd:
		return a + b
	case op.IsDot():
		return evalDot(op, a, b)
	}
	return to.Wrap(convert(op, to.Elem(), from.Elem(), a))
}

// Foldable reports whether every target gives the bits that EvalLane gives, a NaN's aside, for a
// lane whose first operand is a.
func Foldable(op Op, to, from Type, a uint64) bool {
	if op == FToS || op == FToU {
		return fitsInt(op, to, FloatOf(from, a))
	}
	return op != Rsqrt
}

// Eval computes all the lanes of v into out, from the lanes of each operand, which out must not
// overlap. It returns false if v is not a function of those alone.
func Eval(v *Value, out []uint64, args [][]uint64) bool {
	out = out[:v.Type.Lanes()]
	switch {
	case v.Op == Bitcast && len(out) != v.Args[0].Type.Lanes():
		repack(v.Type, v.Args[0].Type, out, args[0])
	case v.Op.Lanewise():
		evalLanes(v, out, args)
	case Packed <= v.Op && v.Op <= Pack:
		evalPacked(v, out, args)
	case v.Op == Any || v.Op == All || v.Op == MaskBits:
		out[0] = reduceMask(v.Op, args[0][:v.Args[0].Type.Lanes()])
	case v.Op == Const, v.Op == ConstVec, Splat <= v.Op && v.Op <= Extract, v.Op == Shuffle, v.Op == Permute:
		for i := range out {
			out[i] = chooseLane(v, i, args)
		}
	default:
		return false
	}
	return true
}

func evalLanes(v *Value, out []uint64, args [][]uint64) {
	var in [3]uint64
	for i := range out {
		for j, a := range v.Args {
			in[j] = args[j][min(i, a.Type.Lanes()-1)] // a scalar condition serves every lane
		}
		out[i] = EvalLane(v.Op, v.Type, v.Args[0].Type, in[0], in[1], in[2])
	}
}

// chooseLane is lane i of an operation that only moves lanes.
func chooseLane(v *Value, i int, args [][]uint64) uint64 {
	switch v.Op {
	case Const:
		return v.Imm
	case ConstVec:
		return v.Aux.([]uint64)[i]
	case Splat:
		return args[0][0]
	case Build:
		return args[i][0]
	case Extract:
		return args[0][v.Imm]
	case Permute:
		return args[0][args[1][i]%uint64(v.Args[0].Type.Lanes())]
	}
	lane, first := max(v.Aux.([]int)[i], 0), v.Args[0].Type.Lanes()
	if lane < first {
		return args[0][lane]
	}
	return args[1][lane-first]
}

func reduceMask(op Op, mask []uint64) uint64 {
	var set uint64
	for i, on := range mask {
		set |= on << i
	}
	switch op {
	case Any:
		return truth(set != 0)
	case All:
		return truth(set == 1<<len(mask)-1)
	}
	return set
}

// repack reads the same little-endian bits as lanes of another width.
func repack(to, from Type, out, in []uint64) {
	clear(out)
	piece := min(to.Bits(), from.Bits())
	for at := 0; at < len(out)*to.Bits(); at += piece {
		out[at/to.Bits()] |= to.Wrap(in[at/from.Bits()] >> (at % from.Bits()) << (at % to.Bits()))
	}
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// evalInt leaves the bits above the width to its caller.
func evalInt(op Op, t Type, a, b uint64) uint64 {
	width := uint64(t.Bits())
	switch op {
	case Add:
		return a + b
	case Sub:
		return a - b
	case Mul:
		return a * b
	case MulHiS, MulHiU:
		return mulHigh(op, t, a, b)
	case DivS, DivU, RemS, RemU:
		return divide(op, t, a, b)
	case And:
		return a & b
	case Or:
		return a | b
	case Xor:
		return a ^ b
	case Shl:
		return a << (b & (width - 1))
	case ShrS:
		return uint64(t.Signed(a) >> (b & (width - 1)))
	case ShrU:
		return a >> (b & (width - 1))
	case Rotl:
		return a<<(b&(width-1)) | a>>(-b&(width-1))
	case MinS:
		return uint64(min(t.Signed(a), t.Signed(b)))
	case MinU:
		return min(a, b)
	case MaxS:
		return uint64(max(t.Signed(a), t.Signed(b)))
	case MaxU:
		return max(a, b)
	case Abs:
		return uint64(max(t.Signed(a), -t.Signed(a)))
	case Clz:
		return width - uint64(bits.Len64(a))
	case Ctz:
		return min(width, uint64(bits.TrailingZeros64(a)))
	case Popcount:
		return uint64(bits.OnesCount64(a))
	}
	panic("ir: cannot evaluate " + op.String())
}

func mulHigh(op Op, t Type, a, b uint64) uint64 {
	if t.Bits() < 64 {
		if op == MulHiS {
			return uint64(t.Signed(a) * t.Signed(b) >> t.Bits())
		}
		return a * b >> t.Bits()
	}
	high, _ := bits.Mul64(a, b)
	if op == MulHiS {
		high -= a>>63*b + b>>63*a
	}
	return high
}

func divide(op Op, t Type, a, b uint64) uint64 {
	b = max(b, 1)
	switch op {
	case DivS:
		return uint64(t.Signed(a) / t.Signed(b))
	case RemS:
		return uint64(t.Signed(a) % t.Signed(b))
	case DivU:
		return a / b
	}
	return a % b
}

func compare(op Op, t Type, a, b uint64) bool {
	switch op {
	case Eq:
		return a == b
	case Ne:
		return a != b
	case LtS:
		return t.Signed(a) < t.Signed(b)
	case LeS:
		return t.Signed(a) <= t.Signed(b)
	case LtU:
		return a < b
	case LeU:
		return a <= b
	case FEq:
		return FloatOf(t, a) == FloatOf(t, b)
	case FNe:
		return FloatOf(t, a) != FloatOf(t, b)
	case FLt:
		return FloatOf(t, a) < FloatOf(t, b)
	}
	return FloatOf(t, a) <= FloatOf(t, b)
}
