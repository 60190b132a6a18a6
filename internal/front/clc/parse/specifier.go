package parse

import (
	"github.com/clove-cl/clove/internal/front/clc/sema"
	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/program/types"
)

func (p *parser) startsType(tok token.Token) bool {
	if kw := keywordOf(tok); kw != notKeyword || tok.Kind != token.Ident {
		return kw != notKeyword && kw <= lastSpecifier
	}
	_, ok := p.TypeName(tok.Sym)
	return ok
}

// startsDeclaration also takes two names in a row, of which the first must be a mistaken type.
func (p *parser) startsDeclaration() bool {
	return p.startsType(p.tok) || isName(p.tok) && isName(p.peek()) && p.peek().Flags&token.LineStart == 0
}

// typeWords collects the words that make a base type.
type typeWords struct {
	count [kwUnsigned + 1]uint8
	total int
	named types.Type // a typedef, a tagged type or typeof
	names int
}

func (w *typeWords) set(t types.Type) { w.named, w.names = t, w.names+1 }

// resolve returns the type, or false for words that do not go together.
func (w *typeWords) resolve() (types.Type, bool) {
	if w.names > 0 {
		return w.named, w.names == 1 && w.total == 0
	}
	n := func(kw keyword) int { return int(w.count[kw]) }
	signs, kind, words := n(kwSigned)+n(kwUnsigned), types.Int, min(1, n(kwInt))
	switch {
	case n(kwVoid)+n(kwBool)+n(kwHalf)+n(kwFloat)+n(kwDouble) > 0:
		for kw, k := range [...]types.Kind{kwVoid: types.Void, kwBool: types.Bool, kwHalf: types.Half, kwFloat: types.Float, kwDouble: types.Double} {
			if k != types.Invalid && w.count[kw] > 0 {
				kind = k
			}
		}
		return types.Scalar(kind), w.total == 1
	case n(kwChar) > 0:
		kind, words = types.Char, 1
	case n(kwShort) > 0:
		kind, words = types.Short, words+1
	case n(kwLong) == 1:
		kind, words = types.Long, words+1
	case n(kwLong) > 1:
		kind, words = types.LongLong, words+2
	case n(kwInt128) > 0:
		kind, words = types.LongLong, 1
	}
	if n(kwUnsigned) > 0 {
		kind = kind.Unsigned()
	}
	return types.Scalar(kind), signs <= 1 && w.total == words+signs
}

// specifiers reads what comes before the declarators of a declaration.
func (p *parser) specifiers(leading sema.Attributes) sema.Decl {
	p.nest()
	d := sema.Decl{Pos: p.tok.Pos, Attributes: leading}
	var words typeWords
	var qualifiers sema.Qualifiers
	for p.qualifier(&qualifiers) || p.typeWord(&words) || p.otherSpecifier(&d) {
		continue
	}
	t, ok := words.resolve()
	switch {
	case words.total+words.names > 0:
	case !isName(p.tok):
		p.fail("expected a type")
	default:
		p.Warnf("implicit-int", p.tok.Pos, "type specifier missing, defaults to 'int'")
	}
	if !ok {
		t = p.Errorf(d.Pos, "invalid combination of type specifiers").Type
	}
	d.Type = p.Qualify(t, qualifiers, d.Pos)
	p.unnest()
	return d
}

func (p *parser) qualifier(q *sema.Qualifiers) bool {
	switch kw := p.keyword(); {
	case kwConst <= kw && kw <= kwRestrict:
		q.Quals |= types.Const << (kw - kwConst)
	case kwPrivate <= kw && kw <= kwGeneric:
		space := types.Private + types.Space(kw-kwPrivate)
		if q.Space != types.NoSpace && q.Space != space {
			p.Errorf(p.tok.Pos, "multiple address spaces specified for type")
		}
		q.Space = space
	case kwReadOnly <= kw && kw <= kwReadWrite:
		access := types.ReadOnly + types.Access(kw-kwReadOnly)
		if q.Access != types.NoAccess && q.Access != access {
			p.Errorf(p.tok.Pos, "multiple access qualifiers")
		}
		q.Access = access
	default:
		return false
	}
	p.next()
	return true
}

func (p *parser) typeWord(w *typeWords) bool {
	switch kw := p.keyword(); {
	case kwVoid <= kw && kw <= kwUnsigned:
		p.next()
		w.count[kw], w.total = min(w.count[kw]+1, 3), w.total+1
	case kw == kwStruct || kw == kwUnion || kw == kwEnum:
		w.set(p.tagged())
	case kw == kwTypeof:
		p.next()
		w.set(p.typeOperand())
	case !isName(p.tok) || w.total+w.names > 0:
		return false
	default:
		t, ok := p.TypeName(p.tok.Sym)
		if next := p.peek().Kind; !ok && next != token.Ident && next != token.Mul {
			return false
		} else if !ok {
			p.Errorf(p.tok.Pos, "unknown type name '%s'", p.Table.Text(p.tok))
		}
		p.next()
		w.set(t)
	}
	return true
}

// typeOperand reads a type or an expression in parentheses.
func (p *parser) typeOperand() types.Type {
	if p.startsType(p.peek()) {
		return p.parenthesisedType()
	}
	outer := p.Enter(sema.Unevaluated)
	t := p.parenthesised().Type
	p.Leave(outer)
	if t.Kind != types.Array {
		t.Space = types.NoSpace // so that it can declare a private copy
	}
	return t
}

func (p *parser) otherSpecifier(d *sema.Decl) bool {
	switch kw := p.keyword(); kw {
	case kwTypedef, kwExtern, kwStatic:
		if d.Storage != sema.NoStorage {
			p.Errorf(p.tok.Pos, "cannot combine with previous storage class specifier")
		}
		d.Storage = sema.Typedef + sema.Storage(kw-kwTypedef)
	case kwAuto:
		if !p.pragmas.storageClasses {
			p.Errorf(p.tok.Pos, "OpenCL C does not support the '%s' storage class specifier", p.Table.Text(p.tok))
		}
	case kwInline:
		d.Inline = true
	case kwKernel:
		d.Kernel = true
	case kwAlignas:
		if p.next(); p.startsType(p.peek()) {
			d.Align = max(d.Align, p.parenthesisedType().Align())
		} else {
			d.Align = max(d.Align, p.alignment(p.parenthesised()))
		}
		return true
	case kwAttribute:
		return p.attributes(&d.Attributes)
	default:
		return false
	}
	p.next()
	return true
}

// tagged reads a struct, a union or an enum.
func (p *parser) tagged() types.Type {
	kind, pos := [...]types.Kind{types.Struct, types.Union, types.Int}[p.keyword()-kwStruct], p.tok.Pos
	alone := p.at == 0 || p.tokens[p.at-1].Kind != token.Ident
	p.next()
	attrs := sema.Attributes{Pack: p.pragmas.pack}
	p.attributes(&attrs)
	var tag token.Sym
	if p.tok.Kind != token.LBrace && !p.startsEnumBase(kind) {
		pos = p.tok.Pos
		tag = p.name().Sym
	}
	var enum sema.Enum
	if p.startsEnumBase(kind) {
		at := p.next().Pos
		if p.FixEnum(&enum, p.specifiers(sema.Attributes{}).Type, at); p.tok.Kind != token.LBrace {
			p.fail("expected '{' after the type of an enum")
		}
	}
	switch {
	case p.tok.Kind == token.Semicolon && alone:
		return p.Tag(kind, tag, sema.Declaring, pos)
	case !p.accept(token.LBrace):
		return p.Tag(kind, tag, sema.Referring, pos)
	}
	t := p.Tag(kind, tag, sema.Defining, pos)
	if !kind.IsRecord() {
		p.enumerators(&enum)
		p.attributes(&attrs)
		return p.DefineEnum(t, tag, &enum, &attrs)
	}
	var members []sema.Decl
	for p.tok.Kind != token.RBrace && !p.done() {
		p.recovering(func() { members = p.members(members) })
	}
	p.expect(token.RBrace)
	p.attributes(&attrs)
	p.DefineRecord(t, members, &attrs, pos)
	return t
}

// startsEnumBase reports whether the ": uchar" of "enum small : uchar" comes next.
func (p *parser) startsEnumBase(kind types.Kind) bool {
	return !kind.IsRecord() && p.tok.Kind == token.Colon && p.startsType(p.peek())
}

func (p *parser) enumerators(enum *sema.Enum) {
	for more := true; more && p.tok.Kind != token.RBrace; more = p.accept(token.Comma) {
		name := p.name()
		p.attributes(&sema.Attributes{})
		var value *tree.Expr
		if p.accept(token.Assign) {
			value = p.conditional()
		}
		p.Enumerator(enum, name.Sym, value, name.Pos)
	}
	p.expect(token.RBrace)
}

// members appends those of one declaration in a struct or a union.
func (p *parser) members(list []sema.Decl) []sema.Decl {
	switch {
	case p.accept(token.Semicolon):
		return list
	case p.keyword() == kwStaticAssert:
		p.staticAssert()
		return list
	case p.keyword() == kwExtension:
		p.next()
	}
	base := p.specifiers(sema.Attributes{})
	if base.Storage != sema.NoStorage {
		p.Errorf(base.Pos, "type name does not allow storage class to be specified")
	}
	if p.accept(token.Semicolon) {
		if t := base.Type; t.Kind.IsRecord() && t.Tag().Name == "" && t.Typedef() == "" {
			return append(list, base)
		}
		return list
	}
	for more := true; more; more = p.accept(token.Comma) {
		if p.tok.Kind != token.Colon {
			list = append(list, p.declarator(base, named))
		}
		if p.tok.Kind == token.Colon {
			p.Errorf(p.next().Pos, "bit-fields are not supported in OpenCL")
			p.conditional()
		}
	}
	p.semicolon("at end of declaration list")
	return list
}
