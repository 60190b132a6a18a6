package cl

import (
	"fmt"
	"strings"

	"github.com/clove-cl/clove/internal/driver"
)

// The constants have the specification's values, and print as their names in this package.

// DeviceType is the kind of a device.
type DeviceType uint64

// The kinds of device.
const (
	DefaultDevice DeviceType = driver.DeviceTypeDefault
	CPU           DeviceType = driver.DeviceTypeCPU
	GPU           DeviceType = driver.DeviceTypeGPU
	Accelerator   DeviceType = driver.DeviceTypeAccelerator
	CustomDevice  DeviceType = driver.DeviceTypeCustom
)

func (d DeviceType) String() string {
	return flagNames(d, "DefaultDevice CPU GPU Accelerator CustomDevice")
}

// FloatCapabilities is what a device offers for one floating-point type.
type FloatCapabilities uint64

// The floating-point capabilities.
const (
	Denormals         FloatCapabilities = driver.FPDenorm
	InfNaN            FloatCapabilities = driver.FPInfNaN
	RoundToNearest    FloatCapabilities = driver.FPRoundToNearest
	RoundToZero       FloatCapabilities = driver.FPRoundToZero
	RoundToInf        FloatCapabilities = driver.FPRoundToInf
	FMA               FloatCapabilities = driver.FPFMA
	SoftFloat         FloatCapabilities = driver.FPSoftFloat
	CorrectDivideSqrt FloatCapabilities = driver.FPCorrectlyRoundedDivideSqrt
)

func (f FloatCapabilities) String() string {
	return flagNames(f, `Denormals InfNaN RoundToNearest RoundToZero RoundToInf FMA SoftFloat
		CorrectDivideSqrt`)
}

// ExecCapabilities is the kinds of kernel that a device runs.
type ExecCapabilities uint64

// The kinds of kernel.
const (
	ExecKernel       ExecCapabilities = driver.ExecKernel
	ExecNativeKernel ExecCapabilities = driver.ExecNativeKernel
)

func (e ExecCapabilities) String() string {
	return flagNames(e, "ExecKernel ExecNativeKernel")
}

// SVMCapabilities is the shared virtual memory that a device offers.
type SVMCapabilities uint64

// The kinds of shared virtual memory.
const (
	SVMCoarseGrainBuffer SVMCapabilities = driver.DeviceSVMCoarseGrainBuffer
	SVMFineGrainBuffer   SVMCapabilities = driver.DeviceSVMFineGrainBuffer
	SVMFineGrainSystem   SVMCapabilities = driver.DeviceSVMFineGrainSystem
	SVMAtomics           SVMCapabilities = driver.DeviceSVMAtomics
)

func (s SVMCapabilities) String() string {
	return flagNames(s, "SVMCoarseGrainBuffer SVMFineGrainBuffer SVMFineGrainSystem SVMAtomics")
}

// AtomicCapabilities is the memory orders and scopes that a device offers.
type AtomicCapabilities uint64

// The orders and scopes.
const (
	AtomicRelaxed    AtomicCapabilities = driver.DeviceAtomicOrderRelaxed
	AtomicAcqRel     AtomicCapabilities = driver.DeviceAtomicOrderAcqRel
	AtomicSeqCst     AtomicCapabilities = driver.DeviceAtomicOrderSeqCst
	AtomicWorkItem   AtomicCapabilities = driver.DeviceAtomicScopeWorkItem
	AtomicWorkGroup  AtomicCapabilities = driver.DeviceAtomicScopeWorkGroup
	AtomicDevice     AtomicCapabilities = driver.DeviceAtomicScopeDevice
	AtomicAllDevices AtomicCapabilities = driver.DeviceAtomicScopeAllDevices
)

func (a AtomicCapabilities) String() string {
	return flagNames(a, `AtomicRelaxed AtomicAcqRel AtomicSeqCst AtomicWorkItem AtomicWorkGroup
		AtomicDevice AtomicAllDevices`)
}

// QueueProperties is how a queue runs its commands.
type QueueProperties uint64

// The properties of a queue.
const (
	OutOfOrder QueueProperties = driver.QueueOutOfOrderExecModeEnable // a command waits only for the events that it names
	Profiling  QueueProperties = driver.QueueProfilingEnable          // events have a Profile
)

func (q QueueProperties) String() string {
	return flagNames(q, "OutOfOrder Profiling OnDevice OnDeviceDefault")
}

// MemoryFlags is how a buffer or an image may be used, and where it lives.
type MemoryFlags uint64

// The flags of a buffer or an image.
const (
	ReadWrite     MemoryFlags = driver.MemReadWrite    // by kernels, and the default
	WriteOnly     MemoryFlags = driver.MemWriteOnly    // by kernels
	ReadOnly      MemoryFlags = driver.MemReadOnly     // by kernels
	UseHostPtr    MemoryFlags = driver.MemUseHostPtr   // set by BufferOver
	AllocHostPtr  MemoryFlags = driver.MemAllocHostPtr // in memory that the host maps cheaply
	CopyHostPtr   MemoryFlags = driver.MemCopyHostPtr  // set by BufferOf and ImageOf
	HostWriteOnly MemoryFlags = driver.MemHostWriteOnly
	HostReadOnly  MemoryFlags = driver.MemHostReadOnly
	HostNoAccess  MemoryFlags = driver.MemHostNoAccess
	FineGrain     MemoryFlags = driver.MemSVMFineGrainBuffer // for NewSVM: the host needs no Map
	SharedAtomics MemoryFlags = driver.MemSVMAtomics         // for NewSVM, with FineGrain: host and kernels share atomics
)

func (m MemoryFlags) String() string {
	return flagNames(m, `ReadWrite WriteOnly ReadOnly UseHostPtr AllocHostPtr CopyHostPtr 0x40
		HostWriteOnly HostReadOnly HostNoAccess FineGrain SharedAtomics`)
}

// MapMode is what the host does with mapped memory.
type MapMode uint64

// The ways to map. MapRead and MapWrite combine.
const (
	MapRead      MapMode = driver.MapRead
	MapWrite     MapMode = driver.MapWrite
	MapOverwrite MapMode = driver.MapWriteInvalidateRegion // write every byte, so that the old contents need not be fetched
)

func (m MapMode) String() string {
	return flagNames(m, "MapRead MapWrite MapOverwrite")
}

// Qualifiers is the qualifiers of a kernel's parameter.
type Qualifiers uint64

// The qualifiers.
const (
	Const    Qualifiers = driver.KernelArgTypeConst
	Restrict Qualifiers = driver.KernelArgTypeRestrict
	Volatile Qualifiers = driver.KernelArgTypeVolatile
)

func (q Qualifiers) String() string {
	return flagNames(q, "Const Restrict Volatile Pipe")
}

// CacheType is the kind of a device's cache for global memory.
type CacheType uint32

// The kinds of cache.
const (
	NoCache        CacheType = driver.MemoryNone
	ReadOnlyCache  CacheType = driver.MemoryReadOnlyCache
	ReadWriteCache CacheType = driver.MemoryReadWriteCache
)

func (c CacheType) String() string {
	return enumName(c, NoCache, "NoCache ReadOnlyCache ReadWriteCache")
}

// LocalMemoryType is where a device keeps local memory.
type LocalMemoryType uint32

// The kinds of local memory.
const (
	NoLocalMemory        LocalMemoryType = driver.MemoryNone
	DedicatedLocalMemory LocalMemoryType = driver.MemoryLocal
	EmulatedLocalMemory  LocalMemoryType = driver.MemoryGlobal
)

func (l LocalMemoryType) String() string {
	return enumName(l, NoLocalMemory, "NoLocalMemory DedicatedLocalMemory EmulatedLocalMemory")
}

// MemoryType is the kind of a memory object.
type MemoryType uint32

// The kinds of memory object.
const (
	PlainBuffer   MemoryType = driver.MemObjectBuffer
	Image2D       MemoryType = driver.MemObjectImage2D
	Image3D       MemoryType = driver.MemObjectImage3D
	Image2DArray  MemoryType = driver.MemObjectImage2DArray
	Image1D       MemoryType = driver.MemObjectImage1D
	Image1DArray  MemoryType = driver.MemObjectImage1DArray
	Image1DBuffer MemoryType = driver.MemObjectImage1DBuffer
)

func (m MemoryType) String() string {
	return enumName(m, PlainBuffer, `PlainBuffer Image2D Image3D Image2DArray Image1D Image1DArray Image1DBuffer`)
}

// ChannelOrder is the channels of a pixel, as they lie in memory.
type ChannelOrder uint32

// The channel orders.
const (
	OrderR            ChannelOrder = driver.OrderR
	OrderA            ChannelOrder = driver.OrderA
	OrderRG           ChannelOrder = driver.OrderRG
	OrderRA           ChannelOrder = driver.OrderRA
	OrderRGB          ChannelOrder = driver.OrderRGB
	OrderRGBA         ChannelOrder = driver.OrderRGBA
	OrderBGRA         ChannelOrder = driver.OrderBGRA
	OrderARGB         ChannelOrder = driver.OrderARGB
	OrderIntensity    ChannelOrder = driver.OrderIntensity
	OrderLuminance    ChannelOrder = driver.OrderLuminance
	OrderRx           ChannelOrder = driver.OrderRx
	OrderRGx          ChannelOrder = driver.OrderRGx
	OrderRGBx         ChannelOrder = driver.OrderRGBx
	OrderDepth        ChannelOrder = driver.OrderDepth
	OrderDepthStencil ChannelOrder = driver.OrderDepthStencil
	OrderSRGB         ChannelOrder = driver.OrderSRGB
	OrderSRGBx        ChannelOrder = driver.OrderSRGBx
	OrderSRGBA        ChannelOrder = driver.OrderSRGBA
	OrderSBGRA        ChannelOrder = driver.OrderSBGRA
	OrderABGR         ChannelOrder = driver.OrderABGR
)

func (c ChannelOrder) String() string {
	return enumName(c, OrderR, `OrderR OrderA OrderRG OrderRA OrderRGB OrderRGBA OrderBGRA OrderARGB
		OrderIntensity OrderLuminance OrderRx OrderRGx OrderRGBx OrderDepth
		OrderDepthStencil OrderSRGB OrderSRGBx OrderSRGBA OrderSBGRA OrderABGR`)
}

// ChannelType is how a channel is stored. Kernels see the Snorm and Unorm types as floats.
type ChannelType uint32

// The channel types.
const (
	SnormInt8       ChannelType = driver.ChannelSnormInt8
	SnormInt16      ChannelType = driver.ChannelSnormInt16
	UnormInt8       ChannelType = driver.ChannelUnormInt8
	UnormInt16      ChannelType = driver.ChannelUnormInt16
	UnormShort565   ChannelType = driver.ChannelUnormShort565
	UnormShort555   ChannelType = driver.ChannelUnormShort555
	UnormInt101010  ChannelType = driver.ChannelUnormInt101010
	SignedInt8      ChannelType = driver.ChannelSignedInt8
	SignedInt16     ChannelType = driver.ChannelSignedInt16
	SignedInt32     ChannelType = driver.ChannelSignedInt32
	UnsignedInt8    ChannelType = driver.ChannelUnsignedInt8
	UnsignedInt16   ChannelType = driver.ChannelUnsignedInt16
	UnsignedInt32   ChannelType = driver.ChannelUnsignedInt32
	HalfFloat       ChannelType = driver.ChannelHalfFloat
	SingleFloat     ChannelType = driver.ChannelFloat
	UnormInt24      ChannelType = driver.ChannelUnormInt24
	UnormInt1010102 ChannelType = driver.ChannelUnormInt1010102
)

func (c ChannelType) String() string {
	return enumName(c, SnormInt8, `SnormInt8 SnormInt16 UnormInt8 UnormInt16 UnormShort565 UnormShort555
		UnormInt101010 SignedInt8 SignedInt16 SignedInt32 UnsignedInt8 UnsignedInt16
		UnsignedInt32 HalfFloat SingleFloat UnormInt24 UnormInt1010102`)
}

// Addressing is what a sampler reads outside an image.
type Addressing uint32

// The addressing modes.
const (
	AddressNone           Addressing = driver.AddressNone // the kernel stays inside
	AddressClampToEdge    Addressing = driver.AddressClampToEdge
	AddressClamp          Addressing = driver.AddressClamp // to the border colour
	AddressRepeat         Addressing = driver.AddressRepeat
	AddressMirroredRepeat Addressing = driver.AddressMirroredRepeat
)

func (a Addressing) String() string {
	return enumName(a, AddressNone, `AddressNone AddressClampToEdge AddressClamp AddressRepeat AddressMirroredRepeat`)
}

// Filter is what a sampler reads between pixels.
type Filter uint32

// The filters.
const (
	FilterNearest Filter = driver.FilterNearest
	FilterLinear  Filter = driver.FilterLinear
)

func (f Filter) String() string {
	return enumName(f, FilterNearest, "FilterNearest FilterLinear")
}

// AddressSpace is where a kernel's parameter points.
type AddressSpace uint32

// The address spaces.
const (
	SpaceGlobal   AddressSpace = driver.KernelArgAddressGlobal
	SpaceLocal    AddressSpace = driver.KernelArgAddressLocal
	SpaceConstant AddressSpace = driver.KernelArgAddressConstant
	SpacePrivate  AddressSpace = driver.KernelArgAddressPrivate
)

func (a AddressSpace) String() string {
	return enumName(a, SpaceGlobal, "SpaceGlobal SpaceLocal SpaceConstant SpacePrivate")
}

// Access is what a kernel does with an image.
type Access uint32

// The access qualifiers.
const (
	AccessReadOnly  Access = driver.KernelArgAccessReadOnly
	AccessWriteOnly Access = driver.KernelArgAccessWriteOnly
	AccessReadWrite Access = driver.KernelArgAccessReadWrite
	AccessNone      Access = driver.KernelArgAccessNone
)

func (a Access) String() string {
	return enumName(a, AccessReadOnly, "AccessReadOnly AccessWriteOnly AccessReadWrite AccessNone")
}

// BinaryType is how far a program has been built.
type BinaryType uint64

// The kinds of program.
const (
	CompiledObject BinaryType = driver.ProgramBinaryTypeCompiledObject
	Library        BinaryType = driver.ProgramBinaryTypeLibrary
	Executable     BinaryType = driver.ProgramBinaryTypeExecutable
)

func (b BinaryType) String() string {
	return flagNames(b, "CompiledObject Library Executable")
}

// CommandType is the kind of command that an event stands for.
type CommandType uint32

// The kinds of command.
const (
	CommandKernel            CommandType = driver.CommandNDRangeKernel
	CommandReadBuffer        CommandType = driver.CommandReadBuffer
	CommandWriteBuffer       CommandType = driver.CommandWriteBuffer
	CommandCopyBuffer        CommandType = driver.CommandCopyBuffer
	CommandReadImage         CommandType = driver.CommandReadImage
	CommandWriteImage        CommandType = driver.CommandWriteImage
	CommandCopyImage         CommandType = driver.CommandCopyImage
	CommandCopyImageToBuffer CommandType = driver.CommandCopyImageToBuffer
	CommandCopyBufferToImage CommandType = driver.CommandCopyBufferToImage
	CommandMapBuffer         CommandType = driver.CommandMapBuffer
	CommandMapImage          CommandType = driver.CommandMapImage
	CommandUnmap             CommandType = driver.CommandUnmapMemObject
	CommandMarker            CommandType = driver.CommandMarker
	CommandReadBufferRect    CommandType = driver.CommandReadBufferRect
	CommandWriteBufferRect   CommandType = driver.CommandWriteBufferRect
	CommandCopyBufferRect    CommandType = driver.CommandCopyBufferRect
	CommandUser              CommandType = driver.CommandUser
	CommandBarrier           CommandType = driver.CommandBarrier
	CommandMigrate           CommandType = driver.CommandMigrateMemObjects
	CommandFillBuffer        CommandType = driver.CommandFillBuffer
	CommandFillImage         CommandType = driver.CommandFillImage
)

func (c CommandType) String() string {
	return enumName(c, CommandKernel, `CommandKernel CommandTask CommandNativeKernel CommandReadBuffer
		CommandWriteBuffer CommandCopyBuffer CommandReadImage CommandWriteImage CommandCopyImage
		CommandCopyImageToBuffer CommandCopyBufferToImage CommandMapBuffer CommandMapImage CommandUnmap
		CommandMarker CommandAcquireGL CommandReleaseGL CommandReadBufferRect CommandWriteBufferRect
		CommandCopyBufferRect CommandUser CommandBarrier CommandMigrate CommandFillBuffer CommandFillImage`)
}

// Status is how far a command has got.
type Status int32

// The states of a command, last first.
const (
	Failed    Status = -1
	Complete  Status = driver.Complete
	Running   Status = driver.Running
	Submitted Status = driver.Submitted
	Queued    Status = driver.Queued
)

func (s Status) String() string {
	return enumName(s, Failed, "Failed Complete Running Submitted Queued")
}

// enumName picks from the names of consecutive values.
func enumName[T ~int32 | ~uint32](value, first T, names string) string {
	list := strings.Fields(names)
	if i := int64(value) - int64(first); i >= 0 && i < int64(len(list)) {
		return list[i]
	}
	return fmt.Sprintf("%#x", int64(value))
}

// flagNames picks from the names of consecutive bits.
func flagNames[T ~uint64](flags T, names string) string {
	var set []string
	for bit, name := range strings.Fields(names) {
		if flags&(1<<bit) != 0 {
			set = append(set, name)
			flags &^= 1 << bit
		}
	}
	if flags != 0 {
		set = append(set, fmt.Sprintf("%#x", uint64(flags)))
	}
	if set == nil {
		return "none"
	}
	return strings.Join(set, "|")
}

func union[T ~uint64](flags []T) (all T) {
	for _, flag := range flags {
		all |= flag
	}
	return all
}
