package simplify

import (
	"slices"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// The walk's view of memory is a chain of the writes on the way down the dominator tree. Where paths
// join, the writes on all of them are added as ones that may have happened. A load follows the
// chain back to the first write that could affect it. If that is a store to the same place it has
// its answer; otherwise that link is the version of memory that it reads, and loads of one address
// and one version are equal.
//
// Assumes: what analysis.Location does, and that Parameter.Data is what the launch passes (tested at launch).

// Limits that keep the work for each load and each join constant.
const (
	maxChainSteps = 64 // that a load looks back
	maxJoinBlocks = 96 // searched for the writes between a join and its dominator
	maxJoinWrites = 32 // on the way to a join, past which all of memory counts as written
)

type memory struct {
	links   []link
	current int32
	blocks  []blockMemory
	writes  []*ir.Value // of the whole function, block by block
	work    []*ir.Block
	quads   bool // a vector of four has been loaded
}

type link struct {
	analysis.Location
	store    *ir.Value // if it certainly ran
	previous int32
}

type blockMemory struct {
	first, end int32 // in writes
	last       int32 // the chain as the block leaves it
	seenFrom   int32
}

func (m *memory) startMemory(f *ir.Func) {
	m.links, m.writes, m.quads = append(m.links[:0], link{}), m.writes[:0], false
	m.blocks = ir.ClearedTable(m.blocks, len(f.Blocks))
	for i, b := range f.Blocks {
		m.blocks[i].first = int32(len(m.writes))
		for _, v := range b.Values {
			if analysis.ChangesMemory(v) {
				m.writes = append(m.writes, v)
			}
		}
		m.blocks[i].end = int32(len(m.writes))
	}
}

func (m *memory) push(l analysis.Location, store *ir.Value) {
	m.links = append(m.links, link{l, store, m.current})
	m.current = int32(len(m.links) - 1)
}

func (m *memory) enterMemory(b, dominator *ir.Block) {
	if m.current = 0; dominator == nil || len(m.writes) == 0 {
		return
	}
	m.current = m.blocks[dominator.ID].last
	m.work = append(m.work[:0], b)
	for i, start := 0, len(m.links); i < len(m.work); i++ {
		for _, p := range m.work[i].Preds {
			info := &m.blocks[p.ID]
			if p == dominator || info.seenFrom == b.ID {
				continue
			}
			if len(m.work) > maxJoinBlocks || len(m.links)-start+int(info.end-info.first) > maxJoinWrites {
				m.push(analysis.Location{Space: ir.Generic}, nil)
				return
			}
			info.seenFrom, m.work = b.ID, append(m.work, p)
			for _, v := range m.writes[info.first:info.end] {
				m.push(analysis.Locate(v), nil)
			}
		}
	}
}

func (m *memory) leaveMemory(b *ir.Block) { m.blocks[b.ID].last = m.current }

// visitEffect is visit for a value that is not pure.
func (s *simplifier) visitEffect(v *ir.Value) *ir.Value {
	if v.Op.IsAccess() && v.Flags&ir.Volatile == 0 {
		mask := v.Mask()
		switch {
		// An access with no lane on does nothing, and a store of undef may leave what is there.
		case mask != nil && mask.IsInt(0), v.Op == ir.Store && v.Args[1].Op == ir.Undef:
			return choose(v.Op.Writes(), v, s.f.Undef(v.Type))
			// One with every lane on needs no mask.
		case mask != nil && mask.IsInt(1) && (v.Op == ir.Load || v.Op == ir.Store):
			v.Args = v.Args[:len(v.Args)-1]
		}
		if !v.Op.Writes() {
			return s.load(v)
		}
	}
	switch {
	case v.Op == ir.Trap && v.Args[0].IsInt(0):
		return v
	case v.Op == ir.Some && v.Args[0].Op == ir.Const:
		return v.Args[0]
		// What follows runs only if it did not trap.
	case v.Op == ir.Trap:
		s.AssumeFalse(v.Args[0])
	case analysis.ChangesMemory(v):
		s.push(analysis.Locate(v), choose(v.Op == ir.Store && v.Flags&ir.Volatile == 0, v, nil))
	}
	s.out = append(s.out, v)
	return v
}

func (s *simplifier) load(v *ir.Value) *ir.Value {
	l := analysis.Locate(v)
	if c := s.constantAt(&l, v.Type); c != nil {
		return c
	}
	version := choose(v.Space == ir.Constant, 0, s.current)
	for steps := 0; version != 0 && steps < maxChainSteps; steps++ {
		write := &s.links[version]
		if !l.Overlaps(&write.Location, s.f.Params) {
			version = write.previous
			continue
		}
		// store(pointer, x); load(pointer) => x
		if store := write.store; store != nil && l.SameAs(&write.Location) {
			if mask := store.Mask(); mask == nil || mask == v.Mask() {
				return s.emit(ir.Bitcast, v.Type, store.Args[1])
			}
		}
		break
	}
	if lane := s.loadedLane(v, &l, version); lane != nil {
		return lane
	}
	if s.quads = s.quads || v.Type.Lanes() == 4; s.hints != nil && v.Type.IsInt() {
		s.Define(v)
	}
	return s.share(v, version)
}

// loadedLane finds what v loads in a vector of four that has been loaded, as p->w is in p->xyz.
func (s *simplifier) loadedLane(v *ir.Value, l *analysis.Location, version int32) *ir.Value {
	if !s.quads || v.Op != ir.Load || v.Type.IsVector() {
		return nil
	}
	if l.Offset < 0 || l.Offset >= 4*l.Size || l.Offset%l.Size != 0 {
		return nil
	}
	probe := ir.Value{Op: ir.Load, Type: v.Type.Vec(4), Space: v.Space, Args: []*ir.Value{l.Base}}
	if slot := s.find(&probe, version); s.available(slot) {
		return s.extract(slot.value, uint64(l.Offset/l.Size))
	}
	return nil
}

// constantAt gives the value at l if its bytes are fixed and known, or else nil.
func (s *simplifier) constantAt(l *analysis.Location, t ir.Type) *ir.Value {
	switch {
	case l.Base == nil || l.Offset < 0:
	case l.Base.Op == ir.Param:
		if data := s.f.Params[l.Base.Imm].Data; l.Offset <= int64(len(data))-l.Size {
			return decode(s.f, t, data[l.Offset:])
		}
	case l.Base.Op == ir.Addr && l.AlwaysValid():
		g, offset := l.Base.Aux.(*ir.Variable), int(l.Offset)
		if g.Space != ir.Constant {
			return nil
		}
		i := slices.IndexFunc(g.Relocs, func(r ir.Reloc) bool { return r.Offset-t.Size() < offset && offset < r.Offset+8 })
		if i < 0 {
			return decode(s.f, t, g.Data[min(offset, len(g.Data)):])
		}
	}
	return nil
}

// decode reads a constant from little-endian bytes, with zeros past their end.
func decode(f *ir.Func, t ir.Type, data []byte) *ir.Value {
	lanes, size := make([]uint64, t.Lanes()), t.Elem().Size()
	for i, b := range data[:min(len(data), t.Size())] {
		lanes[i/size] |= uint64(b) << (i % size * 8)
	}
	return f.ConstVec(t, lanes)
}
