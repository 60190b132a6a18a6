package clove_test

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

// TestExportedAPI holds each public package to its api.txt, whose lines are a promise to users.
func TestExportedAPI(t *testing.T) {
	for _, folder := range []string{"cl", "cl/system", "kernel", "par", "par/buffers"} {
		path, exported := filepath.Join(folder, "api.txt"), exportsOf(t, folder)
		text, _ := os.ReadFile(path) // a package that exports nothing has none
		listed := strings.FieldsFunc(string(text), func(c rune) bool { return c == '\r' || c == '\n' })
		for _, line := range listed {
			if !slices.Contains(exported, line) {
				t.Errorf("%s: released API must stay, but this is gone: %s", folder, line)
			}
		}
		added := slices.DeleteFunc(slices.Clone(exported), func(line string) bool { return slices.Contains(listed, line) })
		if len(added) == 0 {
			continue
		} else if !*update || t.Failed() {
			t.Errorf("not in %s; if they are meant to stay for good, run this test with -update:\n%s", path, strings.Join(added, "\n"))
		} else if err := os.WriteFile(path, []byte(strings.Join(exported, "\n")+"\n"), 0o666); err != nil {
			t.Error(err)
		}
	}
}

func exportsOf(t *testing.T, folder string) (exported listing) {
	paths, _ := filepath.Glob(filepath.Join(folder, "*.go")) // the pattern is well formed
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		exported.addFile(file)
	}
	slices.Sort(exported)
	return slices.Compact(exported)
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
