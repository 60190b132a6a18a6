// Runs kernels for a host program in Python or Java.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>

enum { ITEMS = 4096 };

// run returns the last word of the kernel's buffer, or a negative status.
static int run(const char *body) {
	char text[256];
	const char *source = text;
	snprintf(text, sizeof text, "kernel void k(global int *a, global int *null) { int i = get_global_id(0); %s }", body);
	cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL);
	cl_device_id device;
	clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	clBuildProgram(program, 0, NULL, "", NULL, NULL);
	cl_kernel kernel = clCreateKernel(program, "k", NULL);
	cl_mem buffer = clCreateBuffer(context, 0, ITEMS * sizeof(int), NULL, NULL);
	clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
	clSetKernelArg(kernel, 1, sizeof buffer, NULL);

	size_t global = ITEMS, local = 64;
	cl_event done;
	int result = 0; // if the launch is refused
	if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, &done) == CL_SUCCESS) {
		clWaitForEvents(1, &done);
		clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof result, &result, NULL);
		if (result == CL_COMPLETE)
			clEnqueueReadBuffer(queue, buffer, CL_TRUE, (ITEMS - 1) * sizeof(int), sizeof(int), &result, 0, NULL, NULL);
		clReleaseEvent(done);
	}
	clReleaseMemObject(buffer);
	clReleaseKernel(kernel);
	clReleaseProgram(program);
	clReleaseCommandQueue(queue);
	clReleaseContext(context);
	return result;
}

// survive runs each bad kernel and then a good one. It returns 0, or the number of the first that went wrong.
int survive(void) {
	static const char *bad[] = {
		"null[i] = i;",
		"a[i + 1] = i;",
		"a[i] = *(global int *)(0x7ead000000000000 + i);",
		"if (i % 64 < 40) barrier(CLK_GLOBAL_MEM_FENCE); a[i] = i; barrier(CLK_GLOBAL_MEM_FENCE); a[i]++;",
	};
	for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
		if (run(bad[i]) >= 0 || run("a[i] = i;") != ITEMS - 1)
			return i + 1;
	return 0;
}

int Java_Host_survive(void *env, void *class) { return survive(); }
