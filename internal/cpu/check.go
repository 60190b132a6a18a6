package cpu

import (
	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/check/proof"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/source"
)

// Surroundings is the program that launches a checked kernel.
type Surroundings interface {
	// SharesHost reports whether a pointer into none of the owner's allocations may be the host's own.
	SharesHost() bool
	// Notice is told of a read that was given zeros.
	Notice(source.Pos)
}

// checks is what a launch holds for its kernel's checks. It is all reused, so that a launch allocates nothing.
type checks struct {
	proof.Launch
	table   check.Table
	extents []extent
	shadows []*Memory
}

// extent is where an object is during one launch. Local and private memory have no address.
type extent struct {
	object      int
	start, size uint64
}

// reach gives the memory that a pointer argument may reach, and how much of it lies before the pointer.
func (a *Arg) reach(texels bool) (before, size uint64) {
	switch {
	case texels && a.Kind != Image:
		return 0, 0
	case a.Kind == Local:
		return 0, a.Bits
	case a.Kind == Pointer:
		return check.HostBytes / 2, check.HostBytes
	case a.Whole != nil:
		return launch.Address(a.Memory) - launch.Address(a.Whole), uint64(len(a.Whole))
	case texels || a.Kind == Buffer:
		return 0, uint64(len(a.Memory))
	}
	return 0, uint64(len(a.Data))
}

// setExtents describes the arguments to the proofs, and to the tests in the code.
func (t *launchTask) setExtents(k *Kernel, args []Arg) {
	c := &t.checks
	c.Block, c.Args, c.AnyValues = &t.block, c.Args[:0], k.isHuge()
	for i := range args {
		c.Args = append(c.Args, proof.Arg{Bits: args[i].Bits, Data: args[i].Data})
	}
	words := t.words[len(args)+check.ExtentParams:]
	for i := range k.objects {
		o := &k.objects[i]
		before, size := args[o.Param].reach(o.Texels)
		if words[2*i], words[2*i+1] = before, size; !o.Texels {
			c.Args[o.Param].Before, c.Args[o.Param].Size = int64(before), int64(size)
		}
	}
}

// startChecks readies the table of a variant that has tests. Its end must follow.
func (t *launchTask) startChecks(k *Kernel, l *Launch, layout *check.Layout) (err error) {
	c, words := &t.checks, t.words[len(l.Args):]
	words[check.TableParam], words[check.WatchedParam] = c.table.Reset(layout), 0
	if !layout.NeedsPlaces() {
		return nil
	}
	c.extents = c.extents[:0]
	for i := range layout.Objects {
		e := t.extentOf(k, l, &layout.Objects[i])
		e.object = i
		c.table.Place(i, e.start, e.size)
		c.extents = append(c.extents, e)
	}
	if layout.Searches {
		c.table.Surround(k.program.Allocations.heap(), l.Around != nil && l.Around.SharesHost())
	}
	if k.program.checks&check.Races != 0 {
		words[check.WatchedParam], err = c.watchAll(layout)
	}
	return err
}

func (t *launchTask) extentOf(k *Kernel, l *Launch, o *check.Object) extent {
	if o.Variable != nil && o.Space != ir.Local {
		return extent{start: k.program.addressOf(o.Variable), size: uint64(o.Size)}
	} else if o.Param < 0 {
		return extent{size: uint64(o.Size)}
	}
	a := &l.Args[o.Param]
	switch before, size := a.reach(o.Texels); {
	case a.Kind == Local:
		return extent{size: size}
	case o.Texels:
		return extent{start: launch.Address(a.Memory), size: size}
	default:
		return extent{start: t.words[o.Param] - before, size: size}
	}
}

// end gives the report, if there is one, in place of the fault that stopped the launch.
func (c *checks) end(l *Launch, err error) error {
	for _, shadow := range c.shadows {
		shadow.Free()
	}
	c.shadows = nil
	if pos := c.table.Notice(); pos != source.NoPos && l.Around != nil {
		l.Around.Notice(pos)
	}
	if report := c.table.Report(c.Block); report != nil {
		return report
	}
	return err
}
