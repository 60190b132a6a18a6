package ir

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// The text form, which package irtext reads back:
//
//	var @table constant size 16 align 4 data 01000000 reloc 8 @other 0
//
//	func @scale(%p ptr global noalias, %n i32) {
//	b0:
//	  %2 = globalid i64 #0
//	  %3 = shl nsw i64 %2, 2
//	  %4 = ptradd ptr %p, %3
//	  %5 = lts i1 %n, 0:i32
//	  branch %5, b1, b2
//	b1: cold
//	  store global %4, <1,2>:f32x2 align 1
//	  jump b2
//	b2:
//	  %7 = phi i32 b0 %n, b1 undef
//	  return
//	}
//
// A constant names its type unless that is the type of the operation that uses it. Imm follows a
// "#". An access names its alignment unless it is that of one lane.

func (m *Module) String() string {
	var p printer
	for _, g := range m.Variables {
		p.variable(g)
	}
	for _, f := range m.Funcs {
		if p.Len() > 0 {
			p.WriteByte('\n')
		}
		p.function(f)
	}
	return p.String()
}

func (f *Func) String() string {
	var p printer
	p.function(f)
	return p.String()
}

func (b *Block) String() string { return "b" + strconv.Itoa(int(b.ID)) }

// String is v's line in the text form, or a leaf as an operand.
func (v *Value) String() string {
	var p printer
	if v.Op.IsLeaf() {
		return p.operand(v, Void)
	}
	if v.Block != nil {
		p.nameParams(v.Block.Func)
	}
	p.value(v)
	return p.String()
}

func (op AtomicOp) String() string {
	names := [...]string{"add", "and", "or", "xor", "mins", "minu", "maxs", "maxu", "fadd", "xchg"}
	if int(op) >= len(names) {
		return strconv.Itoa(int(op))
	}
	return names[op]
}

// HasSpace reports whether values of op carry a Space.
func (op Op) HasSpace() bool { return op.IsAccess() || op == ToGeneric || op == InSpace }

// IsAccess reports whether op reads or writes the memory at its first operand.
func (op Op) IsAccess() bool { return Load <= op && op <= CmpXchg || Gather <= op && op <= StorePieces }

// AccessType is the type that an access moves, or Void for MemCopy and MemZero.
func (v *Value) AccessType() Type {
	switch {
	case v.Op == Store && len(v.Args) > 1:
		return v.Args[1].Type
	case v.Op == Scatter && len(v.Args) > 2:
		return v.Args[2].Type
	case v.Op == StorePieces && len(v.Args) > 0:
		return v.Args[len(v.Args)-1].Type
	}
	return v.Type
}

// Pieces are the pointers of a LoadPieces or a StorePieces.
func (v *Value) Pieces() []*Value {
	if v.Op == StorePieces {
		return v.Args[:len(v.Args)-1]
	}
	return v.Args
}

type printer struct {
	strings.Builder
	params map[*Value]string
}

func (p *printer) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

func (p *printer) wordIf(cond bool, word string) {
	if cond {
		p.printf(" %s", word)
	}
}

// symbol quotes a name that is not one plain word.
func symbol(name string) string {
	if !isWord(name) {
		name = strconv.Quote(name)
	}
	return "@" + name
}

func isWord(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(c rune) bool {
		letter, digit := 'a' <= c|0x20 && c|0x20 <= 'z', '0' <= c && c <= '9'
		return !letter && !digit && c != '_' && c != '.'
	})
}

func (p *printer) variable(g *Variable) {
	p.printf("var %s %s size %d align %d", symbol(g.Name), g.Space, g.Size, g.Align)
	p.wordIf(len(g.Data) > 0, fmt.Sprintf("data %x", g.Data))
	for _, r := range g.Relocs {
		p.printf(" reloc %d %s %d", r.Offset, symbol(r.Target.Name), r.Addend)
	}
	p.WriteByte('\n')
}

func (p *printer) nameParams(f *Func) {
	p.params = map[*Value]string{}
	taken := map[string]bool{}
	for _, param := range f.Params {
		if name := param.Name; isWord(name) && name[0] > '9' && !taken[name] {
			taken[name], p.params[param.Value] = true, name
		}
	}
}

func (p *printer) function(f *Func) {
	p.nameParams(f)
	p.printf("func %s(", symbol(f.Name))
	for i, param := range f.Params {
		if i > 0 {
			p.WriteString(", ")
		}
		p.printf("%s %s", p.operand(param.Value, Void), param.Value.Type)
		p.wordIf(param.Space != Private, param.Space.String())
		p.wordIf(param.NoAlias, "noalias")
		p.wordIf(len(param.Data) > 0, fmt.Sprintf("data %x", param.Data))
	}
	p.WriteByte(')')
	for _, t := range f.Results {
		p.printf(" %s", t)
	}
	p.wordIf(f.Inlining == InlineAlways, "inline")
	p.wordIf(f.Inlining == InlineNever, "noinline")
	p.wordIf(f.Pure, "pure")
	p.WriteString(" {\n")
	for _, b := range f.Blocks {
		p.block(b)
	}
	p.WriteString("}\n")
}

func (p *printer) block(b *Block) {
	p.printf("%s:", b)
	p.wordIf(b.Cold, "cold")
	p.wordIf(b.Unroll != 0, "unroll "+strconv.Itoa(b.Unroll))
	for _, v := range b.Values {
		p.WriteString("\n  ")
		p.value(v)
	}
	var operands []string
	for _, a := range b.Args {
		operands = append(operands, p.operand(a, Void))
	}
	for _, s := range b.Succs {
		operands = append(operands, s.String())
	}
	p.printf("\n  %s", [...]string{"open", "jump", "branch", "return"}[b.Exit])
	p.wordIf(operands != nil, strings.Join(operands, ", "))
	p.WriteByte('\n')
}

func (p *printer) value(v *Value) {
	if v.Type != Void || v.Op == Call {
		p.printf("%%%d = ", v.ID)
	}
	p.WriteString(v.Op.String())
	p.wordIf(v.Flags&NoSignedWrap != 0, "nsw")
	p.wordIf(v.Flags&NoUnsignedWrap != 0, "nuw")
	p.wordIf(v.Flags&Volatile != 0, "volatile")
	p.wordIf(v.Flags&Streaming != 0, "streaming")
	p.wordIf(v.Flags&Texels != 0, "texels")
	p.wordIf(v.Flags&Indivisible != 0, "indivisible")
	p.wordIf(v.Op.HasSpace(), v.Space.String())
	p.wordIf(v.Type != Void, v.Type.String())
	if callee, ok := v.Aux.(*Func); ok {
		p.printf(" %s", symbol(callee.Name))
	}
	for i, a := range v.Args {
		if i > 0 {
			p.WriteByte(',')
		}
		if v.Op == Phi && v.Block != nil && i < len(v.Block.Preds) {
			p.printf(" %s", v.Block.Preds[i])
		}
		p.printf(" %s", p.operand(a, v.Type))
	}
	p.attributes(v)
}

func (p *printer) attributes(v *Value) {
	hasIndex := v.Op == Extract || v.Op == Result || v.Op == GetVar || v.Op == SetVar
	hasDimension := GlobalID <= v.Op && v.Op <= GlobalOffset
	switch {
	case v.Op == Atomic:
		p.printf(" #%s", AtomicOp(v.Imm))
	case v.Imm != 0 || hasIndex || hasDimension:
		p.printf(" #%d", v.Imm)
	}
	switch aux := v.Aux.(type) {
	case Space:
		p.printf(" from %s", aux)
	case []int:
		p.printf(" lanes <%s>", strings.Join(strings.Fields(strings.Trim(fmt.Sprint(aux), "[]")), ","))
	}
	if v.Op == Alloca || v.Op.IsAccess() && int(v.Align) != v.AccessType().Elem().Size() {
		p.printf(" align %d", v.Align)
	}
}

// operand writes a use of v where a constant of type implied need not name its type.
func (p *printer) operand(v *Value, implied Type) string {
	if v == nil {
		return "nil"
	}
	var text string
	switch v.Op {
	case Addr:
		return symbol(v.Aux.(*Variable).Name)
	case Undef:
		text = "undef"
	case Const:
		text = number(v.Type, v.Imm)
	case ConstVec:
		var lanes []string
		for _, bits := range v.Aux.([]uint64) {
			lanes = append(lanes, number(v.Type, bits))
		}
		text = "<" + strings.Join(lanes, ",") + ">"
	default:
		if name, ok := p.params[v]; ok {
			return "%" + name
		}
		return "%" + strconv.Itoa(int(v.ID))
	}
	if v.Type != implied {
		text += ":" + v.Type.String()
	}
	return text
}

// number writes one lane. Hexadecimal always stands for the bits.
func number(t Type, bits uint64) string {
	x := math.NaN()
	switch t.Elem() {
	case I1:
		return strconv.FormatUint(bits, 10)
	case F16:
	case F32:
		x = float64(math.Float32frombits(uint32(bits)))
	case F64:
		x = math.Float64frombits(bits)
	default:
		if n := t.Signed(bits); -1e7 < n && n < 1e7 {
			return strconv.FormatInt(n, 10)
		}
	}
	if math.IsNaN(x) {
		return "0x" + strconv.FormatUint(bits, 16)
	}
	return strconv.FormatFloat(x, 'g', -1, t.Bits())
}
