package parse

import (
	"strings"

	"github.com/clove-cl/clove/internal/front/clc/sema"
	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

func (p *parser) expression() *tree.Expr {
	x := p.assignment()
	for p.tok.Kind == token.Comma {
		pos := p.next().Pos
		x = p.Comma(x, p.assignment(), pos)
	}
	return x
}

func (p *parser) assignment() *tree.Expr {
	x := p.conditional()
	if !p.tok.Kind.IsAssign() {
		return x
	}
	p.nest()
	op := p.next()
	x = p.Assign(op.Kind, x, p.assignment(), op.Pos)
	p.unnest()
	return x
}

func (p *parser) conditional() *tree.Expr {
	test := p.binary(p.unary(), 1)
	if p.tok.Kind != token.Question {
		return test
	}
	p.nest()
	pos := p.next().Pos
	var x *tree.Expr
	if p.tok.Kind != token.Colon {
		outer := p.Enter(p.Unless(test, true, sema.Unevaluated))
		x = p.Value(p.expression())
		p.Leave(outer)
	}
	p.expect(token.Colon)
	outer := p.Enter(p.Unless(test, false, sema.Unevaluated))
	y := p.Value(p.conditional())
	p.Leave(outer)
	p.unnest()
	return p.Conditional(test, x, y, pos)
}

// binary applies to x the operators that bind at least that tightly.
func (p *parser) binary(x *tree.Expr, least int) *tree.Expr {
	for p.tok.Kind.Precedence() >= least {
		op, reach := p.next(), sema.Live
		if op.Kind == token.AndAnd || op.Kind == token.OrOr {
			reach = p.Unless(x, op.Kind == token.AndAnd, sema.Skipped) // a vector on the right still runs
		}
		outer := p.Enter(reach)
		y := p.Value(p.binary(p.unary(), op.Kind.Precedence()+1))
		p.Leave(outer)
		x = p.Binary(op.Kind, x, y, op.Pos)
	}
	return x
}

// unary reads casts too.
func (p *parser) unary() (x *tree.Expr) {
	p.nest()
	switch tok := p.tok; tok.Kind {
	case token.Add, token.Sub, token.Not, token.Tilde, token.Mul, token.And, token.Inc, token.Dec:
		p.next()
		x = p.Unary(tok.Kind, p.unary(), tok.Pos)
	case token.LParen:
		if p.startsType(p.peek()) {
			x = p.cast(p.parenthesisedType(), tok.Pos)
			break
		}
		fallthrough
	default:
		x = p.postfix(p.primary())
	}
	p.unnest()
	return x
}

func (p *parser) parenthesisedType() types.Type {
	p.expect(token.LParen)
	t := p.typeName()
	p.expect(token.RParen)
	return t
}

// cast reads what follows (t): a compound literal, a vector literal or an operand.
func (p *parser) cast(t types.Type, pos source.Pos) *tree.Expr {
	switch {
	case p.tok.Kind == token.LBrace:
		init := p.initializer()
		return p.postfix(p.CompoundLiteral(t, &init, pos))
	case t.IsVector() && p.tok.Kind == token.LParen && !p.startsType(p.peek()) && p.peek().Kind != token.LBrace:
		base := p.arguments()
		if len(p.exprs) == base+1 && p.exprs[base].Op == tree.Callee {
			return p.Cast(t, p.postfix(p.popExprs(base)[0]), pos)
		}
		return p.postfix(p.VectorLiteral(t, p.popExprs(base), pos))
	}
	return p.Cast(t, p.unary(), pos)
}

// arguments pushes a list in parentheses on p.exprs, and returns where it starts.
func (p *parser) arguments() (base int) {
	base = len(p.exprs)
	p.expect(token.LParen)
	for more := p.tok.Kind != token.RParen; more; more = p.accept(token.Comma) {
		x := p.assignment()
		p.exprs = append(p.exprs, x)
	}
	p.expect(token.RParen)
	return base
}

// popExprs returns a list that holds until the next is read.
func (p *parser) popExprs(base int) []*tree.Expr {
	list := p.exprs[base:]
	p.exprs = p.exprs[:base]
	return list
}

func (p *parser) postfix(x *tree.Expr) *tree.Expr {
	for {
		switch tok := p.tok; tok.Kind {
		case token.LParen:
			x = p.Call(x, p.popExprs(p.arguments()))
		case token.LBrack:
			p.next()
			index := p.expression()
			p.expect(token.RBrack)
			x = p.Index(x, index, x.Pos)
		case token.Dot, token.Arrow:
			p.next()
			x = p.member(x, tok.Kind == token.Arrow)
		case token.Inc, token.Dec:
			p.next()
			x = p.Postfix(tok.Kind, x, tok.Pos)
		default:
			return x
		}
	}
}

func (p *parser) member(x *tree.Expr, arrow bool) *tree.Expr {
	pos := p.tok.Pos
	return p.Member(x, p.fieldName(), arrow, pos)
}

func (p *parser) fieldName() string {
	if !isName(p.tok) {
		p.fail("expected identifier")
	}
	return p.word()
}

func (p *parser) primary() *tree.Expr {
	switch tok := p.tok; tok.Kind {
	case token.Ident:
		if keywordOf(tok) != notKeyword {
			return p.keywordExpression()
		}
		return p.Name(p.next().Sym, tok.Pos)
	case token.Number:
		return p.Number(p.word(), tok.Pos)
	case token.Char:
		return p.Character(p.word(), tok.Pos)
	case token.String:
		return p.String(p.stringLiteral(), tok.Pos)
	case token.LParen:
		p.next()
		if p.tok.Kind == token.LBrace {
			return p.statementExpression()
		}
		x := p.expression()
		p.expect(token.RParen)
		x.Flags |= tree.Parenthesised
		return x
	}
	p.fail("expected expression")
	return nil
}

func (p *parser) stringLiteral() string {
	if p.tok.Kind != token.String {
		p.fail("expected string literal")
	}
	var joined strings.Builder
	for p.tok.Kind == token.String {
		pos := p.tok.Pos
		text, err := token.Unquote(p.word())
		if err != nil {
			p.Errorf(pos, "%v", err)
		}
		joined.WriteString(text)
	}
	return joined.String()
}

func (p *parser) statementExpression() *tree.Expr {
	if !p.InFunction() {
		p.fail("statement expression not allowed at file scope")
	}
	pos, cases, block := p.tok.Pos, p.cases, p.BeginBlock()
	p.cases = nil
	scope := p.OpenScope()
	hasValue, _ := p.block()
	p.CloseScope(scope)
	p.cases = cases
	p.expect(token.RParen)
	return p.EndBlock(block, hasValue, pos)
}

func (p *parser) keywordExpression() (x *tree.Expr) {
	kw, pos := p.keyword(), p.tok.Pos
	if kw < kwSizeof {
		p.fail("expected expression")
	}
	p.next()
	switch kw {
	case kwSizeof, kwAlignof, kwVecStep:
		return p.measure(sema.Measure(kw-kwSizeof), pos)
	case kwExtension:
		return p.unary()
	}
	p.expect(token.LParen)
	switch kw {
	case kwSelection:
		x = p.genericSelection(pos)
	case kwChoose:
		test, _ := p.Integer(p.assignment())
		p.expect(token.Comma)
		x = p.assignment()
		p.expect(token.Comma)
		if otherwise := p.assignment(); test == 0 {
			x = otherwise
		}
	case kwOffsetof:
		t := p.typeName()
		p.expect(token.Comma)
		x = p.Unary(token.And, p.postfix(p.member(p.AtZero(t, pos), false)), pos)
		x = p.Cast(types.Scalar(types.ULong), x, pos)
	case kwBitCast:
		t := p.typeName()
		p.expect(token.Comma)
		x = p.Reinterpret(t, p.assignment(), pos)
	case kwTypesCompatible:
		t := p.typeName()
		p.expect(token.Comma)
		x = p.Boolean(types.Same(t, p.typeName()), pos)
	default:
		x = p.assignment()
		if p.expect(token.Comma); kw == kwAsType {
			x = p.Reinterpret(p.typeName(), x, pos)
		} else {
			x = p.ConvertVector(p.typeName(), x, pos)
		}
	}
	p.expect(token.RParen)
	return x
}

func (p *parser) measure(m sema.Measure, pos source.Pos) *tree.Expr {
	outer := p.Enter(sema.Unevaluated)
	var x *tree.Expr
	if p.tok.Kind != token.LParen || !p.startsType(p.peek()) {
		x = p.MeasureExpr(m, p.unary(), pos)
	} else if t := p.parenthesisedType(); p.tok.Kind == token.LBrace {
		x = p.MeasureExpr(m, p.cast(t, pos), pos)
	} else {
		x = p.MeasureType(m, t, pos)
	}
	p.Leave(outer)
	return x
}

// genericSelection reads the inside of _Generic(...).
func (p *parser) genericSelection(pos source.Pos) *tree.Expr {
	outer := p.Enter(sema.Unevaluated)
	control := p.assignment().Type
	p.Leave(outer)
	if control.Kind == types.Array {
		control = types.PointerTo(control.Elem())
	}
	var chosen, fallback *tree.Expr
	for p.accept(token.Comma) {
		var slot **tree.Expr
		if p.keyword() == kwDefault {
			p.next()
			slot = &fallback
		} else if types.Same(p.typeName(), control) {
			slot = &chosen
		}
		p.expect(token.Colon)
		if x := p.assignment(); slot != nil {
			*slot = x
		}
	}
	switch {
	case chosen != nil:
		return chosen
	case fallback != nil:
		return fallback
	}
	return p.Errorf(pos, "controlling expression type %s not compatible with any generic association type", control.Value())
}

func (p *parser) initializer() sema.Initializer {
	init := sema.Initializer{Pos: p.tok.Pos}
	if !p.accept(token.LBrace) {
		init.X = p.assignment()
		return init
	}
	p.nest()
	for more := true; more && p.tok.Kind != token.RBrace; more = p.accept(token.Comma) {
		designators := p.designators()
		item := p.initializer()
		item.Designators = designators
		init.List = append(init.List, item)
	}
	p.expect(token.RBrace)
	p.unnest()
	return init
}

func (p *parser) designators() (list []sema.Designator) {
	for p.tok.Kind == token.Dot || p.tok.Kind == token.LBrack {
		d := sema.Designator{Pos: p.tok.Pos}
		if p.next().Kind == token.Dot {
			d.Field = p.fieldName()
		} else {
			d.First, d.Last = p.constantRange()
			p.expect(token.RBrack)
		}
		list = append(list, d)
	}
	if list != nil {
		p.expect(token.Assign)
	}
	return list
}

// constantRange reads a or a ... b.
func (p *parser) constantRange() (first, last *tree.Expr) {
	if first = p.conditional(); p.accept(token.Ellipsis) {
		last = p.conditional()
	}
	return first, last
}
