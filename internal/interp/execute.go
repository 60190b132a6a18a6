package interp

import (
	"math"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

// execute runs one instruction for the active work-items.
func (w *warp) execute(in *instruction, active []uint8) *launch.Fault {
	dst, a, b := w.row(in.dst), w.row(in.args[0]), w.row(in.args[1])
	switch op := in.op; {
	case in.whole != nil:
		w.executeWhole(in, active)
	case shortcut(in, active, dst, a, b):
	case op.Lanewise():
		c := w.row(in.args[2])
		for _, i := range active {
			dst[i] = ir.EvalLane(op, in.to, in.from, a[i], b[i], c[i])
		}
	case op == ir.Gather || op == ir.Scatter:
		w.transfer(in, active)
	case op == ir.Trap:
		if w.ballot(in.args[0], active) != 0 {
			return &launch.Fault{Kind: launch.TrapKind(ir.TrapCode(in.imm)), Pos: in.pos}
		}
	case op == ir.Ballot:
		mask := w.ballot(in.args[0], active)
		for _, i := range active {
			dst[i] = uint64(mask)
		}
	default:
		for _, i := range active {
			dst[i] = w.executeItem(in, i, a[i], b[i])
		}
	}
	return nil
}

// shortcut runs the commonest operations without a call for each work-item.
func shortcut(in *instruction, active []uint8, dst, a, b []uint64) bool {
	switch op, width := in.op, in.to.Wrap(math.MaxUint64); {
	case op == ir.Copy, op == ir.ZExt, op == ir.Bitcast, op == ir.Some:
		each(active, func(i uint8) { dst[i] = a[i] })
	case op == ir.Add || op == ir.PtrAdd:
		each(active, func(i uint8) { dst[i] = (a[i] + b[i]) & width })
	case op == ir.Mul:
		each(active, func(i uint8) { dst[i] = a[i] * b[i] & width })
	case op == ir.FAdd && in.to == ir.F32:
		each(active, func(i uint8) { dst[i] = uint64(math.Float32bits(single(a[i]) + single(b[i]))) })
	case op == ir.FMul && in.to == ir.F32:
		each(active, func(i uint8) { dst[i] = uint64(math.Float32bits(single(a[i]) * single(b[i]))) })
	default:
		return false
	}
	return true
}

func each(active []uint8, do func(uint8)) {
	for _, i := range active {
		do(i)
	}
}

func single(lane uint64) float32 { return math.Float32frombits(uint32(lane)) }

// executeWhole runs an operation that mixes lanes.
func (w *warp) executeWhole(in *instruction, active []uint8) {
	const maxLanes = 64
	var out, first, second [maxLanes]uint64
	args := [][]uint64{first[:], second[:]}
	for _, i := range active {
		for j, a := range in.whole.Args {
			for lane := range a.Type.Lanes() {
				args[j][lane] = w.row(in.args[j] + register(lane))[i]
			}
		}
		ir.Eval(in.whole, out[:], args)
		for lane := range in.whole.Type.Lanes() {
			w.row(in.dst + register(lane))[i] = out[lane]
		}
	}
}

func (w *warp) executeItem(in *instruction, i uint8, a, b uint64) uint64 {
	switch op := in.op; {
	case op.IsQuery():
		return query(&w.block, op, in.imm, w.items[i][in.imm])
	case op == ir.SubGroupWidth:
		return uint64(w.subGroup)
	case op == ir.ReadLane:
		return w.row(in.args[0])[b%uint64(w.width)]
	case op == ir.InSpace && w.spaceOf(a) == in.space:
		return 1
	case op == ir.InSpace:
		return 0
	}
	w.access = in.pos
	if op := in.op; op == ir.MemCopy || op == ir.MemZero {
		w.checkWrite(in, a, in.imm)
	}
	return update(in, a, b, w.row(in.args[2])[i])
}

func (w *warp) spaceOf(address uint64) ir.Space {
	switch {
	case address-launch.Address(w.private) < uint64(len(w.private)):
		return ir.Private
	case address-launch.Address(w.scratch) < uint64(len(w.scratch)):
		return ir.Local
	}
	return ir.Global
}

// query answers for dimension d, in which the work-item is at id.
func query(b *launch.Block, op ir.Op, d, id uint64) uint64 {
	switch op {
	case ir.GlobalID:
		return b.Offset[d] + id
	case ir.LocalID:
		return id % b.Local[d]
	case ir.GroupID:
		return id / b.Local[d]
	case ir.GlobalSize:
		return b.Global[d]
	case ir.LocalSize:
		return min(b.Local[d], b.Global[d]-(id-id%b.Local[d]))
	case ir.EnqueuedLocalSize:
		return b.Local[d]
	case ir.NumGroups:
		return b.Groups[d]
	case ir.GlobalOffset:
		return b.Offset[d]
	case ir.WorkDim:
		return b.Dims
	}
	return b.Print
}
