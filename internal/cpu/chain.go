package cpu

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/floatmode"
	"github.com/clove-cl/clove/internal/launch"
)

// Fusion. Launches over one range, in which a work-item needs only what the same work-item of the
// earlier ones wrote, may run a tile at a time: each tile goes through every launch's own variant while
// its data is in the cache, and the threads meet once for the whole chain.
//
// Assumes: no launch can fail or last, so none has to be undone (analysis.Straight, a variant without
// tests or traps, and the caller's word that the memory is the device's own); work-items touch only their
// arguments' memory (the proofs of bounds); and each byte that is written belongs to one work-item
// throughout (the footprints, at the launch's own addresses).

// MaxChain is the most launches that are fused. Each is a pass over memory that nothing can cancel.
const MaxChain = 16

const (
	minFusedItems = 1 << 14             // a smaller launch takes about as long as planning to fuse it
	minLongItems  = 1 << 22             // beside which planning costs nothing
	maxRest       = 255                 // launches between two attempts are half of this
	tileBytes     = 512 << 10           // of all the chain's arrays: half a second-level cache, since short streams prefetch badly
	minTileItems  = 1 << 10             // that repay a call of each variant
	maxByteTime   = 2 * time.Nanosecond // on one thread; memory is several times faster
	maxFootprints = 64                  // of a launch, since all pairs are compared
)

// Chain is launches that run as one. It is also their task, whose units are tiles.
type Chain struct {
	device     *Device
	links      []*link
	accesses   []access // each once
	grid       grid
	tile       uint64 // in cells
	cutForTime bool
}

// link is one launch of a chain.
type link struct {
	kernel     *Kernel
	launch     *Launch
	task       *launchTask
	footprints []analysis.Footprint
	spent      atomic.Int64
}

var linkTasks = sync.Pool{New: func() any { return new(launchTask) }}

// MayFuse is a quick test that every launch of a chain passes. Info must have succeeded.
func (k *Kernel) MayFuse(l *Launch) bool {
	items, most := l.items(), 0.0
	if items < minFusedItems || k.straight == nil {
		return false
	}
	for i := range l.Args {
		a := &l.Args[i]
		if a.Kind == Pointer || a.Kind == Image {
			return false
		}
		most = max(most, float64(len(a.Memory)))
	}
	const maxPadding = 2 // work-items for each byte, so that the memory's size bounds the time
	isProved := k.program.checks != 0 && k.layout == nil
	return isProved && !k.isHuge() && !k.info.NeedsGroups && items <= most*maxPadding
}

// MayLead is MayFuse for a chain's first launch. A short one is left alone for a while after it has
// led nowhere, since the planning would take a good part of its time.
func (k *Kernel) MayLead(l *Launch) bool {
	if k.rest.Load() > 0 && l.items() < minLongItems {
		k.rest.Add(-1)
		return false
	}
	return k.MayFuse(l)
}

// Led notes whether k's launch, as the first of a chain, could take any others along.
func (k *Kernel) Led(others bool) {
	if others {
		k.lastRest.Store(0)
		return
	}
	k.lastRest.Store(min(2*k.lastRest.Load()+1, maxRest))
	k.rest.Store(k.lastRest.Load() / 2)
}

func (l *Launch) items() float64 {
	items := 1.0
	for _, size := range l.Global[:l.Dims] {
		items *= float64(size)
	}
	return items
}

// NewChain returns an empty chain. Free must follow.
func (d *Device) NewChain() *Chain { return &Chain{device: d} }

// Len is the number of launches.
func (c *Chain) Len() int { return len(c.links) }

// Add appends a launch that MayFuse, unless the order of its work-items among the others' could matter.
// Its buffers must be memory from Alloc.
func (c *Chain) Add(k *Kernel, l *Launch) bool {
	next := &link{kernel: k, launch: l, task: linkTasks.Get().(*launchTask)}
	t := next.task
	t.setRange(c.device, k, l)
	c.links = append(c.links, next)
	if t.block.Global != c.links[0].task.block.Global || !next.findFootprints() || !c.admit(next) {
		c.Cut(len(c.links) - 1)
		return false
	}
	return true
}

// Cut keeps the first n launches.
func (c *Chain) Cut(n int) {
	for _, k := range c.links[n:] {
		k.task.forget()
		linkTasks.Put(k.task)
	}
	c.links = c.links[:n]
}

// Free ends the use of c.
func (c *Chain) Free() { c.Cut(0) }

// Compile finds the variants, and cuts the chain before the first that could fail, or that
// memory does not hold up: that one has more to gain from the autotuner.
func (c *Chain) Compile() {
	if !floatmode.IsDefault() {
		defer floatmode.Reset().Restore()
	}
	for i, k := range c.links {
		t := k.task
		t.owner = k.launch.Owner
		t.setArgs(k.kernel, k.launch.Args)
		t.describe(k.kernel, k.launch)
		heldBack := t.spec.PastCaches && slices.ContainsFunc(c.links[i+1:], k.feeds)
		t.spec.PastCaches = t.spec.PastCaches && !heldBack
		t.checks.Box = launch.Slice{End: t.block.Global}
		var err error
		if t.variant, err = k.kernel.variantFor(&t.spec, k.launch.Args, &t.checks.Launch); err != nil {
			c.Cut(i) // it will fail again, in its own turn
			return
		}
		if t.code = t.variant.best.Load(); heldBack {
			t.variant.inChains.Store(true)
		}
		mayFail := t.variant.layout.Tests != nil || len(t.code.routine.(*compiled).object.Traps) > 0
		if mayFail || k.isSlow() {
			c.cutForTime = !mayFail
			c.Cut(i)
			return
		}
		t.layOut(t.code.Plan, k.launch.Args, t.checks.Box)
	}
}

func (k *link) isSlow() bool {
	return k.task.variant.cost.of(1) > maxByteTime*time.Duration(k.kernel.straight.ItemBytes)
}

// WasCutForTime reports whether Compile left out a launch only because it has been slow.
func (c *Chain) WasCutForTime() bool { return c.cutForTime }

// IsCurrent reports whether a chain that has run may as well run again, as be compiled anew.
func (c *Chain) IsCurrent() bool {
	return !slices.ContainsFunc(c.links, func(k *link) bool { return k.isSlow() || k.task.variant.best.Load() != k.task.code })
}

// Run runs a compiled chain to its end. The error wraps ErrNoMemory.
func (c *Chain) Run() error {
	if !floatmode.IsDefault() {
		defer floatmode.Reset().Restore()
	}
	items, estimate := volume(c.links[0].task.checks.Box), time.Duration(0)
	for _, k := range c.links {
		estimate += k.task.variant.cost.of(items)
		k.spent.Store(0)
	}
	if slices.ContainsFunc(c.links, func(k *link) bool { return k.task.variant.cost.of(items) == 0 }) {
		estimate = 0
	}
	if c.tile == 0 {
		c.cutTiles(items)
	}
	checkHandlers()
	j := newJob()
	defer j.free()
	j.thread.origin = c.links[0].launch.Origin.orHere()
	_, err := j.doChained(c.device, c, ceilDiv(c.grid.cells(), c.tile), estimate)
	if countLaunches(len(c.links), err); err != nil {
		return err
	}
	for i, k := range c.links {
		k.task.variant.cost.update(c.Spent(i), items)
	}
	return nil
}

// Spent is the time that all threads gave to the ith launch.
func (c *Chain) Spent(i int) time.Duration { return time.Duration(c.links[i].spent.Load()) }

// cutTiles makes a grid that suits every variant.
func (c *Chain) cutTiles(items float64) {
	first := c.links[0].task
	cell, itemBytes := first.grid.cell, 1.0
	for _, k := range c.links {
		cell = commonGrain(cell, k.task.grid.cell)
	}
	for i, a := range c.accesses {
		if !slices.ContainsFunc(c.accesses[:i], func(b access) bool { return b.Base == a.Base }) {
			itemBytes += min(float64(a.end-a.start)/items, float64(max(a.Width, a.Step[first.code.Along])))
		}
	}
	c.grid = newGrid(first.checks.Box, cell, first.code.Along)
	tileItems := max(min(tileBytes/itemBytes, items/float64(len(c.device.workers))), minTileItems)
	c.tile = max(uint64(tileItems/items*float64(c.grid.cells())), 1)
}

func (c *Chain) run(on *thread, first, end uint64) error {
	var spent [MaxChain]time.Duration
	on.serve(c.links[0].launch.Owner)
	last := Now()
	for cell, end := first*c.tile, min(end*c.tile, c.grid.cells()); cell < end; {
		cell = c.grid.next(&on.slice, cell, min((cell/c.tile+1)*c.tile, end))
		for i, k := range c.links {
			t := k.task
			scratch, err := on.scratchOf(t.scratchBytes)
			if err == nil {
				err = t.code.run(on, &t.block, scratch, nil)
			}
			if err != nil {
				return err
			}
			now := Now()
			spent[i], last = spent[i]+now-last, now
		}
	}
	for i, k := range c.links {
		k.spent.Add(int64(spent[i]))
	}
	return nil
}
