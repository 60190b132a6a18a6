/* The Go library, as the stub sees it. */
#pragma once

#include "../guest/guest.h"

struct runtime {
	void *library;
	__typeof__(clove_enter) *enter;
	__typeof__(clove_leave) *leave;
};

/* start_runtime returns this process's runtime, or NULL if it cannot have one. */
const struct runtime *start_runtime(const void *dispatch, const void *platform, const void *device);

/* A symbol remembers a function of one runtime. */
struct symbol {
	const char *text;
	void *_Atomic function;
	const struct runtime *_Atomic runtime;
};

void *find_function(const struct runtime *, struct symbol *);
