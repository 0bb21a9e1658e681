/* Between C's values and Python's. */
#include "binding.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

PyObject *text_to_python(const char *text)
{
    if (PyErr_Occurred())
        return NULL;
    /* A long message may have been cut within a character. */
    return text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace")
                : Py_NewRef(Py_None);
}

PyObject *array_to_python(const void *items, size_t n_items, size_t item_bytes)
{
    if (PyErr_Occurred())
        return NULL;
    return items ? PyByteArray_FromStringAndSize(items, (Py_ssize_t)(n_items * item_bytes))
                 : Py_NewRef(Py_None);
}

/* Freeing each array as soon as it is copied keeps the peak low. */
static PyObject *move_to_python(void *items, size_t n_items)
{
    PyObject *bytes = array_to_python(items || n_items ? items : "", n_items, sizeof(int64_t));
    free(items);
    return bytes;
}

PyObject *lists_to_python(kith_neighbours *lists)
{
    size_t n_entries = kith_neighbours_start(lists, lists->n_queries);
    PyObject *starts = move_to_python(lists->starts, lists->n_queries + 1);
    PyObject *rows = move_to_python(lists->rows, n_entries);
    PyObject *distances = move_to_python(lists->distances, n_entries);
    *lists = (kith_neighbours){0};
    return Py_BuildValue("NNN", starts, rows, distances);
}

PyObject *items_to_python(const void *items, size_t n_items, size_t item_bytes,
                          item_converter *convert, const void *context)
{
    PyObject *list = PyErr_Occurred() ? NULL : PyList_New((Py_ssize_t)n_items);
    for (size_t i = 0; list && i < n_items; i++) {
        PyObject *item = convert((const char *)items + i * item_bytes, context);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item))
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *listed_text_to_python(const void *text, const void *context)
{
    (void)context;
    return text_to_python(*(const char *const *)text);
}

PyObject *texts_to_python(const char *const *texts, size_t n_texts)
{
    return LIST_TO_PYTHON(texts, n_texts, listed_text_to_python, NULL);
}

const char **texts_from_python(PyObject *tuple, size_t *n_texts)
{
    Py_ssize_t n = PyErr_Occurred() ? -1 : PyTuple_Size(tuple);
    if (n < 0)
        return NULL;
    const char **texts = (const char **)PyMem_Calloc((size_t)n + 1, sizeof *texts);
    if (!texts) {
        PyErr_NoMemory();
        return NULL;
    }
    for (Py_ssize_t i = 0; i < n; i++)
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "s", &texts[i])) {
            PyMem_Free((void *)texts);
            return NULL;
        }
    if (n_texts)
        *n_texts = (size_t)n;
    return texts;
}

kith_filter filter_from_python(PyObject *fields)
{
    kith_filter filter = {0};
    PyObject *same;
    if (PyArg_ParseTuple(fields, "Oz", &same, &filter.before))
        filter.same = texts_from_python(same, NULL);
    return filter;
}

void filter_free(kith_filter *filter)
{
    PyMem_Free((void *)filter->same);
}

enum { N_PARAMETERS = KITH_SETTING_SEED - KITH_SETTING_K + 1 };

PyObject *parameters_to_python(const void *parameters, const void *context)
{
    (void)context;
    const kith_parameters *from = parameters;
    PyObject *values =
        Py_BuildValue("ndzzdzzzNNddzdK", from->k, from->radius, kith_outside_name(from->outside),
                      kith_metric_name(from->metric), from->p, kith_scale_name(from->scale),
                      kith_weighting_name(from->weighting), kith_ties_name(from->ties),
                      PyBool_FromLong(from->balanced), text_to_python(from->positive),
                      from->threshold, from->reject, kith_algorithm_name(from->algorithm),
                      from->recall, (unsigned long long)from->seed);
    PyObject *settings = values ? PyDict_New() : NULL;
    for (int i = 0; settings && i < N_PARAMETERS; i++) {
        kith_setting setting = (kith_setting)(KITH_SETTING_K + i);
        if (from->given & KITH_GIVEN(setting) &&
            PyDict_SetItemString(settings, setting_name(setting), PyTuple_GetItem(values, i)))
            Py_CLEAR(settings);
    }
    Py_XDECREF(values);
    return settings;
}

int parameters_from_python(PyObject *settings, void *parameters)
{
    kith_parameters out = {0};
    const char *keywords[N_PARAMETERS + 1] = {0};
    for (int i = 0; i < N_PARAMETERS; i++) {
        keywords[i] = setting_name((kith_setting)(KITH_SETTING_K + i));
        if (PyDict_Check(settings) && PyDict_GetItemString(settings, keywords[i]))
            out.given |= KITH_GIVEN(KITH_SETTING_K + i);
    }
    const char *outside = NULL, *metric = NULL, *scale = NULL, *weighting = NULL, *ties = NULL,
               *algorithm = NULL, *positive = "";
    Py_ssize_t k = 0;
    int balanced = false;
    unsigned long long seed = 0;
    PyObject *nothing = PyTuple_New(0);
    bool ok = nothing &&
              PyArg_ParseTupleAndKeywords(nothing, settings, "|$ndssdssspsddsdK", (char **)keywords,
                                          &k, &out.radius, &outside, &metric, &out.p, &scale,
                                          &weighting, &ties, &balanced, &positive, &out.threshold,
                                          &out.reject, &algorithm, &out.recall, &seed);
    Py_XDECREF(nothing);
    if (ok && strlen(positive) >= sizeof out.positive) {
        PyErr_Format(PyExc_ValueError, "positive must have under %d bytes", KITH_NAME_BYTES);
        return false;
    }
    memcpy(out.positive, positive, ok ? strlen(positive) : 0);
    out.k = (size_t)k;
    out.outside = outside_named(outside);
    out.metric = metric_named(metric);
    out.scale = scale_named(scale);
    out.weighting = weighting_named(weighting);
    out.ties = ties_named(ties);
    out.balanced = balanced;
    out.algorithm = algorithm_named(algorithm);
    out.seed = seed;
    *(kith_parameters *)parameters = out;
    return ok;
}

/* The struct, and then the limits of the classes. */
PyObject *calibration_to_python(kith_calibration *calibration)
{
    size_t n_limit_bytes = calibration ? 2 * calibration->n_classes * sizeof(double) : 0;
    PyObject *bytes = array_to_python(calibration, 1, sizeof *calibration);
    if (bytes && n_limit_bytes) {
        if (PyByteArray_Resize(bytes, (Py_ssize_t)(sizeof *calibration + n_limit_bytes)))
            Py_CLEAR(bytes);
        else
            memcpy(PyByteArray_AsString(bytes) + sizeof *calibration, calibration->class_limits,
                   n_limit_bytes);
    }
    kith_result_free(calibration);
    return bytes;
}

const kith_calibration *buffers_calibration(buffers *self, PyObject *bytes, kith_calibration *room)
{
    size_t n_bytes = 0;
    const char *given = bytes == Py_None ? NULL : buffers_list(self, bytes, ITEM_UINT8, &n_bytes);
    if (!given)
        return NULL;
    *room = (kith_calibration){0};
    memcpy(room, given, kith_min(n_bytes, sizeof *room));
    buffers_expect(self, n_bytes, sizeof *room + 2 * room->n_classes * sizeof(double));
    room->class_limits = room->n_classes ? (const void *)(given + sizeof *room) : NULL;
    return self->failed ? NULL : room;
}

PyObject *predictions_to_python(const kith_predictions *predictions, size_t n_classes)
{
    size_t n = predictions->n_rows;
    return Py_BuildValue("{sn sn sN sN sN sN sN sN}", "n_outside", predictions->n_outside,
                         "n_rejected", predictions->n_rejected, "classes",
                         array_to_python(predictions->classes, n, sizeof(int32_t)), "probabilities",
                         array_to_python(predictions->probabilities, n * n_classes, sizeof(double)),
                         "sets", array_to_python(predictions->sets, n * n_classes, sizeof(bool)),
                         "values", array_to_python(predictions->values, n, sizeof(double)), "lower",
                         array_to_python(predictions->lower, n, sizeof(double)), "upper",
                         array_to_python(predictions->upper, n, sizeof(double)));
}
