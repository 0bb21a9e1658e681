/* kithnn._kith.Model: a kith_model. The package keeps changes from overlapping other calls. */
#include "binding.h"

#include "table/lookup.h"
#include "table/matrix/narrow.h"
#include "tasks/tasks.h"

#include <stdlib.h>

typedef struct {
    PyObject ob_base;
    kith_model *model;
    PyObject *table; /* that it was made from, which may have borrowed its matrix; or NULL */
} model_object;

static kith_model *model_of(PyObject *self)
{
    return ((model_object *)self)->model;
}

static void model_dealloc(PyObject *object)
{
    model_object *self = (model_object *)object;
    PyTypeObject *type = Py_TYPE(object);
    kith_model_free(self->model);
    Py_XDECREF(self->table);
    PyObject_Free(object);
    Py_DECREF(type);
}

kith_model *model_inside(PyObject *object)
{
    if (PyType_GetSlot(Py_TYPE(object), Py_tp_dealloc) == __extension__(void *) model_dealloc)
        return model_of(object);
    PyErr_SetString(PyExc_TypeError, "expected a Model");
    return NULL;
}

PyObject *model_wrap(PyTypeObject *type, kith_model *model)
{
    model_object *self = PyErr_Occurred() ? NULL : (model_object *)PyType_GenericAlloc(type, 0);
    if (self)
        self->model = model;
    else
        kith_model_free(model);
    return (PyObject *)self;
}

/* ---- Making ---- */

static PyObject *model_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    const kith_table *table;
    const char *task, *spellings;
    PyObject *drop, *categorical, *text, *diagnostics;
    kith_parameters parameters = {0};
    Py_ssize_t n_threads;
    int coordinates, keeps_sentinels, plain_folds;
    kith_schema_options options = {.parameters = &parameters};
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&(zzzzOOOspp)(zp)O&nO", table_required, &table,
                          table_or_none, &options.labels, table_or_none, &options.ids,
                          table_or_none, &options.keys, &options.label, &options.id, &options.group,
                          &options.time, &drop, &categorical, &text, &task, &coordinates,
                          &plain_folds, &spellings, &keeps_sentinels, parameters_from_python,
                          &parameters, &n_threads, &diagnostics))
        return NULL;
    options.task = task_named(task);
    options.for_search = options.task == KITH_TASK_AUTO;
    options.coordinates = coordinates;
    options.spellings = spellings_named(spellings);
    options.keeps_sentinels = keeps_sentinels;
    options.plain_folds = plain_folds;
    options.drop = texts_from_python(drop, NULL);
    options.categorical = texts_from_python(categorical, NULL);
    const char *const *texts = texts_from_python(text, NULL);
    options.text = texts && *texts ? texts : NULL;
    kith_model *model = NULL;
    if (texts) {
        library_call call;
        options.run = call_begin(&call, n_threads);
        options.diagnostics = &call.diagnostics;
        call_end_diagnosed(&call, kith_model_create(table, &options, &model, &call.error),
                           diagnostics);
    }
    PyMem_Free((void *)options.drop);
    PyMem_Free((void *)options.categorical);
    PyMem_Free((void *)texts);
    PyObject *self = model_wrap(type, model);
    if (self)
        ((model_object *)self)->table = Py_NewRef(PyTuple_GetItem(arguments, 0));
    return self;
}

static PyObject *model_load(PyObject *type, PyObject *arguments)
{
    const char *bytes;
    Py_ssize_t n_bytes, memory_bytes, n_threads;
    kith_load_options options = {0};
    if (!PyArg_ParseTuple(arguments, "y#snn", &bytes, &n_bytes, &options.source, &memory_bytes,
                          &n_threads))
        return NULL;
    options.memory_bytes = (size_t)memory_bytes;
    kith_model *model = NULL;
    library_call call;
    options.run = call_begin(&call, n_threads);
    call_end(&call, kith_model_load(bytes, (size_t)n_bytes, &options, &model, &call.error));
    return model_wrap((PyTypeObject *)type, model);
}

/* None if the file cannot be mapped. */
static PyObject *model_map(PyObject *type, PyObject *arguments)
{
    int descriptor;
    Py_ssize_t memory_bytes, n_threads;
    kith_load_options options = {0};
    if (!PyArg_ParseTuple(arguments, "isnn", &descriptor, &options.source, &memory_bytes,
                          &n_threads))
        return NULL;
    options.memory_bytes = (size_t)memory_bytes;
    kith_model *model = NULL;
    library_call call;
    options.run = call_begin(&call, n_threads);
    const bool ok = call_end(&call, kith_model_map(descriptor, &options, &model, &call.error));
    return model ? model_wrap((PyTypeObject *)type, model) : none_if(ok);
}

static PyObject *model_fit(PyObject *self, PyObject *arguments)
{
    int keeps_fit;
    Py_ssize_t memory_bytes, n_threads;
    kith_fit_options options = {0};
    if (!PyArg_ParseTuple(arguments, "O&pnn", parameters_from_python, &options.parameters,
                          &keeps_fit, &memory_bytes, &n_threads))
        return NULL;
    options.keeps_fit = keeps_fit;
    options.memory_bytes = (size_t)memory_bytes;
    library_call call;
    options.run = call_begin(&call, n_threads);
    return none_if(call_end(&call, kith_model_fit(model_of(self), &options, &call.error)));
}

/* ---- Describing ---- */

static PyObject *column_name_to_python(const void *column, const void *context)
{
    (void)context;
    return text_to_python(((const kith_column *)column)->name);
}

static PyObject *column_is_text_to_python(const void *column, const void *context)
{
    (void)context;
    return PyBool_FromLong(((const kith_column *)column)->is_text);
}

_Static_assert(sizeof(kith_role) == sizeof(int32_t), "the package reads roles in place");

/* The training table's columns. */
static PyObject *model_describe_table(PyObject *self, PyObject *nothing)
{
    (void)nothing;
    kith_model_info model = kith_model_describe(model_of(self));
    const kith_table_info *table = kith_table_describe(model.like);
    size_t n_named = table->has_header ? table->n_columns : 0;
    return Py_BuildValue("{sn sN sN sN sN}", "width", kith_source_width(table), "roles",
                         array_to_python(model.roles, table->n_columns, sizeof(kith_role)), "names",
                         LIST_TO_PYTHON(table->columns, n_named, column_name_to_python, NULL),
                         "is_text",
                         LIST_TO_PYTHON(table->columns, n_named, column_is_text_to_python, NULL),
                         "missing", texts_to_python(table->missing, table->n_missing));
}

static PyObject *model_describe(PyObject *self, PyObject *nothing)
{
    (void)nothing;
    const kith_model *model = model_of(self);
    kith_model_info info = kith_model_describe(model);
    kith_column_ref label = model->rows.columns.label, id = model->rows.columns.id;
    const kith_scores *scores = &info.choice.scores;
    return Py_BuildValue(
        "{sN sn sN sn ss sn sn sN sN sN sN sN sN sN sN sN sn s{sd sd sd sd sd sd sd}}",
        "is_of_vectors", PyBool_FromLong(kith_model_is_of_vectors(model)), "n_features",
        info.n_features, "plain_folds", PyBool_FromLong(info.plain_folds), "time_column",
        (Py_ssize_t)info.time_column, "task", kith_task_name(info.task), "n_rows", info.n_rows,
        "n_columns", info.n_columns, "has_ids", PyBool_FromLong(info.has_ids), "has_text_ids",
        PyBool_FromLong(is_text_column(id.table, id.column)), "has_text_labels",
        PyBool_FromLong(is_text_column(label.table, label.column)), "holds_points",
        PyBool_FromLong(info.shrinkage.holds_points), "has_centres",
        PyBool_FromLong(info.shrinkage.pruning == KITH_PRUNE_CENTRES), "class_names",
        texts_to_python(info.class_names, info.n_classes), "asked",
        parameters_to_python(&info.asked, NULL), "applied",
        parameters_to_python(&info.applied, NULL), "index", index_info_to_python(&info.index),
        "n_tuning_rows", info.choice.n_scored, "scores", "accuracy", scores->accuracy,
        "balanced_accuracy", scores->balanced_accuracy, "macro_f1", scores->macro_f1, "brier",
        scores->brier, "rmse", scores->rmse, "mae", scores->mae, "r2", scores->r2);
}

typedef struct {
    const kith_rows *rows;
    const kith_table *table;
    size_t column;
} cell_source;

static PyObject *cell_to_python(const void *row, const void *context)
{
    const cell_source *cells = context;
    size_t at = (size_t) * (const int64_t *)row;
    if (at >= cells->rows->matrix.n_rows)
        return PyErr_Format(PyExc_IndexError, "there is no row %zu", at);
    at = kith_rows_table_row(cells->rows, at);
    const kith_table_info *table = kith_table_describe(cells->table);
    bool is_missing = is_text_column(cells->table, cells->column)
                          ? table->columns[cells->column].codes[at] < 0
                          : isnan(kith_table_number(cells->table, at, cells->column));
    char buffer[KITH_CELL_BYTES];
    return text_to_python(is_missing ? NULL
                                     : kith_table_text(cells->table, at, cells->column, buffer));
}

/* One of kith_model_column's, with its cells in the listed rows if the model keeps them. */
static PyObject *model_column(PyObject *self, PyObject *arguments)
{
    const kith_model *model = model_of(self);
    Py_ssize_t column;
    PyObject *rows_array;
    if (!PyArg_ParseTuple(arguments, "nO", &column, &rows_array))
        return NULL;
    if ((size_t)column >= kith_model_describe(model).n_columns)
        return PyErr_Format(PyExc_IndexError, "there is no column %zd", column);
    char buffer[KITH_NAME_BYTES];
    kith_column_info info = kith_model_column(model, (size_t)column, buffer);
    buffers held = {0};
    size_t n_rows;
    const int64_t *rows = buffers_list(&held, rows_array, ITEM_INT64, &n_rows);
    cell_source cells = {&model->rows, info.table, info.column};
    PyObject *result = Py_BuildValue(
        "NsdNN", text_to_python(info.name), kith_role_name(info.role), info.weight,
        PyBool_FromLong(is_text_column(info.table, info.column)),
        info.table ? LIST_TO_PYTHON(rows, n_rows, cell_to_python, &cells) : text_to_python(NULL));
    buffers_release(&held);
    return result;
}

/* A training column's own name, whether it is text, and its cells in the listed rows. */
static PyObject *model_cells(PyObject *self, PyObject *arguments)
{
    const kith_model *model = model_of(self);
    const char *name;
    PyObject *rows_array;
    if (!PyArg_ParseTuple(arguments, "sO", &name, &rows_array))
        return NULL;
    size_t column = 0;
    kith_column_ref own = {0};
    library_call call;
    call_begin(&call, 1);
    kith_status status =
        kith_column_find(model->schema->head, KITH_SETTING_SHOW, name, &column, &call.error);
    if (!call_end(&call,
                  status ? status
                         : kith_model_cells(model, column, KITH_SETTING_SHOW, &own, &call.error)))
        return NULL;
    KITH_SCOPED(buffers_release) buffers held = {0};
    size_t n_rows;
    const int64_t *rows = buffers_list(&held, rows_array, ITEM_INT64, &n_rows);
    cell_source cells = {&model->rows, own.table, own.column};
    return Py_BuildValue(
        "NNN", text_to_python(kith_table_describe(model->schema->head)->columns[column].name),
        PyBool_FromLong(is_text_column(own.table, own.column)),
        LIST_TO_PYTHON(rows, n_rows, cell_to_python, &cells));
}

static PyObject *id_to_python(const void *row, const void *model)
{
    char buffer[2 * KITH_CELL_BYTES];
    return text_to_python(kith_model_row(model, (size_t) * (const int64_t *)row, buffer).id);
}

static PyObject *model_ids(PyObject *self, PyObject *rows_array)
{
    buffers held = {0};
    size_t n_rows;
    const int64_t *rows = buffers_model_rows(&held, rows_array, model_of(self), &n_rows);
    PyObject *ids = LIST_TO_PYTHON(rows, n_rows, id_to_python, model_of(self));
    buffers_release(&held);
    return ids;
}

/* Writes each row's number, and gives the rows' classes or values. */
static PyObject *model_rows(PyObject *self, PyObject *numbers_array)
{
    const kith_model *model = model_of(self);
    size_t n_rows = model->rows.matrix.n_rows;
    buffers held = {0};
    int64_t *numbers = buffers_write(&held, numbers_array, ITEM_INT64, n_rows);
    char buffer[2 * KITH_CELL_BYTES];
    for (size_t row = 0; numbers && row < n_rows; row++)
        numbers[row] = (int64_t)kith_model_row(model, row, buffer).number;
    buffers_release(&held);
    const kith_targets *targets = &model->rows.targets;
    return targets->classes ? array_to_python(targets->classes, n_rows, sizeof(int32_t))
                            : array_to_python(targets->values, n_rows, sizeof(double));
}

/* ---- Asking ---- */

static PyObject *model_match(PyObject *self, PyObject *arguments)
{
    const kith_table *table;
    PyObject *roles_array;
    if (!PyArg_ParseTuple(arguments, "O&O", table_required, &table, &roles_array))
        return NULL;
    buffers held = {0};
    kith_role *roles =
        buffers_write(&held, roles_array, ITEM_INT32, kith_table_describe(table)->n_columns);
    if (!held.failed) {
        library_call call;
        call_begin(&call, 1);
        call_end(&call, kith_model_match(model_of(self), table, roles, &call.error));
    }
    return buffers_finish(&held);
}

/* The greatest distance is NaN for none. */
static PyObject *model_search(PyObject *self, PyObject *arguments)
{
    const kith_table *queries;
    Py_ssize_t k, n_threads;
    double max_distance;
    PyObject *columns, *diagnostics;
    if (!PyArg_ParseTuple(arguments, "O&ndOnO", table_or_none, &queries, &k, &max_distance,
                          &columns, &n_threads, &diagnostics))
        return NULL;
    KITH_SCOPED(filter_free) kith_filter filter = filter_from_python(columns);
    if (!filter.same)
        return NULL;
    kith_neighbours lists = {0};
    library_call call;
    kith_query_options options = {.k = (size_t)k,
                                  .has_max_distance = !isnan(max_distance),
                                  .max_distance = max_distance,
                                  .filter = filter,
                                  .diagnostics = &call.diagnostics,
                                  .run = call_begin(&call, n_threads)};
    kith_status status = kith_model_search(model_of(self), queries, &options, &lists, &call.error);
    if (call_end_diagnosed(&call, status, diagnostics))
        return lists_to_python(&lists);
    kith_neighbours_free(&lists);
    return NULL;
}

static PyObject *model_calibrate(PyObject *self, PyObject *arguments)
{
    double level;
    Py_ssize_t n_threads;
    if (!PyArg_ParseTuple(arguments, "dn", &level, &n_threads))
        return NULL;
    kith_calibration *calibration = NULL;
    library_call call;
    kith_run run = call_begin(&call, n_threads);
    call_end(&call, kith_model_calibrate(model_of(self), level, &run, &calibration, &call.error));
    return calibration_to_python(calibration);
}

static PyObject *model_predict(PyObject *self, PyObject *arguments)
{
    const kith_table *queries;
    int with_probabilities;
    PyObject *calibration_bytes, *columns, *diagnostics;
    Py_ssize_t n_threads;
    if (!PyArg_ParseTuple(arguments, "O&pOOnO", table_required, &queries, &with_probabilities,
                          &calibration_bytes, &columns, &n_threads, &diagnostics))
        return NULL;
    KITH_SCOPED(filter_free) kith_filter filter = filter_from_python(columns);
    if (!filter.same)
        return NULL;
    KITH_SCOPED(buffers_release) buffers held = {0};
    kith_calibration calibration;
    kith_predict_options options = {
        .with_probabilities = with_probabilities,
        .filter = filter,
        .calibration = buffers_calibration(&held, calibration_bytes, &calibration)};
    if (held.failed)
        return NULL;

    const kith_model *model = model_of(self);
    kith_predictions *predictions = NULL;
    library_call call;
    options.run = call_begin(&call, n_threads);
    options.diagnostics = &call.diagnostics;
    kith_status status = kith_model_predict(model, queries, &options, &predictions, &call.error);
    PyObject *result = call_end_diagnosed(&call, status, diagnostics)
                           ? predictions_to_python(predictions, model->rows.targets.n_classes)
                           : NULL;
    kith_result_free(predictions);
    return result;
}

static PyMethodDef model_methods[] = {
    {"load", model_load, METH_VARARGS | METH_CLASS, NULL},
    {"fit", model_fit, METH_VARARGS, NULL},
    {"map", model_map, METH_VARARGS | METH_CLASS, NULL},
    {"next_number", model_next_number, METH_NOARGS, NULL},
    {"read_addition", model_read_addition, METH_VARARGS, NULL},
    {"take_addition", model_take_addition, METH_VARARGS, NULL},
    {"committed", model_committed, METH_VARARGS, NULL},
    {"without", model_without, METH_VARARGS, NULL},
    {"save", model_save, METH_VARARGS, NULL},
    {"cells", model_cells, METH_VARARGS, NULL},
    {"describe", model_describe, METH_NOARGS, NULL},
    {"describe_table", model_describe_table, METH_NOARGS, NULL},
    {"column", model_column, METH_VARARGS, NULL},
    {"ids", model_ids, METH_O, NULL},
    {"rows", model_rows, METH_O, NULL},
    {"match", model_match, METH_VARARGS, NULL},
    {"search", model_search, METH_VARARGS, NULL},
    {"calibrate", model_calibrate, METH_VARARGS, NULL},
    {"predict", model_predict, METH_VARARGS, NULL},
    {"explain", model_explain, METH_VARARGS, NULL},
    {"importances", model_importances, METH_VARARGS, NULL},
    {"audit", model_audit, METH_VARARGS, NULL},
    {"impute", model_impute, METH_VARARGS, NULL},
    {"evaluate", model_evaluate, METH_VARARGS, NULL},
    {"shrink", model_shrink, METH_VARARGS, NULL},
    {"for_vectors", vectors_create, METH_VARARGS | METH_CLASS, NULL},
    {"describe_vectors", vectors_describe, METH_NOARGS, NULL},
    {"name_vectors", vectors_name, METH_NOARGS, NULL},
    {"add_vectors", vectors_add, METH_VARARGS, NULL},
    {"remove_vectors", vectors_remove, METH_VARARGS, NULL},
    {"find", vectors_find, METH_VARARGS, NULL},
    {"integer_ids", vectors_integer_ids, METH_VARARGS, NULL},
    {"copy_vectors", vectors_copy, METH_O, NULL},
    {"search_vectors", vectors_search, METH_VARARGS, NULL},
    {0},
};

static PyType_Slot model_slots[] = {
    {Py_tp_new, __extension__(void *) model_new},
    {Py_tp_dealloc, __extension__(void *) model_dealloc},
    {Py_tp_methods, model_methods},
    {0},
};

PyType_Spec model_spec = {
    .name = "kithnn._kith.Model",
    .basicsize = sizeof(model_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE,
    .slots = model_slots,
};
