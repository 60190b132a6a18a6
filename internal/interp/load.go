package interp

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// register holds one lane of a value for each work-item of a warp. A vector takes several in a row.
type register int32

// instruction is an operation on one lane or, where whole is set, on all that whole has.
type instruction struct {
	op       ir.Op
	to, from ir.Type
	space    ir.Space
	dst      register
	args     [4]register
	imm      uint64
	pos      source.Pos
	whole    *ir.Value
}

type exit uint8

const (
	jump    exit = iota // to next[0]
	call                // as jump
	branch              // to next[0] where operand is true, else to next[1]
	resume              // to the segment that operand holds
	barrier             // to the following segment, once the group is here
	finish
)

// segment is a run of instructions that work-items go through together.
type segment struct {
	code    []instruction
	exit    exit
	operand register
	next    [2]int
	pos     source.Pos

	wholeGroup bool // its barrier fails if a work-item has ended
}

const noSegment = -1

// preset is a register that holds the same thing throughout a run.
type preset struct {
	register register
	space    ir.Space // Private and Local make bits an offset into that memory
	bits     uint64
}

// place is where a value is kept.
type place struct {
	first register
	lanes int
}

func lanesOf(places []place) (registers []register) {
	for _, p := range places {
		for lane := range register(p.lanes) {
			registers = append(registers, p.first+lane)
		}
	}
	return registers
}

type function struct {
	*ir.Func
	start     int
	results   []place
	caller    register         // the segment to resume
	values    []register       // by id; 0 until assigned
	incoming  []register       // by a phi's id: where predecessors leave its next value
	variables map[uint64]place // of GetVar and SetVar
}

type loader struct {
	*Program
	*function // the one being loaded
	address   func(*ir.Variable) uint64
	functions map[*ir.Func]*function
	locals    map[*ir.Variable]uint64
	constants map[uint64]register
	code      []instruction // of the open segment
}

func newLoader(p *Program, address func(*ir.Variable) uint64) *loader {
	p.registers = 1
	return &loader{
		Program: p, address: address, functions: map[*ir.Func]*function{},
		locals: map[*ir.Variable]uint64{}, constants: map[uint64]register{},
	}
}

// load flattens f, after the functions that it calls.
func (l *loader) load(f *ir.Func) *function {
	if loaded := l.functions[f]; loaded != nil {
		return loaded
	}
	isEntry := len(l.functions) == 0
	fn := &function{
		Func: f, caller: l.allocate(1), variables: map[uint64]place{},
		values: make([]register, f.NumValues()), incoming: make([]register, f.NumValues()),
	}
	l.functions[f] = fn
	for _, t := range f.Results {
		fn.results = append(fn.results, place{l.allocate(t.Lanes()), t.Lanes()})
	}
	steps := order(f)
	for _, s := range steps {
		for _, v := range s.block.Values {
			if v.Op == ir.Call {
				l.load(v.Aux.(*ir.Func))
			}
		}
	}
	l.function, fn.start = fn, len(l.segments)
	for _, p := range f.Params {
		l.of(p.Value)
		l.needsGroups = l.needsGroups || p.Space == ir.Local
	}
	l.loadBlocks(steps, isEntry)
	return fn
}

func (l *loader) loadBlocks(steps []step, isEntry bool) {
	type marks struct{ first, last, loopEnd int }
	at := make([]marks, l.NumBlocks())
	for _, s := range steps {
		b := s.block
		if s.loopEnd {
			at[b.ID].loopEnd = l.close(segment{exit: jump, next: [2]int{at[b.ID].first}})
			continue
		}
		at[b.ID].first = len(l.segments)
		for _, v := range b.Values {
			l.loadValue(v)
		}
		at[b.ID].last = l.close(l.loadExit(b, isEntry))
	}
	for _, s := range steps {
		from := at[s.block.ID].last
		for i, to := range s.block.Succs {
			if l.segments[from].next[i] = at[to.ID].first; at[to.ID].first <= from {
				l.segments[from].next[i] = at[to.ID].loopEnd
			}
		}
	}
}

func (l *loader) loadExit(b *ir.Block, isEntry bool) segment {
	for _, to := range b.Succs {
		edge := to.PredIndex(b)
		for _, phi := range to.Phis() {
			if phi.Op == ir.Phi {
				l.move(l.incomingOf(phi), l.of(phi.Args[edge]), phi.Type.Lanes())
			}
		}
	}
	switch b.Exit {
	case ir.Jump:
		return segment{exit: jump, pos: b.Pos}
	case ir.Branch:
		return segment{exit: branch, operand: l.of(b.Args[0]), pos: b.Pos}
	}
	for i, v := range b.Args {
		l.move(l.results[i].first, l.of(v), v.Type.Lanes())
	}
	if isEntry {
		return segment{exit: finish}
	}
	return segment{exit: resume, operand: l.caller}
}

// close ends the open segment as s says, and returns its number.
func (l *loader) close(s segment) int {
	s.code, l.code = slices.Clip(l.code), l.code[len(l.code):]
	l.segments = append(l.segments, s)
	return len(l.segments) - 1
}

func (l *loader) loadValue(v *ir.Value) {
	lanes := v.Type.Lanes()
	l.needsGroups = l.needsGroups || v.Op.Convergent()
	l.hasSubGroups = l.hasSubGroups || v.Op.Convergent() && v.Op != ir.Barrier
	l.hasAtomics = l.hasAtomics || v.Op == ir.Atomic || v.Op == ir.CmpXchg || v.Flags&ir.Volatile != 0
	switch v.Op {
	case ir.Copy, ir.SubGroupSync:
	case ir.Phi:
		l.move(l.of(v), l.incomingOf(v), lanes)
	case ir.GetVar:
		l.move(l.of(v), l.variable(v.Imm, lanes), lanes)
	case ir.SetVar:
		lanes = v.Args[0].Type.Lanes()
		l.move(l.variable(v.Imm, lanes), l.of(v.Args[0]), lanes)
	case ir.ToGeneric:
		l.move(l.of(v), l.of(v.Args[0]), lanes)
	case ir.Extract:
		l.move(l.of(v), l.of(v.Args[0])+register(v.Imm), 1)
	case ir.Splat, ir.Build:
		for lane := range lanes {
			l.move(l.of(v)+register(lane), l.of(v.Args[lane%len(v.Args)]), 1)
		}
	case ir.Alloca:
		align := max(int(v.Align), 1)
		offset := alignUp(l.privateBytes, align)
		l.presets = append(l.presets, preset{l.of(v), ir.Private, uint64(offset)})
		l.privateBytes, l.privateAlign = offset+int(v.Imm), max(l.privateAlign, align)
	case ir.Call:
		l.loadCall(v)
	case ir.Result:
		l.move(l.of(v), l.functions[v.Args[0].Aux.(*ir.Func)].results[v.Imm].first, lanes)
	case ir.Barrier:
		l.close(segment{exit: barrier, pos: v.Pos, wholeGroup: v.Imm == ir.WholeGroup})
	case ir.Load, ir.Store, ir.Gather, ir.Scatter:
		l.loadAccess(v)
	case ir.LoadPieces, ir.StorePieces:
		l.loadPieces(v)
	default:
		l.loadOperation(v)
	}
}

func (l *loader) loadCall(v *ir.Value) {
	callee := l.functions[v.Aux.(*ir.Func)]
	for i, a := range v.Args {
		l.move(callee.values[callee.Params[i].Value.ID], l.of(a), a.Type.Lanes())
	}
	l.move(callee.caller, l.constant(uint64(len(l.segments)+1)), 1)
	l.close(segment{exit: call, next: [2]int{callee.start}, pos: v.Pos})
}

// loadAccess makes each lane of any access a Gather or a Scatter of (base, index, mask, value).
func (l *loader) loadAccess(v *ir.Value) {
	in := instruction{op: ir.Gather, from: ir.I64, space: v.Space, pos: v.Pos}
	data, rest := v, v.Args[1:]
	var index *ir.Value
	if v.Op == ir.Gather || v.Op == ir.Scatter {
		index, rest = rest[0], rest[1:]
	}
	if v.Op.Writes() {
		in.op, data, rest = ir.Scatter, rest[0], rest[1:]
	}
	in.to, in.imm = data.Type.Elem(), uint64(data.Type.Elem().Size())
	for lane := range data.Type.Lanes() {
		in.dst = l.lane(data, lane)
		in.args = [4]register{l.of(v.Args[0]), l.constant(uint64(lane)), l.constant(1), in.dst}
		if index != nil {
			in.args[1], in.from, in.imm = l.lane(index, lane), index.Type.Elem(), v.Imm
		}
		if len(rest) > 0 {
			in.args[2] = l.lane(rest[0], lane)
		}
		l.code = append(l.code, in)
	}
}

func (l *loader) loadPieces(v *ir.Value) {
	op, data := ir.Gather, v
	if v.Op == ir.StorePieces {
		op, data = ir.Scatter, v.Args[len(v.Args)-1]
	}
	elem, run := data.Type.Elem(), data.Type.Lanes()/len(v.Pieces())
	for lane := range data.Type.Lanes() {
		in := instruction{op: op, to: elem, from: ir.I64, imm: uint64(elem.Size()), dst: l.lane(data, lane), pos: v.Pos}
		in.args = [4]register{l.of(v.Args[lane/run]), l.constant(uint64(lane % run)), l.constant(1), in.dst}
		l.code = append(l.code, in)
	}
}

func (l *loader) loadOperation(v *ir.Value) {
	in := instruction{op: v.Op, to: v.Type.Elem(), space: v.Space, imm: v.Imm, pos: v.Pos}
	lanes := v.Type.Lanes()
	if len(v.Args) > 0 {
		in.from = v.Args[0].Type.Elem()
	}
	if v.Op >= ir.Shuffle || v.Op == ir.Bitcast && lanes != v.Args[0].Type.Lanes() {
		in.whole, lanes = v, 1
	}
	for lane := range lanes {
		in.dst = l.lane(v, lane)
		for i, a := range v.Args {
			in.args[i] = l.lane(a, lane)
		}
		l.code = append(l.code, in)
	}
}

func (l *loader) move(dst, src register, lanes int) {
	for lane := range register(lanes) {
		l.code = append(l.code, instruction{op: ir.Copy, dst: dst + lane, args: [4]register{src + lane}})
	}
}

func (l *loader) allocate(lanes int) register {
	l.registers += lanes
	return register(l.registers - lanes)
}

// lane is the register of one of v's lanes. A scalar serves for all.
func (l *loader) lane(v *ir.Value, lane int) register {
	return l.of(v) + register(min(lane, v.Type.Lanes()-1))
}

// of is v's first register.
func (l *loader) of(v *ir.Value) register {
	for v.Op == ir.Copy {
		v = v.Args[0]
	}
	if l.values[v.ID] == 0 {
		l.values[v.ID] = l.allocate(v.Type.Lanes())
		l.presetLeaf(v, l.values[v.ID])
	}
	return l.values[v.ID]
}

func (l *loader) presetLeaf(v *ir.Value, first register) {
	switch v.Op {
	case ir.Const, ir.ConstVec:
		lanes := make([]uint64, v.Type.Lanes())
		ir.Eval(v, lanes, nil)
		for i, bits := range lanes {
			l.presets = append(l.presets, preset{first + register(i), ir.Constant, bits})
		}
	case ir.Addr:
		g := v.Aux.(*ir.Variable)
		l.presets = append(l.presets, preset{first, g.Space, l.locate(g)})
	}
}

// locate is a variable's address or, in Local space, its offset.
func (l *loader) locate(g *ir.Variable) uint64 {
	if g.Space != ir.Local {
		return l.address(g)
	}
	if _, ok := l.locals[g]; !ok {
		offset := alignUp(l.scratchBytes, max(g.Align, 1))
		l.locals[g], l.scratchBytes, l.needsGroups = uint64(offset), offset+g.Size, true
	}
	return l.locals[g]
}

func (l *loader) constant(bits uint64) register {
	if l.constants[bits] == 0 {
		l.constants[bits] = l.allocate(1)
		l.presets = append(l.presets, preset{l.constants[bits], ir.Constant, bits})
	}
	return l.constants[bits]
}

func (l *loader) incomingOf(phi *ir.Value) register {
	if l.incoming[phi.ID] == 0 {
		l.incoming[phi.ID] = l.allocate(phi.Type.Lanes())
	}
	return l.incoming[phi.ID]
}

func (l *loader) variable(index uint64, lanes int) register {
	if l.variables[index].lanes == 0 {
		l.variables[index] = place{l.allocate(lanes), lanes}
	}
	return l.variables[index].first
}
