// A driver that passes each call on to the library REAL, unless a test has asked for it to fail.
// Only the platform is its own: cl/system takes every function from that.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Every argument and result of the API fits a word, so one signature serves all calls.
typedef uintptr_t word;
#define PARAMETERS word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m, word n
typedef word function(PARAMETERS);

// How a call reports an error.
enum kind {
	PLAIN,   // as its result
	COMMAND, // likewise, and it ends in a wait list and an event
	CREATE,  // through its last argument
	MAP,     // likewise, after a wait list and an event
	ALLOC,   // by a null result
	FREE,    // never
};

enum {
#define ENTRY(name, arity, kind) name##_,
#include "entries.h"
#undef ENTRY
	ENTRIES
};

static word call(int index, word *args);

#define ENTRY(name, arity, kind) \
	static word wrap_##name(PARAMETERS) { return call(name##_, (word[]){a, b, c, d, e, f, g, h, i, j, k, l, m, n}); }
#include "entries.h"
#undef ENTRY

static struct entry {
	const char *name;
	size_t slot;
	int arity;
	enum kind kind;
	function *wrapper;
	long calls; // those that were not refused
} entries[] = {
#define ENTRY(name, arity, kind) {#name, offsetof(cl_icd_dispatch, name) / sizeof(word), arity, kind, wrap_##name, 0},
#include "entries.h"
#undef ENTRY
};

static cl_icd_dispatch table, *real;
static cl_platform_id real_platform;
static struct { cl_icd_dispatch *dispatch; void *dispatch_data; } platform = {&table, NULL};

// The faults, as Fault in faulty.go describes them.

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct fault { int entry; long skip, times; bool inside; cl_int code; } faults[16];
static size_t fault_count;
static char failed[4096]; // the names of the calls that failed, as far as they fit

static int find(const char *name) {
	for (int i = 0; i < ENTRIES; i++)
		if (strcmp(entries[i].name, name) == 0) return i;
	return -1;
}

bool faulty_inject(const char *name, long skip, long times, bool inside, cl_int code) {
	pthread_mutex_lock(&lock);
	bool ok = (!*name || find(name) >= 0) && fault_count < sizeof faults / sizeof *faults;
	if (ok) faults[fault_count++] = (struct fault){find(name), skip, times, inside, code};
	pthread_mutex_unlock(&lock);
	return ok;
}

size_t faulty_clear(char *names, size_t size) {
	pthread_mutex_lock(&lock);
	size_t length = snprintf(names, size, "%s", failed);
	fault_count = failed[0] = 0;
	pthread_mutex_unlock(&lock);
	return length;
}

long faulty_calls(const char *name) {
	int index = find(name);
	return index < 0 ? -1 : __atomic_load_n(&entries[index].calls, __ATOMIC_SEQ_CST);
}

// strike returns the fault that this call meets, whose code is 0 for none.
static struct fault strike(int index) {
	const struct entry *entry = &entries[index];
	struct fault met = {0};
	pthread_mutex_lock(&lock);
	for (struct fault *f = faults; f < faults + fault_count; f++) {
		bool named = f->entry < 0 || f->entry == index;
		bool can_fail = f->inside ? entry->kind == COMMAND || entry->kind == MAP : entry->kind != FREE;
		if (named && can_fail && f->skip-- <= 0 && f->times != 0 && !met.code) {
			f->times--;
			met = *f;
		}
	}
	if (met.code && strlen(failed) + strlen(entry->name) + 2 < sizeof failed) strcat(strcat(failed, entry->name), " ");
	pthread_mutex_unlock(&lock);
	return met;
}

// The commands that fail inside. To the real driver each is a marker that succeeds.

static struct doomed { cl_event event; cl_int code; struct doomed *next; } *doomed;

static void doom(cl_event event, cl_int code) {
	real->clRetainEvent(event); // for good, so that no other event gets its address
	struct doomed *d = malloc(sizeof *d);
	pthread_mutex_lock(&lock);
	*d = (struct doomed){event, code, doomed};
	doomed = d;
	pthread_mutex_unlock(&lock);
}

// fate returns the code with which one of the events is to fail, or 0.
static cl_int fate(cl_uint count, const cl_event *events) {
	cl_int code = 0;
	pthread_mutex_lock(&lock);
	for (const struct doomed *d = doomed; d && !code; d = d->next)
		for (cl_uint i = 0; i < count; i++)
			if (d->event == events[i]) code = d->code;
	pthread_mutex_unlock(&lock);
	return code;
}

typedef void callback(cl_event event, cl_int status, void *data);
struct listener { callback *f; void *data; };

static void report_fate(cl_event event, cl_int status, void *data) {
	struct listener listener = *(struct listener *)data;
	free(data);
	listener.f(event, status < 0 ? status : fate(1, &event), listener.data);
}

// The calls.

static word forward(int index, const word *a) {
	function *f = ((function **)real)[entries[index].slot];
	return f(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13]);
}

static word refuse(const struct entry *entry, const word *args, cl_int code) {
	if (entry->kind == PLAIN || entry->kind == COMMAND) return code;
	if (entry->kind != ALLOC && args[entry->arity - 1]) *(cl_int *)args[entry->arity - 1] = code;
	return 0;
}

// enqueue enqueues a command, which will fail if it has a code or waits for one that fails.
static word enqueue(int index, word *args, cl_int code) {
	bool map = entries[index].kind == MAP;
	const word *tail = args + entries[index].arity - 3 - map;
	cl_uint count = tail[0];
	const cl_event *after = (cl_event *)tail[1];
	cl_event *event = (cl_event *)tail[2];
	if (fate(count, after)) code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
	if (!code) return forward(index, args);
	// A map still has to give an address, and a barrier to hold up later commands.
	bool runs = map || index == clEnqueueBarrierWithWaitList_;
	word result = runs ? forward(index, args) : (word)real->clEnqueueMarkerWithWaitList((cl_command_queue)args[0], count, after, event);
	bool accepted = map ? result != 0 : (cl_int)result == CL_SUCCESS;
	if (accepted && event) doom(*event, code);
	return result;
}

static word platform_name(size_t size, char *out, size_t *needed) {
	static const char name[] = "Faulty";
	if (out && size < sizeof name) return CL_INVALID_VALUE;
	if (out) strcpy(out, name);
	if (needed) *needed = sizeof name;
	return CL_SUCCESS;
}

static word call(int index, word *args) {
	struct entry *entry = &entries[index];
	struct fault fault = strike(index);
	if (fault.code && !fault.inside) return refuse(entry, args, fault.code);
	__atomic_add_fetch(&entry->calls, 1, __ATOMIC_SEQ_CST);
	if (entry->kind == COMMAND || entry->kind == MAP) return enqueue(index, args, fault.code);
	if (args[0] == (word)&platform) args[0] = (word)real_platform;

	cl_event event = (cl_event)args[0];
	cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)real_platform, 0};
	switch (index) {
	case clGetPlatformInfo_:
		if ((cl_uint)args[1] == CL_PLATFORM_NAME) return platform_name(args[2], (char *)args[3], (size_t *)args[4]);
		break;
	case clCreateContext_:
		args[0] = (word)properties;
		break;
	case clWaitForEvents_: {
		cl_int code = forward(index, args);
		return !code && fate(args[0], (cl_event *)args[1]) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : code;
	}
	case clGetEventInfo_: {
		cl_int code = forward(index, args), *status = (cl_int *)args[3];
		bool asks_status = (cl_uint)args[1] == CL_EVENT_COMMAND_EXECUTION_STATUS && status;
		if (!code && asks_status && *status == CL_COMPLETE) *status = fate(1, &event);
		return code;
	}
	case clGetEventProfilingInfo_:
		if (fate(1, &event)) return CL_PROFILING_INFO_NOT_AVAILABLE;
		break;
	case clSetEventCallback_:
		if ((cl_int)args[1] == CL_COMPLETE && fate(1, &event)) {
			struct listener *listener = malloc(sizeof *listener);
			*listener = (struct listener){(callback *)args[2], (void *)args[3]};
			args[2] = (word)report_fate;
			args[3] = (word)listener;
		}
	}
	return forward(index, args);
}

// Loading.

#ifdef ICD2
static function *function_address(cl_platform_id id, const char *name) {
	return id != (cl_platform_id)&platform || find(name) < 0 ? NULL : entries[find(name)].wrapper;
}

static cl_int set_dispatch_data(cl_platform_id id, void *data) {
	if (id != (cl_platform_id)&platform) return CL_INVALID_PLATFORM;
	platform.dispatch_data = data;
	return CL_SUCCESS;
}
#endif

static void load(void) {
	void *library = dlopen(REAL, RTLD_LAZY | RTLD_LOCAL);
	void *(*lookup)(const char *) = library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL;
	__typeof__(clGetPlatformIDs) *get_ids = lookup ? lookup("clIcdGetPlatformIDsKHR") : NULL;
	if (!get_ids || get_ids(1, &real_platform, NULL) != CL_SUCCESS) return;
	real = *(cl_icd_dispatch **)real_platform;
#ifdef ICD2
	const word tag = 0x4F50454E434C3331; // CL_ICD2_TAG_KHR, which older headers lack
	table.clGetPlatformIDs = (void *)tag;
	table.clUnloadCompiler = (void *)tag;
#else
	for (int i = 0; i < ENTRIES; i++) ((function **)&table)[entries[i].slot] = entries[i].wrapper;
#endif
}

static cl_int platform_ids(cl_uint room, cl_platform_id *out, cl_uint *count) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, load);
	if (!real) return CL_PLATFORM_NOT_FOUND_KHR;
	if (out && room > 0) *out = (cl_platform_id)&platform;
	if (count) *count = 1;
	return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *name) {
#ifdef ICD2
	if (strcmp(name, "clIcdGetFunctionAddressForPlatformKHR") == 0) return function_address;
	if (strcmp(name, "clIcdSetPlatformDispatchDataKHR") == 0) return set_dispatch_data;
#endif
	return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? platform_ids : NULL;
}
