package gotype

import (
	"fmt"
	"strings"

	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/program/types"
)

// Signature describes all that generated code assumes of a kernel: the name and Go type of each
// parameter, and the name, type and offset of each field of their structs. Generated code holds this
// text, so its form must never change.
func Signature(k *program.Kernel) string {
	var params []string
	seen := records{}
	for _, p := range k.Params {
		t, prefix := p.Type, ""
		if t.Kind == types.Pointer {
			if t, prefix = t.Elem(), "*"; p.Space == types.Local {
				prefix = "local *"
			}
		}
		params = append(params, p.Name+" "+prefix+seen.describe(t))
	}
	return k.Name + "(" + strings.Join(params, ", ") + ")"
}

// records numbers the structs of a signature from 1, so that each is spelled out once.
type records map[*types.Tag]int

func (seen records) describe(t types.Type) string {
	switch {
	case !t.IsComplete():
		return "void"
	case t.Kind == types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), seen.describe(t.Elem()))
	case t.Kind == types.Union:
		return fmt.Sprintf("union{%d bytes}", t.Size())
	case t.Kind != types.Struct:
		return Name(t)
	case seen[t.Tag()] != 0:
		return fmt.Sprintf("struct %d", seen[t.Tag()])
	}
	seen[t.Tag()] = len(seen) + 1
	text := "struct{"
	fields, _ := Fields(t)
	for _, field := range fields {
		text += fmt.Sprintf("%s %s at %d; ", field.Name, seen.describe(field.Type), field.Offset)
	}
	return fmt.Sprintf("%s%d bytes}", text, t.Size())
}
