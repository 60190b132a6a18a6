package translate

import (
	"fmt"
	"go/token"
	"math"

	"github.com/clove-cl/clove/internal/gokernel/interval"
)

func (t *translator) binary(op token.Token, x, y value) value {
	switch s := x.shape; {
	case op.Precedence() == token.EQL.Precedence():
		return t.compare(op, x, y)
	case s.complex:
		return t.complexOp(op, x, y)
	case s.kind == float:
		scales := op == token.MUL || op == token.QUO // Go divides by a power of two by multiplying
		t.multiplies, t.adds = t.multiplies || scales, t.adds || !scales
		return t.compute(s, "%s %s %s", x.c, op, y.c)
	case s.text:
		t.refuse("a kernel cannot join strings, which allocates")
	case op == token.SHL || op == token.SHR:
		return t.shift(op, x, y)
	case op == token.QUO || op == token.REM:
		return t.divide(op, x, y)
	}
	return t.arithmetic(op, x, y)
}

// unsignedName is the C type in which arithmetic on s wraps. Narrower ones would be promoted to int.
func (s *shape) unsignedName() string {
	if s.size == 8 {
		return "ulong"
	}
	return "uint"
}

func wrapping(s *shape, x string, op token.Token, y string) string {
	return fmt.Sprintf("(%s)((%s)%s %s (%[2]s)%[5]s)", s.scalarName(), s.unsignedName(), x, op, y)
}

func (t *translator) arithmetic(op token.Token, x, y value) value {
	s := x.shape
	opaque := func() form { return t.anyOf(s, x.form.varies()|y.form.varies()) }
	var f form
	switch op {
	case token.ADD:
		f = t.wrap(x.form.plus(y.form, 1), s)
	case token.SUB:
		f = t.wrap(x.form.plus(y.form, -1), s)
	case token.MUL:
		f = t.product(x.form, y.form, s)
	case token.AND:
		return t.compute(s, "%s & %s", x.c, y.c).as(t.apply(interval.And, s, false, x.form, y.form))
	case token.AND_NOT:
		return t.compute(s, "%s & ~%s", x.c, y.c).as(opaque())
	default:
		return t.compute(s, "%s %s %s", x.c, op, y.c).as(opaque())
	}
	if f.isConst() {
		return t.integer(s, f.k)
	}
	return t.compute(s, "%s", wrapping(s, x.c, op, y.c)).as(f)
}

func (t *translator) negative(x value) value {
	switch {
	case x.shape.complex:
		return value{shape: x.shape, parts: []value{t.negative(x.parts[0]), t.negative(x.parts[1])}}
	case x.shape.kind == float:
		return t.compute(x.shape, "-%s", x.c)
	}
	return t.arithmetic(token.SUB, t.zero(x.shape), x)
}

func (t *translator) divide(op token.Token, x, y value) value {
	s := x.shape
	if !y.known || y.bits == 0 {
		t.check(t.prove(fact{kind: below, b: y.form}), y.c+" == 0", "integer divide by zero")
	}
	f := t.apply(map[token.Token]interval.Op{token.QUO: interval.Div, token.REM: interval.Rem}[op], s, s.isUint64(), x.form, y.form)
	if s.isUint64() && op == token.REM { // whatever the dividend's bits
		f = t.apply(interval.Rem, s, true, t.fresh(atom{op: interval.Const, hi: math.MaxInt64, varies: x.form.varies()}), y.form)
	}
	if !s.signed || s.size < 4 || y.known && y.bits != -1 {
		return t.compute(s, "%s %s %s", x.c, op, y.c).as(f)
	}
	// C leaves the least integer over -1 undefined.
	if op == token.QUO {
		x = t.compute(s, "%s == -1 ? %s : %s", y.c, wrapping(s, "0", token.SUB, x.c), x.c)
	}
	return t.compute(s, "%s %s (%s == -1 ? 1 : %[3]s)", x.c, op, y.c).as(f)
}

// shift spells out the counts that OpenCL C would take modulo the width.
func (t *translator) shift(op token.Token, x, count value) value {
	s := x.shape
	if count.shape.signed {
		t.check(t.prove(fact{kind: atMost, b: count.form}), count.c+" < 0", "negative shift amount")
	}
	by := func(n string) string {
		if op == token.SHL {
			return wrapping(s, x.c, op, n)
		}
		return fmt.Sprintf("%s >> %s", x.c, n)
	}
	f := t.anyOf(s, x.form.varies()|count.form.varies())
	switch inWidth := uint64(count.bits) < uint64(s.bits()); {
	case count.known && inWidth:
		return t.compute(s, "%s", by(fmt.Sprint(count.bits))).as(t.shifted(op, x, count.bits, f))
	case op == token.SHR && s.signed:
		return t.compute(s, "%s", by(fmt.Sprintf("((ulong)%s < %d ? (int)%[1]s : %[3]d)", count.c, s.bits(), s.bits()-1))).as(f)
	}
	return t.compute(s, "(ulong)%s < %d ? %s : 0", count.c, s.bits(), by("(int)"+count.c)).as(f)
}

func (t *translator) shifted(op token.Token, x value, count int64, otherwise form) form {
	s := x.shape
	switch {
	case count == 0:
		return x.form
	case op == token.SHR && s.isUint64() && x.form.varies()&byData != 0:
		return t.fresh(atom{op: interval.Const, hi: int64(uint64(math.MaxUint64) >> count), varies: x.form.varies()})
	case count == 63:
		return otherwise
	case op == token.SHL:
		return t.product(x.form, t.constant(1<<count), s)
	}
	return t.apply(interval.Div, s, true, x.form, t.constant(1<<count))
}

func (t *translator) negateIf(negate bool, v value) value {
	switch {
	case !negate:
		return v
	case v.known:
		return truth(v.bits == 0)
	}
	return value{shape: v.shape, c: "(!" + v.c + ")", yes: v.no, no: v.yes}
}

func (t *translator) compare(op token.Token, x, y value) value {
	switch s := x.shape; {
	case s.text:
		return t.compare(op, t.compareText(x, y), t.zero(intShape))
	case op == token.NEQ:
		return t.negateIf(true, t.compare(token.EQL, x, y))
	case op == token.GTR:
		return t.compare(token.LSS, y, x)
	case op == token.GEQ:
		return t.compare(token.LEQ, y, x)
	case s.kind > float:
		return t.equal(x, y)
	}
	v := t.compute(boolShape, "%s %s %s", x.c, op, y.c)
	if x.shape.kind != integer {
		return v
	}
	a, b, unsigned := x.form, y.form, x.shape.isUint64()
	switch op {
	case token.LSS:
		v.yes, v.no = []fact{{below, a, b, unsigned}}, []fact{{atMost, b, a, unsigned}}
	case token.LEQ:
		v.yes, v.no = []fact{{atMost, a, b, unsigned}}, []fact{{below, b, a, unsigned}}
	default:
		v.yes, v.no = []fact{{atMost, a, b, unsigned}, {atMost, b, a, unsigned}}, []fact{{differs, a, b, unsigned}}
		if varies := a.varies() | b.varies(); varies != 0 && varies&byData == 0 {
			v.yes = append(v.yes, fact{kind: pinned})
		}
	}
	return v
}

// equal compares what is not a number.
func (t *translator) equal(x, y value) value {
	switch s := x.shape; {
	case s.isStatic():
		return truth(x.ref == y.ref)
	case s.kind == pointer: // through one variable, whose space suits both
		p := t.variable(s, "the comparison")
		t.store(p, x)
		x = t.load(p)
		t.store(p, y)
		return t.compute(boolShape, "%s == %s && %s == %s", x.c, p.c, x.parts[nilPart].c, y.parts[nilPart].c)
	}
	all := t.compute(boolShape, "1")
	and := func(x, y value) { t.emit("%s &= %s;", all.c, t.compare(token.EQL, x, y).c) }
	if x.shape.kind == array && x.shape.isPlain() {
		t.each(x.len(), func(k value) {
			and(t.load(t.elementOf(t.sliceOf(fixed(x)), k)), t.load(t.elementOf(t.sliceOf(fixed(y)), k)))
		})
	}
	for i := range x.parts {
		if x.shape.kind == array || x.shape.fields[i].name != "_" {
			and(x.parts[i], y.parts[i])
		}
	}
	return all
}

// complexOp multiplies and divides in float64, as Go does.
func (t *translator) complexOp(op token.Token, x, y value) value {
	if op == token.ADD || op == token.SUB {
		return value{shape: x.shape, parts: []value{t.binary(op, x.parts[0], y.parts[0]), t.binary(op, x.parts[1], y.parts[1])}}
	}
	t.multiplies, t.adds = true, true
	wide := func(v value) string { return t.convert(v, float64Shape).c }
	a, b, c, d := wide(x.parts[0]), wide(x.parts[1]), wide(y.parts[0]), wide(y.parts[1])
	re, im := fmt.Sprintf("%s * %s - %s * %s", a, c, b, d), fmt.Sprintf("%s * %s + %s * %s", a, d, b, c)
	if op == token.QUO {
		q := t.declare("double2", "")
		t.emit("%s = go_quotient(%s, %s, %s, %s);", q, a, b, c, d)
		re, im = q+".x", q+".y"
	}
	part := x.shape.fields[0].shape
	return value{shape: x.shape, parts: []value{t.compute(part, "%s", re), t.compute(part, "%s", im)}}
}

// extreme is the built-in min or max.
func (t *translator) extreme(name string, x, y value) value {
	switch s := x.shape; s.kind {
	case float:
		return t.compute(s, "go_%s_%s(%s, %s)", name, s.scalarName(), x.c, y.c)
	case integer:
		op := map[string]interval.Op{"min": interval.Min, "max": interval.Max}[name]
		return t.compute(s, "%s((%s)%s, (%[2]s)%[4]s)", name, s.scalarName(), x.c, y.c).as(t.apply(op, s, s.isUint64(), x.form, y.form))
	}
	p := t.stored(x)
	t.emit("if (%s) {", t.compare(map[string]token.Token{"min": token.LSS, "max": token.GTR}[name], y, x).c)
	t.store(p, y)
	t.emit("}")
	return t.load(p)
}

func (t *translator) convert(v value, to *shape) value {
	from := v.shape
	switch {
	case to.text != from.text:
		t.refuse("a kernel cannot convert %s to %s, which allocates", t.typeName(from.goType), t.typeName(to.goType))
	case from.kind == slice && to.kind == array:
		return t.load(t.asArray(v, to))
	case from.kind == slice && to.kind == pointer:
		p := t.addressOf(t.asArray(v, to.elem))
		p.shape, p.parts = to, v.parts[:1]
		return p
	case to.complex:
		part := to.fields[0].shape
		return value{shape: to, parts: []value{t.convert(v.parts[0], part), t.convert(v.parts[1], part)}}
	case to.kind == integer || to.kind == float:
		if to.scalarName() != from.scalarName() {
			return t.convertNumber(v, to)
		}
	}
	v.shape = to
	return v
}

func (t *translator) convertNumber(v value, to *shape) value {
	from := v.shape
	switch {
	case from.kind == integer && to.kind == integer:
		f := v.form
		if widens := to.size > from.size && (to.signed || !from.signed); !widens {
			f = t.wrap(f, to)
		}
		return t.compute(to, "(%s)%s", to.scalarName(), v.c).as(f)
	case to.kind == integer: // through the type that amd64 converts to
		through := "int"
		if to.isUint64() {
			through = "ulong"
		} else if to.size == 8 || to.size == 4 && !to.signed {
			through = "long"
		}
		if v.exactly {
			v.c, from = v.single, float32Shape
		}
		return t.compute(to, "(%s)go_%s_%s(%s)", to.scalarName(), through, from.scalarName(), v.c)
	case v.single != "":
		return t.compute(to, "%s", v.single)
	}
	result := t.compute(to, "(%s)%s", to.scalarName(), v.c)
	if from.kind == float && to.size == 8 {
		result.single, result.exactly = v.c, true
	}
	return result
}
