// Package regalloc assigns registers to a function in SSA form.
//
// It walks the blocks once, in order, keeping track of what each register holds. An operand that is
// in no register is loaded, or read straight from memory where the instruction allows it, and when
// registers run out the value whose next use is furthest gives way (Belady's rule, carried to whole
// functions as Braun and Hack do it). A way out of a loop or into cold code counts as very far.
// Constants are values like any other, except that they need no stack slot.
//
// A block with several predecessors declares what it expects in each register, and afterwards each
// edge gets the moves that make it so. A loop's header chooses by the pressure inside the loop, so
// that what must be spilled is spilled before it. A value is stored right after its definition,
// unless that is a hotter place than where it gave way. Hints steer the operands of a phi into the
// phi's register. Stack slots are shared out last, by lifetime.
package regalloc

import (
	"math"
	"math/bits"

	"github.com/clove-cl/clove/internal/codegen/mach"
)

const (
	never    = math.MaxInt32 // the next use of a dead value
	far      = 1 << 20       // added to a distance by an edge that is rarely taken
	farthest = 64 * far      // at which distances stop growing, well short of overflow
)

// value is what the allocator knows of a virtual register.
type value struct {
	next      int32    // its next use, counted from the start of the current block
	block     int32    // that defines it
	hint      mach.Reg // a later value that would like the same register
	home      mach.Reg // the value whose stack slot it uses: itself, as a rule
	weight    int32    // how much the loop being entered uses it
	reg       mach.PReg
	preferred mach.PReg
	class     mach.Class
	isConst   bool
	isLoose   bool // it can always be loaded, being a constant or a resident, so it is live only shortly before a use
	feedsPhi  bool // hint is a phi of which it is an operand
	storeDef  bool // it is stored where it is defined
	homeFree  bool // it is a phi that lives in memory, and no operand shares its slot yet
	awaits    bool // it is a phi, and the scheduler has yet to place an operand of it
	hasSlot   bool
}

// state is what the registers hold. A live value that is in none is in its stack slot.
type state struct {
	holds [mach.NumPRegs]mach.Reg
	used  mach.RegSet
	clean mach.RegSet // their values are in their slots as well
}

type block struct {
	liveIn     []use                  // without its phis
	start, end *state                 // start is the predecessor's end, if there is only one
	room       [mach.NumClasses]int32 // the fewest registers left over at any point, constants aside
	phiRegs    mach.RegSet
	edge       int // its place among its successor's predecessors; with no critical edges, 0 if it has two
}

// isResident reports whether v has a slot to itself, in which it is from its definition on.
func (v *value) isResident() bool { return v.isLoose && !v.isConst }

type allocator struct {
	f       *mach.Func
	machine *mach.Machine
	values  []value
	blocks  []block

	state
	b      *mach.Block
	at     int32                  // the instruction being allocated
	after  [][mach.NumSlots]int32 // for each instruction of b, its operands' next uses
	locked mach.RegSet            // what the instruction needs
	avoid  mach.RegSet            // what values without a preference take last
	shun   mach.RegSet            // the part of avoid that holds in the whole function

	uses    []use // scratch
	seen    []int32
	readers []int32
	spare   [mach.NumClasses][2]mach.Reg
}

// Allocate gives f's operands their registers, its blocks their moves, and f its frame.
// With check it goes on to prove the result right.
func Allocate(f *mach.Func, m *mach.Machine, check bool) error {
	if a := allocate(f, m); check {
		return a.check()
	}
	return nil
}

func allocate(f *mach.Func, m *mach.Machine) *allocator {
	a := &allocator{f: f, machine: m, blocks: make([]block, len(f.Blocks))}
	for c := range a.spare {
		a.spare[c] = [2]mach.Reg{f.NewValue(mach.Class(c), m.Sizes[c]), f.NewValue(mach.Class(c), m.Sizes[c])}
	}
	a.survey()
	a.liveness()
	for _, b := range f.Blocks {
		if !b.Cold {
			a.schedule(b)
		}
	}
	for _, b := range f.Blocks {
		a.allocateBlock(b)
	}
	for _, b := range f.Blocks {
		for i, p := range b.Preds {
			if len(b.Preds) > 1 {
				a.connect(p, b, i)
			}
		}
	}
	a.placeStores()
	a.assignSlots()
	return a
}

// survey finds each value's definition and hint.
func (a *allocator) survey() {
	a.values = make([]value, len(a.f.Values))
	for i, v := range a.f.Values {
		a.values[i] = value{
			next: never, block: -1, home: mach.Reg(i), reg: mach.NoPReg, preferred: mach.NoPReg,
			class: v.Class, isConst: v.Leaf != nil, isLoose: v.Leaf != nil,
		}
	}
	longest := 0
	for _, b := range a.f.Blocks {
		longest = max(longest, len(b.Insts))
		for i, p := range b.Preds {
			a.blocks[p.ID].edge = i
		}
		for _, phi := range b.Phis {
			a.values[phi.Dst].block = int32(b.ID)
			for i, arg := range phi.Args {
				// A loop's back edge matters most.
				if v := &a.values[arg]; !v.isConst && arg != phi.Dst && (v.hint == 0 || b.Preds[i].ID >= b.ID) {
					v.hint, v.feedsPhi = phi.Dst, true
				}
			}
		}
		for i := range b.Insts {
			in := &b.Insts[i]
			a.values[in.R[mach.Dst]].block = int32(b.ID)
			if v := &a.values[in.R[mach.Tied]]; v.block == int32(b.ID) && !v.feedsPhi {
				v.hint = in.R[mach.Dst]
			}
			if in.Flags&mach.Clobbers != 0 {
				a.shun = a.machine.Scratch
			}
		}
	}
	a.after = make([][mach.NumSlots]int32, longest)
}

func (a *allocator) allocateBlock(b *mach.Block) {
	info := &a.blocks[b.ID]
	if len(b.Preds) == 1 {
		if info.start = a.blocks[b.Preds[0].ID].end; len(b.Insts) == 0 {
			info.end = info.start
			return
		}
	}
	a.b, a.at = b, 0
	live := a.liveOut(b)
	a.findNextUses(b, live)
	a.avoid = a.shun
	if b.Loop != nil {
		a.avoid.Merge(a.blocks[b.Loop.ID].phiRegs)
	}
	a.enter(b)
	if info.start == nil {
		info.start = new(a.state)
	}
	if b.LoopEnd > 0 {
		a.avoid.Merge(info.phiRegs)
	}
	for i := range b.Insts {
		a.at = int32(i)
		a.instruction(&b.Insts[i], &a.after[i])
	}
	info.end = new(a.state)
	for r := range a.used.All {
		a.release(r)
	}
	for _, u := range live {
		a.values[u.value].next = never
	}
}

// findNextUses fills after, and leaves in next each value's first use in or after b.
func (a *allocator) findNextUses(b *mach.Block, liveOut []use) {
	for _, u := range liveOut {
		a.values[u.value].next = int32(len(b.Insts)) + u.distance
	}
	for i := len(b.Insts) - 1; i >= 0; i-- {
		regs := &b.Insts[i].R
		for slot, v := range regs {
			a.after[i][slot] = a.values[v].next
		}
		a.values[regs[mach.Dst]].next = never
		for _, v := range regs[mach.Tied:] {
			if v != 0 {
				a.values[v].next = int32(i)
			}
		}
	}
}

func (a *allocator) assign(v mach.Reg, r mach.PReg) {
	a.holds[r], a.values[v].reg = v, r
	a.used.Add(r)
	a.f.Clobbers.Add(r)
}

func (a *allocator) release(r mach.PReg) {
	a.values[a.holds[r]].reg, a.holds[r] = mach.NoPReg, 0
	a.used.Remove(r)
	a.clean.Remove(r)
}

func (a *allocator) free(c mach.Class) uint32 { return a.machine.Regs[c] &^ a.used[c] &^ a.locked[c] }

// preference is the register that v or the values that it leads to have had, or NoPReg.
func (a *allocator) preference(v mach.Reg) mach.PReg {
	const maxHints = 8 // that are followed; a chain may be as long as the block
	for range maxHints {
		if r := a.values[v].preferred; r != mach.NoPReg {
			return r
		}
		if v = a.values[v].hint; v == 0 {
			break
		}
	}
	return mach.NoPReg
}

// choose picks one of the registers in set, which is not empty, for v.
func (a *allocator) choose(v mach.Reg, set uint32) mach.PReg {
	c := a.values[v].class
	if r := a.preference(v); r != mach.NoPReg && set>>r.Num()&1 != 0 {
		return r
	}
	if set&^a.avoid[c] != 0 {
		set &^= a.avoid[c]
	}
	return c.Reg(bits.TrailingZeros32(set))
}

// take finds a register for v, making room if it must.
func (a *allocator) take(v mach.Reg) mach.PReg {
	c := a.values[v].class
	if set := a.free(c); set != 0 {
		return a.choose(v, set)
	}
	r := a.victim(c)
	a.evict(r)
	return r
}

// remoteness is high for a register whose value is best given up.
func (a *allocator) remoteness(r mach.PReg) int {
	v := &a.values[a.holds[r]]
	distance := int(v.next - a.at)
	if v.isConst || v.storeDef || a.clean.Has(r) {
		return 2 * distance // it costs no store
	}
	return distance
}

func (a *allocator) victim(c mach.Class) mach.PReg {
	best, most := mach.NoPReg, -1
	for set := a.used[c] &^ a.locked[c]; set != 0; set &= set - 1 {
		r := c.Reg(bits.TrailingZeros32(set))
		if n := a.remoteness(r); n > most {
			best, most = r, n
		}
	}
	return best
}

func (a *allocator) evict(r mach.PReg) {
	a.save(r)
	a.release(r)
}

// save sees to it that the value in r is in its slot too.
func (a *allocator) save(r mach.PReg) {
	if v := a.holds[r]; !a.clean.Has(r) && a.needsStore(v, a.b) {
		a.move(v, a.slot(v), mach.Loc(r))
	}
	a.clean.Add(r)
}

// needsStore reports whether v must be stored in b to be in its slot, having first considered
// storing it at its definition.
func (a *allocator) needsStore(v mach.Reg, b *mach.Block) bool {
	info := &a.values[v]
	if info.isConst {
		return false
	}
	if frequency(a.f.Blocks[max(0, info.block)]) <= frequency(b) {
		info.storeDef = true
	}
	return !info.storeDef
}

// frequency ranks blocks by how often they run.
func frequency(b *mach.Block) int {
	if b.Cold {
		return -1
	}
	return b.Depth
}

// slot is where v is when it is in no register. Until assignSlots, a slot is named by its owner.
func (a *allocator) slot(v mach.Reg) mach.Loc {
	if a.values[v].isConst {
		return mach.Constant
	}
	home := a.values[v].home
	a.values[home].hasSlot = true
	return mach.Stack + mach.Loc(home)
}

func (a *allocator) move(v mach.Reg, to, from mach.Loc) {
	a.b.Moves = append(a.b.Moves, mach.Move{At: a.at, Value: v, To: to, From: from, Size: a.f.Values[v].Size})
}

// define puts the new value v in r.
func (a *allocator) define(v mach.Reg, r mach.PReg) {
	a.assign(v, r)
	info := &a.values[v]
	info.preferred = r
	if info.feedsPhi && a.preference(info.hint) == mach.NoPReg {
		a.values[info.hint].preferred = r
	}
	a.shareHome(v)
}

// shareHome gives v the slot of the loop's phi that it feeds, if that is dead by now, which saves
// copying from slot to slot on the back edge.
func (a *allocator) shareHome(v mach.Reg) {
	info := &a.values[v]
	phi := &a.values[info.hint]
	vacant := phi.homeFree && phi.next == never && !phi.isLoose
	if info.feedsPhi && vacant && !info.isLoose && a.f.Values[v].Size == a.f.Values[info.hint].Size {
		info.home, phi.homeFree, info.storeDef = phi.home, false, a.inReg(v)
	}
}
