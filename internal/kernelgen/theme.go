package kernelgen

// drawThemes gives most kernels one or two.
func (g *generator) drawThemes() {
	if g.chance(2) {
		g.Themes = []Theme{Heavy} // alone, since the others cost too much for each work-item
		return
	}
	for range oneOf(g, 1, 1, 1, 2, 2, 3) {
		theme := oneOf(g, Edges, Edges, Edges, Edges, Far, Far, Pointers, Pointers, Waits, Waits, Floats, Idioms, Idioms, Idioms, oneOf(g, Flow, Run), oneOf(g, Flow, Run))
		if !g.has(theme) {
			g.Themes = append(g.Themes, theme)
		}
	}
	if g.has(Far) {
		g.Far = oneOf(g, ByLink, ByLink, ByBuffer, ByPointer)
	}
	if g.has(Floats) {
		g.types = append(g.types, floatType, oneOf(g, floatTypes...))
		for g.FloatMode == (FloatMode{}) {
			g.FloatMode = FloatMode{g.chance(30), g.chance(30), g.chance(30), oneOf(g, Nearest, Nearest, Down, Up, TowardZero)}
		}
	}
}

// plainVariables declares what the themes' statements use. Only they change sum, so none of what they find is lost.
func (g *generator) plainVariables() *node {
	g.leader = choose(g.alone && g.chance(70), "1", oneOf(g, "me == 0", "me == 0", "me == group - 1", "me == group / 2"))
	g.places = append(g.places, place{ctype: sizeType, name: named("base"), uniform: true})
	n := text("uint sum = 0;\n")
	if g.has(Waits) && g.Barriers {
		n = text("$$", n, line("__local int granted;"))
	}
	if g.has(Idioms) && g.Barriers {
		n = text("$$", n, line("__local uchar shreds[$];", 4*(maxGroup+1)))
	}
	if g.has(Pointers) && g.groups {
		n = text("$$", n, line("__local ulong pool[$];", maxGroup*2*ownBytes/8))
	}
	return n
}

// keep adds a value to sum.
func (g *generator) keep(t ctype, x any) *node {
	value := text("$", x)
	if t.size == 8 && !t.isFloat() {
		value = text("(ulong)$ >> $", x, oneOf(g, 0, 0, 16, 32))
	}
	return text("sum = sum * 3 + $;", g.convert(uintType, t, text("($)", value)))
}

// eachTheme makes statements that every work-item gets to.
func (g *generator) eachTheme() *node {
	var statements []*node
	for _, theme := range g.Themes {
		switch theme {
		case Flow:
			statements = append(statements, g.largeFlow())
		case Heavy:
			statements = append(statements, line("for (uint k = 0; k < 600; k++) sum = sum * 2654435761u + (sum >> 7) + item;"))
		}
		for range 1 + g.IntN(3) {
			if theme == Idioms {
				statements = append(statements, g.idiom())
			} else if n := g.themed(theme); n != nil {
				statements = append(statements, n)
			}
		}
	}
	return join(statements, "")
}

// themed makes a statement, or nil.
func (g *generator) themed(theme Theme) *node {
	switch theme {
	case Edges:
		return g.nearAccess()
	case Far:
		return g.farAccess()
	case Pointers:
		return g.storedPointers()
	case Waits:
		return g.wait()
	case Run, Heavy:
		return g.smallBuffer()
	}
	return nil
}

// smallBuffer uses one of the buffers whose size changes with the launch.
func (g *generator) smallBuffer() *node {
	index := text("$ % $", g.expr(uintType, 2), entries)
	if g.chance(50) {
		return line("$", g.keep(uintType, text("table[$]", index)))
	}
	update := [...]string{"add", "xor", "max", "or"}[g.Launches[0].N%4] // one for the whole kernel, so that they commute
	return line("atomic_$(counts + $, $);", update, index, g.expr(uintType, 1))
}
