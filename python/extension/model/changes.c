/* A Model's methods for adding, removing and saving. */
#include "binding.h"

#include "tasks/tasks.h"

static const char addition_name[] = "kithnn._kith.Addition";

static void addition_free(kith_addition *addition)
{
    kith_addition_release(addition);
    PyMem_Free(addition);
}

static void capsule_free(PyObject *capsule)
{
    addition_free(PyCapsule_GetPointer(capsule, addition_name));
}

PyObject *model_next_number(PyObject *self, PyObject *nothing)
{
    (void)nothing;
    const kith_model *model = model_inside(self);
    return PyLong_FromUnsignedLongLong(model->next_number + model->changes.n_numbers);
}

/* Adding takes two calls, so that a warning which is raised as an error changes nothing. */
PyObject *model_read_addition(PyObject *self, PyObject *arguments)
{
    const kith_model *model = model_inside(self);
    const kith_table *table;
    Py_ssize_t n_threads;
    PyObject *diagnostics;
    kith_update_options options = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&O&nO", table_required, &table, table_or_none,
                          &options.labels, table_or_none, &options.ids, &n_threads, &diagnostics))
        return NULL;
    kith_addition *addition = PyMem_Calloc(1, sizeof *addition);
    if (!addition)
        return PyErr_NoMemory();
    library_call call;
    options.run = call_begin(&call, n_threads);
    options.diagnostics = &call.diagnostics;
    const kith_status status =
        kith_model_read_addition(model, table, &options, addition, &call.error);
    PyObject *capsule = call_end_diagnosed(&call, status, diagnostics)
                            ? PyCapsule_New(addition, addition_name, capsule_free)
                            : NULL;
    if (!capsule)
        addition_free(addition);
    return capsule;
}

PyObject *model_take_addition(PyObject *self, PyObject *arguments)
{
    kith_model *model = model_inside(self);
    PyObject *capsule;
    Py_ssize_t n_threads;
    if (!PyArg_ParseTuple(arguments, "On", &capsule, &n_threads))
        return NULL;
    kith_addition *addition = PyCapsule_GetPointer(capsule, addition_name);
    if (!addition)
        return NULL;
    if (!addition->tables[KITH_STORED_FEATURES])
        return PyErr_Format(PyExc_ValueError, "these rows were added already");
    library_call call;
    const kith_update_options options = {.may_defer = true, .run = call_begin(&call, n_threads)};
    return none_if(
        call_end(&call, kith_model_take_addition(model, addition, &options, &call.error)));
}

/* This and the next give a new model, as other threads may be reading the old one. */
PyObject *model_committed(PyObject *self, PyObject *arguments)
{
    const kith_model *model = model_inside(self);
    Py_ssize_t n_threads;
    if (!PyArg_ParseTuple(arguments, "n", &n_threads))
        return NULL;
    if (!kith_changes_exist(&model->changes))
        return Py_NewRef(self);
    library_call call;
    const kith_update_options options = {.run = call_begin(&call, n_threads)};
    kith_model *changed = NULL;
    call_end(&call,
             kith_model_with_changes(model, &model->changes, &options, &changed, &call.error));
    return model_wrap(Py_TYPE(self), changed);
}

PyObject *model_without(PyObject *self, PyObject *arguments)
{
    const kith_model *model = model_inside(self);
    PyObject *given, *diagnostics;
    Py_ssize_t n_threads;
    size_t n_ids;
    if (!PyArg_ParseTuple(arguments, "OnO", &given, &n_threads, &diagnostics))
        return NULL;
    const char **ids = texts_from_python(given, &n_ids);
    if (!ids)
        return NULL;
    library_call call;
    kith_update_options options = {.diagnostics = &call.diagnostics,
                                   .run = call_begin(&call, n_threads)};
    kith_model *changed = NULL;
    kith_status status =
        kith_model_without_rows(model, ids, n_ids, &options, &changed, &call.error);
    call_end_diagnosed(&call, status, diagnostics);
    PyMem_Free((void *)ids);
    return model_wrap(Py_TYPE(self), changed);
}

typedef struct {
    library_call call;
    PyObject *write;
} file_output;

static bool write_bytes(void *context, const void *bytes, size_t n_bytes)
{
    file_output *out = context;
    PyEval_RestoreThread(out->call.thread);
    PyObject *result = PyObject_CallFunction(out->write, "y#", bytes, (Py_ssize_t)n_bytes);
    out->call.is_interrupted = !result;
    Py_XDECREF(result);
    out->call.thread = PyEval_SaveThread();
    return !out->call.is_interrupted;
}

PyObject *model_save(PyObject *self, PyObject *arguments)
{
    const kith_model *model = model_inside(self);
    file_output out;
    int with_index;
    if (!PyArg_ParseTuple(arguments, "Op", &out.write, &with_index))
        return NULL;
    call_begin(&out.call, 1);
    const kith_status status = (with_index ? kith_model_save : kith_model_save_portably)(
        model, write_bytes, &out, &out.call.error);
    return none_if(call_end(&out.call, status));
}
