/* From the neighbours in several indexes to the nearest of all. */
#include "binding.h"

PyObject *lists_merge(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *given, *rows_array, *distances_array;
    Py_ssize_t k;
    if (!PyArg_ParseTuple(arguments, "O!nOO", &PyTuple_Type, &given, &k, &rows_array,
                          &distances_array))
        return NULL;
    size_t n_parts = (size_t)PyTuple_Size(given);
    kith_neighbours *parts = PyMem_Calloc(n_parts, sizeof *parts);
    buffers *inputs = PyMem_Calloc(n_parts, sizeof *inputs);
    buffers held = {.failed = !parts || !inputs};
    if (held.failed)
        PyErr_NoMemory();
    size_t n_read = 0, n_results = 0;
    for (; !held.failed && n_read < n_parts; n_read++) {
        size_t n_entries;
        PyObject *lists = PyTuple_GetItem(given, (Py_ssize_t)n_read);
        parts[n_read] = buffers_neighbours(&inputs[n_read], lists, &n_entries);
        held.failed = inputs[n_read].failed;
        n_results = parts[0].n_queries * (size_t)k;
    }
    int64_t *rows = buffers_write(&held, rows_array, ITEM_INT64, n_results);
    double *distances = buffers_write(&held, distances_array, ITEM_FLOAT64, n_results);
    if (!held.failed) {
        library_call call;
        call_begin(&call, 1);
        call_end(&call,
                 kith_neighbours_merge(parts, n_parts, (size_t)k, rows, distances, &call.error));
    }
    while (n_read > 0)
        buffers_release(&inputs[--n_read]);
    PyMem_Free(parts);
    PyMem_Free(inputs);
    return buffers_finish(&held);
}
