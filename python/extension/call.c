/* Calls into the library: the GIL, Ctrl-C and exceptions. */
#include "binding.h"

#include "base/parallel.h"

/* Taking the GIL can mean waiting 5 ms for another thread, so short calls never do. */
static const double check_interval_seconds = 0.1;

static bool run_signal_handlers(void *context, size_t n_done, size_t n_total)
{
    (void)n_done;
    (void)n_total;
    library_call *self = context;
    double now = kith_seconds_now();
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
    self->diagnostics = (kith_diagnostics){0};
    self->next_check_seconds = kith_seconds_now() + check_interval_seconds;
    self->thread = PyEval_SaveThread();
    return (kith_run){(size_t)n_threads, run_signal_handlers, self};
}

static PyObject *cause_to_python(const kith_cause *cause)
{
    return Py_BuildValue("znnzN", code_name(cause->code), cause->row, cause->column,
                         setting_name(cause->setting), text_to_python(cause->suggestion));
}

static void raise_error(kith_status status, const kith_error *error)
{
    PyObject *type = status == KITH_ERR_MEMORY ? PyExc_MemoryError : PyExc_ValueError;
    PyObject *exception = PyObject_CallFunction(type, "N", text_to_python(error->message));
    PyObject *cause = exception ? cause_to_python(&error->cause) : NULL;
    if (cause && PyObject_SetAttrString(exception, "cause", cause) == 0)
        PyErr_SetObject(type, exception);
    Py_XDECREF(cause);
    Py_XDECREF(exception);
}

static bool append_diagnostics(const kith_diagnostics *diagnostics, PyObject *list)
{
    bool ok = true;
    for (size_t i = 0; ok && i < diagnostics->n_items; i++) {
        const kith_diagnostic *item = &diagnostics->items[i];
        PyObject *fields =
            Py_BuildValue("NNN", PyBool_FromLong(item->severity == KITH_WARNING),
                          text_to_python(item->message), cause_to_python(&item->cause));
        ok = fields && PyList_Append(list, fields) == 0;
        Py_XDECREF(fields);
    }
    return ok;
}

bool call_end_diagnosed(library_call *self, kith_status status, PyObject *diagnostics)
{
    PyEval_RestoreThread(self->thread);
    /* If it was interrupted, a handler has raised. */
    bool ok = !self->is_interrupted && append_diagnostics(&self->diagnostics, diagnostics);
    kith_diagnostics_free(&self->diagnostics);
    if (ok && status != KITH_OK)
        raise_error(status, &self->error);
    return ok && status == KITH_OK;
}

bool call_end(library_call *self, kith_status status)
{
    return call_end_diagnosed(self, status, NULL);
}
