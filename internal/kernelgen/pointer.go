package kernelgen

// ownBytes is the room for one work-item's records, or for its pointers to them, outside private memory.
const ownBytes = 128

// records is an array of structs that belongs to one work-item, and pointers to their values.
type records struct {
	ctype           // of a value
	name, space     string
	count           int
	setUp, tearDown *node
	through         func(index any) *node // a value, by way of the stored pointer
}

// drawRecords makes records in one address space, and stores the pointers in another.
func (g *generator) drawRecords(space, holder string) records {
	r := records{ctype: g.scalarType(), name: g.fresh("s"), space: space, count: oneOf(g, 2, 3, 5), tearDown: &node{}}
	if space == "global" {
		r.ctype = g.integerType() // the bits of a NaN must not stay there
	}
	if space == "private" && holder == "private" && g.chance(40) {
		r.count = 20
	}
	record, packed := g.fresh(g.Name+"_r"), choose(g.chance(70), "__attribute__((packed)) ", "")
	g.support = append(g.support, line("typedef struct ${ $ tag; $ value; uchar end[$]; } $;",
		packed, oneOf(g, "uchar", "uchar", "ushort", "uint"), r.ctype, 1+g.IntN(4), record))
	array := text("$ $[$];", record, r.name, r.count)
	if space != "private" {
		array = text("$1 $2 *$3 = ($1 $2 *)$4;", space, record, r.name, g.ownMemory(space, 0))
	}
	pointer := text("$ $ *", choose(g.generic && g.chance(40), "", space), r.ctype)
	slot, put, get := g.disguise(pointer)
	slots := text("$ $_p[$];", slot, r.name, r.count)
	if holder != "private" {
		slots = text("$1 $2 *$3_p = ($1 $2 *)$4;", slot, holder, r.name, g.ownMemory(holder, 1))
		r.tearDown = text("for (int k = 0; k < $; k++) (($ ulong *)$_p)[k] = 0;\n", 2*r.count, holder, r.name) // addresses differ from run to run
	}
	target := oneOf(g, text("&$[k].value", r.name), text("&$[(k + item) % $].value", r.name, r.count),
		text("($1 $2 *)(($1 uchar *)($3 + k) + (($1 uchar *)&$3->value - ($1 uchar *)$3))", space, r.ctype, r.name))
	r.setUp = text("$1\n$2\nfor (int k = 0; k < $3; k++) {\n$4[k].tag = 0xa5;\n$4[k].value = $5;\n$6\n}\n", array, slots, r.count, r.name,
		text("$1 $2 ($3)(k * 0x01030507 + item)", g.expr(r.ctype, 1), choose(r.isFloat(), "+", "^"), r.ctype),
		text(put, text("$_p[k]", r.name), text("($)$", pointer, target), pointer))
	r.through = func(index any) *node { return text("(*$)", text(get, text("$_p[$]", r.name, index), "", pointer)) }
	return r
}

// disguise gives a type of at most 16 bytes to keep a pointer in, and patterns that put one there
// and get it back. In them $1 is the place, $2 the pointer and $3 its type.
func (g *generator) disguise(pointer *node) (slot *node, put, get string) {
	name := g.fresh(g.Name + "_h")
	switch g.IntN(8) {
	case 0:
		return text("ulong"), "$1 = (ulong)$2;", "($3)$1"
	case 1:
		return text("ulong"), "$1 = ~((ulong)$2 + m);", "($3)(~$1 - m)"
	case 2:
		g.support = append(g.support, line("typedef struct ${ uchar tag; $p; } $;", oneOf(g, "", "__attribute__((packed)) "), pointer, name))
		return text(name), "$1.p = $2;", "$1.p"
	case 3:
		g.support = append(g.support, line("typedef union { $p; ulong bits; } $;", pointer, name))
		return text(name), "$1.bits = (ulong)$2;", "$1.p"
	case 4:
		same := g.function(pointer, text("$p", pointer), text("return p;"))
		return pointer, oneOf(g, "$1 = $2;", "$1 = "+same+"($2);"), same + "($1)"
	}
	return pointer, "$1 = $2;", "$1"
}

// ownMemory gives the address of ownBytes for the work-item. Local memory has two such parts for each.
func (g *generator) ownMemory(space string, part int) *node {
	if space == "local" {
		return text("(pool + (2 * me + $) * $)", part, ownBytes/8)
	}
	return text("($ + $ + item * $)", oneOf(g, "out", "alt"), g.reserve(g.items*ownBytes), ownBytes)
}

// privatePointers declares records that any statement may use, directly and through the pointers.
func (g *generator) privatePointers() *node {
	r := g.drawRecords("private", "private")
	g.places = append(g.places,
		place{ctype: r.ctype, writable: true, name: func() *node { return text("$[$].value", r.name, g.within(r.count)) }},
		place{ctype: r.ctype, writable: true, name: func() *node { return r.through(g.within(r.count)) }})
	return r.setUp.or(&node{})
}

// storedPointers makes records, uses them through the pointers, and sums what they hold in the end.
func (g *generator) storedPointers() *node {
	space := func() string { return oneOf(g, "private", "private", "global", choose(g.groups, "local", "private")) }
	r := g.drawRecords(space(), space())
	var steps []*node
	for range 1 + g.IntN(4) {
		index := oneOf(g, g.within(r.count), text("$ % $", g.datum(), r.count))
		value, x := r.through(index), g.expr(r.ctype, 1)
		switch k := g.IntN(8); {
		case k == 0 && g.together && g.Barriers:
			steps = append(steps, line("barrier(CLK_LOCAL_MEM_FENCE);"))
		case k == 1:
			swap := g.function(r.ctype, text("$1 $2 *p, $2 x", r.space, r.ctype), text("$ old = *p;\n*p = x;\nreturn old;", r.ctype))
			steps = append(steps, line("{\n$ old = $(($ $ *)&$, $);\n$\n}", r.ctype, swap, r.space, r.ctype, value, x, g.keep(r.ctype, "old")))
		case k == 2:
			steps = append(steps, line("if ($) $ = $;", g.condition(1), value, x))
		case k == 3:
			steps = append(steps, line("$[$].value = $;", r.name, g.within(r.count), x))
		case k == 4:
			steps = append(steps, line("$ = $;", value, x))
		default:
			steps = append(steps, line("$", g.keep(r.ctype, value)))
		}
	}
	all := line("for (int k = 0; k < $; k++) {\n$\nsum += $[k].tag;\n}", r.count, g.keep(r.ctype, text("$[k].value", r.name)), r.name)
	return line("{\n$$$$}", r.setUp, join(steps, ""), all, r.tearDown)
}
