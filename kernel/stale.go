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
	files, was := map[string][]digest.Decl{}, slices.Clone(p.Decls)
	for i, d := range was {
		if files[d.File] == nil {
			text, err := fs.ReadFile(p.files, d.File)
			if err == nil {
				files[d.File], err = digest.File(text)
			}
			if err != nil {
				return fmt.Errorf("kernel %s: %w: %w", p.Name, err, ErrStale)
			}
		}
		now := slices.IndexFunc(files[d.File], func(now digest.Decl) bool { return now.Sum == d.Sum })
		if now < 0 {
			return fmt.Errorf("kernel %s: %s in %s has changed: %w", p.Name, d.Name, d.File, ErrStale)
		}
		p.Decls[i].Decl = files[d.File][now]
	}
	if !slices.Equal(was, p.Decls) {
		p.moveLines(was)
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
