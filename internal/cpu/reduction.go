package cpu

import (
	"encoding/binary"
	"math"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/clove-cl/clove/internal/compile"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
)

// Threads that count into the same memory spend their time on locks, and on passing its cache lines
// around. So a compile.Reduction is privatised: each thread updates a blank copy without a lock, and the
// copies are merged into the buffer at the end. That is atomic: other launches may be counting too.

const (
	minPrivatizedItems = 1 << 12
	copyPerItem        = 32        // bytes of all the threads' copies that a work-item's time can pay for
	maxCopyBytes       = 256 << 20 // of them all
	mergedAtOnce       = 4 << 10   // bytes
	sparseBytes        = 64        // for each entry that was touched
	spreadEntries      = 1 << 14   // so many touched are seldom contended, and the merge takes a lock for each
)

// privatize marks the reductions that are small beside the launch, which has so much memory in all.
func (k *Kernel) privatize(s *launch.Spec, args []Arg, items float64, memory uint64) {
	if k.layout != nil || k.only != nil || k.noCopies.Load() {
		return
	}
	for _, t := range k.source.Reductions {
		buffer := args[t.Param].Memory
		size := uint64(len(buffer))
		work := max(items, float64(memory-size)/4) // a few work-items may each go through a long input
		all := float64(size) * float64(k.program.threads)
		isWhole := size > 0 && (launch.Address(buffer)|size)%uint64(t.Type.Size()) == 0 // aligned entries
		pays := work >= minPrivatizedItems && all <= min(work*copyPerItem, maxCopyBytes)
		s.Args[t.Param].Privatized = s.Args[t.Param].NoAlias && args[t.Param].Whole == nil && isWhole && pays
	}
}

// copies is the reductions of a launch that are privatised.
type copies struct {
	reductions []reduction
	lock       sync.Mutex
	views      []*view
}

// reduction is also the task of merging its copies, in units of mergedAtOnce.
type reduction struct {
	compile.Reduction
	buffer  []byte
	copies  []*native.Buffer
	touched uint64 // entries, counted by the merge
}

// view is the launch as one thread sees it.
type view struct {
	thread *thread
	block  launch.Block
	words  []uint64
}

func (c *copies) start(k *Kernel, s *launch.Spec, args []Arg) {
	for _, t := range k.source.Reductions {
		if s.Args[t.Param].Privatized {
			c.reductions = append(c.reductions, reduction{Reduction: t, buffer: args[t.Param].Memory})
		}
	}
}

func (c *copies) free() {
	for _, t := range c.reductions {
		for _, own := range t.copies {
			own.Free()
		}
	}
	c.reductions, c.views = nil, nil
}

// blockFor gives a thread its block, and makes its copies when it first asks.
func (t *launchTask) blockFor(on *thread) (*launch.Block, error) {
	c := &t.copies
	if c.reductions == nil {
		return &t.block, nil
	}
	c.lock.Lock()
	if i := slices.IndexFunc(c.views, func(v *view) bool { return v.thread == on }); i >= 0 {
		defer c.lock.Unlock()
		return &c.views[i].block, nil
	}
	v := &view{on, t.block, slices.Clone(t.words)}
	v.block.Args, c.views = address(&v.words[0]), append(c.views, v)
	c.lock.Unlock()
	for i := range c.reductions {
		reduction := &c.reductions[i]
		own, err := native.Alloc(len(reduction.buffer))
		if err != nil {
			return nil, err
		}
		reduction.blank(own.Bytes())
		v.words[reduction.Param] = launch.Address(own.Bytes())
		c.lock.Lock()
		reduction.copies = append(reduction.copies, own)
		c.lock.Unlock()
	}
	return &v.block, nil
}

func (t *reduction) blank(memory []byte) {
	start := unsafe.Pointer(&memory[0])
	all := rows{dst: start, src: start, width: uintptr(len(memory)), count: 1}
	all.fill(binary.LittleEndian.AppendUint64(nil, t.Op.Identity(t.Type))[:t.Type.Size()])
}

// mergeCopies ends a launch that took so long, and gives up on copies that were little but a cost.
func (j *job) mergeCopies(d *Device, k *Kernel, launched time.Duration) error {
	for i := range j.launch.copies.reductions {
		t := &j.launch.copies.reductions[i]
		size := uint64(len(t.buffer))
		spent, err := j.do(d, t, ceilDiv(size, mergedAtOnce), time.Duration(size))
		if err != nil {
			return err
		}
		isSparse := spent > launched && size > mergedAtOnce && t.touched*sparseBytes < size
		if isSpread := 2*spent > launched && t.touched >= spreadEntries; isSparse || isSpread {
			k.noCopies.Store(true)
		}
	}
	return nil
}

func (t *reduction) run(_ *thread, first, end uint64) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true)) // the buffer may be the host's
	defer launch.CatchFault(&err)
	from, to := first*mergedAtOnce, min(end*mergedAtOnce, uint64(len(t.buffer)))
	if t.Type == ir.I32 {
		merge(t, from, to, atomic.LoadUint32, atomic.CompareAndSwapUint32)
	} else {
		merge(t, from, to, atomic.LoadUint64, atomic.CompareAndSwapUint64)
	}
	return nil
}

func merge[T uint32 | uint64](t *reduction, from, to uint64, load func(*T) T, swap func(*T, T, T) bool) {
	entries := func(memory []byte) []T {
		return unsafe.Slice((*T)(unsafe.Pointer(&memory[from])), (to-from)/uint64(t.Type.Size()))
	}
	identity, combine := T(t.Op.Identity(t.Type)), combiner[T](t.Op)
	totals, buffer, touched := entries(t.copies[0].Bytes()), entries(t.buffer), uint64(0)
	for _, own := range t.copies[1:] {
		for i, x := range entries(own.Bytes()) {
			totals[i] = combine(totals[i], x)
		}
	}
	for i, total := range totals {
		if total == identity {
			continue
		}
		touched++
		for old := load(&buffer[i]); !swap(&buffer[i], old, combine(old, total)); {
			old = load(&buffer[i])
		}
	}
	atomic.AddUint64(&t.touched, touched)
}

func combiner[T uint32 | uint64](op ir.AtomicOp) func(x, y T) T {
	sign := ^(^T(0) >> 1)
	return [...]func(x, y T) T{
		ir.AtomicAdd:  func(x, y T) T { return x + y },
		ir.AtomicAnd:  func(x, y T) T { return x & y },
		ir.AtomicOr:   func(x, y T) T { return x | y },
		ir.AtomicXor:  func(x, y T) T { return x ^ y },
		ir.AtomicMinS: func(x, y T) T { return min(x^sign, y^sign) ^ sign },
		ir.AtomicMinU: func(x, y T) T { return min(x, y) },
		ir.AtomicMaxS: func(x, y T) T { return max(x^sign, y^sign) ^ sign },
		ir.AtomicMaxU: func(x, y T) T { return max(x, y) },
		ir.AtomicFAdd: addFloats[T],
	}[op]
}

// addFloats adds the floats that have those bits.
func addFloats[T uint32 | uint64](x, y T) T {
	if unsafe.Sizeof(x) == unsafe.Sizeof(float32(0)) {
		return T(math.Float32bits(math.Float32frombits(uint32(x)) + math.Float32frombits(uint32(y))))
	}
	return T(math.Float64bits(math.Float64frombits(uint64(x)) + math.Float64frombits(uint64(y))))
}
