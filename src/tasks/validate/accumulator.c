/* Uniform and distance weights do not depend on k, so one walk along a list passes the vote of
 * every k. Linear weights do, and start again for each. Either way the sums are those of a single
 * vote, times a power of two, so the predictions are the same to the bit. */
#include "tasks/validate/accumulator.h"

#include "base/error.h"
#include "base/memory.h"
#include "model/vote_weights.h"
#include "schema/examples.h"
#include "tasks/validate/score.h"
#include "transform/column_stats.h"

#include <string.h>

/* Threads vote on this many (query, rule) pairs, which stay in the cache until they are added. */
enum { BATCH_OUTCOMES = 1 << 16 };

typedef struct {
    double error; /* the Brier score, or the signed miss */
    int32_t predicted;
} outcome;

typedef struct {
    const kith_tally *tally;
    kith_neighbours lists;
    const kith_targets *targets;
    kith_targets truth;
    kith_vote_options options;
    outcome *outcomes; /* for each query, for each rule */
} election;

/* Writes the outcome for each of `ks`, the last of which is the ballot's length. `totals` is all 0
 * before and after. */
static void classify(const election *e, const kith_voters *b, size_t query, const size_t *ks,
                     double *restrict totals, outcome *restrict out)
{
    const int32_t *classes = e->targets->classes;
    int32_t truth = e->truth.classes[query];
    kith_lead lead = {KITH_NO_CLASS, 0};
    double sum = 0, totals_sq = 0;
    for (size_t i = 0; i < b->n; i++) {
        int32_t voted = classes[b->rows[i]];
        double before = totals[voted], after = totals[voted] = before + b->weights[i];
        kith_lead_update(&lead, voted, after, e->options.ties);
        totals_sq += b->weights[i] * (before + after);
        sum += b->weights[i];
        if (i + 1 == *ks) {
            double brier = (totals_sq / sum - 2 * totals[truth]) / sum + 1;
            *out++ = (outcome){brier > 0 && totals[truth] < sum ? brier : 0, lead.winner};
            ks++;
        }
    }
    if (e->tally->n_classes <= b->n)
        memset(totals, 0, e->tally->n_classes * sizeof *totals);
    else
        for (size_t i = 0; i < b->n; i++)
            totals[classes[b->rows[i]]] = 0;
}

static void regress(const election *e, const kith_voters *b, size_t query, const size_t *ks,
                    outcome *restrict out)
{
    double unit = e->tally->unit, truth = e->truth.values[query] * unit, sum = 0;
    kith_mean mean = {0, INFINITY, -INFINITY};
    for (size_t i = 0; i < b->n; i++) {
        kith_mean_add(&mean, e->targets->values[b->rows[i]], b->weights[i]);
        sum += b->weights[i];
        if (i + 1 == *ks) {
            *out++ = (outcome){.error = kith_mean_value(&mean, sum) * unit - truth};
            ks++;
        }
    }
}

static bool vote(void *context, size_t first, size_t end, kith_arena *scratch)
{
    const election *e = context;
    const kith_plan *plan = e->tally->plan;
    size_t n_listed = e->lists.k, n_classes = e->tally->n_classes;
    kith_voters b = {.weights = kith_arena_take(scratch, n_listed, sizeof(double))};
    double *totals = kith_arena_take(scratch, n_classes + 1, sizeof *totals);
    if (scratch->failed)
        return false;
    memset(totals, 0, n_classes * sizeof *totals);

    for (size_t query = first; query < end; query++) {
        const double *distances = e->lists.distances + query * n_listed;
        b.rows = e->lists.rows + query * n_listed;
        for (size_t rule = 0, n_served; rule < plan->n_rules; rule += n_served) {
            kith_weighting weighting = plan->weightings[rule / plan->n_ks];
            const size_t *ks = plan->ks + rule % plan->n_ks;
            n_served = weighting == KITH_WEIGHTS_LINEAR ? 1 : plan->n_ks;
            b.n = ks[n_served - 1];
            double edge = b.n < n_listed ? distances[b.n] : INFINITY;
            kith_voters_weigh_sorted(&b, distances, edge, weighting, &e->options);
            outcome *out = e->outcomes + query * plan->n_rules + rule;
            if (n_classes)
                classify(e, &b, query, ks, totals, out);
            else
                regress(e, &b, query, ks, out);
        }
    }
    return true;
}

static void add_query(kith_tally *tally, const outcome *outcomes, int32_t truth)
{
    size_t n_rules = tally->plan->n_rules;
    for (size_t rule = 0; rule < n_rules; rule++) {
        double error = outcomes[rule].error, loss;
        if (tally->n_classes) {
            size_t cell = rule * tally->n_classes + (size_t)outcomes[rule].predicted;
            tally->n_predicted[cell]++;
            tally->n_correct[cell] += outcomes[rule].predicted == truth;
            loss = error * tally->class_weights[truth];
        } else {
            tally->errors_abs[rule] += fabs(error);
            loss = error * error;
        }
        tally->errors_sq[rule] += loss;
        if (tally->losses)
            tally->losses[tally->n_added * n_rules + rule] = loss;
    }
    tally->n_added++;
}

kith_status kith_tally_add(kith_tally *tally, const kith_neighbours *lists,
                           const kith_targets *targets, const double *row_weights,
                           const kith_targets *truth, kith_error *error)
{
    kith_plan *plan = tally->plan;
    size_t batch = kith_min(kith_divide_up(BATCH_OUTCOMES, plan->n_rules), lists->n_queries);
    election e = {.tally = tally,
                  .targets = targets,
                  .options = {.ties = plan->options->ties, .row_weights = row_weights},
                  .outcomes = kith_allocate(batch, plan->n_rules * sizeof(outcome))};
    kith_status status = e.outcomes ? KITH_OK : KITH_ERR_MEMORY;
    for (size_t first = 0; !status && first < lists->n_queries; first += batch) {
        size_t n = kith_min(batch, lists->n_queries - first), start = first * lists->k;
        e.lists =
            (kith_neighbours){n, lists->k, NULL, lists->rows + start, lists->distances + start};
        e.truth = kith_targets_from(truth, first);
        status = kith_parallel_ranges(&plan->job, n, n / 32 + 1,
                                      10 * (double)(lists->k + plan->n_rules), vote, &e);
        for (size_t i = 0; !status && i < n; i++)
            add_query(tally, e.outcomes + i * plan->n_rules,
                      e.truth.classes ? e.truth.classes[i] : 0);
    }
    free(e.outcomes);
    if (status == KITH_ERR_MEMORY)
        return kith_fail(error, status, "no memory to score %zu candidates", plan->n_rules);
    return status ? kith_fail(error, status, "tuning was cancelled") : KITH_OK;
}

static void weigh_classes(kith_tally *tally, const int32_t *truth)
{
    size_t n_present = 0;
    for (size_t i = 0; i < tally->n_queries; i++)
        n_present += tally->per_class[truth[i]].n_true++ == 0;
    for (size_t c = 0; c < tally->n_classes; c++) {
        double n_if_even = (double)tally->n_queries / (double)n_present;
        size_t n_true = tally->per_class[c].n_true;
        tally->class_weights[c] =
            tally->plan->options->balanced && n_true ? n_if_even / (double)n_true : 1;
    }
}

static void measure_truth(kith_tally *tally, const double *targets, size_t n_rows,
                          const double *truth)
{
    double largest = 0, mean = 0;
    for (size_t row = 0; row < n_rows; row++)
        largest = fmax(largest, fabs(targets[row]));
    for (size_t i = 0; i < tally->n_queries; i++)
        largest = fmax(largest, fabs(truth[i]));
    double unit = tally->unit = kith_unit_for(largest), origin = truth[0] * unit;
    for (size_t i = 0; i < tally->n_queries; i++)
        mean += truth[i] * unit - origin;
    mean /= (double)tally->n_queries;
    for (size_t i = 0; i < tally->n_queries; i++) {
        double deviation = truth[i] * unit - origin - mean;
        tally->truth_spread_sq += deviation * deviation;
    }
}

kith_status kith_tally_create(kith_plan *plan, const kith_targets *targets, size_t n_rows,
                              const kith_targets *truth, size_t n_queries, kith_tally *tally,
                              kith_error *error)
{
    size_t n_classes = truth->classes ? truth->n_classes : 0;
    size_t n_cells = kith_product(plan->n_rules, n_classes);
    *tally = (kith_tally){.plan = plan,
                          .n_queries = n_queries,
                          .n_classes = n_classes,
                          .class_weights = kith_allocate(n_classes, sizeof(double)),
                          .per_class = kith_allocate_zeroed(n_classes, sizeof(kith_class_score)),
                          .errors_sq = kith_allocate_zeroed(plan->n_rules, sizeof(double)),
                          .errors_abs = kith_allocate_zeroed(plan->n_rules, sizeof(double)),
                          .n_predicted = kith_allocate_zeroed(n_cells, sizeof(size_t)),
                          .n_correct = kith_allocate_zeroed(n_cells, sizeof(size_t))};
    if (!tally->class_weights || !tally->per_class || !tally->errors_sq || !tally->errors_abs ||
        !tally->n_predicted || !tally->n_correct)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory to score %zu candidates",
                         plan->n_rules);
    if (truth->classes)
        weigh_classes(tally, truth->classes);
    else
        measure_truth(tally, targets->values, n_rows, truth->values);
    return KITH_OK;
}

void kith_tally_free(kith_tally *tally)
{
    free(tally->class_weights);
    free(tally->per_class);
    free(tally->errors_sq);
    free(tally->errors_abs);
    free(tally->n_predicted);
    free(tally->n_correct);
    *tally = (kith_tally){0};
}

kith_scores kith_tally_scores(const kith_tally *tally, size_t rule)
{
    kith_scores scores = kith_no_scores;
    double n = (double)tally->n_queries, error_sq = tally->errors_sq[rule];
    if (!tally->n_classes) {
        scores.rmse = sqrt(error_sq / n) / tally->unit;
        scores.mae = tally->errors_abs[rule] / n / tally->unit;
        scores.r2 =
            tally->truth_spread_sq > 0 ? 1 - error_sq / tally->truth_spread_sq : error_sq == 0;
        return scores;
    }
    for (size_t c = 0; c < tally->n_classes; c++) {
        tally->per_class[c].n_predicted = tally->n_predicted[rule * tally->n_classes + c];
        tally->per_class[c].n_correct = tally->n_correct[rule * tally->n_classes + c];
    }
    kith_classification_score counted = kith_score_counts(tally->per_class, tally->n_classes);
    scores.accuracy = counted.accuracy;
    scores.balanced_accuracy = counted.balanced_accuracy;
    scores.macro_f1 = counted.macro_f1;
    scores.brier = error_sq / n;
    return scores;
}

kith_status kith_tally_row_weights(const kith_tally *tally, const kith_targets *targets,
                                   size_t n_rows, double **row_weights, kith_error *error)
{
    *row_weights = NULL;
    if (!tally->plan->options->balanced || !targets->classes)
        return KITH_OK;
    *row_weights = kith_allocate(n_rows, sizeof **row_weights);
    if (!*row_weights)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory to weigh %zu rows", n_rows);
    return kith_balance_classes(targets->classes, n_rows, targets->n_classes, *row_weights, error);
}
