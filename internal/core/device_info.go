package core

import (
	"hash/fnv"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
)

// Limits that are checked as well as reported.
const (
	maxImage2D      = 16384
	maxImage3D      = 2048
	maxImageArray   = 2048
	maxImageBuffer  = 1 << 27
	maxPatternBytes = 128

	queueProperties = driver.QueueOutOfOrderExecModeEnable | driver.QueueProfilingEnable
)

const (
	fpConfig = driver.FPDenorm | driver.FPInfNaN | driver.FPRoundToNearest | driver.FPRoundToZero |
		driver.FPRoundToInf | driver.FPFMA
	atomicConfig = driver.DeviceAtomicOrderRelaxed | driver.DeviceAtomicOrderAcqRel | driver.DeviceAtomicOrderSeqCst |
		driver.DeviceAtomicScopeWorkGroup | driver.DeviceAtomicScopeDevice | driver.DeviceAtomicScopeAllDevices
	// Load and store, add, and min and max: in global memory, and in local memory.
	fpAtomicConfig   = 0b111 | 0b111<<16
	dotProductInputs = 0b11 // four bytes, packed or not
	svmConfig        = driver.DeviceSVMCoarseGrainBuffer | driver.DeviceSVMFineGrainBuffer |
		driver.DeviceSVMFineGrainSystem | driver.DeviceSVMAtomics
	usmConfig       = driver.UnifiedSharedMemoryAccessINTEL | driver.UnifiedSharedMemoryAtomicAccessINTEL
	sharedUSMConfig = usmConfig | driver.UnifiedSharedMemoryConcurrentAccessINTEL | driver.UnifiedSharedMemoryConcurrentAtomicAccessINTEL
)

// deviceConstants are the answers that do not depend on the machine.
var deviceConstants = []struct {
	name  driver.Param
	value any
}{
	{driver.DeviceType, uint64(driver.DeviceTypeCPU)},
	{driver.DeviceProfile, profile},
	{driver.DriverVersion, Version},
	{driver.DeviceOpenCLCVersion, "OpenCL C 1.2 Clove"},
	{driver.DeviceLatestConformanceVersionPassed, "v0000-01-01-00"}, // the form that means none
	{driver.DeviceAvailable, true},
	{driver.DeviceCompilerAvailable, true},
	{driver.DeviceLinkerAvailable, true},
	{driver.DeviceAddressBits, 64},
	{driver.DeviceEndianLittle, true},
	{driver.DeviceExecutionCapabilities, uint64(driver.ExecKernel | driver.ExecNativeKernel)},
	{driver.DeviceQueueProperties, uint64(queueProperties)},
	{driver.DeviceCommandBufferCapabilitiesKHR, uint64(driver.CommandBufferCapabilityKernelPrintfKHR)},
	{driver.DeviceCommandBufferSupportedQueuePropertiesKHR, uint64(queueProperties)},
	{driver.DeviceCommandBufferRequiredQueuePropertiesKHR, uint64(0)},
	{driver.DeviceProfilingTimerResolution, size(1)},
	{driver.DevicePreferredInteropUserSync, true},
	{driver.DevicePartitionAffinityDomain, uint64(0)},
	{driver.DeviceLUIDValidKHR, false},
	{driver.DeviceLUIDKHR, uint64(0)},
	{driver.DeviceNodeMaskKHR, 0},

	{driver.DeviceMaxWorkItemDimensions, 3},
	{driver.DeviceMaxWorkGroupSize, size(cpu.MaxGroupSize)},
	{driver.DeviceMaxWorkItemSizes, []uint64{cpu.MaxGroupSize, cpu.MaxGroupSize, cpu.MaxGroupSize}},
	{driver.DeviceNonUniformWorkGroupSupport, true},
	{driver.DeviceSubGroupIndependentForwardProgress, false},
	{driver.DeviceWorkGroupCollectiveFunctionsSupport, true},
	{driver.DeviceGenericAddressSpaceSupport, true},
	{driver.DeviceMaxParameterSize, size(4096)},
	{driver.DeviceMaxConstantArgs, 512},
	{driver.DevicePrintfBufferSize, size(cpu.PrintBytes)},

	{driver.DeviceSingleFPConfig, uint64(fpConfig | driver.FPCorrectlyRoundedDivideSqrt)},
	{driver.DeviceDoubleFPConfig, uint64(fpConfig)},
	{driver.DeviceHalfFPConfig, uint64(driver.FPDenorm | driver.FPInfNaN | driver.FPRoundToNearest | driver.FPFMA)},
	{driver.DeviceAtomicMemoryCapabilities, uint64(atomicConfig)},
	{driver.DeviceAtomicFenceCapabilities, uint64(atomicConfig | driver.DeviceAtomicScopeWorkItem)},
	{driver.DeviceHalfFPAtomicCapabilitiesEXT, uint64(fpAtomicConfig)},
	{driver.DeviceSingleFPAtomicCapabilitiesEXT, uint64(fpAtomicConfig)},
	{driver.DeviceDoubleFPAtomicCapabilitiesEXT, uint64(fpAtomicConfig)},
	{driver.DeviceIntegerDotProductCapabilitiesKHR, uint64(dotProductInputs)},
	{driver.DevicePreferredPlatformAtomicAlignment, 0},
	{driver.DevicePreferredGlobalAtomicAlignment, 0},
	{driver.DevicePreferredLocalAtomicAlignment, 0},

	{driver.DeviceMemBaseAddrAlign, cpu.MemAlign * 8},
	{driver.DeviceMinDataTypeAlignSize, cpu.MemAlign},
	{driver.DeviceGlobalMemCacheType, driver.MemoryReadWriteCache},
	{driver.DeviceMaxConstantBufferSize, uint64(1 << 20)},
	{driver.DeviceLocalMemType, driver.MemoryGlobal},
	{driver.DeviceLocalMemSize, uint64(cpu.MaxLocalBytes)},
	{driver.DeviceMaxGlobalVariableSize, size(1 << 20)},
	{driver.DeviceGlobalVariablePreferredTotalSize, size(1 << 20)},
	{driver.DeviceErrorCorrectionSupport, false},
	{driver.DeviceHostUnifiedMemory, true},
	{driver.DeviceSVMCapabilities, uint64(svmConfig)},
	{driver.DeviceDeviceMemCapabilitiesINTEL, uint64(usmConfig)},
	{driver.DeviceHostMemCapabilitiesINTEL, uint64(sharedUSMConfig)},
	{driver.DeviceSingleDeviceSharedMemCapabilitiesINTEL, uint64(sharedUSMConfig)},
	{driver.DeviceCrossDeviceSharedMemCapabilitiesINTEL, uint64(sharedUSMConfig)},
	{driver.DeviceSharedSystemMemCapabilitiesINTEL, uint64(sharedUSMConfig)},

	{driver.DeviceImageSupport, true},
	{driver.DeviceMaxReadImageArgs, 128},
	{driver.DeviceMaxWriteImageArgs, 128},
	{driver.DeviceMaxReadWriteImageArgs, 128},
	{driver.DeviceMaxSamplers, 128},
	{driver.DeviceImage2DMaxWidth, size(maxImage2D)},
	{driver.DeviceImage2DMaxHeight, size(maxImage2D)},
	{driver.DeviceImage3DMaxWidth, size(maxImage3D)},
	{driver.DeviceImage3DMaxHeight, size(maxImage3D)},
	{driver.DeviceImage3DMaxDepth, size(maxImage3D)},
	{driver.DeviceImageMaxArraySize, size(maxImageArray)},
	{driver.DeviceImageMaxBufferSize, size(maxImageBuffer)},
	{driver.DeviceImagePitchAlignment, 1},
	{driver.DeviceImageBaseAddressAlignment, 1},

	// What is absent: built-in kernels, pipes and queues on the device.
	{driver.DeviceBuiltInKernels, ""},
	{driver.DeviceBuiltInKernelsWithVersion, []byte{}},
	{driver.DevicePipeSupport, false},
	{driver.DeviceMaxPipeArgs, 0},
	{driver.DevicePipeMaxActiveReservations, 0},
	{driver.DevicePipeMaxPacketSize, 0},
	{driver.DeviceDeviceEnqueueCapabilities, uint64(0)},
	{driver.DeviceQueueOnDeviceProperties, uint64(0)},
	{driver.DeviceQueueOnDevicePreferredSize, 0},
	{driver.DeviceQueueOnDeviceMaxSize, 0},
	{driver.DeviceMaxOnDeviceQueues, 0},
	{driver.DeviceMaxOnDeviceEvents, 0},
}

// Info answers clGetDeviceInfo.
func (d *Device) Info(name driver.Param) ([]byte, error) {
	for _, c := range deviceConstants {
		if c.name == name {
			return answer(name, c.value)
		}
	}
	if value := d.machineInfo(name); value != nil {
		return answer(name, value)
	}
	return answer(name, d.info(name))
}

func (d *Device) info(name driver.Param) any {
	switch name {
	case driver.DevicePlatform:
		return size(thePlatform.handle)
	case driver.DeviceReferenceCount:
		return d.users()
	case driver.DeviceParentDevice:
		return orNull(d.parent)
	case driver.DevicePartitionType:
		return d.partition
	case driver.DevicePartitionMaxSubDevices:
		if d.facts.Threads == 1 {
			return 0
		}
		return d.facts.Threads
	case driver.DevicePartitionProperties:
		if d.facts.Threads == 1 {
			return []uint64{0}
		}
		return []uint64{driver.DevicePartitionEqually, driver.DevicePartitionByCounts}
	case driver.DeviceUUIDKHR:
		return uuid(d.name())
	case driver.DriverUUIDKHR:
		return uuid(openCLVersion)
	}
	return versionInfo(name)
}

func (d *Device) machineInfo(name driver.Param) any {
	f := &d.facts
	switch name {
	case driver.DeviceName:
		return d.name()
	case driver.DeviceVendor:
		return f.Vendor
	case driver.DeviceVendorID:
		return f.VendorID
	case driver.DeviceMaxComputeUnits:
		return f.Threads
	case driver.DeviceMaxClockFrequency:
		return f.MHz
	case driver.DeviceGlobalMemSize:
		return max(f.BudgetBytes, d.maxAlloc()) // the budget may change, and the largest buffer may not
	case driver.DeviceMaxMemAllocSize:
		return d.maxAlloc()
	case driver.DeviceGlobalMemCacheSize:
		return f.CacheBytes
	case driver.DeviceGlobalMemCachelineSize:
		return f.CacheLine
	case driver.DevicePreferredWorkGroupSizeMultiple:
		return size(f.SubGroupWidth)
	case driver.DeviceMaxNumSubGroups:
		return cpu.MaxGroupSize / minSubGroupWidth
	case driver.DeviceSubGroupSizesINTEL:
		return subGroupWidths(d.facts.SubGroupWidth)
	case driver.DeviceIntegerDotProductAccelerationProperties8bitKHR, driver.DeviceIntegerDotProductAccelerationProperties4x8bitPackedKHR:
		if t := codegen.Lookup(f.ISA); t != nil && t.HasDot() {
			return []uint32{1, 1, 1, 1, 1, 1} // for each pair of signs, and then with saturation
		}
		return make([]uint32, 6)
	// A work-item is one lane of the machine's vectors, as on a GPU, so kernels do best with scalars.
	case driver.DevicePreferredVectorWidthChar, driver.DeviceNativeVectorWidthChar,
		driver.DevicePreferredVectorWidthShort, driver.DeviceNativeVectorWidthShort,
		driver.DevicePreferredVectorWidthInt, driver.DeviceNativeVectorWidthInt,
		driver.DevicePreferredVectorWidthLong, driver.DeviceNativeVectorWidthLong,
		driver.DevicePreferredVectorWidthHalf, driver.DeviceNativeVectorWidthHalf,
		driver.DevicePreferredVectorWidthFloat, driver.DeviceNativeVectorWidthFloat,
		driver.DevicePreferredVectorWidthDouble, driver.DeviceNativeVectorWidthDouble:
		return 1
	}
	return nil
}

func (d *Device) name() string {
	isa := d.facts.ISA
	if isa == "interp" {
		isa = "interpreter"
	}
	if d.facts.CodeRefused {
		isa += ", as executable memory is refused"
	}
	return "Clove on " + d.facts.CPU + " (" + isa + ")"
}

func (d *Device) maxAlloc() uint64 { return d.facts.MemoryBytes / 2 }

// uuid derives a UUID of version 8, the one that RFC 9562 leaves to vendors, from a name.
func uuid(name string) []byte {
	h := fnv.New128a()
	h.Write([]byte(name))
	id := h.Sum(nil)
	id[6], id[8] = id[6]&0x0f|0x80, id[8]&0x3f|0x80
	return id
}
