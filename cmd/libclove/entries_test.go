//go:build linux && cgo

package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

type entry struct {
	kind, name string
	arity      int
}

func entries(file string) (list []entry) {
	for _, m := range regexp.MustCompile(`(?m)^([A-Z_]+)\((\w+), (\d+)\)`).FindAllStringSubmatch(string(must(os.ReadFile(file))), -1) {
		list = append(list, entry{m[1], m[2], must(strconv.Atoi(m[3]))})
	}
	return list
}

// exports returns the types of the parameters of each function that the library exports.
func exports() map[string][]ast.Expr {
	all := map[string][]ast.Expr{}
	for _, name := range must(filepath.Glob("*.go")) {
		for _, decl := range must(parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)).Decls {
			f, ok := decl.(*ast.FuncDecl)
			if !ok || f.Doc == nil || f.Doc.List[len(f.Doc.List)-1].Text != "//export "+f.Name.Name {
				continue
			}
			name := strings.TrimPrefix(f.Name.Name, "clove")
			for _, field := range f.Type.Params.List {
				all[name] = append(all[name], slices.Repeat([]ast.Expr{field.Type}, len(field.Names))...)
			}
		}
	}
	return all
}

func TestEveryForwardedEntryIsExported(t *testing.T) {
	exported := exports()
	for _, e := range append(entries("stub/entries.h"), entries("stub/extensions.h")...) {
		if e.kind != "STUB" && !strings.HasPrefix(e.kind, "NO_") && len(exported[e.name]) != e.arity {
			t.Errorf("the stub passes %d arguments to %s, which takes %d", e.arity, e.name, len(exported[e.name]))
		}
	}
}

// The order of the table, and the number and the widths of each entry's arguments.
func TestDispatchTableAgainstHeaders(t *testing.T) {
	raw, err := os.ReadFile("/usr/include/CL/cl_icd.h")
	if err != nil {
		t.Skip("the OpenCL headers are not installed")
	}
	header := regexp.MustCompile(`(?s)/\*.*?\*/`).ReplaceAllString(string(raw), "")
	_, table, _ := strings.Cut(header, "struct _cl_icd_dispatch")
	slots, ours, exported := regexp.MustCompile(`\scl([A-Z]\w+);`).FindAllStringSubmatch(table, -1), entries("stub/entries.h"), exports()
	if !strings.Contains(table, "clGetKernelSuggestedLocalWorkSize;") { // the headers are older than OpenCL 3.1
		ours = ours[:len(ours)-1]
	}
	if len(slots) != len(ours) {
		t.Fatalf("the table has %d entries, and the header %d", len(ours), len(slots))
	}
	callback := regexp.MustCompile(`\([^()]*\)\s*\([^()]*\)`)
	statusPointer := regexp.MustCompile(`,\s*(cl_)?int\s*\*\s*\w*\s*$`) // often without its name
	narrow := regexp.MustCompile(`^\s*cl_(u?int|bool|\w+_info|\w+_mode|mem_object_type|buffer_create_type)(\s+\w+)?\s*$|unsigned int`)
	for i, e := range ours {
		if slots[i][1] != e.name {
			t.Fatalf("entry %d is %s, and in the header %s", i, e.name, slots[i][1])
		}
		list := regexp.MustCompile(`cl_api_cl` + e.name + `\s*\)\s*\(([^;]*)\)`).FindStringSubmatch(header)[1]
		params := slices.DeleteFunc(strings.Split(callback.ReplaceAllString(list, "*"), ","), func(p string) bool { return p == "void" })
		makesObject := statusPointer.MatchString(list)
		if len(params) != e.arity || strings.HasSuffix(e.kind, "OBJECT") != makesObject {
			t.Errorf("%v does not match %q", e, params)
			continue
		}
		for j, goType := range exported[e.name] {
			name, _ := goType.(*ast.Ident)
			if (name != nil && strings.HasSuffix(name.Name, "int32")) != narrow.MatchString(params[j]) {
				t.Errorf("argument %d of %s, %q, has another width in Go", j, e.name, params[j])
			}
		}
	}
}
