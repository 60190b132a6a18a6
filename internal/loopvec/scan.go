package loopvec

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/ir/vector"
)

// A prefix sum is an integer total that the trips also store, or compute with. A vector of trips first does
// all that does not follow from such sums, then the sums, and then the rest.

// findScans reports false if the loop has prefix sums, and cannot run in that order.
func (l *Vectorizable) findScans() bool {
	l.scans, l.scanned = map[*ir.Value]*ir.Value{}, map[*ir.Value]bool{}
	for _, phi := range l.Block.Phis() {
		if term := l.termOf(phi); term != nil {
			l.scans[phi], l.scanned[phi] = term, true
		}
	}
	var deferred []*ir.Value // the addresses of stores that wait for the sums
	for _, v := range l.Block.Values[len(l.Block.Phis()):] {
		l.scanned[v] = slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return l.scanned[x] })
		if v.Op.IsAccess() && slices.Contains(deferred, v.Args[0]) {
			return false
		} else if v.Op == ir.Store && l.scanned[v] {
			deferred = append(deferred, v.Args[0])
		}
	}
	return !slices.ContainsFunc(l.Block.Phis(), func(phi *ir.Value) bool { return l.scanned[l.scans[phi]] })
}

// termOf gives what each trip adds to phi, if that is a prefix sum.
func (l *Vectorizable) termOf(phi *ir.Value) *ir.Value {
	next := phi.Args[l.back]
	if _, counts := l.Advance(phi); counts || next.Op != ir.Add || next.Block != l.Block {
		return nil
	}
	looksAtSum := func(v *ir.Value) bool {
		return v != next && v.Op != ir.Phi && (slices.Contains(v.Args, phi) || slices.Contains(v.Args, next))
	}
	if !slices.ContainsFunc(l.Block.Values, looksAtSum) {
		return nil
	}
	return next.Other(phi)
}

// startScans gives each sum so far, in every lane.
func (l *Vectorizable) startScans(b vector.Builder, start map[*ir.Value]*ir.Value) map[*ir.Value]*ir.Value {
	sums := map[*ir.Value]*ir.Value{}
	for _, phi := range l.Block.Phis() {
		if l.scans[phi] != nil {
			sums[phi] = b.Splat(start[phi])
		}
	}
	return sums
}

// writeScans gives the phis their values on one vector of trips, and moves the sums past those.
func (l *Vectorizable) writeScans(b vector.Builder, wides, sums map[*ir.Value]*ir.Value) {
	for _, phi := range l.Block.Phis() {
		if l.scans[phi] == nil {
			continue
		}
		terms := l.wide(b, wides, l.scans[phi])
		prefixes := b.PrefixSum(terms)
		wides[phi] = b.Binary(ir.Sub, b.Binary(ir.Add, sums[phi], prefixes), terms)
		sums[phi] = b.Binary(ir.Add, sums[phi], b.Rearrange(prefixes, func(int) int { return b.Lanes - 1 }))
	}
}
