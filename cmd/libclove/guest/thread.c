/* Go's own threads, and the host's while they run Go code.
 *
 * A signal handler of the host's runs on whatever stack its thread is on. In Go code that is a
 * goroutine's, which starts at a few KiB. Blocking signals during calls would cost two system calls
 * each, and hold off Ctrl-C for as long as a kernel runs. So each calling thread's goroutine gets a
 * large stack, which never shrinks. Go's own threads block every signal of the host's.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include "guest.h"

extern void cloveGrowStack(void);

/* Handlers of faults need a stack of their own. Go would supply 32 KiB, and the host's crash
 * reporter runs there too. Only what is touched takes memory. */
enum { SIGNAL_STACK_BYTES = 1 << 20, GUARD_BYTES = 64 << 10 };

static _Thread_local struct {
	bool ready;
	bool blocks_faults;
	int64_t mask_seen; /* in ns */
} thread;

static pthread_key_t signal_stack;

/* Go's key is destroyed at about the same time, and a call after that gets a new goroutine. */
static void free_signal_stack(void *mapping)
{
	stack_t current;
	if (sigaltstack(NULL, &current) == 0 && current.ss_sp == (char *)mapping + GUARD_BYTES)
		sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
	munmap(mapping, GUARD_BYTES + SIGNAL_STACK_BYTES);
	thread.ready = false;
}

void prepare_threads(void) { pthread_key_create(&signal_stack, free_signal_stack); }

/* If this fails, the thread gets Go's. */
static void make_signal_stack(void)
{
	stack_t current;
	if (sigaltstack(NULL, &current) != 0 || !(current.ss_flags & SS_DISABLE))
		return;
	char *mapping = mmap(NULL, GUARD_BYTES + SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	if (mapping == MAP_FAILED)
		return;
	mprotect(mapping, GUARD_BYTES, PROT_NONE);
	sigaltstack(&(stack_t){.ss_sp = mapping + GUARD_BYTES, .ss_size = SIGNAL_STACK_BYTES}, NULL);
	pthread_setspecific(signal_stack, mapping);
}

static void welcome_thread(void)
{
	sigset_t mask;
	block_host_signals(&mask);
	make_signal_stack();
	cloveGrowStack();
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	thread.ready = true;
}

/* Calls in quick succession do not look at the mask again, which would double the cost of most. */
enum { MASK_TRUSTED_NS = 10000 };

void clove_enter(struct visit *visit)
{
	visit->mode = swap_float_mode(DEFAULT_FLOAT_MODE);
	if (!thread.ready)
		welcome_thread();

	/* A fault that its thread blocks ends the process. */
	struct timespec clock;
	clock_gettime(CLOCK_MONOTONIC, &clock);
	int64_t now = clock.tv_sec * INT64_C(1000000000) + clock.tv_nsec;
	if (thread.blocks_faults || now - thread.mask_seen > MASK_TRUSTED_NS) {
		thread.blocks_faults = unblock_faults(&visit->mask);
		thread.mask_seen = now;
	}
	visit->reblock = thread.blocks_faults;
}

void clove_leave(const struct visit *visit)
{
	if (visit->reblock) {
		pthread_sigmask(SIG_SETMASK, &visit->mask, NULL);
		thread.blocks_faults = true; /* a callback's calls saw otherwise */
	}
	swap_float_mode(visit->mode);
}

struct start {
	void *(*function)(void *);
	void *argument;
};

/* A thread inherits much from the one that starts it, which may be any of the host's. */
static void *run_go_thread(void *allocated)
{
	struct start start = *(struct start *)allocated;
	free(allocated);
	set_float_mode(DEFAULT_FLOAT_MODE);
	use_all_cpus();
	make_signal_stack();
	thread.ready = true;
	return start.function(start.argument);
}

int __real_pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*function)(void *), void *argument);

int __wrap_pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*function)(void *), void *argument)
{
	struct start *start = malloc(sizeof *start);
	if (!start)
		return EAGAIN;
	*start = (struct start){function, argument};
	size_t stack_bytes = 0;
	pthread_attr_getstacksize(attributes, &stack_bytes);

	sigset_t mask;
	block_host_signals(&mask);
	int error = __real_pthread_create(id, attributes, run_go_thread, start);
	if (error == EAGAIN && give_up_reserve(stack_bytes + GUARD_BYTES))
		error = __real_pthread_create(id, attributes, run_go_thread, start);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	if (error)
		free(start);
	return error;
}
