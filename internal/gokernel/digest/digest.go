// Package digest sums up each declaration of a Go file, so that a program can tell whether its kernels
// are still those that clove gen read, whatever else in the file has changed.
package digest

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"hash/fnv"
)

// Decl is a function, a type, a variable, an import, or a whole group of constants.
type Decl struct {
	Name       string
	Line, Last int
	Sum        string // of its text, but for carriage returns
}

// File returns the declarations of a source file.
func File(source []byte) ([]Decl, error) {
	set := token.NewFileSet()
	parsed, err := parser.ParseFile(set, "", source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var decls []Decl
	for _, node := range Nodes(parsed) {
		from, to := set.PositionFor(node.Pos(), false), set.PositionFor(node.End(), false)
		sum := fnv.New64a()
		sum.Write(bytes.ReplaceAll(source[from.Offset:to.Offset], []byte("\r"), nil))
		decls = append(decls, Decl{nameOf(node), from.Line, to.Line, fmt.Sprintf("%016x", sum.Sum64())})
	}
	return decls, nil
}

// Nodes returns the syntax of the declarations that File would.
func Nodes(file *ast.File) (nodes []ast.Node) {
	for _, decl := range file.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok || group.Tok == token.CONST && len(group.Specs) > 0 { // a constant's value may depend on its place
			nodes = append(nodes, decl)
			continue
		}
		for _, spec := range group.Specs {
			nodes = append(nodes, spec)
		}
	}
	return nodes
}

func nameOf(node ast.Node) string {
	switch n := node.(type) {
	case *ast.FuncDecl:
		return n.Name.Name
	case *ast.GenDecl:
		return nameOf(n.Specs[0])
	case *ast.ValueSpec:
		return n.Names[0].Name
	case *ast.TypeSpec:
		return n.Name.Name
	case *ast.ImportSpec:
		return "the import of " + n.Path.Value
	}
	return ""
}

// Holds reports whether d has a line.
func (d Decl) Holds(line int) bool { return d.Line <= line && line <= d.Last }
