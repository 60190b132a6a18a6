package widen

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/region"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// window is where the lanes of one part lie, in steps of their index.
type window struct {
	first        *ir.Value // a scalar
	last, within *ir.Value // from the first
}

// loadWindows uses windows if, in every part, all lanes are on and lie between the first and the last, and
// those are near enough. Nothing is read beyond their words. Otherwise it gathers.
func (w *widener) loadWindows(g *plan.Group, s shape.Shape) (parts [][]*ir.Value) {
	v := g.Members[0]
	at := w.moved(w.locate(v.Args[0], g.Addresses, s), -int64(g.Field(v))*g.Size)
	room := int64(g.Vectors*w.gang.Lanes)*max(g.Size, region.Word) - g.Extent()
	windows, astray := w.findWindows(at, s, room/at.Scale)
	t, results := ir.Int(v.Type.Bits()), make([]variable, g.Fields())
	for f := range results {
		results[f] = w.newVariable(s, t)
	}
	keep := func(part int, fields []*ir.Value) {
		for _, m := range g.Members {
			w.Set(results[g.Field(m)].parts[part], w.As(w.Vec(t), fields[g.Field(m)]))
		}
	}
	w.If(w.Not(w.anyOn(astray)), func() {
		for i, window := range windows {
			keep(i, w.loadWindow(g, at.bases[i], at.Scale, window))
		}
	}, func() {
		w.Block.Cold = true
		for i, fields := range w.gatherFields(g, s, at) {
			keep(i, fields)
		}
	})
	for i := range windows {
		parts = append(parts, make([]*ir.Value, g.Fields()))
		for _, m := range g.Members {
			parts[i][g.Field(m)] = w.Get(results[g.Field(m)].parts[i])
		}
	}
	return parts
}

// findWindows also gives the lanes that are off, or are not within reach of their window's start.
func (w *widener) findWindows(at location, s shape.Shape, reach int64) (windows []window, astray wide) {
	astray = w.build(s, func(row, col int) *ir.Value {
		index := at.index.parts[w.index(row, col)]
		left, right := w.Rearrange(index, func(int) int { return 0 }), w.Rearrange(index, func(int) int { return w.gang.Lanes - 1 })
		low, high := w.Binary(ir.MinS, left, right), w.Binary(ir.MaxS, left, right)
		last, within := w.BinaryInt(ir.MinU, w.Binary(ir.Sub, high, low), reach), w.Binary(ir.Sub, index, low)
		windows = append(windows, window{w.Emit(ir.SExt, ir.I64, w.FirstLane(ir.I32, low)), last, within})
		outside := w.Binary(ir.LtU, last, within)
		if mask := w.maskFor(s, row, col); mask != nil {
			return w.Binary(ir.Or, outside, w.Not(mask))
		}
		return outside
	})
	return windows, astray
}

// loadWindow gives the fields of g for one part, as integers.
func (w *widener) loadWindow(g *plan.Group, base *ir.Value, scale int64, in window) []*ir.Value {
	// Narrow fields are loaded in whole words, so the window starts at one.
	unit := max(g.Size, region.Word)
	start := w.Emit(ir.PtrAdd, ir.Ptr, base, w.BinaryInt(ir.Mul, in.first, scale))
	skew := w.BinaryInt(ir.And, w.Emit(ir.Bitcast, ir.I64, start), unit-g.Size)
	start = w.Emit(ir.PtrAdd, ir.Ptr, start, w.BinaryInt(ir.Mul, skew, -1))
	// element counts in fields from start, and perLane of them share a lane.
	perLane, skipped := unit/g.Size, w.Splat(w.BinaryInt(ir.ShrU, w.Emit(ir.Trunc, ir.I32, skew), int64(shape.Log2(int(g.Size)))))
	element := func(index *ir.Value, field int) *ir.Value {
		return w.BinaryInt(ir.Add, w.Binary(ir.Add, w.BinaryInt(ir.Mul, index, scale/g.Size), skipped), int64(field))
	}
	lane := func(element *ir.Value) *ir.Value {
		return w.BinaryInt(ir.ShrU, element, int64(shape.Log2(int(perLane))))
	}
	table, last := make([]*ir.Value, g.Vectors), lane(element(in.last, g.Fields()-1))
	for i := range table {
		inside := w.Binary(ir.LtS, w.Ramp(w.words(), int64(i*w.gang.Lanes-1), 1), last)
		table[i] = w.Access(g.Members[0], w.Vec(ir.Int(8*int(unit))), w.Offset(start, int64(i*w.gang.Lanes)*unit), nil, inside)
	}
	fields := make([]*ir.Value, g.Fields())
	for _, m := range g.Members {
		at := element(in.within, g.Field(m))
		got := w.permuteAll(table, lane(at))
		if perLane > 1 {
			got = w.Binary(ir.ShrU, got, w.BinaryInt(ir.Mul, at, 8*g.Size)) // the count is taken modulo 32
			got = w.Emit(ir.Trunc, w.Vec(ir.Int(m.Type.Bits())), got)
		}
		fields[g.Field(m)] = got
	}
	return fields
}

func (w *widener) gatherFields(g *plan.Group, s shape.Shape, at location) [][]*ir.Value {
	parts := make([][]*ir.Value, len(at.bases))
	for i := range parts {
		parts[i] = make([]*ir.Value, g.Fields())
	}
	for _, v := range g.Members {
		for i, part := range w.gathered(v, s, w.moved(at, int64(g.Field(v))*g.Size)).parts {
			parts[i][g.Field(v)] = part
		}
	}
	return parts
}
