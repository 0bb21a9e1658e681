/* Threads, and the clock that they are timed by. */
#ifndef KITH_BASE_SYSTEM_THREADS_H
#define KITH_BASE_SYSTEM_THREADS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Systems' own stacks range from 128 KiB to 8 MiB. */
enum { KITH_MAX_THREADS = 1024, KITH_STACK_BYTES = 2 << 20 };

/* On a clock that never goes back. */
double kith_seconds_now(void);

/* On another such clock, which may lag by some milliseconds, but is cheap to read in a loop. */
double kith_seconds_coarse(void);

/* No two running threads have the same. */
uintptr_t kith_thread_id(void);

typedef struct {
    void (*work)(void *context);
    /* If set, the caller calls it at this interval while it waits for the others, until it returns
     * false. */
    bool (*poll)(void *context);
    double poll_seconds;
    void *context;
} kith_thread_work;

/* Does the work once on the calling thread, and once on each of n_helpers new ones, or of as many
 * as the system grants. Returns when all have finished. */
void kith_run_on_threads(const kith_thread_work *work, size_t n_helpers);

#endif
