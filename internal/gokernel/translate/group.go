package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
)

// A kernel that ranges over kernel.Items is run by a whole work-group. The trips of such a loop are shared
// among the work-items, and a barrier follows. All of them run the code outside those loops, with the same
// values, but only the first stores to memory that they share.

const kernelPackage = "github.com/clove-cl/clove/kernel"

const (
	maxGroupSize     = 256 // which every GPU allows; longer loops take several rounds
	defaultGroupSize = 64  // where no loop has a constant length
)

// itemLoop is a loop over the items of a group.
type itemLoop struct {
	trip, end string // a C variable and a label
}

func (t *translator) itemSizes(e ast.Expr) ([]value, bool) {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return nil, false
	}
	if f := t.callee(call); f == nil || f.Pkg().Path() != kernelPackage {
		return nil, false
	}
	t.hoist(call.Args...)
	return t.values(call.Args, nil), true
}

func (t *translator) itemLoop(sizes []value, body func(...func() value)) {
	switch {
	case t.items != nil:
		t.refuse("loops over the items of a group cannot nest; use kernel.Items2")
	case t.Reduce != "":
		t.refuse("a kernel with work-groups cannot return a value; have each group store its own")
	}
	count := sizes[0]
	if len(sizes) == 2 {
		none := t.zero(intShape)
		if count = t.binary(token.MUL, sizes[0], sizes[1]); !count.known || sizes[0].bits < 0 {
			count = t.binary(token.MUL, t.extreme("max", sizes[0], none), t.extreme("max", sizes[1], none))
		}
	}
	size := int64(defaultGroupSize)
	if count.known {
		size = min(max(count.bits, 1), maxGroupSize)
	}
	t.GroupSize = max(t.GroupSize, int(size))

	l, outer := &itemLoop{t.declare("long", "item"), t.name("items")}, t.facts
	t.emitLate(func() string {
		if t.groupReads() {
			return "BARRIER;"
		}
		return ""
	})
	t.openItems(l.trip, count)
	t.items = l
	if len(sizes) == 1 {
		body(just(t.counter(l.trip, count, byItem)))
	} else {
		x, y := t.compute(intShape, "(ulong)%s %% %s", l.trip, sizes[0].c), t.compute(intShape, "(ulong)%s / %s", l.trip, sizes[0].c)
		body(just(t.counter(x.c, sizes[0], byItem)), just(t.counter(y.c, sizes[1], byItem)))
	}
	t.items, t.facts = nil, outer
	t.emit("}")
	t.emit("%s: END_ITEMS;", l.end)
}

func (t *translator) openItems(trip string, count value) {
	t.emitLate(func() string {
		if count.known && count.bits <= int64(t.GroupSize) {
			return fmt.Sprintf("if ((%s = ITEM) < %s) {", trip, count.c)
		}
		return fmt.Sprintf("for (%s = ITEM; %[1]s < %s; %[1]s += %[3]d) {", trip, count.c, t.GroupSize)
	})
}

// share moves to local memory the variables that items write and that were declared outside their loop.
func (t *translator) share() {
	for _, a := range t.accesses {
		for _, r := range a.at.origin.roots() {
			if a.changes() && r.space == "private" && r.items != a.items {
				r.space = "local"
			}
		}
	}
}

// groupReads reports whether code outside the loops over items reads memory that one of them may write.
func (t *translator) groupReads() bool {
	return slices.ContainsFunc(t.accesses, func(a access) bool {
		return a.items == nil && !a.writes && !a.reslices && slices.ContainsFunc(a.at.origin.roots(), t.isShared)
	})
}

func (t *translator) isShared(r *root) bool {
	return r.space == "local" || r.space == "global" && t.Params[r.param].Written
}

// byLeader reports whether a store outside the loops over items is the first work-item's job.
func (t *translator) byLeader(o *origin, pos token.Pos) bool {
	if t.GroupSize > 0 && o.space() == "" && slices.ContainsFunc(o.roots(), func(r *root) bool { return r.space == "private" }) {
		t.refuseAt(pos, "this may point at a variable or at memory that a group shares, and a device must know which")
	}
	return t.GroupSize > 0 && o.space() != "private"
}

// effect emits a C statement that stores to o.
func (t *translator) effect(o *origin, statement string) {
	inGroup, pos := t.items == nil && !t.inBulk, t.pos
	t.emitLate(func() string {
		if o.space() == "global" {
			statement = "if (LIVE) " + statement
		}
		if inGroup && t.byLeader(o, pos) {
			return "BARRIER; if (ITEM == 0) { " + statement + " } BARRIER;"
		}
		return statement
	})
}

// update returns the old value at p. It runs the atomic C expression shared or, where no other work-item
// can see p, assigns the other.
func (t *translator) update(p *place, shared, updated string) value {
	o, inGroup, pos := p.at.origin, t.items == nil, t.pos
	old, told := t.compute(p.shape, "0"), t.name("told")
	t.decls = append(t.decls, func() (string, string) {
		if inGroup && t.byLeader(o, pos) {
			return "local " + p.shape.scalarName(), told
		}
		return "", ""
	})
	t.emitLate(func() string {
		switch o.space() {
		case "":
			t.refuseAt(pos, "an atomic operation must know whether it is on a variable or on a slice")
		case "private":
			return fmt.Sprintf("%s = %s; %[2]s = %s;", old.c, p.c, updated)
		case "global":
			shared = "LIVE ? " + shared + " : 0"
		}
		if inGroup && t.GroupSize > 0 {
			return fmt.Sprintf("BARRIER; if (ITEM == 0) %s = %s; BARRIER; %s = %[1]s;", told, shared, old.c)
		}
		return old.c + " = " + shared + ";"
	})
	return old
}

// bulk runs body, which only stores, for each index of v. A group shares that work.
func (t *translator) bulk(v value, body func(k value)) {
	o, nested, pos := v.at.origin, t.inBulk, t.pos
	inGroup := t.items == nil && !nested
	k, count, outer := t.declare("long", "k"), v.len(), t.facts
	t.emitLate(func() string {
		if inGroup && t.byLeader(o, pos) {
			return fmt.Sprintf("BARRIER; for (%s = ITEM; %[1]s < %s; %[1]s += %[3]d) {", k, count.c, t.GroupSize)
		}
		return fmt.Sprintf("for (%s = 0; %[1]s < %s; %[1]s++) {", k, count.c)
	})
	t.inBulk = true
	body(t.counter(k, count, byTrip))
	t.inBulk, t.facts = nested, outer
	t.emitLate(func() string {
		if inGroup && t.byLeader(o, pos) {
			return "} BARRIER;"
		}
		return "}"
	})
}
