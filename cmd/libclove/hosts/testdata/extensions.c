// Calls each entry point of unified shared memory, and replays a command buffer on such memory.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition) ((condition) ? 0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1), 0))
#define FIND(name) clGetExtensionFunctionAddressForPlatform(platform, #name)
#define CALL(name) ((name##_fn)FIND(name))

// Headers differ in their revision of command buffers.
typedef void *(*create)(cl_uint, cl_command_queue *, void *, cl_int *);
typedef cl_int (*record)(void *, void *, void *, cl_kernel, cl_uint, size_t *, size_t *, size_t *, cl_uint, cl_uint *, cl_uint *, void *);
typedef cl_int (*replay)(cl_uint, void *, void *, cl_uint, cl_event *, cl_event *);
typedef cl_int (*change)(void *);

int main(void)
{
	const char *source = "kernel void k(global int *sum, global const int *x) { sum[get_global_id(0)] += x[get_global_id(0)]; }";
	cl_platform_id platform;
	cl_device_id device, owner;
	cl_int status, three = 3;
	clGetPlatformIDs(1, &platform, NULL);
	clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	EXPECT(!clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	cl_kernel kernel = clCreateKernel(program, "k", NULL);

	size_t count = 1000, bytes = count * sizeof(int);
	int *result = CALL(clHostMemAllocINTEL)(context, NULL, bytes, 0, &status);
	int *sum = CALL(clDeviceMemAllocINTEL)(context, device, NULL, bytes, 0, &status);
	int *x = CALL(clSharedMemAllocINTEL)(context, NULL, NULL, bytes, 64, &status);
	EXPECT(result && sum && x && !status);
	EXPECT(!CALL(clGetMemAllocInfoINTEL)(context, sum + 1, CL_MEM_ALLOC_DEVICE_INTEL, sizeof owner, &owner, NULL) && owner == device);
	EXPECT(!CALL(clEnqueueMemsetINTEL)(queue, sum, 1, bytes, 0, NULL, NULL));
	EXPECT(!CALL(clEnqueueMemFillINTEL)(queue, x, &three, sizeof three, bytes, 0, NULL, NULL));
	EXPECT(!CALL(clEnqueueMemAdviseINTEL)(queue, x, bytes, 0, 0, NULL, NULL));
	EXPECT(!CALL(clEnqueueMigrateMemINTEL)(queue, x, bytes, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL));
	EXPECT(!clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof(cl_bool), &(cl_bool){CL_TRUE}));
	EXPECT(!CALL(clSetKernelArgMemPointerINTEL)(kernel, 0, sum) && !CALL(clSetKernelArgMemPointerINTEL)(kernel, 1, x));

	void *commands = ((create)FIND(clCreateCommandBufferKHR))(1, &queue, NULL, &status);
	EXPECT(!((record)FIND(clCommandNDRangeKernelKHR))(commands, NULL, NULL, kernel, 1, NULL, &count, NULL, 0, NULL, NULL, NULL));
	EXPECT(!((change)FIND(clFinalizeCommandBufferKHR))(commands));
	for (int i = 0; i < 2; i++)
		EXPECT(!((replay)FIND(clEnqueueCommandBufferKHR))(0, NULL, commands, 0, NULL, NULL));
	EXPECT(!((change)FIND(clReleaseCommandBufferKHR))(commands));

	EXPECT(!CALL(clEnqueueMemcpyINTEL)(queue, CL_FALSE, result, sum, bytes, 0, NULL, NULL));
	EXPECT(!CALL(clMemBlockingFreeINTEL)(context, sum));
	EXPECT(result[0] == 0x01010107 && result[count - 1] == result[0]);
	EXPECT(!CALL(clMemFreeINTEL)(context, x) && CALL(clMemFreeINTEL)(context, x) == CL_INVALID_VALUE);
}
