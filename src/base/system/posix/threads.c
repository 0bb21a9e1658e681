#include "base/system/threads.h"

#include <pthread.h>
#include <time.h>

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double kith_seconds_now(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

double kith_seconds_coarse(void)
{
#ifdef CLOCK_MONOTONIC_COARSE
    return seconds_on(CLOCK_MONOTONIC_COARSE);
#else
    return kith_seconds_now();
#endif
}

uintptr_t kith_thread_id(void)
{
    return (uintptr_t)pthread_self();
}

typedef struct {
    const kith_thread_work *work;
    pthread_mutex_t mutex;
    pthread_cond_t has_finished;
    size_t n_finished;
} thread_team;

static void *run_helper(void *argument)
{
    thread_team *team = argument;
    team->work->work(team->work->context);
    pthread_mutex_lock(&team->mutex);
    team->n_finished++;
    pthread_cond_signal(&team->has_finished);
    pthread_mutex_unlock(&team->mutex);
    return NULL;
}

/* Waits for one interval at most. */
static bool have_all_finished(thread_team *team, size_t n_helpers)
{
    enum { BILLION = 1000000000 };
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    const long nanoseconds = deadline.tv_nsec + (long)(BILLION * team->work->poll_seconds);
    deadline.tv_sec += nanoseconds / BILLION;
    deadline.tv_nsec = nanoseconds % BILLION;
    pthread_mutex_lock(&team->mutex);
    for (int failure = 0; !failure && team->n_finished < n_helpers;)
        failure = pthread_cond_timedwait(&team->has_finished, &team->mutex, &deadline);
    const bool answer = team->n_finished == n_helpers;
    pthread_mutex_unlock(&team->mutex);
    return answer;
}

void kith_run_on_threads(const kith_thread_work *work, size_t n_helpers)
{
    thread_team team = {work, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0};
    pthread_t helpers[KITH_MAX_THREADS];
    size_t n_started = 0;
    pthread_attr_t attributes;
    if (n_helpers > 0 && pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, KITH_STACK_BYTES);
        while (n_started < n_helpers &&
               pthread_create(&helpers[n_started], &attributes, run_helper, &team) == 0)
            n_started++;
        pthread_attr_destroy(&attributes);
    }
    work->work(work->context);
    for (bool polls = work->poll && n_started > 0; polls;)
        polls = !have_all_finished(&team, n_started) && work->poll(work->context);
    for (size_t i = 0; i < n_started; i++)
        pthread_join(helpers[i], NULL);
    pthread_cond_destroy(&team.has_finished);
}
