package parse

import (
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/front/clc/sema"
	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program/types"
)

// honoured are the attributes that have an effect, and harmless those that need none.
var (
	honoured = [...]string{
		"aligned", "packed", "overloadable", "always_inline", "noinline", "ext_vector_type", "vector_size",
		"opencl_unroll_hint", "reqd_work_group_size", "work_group_size_hint", "vec_type_hint", "intel_reqd_sub_group_size",
	}
	harmless = [...]string{
		"const", "pure", "unused", "used", "maybe_unused", "deprecated", "endian", "nosvm", "convergent", "noduplicate",
		"fallthrough", "flatten", "hot", "cold", "noreturn", "nothrow", "nonnull", "may_alias", "malloc", "leaf",
		"warn_unused_result", "visibility", "format", "optnone", "nodebug", "artificial", "annotate", "align_value",
		"gnu_inline", "internal_linkage",
	}
)

func plainName(attribute string) string {
	if len(attribute) > 4 && strings.HasPrefix(attribute, "__") && strings.HasSuffix(attribute, "__") {
		return attribute[2 : len(attribute)-2]
	}
	return attribute
}

// IsAttribute reports whether an attribute is known.
func IsAttribute(name string) bool {
	name = plainName(name)
	return slices.Contains(honoured[:], name) || slices.Contains(harmless[:], name)
}

// attributes reads any __attribute__((...)) and reports whether there was one.
func (p *parser) attributes(a *sema.Attributes) bool {
	found := p.keyword() == kwAttribute
	for p.keyword() == kwAttribute {
		p.next()
		p.expect(token.LParen)
		p.expect(token.LParen)
		for more := true; more; more = p.accept(token.Comma) {
			if p.tok.Kind == token.Ident {
				p.attribute(a)
			}
		}
		p.expect(token.RParen)
		p.expect(token.RParen)
	}
	return found
}

func (p *parser) attribute(a *sema.Attributes) {
	pos := p.tok.Pos
	switch name := plainName(p.word()); name {
	case "packed":
		a.Packed = true
	case "overloadable":
		a.Overloadable = true
	case "always_inline":
		a.Inlining = ir.InlineAlways
	case "noinline":
		a.Inlining = ir.InlineNever
	case "aligned":
		align := 16
		if p.tok.Kind == token.LParen {
			align = p.alignment(p.parenthesised())
		}
		a.Align = max(a.Align, align)
	case "opencl_unroll_hint":
		if a.Unroll = ir.UnrollFully; p.accept(token.LParen) {
			a.Unroll = p.unrollCount()
			p.expect(token.RParen)
		}
	case "ext_vector_type":
		a.Lanes = p.positive(p.parenthesised(), name)
	case "vector_size":
		a.VectorBytes = p.positive(p.parenthesised(), name)
	case "reqd_work_group_size":
		a.RequiredSize = p.groupSize(name)
	case "intel_reqd_sub_group_size":
		a.SubGroupSize = p.positive(p.parenthesised(), name)
	case "work_group_size_hint":
		a.SizeHint = p.groupSize(name)
	case "vec_type_hint":
		hint := p.parenthesisedType()
		if hint.Kind != types.Invalid && (!hint.Kind.IsArithmetic() || hint.Kind == types.Bool) {
			p.Errorf(pos, "a non-vector or non-vectorizable scalar type is an invalid argument to attribute 'vec_type_hint'")
		}
		a.TypeHint = hint.Name()
	default:
		if !IsAttribute(name) {
			p.Warnf("unknown-attributes", pos, "unknown attribute '%s' ignored", name)
		}
		if p.tok.Kind == token.LParen {
			p.skipBalanced()
		}
	}
}

func (p *parser) alignment(e *tree.Expr) int {
	switch n, ok := p.Integer(e); {
	case !ok:
	case n <= 0 || n&(n-1) != 0:
		p.Errorf(e.Pos, "requested alignment is not a power of 2")
	case n > sema.MaxAlign:
		p.Errorf(e.Pos, "requested alignment is above the limit of %d bytes", sema.MaxAlign)
	default:
		return int(n)
	}
	return 0
}

func (p *parser) groupSize(name string) (size [3]int) {
	pos := p.tok.Pos
	args := p.popExprs(p.arguments())
	if len(args) != len(size) {
		p.Errorf(pos, "'%s' attribute requires exactly 3 arguments", name)
		return size
	}
	for i, e := range args {
		size[i] = p.positive(e, name)
	}
	return size
}

func (p *parser) positive(e *tree.Expr, attribute string) int {
	n, ok := p.Integer(e)
	if ok && (n <= 0 || n > sema.MaxObjectBytes) {
		p.Errorf(e.Pos, "'%s' attribute must be greater than 0 and at most %d", attribute, sema.MaxObjectBytes)
	}
	return int(n)
}
