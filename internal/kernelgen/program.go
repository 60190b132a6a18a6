package kernelgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

const maxGroup = 64

// generator draws the features of each kernel first, since a few features in depth find more
// faults than all of them thinly.
type generator struct {
	*rand.Rand
	*Kernel
	scope
	groups, generic bool
	types           []ctype
	lanes           int // of its vectors
	members         []ctype
	helpers         []helper
	outputs, locals []place
	items           int     // in the largest launch
	maxID           int     // bounds sizes, and ids less an offset that is near an edge
	axis            int     // the dimension whose ids base lies among
	edge            uint64  // that most launches are near
	alone           bool    // each group is one work-item
	leader          string  // the test for the one work-item of a group that waits
	support         []*node // types and functions that the kernel's statements need

	budget, names               int
	inKernel, uniform, indexing bool
}

type helper struct {
	name    string
	result  ctype
	params  []ctype
	effects bool // it also takes a pointer to its result's type, and writes there
}

func newGenerator(seed uint64, plain bool) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), Kernel: &Kernel{Name: fmt.Sprint("k", seed), Plain: plain}, lanes: 1}
	g.types = []ctype{oneOf(g, intType, uintType)}
	for range 1 + g.IntN(4) {
		g.types = append(g.types, oneOf(g, slices.Concat(integerTypes, floatTypes, floatTypes)...))
	}
	if plain {
		g.drawThemes()
	} else {
		g.lanes = oneOf(g, 1, 1, 1, 1, 1, 1, 2, 3, 4, 4, oneOf(g, 8, 16))
	}
	g.Barriers, g.generic = g.chance(choose(g.has(Heavy), 0, 35)), g.chance(25)
	g.groups = g.Barriers || g.has(Waits) || g.chance(20)
	g.SubGroups = !plain && g.Barriers && g.generic && g.chance(50)
	g.Leaves = g.Barriers && !g.SubGroups && !g.has(Waits) && g.chance(40)
	g.Options = choose(g.generic, "-cl-std=CL3.0", "")
	g.members = []ctype{g.anyType(), g.scalarType(), g.scalarType()}
	g.OutputBytes = len(atomics) * countersBytes
	g.drawLaunches()
	return g
}

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) program() *Kernel {
	table := oneOf(g, g.types...)
	parts := []*node{
		line("#pragma OPENCL FP_CONTRACT $", choose(g.Plain, "OFF", "ON")),
		line("typedef struct { $ a; $ b[$]; $ c; } $_s;", g.members[0], g.members[1], oneOf(g, 3, 3, 3, 37), g.members[2], g.Name),
		line("constant $ $_table[8] = {$};", table, g.Name, g.list(8, func() *node { return g.literal(table) })),
	}
	common := []place{
		{ctype: table, name: func() *node { return text("$_table[$]", g.Name, g.within(8)) }, uniform: true},
		{ctype: intType, name: named("n"), uniform: true, limit: 40},
	}
	for range oneOf(g, 0, 0, 1, 2) {
		g.scope = scope{places: slices.Clone(common)}
		parts = append(parts, g.helper())
	}
	g.scope, g.inKernel = scope{places: common, together: true}, true
	kernel := g.kernel()
	parts = append(parts, join(g.support, ""), kernel)
	if g.Plain {
		parts[0] = text("#ifdef __OPENCL_VERSION__\n$#endif\n", parts[0])
	}
	g.root = join(parts, "")
	return g.Kernel
}

func (g *generator) list(count int, item func() *node) *node {
	items := make([]*node, count)
	for i := range items {
		items[i] = item()
	}
	return join(items, ", ")
}

func (g *generator) helper() *node {
	h := helper{name: g.fresh(g.Name + "_f"), result: g.anyType(), effects: g.chance(30)}
	params := []*node{text("global const uchar *in, int n")}
	for range 1 + g.IntN(3) {
		t, name := g.anyType(), g.fresh("p")
		h.params, params = append(h.params, t), append(params, text("$ $", t, name))
		g.places = append(g.places, place{ctype: t, name: named(name), writable: true})
	}
	if h.effects {
		params = append(params, text("$ *to", h.result))
		g.places = append(g.places, place{ctype: h.result, name: named("(*to)"), writable: true})
	}
	if g.chance(20) {
		g.places = append(g.places, place{ctype: sizeType, name: named(g.smallID(0)), limit: g.maxID})
	}
	g.budget, g.loops, g.exit = 6, 1, func() *node { return text("return $;", g.expr(h.result, 1)) }
	first := g.declaration(false)
	n := line("$$ $($) {\n$$$\n}", oneOf(g, "", "__attribute__((noinline)) "), h.result, h.name, join(params, ", "), first, g.block(2, 4), g.exit())
	g.helpers = append(g.helpers, h)
	return n
}

func (g *generator) call(h helper, depth int) *node {
	args := []*node{text("in, n")}
	for _, t := range h.params {
		args = append(args, g.expr(t, depth))
	}
	if h.effects {
		args = append(args, g.pointerTo(h.result))
	}
	return text("$($)", h.name, join(args, ", "))
}

// pointerTo gives the address of a variable, of a temporary, or where pointers are generic, of an output.
func (g *generator) pointerTo(t ctype) *node {
	if p := oneOf(g, append(g.outputs, place{})...); p.ctype == t && g.generic && !t.isFloat() {
		return text("($ *)&$", t, p.name())
	}
	if p := g.find(func(p *place) bool { return p.ctype == t && p.writable && !p.uniform }); p != nil {
		return text("($ *)&$", t, p.name())
	}
	return text("($1 *)($1[]){$2}", t, g.literal(t))
}

func (g *generator) declaration(lasting bool) *node {
	t, name := g.anyType(), g.fresh("v")
	add := func(t ctype, name func() *node) {
		g.places = append(g.places, place{ctype: t, name: name, writable: true})
	}
	element := func(array string, size int) func() *node {
		return func() *node { return text("$$[$]", name, array, g.within(size)) }
	}
	switch k := g.IntN(20); {
	case g.has(Pointers) && g.inKernel && g.chance(20):
		return g.privatePointers()
	case k < 3:
		size := oneOf(g, 2, 3, 4, 8, 40)
		defer add(t, element("", size))
		if size > 4 {
			return line("$1 $2[$3];\nfor (int i = 0; i < $3; i++) $2[i] = $4 $5 ($1)($6)i;", t, name, size, g.expr(t, 1), choose(t.isFloat(), "+", "^"), t.vec(1))
		}
		return line("$ $[$] = {$};", t, name, size, g.list(1+g.IntN(size), func() *node { return g.expr(t, g.IntN(2)) }))
	case k < 5:
		defer add(g.members[0], named(name+".a"))
		defer add(g.members[1], element(".b", 3))
		defer add(g.members[2], named(name+".c"))
		g.structs = append(g.structs, name)
		return line("$_s $ = {$, {$}, $};", g.Name, name, g.expr(g.members[0], 1), g.expr(g.members[1], 1), g.expr(g.members[2], 0))
	case k == 5:
		part := g.integerType()
		defer add(sizeType, named(name+".whole"))
		defer add(part, element(".part", 8/part.size))
		return line("union { ulong whole; $ part[$]; } $ = {$};", part, 8/part.size, name, g.expr(sizeType, 1))
	case k == 6 && !lasting:
		defer add(t, named("(*"+name+")"))
		n := line("$ *$ = $ ? $ : $;", t, name, g.condition(1), g.pointerTo(t), g.pointerTo(t))
		if g.generic && !g.Plain {
			g.places = append(g.places, place{ctype: intType, name: named("(to_" + oneOf(g, "global", "private", "local") + "(" + name + ") != 0)"), limit: 1})
		}
		return n
	case k < 9:
		t, uniform := g.indexType(), g.chance(30)
		n := line("$ $ = $;", t, name, g.uniformly(uniform, func() *node { return g.index(uintType, 2, 400) }))
		g.places = append(g.places, place{t, named(name), false, uniform, 400})
		return n
	}
	uniform := g.together && g.chance(25)
	n := line("$ $ = $;", t, name, g.uniformly(uniform, func() *node { return g.expr(t, 2) }))
	g.places = append(g.places, place{t, named(name), true, uniform, 0})
	return n
}

// output sets aside some elements of type t for each work-item, side by side or a whole range apart.
// A store may or may not write the padding of three lanes, so t has not that many.
func (g *generator) output(t ctype, count int) place {
	start, index := g.reserve(g.items*count*t.bytes()), oneOf(g, "item * $1 + $2", "$2 * items + item", "(items - 1 - item) * $1 + $2")
	return place{ctype: t, name: func() *node {
		return text("((global $ *)($ + $))[$]", t, oneOf(g, "out", "out", "alt"), start, text(index, count, g.within(count)))
	}}
}

func (g *generator) kernel() *node {
	body := []*node{g.identity()}
	for range 1 + g.IntN(2) {
		t := g.anyType()
		g.outputs = append(g.outputs, g.output(t.vec(choose(t.lanes == 3, 4, t.lanes)), oneOf(g, 1, 1, 2, 3, 4)))
	}
	g.places = append(g.places, g.outputs...)
	if g.Barriers {
		body = append(body, g.localMemory())
	}
	if g.Plain {
		body = append(body, g.plainVariables())
	}
	for range 2 + g.IntN(4) {
		body = append(body, g.declaration(true))
	}
	g.budget, g.exit = oneOf(g, 4, 10, 20, 30), named("return;")
	if g.Plain {
		g.budget = oneOf(g, 0, 2, 4, 10, 20)
		body = append(body, g.eachTheme())
	}
	for g.budget > 0 {
		body = append(body, text("{\n$}\n", g.block(1+g.IntN(4), 5)).or(&node{}))
	}
	if g.Leaves && g.chance(40) {
		body = append(body, g.drift())
	}
	if g.Barriers && g.chance(50) {
		g.together, g.budget = false, 5
		body = append(body, text("{\n$}\n", g.block(2, 3)))
	}
	for _, p := range g.places {
		if !p.writable {
			continue
		}
		x := definite(p.ctype, p.name())
		if p.lanes == 3 {
			body = append(body, line("vstore3($, 0, (global $ *)&$);", x, p.vec(1), g.output(p.vec(4), 1).name()))
		} else {
			body = append(body, line("$ = $;", g.output(p.ctype, 1).name(), x))
		}
	}
	more := choose(g.LocalBytes > 0, ", local uint *shared", "")
	if g.Plain {
		body = append(body, line("$ = sum;", g.output(uintType, 1).name()))
		more = ",\nulong base, global const uint *table, global uint *counts, global const ulong *links, global uchar *far" + more
	}
	return text("kernel void $(global const uchar *in, global uchar *out, global uchar *alt, int n, uint m$) {\n$}\n", g.Name, more, join(body, ""))
}

// smallID is a global id of at most maxID.
func (g *generator) smallID(d int) string {
	return fmt.Sprintf(choose(g.nearEdges(), "(get_global_id(%[1]d) - get_global_offset(%[1]d))", "get_global_id(%d)"), d)
}

// identity declares what a work-item knows of its place.
func (g *generator) identity() *node {
	t, dims := g.indexType(), 1
	add := func(t ctype, name string, uniform bool, limit int) {
		g.places = append(g.places, place{t, named(name), false, uniform, limit})
	}
	add(uintType, "m", true, 0)
	add(sizeType, "get_global_size(0)", true, g.maxID)
	item, items, me, group := text("0"), text("1"), text("0"), text("1")
	for _, l := range g.Launches {
		dims = max(dims, len(l.Global))
	}
	for d := dims - 1; d >= 0; d-- {
		item = text("($1) * ($2)get_global_size($3) + ($2)(get_global_id($3) - get_global_offset($3))", item, t, d)
		items = text("$ * get_global_size($)", items, d)
		me, group = text("($1) * get_local_size($2) + get_local_id($2)", me, d), text("$ * get_local_size($)", group, d)
		add(sizeType, g.smallID(d), false, g.maxID)
		if g.nearEdges() {
			add(sizeType, fmt.Sprintf("get_global_id(%d)", d), false, 0)
		}
		if g.groups {
			add(sizeType, fmt.Sprintf("get_local_id(%d)", d), false, maxGroup)
			add(sizeType, fmt.Sprintf("get_group_id(%d)", d), true, g.maxID)
		}
	}
	add(t, "item", false, g.items)
	n := line("$ item = $, items = $;", t, item, items)
	if g.groups {
		add(uintType, "me", false, maxGroup)
		add(uintType, "group", true, maxGroup)
		n = text("$$", n, line("uint me = $, group = $;", me, group))
	}
	return n
}

func (g *generator) localMemory() *node {
	t := g.anyType()
	g.locals = []place{{ctype: t, name: named("tile")}}
	n := text("__local $ tile[$];\ntile[me] = $;\n", t, maxGroup, g.expr(t, 1))
	if g.chance(50) {
		g.locals, g.LocalBytes = append(g.locals, place{ctype: uintType, name: named("shared")}), 4*maxGroup
		n = text("$shared[me] = $;\n", n, g.expr(uintType, 1))
	}
	for _, array := range g.locals {
		g.places = append(g.places, place{ctype: array.ctype, name: func() *node {
			return text("$[$]", array.name(), oneOf(g, text("me"), text("group - 1 - me"), text("(me + 1) % group"), text("$ % group", g.within(maxGroup))))
		}}, place{ctype: array.ctype, name: func() *node { return text("$[0]", array.name()) }, uniform: true})
	}
	return text("$barrier(CLK_LOCAL_MEM_FENCE);\n", n)
}

// reserve sets aside some bytes of the output, and returns where they start.
func (g *generator) reserve(bytes int) int {
	start := g.OutputBytes
	g.OutputBytes += (bytes + 127) &^ 127
	return start
}

// function defines one for the kernel to call, and returns its name.
func (g *generator) function(result any, params, body *node) string {
	name := g.fresh(g.Name + "_f")
	g.support = append(g.support, line("$$ $($) {\n$\n}", choose(g.chance(70), "__attribute__((noinline)) ", ""), result, name, params, body))
	return name
}
