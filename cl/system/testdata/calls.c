// The C side of BenchmarkAgainstC: the calls that package cl makes, made directly.
// It is given the driver's entry points, so it needs neither headers nor a loader.
#include <stddef.h>
#include <stdint.h>

typedef void *handle;

struct setup {
    int (*set_arg)(handle, unsigned, size_t, const void *);
    int (*launch)(handle, handle, unsigned, const size_t *, const size_t *, const size_t *, unsigned, const handle *, handle *);
    int (*read)(handle, handle, unsigned, size_t, size_t, void *, unsigned, const handle *, handle *);
    int (*write)(handle, handle, unsigned, size_t, size_t, void *, unsigned, const handle *, handle *);
    int (*wait)(unsigned, const handle *);
    int (*release)(handle);
    int (*finish)(handle);
    handle queue, kernel, buffer;
};

enum { WAIT_FOR_EACH, KEEP_GOING, NO_EVENTS };

int launches(const struct setup *s, int count, int mode)
{
    size_t items = 64;
    int failed = s->set_arg(s->kernel, 0, sizeof s->buffer, &s->buffer);
    for (int i = 0; i < count && !failed; i++) {
        handle event;
        failed = s->set_arg(s->kernel, 1, sizeof i, &i) ||
                 s->launch(s->queue, s->kernel, 1, NULL, &items, NULL, 0, NULL, mode == NO_EVENTS ? NULL : &event) ||
                 (mode == WAIT_FOR_EACH && s->wait(1, &event)) || (mode != NO_EVENTS && s->release(event));
    }
    return failed || s->finish(s->queue);
}

int transfers(const struct setup *s, int count, int reading, void *host, size_t size)
{
    int failed = 0;
    for (int i = 0; i < count && !failed; i++) {
        handle event;
        failed = (reading ? s->read : s->write)(s->queue, s->buffer, 0, 0, size, host, 0, NULL, &event) ||
                 s->wait(1, &event) || s->release(event);
    }
    return failed;
}
