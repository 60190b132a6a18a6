/* A C host that goes through the dispatch table as the loader would, with no OpenCL headers. */
#define _GNU_SOURCE
#include <assert.h>
#include <dirent.h>
#include <dlfcn.h>
#include <fenv.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define STUB(name, n) name,
#define STATUS STUB
#define OBJECT STUB
#define ADDRESS STUB
#define NO_STATUS STUB
#define NO_OBJECT STUB
enum {
#include "../stub/entries.h"
	Entries
};

enum { AllDevices = -1 /* as Java has it */, DeviceNotAvailable = -2, OutOfResources = -5 };

static void **platform, *device;
static char notified[1000];

#define TABLE ((void **)*platform)
#define STATUS_OF(name, ...) ((int32_t(*)())TABLE[name])(__VA_ARGS__)
#define MAKE(name, ...) ((void *(*)())TABLE[name])(__VA_ARGS__)

static int threads(void)
{
	DIR *tasks = opendir("/proc/self/task");
	int count = -2;
	while (readdir(tasks))
		count++;
	closedir(tasks);
	return count;
}

static void notify(const char *message) { strncpy(notified, message, sizeof notified - 1); }

/* A kernel faults, and then the same queue gives a result. */
static void compute(void)
{
	const char *source = "kernel void k(global int *p)\n{ *p = 42; }";
	void *context = MAKE(CreateContext, NULL, 1, &device, notify, NULL, NULL);
	void *queue = MAKE(CreateCommandQueue, context, device, 0L, NULL);
	void *buffer = MAKE(CreateBuffer, context, 0L, 4L, NULL, NULL);
	void *program = MAKE(CreateProgramWithSource, context, 1, &source, NULL, NULL);
	assert(STATUS_OF(BuildProgram, program, 0, NULL, NULL, NULL, NULL) == 0);
	void *kernel = MAKE(CreateKernel, program, "k", NULL);

	STATUS_OF(SetKernelArg, kernel, 0, sizeof buffer, NULL);
	assert(STATUS_OF(EnqueueTask, queue, kernel, 0, NULL, NULL) == 0);
	assert(STATUS_OF(Finish, queue) == OutOfResources && strstr(notified, "<source>:2:"));

	int result = 0;
	STATUS_OF(SetKernelArg, kernel, 0, sizeof buffer, &buffer);
	STATUS_OF(EnqueueTask, queue, kernel, 0, NULL, NULL);
	assert(STATUS_OF(EnqueueReadBuffer, queue, buffer, 1, 0L, 4L, &result, 0L, NULL, NULL) == 0 && result == 42);
}

/* The host's floating-point mode reaches no constant, though Go starts under it, and is kept. */
static void keep_float_mode(void)
{
	fesetround(FE_DOWNWARD);
	feenableexcept(FE_ALL_EXCEPT);
	fenv_t before = {0}, after = {0};
	fegetenv(&before);

	const char *source = "kernel void k(global float *p, int n) { p[0] = 0.1f; p[1] = 1.0f / 3; p[2] = n; }";
	void *context = MAKE(CreateContext, NULL, 1, &device, NULL, NULL, NULL);
	void *queue = MAKE(CreateCommandQueue, context, device, 0L, NULL);
	void *buffer = MAKE(CreateBuffer, context, 0L, 12L, NULL, NULL);
	void *program = MAKE(CreateProgramWithSource, context, 1, &source, NULL, NULL);
	assert(STATUS_OF(BuildProgram, program, 0, NULL, NULL, NULL, NULL) == 0);
	void *kernel = MAKE(CreateKernel, program, "k", NULL);
	uint32_t n = (1 << 24) + 3, bits[3];
	STATUS_OF(SetKernelArg, kernel, 0, sizeof buffer, &buffer);
	STATUS_OF(SetKernelArg, kernel, 1, sizeof n, &n);
	STATUS_OF(EnqueueTask, queue, kernel, 0, NULL, NULL);
	assert(STATUS_OF(EnqueueReadBuffer, queue, buffer, 1, 0L, 12L, bits, 0L, NULL, NULL) == 0);
	assert(bits[0] == 0x3dcccccd && bits[1] == 0x3eaaaaab && bits[2] == 0x4b800002);

	fegetenv(&after);
	assert(memcmp(&before, &after, sizeof before) == 0);
}

/* Each call that makes an object gives none, and says why. */
static void be_refused(void)
{
	int32_t status = 0;
	assert(setenv("CLOVE_THREADS", "none", 1) == 0);
	assert(!MAKE(CreateContext, NULL, 1, &device, NULL, NULL, &status) && status == DeviceNotAvailable);
	status = 0;
	assert(!MAKE(CreateUserEvent, NULL, &status) && status == DeviceNotAvailable);
}

static void in_child(void (*test)(void))
{
	int status;
	if (fork() == 0) {
		alarm(60);
		test();
		_exit(0);
	}
	assert(wait(&status) > 0 && status == 0);
}

int main(int argc, char **argv)
{
	int32_t (*list)(uint32_t, void ***, uint32_t *) = dlsym(dlopen(argv[1], RTLD_NOW), "clIcdGetPlatformIDsKHR");
	assert(list(1, &platform, NULL) == 0 && chdir("/") == 0);
	for (int i = 0; i < Entries; i++)
		assert(TABLE[i]);
	assert(STATUS_OF(GetDeviceIDs, platform, (int64_t)AllDevices, 1, &device, NULL) == 0);
	assert(threads() == 1);

	in_child(compute);
	in_child(keep_float_mode);
	compute();
	in_child(be_refused);
	compute();
}
