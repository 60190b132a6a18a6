package opt

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// ReduceStrength makes the addresses that an innermost loop computes from a counter advance by
// themselves. Those with the same stride share one offset, which an access adds for free.
//
// Assumes: the no-wrap flags. A narrow counter without them is left alone.
func ReduceStrength(f *ir.Func) (changed bool) {
	if !hasLoops(f) {
		return false
	}
	_, nest := CanonicalizeLoops(f)
	for _, loop := range nest.Loops {
		if len(loop.Inner) == 0 {
			changed = newCycle(nest, loop).reduce() || changed
		}
	}
	if changed {
		f.Sweep()
	}
	return changed
}

func (c *cycle) reduce() bool {
	walks := c.findWalks()
	phis := make([]*ir.Value, len(walks))
	for i := range walks {
		phis[i] = c.advance(&walks[i])
	}
	// The addresses change last, since one may be part of another.
	for i, w := range walks {
		for k, p := range w.addresses {
			if len(w.addresses) == 1 {
				p.ReplaceWith(phis[i])
			} else {
				p.Reset(ir.PtrAdd, w.starts[k], phis[i])
			}
		}
	}
	return len(walks) > 0
}

// maxWalks is how many registers a loop may spend on offsets.
const maxWalks = 6

// walk is the addresses that share a stride.
type walk struct {
	stride            analysis.Stride
	addresses, starts []*ir.Value
}

func (c *cycle) findWalks() (walks []walk) {
	seen := map[*ir.Value]bool{}
	for _, b := range c.Blocks {
		for _, v := range b.Values {
			if !v.Op.IsAccess() || b.Cold && !c.Header.Cold {
				continue
			}
			p, _ := analysis.SplitOffset(v.Args[0])
			if p.Op != ir.PtrAdd || c.isFree(p) || seen[p] {
				continue
			}
			seen[p] = true
			s, ok := analysis.StrideOf(c.Loop, p)
			if !ok || s.MayWrap || s.Scale == 0 {
				continue
			}
			switch i := slices.IndexFunc(walks, func(w walk) bool { return w.stride == s }); {
			case i < 0 && len(walks) < maxWalks:
				walks = append(walks, walk{stride: s, addresses: []*ir.Value{p}})
			case i >= 0:
				walks[i].addresses = append(walks[i].addresses, p)
			}
		}
	}
	return walks
}

// isFree reports whether an addressing mode computes p from a counter, once WidenCounters has run.
func (c *cycle) isFree(p *ir.Value) bool {
	const maxScale = 3 // as a shift: addressing modes multiply by up to 8
	index := p.Args[1]
	if x, n, ok := index.WithConst(ir.Shl); ok && n <= maxScale {
		index = x
	}
	return c.Invariant(p.Args[0]) && (index.Op == ir.Phi || c.extendsCounter(index))
}

// first computes what a value with a stride is on the first trip. It does so in 64 bits, since
// that trip may not need the value, and then nothing keeps it from wrapping.
func (c *cycle) first(b *ir.Builder, v *ir.Value, ext ir.Op) *ir.Value {
	switch {
	case c.Invariant(v):
		return resize(b, ext, choose(v.Type == ir.Ptr, ir.Ptr, ir.I64), v)
	case v.Op == ir.Phi:
		return c.first(b, v.Args[c.entry], ext)
	case v.IsExt():
		return c.first(b, v.Args[0], v.Op)
	}
	return b.Binary(v.Op, c.first(b, v.Args[0], ext), c.first(b, v.Args[1], ext))
}

// advance returns a new phi with w's stride: the address itself if there is just one, or else the offset from each start.
func (c *cycle) advance(w *walk) *ir.Value {
	b := &ir.Builder{Func: c.Header.Func, Block: c.preheader, At: w.addresses[0].Pos}
	step := b.Int(ir.I64, w.stride.Scale)
	for _, x := range [...]analysis.Extended{w.stride.Step, w.stride.Factor} {
		if x.Value != nil {
			step = b.Binary(ir.Mul, step, c.first(b, x.Value, x.Ext))
		}
	}
	for _, p := range w.addresses {
		w.starts = append(w.starts, c.first(b, p, ir.Invalid))
	}
	alone := len(w.starts) == 1
	start := choose(alone, w.starts[0], b.Int(ir.I64, 0))
	phi := c.Header.AddPhi(start.Type, start, start)
	b.Block = c.latch
	phi.Args[c.back] = b.Binary(choose(alone, ir.PtrAdd, ir.Add), phi, step)
	return phi
}
