package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"github.com/clove-cl/clove/internal/gokernel/interval"
)

// The messages are those of Go's runtime, so that a call's error is the same wherever it ran.

func (t *translator) element(p *place, index value) *place {
	p = t.through(p)
	if p.shape.kind == slice {
		p = fixed(t.load(p))
	}
	length := lengthOf(p)
	proof := t.prove(fact{kind: atMost, b: index.form}, fact{kind: below, a: index.form, b: length.form})
	t.check(proof, isOutside(index, length), "index out of range [$1] with length $2", index, length)
	return t.checkedElement(p, index)
}

// checkedElement is for an index that is known to be in range.
func (t *translator) checkedElement(p *place, index value) *place {
	switch {
	case p.shape.kind == slice || p.shape.isPlain():
		return t.elementOf(t.sliceFrom(p), index)
	case index.known && uint64(index.bits) < uint64(p.shape.length):
		return t.part(p, int(index.bits))
	}
	// The array is in parts, so the element is a copy of one.
	picked := t.stored(t.zero(p.shape.elem))
	for i := range int(p.shape.length) {
		t.emit("if (%s == %d) {", index.c, i)
		t.store(picked, t.load(t.part(p, i)))
		t.emit("}")
	}
	return fixed(t.load(picked))
}

// isOutside tests an index in 32 bits where that will do, since a vector then holds twice as many.
func isOutside(index, length value) string {
	if index.shape.size == 8 || index.shape.size == 4 && !index.shape.signed {
		return fmt.Sprintf("(ulong)%s >= (ulong)%s", index.c, length.c)
	}
	return fmt.Sprintf("(uint)%s >= (uint)min(%s, 1L << 31)", index.c, length.c)
}

func (t *translator) sliceFrom(p *place) value {
	switch {
	case p.shape.kind == slice:
		return t.load(p)
	case !p.shape.isPlain():
		t.refuse("a kernel cannot slice %s: a slice's elements must be numbers, bools, or arrays and structs of them", t.typeName(p.shape.goType))
	}
	return t.sliceOf(p)
}

func (t *translator) slice(e *ast.SliceExpr) value {
	result, base := t.shapeAt(e), t.base(e.X)
	var bounds [3]value
	for i, bound := range []ast.Expr{e.Low, e.High, e.Max} {
		if bound != nil {
			bounds[i] = t.index(bound)
		}
	}
	p := base()
	t.at(e.Lbrack)
	p = t.through(p)
	v, limit := t.sliceFrom(p), "length"
	if p.shape.kind == slice && !p.shape.text {
		limit = "capacity"
	}
	low, high, most := t.integer(intShape, 0), v.len(), v.parts[capPart]
	if p.shape.text {
		most = high
	}
	// ordered checks 0 <= x <= y. The proof is of x <= near, which is no more than y.
	ordered := func(x, y, near value, message string) int {
		proof := t.prove(fact{kind: atMost, b: x.form}, fact{kind: atMost, a: x.form, b: near.form})
		t.check(proof, fmt.Sprintf("(ulong)%s > (ulong)%s", x.c, y.c), "slice bounds out of range "+message, x, y)
		return proof
	}
	lowMessage := "[$1:$2]"
	switch {
	case e.Slice3:
		t.reslice(v, ordered(bounds[2], most, high, "[::$1] with "+limit+" $2"))
		ordered(bounds[1], bounds[2], bounds[2], "[:$1:$2]")
		high, most, lowMessage = t.convert(bounds[1], intShape), t.convert(bounds[2], intShape), "[$1:$2:]"
	case e.High != nil:
		t.reslice(v, ordered(bounds[1], most, high, "[:$1] with "+limit+" $2"))
		high = t.convert(bounds[1], intShape)
	}
	if e.Low != nil {
		ordered(bounds[0], high, high, lowMessage)
		low = t.convert(bounds[0], intShape)
	}
	at := v.at.element(low.form)
	if at.inside {
		at.index = nil
	}
	parts := []value{v.parts[nilPart], t.binary(token.SUB, high, low), t.binary(token.SUB, most, low)}
	return value{shape: result, c: t.address(result.elem, at, "%s + %s", v.c, low.c), at: at, parts: parts}
}

// reslice notes that v reaches past its length unless a proof holds.
func (t *translator) reslice(v value, proof int) {
	if proof != always {
		t.note(access{at: v.at, reslices: true, proof: proof})
	}
}

// asArray gives the start of a slice as an array.
func (t *translator) asArray(v value, s *shape) *place {
	length := value{shape: s}.len()
	proof := t.prove(fact{kind: atMost, a: length.form, b: v.len().form})
	const message = "cannot convert slice with length $1 to array or pointer to array with length $2"
	t.check(proof, v.len().c+" < "+length.c, message, v.len(), length)
	at, ctype := location{origin: v.at.origin, inside: true}, t.types.of(s)
	name := t.declareAddress(s, at.origin, "")
	t.emitLate(func() string { return fmt.Sprintf("%s = (%s %s *)%s;", name, at.origin.space(), ctype, v.c) })
	return &place{shape: s, c: "(*" + name + ")", at: at}
}

// each runs body for 0, 1, ... up to count.
func (t *translator) each(count value, body func(k value)) {
	counter, outer := t.declare(count.shape.scalarName(), "k"), t.facts
	t.emit("for (%s = 0; %[1]s < %s; %[1]s++) {", counter, count.c)
	body(t.counter(counter, count, byTrip))
	t.emit("}")
	t.facts = outer
}

// counter is the C variable name, which is at least 0 and below count.
func (t *translator) counter(name string, count value, varies variance) value {
	lo, hi := count.shape.limits()
	span := atom{op: interval.Span, operands: []form{{}, count.form.offset(-1)}, natural: count.shape.isUint64(), lo: lo, hi: hi}
	span.varies = varies | count.form.varies()
	k := value{shape: count.shape, c: name, form: t.fresh(span)}
	t.assume(fact{atMost, form{}, k.form, span.natural}, fact{below, k.form, count.form, span.natural})
	return k
}

func (t *translator) clearElements(v value) {
	t.bulk(v, func(k value) { t.clear(t.elementOf(v, k)) })
}

// copyElements copies as memmove does: from the end, if the source starts before the destination.
func (t *translator) copyElements(to, from value) value {
	count := t.extreme("min", to.len(), from.len())
	backward := t.declare("bool", "backward")
	t.emitLate(func() string {
		a, b := to.at.origin, from.at.origin
		if !mayMeet(a, b) {
			return backward + " = 0;"
		}
		return fmt.Sprintf("%s = %s < %s;", backward, from.c, to.c)
	})
	t.each(count, func(k value) {
		k = t.compute(intShape, "%s ? %s - 1 - %s : %[3]s", backward, count.c, k.c)
		t.store(t.elementOf(to, k), t.load(t.elementOf(from, k)))
	})
	return count
}

// mayMeet reports whether two addresses may point into the same root. Arguments that overlap are the host's concern.
func mayMeet(a, b *origin) bool {
	others := b.roots()
	return slices.ContainsFunc(a.roots(), func(r *root) bool { return slices.Contains(others, r) })
}

// compareText gives a number below, at or above zero, as x is to y.
func (t *translator) compareText(x, y value) value {
	order, end := t.compute(intShape, "%s - %s", x.len().c, y.len().c), t.name("end")
	t.each(t.extreme("min", x.len(), y.len()), func(k value) {
		a, b := t.load(t.elementOf(x, k)), t.load(t.elementOf(y, k))
		t.emit("if (%s != %s) { %s = %[1]s - %[2]s; goto %[4]s; }", a.c, b.c, order.c, end)
	})
	t.emit("%s:;", end)
	return order
}
