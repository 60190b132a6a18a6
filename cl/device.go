package cl

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/clove-cl/clove/internal/driver"
)

// Device is something that runs kernels: a CPU, a GPU, or a part of one.
type Device struct {
	drv      driver.Device
	platform *Platform
	parent   *Device
}

// Platform returns the device's driver.
func (d *Device) Platform() *Platform { return d.platform }

// String returns the device's name.
func (d *Device) String() string { return d.ask().string(driver.DeviceName) }

// HasExtension reports whether the device has an extension such as "cl_khr_fp64", or a feature of
// OpenCL C 3.0 such as "__opencl_c_subgroups".
func (d *Device) HasExtension(name string) bool {
	return slices.Contains(d.ask().list(driver.DeviceExtensions), name) ||
		slices.Contains(d.ask().names(driver.DeviceOpenCLCFeatures), name)
}

// ask keeps a sub-device from being collected during a query.
func (d *Device) ask() query {
	return func(name driver.Param) ([]byte, error) {
		defer runtime.KeepAlive(d)
		return d.drv.Info(name)
	}
}

func (d *Device) kind() DeviceType { return DeviceType(d.ask().uint(driver.DeviceType)) }

func (d *Device) uuid(name driver.Param) string {
	b := d.ask().bytes(name)
	if len(b) != 16 || !d.HasExtension("cl_khr_device_uuid") {
		return ""
	}
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// Partition splits the device into sub-devices with these numbers of compute units.
func (d *Device) Partition(units ...int) ([]*Device, error) {
	if !slices.Contains(d.ask().words(driver.DevicePartitionProperties), driver.DevicePartitionByCounts) {
		return nil, unsupported("partitioning %s", d)
	}
	if len(units) == 0 || slices.Min(units) < 1 {
		return nil, invalid("cannot make sub-devices of %v compute units", units)
	}
	properties := []uint64{driver.DevicePartitionByCounts}
	for _, n := range units {
		properties = append(properties, uint64(n))
	}
	parts, err := d.drv.Partition(append(properties, driver.DevicePartitionByCountsListEnd))
	if err != nil {
		return nil, fmt.Errorf("sub-devices of %v out of %d compute units: %w", units, d.ask().int(driver.DeviceMaxComputeUnits), err)
	}
	devices := make([]*Device, len(parts))
	for i, part := range parts {
		devices[i] = &Device{drv: part, platform: d.platform, parent: d}
		runtime.AddCleanup(devices[i], func(part driver.Device) { _ = part.Release() }, part)
	}
	return devices, nil
}

// DeviceInfo describes a device. What its driver cannot answer is zero. Sizes of memory are in bytes.
type DeviceInfo struct {
	Name, Vendor     string
	Type             DeviceType
	VendorID         uint32
	Version          string // of OpenCL
	LanguageVersion  string // of OpenCL C
	DriverVersion    string
	Profile          string
	UUID, DriverUUID string
	PCI              *PCIAddress // nil where the device has none
	Parent           *Device     // of a sub-device
	ReferenceCount   int

	Available, CompilerAvailable, LinkerAvailable bool

	Extensions, Features, BuiltInKernels, IntermediateLanguages []string

	ComputeUnits          int
	ClockMHz              int
	MaxSubDevices         int
	MaxWorkGroupSize      int
	MaxWorkItemSizes      [3]int
	WorkGroupSizeMultiple int // the preferred one
	MaxSubGroups          int // in a work-group; 0 where there are none
	IndependentSubGroups  bool
	NonUniformWorkGroups  bool
	WorkGroupCollectives  bool
	GenericAddressSpace   bool
	Execution             ExecCapabilities
	QueueProperties       QueueProperties // those that it offers
	TimerResolution       time.Duration
	MaxParameterSize      int
	MaxConstantArgs       int
	PrintfBufferSize      int
	PreferredVectorWidths VectorWidths
	NativeVectorWidths    VectorWidths
	Half, Float, Double   FloatCapabilities // 0 for a type that it lacks
	Atomics, AtomicFences AtomicCapabilities
	SVM                   SVMCapabilities
	AddressBits           int
	LittleEndian          bool
	UnifiedMemory         bool // shared with the host
	ErrorCorrection       bool
	GlobalMemorySize      int64
	MaxBufferSize         int64
	MaxConstantBufferSize int64
	MaxGlobalVariableSize int64
	BufferAlignment       int // of a sub-buffer: see Buffer.Slice
	Cache                 CacheType
	CacheSize             int64
	CacheLineSize         int
	LocalMemory           LocalMemoryType
	LocalMemorySize       int64
	Images                bool
	MaxImage2DSize        [2]int
	MaxImage3DSize        [3]int
	MaxImageBufferWidth   int
	MaxImageLayers        int
	MaxReadImageArgs      int
	MaxWriteImageArgs     int
	MaxReadWriteImageArgs int
	MaxSamplers           int
}

// VectorWidths is a number of lanes for each scalar type.
type VectorWidths struct {
	Char, Short, Int, Long, Half, Float, Double int
}

// Info describes the device.
func (d *Device) Info() DeviceInfo {
	ask := d.ask()
	// The queries for char to double are consecutive.
	widths := func(char, half driver.Param) VectorWidths {
		return VectorWidths{ask.int(char), ask.int(char + 1), ask.int(char + 2), ask.int(char + 3), ask.int(half), ask.int(char + 4), ask.int(char + 5)}
	}
	return DeviceInfo{
		Name:                  ask.string(driver.DeviceName),
		Vendor:                ask.string(driver.DeviceVendor),
		Type:                  d.kind(),
		VendorID:              uint32(ask.uint(driver.DeviceVendorID)),
		Version:               ask.string(driver.DeviceVersion),
		LanguageVersion:       ask.string(driver.DeviceOpenCLCVersion),
		DriverVersion:         ask.string(driver.DriverVersion),
		Profile:               ask.string(driver.DeviceProfile),
		UUID:                  d.uuid(driver.DeviceUUIDKHR),
		DriverUUID:            d.uuid(driver.DriverUUIDKHR),
		PCI:                   d.pci(),
		Parent:                d.parent,
		ReferenceCount:        ask.int(driver.DeviceReferenceCount),
		Available:             ask.bool(driver.DeviceAvailable),
		CompilerAvailable:     ask.bool(driver.DeviceCompilerAvailable),
		LinkerAvailable:       ask.bool(driver.DeviceLinkerAvailable),
		Extensions:            ask.list(driver.DeviceExtensions),
		Features:              ask.names(driver.DeviceOpenCLCFeatures),
		BuiltInKernels:        ask.list(driver.DeviceBuiltInKernels),
		IntermediateLanguages: ask.list(driver.DeviceILVersion),
		ComputeUnits:          ask.int(driver.DeviceMaxComputeUnits),
		ClockMHz:              ask.int(driver.DeviceMaxClockFrequency),
		MaxSubDevices:         ask.int(driver.DevicePartitionMaxSubDevices),
		MaxWorkGroupSize:      ask.int(driver.DeviceMaxWorkGroupSize),
		MaxWorkItemSizes:      ask.sizes(driver.DeviceMaxWorkItemSizes),
		WorkGroupSizeMultiple: ask.int(driver.DevicePreferredWorkGroupSizeMultiple),
		MaxSubGroups:          ask.int(driver.DeviceMaxNumSubGroups),
		IndependentSubGroups:  ask.bool(driver.DeviceSubGroupIndependentForwardProgress),
		NonUniformWorkGroups:  ask.bool(driver.DeviceNonUniformWorkGroupSupport),
		WorkGroupCollectives:  ask.bool(driver.DeviceWorkGroupCollectiveFunctionsSupport),
		GenericAddressSpace:   ask.bool(driver.DeviceGenericAddressSpaceSupport),
		Execution:             ExecCapabilities(ask.uint(driver.DeviceExecutionCapabilities)),
		QueueProperties:       QueueProperties(ask.uint(driver.DeviceQueueProperties)),
		TimerResolution:       time.Duration(ask.uint(driver.DeviceProfilingTimerResolution)),
		MaxParameterSize:      ask.int(driver.DeviceMaxParameterSize),
		MaxConstantArgs:       ask.int(driver.DeviceMaxConstantArgs),
		PrintfBufferSize:      ask.int(driver.DevicePrintfBufferSize),
		PreferredVectorWidths: widths(driver.DevicePreferredVectorWidthChar, driver.DevicePreferredVectorWidthHalf),
		NativeVectorWidths:    widths(driver.DeviceNativeVectorWidthChar, driver.DeviceNativeVectorWidthHalf),
		Half:                  FloatCapabilities(ask.uint(driver.DeviceHalfFPConfig)),
		Float:                 FloatCapabilities(ask.uint(driver.DeviceSingleFPConfig)),
		Double:                FloatCapabilities(ask.uint(driver.DeviceDoubleFPConfig)),
		Atomics:               AtomicCapabilities(ask.uint(driver.DeviceAtomicMemoryCapabilities)),
		AtomicFences:          AtomicCapabilities(ask.uint(driver.DeviceAtomicFenceCapabilities)),
		SVM:                   SVMCapabilities(ask.uint(driver.DeviceSVMCapabilities)),
		AddressBits:           ask.int(driver.DeviceAddressBits),
		LittleEndian:          ask.bool(driver.DeviceEndianLittle),
		UnifiedMemory:         ask.bool(driver.DeviceHostUnifiedMemory),
		ErrorCorrection:       ask.bool(driver.DeviceErrorCorrectionSupport),
		GlobalMemorySize:      ask.int64(driver.DeviceGlobalMemSize),
		MaxBufferSize:         ask.int64(driver.DeviceMaxMemAllocSize),
		MaxConstantBufferSize: ask.int64(driver.DeviceMaxConstantBufferSize),
		MaxGlobalVariableSize: ask.int64(driver.DeviceMaxGlobalVariableSize),
		BufferAlignment:       max(1, ask.int(driver.DeviceMemBaseAddrAlign)/8),
		Cache:                 CacheType(ask.uint(driver.DeviceGlobalMemCacheType)),
		CacheSize:             ask.int64(driver.DeviceGlobalMemCacheSize),
		CacheLineSize:         ask.int(driver.DeviceGlobalMemCachelineSize),
		LocalMemory:           LocalMemoryType(ask.uint(driver.DeviceLocalMemType)),
		LocalMemorySize:       ask.int64(driver.DeviceLocalMemSize),
		Images:                ask.bool(driver.DeviceImageSupport),
		MaxImage2DSize:        [2]int{ask.int(driver.DeviceImage2DMaxWidth), ask.int(driver.DeviceImage2DMaxHeight)},
		MaxImage3DSize:        [3]int{ask.int(driver.DeviceImage3DMaxWidth), ask.int(driver.DeviceImage3DMaxHeight), ask.int(driver.DeviceImage3DMaxDepth)},
		MaxImageBufferWidth:   ask.int(driver.DeviceImageMaxBufferSize),
		MaxImageLayers:        ask.int(driver.DeviceImageMaxArraySize),
		MaxReadImageArgs:      ask.int(driver.DeviceMaxReadImageArgs),
		MaxWriteImageArgs:     ask.int(driver.DeviceMaxWriteImageArgs),
		MaxReadWriteImageArgs: ask.int(driver.DeviceMaxReadWriteImageArgs),
		MaxSamplers:           ask.int(driver.DeviceMaxSamplers),
	}
}

// alignment is the multiple of bytes at which a sub-buffer may start.
