package kernelgen

// largeFlow makes one statement with many more blocks than the others have.
func (g *generator) largeFlow() *node {
	if g.Barriers && g.chance(50) {
		return g.stages(4 + g.IntN(12))
	}
	uniform := g.chance(25)
	defer g.enter(uniform)()
	switch g.IntN(3) {
	case 0:
		return g.bigSwitch(uniform, 20+g.IntN(100))
	case 1:
		return g.machine(uniform, 4+g.IntN(24))
	}
	return g.nest(uniform, 10+g.IntN(30), 3)
}

// step is a short statement that leaves a trace of having run, and now and then any statement.
func (g *generator) step() *node {
	defer g.enter(true)()
	trace := line("sum = sum * 5 + $;", g.IntN(1000))
	if g.chance(20) {
		return text("${\n$}\n", trace, g.statement(0))
	}
	return trace
}

// coin is a short test that goes either way.
func (g *generator) coin(uniform bool) *node {
	if g.chance(20) {
		return g.test(uniform)
	}
	return text("(($ >> $) & $)", choose(uniform, oneOf(g, "m", "n"), oneOf(g, "sum", "(sum + item)", "in[item]")), g.IntN(5), oneOf(g, 1, 3, 7))
}

// bigSwitch has cases that are dense or sparse, and may lie across an edge.
func (g *generator) bigSwitch(uniform bool, count int) *node {
	t, gap := oneOf(g, intType, uintType, longType, sizeType), oneOf[uint64](g, 1, 1, 1, 2, 7, 1<<20+1)
	first := oneOf(g, 0, 0, g.anyEdge()-g.Uint64N(uint64(count))*gap)
	which := choose(uniform, "n + m", oneOf(g, "item", "in[item]", "sum + item"))
	g.canBreak = true
	var arms []*node
	for _, i := range g.Perm(count + 3)[:count] {
		label := choose(i == count/2, text("default"), text("case $", number(t, int64(first+uint64(i)*gap))))
		arms = append(arms, line("$: {\n$$}", label, g.step(), oneOf(g, "break;\n", "break;\n", "break;\n", "")))
	}
	return line("switch (($)($UL + (uint)($) % $ * $UL)) {\n$}", t, first, which, count+3, gap, join(arms, ""))
}

// machine has states that may each go to any other, so most of its cycles have several ways in.
func (g *generator) machine(uniform bool, count int) *node {
	name := g.fresh("l")
	g.loops += 2 // it goes round as often as two of them
	jump := func() *node { return line("if ($) goto $_$;", g.coin(uniform), name, g.IntN(count)) }
	states := []*node{jump(), jump()}
	for i := range count {
		states = append(states, text("$1_$2: if (--$1 < 0) goto $1_end;\n$3$4$5", name, i, g.step(), jump(), oneOf(g, &node{}, jump())).or(text("$_$:;\n", name, i), &node{}))
	}
	return line("{\nint $1 = $2;\n$3$1_end:;\n}", name, 10+g.IntN(60), join(states, ""))
}

// nest goes depth deep, with at most so many loops on the way.
func (g *generator) nest(uniform bool, depth, loops int) *node {
	if depth == 0 {
		return g.step()
	}
	uniform = uniform && g.chance(90)
	defer g.enter(uniform)()
	if loops > 0 && g.chance(15) {
		head := text("for (int $1 = 0; $1 < 2 + !$2; $1++)", g.fresh("i"), g.coin(uniform))
		g.loops, g.canBreak, g.canContinue = g.loops+1, true, true
		inner := g.nest(uniform, depth-1, loops-1)
		return line("$ {\n$$}", head, inner, g.step()).or(inner)
	}
	likely, inner := text("$ || $", g.coin(uniform), g.coin(uniform)), g.nest(uniform, depth-1, loops)
	return line("if ($) {\n$$} else {\n$}", likely, inner, g.step(), g.step()).or(inner)
}

// stages is steps with barriers, each of which a group may skip.
func (g *generator) stages(count int) *node {
	stages := make([]*node, count)
	for i := range stages {
		array := oneOf(g, g.locals...)
		taken := text(oneOf(g, "in[$] & 1", "in[$ + get_group_id(0)] & 1", "m >> $ & 1"), i)
		stages[i] = line("if ($) {\n$$\n}", taken, g.collective(), g.keep(array.ctype, text("$[(me + 1) % group]", array.name())))
	}
	return join(stages, "")
}
