package spmd

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// KeptLanes decides whether a kernel is written in vectors so wide that they should fill the
// registers themselves, in place of work-items. If so it gives their lanes, and otherwise 0.
// Vectors that fill half a register are not kept in a kernel that does little but compute. Nor are
// any in one that never loads or stores them: it must take them apart, which is free once they are spread.
func KeptLanes(m *ir.Module, c *Config) int {
	const (
		loopWeight    = 8
		transposition = 16 // operations that spreading a loaded or stored vector over work-items may cost
	)
	if m.Serial || hasSubGroups(m.Funcs[0]) {
		return 0
	}
	alone := c.walkedSizes() == [3]uint64{1, 1, 1}
	isWide := func(t ir.Type) bool {
		return t.Lanes() >= c.Lanes/2 && t.Lanes() > minLanes || alone && t.Lanes() >= minLanes
	}
	var work [17]int     // by lanes
	var moves, gains int // of wide vectors to or from memory; in lanes that they leave idle
	for _, f := range m.Funcs {
		if !anyValue(f, func(v *ir.Value) bool { return isWide(v.Type) }) {
			work[1] += f.Size()
			continue
		}
		nest := f.Loops(f.Dominators())
		eachValue(f, func(v *ir.Value) {
			weight, t := 1, v.AccessType()
			for l := nest.Of(v.Block); l != nil && weight < 1<<12; l = l.Parent {
				weight *= loopWeight
			}
			switch {
			case v.Op == ir.Bitcast && v.Args[0].Type.Lanes() != t.Lanes():
				work[1] += weight * max(t.Lanes(), v.Args[0].Type.Lanes())
			case isWide(t) && (v.Op.Lanewise() || v.Op.IsAccess()):
				work[min(t.Lanes(), c.Lanes)] += weight * t.Lanes()
				if v.Op.IsAccess() {
					moves += weight * t.Lanes()
				} else if t.Elem().Size() <= 4 {
					gains += weight * max(c.Lanes-t.Lanes(), 0)
				}
			case t.IsFloat() || v.Op == ir.Extract || t.IsVector():
				work[1] += weight * t.Lanes()
			default:
				work[0] += weight // addresses and counters, which stay scalar either way
			}
		})
	}
	lanes := slices.Index(work[minLanes:], slices.Max(work[minLanes:])) + minLanes
	spreadingPays := moves == 0 || gains > transposition*moves && gains > work[lanes]/2
	if work[lanes] <= 2*work[1]+work[0]/2 || spreadingPays && c.hasRoomToSpread(m) {
		return 0
	}
	return lanes
}

// hasRoomToSpread reports whether there are work-items to fill a register, and a register for each
// lane of the source's vectors that are live at once.
func (c *Config) hasRoomToSpread(m *ir.Module) bool {
	if row := c.walkedSizes()[0]; row != 0 && row < uint64(c.Lanes*max(c.Threads, 1)) {
		return false
	}
	return !slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool {
		return slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return liveLanes(b) > c.VectorRegs })
	})
}

// liveLanes is the most lanes that are live at once, of the vectors that b uses or passes on.
// A lane of 64 bits counts twice.
func liveLanes(b *ir.Block) (most int) {
	live, lanes := map[*ir.Value]bool{}, 0
	weight := func(t ir.Type) int { return t.Lanes() * max(t.Elem().Size()/4, 1) }
	use := func(v *ir.Value) {
		if v.Type.IsVector() && v.Block != nil && v.Op != ir.Splat && !live[v] {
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
