package analysis

import (
	"fmt"
	"testing"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/ir/irtext"
)

// addresses parses a function, and lists the addresses that it stores to.
func addresses(text string) (m *ir.Module, pointers []*ir.Value) {
	m = irtext.MustParse(text)
	eachValue(m, func(v *ir.Value) {
		if v.Op == ir.Store {
			pointers = append(pointers, v.Args[0])
		}
	})
	return m, pointers
}

func TestStrideOf(t *testing.T) {
	for _, c := range []struct{ name, offset, want string }{
		{"invariant", "%o = sext i64 %n", "0"},
		{"scaled", "%w = sext i64 %i\n%o = shl i64 %w, 2", "12"},
		{"subtracted", "%d = sub nsw i32 %n, %i\n%o = sext i64 %d", "-3"},
		{"two counters", "%w = sext i64 %i\n%o = add i64 %w, %far", "11"},
		{"factor", "%m = mul nsw i32 %n, %i\n%o = sext i64 %m", "3 × factor"},
		{"invariant step", "%o = sext i64 %by", "1 × step"},
		{"no promise", "%s = add i32 %i, %n\n%o = sext i64 %s", "3, may wrap"},
		{"the other promise", "%o = zext i64 %i", "3, may wrap"},
		{"truncated", "%s = trunc i32 %far\n%o = sext i64 %s", "8, may wrap"},
		{"wraps in a byte", "%s = trunc i8 %i\n%o = zext i64 %s", "none"},
		{"square", "%o = mul i64 %far, %far", "none"},
		{"variable shift", "%s = shl nsw i32 %n, %i\n%o = sext i64 %s", "none"},
		{"unlike steps", "%s = add nsw i32 %i, %by\n%o = sext i64 %s", "none"},
	} {
		m, pointers := addresses(`func @f(%p ptr, %n i32) {
			b0:
				jump b1
			b1:
				%i = phi i32 b0 0, b1 %i2
				%by = phi i32 b0 0, b1 %by2
				%far = phi i64 b0 0, b1 %far2
				` + c.offset + `
				%a = ptradd ptr %p, %o
				store global %a, %n
				%i2 = add nsw i32 %i, 3
				%by2 = add nsw i32 %by, %n
				%far2 = add i64 %far, 8
				%more = lts i1 %i2, %n
				branch %more, b1, b2
			b2:
				return
			}`)
		f := m.Funcs[0]
		s, ok := StrideOf(f.Loops(f.Dominators()).Loops[0], pointers[0])
		got := fmt.Sprint(s.Scale) + choose(s.Step.Value != nil, " × step", "") + choose(s.Factor.Value != nil, " × factor", "")
		if got = choose(ok, got+choose(s.MayWrap, ", may wrap", ""), "none"); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestDistinct(t *testing.T) {
	m, pointers := addresses(`func @f(%a ptr, %b ptr, %shared ptr, %carried ptr, %c i1) {
		b0:
			%a4 = ptradd ptr %a, 4:i64
			%either = select ptr %c, %a, %b
			%loaded = load global ptr %b
			store global %a, 0:i32
			store global %a4, 0:i32
			store global %b, 0:i32
			store global %shared, 0:i32
			store global %carried, 0:i32
			store global %either, 0:i32
			store global %loaded, 0:i32
			return
		}`)
	params := m.Funcs[0].Params
	params[0].Space, params[1].Space, params[2].Space, params[3].Space = ir.Global, ir.Global, ir.Global, ir.Private
	params[0].NoAlias, params[1].NoAlias = true, true
	for i, want := range []bool{false, false, true, true, false, false, false} {
		if Distinct(pointers[0], pointers[i], params) != want || Distinct(pointers[i], pointers[0], params) != want {
			t.Errorf("store %d is distinct from the first: want %v", i, want)
		}
	}
}

func TestAlignments(t *testing.T) {
	m, pointers := addresses(`func @f(%p ptr, %n i64, %c i1) {
		b0:
			%words = mul i64 %n, 12
			%shorts = shl i64 %n, 1
			%a = ptradd ptr %p, %words
			%b = ptradd ptr %a, %shorts
			%either = select ptr %c, %a, %b
			%loaded = load global ptr %p
			store global %a, 0:i32
			store global %b, 0:i32
			store global %either, 0:i32
			store global %loaded, 0:i32
			return
		}`)
	found := FindAlignments(m)
	for i, want := range [][2]int{{4, 4}, {2, 2}, {2, 4}, {1, 1}} {
		if got := [2]int{found.Of(pointers[i]), Alignments(nil).Of(pointers[i])}; got != want {
			t.Errorf("store %d is aligned to %v in its object and from its root, want %v", i, got, want)
		}
	}
}
