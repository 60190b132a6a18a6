// Package gen writes typed Go wrappers for the kernels of a program.
//
// Every gap in an OpenCL struct becomes a blank field, so Go's own alignment, which is never the
// stricter but in a packed struct, adds nothing. A member that Go would move is left as bytes.
package gen

import (
	"cmp"
	"errors"
	"fmt"
	"go/format"
	"go/token"
	gotypes "go/types"
	"strconv"
	"strings"
	"unicode"

	"github.com/clove-cl/clove/internal/gokernel"
	"github.com/clove-cl/clove/internal/gotype"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/program/types"
)

// File says what to generate.
type File struct {
	Package  string
	Name     string      // of the program
	Prefix   string      // for the names of structs
	Source   string      // the path of the main file
	Embedded []string    // that and its headers
	Defines  [][2]string // names and texts
	Options  string      // the others
	Kernels  []*program.Kernel
}

const preamble = `%[1]s

package %[2]s

import (
	"embed"

	"github.com/clove-cl/clove/cl"
)

//go:embed %[3]s
var %[4]s embed.FS

// %[5]s is the kernels of %[6]q.
type %[5]s struct {
	// Program has the info and the binary, and closes the kernels.
	Program *cl.Program

	kernels [%[7]d]*cl.Kernel
}

// %[8]s builds %[6]q for q. Options must not change the kernels' parameters.
func %[8]s(q *cl.Queue, options ...cl.BuildOption) (*%[5]s, error) {
	generated := cl.Generated([]string{
%[11]s,
}%[9]s)
	program, err := q.BuildFile(%[4]s, %[6]q, append([]cl.BuildOption{generated}, options...)...)
	if err != nil {
		return nil, err
	}
	p := &%[5]s{Program: program}
	for i, name := range [...]string{%[10]s} {
		p.kernels[i] = program.Kernel(name)
	}
	return p, nil
}

// On returns the same kernels with their launches going to q, a queue of the same context.
func (p *%[5]s) On(q *cl.Queue) *%[5]s {
	moved := *p
	for i, k := range p.kernels {
		moved.kernels[i] = k.On(q)
	}
	return &moved
}
`

type generator struct {
	*File
	globals gotype.Scope
	records map[*types.Tag]string
	structs strings.Builder
}

// Generate returns the Go file.
func (f *File) Generate() ([]byte, error) {
	if len(f.Kernels) == 0 {
		return nil, errors.New("the source has no kernel")
	}
	if !token.IsIdentifier(f.Package) {
		return nil, fmt.Errorf("%q is not a name for a package", f.Package)
	}
	for _, path := range f.Embedded {
		if strings.ContainsAny(path, "\"*<>?`'|\\:[;") || strings.ContainsFunc(path, unicode.IsControl) {
			return nil, fmt.Errorf("go:embed cannot take a file named %q", path)
		}
	}
	g := generator{File: f, globals: gotype.Scope{}, records: map[*types.Tag]string{}}
	name, options := gotype.Exported(f.Name), ""
	for _, define := range f.Defines {
		options += fmt.Sprintf(", cl.Define(%q, %q)", define[0], define[1])
	}
	if f.Options != "" {
		options += fmt.Sprintf(", cl.Flags(%q)", f.Options)
	}
	var kernels, signatures []string
	for _, k := range f.Kernels {
		kernels, signatures = append(kernels, k.Name), append(signatures, gotype.Signature(k))
	}
	typeName := g.globals.Claim(name + "Program")
	code := fmt.Sprintf(preamble, gokernel.Banner, f.Package, quoted(f.Embedded, " "), "files"+name, typeName, f.Source,
		len(f.Kernels), g.globals.Claim("Build"+name), options, quoted(kernels, ", "), quoted(signatures, ",\n"))
	methods := gotype.Scope{"Program": true, "On": true}
	for i, k := range f.Kernels {
		code += g.method(typeName, methods.Claim(gotype.Exported(k.Name)), i, k)
	}
	return format.Source([]byte(code + g.structs.String()))
}

func (g *generator) method(typeName, name string, index int, k *program.Kernel) string {
	locals := gotype.Scope{}
	var params, args string
	for _, p := range k.Params {
		local := identifier(cmp.Or(strings.Trim(p.Name, "_"), "arg"))
		if token.IsKeyword(local) || gotypes.Universe.Lookup(local) != nil {
			local += "_"
		}
		local = locals.Claim(local)
		params, args = params+", "+local+" "+g.parameter(p), args+", "+local
	}
	const text = `
// %[1]s launches the kernel %[2]s.
func (%[3]s *%[4]s) %[1]s(%[5]s cl.NDRange%[6]s) *cl.Event {
	return %[3]s.kernels[%[7]d].Launch(%[5]s%[8]s)
}
`
	return fmt.Sprintf(text, name, identifier(k.Name), locals.Claim("p"), typeName, locals.Claim("over"), params, index, args)
}

func (g *generator) parameter(p program.Param) string {
	if p.Type.Kind != types.Pointer {
		return g.goType(p.Type, p.Name)
	}
	switch elem := p.Type.Elem(); {
	case !elem.IsComplete() && p.Space == types.Local:
		return "cl.Local[byte]"
	case !elem.IsComplete():
		return "cl.Memory"
	case p.Space == types.Local:
		return "cl.Local[" + g.goType(elem, p.Name) + "]"
	default:
		return "*cl.Buffer[" + g.goType(elem, p.Name) + "]"
	}
}

// goType returns the Go type for t. A struct with no name of its own is called after hint.
func (g *generator) goType(t types.Type, hint string) string {
	switch {
	case t.Kind == types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), g.goType(t.Elem(), hint))
	case !t.Kind.IsRecord():
		return gotype.Name(t)
	}
	tag := t.Tag()
	if name, ok := g.records[tag]; ok {
		return name
	}
	own := cmp.Or(tag.Typedef, tag.Name, hint)
	name := g.globals.Claim(gotype.Exported(g.Prefix + "_" + strings.TrimSuffix(own, "_t")))
	g.records[tag] = name
	what, body := "union", fmt.Sprintf("[%d]byte", t.Size())
	if t.Kind == types.Struct {
		what, body = "struct", g.structBody(t, own)
	}
	fmt.Fprintf(&g.structs, "\n// %s is the %s %s, of %d bytes.\ntype %[1]s %[5]s\n", name, what, identifier(own), t.Size(), body)
	return name
}

func (g *generator) structBody(t types.Type, own string) string {
	body, end := "struct {\n", 0
	pad := func(to int) {
		if to > end {
			body += fmt.Sprintf("_ [%d]byte\n", to-end)
		}
	}
	fields, names := gotype.Fields(t)
	for i, field := range fields {
		pad(field.Offset)
		name := cmp.Or(field.Name, "inner")
		goType := fmt.Sprintf("[%d]byte // %s, packed", field.Type.Size(), field.Type.Name())
		if align := goAlign(field.Type); field.Offset%align == 0 && t.Size()%align == 0 {
			goType = g.goType(field.Type, own+"_"+name)
		}
		body += names[i] + " " + goType + "\n"
		end = field.Offset + field.Type.Size()
	}
	pad(t.Size())
	return body + "}"
}

// goAlign returns the greatest alignment that Go may give the type for t.
func goAlign(t types.Type) int {
	switch t = t.Innermost(); t.Kind {
	case types.Union:
		return 1
	case types.Pointer:
		return 8
	case types.Struct:
		align := 1
		for _, field := range t.Tag().Fields {
			if own := goAlign(field.Type); field.Offset%own == 0 && t.Size()%own == 0 {
				align = max(align, own)
			}
		}
		return align
	}
	return t.Kind.Size()
}

// identifier replaces what a Go name cannot hold.
func identifier(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, name)
	if name == "" || unicode.IsDigit([]rune(name)[0]) || strings.Trim(name, "_") == "" {
		return "x" + name
	}
	return name
}

func quoted(words []string, separator string) string {
	all := make([]string, len(words))
	for i, word := range words {
		all[i] = strconv.Quote(word)
	}
	return strings.Join(all, separator)
}
