/* Conformal intervals and label sets. */
#include "binding.h"

#include <kith/insight.h>

#include <string.h>

/* Reads the package's Predictor. The result points to `rows`. */
static kith_predictor borrow_predictor(loans *lent, PyObject *fields, kith_matrix *rows)
{
    kith_predictor self = {0};
    PyObject *index, *rows_array, *targets, *row_weights;
    Py_ssize_t n_classes, k;
    const char *weighting, *ties;
    if (!loans_unpack(lent, fields, "OO(OnO)(ndss)", &index, &rows_array, &targets, &n_classes,
                      &row_weights, &k, &self.vote.radius, &weighting, &ties))
        return self;
    self.index = index_inside(index);
    lent->failed = !self.index;
    if (lent->failed)
        return self;

    kith_index_info info = kith_index_describe(self.index);
    size_t n_targets;
    self.targets = loans_targets(lent, targets, n_classes, &n_targets);
    loans_expect(lent, n_targets, info.n_rows);
    if (rows_array != Py_None) {
        *rows = loans_matrix(lent, rows_array);
        loans_expect(lent, rows->n_rows, info.n_rows);
        self.rows = rows;
    }
    self.vote.k = (size_t)k;
    self.vote.weighting = weighting_named(weighting);
    self.vote.ties = ties_named(ties);
    self.vote.row_weights = loans_read(lent, row_weights, ITEM_FLOAT64, info.n_rows);
    return self;
}

/* Python only keeps a calibration and hands it back, so it travels as bytes. */
PyObject *bounds_calibrate(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *fields;
    double level;
    Py_ssize_t n_threads;
    if (!PyArg_ParseTuple(arguments, "Odn", &fields, &level, &n_threads))
        return NULL;
    loans lent = {0};
    kith_matrix rows;
    kith_predictor predictor = borrow_predictor(&lent, fields, &rows);
    kith_calibration calibration = {0};
    bool ok = !lent.failed;
    if (ok) {
        library_call call;
        predictor.run = call_begin(&call, n_threads);
        ok = call_end(&call, kith_calibrate(&predictor, level, &calibration, &call.error));
    }
    loans_return(&lent);
    return ok ? PyBytes_FromStringAndSize((const char *)&calibration, sizeof calibration) : NULL;
}

/* `predicted` gets values and `bounds` all lower and then all upper ends; or classes and sets. */
PyObject *bounds_predict(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *fields, *calibration_bytes, *queries_array, *predicted, *bounds;
    Py_ssize_t n_threads;
    if (!PyArg_ParseTuple(arguments, "OOOnOO", &fields, &calibration_bytes, &queries_array,
                          &n_threads, &predicted, &bounds))
        return NULL;
    loans lent = {0};
    kith_matrix rows, queries = loans_matrix(&lent, queries_array);
    kith_predictor predictor = borrow_predictor(&lent, fields, &rows);
    kith_calibration calibration;
    const void *bytes = loans_require(&lent, calibration_bytes, ITEM_UINT8, sizeof calibration);
    size_t n = queries.n_rows, n_classes = predictor.targets.n_classes;
    kith_bounded out = {0};
    if (n_classes) {
        out.classes = loans_write(&lent, predicted, ITEM_INT32, n);
        out.sets = loans_write(&lent, bounds, ITEM_BOOL, n * n_classes);
    } else {
        out.values = loans_write(&lent, predicted, ITEM_FLOAT64, n);
        out.lower = loans_write(&lent, bounds, ITEM_FLOAT64, 2 * n);
        out.upper = out.lower ? out.lower + n : NULL;
    }
    if (!lent.failed) {
        memcpy(&calibration, bytes, sizeof calibration);
        library_call call;
        predictor.run = call_begin(&call, n_threads);
        call_end(&call,
                 kith_predict_bounded(&predictor, &calibration, &queries, &out, &call.error));
    }
    return loans_finish(&lent);
}
