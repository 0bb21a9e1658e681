/* A Model's methods for kithnn.Index, whose model is one of vectors. */
#include "binding.h"

#include "base/matrix.h"
#include "model/model.h"

/* Without a type, it starts with the narrowest, and widens to that of its rows. */
PyObject *vectors_create(PyObject *type, PyObject *arguments)
{
    Py_ssize_t n_columns;
    const char *name;
    kith_parameters parameters;
    if (!PyArg_ParseTuple(arguments, "nzO&", &n_columns, &name, parameters_from_python,
                          &parameters))
        return NULL;
    kith_model *model = NULL;
    library_call call;
    call_begin(&call, 1);
    if (call_end(&call,
                 kith_model_create_empty((size_t)n_columns, name ? type_named(name) : KITH_BIT,
                                         &parameters, &model, &call.error)))
        model->fixes_type = name != NULL;
    return model_wrap((PyTypeObject *)type, model);
}

PyObject *vectors_describe(PyObject *self, PyObject *nothing)
{
    (void)nothing;
    const kith_model *model = model_inside(self);
    const size_t bound = kith_model_row_bound(model);
    return Py_BuildValue("nnsNL", bound - model->changes.n_removed, bound,
                         kith_type_describe(kith_model_vector_type(model))->name,
                         PyBool_FromLong(model->fixes_type), (long long)kith_model_next_id(model));
}

/* Gives ids to the rows of a file that has none, and tells whether they are all integers. */
PyObject *vectors_name(PyObject *self, PyObject *nothing)
{
    (void)nothing;
    kith_model *model = model_inside(self);
    const kith_column_ref ids = model->rows.columns.id;
    bool are_integers = !is_text_column(ids.table, ids.column);
    library_call call;
    call_begin(&call, 1);
    for (size_t row = 0; ids.table && are_integers && row < model->rows.matrix.n_rows; row++)
        are_integers = kith_model_integer_id(model, row, &(int64_t){0});
    const bool lacks_ids = !ids.table && model->rows.matrix.n_rows > 0;
    return call_end(&call, lacks_ids ? kith_model_name_rows(model, &call.error) : KITH_OK)
               ? PyBool_FromLong(are_integers)
               : NULL;
}

PyObject *vectors_add(PyObject *self, PyObject *arguments)
{
    kith_model *model = model_inside(self);
    PyObject *rows;
    Py_ssize_t n_threads;
    kith_update_options options = {.replaces = true, .may_defer = true};
    if (!PyArg_ParseTuple(arguments, "OO&n", &rows, table_required, &options.ids, &n_threads))
        return NULL;
    buffers held = {0};
    const kith_matrix vectors = buffers_dense(&held, rows);
    if (!held.failed) {
        library_call call;
        options.run = call_begin(&call, n_threads);
        KITH_SCOPED(kith_table_release) kith_table *table = NULL;
        const kith_status status = kith_vectors_borrow("vectors", &vectors, &table, &call.error);
        call_end(&call, status ? status : kith_model_add(model, table, &options, &call.error));
    }
    return buffers_finish(&held);
}

PyObject *vectors_remove(PyObject *self, PyObject *arguments)
{
    kith_model *model = model_inside(self);
    PyObject *given;
    Py_ssize_t n_threads;
    size_t n_ids;
    if (!PyArg_ParseTuple(arguments, "On", &given, &n_threads))
        return NULL;
    const char **ids = texts_from_python(given, &n_ids);
    if (!ids)
        return NULL;
    library_call call;
    const kith_update_options options = {.may_defer = true, .run = call_begin(&call, n_threads)};
    const bool ok = call_end(&call, kith_model_remove(model, ids, n_ids, &options, &call.error));
    PyMem_Free((void *)ids);
    return none_if(ok);
}

/* Takes a tuple of strings, or an array of integers. */
PyObject *vectors_find(PyObject *self, PyObject *arguments)
{
    const kith_model *model = model_inside(self);
    PyObject *given, *rows_array;
    if (!PyArg_ParseTuple(arguments, "OO", &given, &rows_array))
        return NULL;
    buffers held = {0};
    size_t n_ids = 0;
    const bool are_texts = PyTuple_Check(given);
    const char **texts = are_texts ? texts_from_python(given, &n_ids) : NULL;
    const int64_t *integers = are_texts ? NULL : buffers_list(&held, given, ITEM_INT64, &n_ids);
    held.failed |= are_texts && !texts;
    int64_t *rows = buffers_write(&held, rows_array, ITEM_INT64, n_ids);
    if (!held.failed) {
        library_call call;
        call_begin(&call, 1);
        call_end(&call, are_texts
                            ? kith_model_find(model, texts, n_ids, rows, &call.error)
                            : kith_model_find_integers(model, integers, n_ids, rows, &call.error));
    }
    PyMem_Free((void *)texts);
    return buffers_finish(&held);
}

PyObject *vectors_integer_ids(PyObject *self, PyObject *arguments)
{
    const kith_model *model = model_inside(self);
    PyObject *rows_array, *ids_array;
    if (!PyArg_ParseTuple(arguments, "OO", &rows_array, &ids_array))
        return NULL;
    buffers held = {0};
    size_t n_rows;
    const int64_t *rows = buffers_model_rows(&held, rows_array, model, &n_rows);
    int64_t *ids = buffers_write(&held, ids_array, ITEM_INT64, n_rows);
    for (size_t i = 0; ids && i < n_rows; i++)
        kith_model_integer_id(model, (size_t)rows[i], &ids[i]);
    return buffers_finish(&held);
}

/* Gives the rows' values, in the type that holds them all. */
PyObject *vectors_copy(PyObject *self, PyObject *rows_array)
{
    const kith_model *model = model_inside(self);
    if (kith_matrix_is_sparse(&model->rows.matrix))
        return PyErr_Format(PyExc_TypeError, "expected a model of dense rows");
    KITH_SCOPED(buffers_release) buffers held = {0};
    size_t n_rows;
    const int64_t *rows = buffers_model_rows(&held, rows_array, model, &n_rows);
    kith_matrix target = kith_matrix_dense(NULL, kith_model_vector_type(model), n_rows,
                                           model->rows.matrix.n_columns);
    PyObject *bytes =
        held.failed
            ? NULL
            : PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(n_rows * target.stride_bytes));
    if (!bytes)
        return NULL;
    target.values = PyByteArray_AsString(bytes);
    library_call call;
    call_begin(&call, 1);
    if (!call_end(&call, kith_model_copy_rows(model, rows, &target, &call.error)))
        Py_CLEAR(bytes);
    return bytes;
}

/* The greatest distance is NaN for none. */
PyObject *vectors_search(PyObject *self, PyObject *arguments)
{
    const kith_model *model = model_inside(self);
    PyObject *queries, *filter;
    Py_ssize_t k, n_threads;
    kith_query_options options = {0};
    if (!PyArg_ParseTuple(arguments, "OndOn", &queries, &k, &options.max_distance, &filter,
                          &n_threads))
        return NULL;
    KITH_SCOPED(buffers_release) buffers held = {0};
    const kith_matrix vectors = buffers_dense(&held, queries);
    options.k = (size_t)k;
    options.has_max_distance = !isnan(options.max_distance);
    options.filter = buffers_row_filter(&held, filter, kith_model_row_bound(model), vectors.n_rows);
    if (held.failed)
        return NULL;
    kith_neighbours lists = {0};
    library_call call;
    options.run = call_begin(&call, n_threads);
    if (call_end(&call, kith_model_search_vectors(model, &vectors, &options, &lists, &call.error)))
        return lists_to_python(&lists);
    kith_neighbours_free(&lists);
    return NULL;
}
