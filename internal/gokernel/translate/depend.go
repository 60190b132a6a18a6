package translate

import (
	"go/token"
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/gokernel/interval"
)

// access is a load or a store of plain data, or a slice expression that may reach past a length.
type access struct {
	at        location
	writes    bool
	atomic    bool
	discarded bool // what it reads goes nowhere but back to the same place
	reslices  bool
	proof     int // that it does not

	pos   token.Pos
	items *itemLoop
	facts []fact
}

func (a access) changes() bool { return a.writes || a.atomic }

func (t *translator) note(a access) {
	a.pos, a.items, a.facts = t.pos, t.items, t.facts
	t.accesses = append(t.accesses, a)
}

// summarize tells the host what the kernel does with each argument.
func (t *translator) summarize(index form) {
	for _, r := range t.roots {
		t.Params[r.param].Elementwise = len(t.Indices) == 1 && t.GroupSize == 0 && !r.array
	}
	for _, a := range t.accesses {
		for _, r := range a.at.origin.roots() {
			if a.writes && (r.readOnly || r.space == "constant") {
				t.refuseAt(a.pos, readOnlyReason)
			}
			if r.space != "global" {
				continue
			}
			p := &t.Params[r.param]
			p.Written = p.Written || a.writes
			p.Elementwise = p.Elementwise && a.at.index != nil && a.at.index.equal(index)
			if a.reslices && !slices.Contains(p.Reslices, a.proof) {
				p.Reslices = append(p.Reslices, a.proof)
			}
		}
	}
	t.Replayable = !t.Generic && !slices.ContainsFunc(t.accesses, func(a access) bool {
		looks := (a.atomic || !a.writes) && !a.discarded && !a.reslices
		return looks && slices.ContainsFunc(a.at.origin.roots(), func(r *root) bool { return r.space == "global" && t.isShared(r) })
	})
}

// checkDependences refuses the stores by which calls, or the items of a group, plainly depend on each other.
func (t *translator) checkDependences() {
	for _, store := range t.accesses {
		r := store.at.origin.root
		if !store.writes || store.atomic || !store.isPlain() || !t.isShared(r) {
			continue
		}
		if r.space == "global" {
			t.checkStore(store, byIndex, "calls", "use sync/atomic, or return a value from a kernel marked sum, min or max")
		}
		if store.items != nil {
			t.checkStore(store, byItem, "items of a group", "use sync/atomic, or an array with an element for each")
		}
	}
}

// isPlain reports whether it is known which element a is of.
func (a access) isPlain() bool { return a.at.origin.root != nil && a.at.index != nil && !a.reslices }

// maxPlainDistance is in calls. A range may well be shorter than a greater one.
const maxPlainDistance = 16

func (t *translator) checkStore(store access, by variance, who, advice string) {
	name, index := store.at.origin.root.name, *store.at.index
	if store.guard(by) == pinned {
		return
	}
	sameForAll := index.varies()&(by|byData) == 0
	if sameForAll && store.guard(by) == differs {
		t.refuseAt(store.pos, "all %s write the same place in %s, so they depend on each other; %s", who, name, advice)
	}
	ignored := t.ignoredIndex(index)
	for _, other := range t.accesses {
		if !store.mayMeet(other, by) {
			continue
		}
		distance := index.plus(*other.at.index, -1)
		switch {
		case !distance.isConst():
		case distance.k == 0 && sameForAll && !other.writes:
			t.refuseAt(store.pos, "all %s update the same place in %s, so they depend on each other; %s", who, name, advice)
		case distance.k == 0 && !other.writes && by == byIndex && ignored != "":
			t.refuseAt(store.pos, "the calls for all %s update the same place in %s, so they depend on each other; make that a loop inside the kernel, or use sync/atomic", ignored, name)
		case distance.k != 0 && store.guard(by) != selective && store.movesBy(distance.k, by):
			t.refuseAt(store.pos, "the %s depend on each other: one writes the element of %s that another uses; write to a second slice", who, name)
		}
	}
}

// ignoredIndex names one of the kernel's indices that f plainly does not change with, or none.
func (t *translator) ignoredIndex(f form) string {
	for dim, name := range t.Indices {
		if !f.mayFollow(dim) {
			return name
		}
	}
	return ""
}

func (f form) mayFollow(dim int) bool {
	return slices.ContainsFunc(f.terms, func(x term) bool {
		switch x.atom.op {
		case interval.Index:
			return x.atom.lo == int64(dim)
		case interval.Mul:
			return slices.ContainsFunc(x.atom.operands, func(g form) bool { return g.mayFollow(dim) })
		}
		return x.atom.varies&(byIndex|byData) != 0
	})
}

func (a access) mayMeet(other access, by variance) bool {
	if !other.isPlain() || other.at.origin.root != a.at.origin.root || other.guard(by) == pinned {
		return false
	}
	sameField := strings.HasPrefix(a.at.path, other.at.path) || strings.HasPrefix(other.at.path, a.at.path)
	return sameField && (by == byIndex || other.items == a.items)
}

// movesBy reports whether a's index moves by distance from one call to another nearby.
func (a access) movesBy(distance int64, by variance) bool {
	return slices.ContainsFunc(a.at.index.terms, func(x term) bool {
		isID := x.atom.op == interval.Index || x.atom.op == interval.Span && x.atom.varies == byItem
		calls := distance / x.by
		return isID && x.atom.varies == by && distance%x.by == 0 && max(calls, -calls) <= a.reach(x.atom)
	})
}

// reach is how far apart two values of an index may plainly be, at a.
func (a access) reach(id *atom) int64 {
	reach := int64(maxPlainDistance)
	for _, f := range a.facts {
		if slack := f.slack(); f.kind <= atMost && slices.Equal(slack.terms, []term{{id, -1}}) {
			reach = min(reach, slack.k)
		}
	}
	return reach
}

// guard says how few calls may reach a: pinned if perhaps only one, selective if that depends on data,
// and differs if plainly many.
func (a access) guard(by variance) factKind {
	kind := differs
	for _, f := range a.facts {
		slack := f.slack()
		switch varies := slack.varies(); {
		case f.kind > differs:
			kind = max(kind, f.kind)
		case varies&byData != 0:
			kind = max(kind, selective)
		case varies&by != 0 && !f.leavesMany():
			kind = pinned
		}
	}
	return kind
}

// leavesMany reports whether f only trims the ends of a range, as i > 0 and i < n-1 do.
func (f fact) leavesMany() bool {
	slack := f.slack()
	moving := slack.varying().terms
	if len(moving) != 1 || moving[0].atom.op != interval.Index && moving[0].atom.op != interval.Span {
		return false
	}
	switch {
	case f.kind == differs:
		return true
	case moving[0].by > 0: // a lower bound
		return len(slack.terms) == 1
	}
	return len(slack.terms) > 1 || slack.k > 0
}
