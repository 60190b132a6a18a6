package token

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clove-cl/clove/internal/source"
)

// Scanner splits text that has no line splices into tokens.
type Scanner struct {
	table *Table
	text  string
	base  source.Pos
	at    int
	flags Flags // of the next token

	// OpenComment is where a comment began that the text never ends.
	OpenComment source.Pos
}

// NewScanner returns a scanner for text, which starts at base. If that is NoPos, so is every token's.
func NewScanner(table *Table, text string, base source.Pos) Scanner {
	return Scanner{table: table, text: text, base: base, flags: LineStart | Space}
}

// Scan appends the tokens of text to tokens, without preprocessing, positions or an EOF.
func Scan(tokens []Token, table *Table, text string) []Token {
	s := NewScanner(table, text, source.NoPos)
	for t := s.Next(); t.Kind != EOF; t = s.Next() {
		tokens = append(tokens, t)
	}
	return tokens
}

// Pos returns the position of the next character.
func (s *Scanner) Pos() source.Pos {
	if s.base == source.NoPos {
		return source.NoPos
	}
	return s.base + source.Pos(s.at)
}

// Next returns the next token.
func (s *Scanner) Next() Token {
	for s.AtLineEnd() && s.at < len(s.text) {
		s.at++
		s.flags = LineStart | Space
	}
	t := Token{Flags: s.flags, Pos: s.Pos()}
	s.flags = 0
	if s.at == len(s.text) {
		return t
	}
	rest := s.text[s.at:]
	kind, size := Measure(rest)
	s.at += size
	if t.Kind = kind; kind <= Invalid {
		t.Sym = s.table.Intern(rest[:size])
	} else if size > 1 && rest[:size] == digraphs[kind] {
		t.Flags |= Digraph
	}
	return t
}

// AtLineEnd skips blanks and comments, and reports whether the line has no more tokens.
func (s *Scanner) AtLineEnd() bool {
	for s.at < len(s.text) {
		switch c := s.text[s.at]; {
		case c == '\n':
			return true
		case c == ' ', c == '\t', c == '\v', c == '\f', c == 0:
			s.at++
		case c == '/' && s.skipComment(), c >= utf8.RuneSelf && s.skipWideSpace():
		default:
			return false
		}
		s.flags |= Space
	}
	return true
}

func (s *Scanner) skipComment() bool {
	rest := s.text[s.at:]
	switch byteAt(rest, 1) {
	case '/':
		s.at += lineLength(rest)
	case '*':
		if n := strings.Index(rest[2:], "*/"); n >= 0 {
			s.at += n + len("/**/")
		} else {
			s.OpenComment, s.at = s.Pos(), len(s.text)
		}
	default:
		return false
	}
	return true
}

// skipWideSpace skips what text pasted from a web page has for a blank, and the byte order mark of
// a file that was appended to another.
func (s *Scanner) skipWideSpace() bool {
	r, size := utf8.DecodeRuneInString(s.text[s.at:])
	if !unicode.IsSpace(r) && r != '\ufeff' {
		return false
	}
	s.at += size
	return true
}

// RestOfLine skips the line's remaining tokens and returns their text.
func (s *Scanner) RestOfLine() string {
	s.AtLineEnd()
	start, end := s.at, s.at
	for !s.AtLineEnd() {
		if c := s.text[s.at]; c == '"' || c == '\'' {
			_, size := quoted(s.text[s.at:], 0)
			s.at += size
		} else {
			for s.at++; isWord[byteAt(s.text, s.at)]; {
				s.at++
			}
		}
		end = s.at
	}
	return s.text[start:end]
}

// NextDirective skips lines up to the # that starts one, and reports whether there was any.
func (s *Scanner) NextDirective() bool {
	for s.RestOfLine(); s.at < len(s.text); s.RestOfLine() {
		if s.at++; s.AtLineEnd() {
			continue
		}
		if kind, size := Measure(s.text[s.at:]); kind == Hash {
			s.at += size
			return true
		}
	}
	return false
}

// HeaderName reads "name" or <name>, in which a backslash or // is an ordinary character.
// It returns "" if neither comes next.
func (s *Scanner) HeaderName() string {
	if s.AtLineEnd() {
		return ""
	}
	rest := s.text[s.at:]
	opener := strings.IndexByte(`"<`, rest[0])
	if opener < 0 {
		return ""
	}
	n := strings.IndexByte(rest[1:lineLength(rest)], `">`[opener])
	if n < 0 {
		return ""
	}
	s.at += n + 2
	return rest[:n+2]
}

func lineLength(text string) int {
	if n := strings.IndexByte(text, '\n'); n >= 0 {
		return n
	}
	return len(text)
}
