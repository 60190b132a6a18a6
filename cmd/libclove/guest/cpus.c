/* The CPUs of the process. Linux knows only those of each thread, and the caller may be pinned. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "guest.h"

enum { MAX_CPUS = 8192 }; /* Linux's own limit */

typedef cpu_set_t cpu_mask[MAX_CPUS / CPU_SETSIZE];

static cpu_mask cpus;

static void add_thread(pid_t id)
{
	cpu_mask mask;
	if (sched_getaffinity(id, sizeof mask, mask) == 0)
		CPU_OR_S(sizeof cpus, cpus, cpus, mask);
}

static void add_all_threads(void)
{
	DIR *threads = opendir("/proc/self/task");
	if (!threads)
		return;
	for (struct dirent *thread; (thread = readdir(threads));)
		if (thread->d_name[0] != '.')
			add_thread(atoi(thread->d_name));
	closedir(threads);
}

/* An OpenMP runtime pins the first thread before main, and alone remembers the CPUs that it had. */
static void add_openmp_places(void *library)
{
	int (*places)(void) = dlsym(library, "omp_get_num_places");
	int (*size_of)(int place) = dlsym(library, "omp_get_place_num_procs");
	void (*members_of)(int place, int *ids) = dlsym(library, "omp_get_place_proc_ids");
	for (int place = 0; places && size_of && members_of && place < places(); place++) {
		int size = size_of(place), ids[size + 1];
		members_of(place, ids);
		for (int i = 0; i < size; i++)
			CPU_SET_S(ids[i], sizeof cpus, cpus);
	}
}

struct names {
	char **list;
	size_t count;
};

static int note_library(struct dl_phdr_info *library, size_t size, void *data)
{
	struct names *names = data;
	char **longer = reallocarray(names->list, names->count + 1, sizeof *longer);
	if (longer) {
		longer[names->count++] = strdup(library->dlpi_name);
		names->list = longer;
	}
	return !longer;
}

/* Python keeps the symbols of its modules' libraries out of the global scope, so each is asked. */
static void add_openmp(void)
{
	struct names names = {0};
	dl_iterate_phdr(note_library, &names); /* which must not open any */
	for (size_t i = 0; i < names.count; i++) {
		void *library = dlopen(names.list[i], RTLD_LAZY | RTLD_NOLOAD);
		if (library) {
			add_openmp_places(library);
			dlclose(library);
		}
		free(names.list[i]);
	}
	free(names.list);
}

static bool openmp_pins(void)
{
	static const char *const settings[] = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"};
	for (size_t i = 0; i < COUNT(settings); i++)
		if (getenv(settings[i]))
			return true;
	return false;
}

void find_cpus(void)
{
	add_thread(0);
	if (CPU_COUNT_S(sizeof cpus, cpus) >= sysconf(_SC_NPROCESSORS_ONLN))
		return;
	add_all_threads();
	if (openmp_pins())
		add_openmp();
}

void use_all_cpus(void) { sched_setaffinity(0, sizeof cpus, cpus); }
