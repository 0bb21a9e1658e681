/* From neighbours to predictions. */
#include "binding.h"

PyObject *vote_classify(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *fields, *row_weights, *classes_array, *predicted_array, *shares_array;
    Py_ssize_t n_classes;
    const char *ties;
    if (!PyArg_ParseTuple(arguments, "OOOnsOO", &fields, &row_weights, &classes_array, &n_classes,
                          &ties, &predicted_array, &shares_array))
        return NULL;
    buffers held = {0};
    size_t n_rows;
    const int32_t *classes = buffers_list(&held, classes_array, ITEM_INT32, &n_rows);
    kith_neighbours lists;
    kith_vote_options options = buffers_vote(&held, fields, row_weights, n_rows, &lists);
    options.ties = ties_named(ties);
    size_t n_queries = lists.n_queries;
    int32_t *predicted = buffers_write(&held, predicted_array, ITEM_INT32, n_queries);
    double *shares = NULL;
    if (shares_array != Py_None)
        shares = buffers_write(&held, shares_array, ITEM_FLOAT64, n_queries * (size_t)n_classes);
    if (!held.failed) {
        library_call call;
        call_begin(&call, 1);
        call_end(&call, kith_vote_classify(&lists, classes, n_rows, (size_t)n_classes, &options,
                                           predicted, shares, &call.error));
    }
    return buffers_finish(&held);
}

PyObject *vote_regress(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *fields, *row_weights, *targets_array, *predicted_array;
    Py_ssize_t n_rows, n_outputs;
    if (!PyArg_ParseTuple(arguments, "OOO(nn)O", &fields, &row_weights, &targets_array, &n_rows,
                          &n_outputs, &predicted_array))
        return NULL;
    buffers held = {0};
    const double *targets =
        buffers_require(&held, targets_array, ITEM_FLOAT64, (size_t)n_rows * (size_t)n_outputs);
    kith_neighbours lists;
    kith_vote_options options = buffers_vote(&held, fields, row_weights, (size_t)n_rows, &lists);
    double *predicted =
        buffers_write(&held, predicted_array, ITEM_FLOAT64, lists.n_queries * (size_t)n_outputs);
    if (!held.failed) {
        library_call call;
        call_begin(&call, 1);
        call_end(&call, kith_vote_regress(&lists, targets, (size_t)n_rows, (size_t)n_outputs,
                                          &options, predicted, &call.error));
    }
    return buffers_finish(&held);
}
