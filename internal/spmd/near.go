package spmd

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// Records that lie near each other are moved in whole vectors, gaps and all, and shuffled.
//
// Assumes: reading a gap between two records does no harm (a proof: it is shorter than a page, and both
// are read). Gaps are never written.

func (w *widener) loadNear(b *bundle, s shape) (parts [][]*ir.Value) {
	root := w.of(b.root)
	w.build(s, func(row, col int) *ir.Value {
		start, mask := w.Offset(w.start(root, row, col), b.low), w.maskFor(!s.rows, row, col)
		if mask == nil && w.fitsWords(b) {
			parts = append(parts, w.loadWords(b, start))
			return nil
		}
		loaded := make([]*ir.Value, b.pitch())
		for i := range loaded {
			loaded[i] = w.loadVector(b, start, i, mask)
		}
		parts = append(parts, w.unzip(loaded))
		return nil
	})
	return parts
}

func (w *widener) bytesOf(b *bundle) int {
	return (w.gang.Lanes-1)*int(b.stride) + b.used()*int(b.size)
}

func (w *widener) fitsWords(b *bundle) bool {
	return b.size < word && (w.bytesOf(b)%word == 0 || w.bytesOf(b) >= word*w.gang.Lanes)
}

// loadWords loads narrow fields a word to a lane, and shifts each out of the word that holds it.
func (w *widener) loadWords(b *bundle, start *ir.Value) []*ir.Value {
	t, lanes, bytes := w.vec(ir.I32), w.gang.Lanes, w.bytesOf(b)
	vectorBytes := word * lanes
	loaded := make([]*ir.Value, alignUp(bytes, vectorBytes)/vectorBytes)
	last := max(bytes-vectorBytes, 0) // where the last vector starts
	for i := range loaded {
		var mask *ir.Value
		if bytes < vectorBytes {
			mask = w.BinaryInt(ir.LtS, w.ramp(t, 0, word), int64(bytes))
		}
		loaded[i] = w.access(b.members[0], t, w.Offset(start, int64(min(i*vectorBytes, last))), nil, mask)
		loaded[i].Align = 1
	}
	fields := make([]*ir.Value, b.used())
	for _, v := range b.members {
		at := func(lane int) int {
			offset := lane*int(b.stride) + b.field(v)*int(b.size)
			if whole := (len(loaded) - 1) * vectorBytes; offset >= whole {
				offset += whole - last
			}
			return offset
		}
		shifts := make([]uint64, lanes)
		for lane := range shifts {
			shifts[lane] = uint64(at(lane) % word * 8)
		}
		words := w.pick(append(loaded, nil), func(lane int) int { return at(lane) / word })
		fields[b.field(v)] = w.Emit(ir.Trunc, t.Of(ir.Int(v.Type.Bits())), w.Binary(ir.ShrU, words, w.ConstVec(t, shifts)))
	}
	return fields
}

// loadVector loads vector i of the records. The gaps between records that are all read are safe to
// read too, but not what follows the last.
func (w *widener) loadVector(b *bundle, start *ir.Value, i int, mask *ir.Value) *ir.Value {
	like, lanes := b.members[0], w.gang.Lanes
	pitch, t := b.pitch(), w.vec(like.Type)
	at, beyond := w.vectorAt(b, start, i), pitch-b.used()
	switch {
	case mask != nil:
		return w.access(like, t, at, nil, w.vectorMask(pitch, i, mask, func(field int) bool { return field < b.used() }))
	case i < pitch-1 || beyond == 0:
		return w.access(like, t, at, nil, nil)
	}
	early := w.access(like, t, w.Offset(at, -int64(beyond)*b.size), nil, nil)
	return w.rearrange(early, func(lane int) int { return (lane + beyond) % lanes })
}

func (w *widener) vectorAt(b *bundle, start *ir.Value, i int) *ir.Value {
	return w.Offset(start, int64(i*w.gang.Lanes)*b.size)
}

// vectorMask gives the lanes of vector i that hold a wanted field of a record that is on, or nil for all.
func (w *widener) vectorMask(pitch, i int, mask *ir.Value, wanted func(field int) bool) *ir.Value {
	lanes := make([]uint64, w.gang.Lanes)
	for lane := range lanes {
		if wanted((i*len(lanes) + lane) % pitch) {
			lanes[lane] = 1
		}
	}
	on := w.ConstVec(w.vec(ir.I1), lanes)
	if mask != nil {
		return w.Binary(ir.And, w.rearrange(mask, func(lane int) int { return (i*len(lanes) + lane) / pitch }), on)
	} else if on.IsInt(1) {
		return nil
	}
	return on
}

func (w *widener) storeNear(b *bundle) {
	v := b.members[0]
	root, t, pitch := w.of(b.root), w.vec(v.AccessType()), b.pitch()
	w.build(vectors(w.gang.Rows > 1), func(row, col int) *ir.Value {
		fields := make([]*ir.Value, pitch)
		for _, m := range b.members {
			fields[b.field(m)] = w.as(t, w.vector(w.of(m.Args[1]), row, col))
		}
		start, mask := w.Offset(w.start(root, row, col), b.low), w.maskFor(false, row, col)
		if mask == nil && !slices.Contains(fields, nil) {
			w.storeRow(v, start, w.zip(fields))
			return nil
		}
		for i, piece := range w.zip(fields) {
			if piece != nil {
				w.access(v, t, w.vectorAt(b, start, i), piece, w.vectorMask(pitch, i, mask, func(f int) bool { return fields[f] != nil }))
			}
		}
		return nil
	})
}
