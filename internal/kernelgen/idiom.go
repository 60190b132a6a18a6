package kernelgen

import "strings"

// These are the ways of writing that the compiler gives a treatment of their own, and near misses of
// each. Every work-item gets to them once.

func (g *generator) idiom() *node {
	switch k := g.IntN(11); {
	case k == 0:
		return g.append()
	case k == 1:
		return g.floatSum()
	case k == 2 && g.Barriers && !g.Leaves:
		return g.sharedWords()
	case k <= 3:
		return g.oddRecords()
	case k == 6:
		return g.butterfly()
	case k == 7:
		return g.sorting()
	case k == 8:
		return g.rowSums()
	case k >= 9:
		return g.separableLoop()
	}
	return g.unevenLoop()
}

// some is true of a share of the work-items, which may be all or hardly any.
func (g *generator) some() *node {
	return text("((uint)item * 2654435761u + m >> 9) % $ $ 0", oneOf(g, 1, 2, 3, 11, 50), oneOf(g, "==", "==", "!="))
}

// unevenLoop leaves a few lanes at work for long after the others, with values of every kind alive.
func (g *generator) unevenLoop() *node {
	t := g.anyType().vec(1)
	exit := oneOf(g, "", "", "if (state % 61 == 0) break;", "if (state % 3 == 0) continue;")
	return line(`if ($1) {
uint state = item * 40503u + m, odds = $2 ? 23 : 3, trips = 0;
$3 kept = $4;
do {
state = state * 1664525u + 1013904223u;
$5
sum += in[state >> 20];
$6
} while (++trips < 60 && (state >> 8) % odds);
sum ^= trips;
}`, g.some(), g.some(), t, definite(t, g.expr(t, 1)), exit, g.keep(t, "kept"))
}

// butterfly reads a pair whose indices differ in a bit that the launch chooses.
func (g *generator) butterfly() *node {
	return line(`{
$1 id = $2, bit = ($1)1 << n % 10, low = id >> n % 10 << (n % 10 + $3) | $4;
$5
}`, oneOf(g, uintType, sizeType), oneOf(g, "item", g.smallID(0)), oneOf(g, 1, 1, 0), oneOf(g, "(id & (bit - 1))", "id % bit", "id"),
		g.keep(uintType, "(in[low % 4096] + in[(low | bit) & 0xffff] + (low | m))"))
}

// sorting sends lanes down the short arms of a switch, some of which may get none.
func (g *generator) sorting() *node {
	return line(`for (uint k = 0; k < n % 5; k++) {
uint code = 0;
switch (in[2 * $ + (item * 5 + k) % 999] % $) {
case 0: code = 3; break;
case 1: code = in[item % 512]; break;
case 2: if (item & 1) break;
case 4: code = in[k] / (m | 1); break;
case 5: sum++; continue;
default: $
}
sum = sum * 5 + code;
}`, sectionBytes, oneOf(g, 2, 7, 40), oneOf(g, "break;", "continue;", "code = k;"))
}

// append fills an array in the order of a counter, with values that tell only their own place.
func (g *generator) append() *node {
	t, step := oneOf(g, uintType, uintType, sizeType, integerTypes[1]), oneOf(g, 1, 1, 1, 2)
	counter, array := g.reserve(4), g.reserve((2*g.items+41)*t.size)
	return line("if ($1) {\nuint place = atomic_add((global uint *)(out + $2), $3);\n$4((global $5 *)(out + $6))[place$7] = place * 3 + 1;\n}",
		g.some(), counter, step, oneOf(g, "", "", "if (place % 3) "), t, array, oneOf(g, "", "", " + 1", " + n"))
}

// retries change the float at p, most by the operator $1 and the amount $2.
var retries = []string{
	"do {\nold.u = *p;\nnew.f = old.f $1 $2;\n} while (atomic_cmpxchg(p, old.u, new.u) != old.u);",
	"for (uint seen = *p;;) {\nold.u = seen;\nnew.f = old.f $1 $2;\nif ((seen = atomic_cmpxchg(p, old.u, new.u)) == old.u) break;\n}",
	"old.u = 0;\nfor (uint seen; new.f = $2 + old.f, (seen = atomic_cmpxchg(p, old.u, new.u)) != old.u;) old.u = seen;",
	"old.u = *p;\nfor (uint seen;;) {\n" + strings.Repeat("new.f = old.f $1 $2;\nif ((seen = atomic_cmpxchg(p, old.u, new.u)) == old.u) break;\nold.u = seen;\n", 2) +
		"do {\nnew.f = old.f $1 $2;\nseen = old.u;\n} while ((old.u = atomic_cmpxchg(p, seen, new.u)) != seen);\nbreak;\n}",
	"do {\nold.u = *p;\nnew.f = old.f + (old.f < 9 ? 1 : 2);\n} while (atomic_cmpxchg(p, old.u, new.u) != old.u);",
	"do {\nold.u = *p;\nnew.f = 5 - old.f;\n} while (atomic_cmpxchg(p, old.u, new.u) != old.u);",
}

// floatSum adds small whole numbers, whose sum is the same in any order.
func (g *generator) floatSum() *node {
	loop := text(oneOf(g, retries...), oneOf(g, "+", "-"), "(float)(item % 7)")
	use := oneOf(g, "", "", "sum += new.f != new.f;")
	return line("if ($) {\n$p = ($)(out + $) + $;\nunion { uint u; float f; } old, new;\n$\n$\n}",
		g.some(), word, word, g.reserve(4*8), oneOf(g, "0", "item % 8"), loop, use)
}

// oddRecords reads and writes the bytes of records that are no whole number of words.
func (g *generator) oddRecords() *node {
	size := oneOf(g, 2, 3, 3, 3, 5, 6, 7, 9, 10, 14, 15)
	from := text("(in + $ + item * $)", 3*sectionBytes-g.items*size, size) // the last ends with the input
	to, gaps := g.reserve(g.items*size), g.chance(25)
	var loads, stores []*node
	for _, at := range g.Perm(size) {
		if g.chance(80) {
			loads = append(loads, line("$", g.keep(uintType, text("$[$]", from, at))))
		}
		if !gaps || g.chance(70) {
			stores = append(stores, line("out[$ + item * $ + $] = sum >> $;", to, size, at, at))
		}
	}
	return join(append(loads, stores...), "")
}

// sharedWords has neighbours write different bytes of the same words of local memory.
func (g *generator) sharedWords() *node {
	pair := func(word string, first int) *node {
		return line("shreds[4 * ($1) + $2] = sum + $3;\nshreds[4 * ($1) + $2 + 2] = me;", word, first, g.IntN(9))
	}
	return line("{\n$1\n$2$3$4$1\nfor (int k = 0; k < 3; k++) sum = sum * 3 + shreds[4 * me + (me ? k : 2 * (k & 1))];\n$1\n}",
		fullBarrier, pair("me", 0), pair("me + 1", 1), oneOf(g, &node{}, pair("me", 0)))
}
