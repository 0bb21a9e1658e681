/* Python's buffers as C arrays. */
#include "binding.h"

#include "base/matrix.h"
#include "model/model.h"

#include <assert.h>
#include <stdarg.h>
#include <string.h>

/* The size decides what a long or a long double is: on Windows, an int32 and a float64. */
static const struct {
    const char *name;
    const char *formats; /* as the struct module spells them */
    Py_ssize_t size;
} item_types[] = {
    [ITEM_FLOAT64] = {"float64", "dg", 8}, [ITEM_FLOAT32] = {"float32", "f", 4},
    [ITEM_UINT8] = {"uint8", "B", 1},      [ITEM_INT64] = {"int64", "lq", 8},
    [ITEM_INT32] = {"int32", "il", 4},     [ITEM_BOOL] = {"bool", "?", 1},
    [ITEM_UINT64] = {"uint64", "LQ", 8},   [ITEM_FLOAT16] = {"float16", "e", 2},
    [ITEM_UINT16] = {"uint16", "H", 2},    [ITEM_INT8] = {"int8", "b", 1},
};

const char *item_type_name(item_type type)
{
    return item_types[type].name;
}

static bool holds(const Py_buffer *view, item_type type)
{
    const char *format = view->format + strspn(view->format, PY_LITTLE_ENDIAN ? "@=<" : "@=>");
    return strlen(format) == 1 && strchr(item_types[type].formats, *format) &&
           view->itemsize == item_types[type].size &&
           (view->len == 0 || (uintptr_t)view->buf % (size_t)view->itemsize == 0);
}

static size_t count(const Py_buffer *view)
{
    return (size_t)(view->len / view->itemsize);
}

static void refuse(buffers *self, const char *expected)
{
    PyErr_Format(PyExc_TypeError, "expected an aligned array of %s", expected);
    self->failed = true;
}

static Py_buffer *borrow(buffers *self, PyObject *array, int flags)
{
    assert(self->n_views < sizeof self->views / sizeof *self->views);
    Py_buffer *view = &self->views[self->n_views];
    if (self->failed || PyObject_GetBuffer(array, view, flags | PyBUF_FORMAT)) {
        self->failed = true;
        return NULL;
    }
    self->n_views++;
    return view;
}

static Py_buffer *borrow_typed(buffers *self, PyObject *array, item_type type, int flags)
{
    Py_buffer *view = borrow(self, array, flags | PyBUF_C_CONTIGUOUS);
    if (view && !holds(view, type))
        refuse(self, item_type_name(type));
    return self->failed ? NULL : view;
}

void buffers_expect(buffers *self, size_t n_given, size_t n_expected)
{
    if (!self->failed && n_given != n_expected) {
        PyErr_Format(PyExc_ValueError, "expected %zu values, but got %zu", n_expected, n_given);
        self->failed = true;
    }
}

static void *borrow_sized(buffers *self, PyObject *array, item_type type, size_t n_items, int flags)
{
    Py_buffer *view = borrow_typed(self, array, type, flags);
    if (view)
        buffers_expect(self, count(view), n_items);
    return view && !self->failed ? view->buf : NULL;
}

const void *buffers_require(buffers *self, PyObject *array, item_type type, size_t n_items)
{
    return borrow_sized(self, array, type, n_items, 0);
}

const void *buffers_read(buffers *self, PyObject *array, item_type type, size_t n_items)
{
    return array == Py_None ? NULL : buffers_require(self, array, type, n_items);
}

void *buffers_write(buffers *self, PyObject *array, item_type type, size_t n_items)
{
    return borrow_sized(self, array, type, n_items, PyBUF_WRITABLE);
}

const void *buffers_list(buffers *self, PyObject *array, item_type type, size_t *n_items)
{
    Py_buffer *view = borrow_typed(self, array, type, 0);
    *n_items = view ? count(view) : 0;
    return view ? view->buf : NULL;
}

const int64_t *buffers_starts(buffers *self, PyObject *array, size_t n_entries, size_t *n_lists)
{
    size_t n_starts;
    const int64_t *starts = buffers_list(self, array, ITEM_INT64, &n_starts);
    *n_lists = n_starts ? n_starts - 1 : 0;
    bool is_sound = n_starts > 0 && starts[0] == 0 && (size_t)starts[*n_lists] <= n_entries;
    for (size_t i = 0; is_sound && i < *n_lists; i++)
        is_sound = starts[i] <= starts[i + 1];
    if (!is_sound && !self->failed) {
        PyErr_Format(PyExc_ValueError, "row offsets must rise from 0 to at most %zu", n_entries);
        self->failed = true;
    }
    return starts;
}

bool buffers_unpack(buffers *self, PyObject *fields, const char *format, ...)
{
    va_list outputs;
    va_start(outputs, format);
    self->failed = self->failed || !PyArg_VaParse(fields, format, outputs);
    va_end(outputs);
    return !self->failed;
}

/* Whether each row's values are adjacent, and each row lies after the one before. */
static bool is_row_major(const Py_buffer *view)
{
    return PyBuffer_IsContiguous(view, 'C') ||
           (view->ndim == 2 && (view->shape[1] == 1 || view->strides[1] == view->itemsize) &&
            view->strides[0] >= view->shape[1] * view->itemsize);
}

/* `name` is the values' type if their own is not, and otherwise NULL. */
static Py_buffer *borrow_values(buffers *self, PyObject *array, const char *name, int n_axes,
                                kith_matrix *matrix)
{
    Py_buffer *view = borrow(self, array, PyBUF_STRIDES);
    if (!view)
        return NULL;
    for (kith_type type = 0; kith_type_describe(type); type++) {
        const char *own = kith_type_describe(type)->name;
        if (view->ndim == n_axes && is_row_major(view) && holds(view, item_type_of(type)) &&
            strcmp(own, name ? name : item_type_name(item_type_of(type))) == 0) {
            matrix->values = view->buf;
            matrix->type = type;
            return view;
        }
    }
    refuse(self, "float64, float32, float16, int8 or uint8 rows");
    return NULL;
}

static kith_matrix borrow_sparse(buffers *self, PyObject *parts)
{
    kith_matrix matrix = {0};
    PyObject *values, *starts, *columns;
    Py_ssize_t n_columns;
    if (!buffers_unpack(self, parts, "OOOn", &values, &starts, &columns, &n_columns))
        return matrix;
    Py_buffer *view = borrow_values(self, values, NULL, 1, &matrix);
    size_t n_values = view ? count(view) : 0;
    matrix.n_columns = (size_t)n_columns;
    matrix.row_starts = buffers_starts(self, starts, n_values, &matrix.n_rows);
    matrix.columns = buffers_require(self, columns, ITEM_INT32, n_values);
    return matrix;
}

kith_matrix buffers_matrix(buffers *self, PyObject *rows)
{
    if (PyTuple_Check(rows) && PyTuple_Size(rows) == 4)
        return borrow_sparse(self, rows);
    kith_matrix matrix = {0};
    const char *name = NULL;
    Py_ssize_t n_bits = 0;
    if (PyTuple_Check(rows))
        buffers_unpack(self, rows, "Os|n", &rows, &name, &n_bits);
    Py_buffer *view = borrow_values(self, rows, name, 2, &matrix);
    if (!view)
        return matrix;
    matrix.n_rows = (size_t)view->shape[0];
    matrix.n_columns = (size_t)(matrix.type == KITH_BIT ? n_bits : view->shape[1]);
    matrix.stride_bytes = PyBuffer_IsContiguous(view, 'C') ? 0 : (size_t)view->strides[0];
    if (matrix.type == KITH_BIT)
        buffers_expect(self, (size_t)view->shape[1], kith_row_bytes(KITH_BIT, matrix.n_columns));
    return matrix;
}

kith_neighbours buffers_neighbours(buffers *self, PyObject *lists, size_t *n_entries)
{
    kith_neighbours neighbours = {0};
    PyObject *starts = NULL, *rows = NULL, *distances = NULL;
    buffers_unpack(self, lists, "OOO", &starts, &rows, &distances);
    neighbours.rows = (int64_t *)buffers_list(self, rows, ITEM_INT64, n_entries);
    neighbours.distances = (double *)buffers_require(self, distances, ITEM_FLOAT64, *n_entries);
    neighbours.starts = (int64_t *)buffers_starts(self, starts, *n_entries, &neighbours.n_queries);
    return neighbours;
}

kith_targets buffers_targets(buffers *self, PyObject *array, Py_ssize_t n_classes, size_t *n_rows)
{
    if (n_classes)
        return (kith_targets){.classes = buffers_list(self, array, ITEM_INT32, n_rows),
                              .n_classes = (size_t)n_classes};
    return (kith_targets){.values = buffers_list(self, array, ITEM_FLOAT64, n_rows)};
}

kith_matrix buffers_dense(buffers *self, PyObject *rows)
{
    const kith_matrix matrix = buffers_matrix(self, rows);
    if (kith_matrix_is_sparse(&matrix))
        refuse(self, "dense rows");
    return matrix;
}

kith_space buffers_space(buffers *self, PyObject *fields, size_t n_columns)
{
    kith_space space = {0};
    const char *metric;
    PyObject *weights;
    if (buffers_unpack(self, fields, "sdO", &metric, &space.p, &weights)) {
        space.skips_gaps = strcmp(metric, "nan_euclidean") == 0;
        space.metric = space.skips_gaps ? KITH_EUCLIDEAN : metric_named(metric);
        space.weights = buffers_read(self, weights, ITEM_FLOAT64, n_columns);
    }
    return space;
}

kith_vote_options buffers_vote(buffers *self, PyObject *fields, PyObject *row_weights,
                               size_t n_rows, kith_neighbours *neighbours)
{
    kith_vote_options options = {0};
    *neighbours = (kith_neighbours){0};
    PyObject *lists, *weights;
    Py_ssize_t k;
    const char *weighting;
    if (!buffers_unpack(self, fields, "OndsO", &lists, &k, &options.radius, &weighting, &weights))
        return options;
    size_t n_entries;
    *neighbours = buffers_neighbours(self, lists, &n_entries);
    options.k = (size_t)k;
    options.weighting = weighting_named(weighting);
    options.neighbour_weights = buffers_read(self, weights, ITEM_FLOAT64, n_entries);
    options.row_weights = buffers_read(self, row_weights, ITEM_FLOAT64, n_rows);
    return options;
}

kith_filter buffers_row_filter(buffers *self, PyObject *fields, size_t n_rows, size_t n_queries)
{
    kith_filter filter = {0};
    PyObject *allowed, *starts, *excluded;
    if (!buffers_unpack(self, fields, "OOO", &allowed, &starts, &excluded))
        return filter;
    filter.allowed = buffers_read(self, allowed, ITEM_UINT64, kith_divide_up(n_rows, 64));
    if (starts == Py_None)
        return filter;
    size_t n_excluded, n_lists;
    filter.excluded = buffers_list(self, excluded, ITEM_INT64, &n_excluded);
    filter.excluded_starts = buffers_starts(self, starts, n_excluded, &n_lists);
    buffers_expect(self, n_lists, n_queries);
    return filter;
}

const int64_t *buffers_model_rows(buffers *self, PyObject *array, const kith_model *model,
                                  size_t *n_rows)
{
    const int64_t *rows = buffers_list(self, array, ITEM_INT64, n_rows);
    const size_t bound = kith_model_row_bound(model);
    for (size_t i = 0; i < *n_rows; i++)
        if ((size_t)rows[i] >= bound) {
            PyErr_Format(PyExc_IndexError, "there is no row %zu", (size_t)rows[i]);
            self->failed = true;
            *n_rows = 0;
        }
    return rows;
}

void buffers_release(buffers *self)
{
    while (self->n_views > 0)
        PyBuffer_Release(&self->views[--self->n_views]);
}

PyObject *buffers_finish(buffers *self)
{
    buffers_release(self);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}
