package parse

import (
	"github.com/clove-cl/clove/internal/front/clc/sema"
	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/source"
)

// block reads statements in braces, in the current scope. It reports whether the last was an
// expression, and where the closing brace is.
func (p *parser) block() (endsInValue bool, end source.Pos) {
	p.expect(token.LBrace)
	contract := p.Contract
	for p.applyPragmas(); p.tok.Kind != token.RBrace && !p.done(); p.applyPragmas() {
		endsInValue = false
		p.recovering(func() { endsInValue = p.statement() })
	}
	p.Contract, p.pragmas.unroll = contract, 0
	return endsInValue, p.expect(token.RBrace)
}

// statement reads a statement or a declaration, and reports whether it was an expression.
func (p *parser) statement() (isExpression bool) {
	p.nest()
	labelled := p.labels()
	var attrs sema.Attributes
	attrs.Unroll, p.pragmas.unroll = p.pragmas.unroll, 0
	for p.attributes(&attrs) && p.labels() {
		labelled = true
	}
	for p.keyword() == kwExtension {
		p.next()
	}
	switch kw := p.keyword(); {
	case p.tok.Kind == token.LBrace:
		scope := p.OpenScope()
		p.block()
		p.CloseScope(scope)
	case p.accept(token.Semicolon), labelled && p.tok.Kind == token.RBrace:
	case p.startsAsm():
		p.asm()
	case kwIf <= kw && kw <= kwStaticAssert:
		p.keywordStatement(kw, attrs.Unroll)
	case p.startsDeclaration():
		p.declaration(attrs)
	default:
		p.Eval(p.expression())
		p.semicolon("after expression")
		isExpression = true
	}
	p.unnest()
	return isExpression
}

func (p *parser) labels() (found bool) {
	for ; ; found = true {
		p.applyPragmas()
		switch kw, pos := p.keyword(), p.tok.Pos; {
		case kw == kwCase || kw == kwDefault:
			if p.cases == nil {
				p.fail("'%s' statement not in switch statement", p.Table.Text(p.tok))
			}
			if p.next(); kw == kwDefault {
				p.Default(p.cases, pos)
			} else {
				low, high := p.constantRange()
				p.Case(p.cases, low, high, pos)
			}
		case isName(p.tok) && p.peek().Kind == token.Colon:
			p.Label(p.next().Sym, pos)
		default:
			return found
		}
		p.expect(token.Colon)
	}
}

func (p *parser) keywordStatement(kw keyword, unroll int) {
	pos := p.tok.Pos
	switch kw {
	case kwIf:
		p.ifStatement()
	case kwWhile, kwFor:
		p.loop(kw, unroll)
	case kwDo:
		p.doLoop(unroll)
	case kwSwitch:
		p.switchStatement()
	case kwBreak:
		p.jump(p.breakTo, "'break' statement not in loop or switch statement")
	case kwContinue:
		p.jump(p.continueTo, "'continue' statement not in loop statement")
	case kwGoto:
		p.next()
		name := p.name()
		p.Goto(name.Sym, name.Pos)
		p.semicolon("after goto statement")
	case kwReturn:
		var x *tree.Expr
		if p.next(); p.tok.Kind != token.Semicolon {
			x = p.expression()
		}
		p.Return(x, pos)
		p.semicolon("after return statement")
	case kwStaticAssert:
		p.staticAssert()
	default:
		p.fail("expected expression")
	}
}

func (p *parser) jump(to tree.Label, misplaced string) {
	if to == 0 {
		p.fail("%s", misplaced)
	}
	p.Jump(to, p.next().Pos)
	p.semicolon("after statement")
}

func (p *parser) parenthesised() *tree.Expr {
	p.expect(token.LParen)
	x := p.expression()
	p.expect(token.RParen)
	return x
}

// inner reads the statement that another controls.
func (p *parser) inner() {
	scope := p.OpenScope()
	p.statement()
	p.CloseScope(scope)
}

// proceedIf goes on here if test is true, and otherwise at the label.
func (p *parser) proceedIf(test *tree.Expr, otherwise tree.Label) {
	here := p.NewLabel()
	p.Branch(test, here, otherwise)
	p.Join(here, test.Pos)
}

// ifStatement reads a chain of else-ifs in a loop, since generated code has very long ones.
func (p *parser) ifStatement() {
	end, pos, outer := p.NewLabel(), p.tok.Pos, p.Enter(sema.Live)
	for {
		p.next()
		test, otherwise := p.parenthesised(), p.NewLabel()
		thenReach, elseReach := p.Unless(test, true, sema.Skipped), p.Unless(test, false, sema.Skipped)
		p.proceedIf(test, otherwise)
		before := p.Enter(thenReach)
		p.inner()
		p.Leave(before)
		p.Enter(elseReach)
		if p.keyword() != kwElse {
			p.Join(otherwise, pos)
			break
		}
		p.Jump(end, p.tok.Pos)
		p.Join(otherwise, p.next().Pos)
		if p.keyword() != kwIf {
			p.inner()
			break
		}
	}
	p.Leave(outer)
	p.Join(end, pos)
}

// loop reads while or for.
func (p *parser) loop(kw keyword, unroll int) {
	pos, scope := p.next().Pos, p.OpenScope()
	head, next, end := p.NewLabel(), p.NewLabel(), p.NewLabel()
	p.expect(token.LParen)
	switch {
	case kw == kwWhile || p.accept(token.Semicolon):
	case p.startsDeclaration():
		p.declaration(sema.Attributes{})
	default:
		p.Eval(p.expression())
		p.expect(token.Semicolon)
	}
	p.Mark(head, unroll, pos)
	if kw == kwWhile || p.tok.Kind != token.Semicolon {
		p.proceedIf(p.expression(), end)
	}
	var step *tree.Expr
	if kw == kwFor {
		if p.expect(token.Semicolon); p.tok.Kind != token.RParen {
			step = p.expression()
		}
	}
	p.expect(token.RParen)
	p.loopBody(next, end, pos)
	if step != nil {
		p.Eval(step)
	}
	p.Jump(head, pos)
	p.Join(end, pos)
	p.CloseScope(scope)
}

func (p *parser) loopBody(next, end tree.Label, pos source.Pos) {
	outer := p.context
	p.continueTo, p.breakTo = next, end
	p.inner()
	p.context = outer
	p.Join(next, pos)
}

func (p *parser) doLoop(unroll int) {
	pos := p.next().Pos
	head, next, end := p.NewLabel(), p.NewLabel(), p.NewLabel()
	p.Mark(head, unroll, pos)
	p.loopBody(next, end, pos)
	if p.keyword() != kwWhile {
		p.fail("expected 'while' in do/while loop")
	}
	p.next()
	p.Branch(p.parenthesised(), head, end)
	p.Join(end, pos)
	p.semicolon("after do/while statement")
}

func (p *parser) switchStatement() {
	pos, outer := p.next().Pos, p.context
	cases := p.BeginSwitch(p.parenthesised())
	p.cases, p.breakTo = cases, cases.End
	p.inner()
	p.context = outer
	p.EndSwitch(cases, pos)
}
