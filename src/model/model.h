/* The inside of a model, for the operations on it, each of which is a file.
 *
 * Rows come in three numberings: the table's, which messages and results use; the dataset's, which
 * skips rows without a label; and the subset's, which is the index's. kith_subset_table_row leads
 * back from the last to the first. */
#ifndef KITH_MODEL_MODEL_H
#define KITH_MODEL_MODEL_H

#include "base/parallel.h"
#include "model/scaling.h"
#include "schema/subset.h"

struct kith_model {
    kith_subset training;       /* borrowed */
    kith_model_options asked;   /* as given, so that a saved model can be fitted afresh */
    kith_model_options options; /* as applied */
    kith_choice choice;
    kith_scaling scaling;
    double *row_weights; /* of the votes, if they are balanced */
    kith_matrix rows;    /* the training rows as the index has them; see kith_model_place */
    void *storage;       /* of those, unless they are the subset's */
    kith_index *index;
};

/* As kith_model_create, from these rows alone. With `frozen`, which is copied, no scaling is fitted
 * and `options` are those that were applied with it. */
kith_status kith_model_fit(const kith_subset *training, const kith_model_options *options,
                           const kith_scaling *frozen, kith_model **model, kith_error *error);

/* It borrows from the model. */
kith_space kith_model_space(const kith_model *model);

/* Fails unless `queries` is the model's own dataset or was matched to it. */
kith_status kith_model_check_queries(const kith_model *model, const kith_dataset *queries,
                                     kith_error *error);

/* Turns rows of a dataset into rows of the index's space: as wide, and with no number missing.
 * `placed` may borrow from `rows`. The caller frees `*memory`, even after a failure. */
kith_status kith_model_place(const kith_model *model, const kith_matrix *rows, kith_matrix *placed,
                             void **memory, kith_error *error);

/* Places the queries and finds their k nearest rows of the subset, or if k is 0 all within the
 * radius. If `queries` is NULL, each training row is searched against the others. */
kith_status kith_model_find(const kith_model *model, const kith_matrix *queries, size_t k,
                            kith_run run, kith_neighbours *lists, kith_error *error);

/* Rewords a KITH_ERR_DATA of the index or a search in terms of the files. `queries` may be NULL. */
kith_status kith_model_blame_overflow(const kith_model *model, const kith_subset *queries,
                                      kith_error *error);

/* Makes room for `n_rows` predictions of the training set's kind. */
bool kith_predictions_allocate(const kith_dataset *training, size_t n_rows, bool with_probabilities,
                               kith_predictions *out);

/* As kith_model_predict. It advances `job` by one for each query. */
kith_status kith_model_predict_subset(const kith_model *model, const kith_subset *queries,
                                      bool with_probabilities, kith_job *job,
                                      kith_predictions *predictions, kith_error *error);

#endif
