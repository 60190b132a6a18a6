package parse

import (
	"github.com/clove-cl/clove/internal/front/clc/sema"
	"github.com/clove-cl/clove/internal/front/clc/token"
)

// startsAsm also takes a plain asm, as NVIDIA's compiler does, where the program has no such name.
func (p *parser) startsAsm() bool {
	return p.keyword() == kwAsm || isName(p.tok) && p.Table.Text(p.tok) == "asm" && !p.IsDeclared(p.tok.Sym)
}

// asm reads asm(template : outputs : inputs : clobbers : labels);
func (p *parser) asm() {
	a := sema.Asm{Pos: p.next().Pos}
	for kw := p.keyword(); kw == kwVolatile || kw == kwInline || kw == kwGoto; kw = p.keyword() {
		p.next()
	}
	p.expect(token.LParen)
	a.Template = p.stringLiteral()
	p.asmSection(func() { a.Outputs = append(a.Outputs, p.asmOperand()) })
	p.asmSection(func() { a.Inputs = append(a.Inputs, p.asmOperand()) })
	p.asmSection(func() { a.Clobbers = append(a.Clobbers, p.stringLiteral()) })
	p.asmSection(func() { p.name() })
	p.expect(token.RParen)
	p.Asm(&a)
	p.semicolon("after asm statement")
}

func (p *parser) asmSection(item func()) {
	if !p.accept(token.Colon) {
		return
	}
	for more := p.tok.Kind != token.Colon && p.tok.Kind != token.RParen; more; more = p.accept(token.Comma) {
		item()
	}
}

func (p *parser) asmOperand() (o sema.AsmOperand) {
	if p.accept(token.LBrack) {
		o.Name = p.fieldName()
		p.expect(token.RBrack)
	}
	o.Constraint = p.stringLiteral()
	o.X = p.parenthesised()
	return o
}
