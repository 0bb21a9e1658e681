/* From neighbours to predictions. */
#include "binding.h"

typedef struct {
    kith_neighbours neighbours;
    kith_vote_options options;
} vote_request;

/* Reads the package's Poll. */
static vote_request borrow_poll(loans *lent, PyObject *fields, PyObject *row_weights, size_t n_rows)
{
    vote_request self = {0};
    PyObject *lists, *weights;
    Py_ssize_t k;
    const char *weighting;
    if (lent->failed || !PyArg_ParseTuple(fields, "OndsO", &lists, &k, &self.options.radius,
                                          &weighting, &weights)) {
        lent->failed = true;
        return self;
    }
    size_t n_entries;
    self.neighbours = loans_neighbours(lent, lists, &n_entries);
    self.options.k = (size_t)k;
    self.options.weighting = weighting_named(weighting);
    self.options.neighbour_weights = loans_read(lent, weights, ITEM_FLOAT64, n_entries);
    self.options.row_weights = loans_read(lent, row_weights, ITEM_FLOAT64, n_rows);
    return self;
}

PyObject *vote_classify(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *fields, *row_weights, *classes_array, *predicted_array, *shares_array;
    Py_ssize_t n_classes;
    const char *ties;
    if (!PyArg_ParseTuple(arguments, "OOOnsOO", &fields, &row_weights, &classes_array, &n_classes,
                          &ties, &predicted_array, &shares_array))
        return NULL;
    loans lent = {0};
    size_t n_rows;
    const int32_t *classes = loans_list(&lent, classes_array, ITEM_INT32, &n_rows);
    vote_request poll = borrow_poll(&lent, fields, row_weights, n_rows);
    poll.options.ties = ties_named(ties);
    size_t n_queries = poll.neighbours.n_queries;
    int32_t *predicted = loans_write(&lent, predicted_array, ITEM_INT32, n_queries);
    double *shares = NULL;
    if (shares_array != Py_None)
        shares = loans_write(&lent, shares_array, ITEM_FLOAT64, n_queries * (size_t)n_classes);
    if (!lent.failed) {
        library_call call;
        call_begin(&call, 1);
        call_end(&call, kith_vote_classify(&poll.neighbours, classes, n_rows, (size_t)n_classes,
                                           &poll.options, predicted, shares, &call.error));
    }
    return loans_finish(&lent);
}

PyObject *vote_regress(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *fields, *row_weights, *targets_array, *predicted_array;
    Py_ssize_t n_rows, n_outputs;
    if (!PyArg_ParseTuple(arguments, "OOO(nn)O", &fields, &row_weights, &targets_array, &n_rows,
                          &n_outputs, &predicted_array))
        return NULL;
    loans lent = {0};
    const double *targets =
        loans_require(&lent, targets_array, ITEM_FLOAT64, (size_t)n_rows * (size_t)n_outputs);
    vote_request poll = borrow_poll(&lent, fields, row_weights, (size_t)n_rows);
    double *predicted = loans_write(&lent, predicted_array, ITEM_FLOAT64,
                                    poll.neighbours.n_queries * (size_t)n_outputs);
    if (!lent.failed) {
        library_call call;
        call_begin(&call, 1);
        call_end(&call,
                 kith_vote_regress(&poll.neighbours, targets, (size_t)n_rows, (size_t)n_outputs,
                                   &poll.options, predicted, &call.error));
    }
    return loans_finish(&lent);
}
