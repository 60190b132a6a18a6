package widen

import (
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/clove-cl/clove/internal/spmd/region"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// Records that lie far apart are moved a few fields at a time, each at its own address, and
// transposed. That takes a quarter of the loads that gathering each field would.

// records gives the address of the first field of each lane's.
type records func(lane int) *ir.Value

// findRecords returns a function that gives those of one part. Lanes that are off get a spare place.
func (w *widener) findRecords(g *plan.Group, s shape.Shape) func(row, col int) records {
	first := g.Members[0]
	p, back := w.of(first.Args[0]), -int64(g.Field(first))*g.Size
	number := func(lane int) *ir.Value { return w.Int(ir.I64, int64(lane)) }
	switch {
	case g.Addresses == nil:
		return func(row, col int) records {
			spare := w.Splat(w.Offset(w.buffer(spareLanes), -back))
			address := w.byLane(operandLanes, w.Select(w.maskFor(s, row, col), w.vector(p, row, col), spare))
			return func(lane int) *ir.Value { return w.Offset(w.As(ir.Ptr, address(number(lane))), back) }
		}
	case g.Addresses.Form == plan.Strided:
		return func(row, col int) records {
			start := w.start(p, row, col)
			return func(lane int) *ir.Value { return w.Offset(start, back+int64(lane)*p.DX) }
		}
	}
	at := w.locate(first.Args[0], g.Addresses, s)
	return func(row, col int) records {
		address := w.addressByLane(at, w.index(row, col))
		return func(lane int) *ir.Value { return w.Offset(address(number(lane)), back) }
	}
}

// movePiece loads, or stores value, vector i of a piece's untransposed vectors.
func (w *widener) movePiece(like *ir.Value, p plan.Piece, i int, record records, value *ir.Value) *ir.Value {
	t := like.AccessType()
	var addresses []*ir.Value
	for lane := i; lane < w.gang.Lanes; lane += p.Count {
		addresses = append(addresses, w.Offset(record(lane), int64(p.First*t.Size())))
	}
	if len(addresses) == 1 {
		return w.Access(like, w.Vec(t), addresses[0], value, nil)
	}
	if value != nil {
		v := w.EmitLike(like, ir.Void, append(addresses, value)...)
		v.Op = ir.StorePieces
		return v
	}
	v := w.EmitLike(like, w.Vec(t), addresses...)
	v.Op = ir.LoadPieces
	return v
}

// loadTransposed leaves out the fields that are alone in their piece.
func (w *widener) loadTransposed(g *plan.Group, s shape.Shape) (parts [][]*ir.Value) {
	recordsOf := w.findRecords(g, s)
	w.eachPart(s, func(row, col int) {
		parts = append(parts, w.unlessOff(w.maskFor(s, row, col), func() []*ir.Value {
			record, fields := recordsOf(row, col), make([]*ir.Value, g.Fields()+plan.PieceBytes/region.Word) // with the padding
			for _, p := range g.Pieces {
				if p.Count == 1 {
					continue
				}
				loaded := make([]*ir.Value, p.Count)
				for i := range loaded {
					loaded[i] = w.movePiece(g.Members[0], p, i, record, nil)
				}
				copy(fields[p.First:], w.Transpose(loaded))
			}
			return fields
		}))
	})
	return parts
}

func (w *widener) storeTransposed(g *plan.Group) {
	like, s := g.Members[0], w.everyPart()
	recordsOf, members := w.findRecords(g, s), g.ByField()
	for _, p := range g.Pieces {
		if p.Count == 1 {
			w.access(members[p.First], s)
		}
	}
	w.eachPart(s, func(row, col int) {
		record := recordsOf(row, col)
		for _, p := range g.Pieces {
			if p.Count == 1 {
				continue
			}
			fields := make([]*ir.Value, p.Count)
			for i := range fields {
				fields[i] = w.As(w.Vec(like.AccessType()), w.stored(members[p.First+i], row, col))
			}
			for i, value := range w.Transpose(fields) {
				w.movePiece(like, p, i, record, value)
			}
		}
	})
}

// columnar does an access with count rows at a time as the fields of a record.
func (w *widener) columnar(v *ir.Value, count int, s shape.Shape) wide {
	p, rows := w.of(v.Args[0]), make([][]*ir.Value, w.gang.Cols) // the latest count of them, in each column
	return w.build(s, func(row, col int) *ir.Value {
		if row%count == 0 {
			start, moved := w.start(p, row, col), make([]*ir.Value, count)
			if v.Op == ir.Store {
				for i := range moved {
					moved[i] = w.stored(v, row+i, col)
				}
				moved = w.Transpose(moved)
			}
			record := func(lane int) *ir.Value { return w.Offset(start, int64(lane)*p.DX) }
			for i := range moved {
				moved[i] = w.movePiece(v, plan.Piece{Count: count}, i, record, moved[i])
			}
			if rows[col] = moved; v.Op == ir.Load {
				rows[col] = w.Transpose(moved)
			}
		}
		return rows[col][row%count]
	})
}
