package kernelgen

import "strings"

// place is something that holds a value.
type place struct {
	ctype
	name              func() *node
	writable, uniform bool
	limit             int // if not 0, its value is always from 0 to this
}

func named(name string) func() *node { return func() *node { return text(name) } }

// find returns a place that matches, favouring the latest, or nil.
func (g *generator) find(match func(*place) bool) *place {
	var found *place
	weights := 0
	for i := range g.places {
		if p := &g.places[i]; (p.uniform || !g.uniform) && match(p) {
			if weights += i + 4; g.IntN(weights) < i+4 {
				found = p
			}
		}
	}
	return found
}

// expr makes a value of type t, with no effects.
func (g *generator) expr(t ctype, depth int) *node {
	var operands []*node
	operand := func() *node {
		operands = append(operands, g.expr(t, g.IntN(depth)))
		return operands[len(operands)-1]
	}
	var n *node
	switch k := g.IntN(20); {
	case depth == 0:
		n = g.leaf(t)
	case k < 2:
		n = text("(($)($ ? $ : $))", t, g.condition(depth-1), operand(), operand())
	case k < 4:
		from := g.scalarType().vec(t.lanes)
		n = g.convert(t, from, g.expr(from, depth-1))
	case k < 7:
		n = g.read(t, depth-1)
	case k < 10 && g.lanes > 1:
		n = g.moveLanes(t, depth-1)
	case k == 10 && !g.Plain:
		n = g.builtin(t, operand)
	case k == 11 && t.lanes == 1:
		n = text("(($)$)", t, oneOf(g, g.condition, g.signedIndex)(depth-1))
	case t == floatType && g.chance(10):
		n = text("((float)($ $ $))", operand(), oneOf(g, "+", "*", "/", "<"), oneOf(g, "0.5", "0.1", "3.0"))
	case t.isFloat() && g.chance(10):
		n = text("($1 $2 $3 ? $1 : $3)", operand(), oneOf(g, "<", ">", "<="), operand())
	case t.isFloat() && g.chance(15):
		n = text("(-$)", operand())
	case t.isFloat():
		n = text("($ $ $)", operand(), oneOf(g, "+", "+", "-", "*", "*", "/"), operand())
	default:
		n = g.integer(t, operand)
	}
	return text("$", n).or(text("(($)1)", t)).or(operands...)
}

func (g *generator) leaf(t ctype) *node {
	if p := g.find(func(p *place) bool { return p.ctype == t }); p != nil && g.chance(70) {
		return p.name()
	}
	if p := g.find(func(p *place) bool { return p.lanes == t.lanes && (t.isFloat() || !p.isFloat()) }); p != nil && g.chance(50) {
		return g.convert(t, p.ctype, p.name())
	}
	return g.literal(t)
}

// integer does arithmetic that could overflow without a sign, and avoids the quotients that do not exist.
func (g *generator) integer(t ctype, operand func() *node) *node {
	unsigned, back := text("($)", choose(t.size == 8, sizeType, uintType)), text("($)", t)
	if t.lanes > 1 {
		unsigned, back = text("as_$", t.as('u')), text("as_$", t)
	}
	x, y := operand(), oneOf(g, operand, operand, func() *node { return g.literal(t) })()
	count := text("($ & ($)$)", y, t, 8*t.size-1)
	switch k := g.IntN(14); {
	case k < 5:
		return text("($1($2($3) $4 $2($5)))", back, unsigned, x, oneOf(g, "+", "+", "-", "*"), y)
	case k < 8:
		return text("(($)($ $ $))", t, x, oneOf(g, "&", "|", "^"), y)
	case k == 8:
		return text("($1($2($3) << $2($4)))", back, unsigned, x, count)
	case k == 9:
		return text("(($)($ >> $))", t, x, choose(g.Plain || g.chance(50), count, y))
	case k == 10:
		return text("(($)($ $ ($)$))", t, x, oneOf(g, "/", "%"), t, oneOf(g, 2, 3, 7, 10, 16, 100, 2+g.IntN(120)))
	case k == 11:
		return text("(($1)($2 $3 (($4 & ($1)63) + ($1)1)))", t, x, oneOf(g, "/", "%"), y)
	case k == 12:
		return text("(($1)($2 $3 $4 ? $2 : $4))", t, x, oneOf(g, "<", ">", "<=", ">="), y)
	}
	return text("(($)~$)", t, x)
}

func (g *generator) builtin(t ctype, operand func() *node) *node {
	call := oneOf(g, "min($, $)", "max($, $)", "rotate($, $)", "clz($)", "popcount($)", "mul_hi($, $)", "add_sat($, $)", "sub_sat($, $)",
		"hadd($, $)", "bitselect($, $, $)", "select($, $, $)", "as_T(abs($))", "as_T(abs_diff($, $))")
	if t.isFloat() {
		call = oneOf(g, "fabs($)", "sqrt($)", "floor($)", "ceil($)", "rint($)", "trunc($)", "fma($, $, $)", "mad($, $, $)", "fmin($, $)", "fmax($, $)",
			choose(t.lanes == 1, oneOf(g, "sin($)", "exp($)", "log($)"), "step($, $)"))
	}
	args := make([]any, strings.Count(call, "$"))
	for i := range args {
		args[i] = operand()
	}
	return text(strings.Replace(call, "T", t.String(), 1), args...)
}

func (g *generator) swizzle(from, lanes int) string {
	digits := ".s"
	for range lanes {
		digits += string("0123456789abcdef"[g.IntN(from)])
	}
	return digits
}

func (g *generator) moveLanes(t ctype, depth int) *node {
	switch k := g.IntN(5); {
	case k == 0 && t.lanes > 1:
		lanes := make([]*node, t.lanes)
		for i := range lanes {
			lanes[i] = g.expr(t.vec(1), 0)
		}
		return text("(($)($))", t, join(lanes, ", "))
	case k == 1 && t.lanes > 1:
		return text("(($)($))", t, g.expr(t.vec(1), depth))
	case k == 2 && t.lanes > 1:
		return text("($ $ $ ? $ : $)", g.expr(t, depth), oneOf(g, "<", "==", ">="), g.expr(t, 0), g.expr(t, 0), g.expr(t, 0))
	case k == 3 && !t.isFloat() && t.lanes != 3:
		from := g.integerType()
		if lanes := t.bytes() / from.size; 0 < lanes && lanes <= 16 {
			return text("as_$($)", t, g.expr(from.vec(lanes), depth))
		}
	}
	return text("$$", g.expr(t.vec(g.lanes), depth), g.swizzle(g.lanes, t.lanes))
}

// condition makes an int that is 0 or 1.
func (g *generator) condition(depth int) *node {
	relation := oneOf(g, "<", "<", ">", "<=", ">=", "==", "!=")
	var n *node
	switch k := g.IntN(12); {
	case k < 2 && depth > 0:
		x, y := g.condition(depth-1), g.condition(depth-1)
		n = text("($ $ $)", x, oneOf(g, "&&", "&&", "||", "&", "^"), y).or(x, y)
	case k == 2 && depth > 0:
		n = text("(!$)", g.condition(depth-1))
	case k == 3 && g.lanes > 1:
		t := g.scalarType().vec(g.lanes)
		n = text("$($ $ $)", oneOf(g, "any", "all"), g.expr(t, depth), relation, g.expr(t, 0))
	case k == 4:
		n = text("(($ & $) == 0)", g.expr(g.integerType(), depth), oneOf(g, 1, 2, 3, 16))
	case k < 9:
		t := g.indexType()
		n = text("($ $ $)", g.index(t, depth, 500), relation, g.index(t, 0, 500))
	default:
		t := g.scalarType()
		n = text("($ $ $)", g.expr(t, depth), relation, g.expr(t, 0))
	}
	return text("$", n).or(text("1"), text("0"))
}

func (g *generator) indexType() ctype { return oneOf(g, intType, intType, uintType, sizeType) }

func (g *generator) signedIndex(depth int) *node { return g.index(intType, depth, 1<<20) }

// index makes the kind of arithmetic that addresses come from. It never wraps, and its size is at most limit.
func (g *generator) index(t ctype, depth, limit int) *node {
	var n *node
	switch k, c := g.IntN(12), oneOf(g, 2, 2, 3, 4, 5, 8); {
	case depth == 0 || limit < 16:
		n = text("(($)$)", t, g.IntN(min(limit, oneOf(g, 3, 9, 40))+1))
		if p := g.find(func(p *place) bool { return p.limit != 0 && p.limit <= limit }); p != nil && g.chance(75) {
			n = text("(($)$)", t, p.name())
		}
	case k < 5:
		x, y := g.index(t, depth-1, limit/2), g.index(t, g.IntN(depth), limit/2)
		n = text("($ $ $)", x, choose(t.kind == 'i' && g.chance(35), "-", "+"), y).or(x, y)
	case k < 7:
		x := g.index(t, depth-1, limit/c)
		n = text("($ * $)", x, c).or(x)
	case k == 7 && limit >= 2000:
		n = text("($ * $)", g.index(t, 0, limit/40), g.index(t, 0, 40))
	case k == 8:
		x := g.index(t, depth-1, limit)
		n = text("($ $ $)", x, oneOf(g, "/", "%", "%"), oneOf(g, text("$", c), text("16"), text("($)(n + 1)", t))).or(x)
	case k == 9:
		x, y := g.index(t, depth-1, limit), g.index(t, 0, limit)
		n = text(choose(g.Plain, "($1 < $2 ? $1 : $2)", oneOf(g, "min($, $)", "max($, $)", "clamp($, ($3)0, ($3)15)")), x, y, t).or(x, y)
	case k == 10:
		n = text("($ ? $ : $)", g.condition(depth-1), g.index(t, depth-1, limit), g.index(t, 0, limit))
	default:
		n = text("(($)($ & 15))", t, g.expr(g.integerType(), depth-1))
	}
	return text("$", n).or(text("(($)1)", t))
}

// within makes an index below size.
func (g *generator) within(size int) *node {
	if p := g.find(func(p *place) bool { return p.limit != 0 && p.limit < size }); p != nil && g.chance(80) {
		return p.name()
	}
	if g.chance(60) || g.indexing {
		return text("$", g.IntN(size))
	}
	g.indexing = true
	defer func() { g.indexing = false }()
	return text("(uint)$ % $", g.index(intType, 1, 500), size)
}

// read makes a load from the input, or a call.
func (g *generator) read(t ctype, depth int) *node {
	for _, h := range g.helpers {
		if h.result == t && !h.effects && !g.uniform && g.chance(50) {
			return g.call(h, depth)
		}
	}
	start, count := choose(t.isFloat(), t.size/8, 2)*sectionBytes, sectionBytes/t.bytes()
	array, index := text("((global const $ *)(in + $))", t, start+sectionBytes/2), g.index(g.indexType(), g.IntN(3)+min(depth, 1), count/2-1)
	switch k := g.IntN(12); {
	case k == 0: // the lanes that are off point anywhere
		return text("(($5)($1 < $2 ? $3[$1] : $4))", g.expr(uintType, depth), count/2, array, g.literal(t), t)
	case k == 1: // and these, just past the end
		return text("(($5)((int)$1 < n ? $2[$3 - n + $1] : $4))", g.index(uintType, 1, count/4), array, count/2, g.literal(t), t)
	case k == 2:
		return text("(($4)($1 > 0 ? $2[$1 - 1] : $3))", g.index(uintType, 1, count/2), array, g.literal(t), t)
	case k < 6 && t.lanes > 1:
		return text("vload$($, (global const $ *)$ + $)", t.lanes, g.index(uintType, 1, count/2-2), t.vec(1), array, g.IntN(3))
	}
	return text("$[$]", array, index)
}
