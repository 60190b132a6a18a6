package irtext

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// body reads the lines of one function.
type body struct {
	*parser
	f      *ir.Func
	block  *ir.Block
	values map[string]*ir.Value
	blocks map[string]*ir.Block
	vars   int
}

func (p *body) declare(l *line) {
	label, isLabel := strings.CutSuffix(l.peek(), ":")
	b := p.block
	switch {
	case isLabel:
		l.next()
		if p.block = p.f.Entry(); b != nil {
			p.block = p.f.NewBlock()
		}
		define(l, p.blocks, label, p.block)
		p.block.Cold, p.block.Unroll = l.accept("cold"), l.field("unroll", 0)
		l.expect("")
	case b == nil:
		l.fail("a label must come first")
	case slices.Contains([]string{"open", "jump", "branch", "return"}, l.peek()):
		p.edges = append(p.edges, func() { p.exit(l, b) })
	default:
		p.value(l)
	}
}

func (p *body) exit(l *line, b *ir.Block) {
	switch l.next() {
	case "jump":
		b.JumpTo(lookup(l, p.blocks, l.next()))
	case "branch":
		b.BranchTo(p.operand(l, ir.I1), lookup(l, p.blocks, l.next()), lookup(l, p.blocks, l.next()))
	case "return":
		b.Exit = ir.Return
		for _, t := range p.f.Results {
			b.Args = append(b.Args, p.operand(l, t))
		}
	}
	l.expect("")
}

func (p *body) value(l *line) {
	v := p.block.Append(p.f.NewValue(ir.Invalid, ir.Void))
	if l.peek()[0] == '%' {
		define(l, p.values, l.next(), v)
		l.expect("=")
	}
	name := l.next()
	if v.Op, _ = named(name, ir.NumOps); v.Op == ir.Invalid {
		l.fail("%q is not an operation", name)
	}
	flags := map[string]ir.Flags{
		"nsw": ir.NoSignedWrap, "nuw": ir.NoUnsignedWrap, "volatile": ir.Volatile, "streaming": ir.Streaming, "texels": ir.Texels,
		"indivisible": ir.Indivisible,
	}
	for flags[l.peek()] != 0 {
		v.Flags |= flags[l.next()]
	}
	v.Space, v.Type = l.space(), l.optionalType()
	p.uses = append(p.uses, func() {
		if v.Op == ir.Phi {
			p.phiOperands(l, v)
		} else {
			p.operands(l, v)
		}
		p.attributes(l, v)
	})
}

func (p *body) phiOperands(l *line, v *ir.Value) {
	v.Args = make([]*ir.Value, len(v.Block.Preds))
	for range v.Args {
		name := l.next()
		i := v.Block.PredIndex(lookup(l, p.blocks, name))
		if i < 0 || v.Args[i] != nil {
			l.fail("%s is repeated or is no predecessor", name)
		}
		v.Args[i] = p.operand(l, v.Type)
	}
}

func (p *body) operands(l *line, v *ir.Value) {
	if v.Op == ir.Call {
		v.Aux = lookup(l, p.funcs, l.symbol())
	}
	for !slices.Contains([]string{"", "from", "lanes", "align", "at"}, l.peek()) && l.peek()[0] != '#' {
		implied := v.Type
		switch {
		case v.Op == ir.PtrAdd && len(v.Args) == 1:
			implied = v.Type.Of(ir.I64)
		case v.Op.IsCompare() && len(v.Args) == 1:
			implied = v.Args[0].Type
		}
		v.Args = append(v.Args, p.operand(l, implied))
	}
}

func (p *body) attributes(l *line, v *ir.Value) {
	if imm, ok := strings.CutPrefix(l.peek(), "#"); ok {
		l.next()
		if op, ok := named(imm, ir.AtomicXchg+1); ok {
			v.Imm = uint64(op)
		} else {
			v.Imm = uint64(l.integer(imm))
		}
	}
	for ; (v.Op == ir.GetVar || v.Op == ir.SetVar) && p.vars <= int(v.Imm); p.vars++ {
		p.f.NewVar(v.Type)
	}
	if l.accept("from") {
		v.Aux = l.space()
	}
	if l.accept("lanes") {
		var lanes []int
		for _, word := range list(l.next()) {
			lanes = append(lanes, l.integer(word))
		}
		v.Aux = lanes
	}
	if v.Op.IsAccess() {
		v.Align = uint16(v.AccessType().Elem().Size())
	} else if v.Op == ir.Alloca {
		v.Align = 16
	}
	v.Align, v.Pos = uint16(l.field("align", int(v.Align))), source.Pos(l.field("at", 0))
	l.expect("")
}

func list(word string) []string {
	return strings.FieldsFunc(word, func(c rune) bool { return strings.ContainsRune("<, >", c) })
}

func (p *body) operand(l *line, implied ir.Type) *ir.Value {
	if strings.HasPrefix(l.peek(), "@") {
		return p.f.Addr(lookup(l, p.parser.vars, l.symbol()))
	}
	word := l.next()
	if word[0] == '%' {
		return lookup(l, p.values, word)
	}
	text, suffix, typed := strings.Cut(word, ":")
	t := cmp.Or(typeNamed(suffix), implied)
	switch {
	case t == ir.Void || typed && typeNamed(suffix) == ir.Void:
		l.fail("%s needs a type", word)
	case text == "undef":
		return p.f.Undef(t)
	case !strings.HasPrefix(text, "<"):
		return p.f.Const(t, l.bits(text, t))
	}
	var lanes []uint64
	for _, lane := range list(text) {
		lanes = append(lanes, l.bits(lane, t))
	}
	if len(lanes) != t.Lanes() {
		l.fail("%s does not have the lanes of %v", text, t)
	}
	return p.f.ConstVec(t, lanes)
}

func (l *line) bits(text string, t ir.Type) uint64 {
	if (t.Elem() == ir.F32 || t.Elem() == ir.F64) && !strings.HasPrefix(text, "0x") {
		x, err := strconv.ParseFloat(text, t.Bits())
		if err != nil {
			l.fail("%q is not a number", text)
		}
		if t.Elem() == ir.F32 {
			return uint64(math.Float32bits(float32(x)))
		}
		return math.Float64bits(x)
	}
	digits, negative := strings.CutPrefix(text, "-")
	n, err := strconv.ParseUint(digits, 0, 64)
	if err != nil {
		l.fail("%q is not a number", text)
	}
	if negative {
		return -n
	}
	return n
}
