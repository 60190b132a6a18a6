package irtext

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const sample = `var @table constant size 16 align 4 data 01000000 reloc 8 @"a string" 1
var @"a string" constant size 3 align 1

func @k(%p ptr global noalias, %n i32, %s ptr constant data 0102) {
b0:
  %3 = alloca ptr #16 align 8
  %4 = globalid i64 #0
  %5 = shl nsw nuw i64 %4, 2
  %6 = ptradd ptr %p, %5
  memcopy private %3, @table #16 from constant align 4
  %8 = lts i1 %n, -1:i32
  branch %8, b1, b2
b1: cold unroll -1
  %9 = phi i32 b0 undef, b1 %11
  %10 = call @g %9, -0:f32
  %11 = result i32 %10 #0
  store volatile global %6, <1.5,0x7fc00001>:f32x2 align 1
  %13 = atomic local i32 %6, 0x7fffffff #maxu
  branch 1:i1, b1, b2
b2:
  %14 = gather global i16x2 %p, <0,3>:i32x2, <1,0>:i1x2 #2
  %15 = shuffle i16x3 %14, undef:i16x2 lanes <0,-1,3>
  return
}

func @g(%x i32, %y f32) i32 noinline {
b0:
  return %x
}
`

func TestTextSurvivesParsingAndCloning(t *testing.T) {
	m := MustParse(sample)
	clone := m.Clone()
	if err := clone.Verify(); err != nil {
		t.Fatal(err)
	}
	for _, got := range []string{m.String(), clone.String()} {
		if diff := cmp.Diff(sample, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestFaultsAreReported(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"shl nsw", "shift nsw", "line 8: \"shift\" is not an operation"},
		{"%p, %5", "%p, %55", "%55 is not defined"},
		{"%4 = globalid", "%3 = globalid", "defined twice"},
		{"<0,3>:i32x2", "<0,3>:i32x4", "lanes of"},
		{"b0 undef", "b2 undef", "no predecessor"},
		{"%p, %5", "%p, %n", "wrong types"},
		{"-0:f32", "0:f64", "wrong types"},
		{"<0,-1,3>", "<0,-1,4>", "wrong types"},
		{"lts i1 %n", "lts i1 %13", "does not dominate"},
		{"i64 %4, 2", "i64 %5, 2", "does not dominate"},
		{"b0 undef", "b0 %11", "does not dominate"},
		{"branch 1:i1, b1, b2", "branch %n, b1, b2", "operands must be"},
		{"  return\n", "", "open"},
		{"  %11 =", "  barrier\n%11 =", "follow its call"},
		{"  %9 =", "  barrier\n%9 =", "lead its block"},
		{"  return %x", "call @g %x, %y\nreturn %x", "recursive"},
	} {
		m, err := Parse(strings.Replace(sample, c.from, c.to, 1))
		if err == nil {
			err = m.Verify()
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want %q", c.to, err, c.want)
		}
	}
}
