// Runs plain kernels as C. The kernels follow this text, and then a main that calls launch.
// Groups run one after another. So do their work-items, each as far as its next barrier.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#define kernel
#define global
#define local
#define private
#define __local static
#define constant const
#define bool _Bool
#define uchar unsigned char
#define ushort unsigned short
#define uint unsigned
#define ulong unsigned long

#define atomic_uint uint
#define atomic_flag uint
#define atomic_load_explicit(p, order, scope) (*(p))
#define mem_fence(flags)
#define barrier(flags) swapcontext(&me_->context, &scheduler)
#define atomic_add(p, x) __atomic_fetch_add(p, x, __ATOMIC_RELAXED)
#define atomic_sub(p, x) __atomic_fetch_sub(p, x, __ATOMIC_RELAXED)
#define atomic_and(p, x) __atomic_fetch_and(p, x, __ATOMIC_RELAXED)
#define atomic_or(p, x) __atomic_fetch_or(p, x, __ATOMIC_RELAXED)
#define atomic_xor(p, x) __atomic_fetch_xor(p, x, __ATOMIC_RELAXED)
#define atomic_cmpxchg __sync_val_compare_and_swap
#define atom_add atomic_add
#define atom_cmpxchg atomic_cmpxchg
#define atomic_inc(p) atomic_add(p, 1)
#define atomic_dec(p) atomic_sub(p, 1)
#define REPLACE_IF(p, x, wins) ({ __auto_type p_ = (p); typeof(*p_ + 0) x_ = (x), old_ = *p_; if (wins) *p_ = x_; old_; })
#define atomic_min(p, x) REPLACE_IF(p, x, x_ < old_)
#define atomic_max(p, x) REPLACE_IF(p, x, x_ > old_)
#define atomic_xchg(p, x) REPLACE_IF(p, x, 1)
#define atomic_exchange atomic_xchg
#define atomic_flag_test_and_set(p) atomic_xchg(p, 1)
#define atomic_compare_exchange_strong(p, old, x) __atomic_compare_exchange_n(p, old, x, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
#define atomic_compare_exchange_weak atomic_compare_exchange_strong

#define get_global_id(d) (now.offset[d] + group_id[d] * now.group[d] + me_->id[d])
#define get_global_size(d) now.size[d]
#define get_global_offset(d) now.offset[d]
#define get_group_id(d) group_id[d]
#define get_local_id(d) me_->id[d]
#define get_local_size(d) group_size[d]

// A kernel may lack the last parameter, which no calling convention minds.
typedef void kernel_t(const uchar *, uchar *, uchar *, int, uint, ulong, const uint *, uint *, const ulong *, uchar *, uint *);

static struct launch {
  kernel_t *code;
  ulong size[3], offset[3], group[3], base, output_bytes, entries;
  int n, m, aliased, barriers, writes_far;
} now;

static struct work_item {
  ulong id[3];
  int done;
  ucontext_t context;
  char stack[256 << 10];
} work_items[MAX_GROUP], *me_;

static ucontext_t scheduler;
static ulong group_id[3], group_size[3], links_[2];
static _Alignas(128) uchar input[3 * SECTION_BYTES], output[64 << 20];
static uint counts_[256], shared_[MAX_GROUP];
static uchar *origin;
static const long far_inputs[][2] = {FAR_INPUTS}, far_outputs[][2] = {FAR_OUTPUTS};

#define EACH(window, list) for (const long(*window)[2] = list; window < list + sizeof list / sizeof *list; window++)

static void require(int ok, const char *what) {
  if (!ok) perror(what), exit(1);
}

static void open_window(const long *window) {
  long begin = window[0] & -65536; // a multiple of any page size
  require(!mprotect(origin + begin, window[1] - begin, PROT_READ | PROT_WRITE), "mprotect");
}

static void start(void) {
  require(fread(input, sizeof input, 1, stdin), "reading the input");
  origin = mmap(0, FAR_END - FAR_BEGIN, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(origin != MAP_FAILED, "mmap");
  origin -= FAR_BEGIN;
  links_[0] = (ulong)origin, links_[1] = (ulong)origin + FAR_OUTPUT;
  EACH(window, far_outputs) open_window(*window);
  EACH(window, far_inputs) {
    open_window(*window);
    for (long at = (*window)[0]; at < (*window)[1]; at += 8) {
      ulong x = (at + 1) * 0x9e3779b97f4a7c15;
      *(ulong *)(origin + at) = x ^ x >> 32;
    }
  }
}

static void run_item(void) {
  const uint *table = (const uint *)(input + 2 * SECTION_BYTES);
  now.code(input, output, now.aliased ? output : output + now.output_bytes, now.n, now.m, now.base, table, counts_, links_, origin, shared_);
  me_->done = 1;
}

static void run_group(void) {
  int count = 1;
  for (int d = 0; d < 3; d++) {
    ulong left = now.size[d] - group_id[d] * now.group[d];
    count *= group_size[d] = left < now.group[d] ? left : now.group[d];
  }
  for (int i = 0; i < count; i++) {
    me_ = &work_items[i];
    me_->id[0] = i % group_size[0], me_->id[1] = i / group_size[0] % group_size[1], me_->id[2] = i / group_size[0] / group_size[1];
    me_->done = 0;
    if (!now.barriers) {
      run_item();
      continue;
    }
    getcontext(&me_->context);
    me_->context.uc_stack = (stack_t){.ss_sp = me_->stack, .ss_size = sizeof me_->stack};
    me_->context.uc_link = &scheduler;
    makecontext(&me_->context, run_item, 0);
  }
  for (int waiting = now.barriers; waiting;) {
    waiting = 0;
    for (me_ = work_items; me_ < work_items + count; me_++) {
      if (!me_->done) swapcontext(&scheduler, &me_->context);
      waiting += !me_->done;
    }
  }
}

// launch writes all that the kernel may have changed.
static void launch(struct launch l) {
  now = l;
  memset(output, 0, 2 * l.output_bytes);
  memset(counts_, 0, sizeof counts_);
  for (group_id[2] = 0; group_id[2] * l.group[2] < l.size[2]; group_id[2]++)
    for (group_id[1] = 0; group_id[1] * l.group[1] < l.size[1]; group_id[1]++)
      for (group_id[0] = 0; group_id[0] * l.group[0] < l.size[0]; group_id[0]++) run_group();
  fwrite(output, 2, l.output_bytes, stdout);
  fwrite(counts_, 4, l.entries, stdout);
  if (l.writes_far) EACH(window, far_outputs) {
    fwrite(origin + (*window)[0], 1, (*window)[1] - (*window)[0], stdout);
    memset(origin + (*window)[0], 0, (*window)[1] - (*window)[0]);
  }
  fflush(stdout);
}
