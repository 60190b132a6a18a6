package shape

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

// Context is what the analyses of one kernel share.
type Context struct {
	Spec    *launch.Spec
	callees map[*ir.Func]*Callee
}

// NewContext is for the launches that spec describes.
func NewContext(spec *launch.Spec) *Context { return &Context{spec, map[*ir.Func]*Callee{}} }

// Callee is a function that was not inlined.
type Callee struct {
	*Flow
	personal bool // each work-item must run it, even if all have the same arguments
}

// Callee describes the function that call calls.
func (c *Context) Callee(call *ir.Value) *Callee {
	f := call.Aux.(*ir.Func)
	if c.callees[f] == nil {
		mergeReturns(f)
		flow := (&Body{Func: f}).Flow()
		c.callees[f] = &Callee{flow, f.Has(c.isPersonal)}
	}
	return c.callees[f]
}

// Adopt makes known a callee that has inputs.
func (c *Context) Adopt(b *Body) { c.callees[b.Func] = &Callee{b.Flow(), true} }

// Forget is for a callee that has changed.
func (c *Context) Forget(f *ir.Func) { delete(c.callees, f) }

func (c *Context) isPersonal(v *ir.Value) bool {
	if v.Op == ir.Call {
		return c.Callee(v).personal
	}
	return v.Op == ir.Atomic || v.Op == ir.CmpXchg || v.Flags&ir.Volatile != 0
}

// mergeReturns leaves one return, so that results are blended as any phi is.
func mergeReturns(f *ir.Func) {
	returns := slices.DeleteFunc(slices.Clone(f.Blocks), func(b *ir.Block) bool { return b.Exit != ir.Return })
	if len(returns) < 2 || len(f.Results) == 0 {
		return
	}
	last, results := f.NewBlock(), make([]*ir.Value, len(f.Results))
	for i, t := range f.Results {
		results[i] = last.AddPhi(t)
	}
	for _, b := range returns {
		for i, phi := range results {
			phi.Args = append(phi.Args, b.Args[i])
		}
		b.JumpTo(last)
	}
	last.ReturnWith(results...)
}
