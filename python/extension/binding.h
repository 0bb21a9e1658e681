/* What the parts of kithnn._kith share. A function that returns false or NULL has set an exception.
 *
 * The module is private to the package, which validates and converts. Here each buffer's type and
 * size are checked, so that no mistake there can reach outside an array. */
#ifndef KITH_PYTHON_BINDING_H
#define KITH_PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "schema/rows.h"

#include <kith/tasks.h>

#include <math.h>

/* The first six are kith_type's; bfloat16 travels as its bits. */
typedef enum {
    ITEM_FLOAT64,
    ITEM_FLOAT32,
    ITEM_UINT8,
    ITEM_FLOAT16,
    ITEM_UINT16,
    ITEM_INT8,
    ITEM_INT64,
    ITEM_UINT64,
    ITEM_INT32,
    ITEM_BOOL
} item_type;

const char *item_type_name(item_type type);

/* What an array of such rows holds. */
static inline item_type item_type_of(kith_type type)
{
    return type == KITH_BIT ? ITEM_UINT8 : (item_type)type;
}

/* The buffers that one call or one index has borrowed. Starts zeroed. After a failure, further
 * requests do nothing, so a caller makes them all and then tests `failed`. */
typedef struct {
    Py_buffer views[12];
    size_t n_views;
    bool failed;
} buffers;

/* The items of a contiguous array, which must be `n_items` many. NULL for None. */
const void *buffers_read(buffers *self, PyObject *array, item_type type, size_t n_items);

/* The same, but None is refused. */
const void *buffers_require(buffers *self, PyObject *array, item_type type, size_t n_items);
void *buffers_write(buffers *self, PyObject *array, item_type type, size_t n_items);

/* The items of a contiguous array of any size. */
const void *buffers_list(buffers *self, PyObject *array, item_type type, size_t *n_items);

/* Offsets that divide at most `n_entries` entries into lists. */
const int64_t *buffers_starts(buffers *self, PyObject *array, size_t n_entries, size_t *n_lists);

/* `rows` is a 2-D array, with or without gaps between rows; or (uint16 array, "bfloat16"); or
 * (packed uint8 array, "bool", n_bits); or CSR rows as (values, row_starts, columns, n_columns). */
kith_matrix buffers_matrix(buffers *self, PyObject *rows);

/* The same, but sparse rows are refused. */
kith_matrix buffers_dense(buffers *self, PyObject *rows);

/* The package's Lists, which are only to be read, whatever kith_neighbours allows. */
kith_neighbours buffers_neighbours(buffers *self, PyObject *lists, size_t *n_entries);

/* One output's targets: class numbers, or values if `n_classes` is 0. */
kith_targets buffers_targets(buffers *self, PyObject *array, Py_ssize_t n_classes, size_t *n_rows);

/* The package's Space. */
kith_space buffers_space(buffers *self, PyObject *fields, size_t n_columns);

/* The package's Vote, and the weight of each of `n_rows` rows or None. */
kith_vote_options buffers_vote(buffers *self, PyObject *fields, PyObject *row_weights,
                               size_t n_rows, kith_neighbours *neighbours);

/* The package's RowFilter.native, in a filter's `allowed`, `excluded` and `excluded_starts`. */
kith_filter buffers_row_filter(buffers *self, PyObject *fields, size_t n_rows, size_t n_queries);

/* Fails unless two sizes agree. */
void buffers_expect(buffers *self, size_t n_given, size_t n_expected);

/* Reads a tuple as PyArg_ParseTuple does. */
bool buffers_unpack(buffers *self, PyObject *fields, const char *format, ...);

void buffers_release(buffers *self);

/* Releases the buffers, and gives a method its result: None, or NULL if an exception is set. */
PyObject *buffers_finish(buffers *self);

/* One call into the library, made without the GIL. */
typedef struct {
    PyThreadState *thread;
    double next_check_seconds;
    bool is_interrupted;
    kith_error error;
    kith_diagnostics diagnostics;
} library_call;

/* Releases the GIL. Signal handlers still run during a call that is given the result. */
kith_run call_begin(library_call *self, Py_ssize_t n_threads);

/* Takes the GIL back, and turns a failure into an exception whose `cause` is the kith_cause. */
bool call_end(library_call *self, kith_status status);

/* Likewise, and appends (is_warning, message, cause) to a list for each diagnostic. */
bool call_end_diagnosed(library_call *self, kith_status status, PyObject *diagnostics);

/* ---- Between C's values and Python's. Those that make objects do nothing after a failure. ---- */

/* None, or NULL after a failure. */
static inline PyObject *none_if(bool ok)
{
    return ok ? Py_NewRef(Py_None) : NULL;
}

/* None for NULL. */
PyObject *text_to_python(const char *text);

/* A bytearray, or None for NULL. */
PyObject *array_to_python(const void *items, size_t n_items, size_t item_bytes);

/* (starts, rows, distances) as bytearrays. It frees the lists. */
PyObject *lists_to_python(kith_neighbours *lists);

typedef PyObject *item_converter(const void *item, const void *context);

/* A list of the converted items. */
#define LIST_TO_PYTHON(items, n_items, convert, context)                                           \
    items_to_python(items, n_items, sizeof *(items), convert, context)
PyObject *items_to_python(const void *items, size_t n_items, size_t item_bytes,
                          item_converter *convert, const void *context);
PyObject *texts_to_python(const char *const *texts, size_t n_texts);

/* The strings of a tuple, which must outlive them, and then NULL. For PyMem_Free. */
const char **texts_from_python(PyObject *tuple, size_t *n_texts);

/* From (same, before): a tuple, and a string or None. Free it even after a failure. */
kith_filter filter_from_python(PyObject *fields);
void filter_free(kith_filter *filter);

/* A dict of the settings that are given, and back. The second suits PyArg_ParseTuple's O&. */
PyObject *parameters_to_python(const void *parameters, const void *context);
int parameters_from_python(PyObject *settings, void *parameters);

/* Python only keeps a calibration and hands it back, so it travels as bytes. Frees it. */
PyObject *calibration_to_python(kith_calibration *calibration);
const kith_calibration *buffers_calibration(buffers *self, PyObject *bytes, kith_calibration *room);

/* A dict of the arrays, as bytearrays or None, and the counts. */
PyObject *predictions_to_python(const kith_predictions *predictions, size_t n_classes);

/* ---- Names ---- */

/* NULL gives the default. An unknown name gives the value after the last, which the library
 * refuses. */
kith_type type_named(const char *name);
kith_metric metric_named(const char *name);
kith_algorithm algorithm_named(const char *name);
kith_weighting weighting_named(const char *name);
kith_ties ties_named(const char *name);
kith_scale scale_named(const char *name);
kith_outside outside_named(const char *name);
kith_task task_named(const char *name);
kith_spellings spellings_named(const char *name);
kith_projection_kind projection_named(const char *name);
kith_pruning pruning_named(const char *name);

/* Without the enumeration's prefix: "seed", "BAD_CELL". NULL for the first value. */
const char *setting_name(kith_setting setting);
const char *code_name(kith_code code);

/* A dict with the names of some enumerations' values. */
PyObject *names_to_python(void);

/* ---- Files ---- */

/* A whole file's address and the owner of its mapping; or None if it cannot be mapped. */
PyObject *mapping_create(PyObject *module, PyObject *arguments);

/* Calls a function with the descriptor of a new file, which then takes a path's place. */
PyObject *file_replace(PyObject *module, PyObject *arguments);

/* ---- drop_in/: for the scikit-learn classes ---- */

extern PyType_Spec index_spec;

/* The index of a kithnn._kith.Index; NULL, with an exception, for any other object. */
const kith_index *index_inside(PyObject *object);
PyObject *index_info_to_python(const kith_index_info *info);

PyObject *lists_merge(PyObject *module, PyObject *arguments);
PyObject *vote_classify(PyObject *module, PyObject *arguments);
PyObject *vote_regress(PyObject *module, PyObject *arguments);
PyObject *tune_scores(PyObject *module, PyObject *arguments);
PyObject *tune_default_ks(void);
PyObject *conformal_calibrate(PyObject *module, PyObject *arguments);
PyObject *conformal_predict(PyObject *module, PyObject *arguments);
PyObject *explain_votes(PyObject *module, PyObject *arguments);
PyObject *explain_columns(PyObject *module, PyObject *arguments);
PyObject *audit_labels(PyObject *module, PyObject *arguments);
PyObject *audit_outliers(PyObject *module, PyObject *arguments);
PyObject *audit_reachabilities(PyObject *module, PyObject *arguments);
PyObject *audit_outlier_factors(PyObject *module, PyObject *arguments);
PyObject *impute_values(PyObject *module, PyObject *arguments);
PyObject *whiten_measure(PyObject *module, PyObject *arguments);
PyObject *whiten_factorise(PyObject *module, PyObject *arguments);
PyObject *whiten_rows(PyObject *module, PyObject *arguments);
PyObject *shrink_prune(PyObject *module, PyObject *arguments);
PyObject *shrink_centres(PyObject *module, PyObject *arguments);

/* ---- model/: for the table estimators and kithnn.Index ---- */

PyObject *table_create(PyObject *module, PyObject *arguments);
PyObject *table_from_matrix(PyObject *module, PyObject *arguments);

/* A bytearray of flags: whether each row of the first column is missing. */
PyObject *table_find_gaps(PyObject *module, PyObject *arguments);

/* For PyArg_ParseTuple's O&: the `const kith_table *` in what those return, or NULL for None. */
int table_or_none(PyObject *object, void *table);
int table_required(PyObject *object, void *table);

/* False without a table, and past the last column of a sparse one. */
bool is_text_column(const kith_table *table, size_t column);

extern PyType_Spec model_spec;

/* The model of a kithnn._kith.Model; NULL, with an exception, for any other object. */
kith_model *model_inside(PyObject *object);

/* An object of this type, which takes over the model even if it fails. */
PyObject *model_wrap(PyTypeObject *type, kith_model *model);

/* changes.c: adding, removing and saving. */
PyObject *model_next_number(PyObject *self, PyObject *nothing);
PyObject *model_read_addition(PyObject *self, PyObject *arguments);
PyObject *model_take_addition(PyObject *self, PyObject *arguments);
PyObject *model_committed(PyObject *self, PyObject *arguments);
PyObject *model_without(PyObject *self, PyObject *arguments);
PyObject *model_save(PyObject *self, PyObject *arguments);

/* vectors.c: a model of vectors, for kithnn.Index. */
PyObject *vectors_create(PyObject *type, PyObject *arguments);
PyObject *vectors_describe(PyObject *self, PyObject *nothing);
PyObject *vectors_name(PyObject *self, PyObject *nothing);
PyObject *vectors_add(PyObject *self, PyObject *arguments);
PyObject *vectors_remove(PyObject *self, PyObject *arguments);
PyObject *vectors_find(PyObject *self, PyObject *arguments);
PyObject *vectors_integer_ids(PyObject *self, PyObject *arguments);
PyObject *vectors_copy(PyObject *self, PyObject *rows_array);
PyObject *vectors_search(PyObject *self, PyObject *arguments);

/* An array of rows of the model. */
const int64_t *buffers_model_rows(buffers *self, PyObject *array, const kith_model *model,
                                  size_t *n_rows);

/* A list of the columns, by descending importance, of which so many have their curves. */
PyObject *model_importances(PyObject *self, PyObject *arguments);

/* A list of (column, rows, donors), with bytearrays of size_t. */
PyObject *model_impute(PyObject *self, PyObject *arguments);

/* Methods that give a result with its web page. */
PyObject *model_explain(PyObject *self, PyObject *arguments);
PyObject *model_audit(PyObject *self, PyObject *arguments);
PyObject *model_evaluate(PyObject *self, PyObject *arguments);
PyObject *model_shrink(PyObject *self, PyObject *arguments);

#endif
