/* Scoring many k and weightings from one set of lists. */
#include "binding.h"

#include <kith/tune.h>

PyObject *tune_scores(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *rows, *distances, *targets_array, *truth_array, *ks, *scores_array;
    Py_ssize_t n_classes, n_threads;
    const char *weighting_text, *ties;
    if (!PyArg_ParseTuple(arguments, "OOOOnOssnO", &rows, &distances, &targets_array, &truth_array,
                          &n_classes, &ks, &weighting_text, &ties, &n_threads, &scores_array))
        return NULL;
    loans lent = {0};
    size_t n_rows = 0, n_entries = 0;
    kith_neighbours lists = {0};
    kith_targets targets = loans_targets(&lent, targets_array, n_classes, &n_rows);
    kith_targets truth = loans_targets(&lent, truth_array, n_classes, &lists.n_queries);
    lists.rows = (int64_t *)loans_list(&lent, rows, ITEM_INT64, &n_entries);
    lists.distances = (double *)loans_require(&lent, distances, ITEM_FLOAT64, n_entries);
    lists.k = lists.n_queries ? n_entries / lists.n_queries : 0;

    kith_weighting weighting = weighting_named(weighting_text);
    kith_tune_options options = {.grid = {.weightings = &weighting, .n_weightings = 1},
                                 .ties = ties_named(ties)};
    _Static_assert(sizeof(size_t) == sizeof(int64_t), "the ks are read in place");
    options.grid.ks = loans_list(&lent, ks, ITEM_INT64, &options.grid.n_ks);
    size_t n_values = options.grid.n_ks * (sizeof(kith_scores) / sizeof(double));
    kith_scores *scores = loans_write(&lent, scores_array, ITEM_FLOAT64, n_values);
    if (!lent.failed) {
        library_call call;
        options.run = call_begin(&call, n_threads);
        call_end(&call, kith_tune_neighbours(&lists, &targets, n_rows, &truth, &options, scores,
                                             &call.error));
    }
    return loans_finish(&lent);
}
