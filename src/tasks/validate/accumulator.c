/* Uniform and distance weights do not depend on k, so one walk along a list passes the vote of
 * every k. Linear weights do, and start again for each. Either way the sums are those of a single
 * vote, times a power of two, so the predictions are the same to the bit. A k that ends within a
 * tie takes a single vote. */
#include <math.h>

#include "base/memory.h"
#include "model/vote_weights.h"
#include "tasks/validate/grid.h"
#include "tasks/validate/score.h"
#include "transform/column_stats.h"

/* Threads vote on this many (query, vote) pairs, which stay in the cache until they are added. */
enum { BATCH_OUTCOMES = 1 << 16 };

typedef struct {
    double error; /* the Brier score, or the signed error */
    double true_share;
    int32_t predicted;
} vote_outcome;

typedef struct {
    const kith_accumulator *totals;
    const kith_neighbourhood *voters;
    const kith_targets *targets;
    kith_targets truth;
    kith_vote_options options;
    vote_outcome *outcomes; /* for each query, for each vote */
} voting;

/* From the true class's total, and the sums of all totals and of their squares. */
static vote_outcome class_outcome(int32_t winner, double of_truth, double sum, double sum_sq)
{
    double brier = (sum_sq / sum - 2 * of_truth) / sum + 1;
    return (vote_outcome){brier > 0 && of_truth < sum ? brier : 0, of_truth / sum, winner};
}

/* Writes the outcome for each of `ks`, the last of which is the number of voters. `class_totals` is
 * all 0 before and after. */
static void classify(const voting *v, const kith_voters *voters, size_t query, const size_t *ks,
                     double *restrict class_totals, vote_outcome *restrict out)
{
    const int32_t *classes = v->targets->classes;
    int32_t truth = v->truth.classes[query];
    kith_lead lead = {KITH_NO_CLASS, 0};
    double sum = 0, sum_sq = 0;
    for (size_t i = 0; i < voters->n; i++) {
        int32_t voted = classes[voters->rows[i]];
        double before = class_totals[voted],
               after = class_totals[voted] = before + voters->weights[i];
        kith_lead_update(&lead, voted, after, v->options.ties);
        sum_sq += voters->weights[i] * (before + after);
        sum += voters->weights[i];
        if (i + 1 == *ks) {
            *out++ = class_outcome(lead.winner, class_totals[truth], sum, sum_sq);
            ks++;
        }
    }
    if (v->totals->n_classes <= voters->n)
        memset(class_totals, 0, v->totals->n_classes * sizeof *class_totals);
    else
        for (size_t i = 0; i < voters->n; i++)
            class_totals[classes[voters->rows[i]]] = 0;
}

static void regress(const voting *v, const kith_voters *voters, size_t query, const size_t *ks,
                    vote_outcome *restrict out)
{
    double unit = v->totals->unit, truth = v->truth.values[query] * unit, sum = 0;
    kith_mean mean = {0, INFINITY, -INFINITY};
    for (size_t i = 0; i < voters->n; i++) {
        kith_mean_add(&mean, v->targets->values[voters->rows[i]], voters->weights[i]);
        sum += voters->weights[i];
        if (i + 1 == *ks) {
            *out++ = (vote_outcome){.error = kith_mean_value(&mean, sum) * unit - truth};
            ks++;
        }
    }
}

/* Of voters that are weighed already. `class_totals` is all 0 before and after. */
static vote_outcome vote_once(const voting *v, const kith_voters *voters, size_t query,
                              double *class_totals)
{
    const int32_t *classes = v->targets->classes;
    if (!classes) {
        double mean = kith_voters_mean(voters, v->targets->values, 1), unit = v->totals->unit;
        return (vote_outcome){.error = mean * unit - v->truth.values[query] * unit};
    }
    kith_lead lead = kith_voters_count(voters, classes, v->options.ties, class_totals);
    double of_truth = class_totals[v->truth.classes[query]], sum_sq = 0;
    for (size_t i = 0; i < voters->n; i++) {
        double *total = &class_totals[classes[voters->rows[i]]];
        sum_sq += *total * *total;
        *total = 0;
    }
    return class_outcome(lead.winner, of_truth, voters->total, sum_sq);
}

/* Replaces the outcomes of the ks that end within a tie. False if there is no memory. */
static bool vote_on_ties(const voting *v, size_t query, kith_voters *voters, double *class_totals)
{
    const kith_grid_search *search = v->totals->search;
    const kith_neighbourhood *near = &v->voters[query];
    for (size_t i = 0; i < search->n_ks; i++) {
        const size_t k = search->ks[i];
        if (!kith_has_tie(near, k))
            continue;
        if (!kith_voters_find(voters, near, k, v->targets))
            return false;
        for (size_t w = 0; w < search->n_weightings; w++) {
            kith_voters_weigh(voters, voters->distances, near->distances[k], search->weightings[w]);
            kith_voters_normalise(voters, &v->options);
            v->outcomes[query * search->n_votes + w * search->n_ks + i] =
                vote_once(v, voters, query, class_totals);
        }
    }
    return true;
}

static bool vote_on_range(void *context, size_t first, size_t end, kith_arena *scratch)
{
    const voting *v = context;
    const kith_grid_search *search = v->totals->search;
    size_t n_classes = v->totals->n_classes;
    kith_voters voters = {
        .weights = kith_arena_take(scratch, kith_grid_largest_k(search), sizeof(double))};
    KITH_SCOPED(kith_voters_release) kith_voters tied = {0};
    double *class_totals = kith_arena_zeroed(scratch, n_classes + 1, sizeof *class_totals);
    if (scratch->failed)
        return false;

    for (size_t query = first; query < end; query++) {
        const kith_neighbourhood *near = &v->voters[query];
        voters.rows = near->rows;
        for (size_t vote = 0, n_served; vote < search->n_votes; vote += n_served) {
            kith_weighting weighting = search->weightings[vote / search->n_ks];
            const size_t *ks = search->ks + vote % search->n_ks;
            n_served = weighting == KITH_WEIGHTS_LINEAR ? 1 : search->n_ks;
            voters.n = ks[n_served - 1];
            double edge = voters.n < near->n_listed ? near->distances[voters.n] : INFINITY;
            kith_voters_weigh_sorted(&voters, near->distances, edge, weighting, &v->options);
            vote_outcome *out = v->outcomes + query * search->n_votes + vote;
            if (n_classes)
                classify(v, &voters, query, ks, class_totals, out);
            else
                regress(v, &voters, query, ks, out);
        }
        if (!vote_on_ties(v, query, &tied, class_totals))
            return false;
    }
    return true;
}

static void add_query(kith_accumulator *totals, const vote_outcome *outcomes, int32_t truth)
{
    size_t n_votes = totals->search->n_votes;
    for (size_t vote = 0; vote < n_votes; vote++) {
        double error = outcomes[vote].error, loss;
        if (totals->n_classes) {
            size_t cell = vote * totals->n_classes + (size_t)outcomes[vote].predicted;
            totals->n_predicted[cell]++;
            totals->n_correct[cell] += outcomes[vote].predicted == truth;
            loss = error * totals->class_weights[truth];
        } else {
            totals->errors_abs[vote] += fabs(error);
            loss = error * error;
        }
        totals->errors_sq[vote] += loss;
        if (totals->losses)
            totals->losses[totals->n_added * n_votes + vote] = loss;
        if (totals->lifts && totals->n_classes)
            totals->lifts[totals->n_added * n_votes + vote] =
                outcomes[vote].true_share * (double)totals->n_queries /
                (double)totals->per_class[truth].n_true;
    }
    totals->n_added++;
}

kith_status kith_accumulator_add(kith_accumulator *totals, const kith_neighbourhood *voters,
                                 size_t n_queries, const kith_targets *targets,
                                 const double *row_weights, const kith_targets *truth,
                                 kith_error *error)
{
    kith_grid_search *search = totals->search;
    size_t batch = kith_min(kith_divide_up(BATCH_OUTCOMES, search->n_votes), n_queries);
    voting v = {.totals = totals,
                .targets = targets,
                .options = {.ties = search->shared.ties, .row_weights = row_weights},
                .outcomes = kith_allocate(batch, search->n_votes * sizeof(vote_outcome))};
    kith_status status = v.outcomes ? KITH_OK : KITH_ERR_MEMORY;
    for (size_t first = 0; !status && first < n_queries; first += batch) {
        size_t n = kith_min(batch, n_queries - first);
        v.voters = voters + first;
        v.truth = kith_targets_from(*truth, first);
        status = kith_parallel_ranges(&search->job, n, n / 32 + 1,
                                      10 * (double)(kith_grid_largest_k(search) + search->n_votes),
                                      vote_on_range, &v);
        for (size_t i = 0; !status && i < n; i++)
            add_query(totals, v.outcomes + i * search->n_votes,
                      v.truth.classes ? v.truth.classes[i] : 0);
    }
    free(v.outcomes);
    if (status == KITH_ERR_MEMORY)
        return kith_fail_memory(error, "to score %zu candidates", search->n_votes);
    return status ? kith_fail(error, status, "tuning was cancelled") : KITH_OK;
}

static void weigh_classes(kith_accumulator *totals, const int32_t *truth)
{
    size_t n_present = 0;
    for (size_t i = 0; i < totals->n_queries; i++)
        n_present += totals->per_class[truth[i]].n_true++ == 0;
    for (size_t c = 0; c < totals->n_classes; c++) {
        double n_if_even = (double)totals->n_queries / (double)n_present;
        size_t n_true = totals->per_class[c].n_true;
        totals->class_weights[c] =
            totals->search->shared.balanced && n_true ? n_if_even / (double)n_true : 1;
    }
}

static void measure_truth(kith_accumulator *totals, const double *targets, size_t n_rows,
                          const double *truth)
{
    double largest = 0, mean = 0;
    for (size_t row = 0; row < n_rows; row++)
        largest = fmax(largest, fabs(targets[row]));
    for (size_t i = 0; i < totals->n_queries; i++)
        largest = fmax(largest, fabs(truth[i]));
    double unit = totals->unit = kith_unit_for(largest), origin = truth[0] * unit;
    for (size_t i = 0; i < totals->n_queries; i++)
        mean += truth[i] * unit - origin;
    mean /= (double)totals->n_queries;
    for (size_t i = 0; i < totals->n_queries; i++) {
        double deviation = truth[i] * unit - origin - mean;
        totals->truth_spread_sq += deviation * deviation;
    }
}

kith_status kith_accumulator_create(kith_grid_search *search, const kith_targets *targets,
                                    size_t n_rows, const kith_targets *truth, size_t n_queries,
                                    kith_accumulator *totals, kith_error *error)
{
    size_t n_classes = truth->classes ? truth->n_classes : 0, n_votes = search->n_votes;
    *totals = (kith_accumulator){.search = search, .n_queries = n_queries, .n_classes = n_classes};
    kith_arena *memory = &totals->memory;
    totals->class_weights = kith_arena_take(memory, n_classes, sizeof(double));
    totals->per_class = kith_arena_zeroed(memory, n_classes, sizeof(kith_class_score));
    totals->errors_sq = kith_arena_zeroed(memory, n_votes, sizeof(double));
    totals->errors_abs = kith_arena_zeroed(memory, n_votes, sizeof(double));
    totals->n_predicted = kith_arena_zeroed(memory, n_classes, n_votes * sizeof(size_t));
    totals->n_correct = kith_arena_zeroed(memory, n_classes, n_votes * sizeof(size_t));
    if (memory->failed)
        return kith_fail_memory(error, "to score %zu candidates", n_votes);
    if (truth->classes)
        weigh_classes(totals, truth->classes);
    else
        measure_truth(totals, targets->values, n_rows, truth->values);
    return KITH_OK;
}

void kith_accumulator_use_periods(kith_accumulator *totals, const kith_rows *queries)
{
    const size_t n = queries->matrix.n_rows;
    if (!queries->times || !queries->targets.values)
        return;
    totals->truth_spread_sq = 0;
    /* They are few, and are numbered from 0. */
    for (size_t period = 0, n_done = 0; n_done < n; period++) {
        double mean = 0, count = 0;
        for (size_t i = 0; i < n; i++)
            if (queries->times[i] == (double)period) {
                double value = queries->targets.values[i] * totals->unit, step = value - mean;
                mean += step / ++count;
                totals->truth_spread_sq += step * (value - mean);
                n_done++;
            }
    }
}

void kith_accumulator_free(kith_accumulator *totals)
{
    kith_arena_release(&totals->memory);
    *totals = (kith_accumulator){0};
}

kith_scores kith_accumulator_scores(const kith_accumulator *totals, size_t vote)
{
    kith_scores scores = kith_no_scores;
    double n = (double)totals->n_queries, error_sq = totals->errors_sq[vote];
    if (!totals->n_classes) {
        scores.rmse = sqrt(error_sq / n) / totals->unit;
        scores.mae = totals->errors_abs[vote] / n / totals->unit;
        scores.r2 =
            totals->truth_spread_sq > 0 ? 1 - error_sq / totals->truth_spread_sq : error_sq == 0;
        return scores;
    }
    for (size_t c = 0; c < totals->n_classes; c++) {
        totals->per_class[c].n_predicted = totals->n_predicted[vote * totals->n_classes + c];
        totals->per_class[c].n_correct = totals->n_correct[vote * totals->n_classes + c];
    }
    kith_classification_score counted = kith_score_counts(totals->per_class, totals->n_classes);
    scores.accuracy = counted.accuracy;
    scores.balanced_accuracy = counted.balanced_accuracy;
    scores.macro_f1 = counted.macro_f1;
    scores.brier = error_sq / n;
    return scores;
}

/* A query's likelihood is in proportion to (1 - mix) * lift + mix, so the log loss is convex in the
 * mix. One more query with a lift of 0 keeps the mix above 0. At most a half leaves the winner of a
 * unanimous vote the likeliest class. */
double kith_accumulator_smoothing(const kith_accumulator *totals, size_t vote)
{
    enum { N_HALVINGS = 24 };
    if (!totals->n_classes)
        return 0;
    double low = 0, high = 0.5;
    for (int step = 0; step < N_HALVINGS; step++) {
        double mix = (low + high) / 2, slope = 1 / mix;
        for (size_t i = 0; i < totals->n_added; i++) {
            double lift = totals->lifts[i * totals->search->n_votes + vote];
            slope += (1 - lift) / ((1 - mix) * lift + mix);
        }
        *(slope > 0 ? &low : &high) = mix;
    }
    return high / (1 - high);
}
