/* Calls into the library: the GIL, Ctrl-C and exceptions. */
#include "binding.h"

#include <time.h>

/* Taking the GIL can mean waiting 5 ms for another thread, so short calls never do. */
static const double check_interval_seconds = 0.1;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool run_signal_handlers(void *context, size_t n_done, size_t n_total)
{
    (void)n_done;
    (void)n_total;
    library_call *self = context;
    double now = seconds_now();
    if (now < self->next_check_seconds)
        return true;
    self->next_check_seconds = now + check_interval_seconds;
    PyEval_RestoreThread(self->thread);
    self->is_interrupted = self->is_interrupted || PyErr_CheckSignals() != 0;
    self->thread = PyEval_SaveThread();
    return !self->is_interrupted;
}

kith_run call_begin(library_call *self, Py_ssize_t n_threads)
{
    self->is_interrupted = false;
    self->next_check_seconds = seconds_now() + check_interval_seconds;
    self->thread = PyEval_SaveThread();
    return (kith_run){(size_t)n_threads, run_signal_handlers, self};
}

bool call_end(library_call *self, kith_status status)
{
    PyEval_RestoreThread(self->thread);
    if (self->is_interrupted) /* a handler has raised */
        return false;
    if (status != KITH_OK)
        PyErr_SetString(status == KITH_ERR_MEMORY ? PyExc_MemoryError : PyExc_ValueError,
                        self->error.message);
    return status == KITH_OK;
}
