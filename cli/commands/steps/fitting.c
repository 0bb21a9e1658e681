#include "commands/steps/steps.h"

#include "base/memory.h"
#include "model/parameters.h"

kith_fit_options fit_options_of(const session *work, bool keeps_fit)
{
    return (kith_fit_options){.parameters = work->asked->parameters,
                              .keeps_fit = keeps_fit && work->is_loaded,
                              .memory_bytes = work->memory_bytes,
                              .run = with_progress};
}

size_t limit_k(const session *work, size_t k)
{
    size_t n_rows = kith_model_describe(work->model).n_rows;
    return kith_min(k, work->second.table || n_rows == 1 ? n_rows : n_rows - 1);
}

void default_search_k(const session *work, kith_parameters *parameters)
{
    if (work->is_loaded || settings_fix_neighbours(work->asked))
        return;
    parameters->k = limit_k(work, KITH_SEARCH_K);
    log_choice("listing the %zu nearest row%s (-k, --radius)", parameters->k,
               kith_plural(parameters->k));
}

static void log_parameters(const settings *asked, const kith_parameters *applied,
                           const kith_choice *choice, bool is_scale_auto)
{
    const bool is_learned = applied->scale == KITH_SCALE_LEARNED && !choice->n_candidates;
    if (is_learned && is_scale_auto && !asked->given[OPTION_TEXT])
        log_choice("learned the distance from the labels; the nearest %zu rows vote (-k or --scale "
                   "for a plain distance)",
                   applied->k);
    else if (is_learned)
        log_choice("learned the distance from the labels");
    else if (choice->n_scored)
        log_choice("chose %s, the best of %s by leave-one-out on %s rows (kith tune shows scores)",
                   parameters_as_flags(applied, ' ').text,
                   kith_with_commas(choice->n_candidates).text,
                   kith_with_commas(choice->n_scored).text);
    else if (choice->n_candidates)
        log_choice("chose %s", parameters_as_flags(applied, ' ').text);
    else if (is_scale_auto)
        log_choice("columns are %s (--scale)",
                   applied->scale == KITH_SCALE_NONE ? "not scaled" : "standardised");
}

static void log_recall(const kith_parameters *applied, const kith_index_info *index)
{
    if (index->is_approximate && applied->k)
        log_choice("the search is approximate: on held-out rows, %s had a recall of %.3f at k = "
                   "%zu (--recall)",
                   applied->algorithm == KITH_LSH ? "LSH" : "IVF", index->recall, applied->k);
    else
        log_warning("the search is exact, with a recall of 1: %s",
                    applied->k ? index->why_exact : "approximate search serves -k, not --radius");
}

static void log_index(const kith_parameters *applied, const kith_index_info *index,
                      size_t memory_bytes)
{
    size_t n_kib = memory_bytes >> 10;
    if (index->is_in_blocks)
        log_choice("an index of all rows would take over %s %s, so each search indexes them in "
                   "blocks (--memory)",
                   kith_with_commas(n_kib < 1024 ? n_kib : n_kib >> 10).text,
                   n_kib < 1024 ? "KiB" : "MiB");
    else if (applied->algorithm == KITH_AUTO)
        log_detail("searching by %s on %s (--algorithm)", index->engine, index->isa);
    else if (applied->algorithm != index->algorithm &&
             !kith_algorithm_is_approximate(applied->algorithm))
        log_warning("--algorithm %s cannot serve this search; %s gives the same answer",
                    kith_algorithm_name(applied->algorithm), kith_algorithm_name(index->algorithm));
    if (kith_algorithm_is_approximate(applied->algorithm))
        log_recall(applied, index);
}

/* `base` is what the flags are laid over. */
static bool leaves_scale_auto(const settings *asked, const kith_parameters *base)
{
    return (asked->given[OPTION_SCALE] ? &asked->parameters : base)->scale == KITH_SCALE_AUTO;
}

void fit_model(session *work, kith_fit_options fitting)
{
    kith_model_info before = kith_model_describe(work->model);
    bool tunes = !fitting.keeps_fit && !fitting.parameters.k &&
                 !work->asked->given[OPTION_RADIUS] && (!before.is_fitted || before.is_tuned);
    progress_begin(tunes ? "choosing" : "indexing");
    check(work, kith_model_fit(work->model, &fitting, &work->error));

    kith_model_info model = kith_model_describe(work->model);
    if (fitting.keeps_fit && !model.kept_transforms)
        log_choice("the scaling is fitted afresh from the model's rows, for the flags given");
    if (model.kept_transforms)
        log_choice("the model: %s", kith_parameters_in_words(&model.applied).text);
    else
        log_parameters(
            work->asked, &model.applied, &model.choice,
            leaves_scale_auto(work->asked, fitting.keeps_fit ? &before.applied : &before.asked));
    log_index(&model.applied, &model.index, fitting.memory_bytes);
}

void log_fit_of_split(const session *work, const kith_evaluation *evaluation)
{
    kith_parameters base = kith_model_describe(work->model).asked;
    log_parameters(work->asked, &evaluation->parameters, &evaluation->choice,
                   leaves_scale_auto(work->asked, &base));
    log_index(&evaluation->parameters, &evaluation->index, work->memory_bytes);
}

void log_rejected(const kith_parameters *applied, size_t n_rejected, size_t n_queries)
{
    if (n_rejected > 0)
        log_warning("%s of %s queries were farther from their neighbours than %g%% of the training "
                    "rows are, and got no prediction (--reject)",
                    kith_with_commas(n_rejected).text, kith_with_commas(n_queries).text,
                    100 * applied->reject);
}

void log_outside(const session *work, const kith_parameters *applied, size_t n_outside,
                 size_t n_queries)
{
    const bool is_filtered = settings_filter(work->asked);
    const bool gets_nearest = !applied->k && applied->outside == KITH_OUTSIDE_NEAREST;
    if (n_outside > 0)
        log_warning("%s of %s queries had no row %s, and got %s%s (%s)",
                    kith_with_commas(n_outside).text, kith_with_commas(n_queries).text,
                    kith_reach_in_words(applied->k, is_filtered),
                    gets_nearest ? "the nearest row's label" : "no prediction",
                    gets_nearest && is_filtered ? ", if any passed" : "",
                    applied->k ? "--same, --before" : "--outside");
}
