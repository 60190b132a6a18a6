package compile

import (
	"slices"

	"github.com/clove-cl/clove/internal/floatmode"
	"github.com/clove-cl/clove/internal/ir"
)

// forWorkItems are the passes that serve only a kernel that is launched over a range.
var forWorkItems = []string{"specialize", "scalarize", "vectorize"}

// Optimize takes over k, a function that never asks about its work-item, and keeps its vectors as they are.
func (k *Kernel) Optimize() (m *ir.Module, err error) {
	defer floatmode.Reset().Restore()
	defer catch(&err)
	j := &job{kernel: k, module: k.Module, simple: make([]bool, len(k.Module.Funcs))}
	for _, p := range passes {
		if !slices.Contains(forWorkItems, p.name) {
			p.run(j)
		}
	}
	return j.module, nil
}
