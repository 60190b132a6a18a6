// Times launches from C, on the first driver that the loader finds:
//
//   cc -O3 -march=native -fno-math-errno -pthread launches.c -o launches -lOpenCL && ./launches
//
// Compare the chains under CLOVE_THREADS=1 and without it, and the long kernel's gain with that of C.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const char *source =
	"kernel void bump(global float *a, global float *b, int n) { b[get_global_id(0)] += 1; }\n"
	"kernel void smooth(global float *a, global float *b, int n) {\n"
	"	int i = get_global_id(0);\n"
	"	b[i] = sqrt(a[max(i - 1, 0)] * a[min(i + 1, n - 1)] + 1);\n"
	"}\n"
	"kernel void scale(global float *a, global float *b, int n) { int i = get_global_id(0); b[i] = sqrt(a[i] * a[i] + 1); }\n"
	"kernel void iterate(global float *a, global float *b, int n) {\n"
	"	float x = a[get_global_id(0)];\n"
	"	for (int i = 0; i < 2000; i++) x = sqrt(x + 1);\n"
	"	b[get_global_id(0)] = x;\n"
	"}\n";

enum { MOST_ITEMS = 1 << 23, ROUNDS = 21 };

static cl_command_queue queue;
static cl_program program;
static cl_mem buffers[2];

static void check(cl_int status)
{
	if (status != CL_SUCCESS)
		exit(fprintf(stderr, "error %d\n", status) > 0);
}

static double microseconds(void)
{
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1e6 + t.tv_nsec / 1e3;
}

static double least(const double *times)
{
	double best = times[0];
	for (int round = 1; round < ROUNDS; round++)
		best = times[round] < best ? times[round] : best;
	return best;
}

// launches gives the time of one launch among count, with a wait after every so many. Each reads what the
// last wrote. They take turns at so many offsets, so that they need not repeat.
static double launches(const char *name, size_t items, int count, int wait_every, int offsets)
{
	cl_kernel kernels[2];
	for (int k = 0, n = items; k < 2; k++) {
		kernels[k] = clCreateKernel(program, name, NULL);
		check(clSetKernelArg(kernels[k], 0, sizeof(cl_mem), &buffers[k]));
		check(clSetKernelArg(kernels[k], 1, sizeof(cl_mem), &buffers[1 - k]));
		check(clSetKernelArg(kernels[k], 2, sizeof n, &n));
	}
	double times[ROUNDS];
	for (int round = 0; round < ROUNDS; round++) {
		double start = microseconds();
		for (int i = 1; i <= count; i++) {
			check(clEnqueueNDRangeKernel(queue, kernels[i % 2], 1, &(size_t){i % offsets * 16}, &items, NULL, 0, NULL, NULL));
			if (i % wait_every == 0)
				check(clFinish(queue));
		}
		times[round] = (microseconds() - start) / count;
	}
	return least(times);
}

// empty_finish gives the cost of a call that has nothing to do.
static double empty_finish(int count)
{
	double times[ROUNDS];
	for (int round = 0; round < ROUNDS; round++) {
		double start = microseconds();
		for (int i = 0; i < count; i++)
			check(clFinish(queue));
		times[round] = (microseconds() - start) / count;
	}
	return least(times);
}

// iterate is a thread's part of what the kernel of that name does, with enough chains to fill the divider.
static void *iterate(void *trips)
{
	float x[32] = {0};
	for (long i = 0; i < (long)trips; i++)
		for (int j = 0; j < 32; j++)
			x[j] = __builtin_sqrtf(x[j] + j);
	volatile float sum = 0;
	for (int j = 0; j < 32; j++)
		sum += x[j];
	return NULL;
}

static double threaded_loop(int threads)
{
	const long trips = 1 << 22;
	double times[ROUNDS];
	pthread_t ids[threads];
	for (int round = 0; round < ROUNDS; round++) {
		double start = microseconds();
		for (int i = 0; i < threads; i++)
			pthread_create(&ids[i], NULL, iterate, (void *)(trips / threads));
		for (int i = 0; i < threads; i++)
			pthread_join(ids[i], NULL);
		times[round] = microseconds() - start;
	}
	return least(times);
}

int main(void)
{
	cl_platform_id platform;
	cl_device_id device;
	cl_uint threads;
	check(clGetPlatformIDs(1, &platform, NULL));
	check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof threads, &threads, NULL));
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
	program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	check(clBuildProgram(program, 0, NULL, "", NULL, NULL));
	for (int k = 0; k < 2; k++) {
		buffers[k] = clCreateBuffer(context, 0, MOST_ITEMS * sizeof(float), NULL, NULL);
		check(clEnqueueFillBuffer(queue, buffers[k], &(float){1}, sizeof(float), 0, MOST_ITEMS * sizeof(float), 0, NULL, NULL));
	}

	printf("%u threads, best of %d rounds, in µs for each launch\n", threads, ROUNDS);
	printf("%10.3f wait for nothing\n", empty_finish(10000));
	printf("%10.3f launch and wait\n", launches("bump", 64, 10000, 1, 1));
	printf("%10.3f launch and wait, each unlike the last few\n", launches("bump", 64, 10000, 1, 16));
	printf("%10.3f chain of tiny launches\n", launches("bump", 64, 10000, 1000, 1));
	for (size_t items = 3 << 12; items <= 1 << 20; items *= 2)
		printf("%10.3f chain of stencils over %zu\n", launches("smooth", items, 200, 200, 1), items);
	printf("%10.3f chain of stencils over 49152, each unlike the last few\n", launches("smooth", 3 << 14, 200, 200, 16));
	for (size_t items = 1 << 14; items <= MOST_ITEMS; items *= 8)
		printf("%10.3f chain of element-wise launches over %zu\n", launches("scale", items, 32, 32, 1), items);
	printf("%10.0f long kernel\n", launches("iterate", 1 << 18, 1, 1, 1));
	printf("%10.0f long loop in C, on as many threads\n", threaded_loop(threads));
}
