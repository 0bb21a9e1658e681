#include "tasks/validate/grid.h"

#include "base/error.h"
#include "base/memory.h"
#include "tasks/validate/groups.h"
#include "schema/examples.h"

#include <math.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

const kith_scores kith_no_scores = {NAN, NAN, NAN, NAN, NAN, NAN, NAN};

/* Scores change with the logarithm of k, so finer steps would only fit noise. */
static const size_t default_ks[] = {1, 2, 3, 4, 5, 7, 9, 11, 15, 19, 23, 31, 39, 47, 63};
static const kith_metric default_metrics[] = {KITH_EUCLIDEAN, KITH_MANHATTAN};
static const kith_scale default_scales[] = {KITH_SCALE_NONE, KITH_SCALE_STANDARD,
                                            KITH_SCALE_RELEVANCE};
static const kith_recipe default_recipes[] = {
    {KITH_EUCLIDEAN, 0, KITH_SCALE_NONE},
    {KITH_EUCLIDEAN, 0, KITH_SCALE_STANDARD},
    {KITH_MANHATTAN, 0, KITH_SCALE_STANDARD},
    {KITH_MANHATTAN, 0, KITH_SCALE_RELEVANCE},
};

kith_status kith_plan_check_examples(const kith_examples *examples,
                                     const kith_tune_options *options, kith_error *error)
{
    size_t n_rows = examples->rows.n_rows;
    if (n_rows == 0)
        return kith_fail(error, KITH_ERR_DATA, "there are no rows to learn from");
    kith_status status = kith_examples_check_rows(&examples->rows, error);
    if (!status)
        status = kith_targets_check(&examples->targets, n_rows, error);
    if (!status && options->groups)
        status = kith_groups_check(options->groups, n_rows, error);
    if (!status && options->balanced && !examples->targets.classes)
        return kith_fail(error, KITH_ERR_ARGUMENT, "regression has no classes to balance");
    return status;
}

static kith_status check_grid(const kith_grid *grid, kith_error *error)
{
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

static void add_recipe(kith_plan *plan, kith_recipe recipe)
{
    for (size_t i = 0; i < plan->n_recipes; i++)
        if (plan->recipes[i].metric == recipe.metric && plan->recipes[i].scale == recipe.scale)
            return;
    plan->recipes[plan->n_recipes++] = recipe;
}

static void list_recipes(const kith_grid *grid, kith_plan *plan)
{
    if (!grid->n_metrics && !grid->n_scales) {
        memcpy(plan->recipes, default_recipes, sizeof default_recipes);
        plan->n_recipes = LENGTH(default_recipes);
        return;
    }
    const kith_metric *metrics = grid->n_metrics ? grid->metrics : default_metrics;
    const kith_scale *scales = grid->n_scales ? grid->scales : default_scales;
    for (size_t m = 0; m < (grid->n_metrics ? grid->n_metrics : LENGTH(default_metrics)); m++) {
        bool is_unscaled =
            metrics[m] == KITH_HAMMING || (metrics[m] == KITH_HAVERSINE && !grid->n_scales);
        for (size_t s = 0; s < (grid->n_scales ? grid->n_scales : LENGTH(default_scales)); s++)
            add_recipe(plan, (kith_recipe){metrics[m], metrics[m] == KITH_MINKOWSKI ? grid->p : 0,
                                           is_unscaled ? KITH_SCALE_NONE : scales[s]});
    }
}

static void list_weightings(const kith_grid *grid, bool with_uniform, kith_plan *plan)
{
    bool is_listed[KITH_N_WEIGHTINGS] = {0};
    for (size_t i = 0; i < grid->n_weightings; i++)
        if (!is_listed[grid->weightings[i]]) {
            is_listed[grid->weightings[i]] = true;
            plan->weightings[plan->n_weightings++] = grid->weightings[i];
        }
    for (kith_weighting w = 0; !grid->n_weightings && w < KITH_N_WEIGHTINGS; w++)
        if (w != KITH_WEIGHTS_UNIFORM || with_uniform)
            plan->weightings[plan->n_weightings++] = w;
}

static int compare_sizes(const void *left, const void *right)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return (a > b) - (a < b);
}

static kith_status list_ks(const kith_grid *grid, size_t n_available, kith_plan *plan,
                           kith_error *error)
{
    size_t n = grid->n_ks ? grid->n_ks : LENGTH(default_ks);
    size_t *ks = plan->ks = kith_allocate(n, sizeof *ks);
    if (!ks)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory for %zu values of k", n);
    memcpy(ks, grid->n_ks ? grid->ks : default_ks, n * sizeof *ks);
    qsort(ks, n, sizeof *ks, compare_sizes);
    if (ks[0] == 0 || (grid->n_ks && ks[n - 1] > n_available))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "k is %zu, but a row that is scored has only %zu to learn from: choose k "
                         "from 1 to %zu",
                         ks[0] ? ks[n - 1] : 0, n_available, n_available);
    plan->n_ks = 1;
    for (size_t i = 1; i < n && ks[i] <= n_available; i++)
        if (ks[i] != ks[plan->n_ks - 1])
            ks[plan->n_ks++] = ks[i];
    return KITH_OK;
}

kith_status kith_plan_create(const kith_tune_options *options, size_t n_available,
                             bool with_uniform, kith_plan *plan, kith_error *error)
{
    *plan = (kith_plan){.options = options};
    kith_job_start(&plan->job, &options->run, 0);
    if (!kith_ties_name(options->ties))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no tie rule", (int)options->ties);
    kith_status status = check_grid(&options->grid, error);
    if (status)
        return status;
    list_recipes(&options->grid, plan);
    list_weightings(&options->grid, with_uniform, plan);
    status = list_ks(&options->grid, n_available, plan, error);
    plan->n_rules = plan->n_weightings * plan->n_ks;
    return status;
}

void kith_plan_free(kith_plan *plan)
{
    free(plan->ks);
}

kith_candidate kith_plan_candidate(const kith_plan *plan, size_t recipe, size_t rule)
{
    return (kith_candidate){plan->recipes[recipe], plan->weightings[rule / plan->n_ks],
                            plan->ks[rule % plan->n_ks], kith_no_scores, kith_no_scores};
}
