package sema

import (
	"slices"

	"github.com/clove-cl/clove/internal/clc/tree"
	"github.com/clove-cl/clove/internal/clc/types"
)

// layOut turns the Init of a Static into its Data and Relocs.
func (c *Checker) layOut(o *tree.Object) {
	if !c.reserveStatic(o) {
		return
	}
	end := 0
	for _, item := range o.Init {
		end = max(end, item.Offset+item.Size)
	}
	o.Data = make([]byte, end)
	c.write(o, 0, o.Init)
	o.Init = []tree.Item{}
}

func (c *Checker) write(o *tree.Object, base int, items []tree.Item) {
	for _, item := range items {
		at, e := base+item.Offset, item.Value
		bytes := o.Data[at:][:item.Size]
		if n := len(o.Relocs); n > 0 && o.Relocs[n-1].Offset+8 > at {
			o.Relocs = slices.DeleteFunc(o.Relocs, func(r tree.Reloc) bool { return r.Offset+8 > at && r.Offset < at+item.Size })
		}
		switch {
		case e == nil:
			clear(bytes)
		case isBad(e):
		case e.Op == tree.Const:
			size := e.Type.Kind.Size()
			for i := range size * e.Type.Count() {
				bytes[i] = byte(e.Lane(i/size) >> (8 * (i % size)))
			}
		case e.Op == tree.Load && e.Args[0].Op == tree.Temp:
			c.write(o, at, e.Args[0].Object.Init)
		case !copyStatic(o, at, item.Size, e) && !relocate(o, at, e):
			c.Errorf(e.Pos, "initializer element is not a compile-time constant")
		}
	}
}

// copyStatic writes a value that is read from a constant or a compound literal.
func copyStatic(o *tree.Object, at, size int, e *tree.Expr) bool {
	if e.Op != tree.Load {
		return false
	}
	from, offset := staticAddress(e.Args[0])
	if from == nil || from == o || from.Data == nil || offset < 0 || offset > int64(from.Type.Size()-size) ||
		from.Type.Space != types.Constant && from.Type.Quals&types.Const == 0 && from.Name != literalName {
		return false
	}
	start := int(offset)
	copy(o.Data[at:][:size], from.Data[min(start, len(from.Data)):])
	for _, r := range from.Relocs {
		if start <= r.Offset && r.Offset+8 <= start+size {
			r.Offset += at - start
			addReloc(o, r)
		}
	}
	return true
}

func relocate(o *tree.Object, at int, e *tree.Expr) bool {
	target, addend := staticAddress(e)
	if target == nil || target.Type.Space == types.Local {
		return false
	}
	addReloc(o, tree.Reloc{Offset: at, Target: target, Addend: addend})
	return true
}

// addReloc keeps the highest offset last, so that write sees at once whether it overrides any.
func addReloc(o *tree.Object, r tree.Reloc) {
	o.Relocs = append(o.Relocs, r)
	if n := len(o.Relocs); n > 1 && o.Relocs[n-2].Offset > r.Offset {
		o.Relocs[n-2], o.Relocs[n-1] = r, o.Relocs[n-2]
	}
}
