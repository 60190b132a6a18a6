package regalloc

import (
	"cmp"
	"slices"

	"github.com/clove-cl/clove/internal/codegen/mach"
)

// use is a live value, and how many instructions away its next use is.
type use struct {
	value    mach.Reg
	distance int32
}

// Time goes by the number of blocks times the values live in each, so both kinds of value that could
// be live everywhere are kept in check. A constant is live only within reach of a use. And where
// there is a crowd, the values that are used last become residents of the frame, and count as constants do.
const (
	reach = 600 // instructions
	crowd = 192 // values: a few times the registers of all classes
)

// liveness finds what is live into each block. One backward pass is exact outside loops and for the
// outermost headers, and each further pass makes one more level of loops exact.
func (a *allocator) liveness() {
	a.seen = make([]int32, len(a.values))
	exposed := make([][]use, len(a.blocks))
	deepest := 0
	for _, b := range a.f.Blocks {
		exposed[b.ID] = a.exposedUses(b)
		deepest = max(deepest, b.Depth)
	}
	for depth := 0; depth <= min(deepest, maxPassDepth); depth++ {
		if depth == maxPassDepth {
			a.inheritLiveIn()
		}
		for _, b := range slices.Backward(a.f.Blocks) {
			if b.Depth >= depth {
				a.updateLiveIn(b, exposed[b.ID])
			}
		}
	}
}

// maxPassDepth is the depth of loops from which one pass serves all levels, at the price of rough distances.
const maxPassDepth = 8

// inheritLiveIn completes the headers below maxPassDepth. In SSA form, what is live into a loop's header
// is live throughout the loop, and so into the headers inside it.
func (a *allocator) inheritLiveIn() {
	var around []*mach.Block // the headers, by depth
	for _, b := range a.f.Blocks {
		if b.LoopEnd == 0 {
			continue
		}
		if around = append(around[:b.Depth-1], b); b.Depth <= maxPassDepth {
			continue
		}
		a.uses = a.uses[:0]
		for _, u := range a.blocks[b.ID].liveIn {
			a.note(u.value, u.distance)
		}
		for _, u := range a.blocks[around[b.Depth-2].ID].liveIn {
			a.note(u.value, min(u.distance+far, farthest))
		}
		a.setLiveIn(b, a.uses)
	}
}

// note adds a use to the scratch list, or brings forward the one that is there.
func (a *allocator) note(v mach.Reg, distance int32) {
	if i := a.seen[v]; int(i) < len(a.uses) && a.uses[i].value == v {
		a.uses[i].distance = min(a.uses[i].distance, distance)
	} else if !a.values[v].isLoose || distance < reach {
		a.seen[v] = int32(len(a.uses))
		a.uses = append(a.uses, use{v, distance})
	}
}

func (a *allocator) exposedUses(b *mach.Block) []use {
	a.uses = a.uses[:0]
	for i := range b.Insts {
		for _, v := range b.Insts[i].R[mach.Tied:] {
			if v != 0 && a.values[v].block != int32(b.ID) {
				a.note(v, int32(i))
			}
		}
	}
	return slices.Clone(a.uses)
}

// liveOut returns the scratch list, with distances from the end of b.
func (a *allocator) liveOut(b *mach.Block) []use {
	a.uses = a.uses[:0]
	for _, s := range b.Succs {
		penalty := int32(0)
		if s.Depth < b.Depth || s.Cold && !b.Cold {
			penalty = far
		}
		for _, u := range a.blocks[s.ID].liveIn {
			a.note(u.value, min(u.distance+penalty, farthest))
		}
		if len(s.Phis) > 0 {
			for _, phi := range s.Phis {
				if v := phi.Args[a.blocks[b.ID].edge]; !a.values[v].isLoose {
					a.note(v, 0)
				}
			}
		}
	}
	return a.uses
}

func (a *allocator) updateLiveIn(b *mach.Block, exposed []use) {
	live := a.liveOut(b)
	for i := range live {
		live[i].distance += int32(len(b.Insts))
	}
	for _, u := range exposed {
		a.note(u.value, u.distance)
	}
	in := slices.DeleteFunc(a.uses, func(u use) bool {
		v := &a.values[u.value]
		return v.block == int32(b.ID) || v.isLoose && u.distance >= reach
	})
	a.setLiveIn(b, in)
}

func (a *allocator) setLiveIn(b *mach.Block, in []use) {
	if len(in) > crowd {
		in = a.thin(in)
	}
	a.blocks[b.ID].liveIn = append(a.blocks[b.ID].liveIn[:0], in...)
}

// thin keeps the nearest half of a crowd, and the entry's parameters, which are in no slot at first.
func (a *allocator) thin(live []use) []use {
	slices.SortFunc(live, func(u, w use) int { return cmp.Compare(u.distance, w.distance) })
	kept := live[:crowd/2]
	for _, u := range live[crowd/2:] {
		switch v := &a.values[u.value]; {
		case v.isConst:
		case v.block < 0:
			kept = append(kept, u)
		default:
			v.isLoose, v.storeDef, v.hasSlot = true, true, true
		}
	}
	return kept
}
