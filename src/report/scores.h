/* The kinds of score, and what stands beside the scores of an evaluation. */
#ifndef KITH_REPORT_SCORES_H
#define KITH_REPORT_SCORES_H

#include <kith/model.h>

typedef struct {
    const char *key;
    const char *heading, *name; /* short, and in a sentence */
    size_t offset;              /* in kith_scores */
    kith_task task;
    bool has_unit; /* the label's, so that it may be of any size */
    bool is_share; /* shown in per cent */
    bool is_error; /* lower is better */
} kith_score_kind;

enum {
    KITH_SCORE_BRIER,
    KITH_SCORE_ACCURACY,
    KITH_SCORE_BALANCED_ACCURACY,
    KITH_SCORE_MACRO_F1,
    KITH_SCORE_RMSE,
    KITH_SCORE_MAE,
    KITH_SCORE_R2,
    KITH_N_SCORES,
};

/* Ends with a zeroed entry. */
extern const kith_score_kind kith_score_kinds[KITH_N_SCORES + 1];

double kith_score_of(const kith_scores *scores, const kith_score_kind *kind);

/* Its conversion for kith_page_write. */
static inline const char *kith_score_format(const kith_score_kind *kind)
{
    return kind->is_share ? "%p" : kind->has_unit ? "%g" : "%f";
}

/* The score that `criterion` stands for among these candidates. */
const kith_score_kind *kith_tuning_score(const kith_tuning *tuning, kith_criterion criterion);

/* The score that sizes are compared by. */
const kith_score_kind *kith_size_score(const kith_size_table *sizes);

static inline bool kith_is_split(const kith_split *split)
{
    return split->n_folds > 0 || split->holdout > 0;
}

static inline bool kith_evaluation_tuned_folds(const kith_evaluation *evaluation)
{
    return evaluation->by_fold && evaluation->choice.n_candidates > 0;
}

/* The parameters to show. The scale is auto if that rule went different ways in the folds. */
kith_parameters kith_evaluation_parameters(const kith_evaluation *evaluation);

#endif
