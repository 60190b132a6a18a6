package plan

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/region"
)

// SourceLanes decides whether a kernel is written in vectors so wide that they should fill the registers
// themselves, in place of work-items. If so it gives their lanes, and otherwise 0: they are then to be
// scalarised. spanned is what region.Spanned gives.
func SourceLanes(m *ir.Module, machine Machine, spanned [3]uint64) int {
	const transposition = 16 // operations that taking a loaded or stored vector apart may cost for each lane
	if m.Serial || region.HasSubGroups(m.Funcs[0]) {
		return 0
	}
	w := workload{registerLanes: machine.Lanes, alone: spanned == [3]uint64{1, 1, 1}}
	for _, f := range m.Funcs {
		w.add(f)
	}
	lanes := slices.Index(w.wide[:], slices.Max(w.wide[:]))
	// With wide vectors kept, all else runs for one work-item at a time. Addresses and counters often do anyway.
	if w.wide[lanes] <= 2*w.narrow+w.counting/2 {
		return 0
	}
	// Vectors that never meet memory must be taken apart somewhere, which is free once they are scalarised.
	// Those that fill half a register waste the other half, which matters in a kernel that mostly computes.
	mostlyComputes := w.idle > transposition*w.moved && w.idle > w.wide[lanes]/2
	if (w.moved == 0 || mostlyComputes) && hasRoomToScalarize(m, machine, spanned[0]) {
		return 0
	}
	return lanes
}

// workload counts a kernel's operations, once for each lane, and more in loops.
type workload struct {
	registerLanes int
	alone         bool // there is one work-item, so any vector is better than none

	wide     [17]int // on wide vectors, by the lanes that they fill
	moved    int     // those of them that are loads and stores
	idle     int     // the lanes that the others leave empty
	narrow   int     // on floats and other vectors
	counting int     // on integers
}

func (w *workload) isWide(t ir.Type) bool {
	if w.alone {
		return t.Lanes() >= region.MinLanes
	}
	return t.Lanes() >= w.registerLanes/2 && t.Lanes() > region.MinLanes
}

func (w *workload) add(f *ir.Func) {
	const loopWeight, maxWeight = 8, 1 << 12
	if !f.Has(func(v *ir.Value) bool { return w.isWide(v.Type) }) {
		w.narrow += f.Size()
		return
	}
	nest := f.Loops(f.Dominators())
	for v := range f.Values {
		weight, t := 1, v.AccessType()
		for l := nest.Of(v.Block); l != nil && weight < maxWeight; l = l.Parent {
			weight *= loopWeight
		}
		switch {
		case v.Op == ir.Bitcast && v.Args[0].Type.Lanes() != t.Lanes():
			w.narrow += weight * max(t.Lanes(), v.Args[0].Type.Lanes())
		case w.isWide(t) && (v.Op.Lanewise() || v.Op.IsAccess()):
			w.wide[min(t.Lanes(), w.registerLanes)] += weight * t.Lanes()
			if v.Op.IsAccess() {
				w.moved += weight * t.Lanes()
			} else if t.Elem().Size() <= region.Word {
				w.idle += weight * max(w.registerLanes-t.Lanes(), 0)
			}
		case w.isWide(t) && (v.Op == ir.Phi || v.Op == ir.Splat): // which cost nothing either way
		case t.IsFloat() || v.Op == ir.Extract || t.IsVector():
			w.narrow += weight * t.Lanes()
		default:
			w.counting += weight
		}
	}
}

// hasRoomToScalarize reports whether a row has the work-items to fill a register, and there is a register
// for each lane of the source's vectors that are live at once.
func hasRoomToScalarize(m *ir.Module, machine Machine, row uint64) bool {
	if row != 0 && row < uint64(machine.Lanes*max(machine.Threads, 1)) {
		return false
	}
	return !slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool {
		return slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return liveLanes(b) > machine.VectorRegs })
	})
}

// liveLanes is the most lanes that are live at once, of the vectors that b uses or passes on.
// A lane of 64 bits counts twice.
func liveLanes(b *ir.Block) (most int) {
	live, lanes := map[*ir.Value]bool{}, 0
	weight := func(t ir.Type) int { return t.Lanes() * max(t.Elem().Size()/region.Word, 1) }
	use := func(v *ir.Value) {
		if ownLanes := v.Type.IsVector() && v.Block != nil && v.Op != ir.Splat; ownLanes && !live[v] {
			live[v], lanes = true, lanes+weight(v.Type)
			most = max(most, lanes)
		}
	}
	for _, s := range b.Succs {
		for _, phi := range s.Phis() {
			use(phi.Args[s.PredIndex(b)])
		}
	}
	for _, v := range slices.Backward(b.Values[len(b.Phis()):]) {
		if live[v] {
			lanes -= weight(v.Type)
		}
		for _, x := range v.Args {
			use(x)
		}
	}
	return most
}
