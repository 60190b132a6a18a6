package widen

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/region"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// Assumes: where work-items store to one address, any may come last (the specification). Lanes that are
// off touch nothing.

// prefetch asks for the lines that v will touch later, if the plan says so.
func (w *widener) prefetch(v *ir.Value) {
	ahead := w.plan.Accesses[v].Ahead
	if ahead == 0 {
		return
	}
	p := w.of(v.Args[0])
	for row := range w.rowsOf(shape.Vectors(p.ByRow())) {
		for at := int64(0); at < max(p.DX*int64(w.gang.Width()), int64(v.AccessType().Size())); at += region.CacheLine {
			w.Emit(ir.Prefetch, ir.Void, w.Offset(w.base(p, row), ahead+at))
		}
	}
}

func (w *widener) load(v *ir.Value) wide {
	w.prefetch(v)
	a, s := w.plan.Accesses[v], w.plan.Of(v)
	g := a.Group
	if g != nil && v == g.Members[0] {
		w.fields[g] = w.loadGroup(g, s)
	}
	if g == nil || g.IsAlone(v) {
		return w.access(v, s)
	}
	fields, field := w.fields[g], g.Field(v)
	return w.build(s, func(row, col int) *ir.Value { return w.As(w.Vec(v.Type), fields[w.index(row, col)][field]) })
}

// loadGroup gives the fields for each part.
func (w *widener) loadGroup(g *plan.Group, s shape.Shape) [][]*ir.Value {
	switch g.Kind {
	case plan.Window:
		return w.loadWindows(g, s)
	case plan.Interleaved:
		return w.loadInterleaved(g, s)
	case plan.Shuffled:
		return w.loadShuffled(g, s)
	}
	return w.loadTransposed(g, s)
}

func (w *widener) store(v *ir.Value) {
	w.prefetch(v)
	switch g := w.plan.Accesses[v].Group; {
	case g == nil:
		w.access(v, shape.Vectors(w.of(v.Args[0]).ByRow() || w.of(v.Args[1]).ByRow() || w.mask.Rows))
	case v != g.Members[len(g.Members)-1]:
	case g.Kind == plan.Interleaved:
		w.storeInterleaved(g)
	case g.Kind == plan.Shuffled:
		w.storeShuffled(g)
	default:
		w.storeTransposed(g)
	}
}

// access does a load or a store by itself, for each part of shape s.
func (w *widener) access(v *ir.Value, s shape.Shape) wide {
	switch a := w.plan.Accesses[v]; a.Kind {
	case plan.Uniform:
		return w.flat(v, s)
	case plan.Scalar:
		return w.scalar(v, s)
	case plan.Packed:
		return w.packed(v, s)
	case plan.Contiguous:
		if v.Op == ir.Store && w.isFull() && w.plan.Of(v.Args[0]).DX > 0 {
			return w.storeRows(v, s)
		}
		return w.contiguous(v, s)
	case plan.Table:
		return w.lookUp(v, a, s)
	case plan.Butterfly:
		return w.butterfly(v, a, s)
	case plan.Appended:
		return w.appended(v, a, s)
	case plan.Columnar:
		return w.columnar(v, a.Size, s)
	case plan.Tested:
		return w.tested(v, s, w.locate(v.Args[0], a.Addresses, s))
	default:
		return w.gathered(v, s, w.locate(v.Args[0], a.Addresses, s))
	}
}

// stored is one part of what v stores, or nil if it loads.
func (w *widener) stored(v *ir.Value, row, col int) *ir.Value {
	if v.Op == ir.Load {
		return nil
	}
	return w.vector(w.of(v.Args[1]), row, col)
}

func (w *widener) scalar(v *ir.Value, s shape.Shape) wide {
	p := w.of(v.Args[0])
	return w.build(s, func(row, col int) *ir.Value {
		return w.Access(v, v.Type, w.vector(p, row, col), w.stored(v, row, col), nil)
	})
}

// flat serves an address that a whole row shares.
func (w *widener) flat(v *ir.Value, s shape.Shape) wide {
	p := w.of(v.Args[0])
	if v.Op == ir.Store {
		w.storeFlat(v, p, s)
		return wide{}
	}
	return w.build(s, func(row, _ int) *ir.Value {
		from := w.base(p, row)
		if p.ByRow() {
			from = w.orSpare(w.rowIsOn(row), from)
		}
		return w.EmitLike(v, v.Type, from)
	})
}

// orSpare is the address p if on, which may be nil, is true, and otherwise one that is safe to use.
func (w *widener) orSpare(on, p *ir.Value) *ir.Value {
	if on == nil {
		return p
	}
	return w.Select(on, p, w.buffer(spareLanes))
}

// storeFlat stores the value of some work-item of each row that has any on.
func (w *widener) storeFlat(v *ir.Value, p wide, s shape.Shape) {
	put := func(row int, value *ir.Value) {
		if w.plan.SetsOutput(v) {
			w.Set(w.plan.InputOf(v.Args[0]).From, value)
		} else {
			w.EmitLike(v, ir.Void, w.base(p, row), value)
		}
	}
	x, t := w.of(v.Args[1]), v.Args[1].Type
	if p.IsUniform() && x.IsUniform() {
		put(0, x.parts[0])
		return
	}
	for row := range w.rowsOf(s) {
		switch {
		case x.IsFlat():
			w.When(w.rowIsOn(row), func() { put(row, w.base(x, row)) })
		case w.gang.Lanes == 1:
			put(row, w.vector(x, row, w.gang.Cols-1))
		case w.isFull():
			put(row, w.FirstLane(t, w.vector(x, row, 0)))
		default:
			for col := range w.gang.Cols {
				w.When(w.partIsOn(row, col), func() { put(row, w.someLane(t, w.vector(x, row, col), w.vector(w.mask, row, col))) })
			}
		}
	}
}

// someLane is what the first lane that is on holds.
func (w *widener) someLane(t ir.Type, vector, mask *ir.Value) *ir.Value {
	lane := w.Splat(w.firstOn(mask))
	if t == ir.I1 {
		return w.Emit(ir.Any, ir.I1, w.Binary(ir.And, vector, mask))
	}
	return w.FirstLane(t, w.Emit(ir.Permute, vector.Type, vector, lane))
}

// contiguous serves lanes that run up or down through memory.
func (w *widener) contiguous(v *ir.Value, s shape.Shape) wide {
	p, t, last := w.of(v.Args[0]), w.Vec(v.AccessType()), w.gang.Lanes-1
	reverse := func(x *ir.Value) *ir.Value {
		if x == nil || x.Type == ir.Void {
			return x
		}
		return w.Rearrange(x, func(lane int) int { return last - lane })
	}
	return w.build(s, func(row, col int) *ir.Value {
		start, value, mask := w.start(p, row, col), w.stored(v, row, col), w.maskFor(s, row, col)
		if p.DX > 0 {
			return w.Access(v, t, start, value, mask)
		}
		return reverse(w.Access(v, t, w.Offset(start, p.DX*int64(last)), reverse(value), reverse(mask)))
	})
}

// storeRows is a contiguous store upwards, without a mask.
func (w *widener) storeRows(v *ir.Value, s shape.Shape) wide {
	all, cols := w.convert(w.of(v.Args[1]), s).parts, w.colsOf(s)
	for row := range w.rowsOf(s) {
		w.storeRow(v, w.base(w.of(v.Args[0]), row), all[row*cols:][:cols])
	}
	return wide{}
}

// storeRow stores vectors that follow each other from start, and whose lanes are all on.
func (w *widener) storeRow(like, start *ir.Value, vectors []*ir.Value) {
	store := func(flags ir.Flags) {
		for i, x := range vectors {
			w.Access(like, x.Type, w.Offset(start, int64(i*x.Type.Size())), x, nil).Flags |= flags
		}
	}
	if !w.plan.Accesses[like].Streams {
		store(0)
		return
	}
	skew := w.BinaryInt(ir.And, w.Emit(ir.Bitcast, ir.I64, start), region.CacheLine-1)
	w.If(w.BinaryInt(ir.Eq, skew, 0), func() { store(ir.Streaming) }, func() { store(0) })
}
