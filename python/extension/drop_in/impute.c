/* Filling gaps from neighbours. */
#include "binding.h"

#include "tasks/impute/neighbours.h"

PyObject *impute_values(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *index, *donors_array, *queries_array, *values_array;
    Py_ssize_t k, n_threads;
    const char *weighting;
    if (!PyArg_ParseTuple(arguments, "OOnsOnO", &index, &donors_array, &k, &weighting,
                          &queries_array, &n_threads, &values_array))
        return NULL;
    kith_donors donors = {index_inside(index), .k = (size_t)k,
                          .weighting = weighting_named(weighting)};
    if (!donors.index)
        return NULL;
    buffers held = {0};
    donors.values = buffers_dense(&held, donors_array);
    buffers_expect(&held, donors.values.n_rows, kith_index_describe(donors.index).n_rows);
    buffers_expect(&held, k > 0, true);
    const kith_matrix queries = buffers_dense(&held, queries_array);
    double *values =
        buffers_write(&held, values_array, ITEM_FLOAT64, queries.n_rows * donors.values.n_columns);
    if (!held.failed) {
        library_call call;
        const kith_run run = call_begin(&call, n_threads);
        kith_job job;
        kith_job_start(&job, &run, queries.n_rows);
        call_end(&call,
                 kith_impute_from_neighbours(&donors, &queries, NULL, &job, values, &call.error));
    }
    return buffers_finish(&held);
}

static PyObject *filled_to_python(const void *item, const void *context)
{
    (void)context;
    const kith_filled_column *filled = item;
    return Py_BuildValue("nNN", filled->column,
                         array_to_python(filled->rows, filled->n_cells, sizeof(size_t)),
                         array_to_python(filled->donors, filled->n_cells, sizeof(size_t)));
}

PyObject *model_impute(PyObject *self, PyObject *arguments)
{
    const kith_model *model = model_inside(self);
    Py_ssize_t k, n_threads;
    unsigned long long seed;
    PyObject *diagnostics;
    if (!PyArg_ParseTuple(arguments, "nKnO", &k, &seed, &n_threads, &diagnostics))
        return NULL;
    library_call call;
    const kith_impute_options options = {(size_t)k, seed, &call.diagnostics,
                                         .run = call_begin(&call, n_threads)};
    KITH_SCOPED_RESULT kith_imputation *filled = NULL;
    kith_status status = kith_model_impute(model, &options, &filled, &call.error);
    if (!call_end_diagnosed(&call, status, diagnostics))
        return NULL;
    return LIST_TO_PYTHON(filled->columns, filled->n_columns, filled_to_python, NULL);
}
