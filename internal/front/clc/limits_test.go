package clc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/program"
)

func inKernel(body string) string { return "kernel void k(global int *p) {" + body + "}" }

func nested(open, middle, end string, n int) string {
	return strings.Repeat(open, n) + middle + strings.Repeat(end, n)
}

// numbered repeats a format that may use n, and n+1 as its second argument.
func numbered(format string, count int) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, format+"%.0[3]s", n, n+1, "")
	}
	return text.String()
}

func TestLimitsAreNamed(t *testing.T) {
	const deep = 40000
	for _, c := range [][2]string{
		{"nested deeper", inKernel("*p = " + nested("(", "1", ")", deep) + ";")},
		{"nested deeper", inKernel(nested("{", "", "}", deep))},
		{"nested deeper", inKernel(nested("if (*p) ", ";", "", deep))},
		{"nested deeper", inKernel(nested("*p = ", "1;", "", deep))},
		{"nested deeper", inKernel(nested("*p ? 1 : ", "1;", "", deep))},
		{"nested deeper", inKernel(nested("sizeof -", "1;", "", deep))},
		{"nested deeper", inKernel("int a = " + nested("{", "1", "}", deep) + ";")},
		{"nested deeper", inKernel("int " + nested("(*", "a", ")", deep) + ";")},
		{"nested deeper", nested("struct { ", "int a;", "} a;", deep)},
		{"nested deeper", nested("typeof(", "int", ")", deep)},
		{"type is nested deeper", "typedef int t0;" + numbered("typedef struct { t%d a[1]; } t%d;", 300)},
		{"type is nested deeper", "constant int a" + strings.Repeat("[1]", deep) + ";"},
		{"expression is deeper", inKernel("*p = " + nested("*p + ", "1;", "", deep))},
		{"expression is deeper", inKernel(nested("({", "*p", strings.Repeat("+ *p", deep/10)+";})", 10) + ";")},
		{"array is larger", inKernel("char a[1 << 20][1 << 20];")},
		{"array is larger", inKernel("char a[-1ul];")},
		{"type is larger", "struct s { char a[1 << 30], b[1 << 30]; };"},
		{"private memory", inKernel("char a[5 << 20];")},
		{"private memory", "void f(void) { char a[3 << 20]; }" + inKernel("char a[3 << 20]; f();")},
		{"local memory", inKernel("local char a[1 << 30]; *p = *a;")},
		{"variables are larger", "constant char a[] = {[1 << 29] = 1};"},
		{"variables are larger", "constant struct { char a[1 << 20]; } s = {" + strings.Repeat(".a = {[1 << 19] = 1},", 300) + "};"},
		{"expanded source", "#define S \"" + strings.Repeat("s", 1<<20) + "\"\n" + inKernel(strings.Repeat("S;", 200))},
		{"range designators", "constant char a[] = {[0 ... 1 << 27] = 1};"},
		{"calls are nested", "void f0(void) {}" + numbered("void f%[2]d(void) { f%[1]d(); }", 2000) + inKernel("f2000();")},
		{"more overloads", numbered("void __attribute__((overloadable)) f(int (*a)[%d]);", 2000)},
	} {
		log, ok := logOf(program.Input{Source: c[1]})
		if ok || !strings.Contains(log, c[0]) || !strings.Contains(log, "limit of") {
			t.Errorf("%.60s...: got %.200q, want %q", c[1], log, c[0])
		}
	}
}

func TestGeneratedCodeFits(t *testing.T) {
	const long = 5000
	for _, body := range []string{
		"*p = " + nested("p[1] + ", "0;", "", long),
		numbered("if (p[1] == %d) *p = 5000 * %[1]d; else ", long) + ";",
		"switch (p[1]) {" + numbered("case %d: ", long) + "*p = 5000; }",
		"int a[] = {" + numbered("%[2]d,", long) + "}; a[p[1]]++; *p = a[4999];",
	} {
		out := []int32{0, 1}
		if run(t, lower(t, build(t, inKernel(body), ""), "k"), out); out[0] != long {
			t.Errorf("%.40s... gives %d", body, out[0])
		}
	}
}
