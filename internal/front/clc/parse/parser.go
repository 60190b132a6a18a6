// Package parse reads the grammar of OpenCL C, and hands each construct to a sema.Checker.
//
// It is recursive descent, with precedence climbing for binary operators. A syntax error unwinds to
// the nearest statement or declaration, which skips to its own end so that the rest is still checked.
package parse

import (
	"github.com/clove-cl/clove/internal/front/clc/sema"
	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/source"
)

// MaxNesting limits how deep statements, expressions and declarators may be inside one another.
const MaxNesting = 2000

type parser struct {
	*sema.Checker
	tokens     []token.Token
	at         int
	tok        token.Token // tokens[at]
	spelt      int         // bytes that word has returned
	skipBodies bool
	last       *tree.Object // the function defined last

	context
	pragmas pragmas
	exprs   []*tree.Expr // a stack of argument lists
}

// context is what recovery from a syntax error restores.
type context struct {
	nesting             int
	breakTo, continueTo tree.Label
	cases               *sema.Switch
}

// Unit reads a translation unit. The tokens end with EOF, and their table came from NewTable.
func Unit(c *sema.Checker, tokens []token.Token) *tree.Unit {
	run(&parser{Checker: c, tokens: tokens})
	return c.Finish()
}

// Signatures is Unit, but passes over the bodies of functions.
func Signatures(c *sema.Checker, tokens []token.Token) *tree.Unit {
	run(&parser{Checker: c, tokens: tokens, skipBodies: true})
	return c.Finish()
}

// Function reads one definition of the built-in library.
func Function(c *sema.Checker, tokens []token.Token) *tree.Object {
	p := &parser{Checker: c, tokens: tokens}
	run(p)
	return p.last
}

func run(p *parser) {
	p.seek(0)
	for p.applyPragmas(); !p.done(); p.applyPragmas() {
		p.recovering(p.externalDeclaration)
		if p.tok.Kind == token.RBrace {
			p.Errorf(p.tok.Pos, "extraneous closing brace ('}')")
			p.next()
		}
	}
}

func (p *parser) done() bool { return p.tok.Kind == token.EOF || p.Log.Stopped() }

// seek goes to the first token from i on that is in no pragma.
func (p *parser) seek(i int) {
	for p.tokens[i].Kind == token.Pragma {
		p.pragmas.pending = append(p.pragmas.pending, i)
		i = p.pastPragma(i)
	}
	p.at, p.tok = i, p.tokens[i]
}

func (p *parser) pastPragma(i int) int {
	for p.tokens[i].Kind != token.EOF {
		if i++; p.tokens[i-1].Kind == token.PragmaEnd {
			break
		}
	}
	return i
}

// next returns the current token and moves on.
func (p *parser) next() token.Token {
	tok := p.tok
	if tok.Kind != token.EOF {
		p.seek(p.at + 1)
	}
	return tok
}

// peek returns the token after the current one.
func (p *parser) peek() token.Token {
	i := min(p.at+1, len(p.tokens)-1)
	for p.tokens[i].Kind == token.Pragma {
		i = p.pastPragma(i)
	}
	return p.tokens[i]
}

// word returns the spelling of the current token and moves on. Macros can repeat a very long one.
func (p *parser) word() string {
	text := p.Table.Text(p.tok)
	if p.spelt += len(text); p.spelt > source.MaxSize {
		p.Log.Fatalf(p.tok.Pos, "expanded source is larger than the limit of %d MiB", source.MaxSize>>20)
		panic(syntaxError{})
	}
	p.next()
	return text
}

func (p *parser) keyword() keyword { return keywordOf(p.tok) }

func (p *parser) accept(kind token.Kind) bool {
	if p.tok.Kind != kind {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(kind token.Kind) source.Pos {
	if p.tok.Kind != kind {
		p.fail("expected '%s'", kind)
	}
	return p.next().Pos
}

func (p *parser) name() token.Token {
	if !isName(p.tok) {
		p.fail("expected identifier")
	}
	return p.next()
}

// semicolon expects one, and points just past the token before if it is missing. At the end of a line
// it was surely forgotten, so the parser goes on as if it were there.
func (p *parser) semicolon(where string) {
	if p.accept(token.Semicolon) {
		return
	}
	before := p.tokens[max(0, p.at-1)]
	pos := before.Pos
	if before.Flags&token.Expanded == 0 && pos != source.NoPos {
		pos += source.Pos(len(p.Table.Text(before)))
	}
	p.Errorf(pos, "expected ';' %s", where)
	if p.tok.Flags&token.LineStart == 0 && p.tok.Kind != token.RBrace {
		panic(syntaxError{})
	}
}

type syntaxError struct{}

func (p *parser) fail(format string, args ...any) {
	p.Errorf(p.tok.Pos, format, args...)
	panic(syntaxError{})
}

// nest and unnest go around each rule that may contain itself.
func (p *parser) nest() {
	if p.nesting++; p.nesting > MaxNesting {
		p.Log.Fatalf(p.tok.Pos, "source is nested deeper than the limit of %d", MaxNesting)
	}
	if p.Log.Stopped() {
		panic(syntaxError{})
	}
}

func (p *parser) unnest() { p.nesting-- }

// recovering runs the rule for a statement or a declaration, and skips the rest of one that is wrong.
func (p *parser) recovering(rule func()) {
	start, saved, exprs, state := p.at, p.context, len(p.exprs), p.Save()
	defer func() {
		switch r := recover(); r.(type) {
		case nil:
		case syntaxError:
			p.context, p.exprs = saved, p.exprs[:exprs]
			if p.Restore(state); !p.Log.Stopped() {
				p.skipFrom(start)
			}
		default:
			panic(r)
		}
	}()
	rule()
}

// skipFrom moves past the end of the statement that starts at that token and holds the current one.
func (p *parser) skipFrom(start int) {
	var open [token.NumKinds]int // by the kind of the opening bracket
	step := func(kind token.Kind) {
		if open[kind]++; kind == token.RParen || kind == token.RBrace {
			open[kind-1]--
		}
	}
	for _, tok := range p.tokens[start:p.at] {
		step(tok.Kind)
	}
	// Blocks recover by themselves, so the braces open now are an initialiser's, and may never close.
	lists, loop, i := open[token.LBrace], keywordOf(p.tokens[start]) == kwFor, p.at
	for ; p.tokens[i].Kind != token.EOF; i++ {
		kind := p.tokens[i].Kind
		if step(kind); open[token.LBrace] < 0 {
			break
		}
		endsStatement := kind == token.Semicolon && open[token.LBrace] <= lists && (!loop || open[token.LParen] <= 0)
		endsBlock := kind == token.RBrace && open[token.LBrace] == 0 && p.tokens[i+1].Flags&token.LineStart != 0
		if endsStatement || endsBlock {
			if i++; keywordOf(p.tokens[i]) != kwElse {
				break
			}
		}
	}
	p.pragmas.pending = p.pragmas.pending[:0]
	p.seek(i)
}

// skipBalanced passes over the bracket that is the current token, up to its partner.
func (p *parser) skipBalanced() {
	open := p.next().Kind
	for depth := 1; depth > 0; p.next() {
		switch p.tok.Kind {
		case open:
			depth++
		case open + 1:
			depth--
		case token.EOF:
			p.fail("expected '%s'", open+1)
		}
	}
}
