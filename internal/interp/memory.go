package interp

import (
	"math"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

// transfer runs one lane of a load or a store.
func (w *warp) transfer(in *instruction, active []uint8) {
	w.access = in.pos
	base, index, mask, data := w.row(in.args[0]), w.row(in.args[1]), w.row(in.args[2]), w.row(in.args[3])
	size := in.to.Size()
	for _, i := range active {
		switch address := base[i] + uint64(in.from.Signed(index[i]))*in.imm; {
		case mask[i] == 0:
		case in.op == ir.Gather:
			data[i] = load(address, size)
		default:
			w.checkWrite(in, address, uint64(size))
			store(address, size, data[i])
		}
	}
}

// checkWrite keeps a kernel within its private memory, which is on the Go heap and has no guard. A
// plain function, which has no launch, may have been given some elsewhere.
func (w *warp) checkWrite(in *instruction, address, size uint64) {
	room, offset := uint64(len(w.private)), address-launch.Address(w.private)
	if in.space == ir.Private && w.block.Dims != 0 && (offset > room || size > room-offset) {
		panic(badAddress(address))
	}
}

func at[T any](address uint64) *T {
	if address < 4096 || address != uint64(uintptr(address)) || runtime.GOARCH == "wasm" && address > math.MaxUint32 {
		panic(badAddress(address))
	}
	return (*T)(launch.Pointer(address))
}

func load(address uint64, size int) uint64 {
	switch size {
	case 1:
		return uint64(*at[uint8](address))
	case 2:
		return uint64(*at[uint16](address))
	case 4:
		return uint64(*at[uint32](address))
	}
	return *at[uint64](address)
}

func store(address uint64, size int, bits uint64) {
	switch size {
	case 1:
		*at[uint8](address) = uint8(bits)
	case 2:
		*at[uint16](address) = uint16(bits)
	case 4:
		*at[uint32](address) = uint32(bits)
	default:
		*at[uint64](address) = bits
	}
}

func bytesAt(address, size uint64) []byte {
	switch {
	case size == 0:
		return nil
	case address+size < address:
		panic(badAddress(address))
	}
	return unsafe.Slice(at[byte](address), size)
}

// update runs, for one work-item, an operation on memory that is no load or store.
func update(in *instruction, address, b, c uint64) uint64 {
	switch in.op {
	case ir.MemCopy:
		copy(bytesAt(address, in.imm), bytesAt(b, in.imm))
	case ir.MemZero:
		clear(bytesAt(address, in.imm))
	case ir.Prefetch:
	case ir.Fence:
		fence.Add(1)
	case ir.CmpXchg:
		return exchange(in.to, address, func(old uint64) (uint64, bool) { return c, old == b })
	case ir.Atomic:
		return exchange(in.to, address, func(old uint64) (uint64, bool) {
			op := ir.AtomicOp(in.imm)
			if op == ir.AtomicXchg {
				return b, true
			}
			return ir.EvalLane(op.Combines(), op.On(in.to), op.On(in.to), old, b, 0), true
		})
	default:
		panic("interp: cannot run " + in.op.String())
	}
	return 0
}

// fence is updated for the order that this gives: Go has no fence of its own.
var fence atomic.Uint32

// exchange atomically replaces a word as change says, if it says to, and returns the old one.
func exchange(t ir.Type, address uint64, change func(old uint64) (uint64, bool)) uint64 {
	var shift uint64
	if t == ir.I16 { // Go has no such atomics, so it changes within the word that holds it
		address, shift = address&^2, address&2*8
	}
	for {
		if t.Bits() <= 32 {
			p := at[uint32](address)
			word := atomic.LoadUint32(p)
			old := t.Wrap(uint64(word >> shift))
			if next, ok := change(old); !ok || atomic.CompareAndSwapUint32(p, word, word^uint32(t.Wrap(old^next))<<shift) {
				return old
			}
			continue
		}
		p := at[uint64](address)
		old := atomic.LoadUint64(p)
		if next, ok := change(old); !ok || atomic.CompareAndSwapUint64(p, old, next) {
			return old
		}
	}
}
