#include "scores_grid.h"

#define SCORE(field) #field, .offset = offsetof(kith_scores, field)

const score_spec score_specs[N_SCORES + 1] = {
    [SCORE_BRIER] = {SCORE(brier), .heading = "Brier", .name = "Brier score", .task = KITH_CLASSIFY,
                     .is_error = true},
    [SCORE_ACCURACY] = {SCORE(accuracy), .heading = "accuracy", .name = "accuracy",
                        .task = KITH_CLASSIFY, .is_share = true},
    [SCORE_BALANCED_ACCURACY] = {SCORE(balanced_accuracy), .heading = "balanced",
                                 .name = "balanced accuracy", .task = KITH_CLASSIFY,
                                 .is_share = true},
    [SCORE_MACRO_F1] = {SCORE(macro_f1), .heading = "macro F1", .name = "macro F1",
                        .task = KITH_CLASSIFY},
    [SCORE_RMSE] = {SCORE(rmse), .heading = "RMSE", .name = "RMSE", .task = KITH_REGRESS,
                    .has_unit = true, .is_error = true},
    [SCORE_MAE] = {SCORE(mae), .heading = "MAE", .name = "MAE", .task = KITH_REGRESS,
                   .has_unit = true, .is_error = true},
    [SCORE_R2] = {SCORE(r2), .heading = "R²", .name = "R²", .task = KITH_REGRESS},
};

double score_of(const kith_scores *all, const score_spec *spec)
{
    return *(const double *)((const char *)all + spec->offset);
}

const score_spec *grid_score_by(const grid_scores *self, kith_criterion criterion)
{
    switch (criterion) {
    case KITH_BY_ACCURACY:
        return &score_specs[self->common.balanced ? SCORE_BALANCED_ACCURACY : SCORE_ACCURACY];
    case KITH_BY_MACRO_F1:
        return &score_specs[SCORE_MACRO_F1];
    case KITH_BY_MAE:
        return &score_specs[SCORE_MAE];
    default:
        return &score_specs[self->dataset.task == KITH_REGRESS ? SCORE_RMSE : SCORE_BRIER];
    }
}

kith_model_options grid_settings_of(const grid_scores *self, const kith_candidate *candidate)
{
    kith_model_options model = self->common;
    model.k = candidate->k;
    model.weighting = candidate->weighting;
    model.metric = candidate->recipe.metric;
    model.p = candidate->recipe.p;
    model.scale = candidate->recipe.scale;
    return model;
}
