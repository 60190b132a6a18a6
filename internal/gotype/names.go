package gotype

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/clove-cl/clove/internal/program/types"
)

// Scope is the Go names that are taken in one place.
type Scope map[string]bool

// Claim takes name, with a number after it if need be.
func (taken Scope) Claim(name string) string {
	free := name
	for n := 2; taken[free]; n++ {
		free = name + strconv.Itoa(n)
	}
	taken[free] = true
	return free
}

// Exported turns box_blur into BoxBlur.
func Exported(name string) string {
	var words []rune
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters := []rune(word)
		words = append(append(words, unicode.ToUpper(letters[0])), letters[1:]...)
	}
	if first := []rune(string(words) + "_")[0]; !unicode.IsUpper(first) {
		return "X" + string(words)
	}
	return string(words)
}

// Fields returns the members of a struct that take room, and the name that clove gen gives each.
func Fields(t types.Type) (fields []types.Field, names []string) {
	taken := Scope{}
	for _, field := range t.Tag().Fields {
		if field.Type.Size() > 0 {
			fields, names = append(fields, field), append(names, taken.Claim(Exported(cmp.Or(field.Name, "inner"))))
		}
	}
	return fields, names
}

// Misplaced finds one of names that stands at one place and belongs to another. Places has the
// spellings of each place's own name. Case and underscores count only between places that nothing
// else tells apart.
func Misplaced(names []string, places ...[]string) (at, belongs int, found bool) {
	exact, folded := map[string]int{}, map[string]int{}
	for _, spellings := range places {
		for i, name := range spellings {
			exact[name], folded[fold(name)] = i, i
		}
	}
	for at, name := range names {
		ownExact, ownFolded := false, false
		for _, spellings := range places {
			if at < len(spellings) {
				ownExact, ownFolded = ownExact || spellings[at] == name, ownFolded || fold(spellings[at]) == fold(name)
			}
		}
		if belongs, found := exact[name]; found && !ownExact {
			return at, belongs, true
		}
		if belongs, found := folded[fold(name)]; found && !ownFolded {
			return at, belongs, true
		}
	}
	return 0, 0, false
}

func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
