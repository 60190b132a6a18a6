package token

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// isWord holds the ASCII characters of identifiers.
var isWord = [256]bool{
	'$': true, '_': true,
	'0': true, true, true, true, true, true, true, true, true, true,
	'A': true, true, true, true, true, true, true, true, true, true, true, true, true,
	'N': true, true, true, true, true, true, true, true, true, true, true, true, true,
	'a': true, true, true, true, true, true, true, true, true, true, true, true, true,
	'n': true, true, true, true, true, true, true, true, true, true, true, true, true,
}

// punctuators holds, for a first character, the kind that it is alone, doubled, and before a =.
var punctuators = [256]struct{ alone, doubled, assign Kind }{
	'(': {alone: LParen}, ')': {alone: RParen}, '[': {alone: LBrack}, ']': {alone: RBrack},
	'{': {alone: LBrace}, '}': {alone: RBrace}, ',': {alone: Comma}, ';': {alone: Semicolon},
	':': {alone: Colon}, '?': {alone: Question}, '.': {alone: Dot}, '~': {alone: Tilde},
	'+': {Add, Inc, AddAssign}, '-': {Sub, Dec, SubAssign}, '*': {Mul, 0, MulAssign},
	'/': {Div, 0, DivAssign}, '%': {Rem, 0, RemAssign}, '^': {Xor, 0, XorAssign},
	'&': {And, AndAnd, AndAssign}, '|': {Or, OrOr, OrAssign}, '<': {Lt, Shl, Le}, '>': {Gt, Shr, Ge},
	'=': {Assign, Eq, 0}, '!': {Not, 0, Ne}, '#': {Hash, HashHash, 0},
}

// Measure returns the kind and length of the token that starts text, which is not empty.
func Measure(text string) (Kind, int) {
	switch c, next := text[0], byteAt(text, 1); {
	case isDigit(c), c == '.' && isDigit(next):
		return Number, numberLength(text)
	case punctuators[c].alone != 0:
		return punctuator(text)
	case c == '"', c == '\'':
		return quoted(text, 0)
	case c == 'L' && (next == '"' || next == '\''):
		return quoted(text, 1)
	}
	if n := wordEnd(text, 0); n > 0 {
		return Ident, n
	}
	_, size := utf8.DecodeRuneInString(text)
	return Invalid, size
}

func punctuator(text string) (Kind, int) {
	c, next := text[0], byteAt(text, 1)
	switch p := punctuators[c]; {
	case next == c && p.doubled != 0:
		if (c == '<' || c == '>') && byteAt(text, 2) == '=' {
			return p.doubled - Add + AddAssign, 3
		}
		return p.doubled, 2
	case next == '=' && p.assign != 0:
		return p.assign, 2
	case c == '-' && next == '>':
		return Arrow, 2
	case c == '.' && strings.HasPrefix(text, "..."):
		return Ellipsis, 3
	case next == ':', next == '%', next == '>':
		for _, kind := range [...]Kind{HashHash, Hash, LBrack, RBrack, LBrace, RBrace} {
			if strings.HasPrefix(text, digraphs[kind]) {
				return kind, len(digraphs[kind])
			}
		}
	}
	return punctuators[c].alone, 1
}

// wordEnd returns where the characters of an identifier end, from i on.
func wordEnd(text string, i int) int {
	for i < len(text) {
		if isWord[text[i]] {
			i++
		} else if n := wideLetter(text[i:]); n > 0 {
			i += n
		} else {
			break
		}
	}
	return i
}

// wideLetter returns the length of a letter beyond ASCII, in UTF-8 or as a universal character name.
func wideLetter(text string) int {
	if text[0] >= utf8.RuneSelf {
		if r, size := utf8.DecodeRuneInString(text); unicode.In(r, unicode.L, unicode.M, unicode.Nd) {
			return size
		}
	} else if text[0] == '\\' {
		n := [...]int{0, len(`\u0000`), len(`\U00000000`)}[1+strings.IndexByte("uU", byteAt(text, 1))]
		if n > 0 && n <= len(text) && strings.Trim(text[2:n], "0123456789abcdefABCDEF") == "" {
			return n
		}
	}
	return 0
}

func numberLength(text string) int {
	for i := 0; ; {
		i = wordEnd(text, i+1)
		c, lower := byteAt(text, i), text[i-1]|0x20
		exponentSign := (c == '+' || c == '-') && (lower == 'e' || lower == 'p')
		if c != '.' && !exponentSign {
			return i
		}
	}
}

// quoted measures a literal whose opening quote is at start.
func quoted(text string, start int) (Kind, int) {
	quote, i := text[start], start+1
	for ; i < len(text) && text[i] != '\n'; i++ {
		switch {
		case text[i] == quote && quote == '"':
			return String, i + 1
		case text[i] == quote:
			return Char, i + 1
		case text[i] == '\\' && i+1 < len(text) && text[i+1] != '\n':
			i++
		}
	}
	return Invalid, i
}

func isDigit(c byte) bool { return c-'0' < 10 }

func byteAt(text string, i int) byte {
	if i < len(text) {
		return text[i]
	}
	return 0
}
