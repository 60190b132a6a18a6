package spmd

import (
	"slices"

	facts "github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/opt/simplify"
)

// Private memory lives in scratch memory. No function is recursive, so each Alloca has a fixed
// offset in a frame. The frames of a gang's work-items are interleaved word by word: a private pointer
// is only an offset in the frame, and where all lanes use the same one, which is the usual case, the
// access is a plain vector load or store. If a private address may be used as a generic one it must
// be a real address, and the frames lie one after another.
//
// Assumes: a private pointer is used only by its own work-item, and only as private or generic (the
// specification). Alignment is proved by align.go.

const (
	word = 4
	// cachedFrames is how many bytes a gang's frames may take before it is better off narrower.
	cachedFrames = 16 << 10
)

// frames is the layout of private memory.
type frames struct {
	*unit
	offsets     map[*ir.Value]int
	size        int // of one work-item's frame
	align       int
	start, end  int // in scratch memory
	interleaved bool
	aligned     facts.Alignments
	width       int               // the frames that are interleaved together
	users       map[*ir.Func]bool // they take the address of their frame as a last parameter
}

func isPrivate(v *ir.Value) bool {
	return v.Op == ir.Alloca || v.Op.IsAccess() && v.Space == ir.Private
}

func isGeneric(v *ir.Value) bool {
	return v.Op == ir.InSpace || v.Op.IsAccess() && v.Space == ir.Generic
}

func (u *unit) layOutPrivate(kernel *body) {
	fr := &frames{
		unit: u, offsets: map[*ir.Value]int{}, align: word, users: map[*ir.Func]bool{},
		interleaved: u.walk.lanes > 1 && !slices.ContainsFunc(u.source.Funcs, func(f *ir.Func) bool { return anyValue(f, isGeneric) }),
	}
	if fr.interleaved {
		fr.size = word // no object is at the null pointer
	}
	if !fr.measure(kernel.Func) && !anyValue(kernel.Func, isGeneric) {
		return
	}
	fr.size, fr.aligned = alignUp(fr.size, fr.align), facts.FindAlignments(u.source)
	for u.maxCols = 4; u.maxCols > 1; u.maxCols /= 2 {
		if width := u.maxCols * u.walk.lanes; fr.size*width <= cachedFrames && (u.walk.room(0) == 0 || u.walk.room(0) >= width) {
			break
		}
	}
	fr.width = u.maxCols * u.walk.lanes
	keeps := anyValue(kernel.Func, isPrivate) && hasBarriers(kernel.Func)
	if keeps {
		fr.start = u.reserve(fr.size*u.slots(), fr.align)
	} else {
		fr.start = u.reserve(fr.size*fr.width, fr.align)
	}
	fr.end = u.scratch
	for _, f := range u.source.Funcs[1:] {
		if fr.users[f] {
			frame := f.AddParam("frame", ir.Ptr)
			rewrite(f, func(b *ir.Builder, v *ir.Value) { fr.lower(b, v, frame) })
			simplify.Func(f, nil)
			delete(u.callees, f) // what was known of its flow is stale
		}
	}
	var frame *ir.Value
	rewrite(kernel.Func, func(b *ir.Builder, v *ir.Value) {
		p := placer{u, b, kernel}
		if frame == nil {
			frame = fr.address(p, keeps)
		}
		if v.Op == ir.InSpace {
			v.ReplaceWith(fr.inSpace(p, v))
		}
		fr.lower(b, v, frame)
	})
	kernel.tidy()
}

// address is that of the work-item's first byte. Unless frames are kept across barriers, one gang
// after another uses the same ones.
func (fr *frames) address(p placer, kept bool) *ir.Value {
	stride := fr.size
	if fr.interleaved {
		stride = word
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
	eachValue(f, func(v *ir.Value) {
		if v.Op == ir.Alloca {
			align := max(int(v.Align), word)
			fr.offsets[v], fr.align = alignUp(fr.size, align), max(fr.align, align)
			fr.size = fr.offsets[v] + int(v.Imm)
		}
		uses = v.Op == ir.Call && fr.measure(v.Aux.(*ir.Func)) || isPrivate(v) || uses
	})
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
	inScratch := p.Binary(ir.LtU, at, p.body.param(input{from: p.entry.scratchBytes()}))
	inFrames := p.BinaryInt(ir.LtU, p.BinaryInt(ir.Sub, at, int64(fr.start)), int64(fr.end-fr.start))
	switch v.Space {
	case ir.Private:
		return inFrames
	case ir.Local:
		return p.Binary(ir.And, inScratch, p.Not(inFrames))
	}
	return p.Not(inScratch)
}
