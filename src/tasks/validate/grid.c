#include "tasks/validate/grid.h"

#include <math.h>

#include "base/memory.h"
#include "index/metric.h"
#include "model/model.h"
#include "model/parameters.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

const kith_scores kith_no_scores = {NAN, NAN, NAN, NAN, NAN, NAN, NAN};

/* Scores change with the logarithm of k, so finer steps would only fit noise. */
const size_t kith_default_ks[] = {1,  2,  3,  4,  5,   7,   9,   11,  15,  19,  23,  31,
                                  39, 47, 63, 95, 127, 191, 255, 383, 511, 767, 1023};

static const kith_metric default_metrics[] = {KITH_EUCLIDEAN, KITH_MANHATTAN};
static const kith_scale default_scales[] = {KITH_SCALE_NONE, KITH_SCALE_STANDARD,
                                            KITH_SCALE_RELEVANCE};
static const kith_grid_space default_spaces[] = {
    {KITH_EUCLIDEAN, KITH_SCALE_NONE},
    {KITH_EUCLIDEAN, KITH_SCALE_STANDARD},
    {KITH_MANHATTAN, KITH_SCALE_STANDARD},
    {KITH_MANHATTAN, KITH_SCALE_RELEVANCE},
};

static kith_status check_values(const kith_grid *grid, kith_ties ties, kith_error *error)
{
    if (!kith_ties_name(ties))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no tie rule", (int)ties);
    for (size_t i = 0; i < grid->n_weightings; i++)
        if (!kith_weighting_name(grid->weightings[i]))
            return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no weighting",
                             (int)grid->weightings[i]);
    for (size_t i = 0; i < grid->n_metrics; i++)
        if (!kith_metric_name(grid->metrics[i]))
            return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no metric", (int)grid->metrics[i]);
    for (size_t i = 0; i < grid->n_scales; i++)
        if (!kith_scale_name(grid->scales[i]))
            return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no kind of scaling",
                             (int)grid->scales[i]);
    return KITH_OK;
}

static void add_space(kith_grid_search *search, kith_metric metric, kith_scale scale)
{
    for (size_t i = 0; i < search->n_spaces; i++)
        if (search->spaces[i].metric == metric && search->spaces[i].scale == scale)
            return;
    search->spaces[search->n_spaces++] = (kith_grid_space){metric, scale};
}

static void list_spaces(const kith_grid *grid, kith_grid_search *search)
{
    if (!grid->n_metrics && !grid->n_scales) {
        memcpy(search->spaces, default_spaces, sizeof default_spaces);
        search->n_spaces = LENGTH(default_spaces);
        return;
    }
    const kith_metric *metrics = grid->n_metrics ? grid->metrics : default_metrics;
    const kith_scale *scales = grid->n_scales ? grid->scales : default_scales;
    for (size_t m = 0; m < (grid->n_metrics ? grid->n_metrics : LENGTH(default_metrics)); m++) {
        const kith_metric_properties *traits = kith_metric_traits(metrics[m]);
        bool is_unscaled = traits->is_categorical || (!traits->takes_weights && !grid->n_scales);
        for (size_t s = 0; s < (grid->n_scales ? grid->n_scales : LENGTH(default_scales)); s++)
            if (scales[s] == KITH_SCALE_LEARNED && !grid->n_metrics)
                add_space(search, KITH_MANHATTAN, scales[s]);
            else
                add_space(search, metrics[m], is_unscaled ? KITH_SCALE_NONE : scales[s]);
    }
}

const kith_weighting *kith_tuned_weightings(kith_metric metric)
{
    static const kith_weighting usual[] = {KITH_WEIGHTS_DISTANCE, KITH_WEIGHTS_LINEAR};
    static const kith_weighting if_signed[] = {KITH_WEIGHTS_UNIFORM, KITH_WEIGHTS_LINEAR};
    return kith_metric_name(metric) && kith_metric_traits(metric)->is_signed ? if_signed : usual;
}

/* Those that were asked for must suit every metric. Of the others, any that does not is left out.
 */
static kith_status list_weightings(const kith_grid *grid, kith_grid_search *search,
                                   kith_error *error)
{
    bool is_listed[KITH_N_WEIGHTINGS] = {0};
    /* Exponential weights depend on the unit of the distance, which only a learned space fits. */
    size_t n_default = KITH_WEIGHTS_EXPONENTIAL;
    for (size_t i = 0; i < search->n_spaces; i++) {
        const kith_grid_space space = search->spaces[i];
        n_default = space.scale == KITH_SCALE_LEARNED ? KITH_N_WEIGHTINGS : n_default;
        is_listed[KITH_WEIGHTS_DISTANCE] |= kith_metric_traits(space.metric)->is_signed;
        for (size_t w = 0; w < grid->n_weightings; w++)
            KITH_TRY(kith_weighting_check(grid->weightings[w], space.metric, error));
    }
    for (size_t i = 0; i < (grid->n_weightings ? grid->n_weightings : n_default); i++) {
        kith_weighting weighting = grid->n_weightings ? grid->weightings[i] : (kith_weighting)i;
        if (!is_listed[weighting])
            search->weightings[search->n_weightings++] = weighting;
        is_listed[weighting] = true;
    }
    return KITH_OK;
}

static int compare_sizes(const void *left, const void *right)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return (a > b) - (a < b);
}

static kith_status list_ks(const kith_grid *grid, size_t n_available, kith_grid_search *search,
                           kith_error *error)
{
    size_t n = grid->n_ks ? grid->n_ks : LENGTH(kith_default_ks);
    size_t *ks = search->ks = kith_allocate(n, sizeof *ks);
    if (!ks)
        return kith_fail_memory(error, "for %zu values of k", n);
    memcpy(ks, grid->n_ks ? grid->ks : kith_default_ks, n * sizeof *ks);
    qsort(ks, n, sizeof *ks, compare_sizes);
    if (ks[0] == 0 || (grid->n_ks && ks[n - 1] > n_available))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "k is %zu, but a row that is scored has only %zu to learn from: choose k "
                         "from 1 to %zu",
                         ks[0] ? ks[n - 1] : 0, n_available, n_available);
    search->n_ks = 1;
    for (size_t i = 1; i < n && ks[i] <= n_available; i++)
        if (ks[i] != ks[search->n_ks - 1])
            ks[search->n_ks++] = ks[i];
    search->n_possible_ks = search->n_ks;
    search->n_ks = grid->n_ks ? search->n_ks : kith_min(search->n_ks, KITH_N_DEFAULT_KS);
    return KITH_OK;
}

kith_status kith_grid_search_start(const kith_tune_options *options, size_t n_available,
                                   kith_grid_search *search, kith_error *error)
{
    *search = (kith_grid_search){.shared = options->parameters};
    kith_job_start(&search->job, &options->run, 0);
    KITH_TRY(check_values(&options->grid, search->shared.ties, error));
    list_spaces(&options->grid, search);
    KITH_TRY(list_weightings(&options->grid, search, error));
    KITH_TRY(list_ks(&options->grid, n_available, search, error));
    search->n_votes = search->n_weightings * search->n_ks;
    return KITH_OK;
}

void kith_grid_search_scale_dates(const kith_model *model, const kith_grid *grid,
                                  kith_grid_search *search)
{
    if (grid->n_scales || !kith_model_has_dates(model))
        return;
    const size_t n_spaces = search->n_spaces;
    search->n_spaces = 0;
    for (size_t i = 0; i < n_spaces; i++) {
        const kith_grid_space space = search->spaces[i];
        bool is_raw =
            space.scale == KITH_SCALE_NONE && !kith_metric_traits(space.metric)->is_categorical;
        add_space(search, space.metric, is_raw ? KITH_SCALE_STANDARD : space.scale);
    }
}

void kith_grid_search_end(kith_grid_search *search)
{
    free(kith_steal(&search->ks));
}

bool kith_grid_grow(kith_grid_search *search, size_t best_k)
{
    if (search->n_ks == search->n_possible_ks || best_k < search->ks[search->n_ks - 2])
        return false;
    search->n_ks = kith_min(search->n_ks + KITH_N_LARGE_KS / 2, search->n_possible_ks);
    search->n_votes = search->n_weightings * search->n_ks;
    return true;
}

kith_parameters kith_grid_parameters(const kith_grid_search *search, size_t space, size_t vote)
{
    kith_parameters parameters = search->shared;
    parameters.given |= KITH_TUNABLE;
    parameters.k = search->ks[vote % search->n_ks];
    parameters.radius = parameters.smoothing = 0;
    parameters.weighting = search->weightings[vote / search->n_ks];
    parameters.metric = search->spaces[space].metric;
    parameters.p = kith_metric_traits(parameters.metric)->takes_p ? parameters.p : 0;
    parameters.scale = search->spaces[space].scale;
    return parameters;
}
