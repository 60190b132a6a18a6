package driver

// Param names an info query, or a property given when an object is made.
type Param uint32

// Parameters of platforms.
const (
	PlatformProfile               Param = 0x0900
	PlatformVersion               Param = 0x0901
	PlatformName                  Param = 0x0902
	PlatformVendor                Param = 0x0903
	PlatformExtensions            Param = 0x0904
	PlatformHostTimerResolution   Param = 0x0905
	PlatformNumericVersion        Param = 0x0906
	PlatformExtensionsWithVersion Param = 0x0907
	PlatformICDSuffixKHR          Param = 0x0920
)

// Parameters of devices.
const (
	DeviceType                                Param = 0x1000
	DeviceVendorID                            Param = 0x1001
	DeviceMaxComputeUnits                     Param = 0x1002
	DeviceMaxWorkItemDimensions               Param = 0x1003
	DeviceMaxWorkGroupSize                    Param = 0x1004
	DeviceMaxWorkItemSizes                    Param = 0x1005
	DevicePreferredVectorWidthChar            Param = 0x1006
	DevicePreferredVectorWidthShort           Param = 0x1007
	DevicePreferredVectorWidthInt             Param = 0x1008
	DevicePreferredVectorWidthLong            Param = 0x1009
	DevicePreferredVectorWidthFloat           Param = 0x100A
	DevicePreferredVectorWidthDouble          Param = 0x100B
	DeviceMaxClockFrequency                   Param = 0x100C
	DeviceAddressBits                         Param = 0x100D
	DeviceMaxReadImageArgs                    Param = 0x100E
	DeviceMaxWriteImageArgs                   Param = 0x100F
	DeviceMaxMemAllocSize                     Param = 0x1010
	DeviceImage2DMaxWidth                     Param = 0x1011
	DeviceImage2DMaxHeight                    Param = 0x1012
	DeviceImage3DMaxWidth                     Param = 0x1013
	DeviceImage3DMaxHeight                    Param = 0x1014
	DeviceImage3DMaxDepth                     Param = 0x1015
	DeviceImageSupport                        Param = 0x1016
	DeviceMaxParameterSize                    Param = 0x1017
	DeviceMaxSamplers                         Param = 0x1018
	DeviceMemBaseAddrAlign                    Param = 0x1019
	DeviceMinDataTypeAlignSize                Param = 0x101A
	DeviceSingleFPConfig                      Param = 0x101B
	DeviceGlobalMemCacheType                  Param = 0x101C
	DeviceGlobalMemCachelineSize              Param = 0x101D
	DeviceGlobalMemCacheSize                  Param = 0x101E
	DeviceGlobalMemSize                       Param = 0x101F
	DeviceMaxConstantBufferSize               Param = 0x1020
	DeviceMaxConstantArgs                     Param = 0x1021
	DeviceLocalMemType                        Param = 0x1022
	DeviceLocalMemSize                        Param = 0x1023
	DeviceErrorCorrectionSupport              Param = 0x1024
	DeviceProfilingTimerResolution            Param = 0x1025
	DeviceEndianLittle                        Param = 0x1026
	DeviceAvailable                           Param = 0x1027
	DeviceCompilerAvailable                   Param = 0x1028
	DeviceExecutionCapabilities               Param = 0x1029
	DeviceQueueProperties                     Param = 0x102A
	DeviceName                                Param = 0x102B
	DeviceVendor                              Param = 0x102C
	DriverVersion                             Param = 0x102D
	DeviceProfile                             Param = 0x102E
	DeviceVersion                             Param = 0x102F
	DeviceExtensions                          Param = 0x1030
	DevicePlatform                            Param = 0x1031
	DeviceDoubleFPConfig                      Param = 0x1032
	DevicePreferredVectorWidthHalf            Param = 0x1034
	DeviceHostUnifiedMemory                   Param = 0x1035
	DeviceNativeVectorWidthChar               Param = 0x1036
	DeviceNativeVectorWidthShort              Param = 0x1037
	DeviceNativeVectorWidthInt                Param = 0x1038
	DeviceNativeVectorWidthLong               Param = 0x1039
	DeviceNativeVectorWidthFloat              Param = 0x103A
	DeviceNativeVectorWidthDouble             Param = 0x103B
	DeviceNativeVectorWidthHalf               Param = 0x103C
	DeviceOpenCLCVersion                      Param = 0x103D
	DeviceLinkerAvailable                     Param = 0x103E
	DeviceBuiltInKernels                      Param = 0x103F
	DeviceImageMaxBufferSize                  Param = 0x1040
	DeviceImageMaxArraySize                   Param = 0x1041
	DeviceParentDevice                        Param = 0x1042
	DevicePartitionMaxSubDevices              Param = 0x1043
	DevicePartitionProperties                 Param = 0x1044
	DevicePartitionAffinityDomain             Param = 0x1045
	DevicePartitionType                       Param = 0x1046
	DeviceReferenceCount                      Param = 0x1047
	DevicePreferredInteropUserSync            Param = 0x1048
	DevicePrintfBufferSize                    Param = 0x1049
	DeviceImagePitchAlignment                 Param = 0x104A
	DeviceImageBaseAddressAlignment           Param = 0x104B
	DeviceMaxReadWriteImageArgs               Param = 0x104C
	DeviceMaxGlobalVariableSize               Param = 0x104D
	DeviceQueueOnDeviceProperties             Param = 0x104E
	DeviceQueueOnDevicePreferredSize          Param = 0x104F
	DeviceQueueOnDeviceMaxSize                Param = 0x1050
	DeviceMaxOnDeviceQueues                   Param = 0x1051
	DeviceMaxOnDeviceEvents                   Param = 0x1052
	DeviceSVMCapabilities                     Param = 0x1053
	DeviceGlobalVariablePreferredTotalSize    Param = 0x1054
	DeviceMaxPipeArgs                         Param = 0x1055
	DevicePipeMaxActiveReservations           Param = 0x1056
	DevicePipeMaxPacketSize                   Param = 0x1057
	DevicePreferredPlatformAtomicAlignment    Param = 0x1058
	DevicePreferredGlobalAtomicAlignment      Param = 0x1059
	DevicePreferredLocalAtomicAlignment       Param = 0x105A
	DeviceILVersion                           Param = 0x105B
	DeviceMaxNumSubGroups                     Param = 0x105C
	DeviceSubGroupIndependentForwardProgress  Param = 0x105D
	DeviceNumericVersion                      Param = 0x105E
	DeviceExtensionsWithVersion               Param = 0x1060
	DeviceILsWithVersion                      Param = 0x1061
	DeviceBuiltInKernelsWithVersion           Param = 0x1062
	DeviceAtomicMemoryCapabilities            Param = 0x1063
	DeviceAtomicFenceCapabilities             Param = 0x1064
	DeviceNonUniformWorkGroupSupport          Param = 0x1065
	DeviceOpenCLCAllVersions                  Param = 0x1066
	DevicePreferredWorkGroupSizeMultiple      Param = 0x1067
	DeviceWorkGroupCollectiveFunctionsSupport Param = 0x1068
	DeviceGenericAddressSpaceSupport          Param = 0x1069
	DeviceOpenCLCFeatures                     Param = 0x106F
	DeviceDeviceEnqueueCapabilities           Param = 0x1070
	DevicePipeSupport                         Param = 0x1071
	DeviceLatestConformanceVersionPassed      Param = 0x1072
)

// Parameters of devices, from extensions.
const (
	DeviceHalfFPConfig                                           Param = 0x1033
	DeviceUUIDKHR                                                Param = 0x106A
	DriverUUIDKHR                                                Param = 0x106B
	DeviceLUIDValidKHR                                           Param = 0x106C
	DeviceLUIDKHR                                                Param = 0x106D
	DeviceNodeMaskKHR                                            Param = 0x106E
	DeviceIntegerDotProductCapabilitiesKHR                       Param = 0x1073
	DeviceIntegerDotProductAccelerationProperties8bitKHR         Param = 0x1074
	DeviceIntegerDotProductAccelerationProperties4x8bitPackedKHR Param = 0x1075
	DeviceSPIRVExtendedInstructionSets                           Param = 0x12B9
	DeviceSPIRVExtensions                                        Param = 0x12BA
	DeviceSPIRVCapabilities                                      Param = 0x12BB
	DevicePCIBusIDNV                                             Param = 0x4008
	DevicePCISlotIDNV                                            Param = 0x4009
	DevicePCIDomainIDNV                                          Param = 0x400A
	DeviceTopologyAMD                                            Param = 0x4037
	DevicePCIBusInfoKHR                                          Param = 0x410F
	DeviceSingleFPAtomicCapabilitiesEXT                          Param = 0x4231
	DeviceDoubleFPAtomicCapabilitiesEXT                          Param = 0x4232
	DeviceHalfFPAtomicCapabilitiesEXT                            Param = 0x4233
)

// Parameters of contexts.
const (
	ContextReferenceCount  Param = 0x1080
	ContextDevices         Param = 0x1081
	ContextProperties      Param = 0x1082
	ContextNumDevices      Param = 0x1083
	ContextPlatform        Param = 0x1084
	ContextInteropUserSync Param = 0x1085
)

// Parameters of queues.
const (
	QueueContext         Param = 0x1090
	QueueDevice          Param = 0x1091
	QueueReferenceCount  Param = 0x1092
	QueueProperties      Param = 0x1093
	QueueSize            Param = 0x1094
	QueueDeviceDefault   Param = 0x1095
	QueuePropertiesArray Param = 0x1098
)

// Parameters of memory objects.
const (
	MemType                Param = 0x1100
	MemFlags               Param = 0x1101
	MemSize                Param = 0x1102
	MemHostPtr             Param = 0x1103
	MemMapCount            Param = 0x1104
	MemReferenceCount      Param = 0x1105
	MemContext             Param = 0x1106
	MemAssociatedMemobject Param = 0x1107
	MemOffset              Param = 0x1108
	MemUsesSVMPointer      Param = 0x1109
	MemProperties          Param = 0x110A
	ImageFormat            Param = 0x1110
	ImageElementSize       Param = 0x1111
	ImageRowPitch          Param = 0x1112
	ImageSlicePitch        Param = 0x1113
	ImageWidth             Param = 0x1114
	ImageHeight            Param = 0x1115
	ImageDepth             Param = 0x1116
	ImageArraySize         Param = 0x1117
	ImageBuffer            Param = 0x1118
	ImageNumMipLevels      Param = 0x1119
	ImageNumSamples        Param = 0x111A
)

// Parameters of samplers.
const (
	SamplerReferenceCount   Param = 0x1150
	SamplerContext          Param = 0x1151
	SamplerNormalizedCoords Param = 0x1152
	SamplerAddressingMode   Param = 0x1153
	SamplerFilterMode       Param = 0x1154
	SamplerProperties       Param = 0x1158
)

// Parameters of programs.
const (
	ProgramReferenceCount               Param = 0x1160
	ProgramContext                      Param = 0x1161
	ProgramNumDevices                   Param = 0x1162
	ProgramDevices                      Param = 0x1163
	ProgramSource                       Param = 0x1164
	ProgramBinarySizes                  Param = 0x1165
	ProgramBinaries                     Param = 0x1166
	ProgramNumKernels                   Param = 0x1167
	ProgramKernelNames                  Param = 0x1168
	ProgramIL                           Param = 0x1169
	ProgramScopeGlobalCtorsPresent      Param = 0x116A
	ProgramScopeGlobalDtorsPresent      Param = 0x116B
	ProgramBuildStatus                  Param = 0x1181
	ProgramBuildOptions                 Param = 0x1182
	ProgramBuildLog                     Param = 0x1183
	ProgramBinaryType                   Param = 0x1184
	ProgramBuildGlobalVariableTotalSize Param = 0x1185
)

// Parameters of kernels.
const (
	KernelFunctionName                   Param = 0x1190
	KernelNumArgs                        Param = 0x1191
	KernelReferenceCount                 Param = 0x1192
	KernelContext                        Param = 0x1193
	KernelProgram                        Param = 0x1194
	KernelAttributes                     Param = 0x1195
	KernelArgAddressQualifier            Param = 0x1196
	KernelArgAccessQualifier             Param = 0x1197
	KernelArgTypeName                    Param = 0x1198
	KernelArgTypeQualifier               Param = 0x1199
	KernelArgName                        Param = 0x119A
	KernelWorkGroupSize                  Param = 0x11B0
	KernelCompileWorkGroupSize           Param = 0x11B1
	KernelLocalMemSize                   Param = 0x11B2
	KernelPreferredWorkGroupSizeMultiple Param = 0x11B3
	KernelPrivateMemSize                 Param = 0x11B4
	KernelGlobalWorkSize                 Param = 0x11B5
	KernelMaxSubGroupSizeForNDRange      Param = 0x2033
	KernelSubGroupCountForNDRange        Param = 0x2034
	KernelLocalSizeForSubGroupCount      Param = 0x11B8
	KernelMaxNumSubGroups                Param = 0x11B9
	KernelCompileNumSubGroups            Param = 0x11BA
	KernelExecInfoSVMPtrs                Param = 0x11B6
	KernelExecInfoSVMFineGrainSystem     Param = 0x11B7
)

// Parameters of events.
const (
	EventCommandQueue           Param = 0x11D0
	EventCommandType            Param = 0x11D1
	EventReferenceCount         Param = 0x11D2
	EventCommandExecutionStatus Param = 0x11D3
	EventContext                Param = 0x11D4
	ProfilingCommandQueued      Param = 0x1280
	ProfilingCommandSubmit      Param = 0x1281
	ProfilingCommandStart       Param = 0x1282
	ProfilingCommandEnd         Param = 0x1283
	ProfilingCommandComplete    Param = 0x1284
)
