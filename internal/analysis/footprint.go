package analysis

import (
	"cmp"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// Footprint is what one load or store may touch of an argument. Where it is Affine, the work-item
// whose global ids, less the offset, are id touches only Width bytes at Base + Σ Step × id.
type Footprint struct {
	Param       int
	Writes      bool
	Affine      bool
	Base, Width int64
	Step        [3]int64
	First, Last [3]int64 // the ids of the work-items that may get there
}

// Straight is a kernel whose work-items each come to an end by themselves, and meet only in the memory
// of its arguments: it has no loop, no atomic, no barrier and no pointer of unknown origin.
type Straight struct {
	ItemBytes int64       // the most that a work-item reads and writes
	order     []*ir.Block // each after its predecessors
}

// AsStraight returns nil for any other kernel. M must not change afterwards.
//
// Assumes: a function without positions is a built-in (the front end's rule), and the loops of those
// that use no atomics end (the library's tests).
func AsStraight(m *ir.Module) *Straight {
	s := &Straight{order: forwardOrder(m.Funcs[0])}
	for i, f := range m.Funcs {
		isBuiltin := i > 0
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if !isPlain(v, i == 0) {
					return nil
				}
				for _, t := range touchesOf(v) {
					s.ItemBytes += t.width
				}
				isBuiltin = isBuiltin && v.Pos == source.NoPos
			}
		}
		if !isBuiltin && forwardOrder(f) == nil {
			return nil
		}
	}
	return s
}

// isPlain reports whether Footprints can account for v. It looks at the kernel's own function only.
func isPlain(v *ir.Value, inKernel bool) bool {
	switch v.Op {
	case ir.Load, ir.Store, ir.MemCopy, ir.MemZero:
	case ir.Call, ir.Trap:
		return true
	default:
		hasEffect := v.Op.Reads() || v.Op.Writes() || v.Op.Convergent()
		return !hasEffect && v.Op != ir.PrintBuffer
	}
	for _, t := range touchesOf(v) {
		switch object := Object(t.address); {
		case object == nil, object.Op == ir.Param && !inKernel:
			return false
		case object.Op == ir.Addr && t.writes:
			return false
		}
	}
	return true
}

// touch is an access to memory that may not be private.
type touch struct {
	address *ir.Value
	width   int64
	writes  bool
}

func touchesOf(v *ir.Value) (all []touch) {
	add := func(space ir.Space, t touch) {
		if space != ir.Private {
			all = append(all, t)
		}
	}
	switch v.Op {
	case ir.Load:
		add(v.Space, touch{v.Args[0], int64(v.Type.Size()), false})
	case ir.Store:
		add(v.Space, touch{v.Args[0], int64(v.Args[1].Type.Size()), true})
	case ir.MemCopy:
		add(v.Aux.(ir.Space), touch{v.Args[1], int64(v.Imm), false})
		fallthrough
	case ir.MemZero:
		add(v.Space, touch{v.Args[0], int64(v.Imm), true})
	}
	return all
}

// forwardOrder returns f's blocks, each after its predecessors, or nil if it has a loop.
func forwardOrder(f *ir.Func) []*ir.Block {
	order, arrived := []*ir.Block{f.Entry()}, map[*ir.Block]int{}
	for i := 0; i < len(order); i++ {
		for _, next := range order[i].Succs {
			if arrived[next]++; arrived[next] == len(next.Preds) {
				order = append(order, next)
			}
		}
	}
	if len(order) != len(f.Blocks) {
		return nil
	}
	return order
}

// Footprints returns all that a launch may touch through its arguments. Ok is false for a range that
// is too large to reason about.
func (s *Straight) Footprints(l Launch) (all []Footprint, ok bool) {
	groupings := l.groupings()
	if groupings == nil {
		return nil, false
	}
	w := walker{Launch: l, group: groupings[len(groupings)-1], budget: maxSteps}
	reach := map[*ir.Block]box{s.order[0]: w.everyone()} // a box around the work-items that get to each
	arrive := func(b *ir.Block, some box) {
		if others, ok := reach[b]; ok {
			some = some.around(others)
		}
		reach[b] = some
	}
	for _, b := range s.order {
		here, reached := reach[b]
		if !reached {
			continue
		}
		for _, v := range b.Values {
			for _, t := range touchesOf(v) {
				if object := Object(t.address); object.Op == ir.Param {
					all = append(all, w.footprint(t, object, here))
				}
			}
		}
		if b.Exit == ir.Branch {
			if parts, ok := w.decide(b.Args[0], &path{box: here}); ok {
				for _, part := range parts {
					arrive(b.Succs[truth(!part.holds)], part.box)
				}
				continue
			}
		}
		for _, next := range b.Succs {
			arrive(next, here)
		}
	}
	return all, true
}

func (w *walker) footprint(t touch, param *ir.Value, in box) Footprint {
	address, ok := w.eval(t.address, &path{box: in})
	f := Footprint{Param: int(param.Imm), Writes: t.writes, Affine: ok && address.param == param, Base: address.base, Width: t.width}
	for d, size := range w.group {
		size = max(size, 1)
		f.First[d], f.Last[d] = in[d].lo*size+in[3+d].lo, in[d].hi*size+in[3+d].hi
		if f.Step[d] = address.step[d]; size > 1 {
			f.Step[d] = address.step[3+d]
			f.Affine = f.Affine && address.step[d]%size == 0 && address.step[d]/size == f.Step[d]
		}
	}
	return f
}

// around returns the least box that holds both.
func (b box) around(other box) box {
	for i := range b {
		b[i].lo, b[i].hi = min(b[i].lo, other[i].lo), max(b[i].hi, other[i].hi)
	}
	return b
}

// extent returns the first byte that an affine access may touch, and the one after its last.
func (f *Footprint) extent() (start, end int64) {
	start, end = f.Base, f.Base+f.Width
	for d, step := range f.Step {
		start, end = start+min(step*f.First[d], step*f.Last[d]), end+max(step*f.First[d], step*f.Last[d])
	}
	return start, end
}

// SameItems reports whether a byte that both f and g touch is touched by one work-item only, the
// same in each. Their bases must count from one place.
func (f *Footprint) SameItems(g *Footprint) bool {
	if !f.Affine || !g.Affine {
		return false
	}
	fStart, fEnd := f.extent()
	gStart, gEnd := g.extent()
	if max(fStart, gStart) >= min(fEnd, gEnd) {
		return true
	}
	if f.Step != g.Step {
		return false
	}
	// Each work-item gets a window that holds both accesses. From the shortest step on, each must clear
	// all the windows that the shorter ones reach.
	reached := max(f.Base+f.Width, g.Base+g.Width) - min(f.Base, g.Base)
	length := func(d int) int64 { return max(f.Step[d], -f.Step[d]) }
	dims := [3]int{0, 1, 2}
	slices.SortFunc(dims[:], func(a, b int) int { return cmp.Compare(length(a), length(b)) })
	for _, d := range dims {
		steps := max(f.Last[d], g.Last[d]) - min(f.First[d], g.First[d])
		if steps > 0 && length(d) < reached {
			return false
		}
		reached += steps * length(d)
	}
	return true
}
