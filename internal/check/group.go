package check

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/check/proof"
	"github.com/clove-cl/clove/internal/ir"
)

// group is accesses in one block, at constant distances from one pointer. One test, before the first,
// covers them all. Reads that the code may have to give zeros also happen there.
type group struct {
	base      *ir.Value // the pointer, or for an index test the offset
	space     ir.Space
	array     *Object // of an index test
	block     *ir.Block
	members   []member
	cushioned bool // reads near its object give zeros by themselves
	writes    int  // how many of the block's lie before it
}

type member struct {
	*ir.Value
	use
}

// span is the bytes from lo up to hi, counted from a group's pointer.
type span struct{ lo, hi int64 }

func (s span) isEmpty() bool { return s.lo == s.hi }

func (s span) holds(u use) bool { return s.lo <= u.at && u.at+u.size <= s.hi }

func spanOf(members []member) span {
	return spanWhere(members, func(use) bool { return true })
}

func spanWhere(members []member, counts func(use) bool) (s span) {
	for _, m := range members {
		switch {
		case !counts(m.use):
		case s.isEmpty():
			s = span{m.at, m.at + m.size}
		default:
			s = span{min(s.lo, m.at), max(s.hi, m.at+m.size)}
		}
	}
	return s
}

// mustBeInside reports whether u fails wherever it strays.
func (m Mode) mustBeInside(u use) bool { return m&Lenient == 0 || u.writes || u.atomic }

// Limits that keep the work for each access constant.
const (
	maxDistance = 1 << 30 // bytes from a group's pointer; sums of these cannot overflow
	maxMembers  = 256
	maxPassed   = 16 // writes that a read is moved ahead of
	maxEarlier  = 8  // groups that may already have tested an access
)

// grouper sorts the accesses that are not proved into groups.
type grouper struct {
	*function
	proofs *proof.Function // or nil
	dom    *ir.DomTree
	all    map[*ir.Value][]*group // by base
	open   map[*ir.Value]*group   // those that may get more members
	writes []analysis.Location    // of the block so far
}

func (fn *function) findGroups() {
	gr := &grouper{function: fn, dom: fn.Dominators(), all: map[*ir.Value][]*group{}, open: map[*ir.Value]*group{}}
	if fn.prover != nil {
		gr.proofs = fn.prover.Enter(fn.Func, gr.dom, fn.Func == fn.kernel)
	}
	for _, b := range fn.Blocks {
		clear(gr.open)
		gr.writes = gr.writes[:0]
		for _, v := range b.Values {
			gr.value(v)
		}
	}
}

func (gr *grouper) value(v *ir.Value) {
	if gr.proofs == nil { // an index that overflows must be the same number in the test and in the access
		v.Flags &^= ir.NoSignedWrap | ir.NoUnsignedWrap
	}
	u := use{pos: v.Pos, size: int64(v.AccessType().Size())}
	switch v.Op {
	case ir.Load, ir.Store:
		u.writes, u.atomic = v.Op == ir.Store, v.Flags&ir.Indivisible != 0
		gr.access(v, v.Args[0], v.Space, u)
	case ir.Atomic, ir.CmpXchg:
		reads := v.Op == ir.Atomic && v.Args[1].IsInt(0) && (ir.AtomicOp(v.Imm) == ir.AtomicAdd || ir.AtomicOp(v.Imm) == ir.AtomicOr)
		u.writes, u.atomic = !reads, true
		gr.access(v, v.Args[0], v.Space, u)
	case ir.MemCopy:
		gr.access(v, v.Args[1], v.Aux.(ir.Space), use{pos: v.Pos, size: int64(v.Imm)})
		fallthrough
	case ir.MemZero:
		gr.access(v, v.Args[0], v.Space, use{pos: v.Pos, size: int64(v.Imm), writes: true})
	case ir.Trap, ir.Call, ir.Barrier, ir.SubGroupSync: // what follows may never run
		if isIndexTest(v) {
			gr.index(v)
		} else {
			clear(gr.open)
		}
	}
	if analysis.ChangesMemory(v) && len(gr.open) > 0 {
		gr.writes = append(gr.writes, analysis.Locate(v))
	}
}

func (gr *grouper) access(v, p *ir.Value, space ir.Space, u use) {
	if u.size == 0 || gr.isTrusted(analysis.Root(p)) {
		return
	} else if gr.proofs != nil && gr.proofs.Inside(p, int(u.size), v.Block) {
		return
	}
	// To find races, each access is followed by itself.
	base, alone := p, gr.mode&Races != 0 || v.Op == ir.MemCopy
	if near, at := analysis.SplitOffset(p); !alone && -maxDistance < at && at < maxDistance {
		base, u.at = near, at
	}
	if !alone && gr.isTested(base, u, v.Block) {
		return
	}
	g := gr.open[base]
	if alone || g == nil || !gr.admits(g, v, u) {
		g = &group{base: base, space: space, block: v.Block, cushioned: gr.isCushioned(base), writes: len(gr.writes)}
		gr.groups[v], gr.all[base], gr.open[base] = append(gr.groups[v], g), append(gr.all[base], g), g
		gr.trace(base)
	}
	g.members, gr.Tests = append(g.members, member{v, u}), append(gr.Tests, v.Pos)
}

// isTested reports whether a test on every way to b has found that u is inside.
func (gr *grouper) isTested(base *ir.Value, u use, b *ir.Block) bool {
	earlier := gr.all[base]
	return slices.ContainsFunc(earlier[max(len(earlier)-maxEarlier, 0):], func(g *group) bool {
		asStrict := func(other use) bool { return gr.mode.mustBeInside(other) || g.cushioned && !gr.mode.mustBeInside(u) }
		return gr.dom.Dominates(g.block, b) && spanWhere(g.members, asStrict).holds(u)
	})
}

// isCushioned leaves out the buffers that the vectoriser may hold in registers, where no zeros lie around them.
func (gr *grouper) isCushioned(p *ir.Value) bool {
	if gr.mode&(Lenient|Notices) != Lenient || gr.Spec == nil || gr.Spec.Args == nil {
		return false
	}
	all := gr.pointeeOf(gr.Func, p)
	for object := range all.each {
		if param := gr.Objects[object].Param; param < 0 || !gr.Spec.Args[param].Cushioned || gr.Spec.Args[param].Bytes != 0 {
			return false
		}
	}
	return all.objects&anywhere == 0
}

func (gr *grouper) admits(g *group, v *ir.Value, u use) bool {
	if len(g.members) == maxMembers || v.Space != g.space {
		return false
	} else if g.cushioned || gr.mode.mustBeInside(u) {
		return true
	}
	read, passed := analysis.Locate(v), gr.writes[g.writes:]
	changes := func(write analysis.Location) bool { return read.Overlaps(&write, gr.Params) }
	return v.Flags&ir.Volatile == 0 && len(passed) <= maxPassed && !slices.ContainsFunc(passed, changes)
}

// arrayUse is what an index test knows of the access that it stands for.
type arrayUse struct {
	use
	array Object
}

// TestIndex returns what leaves a test behind, where the optimiser moves a private array to registers
// and turns an access at some offset into selects. Instrument completes it.
func TestIndex(mode Mode) func(b *ir.Builder, access, alloca, offset *ir.Value) {
	return func(b *ir.Builder, access, alloca, offset *ir.Value) {
		u := use{pos: access.Pos, size: int64(access.AccessType().Size()), writes: access.Op == ir.Store}
		fails := strays(b, target{rest: offset, origin: origin{size: b.Int(ir.I64, int64(alloca.Imm))}}, span{0, u.size}, !mode.mustBeInside(u))
		b.EmitImm(ir.Trap, ir.Void, uint64(ir.TrapCheck), fails, b.Const(ir.Ptr, 0), offset).Aux = &arrayUse{u, objectOfAlloca(alloca)}
	}
}

func isIndexTest(v *ir.Value) bool {
	_, ok := v.Aux.(*arrayUse)
	return ok
}

func (gr *grouper) index(v *ir.Value) {
	u, offset := v.Aux.(*arrayUse), v.Args[2]
	if gr.proofs.Below(offset, u.array.Size-int(u.size)+1, v.Block) {
		v.Reset(ir.Copy, offset)
		return
	}
	gr.groups[v] = []*group{{base: offset, space: ir.Private, array: &u.array, cushioned: true, members: []member{{v, u.use}}}}
	gr.Tests = append(gr.Tests, v.Pos)
}
