package preprocess

import (
	"slices"

	"github.com/clove-cl/clove/internal/front/clc/token"
)

// splitOptional gives a macro that uses __VA_OPT__(...) two plain bodies: one for calls with variable
// arguments and one for calls without. It reports whether the uses are well formed.
func (p *preprocessor) splitOptional(m *macro) bool {
	body, with, without := p.body(m), *m, *m
	with.body, without.body = nil, nil
	for i := 0; i < len(body); i++ {
		t := body[i]
		if t.Kind != token.Ident || !p.is(t, "__VA_OPT__") {
			with.body, without.body = append(with.body, t), append(without.body, t)
			continue
		}
		end := closing(body, i+1)
		if end < 0 {
			p.errorf(t.Pos, "'__VA_OPT__' needs its tokens in parentheses")
			return false
		}
		inside := slices.Clone(body[i+2 : end])
		if len(inside) > 0 {
			setSpace(&inside[0], t)
		} else if isOperand(body, i) || isOperand(body, end) {
			p.errorf(t.Pos, "an empty '__VA_OPT__' cannot be an operand of '##'")
			return false
		}
		// The empty arguments hold the place, so that a ## beside them has an operand.
		t.Kind, t.Sym = parameter, token.Sym(len(m.params)-1)
		with.body, without.body = append(with.body, inside...), append(without.body, t)
		i = end
	}
	m.withRest, m.withoutRest = &with, &without
	return p.checkOperators(&with)
}

// closing finds the parenthesis that closes one at open, or gives -1.
func closing(body []token.Token, open int) int {
	depth := 0
	for i := open; i < len(body) && body[open].Kind == token.LParen; i++ {
		switch body[i].Kind {
		case token.LParen:
			depth++
		case token.RParen:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}
