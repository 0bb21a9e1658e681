/* The steps of shrinking, from the bottom up. */
#ifndef KITH_TASKS_SHRINK_SHRINK_H
#define KITH_TASKS_SHRINK_SHRINK_H

#include "model/model.h"
#include "tasks/options.h"

/* ---- size.c: whether a model can be given a size ---- */

/* `metric` is the one that was asked for, which is Euclidean if it is left to be tuned. */
kith_status kith_size_check(const kith_size *size, const kith_model *model, kith_metric metric,
                            kith_error *error);

/* ---- retune.c ---- */

/* The rows before and after pruning, as an index would get them. */
typedef struct {
    kith_space space;
    kith_rows all, left;
    size_t *owners; /* for each of all rows, the one left that it is or is part of, or SIZE_MAX */
} kith_pruned_rows;

/* Sets k, and the weighting if asked, to what suits the rows that are left. */
kith_status kith_retune(const kith_pruned_rows *rows, bool with_weighting,
                        kith_parameters *parameters, const kith_run *run, kith_error *error);

/* ---- reduce.c: first fewer dimensions, then fewer rows, then k ---- */

typedef struct {
    const kith_model *base; /* indexed */
    /* From kith_model_project of the base, if the size makes points; otherwise NULL. Sizes with
     * equal dimensions can share it. */
    kith_model *projected;
    const kith_parameters *asked; /* what they leave open of k and the weighting is tuned again */
    const kith_run *run;
} kith_reduction;

static inline void kith_reduction_end(kith_reduction *from)
{
    kith_model_release(&from->projected);
}

/* Derives a fitted model without an index. Free it even after a failure. */
kith_status kith_reduce(const kith_reduction *from, const kith_size *size, kith_model **model,
                        kith_error *error);

/* ---- baseline.c: the full model, and validation rows that no model has seen ---- */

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

/* Readies the training rows for this size. End the reduction even after a failure. */
kith_status kith_baseline_prepare(kith_baseline *baseline, const kith_size *size,
                                  kith_reduction *from, kith_error *error);

/* Shrinks them, and measures the result. Its rows and bytes are estimates for all rows. The caller
 * frees the model, even after a failure. */
kith_status kith_baseline_measure(const kith_baseline *baseline, const kith_reduction *from,
                                  const kith_size *size, kith_model **model, kith_size_cost *cost,
                                  kith_error *error);

/* ---- ladder.c: trying a range of sizes, and picking one ---- */

enum { KITH_MAX_SIZES = 25 };

/* Fills in the table's sizes, which have room for KITH_MAX_SIZES. They take the projection of the
 * options' size, and its pruning if it has one. */
kith_status kith_ladder_measure(kith_baseline *baseline, kith_size_table *table, kith_error *error);

/* The smallest file that loses at most so many points, or NULL if that is the full model's. */
const kith_size_cost *kith_ladder_pick(const kith_size_table *table, double max_loss);

#endif
