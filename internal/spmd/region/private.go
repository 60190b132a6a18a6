package region

import (
	"slices"
	"unsafe"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/opt/simplify"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// Private memory lives in scratch memory. No function is recursive, so each Alloca has a fixed
// offset in a frame. The frames of a gang's work-items are interleaved word by word: a private pointer
// is only an offset in the frame, and where all lanes use the same one, which is the usual case, the
// access is a plain vector load or store. If a private address may be used as a generic one it must
// be a real address, and the frames lie one after another.
//
// Assumes: a private pointer is used only by its own work-item, and only as private or generic (the
// specification). Alignment is proved by analysis.Alignments.

// frames is the layout of private memory.
type frames struct {
	offsets     map[*ir.Value]int // of each Alloca
	size        int               // of one work-item's frame
	align       int
	start, end  int // in scratch memory
	interleaved bool
	aligned     analysis.Alignments
	width       int               // the frames that are interleaved together
	users       map[*ir.Func]bool // they take the address of their frame as a last parameter
}

func isPrivate(v *ir.Value) bool {
	return v.Op == ir.Alloca || v.Op.IsAccess() && v.Space == ir.Private
}

func isGeneric(v *ir.Value) bool {
	return v.Op == ir.InSpace || v.Op.IsAccess() && v.Space == ir.Generic
}

// HasPrivate reports whether m has private objects that are not in registers.
func HasPrivate(m *ir.Module) bool {
	return slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool { return f.Has(isPrivate) })
}

// LayOutPrivate leaves no Alloca and no InSpace. It may limit the gang, by MaxCols.
func (k *Kernel) LayOutPrivate() {
	hasGeneric := func(f *ir.Func) bool { return f.Has(isGeneric) }
	fr := &frames{
		offsets: map[*ir.Value]int{}, align: Word, users: map[*ir.Func]bool{},
		interleaved: k.Walk.Lanes > 1 && !slices.ContainsFunc(k.Module.Funcs, hasGeneric),
	}
	if fr.interleaved {
		fr.size = Word // no object is at the null pointer
	}
	if !fr.measure(k.Body.Func) && !hasGeneric(k.Body.Func) {
		return
	}
	fr.size, fr.aligned = AlignUp(fr.size, fr.align), analysis.FindAlignments(k.Module)
	k.MaxCols, k.Interleaved = k.colsFor(fr.size), fr.interleaved
	fr.width = k.MaxCols * k.Walk.Lanes
	// Unless frames are kept across barriers, one gang after another uses the same ones.
	kept, count := k.Body.Has(isPrivate) && k.Body.Has(isBarrier), fr.width
	if kept {
		count = k.slots()
	}
	fr.start = k.Reserve(fr.size*count, fr.align)
	fr.end = k.ScratchBytes
	for _, f := range k.Module.Funcs[1:] {
		if fr.users[f] {
			frame := f.AddParam("frame", ir.Ptr)
			f.Rewrite(func(b *ir.Builder, v *ir.Value) { fr.lower(b, v, frame) })
			simplify.Func(f, nil)
			k.Forget(f)
		}
	}
	var frame *ir.Value
	k.Body.Rewrite(func(b *ir.Builder, v *ir.Value) {
		p := placer{b, k, k.Body}
		if frame == nil {
			frame = fr.address(p, kept)
		}
		if v.Op == ir.InSpace {
			v.ReplaceWith(fr.inSpace(p, v))
		}
		fr.lower(b, v, frame)
	})
	k.Body.Simplify()
}

// colsFor is the widest gang, in vectors, whose frames of that size stay in the first cache.
func (k *Kernel) colsFor(size int) (cols int) {
	const cachedBytes = 16 << 10
	for cols = 4; cols > 1; cols /= 2 {
		width, room := cols*k.Walk.Lanes, k.Walk.Room(0)
		if size*width <= cachedBytes && (room == 0 || room >= width) {
			break
		}
	}
	return cols
}

// address is that of the work-item's first byte.
func (fr *frames) address(p placer, kept bool) *ir.Value {
	stride := fr.size
	if fr.interleaved {
		stride = Word
	}
	offset := p.BinaryInt(ir.Mul, p.BinaryInt(ir.And, p.axis(0), int64(fr.width-1)), int64(stride))
	if kept {
		offset = p.Binary(ir.Add, offset, p.BinaryInt(ir.Mul, p.BinaryInt(ir.And, p.slot(), -int64(fr.width)), int64(fr.size)))
	}
	return p.inScratch(offset, fr.start)
}

// measure gives offsets to the objects of f and of what it calls, and reports whether any of them
// uses private memory.
func (fr *frames) measure(f *ir.Func) bool {
	uses, seen := fr.users[f]
	if seen {
		return uses
	}
	for v := range f.Values {
		if v.Op == ir.Alloca {
			align := max(int(v.Align), Word)
			fr.offsets[v], fr.align = AlignUp(fr.size, align), max(fr.align, align)
			fr.size = fr.offsets[v] + int(v.Imm)
		}
		if v.Op == ir.Call && fr.measure(v.Aux.(*ir.Func)) || isPrivate(v) {
			uses = true
		}
	}
	fr.users[f] = uses
	return uses
}

func (fr *frames) lower(b *ir.Builder, v, frame *ir.Value) {
	switch {
	case v.Op == ir.Call && fr.users[v.Aux.(*ir.Func)]:
		v.Args = append(v.Args, frame)
	case v.Op == ir.Alloca && fr.interleaved:
		v.ReplaceWith(b.Int(ir.Ptr, int64(fr.offsets[v])))
	case v.Op == ir.Alloca:
		v.ReplaceWith(b.Offset(frame, int64(fr.offsets[v])))
	case isPrivate(v) && fr.interleaved:
		words{b, frame, int64(fr.width), fr.aligned}.access(v)
	}
}

// inSpace tells the spaces apart by address: all of scratch memory but the frames is local.
func (fr *frames) inSpace(p placer, v *ir.Value) *ir.Value {
	start := p.Emit(ir.Bitcast, ir.I64, p.inScratch(p.Int(ir.I64, 0), 0))
	at := p.Binary(ir.Sub, p.Emit(ir.Bitcast, ir.I64, v.Args[0]), start)
	size := p.kernel.field(ir.I64, unsafe.Offsetof(launch.Block{}.ScratchBytes))
	inScratch := p.Binary(ir.LtU, at, p.body.Input(shape.Input{From: size}))
	inFrames := p.BinaryInt(ir.LtU, p.BinaryInt(ir.Sub, at, int64(fr.start)), int64(fr.end-fr.start))
	switch v.Space {
	case ir.Private:
		return inFrames
	case ir.Local:
		return p.Binary(ir.And, inScratch, p.Not(inFrames))
	}
	return p.Not(inScratch)
}
