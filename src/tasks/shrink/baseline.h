/* What shrinking is measured against: the full model, and validation rows that no model has seen.
 */
#ifndef KITH_TASKS_SHRINK_BASELINE_H
#define KITH_TASKS_SHRINK_BASELINE_H

#include "tasks/shrink/reduce.h"

typedef struct {
    const kith_model *model; /* the caller's */
    const kith_shrink_options *options;
    kith_rows validation;  /* may be empty */
    kith_model *full;      /* fitted to the training rows: all that are not held out */
    kith_model *euclidean; /* stands in for a full model whose tuned metric does not suit points */
    kith_size_cost cost;   /* of the full model */
    kith_parameters asked; /* of smaller ones */
} kith_baseline;

/* Why there can be no validation rows, in words that follow the file's name; or NULL. */
const char *kith_why_no_validation(const kith_model *model, const kith_shrink_options *options);

/* Splits the rows, and fits and scores the full model. Close it even after a failure. */
kith_status kith_baseline_open(const kith_model *model, const kith_shrink_options *options,
                               kith_baseline *baseline, kith_error *error);
void kith_baseline_close(kith_baseline *baseline);

static inline bool kith_baseline_holds_out(const kith_baseline *baseline)
{
    return baseline->full->rows.matrix.n_rows < baseline->model->rows.matrix.n_rows;
}

/* Readies the training rows for this size. The caller frees `from->projected`. */
kith_status kith_baseline_prepare(kith_baseline *baseline, const kith_size *size,
                                  kith_reduction *from, kith_error *error);

/* Shrinks them, and measures the result. Its rows and bytes are estimates for all rows. The caller
 * frees the model, even after a failure. */
kith_status kith_baseline_measure(const kith_baseline *baseline, const kith_reduction *from,
                                  const kith_size *size, kith_model **model, kith_size_cost *cost,
                                  kith_error *error);

#endif
