/* Address space for the Go runtime, which ends the process when it is refused any. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "guest.h"

#define MIB ((size_t)1 << 20)

/* What the start takes: 1.2 GiB of addresses for the tables of Go's heap, 128 MiB for handles, and
 * for each of the first threads a stack and an arena of malloc's. Little of it is touched. */
#define START_BYTES (1664 * MIB)
#define START_WRITABLE_BYTES (160 * MIB)

/* Held back for Go's heap and threads, lest buffers or the host take all that a limit leaves. */
#define RESERVE_BYTES (128 * MIB)

static struct {
	pthread_mutex_t lock;
	char *start;
	size_t size;
} reserve = {.lock = PTHREAD_MUTEX_INITIALIZER};

void *__real_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset);

static char *claim(size_t size, int protection, const char *limit)
{
	char *start = __real_mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (start != MAP_FAILED)
		return start;
	if (errno == EAGAIN)
		limit = "locked memory (ulimit -l), after mlockall,";
	fprintf(stderr, "clove: it needs %zu MiB to start, which the limit on %s does not leave\n", size / MIB, limit);
	return NULL;
}

bool claim_address_space(void)
{
	char *start = claim(RESERVE_BYTES + START_BYTES, PROT_NONE, "virtual memory (ulimit -v)");
	if (!start)
		return false;
	munmap(start + RESERVE_BYTES, START_BYTES);
	reserve.start = start;
	reserve.size = RESERVE_BYTES;

	struct rlimit data;
	if (getrlimit(RLIMIT_DATA, &data) != 0 || data.rlim_cur == RLIM_INFINITY)
		return true;
	start = claim(START_WRITABLE_BYTES, PROT_READ | PROT_WRITE, "data (ulimit -d)");
	return start && munmap(start, START_WRITABLE_BYTES) == 0;
}

bool give_up_reserve(size_t size)
{
	size = (size + MIB - 1) / MIB * MIB;
	pthread_mutex_lock(&reserve.lock);
	bool enough = size <= reserve.size;
	if (enough) {
		reserve.size -= size;
		munmap(reserve.start + reserve.size, size);
	}
	pthread_mutex_unlock(&reserve.lock);
	return enough;
}

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
	void *mapping = __real_mmap(address, size, protection, flags, file, offset);
	bool over_limit = mapping == MAP_FAILED && (errno == ENOMEM || errno == EAGAIN);
	if (over_limit && give_up_reserve(size))
		mapping = __real_mmap(address, size, protection, flags, file, offset);
	return mapping;
}
