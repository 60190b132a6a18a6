package widen

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/region"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// Records that lie near each other are moved in whole vectors, gaps and all, and shuffled.

func (w *widener) loadInterleaved(g *plan.Group, s shape.Shape) (parts [][]*ir.Value) {
	root := w.of(g.Root)
	w.eachPart(s, func(row, col int) {
		start, mask := w.Offset(w.start(root, row, col), g.Low), w.maskFor(s, row, col)
		if g.ByWords {
			parts = append(parts, w.loadWords(g, start))
			return
		}
		loaded := make([]*ir.Value, g.Pitch())
		for i := range loaded {
			loaded[i] = w.loadVector(g, start, i, mask)
		}
		parts = append(parts, w.Unzip(loaded))
	})
	return parts
}

// loadWords loads narrow fields a word to a lane, and shifts each out of the word that holds it.
func (w *widener) loadWords(g *plan.Group, start *ir.Value) []*ir.Value {
	t, bytes := w.words(), g.Span(w.gang.Lanes)
	loaded := make([]*ir.Value, region.AlignUp(bytes, t.Size())/t.Size())
	last := max(bytes-t.Size(), 0) // where the last vector starts, so that it ends with the records
	for i := range loaded {
		var mask *ir.Value
		if bytes < t.Size() {
			mask = w.BinaryInt(ir.LtS, w.Ramp(t, 0, region.Word), int64(bytes))
		}
		loaded[i] = w.Access(g.Members[0], t, w.Offset(start, int64(min(i*t.Size(), last))), nil, mask)
		loaded[i].Align = 1
	}
	fields := make([]*ir.Value, g.Fields())
	for _, v := range g.Members {
		at := func(lane int) int { // in the bytes that were loaded
			offset := lane*int(g.Stride) + g.Field(v)*int(g.Size)
			if whole := (len(loaded) - 1) * t.Size(); offset >= whole {
				offset += whole - last
			}
			return offset
		}
		shifts := make([]uint64, w.gang.Lanes)
		for lane := range shifts {
			shifts[lane] = uint64(at(lane) % region.Word * 8)
		}
		// The nil keeps Pick from taking a lone vector as it is.
		words := w.Pick(append(loaded, nil), func(lane int) int { return at(lane) / region.Word })
		fields[g.Field(v)] = w.Emit(ir.Trunc, t.Of(ir.Int(v.Type.Bits())), w.Binary(ir.ShrU, words, w.ConstVec(t, shifts)))
	}
	return fields
}

// loadVector loads vector i of the records. The gaps between records that are all read are safe to
// read too, but not what follows the last.
func (w *widener) loadVector(g *plan.Group, start *ir.Value, i int, mask *ir.Value) *ir.Value {
	like, pitch := g.Members[0], g.Pitch()
	t, at, beyond := w.Vec(like.Type), w.vectorAt(g, start, i), pitch-g.Fields()
	switch {
	case mask != nil:
		return w.Access(like, t, at, nil, w.vectorMask(pitch, i, mask, func(field int) bool { return field < g.Fields() }))
	case i < pitch-1 || beyond == 0:
		return w.Access(like, t, at, nil, nil)
	}
	early := w.Access(like, t, w.Offset(at, -int64(beyond)*g.Size), nil, nil)
	return w.Rearrange(early, func(lane int) int { return (lane + beyond) % w.gang.Lanes })
}

func (w *widener) vectorAt(g *plan.Group, start *ir.Value, i int) *ir.Value {
	return w.Offset(start, int64(i*w.gang.Lanes)*g.Size)
}

// vectorMask gives the lanes of vector i that hold a wanted field of a record that is on, or nil for all.
func (w *widener) vectorMask(pitch, i int, mask *ir.Value, wanted func(field int) bool) *ir.Value {
	lanes := make([]uint64, w.gang.Lanes)
	for lane := range lanes {
		if wanted((i*len(lanes) + lane) % pitch) {
			lanes[lane] = 1
		}
	}
	on := w.ConstVec(w.Vec(ir.I1), lanes)
	if mask != nil {
		return w.Binary(ir.And, w.Rearrange(mask, func(lane int) int { return (i*len(lanes) + lane) / pitch }), on)
	} else if on.IsInt(1) {
		return nil
	}
	return on
}

func (w *widener) storeInterleaved(g *plan.Group) {
	like, s := g.Members[0], w.everyPart()
	root, t, pitch := w.of(g.Root), w.Vec(like.AccessType()), g.Pitch()
	w.eachPart(s, func(row, col int) {
		fields := make([]*ir.Value, pitch)
		for _, m := range g.Members {
			fields[g.Field(m)] = w.As(t, w.stored(m, row, col))
		}
		start, mask := w.Offset(w.start(root, row, col), g.Low), w.maskFor(s, row, col)
		if mask == nil && !slices.Contains(fields, nil) {
			w.storeRow(like, start, w.Zip(fields))
			return
		}
		for i, records := range w.Zip(fields) {
			if records != nil {
				w.Access(like, t, w.vectorAt(g, start, i), records, w.vectorMask(pitch, i, mask, func(f int) bool { return fields[f] != nil }))
			}
		}
	})
}

// Records of an odd size, such as pixels of three bytes, are shuffled by bytes. That works only within
// each piece of a vector, so a piece holds the records of its own lanes.

// pieceLanes is the lanes of a piece.
const pieceLanes = plan.PieceBytes / region.Word

// addBytes ors into all, which may be nil, the byte of x's piece that from names for each. That may be
// outside the piece, for none.
func (w *widener) addBytes(all, x *ir.Value, from func(piece, at int) int) *ir.Value {
	indices, some := make([]uint64, w.gang.Lanes), false
	for i := range w.words().Size() {
		index := from(i/plan.PieceBytes, i%plan.PieceBytes)
		if index < 0 || index >= plan.PieceBytes {
			index = ir.NoByte
		}
		indices[i/region.Word] |= uint64(index) << (i % region.Word * 8)
		some = some || index != ir.NoByte
	}
	if !some {
		return all
	}
	got := w.packedOp(ir.Permute, ir.I8, x, w.ConstVec(w.words(), indices))
	if all == nil {
		return got
	}
	return w.Binary(ir.Or, all, got)
}

func (w *widener) loadShuffled(g *plan.Group, s shape.Shape) (parts [][]*ir.Value) {
	stride, last := int(g.Stride), g.Span(w.gang.Lanes)-plan.PieceBytes
	w.eachPart(s, func(row, col int) {
		start, fields := w.Offset(w.start(w.of(g.Root), row, col), g.Low), make([]*ir.Value, g.Fields())
		for done := 0; done < g.Span(pieceLanes); done += plan.PieceBytes {
			// A piece steps back, and does not read past the last record.
			wanted := func(piece int) int { return piece*pieceLanes*stride + done }
			var addresses []*ir.Value
			for piece := range w.gang.Lanes / pieceLanes {
				addresses = append(addresses, w.Offset(start, int64(min(wanted(piece), last))))
			}
			loaded := w.EmitLike(g.Members[0], w.words(), addresses...)
			if loaded.Align = 1; len(addresses) > 1 {
				loaded.Op = ir.LoadPieces
			}
			for f, v := range g.ByField() {
				if v == nil {
					continue
				}
				fields[f] = w.addBytes(fields[f], loaded, func(piece, at int) int {
					from := at/region.Word*stride + f + at%region.Word - done
					if at%region.Word >= v.Type.Size() || from < 0 {
						return ir.NoByte
					}
					return from + max(wanted(piece)-last, 0)
				})
			}
		}
		for f, v := range g.ByField() {
			if v != nil {
				fields[f] = w.Resize(w.Vec(ir.Int(v.Type.Bits())), fields[f])
			}
		}
		parts = append(parts, fields)
	})
	return parts
}

// storeShuffled is for records that are written whole. Those of a piece fill as many words as one has bytes.
func (w *widener) storeShuffled(g *plan.Group) {
	lanes, stride := w.gang.Lanes, int(g.Stride)
	perPart, total := (stride+pieceLanes-1)/pieceLanes, w.gang.Width()/pieceLanes*stride // vectors, and words
	for row := range w.gang.Rows {
		sources := make([]*ir.Value, w.gang.Cols*perPart+1) // the nil keeps Pick from taking a lone vector as it is
		for i := range w.gang.Cols * perPart {
			for _, v := range g.Members {
				t := v.AccessType()
				value := w.Resize(w.words(), w.As(w.Vec(ir.Int(t.Bits())), w.stored(v, row, i/perPart)))
				sources[i] = w.addBytes(sources[i], value, func(_, at int) int {
					at += i % perPart * plan.PieceBytes
					if within := at%stride - g.Field(v); 0 <= within && within < t.Size() {
						return at/stride*region.Word + within
					}
					return ir.NoByte
				})
			}
		}
		start := w.Offset(w.base(w.of(g.Root), row), g.Low)
		for done := 0; done < total; done += lanes {
			first := max(min(done, total-lanes), 0) // the last vector overlaps the one before
			words := w.Pick(sources, func(lane int) int {
				word := min(first+lane, total-1)
				piece, within := word/stride*pieceLanes, word%stride
				return (piece/lanes*perPart+within/pieceLanes)*lanes + piece%lanes + within%pieceLanes
			})
			var mask *ir.Value
			if total < lanes {
				mask = w.BinaryInt(ir.LtS, w.Ramp(w.words(), 0, 1), int64(total))
			}
			w.Access(g.Members[0], ir.Void, w.Offset(start, int64(first*region.Word)), words, mask).Align = 1
		}
	}
}
