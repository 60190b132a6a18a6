/* Cases in which a C program must find its process as it left it. The argument names one. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <assert.h>
#include <fenv.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static cl_int open_device(void)
{
	cl_platform_id platform;
	cl_int error;
	assert(clGetPlatformIDs(1, &platform, NULL) == 0 && clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == 0);
	context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
	if (context)
		queue = clCreateCommandQueueWithProperties(context, device, NULL, &error);
	return error;
}

/* run gives kernel k a buffer that starts with 4, and returns what it starts with then, or an error. */
static int run(const char *source, size_t items)
{
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	assert(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == 0);
	cl_kernel kernel = clCreateKernel(program, "k", NULL);
	int value = 4;
	cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, NULL);
	clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
	clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
	cl_int error = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
	clReleaseMemObject(buffer);
	clReleaseKernel(kernel);
	clReleaseProgram(program);
	return error ? error : value;
}

#define TRIPLE "kernel void k(global int *v) { v[0] *= 3; }"

/* A fault of a kernel, one of Go code, and work for several threads. */
static void *exercise(void *unused)
{
	assert(run("kernel void k(global int *v) { *(global volatile int *)(size_t)v[0] = 1; }", 1) < 0);
	assert(clGetDeviceInfo(device, CL_DEVICE_NAME, 1000, (void *)0x10000, NULL) == CL_INVALID_VALUE);
	assert(run("kernel void k(global int *v) { atomic_inc(v); }", 1 << 20) == 4 + (1 << 20));
	assert(run(TRIPLE, 1) == 12);
	return NULL;
}

static void use_opencl(void)
{
	assert(open_device() == 0);
	exercise(NULL);
}

static void on_other_thread(void *(*function)(void *))
{
	pthread_t thread;
	assert(pthread_create(&thread, NULL, function, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void skip(const char *why)
{
	printf("skip: %s\n", why);
	exit(0);
}

static void nothing(int number) {}

static void handle(int number, void (*handler)(int), int flags)
{
	struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
	sigaddset(&action.sa_mask, SIGWINCH);
	assert(sigaction(number, &action, NULL) == 0);
}

static void limit(int resource, rlim_t value)
{
	struct rlimit limit;
	getrlimit(resource, &limit);
	limit.rlim_cur = value;
	assert(setrlimit(resource, &limit) == 0);
}

static void pin(void)
{
	cpu_set_t one = {0};
	CPU_SET(sched_getcpu(), &one);
	assert(sched_setaffinity(0, sizeof one, &one) == 0);
}

/* The whole state. */

struct state {
	struct {
		void *handler;
		int flags, blocked;
		unsigned long mask;
	} signals[NSIG];
	struct rlimit limits[RLIM_NLIMITS];
	cpu_set_t cpus;
	fenv_t floats;
};

static void record(struct state *state)
{
	memset(state, 0, sizeof *state);
	sigset_t blocked;
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;
		state->signals[number].blocked = sigismember(&blocked, number);
		int documented = number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL;
		if (!documented && sigaction(number, NULL, &action) == 0) {
			state->signals[number].handler = action.sa_handler;
			state->signals[number].flags = action.sa_flags;
			memcpy(&state->signals[number].mask, &action.sa_mask, sizeof(unsigned long));
		}
	}
	for (int resource = 0; resource < RLIM_NLIMITS; resource++)
		getrlimit(resource, &state->limits[resource]);
	sched_getaffinity(0, sizeof state->cpus, &state->cpus);
	fegetenv(&state->floats);
}

static void *compare_states(void *unused)
{
	struct state before, after;
	record(&before);
	context ? (void)exercise(NULL) : use_opencl();
	record(&after);
	for (int number = 1; number < NSIG; number++)
		if (memcmp(&before.signals[number], &after.signals[number], sizeof *before.signals) != 0)
			printf("signal %d changed\n", number);
	assert(memcmp(&before, &after, sizeof before) == 0);
	return NULL;
}

static void unchanged(void)
{
	const int handled[] = {SIGINT, SIGPIPE, SIGURG, SIGCHLD, SIGPROF, SIGALRM, SIGABRT, SIGTRAP, SIGRTMIN};
	for (size_t i = 0; i < COUNT(handled); i++)
		handle(handled[i], nothing, i % 2 ? SA_RESETHAND : 0);
	handle(SIGHUP, SIG_IGN, 0);
	limit(RLIMIT_NOFILE, 512);
	pin();
	fesetround(FE_UPWARD);
	compare_states(NULL);

	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, NULL);
	compare_states(NULL);
	on_other_thread(compare_states);
}

/* Signals. */

static void blocked_signals_wait(void)
{
	const int numbers[] = {SIGCHLD, SIGPROF, SIGRTMIN, SIGURG, SIGTRAP, SIGSTKFLT, SIGUSR1, SIGPIPE, SIGTERM};
	sigset_t set;
	sigemptyset(&set);
	for (size_t i = 0; i < COUNT(numbers); i++)
		sigaddset(&set, numbers[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);
	for (size_t i = 0; i < COUNT(numbers); i++)
		kill(getpid(), numbers[i]);
	use_opencl();
	on_other_thread(exercise);
	for (size_t i = 0; i < COUNT(numbers); i++)
		assert(sigtimedwait(&set, NULL, &(struct timespec){0}) > 0);
}

/* A sum whose compilation recurses deeply, and keeps the collector busy. */
static void run_long_sum(int terms)
{
	char *source = malloc(100 + 8 * terms), *end = stpcpy(source, "kernel void k(global int *v) { v[0] = 0");
	for (int i = 0; i < terms; i++)
		end = stpcpy(end, " + v[0]");
	strcpy(end, "; }");
	assert(run(source, 1) == 4 * terms);
	free(source);
}

static void stray(int number) { _exit(100 + number); }

static void no_stray_signals(void)
{
	for (int number = 1; number < NSIG; number++)
		sigaction(number, &(struct sigaction){.sa_handler = stray}, NULL);
	use_opencl();
	for (int i = 0; i < 5; i++)
		run_long_sum(20000);
}

enum { HANDLER_BYTES = 256 << 10 };

static void use_stack(int number)
{
	volatile char room[HANDLER_BYTES];
	for (size_t i = 0; i < sizeof room; i += 64)
		room[i] = 0xff;
}

static void handlers_have_room(void)
{
	handle(SIGALRM, use_stack, SA_RESTART);
	handle(SIGPROF, use_stack, SA_RESTART | SA_ONSTACK);
	setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
	setitimer(ITIMER_PROF, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
	use_opencl();
	for (int terms = 500; terms < 25000; terms += terms / 4) {
		run_long_sum(terms);
		on_other_thread(exercise);
	}
}

static void interrupt_ends_a_wait(void)
{
	handle(SIGINT, SIG_DFL, 0);
	use_opencl();
	timer_t timer;
	timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGINT}, &timer);
	timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 100000000}, NULL);
	run("kernel void k(global volatile int *v) { while (v[0]) ; }", 1);
}

static void report(int number)
{
	use_stack(number);
	assert(write(1, "reported\n", 9) == 9);
	raise(number);
}

static void crash(void) { *(volatile int *)8 = 1; }

static void one_shot_reporter(void)
{
	limit(RLIMIT_CORE, 0);
	handle(SIGSEGV, report, SA_RESETHAND);
	use_opencl();
	crash();
}

static void reporter_in_a_callback(void)
{
	limit(RLIMIT_CORE, 0);
	use_opencl();
	handle(SIGSEGV, report, SA_RESETHAND);
	exercise(NULL);
	cl_event event = clCreateUserEvent(context, NULL);
	clSetEventCallback(event, CL_COMPLETE, (void (*)(cl_event, cl_int, void *))crash, NULL);
	clSetUserEventStatus(event, CL_COMPLETE);
	pause();
}

static void ignored_fault_signal(void)
{
	handle(SIGBUS, SIG_IGN, 0);
	use_opencl();
	raise(SIGBUS);
}

static void closed_pipe(void)
{
	int ends[2];
	handle(SIGPIPE, SIG_IGN, 0);
	assert(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], 1) == 1 && dup2(ends[1], 2) == 2);
	use_opencl();
	assert(run("kernel void k(global int *v) { printf(\"%d\\n\", v[0]++); }", 1) == 5);
}

/* The C library has every thread make this call, by a signal. */
static void other_user(void)
{
	use_opencl();
	assert(setuid(getuid()) == 0);
	exercise(NULL);
	puts("done");
}

/* Settings and CPUs. */

static void units(void)
{
	cl_uint count;
	use_opencl();
	clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof count, &count, NULL);
	printf("units %u, places %d\n", count, omp_get_num_places());
}

static void settings(void)
{
	setenv("CLOVE_THREADS", "3", 1);
	units();
}

static void *pinned_units(void *unused)
{
	pin();
	units();
	return NULL;
}

static void pinned_caller(void) { on_other_thread(pinned_units); }
static void pinned_process(void) { pinned_units(NULL); }

static void in_child(void (*function)(void))
{
	int status;
	if (fork() == 0) {
		alarm(200);
		function();
		pthread_exit(NULL);
	}
	assert(wait(&status) > 0 && status == 0);
}

static void use_and_end(void)
{
	cl_int error = 0;
	assert(!clCreateUserEvent(context, &error) && error == CL_INVALID_CONTEXT);
	use_opencl();
	_exit(0);
}

static void use_and_fork(void)
{
	use_opencl();
	in_child(use_and_end);
	exercise(NULL);
	_exit(0);
}

static void only_end(void) {}

static void fork_again(void)
{
	use_opencl();
	in_child(use_and_fork);
	_exit(0);
}

static void forks(void)
{
	use_opencl();
	in_child(fork_again);
	in_child(only_end);
	exercise(NULL);
}

/* Limits. */

static void little_address_space(void)
{
	limit(RLIMIT_AS, 512 << 20);
	assert(open_device() == CL_DEVICE_NOT_AVAILABLE);
}

static void little_data(void)
{
	limit(RLIMIT_DATA, 64 << 20);
	assert(open_device() == CL_DEVICE_NOT_AVAILABLE);
}

static void address_space_runs_out(void)
{
	limit(RLIMIT_AS, 3ul << 30);
	use_opencl();
	void *spare = mmap(NULL, 32 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	while (mmap(NULL, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
		;
	munmap(spare, 32 << 20);
	cl_int error;
	assert(!clCreateBuffer(context, 0, 64 << 20, NULL, &error) && error == CL_MEM_OBJECT_ALLOCATION_FAILURE);
	/* Go's heap grows by more than is left. */
	size_t size = 40 << 20;
	static char text[40 << 20];
	const char *source = memset(text, ' ', size);
	assert(clCreateProgramWithSource(context, 1, &source, &size, NULL));
	exercise(NULL);
}

static void locked_memory(void)
{
	use_opencl();
	if (geteuid() != 0 || mlockall(MCL_FUTURE | MCL_ONFAULT) != 0 || mmap(NULL, 8ul << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
		skip("it may not lock that much");
	for (int i = 0; i < 40000; i++)
		assert(clCreateBuffer(context, 0, 64, NULL, NULL));
	FILE *maps = fopen("/proc/self/maps", "r");
	int mappings = 0;
	for (int c; (c = getc(maps)) != EOF;)
		mappings += c == '\n';
	assert(mappings < 40000);
	on_other_thread(exercise);
}

static void refuse_executable_memory(void)
{
	enum { SET_MDWE = 65, REFUSE_EXEC_GAIN = 1 };
	if (prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0L, 0L, 0L) != 0)
		skip("this Linux cannot refuse it");
}

static void no_executable_memory(void)
{
	char name[200];
	refuse_executable_memory();
	use_opencl();
	clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
	puts(name);
}

static void no_more_executable_memory(void)
{
	assert(open_device() == 0);
	refuse_executable_memory();
	assert(run(TRIPLE, 1) < 0);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
		{"unchanged", unchanged},
		{"blocked signals wait", blocked_signals_wait},
		{"no stray signals", no_stray_signals},
		{"handlers have room", handlers_have_room},
		{"interrupt ends a wait", interrupt_ends_a_wait},
		{"one-shot reporter", one_shot_reporter},
		{"reporter in a callback", reporter_in_a_callback},
		{"ignored fault signal", ignored_fault_signal},
		{"closed pipe", closed_pipe},
		{"other user", other_user},
		{"units", units},
		{"settings", settings},
		{"pinned caller", pinned_caller},
		{"pinned process", pinned_process},
		{"forks", forks},
		{"little address space", little_address_space},
		{"little data", little_data},
		{"address space runs out", address_space_runs_out},
		{"locked memory", locked_memory},
		{"no executable memory", no_executable_memory},
		{"no more executable memory", no_more_executable_memory},
	};
	setbuf(stdout, NULL);
	for (size_t i = 0; i < COUNT(cases); i++)
		if (strcmp(argv[1], cases[i].name) == 0) {
			cases[i].run();
			return 0;
		}
	return 2;
}
