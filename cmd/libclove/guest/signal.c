/* Keeping Go from the host's signals. Package native installs the only handlers. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "guest.h"

/* The runtime's sigtable, under the name that the Makefile gives it. */
extern struct {
	int32_t flags;
	const char *name;
	size_t name_length;
} go_signals[NSIG];

static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

/* The C library keeps the first real-time signals for itself. They must reach every thread. */
static bool is_internal(int number) { return number > SIGSYS && number < SIGRTMIN; }

static bool is_fault(int number)
{
	for (size_t i = 0; i < COUNT(faults); i++)
		if (number == faults[i])
			return true;
	return false;
}

/* By its table Go unblocks SIGCHLD, SIGPROF, SIGRTMIN and others on every thread that it runs on.
 * Undoing that would come too late for one that is pending. It leaves a signal without flags alone. */
bool tame_signals(void)
{
	if (go_signals[SIGSEGV].name_length < strlen("SIGSEGV") || memcmp(go_signals[SIGSEGV].name, "SIGSEGV", strlen("SIGSEGV")) != 0) {
		fputs("clove: the driver was built with a version of Go whose table of signals it does not know\n", stderr);
		return false;
	}
	for (int number = 1; number < NSIG; number++)
		if (!is_fault(number) && !is_internal(number))
			go_signals[number].flags = 0;
	return true;
}

static uintptr_t fault_handler;

uintptr_t go_fault_handler(void) { return fault_handler; }

int __real_sigaction(int number, const struct sigaction *action, struct sigaction *old);

/* Go sees a process without handlers, and changes none. */
int __wrap_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
	if (is_internal(number))
		return __real_sigaction(number, action, old);
	if (old)
		*old = (struct sigaction){.sa_handler = SIG_DFL};
	if (action && number == SIGSEGV && !fault_handler)
		fault_handler = (uintptr_t)action->sa_sigaction;
	return 0;
}

void block_host_signals(sigset_t *old)
{
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, old);
}

bool unblock_faults(sigset_t *old)
{
	sigset_t set;
	sigemptyset(&set);
	for (size_t i = 0; i < COUNT(faults); i++)
		sigaddset(&set, faults[i]);
	pthread_sigmask(SIG_UNBLOCK, &set, old);
	for (size_t i = 0; i < COUNT(faults); i++)
		if (sigismember(old, faults[i]))
			return true;
	return false;
}
