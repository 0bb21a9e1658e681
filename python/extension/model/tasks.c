/* The methods of kithnn._kith.Model whose results have a web page. It is written at once, since it
 * reads the model, which may change later. */
#include "binding.h"

#include "base/bytes.h"
#include "report/html/pages.h"
#include "report/images.h"
#include "report/scores.h"

#include <stdlib.h>

/* Writes the page unless the task has failed. */
static kith_status write_page(kith_status status, const kith_model *model,
                              kith_report_options report, kith_writer *page, kith_error *error)
{
    if (status)
        return status;
    status = kith_model_report(model, &report, kith_writer_take, page, error);
    return page->failed ? KITH_ERR_MEMORY : status;
}

/* Gives (fields, page), and frees the page and the result. `fields` is NULL after a failure. */
static PyObject *finish(PyObject *fields, kith_writer *page, const void *result)
{
    PyObject *pair =
        fields ? Py_BuildValue("Ny#", fields, page->bytes, (Py_ssize_t)page->n_bytes) : NULL;
    free(page->bytes);
    kith_result_free(result);
    return pair;
}

/* A page draws such rows from their values. */
static bool has_images(const kith_model *model)
{
    return kith_images_of(model, 0, 0).width > 0;
}

/* ---- Explaining ---- */

static PyObject *cell_to_python(const void *item, const void *context)
{
    (void)context;
    const kith_explained_cell *cell = item;
    const char *text = cell->is_imputed || !*cell->text ? NULL : cell->text;
    return Py_BuildValue("Nd", text_to_python(text), cell->share);
}

static PyObject *column_to_python(const void *item, const void *model)
{
    const kith_explained_column *column = item;
    char buffer[KITH_NAME_BYTES];
    kith_column_info info = kith_model_column(model, column->column, buffer);
    return Py_BuildValue("nNNN", column->column, text_to_python(info.name),
                         PyBool_FromLong(is_text_column(info.table, info.column)),
                         cell_to_python(&column->query, NULL));
}

static PyObject *neighbour_to_python(const void *item, const void *explanation)
{
    const kith_explained_neighbour *neighbour = item;
    size_t n_columns = ((const kith_explanation *)explanation)->n_columns;
    return Py_BuildValue("nddN", neighbour->name.row, neighbour->distance, neighbour->vote_share,
                         LIST_TO_PYTHON(neighbour->cells, n_columns, cell_to_python, NULL));
}

static PyObject *vote_to_python(const void *item, const void *context)
{
    (void)context;
    const kith_class_vote *vote = item;
    return Py_BuildValue("id", vote->class_number, vote->share);
}

static PyObject *contribution_to_python(const void *item, const void *context)
{
    (void)context;
    const kith_contribution *contribution = item;
    return Py_BuildValue("nd", contribution->column, contribution->amount);
}

static PyObject *explanation_to_python(const kith_explanation *why, const kith_model *model)
{
    return Py_BuildValue(
        "{sd sd sd sd sN si sd sN sN sN sN}", "n_effective", why->n_effective, "probability",
        why->probability, "baseline", why->baseline, "other_contribution", why->other_contribution,
        "contributions",
        LIST_TO_PYTHON(why->contributions, why->n_contributions, contribution_to_python, NULL),
        "class", why->predicted_class, "value", why->predicted_value, "is_tied",
        PyBool_FromLong(why->is_tied), "votes",
        LIST_TO_PYTHON(why->votes, why->n_votes, vote_to_python, NULL), "neighbours",
        LIST_TO_PYTHON(why->neighbours, why->n_neighbours, neighbour_to_python, why), "columns",
        LIST_TO_PYTHON(why->columns, why->n_columns, column_to_python, model));
}

PyObject *model_explain(PyObject *self, PyObject *arguments)
{
    const kith_model *model = model_inside(self);
    const kith_table *queries;
    Py_ssize_t row, n_threads;
    PyObject *columns, *diagnostics;
    if (!PyArg_ParseTuple(arguments, "O&nOnO", table_required, &queries, &row, &columns, &n_threads,
                          &diagnostics))
        return NULL;
    KITH_SCOPED(filter_free) kith_filter filter = filter_from_python(columns);
    if (!filter.same)
        return NULL;
    kith_explanation *why = NULL;
    kith_writer page = {0};
    library_call call;
    kith_explain_options options = {.with_values = has_images(model),
                                    .filter = filter,
                                    .diagnostics = &call.diagnostics,
                                    .run = call_begin(&call, n_threads)};
    kith_status status =
        kith_model_explain(model, queries, (size_t)row, &options, &why, &call.error);
    kith_report_options report = {.explanation = why,
                                  .test_source = kith_table_describe(queries)->source};
    status = write_page(status, model, report, &page, &call.error);
    bool ok = call_end_diagnosed(&call, status, diagnostics);
    return finish(ok ? explanation_to_python(why, model) : NULL, &page, why);
}

/* ---- Auditing ---- */

static PyObject *row_to_python(const void *row, const void *context)
{
    (void)context;
    return PyLong_FromSize_t(((const kith_named_row *)row)->row);
}

static PyObject *finding_to_python(const void *item, const void *context)
{
    (void)context;
    const kith_finding *finding = item;
    return Py_BuildValue("ndNdd", finding->name.row, finding->score,
                         text_to_python(finding->suggested_name), finding->suggested_value,
                         finding->mean_distance);
}

static PyObject *group_to_python(const void *item, const void *context)
{
    (void)context;
    const kith_duplicate_group *group = item;
    return Py_BuildValue("NN", PyBool_FromLong(group->is_conflicting),
                         LIST_TO_PYTHON(group->rows, group->n_rows, row_to_python, NULL));
}

static PyObject *audit_to_python(const kith_audit *audit)
{
    return Py_BuildValue(
        "{sN sN sN sd s{sn sn sn sn}}", "labels",
        LIST_TO_PYTHON(audit->labels, audit->n_labels, finding_to_python, NULL), "outliers",
        LIST_TO_PYTHON(audit->outliers, audit->n_outliers, finding_to_python, NULL), "groups",
        LIST_TO_PYTHON(audit->groups, audit->n_groups, group_to_python, NULL), "median_distance",
        audit->median_distance, "totals", "labels", audit->total_labels, "duplicates",
        audit->total_duplicates, "groups", audit->total_groups, "conflicting",
        audit->total_conflicting);
}

PyObject *model_audit(PyObject *self, PyObject *arguments)
{
    const kith_model *model = model_inside(self);
    Py_ssize_t k, max_listed, n_threads;
    if (!PyArg_ParseTuple(arguments, "nnn", &k, &max_listed, &n_threads))
        return NULL;
    kith_audit *audit = NULL;
    kith_writer page = {0};
    library_call call;
    kith_audit_options options = {.n_neighbours = (size_t)k,
                                  .max_listed = (size_t)max_listed,
                                  .with_values = has_images(model),
                                  .run = call_begin(&call, n_threads)};
    kith_status status = kith_model_audit(model, &options, &audit, &call.error);
    status = write_page(status, model, (kith_report_options){.audit = audit}, &page, &call.error);
    return finish(call_end(&call, status) ? audit_to_python(audit) : NULL, &page, audit);
}

/* ---- Evaluating ---- */

static PyObject *class_score_to_python(const void *item, const void *evaluation)
{
    const kith_evaluation *result = evaluation;
    const kith_class_score *score = item;
    const kith_class_ranking *ranking = &result->probabilities.per_class[score - result->per_class];
    return Py_BuildValue("{sn sn sd sd sd sd sd sd}", "n_true", score->n_true, "n_predicted",
                         score->n_predicted, "precision", score->precision, "recall", score->recall,
                         "f1", score->f1, "roc_auc", ranking->roc_auc, "average_precision",
                         ranking->average_precision, "coverage", ranking->coverage);
}

static PyObject *mistake_to_python(const void *item, const void *context)
{
    (void)context;
    const kith_explanation *why = *(const kith_explanation *const *)item;
    return Py_BuildValue("nKNNd", why->query.row, (unsigned long long)why->query.number,
                         text_to_python(why->query.label), text_to_python(why->predicted_name),
                         why->predicted_value);
}

static PyObject *scores_to_python(const kith_evaluation *result)
{
    const kith_classification_score *classes = &result->classification;
    const kith_regression_score *values = &result->regression;
    if (result->task == KITH_REGRESS)
        return Py_BuildValue("{sd sd sd}", "rmse", values->rmse, "mae", values->mae, "r2",
                             values->r2);
    return Py_BuildValue("{sd sd sd sd sd sd sd}", "accuracy", classes->accuracy,
                         "balanced_accuracy", classes->balanced_accuracy, "macro_f1",
                         classes->macro_f1, "majority_accuracy", classes->majority_accuracy,
                         "log_loss", result->probabilities.log_loss, "roc_auc",
                         result->probabilities.roc_auc, "average_precision",
                         result->probabilities.average_precision);
}

static PyObject *targets_to_python(const int32_t *classes, const double *values, size_t n_rows)
{
    return classes ? array_to_python(classes, n_rows, sizeof *classes)
                   : array_to_python(values, n_rows, sizeof *values);
}

static PyObject *left_out_to_python(const void *item, const void *context)
{
    (void)context;
    const kith_unused_column *column = item;
    return Py_BuildValue("Ns", text_to_python(column->name), kith_role_name(column->role));
}

static PyObject *warning_to_python(const void *item, const void *context)
{
    (void)context;
    return text_to_python(((const kith_diagnostic *)item)->message);
}

static PyObject *side_score_to_python(const void *item, const void *context)
{
    (void)context;
    const kith_side_score *side = item;
    const kith_scores *scores = side->scores;
    return Py_BuildValue("sN{sd sd sd sd sd sd}", side->key, text_to_python(side->remark.text),
                         "accuracy", scores->accuracy, "balanced_accuracy",
                         scores->balanced_accuracy, "macro_f1", scores->macro_f1, "rmse",
                         scores->rmse, "mae", scores->mae, "r2", scores->r2);
}

static PyObject *caveats_to_python(const kith_evaluation *result)
{
    const kith_caveats *caveats = &result->caveats;
    kith_side_score sides[KITH_MAX_SIDE_SCORES];
    size_t n_sides = kith_list_side_scores(result, sides);
    return Py_BuildValue(
        "{sN s{ss sN sN sn sN} sN sN sN}", "target", text_to_python(caveats->target), "split",
        "kind", kith_split_kind(caveats, kith_is_split(&result->split)), "time",
        text_to_python(caveats->time), "group", text_to_python(caveats->group), "n_copies",
        caveats->n_copies, "description", text_to_python(caveats->split), "left_out",
        LIST_TO_PYTHON(caveats->left_out, caveats->n_left_out, left_out_to_python, NULL),
        "warnings", LIST_TO_PYTHON(caveats->warnings, caveats->n_warnings, warning_to_python, NULL),
        "sides", LIST_TO_PYTHON(sides, n_sides, side_score_to_python, NULL));
}

static PyObject *evaluation_to_python(const kith_evaluation *result)
{
    size_t n_classes = result->n_classes, n_folds = result->by_fold ? result->split.n_folds : 0;
    return Py_BuildValue(
        "{sN sn sn sn sn sd sN s{sd sd} sN sN sN sN sN sN sN sN}", "caveats",
        caveats_to_python(result), "n_train", result->n_train, "n_test", result->n_test,
        "n_outside", result->n_outside, "n_rejected", result->n_rejected, "level",
        result->coverage.level, "scores", scores_to_python(result), "coverage", "coverage",
        result->coverage.coverage, "mean_width", result->coverage.mean_width, "parameters",
        parameters_to_python(&result->parameters, NULL), "by_fold",
        LIST_TO_PYTHON(result->by_fold, n_folds, parameters_to_python, NULL), "class_names",
        texts_to_python(result->class_names, n_classes), "per_class",
        LIST_TO_PYTHON(result->per_class, n_classes, class_score_to_python, result), "confusion",
        array_to_python(result->confusion, n_classes * n_classes, sizeof(size_t)), "true",
        targets_to_python(result->true_classes, result->true_values, result->n_test), "predicted",
        targets_to_python(result->predicted_classes, result->predicted_values, result->n_test),
        "mistakes",
        items_to_python(result->mistakes, result->n_mistakes, sizeof(void *), mistake_to_python,
                        NULL));
}

PyObject *model_evaluate(PyObject *self, PyObject *arguments)
{
    const kith_model *model = model_inside(self);
    kith_evaluate_options options = {0};
    int is_for_scores = false; /* alone, so that the page needs no mistakes and no curves */
    Py_ssize_t n_folds, memory_bytes, n_threads;
    PyObject *diagnostics;
    if (!PyArg_ParseTuple(arguments, "O&O&O&nddnnO|p", table_or_none, &options.test, table_or_none,
                          &options.test_labels, parameters_from_python, &options.parameters,
                          &n_folds, &options.split.holdout, &options.level, &memory_bytes,
                          &n_threads, &diagnostics, &is_for_scores))
        return NULL;
    if (!is_for_scores)
        kith_ask_for_mistakes(&options, has_images(model));
    options.split.n_folds = (size_t)n_folds;
    options.memory_bytes = (size_t)memory_bytes;
    kith_evaluation *result = NULL;
    kith_writer page = {0};
    library_call call;
    options.run = call_begin(&call, n_threads);
    options.diagnostics = &call.diagnostics;
    kith_status status = kith_model_evaluate(model, &options, &result, &call.error);
    kith_report_options report = {
        .evaluation = result,
        .test_source = options.test ? kith_table_describe(options.test)->source : NULL};
    status = write_page(status, model, report, &page, &call.error);
    bool ok = call_end_diagnosed(&call, status, diagnostics);
    return finish(ok ? evaluation_to_python(result) : NULL, &page, result);
}

/* ---- Shrinking ---- */

static PyObject *cost_to_python(const void *item, const void *context)
{
    (void)context;
    const kith_size_cost *cost = item;
    return Py_BuildValue("{sn sn sz sn sn sd sd sd}", "n_rows", cost->n_rows, "n_dims",
                         cost->n_dims, "method", kith_pruning_name(cost->size.pruning),
                         "file_bytes", cost->file_bytes, "n_neighbors", cost->applied.k,
                         "predict_seconds", cost->predict_seconds, "score", cost->score, "loss",
                         cost->loss);
}

/* Takes over the model, which may be NULL. */
static PyObject *sizes_to_python(const kith_size_table *table, PyTypeObject *type, kith_model *made)
{
    return Py_BuildValue("{sN sn sN sN sN}", "model",
                         made ? model_wrap(type, made) : Py_NewRef(Py_None), "n_validation",
                         table->n_validation, "full", cost_to_python(&table->full, NULL), "made",
                         cost_to_python(&table->made, NULL), "sizes",
                         LIST_TO_PYTHON(table->sizes, table->n_sizes, cost_to_python, NULL));
}

PyObject *model_shrink(PyObject *self, PyObject *arguments)
{
    const kith_model *model = model_inside(self);
    kith_shrink_options options = {0};
    kith_size *size = &options.size;
    const char *projection, *pruning;
    Py_ssize_t n_dims, n_rows, n_threads;
    PyObject *diagnostics;
    if (!PyArg_ParseTuple(arguments, "(ndzzndd)O&O&O&dnO", &n_dims, &size->variance, &projection,
                          &pruning, &n_rows, &size->row_share, &options.max_loss,
                          parameters_from_python, &options.parameters, table_or_none, &options.test,
                          table_or_none, &options.test_labels, &options.holdout, &n_threads,
                          &diagnostics))
        return NULL;
    size->n_dims = (size_t)n_dims;
    size->n_rows = (size_t)n_rows;
    size->projection = projection_named(projection);
    size->pruning = pruning_named(pruning);
    options.has_max_loss = !isnan(options.max_loss);

    kith_model *made = NULL;
    kith_size_table *table = NULL;
    kith_writer page = {0};
    library_call call;
    options.run = call_begin(&call, n_threads);
    options.diagnostics = &call.diagnostics;
    kith_status status = kith_model_shrink(model, &options, &made, &table, &call.error);
    kith_report_options report = {
        .sizes = table,
        .test_source = options.test ? kith_table_describe(options.test)->source : NULL};
    status = write_page(status, model, report, &page, &call.error);
    if (call_end_diagnosed(&call, status, diagnostics))
        return finish(sizes_to_python(table, Py_TYPE(self), made), &page, table);
    kith_model_free(made);
    return finish(NULL, &page, table);
}
