/* Fewer rows: editing, condensing and class centres. */
#include "binding.h"

#include "tasks/shrink/prune.h"

/* Edits by the vote of k neighbours, or condenses if k is 0. */
PyObject *shrink_prune(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *rows_array, *classes_array, *space, *is_kept_array;
    Py_ssize_t n_classes, k, n_threads;
    const char *ties;
    if (!PyArg_ParseTuple(arguments, "OOnOnsnO", &rows_array, &classes_array, &n_classes, &space,
                          &k, &ties, &n_threads, &is_kept_array))
        return NULL;
    buffers held = {0};
    kith_matrix rows = buffers_matrix(&held, rows_array);
    const int32_t *classes = buffers_require(&held, classes_array, ITEM_INT32, rows.n_rows);
    kith_prune_options options = {.space = buffers_space(&held, space, rows.n_columns),
                                  .k = (size_t)k,
                                  .ties = ties_named(ties)};
    bool *is_kept = buffers_write(&held, is_kept_array, ITEM_BOOL, rows.n_rows);
    if (!held.failed) {
        library_call call;
        options.run = call_begin(&call, n_threads);
        call_end(&call, (k ? kith_edit_rows : kith_condense_rows)(&rows, classes, (size_t)n_classes,
                                                                  &options, is_kept, &call.error));
    }
    return buffers_finish(&held);
}

PyObject *shrink_centres(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *rows_array, *classes_array;
    Py_ssize_t n_classes, n_centres, n_threads;
    unsigned long long seed;
    double share;
    if (!PyArg_ParseTuple(arguments, "OOnndKn", &rows_array, &classes_array, &n_classes, &n_centres,
                          &share, &seed, &n_threads))
        return NULL;
    buffers held = {0};
    kith_matrix rows = buffers_matrix(&held, rows_array);
    const int32_t *classes = buffers_require(&held, classes_array, ITEM_INT32, rows.n_rows);
    kith_centres centres = {0};
    bool ok = !held.failed;
    if (ok) {
        library_call call;
        kith_centres_options options = {.n_centres = (size_t)n_centres,
                                        .share = share,
                                        .seed = seed,
                                        .run = call_begin(&call, n_threads)};
        ok = call_end(&call, kith_find_centres(&rows, classes, (size_t)n_classes, &options,
                                               &centres, &call.error));
    }
    buffers_release(&held);
    PyObject *result = NULL;
    if (ok) {
        size_t n_values = centres.n_centres * rows.n_columns;
        PyObject *values = array_to_python(centres.values, n_values, sizeof *centres.values);
        PyObject *owners = array_to_python(centres.owners, rows.n_rows, sizeof *centres.owners);
        result = Py_BuildValue("NN", values, owners);
    }
    kith_centres_free(&centres);
    return result;
}
