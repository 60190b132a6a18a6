package parse

import (
	"slices"

	"github.com/clove-cl/clove/internal/front/clc/sema"
	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

func (p *parser) externalDeclaration() {
	for p.keyword() == kwExtension {
		p.next()
	}
	switch {
	case p.accept(token.Semicolon) || p.tok.Kind == token.RBrace:
	case p.keyword() == kwStaticAssert:
		p.staticAssert()
	default:
		p.declaration(sema.Attributes{})
	}
}

func (p *parser) staticAssert() {
	pos := p.next().Pos
	p.expect(token.LParen)
	holds, ok := p.Integer(p.conditional())
	message := ""
	if p.accept(token.Comma) {
		message = ": " + p.stringLiteral()
	}
	p.expect(token.RParen)
	if ok && holds == 0 {
		p.Errorf(pos, "static assertion failed%s", message)
	}
	p.semicolon("after static assertion")
}

// declaration reads one after the attributes that led it. It may be a function's definition.
func (p *parser) declaration(leading sema.Attributes) {
	base := p.specifiers(leading)
	if p.accept(token.Semicolon) {
		return
	}
	for first := true; first || p.accept(token.Comma); first = false {
		d := p.declarator(base, named)
		if first && p.tok.Kind == token.LBrace && (d.Type.Kind == types.Function || d.Type.Kind == types.Invalid) {
			p.definition(&d)
			return
		}
		o := p.Declare(&d, p.tok.Kind == token.Assign)
		var init *sema.Initializer
		if p.accept(token.Assign) {
			parsed := p.initializer()
			init = &parsed
		}
		if o != nil {
			p.Initialize(o, init)
		}
	}
	if p.InFunction() {
		p.semicolon("at end of declaration")
	} else {
		p.semicolon("after top level declarator")
	}
}

func (p *parser) definition(d *sema.Decl) {
	switch {
	case p.InFunction():
		p.fail("function definition is not allowed here")
	case d.Type.Kind == types.Invalid:
		panic(syntaxError{})
	case len(d.Params) != len(d.Type.Params()):
		p.fail("a function cannot be defined through a typedef")
	}
	p.BeginFunction(d)
	end := source.NoPos
	if p.skipBodies {
		p.skipBalanced()
	} else {
		_, end = p.block()
	}
	p.last = p.EndFunction(end)
}

func (p *parser) typeName() types.Type {
	base := p.specifiers(sema.Attributes{})
	if base.Storage != sema.NoStorage {
		p.Errorf(base.Pos, "type name does not allow storage class to be specified")
	}
	return p.declarator(base, abstract).Type
}

// naming says whether a declarator has a name.
type naming uint8

const (
	named naming = iota
	abstract
	parameter // either
)

// A derivation is one step from a declarator's base type towards its own.
type derivation struct {
	kind       types.Kind // Pointer, Array or Function
	pos        source.Pos
	qualifiers sema.Qualifiers
	length     *tree.Expr
	params     []sema.Decl
	variadic   bool
}

func (p *parser) declarator(d sema.Decl, how naming) sema.Decl {
	var buffer [2]derivation
	steps := p.derivations(buffer[:0], &d, how)
	if lanes := max(d.Lanes, d.VectorBytes/max(1, d.Type.Size())); d.Lanes+d.VectorBytes > 0 && d.Type.Kind != types.Invalid {
		d.Type = p.VectorOf(d.Type, int64(lanes), d.Pos)
	}
	for _, step := range slices.Backward(steps) {
		switch d.Params = step.params; step.kind {
		case types.Pointer:
			d.Type = p.Qualify(p.PointerTo(d.Type, step.pos), step.qualifiers, step.pos)
		case types.Array:
			d.Type = p.ArrayOf(d.Type, step.length, step.pos)
		default:
			d.Type = p.FunctionOf(d.Type, step.params, step.variadic, step.pos)
		}
	}
	return d
}

// derivations reads a declarator into d, and appends its steps from the name outwards.
func (p *parser) derivations(steps []derivation, d *sema.Decl, how naming) []derivation {
	p.nest()
	defer p.unnest()
	p.attributes(&d.Attributes)
	if p.tok.Kind == token.Mul {
		pointer := derivation{kind: types.Pointer, pos: p.next().Pos}
		for p.qualifier(&pointer.qualifiers) || p.attributes(&d.Attributes) {
			continue
		}
		return append(p.derivations(steps, d, how), pointer)
	}
	switch next := p.peek(); {
	case isName(p.tok) && how != abstract:
		d.Pos = p.tok.Pos
		d.Name = p.next().Sym
	case p.tok.Kind == token.LParen && (how == named || next.Kind != token.RParen && !p.startsType(next)):
		p.next()
		steps = p.derivations(steps, d, how)
		p.expect(token.RParen)
	case how == named:
		p.fail("expected identifier or '('")
	}
	for p.tok.Kind == token.LBrack || p.tok.Kind == token.LParen {
		if p.tok.Kind == token.LBrack {
			steps = append(steps, p.arraySuffix(how))
		} else {
			steps = append(steps, p.parameters())
		}
	}
	if p.keyword() == kwAsm && p.peek().Kind == token.LParen { // the symbol's name, which no one sees
		p.next()
		p.skipBalanced()
	}
	p.attributes(&d.Attributes)
	return steps
}

func (p *parser) arraySuffix(how naming) derivation {
	step := derivation{kind: types.Array, pos: p.next().Pos}
	for how == parameter && (p.qualifier(&step.qualifiers) || p.keyword() == kwStatic) {
		if p.keyword() == kwStatic {
			p.next()
		}
	}
	if p.tok.Kind != token.RBrack {
		step.length = p.assignment()
	}
	p.expect(token.RBrack)
	return step
}

func (p *parser) parameters() derivation {
	step := derivation{kind: types.Function, pos: p.next().Pos}
	scope := p.OpenScope()
	for more := p.tok.Kind != token.RParen; more; more = p.accept(token.Comma) {
		if step.variadic = p.accept(token.Ellipsis); step.variadic {
			break
		}
		d := p.declarator(p.specifiers(sema.Attributes{}), parameter)
		if d.Type.Kind == types.Void && d.Name == 0 && step.params == nil && p.tok.Kind == token.RParen {
			break
		}
		p.Parameter(&d)
		step.params = append(step.params, d)
	}
	p.expect(token.RParen)
	p.CloseScope(scope)
	return step
}
