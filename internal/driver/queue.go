package driver

import (
	"context"
	"unsafe"
)

// Queue takes commands for one device. Each enqueuing method returns the command's event, which is
// nil after an error or with Sync.NoEvent.
type Queue interface {
	Object
	Flush() error
	// Finish waits for every command so far, and treats ctx as Event.Wait does. Where the driver
	// can tell, it returns the first failure that no wait has reported yet.
	Finish(ctx context.Context) error

	Launch(s Sync, kernel Kernel, r Range, args []Arg) (Event, error)
	// Marker ends when s.After has ended or, if that is empty, every earlier command.
	Marker(s Sync) (Event, error)
	// Barrier is a marker that later commands wait for.
	Barrier(s Sync) (Event, error)

	ReadBuffer(s Sync, buffer Mem, offset uint64, dst []byte) (Event, error)
	WriteBuffer(s Sync, buffer Mem, offset uint64, src []byte) (Event, error)
	CopyBuffer(s Sync, src, dst Mem, srcOffset, dstOffset, size uint64) (Event, error)
	FillBuffer(s Sync, buffer Mem, pattern []byte, offset, size uint64) (Event, error)

	// In the rectangular transfers, dimension 0 of regions and origins counts bytes.
	ReadRect(s Sync, buffer Mem, at, host Layout, region [3]uint64, dst []byte) (Event, error)
	WriteRect(s Sync, buffer Mem, at, host Layout, region [3]uint64, src []byte) (Event, error)
	CopyRect(s Sync, src, dst Mem, from, to Layout, region [3]uint64) (Event, error)

	// The pitches describe the host memory; 0 means packed.
	ReadImage(s Sync, image Mem, box Box, rowPitch, slicePitch uint64, dst []byte) (Event, error)
	WriteImage(s Sync, image Mem, box Box, rowPitch, slicePitch uint64, src []byte) (Event, error)
	CopyImage(s Sync, src, dst Mem, from Box, to [3]uint64) (Event, error)
	// FillImage takes the bits of four floats, ints or uints, as the image's format requires.
	FillImage(s Sync, image Mem, color [4]uint32, box Box) (Event, error)
	CopyImageToBuffer(s Sync, image, buffer Mem, box Box, offset uint64) (Event, error)
	CopyBufferToImage(s Sync, buffer, image Mem, offset uint64, box Box) (Event, error)

	MapBuffer(s Sync, buffer Mem, flags, offset, size uint64) (Mapping, Event, error)
	MapImage(s Sync, image Mem, flags uint64, box Box) (Mapping, Event, error)
	// Unmap takes the address of the first byte of a Mapping.
	Unmap(s Sync, mem Mem, address unsafe.Pointer) (Event, error)
	Migrate(s Sync, mems []Mem, flags uint64) (Event, error)

	// These take shared virtual memory or any other host memory.
	CopySVM(s Sync, dst, src []byte) (Event, error)
	FillSVM(s Sync, dst, pattern []byte) (Event, error)
	MapSVM(s Sync, flags uint64, memory []byte) (Event, error)
	UnmapSVM(s Sync, address unsafe.Pointer) (Event, error)
}

// Sync says how a command relates to other commands and to the caller.
type Sync struct {
	After   []Event // the wait list
	Block   bool    // return when the command has ended, with its failure if any
	NoEvent bool    // the caller has no use for the event
	Untimed bool    // the caller takes the event, but has no use for its times
	// Guard takes the place of the specification's rule that a failure passes on to later commands.
	// Only the built-in device heeds it, and its events are then Stoppers.
	Guard Guard
}

// Guard decides whether a command runs.
type Guard interface {
	// Admit is called when the command is about to run, however those before it ended. An error fails it.
	Admit() error
	// AdmitEarly stands in for Admit while earlier launches of the queue, which will all succeed, have
	// yet to end. If it reports false nothing has changed, and Admit is called in the command's turn.
	AdmitEarly() bool
}

// Stopper is an event whose command can be stopped.
type Stopper interface {
	// Stop makes a kernel fail soon, unless it ends first. Other commands run to their end.
	Stop()
}

// Range is the work-items of a launch. Entries from Dims on are ignored.
type Range struct {
	Dims           int
	Offset, Global [3]uint64
	Local          [3]uint64 // all zero to let the driver choose
}

// ArgKind tells which field of an Arg counts.
type ArgKind uint8

// The kinds of argument.
const (
	ArgUnset   ArgKind = iota
	ArgValue           // Value: a scalar, a vector or a struct
	ArgMem             // Object: a Mem, or nil for a null pointer
	ArgSampler         // Object: a Sampler
	ArgLocal           // Size: bytes of local memory
	ArgSVM             // Pointer: into shared virtual memory
)

// Arg is an argument of a launch.
type Arg struct {
	Kind    ArgKind
	Value   []byte
	Object  Object
	Size    uint64
	Pointer unsafe.Pointer
}

// Layout places a region in linear memory. A pitch of 0 is derived from the region.
type Layout struct {
	Origin               [3]uint64
	RowPitch, SlicePitch uint64
}

// Box is a region of an image, in pixels. Unused dimensions have origin 0 and size 1.
type Box struct {
	Origin, Size [3]uint64
}

// Mapping is mapped memory, from the region's first byte to its last. Only images have pitches.
type Mapping struct {
	Data                 []byte
	RowPitch, SlicePitch uint64
}
