// Package mach is the machine-level form of a function, which all targets share, with the parts of
// instruction selection and of assembly that do not depend on the target.
//
// A function is still in SSA form. An instruction has a fixed set of operand slots, and the target
// alone knows what its Op means. The register allocator leaves the instructions where they are: it
// fills in their physical registers, and gives each block a list of moves to go between them.
//
// Calls pass everything in memory, at the bottom of the caller's frame. They are for large functions
// and rare paths, and this way no operand is ever bound to a particular register.
package mach

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// Class is a register file.
type Class uint8

// The classes.
const (
	General Class = iota
	Vector        // scalar floats too
	Predicate
	NumClasses
)

// PReg is a physical register: 32 times its class, plus its number.
type PReg uint8

// The values of a PReg past the registers.
const (
	NumPRegs      = 32*int(Predicate) + 8
	NoPReg   PReg = 255 // in slot B: the operand is read from its stack slot, or from the constant pool
)

// Reg returns register n of the class.
func (c Class) Reg(n int) PReg { return PReg(int(c)*32 + n) }

// Class is r's register file.
func (r PReg) Class() Class { return Class(r / 32) }

// Num is r's number in its file.
func (r PReg) Num() int { return int(r % 32) }

// RegSet is a set of physical registers.
type RegSet [NumClasses]uint32

// Add puts r in the set.
func (s *RegSet) Add(r PReg) { s[r/32] |= 1 << (r % 32) }

// Remove takes r out of the set.
func (s *RegSet) Remove(r PReg) { s[r/32] &^= 1 << (r % 32) }

// Has reports whether r is in the set.
func (s *RegSet) Has(r PReg) bool { return s[r/32]>>(r%32)&1 != 0 }

// Merge adds all of t.
func (s *RegSet) Merge(t RegSet) {
	for c := range s {
		s[c] |= t[c]
	}
}

// All yields the set's registers.
func (s RegSet) All(yield func(PReg) bool) {
	for c, set := range s {
		for ; set != 0; set &= set - 1 {
			if !yield(Class(c).Reg(bits.TrailingZeros32(set))) {
				return
			}
		}
	}
}

// Reg is a virtual register, an index into Func.Values. Zero is none.
type Reg int32

// Value describes a virtual register.
type Value struct {
	Class Class
	Size  uint8     // bytes that a move or a spill must keep
	Slot  int32     // its place in the frame, if the allocator gave it one
	Leaf  *ir.Value // for a constant, which nothing defines: the allocator makes it where it is needed
}

// The operand slots.
const (
	Dst   = iota // written
	Temp         // overwritten at any time, so it shares a register with no other operand
	Tied         // read from the register that Dst then takes
	A            // read
	B            // read; the one that may come from memory instead
	Mask         // read
	Base         // read, for the address
	Index        // read, for the address
	NumSlots
)

// Kind tells apart the instructions that shared code makes.
type Kind uint8

// The kinds.
const (
	Plain Kind = iota
	Get        // loads Dst from the frame
	Put        // stores A in the frame
	Call       // of Func.Callees[Imm]
	Trap       // with the code Imm
)

// Flags describe an instruction's operands.
type Flags uint8

// The flags.
const (
	Foldable  Flags = 1 << iota // B may be read from memory
	FromSlot                    // B must be read from memory, Disp bytes in
	EarlyDst                    // Dst is written before the others are read
	Clobbers                    // it overwrites Machine.Scratch, where no operand may be
	Ordered                     // it has an effect, which no access may pass
	Broadcast                   // the memory operand is one lane, for all
	Zeroing                     // lanes that are off become zero
)

// Memory says what an instruction's memory operand is relative to.
type Memory uint8

// The memory operands.
const (
	NoMemory Memory = iota
	Address         // Base + Index<<Scale + Disp
	Outgoing        // Disp into the area for the arguments and results of calls
	Incoming        // Disp into the caller's such area
	JunkArea
)

// Inst is an instruction.
type Inst struct {
	R     [NumSlots]Reg
	P     [NumSlots]PReg
	Op    uint32
	Imm   int32
	Disp  int32
	Pos   source.Pos
	Kind  Kind
	Flags Flags
	Size  uint8 // of the operation, in bytes
	Mem   Memory
	Scale uint8
}

// Loc is where a value is: a PReg, Constant, or Stack plus an offset into the frame.
type Loc int32

// The places that are not registers.
const (
	Constant Loc = 127
	Stack    Loc = 128
)

// IsReg reports whether l is a register.
func (l Loc) IsReg() bool { return l < Constant }

// Move is a copy that the allocator put before instruction At. It never goes from memory to memory.
type Move struct {
	At       int32
	Value    Reg
	To, From Loc
	Size     uint8
}

// Phi is a phi function.
type Phi struct {
	Dst  Reg
	Args []Reg
}

// Block is a basic block. With no successor it returns. With two it goes to the first if the flags
// meet Cond, whose lowest bit negates it.
type Block struct {
	ID           int
	Phis         []Phi
	Insts        []Inst
	Moves        []Move
	Preds, Succs []*Block
	Pos          source.Pos
	Cond         uint8
	Cold         bool
	Depth        int    // of the loops around it
	Loop         *Block // the header of the innermost
	LoopEnd      int    // on a header: the id after its loop's last block
}

// Func is a function. It has no critical edges, and its blocks are in reverse postorder, with each
// loop contiguous.
type Func struct {
	Name     string
	Blocks   []*Block
	Values   []Value
	IsEntry  bool
	Args     []Reg // the entry's parameters, which arrive in Machine.Args
	Callees  []*Func
	CallArea int    // bytes at the bottom of the frame, which the junk area follows
	Frame    int    // bytes in all, a multiple of FrameAlign
	Clobbers RegSet // what a call of it overwrites
}

// The frame's fixed sizes. Above each frame, FrameAlign more bytes hold the way back.
const (
	FrameAlign = 64
	JunkBytes  = 8
)

// NewValue adds a virtual register.
func (f *Func) NewValue(class Class, size int) Reg {
	f.Values = append(f.Values, Value{Class: class, Size: uint8(size)})
	return Reg(len(f.Values) - 1)
}

// FrameOffset is the distance from the stack pointer of in's memory operand, which is in the frame.
func (f *Func) FrameOffset(in *Inst) int32 {
	switch in.Mem {
	case Outgoing:
		return in.Disp
	case Incoming:
		return int32(f.Frame+FrameAlign) + in.Disp
	case JunkArea:
		return int32(f.CallArea)
	}
	return f.Values[in.R[B]].Slot + in.Disp
}

// Folded reports whether the allocator left in's operand B in memory.
func (in *Inst) Folded() bool { return in.R[B] != 0 && in.P[B] == NoPReg }

// SetsFlags reports whether in is a test, whose outcome the next instruction or the block's exit takes.
func (in *Inst) SetsFlags() bool { return in.R[Dst] == 0 && in.Kind == Plain && in.Flags&Ordered == 0 }

// Machine is what the register allocator knows of a target.
type Machine struct {
	Regs    RegSet // all that it may use
	Scratch RegSet
	Args    []PReg
	Sizes   [NumClasses]int // of a whole register
	// Swap changes in to mean the same with the operands in slots i < j exchanged, if it can.
	// The caller exchanges them.
	Swap func(in *Inst, i, j int) bool
}

// Align rounds n up to a multiple of the power of two to.
func Align(n, to int) int { return (n + to - 1) &^ (to - 1) }
