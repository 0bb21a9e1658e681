/* What `kith tune` found. */
#ifndef KITH_CLI_SCORES_GRID_H
#define KITH_CLI_SCORES_GRID_H

#include <kith/kith.h>

typedef struct {
    kith_model_options common; /* what all candidates share */
    kith_dataset_info dataset;
    const kith_split *split; /* NULL for leave-one-out */
    kith_criterion criterion;
    size_t n_duplicates;
    kith_tuning tuning;
} grid_scores;

typedef struct {
    const char *key;
    const char *heading, *name; /* short, and in a sentence */
    size_t offset;              /* in kith_scores */
    kith_task task;
    bool has_unit; /* the label's, so that it may be of any size */
    bool is_share; /* shown in per cent */
    bool is_error; /* lower is better */
} score_spec;

typedef enum {
    SCORE_BRIER,
    SCORE_ACCURACY,
    SCORE_BALANCED_ACCURACY,
    SCORE_MACRO_F1,
    SCORE_RMSE,
    SCORE_MAE,
    SCORE_R2,
    N_SCORES,
} score_id;

/* Ends with a zeroed entry. */
extern const score_spec score_specs[N_SCORES + 1];

double score_of(const kith_scores *all, const score_spec *spec);

/* The score that `criterion` stands for in this task. */
const score_spec *grid_score_by(const grid_scores *self, kith_criterion criterion);

kith_model_options grid_settings_of(const grid_scores *self, const kith_candidate *candidate);

#endif
