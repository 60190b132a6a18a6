package shape

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/opt/simplify"
)

// Body is code for one work-item that takes all that it knows as parameters. Those of the kernel
// come first.
type Body struct {
	*ir.Func
	Inputs []Input // one for each parameter; a function that is called has none
	flow   *Flow   // nil after a change
}

// Input is where a parameter comes from, and what is known of it.
type Input struct {
	From   ir.Var // of the entry point
	Dim    int    // 1 to 3 for the position in a dimension; otherwise it is the same for a whole group
	Output bool   // it is no value but the address of From, to be stored to
	Small  bool   // it points into an object of at most launch.MaxSmall bytes
	Lo, Hi int64  // both zero if nothing is known
	Zeros  uint8  // low bits that are zero
}

// Blank returns a body with b's parameters and no code.
func (b *Body) Blank(name string) *Body {
	f := ir.NewFunc(name)
	for i, p := range b.Params {
		f.AddParam(p.Name, p.Value.Type)
		f.Params[i].Space, f.Params[i].NoAlias = p.Space, p.NoAlias
	}
	return &Body{Func: f, Inputs: slices.Clone(b.Inputs)}
}

// Flow orders the blocks, if that has not been done since the last change.
func (b *Body) Flow() *Flow {
	if b.flow == nil {
		b.flow = newFlow(b)
	}
	return b.flow
}

// Changed drops what was known of the flow.
func (b *Body) Changed() { b.flow = nil }

// Simplify tidies up after a change.
func (b *Body) Simplify() {
	simplify.Func(b.Func, b.bounds)
	b.Changed()
}

// Input returns the one parameter for in.
func (b *Body) Input(in Input) *ir.Value {
	if i := slices.Index(b.Inputs, in); i >= 0 {
		return b.Params[i].Value
	}
	return b.AddInput(in)
}

// AddInput is Input for one that is known to be new.
func (b *Body) AddInput(in Input) *ir.Value {
	b.Inputs = append(b.Inputs, in)
	if in.Output {
		return b.AddParam("", ir.Ptr)
	}
	return b.AddParam("", in.From.Type)
}

// InputOf describes v if it is a parameter, and otherwise is zero.
func (b *Body) InputOf(v *ir.Value) Input {
	if v.Op != ir.Param || int(v.Imm) >= len(b.Inputs) {
		return Input{}
	}
	return b.Inputs[v.Imm]
}

// SetsOutput reports whether v assigns a variable of the entry point.
func (b *Body) SetsOutput(v *ir.Value) bool { return v.Op == ir.Store && b.InputOf(v.Args[0]).Output }

func (b *Body) bounds(v *ir.Value) (lo, hi int64, ok bool) {
	in := b.InputOf(v)
	return in.Lo, in.Hi, in.Lo != 0 || in.Hi != 0
}
