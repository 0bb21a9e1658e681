/* Rows that disagree with their neighbours, or lie far from them. */
#include "binding.h"

#include <kith/insight.h>

/* The package reads the checks in place, as a NumPy record with these fields, aligned as in C. */
_Static_assert(offsetof(kith_label_check, is_suspect) == 8 &&
                   offsetof(kith_label_check, suggested_class) == 12 &&
                   offsetof(kith_label_check, suggested_share) == 16 &&
                   offsetof(kith_label_check, suggested_value) == 24,
               "_insight.py lists the fields");

PyObject *audit_labels(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *lists_fields, *targets_array, *weights_array, *checks_array;
    Py_ssize_t n_classes;
    if (!PyArg_ParseTuple(arguments, "O(OnO)O", &lists_fields, &targets_array, &n_classes,
                          &weights_array, &checks_array))
        return NULL;
    loans lent = {0};
    size_t n_entries, n_rows;
    kith_neighbours lists = loans_neighbours(&lent, lists_fields, &n_entries);
    kith_targets targets = loans_targets(&lent, targets_array, n_classes, &n_rows);
    loans_expect(&lent, n_rows, lists.n_queries);
    const double *row_weights = loans_read(&lent, weights_array, ITEM_FLOAT64, n_rows);
    size_t n_words = n_rows * (sizeof(kith_label_check) / sizeof(double));
    kith_label_check *checks = loans_write(&lent, checks_array, ITEM_FLOAT64, n_words);
    if (!lent.failed) {
        library_call call;
        call_begin(&call, 1);
        call_end(&call, kith_audit_labels(&lists, &targets, row_weights, checks, &call.error));
    }
    return loans_finish(&lent);
}

PyObject *audit_outliers(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *lists_fields, *scores_array;
    if (!PyArg_ParseTuple(arguments, "OO", &lists_fields, &scores_array))
        return NULL;
    loans lent = {0};
    size_t n_entries;
    kith_neighbours lists = loans_neighbours(&lent, lists_fields, &n_entries);
    double *scores = loans_write(&lent, scores_array, ITEM_FLOAT64, lists.n_queries);
    if (!lent.failed)
        kith_audit_outliers(&lists, scores);
    return loans_finish(&lent);
}
