package clc

import (
	"math"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/front/clc/parse"
	"github.com/clove-cl/clove/internal/front/clc/preprocess"
	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/source"
)

// Upgrade rewrites text from a binary of an earlier format. Damaged text comes back as it is, for its
// build to report.
func (Compiler) Upgrade(text string, format uint32) string {
	if format == 1 {
		return narrowLongLong(text)
	}
	return text
}

// narrowLongLong serves format 1, in which long long was long.
func narrowLongLong(text string) string {
	table, log := parse.NewTable(), &source.Log{Files: &source.Set{}}
	tokens := preprocess.Reread(text, table, log)
	if log.Errors() > 0 {
		return text
	}
	// Other specifiers may stand between the two words, and some have brackets.
	kept, sawLong, outside := tokens[:0], false, []bool(nil)
	for _, t := range tokens {
		word := table.Text(t)
		if word == "long" && sawLong {
			continue
		}
		switch last := len(outside) - 1; {
		case t.Kind == token.LParen:
			sawLong, outside = false, append(outside, sawLong)
		case t.Kind == token.RParen && last >= 0:
			sawLong, outside = outside[last], outside[:last]
		default:
			sawLong = word == "long" || sawLong && t.Kind == token.Ident
		}
		if narrow := narrowSpelling(t.Kind, word); narrow != word {
			t.Sym, t.Flags = table.Intern(narrow), t.Flags|token.Expanded
		}
		kept = append(kept, t)
	}
	return preprocess.Print(kept, table, log.Files)
}

func narrowSpelling(kind token.Kind, word string) string {
	switch word {
	case "__builtin_clzll", "__builtin_ctzll", "__builtin_popcountll", "__builtin_parityll", "__builtin_ffsll", "__builtin_llabs":
		return strings.Replace(word, "ll", "l", 1)
	}
	if kind != token.Number {
		return word
	}
	digits := strings.TrimRight(word, "uUlL")
	suffix := strings.ToLower(word[len(digits):])
	if n, err := strconv.ParseUint(digits, 0, 64); err == nil && n > math.MaxInt64 {
		return digits + "ul"
	}
	if strings.Contains(suffix, "ll") {
		return digits + strings.Replace(suffix, "ll", "l", 1)
	}
	return word
}
