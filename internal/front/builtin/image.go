package builtin

import (
	"unsafe"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
)

// imageField reads a field of the launch.Image at m, or asks whether its format has an encoding.
// The lanes of a vector are loaded one by one, so that each folds or goes unused on its own.
func imageField(b *ir.Builder, name string, t ir.Type, m *ir.Value) *ir.Value {
	if encoding, ok := encodingNamed(name); ok {
		return b.BinaryInt(ir.Eq, imageField(b, "encoding", ir.I8, m), int64(encoding))
	}
	offset, stored := fieldNamed(name)
	lanes := make([]*ir.Value, t.Lanes())
	for i := range lanes {
		lanes[i] = b.Load(stored, ir.Constant, b.Offset(m, int64(offset)+int64(i*stored.Size())))
		if stored == ir.Ptr {
			lanes[i].Flags = ir.Texels
		} else if stored != t.Elem() {
			lanes[i] = b.Emit(ir.ZExt, t.Elem(), lanes[i])
		}
	}
	if !t.IsVector() {
		return lanes[0]
	}
	return b.Emit(ir.Build, t, lanes...)
}

func encodingNamed(name string) (e launch.Encoding, ok bool) {
	e, ok = map[string]launch.Encoding{"snorm": launch.Snorm, "half": launch.Half, "float": launch.Float, "srgb": launch.SRGB}[name]
	return e, ok
}

func fieldNamed(name string) (uintptr, ir.Type) {
	for _, f := range imageFields {
		if f.name == name {
			return f.offset, f.elem
		}
	}
	panic("builtin: an image has no " + name)
}

const formatOffset = unsafe.Offsetof(launch.Image{}.Format)

var imageFields = [...]struct {
	name   string
	offset uintptr
	elem   ir.Type
}{
	{"order", formatOffset + unsafe.Offsetof(launch.Format{}.Order), ir.I32},
	{"type", formatOffset + unsafe.Offsetof(launch.Format{}.Type), ir.I32},
	{"bytes", formatOffset + unsafe.Offsetof(launch.Format{}.Bytes), ir.I16},
	{"encoding", formatOffset + unsafe.Offsetof(launch.Format{}.Encoding), ir.I8},
	{"stored", formatOffset + unsafe.Offsetof(launch.Format{}.Stored), ir.I8},
	{"at", formatOffset + unsafe.Offsetof(launch.Format{}.At), ir.I8},
	{"bits", formatOffset + unsafe.Offsetof(launch.Format{}.Bits), ir.I8},
	{"ones", unsafe.Offsetof(launch.Image{}.Ones), ir.I32},
	{"unit", unsafe.Offsetof(launch.Image{}.Unit), ir.F32},
	{"large", unsafe.Offsetof(launch.Image{}.Large), ir.I32},
	{"size", unsafe.Offsetof(launch.Image{}.Size), ir.I32},
	{"height", unsafe.Offsetof(launch.Image{}.Size) + 4, ir.I32},
	{"depth", unsafe.Offsetof(launch.Image{}.Size) + 8, ir.I32},
	{"pitches", unsafe.Offsetof(launch.Image{}.RowPitch), ir.I64},
	{"address", unsafe.Offsetof(launch.Image{}.Address), ir.Ptr},
}
