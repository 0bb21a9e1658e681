/* Each neighbour's share of a vote, and which columns make up a distance. */
#include "binding.h"

#include "model/vote.h"
#include "tasks/explain/explain.h"

PyObject *explain_votes(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *fields, *targets_array, *row_weights, *shares_array, *is_tied_array;
    Py_ssize_t n_classes;
    if (!PyArg_ParseTuple(arguments, "O(OnO)OO", &fields, &targets_array, &n_classes, &row_weights,
                          &shares_array, &is_tied_array))
        return NULL;
    buffers held = {0};
    size_t n_rows;
    kith_targets targets = buffers_targets(&held, targets_array, n_classes, &n_rows);
    kith_neighbours lists;
    kith_vote_options options = buffers_vote(&held, fields, row_weights, n_rows, &lists);
    size_t n_entries = held.failed ? 0 : kith_neighbours_start(&lists, lists.n_queries);
    double *shares = buffers_write(&held, shares_array, ITEM_FLOAT64, n_entries);
    bool *is_tied = buffers_write(&held, is_tied_array, ITEM_BOOL, lists.n_queries);
    if (!held.failed) {
        library_call call;
        call_begin(&call, 1);
        call_end(&call, kith_vote_shares(&lists, &targets, n_rows, &options, shares, is_tied,
                                         &call.error));
    }
    return buffers_finish(&held);
}

/* Compares the first of the rows with each of the others. */
PyObject *explain_columns(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *space_fields, *rows_array, *shares_array;
    if (!PyArg_ParseTuple(arguments, "OOO", &space_fields, &rows_array, &shares_array))
        return NULL;
    buffers held = {0};
    kith_matrix rows = buffers_matrix(&held, rows_array);
    kith_space space = buffers_space(&held, space_fields, rows.n_columns);
    size_t n_others = rows.n_rows ? rows.n_rows - 1 : 0;
    double *shares = buffers_write(&held, shares_array, ITEM_FLOAT64, n_others * rows.n_columns);
    if (!held.failed) {
        library_call call;
        call_begin(&call, 1);
        kith_status status = KITH_OK;
        for (size_t i = 0; i < n_others && status == KITH_OK; i++)
            status = kith_column_shares(&space, &rows, 0, &rows, i + 1, shares + i * rows.n_columns,
                                        &call.error);
        call_end(&call, status);
    }
    return buffers_finish(&held);
}
