/* Scoring every candidate of a grid. */
#include <kith/tune.h>

#include "base/error.h"
#include "base/memory.h"
#include "tasks/validate/fold.h"

#include <float.h>
#include <string.h>

static const kith_tune_options default_options;

typedef struct {
    const kith_examples *examples;
    const kith_tune_options *options;
    kith_plan plan;
    kith_tally tallies[KITH_MAX_RECIPES];
    kith_tuning *out;
} grid_search;

const char *kith_criterion_name(kith_criterion criterion)
{
    static const char *const names[] = {"squared-error", "accuracy", "macro-f1", "mae"};
    return (unsigned)criterion < KITH_N_CRITERIA ? names[criterion] : NULL;
}

static kith_status check_criterion(kith_criterion criterion, bool has_classes, kith_error *error)
{
    if (!kith_criterion_name(criterion))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no criterion", (int)criterion);
    if (criterion != KITH_BY_SQUARED_ERROR && (criterion == KITH_BY_MAE) == has_classes)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%s is no score for %s",
                         kith_criterion_name(criterion),
                         has_classes ? "classification" : "regression");
    return KITH_OK;
}

/* Lower is better. */
static double cost_of(const grid_search *s, const kith_scores *scores)
{
    switch (s->options->criterion) {
    case KITH_BY_ACCURACY:
        return s->options->balanced ? -scores->balanced_accuracy : -scores->accuracy;
    case KITH_BY_MACRO_F1:
        return -scores->macro_f1;
    case KITH_BY_MAE:
        return scores->mae;
    default:
        return s->examples->targets.classes ? scores->brier : scores->rmse;
    }
}

/* Fills in the plan, and the candidates without their scores. */
static kith_status start(grid_search *s, size_t n_available, size_t n_scored, kith_error *error)
{
    if (n_available == 0 || n_scored == 0)
        return kith_fail(error, KITH_ERR_DATA, "the split of %zu row%s leaves none to %s",
                         s->examples->rows.n_rows, s->examples->rows.n_rows == 1 ? "" : "s",
                         n_scored ? "learn from" : "score");
    kith_plan *plan = &s->plan;
    kith_status status = kith_plan_create(s->options, n_available, true, plan, error);
    if (status)
        return status;
    size_t n_training = s->options->with_training_scores ? s->examples->rows.n_rows : 0;
    plan->job.n_total = plan->n_recipes * (n_scored + n_training);
    size_t n = plan->n_recipes * plan->n_rules;
    *s->out = (kith_tuning){kith_allocate(n, sizeof(kith_candidate)), n, .n_scored = n_scored};
    if (!s->out->candidates)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory for %zu candidates", n);
    for (size_t i = 0; i < n; i++)
        s->out->candidates[i] = kith_plan_candidate(plan, i / plan->n_rules, i % plan->n_rules);
    return KITH_OK;
}

static kith_status open_tallies(grid_search *s, const kith_targets *truth, size_t n_queries,
                                kith_error *error)
{
    kith_status status = KITH_OK;
    for (size_t i = 0; !status && i < s->plan.n_recipes; i++) {
        kith_tally_free(&s->tallies[i]);
        status = kith_tally_create(&s->plan, &s->examples->targets, s->examples->rows.n_rows, truth,
                                   n_queries, &s->tallies[i], error);
    }
    return status;
}

static kith_status try_all(grid_search *s, const kith_examples *training,
                           const kith_examples *queries, kith_error *error)
{
    kith_status status = KITH_OK;
    for (size_t i = 0; !status && i < s->plan.n_recipes; i++)
        status = kith_trial_held_out(&s->plan.recipes[i], training, queries, &s->tallies[i], error);
    return status;
}

static kith_scores scores_of(const grid_search *s, size_t candidate)
{
    return kith_tally_scores(&s->tallies[candidate / s->plan.n_rules], candidate % s->plan.n_rules);
}

static kith_status leave_out(grid_search *s, kith_error *error)
{
    size_t n_rows = s->examples->rows.n_rows;
    kith_panel panel;
    kith_status status = kith_panel_create(s->examples, s->options->groups, n_rows, &panel, error);
    if (!status)
        status = start(s, n_rows - panel.largest_group, n_rows, error);
    if (!status)
        status = kith_panel_draw(&panel, n_rows, s->options->seed, error);
    if (!status)
        status = open_tallies(s, &s->examples->targets, n_rows, error);
    for (size_t i = 0; !status && i < s->plan.n_recipes; i++)
        status = kith_trial_leave_out(&s->plan.recipes[i], &panel, &s->tallies[i], error);
    kith_panel_free(&panel);
    return status;
}

/* Copies the rows that are in the folds from `first` up to `end`, or those that are not. `rows` is
 * scratch. */
static kith_status take_folds(const grid_search *s, size_t first, size_t end, bool inside,
                              size_t *rows, kith_sample *sample, kith_error *error)
{
    size_t n = 0;
    for (size_t row = 0; row < s->examples->rows.n_rows; row++)
        if ((s->options->folds[row] >= first && s->options->folds[row] < end) == inside)
            rows[n++] = row;
    kith_sample_free(sample);
    return kith_sample_take(s->examples, rows, n, sample, error);
}

static kith_status cross_validate(grid_search *s, kith_error *error)
{
    size_t n_rows = s->examples->rows.n_rows, n_folds = s->options->n_folds;
    size_t *sizes = kith_allocate_zeroed(n_folds, sizeof *sizes), largest = 0, n_scored = 0;
    size_t *rows = kith_allocate(n_rows, sizeof *rows);
    kith_status status = KITH_OK;
    if (!sizes || !rows)
        status = kith_fail(error, KITH_ERR_MEMORY, "no memory for %zu folds", n_folds);
    for (size_t row = 0; !status && row < n_rows; row++)
        if (s->options->folds[row] < n_folds) {
            largest = kith_max(largest, ++sizes[s->options->folds[row]]);
            n_scored++;
        }

    kith_sample training = {0}, held = {0};
    if (!status)
        status = start(s, n_rows - largest, n_scored, error);
    if (!status)
        status = take_folds(s, 0, n_folds, true, rows, &held, error);
    if (!status)
        status = open_tallies(s, &held.examples.targets, n_scored, error);
    for (size_t fold = 0; !status && fold < n_folds; fold++) {
        if (sizes[fold] == 0)
            continue;
        status = take_folds(s, fold, fold + 1, true, rows, &held, error);
        if (!status)
            status = take_folds(s, fold, fold + 1, false, rows, &training, error);
        if (!status)
            status = try_all(s, &training.examples, &held.examples, error);
    }
    kith_sample_free(&training);
    kith_sample_free(&held);
    free(sizes);
    free(rows);
    return status;
}

static kith_status score_training(grid_search *s, kith_error *error)
{
    kith_status status = open_tallies(s, &s->examples->targets, s->examples->rows.n_rows, error);
    if (!status)
        status = try_all(s, s->examples, s->examples, error);
    for (size_t i = 0; !status && i < s->out->n_candidates; i++)
        s->out->candidates[i].training = scores_of(s, i);
    return status;
}

kith_status kith_tune(const kith_examples *examples, const kith_tune_options *options,
                      kith_tuning *tuning, kith_error *error)
{
    *tuning = (kith_tuning){0};
    options = options ? options : &default_options;
    grid_search s = {examples, options, .out = tuning};
    kith_status status = kith_plan_check_examples(examples, options, error);
    if (!status)
        status = check_criterion(options->criterion, examples->targets.classes != NULL, error);
    if (!status)
        status = options->folds ? cross_validate(&s, error) : leave_out(&s, error);
    for (size_t i = 0; !status && i < tuning->n_candidates; i++) {
        kith_candidate *candidates = tuning->candidates;
        candidates[i].scores = scores_of(&s, i);
        if (cost_of(&s, &candidates[i].scores) < cost_of(&s, &candidates[tuning->best].scores))
            tuning->best = i;
    }
    if (!status && options->with_training_scores)
        status = score_training(&s, error);

    for (size_t i = 0; i < s.plan.n_recipes; i++)
        kith_tally_free(&s.tallies[i]);
    kith_plan_free(&s.plan);
    if (status)
        kith_tuning_free(tuning);
    return status;
}

void kith_tuning_free(kith_tuning *tuning)
{
    if (!tuning)
        return;
    free(tuning->candidates);
    *tuning = (kith_tuning){0};
}

static kith_status check_lists(const kith_neighbours *lists, const kith_targets *targets,
                               size_t n_rows, const kith_targets *truth, kith_error *error)
{
    if (lists->starts || lists->n_queries == 0 || lists->k == 0)
        return kith_fail(error, KITH_ERR_ARGUMENT, "tuning needs lists of k neighbours each");
    if (!targets->classes != !truth->classes ||
        (truth->classes && targets->n_classes != truth->n_classes))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "the queries' targets are of another kind than the rows'");
    for (size_t i = 0; i < lists->n_queries * lists->k; i++) {
        double nearer = i % lists->k ? lists->distances[i - 1] : 0;
        if ((uint64_t)lists->rows[i] >= n_rows ||
            !(lists->distances[i] >= nearer && lists->distances[i] <= DBL_MAX))
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "query %zu must list rows below %zu, at finite distances that ascend "
                             "from 0",
                             i / lists->k, n_rows);
    }
    kith_status status = kith_targets_check(targets, n_rows, error);
    return status ? status : kith_targets_check(truth, lists->n_queries, error);
}

kith_status kith_tune_neighbours(const kith_neighbours *neighbours, const kith_targets *targets,
                                 size_t n_rows, const kith_targets *truth,
                                 const kith_tune_options *options, kith_scores *scores,
                                 kith_error *error)
{
    kith_plan plan = {0};
    kith_tally tally = {0};
    double *row_weights = NULL;
    const kith_grid *grid = &options->grid;
    kith_status status = check_lists(neighbours, targets, n_rows, truth, error);
    if (!status)
        status = kith_plan_create(options, neighbours->k, true, &plan, error);
    if (!status && (plan.n_weightings != grid->n_weightings || plan.n_ks != grid->n_ks ||
                    memcmp(plan.ks, grid->ks, plan.n_ks * sizeof *plan.ks) != 0))
        status = kith_fail(error, KITH_ERR_ARGUMENT,
                           "the grid must list distinct weightings, and values of k that ascend");
    if (!status)
        status =
            kith_tally_create(&plan, targets, n_rows, truth, neighbours->n_queries, &tally, error);
    if (!status)
        status = kith_tally_row_weights(&tally, targets, n_rows, &row_weights, error);
    if (!status)
        status = kith_tally_add(&tally, neighbours, targets, row_weights, truth, error);
    for (size_t rule = 0; !status && rule < plan.n_rules; rule++)
        scores[rule] = kith_tally_scores(&tally, rule);
    free(row_weights);
    kith_tally_free(&tally);
    kith_plan_free(&plan);
    return status;
}
