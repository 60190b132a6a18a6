package preprocess

import (
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/source"
)

// Kinds of token that never leave the package.
const (
	parameter = token.NumKinds + iota // in a macro's body; Sym is its index
	endMark                           // on the pending stack, under the expansion of macro Sym
)

// maxParams is the most parameters of a macro.
const maxParams = 1024

// A symbol is what the preprocessor knows of an identifier.
type symbol struct {
	macro    *macro
	known    bool // macro is valid: the predefined ones need no more asking
	disabled bool // its expansion is being read
}

type macro struct {
	pos      source.Pos // of its name; NoPos if predefined
	function bool
	variadic bool
	params   []token.Sym
	text     string // of the body
	textPos  source.Pos

	parsed bool
	body   []token.Token

	withRest, withoutRest *macro // what is expanded in its place, if it uses __VA_OPT__

	dynamic dynamic // not 0 for a macro that the preprocessor computes
}

func (p *preprocessor) symbol(sym token.Sym) *symbol {
	if int(sym) >= len(p.symbols) {
		p.symbols = append(p.symbols, make([]symbol, 2*p.table.Len()-len(p.symbols))...)
	}
	return &p.symbols[sym]
}

// lookup returns the macro named sym, or nil.
func (p *preprocessor) lookup(sym token.Sym) *macro {
	s := p.symbol(sym)
	if !s.known {
		s.macro, s.known = p.predefined(p.table.Name(sym)), true
	}
	return s.macro
}

func (p *preprocessor) setMacro(sym token.Sym, m *macro) {
	s := p.symbol(sym)
	s.macro, s.known = m, true
}

// macroName reads the operand of #define, #undef or #ifdef.
func (p *preprocessor) macroName() (token.Token, bool) {
	t := p.raw()
	switch {
	case t.Kind == token.EOF:
		p.errorf(t.Pos, "macro name missing")
	case t.Kind != token.Ident:
		p.errorf(t.Pos, "macro name must be an identifier")
	}
	return t, t.Kind == token.Ident
}

func (p *preprocessor) define() {
	name, ok := p.macroName()
	if !ok {
		return
	}
	if p.is(name, "defined") {
		p.errorf(name.Pos, "'defined' cannot be used as a macro name")
		return
	}
	m := &macro{pos: name.Pos}
	m.function = strings.HasPrefix(p.in.rest(), "(")
	if m.function && !p.parameters(m) {
		return
	}
	p.in.AtLineEnd()
	m.textPos = p.in.Pos()
	m.text = p.in.RestOfLine()
	// Only #, ## and __VA_OPT__ can be misplaced, so other bodies can wait for their first use.
	if (strings.Contains(m.text, "#") || strings.Contains(m.text, "%:")) && !p.checkOperators(m) {
		return
	}
	if m.variadic && strings.Contains(m.text, "__VA_OPT__") && !p.splitOptional(m) {
		return
	}
	if old := p.symbol(name.Sym).macro; old != nil && old.pos != source.NoPos && !p.same(old, m) {
		p.log.Warnf(name.Pos, "'%s' macro redefined", p.table.Text(name))
		p.log.Notef(old.pos, "previous definition is here")
	}
	p.setMacro(name.Sym, m)
}

func (p *preprocessor) undef() {
	if name, ok := p.macroName(); ok {
		p.setMacro(name.Sym, nil)
		p.expectEnd("undef")
	}
}

// parameters reads a parameter list, from its opening parenthesis.
func (p *preprocessor) parameters(m *macro) bool {
	p.raw()
	for t := p.raw(); t.Kind != token.RParen || len(m.params) > 0; t = p.raw() {
		switch {
		case t.Kind == token.Ellipsis:
			m.params = append(m.params, p.table.Intern("__VA_ARGS__"))
		case t.Kind != token.Ident:
			p.errorf(t.Pos, "expected a parameter name in macro parameter list")
			return false
		case slices.Contains(m.params, t.Sym):
			p.errorf(t.Pos, "duplicate macro parameter name '%s'", p.table.Text(t))
			return false
		case len(m.params) == maxParams:
			p.fatalf(t.Pos, "macro has more than the limit of %d parameters", maxParams)
		default:
			p.charge(t.Pos, len(m.params)/16)
			m.params = append(m.params, t.Sym)
			t = p.raw()
		}
		if m.variadic = t.Kind == token.Ellipsis; m.variadic {
			t = p.raw()
		}
		if t.Kind == token.RParen {
			break
		}
		if t.Kind != token.Comma || m.variadic {
			p.errorf(t.Pos, "missing ')' in macro parameter list")
			return false
		}
	}
	return true
}

// body returns m's replacement list.
func (p *preprocessor) body(m *macro) []token.Token {
	if m.parsed {
		return m.body
	}
	start := len(p.scratch)
	s := token.NewScanner(p.table, m.text, m.textPos)
	for t := s.Next(); t.Kind != token.EOF; t = s.Next() {
		if t.Sym >= MaxSpellings {
			p.tooManySpellings(t.Pos)
		}
		p.charge(t.Pos, 2+len(m.params)/16)
		if i := slices.Index(m.params, t.Sym); i >= 0 {
			t.Kind, t.Sym = parameter, token.Sym(i)
		}
		t.Flags = t.Flags&^token.LineStart | token.Expanded
		p.keep(t)
	}
	m.body, m.parsed = slices.Clone(p.scratch[start:]), true
	p.scratch = p.scratch[:start]
	return m.body
}

func (p *preprocessor) checkOperators(m *macro) bool {
	body := p.body(m)
	for i, t := range body {
		switch last := i == len(body)-1; {
		case t.Kind == token.HashHash && (i == 0 || last):
			p.errorf(t.Pos, "'##' cannot appear at either end of a macro expansion")
			return false
		case t.Kind == token.Hash && m.function && (last || body[i+1].Kind != parameter):
			p.errorf(t.Pos, "'#' is not followed by a macro parameter")
			return false
		}
	}
	return true
}

// same reports whether two definitions are alike, so that one may follow the other in silence.
func (p *preprocessor) same(a, b *macro) bool {
	sameParams := a.function == b.function && a.variadic == b.variadic && slices.Equal(a.params, b.params)
	return sameParams && (a.text == b.text || slices.EqualFunc(p.body(a), p.body(b), func(x, y token.Token) bool {
		x.Pos = y.Pos
		return x == y
	}))
}
