package clc

import (
	"github.com/clove-cl/clove/internal/floatmode"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/opt"
	"github.com/clove-cl/clove/internal/opt/simplify"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/source"
)

// checkMissing reports the assembly and the undefined names that kernels use. Other drivers link after
// they optimise, so programs leave both in code that a constant switches off.
func (l *linker) checkMissing(kernels []*program.Kernel) {
	reported := map[source.Pos]bool{}
	for _, k := range kernels {
		if !l.visits[l.kernels[k]].incomplete {
			continue
		}
		for _, trap := range liveMissing(l.Lower(k)) {
			if u, pos := l.unitAt(trap.Pos); !reported[trap.Pos] {
				reported[trap.Pos] = true
				l.reportMissing(u.tree, pos, trap.Aux.(string))
			}
		}
	}
}

// liveMissing returns the marks of missing names that outlast inlining and unrolling.
func liveMissing(m *ir.Module) (traps []*ir.Value) {
	defer floatmode.Reset().Restore()
	if opt.Inline(m) == nil {
		for _, f := range m.Funcs {
			opt.MakeReducible(f)
			if opt.Unroll(f, nil) {
				simplify.Func(f, nil)
			}
		}
		// This drops the functions whose last calls have gone. A module too large for it keeps its traps.
		_ = opt.Inline(m)
	}
	for _, f := range m.Funcs {
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if v.Op == ir.Trap && ir.TrapCode(v.Imm) == ir.TrapMissing {
					traps = append(traps, v)
				}
			}
		}
	}
	return traps
}

func (l *linker) reportMissing(u *tree.Unit, pos source.Pos, name string) {
	if name == tree.Assembly {
		l.logs[u].Errorf(pos, "inline assembly is not supported")
	} else {
		l.logs[u].Errorf(pos, "undefined reference to '%s'", name)
	}
}
