#ifndef KITH_MODEL_MODEL_H
#define KITH_MODEL_MODEL_H

#include "base/parallel.h"
#include "model/subset.h"

struct kith_model {
    kith_subset training; /* borrowed, by the index too */
    kith_model_options options;
    double *weights; /* of the features */
    kith_index *index;
};

/* As kith_model_create, from these rows alone. */
kith_status kith_model_fit(const kith_subset *training, const kith_model_options *options,
                           kith_model **model, kith_error *error);

/* Makes room for `n_rows` predictions of the training set's kind. */
bool kith_predictions_allocate(const kith_dataset *training, size_t n_rows, bool with_probabilities,
                               kith_predictions *out);

/* As kith_model_predict. It advances `job` by one for each query. */
kith_status kith_model_predict_subset(const kith_model *model, const kith_subset *queries,
                                      bool with_probabilities, kith_job *job,
                                      kith_predictions *predictions, kith_error *error);

/* Each rewords a KITH_ERR_DATA in terms of the files: from the index or a search, whose `queries`
 * may be NULL, and from kith_scale_fit. */
kith_status kith_model_blame_overflow(const kith_model *model, const kith_subset *queries,
                                      kith_error *error);
kith_status kith_model_blame_scaling(const kith_model *model, kith_error *error);

#endif
