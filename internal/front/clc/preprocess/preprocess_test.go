package preprocess

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/source"
)

type result struct {
	tokens []token.Token
	table  *token.Table
	log    *source.Log
}

func newResult() result {
	return result{table: token.NewTable(), log: &source.Log{Files: &source.Set{}}}
}

func run(text string, cfg Config) result {
	r := newResult()
	r.tokens = Run("a.cl", text, &cfg, r.table, r.log)
	return r
}

func (r result) String() string {
	var words []string
	for _, t := range r.tokens {
		if t.Kind == token.PragmaEnd {
			words = append(words, "¶")
		} else if t.Kind != token.EOF {
			words = append(words, r.table.Text(t))
		}
	}
	return strings.Join(words, " ")
}

func expect(t *testing.T, text string, cfg Config, want string) {
	t.Helper()
	r := run(text, cfg)
	if got := r.String(); got != want || r.log.String() != "" {
		t.Errorf("%q\n got %s\nwant %s\n%s", text, got, want, r.log)
	}
	checkReread(t, r)
}

// checkReread checks that printed tokens come back alike, on their lines.
func checkReread(t *testing.T, r result) {
	t.Helper()
	text := Print(r.tokens, r.table, r.log.Files)
	again := newResult()
	again.tokens = Reread(text, again.table, again.log)
	if again.String() != r.String() || again.log.Errors() > 0 {
		t.Fatalf("printed\n%s\nreread %s\n  want %s\n%s", text, again, r, again.log)
	}
	inPragma := false
	for i, tok := range r.tokens[:len(r.tokens)-1] {
		got, want := again.log.Files.Position(again.tokens[i].Pos), r.log.Files.Position(tok.Pos)
		if !inPragma && (got.File != want.File || got.Line != want.Line) {
			t.Fatalf("printed\n%s\ntoken %d is at %v, want %v", text, i, got, want)
		}
		inPragma = tok.Kind == token.Pragma || inPragma && tok.Kind != token.PragmaEnd
	}
}

// gcc returns the tokens that gcc makes of text, and whether it accepts it.
func gcc(t *testing.T, text string) (string, bool) {
	t.Helper()
	if _, err := exec.LookPath("gcc"); err != nil {
		t.Skip("no gcc")
	}
	cmd := exec.Command("gcc", "-E", "-P", "-undef", "-nostdinc", "-w", "-std=gnu99", "-trigraphs", "-x", "c", "-")
	cmd.Stdin = strings.NewReader(text)
	out, err := cmd.Output()
	r := newResult()
	r.tokens = token.Scan(nil, r.table, string(out))
	return r.String(), err == nil
}

func TestAgainstGCC(t *testing.T) {
	data, err := os.ReadFile("testdata/cases.c")
	if err != nil {
		t.Fatal(err)
	}
	for text := range strings.SplitSeq(string(data), "\n\n") {
		want, ok := gcc(t, text)
		if !ok {
			t.Fatalf("gcc refuses\n%s", text)
		}
		expect(t, text, Config{}, want)
	}
}

// randomMacros writes macros that call, paste and quote each other, and some uses of them.
func randomMacros(rng *rand.Rand) string {
	pick := func(words string) string {
		choices := strings.Fields(words)
		return choices[rng.IntN(len(choices))]
	}
	var phrase func(atoms string, depth int) string
	phrase = func(atoms string, depth int) (text string) {
		for range rng.IntN(4) {
			switch n := rng.IntN(6); {
			case depth == 0 || n < 3:
				text += " " + pick(atoms)
			case n == 3:
				text += " " + pick("f g v") + "(" + phrase(atoms, depth-1) + " )"
			case n == 4:
				text += " " + pick("h v") + "(" + phrase(atoms, depth-1) + " ," + phrase(atoms, depth-1) + " )"
			default:
				text += " (" + phrase(atoms, depth-1) + " )"
			}
		}
		return text
	}
	const plain = "A B AB f g 1 z "
	text := ""
	for _, m := range [][2]string{
		{"A", "A##B"}, {"B", ""}, {"AB", ""}, {"f(x)", "x x x##B"}, {"g(x)", "x x #x"},
		{"h(x,y)", "x y #y A##x##B"}, {"v(x,...)", "x __VA_ARGS__ #__VA_ARGS__ v(0,##__VA_ARGS__)"},
	} {
		text += "#define " + m[0] + phrase(plain+m[1], 1) + "\n"
	}
	for range 8 {
		text += phrase(plain, 2) + " ;\n"
	}
	return text
}

func TestRandomMacrosAgainstGCC(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	// The standard leaves open some of the white space in a quoted expansion.
	squeeze := strings.NewReplacer(" ", "").Replace
	compared := 0
	for range 40 {
		text := randomMacros(rng)
		r := run(text, Config{})
		want, ok := gcc(t, text)
		if ok != (r.log.Errors() == 0) || ok && squeeze(r.String()) != squeeze(want) {
			t.Fatalf("%s\n got %s\nwant %s (%v)\n%s", text, r, want, ok, r.log)
		}
		if ok {
			compared++
		}
	}
	if compared < 12 {
		t.Errorf("only %d programs were valid", compared)
	}
}

func TestSurroundings(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "disk.h"), []byte("\ufeffdisk\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg := Config{
		Macros:      []Macro{{Text: "ONE"}, {Text: "F(x)=x+1"}, {Text: "E="}, {Text: "U=2"}, {"U", true}, {Text: "DIR=lib"}},
		Headers:     map[string]string{"./e/a.h": "#include \"b.h\"\n", "e/b.h": "#pragma once\nb __FILE__"},
		IncludeDirs: []string{"inc", dir},
		FS: fstest.MapFS{
			"inc/x.h": {Data: []byte("inc")}, "x.h": {Data: []byte("top")},
			"lib/y.h": {Data: []byte("#include \"x.h\"")}, "lib/x.h": {Data: []byte("lib")},
			"level.h": {Data: []byte("__INCLUDE_LEVEL__")},
		},
		Predefined: func(name string) (string, bool) { return "300", name == "__OPENCL_VERSION__" },
		Has:        func(query, name string) bool { return query == "__has_attribute" && name == "packed" },
	}
	for text, want := range map[string]string{
		"ONE F(2) E U __OPENCL_VERSION__":                                            "1 2 + 1 U 300",
		"#include <e/a.h>\n#include \"e/b.h\"":                                       `b "e/b.h"`,
		"#include \"x.h\"\n#include <disk.h>\n#include <lib/y.h>":                    "inc disk lib",
		"#define S(x) #x\n#define P(x) S(x)\n#include P(DIR/x.h)":                    "lib",
		"__INCLUDE_LEVEL__\n#include \"level.h\"":                                    "0 1",
		"#define H <DIR/x.h>\n#include H":                                            "lib",
		"#if __has_include(<x.h>) && !__has_include(\"no.h\")\nyes\n#endif":          "yes",
		"#if 1 << 64 == 18446744073709551616 && -1 < 0x8000000000000000\na\n#endif":  "a",
		"#if ~0u >> 1 == __LONG_LONG_MAX__ && 1 << 127 < 0 && !(1 << -1)\nb\n#endif": "b",
		"__has_attribute(packed) __has_builtin(packed)":                              "1 0",
		"#if defined __has_feature && true && defined(FLT_MAX)\nINT_MAX\n#endif":     "2147483647",
		"#undef NULL\n#define M_PI 3\nNULL M_PI ATOMIC_VAR_INIT(4)":                  "NULL 3 ( 4 )",
		"__COUNTER__ __COUNTER__\n#line 40 \"b\\\\c\"\n__LINE__ __FILE__":            `0 1 40 "b\\c"`,
		"#pragma unroll F(3)\nfor\n#pragma mystery '\n":                              "#pragma unroll 3 + 1 ¶ for",
		"#pragma OPENCL EXTENSION ONE : enable":                                      "#pragma OPENCL EXTENSION ONE : enable ¶",
		"#define L(x) x x\na L(_Pragma(\"unroll ONE\")) b":                           "a #pragma unroll 1 ¶ #pragma unroll 1 ¶ b",
		"#pragma push_macro(\"E\")\n#undef E\nE\n#pragma pop_macro(\"E\")\nE":        "E",
	} {
		expect(t, text, cfg, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "#define A(x) \\\n (x)\n// size in um\nA(__LINE__)\n#if 1\nb\n#endif\n"
	for _, text := range []string{
		clean, "\ufeff" + clean, clean + "\x00", strings.TrimSuffix(clean, "\n"),
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		strings.ReplaceAll(clean, "\n", " \t\n"), strings.ReplaceAll(clean, "um", "\xb5m"),
		strings.ReplaceAll(clean, " ", "\u00a0"),
	} {
		expect(t, text, Config{}, "( 4 ) b")
	}
}

func TestDiagnostics(t *testing.T) {
	for text, want := range map[string]string{
		"\xff\xfek\x00e\x00r\x00":           "fatal error: a.cl: source is encoded as UTF-16",
		"k\x00e\x00r\x00n\x00":              "UTF-16",
		"#error don't /* c */":              "a.cl:1:2: error: don't",
		"#warning careful // c":             "a.cl:1:2: warning: careful\n",
		"#include \"no.h\"":                 "a.cl:1:10: fatal error: 'no.h' file not found",
		"#include no":                       `expected "FILENAME"`,
		"#if 1\n":                           "a.cl:1:2: error: unterminated conditional",
		"#if 0\n#else\n#elif 1\n#endif":     "3:2: error: #elif after #else",
		"#endif":                            "#endif without #if",
		"#if 1/0\n#endif":                   "1:6: error: division by zero",
		"#if 0x1" + strings.Repeat("0", 32): "too large",
		"#define F(...) __VA_OPT__(a":       "in parentheses",
		"#define F(...) a ## __VA_OPT__()":  "cannot be an operand",
		"#define F(...) __VA_OPT__(a ##)":   "cannot appear at either end",
		"#if 1.5\n#endif":                   "not an integer",
		"#if (1\n#endif":                    "expected ')'",
		"#if F(1)\n#endif":                  "function-like macro 'F' is not defined",
		"#define f(x) #y":                   "1:14: error: '#' is not followed",
		"#define f(x,x)":                    "duplicate macro parameter",
		"#define f(x) x\nf(1,2)":            "too many arguments",
		"#define f(x,y) x\nf(1)":            "note: macro 'f' defined here",
		"#define f(x) x\nf(1":               "unterminated function-like",
		"#define f(x) x##+\nf(a)":           "pasting formed 'a+'",
		"#define A 1\n#define A 2":          "2:9: warning: 'A' macro redefined",
		"a /* b":                            "1:3: error: unterminated /* comment",
		"a \"b\nc":                          "missing terminating \" character",
		"a \x1b[2J":                         "stray '<U+001B>' in program\na <U+001B>[2J\n  ^",
		"#frobnicate":                       "invalid preprocessing directive",
		"#line 7 \"z.cl\"\n\n@":             "z.cl:8:1: error",
		"# 7 \"z.cl\" 2\n@":                 "z.cl:7:1: error",
		strings.Repeat("@", 50):             "too many errors emitted",
		"#define A 1 + \\\n  2\nA\n  \\\n@": "a.cl:5:1: error",
	} {
		if got := run(text, Config{}).log.String(); !strings.Contains(got, want) {
			t.Errorf("%q gives\n%swant %s", text, got, want)
		}
	}
}

// doubling defines M1 to M40, each in terms of the one before, which the pattern calls @.
func doubling(params, pattern string) (text string) {
	for i := 1; i <= 40; i++ {
		text += fmt.Sprintf("#define M%d%s %s\n", i, params, strings.ReplaceAll(pattern, "@", fmt.Sprint("M", i-1)))
	}
	return text
}

func TestLimits(t *testing.T) {
	cfg := Config{Headers: map[string]string{
		"self.h": `#include "self.h"`,
		"many.h": "#if __COUNTER__\n#endif\n" + strings.Repeat("#include <some.h>\n", 300),
		"some.h": strings.Repeat("#include <none.h>\n", 300), "none.h": "",
	}}
	for name, text := range map[string]string{
		"tokens":      "#define M0 x\n" + doubling("", "@ @") + "M40",
		"nothing":     "#define M0\n" + doubling("", "@ @") + "M40",
		"arguments":   "#define M0(x) x\n" + doubling("(x)", "@(x x)") + "M40(a)",
		"paste":       "#define M0(x) x\n" + doubling("(x)", "@(x##x)") + "M40(a)",
		"quote":       "#define M0(x) x\n" + doubling("(x)", "@(#x)") + "M40(a)",
		"calls":       "#define f(x) x\n" + strings.Repeat("f(", 1100) + strings.Repeat(")", 1100),
		"parentheses": "#if " + strings.Repeat("(", 5000),
		"conditions":  strings.Repeat("#if 1\n", 5000),
		"depth":       `#include "self.h"`,
		"includes":    `#include "many.h"`,
		"size":        strings.Repeat(" ", source.MaxSize+1),
	} {
		t.Run(name, func(t *testing.T) {
			if r := run(text, cfg); !strings.Contains(r.log.String(), "the limit of") || len(r.tokens) != 1 {
				t.Errorf("%d tokens and the log\n%s", len(r.tokens), r.log)
			}
		})
	}
}

func TestConstantsAreSorted(t *testing.T) {
	if !slices.IsSortedFunc(constants[:], func(a, b constant) int { return strings.Compare(a.name, b.name) }) {
		t.Error("constants is not sorted by name")
	}
}

func FuzzRun(f *testing.F) {
	data, err := os.ReadFile("testdata/cases.c")
	if err != nil {
		f.Fatal(err)
	}
	for text := range strings.SplitSeq(string(data), "\n\n") {
		f.Add(text)
	}
	f.Add("#define P(x) _Pragma(#x)\nP(unroll 2)\n#pragma OPENCL a\n#line 9 \"x\"\n__has_builtin(x) __FILE__")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "include") {
			t.Skip("it could name any file")
		}
		r := run(text, Config{})
		if log := r.log.String(); strings.ContainsAny(log, "\x00\x1b\r") {
			t.Fatalf("control character in %q", log)
		}
		if r.log.Errors() == 0 {
			checkReread(t, r)
		}
		Reread(text, r.table, r.log)
		_ = r.log.String()
	})
}

func BenchmarkRun(b *testing.B) {
	text := "#define ROT(x, n) (((x) << (n)) | ((x) >> (32 - (n))))\n" +
		"#define STEP(a, b, k) { a += ROT(b, 7) ^ K##k; }\n#define K1 0x5a827999u\n" +
		strings.Repeat("STEP(w[0], w[1], 1); // a round\n#if 0\nw[2] = w[3] + 1;\n#endif\nw[4] = w[5] ^ w[6];\n", 10000)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		run(text, Config{})
	}
}
