package kernelgen

// scope is what a statement may see and do.
type scope struct {
	places  []place
	structs []string
	labels  []string // that a goto may leave for
	// together is set where every work-item of a group is here at once, so that a barrier may be.
	together              bool
	canBreak, canContinue bool
	exit                  func() *node // a return statement, or nil
	loops                 int
}

// enter starts a nested scope, and returns what ends it. In one where work-items may part, no jump
// may lead past a barrier.
func (g *generator) enter(together bool) (leave func()) {
	outer := g.scope
	if g.together && !together && g.Barriers {
		g.labels, g.canBreak, g.canContinue, g.exit = nil, false, false, nil
	}
	g.together = g.together && together
	return func() { g.scope = outer }
}

// uniformly makes something that is the same throughout a group, if asked to.
func (g *generator) uniformly(uniform bool, build func() *node) *node {
	defer func(old bool) { g.uniform = old }(g.uniform)
	g.uniform = g.uniform || uniform
	return build()
}

func (g *generator) test(uniform bool) *node {
	return g.uniformly(uniform, func() *node { return g.condition(g.IntN(3)) })
}

func (g *generator) block(depth, most int) *node {
	defer g.enter(true)()
	var statements []*node
	for count := 1 + g.IntN(most); count > 0 && g.budget > 0; count-- {
		g.budget--
		statements = append(statements, g.statement(depth))
	}
	return join(statements, "")
}

func (g *generator) statement(depth int) *node {
	if g.Plain && g.inKernel && g.chance(20) {
		if n := g.themed(oneOf(g, append(g.Themes, "")...)); n != nil {
			return n
		}
	}
	switch k := g.IntN(100); {
	case depth == 0:
	case k < 16:
		return g.branch(depth - 1)
	case k < 30 && g.loops < 3:
		return g.loop(depth - 1)
	case k < 33:
		return g.cases(depth - 1)
	case k < 36:
		return g.gotos(depth - 1)
	}
	switch k := g.IntN(100); {
	case k < 25 && g.together && g.Barriers:
		return g.collective()
	case k < 33:
		return g.declaration(false)
	case k < 45:
		return g.jump()
	case k < 52 && g.inKernel:
		return g.update()
	case k < 58 && g.inKernel:
		return g.atomic()
	case k < 64 && len(g.helpers) > 0:
		h := oneOf(g, g.helpers...)
		if p := g.find(func(p *place) bool { return p.ctype == h.result && p.writable && !p.uniform }); p != nil {
			name := g.fresh("r")
			return line("{\n$1 $2 = $3;\n$4 = $2;\n}", h.result, name, g.call(h, 1), p.name())
		}
	case k < 68:
		return g.walk()
	case k < 72 && len(g.structs) > 1:
		return line("$ = $;", oneOf(g, g.structs...), oneOf(g, g.structs...))
	}
	return g.assignment()
}

func (g *generator) assignment() *node {
	p := g.find(func(p *place) bool { return p.writable && (g.together || !p.uniform) })
	if p == nil {
		return g.declaration(false)
	}
	return g.uniformly(p.uniform, func() *node {
		target, t, operator := p.name(), p.ctype, "="
		if t.lanes > 1 && g.chance(30) {
			target, t = text("$$", target, g.swizzle(t.lanes, 1)), t.vec(1)
		}
		switch {
		case g.chance(40):
		case t.isFloat():
			operator = oneOf(g, "+=", "+=", "-=", "*=")
		default:
			operator = oneOf(g, "^=", choose(t.kind == 'u', "+=", "^="), choose(t.kind == 'u', "-=", "|="))
		}
		return line("$ $ $;", target, operator, g.expr(t, 1+g.IntN(3)))
	})
}

// walk sums what a pointer finds as it steps through the input.
func (g *generator) walk() *node {
	p, t := g.find(func(p *place) bool { return p.writable && !p.uniform && p.kind == 'u' && p.lanes == 1 }), g.integerType()
	if p == nil {
		return g.assignment()
	}
	step := oneOf(g, "$1++;", "$1 += 2;", "if (*$1 & 1) $1++;\n$1++;", "for (int k = *$1 & 1; k >= 0; k--) $1++;")
	name := g.fresh("w")
	return line("for (global const $2 *$1 = (global const $2 *)(in + $3) + $4, *end = $1 + $5; $1 < end;) {\n$6 += *$1;\n$7\n}",
		name, t, 2*sectionBytes, g.index(uintType, 2, 500), g.index(intType, 1, 16), p.name(), text(step, name))
}

// mayLeave reports whether some work-items may end here, while the others go on to a barrier.
func (g *generator) mayLeave() bool { return g.Leaves && g.inKernel && g.together }

// drift has each work-item wait at one barrier in trips of its own. No other barrier may follow.
func (g *generator) drift() *node {
	p := g.find(func(p *place) bool { return p.writable && !p.uniform && p.ctype == uintType })
	if p == nil {
		return &node{}
	}
	g.Drifts = true
	return line("$3for (uint s = 1; s < 6; s++) {\nuint before = s * m;\nif ($1) {\nbarrier(CLK_LOCAL_MEM_FENCE);\n$2 = $2 * 3 + s + before;\n}\n}",
		oneOf(g, "me % 7 > s", "(me + s) % 3 == 0", "(me / 16 + s) & 1", "me % s == 1"), p.name(), oneOf(g, "", "", "#pragma unroll\n"))
}

func (g *generator) jump() *node {
	if g.mayLeave() && g.chance(50) {
		return line("if ($) return;", oneOf(g, g.test(false), text("me $ $", oneOf(g, "<", ">=", "% 5 =="), g.IntN(40))))
	}
	var jumps []*node
	if g.canBreak {
		jumps = append(jumps, text("break;"), text("break;"))
	}
	if g.canContinue {
		jumps = append(jumps, text("continue;"))
	}
	if g.exit != nil && (!g.inKernel || g.chance(30)) {
		jumps = append(jumps, g.exit())
	}
	for _, label := range g.labels {
		jumps = append(jumps, text("goto $;", label))
	}
	if jumps == nil {
		return g.assignment()
	}
	return line("if ($) $", g.test(g.together && (g.Barriers || g.chance(30))), oneOf(g, jumps...))
}

func (g *generator) branch(depth int) *node {
	uniform := g.chance(35)
	cond := g.test(uniform)
	defer g.enter(uniform)()
	then := g.block(depth, 3)
	if g.chance(55) {
		return line("if ($) {\n$}", cond, then).or(then)
	}
	otherwise := g.block(depth, 3)
	if g.inKernel && g.chance(30) {
		p := oneOf(g, g.outputs...)
		store := func(target *node) *node { return line("$ = $;", target, definite(p.ctype, g.expr(p.ctype, 1))) }
		target := p.name()
		then, otherwise = text("{\n$}\n$", then, store(target)), text("{\n$}\n$", otherwise, store(target))
	}
	return line("if ($) {\n$} else {\n$}", cond, then, otherwise).or(then, otherwise)
}

func (g *generator) loop(depth int) *node {
	uniform, t, i := g.chance(55), g.indexType(), g.fresh("i")
	limit := oneOf(g, 2, 3, 4, 7)
	end := g.uniformly(uniform, func() *node {
		return choose(g.chance(35), text("$", limit), text("(($)((uint)$ % $))", t, g.index(intType, 1, 500), limit+1))
	})
	start := g.uniformly(uniform, func() *node { return g.index(t, 1, 100) })
	defer g.enter(uniform && g.chance(70))()
	forms := []struct {
		pattern string
		limit   int
	}{
		{"for ($1 $2 = 0; $2 < $3; $2++) {\n$4}", limit - 1},
		{"for ($1 $2 = 0; $2 < $3; $2++) {\n$4}", limit - 1},
		{"#pragma unroll\nfor ($1 $2 = 0; $2 <= $3; $2 += 2) {\n$4}", limit},
		{"for ($1 $2 = $3; $2 > 0; $2--) {\n$4}", limit},
		{"for ($1 $2 = 4 * $3; $2 > 0; $2 >>= 1) {\n$4}", 4 * limit},
		{"for ($1 $2 = 1; $2 < 3 * $3; $2 *= 2) {\n$4}", 3 * limit},
		{"for ($1 $2_0 = $5 + 100, $2_1 = $2_0 + $3, $2 = $2_0; $2 < $2_1; $2++) {\n$4}", 200 + limit},
		{"for (global const uchar *$2_0 = in + 100 + $5, *$2_1 = $2_0, *$2_2 = $2_0 + $3; $2_1 != $2_2; $2_1++) {\n$1 $2 = $2_1 - $2_0;\n$4}", limit},
		{"{\n$1 $2 = 0;\ndo {\n$4} while (++$2 < $3);\n}", limit},
		{"{\n$1 $2 = 0;\nwhile ($2++ < $3 && $6) {\n$4}\n}", limit},
	}
	form, more := oneOf(g, forms...), g.test(uniform)
	g.places = append(g.places, place{t, named(i), false, g.together, form.limit})
	g.loops, g.canBreak, g.canContinue = g.loops+1, true, true
	body := g.block(depth, 4)
	return line(form.pattern, t, i, end, body, start, more).or(body)
}

func (g *generator) cases(depth int) *node {
	uniform := g.chance(30)
	selector := g.uniformly(uniform, func() *node { return g.index(intType, 2, 500) })
	defer g.enter(uniform)()
	g.canBreak = true
	var arms []*node
	for _, value := range g.Perm(6)[:2+g.IntN(3)] {
		label := choose(value == 5, text("default"), text("case $", value-1))
		arms = append(arms, line("$: {\n$$}", label, g.block(depth, 2), oneOf(g, "break;\n", "break;\n", "")))
	}
	return line("switch ($ % 5) {\n$}", selector, join(arms, ""))
}

// gotos makes a region that may be left early, or a cycle with two ways in.
func (g *generator) gotos(depth int) *node {
	uniform, label := g.chance(25), g.fresh("l")
	defer g.enter(uniform)()
	if g.loops < 2 && g.chance(50) {
		g.loops++
		return line("{\nint $1 = 0;\nif ($2) goto $1_b;\n$1_a: {\n$3}\n$1_b: {\n$4}\nif (++$1 < 3 && $5) goto $1_a;\n}",
			label, g.test(uniform), g.block(depth, 2), g.block(depth, 2), g.test(uniform))
	}
	g.labels = append(g.labels, label)
	body := g.block(depth, 4)
	return line("{\n$}\n$:;", body, label).or(body)
}

// definite replaces a NaN, whose bits are nobody's to say.
func definite(t ctype, x *node) *node {
	if !t.isFloat() {
		return x
	}
	return text("($1 == $1 ? $1 : ($2)0)", x, t)
}

// update writes the work-item's own part of the output.
func (g *generator) update() *node {
	p := oneOf(g, g.outputs...)
	x := g.expr(p.ctype, 2)
	if g.chance(50) {
		x = text("(($)($ $ $))", p.ctype, p.name(), choose(p.kind == 'i', "^", "+"), x)
	}
	return line("$ = $;", p.name(), definite(p.ctype, x))
}

// atomics are updates whose order does not matter, and each has counters of its own.
var atomics = []struct {
	pattern string
	ctype
}{
	{"atomic_add($, $);", uintType},
	{"atomic_sub($, $);", uintType},
	{"atomic_or($, $);", uintType},
	{"atomic_xor($, $);", intType},
	{"atomic_min($, $);", intType},
	{"atomic_max($, $);", uintType},
	{"atom_add($, $);", sizeType},
	{"atomic_add($1 + 8, atomic_inc($1));", uintType}, // the tickets add up to the same, whoever draws them
	{"for (uint old = 0, seen; (seen = atomic_cmpxchg($1, old, old + $2)) != old;) old = seen;", uintType},
}

const countersBytes = 128

func (g *generator) atomic() *node {
	i := g.IntN(len(atomics))
	a := atomics[i]
	return line(a.pattern, text("(global $ *)(out + $) + $", a.ctype, i*countersBytes, g.within(8)), g.expr(a.ctype, g.IntN(2)))
}

// collective makes a step that the whole group takes. Local memory is written only between two
// barriers, and read anywhere else.
func (g *generator) collective() *node {
	const barrier = "barrier(CLK_LOCAL_MEM_FENCE);"
	takesResult := func(p *place) bool { return p.writable && !p.uniform && p.ctype == uintType }
	if p := g.find(takesResult); p != nil && g.SubGroups && g.chance(60) {
		call := oneOf(g, "sub_group_reduce_add($)", "sub_group_scan_inclusive_max($)", "sub_group_broadcast($, 0)", "sub_group_any($ & 1) != 0")
		return line("$ = $;", p.name(), text(call, g.expr(uintType, 1)))
	}
	array := oneOf(g, g.locals...)
	name, x := array.name(), g.expr(array.ctype, 2)
	var step *node
	switch k := g.IntN(6); {
	case k == 0 && array.ctype == uintType:
		step = text("$(&$[$ % group], x);", oneOf(g, "atomic_add", "atomic_max", "atomic_xor"), name, g.index(uintType, 0, 500))
	case k == 1:
		step = text("for (uint s = 32; s > 0; s >>= 1) {\nif (me < s && me + s < group) $1[me] $2 $1[me + s];\n$3\n}", name, choose(array.kind == 'i', "^=", "+="), barrier)
	case k == 2:
		step = text("if (me $ $) $[me] = x;", oneOf(g, "<", "=="), g.uniformly(true, func() *node { return g.index(uintType, 0, 40) }), name)
	default:
		step = text("$[$] = x;", name, oneOf(g, "me", "me", "group - 1 - me"))
	}
	return line("{\n$1 x = $2;\n$3\n$4\n$3\n}", array.ctype, x, barrier, step).or(line(barrier))
}
