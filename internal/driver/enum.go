package driver

// Device types.
const (
	DeviceTypeDefault     = 1 << 0
	DeviceTypeCPU         = 1 << 1
	DeviceTypeGPU         = 1 << 2
	DeviceTypeAccelerator = 1 << 3
	DeviceTypeCustom      = 1 << 4
	DeviceTypeAll         = 0xFFFFFFFF
)

// Floating-point capabilities.
const (
	FPDenorm                     = 1 << 0
	FPInfNaN                     = 1 << 1
	FPRoundToNearest             = 1 << 2
	FPRoundToZero                = 1 << 3
	FPRoundToInf                 = 1 << 4
	FPFMA                        = 1 << 5
	FPSoftFloat                  = 1 << 6
	FPCorrectlyRoundedDivideSqrt = 1 << 7
)

// Kinds of cache and of local memory.
const (
	MemoryNone           = 0x0
	MemoryReadOnlyCache  = 0x1
	MemoryReadWriteCache = 0x2
	MemoryLocal          = 0x1
	MemoryGlobal         = 0x2
)

// Execution capabilities.
const (
	ExecKernel       = 1 << 0
	ExecNativeKernel = 1 << 1
)

// Ways to partition a device.
const (
	DevicePartitionEqually                = 0x1086
	DevicePartitionByCounts               = 0x1087
	DevicePartitionByCountsListEnd        = 0x0
	DevicePartitionByAffinityDomain       = 0x1088
	DeviceAffinityDomainNUMA              = 1 << 0
	DeviceAffinityDomainL4Cache           = 1 << 1
	DeviceAffinityDomainL3Cache           = 1 << 2
	DeviceAffinityDomainL2Cache           = 1 << 3
	DeviceAffinityDomainL1Cache           = 1 << 4
	DeviceAffinityDomainNextPartitionable = 1 << 5
)

// Shared virtual memory capabilities.
const (
	DeviceSVMCoarseGrainBuffer = 1 << 0
	DeviceSVMFineGrainBuffer   = 1 << 1
	DeviceSVMFineGrainSystem   = 1 << 2
	DeviceSVMAtomics           = 1 << 3
)

// Atomic capabilities.
const (
	DeviceAtomicOrderRelaxed    = 1 << 0
	DeviceAtomicOrderAcqRel     = 1 << 1
	DeviceAtomicOrderSeqCst     = 1 << 2
	DeviceAtomicScopeWorkItem   = 1 << 3
	DeviceAtomicScopeWorkGroup  = 1 << 4
	DeviceAtomicScopeDevice     = 1 << 5
	DeviceAtomicScopeAllDevices = 1 << 6
)

// Queue properties.
const (
	QueueOutOfOrderExecModeEnable = 1 << 0
	QueueProfilingEnable          = 1 << 1
	QueueOnDevice                 = 1 << 2
	QueueOnDeviceDefault          = 1 << 3
)

// Memory flags.
const (
	MemReadWrite          = 1 << 0
	MemWriteOnly          = 1 << 1
	MemReadOnly           = 1 << 2
	MemUseHostPtr         = 1 << 3
	MemAllocHostPtr       = 1 << 4
	MemCopyHostPtr        = 1 << 5
	MemHostWriteOnly      = 1 << 7
	MemHostReadOnly       = 1 << 8
	MemHostNoAccess       = 1 << 9
	MemSVMFineGrainBuffer = 1 << 10
	MemSVMAtomics         = 1 << 11
	MemKernelReadAndWrite = 1 << 12
)

// Migration flags.
const (
	MigrateMemObjectHost             = 1 << 0
	MigrateMemObjectContentUndefined = 1 << 1
)

// Map flags.
const (
	MapRead                  = 1 << 0
	MapWrite                 = 1 << 1
	MapWriteInvalidateRegion = 1 << 2
)

// Kinds of memory object.
const (
	MemObjectBuffer        = 0x10F0
	MemObjectImage2D       = 0x10F1
	MemObjectImage3D       = 0x10F2
	MemObjectImage2DArray  = 0x10F3
	MemObjectImage1D       = 0x10F4
	MemObjectImage1DArray  = 0x10F5
	MemObjectImage1DBuffer = 0x10F6
	MemObjectPipe          = 0x10F7
)

// The one way to make a sub-buffer.
const (
	BufferCreateTypeRegion = 0x1220
)

// Channel orders.
const (
	OrderR            = 0x10B0
	OrderA            = 0x10B1
	OrderRG           = 0x10B2
	OrderRA           = 0x10B3
	OrderRGB          = 0x10B4
	OrderRGBA         = 0x10B5
	OrderBGRA         = 0x10B6
	OrderARGB         = 0x10B7
	OrderIntensity    = 0x10B8
	OrderLuminance    = 0x10B9
	OrderRx           = 0x10BA
	OrderRGx          = 0x10BB
	OrderRGBx         = 0x10BC
	OrderDepth        = 0x10BD
	OrderDepthStencil = 0x10BE
	OrderSRGB         = 0x10BF
	OrderSRGBx        = 0x10C0
	OrderSRGBA        = 0x10C1
	OrderSBGRA        = 0x10C2
	OrderABGR         = 0x10C3
)

// Channel types.
const (
	ChannelSnormInt8       = 0x10D0
	ChannelSnormInt16      = 0x10D1
	ChannelUnormInt8       = 0x10D2
	ChannelUnormInt16      = 0x10D3
	ChannelUnormShort565   = 0x10D4
	ChannelUnormShort555   = 0x10D5
	ChannelUnormInt101010  = 0x10D6
	ChannelSignedInt8      = 0x10D7
	ChannelSignedInt16     = 0x10D8
	ChannelSignedInt32     = 0x10D9
	ChannelUnsignedInt8    = 0x10DA
	ChannelUnsignedInt16   = 0x10DB
	ChannelUnsignedInt32   = 0x10DC
	ChannelHalfFloat       = 0x10DD
	ChannelFloat           = 0x10DE
	ChannelUnormInt24      = 0x10DF
	ChannelUnormInt1010102 = 0x10E0
)

// Addressing and filter modes.
const (
	AddressNone           = 0x1130
	AddressClampToEdge    = 0x1131
	AddressClamp          = 0x1132
	AddressRepeat         = 0x1133
	AddressMirroredRepeat = 0x1134
	FilterNearest         = 0x1140
	FilterLinear          = 0x1141
)

// Kinds of program binary.
const (
	ProgramBinaryTypeNone           = 0x0
	ProgramBinaryTypeCompiledObject = 0x1
	ProgramBinaryTypeLibrary        = 0x2
	ProgramBinaryTypeExecutable     = 0x4
)

// Build states.
const (
	BuildSuccess    = 0
	BuildNone       = -1
	BuildError      = -2
	BuildInProgress = -3
)

// Qualifiers of kernel arguments.
const (
	KernelArgAddressGlobal   = 0x119B
	KernelArgAddressLocal    = 0x119C
	KernelArgAddressConstant = 0x119D
	KernelArgAddressPrivate  = 0x119E
	KernelArgAccessReadOnly  = 0x11A0
	KernelArgAccessWriteOnly = 0x11A1
	KernelArgAccessReadWrite = 0x11A2
	KernelArgAccessNone      = 0x11A3
	KernelArgTypeNone        = 0
	KernelArgTypeConst       = 1 << 0
	KernelArgTypeRestrict    = 1 << 1
	KernelArgTypeVolatile    = 1 << 2
	KernelArgTypePipe        = 1 << 3
)

// Kinds of command.
const (
	CommandNDRangeKernel     = 0x11F0
	CommandTask              = 0x11F1
	CommandNativeKernel      = 0x11F2
	CommandReadBuffer        = 0x11F3
	CommandWriteBuffer       = 0x11F4
	CommandCopyBuffer        = 0x11F5
	CommandReadImage         = 0x11F6
	CommandWriteImage        = 0x11F7
	CommandCopyImage         = 0x11F8
	CommandCopyImageToBuffer = 0x11F9
	CommandCopyBufferToImage = 0x11FA
	CommandMapBuffer         = 0x11FB
	CommandMapImage          = 0x11FC
	CommandUnmapMemObject    = 0x11FD
	CommandMarker            = 0x11FE
	CommandAcquireGLObjects  = 0x11FF
	CommandReleaseGLObjects  = 0x1200
	CommandReadBufferRect    = 0x1201
	CommandWriteBufferRect   = 0x1202
	CommandCopyBufferRect    = 0x1203
	CommandUser              = 0x1204
	CommandBarrier           = 0x1205
	CommandMigrateMemObjects = 0x1206
	CommandFillBuffer        = 0x1207
	CommandFillImage         = 0x1208
	CommandSVMFree           = 0x1209
	CommandSVMMemcpy         = 0x120A
	CommandSVMMemfill        = 0x120B
	CommandSVMMap            = 0x120C
	CommandSVMUnmap          = 0x120D
	CommandSVMMigrateMem     = 0x120E
)

// States of a command; a negative one is the Code of its failure.
const (
	Complete  = 0x0
	Running   = 0x1
	Submitted = 0x2
	Queued    = 0x3
)
