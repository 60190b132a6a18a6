// Package gokernel writes the Go file that runs a package's kernels: the functions marked //clove:kernel.
// Only clove gen links it.
//
// Its sub-packages are the translation to OpenCL C, and what that shares with package kernel at run time.
package gokernel

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/gokernel/translate"
	"golang.org/x/tools/go/packages"
)

// FileName is the default name of the generated file.
const FileName = "kernels_clove.go"

// ErrNoKernels is a package with nothing to generate.
var ErrNoKernels = errors.New("no function is marked //clove:kernel")

// Generate returns the new text of output, a file of the package in its folder. Whatever output holds
// now is ignored. An error has a line for each kernel that is refused.
func Generate(ctx context.Context, output string) ([]byte, error) {
	pkg, err := load(ctx, output)
	if err != nil {
		return nil, err
	}
	others, err := otherFiles(pkg, output)
	if err != nil {
		return nil, err
	}
	file, source := &file{pkg: pkg, elsewhere: slices.Collect(maps.Keys(translate.Declared(pkg.Name, others)))}, translate.NewSource(pkg)
	var failures []error
	for _, syntax := range pkg.Syntax {
		requests, err := requestsIn(pkg.Fset, syntax)
		failures = append(failures, err)
		for _, r := range requests {
			k, err := source.Translate(r)
			if err == nil {
				err = file.add(r, k)
			}
			failures = append(failures, err)
		}
	}
	if err := errors.Join(append(failures, checkIgnored(pkg, others))...); err != nil {
		return nil, err
	}
	return file.text()
}

func load(ctx context.Context, output string) (*packages.Package, error) {
	output, err := filepath.Abs(output)
	if err != nil {
		return nil, err
	}
	config := &packages.Config{
		Context: ctx, Dir: filepath.Dir(output), Mode: packages.LoadAllSyntax | packages.NeedModule,
		// The result must not depend on the processor that generates it.
		Env: append(os.Environ(), "GOARCH=amd64", "GOAMD64=v1"),
	}
	if _, err := os.Stat(output); err == nil { // it may no longer compile
		config.Overlay = map[string][]byte{output: []byte("//go:build ignore\n\npackage ignored\n")}
	}
	loaded, err := packages.Load(config, ".")
	if err != nil {
		return nil, err
	}
	if len(loaded) != 1 || loaded[0].Module == nil {
		return nil, fmt.Errorf("%s holds no package of a Go module", config.Dir)
	}
	var failures []error
	packages.Visit(loaded, nil, func(p *packages.Package) {
		for _, e := range p.Errors {
			// Other errors matter only where a kernel's code meets them.
			if e.Kind == packages.ParseError || e.Kind == packages.ListError && p == loaded[0] {
				failures = append(failures, errors.New(strings.TrimPrefix(e.Error(), "-: ")))
			}
		}
	})
	return loaded[0], errors.Join(failures...)
}

const directive = "//clove:kernel"

func marksKernel(c *ast.Comment) bool { return strings.Fields(c.Text)[0] == directive }

func errorAt(set *token.FileSet, pos token.Pos, format string, args ...any) error {
	return &translate.Error{Pos: set.Position(pos), Reason: fmt.Sprintf(format, args...)}
}

func requestsIn(set *token.FileSet, file *ast.File) (requests []translate.Request, err error) {
	for _, group := range file.Comments {
		at := slices.IndexFunc(group.List, marksKernel)
		if at < 0 {
			continue
		}
		r := translate.Request{Dims: 1}
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Doc == group && f.Body != nil {
				r.Func = f
			}
		}
		problem := parseOptions(&r, group.List[at].Text)
		if problem != "" {
			err = errors.Join(err, errorAt(set, group.List[at].Pos(), "%s %s", directive, problem))
		} else {
			requests = append(requests, r)
		}
	}
	return requests, err
}

func parseOptions(r *translate.Request, line string) (problem string) {
	if r.Func == nil || r.Func.Name.Name == "_" || r.Func.Name.Name == "init" {
		return "must stand right above a function that can be called"
	}
	options, _, _ := strings.Cut(strings.TrimPrefix(line, directive), "//")
	for _, word := range strings.Fields(options) {
		switch {
		case word == "map" && len(strings.Fields(options)) == 1:
			r.Maps = true
		case r.Dims == 1 && (word == "2d" || word == "3d"):
			r.Dims = int(word[0] - '0')
		case r.Reduce == "" && slices.Contains([]string{"sum", "min", "max"}, word):
			r.Reduce = word
		default:
			return fmt.Sprintf("takes one of 2d and 3d, and one of sum, min and max, or map alone, but not %q", word)
		}
	}
	return ""
}

// otherFiles lists a package's tests, and the files of its other builds but for output.
func otherFiles(pkg *packages.Package, output string) (paths []string, err error) {
	entries, err := os.ReadDir(pkg.Dir)
	for _, entry := range entries {
		path := filepath.Join(pkg.Dir, entry.Name())
		isIgnored := slices.Contains(pkg.IgnoredFiles, path) && entry.Name() != filepath.Base(output)
		if isIgnored || strings.HasSuffix(path, "_test.go") {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// checkIgnored refuses a kernel in a test or in another platform's file, which would be passed over in silence.
func checkIgnored(pkg *packages.Package, others []string) (err error) {
	for _, path := range others {
		text, _ := os.ReadFile(path) // one that cannot be read or parsed is not for us to report
		if !bytes.Contains(text, []byte(directive)) {
			continue
		}
		file, _ := parser.ParseFile(pkg.Fset, path, text, parser.ParseComments)
		if requests, _ := requestsIn(pkg.Fset, file); requests != nil {
			err = errors.Join(err, errorAt(pkg.Fset, requests[0].Func.Pos(), "a kernel must be in a file that every build of its package has, not in a test or behind a build constraint"))
		}
	}
	return err
}
