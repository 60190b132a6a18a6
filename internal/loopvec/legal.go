package loopvec

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// Vectorizable is a loop whose trips can run side by side. They touch neighbouring elements, and pass
// nothing on but counters, integer reductions and integer prefix sums.
//
// Assumes: neighbouring trips touch neighbouring elements (proved modulo 2³², which is enough in a
// small object, since every trip runs), and no store meets another access (proved by analysis.Distinct).
type Vectorizable struct {
	Counted
	induced map[*ir.Value]bool      // it follows from the counters alone
	totals  map[*ir.Value]*ir.Value // the phi of the reduction that it is a running total of
	folds   map[*ir.Value]ir.Op     // by that phi
	scans   map[*ir.Value]*ir.Value // by the phi of a prefix sum, what each trip adds
	scanned map[*ir.Value]bool      // it follows from a prefix sum
}

// Vectorizable gives nil if c is not. isSmall tells the addresses in objects of at most launch.MaxSmall bytes.
func (c Counted) Vectorizable(isSmall func(p *ir.Value) bool) *Vectorizable {
	l := &Vectorizable{Counted: c, induced: map[*ir.Value]bool{}, totals: map[*ir.Value]*ir.Value{}, folds: map[*ir.Value]ir.Op{}}
	if !l.findScans() {
		return nil
	}
	var accesses []*ir.Value
	for _, v := range c.Block.Values {
		if !l.admits(v) || v.Op.IsAccess() && !isSmall(v.Args[0]) {
			return nil
		} else if v.Op.IsAccess() {
			accesses = append(accesses, v)
		}
	}
	for _, store := range accesses {
		meets := func(other *ir.Value) bool {
			p, q := other.Args[0], store.Args[0]
			return p != q && !analysis.Distinct(p, q, c.Block.Func.Params)
		}
		if store.Op == ir.Store && slices.ContainsFunc(accesses, meets) {
			return nil
		}
	}
	if accesses == nil || l.test().Block != c.Block || !l.passesOnlyTotals() {
		return nil
	}
	return l
}

func (l *Vectorizable) test() *ir.Value { return l.Block.Args[0] }

// admits classifies v, and reports whether a vector can stand for it.
func (l *Vectorizable) admits(v *ir.Value) bool {
	isPointer := func(x *ir.Value) bool { return x.Type == ir.Ptr }
	usesTotal := slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return l.totals[x] != nil })
	switch {
	case l.scans[v] != nil:
		return true
	case v.Op == ir.Phi:
		if _, l.induced[v] = l.Advance(v); !l.induced[v] {
			l.totals[v] = v
		}
		return v.Type.IsInt() && v.Type != ir.I1 || l.induced[v]
	case v.Op == ir.Load || v.Op == ir.Store:
		by, ok := l.Advance(v.Args[0])
		isContiguous := ok && by == int64(v.AccessType().Size())
		return isContiguous && v.Flags == 0 && v.AccessType() != ir.Ptr && !usesTotal
	case !v.Op.Lanewise() || slices.Contains(v.Args, l.test()):
		return false
	case usesTotal:
		return l.addsToTotal(v)
	}
	l.induced[v] = !slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return x.Block == l.Block && !l.induced[x] })
	if v.Op == ir.PtrAdd || v == l.test() { // these stay scalar
		return l.induced[v]
	}
	return !isPointer(v) && !slices.ContainsFunc(v.Args, isPointer)
}

// addsToTotal reports whether v folds something into a total, or chooses whether to.
func (l *Vectorizable) addsToTotal(v *ir.Value) bool {
	if len(v.Args) < 2 {
		return false
	}
	x, y, op := l.totals[v.Args[len(v.Args)-2]], l.totals[v.Args[len(v.Args)-1]], v.Op
	if op == ir.Select {
		l.totals[v] = x
		return x == y
	}
	if op == ir.Sub && y == nil { // total - n = total + -n
		op = ir.Add
	}
	if x == nil {
		x, y = y, x
	}
	if l.totals[v] = x; l.folds[x] == ir.Invalid {
		l.folds[x] = op
	}
	reassociates := op == ir.Add || op.IsBitwise() || op.IsMinMax()
	return y == nil && l.folds[x] == op && reassociates
}

// passesOnlyTotals reports whether each total goes round the loop, and leaves it only when it is whole.
func (l *Vectorizable) passesOnlyTotals() bool {
	for phi, op := range l.reductions {
		if l.totals[phi.Args[l.back]] != phi || op == ir.Invalid {
			return false
		}
	}
	return !slices.ContainsFunc(l.exit().Phis(), func(phi *ir.Value) bool {
		v := phi.Args[l.exit().PredIndex(l.Block)]
		return l.totals[v] != nil && l.totals[v].Args[l.back] != v
	})
}
