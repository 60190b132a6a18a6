package legal

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

func (r *rewriter) isWide(t ir.Type) bool { return t.Size() > r.target.VectorBytes }

func halved(t ir.Type) ir.Type { return t.Vec(t.Lanes() / 2) }

// splitter replaces each vector that exceeds a register by its two halves. An operation that mixes
// such vectors with others works on their halves too, taken by Low and High and joined by Concat.
type splitter struct {
	*rewriter
	halves [][2]*ir.Value
	phis   []*ir.Value
}

func (r *rewriter) split() {
	s := &splitter{rewriter: r, halves: make([][2]*ir.Value, r.NumValues())}
	params := r.Params
	r.Params = nil
	for _, p := range params {
		if v := p.Value; r.isWide(v.Type) {
			s.halves[v.ID] = [2]*ir.Value{r.AddParam(p.Name, halved(v.Type)), r.AddParam(p.Name, halved(v.Type))}
		} else {
			v.Imm = uint64(len(r.Params))
			r.Params = append(r.Params, p)
		}
	}
	r.each(s.value)
	for _, phi := range s.phis {
		for side, half := range s.halves[phi.ID] {
			for i, a := range half.Args {
				half.Args[i] = s.half(a, side)
			}
		}
	}
	for _, b := range r.Blocks {
		b.Args = s.flatten(b.Args)
	}
}

func (s *splitter) wide(v *ir.Value) bool { return s.isWide(v.Type) }

func (s *splitter) flatten(args []*ir.Value) []*ir.Value {
	if !slices.ContainsFunc(args, s.wide) {
		return args
	}
	var flat []*ir.Value
	for _, a := range args {
		if s.wide(a) {
			flat = append(flat, s.half(a, 0), s.half(a, 1))
		} else {
			flat = append(flat, a)
		}
	}
	return flat
}

// half returns the lower or the upper half of the vector x.
func (s *splitter) half(x *ir.Value, side int) *ir.Value {
	t := halved(x.Type)
	switch {
	case isConstant(x):
		return s.mapLeaf(x, t, side*t.Lanes(), func(c uint64) uint64 { return c })
	case x.Op == Concat:
		return x.Args[side]
	case x.Op == ir.Splat:
		side = 0
	}
	known := &s.halves[x.ID][side]
	if !s.wide(x) && (*known == nil || (*known).Block != s.Block) {
		*known = s.op(Low+ir.Op(side), t, x)
	}
	return *known
}

// value is the rule. It drops a wide value, whose uses find its halves by its id.
func (s *splitter) value(v *ir.Value) *ir.Value {
	resolve(v.Args)
	switch {
	case !s.wide(v) && !slices.ContainsFunc(v.Args, s.wide):
		return nil
	case v.Op == ir.Call:
		v.Args = s.flatten(v.Args)
		return nil
	case v.Op == ir.Extract:
		n := uint64(v.Args[0].Type.Lanes() / 2)
		v.Args[0], v.Imm = s.half(v.Args[0], int(v.Imm/n)), v.Imm%n
		return nil
	case v.Op == ir.Phi:
		s.phis = append(s.phis, v)
	}
	low := s.side(v, 0)
	high := low
	if v.Op != ir.Splat {
		high = s.side(v, 1)
	}
	if v.Type == ir.Void {
		return high
	}
	if !s.wide(v) {
		return s.op(Concat, v.Type, low, high)
	}
	s.halves[v.ID] = [2]*ir.Value{low, high}
	return v
}

// side appends one half of the operation v.
func (s *splitter) side(v *ir.Value, side int) *ir.Value {
	t := v.Type
	if t != ir.Void {
		t = halved(t)
	}
	n := t.Lanes()
	switch v.Op {
	case ir.Phi:
		return s.like(v, t, v.Args...)
	case ir.Build:
		return s.like(v, t, v.Args[side*n:][:n]...)
	case ir.LoadPieces, ir.StorePieces:
		return s.pieces(v, t, side)
	case ir.Result:
		half := s.like(v, t, v.Args...)
		half.Aux = side
		return half
	case ir.Shuffle:
		return s.shuffle(t, v.Args, v.Aux.([]int)[side*n:][:n])
	case ir.Permute:
		index := s.half(v.Args[1], side)
		inLow := s.binInt(ir.And, index, int64(n))
		cond := s.op(ir.Eq, t.Of(ir.I1), inLow, s.Int(index.Type, 0))
		if !s.target.MaskRegs {
			cond.Type = index.Type
			cond = s.maskFor(t, cond)
		}
		return s.sel(cond, s.like(v, t, s.half(v.Args[0], 0), index), s.like(v, t, s.half(v.Args[0], 1), index))
	}
	var store [4]*ir.Value
	args := append(store[:0], v.Args...)
	for i, a := range args {
		if a.Type.IsVector() {
			args[i] = s.half(a, side)
		}
	}
	if side == 1 && (v.Op == ir.Load || v.Op == ir.Store) {
		args[0] = s.Offset(args[0], int64(Data(v).Type.Size()/2))
	}
	return s.like(v, t, args...)
}

func (s *splitter) pieces(v *ir.Value, t ir.Type, side int) *ir.Value {
	n := len(v.Pieces()) / 2
	args, op, plain := v.Args[side*n:][:n:n], v.Op, ir.Load
	if v.Op == ir.StorePieces {
		args, plain = append(args, s.half(Data(v), side)), ir.Store
	}
	if n == 1 {
		op = plain
	}
	return s.put(s.variant(v, op, t, args...))
}

// shuffle chooses lanes from the four halves of two vectors.
func (s *splitter) shuffle(t ir.Type, from []*ir.Value, pick []int) *ir.Value {
	n := t.Lanes()
	var used []int
	for _, p := range pick {
		if p >= 0 && !slices.Contains(used, p/n) {
			used = append(used, p/n)
		}
	}
	if used == nil {
		return s.Undef(t)
	}
	source := func(i int) *ir.Value {
		h := used[min(i, len(used)-1)]
		return s.half(from[h/2], h%2)
	}
	picks := [3][]int{make([]int, n), make([]int, n), make([]int, n)} // from two halves, the other two, and both
	for i, p := range pick {
		picks[0][i], picks[1][i], picks[2][i] = -1, -1, -1
		if p >= 0 {
			u := slices.Index(used, p/n)
			picks[u/2][i], picks[2][i] = u%2*n+p%n, u/2*n+i
		}
	}
	emit := func(a, b *ir.Value, pick []int) *ir.Value {
		v := s.op(ir.Shuffle, t, a, b)
		v.Aux = pick
		return v
	}
	first := emit(source(0), source(1), picks[0])
	if len(used) <= 2 {
		return first
	}
	return emit(first, emit(source(2), source(3), picks[1]), picks[2])
}
