/* Loading the Go library.
 *
 * A forked child has none of its parent's threads, so a runtime that the parent had started is dead
 * there. The child loads another copy. The dead one stays mapped, since its handles and its signal
 * handler may still be reached.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "runtime.h"

static char path[PATH_MAX + sizeof RUNTIME_NAME];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const struct runtime *_Atomic running;
static bool tried; /* by this process */
static int copies; /* that it or its ancestors have loaded */

static void before_fork(void) { pthread_mutex_lock(&lock); }
static void in_parent(void) { pthread_mutex_unlock(&lock); }

static void in_child(void)
{
	running = NULL;
	tried = false;
	pthread_mutex_unlock(&lock);
}

/* The path is taken now, since it may be relative and the program may change its directory. */
__attribute__((constructor)) static void find_runtime(void)
{
	Dl_info self;
	if (dladdr(path, &self) && realpath(self.dli_fname, path))
		strcpy(strrchr(path, '/') + 1, RUNTIME_NAME);
	pthread_atfork(before_fork, in_parent, in_child);
}

static void *open_library(const char *name)
{
	void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	if (!library)
		fprintf(stderr, "clove: %s\n", dlerror());
	return library;
}

/* The dynamic linker loads a file only once, and knows it by its name and by its inode. */
static void *open_copy(void)
{
	int original = open(path, O_RDONLY | O_CLOEXEC), copy = original < 0 ? -1 : memfd_create(RUNTIME_NAME, MFD_CLOEXEC);
	ssize_t sent = copy < 0 ? -1 : 1;
	while (sent > 0)
		sent = sendfile(copy, original, NULL, INT_MAX);

	void *library = NULL;
	if (sent < 0) {
		fprintf(stderr, "clove: copying %s for a forked process: %s\n", path, strerror(errno));
	} else {
		char name[PATH_MAX] = "/proc/self/fd";
		size_t length = strlen(name);
		for (int i = 0; i < copies && length < sizeof name / 2; i++)
			name[length++] = '/'; /* a name that no ancestor has used */
		snprintf(name + length, sizeof name - length, "%d", copy);
		library = open_library(name);
	}
	close(original);
	close(copy);
	return library;
}

static const struct runtime *load(const void *dispatch, const void *platform, const void *device)
{
	void *library = copies == 0 ? open_library(path) : open_copy();
	if (!library)
		return NULL;
	copies++;
	__typeof__(clove_start) *start = dlsym(library, "clove_start");
	if (!start) {
		fprintf(stderr, "clove: %s is of another version\n", path);
		return NULL;
	}
	struct runtime *runtime = malloc(sizeof *runtime);
	if (!runtime || !start(dispatch, platform, device)) {
		free(runtime);
		return NULL;
	}
	*runtime = (struct runtime){library, dlsym(library, "clove_enter"), dlsym(library, "clove_leave")};
	return runtime;
}

const struct runtime *start_runtime(const void *dispatch, const void *platform, const void *device)
{
	if (running)
		return running;
	pthread_mutex_lock(&lock);
	if (!tried)
		running = load(dispatch, platform, device);
	tried = true;
	pthread_mutex_unlock(&lock);
	return running;
}

void *find_function(const struct runtime *runtime, struct symbol *symbol)
{
	if (symbol->runtime != runtime) {
		symbol->function = dlsym(runtime->library, symbol->text);
		symbol->runtime = runtime;
	}
	return symbol->function;
}
