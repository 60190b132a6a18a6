package token

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Unquote returns the bytes that the spelling of a String or Char stands for. As in clang, an
// unknown escape stands for its character.
func Unquote(spelling string) (string, error) {
	text := strings.TrimPrefix(spelling, "L")
	text = text[1 : len(text)-1]
	if !strings.Contains(text, `\`) {
		return text, nil
	}
	var b []byte
	for {
		plain, escape, found := strings.Cut(text, `\`)
		if b = append(b, plain...); !found {
			return string(b), nil
		}
		var err error
		if b, text, err = appendEscape(b, escape); err != nil {
			return "", err
		}
	}
}

// appendEscape decodes the escape whose backslash came just before text.
func appendEscape(b []byte, text string) (decoded []byte, rest string, err error) {
	const hex = "0123456789abcdefABCDEF"
	digits := func(text, set string, most int) string {
		return text[:min(most, len(text)-len(strings.TrimLeft(text, set)))]
	}
	switch c := text[0]; {
	case '0' <= c && c <= '7':
		d := digits(text, hex[:8], 3)
		n, err := strconv.ParseUint(d, 8, 8)
		if err != nil {
			return nil, "", errors.New("octal escape sequence out of range")
		}
		return append(b, byte(n)), text[len(d):], nil
	case c == 'x':
		d := digits(text[1:], hex, len(text))
		n, err := strconv.ParseUint(d, 16, 8)
		if err != nil {
			return nil, "", errors.New("hex escape sequence is empty or out of range")
		}
		return append(b, byte(n)), text[1+len(d):], nil
	case c == 'u', c == 'U':
		want := 4 << strings.IndexByte("uU", c)
		d := digits(text[1:], hex, want)
		n, err := strconv.ParseInt(d, 16, 32)
		if err != nil || len(d) < want || !utf8.ValidRune(rune(n)) {
			return nil, "", errors.New("invalid universal character name")
		}
		return utf8.AppendRune(b, rune(n)), text[1+want:], nil
	}
	if i := strings.IndexByte("abefnrtv", text[0]); i >= 0 {
		return append(b, "\a\b\x1b\f\n\r\t\v"[i]), text[1:], nil
	}
	return append(b, text[0]), text[1:], nil
}

// CharValue returns the value of the spelling of a Char. Several characters fill an int from the left.
func CharValue(spelling string) (int32, error) {
	text, err := Unquote(spelling)
	switch {
	case err != nil:
		return 0, err
	case text == "":
		return 0, errors.New("empty character constant")
	case len(text) == 1:
		return int32(int8(text[0])), nil
	case spelling[0] == 'L':
		r, _ := utf8.DecodeRuneInString(text)
		return r, nil
	}
	var value int32
	for _, c := range []byte(text) {
		value = value<<8 | int32(c)
	}
	return value, nil
}
