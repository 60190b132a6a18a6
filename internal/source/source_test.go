package source

import (
	"strings"
	"testing"
)

func add(t *testing.T, s *Set, name, text string) (at func(string) Pos, f *File) {
	t.Helper()
	f, err := s.Add(name, text)
	if err != nil {
		t.Fatal(err)
	}
	return func(word string) Pos { return f.Base + Pos(strings.Index(f.Text, word)) }, f
}

func TestPosition(t *testing.T) {
	var s Set
	add(t, &s, "empty", "")
	at, f := add(t, &s, "a.cl", "\ufeffa b\r\n c\\\r\n\\\n  d\re\n\\\nf\ng")
	f.Renumber(at("e")+2, "b.cl", 70)
	for word, want := range map[string]string{
		"a": "a.cl:1:1", "b": "a.cl:1:3", "c": "a.cl:2:2", "d": "a.cl:4:3", "e": "a.cl:5:1",
		"f": "b.cl:71:1", "g": "b.cl:72:1",
	} {
		if got := s.Position(at(word)).String(); got != want {
			t.Errorf("%s is at %s, want %s", word, got, want)
		}
	}
	if s.Position(NoPos).IsValid() || !s.Position(s.End()).IsValid() || s.Position(s.End()+1).IsValid() {
		t.Error("the valid positions are not those from 1 to End")
	}
}

func TestLog(t *testing.T) {
	log := Log{Files: &Set{}}
	outer, _ := add(t, log.Files, "a.cl", "\n#include <b.h>\n")
	inner, header := add(t, log.Files, "b\x1b.h", "\t/*é\xe9\a*/\tx y\n")
	header.IncludedFrom = outer("<")
	log.Errorf(inner("x"), "bad '%s'", "\x1b[0m")
	log.Notef(outer("#"), "see")
	log.Warnf(NoPos, "odd")
	log.Warnf(NoPos, "odder")
	const want = `In file included from a.cl:2:
b<U+001B>.h:1:11: error: bad '<U+001B>[0m'
        /*é<E9><U+0007>*/       x y
                                ^
a.cl:2:1: note: see
#include <b.h>
^
warning: odd
warning: odder
2 warnings and 1 error generated.
`
	if got := log.String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestLongLineIsCut(t *testing.T) {
	var s Set
	at, _ := add(t, &s, "a.cl", strings.Repeat("é", 5000)+"x"+strings.Repeat("é", 5000))
	lines := strings.Split(s.Format(Diagnostic{at("x"), Error, "here"}), "\n")
	if line := []rune(lines[1]); len(line) > 300 || line[len(lines[2])-1] != 'x' || strings.Contains(lines[1], "<") {
		t.Errorf("got\n%s\n%s", lines[1], lines[2])
	}
}

func TestLineThatIsNoUTF8IsCut(t *testing.T) {
	for n := maxContext; n < maxContext+5; n++ {
		var s Set
		junk := strings.Repeat("\xba", n)
		at, _ := add(t, &s, "a.cl", junk+"x"+junk)
		if lines := strings.Split(s.Format(Diagnostic{at("x"), Error, "here"}), "\n"); lines[1][len(lines[2])-1] != 'x' {
			t.Errorf("got\n%s\n%s", lines[1], lines[2])
		}
	}
}

func TestWarningOptionsAndCap(t *testing.T) {
	quiet := Log{NoWarnings: true, WarningsAsErrors: true}
	quiet.Warnf(NoPos, "odd")
	quiet.Notef(NoPos, "see")
	if got := quiet.String(); got != "" {
		t.Errorf("-w leaves %q", got)
	}
	strict := Log{WarningsAsErrors: true}
	for range 2 * MaxErrors {
		strict.Warnf(NoPos, "odd")
	}
	if strict.Errors() != MaxErrors || !strict.Stopped() || len(strict.Diagnostics) != MaxErrors+1 {
		t.Errorf("-Werror gives\n%s", &strict)
	}
}
