package preprocess

import (
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/source"
)

func (p *preprocessor) pragmaDirective(pos source.Pos) {
	from := len(p.scratch)
	for t := p.raw(); t.Kind != token.EOF; t = p.raw() {
		p.keep(t)
	}
	p.pragma(pos, from)
	p.inDirective = false
}

// pragmaOperator obeys _Pragma("text"). In an argument it waits for the rescan, since the
// argument may yet be quoted, repeated or dropped.
func (p *preprocessor) pragmaOperator(name token.Token) bool {
	if p.depth > 0 || p.inDirective {
		return false
	}
	p.depth++
	open, operand, end := p.next(), p.next(), p.next()
	p.depth--
	if open.Kind != token.LParen || operand.Kind != token.String || end.Kind != token.RParen {
		p.errorf(name.Pos, "_Pragma takes a parenthesized string literal")
		return true
	}
	text := strings.TrimPrefix(p.table.Text(operand), "L")
	p.charge(name.Pos, 16+len(text))
	parts := strings.Split(text[1:len(text)-1], `\\`)
	for i := range parts {
		parts[i] = strings.ReplaceAll(parts[i], `\"`, `"`)
	}
	from := len(p.scratch)
	for _, t := range token.Scan(nil, p.table, strings.Join(parts, `\`)) {
		t.Pos, t.Flags = name.Pos, t.Flags&^token.LineStart|token.Expanded
		p.keep(t)
	}
	p.pragma(name.Pos, from)
	return true
}

// pragma pops a pragma's tokens from the scratch stack, and obeys it, passes it on or ignores it.
func (p *preprocessor) pragma(pos source.Pos, from int) {
	defer func() { p.scratch = p.scratch[:from] }()
	words := p.scratch[from:]
	if len(words) == 0 {
		return
	}
	operands := span{from + 1, len(p.scratch)}
	switch name := p.table.Name(words[0].Sym); name {
	case "once":
		if p.in.header != nil {
			p.in.header.once = true
		}
	case "push_macro", "pop_macro":
		if len(words) == 4 && words[2].Kind == token.String {
			p.saveMacro(p.table.Intern(strings.Trim(p.table.Text(words[2]), `"`)), name == "push_macro")
		}
	case "OPENCL", "STDC":
		p.passPragma(pos, words[0], operands)
	case "clang", "unroll", "nounroll", "pack":
		if name != "clang" || len(words) > 1 && p.is(words[1], "loop") {
			p.passPragma(pos, words[0], p.expandAll(pos, operands))
		}
	}
}

// passPragma makes a pragma the next thing read, with nothing in it to expand.
func (p *preprocessor) passPragma(pos source.Pos, name token.Token, operands span) {
	from := len(p.scratch)
	p.scratch = append(p.scratch, token.Token{Kind: token.Pragma, Flags: token.Space, Pos: pos}, name)
	p.scratch = append(p.scratch, p.scratch[operands.from:operands.to]...)
	p.scratch = append(p.scratch, token.Token{Kind: token.PragmaEnd, Pos: pos})
	for i := from; i < len(p.scratch); i++ {
		p.scratch[i].Flags |= token.NoExpand
	}
	p.push(pos, span{from, len(p.scratch)})
}

func (p *preprocessor) saveMacro(sym token.Sym, push bool) {
	if p.saved == nil {
		p.saved = map[token.Sym][]*macro{}
	}
	if stack := p.saved[sym]; push {
		p.saved[sym] = append(stack, p.lookup(sym))
	} else if n := len(stack) - 1; n >= 0 {
		p.setMacro(sym, stack[n])
		p.saved[sym] = slices.Delete(stack, n, n+1)
	}
}
