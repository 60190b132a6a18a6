package cl_test

import (
	"bytes"
	"cmp"
	"flag"
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add new exported names to api.txt")

// TestExportedAPI holds the package to api.txt, whose lines are a promise to users.
func TestExportedAPI(t *testing.T) {
	listed := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(must(os.ReadFile("api.txt"))), "\r", "")), "\n")
	var exported listing
	for _, path := range slices.Concat(must(filepath.Glob("*.go")), must(filepath.Glob("system/*.go"))) {
		if !strings.HasSuffix(path, "_test.go") {
			exported.addFile(must(parser.ParseFile(token.NewFileSet(), path, nil, 0)))
		}
	}
	for _, line := range listed {
		if line != "" && !slices.Contains(exported, line) {
			t.Errorf("released API must stay, but this is gone: %s", line)
		}
	}
	if *update && !t.Failed() {
		check(t, os.WriteFile("api.txt", []byte(strings.Join(slices.Sorted(slices.Values(exported)), "\n")+"\n"), 0o666))
		return
	}
	for _, line := range exported {
		if !slices.Contains(listed, line) {
			t.Errorf("not in api.txt; if it is meant to stay for good, run this test with -update: %s", line)
		}
	}
}

type listing []string

func (l *listing) add(parts ...any) {
	var line bytes.Buffer
	for _, part := range parts {
		if text, ok := part.(string); ok {
			line.WriteString(text)
		} else if err := printer.Fprint(&line, token.NewFileSet(), part); err != nil {
			panic(err)
		}
	}
	*l = append(*l, strings.Join(strings.Fields(line.String()), " "))
}

func (l *listing) addFile(file *ast.File) {
	ast.FileExports(file)
	for _, decl := range file.Decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			if d.Body = nil; d.Recv == nil || ast.IsExported(receiver(d.Recv.List[0].Type)) {
				l.add(d)
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				switch s := spec.(type) {
				case *ast.ValueSpec:
					for _, name := range s.Names {
						l.add(d.Tok.String(), " ", name, " ", cmp.Or[any](s.Type, "untyped"))
					}
				case *ast.TypeSpec:
					l.addType(s)
				}
			}
		}
	}
}

func receiver(t ast.Expr) (name string) {
	ast.Inspect(t, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok && name == "" {
			name = id.Name
		}
		return true
	})
	return name
}

func (l *listing) addType(s *ast.TypeSpec) {
	members := &ast.FieldList{}
	switch t := s.Type.(type) {
	case *ast.StructType:
		members, s.Type = t.Fields, ast.NewIdent("struct")
	case *ast.InterfaceType:
		members, s.Type = t.Methods, ast.NewIdent("interface")
	}
	l.add("type ", s)
	for _, member := range members.List {
		if member.Names == nil {
			l.add("type ", s, ", embedded ", member.Type)
		}
		for _, name := range member.Names {
			l.add("type ", s, ", ", name, " ", member.Type)
		}
	}
}
