package token

import (
	"strconv"
	"testing"
)

func TestEveryPunctuatorScans(t *testing.T) {
	table := NewTable()
	for kind := LParen; kind < NumKinds; kind++ {
		for _, text := range []string{kind.String(), digraphs[kind]} {
			got := Scan(nil, table, text)
			if text != "" && (len(got) != 1 || got[0].Kind != kind || table.Text(got[0]) != text) {
				t.Errorf("%s scans as %v", text, got)
			}
		}
	}
}

func TestMeasure(t *testing.T) {
	for _, c := range []struct {
		token, rest string
		kind        Kind
	}{
		{"größe$1", "+", Ident}, {`a\u00e9`, `\u00`, Ident}, {"L", " 'a'", Ident},
		{"1.e+5f", "+1", Number}, {".5", "-1", Number}, {"0x1P-3.x", ")", Number},
		{`L'\''`, "'", Char}, {`"\\"`, `"`, String}, {`"a\`, "\n\"", Invalid}, {"\xff", "a", Invalid},
		{".", ".", Dot}, {"%:", "%", Hash},
	} {
		if kind, n := Measure(c.token + c.rest); kind != c.kind || n != len(c.token) {
			t.Errorf("%q starts with %d bytes of %v", c.token+c.rest, n, kind)
		}
	}
}

func TestUnquote(t *testing.T) {
	for spelling, want := range map[string]string{
		`"a\n\\\"\q"`: "a\n\\\"q", `"\0\1018\x41g"`: "\x00A8Ag", `L"\u00e9\U0001F600"`: "é😀",
		`"\400"`: "", `"\x100"`: "", `"\x"`: "", `"\u12"`: "", `"\ud800"`: "",
	} {
		if got, err := Unquote(spelling); got != want || (err != nil) != (want == "") {
			t.Errorf("Unquote(%s) = %q, %v", spelling, got, err)
		}
	}
}

func TestTableGrows(t *testing.T) {
	table := NewTable("1")
	for range 2 {
		for i := 1; i < 3000; i++ {
			if sym := table.Intern(strconv.Itoa(i)); sym != Sym(i) || table.Name(sym) != strconv.Itoa(i) {
				t.Fatalf("%d is Sym(%d)", i, sym)
			}
		}
	}
	if table.Lookup("x") != 0 || table.Intern("") != 0 || table.Len() != 3000 {
		t.Error("the table holds what was not added")
	}
}
