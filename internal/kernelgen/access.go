package kernelgen

// attempts is how many accesses are drawn in the hope of one that is defined.
const attempts = 60

// nearAccess has a large index come to a small array, or just looks at its value.
func (g *generator) nearAccess() *node {
	t := g.scalarType()
	switch k := g.IntN(20); {
	case k < 7:
		return g.nearStore(t)
	case k < 9:
		return g.nearValue()
	case k < 11:
		name, size := g.fresh("a"), oneOf(g, 8, 40, 200)
		load := g.nearLoad(t, text(name), 0, size)
		return line("{\n$1 $2[$3];\nfor (int k = 0; k < $3; k++) $2[k] = k + item;\n$4}", t, name, size, load)
	case k < 13 && g.Barriers:
		array := oneOf(g, g.locals...)
		return g.nearLoad(array.ctype, array.name(), 0, g.smallestGroup())
	}
	reach := sectionBytes / 2 / t.size
	return g.nearLoad(t, text("((global const $ *)(in + $))", t, choose(t.isFloat(), t.size/8, 2)*sectionBytes+sectionBytes/2), -reach, reach)
}

func (g *generator) nearValue() *node {
	for range attempts {
		a := g.drawAccess(g.chance(50))
		if _, ok := g.measure(a, small(0), func(int64) bool { return true }); ok {
			return a.around(g.keep(longType, a.index.to(longType)))
		}
	}
	return &node{}
}

// nearLoad reads an array whose elements are numbered from begin up to end.
func (g *generator) nearLoad(t ctype, array *node, begin, end int) *node {
	exists := func(element int64) bool { return int64(begin) <= element && element < int64(end) }
	for range attempts {
		a := g.drawAccess(g.chance(90))
		if _, ok := g.measure(a, small(0), exists); ok {
			return g.load(a, t, array, begin < 0, exists)
		}
	}
	return &node{}
}

// nearStore writes an output of its own, atomically if work-items meet there.
func (g *generator) nearStore(t ctype) *node {
	const reach = 300 // elements
	for range attempts {
		a := g.drawAccess(g.chance(90))
		row, rows := g.rowAcross(a.axis)
		f, ok := g.measure(a, row, func(element int64) bool { return -reach <= element && element < reach })
		if !ok || !f.owned && t != uintType {
			continue
		}
		pitch := int(f.hi - f.lo + 1)
		start := g.reserve(rows*pitch*t.size) - int(f.lo)*t.size
		array := text("((global $ *)($ + $) + $ * $)", t, oneOf(g, "out", "alt"), start, row, pitch)
		if !f.owned {
			return a.around(text("atomic_add($ + $, item + 1);", a.from(array), a.index))
		}
		return g.store(a, t, array)
	}
	return &node{}
}

// rowAcross numbers the rows that lie along an axis, and gives the most that a launch has.
func (g *generator) rowAcross(axis int) (row term, rows int) {
	if row, rows = small(0), 1; axis < 0 {
		return row, rows
	}
	for d := range g.Launches[0].Global {
		if d != axis {
			row = row.op("*", globalSize(d)).op("+", position(d))
		}
	}
	for _, l := range g.Launches {
		rows = max(rows, l.items()/l.Global[axis])
	}
	return row, rows
}

func (a access) around(statement *node) *node {
	if a.guard.text != "1" {
		statement = text("if ($) $", a.guard, statement)
	}
	return line("$$", a.loop, statement)
}

func (a access) from(array *node) *node {
	return choose(a.bias.text == "0", array, text("($ - $)", array, a.bias))
}

// load reads an element, and perhaps those of its neighbours that exist.
func (g *generator) load(a access, t ctype, array *node, isGlobal bool, exists func(element int64) bool) *node {
	element := text("$[$]", a.from(array), a.index)
	if isGlobal && g.chance(15) {
		get := g.function(t, text("global const $ *p, $ i", t, a.index.ctype), text("return p[i];"))
		element = text("$($, $)", get, a.from(array), a.index).or(element)
	}
	loads := []*node{line("$", g.keep(t, element))}
	for by := range oneOf(g, 0, 0, 1, 3) {
		a.index = a.neighbour(by + 1)
		if _, ok := g.measure(a, small(0), exists); ok {
			loads = append(loads, line("$", g.keep(t, text("$[$]", a.from(array), a.index))))
		}
	}
	return a.around(text("{\n$}", join(loads, "")))
}

func (g *generator) store(a access, t ctype, array *node) *node {
	own := text("($)(item + 1)", t)
	x := oneOf(g, own, definite(t, g.expr(t, 1)).or(own))
	return a.around(text("$[$] $ $;", a.from(array), a.index, choose(t.kind == 'u' && g.chance(30), "+=", "="), x))
}
