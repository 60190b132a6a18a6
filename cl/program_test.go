package cl_test

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/clove-cl/clove/cl"
)

func TestDefinedTextArrivesUnchanged(t *testing.T) {
	const source = "\uFEFF" + `kernel void k(global int *out, global T *text) {
		out[0] = NEWLINE, out[1] = QUOTE, out[2] = SLASH, out[3] = SUM(1, 2), out[4] = LATER, out[5] = EARLIER, out[6] = __LINE__;
		for (int i = 0; i < sizeof(TEXT) - 1; i++)
			text[i] = TEXT[i];
	}`
	const want = "a  \"b\" 'c' \\ \t-D é /* ;$"
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		prog, err := q.Build(source, cl.Define("NEWLINE", `'\n'`), cl.Define("QUOTE", `'\''`), cl.Define("SLASH", `'\\' // a comment \`),
			cl.Define("OPEN", "/* a comment"), cl.Define("LAST", `\`), cl.Define("SUM(a, b)", "(a + b)"), cl.Define("T", "unsigned char"),
			cl.Define("LATER", "1 + 1"), cl.Define("LATER", 7), cl.Define("EARLIER", 7), cl.Define("EARLIER", "4 + 4"),
			cl.Define("TEXT", `"a  \"b\" 'c' \\ \t-D é /* ;$"`))
		check(t, err)
		out, text := must(cl.NewBuffer[int32](q, 7)), must(cl.NewBuffer[byte](q, len(want)))
		prog.Kernel("k").Launch(cl.Range(1), out, text)
		holds(t, out, '\n', '\'', '\\', 3, 7, 8, 2)
		holds(t, text, []byte(want)...)
		equal(t, must(prog.Info()).Source, source)

		_, err = q.Build("\nint f() { return nowhere; }", cl.Define("T", "unsigned char"), cl.FileName("mine.cl"))
		fails(t, err, cl.ErrBuildFailure, "mine.cl:2:")
		if isBuiltin(q) {
			fails(t, err, cl.ErrBuildFailure, "int f() { return nowhere; }\n")
		}
		fails(t, errorOf(q.Build("", cl.Define("X", "1\n2"))), cl.ErrInvalidBuildOptions, "one line")
		for _, name := range []string{"", "1X", "X Y", "X=1", "F(x", "F(\n)", `X\`} {
			fails(t, errorOf(q.Build("", cl.Define(name, 1))), cl.ErrInvalidBuildOptions, "not an identifier")
		}
	})
}

func TestFieldsInAnotherOrder(t *testing.T) {
	type size struct{ W, H int32 }
	type turned struct{ H, W int32 }
	type box[T any] struct {
		Sizes        [2]T
		MinX, MaxX_1 int32
	}
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		prog := must(q.Build(`
			typedef struct { int w, h; } size;
			typedef struct { size sizes[2]; int min_x, max_x1; } box;
			typedef struct { int x, X, x2; } alike;
			kernel void by_value(size s) {}
			kernel void in_memory(global size *s, local size *l) {}
			kernel void nested(box b) {}
			kernel void close_names(alike a) {}`))
		launch := func(name string, args ...any) error { return prog.Kernel(name).Launch(cl.Range(1), args...).Wait(ctx) }
		sizes := must(cl.NewBuffer[size](q, 1))
		check(t, launch("by_value", size{}))
		check(t, launch("by_value", struct{ Width, Height int32 }{}))
		check(t, launch("by_value", struct{ W, Rows int32 }{}))
		check(t, launch("in_memory", sizes, cl.Local[size](1)))
		check(t, launch("nested", box[size]{}))
		check(t, launch("close_names", struct{ X, X2, X22 int32 }{})) // as clove gen names them
		check(t, launch("close_names", struct{ x, X, x2 int32 }{}))

		fails(t, launch("by_value", turned{}), cl.ErrInvalidArgValue, "H is field 1 of cl_test.turned, and h is field 2 of")
		for name, args := range map[string][][]any{
			"by_value":    {{struct{ H, Other int32 }{}}, {struct{ Other, W_ int32 }{}}},
			"in_memory":   {{cl.Cast[turned](sizes), cl.Local[size](1)}, {sizes, cl.Local[turned](1)}},
			"close_names": {{struct{ X, x, x2 int32 }{}}},
			"nested": {{box[turned]{}}, {struct {
				Sizes       [2]size
				MAXX1, Else int32
			}{}}},
		} {
			for _, args := range args {
				fails(t, launch(name, args...), cl.ErrInvalidArgValue, "another order")
			}
		}
	})
}

func TestGeneratedCodeThatIsStale(t *testing.T) {
	const source = `#include "shape.h"
		kernel void k(global shape *all, shape one, int from, int to, local REAL *part) { all[from] = one; }`
	const header = "typedef struct { int w, h; } shape;"
	signatures := []string{"k(all *struct{w int32 at 0; h int32 at 4; 8 bytes}, one struct 1, from int32, to int32, part local *float32)"}
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("near.h", nil, 0o666))
	eachDevice(t, func(t *testing.T, q *cl.Queue) {
		build := func(old, changed string) error {
			return errorOf(q.BuildFile(fstest.MapFS{
				"k.cl": {Data: []byte(strings.ReplaceAll(source, old, changed))}, "shape.h": {Data: []byte(strings.ReplaceAll(header, old, changed))},
			}, "k.cl", cl.Generated(signatures, cl.Define("REAL", "float"))))
		}
		check(t, build("all[from] = one; }", "all[to] = one; } kernel void added() {}"))
		for _, c := range [][3]string{
			{"int from, int to", "int to, int from", "to int32, from int32"},
			{"w, h", "h, w", "h int32 at 0"},
			{"w, h", "w, h, d", "12 bytes"},
			{"int to", "uint to", "to uint32"},
			{"void k", "void other", "k is gone"},
			{"typedef", "#include \"far.h\"\ntypedef", "far.h"},
			{"typedef", "#include \"near.h\"\ntypedef", "does not embed near.h"},
		} {
			fails(t, build(c[0], c[1]), cl.ErrBuildFailure, "no longer matches k.cl; run go generate", c[2])
		}
		fails(t, build("int to", "itn to"), cl.ErrBuildFailure, "k.cl:2:")
	})
}
