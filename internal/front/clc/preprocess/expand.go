package preprocess

import (
	"strings"

	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/source"
)

// A span is a range of the scratch stack.
type span struct{ from, to int }

func (s span) empty() bool { return s.from == s.to }

// An argument is one argument of a macro call.
type argument struct {
	raw, expanded span
	isExpanded    bool
	omitted       bool // the variable arguments, of a call that has none
}

// raw returns the next token without expanding it. An EOF is never consumed.
func (p *preprocessor) raw() token.Token {
	var t token.Token
	if !p.dropMarks() {
		t = p.scan()
	} else if t = p.pending[len(p.pending)-1]; t.Kind != token.EOF {
		p.pending = p.pending[:len(p.pending)-1]
		if t.Kind == token.Ident && p.symbol(t.Sym).disabled {
			t.Flags |= token.NoExpand
		}
	}
	t.Flags |= p.space
	p.space = 0
	return t
}

// dropMarks enables the macros whose expansions have ended, and reports whether a token is pending.
func (p *preprocessor) dropMarks() bool {
	for n := len(p.pending) - 1; n >= 0; n-- {
		if p.pending[n].Kind != endMark {
			return true
		}
		p.symbols[p.pending[n].Sym].disabled = false
		p.pending = p.pending[:n]
	}
	return false
}

// peek returns the kind of the next token, looking past no directive and no end of file.
func (p *preprocessor) peek() token.Kind {
	if p.dropMarks() {
		return p.pending[len(p.pending)-1].Kind
	}
	ahead := p.in.Scanner
	if p.inDirective && ahead.AtLineEnd() {
		return token.EOF
	}
	return ahead.Next().Kind
}

// next returns the next token that is not a macro to expand.
func (p *preprocessor) next() token.Token {
	for {
		t := p.raw()
		if t.Kind != token.Ident || t.Flags&token.NoExpand != 0 {
			return t
		}
		if m := p.lookup(t.Sym); m == nil || !p.expand(t, m) {
			return t
		}
	}
}

// expand pushes the expansion of the macro that name begins, and reports whether there was one.
func (p *preprocessor) expand(name token.Token, m *macro) bool {
	if m.dynamic != 0 {
		return p.compute(name, m.dynamic)
	}
	if m.function && p.peek() != token.LParen {
		return false
	}
	scratch, firstArg := len(p.scratch), len(p.args)
	if !m.function || p.gather(name, m) {
		result := p.substitute(name.Pos, m, firstArg)
		if result.empty() {
			p.space = name.Flags & token.Space
		} else {
			setSpace(&p.scratch[result.from], name)
		}
		p.pending = append(p.pending, token.Token{Kind: endMark, Sym: name.Sym})
		p.symbols[name.Sym].disabled = true
		p.push(name.Pos, result)
	}
	p.scratch, p.args = p.scratch[:scratch], p.args[:firstArg]
	return true
}

func setSpace(t *token.Token, like token.Token) {
	t.Flags = t.Flags&^token.Space | like.Flags&token.Space
}

// gather reads the arguments of a call, from its opening parenthesis, and adds them to p.args.
func (p *preprocessor) gather(name token.Token, m *macro) bool {
	p.raw()
	count, from := 0, len(p.scratch)
	for depth := 0; depth >= 0; {
		t := p.raw()
		switch t.Kind {
		case token.EOF:
			p.errorf(name.Pos, "unterminated function-like macro invocation")
			return false
		case token.LParen:
			depth++
		case token.RParen:
			depth--
		}
		inRest := m.variadic && count+1 >= len(m.params)
		if depth < 0 || depth == 0 && t.Kind == token.Comma && !inRest {
			if count++; count <= len(m.params)+1 {
				p.args = append(p.args, argument{raw: span{from, len(p.scratch)}})
			}
			from = len(p.scratch)
		} else {
			p.keep(t)
		}
	}
	return p.checkCount(name, m, count)
}

func (p *preprocessor) checkCount(name token.Token, m *macro, count int) bool {
	last := &p.args[len(p.args)-1]
	switch none := count == 1 && last.raw.empty(); {
	case count == len(m.params):
		last.omitted = none
	case none && len(m.params) == 0:
	case m.variadic && count == len(m.params)-1:
		p.args = append(p.args, argument{omitted: true})
	default:
		amount := "many"
		if count < len(m.params) {
			amount = "few"
		}
		p.errorf(name.Pos, "too %s arguments provided to function-like macro invocation", amount)
		if m.pos != source.NoPos {
			p.log.Notef(m.pos, "macro '%s' defined here", p.table.Text(name))
		}
		return false
	}
	return true
}

// substitute returns m's body with the arguments in place of the parameters, and # and ## applied.
func (p *preprocessor) substitute(pos source.Pos, m *macro, firstArg int) span {
	if m.withRest != nil {
		rest := firstArg + len(m.params) - 1
		if p.expandArgument(pos, rest); p.args[rest].expanded.from < p.args[rest].expanded.to {
			m = m.withRest
		} else {
			m = m.withoutRest
		}
	}
	body := p.body(m)
	p.charge(pos, 1+len(body))
	for i, t := range body {
		if t.Kind == parameter && !isOperand(body, i) {
			p.expandArgument(pos, firstArg+int(t.Sym))
		}
	}
	start := len(p.scratch)
	left := start         // where the left operand of a ## would begin
	var space token.Flags // left by an empty argument
	for i := 0; i < len(body); i++ {
		pasting := body[i].Kind == token.HashHash
		if !pasting {
			left = len(p.scratch)
			space |= body[i].Flags & token.Space
		}
		for body[i].Kind == token.HashHash {
			i++
		}
		right := len(p.scratch)
		i = p.appendItem(pos, m, i, firstArg)
		switch {
		case pasting && m.pastesCommaToRest(i):
			if p.args[firstArg+len(m.params)-1].omitted {
				p.scratch = p.scratch[:right-1]
			}
		case right == len(p.scratch):
		case right > left:
			p.paste(pos, right)
		default:
			setSpace(&p.scratch[right], token.Token{Flags: space})
			space = 0
		}
	}
	return span{start, len(p.scratch)}
}

// appendItem adds the item at i of m's body to the scratch stack, and returns where that item ends.
func (p *preprocessor) appendItem(pos source.Pos, m *macro, i, firstArg int) int {
	switch t := m.body[i]; {
	case t.Kind == token.Hash && m.function:
		i++
		p.keep(p.stringify(pos, p.args[firstArg+int(m.body[i].Sym)].raw))
	case t.Kind == parameter:
		arg := &p.args[firstArg+int(t.Sym)]
		s := arg.expanded
		if isOperand(m.body, i) {
			s = arg.raw
		}
		p.checkSize(pos, len(p.scratch)+s.to-s.from)
		p.scratch = append(p.scratch, p.scratch[s.from:s.to]...)
	default:
		t.Pos = pos
		p.keep(t)
	}
	return i
}

// isOperand reports whether the parameter at i is an operand of # or ##.
func isOperand(body []token.Token, i int) bool {
	followsOperator := i > 0 && (body[i-1].Kind == token.Hash || body[i-1].Kind == token.HashHash)
	return followsOperator || i+1 < len(body) && body[i+1].Kind == token.HashHash
}

// pastesCommaToRest reports whether the right operand at i ends GNU's ", ## __VA_ARGS__".
func (m *macro) pastesCommaToRest(i int) bool {
	return m.variadic && m.body[i].Kind == parameter && int(m.body[i].Sym) == len(m.params)-1 &&
		m.body[i-2].Kind == token.Comma
}

func (p *preprocessor) expandArgument(pos source.Pos, i int) {
	if !p.args[i].isExpanded {
		expanded := p.expandAll(pos, p.args[i].raw)
		p.args[i].expanded, p.args[i].isExpanded = expanded, true
	}
}

// expandAll expands the macros in s as if nothing followed it.
func (p *preprocessor) expandAll(pos source.Pos, s span) span {
	if !p.hasMacro(s) {
		return s
	}
	p.enter(pos)
	p.pending = append(p.pending, token.Token{Pos: pos})
	p.push(pos, s)
	from := len(p.scratch)
	for t := p.next(); t.Kind != token.EOF; t = p.next() {
		p.keep(t)
	}
	p.pending = p.pending[:len(p.pending)-1]
	p.depth--
	return span{from, len(p.scratch)}
}

func (p *preprocessor) enter(pos source.Pos) {
	if p.depth++; p.depth > MaxNesting {
		p.fatalf(pos, "macro calls are nested deeper than the limit of %d", MaxNesting)
	}
}

func (p *preprocessor) hasMacro(s span) bool {
	for _, t := range p.scratch[s.from:s.to] {
		if t.Kind == token.Ident && p.lookup(t.Sym) != nil {
			return true
		}
	}
	return false
}

// push makes the tokens of s the next to be read.
func (p *preprocessor) push(pos source.Pos, s span) {
	p.charge(pos, s.to-s.from)
	p.checkSize(pos, len(p.pending)+s.to-s.from)
	for i := s.to - 1; i >= s.from; i-- {
		p.pending = append(p.pending, p.scratch[i])
	}
}

// keep adds t to the scratch stack.
func (p *preprocessor) keep(t token.Token) {
	p.checkSize(t.Pos, len(p.scratch))
	p.scratch = append(p.scratch, t)
}

func (p *preprocessor) checkSize(pos source.Pos, tokens int) {
	if tokens > MaxTokens {
		p.overLimit(pos, MaxTokens)
	}
}

func (p *preprocessor) charge(pos source.Pos, work int) {
	if p.work += work; p.work > MaxExpansion {
		p.overLimit(pos, MaxExpansion)
	}
}

func (p *preprocessor) overLimit(pos source.Pos, limit int) {
	p.fatalf(pos, "macro expansion is larger than the limit of %d tokens", limit)
}

// paste joins the token at i of the scratch stack to the one before it.
func (p *preprocessor) paste(pos source.Pos, i int) {
	left := &p.scratch[i-1]
	text := p.table.Text(*left) + p.table.Text(p.scratch[i])
	t, ok := p.spell(pos, text)
	if !ok {
		p.errorf(pos, "pasting formed '%s', an invalid preprocessing token", text)
		return
	}
	setSpace(&t, *left)
	*left = t
	p.scratch = append(p.scratch[:i], p.scratch[i+1:]...)
}

// spell returns a new token, and whether text is exactly one.
func (p *preprocessor) spell(pos source.Pos, text string) (token.Token, bool) {
	p.charge(pos, len(text))
	s := token.NewScanner(p.table, text, source.NoPos)
	t := s.Next()
	if t.Sym >= MaxSpellings {
		p.tooManySpellings(pos)
	}
	t.Pos, t.Flags = pos, t.Flags&token.Digraph|token.Expanded
	return t, t.Kind != token.EOF && t.Kind != token.Invalid && len(p.table.Text(t)) == len(text)
}

func (p *preprocessor) stringify(pos source.Pos, s span) token.Token {
	t, ok := p.spell(pos, `"`+p.text(pos, s, escape)+`"`)
	if !ok {
		p.log.Warnf(pos, "'#' formed an invalid string literal")
		t, _ = p.spell(pos, `""`)
	}
	return t
}

// text returns the spelling of s, with one blank for any white space, and each literal put through quote.
func (p *preprocessor) text(pos source.Pos, s span, quote func(string) string) string {
	var b strings.Builder
	for i, t := range p.scratch[s.from:s.to] {
		if i > 0 && t.Flags&token.Space != 0 {
			b.WriteByte(' ')
		}
		text := p.table.Text(t)
		if p.charge(pos, len(text)); t.Kind == token.String || t.Kind == token.Char {
			text = quote(text)
		}
		b.WriteString(text)
	}
	return b.String()
}

func escape(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`)
}

func verbatim(text string) string { return text }
