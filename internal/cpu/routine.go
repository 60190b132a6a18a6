package cpu

import (
	"sync/atomic"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/interp"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
	"github.com/clove-cl/clove/internal/source"
)

// routine is the code of a variant.
type routine interface {
	// run runs on.slice.
	run(on *thread, block *launch.Block, scratch []byte, stop *atomic.Bool) error
	free()
}

type routines []routine

func (all *routines) free() {
	for _, r := range *all {
		r.free()
	}
}

type interpreted struct{ *interp.Program }

func (r interpreted) run(on *thread, block *launch.Block, scratch []byte, stop *atomic.Bool) error {
	return r.RunSlice(block, &on.slice, scratch, stop)
}

func (interpreted) free() {}

type compiled struct {
	code   *native.Code
	object *codegen.Object // without its text
}

func newCompiled(object *codegen.Object) (*compiled, error) {
	code, err := native.Load(object.Text)
	if err != nil {
		return nil, err
	}
	object.Text = nil
	code.Name("kernel " + object.Symbols[0].Name)
	if native.AnnouncesCode() {
		for _, s := range object.Symbols {
			_ = code.Announce(s.Name, s.Offset, s.Size) // a launch does not fail for want of a profile
		}
	}
	return &compiled{code, object}, nil
}

func (r *compiled) run(on *thread, block *launch.Block, scratch []byte, stop *atomic.Bool) error {
	stack, err := on.stackOf(r.object.StackBytes)
	if err != nil {
		return err
	}
	if stop != nil {
		stack.Watch(stop)
		defer stack.Watch(nil)
	}
	stack.Attribute(on.origin.stack)
	defer setLabels(on.labels.enter(on.origin.labels, r.object.Symbols[0].Name))
	if fault := stack.Call(r.code, address(block), address(&on.slice), launch.Address(scratch)); fault != nil {
		return r.locate(fault, stack)
	}
	return nil
}

// locate finds the source of the instruction that faulted or, in the built-in library, of the call.
func (r *compiled) locate(f *native.Fault, stack *native.Thread) *launch.Fault {
	fault := &launch.Fault{Kind: f.Kind, Address: f.Address}
	if offset := f.PC - r.code.Addr(); offset < uint64(r.object.CodeBytes) {
		fault.Pos = r.object.PosAt(int(offset))
		if code, ok := r.object.TrapAt(int(offset)); ok && f.Kind == launch.BadInstruction {
			fault.Kind = launch.TrapKind(code)
		}
		if fault.Pos == source.NoPos && offset >= uint64(r.object.Symbols[0].Size) {
			if site := stack.CallSite(r.code.Addr(), uint64(r.object.CodeBytes)); site != 0 {
				fault.Pos = r.object.PosAt(int(site-r.code.Addr()) - 1)
			}
		}
	}
	return fault
}

func (r *compiled) free() { r.code.Free() }
