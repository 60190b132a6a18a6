package source

import (
	"errors"
	"strings"
)

// decode removes what editors and host programs add to a text: a byte order mark, carriage
// returns, and terminators.
func decode(text string) (string, error) {
	text = strings.TrimRight(strings.TrimPrefix(text, "\ufeff"), "\x00\x1a")
	if encoding := wideEncoding(text); encoding != "" {
		return "", errors.New("source is encoded as " + encoding + "; save it as UTF-8")
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), nil
}

// wideEncoding names text's encoding if its byte order mark, or the zeros among its first
// characters, show that it is not one of bytes.
func wideEncoding(text string) string {
	zeros := make([]byte, min(len(text), 6))
	for i := range zeros {
		zeros[i] = "0x"[min(text[i], 1)]
	}
	switch pattern := string(zeros); {
	case strings.HasPrefix(text, "\xff\xfe\x00\x00"), strings.HasPrefix(text, "\x00\x00\xfe\xff"),
		pattern == "x000x0", pattern == "000x00":
		return "UTF-32"
	case strings.HasPrefix(text, "\xff\xfe"), strings.HasPrefix(text, "\xfe\xff"),
		pattern == "x0x0x0", pattern == "0x0x0x":
		return "UTF-16"
	}
	return ""
}

func replaceTrigraphs(text string) string {
	if !strings.Contains(text, "??") {
		return text
	}
	return strings.NewReplacer("??=", "#", "??(", "[", "??/", `\`, "??)", "]", "??'", "^",
		"??<", "{", "??!", "|", "??>", "}", "??-", "~").Replace(text)
}

// joinLines removes each backslash that ends a line, with the newline, and returns where they were.
// Like gcc and clang it allows blanks after the backslash.
func joinLines(text string) (joined string, splices []int) {
	var b strings.Builder
	copied := 0
	for at := 0; ; {
		n := strings.IndexByte(text[at:], '\\')
		if n < 0 {
			break
		}
		backslash := at + n
		for at = backslash + 1; at < len(text) && (text[at] == ' ' || text[at] == '\t'); {
			at++
		}
		if at < len(text) && text[at] != '\n' {
			continue
		}
		if copied == 0 {
			b.Grow(len(text))
		}
		b.WriteString(text[copied:backslash])
		splices = append(splices, b.Len())
		at = min(at+1, len(text))
		copied = at
	}
	if copied == 0 {
		return text, nil
	}
	b.WriteString(text[copied:])
	return b.String(), splices
}
