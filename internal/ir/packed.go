package ir

// A vector of I32 may be read as four times as many bytes, or twice as many shorts: its elements, in
// the order in which memory would hold them. Logic, loads, stores and phis need no operations of their own.

// PackedOp is the Imm of a Packed, an Unpack or a Pack.
type PackedOp struct {
	// Op, for Packed, is one of Add, Sub, MinS to MaxU, Abs, Eq and LtS, the last two of which give all
	// ones for true. Shorts also have Mul, MulHiU, and Shl, ShrS and ShrU by a Const. For Unpack it is
	// SExt or ZExt. Bytes also have Permute: each of y picks one of the 16 that x has in the same place,
	// or is NoByte.
	Op   Op
	Elem Type // I8 or I16; of Unpack's operand, and of Pack's result
	Half int  // that Unpack takes
}

// NoByte is the index that gives a zero.
const NoByte = 128

// Imm encodes p.
func (p PackedOp) Imm() uint64 { return uint64(p.Op) | uint64(p.Elem)<<8 | uint64(p.Half)<<16 }

// PackedOp decodes v's Imm.
func (v *Value) PackedOp() PackedOp {
	return PackedOp{Op(v.Imm), Type(uint8(v.Imm >> 8)), int(v.Imm >> 16)}
}

// DotExtensions gives how a dot product extends the bytes of each operand.
func (op Op) DotExtensions() [2]Op {
	return [...][2]Op{{SExt, SExt}, {ZExt, ZExt}, {ZExt, SExt}}[op-DotS]
}

func evalDot(op Op, a, b uint64) (sum uint64) {
	extend := op.DotExtensions()
	for at := 0; at < 32; at += 8 {
		sum += convert(extend[0], I32, I8, I8.Wrap(a>>at)) * convert(extend[1], I32, I8, I8.Wrap(b>>at))
	}
	return I32.Wrap(sum)
}

func evalPacked(v *Value, out []uint64, args [][]uint64) {
	p := v.PackedOp()
	narrow, double, to := p.Elem, p.Elem+1, p.Elem
	if v.Op == Unpack {
		to = double
	}
	element := func(arg int, t Type, i int) uint64 {
		return t.Wrap(args[arg][i*t.Bits()/32] >> (i * t.Bits() % 32))
	}
	clear(out)
	for i, count := 0, len(out)*32/to.Bits(); i < count; i++ {
		var x uint64
		switch {
		case v.Op == Unpack:
			x = EvalLane(p.Op, to, narrow, element(0, narrow, p.Half*count+i), 0, 0)
		case v.Op == Pack:
			x = uint64(min(max(double.Signed(element(2*i/count, double, i%(count/2))), 0), 1<<to.Bits()-1))
		case p.Op == Permute:
			if at := int(element(1, I8, i)); at < NoByte {
				x = element(0, I8, i&^15+at%16)
			}
		case p.Op.IsCompare():
			x = -EvalLane(p.Op, I1, to, element(0, to, i), element(1, to, i), 0)
		case p.Op >= Shl && p.Op <= ShrU:
			x = EvalLane(p.Op, to, to, element(0, to, i), args[1][0], 0)
		default:
			x = EvalLane(p.Op, to, to, element(0, to, i), element(1, to, i), 0)
		}
		out[i*to.Bits()/32] |= to.Wrap(x) << (i * to.Bits() % 32)
	}
}
