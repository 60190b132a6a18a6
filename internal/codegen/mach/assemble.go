package mach

import (
	"encoding/binary"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// Always is the condition of a plain jump.
const Always uint8 = 255

// Encoder is a target's half of assembly. Its methods append to Assembler.Code.
type Encoder interface {
	Prologue()
	Epilogue()
	Inst(in *Inst)
	// Move must leave the condition flags alone if keepFlags.
	Move(m *Move, keepFlags bool)
	// JumpSize is the size of a jump that goes that far from its own start.
	JumpSize(cond uint8, distance int) int
	Jump(cond uint8, distance, size int)
	Pad(size int)
	// Patch completes the reference at the start of code to what lies that far from there.
	Patch(code []byte, distance int)
}

// Symbol is a function's place in the text.
type Symbol struct {
	Name         string
	Offset, Size int
}

// Line says that the code from Offset to the next Line came from Pos.
type Line struct {
	Offset int
	Pos    source.Pos
}

// TrapSite is an illegal instruction that a kernel runs to stop itself.
type TrapSite struct {
	Offset int
	Code   ir.TrapCode
}

// Assembler is the shared half. It has the blocks' bodies encoded first, then finds the shortest
// jumps that reach, and copies the bodies out with the jumps and the padding between them.
type Assembler struct {
	Func *Func // being encoded
	Code []byte

	CodeBytes int
	Symbols   []Symbol
	Lines     []Line
	Traps     []TrapSite

	encoder Encoder
	refs    []reference
	pool    []byte
	pooled  map[poolKey]int
}

// reference is a place in the code that names a function, or else an offset into the pool.
type reference struct {
	at, offset int
	callee     *Func
}

type poolKey struct {
	leaf *ir.Value
	size int
}

// piece is a block on its way into the text.
type piece struct {
	body               []byte
	from               int // of the body, as first encoded
	offset, pad        int
	jumps              [2]jump
	aligned            bool
	refs, lines, traps int // where its entries in those lists end
}

type jump struct {
	to   *Block
	cond uint8
	size int
}

const (
	loopAlign = 32 // bytes, which a processor fetches at once
	poolAlign = 64 // bytes, of the widest vector
)

// Assemble leaves the functions in Code, in that order, and their constants after them.
func (a *Assembler) Assemble(e Encoder, funcs []*Func) {
	a.encoder = e
	starts := make(map[*Func]int, len(funcs))
	for _, f := range funcs {
		e.Pad(Align(len(a.Code), loopAlign) - len(a.Code))
		start := len(a.Code)
		a.function(f)
		starts[f] = start
		a.Symbols = append(a.Symbols, Symbol{f.Name, start, len(a.Code) - start})
	}
	a.CodeBytes = len(a.Code)
	e.Pad(Align(len(a.Code), poolAlign) - len(a.Code))
	for _, r := range a.refs {
		target := len(a.Code)
		if r.callee != nil {
			target = starts[r.callee]
		}
		e.Patch(a.Code[r.at:], target+r.offset-r.at)
	}
	// An instruction may read a whole register's worth where only a part matters.
	a.Code = append(append(a.Code, a.pool...), make([]byte, poolAlign)...)
}

func (a *Assembler) function(f *Func) {
	order, aligned := layout(f)
	text, done := a.Code, piece{refs: len(a.refs), lines: len(a.Lines), traps: len(a.Traps)}
	a.Func, a.Code = f, make([]byte, 0, 8*len(f.Values)+64)
	a.Lines = slices.Grow(a.Lines, len(f.Values)/4)
	pieces := make([]piece, len(f.Blocks))
	for i, b := range order {
		p := &pieces[b.ID]
		p.from, p.aligned = len(a.Code), aligned[b.ID]
		a.body(b)
		p.body, p.refs, p.lines, p.traps = a.Code[p.from:], len(a.refs), len(a.Lines), len(a.Traps)
		var next *Block
		if i+1 < len(order) {
			next = order[i+1]
		}
		p.jumps = exits(b, next)
	}
	end := a.relax(order, pieces, len(text))
	a.Code = slices.Grow(text, end-len(text)+len(a.pool)+2*poolAlign)
	for _, b := range order {
		p := &pieces[b.ID]
		a.encoder.Pad(p.pad)
		a.Code = append(a.Code, p.body...)
		for _, j := range p.jumps {
			if j.to != nil {
				a.encoder.Jump(j.cond, pieces[j.to.ID].offset-len(a.Code), j.size)
			}
		}
		for ; done.refs < p.refs; done.refs++ {
			a.refs[done.refs].at += p.offset - p.from
		}
		for ; done.lines < p.lines; done.lines++ {
			a.Lines[done.lines].Offset += p.offset - p.from
		}
		for ; done.traps < p.traps; done.traps++ {
			a.Traps[done.traps].Offset += p.offset - p.from
		}
	}
}

func (a *Assembler) body(b *Block) {
	if b.ID == 0 {
		a.line(source.NoPos)
		a.encoder.Prologue()
	}
	moves := b.Moves
	for i := range b.Insts {
		in := &b.Insts[i]
		for ; len(moves) > 0 && int(moves[0].At) == i; moves = moves[1:] {
			a.encoder.Move(&moves[0], i > 0 && b.Insts[i-1].SetsFlags())
		}
		a.line(in.Pos)
		if in.Kind == Trap {
			a.Traps = append(a.Traps, TrapSite{len(a.Code), ir.TrapCode(in.Imm)})
		}
		a.encoder.Inst(in)
	}
	for i := range moves {
		a.encoder.Move(&moves[i], len(b.Succs) > 1)
	}
	if len(b.Succs) == 0 {
		a.encoder.Epilogue()
	}
}

func (a *Assembler) line(pos source.Pos) {
	if n := len(a.Lines); n == 0 || a.Lines[n-1].Pos != pos {
		a.Lines = append(a.Lines, Line{len(a.Code), pos})
	}
}

// exits returns the jumps that end b when next follows it.
func exits(b, next *Block) (jumps [2]jump) {
	if len(b.Succs) == 0 {
		return jumps
	}
	last := b.Succs[len(b.Succs)-1]
	if first := b.Succs[0]; first != last {
		jumps[0] = jump{to: first, cond: b.Cond}
		if first == next || last != next && last.ID <= b.ID {
			jumps[0], last = jump{to: last, cond: b.Cond ^ 1}, first
		}
	}
	if last != next {
		jumps[1] = jump{to: last, cond: Always}
	}
	return jumps
}

// relax gives the pieces their offsets, lengthening jumps until they all reach, and returns the end.
func (a *Assembler) relax(order []*Block, pieces []piece, start int) (end int) {
	for round, grew := 0, true; grew; round++ {
		end, grew = start, round == 0
		for _, b := range order {
			p := &pieces[b.ID]
			if p.aligned {
				p.pad = Align(end, loopAlign) - end
			}
			p.offset = end + p.pad
			end = p.offset + len(p.body) + p.jumps[0].size + p.jumps[1].size
		}
		for _, b := range order {
			p := &pieces[b.ID]
			at := p.offset + len(p.body)
			for i := range p.jumps {
				if j := &p.jumps[i]; j.to != nil {
					size := a.encoder.JumpSize(j.cond, pieces[j.to.ID].offset-at)
					at += j.size
					j.size, grew = max(j.size, size), grew || size > j.size
				}
			}
		}
	}
	return end
}

// ReferToCallee notes that the code about to be appended names the target of the call in.
func (a *Assembler) ReferToCallee(in *Inst) {
	a.refs = append(a.refs, reference{at: len(a.Code), callee: a.Func.Callees[in.Imm]})
}

// ReferToPool notes that the code about to be appended names that offset into the pool.
func (a *Assembler) ReferToPool(offset int) {
	a.refs = append(a.refs, reference{at: len(a.Code), offset: offset})
}

// Pool returns the offset in the pool of size bytes, a power of two, that repeat the constant leaf.
func (a *Assembler) Pool(leaf *ir.Value, size int) int {
	key := poolKey{leaf, size}
	if offset, ok := a.pooled[key]; ok {
		return offset
	}
	if a.pooled == nil {
		a.pooled = map[poolKey]int{}
	}
	offset := Align(len(a.pool), size)
	a.pool = append(a.pool, make([]byte, offset+size+8-len(a.pool))...)
	lanes, step := []uint64{leaf.Imm}, max(4, leaf.Type.Elem().Size())
	if leaf.Type.Elem() == ir.I1 {
		lanes[0] = MaskBits(leaf)
	} else if leaf.Op == ir.ConstVec {
		lanes = leaf.Aux.([]uint64)
	}
	for i := 0; i*step < size; i++ {
		binary.LittleEndian.PutUint64(a.pool[offset+i*step:], lanes[i%len(lanes)])
	}
	a.pool, a.pooled[key] = a.pool[:offset+size], offset
	return offset
}

// MaskBits has a bit for each lane of the constant mask leaf.
func MaskBits(leaf *ir.Value) (set uint64) {
	if leaf.Op != ir.ConstVec {
		return leaf.Imm<<leaf.Type.Lanes() - leaf.Imm
	}
	for i, lane := range leaf.Aux.([]uint64) {
		set |= lane << i
	}
	return set
}
