/* Tuning by racing (Maron and Moore, "Hoeffding races", 1993). In each round all spaces score the
 * same rows, and those that are clearly behind the leader drop out. The test is on the rows' paired
 * losses, which vary far less than the losses themselves.
 *
 * Rows are judged as new ones would be: not by their copies, their group or later rows. Yet a table
 * that repeats rows will probably be asked about them again, so the weighting alone is picked with
 * the copies left in. And a model of customers will be asked about known ones too, so k and the
 * weighting are then picked for new and known ones together. */
#include <math.h>

#include "base/memory.h"
#include "base/random.h"
#include "model/parameters.h"
#include "tasks/tasks.h"
#include "tasks/validate/grid.h"

enum {
    /* A table of more values than this first races on a sixteenth of its rows, but on at least
     * SAMPLE_ROWS, so that a poor space never gets an index of them all. */
    SAMPLE_VALUES = 1 << 22,
    SAMPLE_ROWS = 4096,
    SAMPLE_QUERIES = 1024,
    /* The first round finds clear losers; the last, where it is cheap, separates close ones. */
    FIRST_QUERIES = 1000,
    MIN_LAST_QUERIES = 2000,
    MAX_LAST_QUERIES = 8000,
};

/* Queries times values that the last round may cost. */
static const double last_round_work = 2e9;

/* In standard errors. Chance puts an equally good space this far behind once in 160 rounds. */
static const double clear_margin = 2.5;

/* Rows that share a group show that most later ones will be of a known group too. */
static const double known_weight = 3;

/* A space that is still in the race, and how it did in the latest round. */
typedef struct {
    size_t space;
    size_t votes[KITH_N_WEIGHTINGS]; /* the best with each weighting */
    kith_scores scores[KITH_N_WEIGHTINGS];
    double smoothings[KITH_N_WEIGHTINGS];
    size_t weighting; /* of the best of those, as an index */
    double loss;      /* its sum */
    double *losses;   /* for each query */
} candidate_space;

typedef struct {
    kith_grid_search search;
    candidate_space candidates[KITH_MAX_SPACES];
    size_t n_candidates, leader;
    size_t n_scored;
} race;

static void end_race(race *r)
{
    kith_grid_search_end(&r->search);
}

static void pick_weighting(const kith_accumulator *totals, candidate_space *one)
{
    one->weighting = 0;
    for (size_t w = 1; w < totals->search->n_weightings; w++)
        if (totals->errors_sq[one->votes[w]] < totals->errors_sq[one->votes[one->weighting]])
            one->weighting = w;
}

static void pick_votes(const kith_accumulator *totals, candidate_space *one)
{
    const kith_grid_search *search = totals->search;
    for (size_t w = 0; w < search->n_weightings; w++) {
        size_t best = w * search->n_ks;
        for (size_t vote = best; vote < (w + 1) * search->n_ks; vote++)
            best = totals->errors_sq[vote] < totals->errors_sq[best] ? vote : best;
        one->votes[w] = best;
        one->scores[w] = kith_accumulator_scores(totals, best);
        one->smoothings[w] = kith_accumulator_smoothing(totals, best);
    }
    pick_weighting(totals, one);
    size_t best = one->votes[one->weighting];
    one->loss = totals->errors_sq[best];
    for (size_t i = 0; i < totals->n_queries; i++)
        one->losses[i] = totals->losses[i * search->n_votes + best];
}

/* Given room for the `losses` and the lifts of every vote, picks the space's best ks and weighting.
 * Without, it keeps the ks and picks only the weighting. */
static kith_status score_space(race *r, const kith_leave_one_out *split, double *losses,
                               candidate_space *one, kith_error *error)
{
    const kith_rows *rows = split->rows, *queries = &split->queries;
    KITH_SCOPED(kith_accumulator_free) kith_accumulator totals = {0};
    KITH_TRY(kith_accumulator_create(&r->search, &rows->targets, rows->matrix.n_rows,
                                     &queries->targets, queries->matrix.n_rows, &totals, error));
    totals.losses = losses;
    totals.lifts = losses ? losses + totals.n_queries * r->search.n_votes : NULL;
    kith_accumulator_use_periods(&totals, queries);
    KITH_TRY(kith_leave_one_out_score(split, one->space, &totals, error));
    (losses ? pick_votes : pick_weighting)(&totals, one);
    return KITH_OK;
}

static bool is_clearly_behind(const candidate_space *one, const candidate_space *leader, size_t n)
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
    size_t best = 0, n_kept = 0;
    for (size_t i = 1; i < r->n_candidates; i++)
        best = r->candidates[i].loss < r->candidates[best].loss ? i : best;
    const candidate_space leader = r->candidates[best];
    for (size_t i = 0; i < r->n_candidates; i++) {
        if (i == best)
            r->leader = n_kept;
        if (!is_clearly_behind(&r->candidates[i], &leader, r->n_scored))
            r->candidates[n_kept++] = r->candidates[i];
    }
    r->n_candidates = n_kept;
}

static kith_status run_round(race *r, kith_leave_one_out *split, size_t n_queries,
                             kith_error *error)
{
    size_t n_votes = r->search.n_votes, n_entered = r->n_candidates;
    KITH_SCOPED_BLOCK double *losses =
        kith_allocate(n_queries, (2 * n_votes + n_entered) * sizeof *losses);
    if (!losses)
        return kith_fail_memory(error, "to score %zu candidates", n_votes);
    KITH_TRY(kith_leave_one_out_draw(split, n_queries, r->search.shared.seed, error));
    for (size_t i = 0; i < n_entered; i++) {
        r->candidates[i].losses = losses + (2 * n_votes + i) * n_queries;
        KITH_TRY(score_space(r, split, losses, &r->candidates[i], error));
    }
    r->n_scored = n_queries;
    drop_losers(r);
    /* The progress counts the spaces that had dropped out, too. */
    kith_job_advance(&r->search.job, (r->search.n_spaces - n_entered) * n_queries);
    return KITH_OK;
}

/* Tries larger ks in the leader's space, for as long as they help. */
static kith_status grow_k(race *r, kith_leave_one_out *split, kith_error *error)
{
    kith_grid_search *search = &r->search;
    r->candidates[0] = r->candidates[r->leader];
    r->n_candidates = 1;
    r->leader = 0;
    for (;;) {
        const candidate_space before = r->candidates[0];
        const size_t n_ks = search->n_ks;
        if (!kith_grid_grow(search, search->ks[before.votes[before.weighting] % n_ks]))
            return KITH_OK;
        search->job.n_total += search->n_spaces * r->n_scored;
        KITH_TRY(run_round(r, split, r->n_scored, error));
        if (!kith_growth_helps(before.loss, r->candidates[0].loss)) {
            r->candidates[0] = before;
            search->n_ks = n_ks;
            search->n_votes = search->n_weightings * n_ks;
            return KITH_OK;
        }
    }
}

static kith_status run_round_on_sample(race *r, const kith_leave_one_out *all, kith_error *error)
{
    size_t n_all = all->rows->matrix.n_rows, n_rows = kith_max(n_all / 16, SAMPLE_ROWS);
    n_rows = kith_min(n_rows, kith_largest_sample(&all->rows->matrix));
    KITH_SCOPED_BLOCK size_t *list = kith_allocate(n_rows, sizeof *list);
    if (!list)
        return kith_fail_memory(error, "to draw %zu rows", n_rows);
    kith_draw_rows(n_all, n_rows, ~r->search.shared.seed, list);
    KITH_SCOPED_ROWS sample = {0};
    KITH_TRY(kith_rows_take(all->rows, list, n_rows, &sample, error));
    size_t *groups = list;
    for (size_t i = 0; i < n_rows; i++)
        groups[i] = all->groups[list[i]];
    KITH_SCOPED(kith_leave_one_out_free) kith_leave_one_out split = {0};
    KITH_TRY(kith_leave_one_out_create(all->parent, &sample, groups, &split, error));
    bool has_enough =
        split.n_available > kith_grid_largest_k(&r->search) && split.n_judged >= SAMPLE_QUERIES;
    return has_enough ? run_round(r, &split, SAMPLE_QUERIES, error) : KITH_OK;
}

/* Picks the leader's weighting by plain leave-one-out. */
static kith_status run_round_with_duplicates(race *r, const kith_model *model, kith_error *error)
{
    KITH_SCOPED(kith_leave_one_out_free) kith_leave_one_out split = {0};
    KITH_TRY(kith_leave_one_out_create(model, &model->rows, NULL, &split, error));
    KITH_TRY(kith_leave_one_out_draw(&split, r->n_scored, r->search.shared.seed, error));
    return score_space(r, &split, NULL, &r->candidates[r->leader], error);
}

/* Picks the leader's vote by a weighted sum of its errors for new groups and for known ones. */
static kith_status run_round_with_known_groups(race *r, const kith_leave_one_out *apart,
                                               kith_error *error)
{
    const kith_rows *rows = apart->rows;
    candidate_space *leader = &r->candidates[r->leader];
    KITH_SCOPED(kith_leave_one_out_free) kith_leave_one_out known = {0};
    KITH_SCOPED(kith_accumulator_free) kith_accumulator for_new = {0}, for_known = {0};
    KITH_TRY(kith_leave_one_out_create(apart->parent, rows, NULL, &known, error));
    KITH_TRY(kith_leave_one_out_draw(&known, r->n_scored, r->search.shared.seed, error));
    for (int is_known = 0; is_known < 2; is_known++) {
        const kith_leave_one_out *split = is_known ? &known : apart;
        kith_accumulator *totals = is_known ? &for_known : &for_new;
        KITH_TRY(kith_accumulator_create(&r->search, &rows->targets, rows->matrix.n_rows,
                                         &split->queries.targets, r->n_scored, totals, error));
        kith_accumulator_use_periods(totals, &split->queries);
        KITH_TRY(kith_leave_one_out_score(split, leader->space, totals, error));
    }
    size_t best = 0;
    for (size_t vote = 1; vote < r->search.n_votes; vote++)
        if (for_new.errors_sq[vote] - for_new.errors_sq[best] <
            known_weight * (for_known.errors_sq[best] - for_known.errors_sq[vote]))
            best = vote;
    leader->votes[leader->weighting] = best;
    leader->scores[leader->weighting] = kith_accumulator_scores(&for_new, best);
    return KITH_OK;
}

static kith_status run_race(race *r, kith_leave_one_out *split, kith_error *error)
{
    const kith_matrix *rows = &split->rows->matrix;
    size_t n_rows = rows->n_rows, n_spaces = r->search.n_spaces;
    size_t n_values = kith_matrix_count_values(rows);
    double n_affordable = fmin(last_round_work / (double)(n_values + 1), MAX_LAST_QUERIES);
    size_t n_last = kith_min(kith_max((size_t)n_affordable, MIN_LAST_QUERIES), split->n_judged);
    bool has_sample = n_spaces > 1 && n_values > SAMPLE_VALUES && n_rows >= 2 * SAMPLE_ROWS;
    bool has_first = n_spaces > 1 && n_last >= 4 * FIRST_QUERIES;
    /* Under one row in a hundred cannot tip the choice by much. */
    const kith_relations *relations = &split->rows->relations;
    bool has_duplicates = r->search.n_weightings > 1 && !relations->group_column &&
                          100 * relations->n_copies >= n_rows;
    size_t n_later = relations->has_inferred_groups ? 2 : has_duplicates;
    size_t n_early = (has_sample ? SAMPLE_QUERIES : 0U) + (has_first ? FIRST_QUERIES : 0U);
    r->search.job.n_total = n_spaces * (n_early + n_last) + n_later * n_last;

    for (; r->n_candidates < n_spaces; r->n_candidates++)
        r->candidates[r->n_candidates].space = r->n_candidates;
    if (has_sample)
        KITH_TRY(run_round_on_sample(r, split, error));
    if (has_first && r->n_candidates > 1)
        KITH_TRY(run_round(r, split, FIRST_QUERIES, error));
    KITH_TRY(run_round(r, split, n_last, error));
    KITH_TRY(grow_k(r, split, error));
    if (relations->has_inferred_groups)
        return run_round_with_known_groups(r, split, error);
    return has_duplicates ? run_round_with_duplicates(r, split->parent, error) : KITH_OK;
}

/* A setting that is not open is a list of one. */
static kith_status start_search(const kith_model *model, const kith_parameters *given,
                                size_t n_available, const kith_run *run, kith_grid_search *search,
                                kith_error *error)
{
    uint64_t open = kith_parameters_open(given);
    bool tunes_weighting = open & KITH_GIVEN(KITH_SETTING_WEIGHTING);
    kith_scale scale = kith_model_default_scale(model, given->scale);
    kith_grid grid = {.weightings = tunes_weighting ? kith_tuned_weightings(given->metric)
                                                    : &given->weighting,
                      .n_weightings = tunes_weighting ? KITH_N_TUNED_WEIGHTINGS : 1,
                      .metrics = &given->metric,
                      .n_metrics = !(open & KITH_GIVEN(KITH_SETTING_METRIC)),
                      .scales = &scale,
                      .n_scales = !(open & KITH_GIVEN(KITH_SETTING_SCALE))};
    kith_tune_options options = {.grid = grid, .parameters = *given, .run = *run};
    /* Balancing moves only the decision, so the probabilities are tuned without it. */
    options.parameters.balanced &= given->is_plain_vote;
    KITH_TRY(kith_grid_search_start(&options, n_available, search, error));
    kith_grid_search_scale_dates(model, &grid, search);
    return KITH_OK;
}

kith_status kith_auto_tune(const kith_model *model, kith_parameters *parameters,
                           const kith_run *run, kith_choice *choice, kith_error *error)
{
    *choice = (kith_choice){0};
    if (!kith_parameters_open(parameters))
        return KITH_OK;
    const kith_rows *rows = &model->rows;
    run = run ? run : &(const kith_run){0};
    KITH_TRY(kith_rows_check_labelled(rows, error));
    KITH_SCOPED(kith_leave_one_out_free) kith_leave_one_out split = {0};
    KITH_TRY(kith_leave_one_out_create(model, rows, rows->groups, &split, error));
    /* If all rows are one group, nothing can be compared, and the first candidate wins. */
    size_t n_rows = rows->matrix.n_rows, n_available = split.n_available;
    KITH_SCOPED(end_race) race r = {0};
    KITH_TRY(
        start_search(model, parameters, n_available ? n_available : n_rows, run, &r.search, error));
    size_t n_candidates = r.search.n_spaces * r.search.n_votes;
    if (n_available > 0 && n_candidates > 1)
        KITH_TRY(run_race(&r, &split, error));
    const candidate_space *best = &r.candidates[r.leader];
    r.search.shared.balanced = parameters->balanced;
    *parameters = kith_grid_parameters(&r.search, best->space, best->votes[best->weighting]);
    parameters->smoothing = parameters->is_plain_vote ? 0 : best->smoothings[best->weighting];
    *choice = (kith_choice){n_candidates, r.n_scored,
                            r.n_scored ? best->scores[best->weighting] : kith_no_scores};
    return KITH_OK;
}
