package translate

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/gokernel/digest"
)

// Declared maps the top-level names of some files to their file. It passes over those of another package than pkg.
func Declared(pkg string, paths []string) map[string]string {
	files := map[string]string{}
	for _, path := range paths {
		// One that cannot be parsed is not for us to report.
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil || file.Name.Name != pkg || slices.ContainsFunc(file.Comments, neverBuilds) {
			continue
		}
		for _, name := range digest.Declares(file) {
			files[name] = filepath.Base(path)
		}
	}
	return files
}

func neverBuilds(group *ast.CommentGroup) bool {
	return slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return c.Text == "//go:build ignore" })
}

// checkBuilds refuses a declaration that another build of its package replaces, since all builds share the translation.
func (t *translator) checkBuilds(d *declaration) {
	if t.replaced[d.pkg] == nil {
		isTest := func(path string) bool { return strings.HasSuffix(path, "_test.go") }
		t.replaced[d.pkg] = Declared(d.pkg.Name, slices.DeleteFunc(slices.Clone(d.pkg.IgnoredFiles), isTest))
	}
	for _, name := range digest.Declares(d.node) {
		if file, ok := t.replaced[d.pkg][name]; ok {
			t.refuse("a kernel cannot use %s.%s, since other builds have the one in %s; pass what differs as an argument", d.pkg.Name, name, file)
		}
	}
}
