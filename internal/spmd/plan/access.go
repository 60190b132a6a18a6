package plan

import (
	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/region"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// Kind is a way to do an access for a gang.
type Kind uint8

// The kinds, in the order in which they are tried. Package widen has a file for each that is not trivial.
const (
	Uniform     Kind = iota // one scalar access for each row
	Scalar                  // one for each work-item, where a gang has no lanes
	Packed                  // contiguous, with several columns in a register
	Contiguous              // upwards or downwards
	Table                   // a permutation of a small object that is held in vectors
	Window                  // a permutation of the vector or two that hold all the lanes, if they do
	Interleaved             // records that lie near each other: whole vectors, shuffled
	Shuffled                // the same, but they are no whole number of words: bytes are shuffled
	Transposed              // records that lie apart: a few fields of each at a time
	Butterfly               // contiguous, with the lanes exchanged
	Columnar                // contiguous down the gang's rows, and transposed
	Appended                // at the places that a counter has just given the lanes: compressed, and contiguous
	Tested                  // contiguous or uniform, if a test finds it so
	Gathered                // or scattered
	Combined                // an atomic operation on one address, done once for the gang
	Counted                 // one that adds 1
	LaneByLane              // any other
)

// kinds gives the words for each, and the cycles that it takes for each lane beyond a contiguous access.
// Where fields move together, those are for the first two.
var kinds = [...]struct {
	text   string
	cycles float64
}{
	Uniform:     {"is uniform", 0},
	Packed:      {"is contiguous", 0},
	Contiguous:  {"is contiguous", 0},
	Table:       {"is a permutation of a small table", 0},
	Window:      {"is of near neighbours: contiguous, and permuted", 0},
	Interleaved: {"is interleaved", 0.9},
	Shuffled:    {"is interleaved", 0},
	Transposed:  {"is of records that lie apart: one access for each, transposed", 0.9},
	Butterfly:   {"is contiguous, with its lanes exchanged", 0},
	Columnar:    {"runs down the rows, and is transposed", 0.9},
	Appended:    {"is at a counter's next places: compressed, and contiguous", 0},
	Tested:      {"is tested for contiguity at run time", 0},
	Gathered:    {"is gathered", 1.8},
	Combined:    {"runs once for the gang", 0},
	Counted:     {"runs once for the gang", 0},
	LaneByLane:  {"runs lane by lane", 0},
}

// Access is the plan for a load, a store or an atomic operation.
type Access struct {
	Kind      Kind
	Cycles    float64    // for each lane, beyond what a contiguous access takes
	Group     *Group     // those that it moves with, if any
	Addresses *Addresses // where the kind needs each lane's own
	Size      int        // of a Table, in bytes; of a Columnar access, the rows that are transposed together
	Flips     *ir.Value  // of a Butterfly: its index is Run ^ Flips
	Run       *ir.Value
	Counter   *ir.Value // of an Appended store: the atomic operation that gave its index
	Overruns  bool      // it may write a whole vector
	Ahead     int64     // bytes, by which it prefetches; or 0
	Streams   bool      // whole lines of a store bypass the caches, where they are aligned
	Unshared  bool      // no other thread touches what an atomic operation does, so it needs no lock
}

func sizeOf(v *ir.Value) int64 { return int64(v.AccessType().Size()) }

func (c *Copy) planAccesses(b *ir.Block) {
	var groups map[*ir.Value]*Group
	if c.Gang.Lanes > 1 {
		groups = c.findGroups(b)
	}
	for _, v := range b.Values {
		var a Access
		switch v.Op {
		case ir.Load, ir.Store:
			a = c.planAccess(v, groups[v])
			a.Cycles, a.Streams = c.cyclesOf(v, &a), c.streams(v, &a)
		case ir.Atomic, ir.CmpXchg:
			a = c.planAtomic(v)
		default:
			continue
		}
		c.Accesses[v] = new(a)
	}
}

func (c *Copy) planAccess(v *ir.Value, g *Group) Access {
	p := c.Of(v.Args[0])
	switch {
	case p.IsFlat():
		return Access{Kind: Uniform}
	case c.Gang.Lanes == 1:
		return Access{Kind: Scalar}
	case g != nil && !g.IsAlone(v):
		return Access{Kind: g.Kind, Group: g}
	case c.Of(v).IsPacked():
		return Access{Kind: Packed}
	case p.IsAffine() && p.Stride() == sizeOf(v):
		return Access{Kind: Contiguous}
	}
	a := c.planIndexed(v)
	a.Group = g
	return a
}

// planIndexed takes the cheapest means for an access whose lanes each have an address of their own.
func (c *Copy) planIndexed(v *ir.Value) Access {
	if size := c.tableSize(v); size > 0 {
		sum := c.FromRoot(v.Args[0])
		scale := min(sum.Scale(), shape.ScaleOf(sum.Constant), region.Word)
		return Access{Kind: Table, Size: size, Addresses: &Addresses{Form: Indexed, Sum: sum, Index: ir.I32, Scale: scale}}
	}
	if a, ok := c.planButterfly(v); ok {
		return a
	}
	if a, ok := c.planAppend(v); ok {
		return a
	}
	if rows := c.columnarRows(v); rows > 1 {
		return Access{Kind: Columnar, Size: rows}
	}
	at, step := c.planAddresses(v.Args[0]), c.Of(v.Args[0]).DX
	// A uniform access has no mask, so all its lanes must be on.
	if c.looksContiguous(v) && step%at.Scale == 0 && (step != 0 || c.isFull(v)) {
		// Lanes on both sides of a wrap cannot all lie in a small object.
		at.Clear = at.Clear || c.isFull(v) && c.IsSmall(v.Args[0])
		return Access{Kind: Tested, Addresses: at}
	}
	return Access{Kind: Gathered, Addresses: at}
}

// looksContiguous reports whether v's lanes are likely to step by one element, or, in a load, not at all.
func (c *Copy) looksContiguous(v *ir.Value) bool {
	p := c.Of(v.Args[0])
	return p.Kind == shape.Likely && (p.DX == sizeOf(v) || p.DX == 0 && v.Op == ir.Load)
}

// tableSize gives the bytes of the small variable or buffer that v loads an element of, or 0.
//
// Assumes: a table has the size that its variable or the Spec says (tested at launch), an index stays
// inside it (the specification), and an element lies within a word (proved by analysis.Alignments).
func (c *Copy) tableSize(v *ir.Value) (bytes int) {
	if v.Op != ir.Load || !v.IsPlainAccess() || v.Type.Size() > region.Word {
		return 0
	}
	args := c.kernel.Spec.Args
	if g, ok := analysis.Root(v.Args[0]).Aux.(*ir.Variable); ok {
		if g.Space == ir.Local || g.Space == ir.Constant && g.Relocs == nil {
			bytes = g.Size
		}
	} else if i := c.ArgumentOf(v.Args[0]); i >= 0 && args[i].Bytes%region.Word == 0 {
		bytes = args[i].Bytes
	}
	// Each further vector takes a permutation and a blend, and a gather a load for each lane.
	vectors := 4
	if c.kernel.machine.MaskRegs {
		vectors = c.Gang.Lanes
	}
	if bytes == 0 || bytes > vectors*c.Gang.Lanes*region.Word || (analysis.Alignments{}).Of(v.Args[0]) < v.Type.Size() {
		return 0
	}
	return bytes
}

// planButterfly covers an index that is a run of ids with some bits flipped, as in sorting networks and
// Fourier transforms. Its lanes stay within one aligned vector, and are only exchanged.
func (c *Copy) planButterfly(v *ir.Value) (Access, bool) {
	sum := c.TakeApart(v.Args[0])
	if len(sum.Lanewise) != 1 || sum.Lanewise[0].Scale != sizeOf(v) || !c.Of(sum.Root).IsFlat() {
		return Access{}, false
	}
	index := sum.Lanewise[0].Value
	if index.IsExt() && index.Args[0].Type == ir.I32 {
		index = index.Args[0]
	}
	if index.Op != ir.Xor {
		return Access{}, false
	}
	run, flips := index.Args[0], index.Args[1]
	if c.Of(run).IsFlat() {
		run, flips = flips, run
	}
	ids := c.Of(run)
	isAligned := ids.IsAffine() && ids.DX == 1 && ids.Zeros >= shape.Log2(c.Gang.Lanes)
	at := &Addresses{Form: Indexed, Sum: sum, Index: index.Type, Scale: sizeOf(v)}
	return Access{Kind: Butterfly, Run: run, Flips: flips, Addresses: at}, isAligned && c.Of(flips).IsFlat()
}

// planAppend covers a store whose index each lane has just drawn from one counter.
//
// Assumes: the indices do not wrap (they are all in one small object), and the same lanes are on at the
// counter and at the store (they are in one block).
func (c *Copy) planAppend(v *ir.Value) (Access, bool) {
	sum := c.TakeApart(v.Args[0])
	isIndexed := len(sum.Lanewise) == 1 && sum.Lanewise[0].Scale == sizeOf(v) && c.Of(sum.Root).IsFlat()
	if v.Op != ir.Store || !isIndexed || !sum.Lanewise[0].Value.IsExt() {
		return Access{}, false
	}
	counter := sum.Lanewise[0].Value.Args[0]
	if counter.Op == ir.Add && c.Of(counter.Args[1]).IsFlat() {
		counter = counter.Args[0]
	}
	if a := c.Accesses[counter]; a == nil || a.Kind != Counted || counter.Block != v.Block {
		return Access{}, false
	}
	isQueue := c.kernel.Queue != nil && v.Space == ir.Private
	at := &Addresses{Form: Indexed, Sum: sum, Index: ir.I32, Scale: sizeOf(v)}
	return Access{Kind: Appended, Counter: counter, Addresses: at, Overruns: isQueue}, c.IsSmall(v.Args[0])
}

// columnarRows serves an access that runs down the gang's rows in memory, and not along them. It gives
// how many can be taken as the fields of a record.
func (c *Copy) columnarRows(v *ir.Value) int {
	p, size := c.Of(v.Args[0]), sizeOf(v)
	runsDown := p.IsAffine() && p.DY == size && p.Stride() > PieceBytes
	if !runsDown || size < region.Word || !v.IsPlainAccess() || !c.isFull(v) {
		return 0
	}
	return min(int(PieceBytes/size), c.Gang.Rows&-c.Gang.Rows)
}

// planAtomic lets the lanes take turns.
//
// Assumes: one thread runs the whole of a group, and has its privatised buffers to itself (package cpu
// does both).
func (c *Copy) planAtomic(v *ir.Value) Access {
	arg := c.ArgumentOf(v.Args[0])
	a := Access{Unshared: v.Space == ir.Local || v.Space == ir.Private || arg >= 0 && c.kernel.Spec.Args[arg].Privatized}
	op := ir.AtomicOp(v.Imm)
	showsRounding := op == ir.AtomicFAdd && c.IsUsed[v.ID] // each result must be the sum of another and an operand
	combines := v.Op == ir.Atomic && op != ir.AtomicXchg && !showsRounding
	switch {
	case c.Gang.Lanes == 1:
		a.Kind = Scalar
	case combines && c.Of(v.Args[0]).IsUniform():
		a.Kind = Combined
		if op == ir.AtomicAdd && v.Args[1].IsInt(1) && v.Type == ir.I32 {
			a.Kind = Counted
		}
	default:
		a.Kind, a.Addresses = LaneByLane, c.planAddresses(v.Args[0])
	}
	return a
}
