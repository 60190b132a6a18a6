package digest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
)

// Declares returns the names that a file, or one of its Nodes, declares. That of a method is Type.method.
func Declares(node ast.Node) (names []string) {
	switch n := node.(type) {
	case *ast.File:
		for _, decl := range n.Decls {
			names = append(names, Declares(decl)...)
		}
	case *ast.FuncDecl:
		if n.Recv == nil || len(n.Recv.List) == 0 {
			return []string{n.Name.Name}
		}
		for part := range ast.Preorder(n.Recv.List[0].Type) {
			if receiver, ok := part.(*ast.Ident); ok {
				return []string{receiver.Name + "." + n.Name.Name}
			}
		}
	case *ast.GenDecl:
		for _, spec := range n.Specs {
			names = append(names, Declares(spec)...)
		}
	case *ast.ValueSpec:
		for _, id := range n.Names {
			if id.Name != "_" {
				names = append(names, id.Name)
			}
		}
	case *ast.TypeSpec:
		return []string{n.Name.Name}
	}
	return names
}

// Folder maps the top-level names in a folder to the paths of their files, whatever builds have those. It leaves out tests.
func Folder(dir string) map[string][]string {
	paths := map[string][]string{}
	entries, _ := os.ReadDir(dir) // what cannot be read or parsed is for the compiler to report
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		for _, name := range Declares(file) {
			paths[name] = append(paths[name], path)
		}
	}
	return paths
}
