package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	exprDepth = 3
	stmtDepth = 3
	groupSize = 8
)

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// line writes a template, of which fill has the legend.
func (g *generator) line(typ, format string, args ...any) {
	for part := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		g.WriteString(g.fill(part, typ, exprDepth) + "\n")
	}
}

// scope writes some statements, and folds the variables that they declare into the hash.
func (g *generator) scope(depth, count int) {
	outer := len(g.vars)
	for range count {
		g.mayPanic = g.chance(g.risk)
		g.stmt(depth)
	}
	for _, v := range g.vars[outer:] {
		g.line("", "hash = hash*31 + %s", digest(v.name, v.typ))
	}
	g.vars, g.mayPanic = g.vars[:outer], false
}

func (g *generator) block(depth int) { g.scope(depth-1, 1+g.IntN(3)) }

func (g *generator) stmt(depth int) {
	switch n := g.IntN(100); {
	case n < 25:
		v := variable{g.name("v"), g.oneOf(scalars...)}
		g.line(v.typ, g.oneOf("%s := $T", "%s := $T", "var %s @ = $T", "var %s @"), v.name)
		g.vars = append(g.vars, v)
	case n < 45 && len(g.vars) > 0:
		g.assignment()
	case n < 65 || depth == 0:
		g.memory()
	case n < 75:
		g.branch(depth)
	case n < 82:
		g.jump(depth)
	default:
		g.loop(depth)
	}
}

func (g *generator) assignment() {
	v := g.vars[g.IntN(len(g.vars))]
	other, _ := g.variableOf(v.typ)
	forms := []string{"V = $T", "V, W = W, $T", "*choose($b, &V, &W) = $T", "func() { V = $T }()"}
	if slices.Contains(numbers, v.typ) {
		forms = append(forms, "V += $T", "V -= $T", "V--", "V, W = sorted($T, W)", "V = W + bump(&W) - V")
	}
	if slices.Contains(integers, v.typ) {
		forms = append(forms, "V *= $T", "V ^= $T", "V <<= uint8($I)", "V /= $T | 1", "V &^= $T", "V, local[V&3] = $T, int32(V)")
	}
	if v.typ == "level" {
		forms = append(forms, "V = W.raise($T) + V")
	}
	g.line(v.typ, "%s", strings.NewReplacer("V", v.name, "W", other).Replace(g.oneOf(forms...)))
}

func (g *generator) memory() {
	forms := []string{
		"local[$I&3] = int32($I)", "local[$I&3] += int32($I)", "local = [4]int32{local[3], 2: int32($I)}", "row[1+$I&1] ^= uint64($I)",
		"r.A, r.D = uint8($I), $b", "r.C[uint($I)%3]++", "records[i].E = float32($N)", "r.B = int64($I)", "*r = record{B: int64($I), C: r.C, F: r.F}",
		"hash += uint64(copy(local[$I&1:], local[$I&3:]))", "clear(local[$I&3:])", "copy(row[1:], row[$I&1:])", "clear(r.C[$I&1:2])",
		"{\nold := *r\nr.C[1]--\nhash += uint64(old.C[1])\n}", "{\npart := local[$I&1:3]\npart[1] = int32($I)\nhash += uint64(cap(part))\n}",
		"{\nhi, lo := bits.Mul64(uint64($I), hash)\nsum, carry := bits.Add64(hi, lo, 1)\nhash = sum - carry\n}",
		"hash += uint64(atomic.AddInt32(&local[2], int32($I)))", "atomic.AddUint64(&row[3], uint64($I))",
		"if at := $x; at >= 0 && at < len(ints) {\nhash += uint64(ints[at])\n}",
	}
	if g.risky() {
		forms = []string{
			"if at := $x; at > 0 {\nhash += uint64(bytes[at-$k])\n}", "if at := $x; at <= len(ints) {\nhash += uint64(ints[at])\n}",
			"if i != 0 {\nhash += uint64(bytes[i-s.Step])\n}", "if i == $k {\npanic(\"no $k%\")\n}", "if i > 100 && $b {\npanic($i)\n}",
			"local[$x] = 1", "for _, x := range bytes[$x:$x] {\nhash += uint64(x)\n}", "hash += bitsOf(float64(floats[$x]))",
		}
	}
	g.line("", "%s", g.oneOf(forms...))
}

func (g *generator) branch(depth int) {
	if g.chance(60) {
		g.line("", "if %s {", g.oneOf("$b", "$b", "i < $k", "$x < len(floats)", "i+1 != s.Width"))
		if g.block(depth); g.chance(40) {
			g.line("", "} else %s{", g.oneOf("", "if $b "))
			g.block(depth)
		}
		g.line("", "}")
		return
	}
	cases := []string{"case 0, 5:", "case 1:", "default:", "case uint8($I):"}
	if g.chance(50) {
		g.line("", "switch uint8($I) & 7 {")
	} else {
		g.line("", "switch {")
		cases = []string{"case $b:", "default:", "case $b, $b:"}
	}
	for n, i := range g.Perm(len(cases)) {
		g.line("", "%s", cases[i])
		if g.scope(depth-1, 1); n < len(cases)-1 && g.chance(25) {
			g.line("", "%s", g.oneOf("fallthrough", "if $b {\nbreak\n}\nhash++"))
		}
	}
	g.line("", "}")
}

func (g *generator) jump(depth int) {
	label := g.name("L")
	switch n := g.IntN(10); {
	case n < 5 && len(g.loops) > 0:
		g.line("", "if $b {\n%s %s\n}", g.oneOf("break", "continue"), g.oneOf(g.oneOf(g.loops...), ""))
	case n < 6:
		g.line("", "if %s {\nrow[0] = hash\n%s\n}", g.oneOf("$b", "i < $k", "i == 0 || i == s.Width-1"), g.leave)
	case n < 8:
		g.line("", "if $b {\ngoto %s\n}\n{", label)
		g.block(depth)
		g.line("", "}\n%s:\nhash++", label)
	default:
		g.line("", "left%s := $i & 3\n%[1]s:\n{", label)
		g.block(depth)
		g.line("", "}\nif left%s--; left%[1]s > 0 {\ngoto %[1]s\n}", label)
	}
}

func (g *generator) loop(depth int) {
	k, label := g.name("k"), g.name("L")
	header := g.oneOf(
		"for K := 0; K < s.Step+2; K++ {", "for K := range $i & 7 {", "for K := range 3 {", "for K := i & 3; K <= 6; K += 2 {",
		"for K := s.Step + 1; K >= -1; K-- {", "for K := 1; K < 9; K *= 2 {", "for K := 0; K < 5; K++ {\nK += $i & 1",
		"for K, x := range local {\nlocal[3] -= x", "for K, x := range &primes {\nhash ^= uint64(x)", "for K, x := range squares[s.Step:] {\nhash -= uint64(x)",
		"for K, x := range digits[12+i%12:] {\nhash += uint64(x)", "for K, even := range countdown($i&3, &hash) {\nr.D = even",
		"for small := int8(120); small > 0 && small <= 127; small += 3 {\nK := int(small) - 120",
	)
	// The label must be used.
	g.line("", "%s:\n%s\nif %s == 99 {\nbreak %[1]s\n}", label, strings.ReplaceAll(header, "K", k), k)
	g.counters, g.loops = append(g.counters, k), append(g.loops, label)
	g.block(depth)
	g.counters, g.loops = g.counters[:len(g.counters)-1], g.loops[:len(g.loops)-1]
	g.line("", "}")
}

// kernelFor returns a random kernel, and the harness.Case for it.
func kernelFor(seed uint64, portable bool) (source, entry string) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), portable: portable, leave: "return"}
	g.risk = []int{0, 15, 40}[g.IntN(3)]
	const params = "s scalars, ints []int64, bytes []uint8, floats []float32, records []record, out []uint64"
	kind, dims, perCall, end := g.oneOf("plain", "plain", "plain", "2d", "sum", "group"), 1, 1, ""
	switch kind {
	case "plain":
		g.line("", "//clove:kernel\nfunc k%d(i int, %s) {", seed, params)
	case "2d":
		g.line("", "//clove:kernel 2d\nfunc k%d(x, y int, %s) {\ni := y*s.Width + x", seed, params)
		dims = 2
	case "sum":
		g.line("", "//clove:kernel sum\nfunc k%d(i int, %s) uint64 {", seed, params)
		g.leave, end = "return hash", "return hash"
	case "group":
		g.line("", "//clove:kernel\nfunc k%d(group int, %s) {\nvar shared [%d]uint64", seed, params, groupSize)
		g.line("", "for item := range kernel.Items(%d) {\ni := group*%[1]d + item", groupSize)
		g.line("", "shared[item] = func() (hash uint64) {")
		perCall = groupSize
		end = fmt.Sprintf("return\n}()\n}\nfor item := range kernel.Items(%d) {\nout[(group*%[1]d+item)*4+1] += shared[%[1]d-1-item]\n}", groupSize)
	}
	if kind != "group" {
		g.line("", "var hash uint64")
	}
	g.line("", "r, row, local, view := &records[i], out[4*i:4*i+4], [4]int32{1, 2}, window{ints, 2}\n_, _ = r, view")
	g.scope(stmtDepth, 3+g.IntN(6))
	g.line("", "row[0] = hash + uint64(total(local[:]...))\n%s\n}\n", end)

	const data = "d.Scalars, d.Ints, d.Bytes, d.Floats, d.Records, d.Out"
	indices, sizes := []string{"x", "x, y"}[dims-1], []string{"width", "width, height"}[dims-1]
	call, run, result := fmt.Sprintf("k%d(%s, %s)", seed, indices, data), fmt.Sprintf("runK%d(ctx, %s, %s)", seed, sizes, data), ""
	if kind == "sum" {
		call, result = "return "+call, ", b.Total"
	} else {
		call, run = call+"; return 0", "0, "+run
	}
	return g.String(), fmt.Sprintf(`{Seed: %d, Dims: %d, PerCall: %d,
		Call: func(x, y int, d *harness.Data) uint64 { %s },
		Run: func(ctx context.Context, width, height int, d *harness.Data) (uint64, error) { return %s },
		Enqueue: func(q *cl.Queue, width, height int, s scalars, b *harness.Buffers) *cl.Event {
			return enqueueK%[1]d(q, %[6]s, s, b.Ints, b.Bytes, b.Floats, b.Records, b.Out%s)
		}},
`, seed, dims, perCall, call, run, sizes, result)
}
