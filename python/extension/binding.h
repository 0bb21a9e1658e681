/* What the parts of kithnn._kith share. A function that returns false or NULL has set an exception.
 *
 * The module is private to the package, which validates and converts. Here each buffer's type and
 * size are checked, so that no mistake there can reach outside an array. */
#ifndef KITH_PYTHON_BINDING_H
#define KITH_PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <kith/learn.h>
#include <kith/prepare.h>

/* The first three are kith_type's. */
typedef enum {
    ITEM_FLOAT64,
    ITEM_FLOAT32,
    ITEM_UINT8,
    ITEM_INT64,
    ITEM_INT32,
    ITEM_BOOL
} item_type;

const char *item_type_name(item_type type);

/* The buffers that one call or one index has borrowed. Starts zeroed. After a failure, further
 * requests do nothing, so a caller makes them all and then tests `failed`. */
typedef struct {
    Py_buffer views[12];
    size_t n_views;
    bool failed;
} loans;

/* The items of a contiguous array, which must be `n_items` many. NULL for None. */
const void *loans_read(loans *self, PyObject *array, item_type type, size_t n_items);

/* The same, but None is refused. */
const void *loans_require(loans *self, PyObject *array, item_type type, size_t n_items);
void *loans_write(loans *self, PyObject *array, item_type type, size_t n_items);

/* The items of a contiguous array of any size. */
const void *loans_list(loans *self, PyObject *array, item_type type, size_t *n_items);

/* Offsets that divide at most `n_entries` entries into lists. */
const int64_t *loans_starts(loans *self, PyObject *array, size_t n_entries, size_t *n_lists);

/* `rows` is a 2-D array, with or without gaps between rows, or CSR rows as (values, row_starts,
 * columns, n_columns). */
kith_matrix loans_matrix(loans *self, PyObject *rows);

/* The package's Lists, which are only to be read, whatever kith_neighbours allows. */
kith_neighbours loans_neighbours(loans *self, PyObject *lists, size_t *n_entries);

/* One output's targets: class numbers, or values if `n_classes` is 0. */
kith_targets loans_targets(loans *self, PyObject *array, Py_ssize_t n_classes, size_t *n_rows);

/* The package's Space. */
kith_space loans_space(loans *self, PyObject *fields, size_t n_columns);

/* The package's Poll, and the weight of each of `n_rows` rows or None. */
kith_vote_options loans_poll(loans *self, PyObject *fields, PyObject *row_weights, size_t n_rows,
                             kith_neighbours *neighbours);

/* Fails unless two sizes agree. */
void loans_expect(loans *self, size_t n_given, size_t n_expected);

/* Reads a tuple as PyArg_ParseTuple does. */
bool loans_unpack(loans *self, PyObject *fields, const char *format, ...);

void loans_return(loans *self);

/* Returns the buffers, and gives a method its result: None, or NULL if an exception is set. */
PyObject *loans_finish(loans *self);

/* One call into the library, made without the GIL. */
typedef struct {
    PyThreadState *thread;
    double next_check_seconds;
    bool is_interrupted;
    kith_error error;
} library_call;

/* Releases the GIL. Signal handlers still run during a call that is given the result. */
kith_run call_begin(library_call *self, Py_ssize_t n_threads);

/* Takes the GIL back, and turns a failure into an exception. */
bool call_end(library_call *self, kith_status status);

/* An unknown name gives the value after the last, which the library refuses. */
kith_metric metric_named(const char *name);
kith_algorithm algorithm_named(const char *name);
kith_weighting weighting_named(const char *name);
kith_ties ties_named(const char *name);

extern PyType_Spec index_spec;

/* The index of a kithnn._kith.Index; NULL, with an exception, for any other object. */
const kith_index *index_inside(PyObject *object);

PyObject *lists_merge(PyObject *module, PyObject *arguments);
PyObject *vote_classify(PyObject *module, PyObject *arguments);
PyObject *vote_regress(PyObject *module, PyObject *arguments);
PyObject *tune_scores(PyObject *module, PyObject *arguments);
PyObject *bounds_calibrate(PyObject *module, PyObject *arguments);
PyObject *bounds_predict(PyObject *module, PyObject *arguments);
PyObject *explain_votes(PyObject *module, PyObject *arguments);
PyObject *explain_columns(PyObject *module, PyObject *arguments);
PyObject *audit_labels(PyObject *module, PyObject *arguments);
PyObject *audit_outliers(PyObject *module, PyObject *arguments);
PyObject *shrink_prune(PyObject *module, PyObject *arguments);
PyObject *shrink_centres(PyObject *module, PyObject *arguments);

#endif
