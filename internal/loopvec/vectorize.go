package loopvec

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/ir/vector"
)

// Vectorize puts a loop in front that takes so many vectors of trips at once.
func (l *Vectorizable) Vectorize(lanes, vectors int) {
	l.runAhead(lanes*vectors, func(scalar *ir.Builder, copies map[*ir.Value]*ir.Value) {
		b, wides := vector.NewBuilder(scalar, lanes), map[*ir.Value]*ir.Value{}
		// Each lane keeps a partial total. It may start as the total so far, unless that would count twice.
		for phi, op := range l.reductions {
			if wides[phi] = b.Splat(copies[phi]); op == ir.Add || op == ir.Xor {
				wides[phi] = b.Int(b.Vec(phi.Type), 0)
			}
		}
		sums := l.startScans(b, copies)
		for i := range vectors {
			first := l.onTrip(scalar, copies, i*lanes)
			l.writeVector(b, first, wides, false)
			l.writeScans(b, wides, sums)
			l.writeVector(b, first, wides, true)
			for phi := range l.reductions {
				wides[phi] = wides[phi.Args[l.back]]
			}
		}
		// What follows sees the values of the last trip, and the whole totals.
		last := l.onTrip(scalar, copies, lanes*vectors-1)
		for _, v := range l.Block.Values {
			if l.induced[v] {
				copies[v] = last[v]
			} else if l.totals[v] == nil && v.Type != ir.Void {
				copies[v] = b.EmitImm(ir.Extract, v.Type, uint64(lanes-1), wides[v])
			}
		}
		for phi, op := range l.reductions {
			copies[phi.Args[l.back]] = b.Binary(op, copies[phi], b.Reduce(op, wides[phi]))
		}
	})
}

func (l *Vectorizable) reductions(yield func(phi *ir.Value, op ir.Op) bool) {
	for _, phi := range l.Block.Phis() {
		if l.totals[phi] != nil && !yield(phi, l.folds[phi]) {
			return
		}
	}
}

// onTrip computes the induced values so many trips after the phis were what start holds.
func (l *Vectorizable) onTrip(b *ir.Builder, start map[*ir.Value]*ir.Value, trips int) map[*ir.Value]*ir.Value {
	values := map[*ir.Value]*ir.Value{}
	for _, v := range l.Block.Values {
		switch {
		case !l.induced[v]:
		case v.Op == ir.Phi:
			next := v.Args[l.back]
			values[v] = b.Binary(next.Op, start[v], b.Int(next.Args[1].Type, next.Args[1].Int()*int64(trips)))
		default:
			values[v] = b.EmitLike(v, v.Type, renamed(values, v.Args...)...)
		}
	}
	return values
}

func (l *Vectorizable) wide(b vector.Builder, wides map[*ir.Value]*ir.Value, v *ir.Value) *ir.Value {
	if v.Block != l.Block {
		return b.Splat(v)
	}
	return wides[v]
}

// writeVector does one vector of trips, given the induced values of the first: what follows from prefix
// sums, or else the rest.
func (l *Vectorizable) writeVector(b vector.Builder, first, wides map[*ir.Value]*ir.Value, scanned bool) {
	wide := func(v *ir.Value) *ir.Value { return l.wide(b, wides, v) }
	for _, v := range l.Block.Values {
		switch {
		case v.Type == ir.Ptr || v == l.test() || l.scanned[v] != scanned:
		case v.Op == ir.Phi && l.induced[v]:
			wides[v] = b.Binary(ir.Add, b.Splat(first[v]), b.Ramp(b.Vec(v.Type), 0, v.Args[l.back].Args[1].Int()))
		case v.Op == ir.Phi:
		case v.Op == ir.Load:
			wides[v] = b.Access(v, b.Vec(v.Type), first[v.Args[0]], nil, nil)
		case v.Op == ir.Store:
			b.Access(v, ir.Void, first[v.Args[0]], wide(v.Args[1]), nil)
		default:
			args := make([]*ir.Value, len(v.Args))
			for i, x := range v.Args {
				args[i] = wide(x)
			}
			if wides[v] = b.EmitLike(v, b.Vec(v.Type), args...); l.totals[v] != nil {
				wides[v].Flags = 0 // the partial sums are others
			}
		}
	}
}
