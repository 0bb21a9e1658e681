/* Each neighbour's share of a vote, which columns make up a distance, and their importances. */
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

static PyObject *effect_to_python(const void *item, const void *context)
{
    (void)context;
    const kith_effect *point = item;
    return Py_BuildValue("Nddd", text_to_python(point->text), point->value, point->place,
                         point->effect);
}

static PyObject *importance_to_python(const void *item, const void *model)
{
    const kith_column_importance *column = item;
    char buffer[KITH_NAME_BYTES];
    kith_column_info info = kith_model_column(model, column->column, buffer);
    return Py_BuildValue(
        "{sn sN sN sN sd si sd sN}", "column", column->column, "name", text_to_python(info.name),
        "is_text", PyBool_FromLong(is_text_column(info.table, info.column)), "is_date",
        PyBool_FromLong(column->is_date), "importance", column->importance, "class",
        column->class_number, "missing_effect", column->missing_effect, "effects",
        LIST_TO_PYTHON(column->effects, column->n_effects, effect_to_python, NULL));
}

PyObject *model_importances(PyObject *self, PyObject *arguments)
{
    const kith_model *model = model_inside(self);
    Py_ssize_t max_curves;
    if (!PyArg_ParseTuple(arguments, "n", &max_curves))
        return NULL;
    KITH_SCOPED_RESULT kith_importances *found = NULL;
    library_call call;
    const kith_run run = call_begin(&call, 1);
    if (!call_end(&call,
                  kith_model_importances(model, (size_t)max_curves, &run, &found, &call.error)))
        return NULL;
    return LIST_TO_PYTHON(found->columns, found->n_columns, importance_to_python, model);
}
