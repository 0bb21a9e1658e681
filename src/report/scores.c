#include "report/scores.h"

#define SCORE(field) #field, .offset = offsetof(kith_scores, field)

const kith_score_kind kith_score_kinds[KITH_N_SCORES + 1] = {
    [KITH_SCORE_BRIER] = {SCORE(brier), .heading = "Brier", .name = "Brier score",
                          .task = KITH_CLASSIFY, .is_error = true},
    [KITH_SCORE_ACCURACY] = {SCORE(accuracy), .heading = "accuracy", .name = "accuracy",
                             .task = KITH_CLASSIFY, .is_share = true},
    [KITH_SCORE_BALANCED_ACCURACY] = {SCORE(balanced_accuracy), .heading = "balanced",
                                      .name = "balanced accuracy", .task = KITH_CLASSIFY,
                                      .is_share = true},
    [KITH_SCORE_MACRO_F1] = {SCORE(macro_f1), .heading = "macro F1", .name = "macro F1",
                             .task = KITH_CLASSIFY},
    [KITH_SCORE_RMSE] = {SCORE(rmse), .heading = "RMSE", .name = "RMSE", .task = KITH_REGRESS,
                         .has_unit = true, .is_error = true},
    [KITH_SCORE_MAE] = {SCORE(mae), .heading = "MAE", .name = "MAE", .task = KITH_REGRESS,
                        .has_unit = true, .is_error = true},
    [KITH_SCORE_R2] = {SCORE(r2), .heading = "R²", .name = "R²", .task = KITH_REGRESS},
};

double kith_score_of(const kith_scores *scores, const kith_score_kind *kind)
{
    return *(const double *)((const char *)scores + kind->offset);
}

static const kith_score_kind *accuracy_under(const kith_parameters *parameters)
{
    return &kith_score_kinds[parameters->balanced ? KITH_SCORE_BALANCED_ACCURACY
                                                  : KITH_SCORE_ACCURACY];
}

const kith_score_kind *kith_tuning_score(const kith_tuning *tuning, kith_criterion criterion)
{
    switch (criterion) {
    case KITH_BY_ACCURACY:
        return accuracy_under(&tuning->candidates->parameters);
    case KITH_BY_MACRO_F1:
        return &kith_score_kinds[KITH_SCORE_MACRO_F1];
    case KITH_BY_MAE:
        return &kith_score_kinds[KITH_SCORE_MAE];
    default:
        return &kith_score_kinds[tuning->task == KITH_REGRESS ? KITH_SCORE_RMSE : KITH_SCORE_BRIER];
    }
}

const kith_score_kind *kith_size_score(const kith_size_table *sizes)
{
    return sizes->task == KITH_REGRESS ? &kith_score_kinds[KITH_SCORE_R2]
                                       : accuracy_under(&sizes->full.applied);
}

kith_parameters kith_evaluation_parameters(const kith_evaluation *evaluation)
{
    kith_parameters shown = evaluation->parameters;
    for (size_t i = 0; !kith_evaluation_tuned_folds(evaluation) && i < evaluation->split.n_folds;
         i++)
        if (evaluation->by_fold[i].scale != shown.scale)
            shown.scale = KITH_SCALE_AUTO;
    return shown;
}
