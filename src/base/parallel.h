/* The one way that Kith uses threads. They live for one loop, so there is no pool to go stale in
 * a forked child or to be shared between callers. */
#ifndef KITH_BASE_PARALLEL_H
#define KITH_BASE_PARALLEL_H

#include "base/arena.h"
#include "base/system/threads.h"

#include <kith/core.h>

#include <stdatomic.h>

/* One long call: its threads, its progress, and whether it was cancelled. */
typedef struct {
    kith_run run; /* with n_threads resolved */
    size_t n_total;
    atomic_size_t n_done;
    atomic_bool stopped; /* by the callback, or by a task that failed */
    uintptr_t caller;
    double next_report_seconds;
} kith_job;

/* `run` may be NULL. `n_total` is in the units of kith_job_advance. */
void kith_job_start(kith_job *job, const kith_run *run, size_t n_total);

static inline void kith_job_advance(kith_job *job, size_t n_done)
{
    atomic_fetch_add_explicit(&job->n_done, n_done, memory_order_relaxed);
}

/* False once the job has stopped. On the calling thread it also reports progress when that is
 * due. Tasks that may run for long call it as they go. */
bool kith_job_continues(kith_job *job);

/* For a short step of a call, which is not worth showing. `run` may be NULL. */
static inline kith_run kith_run_without_progress(const kith_run *run)
{
    return (kith_run){.n_threads = run ? run->n_threads : 0};
}

/* For a call within the job: it has the job's threads, and is cancelled with it. */
kith_run kith_job_nested(kith_job *job);

/* How many of the job's threads are worth starting for about this much work on one core. */
size_t kith_job_threads(const kith_job *job, double nanoseconds);

/* `worker` is below the loop's n_threads, and runs one task at a time: it can index scratch. */
typedef void kith_task_fn(void *context, size_t task, size_t worker);

/* Runs tasks 0 to n_tasks - 1, handed out in order, on up to n_threads threads including the
 * caller's. Returns false if the job stopped, in which case some may not have run. */
bool kith_parallel_for(kith_job *job, size_t n_threads, size_t n_tasks, kith_task_fn *task,
                       void *context);

/* Works on items first to end - 1, with its thread's scratch, rewound. Returns false if it runs
 * out of memory, which stops the job. */
typedef bool kith_range_fn(void *context, size_t first, size_t end, kith_arena *scratch);

/* Covers n_items with ranges of `grain`, on as many threads as the work is worth. The result is
 * KITH_OK, KITH_ERR_MEMORY or KITH_ERR_CANCELLED. */
kith_status kith_parallel_ranges(kith_job *job, size_t n_items, size_t grain,
                                 double item_nanoseconds, kith_range_fn *work, void *context);

#endif
