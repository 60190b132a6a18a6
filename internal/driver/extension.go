package driver

// Of cl_intel_unified_shared_memory.
const (
	DeviceHostMemCapabilitiesINTEL               Param = 0x4190
	DeviceDeviceMemCapabilitiesINTEL             Param = 0x4191
	DeviceSingleDeviceSharedMemCapabilitiesINTEL Param = 0x4192
	DeviceCrossDeviceSharedMemCapabilitiesINTEL  Param = 0x4193
	DeviceSharedSystemMemCapabilitiesINTEL       Param = 0x4194
	MemAllocFlagsINTEL                           Param = 0x4195
	MemAllocTypeINTEL                            Param = 0x419A
	MemAllocBasePtrINTEL                         Param = 0x419B
	MemAllocSizeINTEL                            Param = 0x419C
	MemAllocDeviceINTEL                          Param = 0x419D
	KernelExecInfoIndirectHostAccessINTEL        Param = 0x4200
	KernelExecInfoIndirectDeviceAccessINTEL      Param = 0x4201
	KernelExecInfoIndirectSharedAccessINTEL      Param = 0x4202
	KernelExecInfoUSMPtrsINTEL                   Param = 0x4203

	UnifiedSharedMemoryAccessINTEL                 = 1 << 0
	UnifiedSharedMemoryAtomicAccessINTEL           = 1 << 1
	UnifiedSharedMemoryConcurrentAccessINTEL       = 1 << 2
	UnifiedSharedMemoryConcurrentAtomicAccessINTEL = 1 << 3

	MemAllocWriteCombinedINTEL          = 1 << 0
	MemAllocInitialPlacementDeviceINTEL = 1 << 1
	MemAllocInitialPlacementHostINTEL   = 1 << 2

	MemTypeUnknownINTEL = 0x4196
	MemTypeHostINTEL    = 0x4197
	MemTypeDeviceINTEL  = 0x4198
	MemTypeSharedINTEL  = 0x4199

	CommandMemfillINTEL    = 0x4204
	CommandMemcpyINTEL     = 0x4205
	CommandMigratememINTEL = 0x4206
	CommandMemadviseINTEL  = 0x4207
)

// Of cl_khr_command_buffer.
const (
	InvalidCommandBufferKHR     Code = -1138
	InvalidSyncPointWaitListKHR Code = -1139

	CommandBufferFlagsKHR                          Param = 0x1293
	CommandBufferQueuesKHR                         Param = 0x1294
	CommandBufferNumQueuesKHR                      Param = 0x1295
	CommandBufferReferenceCountKHR                 Param = 0x1296
	CommandBufferStateKHR                          Param = 0x1297
	CommandBufferPropertiesArrayKHR                Param = 0x1298
	CommandBufferContextKHR                        Param = 0x1299
	DeviceCommandBufferSupportedQueuePropertiesKHR Param = 0x129A
	DeviceCommandBufferCapabilitiesKHR             Param = 0x12A9
	DeviceCommandBufferRequiredQueuePropertiesKHR  Param = 0x12AA

	CommandBufferCapabilityKernelPrintfKHR = 1 << 0
	CommandBufferSimultaneousUseKHR        = 1 << 0
	CommandBufferMutableKHR                = 1 << 1

	CommandBufferStateRecordingKHR  = 0
	CommandBufferStateExecutableKHR = 1

	CommandCommandBufferKHR = 0x12A8
)

// Of cl_intel_required_subgroup_size.
const (
	DeviceSubGroupSizesINTEL       Param = 0x4108
	KernelSpillMemSizeINTEL        Param = 0x4109
	KernelCompileSubGroupSizeINTEL Param = 0x410A
)
