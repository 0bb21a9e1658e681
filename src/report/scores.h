/* The kinds of score, and what stands beside the scores of an evaluation. */
#ifndef KITH_REPORT_SCORES_H
#define KITH_REPORT_SCORES_H

#include "base/message.h"
#include "tasks/options.h"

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

static inline bool kith_evaluation_tuned_folds(const kith_evaluation *evaluation)
{
    return evaluation->by_fold && evaluation->choice.n_candidates > 0;
}

/* The parameters to show. The scale is auto if that rule went different ways in the folds. */
kith_parameters kith_evaluation_parameters(const kith_evaluation *evaluation);

/* "test", "shuffled", "grouped" or "forward". */
const char *kith_split_kind(const kith_caveats *caveats, bool is_split);

/* "PassengerId (id), Name, Ticket", cut short if they are many. It holds users' text. */
kith_phrase kith_left_out_in_words(const kith_caveats *caveats);

/* A score that stands beside an evaluation's own. */
typedef struct {
    const char *key, *heading;
    const kith_scores *scores;
    const kith_score_kind *kind; /* the one to show */
    kith_phrase remark;          /* what it is a score for; it holds users' text */
} kith_side_score;

enum { KITH_MAX_SIDE_SCORES = 2 };

/* Returns how many there are. */
size_t kith_list_side_scores(const kith_evaluation *evaluation,
                             kith_side_score sides[KITH_MAX_SIDE_SCORES]);

#endif
