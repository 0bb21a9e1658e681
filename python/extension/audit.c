/* Rows that disagree with their neighbours, or lie far from them. */
#include "binding.h"

#include "tasks/audit/audit.h"

/* The package reads the checks in place, as a NumPy record with these fields, aligned as in C. */
_Static_assert(offsetof(kith_label_check, is_suspect) == 8 &&
                   offsetof(kith_label_check, suggested_class) == 12 &&
                   offsetof(kith_label_check, suggested_share) == 16 &&
                   offsetof(kith_label_check, suggested_value) == 24,
               "_inspection.py lists the fields");

PyObject *audit_labels(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *lists_fields, *targets_array, *weights_array, *checks_array;
    Py_ssize_t first, n_classes;
    if (!PyArg_ParseTuple(arguments, "On(OnO)O", &lists_fields, &first, &targets_array, &n_classes,
                          &weights_array, &checks_array))
        return NULL;
    buffers held = {0};
    size_t n_entries, n_rows;
    kith_neighbours lists = buffers_neighbours(&held, lists_fields, &n_entries);
    kith_targets targets = buffers_targets(&held, targets_array, n_classes, &n_rows);
    if ((size_t)first > n_rows || lists.n_queries > n_rows - (size_t)first)
        buffers_expect(&held, (size_t)first + lists.n_queries, n_rows);
    const double *row_weights = buffers_read(&held, weights_array, ITEM_FLOAT64, n_rows);
    size_t n_words = n_rows * (sizeof(kith_label_check) / sizeof(double));
    kith_label_check *checks = buffers_write(&held, checks_array, ITEM_FLOAT64, n_words);
    if (!held.failed) {
        library_call call;
        call_begin(&call, 1);
        call_end(&call, kith_audit_labels(&lists, (size_t)first, &targets, n_rows, row_weights,
                                          checks, &call.error));
    }
    return buffers_finish(&held);
}

PyObject *audit_outliers(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *lists_fields, *scores_array;
    if (!PyArg_ParseTuple(arguments, "OO", &lists_fields, &scores_array))
        return NULL;
    buffers held = {0};
    size_t n_entries;
    kith_neighbours lists = buffers_neighbours(&held, lists_fields, &n_entries);
    double *scores = buffers_write(&held, scores_array, ITEM_FLOAT64, lists.n_queries);
    if (!held.failed)
        kith_audit_outliers(&lists, scores);
    return buffers_finish(&held);
}
