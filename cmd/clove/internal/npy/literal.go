package npy

import (
	"errors"
	"strconv"
	"strings"
)

var errSyntax = errors.New("not a Python literal")

// parser reads the Python that headers use. Tuples and lists become []any, and dicts map[string]any.
type parser struct {
	rest  string
	depth int
	err   error
}

func parseLiteral(text string) (any, error) {
	p := parser{rest: text}
	value := p.value()
	if strings.TrimSpace(p.rest) != "" {
		p.err = errSyntax
	}
	return value, p.err
}

func (p *parser) accept(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return found
}

func (p *parser) value() any {
	switch {
	case p.accept("True"):
		return true
	case p.accept("False"):
		return false
	case p.accept("'") || p.accept("u'"):
		return p.quoted('\'')
	case p.accept(`"`) || p.accept(`u"`):
		return p.quoted('"')
	case p.accept("("):
		return p.sequence(")")
	case p.accept("["):
		return p.sequence("]")
	case p.accept("{"):
		dict := map[string]any{}
		p.items("}", func() {
			key, ok := p.value().(string)
			if !ok || !p.accept(":") {
				p.err = errSyntax
				return
			}
			dict[key] = p.value()
		})
		return dict
	}
	after := strings.TrimLeft(p.rest, "0123456789")
	n, err := strconv.Atoi(p.rest[:len(p.rest)-len(after)])
	if p.rest = strings.TrimPrefix(after, "L"); err != nil { // Python 2 marks its longs
		p.err = errSyntax
	}
	return n
}

// quoted reads the rest of a string. The escapes that Python writes are Go's too.
func (p *parser) quoted(quote byte) string {
	var text []rune
	for p.err == nil {
		if rest, closed := strings.CutPrefix(p.rest, string(quote)); closed {
			p.rest = rest
			break
		}
		var r rune
		r, _, p.rest, p.err = strconv.UnquoteChar(p.rest, quote)
		text = append(text, r)
	}
	return string(text)
}

func (p *parser) sequence(end string) []any {
	items := []any{}
	p.items(end, func() { items = append(items, p.value()) })
	return items
}

// items calls item for each of a list with commas, up to end.
func (p *parser) items(end string, item func()) {
	const maxDepth, maxItems = 32, 4 * maxFields
	p.depth++
	for n := 0; p.err == nil && !p.accept(end); n++ {
		if p.depth > maxDepth || n > maxItems {
			p.err = errSyntax
			break
		}
		if item(); !p.accept(",") && !strings.HasPrefix(p.rest, end) {
			p.err = errSyntax
		}
	}
	p.depth--
}
