package analysis

import "github.com/clove-cl/clove/internal/ir"

// Access is what may be done through a pointer.
type Access uint8

// The accesses, which combine.
const (
	Read Access = 1 << iota
	Write
	escape // it is stored, or made an integer, so it may come back as a pointer of unknown origin
)

// Effects is what a kernel may do to global and constant memory.
type Effects struct {
	// Params has an entry for each parameter. That of an image tells of its descriptor, not its pixels.
	Params []Access
	// Indirect is what is done through pointers that come from memory or from integers.
	Indirect Access

	kernel *ir.Func
}

// tracer follows each accessed address back to where it came from.
type tracer struct {
	Effects
	calls map[*ir.Func][]*ir.Value
	owner map[*ir.Value]*ir.Func // of each parameter
	known map[*ir.Value]Access
}

// Summarize returns the effects of m's kernel. M must not change afterwards.
func Summarize(m *ir.Module) *Effects {
	t := tracer{calls: map[*ir.Func][]*ir.Value{}, owner: map[*ir.Value]*ir.Func{}, known: map[*ir.Value]Access{}}
	t.kernel = m.Funcs[0]
	for _, f := range m.Funcs {
		for _, p := range f.Params {
			t.owner[p.Value] = f
		}
	}
	eachValue(m, func(v *ir.Value) {
		if v.Op == ir.Call {
			t.calls[v.Aux.(*ir.Func)] = append(t.calls[v.Aux.(*ir.Func)], v)
		}
	})
	eachValue(m, t.visit)
	effects := t.Effects
	for _, p := range t.kernel.Params {
		access := t.known[p.Value]
		if access&escape != 0 {
			access |= t.Indirect
		}
		effects.Params = append(effects.Params, access&^escape)
	}
	return &effects
}

func eachValue(m *ir.Module, visit func(*ir.Value)) {
	for _, f := range m.Funcs {
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				visit(v)
			}
		}
	}
}

func (t *tracer) visit(v *ir.Value) {
	others := v.Args
	switch v.Op {
	case ir.Load:
		t.access(v.Args[0], v.Space, Read)
		return
	case ir.MemCopy:
		t.access(v.Args[0], v.Space, Write)
		t.access(v.Args[1], v.Aux.(ir.Space), Read)
		return
	case ir.Store, ir.MemZero:
		t.access(v.Args[0], v.Space, Write)
		others = v.Args[1:]
	case ir.Atomic, ir.CmpXchg:
		t.access(v.Args[0], v.Space, Read|Write)
		others = v.Args[1:]
	case ir.PtrAdd, ir.ToGeneric, ir.Phi, ir.Select, ir.Copy, ir.Call: // trace follows these
		return
	}
	if v.Op == ir.InSpace || v.Op.IsCompare() {
		return
	}
	for _, arg := range others {
		if arg.Type.Elem() == ir.Ptr {
			t.trace(arg, escape)
		}
	}
}

func (t *tracer) access(address *ir.Value, space ir.Space, access Access) {
	if space != ir.Private && space != ir.Local {
		t.trace(address, access)
	}
}

// trace notes an access through p, and so through all that p may have been computed from.
func (t *tracer) trace(p *ir.Value, access Access) {
	for work := []*ir.Value{p}; len(work) > 0; {
		p, work = work[len(work)-1], work[:len(work)-1]
		if access&^t.known[p] == 0 {
			continue
		}
		t.known[p] |= access
		switch p.Op {
		case ir.PtrAdd, ir.ToGeneric, ir.Copy:
			work = append(work, p.Args[0])
		case ir.Phi:
			work = append(work, p.Args...)
		case ir.Select:
			work = append(work, p.Args[1:]...)
		case ir.Param:
			for _, call := range t.calls[t.owner[p]] {
				work = append(work, call.Args[p.Imm])
			}
		case ir.Result:
			for _, b := range p.Args[0].Aux.(*ir.Func).Blocks {
				if b.Exit == ir.Return {
					work = append(work, b.Args[p.Imm])
				}
			}
		case ir.Alloca, ir.Addr, ir.PrintBuffer, ir.Undef:
		default:
			t.Indirect |= access &^ escape
		}
	}
}
