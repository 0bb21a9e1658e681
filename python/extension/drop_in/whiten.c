/* The parameters of Mahalanobis and standardised Euclidean distance, and the former's map. */
#include "binding.h"

#include "transform/whiten.h"

static double *write_optional(buffers *held, PyObject *array, size_t n_items)
{
    return array == Py_None ? NULL : buffers_write(held, array, ITEM_FLOAT64, n_items);
}

PyObject *whiten_measure(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *rows_array, *means_array, *variances_array, *covariance_array;
    if (!PyArg_ParseTuple(arguments, "OOOO", &rows_array, &means_array, &variances_array,
                          &covariance_array))
        return NULL;
    buffers held = {0};
    const kith_matrix rows = buffers_dense(&held, rows_array);
    const size_t n = rows.n_columns;
    buffers_expect(&held, rows.n_rows > 0, true);
    double *means = buffers_write(&held, means_array, ITEM_FLOAT64, n);
    double *variances = write_optional(&held, variances_array, n);
    double *covariance = write_optional(&held, covariance_array, n * n);
    if (!held.failed) {
        library_call call;
        const kith_run run = call_begin(&call, 1);
        call_end(&call,
                 kith_measure_covariance(&rows, &run, means, variances, covariance, &call.error));
    }
    return buffers_finish(&held);
}

PyObject *whiten_factorise(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *matrix_array;
    Py_ssize_t n;
    int is_inverse;
    if (!PyArg_ParseTuple(arguments, "Onp", &matrix_array, &n, &is_inverse))
        return NULL;
    buffers held = {0};
    double *matrix = buffers_write(&held, matrix_array, ITEM_FLOAT64, (size_t)n * (size_t)n);
    const bool is_definite = !held.failed && kith_whitening_from(matrix, (size_t)n, is_inverse);
    buffers_release(&held);
    return PyErr_Occurred() ? NULL : PyBool_FromLong(is_definite);
}

PyObject *whiten_rows(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *rows_array, *centre_array, *map_array, *points_array;
    Py_ssize_t n_threads;
    if (!PyArg_ParseTuple(arguments, "OOOnO", &rows_array, &centre_array, &map_array, &n_threads,
                          &points_array))
        return NULL;
    buffers held = {0};
    const kith_matrix rows = buffers_dense(&held, rows_array);
    const size_t n = rows.n_columns;
    const double *centre = buffers_require(&held, centre_array, ITEM_FLOAT64, n);
    const double *map = buffers_require(&held, map_array, ITEM_FLOAT64, n * n);
    double *points = buffers_write(&held, points_array, ITEM_FLOAT64, rows.n_rows * n);
    if (!held.failed) {
        library_call call;
        const kith_run run = call_begin(&call, n_threads);
        call_end(&call, kith_whiten(&rows, centre, map, &run, points, &call.error));
    }
    return buffers_finish(&held);
}
