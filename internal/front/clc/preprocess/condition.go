package preprocess

import (
	"errors"
	"math/big"
	"strings"

	"github.com/clove-cl/clove/internal/front/clc/token"
)

// intmaxBits is the width of long long, in which clang computes conditions.
const intmaxBits = 128

// A value is an intmax_t or a uintmax_t.
type value struct {
	n        *big.Int // never changed
	unsigned bool
}

func signed(n int64) value { return value{n: big.NewInt(n)} }

func truth(b bool) value {
	if b {
		return signed(1)
	}
	return signed(0)
}

func (v value) isTrue() bool { return v.n.Sign() != 0 }

// wrapped is the value that has n's low bits.
func wrapped(n *big.Int, unsigned bool) value {
	if n.BitLen() < intmaxBits && (n.Sign() >= 0 || !unsigned) {
		return value{n, unsigned}
	}
	modulus := new(big.Int).Lsh(big.NewInt(1), intmaxBits)
	if n = new(big.Int).Mod(n, modulus); !unsigned && n.BitLen() == intmaxBits {
		n.Sub(n, modulus)
	}
	return value{n, unsigned}
}

// An evaluator computes the expression of an #if as it parses it, by precedence climbing.
type evaluator struct {
	*preprocessor
	tok     token.Token
	nesting int
	dead    bool // in an operand that is not evaluated
	failed  bool
}

// evaluate reads the rest of the line as a condition.
func (p *preprocessor) evaluate() bool {
	e := evaluator{preprocessor: p, tok: p.next()}
	v := e.expression()
	if e.tok.Kind != token.EOF {
		e.fail(e.tok, "token is not a valid binary operator in a preprocessor subexpression")
	}
	return v.isTrue() && !e.failed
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
	wasDead := e.dead
	e.dead = wasDead || !live
	v := parse()
	e.dead = wasDead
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
	x := e.operand(c.isTrue(), e.expression)
	e.expect(token.Colon)
	y := e.operand(!c.isTrue(), e.conditional)
	if !c.isTrue() {
		x.n = y.n
	}
	return wrapped(x.n, x.unsigned || y.unsigned)
}

func (e *evaluator) binary(precedence int) value {
	x := e.unary()
	for e.tok.Kind.Precedence() >= precedence {
		op := e.tok
		e.advance()
		decided := op.Kind == token.AndAnd && !x.isTrue() || op.Kind == token.OrOr && x.isTrue()
		y := e.operand(!decided, func() value { return e.binary(op.Kind.Precedence() + 1) })
		if (op.Kind == token.Div || op.Kind == token.Rem) && !y.isTrue() {
			if y.n = big.NewInt(1); !e.dead {
				e.fail(op, "division by zero in preprocessor expression")
			}
		}
		x = apply(op.Kind, x, y)
	}
	return x
}

func apply(op token.Kind, x, y value) value {
	switch op {
	case token.AndAnd:
		return truth(x.isTrue() && y.isTrue())
	case token.OrOr:
		return truth(x.isTrue() || y.isTrue())
	case token.Shl:
		return wrapped(new(big.Int).Lsh(x.n, y.shiftCount()), x.unsigned)
	case token.Shr:
		return wrapped(new(big.Int).Rsh(x.n, y.shiftCount()), x.unsigned)
	}
	unsigned := x.unsigned || y.unsigned
	x, y = wrapped(x.n, unsigned), wrapped(y.n, unsigned)
	if compute := arithmetic[op]; compute != nil {
		return wrapped(compute(new(big.Int), x.n, y.n), unsigned)
	}
	return truth(comparisons[op][x.n.Cmp(y.n)+1])
}

// shiftCount shifts every bit out if v is negative or too large.
func (v value) shiftCount() uint {
	if !v.n.IsUint64() {
		return intmaxBits
	}
	return uint(min(v.n.Uint64(), intmaxBits))
}

var arithmetic = [token.NumKinds]func(z, x, y *big.Int) *big.Int{
	token.Add: (*big.Int).Add, token.Sub: (*big.Int).Sub, token.Mul: (*big.Int).Mul,
	token.Div: (*big.Int).Quo, token.Rem: (*big.Int).Rem,
	token.And: (*big.Int).And, token.Or: (*big.Int).Or, token.Xor: (*big.Int).Xor,
}

// comparisons holds each operator's result when the left operand is less, equal and greater.
var comparisons = [...][3]bool{
	token.Lt: {true, false, false}, token.Eq: {false, true, false}, token.Gt: {false, false, true},
	token.Ge: {false, true, true}, token.Ne: {true, false, true}, token.Le: {true, true, false},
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
		v = wrapped(new(big.Int).Neg(v.n), v.unsigned)
	case token.Tilde:
		v = wrapped(new(big.Int).Not(v.n), v.unsigned)
	case token.Not:
		v = truth(!v.isTrue())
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
		v = signed(int64(c))
	default:
		err = errors.New("expected value in expression")
	}
	if err != nil {
		e.fail(e.tok, "%v", err)
		v = signed(0)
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

var errTooLarge = errors.New("integer literal is too large to be represented in any integer type")

func integer(text string) (value, error) {
	digits := strings.TrimRight(text, "uUlL")
	suffix := strings.ToLower(text[len(digits):])
	longs := strings.TrimSuffix(strings.TrimPrefix(suffix, "u"), "u")
	if len(strings.TrimLeft(digits, "0xXbB")) > intmaxBits { // and slow to convert
		return value{}, errTooLarge
	}
	n, ok := new(big.Int).SetString(digits, 0)
	switch {
	case !ok, strings.ContainsAny(digits, "_oO"), !strings.HasPrefix("ll", longs), len(suffix) > len(longs)+1:
		return value{}, errors.New("'" + text + "' is not an integer, in a preprocessor expression")
	case n.BitLen() > intmaxBits:
		return value{}, errTooLarge
	}
	return value{n, strings.Contains(suffix, "u") || n.BitLen() == intmaxBits}, nil
}
