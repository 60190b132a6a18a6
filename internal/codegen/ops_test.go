package codegen_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

const inputBytes = 1024

func inputs(r *rand.Rand, t ir.Type, count int) [][]byte {
	all := make([][]byte, count)
	for i := range all {
		all[i] = fill(r, t, inputBytes)
	}
	return all
}

// TestOperations gives every operation operands of each kind that selection tells apart.
func TestOperations(t *testing.T) {
	eachTarget(t, func(t *testing.T, target *codegen.Target, lanes int) {
		r := rand.New(rand.NewPCG(1, 1))
		for _, s := range signatures() {
			p, from := newProgram(), s.from.Vec(lanes)
			kept := p.read(from, p.in)
			operand := func(kind int) *ir.Value {
				at := p.Offset(p.in, int64(r.IntN(100)*8))
				switch {
				case kind == 0:
					return kept
				case kind == 1:
					return randomConst(r, p.Func, from)
				case kind == 2 && lanes > 1:
					return p.Emit(ir.Splat, from, p.read(s.from, at))
				}
				return p.read(from, at)
			}
			for kinds := range 16 {
				args := []*ir.Value{operand(kinds % 4), operand(kinds / 4), operand(r.IntN(4))}
				p.write(p.apply(s, args[:s.args]...))
			}
			p.compare(t, target, fmt.Sprint(s), inputs(r, s.from, 32/lanes)...)
		}
	})
}

// TestNarrowOperands gives the operations whose code depends on their operands' ranges every range.
func TestNarrowOperands(t *testing.T) {
	eachTarget(t, func(t *testing.T, target *codegen.Target, lanes int) {
		r := rand.New(rand.NewPCG(1, 7))
		for _, elem := range integers[2:] {
			for _, op := range []ir.Op{ir.Mul, ir.DivS, ir.RemU, ir.LtU} {
				p, vec := newProgram(), elem.Vec(lanes)
				var operand func(depth int) *ir.Value
				operand = func(depth int) *ir.Value {
					at, width := p.Offset(p.in, int64(r.IntN(100)*8)), pickOne(r, []int{7, 8, 14, 15, 16, 17, 31, 32})
					switch narrow := pickOne(r, integers[:3]); {
					case depth > 0 && r.IntN(3) == 0:
						return p.Binary(pickOne(r, []ir.Op{ir.Add, ir.Mul, ir.Or}), operand(depth-1), operand(depth-1))
					case r.IntN(4) == 0:
						return p.Int(vec, int64(1-2*r.IntN(2))<<width-int64(r.IntN(2)))
					case narrow != elem && r.IntN(2) == 0:
						return p.Emit(ir.SExt+ir.Op(r.IntN(2)), vec, p.read(vec.Of(narrow), at))
					}
					return p.BinaryInt(ir.And, p.read(vec, at), 1<<width-1)
				}
				for range 150 {
					p.write(p.Binary(op, operand(1), operand(1)))
				}
				p.compare(t, target, fmt.Sprint(op, vec), inputs(r, pickOne(r, integers), 4)...)
			}
		}
	})
}

// TestCrowd has more values alive than the allocator follows from block to block.
func TestCrowd(t *testing.T) {
	eachTarget(t, func(t *testing.T, target *codegen.Target, lanes int) {
		g := newGenerator(lanes, lanes)
		g.vars, g.written, g.calls = map[ir.Type][]ir.Var{}, scratchBytes, 0
		for range 300 {
			g.declare(g.read(pickOne(g.r, g.types), g.pointer(g.in)))
		}
		for range 20 {
			g.loop(6, 1)
		}
		for _, x := range g.all {
			g.write(g.Get(x))
		}
		g.compare(t, target, "crowd", fill(g.r, ir.I8, inputBytes))
	})
}

// ulpsFromRsqrt is the error of y as 1/√x, both of type t.
func ulpsFromRsqrt(t ir.Type, x, y float64) float64 {
	want := 1 / math.Sqrt(x)
	if !(x > 0) || math.IsInf(x, 1) || math.IsNaN(y) {
		if y == want || math.IsNaN(y) && math.IsNaN(want) {
			return 0
		}
		return math.Inf(1)
	}
	exact := new(big.Float).SetPrec(128).Sqrt(big.NewFloat(x))
	exact.Quo(big.NewFloat(1), exact)
	off, _ := exact.Sub(exact, big.NewFloat(y)).Float64()
	_, exponent := math.Frexp(want)
	return math.Ldexp(math.Abs(off), map[ir.Type]int{ir.F32: 24, ir.F64: 53}[t]-exponent)
}

func TestRsqrt(t *testing.T) {
	eachTarget(t, func(t *testing.T, target *codegen.Target, lanes int) {
		for _, elem := range floats {
			p, vec := newProgram(), elem.Vec(lanes)
			p.write(p.Emit(ir.Rsqrt, vec, p.read(vec, p.in)))
			p.Block.ReturnWith()
			code, buffer, r := load(t, target, p.module), guarded(t, 384), rand.New(rand.NewPCG(1, 2))
			data := buffer.Bytes()
			at := func(offset int) float64 {
				return ir.FloatOf(elem, elem.Wrap(binary.LittleEndian.Uint64(data[offset:])))
			}
			for range 4000 / lanes {
				copy(data, fill(r, elem, 128))
				code.call(address(data), address(data[128:]), 0)
				for i := 0; i < vec.Size(); i += elem.Size() {
					if x, y := at(i), at(128+i); ulpsFromRsqrt(elem, x, y) > 2 {
						t.Fatalf("rsqrt(%g) = %g as %v", x, y, elem)
					}
				}
			}
			code.free()
			buffer.Free()
		}
	})
}

// shufflePatterns has the regular patterns, which have instructions of their own, and random ones.
func shufflePatterns(r *rand.Rand, n int) (all [][]int) {
	add := func(f func(i int) int) {
		pick := make([]int, n)
		for i := range pick {
			pick[i] = f(i) % (2 * n)
		}
		holes := slices.Clone(pick)
		holes[r.IntN(n)], holes[r.IntN(n)] = -1, -1
		all = append(all, pick, holes)
	}
	for k := range 2 * n {
		add(func(i int) int { return i + k })
		add(func(i int) int { return (i + k) % n })
		add(func(i int) int { return i ^ k })
		add(func(i int) int { return i*(k%4) + k/4 })
		add(func(i int) int { return i + r.IntN(2)*n })
		add(func(i int) int { return i/2 + i%2*n + k })
		add(func(i int) int { return i&^3 + (k+i)%4 + i/2%2*n })
		add(func(i int) int { return i&^3 + k%2*2 + i/2%2 + i%2*n })
		add(func(i int) int { return (i/4*k+k)*4 + i%4 })
		add(func(int) int { return r.IntN(2 * n) })
	}
	return all
}

func TestLanes(t *testing.T) {
	eachTarget(t, func(t *testing.T, target *codegen.Target, lanes int) {
		if lanes == 1 {
			return
		}
		r := rand.New(rand.NewPCG(1, 3))
		for _, elem := range elements {
			p, vec := newProgram(), elem.Vec(lanes)
			next := func(t ir.Type) *ir.Value { return p.read(t, p.Offset(p.in, int64(r.IntN(100)*8))) }
			a, b := next(vec), next(vec)
			scalars := make([]*ir.Value, lanes)
			for i := range lanes {
				p.write(p.EmitImm(ir.Extract, elem, uint64(i), a))
				p.write(p.EmitImm(ir.Extract, elem, uint64(i), next(vec)))
				p.write(p.EmitImm(ir.Extract, elem, uint64(i), randomConst(r, p.Func, vec)))
			}
			for i := range scalars {
				scalars[i] = next(elem)
			}
			p.write(p.Emit(ir.Build, vec, scalars...))
			for i := range scalars {
				scalars[i] = []*ir.Value{scalars[0], next(elem), randomConst(r, p.Func, elem)}[r.IntN(3)]
			}
			p.write(p.Emit(ir.Build, vec, scalars...))
			for _, whole := range elements {
				if whole.Size() == vec.Size() && elem != ir.I1 {
					p.write(p.Emit(ir.Bitcast, whole, a))
					p.write(p.Emit(ir.Bitcast, whole, randomConst(r, p.Func, vec)))
					p.write(p.Emit(ir.Bitcast, vec, next(whole)))
				}
			}
			if elem != ir.I1 {
				p.write(p.Emit(ir.Permute, vec, a, next(vec.Of(ir.I32))))
				for _, op := range []ir.Op{ir.Eq, ir.Ne} {
					index := next(vec.Of(ir.I32))
					cond := p.BinaryInt(op, p.BinaryInt(ir.And, index, int64(lanes)), 0)
					p.write(p.Select(cond, p.Emit(ir.Permute, vec, next(vec), index), p.Emit(ir.Permute, vec, b, index)))
				}
				for _, pick := range shufflePatterns(r, lanes) {
					p.write(p.shuffle(a, b, pick))
				}
			}
			p.compare(t, target, vec.String(), inputs(r, elem, 2)...)
		}
	})
}

// shuffle emits a shuffle, and clears the lanes that may be anything.
func (p *program) shuffle(a, b *ir.Value, pick []int) *ir.Value {
	v := p.Emit(ir.Shuffle, a.Type, a, b)
	if v.Aux = pick; !slices.Contains(pick, -1) {
		return v
	}
	defined := make([]uint64, len(pick))
	for i, from := range pick {
		defined[i] = uint64(min(from+1, 1))
	}
	return p.Select(p.ConstVec(a.Type.Of(ir.I1), defined), v, p.Int(a.Type, 0))
}

func (p *program) access(op ir.Op, t ir.Type, scale int, args ...*ir.Value) *ir.Value {
	v := p.EmitImm(op, t, uint64(scale), args...)
	v.Space = ir.Global
	v.Align = uint16(v.AccessType().Elem().Size())
	if scale > 0 {
		v.Align = min(v.Align, uint16(scale))
	}
	return v
}

func TestPieces(t *testing.T) {
	eachTarget(t, func(t *testing.T, target *codegen.Target, lanes int) {
		r := rand.New(rand.NewPCG(1, 6))
		for _, elem := range []ir.Type{ir.I32, ir.F32, ir.I64, ir.F64} {
			for n := 2; n <= lanes; n *= 2 {
				p, vec := newProgram(), elem.Vec(lanes)
				pointers := func(base *ir.Value) (all []*ir.Value) {
					for range n {
						index := p.BinaryInt(ir.And, p.read(ir.I64, p.Offset(p.in, int64(8*r.IntN(100)))), 31)
						all = append(all, p.Offset(p.Emit(ir.PtrAdd, ir.Ptr, base, p.BinaryInt(ir.Shl, index, 2)), int64(r.IntN(64))))
					}
					return all
				}
				x := p.access(ir.LoadPieces, vec, 0, pointers(p.in)...)
				p.access(ir.StorePieces, ir.Void, 0, append(pointers(p.out), x)...)
				p.access(ir.StorePieces, ir.Void, 0, append(pointers(p.Offset(p.out, 256)), randomConst(r, p.Func, vec))...)
				p.written = 512
				p.write(x)
				p.compare(t, target, fmt.Sprint(vec, n), inputs(r, ir.I8, 4)...)
			}
		}
	})
}

// TestInactiveLanes has accesses end at a guard page, with the lanes beyond it off.
func TestInactiveLanes(t *testing.T) {
	eachTarget(t, func(t *testing.T, target *codegen.Target, lanes int) {
		if lanes == 1 {
			return
		}
		r := rand.New(rand.NewPCG(1, 4))
		steps := make([]uint64, lanes)
		for i := range steps {
			steps[i] = uint64(i)
		}
		for _, elem := range elements[1:] {
			for on := 0; on <= lanes; on++ {
				for _, indexType := range []ir.Type{ir.Void, ir.I32, ir.I64} {
					p, vec, size := newProgram(), elem.Vec(lanes), elem.Size()
					limit := p.Emit(ir.Splat, vec.Of(ir.I32), p.BinaryInt(ir.Add, p.Emit(ir.Trunc, ir.I32, p.n), int64(on-3)))
					mask := p.Binary(ir.LtS, p.ConstVec(limit.Type, steps), limit)
					from, to := p.Offset(p.in, int64(inputBytes-on*size)), p.Offset(p.out, int64(256-on*size))
					if indexType == ir.Void {
						p.access(ir.Store, ir.Void, 0, to, p.access(ir.Load, vec, 0, from, mask), mask)
					} else {
						index := p.BinaryInt(ir.Sub, p.ConstVec(vec.Of(indexType), steps), 9)
						from, to = p.Offset(from, int64(9*size)), p.Offset(to, int64(9*size))
						p.access(ir.Scatter, ir.Void, size, to, index, p.access(ir.Gather, vec, size, from, index, mask), mask)
					}
					p.written = 256
					p.compare(t, target, fmt.Sprint(vec, on, indexType), fill(r, ir.I8, inputBytes))
				}
			}
		}
	})
}

func TestAtomics(t *testing.T) {
	eachTarget(t, func(t *testing.T, target *codegen.Target, lanes int) {
		r := rand.New(rand.NewPCG(1, uint64(lanes)))
		for _, elem := range integers[2:] {
			for _, space := range []ir.Space{ir.Global, ir.Local} {
				p := newProgram()
				for op := ir.AtomicAdd; op <= ir.AtomicXchg+1; op++ {
					cell := p.Offset(p.out, p.written)
					next := func() *ir.Value {
						x := p.read(elem, p.Offset(p.in, int64(r.IntN(4)*8)))
						if op == ir.AtomicFAdd { // no NaN, whose payload is the target's
							return p.Binary(ir.And, x, p.Const(elem, ^(elem.SignBit()>>1)&elem.AllOnes()))
						}
						return x
					}
					p.write(next())
					p.Emit(ir.Fence, ir.Void)
					var v *ir.Value
					if op > ir.AtomicXchg {
						v = p.access(ir.CmpXchg, elem, 0, cell, next(), next())
					} else {
						v = p.access(ir.Atomic, elem, int(op), cell, next())
					}
					v.Space, v.Align = space, uint16(elem.Size())
					p.write(v)
				}
				p.compare(t, target, elem.String(), inputs(r, elem, 8)...)
			}
		}
	})
}

func TestTrapsAndPositions(t *testing.T) {
	eachTarget(t, func(t *testing.T, target *codegen.Target, lanes int) {
		p := newProgram()
		p.At = 7
		p.EmitImm(ir.Trap, ir.Void, uint64(ir.TrapBarrier), p.BinaryInt(ir.Eq, p.n, 1))
		p.At = 9
		x := p.read(ir.I32.Vec(lanes), p.in)
		p.At = 11
		p.write(p.BinaryInt(ir.Mul, x, 5))
		p.Block.ReturnWith()
		code := load(t, target, p.module)
		defer code.free()
		fault := code.call(0, 0, 1)
		offset := int(fault.PC - code.code.Addr())
		if why, ok := code.TrapAt(offset); !ok || why != ir.TrapBarrier || code.PosAt(offset) != 7 {
			t.Errorf("the trap is %v, %v at position %d", why, ok, code.PosAt(offset))
		}
		if target.Polls {
			return // nothing catches a bad address
		}
		fault = code.call(0, 0, 0)
		offset = int(fault.PC - code.code.Addr())
		if _, ok := code.TrapAt(offset); ok || fault.Kind != launch.BadAddress || code.PosAt(offset) != 9 {
			t.Errorf("the fault is %v at position %d", fault.Kind, code.PosAt(offset))
		}
	})
}

func TestPackedOperations(t *testing.T) {
	eachTarget(t, func(t *testing.T, target *codegen.Target, lanes int) {
		if lanes == 1 {
			t.Skip("only vectors are packed")
		}
		r, words := rand.New(rand.NewPCG(1, 9)), ir.I32.Vec(lanes)
		for _, elem := range []ir.Type{ir.I8, ir.I16} {
			p := newProgram()
			kept := p.Not(p.read(words, p.in))
			operand := func() *ir.Value {
				return pickOne(r, []*ir.Value{kept, randomConst(r, p.Func, words), p.read(words, p.Offset(p.in, int64(r.IntN(900))))})
			}
			emit := func(op ir.Op, how ir.PackedOp, args ...*ir.Value) {
				how.Elem = elem
				p.write(p.EmitImm(op, words, how.Imm(), args...))
			}
			for i := range 16 {
				for _, op := range []ir.Op{ir.Add, ir.Sub, ir.MinS, ir.MinU, ir.MaxS, ir.MaxU, ir.Abs, ir.Eq, ir.LtS} {
					emit(ir.Packed, ir.PackedOp{Op: op}, operand(), operand())
				}
				emit(ir.Unpack, ir.PackedOp{Op: ir.SExt + ir.Op(i%2), Half: i / 2 % 2}, operand())
				if elem == ir.I8 {
					emit(ir.Packed, ir.PackedOp{Op: ir.Permute}, operand(), p.Binary(ir.And, operand(), p.Const(words, 0x8f8f8f8f)))
				}
				if emit(ir.Pack, ir.PackedOp{}, operand(), operand()); elem == ir.I16 {
					emit(ir.Packed, ir.PackedOp{Op: pickOne(r, []ir.Op{ir.Mul, ir.MulHiU})}, operand(), operand())
					emit(ir.Packed, ir.PackedOp{Op: ir.Shl + ir.Op(i%3)}, operand(), p.Int(words, int64(i)))
				}
			}
			p.compare(t, target, fmt.Sprint("packed ", elem), inputs(r, elem, 8)...)
		}
	})
}
