package source

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxMessage  = 2000 // bytes shown of a message
	maxContext  = 120  // bytes shown on each side of a caret
	maxIncludes = 10   // #include lines shown above a diagnostic
	tabWidth    = 8
)

// String returns the build log: each diagnostic with its line and a caret, then a count.
func (l *Log) String() string {
	var b strings.Builder
	var last *File
	for _, d := range l.Diagnostics {
		if f := l.Files.File(d.Pos); f != nil && f != last && d.Severity != Note {
			l.Files.printIncludes(&b, f, maxIncludes)
			last = f
		}
		b.WriteString(l.Files.Format(d))
	}
	var counts []string
	for severity, n := range [...]int{Warning: l.warnings, Error: l.errors} {
		if n > 0 {
			counts = append(counts, fmt.Sprintf("%d %v%s", n, Severity(severity), "s"[:min(n-1, 1)]))
		}
	}
	if counts != nil {
		b.WriteString(strings.Join(counts, " and ") + " generated.\n")
	}
	return b.String()
}

func (s *Set) printIncludes(b *strings.Builder, f *File, most int) {
	if parent := s.File(f.IncludedFrom); parent != nil && most > 0 {
		s.printIncludes(b, parent, most-1)
		at := s.Position(f.IncludedFrom)
		fmt.Fprintf(b, "In file included from %s:%d:\n", Printable(at.File), at.Line)
	}
}

// Format returns d's message, its line and a caret, each ending in a newline.
func (s *Set) Format(d Diagnostic) string {
	message := fmt.Sprintf("%v: %s\n", d.Severity, Printable(head(d.Message, maxMessage)))
	at := s.Position(d.Pos)
	if !at.IsValid() {
		return message
	}
	line := s.Line(d.Pos)
	column := min(at.Column-1, len(line))
	before := expandTabs("", tail(line[:column], maxContext))
	whole := expandTabs(before, head(line[column:], maxContext))
	return fmt.Sprintf("%v: %s%s\n%*s^\n", at, message, whole, width(before), "")
}

// head cuts text after about n bytes.
func head(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return text[:runeStart(text, n)] + "..."
}

// tail keeps about the last n bytes of text.
func tail(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return "..." + text[runeStart(text, len(text)-n):]
}

func runeStart(text string, i int) int {
	for back := 1; back < utf8.UTFMax && i > 0 && !utf8.RuneStart(text[i]); back++ {
		i--
	}
	return i
}

// expandTabs appends text to line, printable and with blanks for its tabs.
func expandTabs(line, text string) string {
	for i, part := range strings.Split(text, "\t") {
		if i > 0 {
			line += strings.Repeat(" ", tabWidth-width(line)%tabWidth)
		}
		line += Printable(part)
	}
	return line
}

// width returns the columns that printable text takes in a terminal.
func width(text string) (columns int) {
	for _, r := range text {
		switch {
		case unicode.Is(unicode.Mn, r):
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
			columns += 2
		default:
			columns++
		}
	}
	return columns
}

// Printable returns text with control characters as <U+001B> and bytes that are not UTF-8 as <E9>,
// so that it cannot command a terminal.
func Printable(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, "<%02X>", text[0])
		case !unicode.IsPrint(r):
			fmt.Fprintf(&b, "<%U>", r)
		default:
			b.WriteRune(r)
		}
		text = text[size:]
	}
	return b.String()
}
