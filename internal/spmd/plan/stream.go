package plan

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/region"
)

// A plain store first reads the line that it will overwrite. In a launch that moves more than the
// caches hold, whole lines of a buffer that is only written go straight to memory instead.
//
// Assumes: the line is aligned (tested in the code), and a fence comes before others read it (the entry
// point ends in one).

// FindOutputs marks the arguments whose stores may stream.
func (k *Kernel) FindOutputs() {
	if !k.Spec.PastCaches {
		return
	}
	k.outputs = make([]bool, len(k.Spec.Args))
	for i := range k.outputs {
		k.outputs[i] = k.Body.Params[i].NoAlias
	}
	for v := range k.Body.Values {
		for i, a := range v.Args {
			onlyWrites := v.Op == ir.PtrAdd || v.Op == ir.Store && i == 0
			if root := analysis.Root(a); root.Op == ir.Param && int(root.Imm) < len(k.outputs) && !onlyWrites {
				k.outputs[root.Imm] = false
			}
		}
	}
}

// streams reports whether v stores whole lines of an output, as vectors of words or more.
func (c *Copy) streams(v *ir.Value, a *Access) bool {
	outputs := c.kernel.outputs
	if v.Op != ir.Store || outputs == nil || v.Flags != 0 {
		return false
	}
	if arg := c.ArgumentOf(v.Args[0]); arg < 0 || !outputs[arg] {
		return false
	}
	step, lanes := c.Of(v.Args[0]).DX, c.Gang.Width()
	isWhole := sizeOf(v) >= region.Word && c.isFull(v) && step > 0
	switch a.Kind {
	case Packed: // it has a way of its own for when all the lanes are on
		isWhole = true
	case Contiguous:
	case Interleaved:
		g := a.Group
		isWhole, lanes = isWhole && g.Fields() == g.Pitch() && !slices.Contains(g.ByField(), nil), c.Gang.Lanes
	default:
		return false
	}
	return isWhole && step*int64(lanes)%region.CacheLine == 0
}
