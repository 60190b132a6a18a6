package driver

// Code is one of OpenCL's error codes. It is an error itself, so that errors.Is finds it.
type Code int32

// The error codes.
const (
	Success                            Code = 0
	DeviceNotFound                     Code = -1
	DeviceNotAvailable                 Code = -2
	CompilerNotAvailable               Code = -3
	MemObjectAllocationFailure         Code = -4
	OutOfResources                     Code = -5
	OutOfHostMemory                    Code = -6
	ProfilingInfoNotAvailable          Code = -7
	MemCopyOverlap                     Code = -8
	ImageFormatMismatch                Code = -9
	ImageFormatNotSupported            Code = -10
	BuildProgramFailure                Code = -11
	MapFailure                         Code = -12
	MisalignedSubBufferOffset          Code = -13
	ExecStatusErrorForEventsInWaitList Code = -14
	CompileProgramFailure              Code = -15
	LinkerNotAvailable                 Code = -16
	LinkProgramFailure                 Code = -17
	DevicePartitionFailed              Code = -18
	KernelArgInfoNotAvailable          Code = -19
	InvalidValue                       Code = -30
	InvalidDeviceType                  Code = -31
	InvalidPlatform                    Code = -32
	InvalidDevice                      Code = -33
	InvalidContext                     Code = -34
	InvalidQueueProperties             Code = -35
	InvalidCommandQueue                Code = -36
	InvalidHostPtr                     Code = -37
	InvalidMemObject                   Code = -38
	InvalidImageFormatDescriptor       Code = -39
	InvalidImageSize                   Code = -40
	InvalidSampler                     Code = -41
	InvalidBinary                      Code = -42
	InvalidBuildOptions                Code = -43
	InvalidProgram                     Code = -44
	InvalidProgramExecutable           Code = -45
	InvalidKernelName                  Code = -46
	InvalidKernelDefinition            Code = -47
	InvalidKernel                      Code = -48
	InvalidArgIndex                    Code = -49
	InvalidArgValue                    Code = -50
	InvalidArgSize                     Code = -51
	InvalidKernelArgs                  Code = -52
	InvalidWorkDimension               Code = -53
	InvalidWorkGroupSize               Code = -54
	InvalidWorkItemSize                Code = -55
	InvalidGlobalOffset                Code = -56
	InvalidEventWaitList               Code = -57
	InvalidEvent                       Code = -58
	InvalidOperation                   Code = -59
	InvalidGLObject                    Code = -60
	InvalidBufferSize                  Code = -61
	InvalidMipLevel                    Code = -62
	InvalidGlobalWorkSize              Code = -63
	InvalidProperty                    Code = -64
	InvalidImageDescriptor             Code = -65
	InvalidCompilerOptions             Code = -66
	InvalidLinkerOptions               Code = -67
	InvalidDevicePartitionCount        Code = -68
	InvalidPipeSize                    Code = -69
	InvalidDeviceQueue                 Code = -70
	InvalidSpecID                      Code = -71
	MaxSizeRestrictionExceeded         Code = -72
	PlatformNotFoundKHR                Code = -1001
)

var codeNames = [...]string{
	-Success:                            "CL_SUCCESS",
	-DeviceNotFound:                     "CL_DEVICE_NOT_FOUND",
	-DeviceNotAvailable:                 "CL_DEVICE_NOT_AVAILABLE",
	-CompilerNotAvailable:               "CL_COMPILER_NOT_AVAILABLE",
	-MemObjectAllocationFailure:         "CL_MEM_OBJECT_ALLOCATION_FAILURE",
	-OutOfResources:                     "CL_OUT_OF_RESOURCES",
	-OutOfHostMemory:                    "CL_OUT_OF_HOST_MEMORY",
	-ProfilingInfoNotAvailable:          "CL_PROFILING_INFO_NOT_AVAILABLE",
	-MemCopyOverlap:                     "CL_MEM_COPY_OVERLAP",
	-ImageFormatMismatch:                "CL_IMAGE_FORMAT_MISMATCH",
	-ImageFormatNotSupported:            "CL_IMAGE_FORMAT_NOT_SUPPORTED",
	-BuildProgramFailure:                "CL_BUILD_PROGRAM_FAILURE",
	-MapFailure:                         "CL_MAP_FAILURE",
	-MisalignedSubBufferOffset:          "CL_MISALIGNED_SUB_BUFFER_OFFSET",
	-ExecStatusErrorForEventsInWaitList: "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
	-CompileProgramFailure:              "CL_COMPILE_PROGRAM_FAILURE",
	-LinkerNotAvailable:                 "CL_LINKER_NOT_AVAILABLE",
	-LinkProgramFailure:                 "CL_LINK_PROGRAM_FAILURE",
	-DevicePartitionFailed:              "CL_DEVICE_PARTITION_FAILED",
	-KernelArgInfoNotAvailable:          "CL_KERNEL_ARG_INFO_NOT_AVAILABLE",
	-InvalidValue:                       "CL_INVALID_VALUE",
	-InvalidDeviceType:                  "CL_INVALID_DEVICE_TYPE",
	-InvalidPlatform:                    "CL_INVALID_PLATFORM",
	-InvalidDevice:                      "CL_INVALID_DEVICE",
	-InvalidContext:                     "CL_INVALID_CONTEXT",
	-InvalidQueueProperties:             "CL_INVALID_QUEUE_PROPERTIES",
	-InvalidCommandQueue:                "CL_INVALID_COMMAND_QUEUE",
	-InvalidHostPtr:                     "CL_INVALID_HOST_PTR",
	-InvalidMemObject:                   "CL_INVALID_MEM_OBJECT",
	-InvalidImageFormatDescriptor:       "CL_INVALID_IMAGE_FORMAT_DESCRIPTOR",
	-InvalidImageSize:                   "CL_INVALID_IMAGE_SIZE",
	-InvalidSampler:                     "CL_INVALID_SAMPLER",
	-InvalidBinary:                      "CL_INVALID_BINARY",
	-InvalidBuildOptions:                "CL_INVALID_BUILD_OPTIONS",
	-InvalidProgram:                     "CL_INVALID_PROGRAM",
	-InvalidProgramExecutable:           "CL_INVALID_PROGRAM_EXECUTABLE",
	-InvalidKernelName:                  "CL_INVALID_KERNEL_NAME",
	-InvalidKernelDefinition:            "CL_INVALID_KERNEL_DEFINITION",
	-InvalidKernel:                      "CL_INVALID_KERNEL",
	-InvalidArgIndex:                    "CL_INVALID_ARG_INDEX",
	-InvalidArgValue:                    "CL_INVALID_ARG_VALUE",
	-InvalidArgSize:                     "CL_INVALID_ARG_SIZE",
	-InvalidKernelArgs:                  "CL_INVALID_KERNEL_ARGS",
	-InvalidWorkDimension:               "CL_INVALID_WORK_DIMENSION",
	-InvalidWorkGroupSize:               "CL_INVALID_WORK_GROUP_SIZE",
	-InvalidWorkItemSize:                "CL_INVALID_WORK_ITEM_SIZE",
	-InvalidGlobalOffset:                "CL_INVALID_GLOBAL_OFFSET",
	-InvalidEventWaitList:               "CL_INVALID_EVENT_WAIT_LIST",
	-InvalidEvent:                       "CL_INVALID_EVENT",
	-InvalidOperation:                   "CL_INVALID_OPERATION",
	-InvalidGLObject:                    "CL_INVALID_GL_OBJECT",
	-InvalidBufferSize:                  "CL_INVALID_BUFFER_SIZE",
	-InvalidMipLevel:                    "CL_INVALID_MIP_LEVEL",
	-InvalidGlobalWorkSize:              "CL_INVALID_GLOBAL_WORK_SIZE",
	-InvalidProperty:                    "CL_INVALID_PROPERTY",
	-InvalidImageDescriptor:             "CL_INVALID_IMAGE_DESCRIPTOR",
	-InvalidCompilerOptions:             "CL_INVALID_COMPILER_OPTIONS",
	-InvalidLinkerOptions:               "CL_INVALID_LINKER_OPTIONS",
	-InvalidDevicePartitionCount:        "CL_INVALID_DEVICE_PARTITION_COUNT",
	-InvalidPipeSize:                    "CL_INVALID_PIPE_SIZE",
	-InvalidDeviceQueue:                 "CL_INVALID_DEVICE_QUEUE",
	-InvalidSpecID:                      "CL_INVALID_SPEC_ID",
	-MaxSizeRestrictionExceeded:         "CL_MAX_SIZE_RESTRICTION_EXCEEDED",
}
