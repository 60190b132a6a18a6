/* What makes the Go runtime a harmless guest in a C program.
 *
 * Left to itself, a Go library starts when it is loaded, with the environment that the process
 * began with, and takes over signals and limits. So the Makefile builds the Go code as an archive,
 * takes its constructor away, and links it with the files of this folder. They start it, and stand
 * between it and the C library: the linker sends its calls of sigaction, mmap and pthread_create to
 * the functions called __wrap_.
 *
 * The stub calls the three functions below. It looks them up by name.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "floatmode.h"

#define EXPORT __attribute__((visibility("default")))
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* clove_start starts the Go runtime. If that fails, it says why on standard error. */
EXPORT bool clove_start(const void *dispatch, const void *platform, const void *device);

/* A visit is one call of Go code by a thread of the host, and holds what that must find again. */
struct visit {
	float_mode mode;
	bool reblock;
	sigset_t mask;
};

EXPORT void clove_enter(struct visit *);
EXPORT void clove_leave(const struct visit *);

/* Between the files of this folder. */

bool tame_signals(void);
uintptr_t go_fault_handler(void);
void block_host_signals(sigset_t *old);
bool unblock_faults(sigset_t *old); /* reports whether any was blocked */

bool claim_address_space(void);
bool give_up_reserve(size_t size);

void find_cpus(void);
void use_all_cpus(void);

void prepare_threads(void);
