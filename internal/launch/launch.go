// Package launch describes a kernel launch to the three that must agree on it: the device that
// plans it, the compiler that specialises on it, and the code or interpreter that runs it.
package launch

// Block is what a running kernel reads about its launch. Unused dimensions have size 1.
type Block struct {
	Dims   uint64
	Offset [3]uint64
	Global [3]uint64
	Local  [3]uint64 // as enqueued; the last group of a dimension may be smaller
	Groups [3]uint64
	Print  uint64 // the address of the printf buffer
	// Args is the address of one 64-bit word for each parameter: a scalar's bits, zero-extended, or
	// an address. For a pointer to local memory it is an offset into the thread's scratch memory.
	Args uint64
	// ScratchBytes is how much of a thread's scratch memory the launch uses, local arguments included.
	ScratchBytes uint64
}

// Slice is a box of work-items for one thread, in global ids less the offset. It is never empty.
// For a kernel that needs its work-groups it holds whole groups, which fit Spec.Group.
type Slice struct {
	Begin, End [3]uint64
}

// ScratchAlign is the alignment of a thread's scratch memory, and of each local argument in it.
const ScratchAlign = 128

// Traits is what a kernel asks of its work-groups.
type Traits struct {
	NeedsGroups bool // it has barriers, local memory or sub-group operations, or one may wait for another
	SeesGroups  bool // it asks for a local or group id, size or count
	Prints      bool
	Asks        [3]bool // for an id in that dimension
	LocalBytes  int     // of the local variables that it declares
}

// Spec is what one variant of a kernel may assume. The zero value assumes nothing, and serves any
// kernel that does not need its work-groups.
type Spec struct {
	Group        [3]uint64 // the actual size of every group run; required where Traits.NeedsGroups
	GroupVaries  [3]bool   // where Group is only the most that the size can be
	Local        [3]uint64 // Block.Local, or 0 where unknown
	Global       [3]uint64 // Block.Global, or 0 where unknown
	ZeroOffset   bool
	SmallIDs     bool  // in each dimension, offset plus size is at most MaxSmall
	SmallBuffers bool  // each argument's memory lies within MaxSmall bytes of where it points
	PastCaches   bool  // the launch moves more memory than the caches hold
	Args         []Arg // for each parameter, or nil
}

// MaxSmall leaves room below 2³¹ for the lanes that overhang a range or a buffer.
const MaxSmall = 1<<31 - 1<<16

// MaxTable is the size of the largest buffer that may be held in vectors.
const MaxTable = 1 << 10

// Arg is what is known of one argument.
type Arg struct {
	Known      bool // the word is Bits
	Bits       uint64
	NoAlias    bool   // a buffer that overlaps no other argument
	AtStart    bool   // a pointer to the first byte of all that it may reach
	Cushioned  bool   // on each side of all that lie as many zeros, which may be read
	Privatized bool   // each thread is given a copy of its own
	Bytes      int    // the size of a buffer of at most MaxTable bytes, or 0
	Data       []byte // the first bytes pointed at: of a struct, a vector or an image's descriptor
}

// Plan is what the compiler tells the device about a variant. Its entry point takes the addresses
// of a Block, a Slice and the thread's scratch memory.
type Plan struct {
	Grain        [3]uint64 // slices start at multiples of this, and end at one or at the range's end; 0 asks only for whole groups
	Along        int       // the dimension in which slices had best be long
	ScratchBytes int       // what the variant uses itself; local arguments go after it
	Waits        bool      // a work-item may wait for another
}
