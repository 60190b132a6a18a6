package cpu

import (
	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/interp"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

type prepared = *ir.Module

func subGroupWidth(*codegen.Target) int { return 16 }

// load lowers the kernel and gives its variables their place.
func (k *Kernel) load(lower func() (*ir.Module, error)) error {
	m, err := lower()
	if err != nil {
		return err
	}
	k.source, k.params = m, m.Funcs[0].Params
	k.fickle.args = make([]bool, len(k.params))
	for _, p := range k.params {
		k.info.NeedsGroups = k.info.NeedsGroups || p.Space == ir.Local
	}
	for _, v := range m.Variables {
		k.large = k.large || v.Size > launch.MaxSmall
		if v.Space == ir.Local {
			k.info.NeedsGroups, k.info.LocalBytes = true, k.info.LocalBytes+v.Size
		}
	}
	for _, f := range m.Funcs {
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				k.info.NeedsGroups = k.info.NeedsGroups || v.Op.Convergent()
				k.info.SeesGroups = k.info.SeesGroups || v.Op.IsQuery()
				k.info.Prints = k.info.Prints || v.Op == ir.PrintBuffer
			}
		}
	}
	return k.program.place(m.Variables)
}

// build gives v its plan and its routine.
func (k *Kernel) build(v *variant) error {
	p := interp.Load(k.source, subGroupWidth(nil), k.program.addressOf)
	v.routine, v.plan = interpreted{p}, launch.Plan{Grain: [3]uint64{16, 1, 1}, ScratchBytes: p.ScratchBytes()}
	return nil
}
