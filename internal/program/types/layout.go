package types

import "math/bits"

var sizes = [Image3D + 1]uint8{
	Invalid: 1, Void: 1, Bool: 1, Char: 1, UChar: 1, Short: 2, UShort: 2, Int: 4, UInt: 4, Long: 8, ULong: 8,
	LongLong: 16, ULongLong: 16, Half: 2, Float: 4, Double: 8, Pointer: 8, Function: 1, Sampler: 4, Event: 8,
	Image1D: 8, Image1DArray: 8, Image1DBuffer: 8, Image2D: 8, Image2DArray: 8, Image2DDepth: 8,
	Image2DArrayDepth: 8, Image3D: 8,
}

// Size is the number of bytes in a scalar of kind k.
func (k Kind) Size() int { return int(sizes[k]) }

// Size is sizeof(t). Three lanes take the room of four.
func (t Type) Size() int {
	switch {
	case t.Kind == Array:
		return max(0, t.Len()) * t.parts.elem.Size()
	case t.Kind.IsRecord():
		return t.Tag().size
	case t.Lanes == 3:
		return 4 * t.Kind.Size()
	}
	return t.Count() * t.Kind.Size()
}

// Align is the alignment of t in bytes.
func (t Type) Align() int {
	switch {
	case t.alignment != 0:
		return 1 << (t.alignment - 1)
	case t.Kind == Array:
		return t.parts.elem.Align()
	case t.Kind.IsRecord():
		return max(1, t.Tag().align)
	}
	return t.Size()
}

// Aligned returns t with another alignment, which is a power of two.
func (t Type) Aligned(align int) Type {
	t.alignment = uint8(bits.Len(uint(align)))
	return t
}

// Depth is how many pointers, arrays and records are nested in t, not counting records pointed at.
func (t Type) Depth() int {
	depth, pointed := 0, false
	for ; t.Kind == Pointer || t.Kind == Array || t.Kind == Function; t = t.parts.elem {
		depth++
		pointed = pointed || t.Kind != Array
	}
	if t.Kind.IsRecord() && !pointed {
		depth += t.Tag().depth
	}
	return depth
}

// Define completes a struct or a union, and gives its fields their offsets. Align is what the type's
// attribute asks for, or 0.
func (t Type) Define(fields []Field, packed bool, align int) {
	tag := t.Tag()
	tag.Fields, tag.Complete, tag.align = fields, true, max(1, align)
	for i := range fields {
		f := &fields[i]
		fieldAlign := f.Type.Align()
		if packed || f.Packed {
			fieldAlign = 1
		}
		fieldAlign = max(fieldAlign, f.Align)
		if t.Kind == Struct {
			f.Offset = roundUp(tag.size, fieldAlign)
		}
		tag.size = max(tag.size, f.Offset+f.Type.Size())
		tag.align = max(tag.align, fieldAlign)
		tag.depth = max(tag.depth, f.Type.Depth()+1)
	}
	tag.size = roundUp(tag.size, tag.align)
}

func roundUp(n, align int) int { return (n + align - 1) &^ (align - 1) }

// Declare notes that name is field i, or is a member of that anonymous field. It reports whether the
// name is new.
func (tag *Tag) Declare(name string, i int) bool {
	if _, taken := tag.byName[name]; taken {
		return false
	}
	if tag.byName == nil {
		tag.byName = map[string]int{}
	}
	tag.byName[name] = i
	return true
}

// Index finds the field that has that name, or the anonymous one that holds it.
func (tag *Tag) Index(name string) (i int, ok bool) {
	i, ok = tag.byName[name]
	return i, ok
}
