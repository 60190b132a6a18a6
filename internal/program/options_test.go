package program_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/clove-cl/clove/internal/program"
)

func TestOptions(t *testing.T) {
	got, err := program.ParseOptions(`-I "a b/c" -Id\ e -IC:\x -D F(x,y)=x+y -DS="\"hi\"" -DC='x' -DN='\n' -DQ='\'' -DH='\x41' -I 'a\b c' -DE= -D ONE -U F
		-cl-std=CL2.0 -cl-fast-relaxed-math -w -Wall -Wno-format`)
	want := program.Options{
		Version: 200, IncludeDirs: []string{"a b/c", "d e", `C:\x`, `a\b c`}, Muted: []string{"format"}, NoWarnings: true,
		Macros: []program.Macro{
			{Name: "F(x,y)", Body: "x+y"}, {Name: "S", Body: `"hi"`}, {Name: "C", Body: "'x'"},
			{Name: "N", Body: `'\n'`}, {Name: "Q", Body: `'\''`}, {Name: "H", Body: `'\x41'`}, {Name: "E"},
			{Name: "ONE", Body: "1"}, {Name: "F", Body: "1", Undefine: true},
		},
		FastRelaxedMath: true, FiniteMathOnly: true, UnsafeMath: true, NoSignedZeros: true, MadEnable: true,
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	for _, bad := range []string{"-cl-std=CL9", "-D", "-D 1x", `-I "open`, "-fast", "stray", "-create-library"} {
		if _, err := program.ParseOptions(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
	for text, valid := range map[string]bool{
		"-create-library -enable-link-options": true, "-cl-no-signed-zeros": true, "-enable-link-options": false, "-DX": false,
	} {
		if _, err := program.ParseLinkOptions(text); (err == nil) != valid {
			t.Errorf("link options %q: %v", text, err)
		}
	}
}
