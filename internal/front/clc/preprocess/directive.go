package preprocess

import (
	"strconv"

	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/source"
)

// A condition is an #if that has not ended.
type condition struct {
	pos     source.Pos
	taken   bool // one of its groups has been read
	sawElse bool
}

// directive obeys the directive that hash begins. Only a pragma leaves tokens pending.
func (p *preprocessor) directive(hash token.Token) {
	p.inDirective = true
	t := p.raw()
	name := p.table.Name(t.Sym)
	skip := false
	switch name {
	case "define":
		p.define()
	case "undef":
		p.undef()
	case "if", "ifdef", "ifndef":
		skip = !p.beginIf(t, name)
	case "elif", "else", "endif":
		skip = !p.continueIf(t, name)
	case "include":
		p.include()
		return
	case "pragma":
		p.pragmaDirective(hash.Pos)
		return
	case "line":
		p.line(p.next())
	case "error":
		p.errorf(t.Pos, "%s", p.in.RestOfLine())
	case "warning":
		p.log.Warnf(t.Pos, "%s", p.in.RestOfLine())
	case "ident", "sccs":
	default:
		if t.Kind == token.Number { // a line marker from another preprocessor
			p.line(t)
		} else if t.Kind != token.EOF {
			p.errorf(t.Pos, "invalid preprocessing directive")
		}
	}
	if p.finishLine(); skip {
		p.skip()
	}
	p.inDirective = false
}

// finishLine drops what is left of a directive.
func (p *preprocessor) finishLine() {
	for p.dropMarks() {
		p.pending = p.pending[:len(p.pending)-1]
	}
	p.in.RestOfLine()
}

func (p *preprocessor) expectEnd(directive string) {
	if t := p.raw(); t.Kind != token.EOF {
		p.log.Warnf(t.Pos, "extra tokens at end of #%s directive", directive)
	}
}

// beginIf reports whether the group after an #if, #ifdef or #ifndef is to be read.
func (p *preprocessor) beginIf(t token.Token, directive string) (taken bool) {
	if len(p.conditions) == MaxNesting {
		p.fatalf(t.Pos, "#if is nested deeper than the limit of %d", MaxNesting)
	}
	if directive == "if" {
		taken = p.evaluate()
	} else if name, ok := p.macroName(); ok {
		taken = (p.lookup(name.Sym) != nil) == (directive == "ifdef")
		p.expectEnd(directive)
	}
	p.conditions = append(p.conditions, condition{pos: t.Pos, taken: taken})
	return taken
}

// continueIf reports whether the lines after an #elif, #else or #endif are to be read.
func (p *preprocessor) continueIf(t token.Token, directive string) bool {
	n := len(p.conditions) - 1
	if n < p.in.conditions {
		p.errorf(t.Pos, "#%s without #if", directive)
		return true
	}
	if directive != "elif" {
		p.expectEnd(directive)
	}
	if directive == "endif" {
		p.conditions = p.conditions[:n]
		return true
	}
	c := &p.conditions[n]
	if c.sawElse {
		p.errorf(t.Pos, "#%s after #else", directive)
	}
	if c.sawElse = directive == "else"; c.taken {
		return false
	}
	c.taken = c.sawElse || p.evaluate()
	return c.taken
}

// skip passes over lines up to a group of the current #if that is to be read, or its end.
func (p *preprocessor) skip() {
	for depth := 0; p.in.NextDirective(); {
		switch t := p.raw(); p.table.Name(t.Sym) {
		case "if", "ifdef", "ifndef":
			depth++
		case "elif", "else", "endif":
			if depth == 0 {
				read := p.continueIf(t, p.table.Name(t.Sym))
				if p.finishLine(); read {
					return
				}
			} else if p.is(t, "endif") {
				depth--
			}
		}
	}
}

// line obeys #line, given its first operand.
func (p *preprocessor) line(number token.Token) {
	line, err := strconv.ParseUint(p.table.Name(number.Sym), 10, 31)
	if err != nil {
		p.errorf(number.Pos, "#line directive requires a positive integer argument")
		return
	}
	if t := p.next(); t.Kind != token.EOF {
		name := ""
		if t.Kind == token.String {
			name, err = token.Unquote(p.table.Text(t))
		}
		if t.Kind != token.String || err != nil || len(name) > maxPath {
			p.errorf(t.Pos, "invalid filename for #line directive")
			return
		}
		p.in.name = name
	}
	p.finishLine()
	p.in.file.Renumber(p.in.Pos()+1, p.in.name, int(line))
}
