package clc

import (
	"math"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/clc/parse"
	"github.com/clove-cl/clove/internal/clc/preprocess"
	"github.com/clove-cl/clove/internal/clc/token"
	"github.com/clove-cl/clove/internal/source"
)

// NarrowLongLong rewrites preprocessed text from a binary of format 1, in which long long was long, so
// that it means what it did. Damaged text comes back as it is, for its build to report.
func NarrowLongLong(text string) string {
	table, log := parse.NewTable(), &source.Log{Files: &source.Set{}}
	tokens := preprocess.Reread(text, table, log)
	if log.Errors() > 0 {
		return text
	}
	kept, sawLong := tokens[:0], false
	for _, t := range tokens {
		word := table.Text(t)
		if word == "long" && sawLong {
			continue
		}
		sawLong = word == "long" || sawLong && t.Kind == token.Ident
		if narrow := narrowSpelling(t.Kind, word); narrow != word {
			t.Sym, t.Flags = table.Intern(narrow), t.Flags|token.Expanded
		}
		kept = append(kept, t)
	}
	return preprocess.Print(kept, table, log.Files)
}

func narrowSpelling(kind token.Kind, word string) string {
	if kind == token.Ident && strings.HasPrefix(word, "__builtin_") {
		return strings.NewReplacer("zll", "zl", "tll", "tl", "yll", "yl", "sll", "sl", "_llabs", "_labs").Replace(word)
	}
	digits := strings.TrimRight(word, "uUlL")
	suffix := strings.ToLower(word[len(digits):])
	if kind != token.Number {
		return word
	}
	if n, err := strconv.ParseUint(digits, 0, 64); err == nil && n > math.MaxInt64 {
		return digits + "ul"
	}
	if strings.Contains(suffix, "ll") {
		return digits + strings.Replace(suffix, "ll", "l", 1)
	}
	return word
}
