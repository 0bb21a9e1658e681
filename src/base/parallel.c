#include "base/parallel.h"

#include "base/memory.h"
#include "base/system/limits.h"

static const double report_interval_seconds = 0.05;

/* Starting and joining a thread costs about as much as this much work. */
static const double thread_nanoseconds = 50e3;

static atomic_size_t threads_set;

size_t kith_threads_get(void)
{
    size_t n_set = atomic_load(&threads_set);
    if (n_set > 0)
        return n_set;
    const char *text = getenv("OMP_NUM_THREADS");
    long n_asked = text ? strtol(text, NULL, 10) : 0;
    return n_asked > 0 ? (size_t)n_asked : kith_count_cores();
}

void kith_threads_set(size_t n_threads)
{
    atomic_store(&threads_set, n_threads);
}

void kith_job_start(kith_job *job, const kith_run *run, size_t n_total)
{
    *job = (kith_job){.n_total = n_total, .caller = kith_thread_id()};
    if (run)
        job->run = *run;
    size_t n_threads = job->run.n_threads ? job->run.n_threads : kith_threads_get();
    job->run.n_threads = kith_min(n_threads, KITH_MAX_THREADS);
}

bool kith_job_continues(kith_job *job)
{
    if (atomic_load_explicit(&job->stopped, memory_order_relaxed))
        return false;
    if (!job->run.progress || kith_thread_id() != job->caller)
        return true;
    double now = kith_seconds_coarse();
    if (now < job->next_report_seconds)
        return true;
    job->next_report_seconds = now + report_interval_seconds;
    if (job->run.progress(job->run.progress_context, atomic_load(&job->n_done), job->n_total))
        return true;
    atomic_store(&job->stopped, true);
    return false;
}

static bool relay_cancellation(void *job, size_t n_done, size_t n_total)
{
    (void)n_done, (void)n_total;
    return kith_job_continues(job);
}

kith_run kith_job_nested(kith_job *job)
{
    return (kith_run){job->run.n_threads, job->run.progress ? relay_cancellation : NULL, job};
}

size_t kith_job_threads(const kith_job *job, double nanoseconds)
{
    double n_useful = nanoseconds / thread_nanoseconds;
    return n_useful < (double)job->run.n_threads ? kith_max((size_t)n_useful, 1)
                                                 : job->run.n_threads;
}

typedef struct {
    kith_job *job;
    size_t n_tasks;
    kith_task_fn *task;
    void *context;
    uintptr_t caller;
    atomic_size_t next_task, next_worker;
} parallel_loop;

static void take_tasks(void *context)
{
    parallel_loop *self = context;
    const size_t worker = kith_thread_id() == self->caller ? 0 : self->next_worker++;
    size_t task;
    while ((task = atomic_fetch_add(&self->next_task, 1)) < self->n_tasks &&
           kith_job_continues(self->job))
        self->task(self->context, task, worker);
}

/* Only the caller can report and cancel, so it must stay awake while the last tasks run. */
static bool keep_reporting(void *context)
{
    return kith_job_continues(((parallel_loop *)context)->job);
}

bool kith_parallel_for(kith_job *job, size_t n_threads, size_t n_tasks, kith_task_fn *task,
                       void *context)
{
    parallel_loop self = {job, n_tasks, task, context, kith_thread_id(), .next_worker = 1};
    n_threads = kith_min(kith_min(n_threads, n_tasks), KITH_MAX_THREADS);
    /* If the system refuses a thread, the others take its share. Polls come more often than
     * reports, as the coarse clock may not yet show that one is due. */
    kith_run_on_threads(&(kith_thread_work){take_tasks, job->run.progress ? keep_reporting : NULL,
                                            report_interval_seconds / 4, &self},
                        kith_max(n_threads, 1) - 1);
    return !atomic_load(&job->stopped);
}

typedef struct {
    kith_job *job;
    size_t n_items, grain;
    kith_range_fn *work;
    void *context;
    kith_arena *scratches;
    atomic_bool out_of_memory;
} parallel_ranges;

static void run_range(void *context, size_t task, size_t worker)
{
    parallel_ranges *self = context;
    size_t first = task * self->grain;
    kith_arena *scratch = &self->scratches[worker];
    scratch->n_taken = 0;
    if (!self->work(self->context, first, kith_min(first + self->grain, self->n_items), scratch)) {
        atomic_store(&self->out_of_memory, true);
        atomic_store(&self->job->stopped, true);
    }
}

kith_status kith_parallel_ranges(kith_job *job, size_t n_items, size_t grain,
                                 double item_nanoseconds, kith_range_fn *work, void *context)
{
    size_t n_threads = kith_job_threads(job, (double)n_items * item_nanoseconds);
    parallel_ranges self = {
        job, n_items, grain, work, context, calloc(n_threads, sizeof(kith_arena)), 0};
    if (!self.scratches)
        return KITH_ERR_MEMORY;
    bool finished =
        kith_parallel_for(job, n_threads, kith_divide_up(n_items, grain), run_range, &self);
    for (size_t i = 0; i < n_threads; i++)
        kith_arena_release(&self.scratches[i]);
    free(self.scratches);
    return finished ? KITH_OK : self.out_of_memory ? KITH_ERR_MEMORY : KITH_ERR_CANCELLED;
}
