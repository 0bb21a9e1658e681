/* Rows that disagree with their neighbours, or lie far from them. */
#include "binding.h"

#include "tasks/audit/audit.h"
#include "tasks/audit/outlier_factor.h"

/* The package reads the checks in place, as a NumPy record with these fields, aligned as in C. */
_Static_assert(offsetof(kith_label_check, is_suspect) == 8 &&
                   offsetof(kith_label_check, suggested_class) == 12 &&
                   offsetof(kith_label_check, suggested_share) == 16 &&
                   offsetof(kith_label_check, suggested_value) == 24,
               "_drop_in/inspection.py lists the fields");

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

/* Lists, and a value for each of the rows that they may name. */
static const double *read_by_row(buffers *held, PyObject *lists_fields, PyObject *values_array,
                                 kith_neighbours *lists)
{
    size_t n_entries, n_rows;
    *lists = buffers_neighbours(held, lists_fields, &n_entries);
    const double *values = buffers_list(held, values_array, ITEM_FLOAT64, &n_rows);
    for (size_t i = 0; !held->failed && i < n_entries; i++)
        if ((uint64_t)lists->rows[i] >= n_rows)
            buffers_expect(held, n_rows, (size_t)lists->rows[i] + 1);
    return values;
}

PyObject *audit_reachabilities(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *lists_fields, *k_distances_array, *means_array;
    double floor;
    if (!PyArg_ParseTuple(arguments, "OOdO", &lists_fields, &k_distances_array, &floor,
                          &means_array))
        return NULL;
    buffers held = {0};
    kith_neighbours lists;
    const double *k_distances = read_by_row(&held, lists_fields, k_distances_array, &lists);
    double *means = buffers_write(&held, means_array, ITEM_FLOAT64, lists.n_queries);
    if (!held.failed)
        kith_mean_reachabilities(&lists, k_distances, floor, means);
    return buffers_finish(&held);
}

PyObject *audit_outlier_factors(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *lists_fields, *row_means_array, *query_means_array, *factors_array;
    if (!PyArg_ParseTuple(arguments, "OOOO", &lists_fields, &row_means_array, &query_means_array,
                          &factors_array))
        return NULL;
    buffers held = {0};
    kith_neighbours lists;
    const double *row_means = read_by_row(&held, lists_fields, row_means_array, &lists);
    const double *query_means =
        buffers_require(&held, query_means_array, ITEM_FLOAT64, lists.n_queries);
    double *factors = buffers_write(&held, factors_array, ITEM_FLOAT64, lists.n_queries);
    if (!held.failed)
        kith_outlier_factors(&lists, row_means, query_means, factors);
    return buffers_finish(&held);
}
