package ir

// Op is an operation. Unless its comment says otherwise it works lane by lane, and its operands
// have the type of its result.
type Op uint8

// The operations.
const (
	Invalid Op = iota

	// Leaves belong to no block and are usable everywhere.

	Const    // Imm holds one lane's bits, zero-extended; a vector has them in every lane
	ConstVec // Aux is a []uint64 of each lane's bits
	Undef    // any value
	Param    // Imm indexes Func.Params
	Addr     // the address of Aux, a *Variable

	Phi    // one operand for each predecessor; phis lead their block
	Copy   // left by ReplaceWith until Func.Sweep
	GetVar // the last SetVar of variable Imm, or Undef; gone after Func.BuildSSA
	SetVar // (value) assigns variable Imm

	// Integers. I1 has And, Or, Xor, Eq and Ne only.

	Add
	Sub
	Mul
	MulHiS
	MulHiU
	DivS // never traps: x/0 is x, and MIN/-1 is MIN
	DivU
	RemS // never traps: x%0 and MIN%-1 are 0
	RemU
	And
	Or
	Xor
	Shl // shifts and rotations take the count modulo the width
	ShrS
	ShrU
	Rotl
	MinS
	MinU
	MaxS
	MaxU
	Abs
	Clz // of 0 is the width
	Ctz // of 0 is the width
	Popcount

	// F32 and F64, rounding to nearest even, with subnormals. A NaN's payload and sign are
	// unspecified. No pass fuses or reassociates, so every variant of a kernel gives the same bits.

	FAdd
	FSub
	FMul
	FDiv
	Fma
	FMin // exactly a < b ? a : b
	FMax // exactly a > b ? a : b
	FNeg
	FAbs
	Sqrt
	Rsqrt // within 2 ulp; the bits are the target's, so it is never folded
	Floor
	Ceil
	RoundZero
	RoundEven

	// Comparisons give I1 with their operands' lanes. The integer ones take Ptr too.

	Eq
	Ne
	LtS
	LeS
	LtU
	LeU
	FEq
	FNe // the only one that is true of a NaN
	FLt
	FLe

	Select // (condition, then, else); the condition is a scalar or has the result's lanes

	// Conversions keep the lanes, Bitcast aside.

	SExt    // from I1 too
	ZExt    // from I1 too
	Trunc   // never to I1
	FConv   // between any two float types, rounding once to nearest even
	SToF    // I32 or I64 to F32 or F64
	UToF    // as SToF
	FToS    // F32 or F64 to I32 or I64, toward zero; out of range it is the target's, and never folded
	FToU    // as FToS
	Bitcast // between types of one size, I64 and Ptr among them

	Splat   // (scalar) in every lane
	Build   // (one scalar for each lane)
	Extract // (vector) lane Imm

	// Dot products of the four bytes in each of two I32.

	DotS
	DotU
	DotUS // the first's are unsigned, and the second's signed

	// Memory. Accesses carry Space and Align, and machine code must cope with any alignment.

	Alloca    // Imm private bytes for each work-item; only in the entry block; Aux may be its name
	PtrAdd    // (Ptr, I64 bytes); the result points into the same object
	ToGeneric // (Ptr) from Space to Generic; the bits stay, but passes must see it happen
	InSpace   // (generic Ptr) gives I1: whether it points into Space
	Load      // (Ptr), or after vectorisation (Ptr, mask): lanes that are off touch nothing and hold anything
	Store     // (Ptr, value), or after vectorisation (Ptr, value, mask)
	MemCopy   // (to, from) Imm bytes, equal or disjoint; Aux is the Space of from
	MemZero   // (Ptr) Imm bytes
	Atomic    // (Ptr, I32 or I64) gives the old value; Imm is an AtomicOp; sequentially consistent
	CmpXchg   // (Ptr, expected, new) gives the old value, which may also be an I16
	Fence     // orders memory among threads

	Call   // calls Aux, a *Func, and has no value itself
	Result // (call) its result Imm; results directly follow their call
	// Trap (I1) stops the launch if true; Imm is a TrapCode. Before vectorisation it may be
	// (I1, Ptr, I32 or I64...): one work-item for which it is true first logs those words at the Ptr.
	Trap
	// Some (I1) is true if its operand is, and may be otherwise: the vectoriser gives all of a gang one
	// answer. Code that it leads to must be right for every work-item.
	Some

	// Sparse gives I1, and may give either: the vectoriser tells all of a gang whether most of it is elsewhere.
	Sparse

	// The work-item's place. These give I64, for dimension Imm of 0 to 2.

	GlobalID
	LocalID
	GroupID
	GlobalSize
	LocalSize
	EnqueuedLocalSize
	NumGroups
	GlobalOffset
	WorkDim     // I32
	PrintBuffer // Ptr to the launch's global buffer for printf

	// A sub-group is SubGroupWidth work-items with consecutive linear local ids.

	Barrier       // waits for the work-items of the group that have not ended, and orders memory; see WholeGroup
	SubGroupWidth // I32, at most 16
	SubGroupSync  // waits for the sub-group, and orders memory within it
	Ballot        // (I1) gives I32: a bit for each work-item of the sub-group that is here and passes true
	ReadLane      // (scalar, I32 lane) that work-item's operand, or anything if it is not here

	// Only vectorised code has these.

	Shuffle  // (a, b) Aux is a []int choosing from a's lanes and then b's, with -1 for any; not on I1
	Permute  // (vector, I32 vector) indices are taken modulo the lanes; not on I1
	Packed   // (x, y) works on the bytes or shorts in vectors of I32, as its PackedOp says; Abs ignores y
	Unpack   // (x) half of its elements, extended to twice their width
	Pack     // (x, y) the elements of both, read as signed and saturated to unsigned ones of half their width
	Any      // (mask) gives a scalar I1
	All      // (mask) gives a scalar I1
	MaskBits // (mask) gives a scalar I32, lane 0 lowest
	Prefetch // (Ptr) asks for the line there, which need not exist
	Gather   // (Ptr, index, mask) loads at Ptr + index*Imm; index is signed I32 or I64 lanes; Imm is 1, 2, 4 or 8
	Scatter  // (Ptr, index, value, mask) as Gather; where lanes collide the highest wins

	// The lanes, of 32 or 64 bits, are in equal runs, one at each pointer. There are 2, 4, 8 or 16 pointers.

	LoadPieces  // (Ptr...)
	StorePieces // (Ptr..., value) in order

	NumOps
)

// AtomicOp is the Imm of an Atomic.
type AtomicOp uint64

// The atomic updates.
const (
	AtomicAdd AtomicOp = iota
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicMinS
	AtomicMinU
	AtomicMaxS
	AtomicMaxU
	AtomicFAdd // of the floats whose bits the integers hold
	AtomicXchg
)

// Combines is the operation that gives the new value from the old one and the operand. AtomicXchg has none.
func (op AtomicOp) Combines() Op { return [...]Op{Add, And, Or, Xor, MinS, MinU, MaxS, MaxU, FAdd}[op] }

// On is the type that op computes in, for an operand of type t.
func (op AtomicOp) On(t Type) Type {
	switch {
	case op != AtomicFAdd:
		return t
	case t.Elem() == I32:
		return t.Of(F32)
	}
	return t.Of(F64)
}

// Identity is the operand of type t with which op changes nothing.
func (op AtomicOp) Identity(t Type) uint64 {
	switch op {
	case AtomicAnd, AtomicMinU:
		return t.Wrap(^uint64(0))
	case AtomicMinS:
		return 1<<(t.Bits()-1) - 1
	case AtomicMaxS, AtomicFAdd: // the least integer, and minus zero
		return 1 << (t.Bits() - 1)
	}
	return 0
}

// WholeGroup is the Imm of a Barrier that fails if some work-item of the group has ended.
const WholeGroup = 1

// TrapCode is the Imm of a Trap.
type TrapCode uint64

// Why a kernel stops itself.
const (
	TrapExplicit TrapCode = iota // the source asked for it
	TrapBarrier                  // only part of a work-group reached a barrier
	TrapCheck                    // a check found a fault, and has logged it
	TrapMissing                  // it uses what is never defined, whose name is Aux; the linker proves this dead
)

type trait uint8

const (
	commutes trait = 1 << iota
	lanewise
	reads
	writes
	pinned
	convergent
)

const variadic = -1

var ops = [NumOps]struct {
	name   string
	args   int
	traits trait
}{
	Invalid:           {"invalid", 0, 0},
	Const:             {"const", 0, 0},
	ConstVec:          {"constvec", 0, 0},
	Undef:             {"undef", 0, 0},
	Param:             {"param", 0, 0},
	Addr:              {"addr", 0, 0},
	Phi:               {"phi", variadic, pinned},
	Copy:              {"copy", 1, 0},
	GetVar:            {"getvar", 0, pinned},
	SetVar:            {"setvar", 1, writes},
	Add:               {"add", 2, lanewise | commutes},
	Mul:               {"mul", 2, lanewise | commutes},
	MulHiS:            {"mulhis", 2, lanewise | commutes},
	MulHiU:            {"mulhiu", 2, lanewise | commutes},
	And:               {"and", 2, lanewise | commutes},
	Or:                {"or", 2, lanewise | commutes},
	Xor:               {"xor", 2, lanewise | commutes},
	MinS:              {"mins", 2, lanewise | commutes},
	MinU:              {"minu", 2, lanewise | commutes},
	MaxS:              {"maxs", 2, lanewise | commutes},
	MaxU:              {"maxu", 2, lanewise | commutes},
	FAdd:              {"fadd", 2, lanewise | commutes},
	FMul:              {"fmul", 2, lanewise | commutes},
	Eq:                {"eq", 2, lanewise | commutes},
	Ne:                {"ne", 2, lanewise | commutes},
	FEq:               {"feq", 2, lanewise | commutes},
	FNe:               {"fne", 2, lanewise | commutes},
	Sub:               {"sub", 2, lanewise},
	DivS:              {"divs", 2, lanewise},
	DivU:              {"divu", 2, lanewise},
	RemS:              {"rems", 2, lanewise},
	RemU:              {"remu", 2, lanewise},
	Shl:               {"shl", 2, lanewise},
	ShrS:              {"shrs", 2, lanewise},
	ShrU:              {"shru", 2, lanewise},
	Rotl:              {"rotl", 2, lanewise},
	FSub:              {"fsub", 2, lanewise},
	FDiv:              {"fdiv", 2, lanewise},
	FMin:              {"fmin", 2, lanewise},
	FMax:              {"fmax", 2, lanewise},
	LtS:               {"lts", 2, lanewise},
	LeS:               {"les", 2, lanewise},
	LtU:               {"ltu", 2, lanewise},
	LeU:               {"leu", 2, lanewise},
	FLt:               {"flt", 2, lanewise},
	FLe:               {"fle", 2, lanewise},
	PtrAdd:            {"ptradd", 2, lanewise},
	Abs:               {"abs", 1, lanewise},
	Clz:               {"clz", 1, lanewise},
	Ctz:               {"ctz", 1, lanewise},
	Popcount:          {"popcount", 1, lanewise},
	FNeg:              {"fneg", 1, lanewise},
	FAbs:              {"fabs", 1, lanewise},
	Sqrt:              {"sqrt", 1, lanewise},
	Rsqrt:             {"rsqrt", 1, lanewise},
	Floor:             {"floor", 1, lanewise},
	Ceil:              {"ceil", 1, lanewise},
	RoundZero:         {"roundzero", 1, lanewise},
	RoundEven:         {"roundeven", 1, lanewise},
	SExt:              {"sext", 1, lanewise},
	ZExt:              {"zext", 1, lanewise},
	Trunc:             {"trunc", 1, lanewise},
	FConv:             {"fconv", 1, lanewise},
	SToF:              {"stof", 1, lanewise},
	UToF:              {"utof", 1, lanewise},
	FToS:              {"ftos", 1, lanewise},
	FToU:              {"ftou", 1, lanewise},
	Bitcast:           {"bitcast", 1, lanewise},
	Fma:               {"fma", 3, lanewise},
	Select:            {"select", 3, lanewise},
	Splat:             {"splat", 1, 0},
	Extract:           {"extract", 1, 0},
	DotS:              {"dots", 2, lanewise | commutes},
	DotU:              {"dotu", 2, lanewise | commutes},
	DotUS:             {"dotus", 2, lanewise},
	ToGeneric:         {"togeneric", 1, 0},
	InSpace:           {"inspace", 1, 0},
	Any:               {"any", 1, 0},
	All:               {"all", 1, 0},
	MaskBits:          {"maskbits", 1, 0},
	Build:             {"build", variadic, 0},
	Shuffle:           {"shuffle", 2, 0},
	Permute:           {"permute", 2, 0},
	Packed:            {"packed", 2, 0},
	Unpack:            {"unpack", 1, 0},
	Pack:              {"pack", 2, 0},
	Alloca:            {"alloca", 0, pinned},
	Load:              {"load", variadic, reads},
	Store:             {"store", variadic, writes},
	MemCopy:           {"memcopy", 2, reads | writes},
	Atomic:            {"atomic", 2, reads | writes},
	MemZero:           {"memzero", 1, writes},
	CmpXchg:           {"cmpxchg", 3, reads | writes},
	Fence:             {"fence", 0, reads | writes},
	Gather:            {"gather", 3, reads},
	Prefetch:          {"prefetch", 1, writes},
	Scatter:           {"scatter", 4, writes},
	LoadPieces:        {"loadpieces", variadic, reads},
	StorePieces:       {"storepieces", variadic, writes},
	Call:              {"call", variadic, reads | writes},
	Result:            {"result", 1, pinned},
	Trap:              {"trap", variadic, writes},
	Some:              {"some", 1, pinned},
	Sparse:            {"sparse", 0, pinned},
	GlobalID:          {"globalid", 0, 0},
	LocalID:           {"localid", 0, 0},
	GroupID:           {"groupid", 0, 0},
	GlobalSize:        {"globalsize", 0, 0},
	LocalSize:         {"localsize", 0, 0},
	EnqueuedLocalSize: {"enqueuedlocalsize", 0, 0},
	NumGroups:         {"numgroups", 0, 0},
	GlobalOffset:      {"globaloffset", 0, 0},
	WorkDim:           {"workdim", 0, 0},
	PrintBuffer:       {"printbuffer", 0, 0},
	SubGroupWidth:     {"subgroupwidth", 0, 0},
	Barrier:           {"barrier", 0, reads | writes | convergent},
	SubGroupSync:      {"subgroupsync", 0, reads | writes | convergent},
	Ballot:            {"ballot", 1, convergent},
	ReadLane:          {"readlane", 2, convergent},
}

func (op Op) String() string { return ops[op].name }

// IsLeaf reports whether values of op belong to no block.
func (op Op) IsLeaf() bool { return Const <= op && op <= Addr }

// IsCompare reports whether op is a comparison.
func (op Op) IsCompare() bool { return Eq <= op && op <= FLe }

// IsConversion reports whether op changes its operand's type.
func (op Op) IsConversion() bool { return SExt <= op && op <= Bitcast }

// IsDot reports whether op is a dot product.
func (op Op) IsDot() bool { return DotS <= op && op <= DotUS }

// IsDivision reports whether op gives an integer quotient or remainder.
func (op Op) IsDivision() bool { return DivS <= op && op <= RemU }

// IsBitwise reports whether op is And, Or or Xor.
func (op Op) IsBitwise() bool { return And <= op && op <= Xor }

// IsMinMax reports whether op picks the lesser or the greater of two integers.
func (op Op) IsMinMax() bool { return MinS <= op && op <= MaxU }

// IsQuery reports whether op asks about the work-item's place or its launch.
func (op Op) IsQuery() bool { return GlobalID <= op && op <= PrintBuffer }

// Commutes reports whether op's two operands may swap.
func (op Op) Commutes() bool { return ops[op].traits&commutes != 0 }

// Lanewise reports whether each lane of the result depends on that lane of the operands alone.
// A Bitcast that changes the number of lanes is the exception that callers must look for.
func (op Op) Lanewise() bool { return ops[op].traits&lanewise != 0 }

// Reads reports whether op may read memory.
func (op Op) Reads() bool { return ops[op].traits&reads != 0 }

// Writes reports whether op may write memory or have another effect.
func (op Op) Writes() bool { return ops[op].traits&writes != 0 }

// Convergent reports whether op's meaning depends on which work-items reach it together,
// so that no pass may change that set.
func (op Op) Convergent() bool { return ops[op].traits&convergent != 0 }

// Pure reports whether op depends on its operands alone and is safe to run anywhere.
func (op Op) Pure() bool { return ops[op].traits&(reads|writes|pinned|convergent) == 0 }
