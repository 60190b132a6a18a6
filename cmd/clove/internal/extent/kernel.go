package extent

import (
	"strings"

	"github.com/clove-cl/clove/internal/compile"
	"github.com/clove-cl/clove/internal/ir"
)

// kernel is a kernel with its calls inlined.
type kernel struct {
	Launch
	dom       *ir.DomTree
	accesses  []access
	dims      int  // in which it asks for its place
	groupDims int  // the same within its group
	oneGroup  bool // it cannot tell one work-group from another
}

// access is an address, or an image and coordinates in it.
type access struct {
	pointer, coordinates *ir.Value
	block                *ir.Block
}

func isImageAccess(f *ir.Func) bool {
	return strings.HasPrefix(f.Name, "read_image") || strings.HasPrefix(f.Name, "write_image")
}

func newKernel(m *ir.Module, l Launch) (*kernel, error) {
	for _, f := range m.Funcs[1:] {
		if f.Inlining = ir.InlineAlways; isImageAccess(f) {
			f.Inlining = ir.InlineNever // so that the coordinates stay in sight
		}
	}
	prepared, err := compile.Prepare(m)
	if err != nil {
		return nil, err
	}
	entry := prepared.Module.Funcs[0]
	k := &kernel{Launch: l, dom: entry.Dominators(), oneGroup: true}
	for _, b := range entry.Blocks {
		for _, v := range b.Values {
			k.note(v)
		}
	}
	if !k.oneGroup { // sub-group and collective functions ask in all three dimensions
		k.groupDims = min(k.groupDims, len(l.Group))
	}
	k.dims = max(k.dims, k.groupDims)
	return k, nil
}

func (k *kernel) note(v *ir.Value) {
	switch {
	case v.Op == ir.GlobalID || v.Op == ir.GroupID:
		k.dims, k.oneGroup = max(k.dims, int(v.Imm)+1), false
	case v.Op == ir.LocalID:
		k.groupDims = max(k.groupDims, int(v.Imm)+1)
	case v.Op == ir.MemCopy:
		k.accesses = append(k.accesses, access{v.Args[0], nil, v.Block}, access{v.Args[1], nil, v.Block})
	case v.Op.IsAccess():
		k.accesses = append(k.accesses, access{v.Args[0], nil, v.Block})
	case v.Op == ir.Call && isImageAccess(v.Aux.(*ir.Func)) && len(v.Args) > 1:
		coordinates := v.Args[1]
		if strings.HasPrefix(v.Aux.(*ir.Func).Name, "read") {
			coordinates = v.Args[len(v.Args)-1] // after the sampler, if there is one
		}
		k.accesses = append(k.accesses, access{v.Args[0], coordinates, v.Block})
	}
}
