package spmd

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// Records that lie far apart are read a few fields at a time, each from its own address, and then
// transposed. That takes a quarter of the loads that gathering each field would.
//
// Assumes: the padding of an aligned record, such as a float3's, may be read (the specification: it is
// part of the object). Its value is never used.

const (
	pieceBytes     = 16 // what shuffles move cheaply on every target
	maxRecordBytes = 64
)

// piece is a run of fields that is moved at once.
type piece struct {
	first, count int
}

// pieces covers a bundle's fields. Loads may take in the gaps between them, and the padding that
// follows an aligned field; stores may not.
func (b *bundle) pieces() (pieces []piece) {
	fields := b.byField()
	for first := 0; first < len(fields); first++ {
		v := fields[first]
		if v == nil {
			continue
		}
		count := int(pieceBytes / b.size)
		for ; count > 1; count /= 2 {
			run := fields[first:min(first+count, len(fields))]
			if v.Op == ir.Store && len(run) == count && !slices.Contains(run, nil) {
				break
			}
			safe := len(run) == count || int64(v.Align) >= int64(count)*b.size
			if v.Op == ir.Load && safe && len(run) > count/2 && slices.ContainsFunc(run[count/2:], func(m *ir.Value) bool { return m != nil }) {
				break
			}
		}
		pieces = append(pieces, piece{first, count})
		first += count - 1
	}
	return pieces
}

// byField gives the last member that touches each field.
func (b *bundle) byField() []*ir.Value {
	fields := make([]*ir.Value, b.used())
	for _, v := range b.members {
		fields[b.field(v)] = v
	}
	return fields
}

// records returns a function that makes, for one part, a function that gives the address of a
// lane's first field. Lanes that are off get a spare place.
func (w *widener) records(b *bundle, s shape) func(row, col int) func(lane int) *ir.Value {
	member := b.members[0]
	p, back := w.of(member.Args[0]), -int64(b.field(member))*b.size
	switch {
	case !w.isFull():
		return func(row, col int) func(int) *ir.Value {
			spare := w.splat(w.Offset(w.laneBuffer(0), -back))
			address := w.byLane(1, w.Select(w.maskFor(!s.rows, row, col), w.vector(p, row, col), spare))
			return func(lane int) *ir.Value { return w.Offset(w.as(ir.Ptr, address(w.Int(ir.I64, int64(lane)))), back) }
		}
	case p.isAffine():
		return func(row, col int) func(int) *ir.Value {
			start := w.start(p, row, col)
			return func(lane int) *ir.Value { return w.Offset(start, back+int64(lane)*p.dx) }
		}
	}
	at := w.locate(member.Args[0], s)
	return func(row, col int) func(int) *ir.Value {
		address := w.addressByLane(at, row*w.gang.Cols+col)
		return func(lane int) *ir.Value { return w.Offset(address(w.Int(ir.I64, int64(lane))), back) }
	}
}

// addressByLane returns a function that gives one lane's address in part i.
func (w *widener) addressByLane(at location, i int) func(lane *ir.Value) *ir.Value {
	index := w.byLane(3, at.index.parts[i])
	return func(lane *ir.Value) *ir.Value {
		offset := index(lane)
		if offset.Type == ir.I32 {
			offset = w.Emit(ir.SExt, ir.I64, offset)
		}
		return w.Emit(ir.PtrAdd, ir.Ptr, at.bases[i], w.BinaryInt(ir.Mul, offset, at.scale))
	}
}

// movePiece loads, or stores value, vector i of a piece's untransposed vectors.
func (w *widener) movePiece(b *bundle, p piece, i int, record func(int) *ir.Value, value *ir.Value) *ir.Value {
	like, t := b.members[0], w.vec(b.members[0].AccessType())
	var addresses []*ir.Value
	for lane := i; lane < w.gang.Lanes; lane += p.count {
		addresses = append(addresses, w.Offset(record(lane), int64(p.first)*b.size))
	}
	if len(addresses) == 1 {
		return w.access(like, t, addresses[0], value, nil)
	}
	if value != nil {
		v := w.EmitLike(like, ir.Void, append(addresses, value)...)
		v.Op = ir.StorePieces
		return v
	}
	v := w.EmitLike(like, t, addresses...)
	v.Op = ir.LoadPieces
	return v
}

// loadRecords gives the fields for each part. A lone one is nil, and is gathered.
func (w *widener) loadRecords(b *bundle, s shape) (parts [][]*ir.Value) {
	records, pieces := w.records(b, s), slices.DeleteFunc(b.pieces(), func(p piece) bool { return p.count == 1 })
	w.build(s, func(row, col int) *ir.Value {
		parts = append(parts, w.unlessOff(w.maskFor(!s.rows, row, col), func() []*ir.Value {
			record, fields := records(row, col), make([]*ir.Value, b.used()+pieceBytes/word)
			for _, p := range pieces {
				loaded := make([]*ir.Value, p.count)
				for i := range loaded {
					loaded[i] = w.movePiece(b, p, i, record, nil)
				}
				copy(fields[p.first:], w.transpose(loaded))
			}
			return fields
		}))
		return nil
	})
	return parts
}

func (w *widener) storeRecords(b *bundle, s shape) {
	records, members, t := w.records(b, s), b.byField(), w.vec(b.members[0].AccessType())
	pieces := slices.DeleteFunc(b.pieces(), func(p piece) bool {
		if p.count == 1 {
			w.indexed(members[p.first], s)
		}
		return p.count == 1
	})
	w.build(s, func(row, col int) *ir.Value {
		record := records(row, col)
		for _, p := range pieces {
			fields := make([]*ir.Value, p.count)
			for i := range fields {
				fields[i] = w.as(t, w.stored(members[p.first+i], row, col))
			}
			for i, value := range w.transpose(fields) {
				w.movePiece(b, p, i, record, value)
			}
		}
		return nil
	})
}

// isTransposed reports whether an access runs down the gang's rows in memory, and not along them.
func (a *analysis) isTransposed(v *ir.Value) bool {
	p, size := a.of(v.Args[0]), int64(v.AccessType().Size())
	return p.isAffine() && p.dy == size && size >= word && abs(p.dx) > pieceBytes && v.Flags&ir.Volatile == 0
}

// transposed does such an access with the rows as the fields of a record.
func (w *widener) transposed(v *ir.Value, s shape) (wide, bool) {
	b := &bundle{members: []*ir.Value{v}, size: int64(v.AccessType().Size())}
	count := min(int(pieceBytes/b.size), w.gang.Rows&-w.gang.Rows)
	if !w.isFull() || !w.shapes.isTransposed(v) || count < 2 {
		return wide{}, false
	}
	w.explain(v.Pos, "%s runs down the rows, and is transposed", v.Op)
	p, got := w.of(v.Args[0]), make([][]*ir.Value, w.gang.Cols)
	return w.build(s, func(row, col int) *ir.Value {
		if row%count == 0 {
			start, moved := w.start(p, row, col), make([]*ir.Value, count)
			if v.Op == ir.Store {
				for i := range moved {
					moved[i] = w.stored(v, row+i, col)
				}
				moved = w.transpose(moved)
			}
			for i := range moved {
				moved[i] = w.movePiece(b, piece{0, count}, i, func(lane int) *ir.Value { return w.Offset(start, int64(lane)*p.dx) }, moved[i])
			}
			if got[col] = moved; v.Op == ir.Load {
				got[col] = w.transpose(moved)
			}
		}
		return got[col][row%count]
	}), true
}

// transpose treats n vectors as a row of n by n squares, and transposes each.
func (w *widener) transpose(rows []*ir.Value) []*ir.Value {
	n := len(rows)
	for range log2(n) {
		next := make([]*ir.Value, n)
		for i := range next {
			pair, odd := rows[2*i%n:], 2*i/n
			next[i] = w.shuffle(pair[0], pair[1], func(lane int) int {
				from := 2*(lane%n) + odd
				return from/n*w.gang.Lanes + lane - lane%n + from%n
			})
		}
		rows = next
	}
	return rows
}
