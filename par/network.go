package par

import (
	"fmt"
	"math/bits"
	"strings"
)

// leafVectors is the most vectors that a network sorts.
const leafVectors = 16

// networks writes the bitonic sorting networks that end the quicksort, as straight code on the vectors v0, v1….
//
// The order runs down the columns: place p is in row p % rows and lane p / rows. Most stages then compare
// whole vectors, and need no shuffle. Perfect shuffles at the end turn columns into rows.
func networks(lanes int) string {
	n := network{lanes: lanes, rows: 1}
	n.printf("#define HAS_NETWORKS\n#define ACROSS(i, k) (i ^ k)\n#define IS_UPPER(i, k) (i & k ? -1 : 0)")
	n.printf("#define BLEND(lower, upper, k) select(lower, upper, (I)(EACH_LANE(IS_UPPER, k)))")
	n.printf("INLINE I sort_lanes(I v0) {\nI t, u;")
	n.sort()
	n.printf("return v0;\n}\nINLINE void sort_leaf(global S *p, long n) {")
	for ; n.rows <= leafVectors; n.rows *= 2 {
		n.printf("if (n <= %d) {\nI t, u;", n.rows*lanes)
		n.eachRow("I v%d = keys(LOAD(p + %d));",
			"I v%d = select((I)GREATEST, keys(load_masked(p + %d, first(n - %[2]d))), first(n - %[2]d));")
		n.sort()
		n.transpose()
		n.eachRow("STORE(p + %[2]d, elements(v%[1]d));", "store_masked(p + %[2]d, elements(v%[1]d), first(n - %[2]d));")
		n.printf("return;\n}")
	}
	n.printf("}")
	return n.text.String()
}

type network struct {
	lanes, rows int
	text        strings.Builder
}

func (n *network) printf(format string, args ...any) { fmt.Fprintf(&n.text, format+"\n", args...) }

// eachRow writes a line with each row and its offset. The first half are full, or a smaller network would serve.
func (n *network) eachRow(full, partial string) {
	for row := range n.rows {
		n.printf([]string{partial, full}[bit(row < n.rows/2)], row, row*n.lanes)
	}
}

func (n *network) sort() {
	for size := 2; size <= n.rows*n.lanes; size *= 2 {
		n.compare(size - 1)
		for distance := size / 4; distance > 0; distance /= 2 {
			n.compare(distance)
		}
	}
}

// compare orders each place p with p ^ flip.
func (n *network) compare(flip int) {
	across := flip / n.rows
	upper := 1 << bits.Len(uint(across)) / 2
	for a := range n.rows {
		switch b := a ^ flip%n.rows; {
		case a > b:
		case across == 0:
			n.printf("t = min(v%d, v%d), v%[2]d = max(v%[1]d, v%[2]d), v%[1]d = t;", a, b)
		case a == b:
			n.printf("t = SHUFFLE(v%d, v%[1]d, ACROSS, %d), v%[1]d = BLEND(min(v%[1]d, t), max(v%[1]d, t), %[3]d);", a, across, upper)
		default:
			n.printf("t = SHUFFLE(v%d, v%[1]d, ACROSS, %d);", b, across)
			n.printf("u = BLEND(max(v%d, t), min(v%[1]d, t), %d), v%[1]d = BLEND(min(v%[1]d, t), max(v%[1]d, t), %[2]d);", a, upper)
			n.printf("v%d = SHUFFLE(u, u, ACROSS, %d);", b, across)
		}
	}
}

func (n *network) transpose() {
	for range log2(n.rows) {
		n.printf("{")
		for row := range n.rows {
			n.printf("I z%d = ZIP(v%d, v%d, %d);", row, row/2, row/2+n.rows/2, row%2)
		}
		for row := range n.rows {
			n.printf("v%d = z%[1]d;", row)
		}
		n.printf("}")
	}
}
