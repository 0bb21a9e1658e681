#include "report/scores.h"

#include <string.h>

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

const char *kith_split_kind(const kith_caveats *caveats, bool is_split)
{
    return !is_split ? "test" : caveats->time ? "forward" : caveats->split ? "grouped" : "shuffled";
}

kith_phrase kith_left_out_in_words(const kith_caveats *caveats)
{
    kith_list list = {0};
    for (size_t i = 0; i < caveats->n_left_out; i++) {
        const kith_unused_column *column = &caveats->left_out[i];
        kith_phrase item = {""};
        kith_phrase_append_excerpt(&item, column->name, strlen(column->name));
        if (column->role != KITH_ROLE_LEFT_OUT)
            kith_phrase_append(&item, " (%s)", kith_role_name(column->role));
        kith_list_add(&list, item);
    }
    if (list.n_items > KITH_LIST_ITEMS)
        kith_phrase_append(&list.phrase, " (%zu in all)", list.n_items);
    return list.phrase;
}

size_t kith_list_side_scores(const kith_evaluation *evaluation,
                             kith_side_score sides[KITH_MAX_SIDE_SCORES])
{
    const kith_caveats *caveats = &evaluation->caveats;
    const kith_score_kind *kind = evaluation->task == KITH_REGRESS
                                      ? &kith_score_kinds[KITH_SCORE_R2]
                                      : accuracy_under(&evaluation->parameters);
    const kith_phrase known = kith_phrase_of("for known values of %s",
                                             kith_quote(caveats->group ? caveats->group : "").text);
    size_t n = 0;
    if (evaluation->forward_known)
        sides[n++] =
            (kith_side_score){"forward_known", "Forward", evaluation->forward_known, kind, known};
    if (evaluation->shuffled)
        sides[n++] = (kith_side_score){
            "shuffled", "Shuffled", evaluation->shuffled, kind,
            caveats->time    ? kith_phrase_of("where later rows predict earlier ones too")
            : caveats->group ? known
                             : kith_phrase_of("where copies predict each other")};
    return n;
}
