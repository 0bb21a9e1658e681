/* What the files of this folder share. */
#ifndef KITH_TASKS_EXPLAIN_EXPLAINER_H
#define KITH_TASKS_EXPLAIN_EXPLAINER_H

#include "model/snapshot.h"
#include "tasks/explain/pool.h"

#include <kith/model_insight.h>

kith_named_row kith_subset_name_row(const kith_subset *subset, size_t row, kith_pool *pool);

/* The dataset's number for a row of its table. */
kith_status kith_dataset_find_row(const kith_dataset *dataset, size_t table_row, size_t *row,
                                  kith_error *error);

static inline kith_shrinkage kith_model_shrinkage(const kith_model *model)
{
    const kith_snapshot *saved = kith_dataset_snapshot(model->training.dataset);
    return saved ? kith_snapshot_shrinkage(saved) : (kith_shrinkage){0};
}

/* Borrows from the model. */
kith_predictor kith_model_predictor(const kith_model *model);

/* As kith_model_predict_bounded. It advances `job` by one for each query. */
kith_status kith_model_bound_subset(const kith_model *model, const kith_calibration *calibration,
                                    const kith_subset *queries, bool with_probabilities,
                                    kith_job *job, kith_predictions *predictions,
                                    kith_bounds *bounds, kith_error *error);

/* One query being explained. */
typedef struct {
    const kith_model *model;
    kith_subset query; /* of one row */
    kith_neighbours list;
    kith_pool pool;
    kith_explanation *out;
} kith_inquiry;

/* Fills in the columns, and each listed neighbour's cells and place on the map. */
kith_status kith_inquiry_compare(kith_inquiry *inquiry, size_t max_columns, kith_error *error);

#endif
