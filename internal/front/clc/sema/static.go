package sema

import (
	"cmp"
	"maps"
	"slices"

	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/program/types"
)

// An image is the initial contents of an object, while they are being written.
type image struct {
	*Checker
	data   []byte
	relocs map[int]tree.Reloc // by offset
}

// layOut sets the Data and the Relocs of an object from its Init.
func (c *Checker) layOut(o *tree.Object) {
	end, written := 0, 0
	for _, item := range o.Init {
		end, written = max(end, item.Offset+item.Size), written+item.Size
	}
	if !c.reserveStatic(max(end, written), o.Pos) {
		return
	}
	m := image{Checker: c, data: make([]byte, end)}
	m.write(0, o.Init)
	o.Data = m.data
	if len(m.relocs) > 0 {
		o.Relocs = slices.SortedFunc(maps.Values(m.relocs), func(a, b tree.Reloc) int { return cmp.Compare(a.Offset, b.Offset) })
	}
}

func (m *image) write(base int, items []tree.Item) {
	for _, item := range items {
		at, e := base+item.Offset, item.Value
		bytes := m.data[at:][:item.Size]
		clear(bytes)
		m.dropRelocs(at-7, at+item.Size)
		switch {
		case e == nil || isBad(e):
		case e.Op == tree.Const:
			form := e.Type.Form()
			size := form.Kind.Size()
			for i := range size * form.Count() {
				bytes[i] = byte(e.Lane(i/size) >> (8 * (i % size)))
			}
		case e.Op == tree.Load && e.Args[0].Op == tree.Temp:
			m.write(at, e.Args[0].Object.Init)
		case !m.copyStatic(at, item.Size, e) && !m.relocate(at, e):
			m.Errorf(e.Pos, "initializer element is not a compile-time constant")
		}
	}
}

func (m *image) dropRelocs(from, to int) {
	if len(m.relocs) < to-from {
		maps.DeleteFunc(m.relocs, func(at int, _ tree.Reloc) bool { return from <= at && at < to })
		return
	}
	for at := from; at < to; at++ {
		delete(m.relocs, at)
	}
}

func (m *image) addReloc(r tree.Reloc) {
	if m.relocs == nil {
		m.relocs = map[int]tree.Reloc{}
	}
	m.relocs[r.Offset] = r
}

// copyStatic writes a value that is read from a constant or a compound literal.
func (m *image) copyStatic(at, size int, e *tree.Expr) bool {
	if e.Op != tree.Load {
		return false
	}
	from, offset := staticAddress(e.Args[0])
	if from == nil || from.Data == nil || offset < 0 || offset > int64(from.Type.Size()-size) {
		return false
	}
	if mayChange := from.Type.Space != types.Constant && from.Type.Quals&types.Const == 0; mayChange && from.Name != literalName {
		return false
	}
	start := int(offset)
	copy(m.data[at:][:size], from.Data[min(start, len(from.Data)):])
	first, _ := slices.BinarySearchFunc(from.Relocs, start, func(r tree.Reloc, at int) int { return cmp.Compare(r.Offset, at) })
	for _, r := range from.Relocs[first:] {
		if r.Offset += at - start; r.Offset+8 > at+size {
			break
		}
		m.addReloc(r)
	}
	return true
}

func (m *image) relocate(at int, e *tree.Expr) bool {
	target, addend := staticAddress(e)
	if target == nil || target.Type.Space == types.Local {
		return false
	}
	m.addReloc(tree.Reloc{Offset: at, Target: target, Addend: addend})
	return true
}
