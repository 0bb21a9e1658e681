/* kithnn._kith.Index: a kith_index. The package keeps changes from overlapping other calls.
 *
 * It never compacts itself. The package has targets to keep in step, and so makes a new one. */
#include "binding.h"

#include "index/index.h"

typedef struct {
    PyObject ob_base;
    kith_index *index;
    buffers borrowed; /* the rows, if the index has no copy */
} index_object;

static kith_index *index_of(PyObject *self)
{
    return ((index_object *)self)->index;
}

static void index_dealloc(PyObject *object)
{
    index_object *self = (index_object *)object;
    PyTypeObject *type = Py_TYPE(object);
    kith_index_free(self->index);
    buffers_release(&self->borrowed);
    PyObject_Free(object);
    Py_DECREF(type);
}

const kith_index *index_inside(PyObject *object)
{
    if (PyType_GetSlot(Py_TYPE(object), Py_tp_dealloc) == __extension__(void *) index_dealloc)
        return index_of(object);
    PyErr_SetString(PyExc_TypeError, "expected an Index");
    return NULL;
}

static PyObject *index_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    PyObject *rows, *space;
    const char *algorithm;
    int borrow;
    Py_ssize_t n_threads, memory_bytes = 0, calibrated_k = 0;
    unsigned long long seed = 0;
    kith_index_options options = {0};
    if (!PyArg_ParseTuple(arguments, "OOspn|n(dnK)", &rows, &space, &algorithm, &borrow, &n_threads,
                          &memory_bytes, &options.approximate.recall, &calibrated_k, &seed))
        return NULL;
    index_object *self = (index_object *)PyType_GenericAlloc(type, 0);
    if (!self)
        return NULL;

    kith_matrix matrix = buffers_matrix(&self->borrowed, rows);
    options.space = buffers_space(&self->borrowed, space, matrix.n_columns);
    options.algorithm = algorithm_named(algorithm);
    options.borrow = borrow;
    options.memory_bytes = (size_t)memory_bytes;
    options.approximate.k = (size_t)calibrated_k;
    options.approximate.seed = seed;
    bool ok = !self->borrowed.failed;
    if (ok) {
        library_call call;
        options.run = call_begin(&call, n_threads);
        ok = call_end(&call, kith_index_create(&matrix, &options, &self->index, &call.error));
    }
    if (!borrow)
        buffers_release(&self->borrowed);
    if (!ok)
        Py_CLEAR(self);
    return (PyObject *)self;
}

static PyObject *index_add(PyObject *self, PyObject *arguments)
{
    PyObject *rows;
    Py_ssize_t n_threads;
    if (!PyArg_ParseTuple(arguments, "On", &rows, &n_threads))
        return NULL;
    buffers held = {0};
    kith_matrix matrix = buffers_matrix(&held, rows);
    if (!held.failed) {
        library_call call;
        kith_run run = call_begin(&call, n_threads);
        call_end(&call, kith_index_add(index_of(self), &matrix, &run, &call.error));
    }
    return buffers_finish(&held);
}

static PyObject *index_remove(PyObject *self, PyObject *numbers)
{
    buffers held = {0};
    size_t n_rows;
    const int64_t *rows = buffers_list(&held, numbers, ITEM_INT64, &n_rows);
    if (!held.failed) {
        library_call call;
        call_begin(&call, 1);
        call_end(&call, kith_index_mark_removed(index_of(self), rows, n_rows, &call.error));
    }
    return buffers_finish(&held);
}

PyObject *index_info_to_python(const kith_index_info *info)
{
    return Py_BuildValue(
        "{sn sn sn sn sn sN ss ss sz sz sd sz sN}", "n_rows", info->n_rows, "n_columns",
        info->n_columns, "n_values", info->n_values, "n_segments", info->n_segments, "n_bytes",
        info->n_bytes, "is_sparse", PyBool_FromLong(info->is_sparse), "dtype",
        kith_type_describe(info->type)->name, "algorithm", kith_algorithm_name(info->algorithm),
        "engine", info->engine, "isa", info->isa, "recall", info->recall, "why_exact",
        info->why_exact, "is_in_blocks", PyBool_FromLong(info->is_in_blocks));
}

static PyObject *index_describe(PyObject *self, PyObject *nothing)
{
    (void)nothing;
    kith_index_info info = kith_index_describe(index_of(self));
    return index_info_to_python(&info);
}

static PyObject *index_needs_compaction(PyObject *self, PyObject *nothing)
{
    (void)nothing;
    return PyBool_FromLong(kith_index_needs_compaction(index_of(self)));
}

/* The row after each segment. */
static PyObject *end_to_python(const void *item, const void *context)
{
    (void)context;
    const kith_segment *segment = item;
    return PyLong_FromSize_t(segment->first_row + segment->n_rows);
}

static PyObject *index_segment_ends(PyObject *self, PyObject *nothing)
{
    (void)nothing;
    const kith_index *index = index_of(self);
    return LIST_TO_PYTHON(index->segments, index->n_segments, end_to_python, NULL);
}

/* Sets the bit of each of the rows, which must ascend. */
static bool choose_rows(const kith_index *index, const int64_t *rows, size_t n, uint64_t *chosen)
{
    for (size_t i = 0; i < n; i++) {
        if ((size_t)rows[i] >= index->n_rows || (i > 0 && rows[i] <= rows[i - 1]))
            return false;
        chosen[rows[i] / 64] |= (uint64_t)1 << rows[i] % 64;
    }
    return true;
}

static kith_status take_rows(const kith_index *index, const int64_t *rows, kith_matrix *target,
                             kith_arena *memory, kith_error *error)
{
    uint64_t *chosen = kith_arena_zeroed(memory, index->n_rows / 64 + 1, sizeof *chosen);
    if (chosen && !choose_rows(index, rows, target->n_rows, chosen))
        return kith_fail(error, KITH_ERR_ARGUMENT, "the rows must ascend below %zu", index->n_rows);
    bool ok = chosen && kith_index_copy_chosen(index, chosen, target);
    if (ok && target->row_starts) {
        *target = kith_matrix_allocate(target, target->n_rows, true,
                                       kith_matrix_count_stored(target), memory);
        ok = !memory->failed && kith_index_copy_chosen(index, chosen, target);
    }
    return ok ? KITH_OK : kith_fail_memory(error, "to copy %zu rows", target->n_rows);
}

/* Fills `out` with the listed rows. If they are sparse it gets their starts, and the result is
 * their values and columns. */
static PyObject *index_copy_rows(PyObject *self, PyObject *arguments)
{
    PyObject *rows_array, *out;
    if (!PyArg_ParseTuple(arguments, "OO", &rows_array, &out))
        return NULL;
    const kith_index_info info = kith_index_describe(index_of(self));
    buffers held = {0};
    size_t n;
    const int64_t *rows = buffers_list(&held, rows_array, ITEM_INT64, &n);
    kith_matrix target = kith_matrix_dense(NULL, info.type, n, info.n_columns);
    int64_t *starts = info.is_sparse ? buffers_write(&held, out, ITEM_INT64, n + 1) : NULL;
    target.row_starts = starts;
    if (!info.is_sparse)
        target.values = buffers_write(&held, out, item_type_of(info.type),
                                      n * target.stride_bytes / kith_type_size(info.type));
    kith_arena memory = {0};
    bool ok = !held.failed;
    if (ok) {
        library_call call;
        call_begin(&call, 1);
        ok = call_end(&call, take_rows(index_of(self), rows, &target, &memory, &call.error));
    }
    PyObject *result = NULL;
    if (ok && starts)
        result = Py_BuildValue(
            "NN", array_to_python(target.values, (size_t)starts[n], kith_type_size(info.type)),
            array_to_python(target.columns, (size_t)starts[n], sizeof(int32_t)));
    else if (ok)
        result = Py_NewRef(Py_None);
    kith_arena_release(&memory);
    buffers_release(&held);
    return result;
}

/* What both kinds of search are asked. */
typedef struct {
    PyObject *queries, *filter;
    Py_ssize_t n_threads;
    kith_matrix matrix;
    kith_search_options options;
} request;

/* Returns the queries as the library takes them: NULL for each row against the others. */
static const kith_matrix *open_request(request *self, const kith_index *index, buffers *held)
{
    const bool are_own = self->queries == Py_None;
    self->matrix = are_own ? (kith_matrix){.n_rows = kith_index_count_queries(index, NULL)}
                           : buffers_matrix(held, self->queries);
    const kith_filter filter =
        buffers_row_filter(held, self->filter, index->n_rows, self->matrix.n_rows);
    self->options.allowed = filter.allowed;
    self->options.excluded = filter.excluded;
    self->options.excluded_starts = filter.excluded_starts;
    return are_own ? NULL : &self->matrix;
}

static PyObject *index_search(PyObject *self, PyObject *arguments)
{
    request asked = {0};
    PyObject *rows_array, *distances_array;
    Py_ssize_t k;
    if (!PyArg_ParseTuple(arguments, "OOnnOO", &asked.queries, &asked.filter, &k, &asked.n_threads,
                          &rows_array, &distances_array))
        return NULL;
    buffers held = {0};
    const kith_matrix *queries = open_request(&asked, index_of(self), &held);
    size_t n_entries = asked.matrix.n_rows * (size_t)k;
    int64_t *rows = buffers_write(&held, rows_array, ITEM_INT64, n_entries);
    double *distances = buffers_write(&held, distances_array, ITEM_FLOAT64, n_entries);
    if (!held.failed) {
        library_call call;
        asked.options.run = call_begin(&call, asked.n_threads);
        call_end(&call, kith_index_search(index_of(self), queries, (size_t)k, &asked.options, rows,
                                          distances, &call.error));
    }
    return buffers_finish(&held);
}

static PyObject *index_search_radius(PyObject *self, PyObject *arguments)
{
    request asked = {0};
    double radius;
    Py_ssize_t most_neighbours;
    if (!PyArg_ParseTuple(arguments, "OOdnn", &asked.queries, &asked.filter, &radius,
                          &most_neighbours, &asked.n_threads))
        return NULL;
    buffers held = {0};
    const kith_matrix *queries = open_request(&asked, index_of(self), &held);
    kith_neighbours lists = {0};
    bool ok = !held.failed;
    if (ok) {
        library_call call;
        asked.options.run = call_begin(&call, asked.n_threads);
        ok = call_end(&call, kith_index_search_radius_capped(index_of(self), queries, radius,
                                                             (size_t)most_neighbours,
                                                             &asked.options, &lists, &call.error));
    }
    buffers_release(&held);
    if (!ok) {
        kith_neighbours_free(&lists);
        return NULL;
    }
    return lists_to_python(&lists);
}

static PyMethodDef index_methods[] = {
    {"add", index_add, METH_VARARGS, NULL},
    {"remove", index_remove, METH_O, NULL},
    {"describe", index_describe, METH_NOARGS, NULL},
    {"needs_compaction", index_needs_compaction, METH_NOARGS, NULL},
    {"segment_ends", index_segment_ends, METH_NOARGS, NULL},
    {"copy_rows", index_copy_rows, METH_VARARGS, NULL},
    {"search", index_search, METH_VARARGS, NULL},
    {"search_radius", index_search_radius, METH_VARARGS, NULL},
    {0},
};

/* A slot holds a function as a void pointer, which POSIX allows and ISO C does not. */
static PyType_Slot index_slots[] = {
    {Py_tp_new, __extension__(void *) index_new},
    {Py_tp_dealloc, __extension__(void *) index_dealloc},
    {Py_tp_methods, index_methods},
    {0},
};

PyType_Spec index_spec = {
    .name = "kithnn._kith.Index",
    .basicsize = sizeof(index_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE,
    .slots = index_slots,
};
