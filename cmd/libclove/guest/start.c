/* Starting the Go runtime. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

#include "guest.h"

/* The constructor, in the section that the Makefile has renamed. It starts a thread and returns. */
extern void (*const __start_go_constructor[])(int argc, char **argv);
extern void *x_crosscall2_ptr;
extern int32_t cloveStart(const void *dispatch, const void *platform, const void *device, uintptr_t fault_handler);

/* Preemption by signal would take SIGURG from the host. For the stacks, see thread.c. */
#define GO_SETTINGS "GODEBUG=asyncpreemptoff=1,gcshrinkstackoff=1"

/* Go's other variables are meant for other programs, and a value that it dislikes ends the process. */
static bool is_ours(const char *variable)
{
	return strncmp(variable, "CLOVE_", strlen("CLOVE_")) == 0 || strncmp(variable, "GOMAXPROCS=", strlen("GOMAXPROCS=")) == 0;
}

/* start_block returns what a program finds on its first stack: arguments, environment and
 * auxiliary vector, each ended by a zero. Go keeps it. */
static char **start_block(void)
{
	static const unsigned long facts[] = {AT_PAGESZ, AT_HWCAP, AT_HWCAP2, AT_SYSINFO_EHDR};
	static char seed[16]; /* Go overwrites it, so the process's own will not do */
	size_t variables = 0;
	while (environ && environ[variables])
		variables++;
	enum { OTHER_WORDS = 8 };
	char **block = calloc(variables + 2 * COUNT(facts) + OTHER_WORDS, sizeof *block), **next = block;
	if (!block)
		return NULL;

	*next++ = "clove";
	*next++ = NULL;
	*next++ = GO_SETTINGS;
	for (size_t i = 0; i < variables; i++)
		if (is_ours(environ[i]))
			*next++ = environ[i];
	*next++ = NULL;
	for (size_t i = 0; i < COUNT(facts); i++) {
		*next++ = (char *)facts[i];
		*next++ = (char *)getauxval(facts[i]);
	}
	if (getrandom(seed, sizeof seed, GRND_NONBLOCK) == sizeof seed) {
		*next++ = (char *)AT_RANDOM;
		*next++ = seed;
	}
	return block;
}

/* In a forked child this runtime is dead, and a thread that ends must not take leave of it. */
static void note_fork(void) { x_crosscall2_ptr = NULL; }

bool clove_start(const void *dispatch, const void *platform, const void *device)
{
	if (!tame_signals() || !claim_address_space())
		return false;
	char **block = start_block();
	if (!block) {
		perror("clove");
		return false;
	}
	find_cpus();
	prepare_threads();
	pthread_atfork(NULL, NULL, note_fork);

	/* Package syscall raises this limit as it starts, by a call that nothing can stand in front of. */
	struct rlimit files;
	bool known = getrlimit(RLIMIT_NOFILE, &files) == 0;
	__start_go_constructor[0](1, block);
	struct visit visit;
	clove_enter(&visit); /* which calls Go, and so waits until every package has started */
	if (known)
		setrlimit(RLIMIT_NOFILE, &files);

	int32_t status = cloveStart(dispatch, platform, device, go_fault_handler());
	clove_leave(&visit);
	return status == 0;
}
