package kernelgen

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Planted is a right kernel with one more access, to a victim, amid loops and guards of its own. Whether
// that strays depends on the launch, and a probe tells: it logs each index in place of the access.
//
// Both take these after the kernel's own parameters:
//
//	VICTIM int *victim   in global, constant or local memory; unused if the victim is an array of SIZE
//	global long *words   the number of entries, a sum of what was read, and a work-item and an index for each
//	int p, q, bias       from 0 to 12, from 1 to 12, and what moves the indices
type Planted struct {
	*Kernel
	Home   Home
	Writes bool
	Width  int // ints that the access covers

	helpers, setUp, nest, access, tearDown string
}

// Home is where a victim lives.
type Home string

// The homes. Each element of one holds its index plus 1, but for those in local memory.
const (
	GlobalArgument   Home = "global"
	ConstantArgument Home = "constant"
	LocalArgument    Home = "local"
	PrivateArray     Home = "private"
)

// MaxLogged is how many entries the probe has room for.
const MaxLogged = 1 << 15

// Mark ends the line of the access.
const Mark = "// planted"

// Plant makes the planted kernel of a seed.
func Plant(seed uint64) *Planted {
	g := &planter{Rand: rand.New(rand.NewPCG(seed, 3)), Planted: &Planted{Kernel: Generate(seed), Width: 1}}
	g.names = []string{"x", "x", "x", "y", "p", "q", "(int)get_global_size(0)", "(int)get_global_id(0)"}
	sized := true
	for _, l := range g.Launches {
		sized = sized && l.Local != nil
	}
	if sized {
		g.names = append(g.names, "(int)get_local_id(0)", "(int)get_group_id(0)", "(int)get_local_size(0)")
	}
	g.Home = []Home{GlobalArgument, GlobalArgument, GlobalArgument, ConstantArgument, LocalArgument, PrivateArray}[g.IntN(6)]
	g.Writes = g.Home == LocalArgument || g.Home != ConstantArgument && g.IntN(2) == 0
	g.nest = g.statement(g.IntN(5), 2)
	g.chooseAccess()
	return g.Planted
}

// Source is the program's text, with an array of that size if the victim is one.
func (p *Planted) Source(size int) string {
	head, body := p.cut()
	prelude := fmt.Sprintf("#define SIZE %d\n%s", size, p.helpers)
	return prelude + head + p.block(p.setUp, p.access, p.tearDown+"if (sum) atomic_add((global int *)(words + 1), sum);\n") + body
}

// Probe is the text of a kernel that only logs.
func (p *Planted) Probe() string {
	head, _ := p.cut()
	log := fmt.Sprintf("{ uint e = atomic_inc((global uint *)words); if (e < %d) words[2 + 2*e] = get_global_id(0) + "+
		"(get_global_id(1) << 16) + (get_global_id(2) << 32), words[3 + 2*e] = INDEX; }\n", MaxLogged)
	return head + p.block("", log, "") + "}\n"
}

// cut parts the kernel's text after its parameters, to which it adds.
func (p *Planted) cut() (head, body string) {
	source := p.Kernel.Source()
	at := strings.Index(source, "void "+p.Name+"(")
	at += strings.Index(source[at:], ") {\n")
	space := choose(p.Home == PrivateArray, GlobalArgument, p.Home)
	return fmt.Sprintf("%s, %s int *victim, global long *words, int p, int q, int bias) {\n", source[:at], space), source[at+len(") {\n"):]
}

func (p *Planted) block(before, access, after string) string {
	index, rest, _ := strings.Cut(p.nest[strings.Index(p.nest, "@")+1:], "@")
	nest := p.nest[:strings.Index(p.nest, "@")] + strings.ReplaceAll(access, "INDEX", index) + rest
	const ids = "int x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1), sum = 0;\n"
	return "{\n" + ids + before + nest + after + "}\n"
}

type planter struct {
	*rand.Rand
	*Planted
	names []string // of ints that are in scope
	fresh int
}

func (g *planter) pick(texts ...string) string { return texts[g.IntN(len(texts))] }

// fill gives each of a form's holes its own expression: $ is any, # a constant, and ? a condition.
func (g *planter) fill(form string, depth int) string {
	var text strings.Builder
	for _, c := range form {
		switch c {
		case '$':
			text.WriteString(g.expression(depth))
		case '#':
			text.WriteString(g.pick("1", "2", "3", "4", "5", "7", "8", "16"))
		case '?':
			text.WriteString(g.condition(depth))
		default:
			text.WriteRune(c)
		}
	}
	return strings.ReplaceAll(text.String(), "THEN", "?")
}

// expression is an int. At the depths that are used it is far too small to overflow.
func (g *planter) expression(depth int) string {
	if depth <= 0 || g.IntN(5) == 0 {
		if recent := g.names[max(len(g.names)-2, 0):]; g.fresh > 0 && g.IntN(2) == 0 {
			return g.pick(recent...)
		}
		return choose(g.IntN(6) == 0, g.fill("#", 0), g.pick(g.names...))
	}
	same := g.expression(depth - 1)
	return "(" + strings.ReplaceAll(g.fill(g.pick(
		"$ + $", "$ + $", "$ + $", "$ - $", "$ - $", "$ + #", "$ - #", "$ * #", "$ * q + $", "$ * -#", "$ * p", "~$",
		"$ / #", "$ % #", "$ / q", "$ % q", "$ >> 2", "$ & #", "$ & -4", "$ * 4 | 3", "$ | #", "$ ^ p", "($ & 15) << (p & 3)",
		"min($, $)", "max($, $)", "clamp($, 0, q)", "(int)abs($)", "(int)min((uint)$, 20u)", "? THEN $ : $",
		"(int)(char)($ * 9)", "(int)(uchar)$", "(int)((uint)$ % #)", "(int)((uint)$ >> 28)", "(int)((uint)$ * 0x40000001u) >> 27",
		"in[($ & 255) + 70000] & 15",
		"SAME - SAME / # * #", "(SAME - (SAME & #)) * 2 + (SAME & #)", "SAME - (SAME & p)", "SAME - SAME % q", "SAME - SAME / 4 * 4", "SAME - SAME / q * q", "SAME - (SAME & -8)",
		"max(SAME, # - SAME)", "min(SAME, 2 * q - SAME)", "min(SAME + #, $) - SAME",
	), depth-1), "SAME", same) + ")"
}

func (g *planter) condition(depth int) string {
	if depth > 0 && g.IntN(3) == 0 {
		return "(" + g.fill(g.pick("? && ?", "? || ?", "!?", "? & ?"), depth-1) + ")"
	}
	cast := g.pick("", "", "", "(uint)", "(long)", "(size_t)")
	return "(" + cast + g.expression(depth) + g.pick(" < ", " < ", " <= ", " > ", " >= ", " != ", " != ", " == ") + g.expression(depth-1) + ")"
}

// statement holds the access, as its index between two @. It has at most that many loops.
func (g *planter) statement(depth, loops int) string {
	if depth == 0 {
		cast := g.pick("", "", "", "(uint)", "(long)", "(size_t)", "(ushort)")
		return "@(" + g.pick(cast+g.expression(2)+" + bias", cast+"("+g.expression(2)+" + bias)") + ")@"
	}
	g.fresh++
	name := fmt.Sprint("w", g.fresh)
	forms := []string{"if ? {\nBODY}\n", "if ? {\nBODY}\n", "if ? sum += 0; else {\nBODY}\n", "{ int V = $;\nBODY}\n", "{ int V = $; if ? V = $ + (in[x] & 1);\nBODY}\n"}
	if loops > 0 && g.IntN(2) == 0 {
		loops, forms = loops-1, []string{
			"for (int V = 0; V < q; V++) {\nBODY}\n",
			"for (int V = 0; V <= p; V += #) {\nBODY}\n",
			"for (int V = q; V >= 0; V--) {\nBODY}\n",
			"for (int V = x; V < x + q; V++) {\nBODY}\n",
			"for (int V = x; V < 9 * q; V += get_global_size(0)) {\nBODY}\n",
			"for (int V = 0; V < x % 9; V++) {\nBODY}\n",
			"for (int V = x * 4; V < min(x * 4 + 4, 9 * q); V++) {\nBODY}\n",
			"for (int V = 0; V != q * 2; V += 2) {\nBODY}\n",
			"for (int V = p + x; V != x; V--) {\nBODY}\n",
			"for (int V = 1; V < 9 * q; V *= 2) {\nBODY}\n",
			"for (int V = 9 * q; V > 0; V >>= 1) {\nBODY}\n",
			"for (uint V_ = q; V_-- > 0;) { int V = V_;\nBODY}\n",
			"for (size_t V_ = p; V_ < p + q; V_++) { int V = V_;\nBODY}\n",
			"for (uchar V_ = 250; V_ != p; V_++) { int V = V_;\nBODY}\n",
			"for (int V_ = 0, V = $; V_ < q; V_++, V += $) {\nBODY}\n",
			"for (int V_ = x, V = $; V_ < min(x + #, 9 * q); V_++, V -= #) {\nBODY}\n",
			"for (int V_ = 0, V = $; V_ < q; V_++) {\nBODYif ? V += #; }\n",
			"for (int V_ = 0, V = $; V_ < q; V_++, V = (V + 1) & #) {\nBODY}\n",
			"for (int V_ = 0, V = -1; V_ < q; V_++) { if (in[x + V_] & 1) V = V_;\nBODY}\n",
			"for (int V = in[x] & 7; V < (in[x + 1] & 15); V++) {\nBODY}\n",
			"for (int V_ = 0, V = $; V_ < 9; V_++) {\nBODYif (in[x] & 1) { if (p < 6) break; V += p; } else { if (q < 9) break; V += q; sum += in[V_] / 256; } }\n",
			"for (uint V_ = in[x] & 7, V_end = in[x + 1] & 15; V_ < V_end; V_ += #) { int V = V_;\nBODY}\n",
			"for (int V = ((global int *)words)[3] + x % 3, V_end = ((global int *)words)[3] + q; V < V_end; V++) {\nBODY}\n",
			"for (int V = 0; V < q; V++) { if ? break;\nBODY}\n",
			"{ int V = 0; do {\nBODY} while (++V < p); }\n",
		}
	}
	form := g.pick(forms...)
	before, after, _ := strings.Cut(strings.ReplaceAll(form, "V", name), "BODY")
	before = g.fill(before, 1)
	if strings.Contains(form, "V") {
		g.names = append(g.names, name)
	}
	after = g.fill(after, 1)
	return before + g.statement(depth-1, loops) + after
}

// chooseAccess settles what is done to the victim, and by what way the pointer gets there.
func (g *planter) chooseAccess() {
	pointer, array := string(g.Home)+" int *", "victim"
	if g.Home == PrivateArray {
		array, g.setUp = "mine", "int mine[SIZE];\nfor (int k = 0; k < SIZE; k++) mine[k] = k + 1;\n"
		g.tearDown = choose(g.Writes, "if (mine[x % SIZE] == -7) sum++;\n", "")
	}
	forms := []string{"sum += A[I];", "sum += A[I];", "sum += *(A + I);", "{ int2 two = vload2(0, A + I); sum += two.x + two.y; }"}
	if g.Writes {
		forms = []string{"A[I] = -1;", "A[I] = -1;", "vstore2((int2)-1, 0, A + I);", choose(g.Home == PrivateArray, "A[I] |= -1;", "atomic_or(A + I, -1);")}
	}
	form := g.pick(forms...)
	if strings.Contains(form, "2(") {
		g.Width = 2
	}
	const call = "__attribute__((noinline)) int planted(%s, long i) {\nint sum = 0;\n%s %s\nreturn sum;\n}\n"
	through := func(p, index string) string { return strings.NewReplacer("A", p, "I", index).Replace(form) }
	switch g.IntN(10) {
	case 0: // stored where no analysis follows it
		g.setUp += fmt.Sprintf("%svolatile kept[3];\nfor (int k = 0; k < 3; k++) kept[k] = %s;\n((volatile uchar *)kept)[(x & 1) * 0] += 0;\n", pointer, array)
		array = "kept[x % 3]"
	case 1:
		g.setUp += fmt.Sprintf("%skept[12];\nfor (int k = 0; k < q; k++) kept[k] = %s;\n", pointer, array)
		array = "kept[x % q]"
	case 2:
		array = fmt.Sprintf("((%s)((size_t)%s + 4 * (size_t)(x & 1)) - (x & 1))", pointer, array)
	case 3:
		g.helpers, g.access = fmt.Sprintf(call, pointer+"to", through("to", "i"), Mark), fmt.Sprintf("sum += planted(%s, INDEX);\n", array)
		return
	case 4:
		g.helpers = fmt.Sprintf("typedef struct { int pad; %sto; } Holder;\n"+call, pointer, "Holder *h", through("h->to", "i"), Mark)
		g.setUp, g.access = g.setUp+fmt.Sprintf("Holder holder = {x, %s};\n", array), "sum += planted(&holder, INDEX);\n"
		return
	case 5: // returned, from inside its object or not
		g.helpers = fmt.Sprintf("__attribute__((noinline)) %[1]smoved(%[1]sto, long by) { return to + by; }\n", pointer)
		g.access = through(fmt.Sprintf("moved(%s, (long)INDEX + p)", array), "-p") + " " + Mark + "\n"
		return
	}
	g.access = through(array, "INDEX") + " " + Mark + "\n"
}
