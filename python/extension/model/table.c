/* Tables from Python's columns and matrices. Python only hands one on, so it is a capsule. */
#include "binding.h"

#include "model/model.h"

#include <string.h>

static const char capsule_name[] = "kithnn._kith.Table";

typedef struct {
    kith_table *table;
    buffers borrowed; /* its matrix, if it has no copy */
} held_table;

static void held_table_free(held_table *self)
{
    kith_table_free(self->table);
    buffers_release(&self->borrowed);
    PyMem_Free(self);
}

static void capsule_free(PyObject *capsule)
{
    held_table_free(PyCapsule_GetPointer(capsule, capsule_name));
}

/* Frees the table instead if an exception is set. */
static PyObject *wrap(held_table *self)
{
    PyObject *capsule = PyErr_Occurred() ? NULL : PyCapsule_New(self, capsule_name, capsule_free);
    if (!capsule)
        held_table_free(self);
    return capsule;
}

int table_required(PyObject *object, void *table)
{
    const held_table *self = PyCapsule_GetPointer(object, capsule_name);
    *(const kith_table **)table = self ? self->table : NULL;
    return self != NULL;
}

int table_or_none(PyObject *object, void *table)
{
    *(const kith_table **)table = NULL;
    return object == Py_None || table_required(object, table);
}

bool is_text_column(const kith_table *table, size_t column)
{
    const kith_table_info *info = table ? kith_table_describe(table) : NULL;
    return info && column < info->n_columns && info->columns[column].is_text;
}

PyObject *table_find_gaps(PyObject *module, PyObject *arguments)
{
    (void)module;
    kith_column_ref label = {0};
    PyObject *owner;
    if (!PyArg_ParseTuple(arguments, "OO&", &owner, table_required, &label.table))
        return NULL;
    const kith_model *model = model_inside(owner);
    size_t n_rows = kith_table_describe(label.table)->n_rows;
    PyObject *gaps = model ? PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)n_rows) : NULL;
    for (size_t row = 0; gaps && row < n_rows; row++)
        PyByteArray_AsString(gaps)[row] = (char)!kith_schema_is_labelled(model->schema, label, row);
    return gaps;
}

PyObject *table_from_matrix(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *source;
    PyObject *rows;
    int borrow;
    if (!PyArg_ParseTuple(arguments, "sOp", &source, &rows, &borrow))
        return NULL;
    held_table *self = PyMem_Calloc(1, sizeof *self);
    if (!self)
        return PyErr_NoMemory();
    kith_matrix matrix = buffers_matrix(&self->borrowed, rows);
    if (!self->borrowed.failed) {
        library_call call;
        call_begin(&call, 1);
        call_end(&call, kith_table_from_matrix(source, &matrix, borrow, &self->table, &call.error));
    }
    if (!borrow)
        buffers_release(&self->borrowed);
    return wrap(self);
}

static const struct {
    const char *name;
    item_type type;
} data_kinds[] = {
    [KITH_DATA_FLOAT64] = {"float64", ITEM_FLOAT64},
    [KITH_DATA_FLOAT32] = {"float32", ITEM_FLOAT32},
    [KITH_DATA_INT64] = {"int64", ITEM_INT64},
    [KITH_DATA_UINT64] = {"uint64", ITEM_UINT64},
    [KITH_DATA_TIME] = {"time", ITEM_FLOAT64},
    [KITH_DATA_TEXT] = {"text", ITEM_INT32},
    [KITH_DATA_CATEGORY] = {"category", ITEM_INT32},
};

/* Reads a name and the package's Column. The levels are the caller's to free. */
static bool borrow_column(buffers *held, PyObject *fields, size_t n_rows, kith_column_data *column)
{
    const char *kind;
    PyObject *values, *is_missing, *levels;
    if (!buffers_unpack(held, fields, "z(sOOO)", &column->name, &kind, &values, &is_missing,
                        &levels))
        return false;
    while (column->kind < KITH_DATA_CATEGORY && strcmp(kind, data_kinds[column->kind].name) != 0)
        column->kind++;
    column->values = buffers_require(held, values, data_kinds[column->kind].type, n_rows);
    column->is_missing = buffers_read(held, is_missing, ITEM_BOOL, n_rows);
    column->levels = texts_from_python(levels, &column->n_levels);
    return column->levels != NULL;
}

static void create(const char *source, PyObject *given, size_t n_rows, Py_ssize_t n_threads,
                   kith_table_options *options, kith_table **table)
{
    size_t n_columns = (size_t)PyTuple_Size(given), n_read = 0;
    kith_column_data *columns = PyMem_Calloc(n_columns, sizeof *columns);
    buffers *held = PyMem_Calloc(n_columns, sizeof *held);
    bool ok = columns && held;
    if (!ok)
        PyErr_NoMemory();
    for (; ok && n_read < n_columns; n_read++)
        ok = borrow_column(&held[n_read], PyTuple_GetItem(given, (Py_ssize_t)n_read), n_rows,
                           &columns[n_read]);
    if (ok) {
        library_call call;
        options->run = call_begin(&call, n_threads);
        call_end(&call, kith_table_create(source, columns, n_columns, n_rows, options, table,
                                          &call.error));
    }
    for (size_t c = 0; c < n_read; c++) {
        buffers_release(&held[c]);
        PyMem_Free((void *)columns[c].levels);
    }
    PyMem_Free(held);
    PyMem_Free(columns);
}

PyObject *table_create(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *source, *decimal;
    PyObject *columns, *missing, *like, *unused;
    Py_ssize_t n_rows, n_threads;
    kith_table_options options = {0};
    if (!PyArg_ParseTuple(arguments, "sO!n(zzOn)OO", &source, &PyTuple_Type, &columns, &n_rows,
                          &decimal, &options.date_format, &missing, &n_threads, &like, &unused))
        return NULL;
    const kith_model *model = like == Py_None ? NULL : model_inside(like);
    if (PyErr_Occurred())
        return NULL;
    held_table *self = PyMem_Calloc(1, sizeof *self);
    if (!self)
        return PyErr_NoMemory();

    options.decimal = *(decimal ? decimal : "");
    options.like = model ? kith_model_describe(model).like : NULL;
    options.missing = texts_from_python(missing, &options.n_missing);
    options.unused = texts_from_python(unused, NULL);
    if (options.unused)
        create(source, columns, (size_t)n_rows, n_threads, &options, &self->table);
    PyMem_Free((void *)options.missing);
    PyMem_Free((void *)options.unused);
    return wrap(self);
}
