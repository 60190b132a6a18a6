package clc_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/program"
)

// logOf returns the log of a build, and whether that succeeded.
func logOf(in program.Input) (string, bool) {
	if _, err := clc.Build(in); err != nil {
		return err.Error(), false
	}
	unit, _ := clc.Compiler{}.Compile(in)
	return unit.Warnings(), true
}

// A line of these files must get a diagnostic if and only if it ends with a comment that describes one.
func TestDiagnostics(t *testing.T) {
	reported := regexp.MustCompile(`(?m)^a\.cl:(\d+):\d+: (error|warning): (.*)`)
	expected := regexp.MustCompile(`// (error|warning): (.*)`)
	eachFile(t, "diagnostics", func(t *testing.T, text string) {
		log, ok := logOf(input(t, text, ""))
		if ok == strings.Contains(text, "// error") {
			t.Errorf("build succeeded: %v", ok)
		}
		lines, met := strings.Split(text, "\n"), map[int]bool{}
		for _, got := range reported.FindAllStringSubmatch(log, -1) {
			n, _ := strconv.Atoi(got[1])
			want := expected.FindStringSubmatch(lines[n-1])
			if met[n] = true; want == nil || want[1] != got[2] || !strings.Contains(got[3], want[2]) {
				t.Errorf("unexpected %s", got[0])
			}
		}
		for i, line := range lines {
			if expected.MatchString(line) && !met[i+1] {
				t.Errorf("nothing said of line %d: %s", i+1, line)
			}
		}
	})
}

func TestLogReadsLikeClang(t *testing.T) {
	log, _ := logOf(input(t, "kernel void k(global int *p) {\n  p[0] = q\n}\n", ""))
	want := `a.cl:2:10: error: use of undeclared identifier 'q'
  p[0] = q
         ^
a.cl:2:11: error: expected ';' after expression
  p[0] = q
          ^
2 errors generated.
`
	if log != want {
		t.Errorf("got\n%s\nwant\n%s", log, want)
	}
}

func TestWarningOptions(t *testing.T) {
	const text = "kernel void k(global int *p) { *p /= 0; }"
	for _, c := range []struct {
		options    string
		builds     bool
		complaints int
	}{
		{"", true, 1}, {"-w", true, 0}, {"-Werror", false, 1}, {"-w -Werror", true, 0}, {"-Werror -Wno-division-by-zero", true, 0},
	} {
		log, ok := logOf(input(t, text, c.options))
		if ok != c.builds || strings.Count(log, "division by zero") != c.complaints {
			t.Errorf("%q: built %v with log %q", c.options, ok, log)
		}
	}
}
