package kernelgen

import "strings"

// These loops are for a work-item that runs alone, and has their trips in the lanes.

// rowSteps add the element x to total, and write the element y.
var rowSteps = []string{
	"$y = total += $x;", "$y = total; total += $x;", "total += $x; sum ^= total;", "total += $y; $y = total * 3 + $x;",
	"$y = total; total += $x; $y ^= 5;", "total += $x; $y = other += total;", "other += 3 * k; total += $x; $y = total - other;",
	"$y = total += $x + (total & 1);", "if ($x & 1) total++; $y = total;", "other = total; $y = total += $x;",
}

// rowSums gives each work-item a row of its own, which is long enough to fill the lanes.
func (g *generator) rowSums() *node {
	const row = 140 // elements
	t := oneOf(g, integerTypes...)
	step := strings.NewReplacer("$x", "from[k]", "$y", "to[k]").Replace(oneOf(g, rowSteps...))
	return line(`{
global const $1 *from = (global const $1 *)(in + $2) + item % 8 * $3;
global $1 *to = (global $1 *)(out + $4) + item * $3;
$5 total = m, other = 1;
for ($6 k = $7; k < $8; k++) { $9 }
sum += total + 3 * other;
}`, t.as('u'), 2*sectionBytes, row, g.reserve(g.items*row*t.size), oneOf(g, t.as('u'), uintType), oneOf(g, intType, uintType, sizeType),
		oneOf(g, "0", "n % 3"), oneOf(g, "128", "99 + n", "item % 140"), step)
}

// separable keeps a loop's trips apart, and tangled does not. $1 is a field of the trip's record, which has $2.
var (
	separable = []string{
		"real += x * 0.37f;", "real -= 1e5f / (x + 1);", "real = x & 4 ? real + y : real - 0.1f;", "total ^= x << 9;",
		"total += y;", "total -= k;", "total |= x & 2 ? 1u << k % 32 : 0;", "odd = !odd;", "y = state >> 7;", "y += before;",
		"y = in[x * 5 + y % 99];", "y += record[$1];", "record[$1] += x;", "record[$1] = y; record[$2 - 1] ^= state;",
		"if (x % 3 == 0) continue;", "y /= x | 1;",
	}
	tangled = []string{
		"real = x * 0.37f - real;", "real = 1;", "y += real > 99;", "total += total >> 3;", "total += odd;", "y ^= total;",
		"record[$2] = x;", "y += record[-1];", "own[$1] += x;", "own[k] = x;", "last = x;", "state += x;", "if (x == 7) break;",
	}
)

// separableLoop has branches, records, sequences and float sums, whose order shows in their bits.
func (g *generator) separableLoop() *node {
	const row = 60 // records
	fields := oneOf(g, 1, 1, 2, 3, 4, 9)
	var statements func(depth int) *node
	statements = func(depth int) *node {
		var all []*node
		for range 1 + g.IntN(4) {
			if depth > 0 && g.chance(30) {
				test := oneOf(g, "x & 1", "x < 20", "(x ^ y) % 5", "k < 11", "m & 8", "state & 16")
				all = append(all, line("if ($) {\n$} else {\n$}", test, statements(depth-1), oneOf(g, &node{}, statements(depth-1))))
			} else {
				all = append(all, line(oneOf(g, choose(g.chance(6), tangled, separable)...), g.IntN(fields), fields))
			}
		}
		return join(all, "")
	}
	loop := text("for ($ k = $; k < $; before = k, k += $, state = $)", oneOf(g, intType, uintType, sizeType), oneOf(g, "0", "n % 3"),
		oneOf(g, "32", "19 + n", "item % 60"), oneOf(g, 1, 1, 1, 2), oneOf(g, "state >> 1", "state * 5 + 1", "state + 7"))
	return line(`{
global uint *own = (global uint *)(out + $) + item * $ + 1;
uint state = m + item, total = 3, before = 0, last = 0;
bool odd = 0;
float real = -0.0f;
$ {
global uint *record = own + k * $;
uint x = in[$ + item * 3 + k], y = 5;
$}
union { float f; uint u; } bits = {real};
sum += bits.u + total * 3 + odd + state + last;
}`, g.reserve(4*g.items*(row+2)*fields), (row+2)*fields, loop, fields, 2*sectionBytes, statements(2))
}
