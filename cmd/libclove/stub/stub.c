/* The library that the ICD loader opens.
 *
 * Every program that lists platforms loads every driver, and the Go runtime brings threads that such
 * a program never asked for. So this stub answers enumeration itself, and loads the Go library that
 * lies beside it when a call first needs it.
 *
 * Every argument and result in the OpenCL API is an integer or a pointer, which the Linux calling
 * conventions pass alike. So the stub forwards words, and needs none of the API's types.
 */
#define _GNU_SOURCE
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "runtime.h"

struct answer {
	uint32_t name;
	size_t size;
	const char *bytes;
};

/* Written by "go run ./cmd/libclove": the constants used here, and platform_answers. */
#include "generated.h"

typedef intptr_t word;
typedef void (*entry)(void);

static const entry dispatch[];

/* A handle points at the address of the dispatch table. */
static const entry *const platform = dispatch, *const device = dispatch;

/* Forwarding. */

#define LIST1(type) type a1
#define LIST2(type) LIST1(type), type a2
#define LIST3(type) LIST2(type), type a3
#define LIST4(type) LIST3(type), type a4
#define LIST5(type) LIST4(type), type a5
#define LIST6(type) LIST5(type), type a6
#define LIST7(type) LIST6(type), type a7
#define LIST8(type) LIST7(type), type a8
#define LIST9(type) LIST8(type), type a9
#define LIST10(type) LIST9(type), type a10
#define LIST11(type) LIST10(type), type a11
#define LIST12(type) LIST11(type), type a12
#define LIST13(type) LIST12(type), type a13
#define LIST14(type) LIST13(type), type a14
#define LIST15(type) LIST14(type), type a15
#define LIST16(type) LIST15(type), type a16

static word no_object(word status_address, int32_t status)
{
	if (status_address)
		*(int32_t *)status_address = status;
	return 0;
}

#define FORWARD(name, n, otherwise)                                                   \
	static word name(LIST##n(word))                                                   \
	{                                                                                 \
		static struct symbol symbol = {.text = "clove" #name};                        \
		const struct runtime *runtime = start_runtime(dispatch, &platform, &device);  \
		if (!runtime)                                                                 \
			return otherwise;                                                         \
		word (*function)(LIST##n(word)) = find_function(runtime, &symbol);            \
		struct visit visit;                                                           \
		runtime->enter(&visit);                                                       \
		word result = function(LIST##n());                                            \
		runtime->leave(&visit);                                                       \
		return result;                                                                \
	}

#define STUB(name, n)
#define STATUS(name, n) FORWARD(name, n, CL_DEVICE_NOT_AVAILABLE)
#define OBJECT(name, n) FORWARD(name, n, no_object(a##n, CL_DEVICE_NOT_AVAILABLE))
#define ADDRESS(name, n) FORWARD(name, n, 0)
#define NO_STATUS(name, n) static word name(LIST##n(word)) { return CL_INVALID_OPERATION; }
#define NO_OBJECT(name, n) static word name(LIST##n(word)) { return no_object(a##n, CL_INVALID_OPERATION); }
#include "entries.h"
#include "extensions.h"
#undef STUB
#undef STATUS
#undef OBJECT
#undef ADDRESS
#undef NO_STATUS
#undef NO_OBJECT

/* What the stub answers itself. */

static bool is_platform(const void *handle) { return !handle || handle == &platform; }

/* list answers a call for a list of at most one handle. */
static int32_t list(const void *handle, uint32_t capacity, const void **handles, uint32_t *count)
{
	if (handles ? capacity == 0 : !count)
		return CL_INVALID_VALUE;
	if (count)
		*count = handle != NULL;
	if (!handle)
		return CL_DEVICE_NOT_FOUND;
	if (handles)
		*handles = handle;
	return CL_SUCCESS;
}

static int32_t GetPlatformIDs(uint32_t capacity, const void **platforms, uint32_t *count)
{
	return list(&platform, capacity, platforms, count);
}

static int32_t GetDeviceIDs(const void *owner, uint64_t type, uint32_t capacity, const void **devices, uint32_t *count)
{
	if (!is_platform(owner))
		return CL_INVALID_PLATFORM;
	/* Java has CL_DEVICE_TYPE_ALL as an int, whose sign fills the upper half. */
	if (type == 0 || (type >= CL_DEVICE_TYPE_CUSTOM << 1 && (uint32_t)type != CL_DEVICE_TYPE_ALL))
		return CL_INVALID_DEVICE_TYPE;
	return list(type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_DEFAULT) ? &device : NULL, capacity, devices, count);
}

static int32_t GetPlatformInfo(const void *handle, uint32_t name, size_t capacity, void *value, size_t *size)
{
	if (!is_platform(handle))
		return CL_INVALID_PLATFORM;
	for (const struct answer *a = platform_answers; a < platform_answers + COUNT(platform_answers); a++) {
		if (a->name != name || (value && capacity < a->size))
			continue;
		if (value)
			memcpy(value, a->bytes, a->size);
		if (size)
			*size = a->size;
		return CL_SUCCESS;
	}
	return CL_INVALID_VALUE;
}

static int32_t UnloadCompiler(void) { return CL_SUCCESS; }

static int32_t UnloadPlatformCompiler(const void *handle) { return handle == &platform ? CL_SUCCESS : CL_INVALID_PLATFORM; }

static entry GetExtensionFunctionAddress(const char *name)
{
	static const struct {
		const char *name;
		entry function;
	} functions[] = {
		{"clIcdGetPlatformIDsKHR", (entry)GetPlatformIDs},
		{"clGetPlatformInfo", (entry)GetPlatformInfo},
		{"clCreateProgramWithILKHR", (entry)CreateProgramWithIL},
		{"clGetKernelSubGroupInfoKHR", (entry)GetKernelSubGroupInfoKHR},
		{"clGetKernelSuggestedLocalWorkSizeKHR", (entry)GetKernelSuggestedLocalWorkSize},
#define STATUS(name, n) {"cl" #name, (entry)name},
#define OBJECT STATUS
#include "extensions.h"
#undef STATUS
#undef OBJECT
	};
	for (size_t i = 0; name && i < COUNT(functions); i++)
		if (strcmp(name, functions[i].name) == 0)
			return functions[i].function;
	return NULL;
}

static entry GetExtensionFunctionAddressForPlatform(const void *handle, const char *name)
{
	return handle == &platform ? GetExtensionFunctionAddress(name) : NULL;
}

static const entry dispatch[] = {
#define STUB(name, n) (entry)name,
#define STATUS STUB
#define OBJECT STUB
#define ADDRESS STUB
#define NO_STATUS STUB
#define NO_OBJECT STUB
#include "entries.h"
};

/* The symbols that cl_khr_icd asks for. */
EXPORT __typeof__(GetPlatformIDs) clIcdGetPlatformIDsKHR __attribute__((alias("GetPlatformIDs")));
EXPORT __typeof__(GetPlatformInfo) clGetPlatformInfo __attribute__((alias("GetPlatformInfo")));
EXPORT __typeof__(GetExtensionFunctionAddress) clGetExtensionFunctionAddress __attribute__((alias("GetExtensionFunctionAddress")));
