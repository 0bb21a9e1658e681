/* Scoring many k and weightings from one set of lists. */
#include "binding.h"

#include "tasks/tasks.h"
#include "tasks/validate/grid.h"

static PyObject *size_to_python(const void *size, const void *context)
{
    (void)context;
    return PyLong_FromSize_t(*(const size_t *)size);
}

PyObject *tune_default_ks(void)
{
    return LIST_TO_PYTHON(kith_default_ks, KITH_N_DEFAULT_KS, size_to_python, NULL);
}

PyObject *tune_scores(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *rows, *distances, *targets_array, *truth_array, *ks, *scores_array;
    Py_ssize_t n_classes, n_threads;
    const char *weighting_text, *ties;
    if (!PyArg_ParseTuple(arguments, "OOOOnOssnO", &rows, &distances, &targets_array, &truth_array,
                          &n_classes, &ks, &weighting_text, &ties, &n_threads, &scores_array))
        return NULL;
    buffers held = {0};
    size_t n_rows = 0, n_entries = 0;
    kith_neighbours lists = {0};
    kith_targets targets = buffers_targets(&held, targets_array, n_classes, &n_rows);
    kith_targets truth = buffers_targets(&held, truth_array, n_classes, &lists.n_queries);
    lists.rows = (int64_t *)buffers_list(&held, rows, ITEM_INT64, &n_entries);
    lists.distances = (double *)buffers_require(&held, distances, ITEM_FLOAT64, n_entries);
    lists.k = lists.n_queries ? n_entries / lists.n_queries : 0;

    kith_weighting weighting = weighting_named(weighting_text);
    kith_tune_options options = {.grid = {.weightings = &weighting, .n_weightings = 1},
                                 .parameters = {.ties = ties_named(ties)}};
    _Static_assert(sizeof(size_t) == sizeof(int64_t), "the ks are read in place");
    options.grid.ks = buffers_list(&held, ks, ITEM_INT64, &options.grid.n_ks);
    size_t n_values = options.grid.n_ks * (sizeof(kith_scores) / sizeof(double));
    kith_scores *scores = buffers_write(&held, scores_array, ITEM_FLOAT64, n_values);
    if (!held.failed) {
        library_call call;
        options.run = call_begin(&call, n_threads);
        call_end(&call, kith_tune_neighbours(&lists, &targets, n_rows, &truth, &options, scores,
                                             &call.error));
    }
    return buffers_finish(&held);
}
