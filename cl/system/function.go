package system

// function is an entry point of the C API.
type function struct {
	name  string
	slot  int // in an ICD's dispatch table
	since int // the first version that has it: 12 for OpenCL 1.2
}

// slots is the size of the dispatch table of OpenCL 3.0.
const slots = 149

var (
	clGetPlatformIDs                 = function{"clGetPlatformIDs", 0, 10}
	clGetPlatformInfo                = function{"clGetPlatformInfo", 1, 10}
	clGetDeviceIDs                   = function{"clGetDeviceIDs", 2, 10}
	clGetDeviceInfo                  = function{"clGetDeviceInfo", 3, 10}
	clCreateContext                  = function{"clCreateContext", 4, 10}
	clReleaseContext                 = function{"clReleaseContext", 7, 10}
	clGetContextInfo                 = function{"clGetContextInfo", 8, 10}
	clCreateCommandQueue             = function{"clCreateCommandQueue", 9, 10}
	clReleaseCommandQueue            = function{"clReleaseCommandQueue", 11, 10}
	clGetCommandQueueInfo            = function{"clGetCommandQueueInfo", 12, 10}
	clCreateBuffer                   = function{"clCreateBuffer", 14, 10}
	clReleaseMemObject               = function{"clReleaseMemObject", 18, 10}
	clGetSupportedImageFormats       = function{"clGetSupportedImageFormats", 19, 10}
	clGetMemObjectInfo               = function{"clGetMemObjectInfo", 20, 10}
	clGetImageInfo                   = function{"clGetImageInfo", 21, 10}
	clCreateSampler                  = function{"clCreateSampler", 22, 10}
	clReleaseSampler                 = function{"clReleaseSampler", 24, 10}
	clGetSamplerInfo                 = function{"clGetSamplerInfo", 25, 10}
	clCreateProgramWithSource        = function{"clCreateProgramWithSource", 26, 10}
	clCreateProgramWithBinary        = function{"clCreateProgramWithBinary", 27, 10}
	clReleaseProgram                 = function{"clReleaseProgram", 29, 10}
	clBuildProgram                   = function{"clBuildProgram", 30, 10}
	clGetProgramInfo                 = function{"clGetProgramInfo", 32, 10}
	clGetProgramBuildInfo            = function{"clGetProgramBuildInfo", 33, 10}
	clCreateKernel                   = function{"clCreateKernel", 34, 10}
	clReleaseKernel                  = function{"clReleaseKernel", 37, 10}
	clSetKernelArg                   = function{"clSetKernelArg", 38, 10}
	clGetKernelInfo                  = function{"clGetKernelInfo", 39, 10}
	clGetKernelWorkGroupInfo         = function{"clGetKernelWorkGroupInfo", 40, 10}
	clWaitForEvents                  = function{"clWaitForEvents", 41, 10}
	clGetEventInfo                   = function{"clGetEventInfo", 42, 10}
	clReleaseEvent                   = function{"clReleaseEvent", 44, 10}
	clGetEventProfilingInfo          = function{"clGetEventProfilingInfo", 45, 10}
	clFlush                          = function{"clFlush", 46, 10}
	clFinish                         = function{"clFinish", 47, 10}
	clEnqueueReadBuffer              = function{"clEnqueueReadBuffer", 48, 10}
	clEnqueueWriteBuffer             = function{"clEnqueueWriteBuffer", 49, 10}
	clEnqueueCopyBuffer              = function{"clEnqueueCopyBuffer", 50, 10}
	clEnqueueReadImage               = function{"clEnqueueReadImage", 51, 10}
	clEnqueueWriteImage              = function{"clEnqueueWriteImage", 52, 10}
	clEnqueueCopyImage               = function{"clEnqueueCopyImage", 53, 10}
	clEnqueueCopyImageToBuffer       = function{"clEnqueueCopyImageToBuffer", 54, 10}
	clEnqueueCopyBufferToImage       = function{"clEnqueueCopyBufferToImage", 55, 10}
	clEnqueueMapBuffer               = function{"clEnqueueMapBuffer", 56, 10}
	clEnqueueMapImage                = function{"clEnqueueMapImage", 57, 10}
	clEnqueueUnmapMemObject          = function{"clEnqueueUnmapMemObject", 58, 10}
	clEnqueueNDRangeKernel           = function{"clEnqueueNDRangeKernel", 59, 10}
	clSetEventCallback               = function{"clSetEventCallback", 81, 11}
	clCreateSubBuffer                = function{"clCreateSubBuffer", 82, 11}
	clSetMemObjectDestructorCallback = function{"clSetMemObjectDestructorCallback", 83, 11}
	clCreateUserEvent                = function{"clCreateUserEvent", 84, 11}
	clSetUserEventStatus             = function{"clSetUserEventStatus", 85, 11}
	clEnqueueReadBufferRect          = function{"clEnqueueReadBufferRect", 86, 11}
	clEnqueueWriteBufferRect         = function{"clEnqueueWriteBufferRect", 87, 11}
	clEnqueueCopyBufferRect          = function{"clEnqueueCopyBufferRect", 88, 11}
	clCreateSubDevices               = function{"clCreateSubDevices", 93, 12}
	clReleaseDevice                  = function{"clReleaseDevice", 95, 12}
	clCreateImage                    = function{"clCreateImage", 96, 12}
	clCompileProgram                 = function{"clCompileProgram", 98, 12}
	clLinkProgram                    = function{"clLinkProgram", 99, 12}
	clGetKernelArgInfo               = function{"clGetKernelArgInfo", 101, 12}
	clEnqueueFillBuffer              = function{"clEnqueueFillBuffer", 102, 12}
	clEnqueueFillImage               = function{"clEnqueueFillImage", 103, 12}
	clEnqueueMigrateMemObjects       = function{"clEnqueueMigrateMemObjects", 104, 12}
	clEnqueueMarkerWithWaitList      = function{"clEnqueueMarkerWithWaitList", 105, 12}
	clEnqueueBarrierWithWaitList     = function{"clEnqueueBarrierWithWaitList", 106, 12}
	clSVMAlloc                       = function{"clSVMAlloc", 126, 20}
	clSVMFree                        = function{"clSVMFree", 127, 20}
	clEnqueueSVMMemcpy               = function{"clEnqueueSVMMemcpy", 129, 20}
	clEnqueueSVMMemFill              = function{"clEnqueueSVMMemFill", 130, 20}
	clEnqueueSVMMap                  = function{"clEnqueueSVMMap", 131, 20}
	clEnqueueSVMUnmap                = function{"clEnqueueSVMUnmap", 132, 20}
	clSetKernelArgSVMPointer         = function{"clSetKernelArgSVMPointer", 134, 20}
	clSetKernelExecInfo              = function{"clSetKernelExecInfo", 135, 20}
	clGetKernelSubGroupInfo          = function{"clGetKernelSubGroupInfo", 142, 21}
)
