/* Conformal intervals and label sets for the scikit-learn classes. */
#include "binding.h"

#include "tasks/tasks.h"

/* Reads the package's ModelView, as a model that borrows from `rows` and `held`. */
static kith_model borrow_model(buffers *held, PyObject *fields, kith_rows *rows)
{
    PyObject *index_object, *rows_array, *space_fields, *targets, *weights_array;
    Py_ssize_t n_classes;
    kith_parameters parameters;
    if (!buffers_unpack(held, fields, "OOO(OnO)O&", &index_object, &rows_array, &space_fields,
                        &targets, &n_classes, &weights_array, parameters_from_python, &parameters))
        return (kith_model){0};
    const kith_index *index = index_inside(index_object);
    held->failed = !index;
    if (held->failed)
        return (kith_model){0};

    kith_index_info info = kith_index_describe(index);
    size_t n_targets;
    *rows = (kith_rows){.matrix = {.n_rows = info.n_rows, .n_columns = info.n_columns},
                        .targets = buffers_targets(held, targets, n_classes, &n_targets)};
    buffers_expect(held, n_targets, info.n_rows);
    if (rows_array != Py_None) {
        rows->matrix = buffers_matrix(held, rows_array);
        buffers_expect(held, rows->matrix.n_rows, info.n_rows);
    }
    kith_space space = buffers_space(held, space_fields, info.n_columns);
    const double *row_weights = buffers_read(held, weights_array, ITEM_FLOAT64, info.n_rows);
    return kith_model_view(index, rows, &space, &parameters, row_weights);
}

/* Unlike predicting, this needs the view's rows. */
PyObject *conformal_calibrate(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *fields;
    double level;
    Py_ssize_t n_threads;
    if (!PyArg_ParseTuple(arguments, "Odn", &fields, &level, &n_threads))
        return NULL;
    buffers held = {0};
    kith_rows rows = {0};
    kith_model model = borrow_model(&held, fields, &rows);
    kith_calibration *calibration = NULL;
    if (!held.failed) {
        library_call call;
        kith_run run = call_begin(&call, n_threads);
        call_end(&call, kith_model_calibrate(&model, level, &run, &calibration, &call.error));
    }
    buffers_release(&held);
    return calibration_to_python(calibration);
}

static kith_status predict(const kith_model *model, const kith_calibration *calibration,
                           const kith_matrix *matrix, const kith_run *run, kith_predictions *out,
                           kith_error *error)
{
    kith_job job;
    kith_job_start(&job, run, matrix->n_rows);
    kith_queries queries;
    kith_status status =
        kith_queries_open(model, &(kith_rows){.matrix = *matrix}, run, &queries, error);
    if (!status)
        status = kith_queries_predict_bounded(&queries, calibration, &job, out, error);
    kith_queries_close(&queries);
    return status;
}

/* `predicted` gets values and `bounds` all lower and then all upper ends; or classes and sets. */
PyObject *conformal_predict(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *fields, *calibration_bytes, *queries_array, *predicted, *bounds;
    Py_ssize_t n_threads;
    if (!PyArg_ParseTuple(arguments, "OOOnOO", &fields, &calibration_bytes, &queries_array,
                          &n_threads, &predicted, &bounds))
        return NULL;
    buffers held = {0};
    kith_rows rows = {0};
    kith_matrix queries = buffers_matrix(&held, queries_array);
    kith_model model = borrow_model(&held, fields, &rows);
    kith_calibration room;
    const kith_calibration *calibration = buffers_calibration(&held, calibration_bytes, &room);
    size_t n = queries.n_rows, n_classes = rows.targets.n_classes;
    kith_predictions out = {.n_rows = n};
    if (n_classes) {
        out.classes = buffers_write(&held, predicted, ITEM_INT32, n);
        out.sets = buffers_write(&held, bounds, ITEM_BOOL, n * n_classes);
    } else {
        out.values = buffers_write(&held, predicted, ITEM_FLOAT64, n);
        out.lower = buffers_write(&held, bounds, ITEM_FLOAT64, 2 * n);
        out.upper = out.lower ? out.lower + n : NULL;
    }
    if (!held.failed) {
        library_call call;
        kith_run run = call_begin(&call, n_threads);
        call_end(&call, predict(&model, calibration, &queries, &run, &out, &call.error));
    }
    return buffers_finish(&held);
}
