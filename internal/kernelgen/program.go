package kernelgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

const (
	maxGroup = 64
	maxID    = 255
)

// generator draws the features of each kernel first, since a few features in depth find more
// faults than all of them thinly.
type generator struct {
	*rand.Rand
	*Kernel
	scope
	plain, barriers, groups, generic bool
	types                            []ctype
	lanes                            int // of its vectors
	members                          []ctype
	helpers                          []helper
	outputs, locals                  []place
	items                            int // in the largest launch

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
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), Kernel: &Kernel{Name: fmt.Sprint("k", seed)}, plain: plain, lanes: 1}
	g.types = []ctype{oneOf(g, intType, uintType)}
	for range 1 + g.IntN(4) {
		g.types = append(g.types, oneOf(g, slices.Concat(integerTypes, floatTypes, floatTypes)...))
	}
	if !plain {
		g.lanes = oneOf(g, 1, 1, 1, 1, 1, 1, 2, 3, 4, 4, oneOf(g, 8, 16))
		g.barriers, g.generic = g.chance(35), g.chance(25)
		g.groups, g.SubGroups = g.barriers || g.chance(20), g.barriers && g.generic && g.chance(50)
		g.Options = choose(g.generic, "-cl-std=CL3.0", "")
	}
	g.members = []ctype{g.anyType(), g.scalarType(), g.scalarType()}
	g.OutputBytes = len(atomics) * countersBytes
	for range oneOf(g, 1, 1, 2) {
		g.Launches = append(g.Launches, g.launch())
	}
	return g
}

func (g *generator) launch() Launch {
	l := Launch{N: g.Int32N(41), M: oneOf(g, g.Uint32(), g.Uint32N(9)), Aliased: g.chance(25)}
	dims := oneOf(g, 1, 1, 1, 2, 2, 3)
	sized, ragged, shifted := g.groups || g.chance(40), g.generic && g.chance(30), g.chance(25)
	items, group := 1, 1
	for d := range dims {
		local := min(oneOf(g, 1, 2, 3, 4, 8, choose(d == 0, oneOf(g, 16, 16, 32, 64, 1+g.IntN(40)), 2)), maxGroup/group)
		size := local * (1 + g.IntN(max(1, min(choose(dims == 1, 100, 40), 160/items)/local)))
		if ragged || !sized {
			size = max(1, size-g.IntN(local))
		}
		items, group = items*size, group*local
		l.Global, l.Offset = append(l.Global, size), append(l.Offset, choose(shifted, g.IntN(50), 0))
		if sized {
			l.Local = append(l.Local, local)
		}
	}
	g.items = max(g.items, items)
	return l
}

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) program() *Kernel {
	table := oneOf(g, g.types...)
	parts := []*node{
		line("#pragma OPENCL FP_CONTRACT $", choose(g.plain, "OFF", "ON")),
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
	parts = append(parts, g.kernel())
	if g.plain {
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
		g.places = append(g.places, place{ctype: sizeType, name: named("get_global_id(0)"), limit: maxID})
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
		if g.generic {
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
	start, index := g.OutputBytes, oneOf(g, "item * $1 + $2", "$2 * items + item", "(items - 1 - item) * $1 + $2")
	g.OutputBytes += (g.items*count*t.bytes() + 127) &^ 127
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
	if g.barriers {
		body = append(body, g.localMemory())
	}
	for range 2 + g.IntN(4) {
		body = append(body, g.declaration(true))
	}
	g.budget, g.exit = oneOf(g, 4, 10, 20, 30), named("return;")
	for g.budget > 0 {
		body = append(body, text("{\n$}\n", g.block(1+g.IntN(4), 5)).or(&node{}))
	}
	if g.barriers && g.chance(50) {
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
	return text("kernel void $(global const uchar *in, global uchar *out, global uchar *alt, int n, uint m$) {\n$}\n",
		g.Name, choose(g.LocalBytes > 0, ", local uint *shared", ""), join(body, ""))
}

// identity declares what a work-item knows of its place.
func (g *generator) identity() *node {
	t, dims := g.indexType(), 1
	add := func(t ctype, name string, uniform bool, limit int) {
		g.places = append(g.places, place{t, named(name), false, uniform, limit})
	}
	add(uintType, "m", true, 0)
	add(sizeType, "get_global_size(0)", true, maxID)
	item, items, me, group := text("0"), text("1"), text("0"), text("1")
	for _, l := range g.Launches {
		dims = max(dims, len(l.Global))
	}
	for d := dims - 1; d >= 0; d-- {
		item = text("($1) * ($2)get_global_size($3) + ($2)(get_global_id($3) - get_global_offset($3))", item, t, d)
		items = text("$ * get_global_size($)", items, d)
		me, group = text("($1) * get_local_size($2) + get_local_id($2)", me, d), text("$ * get_local_size($)", group, d)
		add(sizeType, fmt.Sprintf("get_global_id(%d)", d), false, maxID)
		if g.groups {
			add(sizeType, fmt.Sprintf("get_local_id(%d)", d), false, maxGroup)
			add(sizeType, fmt.Sprintf("get_group_id(%d)", d), true, maxID)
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
	n := text("local $ tile[$];\ntile[me] = $;\n", t, maxGroup, g.expr(t, 1))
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
