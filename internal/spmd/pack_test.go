package spmd_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/interp"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

var narrowKernels = flag.Int("narrow", 150, "how many random kernels on bytes and shorts to try")

// narrowWriter makes up kernels that mostly compute on bytes and shorts. In a form, each capital
// after a $ stands for something random: an Expression, a Variable, a Type, a Number, a Digit, a Row
// of the output, an Operator that compares, or Statements.
type narrowWriter struct {
	*rand.Rand
	types []string
}

var (
	narrowLeaves = []string{"$V", "$V", "$V", "$N", "((global const $T *)in)[I + $D]", "((global const $T *)in)[X]", "($T)in[Y]", "($T)(X * $D + Y)"}
	narrowForms  = []string{
		"($E + $E)", "($E - $E)", "($E & $E)", "($E | $E)", "($E ^ $E)", "(($T)$E * $D)", "(int)((uint)$E * $E & 0xffff)", "~$E", "(-$E)", "($T)$E", "($T)$E",
		"($E >> $D)", "(($T)$E >> $D)", "((uchar)$E << $D)", "(($T)$E / ($N | 1))", "((ushort)$E % ($D + 2))", "((uchar)$E / ($D + 1))",
		"min((int)$E, (int)$E)", "max((int)$E, (int)$E)", "min((uchar)$E, (uchar)$E)", "max((char)$E, (char)$E)", "clamp((int)$E, 0, 255)", "(int)abs($E)",
		"($E $O $E)", "($V $O $E ? $E : $E)", "((uint)$V $O (uint)$V)", "($V $O $N && $E $O $N)", "($V $O $V || $E $O $N)",
		"add_sat((uchar)$E, (uchar)$E)", "sub_sat((char)$E, (char)$E)", "abs_diff((uchar)$E, (uchar)$E)", "rhadd((uchar)$E, (uchar)$E)",
	}
	wideForms        = []string{"(int)(($T)$E * 0.5f)", "((global const $T *)in)[(uchar)$E]", "popcount((int)$E)", "(X < w - 9)"}
	narrowStatements = []string{
		"$V = $E;", "$V = $E;", "$V += $E;", "(($P)(out + $R * w * h))[I] = $E;",
		"if ($E $O $E) { $S }", "if ($V $O $N) { $S } else { $S }", "if ($V $O $V) return;", "if (Y & 1) { $S }",
		"for (int i = 0; i < in[0] % 4; i++) { $S }", "for (uchar i = $V & 7; i > 0; i--) { $S }", "for (int i = 0; i < 40 && $V $O $N; i++) { $S }",
	}
)

func (g narrowWriter) pick(from ...string) string { return from[g.IntN(len(from))] }

func (g narrowWriter) fill(form string, depth int) string {
	before, after, found := strings.Cut(form, "$")
	if !found {
		return form
	}
	var text string
	switch after[0] {
	case 'E':
		forms := narrowLeaves
		if depth > 0 && g.IntN(60) == 0 {
			forms = wideForms
		} else if depth > 0 && g.IntN(4) > 0 {
			forms = narrowForms
		}
		text = g.fill(g.pick(forms...), depth-1)
	case 'S':
		for range 1 + g.IntN(2) {
			if depth > 2 {
				text += g.fill(g.pick(narrowStatements...), depth-1) + "\n"
			} else {
				text += g.fill(g.pick(narrowStatements[:4]...), 2) + "\n"
			}
		}
	case 'V':
		text = g.pick("a", "b", "c")
	case 'T':
		text = g.pick(g.types...)
	case 'P':
		text = "global " + g.types[0] + " *" // one type, or work-items would share bytes
	case 'N':
		text = g.pick("0", "1", "3", "26", "100", "127", "128", "255", "256", "(-1)", "(-128)", "1000", "32767")
	case 'D':
		text = fmt.Sprint(g.IntN(10))
	case 'R':
		text = fmt.Sprint(3 + g.IntN(2))
	case 'O':
		text = g.pick("<", "<=", ">", ">=", "==", "!=")
	}
	return before + text + g.fill(after[1:], depth)
}

func narrowKernel(seed int) string {
	g := narrowWriter{rand.New(rand.NewPCG(uint64(seed), 8)), nil}
	g.types = [][]string{{"uchar"}, {"char", "uchar"}, {"short", "ushort"}, {"ushort", "char", "short", "uchar"}}[g.IntN(4)]
	return g.fill(`KERNEL(k) {
		$T a = ((global const $T *)in)[I]; $T b = ((global const $T *)in)[I + 1]; $T c = ((global const $T *)in)[I + w];
		$S $S
		(($P)out)[I] = a; (($P)(out + w * h))[I] = b; (($P)(out + 2 * w * h))[I] = c;
	}`, 4)
}

func TestPackedKernelsAgreeWithTheInterpreter(t *testing.T) {
	random, r := rand.New(rand.NewPCG(7, 8)), size{523, 5, 1}
	in := make([]uint32, 4096)
	for i := range in {
		in[i] = random.Uint32() & [...]uint32{^uint32(0), 0x83838383, 0x0f0f0f0f}[i/40%3]
	}
	count, packed := *narrowKernels, 0
	if testing.Short() {
		count /= 3
	}
	for seed := range count {
		source := narrowKernel(seed)
		k, want := prepare(t, source, "k"), make([]uint32, 5*r[0]*r[1])
		if err := interp.Run(lower(t, source, "k"), interp.Range{Global: ints(r)}, want, in, r[0], r[1]); err != nil {
			t.Fatal(err)
		}
		for _, target := range codegen.Targets() {
			if testing.Short() && !target.Runs() {
				continue
			}
			gang := [...]shape.Gang{{}, {Cols: 4, Rows: 1}, {Cols: 2, Rows: 2}, {Cols: 8, Rows: 1}, {Cols: 4, Rows: 2}}[random.IntN(5)]
			tr, got := trial{target, r, size{1, 1, 1}, random.IntN(4) > 0, gang, 0}, make([]uint32, len(want))
			if err := tr.run(t, k, got, in); err != nil || !slices.Equal(got, want) {
				t.Fatalf("seed %d, %s, %+v: the results differ, or %v\n%s", seed, target.Name, tr, err, source)
			}
			if strings.Contains(explain(t, k, tr), "to a register") {
				packed++
			}
		}
	}
	if t.Log(packed, "variants were packed"); packed < count/5 {
		t.Errorf("that is too few for %d kernels", count)
	}
}

// The input ends at a guard, in the middle of a gang.
func TestPackedLoadsStayInTheirBuffer(t *testing.T) {
	const source = `KERNEL(k) {
		global uchar *flags = (global uchar *)out, *text = (global uchar *)in + 4096 - 1000;
		uchar c = flags[X];
		flags[X] = c ? max(max(text[X], c), (uchar)(c * 2)) : 7;
	}`
	in := unsafe.Slice((*uint32)(unsafe.Pointer(&guarded(t, 4096)[0])), 1024)
	for i := range in {
		in[i] = 0x09090909
	}
	for _, target := range codegen.Targets() {
		k, tr := prepare(t, source, "k"), trial{target, size{2048, 1, 1}, size{1, 1, 1}, true, shape.Gang{}, 0}
		got := append(slices.Repeat([]uint32{0x01010101}, 250), make([]uint32, 262)...)
		want := append(slices.Repeat([]uint32{0x09090909}, 250), slices.Repeat([]uint32{0x07070707}, 262)...)
		if err := tr.run(t, k, got, in); err != nil || !slices.Equal(got, want) || !strings.Contains(explain(t, k, tr), "to a register") {
			t.Errorf("%s: the results differ, or nothing was packed, or %v", target.Name, err)
		}
	}
}
