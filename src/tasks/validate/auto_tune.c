/* The automatic choice, as a race (Maron and Moore, "Hoeffding races", 1993). In each round all
 * spaces score the same rows, and those that are clearly behind the leader drop out. The test is on
 * the rows' paired losses, which vary far less than the losses themselves.
 *
 * A copy of a row answers for it at distance 0, which flatters k = 1 and hides how well new rows
 * fare. So a row's copies are left out with it. Yet a table that repeats rows will probably be
 * asked about them again, so the weighting alone is settled with the copies in view. */
#include <kith/tune.h>

#include "base/error.h"
#include "base/matrix.h"
#include "base/memory.h"
#include "tasks/validate/groups.h"
#include "tasks/validate/fold.h"

#include <math.h>

enum {
    /* A table of more values than this first races on a sixteenth of its rows, but on at least
     * HEAT_ROWS, so that a poor space never gets an index of them all. */
    HEAT_VALUES = 1 << 22,
    HEAT_ROWS = 4096,
    HEAT_QUERIES = 1024,
    /* The first round tells clear losers; the last, where it is cheap, tells close rivals. */
    FIRST_QUERIES = 1000,
    MIN_LAST_QUERIES = 2000,
    MAX_LAST_QUERIES = 8000,
    /* More equal rows than this are a common case, not copies. Each one deepens every search. */
    MAX_COPIES = 32,
};

/* Queries times values that the last round may cost. */
static const double last_round_work = 2e9;

/* In standard errors. Chance puts an equal rival this far behind once in 160 rounds. */
static const double clear_margin = 2.5;

static const kith_tune_options default_options;

typedef struct {
    size_t recipe;
    size_t rules[KITH_N_WEIGHTINGS]; /* the best with each weighting */
    kith_scores scores[KITH_N_WEIGHTINGS];
    size_t weighting; /* of the best of those, as an index */
    double loss;      /* its sum */
    double *losses;   /* for each query */
} runner;

typedef struct {
    kith_plan plan;
    runner runners[KITH_MAX_RECIPES];
    size_t n_runners, leader;
    size_t n_scored;
} race;

static kith_status open_tally(race *r, const kith_panel *panel, kith_tally *tally,
                              kith_error *error)
{
    const kith_examples *all = panel->examples, *queries = &panel->queries.examples;
    return kith_tally_create(&r->plan, &all->targets, all->rows.n_rows, &queries->targets,
                             queries->rows.n_rows, tally, error);
}

static void pick_weighting(const kith_tally *tally, runner *one)
{
    one->weighting = 0;
    for (size_t w = 1; w < tally->plan->n_weightings; w++)
        if (tally->errors_sq[one->rules[w]] < tally->errors_sq[one->rules[one->weighting]])
            one->weighting = w;
}

static void pick_rules(const kith_tally *tally, runner *one)
{
    const kith_plan *plan = tally->plan;
    for (size_t w = 0; w < plan->n_weightings; w++) {
        size_t best = w * plan->n_ks;
        for (size_t rule = best; rule < (w + 1) * plan->n_ks; rule++)
            best = tally->errors_sq[rule] < tally->errors_sq[best] ? rule : best;
        one->rules[w] = best;
        one->scores[w] = kith_tally_scores(tally, best);
    }
    pick_weighting(tally, one);
    size_t best = one->rules[one->weighting];
    one->loss = tally->errors_sq[best];
    for (size_t i = 0; i < tally->n_queries; i++)
        one->losses[i] = tally->losses[i * plan->n_rules + best];
}

static bool is_clearly_behind(const runner *one, const runner *leader, size_t n)
{
    double gap = (one->loss - leader->loss) / (double)n, spread_sq = 0;
    for (size_t i = 0; i < n; i++) {
        double deviation = one->losses[i] - leader->losses[i] - gap;
        spread_sq += deviation * deviation;
    }
    return gap > clear_margin * sqrt(spread_sq) / (double)n;
}

static void drop_losers(race *r)
{
    size_t first = 0;
    for (size_t i = 1; i < r->n_runners; i++)
        first = r->runners[i].loss < r->runners[first].loss ? i : first;
    const runner leader = r->runners[first];
    size_t n_kept = 0;
    for (size_t i = 0; i < r->n_runners; i++) {
        if (i == first)
            r->leader = n_kept;
        if (!is_clearly_behind(&r->runners[i], &leader, r->n_scored))
            r->runners[n_kept++] = r->runners[i];
    }
    r->n_runners = n_kept;
}

static kith_status run_round(race *r, kith_panel *panel, size_t n_queries, kith_error *error)
{
    size_t n_rules = r->plan.n_rules, n_entered = r->n_runners;
    double *losses = kith_allocate(n_queries, (n_rules + n_entered) * sizeof *losses);
    if (!losses)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory to score %zu candidates", n_rules);
    kith_status status = kith_panel_draw(panel, n_queries, r->plan.options->seed, error);
    for (size_t i = 0; !status && i < n_entered; i++) {
        runner *one = &r->runners[i];
        one->losses = losses + (n_rules + i) * n_queries;
        kith_tally tally;
        status = open_tally(r, panel, &tally, error);
        tally.losses = losses;
        if (!status)
            status = kith_trial_leave_out(&r->plan.recipes[one->recipe], panel, &tally, error);
        if (!status)
            pick_rules(&tally, one);
        kith_tally_free(&tally);
    }
    r->n_scored = n_queries;
    if (!status)
        drop_losers(r);
    /* Those who sit a round out are done with it too. */
    kith_job_advance(&r->plan.job, (r->plan.n_recipes - n_entered) * n_queries);
    free(losses);
    return status;
}

static kith_status run_heat(race *r, const kith_panel *all, kith_error *error)
{
    size_t n_all = all->examples->rows.n_rows, n_rows = kith_max(n_all / 16, HEAT_ROWS);
    size_t *rows = kith_allocate(n_rows, sizeof *rows);
    if (!rows)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory to draw %zu rows", n_rows);
    kith_draw_rows(n_all, n_rows, ~r->plan.options->seed, rows);
    kith_sample sample;
    kith_panel panel = {0};
    kith_status status = kith_sample_take(all->examples, rows, n_rows, &sample, error);
    size_t *groups = rows;
    for (size_t i = 0; i < n_rows; i++)
        groups[i] = all->groups[rows[i]];
    if (!status)
        status = kith_panel_create(&sample.examples, groups, n_all, &panel, error);
    if (!status && n_rows - panel.largest_group > kith_plan_largest_k(&r->plan))
        status = run_round(r, &panel, HEAT_QUERIES, error);
    kith_panel_free(&panel);
    kith_sample_free(&sample);
    free(rows);
    return status;
}

/* Picks the leader's weighting by plain leave-one-out. */
static kith_status run_with_copies(race *r, const kith_examples *examples, kith_error *error)
{
    runner *leader = &r->runners[r->leader];
    kith_panel panel;
    kith_tally tally = {0};
    kith_status status = kith_panel_create(examples, NULL, 0, &panel, error);
    if (!status)
        status = kith_panel_draw(&panel, r->n_scored, r->plan.options->seed, error);
    if (!status)
        status = open_tally(r, &panel, &tally, error);
    if (!status)
        status = kith_trial_leave_out(&r->plan.recipes[leader->recipe], &panel, &tally, error);
    if (!status)
        pick_weighting(&tally, leader);
    kith_tally_free(&tally);
    kith_panel_free(&panel);
    return status;
}

static kith_status run_race(race *r, kith_panel *panel, bool has_copies, kith_error *error)
{
    const kith_matrix *rows = &panel->examples->rows;
    size_t n_rows = rows->n_rows;
    size_t n_values =
        kith_matrix_is_sparse(rows) ? kith_matrix_count_stored(rows) : n_rows * rows->n_columns;
    double n_affordable = fmin(last_round_work / (double)(n_values + 1), MAX_LAST_QUERIES);
    size_t n_last = kith_min(kith_max((size_t)n_affordable, MIN_LAST_QUERIES), n_rows);
    bool has_rivals = r->plan.n_recipes > 1;
    bool has_heat = has_rivals && n_values > HEAT_VALUES && n_rows >= 2 * HEAT_ROWS;
    bool has_first = has_rivals && n_last >= 4 * FIRST_QUERIES;
    has_copies &= r->plan.n_weightings > 1;
    size_t n_early = (has_heat ? HEAT_QUERIES : 0U) + (has_first ? FIRST_QUERIES : 0U);
    r->plan.job.n_total = r->plan.n_recipes * (n_early + n_last) + (has_copies ? n_last : 0);

    for (; r->n_runners < r->plan.n_recipes; r->n_runners++)
        r->runners[r->n_runners].recipe = r->n_runners;
    kith_status status = has_heat ? run_heat(r, panel, error) : KITH_OK;
    if (!status && has_first && r->n_runners > 1)
        status = run_round(r, panel, FIRST_QUERIES, error);
    if (!status)
        status = run_round(r, panel, n_last, error);
    if (!status && has_copies)
        status = run_with_copies(r, panel->examples, error);
    return status;
}

/* Groups the rows that are copies: equal in features, and all of those equal in target too. Where
 * the targets differ, the rows are separate cases that look alike, and fair neighbours. */
static kith_status group_copies(const kith_examples *examples, const kith_tune_options *options,
                                size_t *groups, size_t *n_copies, kith_error *error)
{
    size_t n_rows = examples->rows.n_rows, largest_k = 1;
    for (size_t i = 0; i < options->grid.n_ks; i++)
        largest_k = kith_max(largest_k, options->grid.ks[i]);
    size_t limit = kith_min(MAX_COPIES, n_rows - kith_min(largest_k, n_rows));
    size_t *sizes = kith_allocate_zeroed(n_rows, sizeof *sizes);
    if (!sizes)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory to compare %zu rows", n_rows);
    kith_job job;
    kith_job_start(&job, &(kith_run){.n_threads = options->run.n_threads}, 0);
    kith_status status = kith_groups_of_twins(&examples->rows, &job, groups, error);

    const kith_targets *targets = &examples->targets;
    for (size_t row = 0; !status && row < n_rows; row++) {
        size_t first = groups[row];
        bool agrees = targets->classes ? targets->classes[row] == targets->classes[first]
                                       : targets->values[row] == targets->values[first];
        sizes[first] += agrees ? 1 : MAX_COPIES;
    }
    for (size_t row = 0; !status && row < n_rows; row++) {
        groups[row] = sizes[groups[row]] <= limit ? groups[row] : row;
        *n_copies += groups[row] != row;
    }
    free(sizes);
    return status;
}

static kith_status choose(kith_panel *panel, const kith_tune_options *options, bool has_copies,
                          kith_choice *choice, kith_error *error)
{
    size_t n_rows = panel->examples->rows.n_rows, n_available = n_rows - panel->largest_group;
    /* A model may use every row, but leave-one-out cannot: then nothing can be compared. */
    bool can_score =
        n_available > 0 && (options->grid.n_ks != 1 || *options->grid.ks <= n_available);
    race r = {0};
    kith_status status =
        kith_plan_create(options, can_score ? n_available : n_rows, false, &r.plan, error);
    size_t n_candidates = r.plan.n_recipes * r.plan.n_rules;
    if (!status && can_score && n_candidates > 1)
        status = run_race(&r, panel, has_copies, error);
    if (!status) {
        const runner *winner = &r.runners[r.leader];
        *choice = (kith_choice){
            kith_plan_candidate(&r.plan, winner->recipe, winner->rules[winner->weighting]),
            n_candidates, r.n_scored};
        if (r.n_scored)
            choice->best.scores = winner->scores[winner->weighting];
    }
    kith_plan_free(&r.plan);
    return status;
}

kith_status kith_choose(const kith_examples *examples, const kith_tune_options *options,
                        kith_choice *choice, kith_error *error)
{
    *choice = (kith_choice){0};
    options = options ? options : &default_options;
    kith_status status = kith_plan_check_examples(examples, options, error);
    if (status)
        return status;
    size_t n_rows = examples->rows.n_rows, n_copies = 0;
    size_t *copies = kith_allocate(n_rows, sizeof *copies);
    if (!copies)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory to compare %zu rows", n_rows);
    if (!options->groups)
        status = group_copies(examples, options, copies, &n_copies, error);
    kith_panel panel = {0};
    if (!status)
        status = kith_panel_create(examples, options->groups ? options->groups : copies, n_rows,
                                   &panel, error);
    free(copies);
    /* Under one row in a hundred cannot tip the choice by much. */
    if (!status)
        status = choose(&panel, options, 100 * n_copies >= n_rows, choice, error);
    kith_panel_free(&panel);
    return status;
}
