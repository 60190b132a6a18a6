package cpu

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
)

// Checked is a kernel with checks of its memory accesses.
type Checked struct {
	name    string
	mode    check.Mode
	prepare func() error // sets the rest, once
	kernel  *Kernel
	layout  *check.Layout
}

// NewChecked returns k with checks. It shares k's variables.
func NewChecked(k *Kernel, mode check.Mode) *Checked {
	c := &Checked{name: k.name, mode: mode}
	c.prepare = sync.OnceValue(func() error {
		if err := k.prepare(); err != nil {
			return err
		}
		return k.compiling(func() error {
			m := k.source.Module.Clone()
			c.layout = check.Instrument(m, mode, k.program.target == nil)
			c.kernel = k.program.Kernel(fmt.Sprintf("%s (checked, %d)", k.name, mode), func() (*ir.Module, error) { return m, nil })
			return nil
		})
	})
	return c
}

// extent is where an object is during one launch. Local memory has no address yet.
type extent struct {
	object      int
	start, size uint64
}

// RunChecked is Run, but its error may also be a *check.Report.
func (d *Device) RunChecked(c *Checked, l *Launch) error {
	if err := c.prepare(); err != nil {
		return err
	}
	table, checked := c.layout.NewTable(), *l
	words := unsafe.Slice((*byte)(unsafe.Pointer(&table.Words[0])), 8*len(table.Words))
	checked.Args = append(slices.Clone(l.Args), Arg{Kind: Buffer, Memory: words}, Arg{Kind: Scalar})
	extents := make([]extent, len(c.layout.Objects))
	for i, o := range c.layout.Objects {
		if extents[i] = (extent{object: i, size: uint64(o.Size)}); o.Param < 0 {
			continue
		}
		size := uint64(math.MaxUint64)
		if a := &l.Args[o.Param]; a.Kind != Pointer {
			extents[i].start, extents[i].size = a.extent(o.Texels)
			size = extents[i].size
		}
		table.Place(i, extents[i].start, extents[i].size)
		checked.Args = append(checked.Args, Arg{Kind: Scalar, Bits: size})
	}
	if c.mode&check.Races != 0 {
		d = d.Sub(0, 1)
		for _, set := range c.sharing(extents) {
			shadow, err := c.watch(table, set, &checked.Args[len(l.Args)+1].Bits)
			if err != nil {
				return err
			}
			defer shadow.Free()
		}
	}
	err := d.Run(c.kernel, &checked)
	runtime.KeepAlive(table)
	if report := table.Report(); report != nil {
		return report
	}
	if fault, ok := errors.AsType[*launch.Fault](err); ok {
		fault.Kernel = c.name
	}
	return err
}

func (a *Arg) extent(texels bool) (start, size uint64) {
	switch {
	case texels && a.Kind != Image:
		return 0, 0
	case texels || a.Kind == Buffer:
		return launch.Address(a.Memory), uint64(len(a.Memory))
	case a.Kind == Local:
		return 0, a.Bits
	}
	return 0, uint64(len(a.Data))
}

// sharing sorts the objects that may race into sets that share memory.
func (c *Checked) sharing(extents []extent) (sets [][]extent) {
	slices.SortFunc(extents, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	var end uint64
	for _, e := range extents {
		switch space := c.layout.Objects[e.object].Space; {
		case e.size == 0 || space != ir.Global && space != ir.Local:
		case e.start < end:
			sets[len(sets)-1], end = append(sets[len(sets)-1], e), max(end, e.start+e.size)
		default:
			if sets = append(sets, []extent{e}); e.start != 0 {
				end = e.start + e.size
			}
		}
	}
	return slices.DeleteFunc(sets, func(set []extent) bool {
		return !slices.ContainsFunc(set, func(e extent) bool {
			o := c.layout.Objects[e.object]
			return o.Written || o.Space == ir.Local
		})
	})
}

// watch gives a set of objects one shadow.
func (c *Checked) watch(table *check.Table, set []extent, watched *uint64) (*Memory, error) {
	var size, steps uint64
	for _, e := range set {
		size = max(size, e.start-set[0].start+e.size)
		steps |= uint64(c.layout.Objects[e.object].Granule) | (e.start - set[0].start)
	}
	granule := steps & -steps
	shadow, err := native.AllocZeroed(int(ceilDiv(size, granule) * check.ShadowBytes))
	if err != nil {
		return nil, err
	}
	for _, e := range set {
		table.Watch(e.object, launch.Address(shadow.Bytes())+(e.start-set[0].start)/granule*check.ShadowBytes, int(granule))
		*watched |= 1 << e.object
	}
	return shadow, nil
}
