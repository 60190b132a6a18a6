package ir

import "github.com/clove-cl/clove/internal/source"

// Builder appends values to a block. It folds nothing.
type Builder struct {
	*Func
	Block *Block
	At    source.Pos // given to each new value
}

// NewBuilder returns a builder at the end of b.
func NewBuilder(b *Block) *Builder { return &Builder{Func: b.Func, Block: b} }

// Emit appends any operation.
func (b *Builder) Emit(op Op, t Type, args ...*Value) *Value {
	v := b.NewValue(op, t, args...)
	v.Pos = b.At
	return b.Block.Append(v)
}

// EmitImm appends an operation that has an Imm.
func (b *Builder) EmitImm(op Op, t Type, imm uint64, args ...*Value) *Value {
	v := b.Emit(op, t, args...)
	v.Imm = imm
	return v
}

// EmitLike appends an operation like model, but with its own type and operands.
func (b *Builder) EmitLike(model *Value, t Type, args ...*Value) *Value {
	v := b.EmitImm(model.Op, t, model.Imm, args...)
	v.Flags, v.Space, v.Align, v.Aux = model.Flags, model.Space, model.Align, model.Aux
	if model.Pos != source.NoPos {
		v.Pos = model.Pos
	}
	return v
}

// Binary appends arithmetic or a comparison.
func (b *Builder) Binary(op Op, x, y *Value) *Value {
	if op.IsCompare() {
		return b.Emit(op, x.Type.Of(I1), x, y)
	}
	return b.Emit(op, x.Type, x, y)
}

// BinaryInt is Binary with a constant on the right.
func (b *Builder) BinaryInt(op Op, x *Value, n int64) *Value {
	return b.Binary(op, x, b.Int(x.Type, n))
}

// Not appends the complement of x.
func (b *Builder) Not(x *Value) *Value { return b.BinaryInt(Xor, x, -1) }

// Select appends a choice.
func (b *Builder) Select(cond, then, otherwise *Value) *Value {
	return b.Emit(Select, then.Type, cond, then, otherwise)
}

// Offset returns the address that many bytes past p.
func (b *Builder) Offset(p *Value, bytes int64) *Value {
	if bytes == 0 {
		return p
	}
	return b.Emit(PtrAdd, p.Type, p, b.Int(p.Type.Of(I64), bytes))
}

// Load appends a read that is aligned to one lane.
func (b *Builder) Load(t Type, space Space, p *Value) *Value {
	v := b.Emit(Load, t, p)
	v.Space, v.Align = space, uint16(t.Elem().Size())
	return v
}

// Store appends a write that is aligned to one lane.
func (b *Builder) Store(space Space, p, value *Value) *Value {
	v := b.Emit(Store, Void, p, value)
	v.Space, v.Align = space, uint16(value.Type.Elem().Size())
	return v
}

// As gives v's bits as type t.
func (b *Builder) As(t Type, v *Value) *Value {
	if v.Type == t {
		return v
	}
	return b.Emit(Bitcast, t, v)
}

// Resize extends an integer with its sign, or truncates it. As an I1 it says whether v is not zero.
func (b *Builder) Resize(t Type, v *Value) *Value {
	switch {
	case v.Type == t:
		return v
	case t.Elem() == I1:
		return b.BinaryInt(Ne, v, 0)
	case v.Type.Bits() > t.Bits():
		return b.Emit(Trunc, t, v)
	}
	return b.Emit(SExt, t, v)
}

// Update appends what an atomic operation would store in place of old.
func (b *Builder) Update(op AtomicOp, old, operand *Value) *Value {
	if op == AtomicXchg {
		return operand
	}
	t := op.On(old.Type)
	return b.As(old.Type, b.Binary(op.Combines(), b.As(t, old), b.As(t, operand)))
}

// If writes an if and its else, which may be nil, and goes on after them.
func (b *Builder) If(cond *Value, then, otherwise func()) {
	arms, after := [2]*Block{b.NewBlock(), b.NewBlock()}, b.NewBlock()
	cold := b.Block.Cold
	b.Block.BranchTo(cond, arms[0], arms[1])
	for i, arm := range [2]func(){then, otherwise} {
		b.Block, arms[i].Cold = arms[i], cold
		if arm != nil {
			arm()
		}
		b.Block.JumpTo(after)
	}
	b.Block, after.Cold = after, cold
}

// When writes an if with no else. A nil condition is always true.
func (b *Builder) When(cond *Value, then func()) {
	if cond == nil {
		then()
	} else {
		b.If(cond, then, nil)
	}
}

// Repeat writes a loop that goes round again while body gives true.
func (b *Builder) Repeat(body func() *Value) {
	header, after := b.NewBlock(), b.NewBlock()
	header.Cold, after.Cold = b.Block.Cold, b.Block.Cold
	b.Block.JumpTo(header)
	b.Block = header
	again := body()
	b.Block.BranchTo(again, header, after)
	b.Block = after
}

// Var is a variable that may be assigned many times, until BuildSSA turns it into phis.
type Var struct {
	Index int
	Type  Type
}

// NewVar declares a variable.
func (f *Func) NewVar(t Type) Var {
	f.numVars++
	return Var{f.numVars - 1, t}
}

// Get appends a read of x.
func (b *Builder) Get(x Var) *Value { return b.EmitImm(GetVar, x.Type, uint64(x.Index)) }

// Set appends an assignment to x.
func (b *Builder) Set(x Var, value *Value) { b.EmitImm(SetVar, Void, uint64(x.Index), value) }
