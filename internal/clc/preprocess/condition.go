package preprocess

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/clc/token"
)

// A value is an intmax_t or a uintmax_t.
type value struct {
	bits     uint64
	unsigned bool
}

func truth(b bool) value {
	if b {
		return value{bits: 1}
	}
	return value{}
}

// An evaluator computes the expression of an #if as it parses it, by precedence climbing.
type evaluator struct {
	*preprocessor
	tok     token.Token
	nesting int
	dead    int // above 0 in an operand that is not evaluated
	failed  bool
}

// evaluate reads the rest of the line as a condition.
func (p *preprocessor) evaluate() bool {
	e := evaluator{preprocessor: p, tok: p.next()}
	v := e.expression()
	if e.tok.Kind != token.EOF {
		e.fail(e.tok, "token is not a valid binary operator in a preprocessor subexpression")
	}
	return v.bits != 0 && !e.failed
}

func (e *evaluator) fail(at token.Token, format string, args ...any) {
	if !e.failed {
		e.errorf(at.Pos, format, args...)
	}
	e.failed, e.tok.Kind = true, token.EOF
}

func (e *evaluator) advance() {
	if !e.failed {
		e.charge(e.tok.Pos, 1)
		e.tok = e.next()
	}
}

func (e *evaluator) expect(kind token.Kind) {
	if e.tok.Kind != kind {
		e.fail(e.tok, "expected '%v' in preprocessor expression", kind)
	}
	e.advance()
}

// operand parses with parse, and lets it divide by zero unless it is live.
func (e *evaluator) operand(live bool, parse func() value) value {
	if e.nesting++; e.nesting > MaxNesting {
		e.fatalf(e.tok.Pos, "preprocessor expression is nested deeper than the limit of %d", MaxNesting)
	}
	dead := int(truth(!live).bits)
	e.dead += dead
	v := parse()
	e.dead -= dead
	e.nesting--
	return v
}

func (e *evaluator) expression() value {
	v := e.conditional()
	for e.tok.Kind == token.Comma {
		e.advance()
		v = e.conditional()
	}
	return v
}

func (e *evaluator) conditional() value {
	c := e.binary(1)
	if e.tok.Kind != token.Question {
		return c
	}
	e.advance()
	x := e.operand(c.bits != 0, e.expression)
	e.expect(token.Colon)
	y := e.operand(c.bits == 0, e.conditional)
	if c.bits == 0 {
		x.bits = y.bits
	}
	return value{x.bits, x.unsigned || y.unsigned}
}

func (e *evaluator) binary(precedence int) value {
	x := e.unary()
	for e.tok.Kind.Precedence() >= precedence {
		op := e.tok
		e.advance()
		decided := op.Kind == token.AndAnd && x.bits == 0 || op.Kind == token.OrOr && x.bits != 0
		y := e.operand(!decided, func() value { return e.binary(op.Kind.Precedence() + 1) })
		if (op.Kind == token.Div || op.Kind == token.Rem) && y.bits == 0 {
			if y.bits = 1; e.dead == 0 {
				e.fail(op, "division by zero in preprocessor expression")
			}
		}
		x = apply(op.Kind, x, y)
	}
	return x
}

func apply(op token.Kind, x, y value) value {
	switch {
	case op == token.AndAnd:
		return truth(x.bits != 0 && y.bits != 0)
	case op == token.OrOr:
		return truth(x.bits != 0 || y.bits != 0)
	case op == token.Shl:
		return value{x.bits << y.bits, x.unsigned}
	case op == token.Shr && x.unsigned:
		return value{x.bits >> y.bits, true}
	case op == token.Shr:
		return value{uint64(int64(x.bits) >> y.bits), false}
	case x.unsigned || y.unsigned:
		return arithmetic(op, x.bits, y.bits, true)
	}
	return arithmetic(op, int64(x.bits), int64(y.bits), false)
}

// comparisons holds each operator's result when the left operand is less, equal and greater.
var comparisons = [...][3]bool{
	token.Lt: {true, false, false}, token.Eq: {false, true, false}, token.Gt: {false, false, true},
	token.Ge: {false, true, true}, token.Ne: {true, false, true}, token.Le: {true, true, false},
}

func arithmetic[T int64 | uint64](op token.Kind, x, y T, unsigned bool) value {
	switch op {
	case token.Add:
		x += y
	case token.Sub:
		x -= y
	case token.Mul:
		x *= y
	case token.Div:
		x /= y
	case token.Rem:
		x %= y
	case token.And:
		x &= y
	case token.Or:
		x |= y
	case token.Xor:
		x ^= y
	default:
		return truth(comparisons[op][cmp.Compare(x, y)+1])
	}
	return value{uint64(x), unsigned}
}

func (e *evaluator) unary() value {
	op := e.tok.Kind
	if op != token.Add && op != token.Sub && op != token.Tilde && op != token.Not {
		return e.primary()
	}
	e.advance()
	v := e.operand(true, e.unary)
	switch op {
	case token.Sub:
		v.bits = -v.bits
	case token.Tilde:
		v.bits = ^v.bits
	case token.Not:
		v = truth(v.bits == 0)
	}
	return v
}

func (e *evaluator) primary() (v value) {
	var err error
	switch t := e.tok; {
	case t.Kind == token.LParen:
		e.advance()
		v = e.operand(true, e.expression)
		e.expect(token.RParen)
		return v
	case e.is(t, "defined"):
		v, err = e.defined()
	case t.Kind == token.Ident:
		v = truth(e.is(t, "true"))
		if e.peek() == token.LParen {
			e.fail(t, "function-like macro '%s' is not defined", e.table.Text(t))
		}
	case t.Kind == token.Number:
		v, err = integer(e.table.Text(t))
	case t.Kind == token.Char:
		var c int32
		c, err = token.CharValue(e.table.Text(t))
		v.bits = uint64(c)
	default:
		err = errors.New("expected value in expression")
	}
	if err != nil {
		e.fail(e.tok, "%v", err)
	}
	e.advance()
	return v
}

func (e *evaluator) defined() (value, error) {
	t := e.raw()
	inParens := t.Kind == token.LParen
	if inParens {
		t = e.raw()
	}
	if t.Kind != token.Ident {
		return value{}, errors.New("'defined' needs a macro name")
	}
	if inParens && e.raw().Kind != token.RParen {
		return value{}, errors.New("missing ')' after 'defined'")
	}
	return truth(e.lookup(t.Sym) != nil), nil
}

func integer(text string) (value, error) {
	digits := strings.TrimRight(text, "uUlL")
	suffix := strings.ToLower(text[len(digits):])
	n, err := strconv.ParseUint(digits, 0, 64)
	switch longs := strings.TrimSuffix(strings.TrimPrefix(suffix, "u"), "u"); {
	case errors.Is(err, strconv.ErrRange):
		return value{}, errors.New("integer literal is too large to be represented in any integer type")
	case err != nil, strings.ContainsAny(digits, "_oO"), !strings.HasPrefix("ll", longs), len(suffix) > len(longs)+1:
		return value{}, errors.New("'" + text + "' is not an integer, in a preprocessor expression")
	}
	return value{n, strings.Contains(suffix, "u") || int64(n) < 0}, nil
}
