package kernel

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"

	"github.com/clove-cl/clove/internal/gokernel/abi"
	"github.com/clove-cl/clove/internal/gokernel/digest"
)

// ErrStale is a kernel that has been edited since clove gen read it.
var ErrStale = errors.New("the generated code is out of date; run go generate")

// checkSource finds each declaration that the kernel was translated from in the embedded files. They may
// have moved, since the rest of a file is free to change.
func (p *program) checkSource() error {
	was := slices.Clone(p.Decls)
	err := findDecls(p.Name, p.Decls, func(name string) ([]byte, error) { return fs.ReadFile(p.files, name) })
	if err == nil && !slices.Equal(was, p.Decls) {
		p.moveLines(was)
	}
	return err
}

// findDecls gives each of decls the lines that it has now.
func findDecls(kernel string, decls []abi.Decl, read func(name string) ([]byte, error)) error {
	files := map[string][]digest.Decl{}
	for i, d := range decls {
		if files[d.File] == nil {
			text, err := read(d.File)
			if err == nil {
				files[d.File], err = digest.File(text)
			}
			if err != nil {
				return fmt.Errorf("kernel %s: %w: %w", kernel, err, ErrStale)
			}
		}
		now := slices.IndexFunc(files[d.File], func(now digest.Decl) bool { return now.Sum == d.Sum })
		if now < 0 {
			return fmt.Errorf("kernel %s: %s in %s has changed: %w", kernel, d.Name, d.File, ErrStale)
		}
		decls[i].Decl = files[d.File][now]
	}
	return nil
}

var lineDirective = regexp.MustCompile(`#line (\d+) "(.*)"`)

func (p *program) moveLines(was []abi.Decl) {
	moved := func(cFile string, line int) int {
		if i := slices.IndexFunc(was, func(d abi.Decl) bool { return abi.CFile(d.File) == cFile && d.Holds(line) }); i >= 0 {
			return line + p.Decls[i].Line - was[i].Line
		}
		return line
	}
	for i, site := range p.Sites {
		p.Sites[i].Line = moved(abi.CFile(site.File), site.Line)
	}
	p.source = lineDirective.ReplaceAllStringFunc(p.source, func(directive string) string {
		match := lineDirective.FindStringSubmatch(directive)
		line, _ := strconv.Atoi(match[1])
		return fmt.Sprintf(`#line %d "%s"`, moved(match[2], line), match[2])
	})
}
