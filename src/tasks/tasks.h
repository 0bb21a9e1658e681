/* What the tasks need of each other. From the bottom up: relations, explain and conformal, then
 * validate, then audit and shrink. */
#ifndef KITH_TASKS_TASKS_H
#define KITH_TASKS_TASKS_H

#include "model/model.h"
#include "tasks/options.h"

/* As kith_index_search, in an index of `rows` that lasts for this one search. */
static inline kith_status kith_search_once(const kith_matrix *rows, kith_index_options options,
                                           const kith_matrix *queries, const kith_neighbours *lists,
                                           kith_error *error)
{
    KITH_SCOPED(kith_index_release) kith_index *index = NULL;
    kith_search_options search = {.run = options.run};
    options.borrow = true;
    options.run = kith_run_without_progress(&search.run);
    KITH_TRY(kith_index_create(rows, &options, &index, error));
    return kith_index_search(index, queries, lists->k, &search, lists->rows, lists->distances,
                             error);
}

/* Those that a scan of it reads. */
static inline size_t kith_matrix_count_values(const kith_matrix *rows)
{
    return kith_matrix_is_sparse(rows) ? kith_matrix_count_stored(rows)
                                       : rows->n_rows * rows->n_columns;
}

/* The first row from `row` on that has another value of the feature, and no gap; or the end. */
static inline size_t kith_matrix_find_other(const kith_matrix *rows, size_t row, size_t feature,
                                            double value)
{
    while (row < rows->n_rows && !islessgreater(kith_matrix_value(rows, row, feature), value))
        row++;
    return row;
}

/* ---- commit.c and update.c ---- */

/* As kith_model_commit, but it gives a new model, which borrows nothing. The changes are the
 * model's own, or any others if it has none. */
kith_status kith_model_with_changes(const kith_model *model, const kith_changes *changes,
                                    const kith_update_options *options, kith_model **out,
                                    kith_error *error);

/* As kith_model_remove, likewise, for a model without deferred changes. */
kith_status kith_model_without_rows(const kith_model *model, const char *const *ids, size_t n_ids,
                                    const kith_update_options *options, kith_model **out,
                                    kith_error *error);

/* The first half of kith_model_add, which changes nothing: it reads the rows and diagnoses them.
 * Release the addition even after a failure. */
kith_status kith_model_read_addition(const kith_model *model, const kith_table *table,
                                     const kith_update_options *options, kith_addition *addition,
                                     kith_error *error);

/* The second half. It takes over the addition if it succeeds. */
kith_status kith_model_take_addition(kith_model *model, kith_addition *addition,
                                     const kith_update_options *options, kith_error *error);

/* ---- learn.c ---- */

/* The parameters that a caller gave, before merging. Only a learned space can read text beside
 * other features, so for such rows they ask for one, unless they name another scale or metric. */
kith_parameters kith_imply_space(const kith_model *model, const kith_parameters *given);

/* Settles what merged parameters leave open of the space, where the model's rows call for one: a
 * learned space, or the cosine of texts. */
kith_status kith_choose_space(const kith_model *model, kith_parameters *parameters,
                              kith_error *error);

/* Gives, for each of the table's columns, whether it is a text that clearly adds to the other
 * features; or NULL if none is. The caller frees that. */
kith_status kith_try_texts(const kith_table *table, const kith_schema_options *options,
                           bool **is_useful, kith_error *error);

/* ---- explain/ ---- */

/* As kith_model_explain, for one of the queries. It has a label if they have targets. */
kith_status kith_queries_explain(const kith_queries *queries, size_t query,
                                 const kith_explain_options *options, bool with_contributions,
                                 kith_explanation **explanation, kith_error *error);

/* ---- conformal/ ---- */

/* As kith_queries_predict, with the intervals or sets too, unless `calibration` is NULL. */
kith_status kith_queries_predict_bounded(const kith_queries *queries,
                                         const kith_calibration *calibration, kith_job *job,
                                         kith_predictions *out, kith_error *error);

/* ---- validate/ ---- */

/* Tunes what the merged `parameters` leave open on the model's related rows, so that nothing is. */
kith_status kith_auto_tune(const kith_model *model, kith_parameters *parameters,
                           const kith_run *run, kith_choice *choice, kith_error *error);

#define KITH_NO_FOLD SIZE_MAX

/* Deals related rows into folds numbered from 0; a holdout is fold 0. Forward in time, some rows
 * are in KITH_NO_FOLD. The split's folds become fewer where the groups or the times that Kith found
 * allow no more. The caller frees `*folds`. */
kith_status kith_split_rows(const kith_rows *rows, kith_split *split, uint64_t seed, size_t **folds,
                            kith_error *error);

/* Copies the rows that are in `fold`, and those that may judge all of them. */
kith_status kith_rows_of_fold(const kith_rows *rows, const size_t *folds, size_t fold,
                              kith_rows *held, kith_rows *training, kith_error *error);

/* Scores lists of `n_rows` rows with these `targets` against each query's `truth`. Of the
 * parameters it reads ties and balanced; the grid lists distinct weightings and ascending ks.
 * Writes n_ks scores for each weighting in turn. */
kith_status kith_tune_neighbours(const kith_neighbours *neighbours, const kith_targets *targets,
                                 size_t n_rows, const kith_targets *truth,
                                 const kith_tune_options *options, kith_scores *scores,
                                 kith_error *error);

/* Derives a model whose rows are related. Fails unless they are labelled and were not pruned. */
kith_status kith_model_open_to_split(const kith_model *model, const kith_run *run, kith_model **out,
                                     kith_error *error);

/* Whether the column that orders the rows in time should stay a feature, if it is one. */
kith_status kith_try_time_as_feature(const kith_model *model, const kith_run *run, bool *is_useful,
                                     kith_error *error);

/* Of a model whose related rows have no times: the date on which its score rests, as a column of
 * the training table; or KITH_NO_COLUMN. */
kith_status kith_find_predictive_date(const kith_model *model, const kith_run *run, size_t *column,
                                      kith_error *error);

/* These fill in zeroed caveats. The last is always needed, and checks the memory for all. The
 * diagnostics get the warnings of a poor model too. */
void kith_caveats_note_split(const kith_schema *schema, const kith_rows *rows, size_t time_column,
                             kith_caveats *out, kith_arena *memory);
kith_status kith_caveats_note_weaknesses(kith_evaluation *out, kith_diagnostics *diagnostics,
                                         kith_error *error);
kith_status kith_caveats_note_model(const kith_model *model, kith_caveats *out, kith_arena *memory,
                                    kith_error *error);

static inline size_t kith_fold_size(const size_t *folds, size_t n_rows, size_t fold)
{
    size_t size = 0;
    for (size_t row = 0; row < n_rows; row++)
        size += folds[row] == fold;
    return size;
}

#endif
