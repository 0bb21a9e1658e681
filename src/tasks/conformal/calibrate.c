/* Conformal calibration by leave-one-out. Each row is predicted from the others and scored by how
 * far its target strays. A new row's score is about as likely to fall at any rank among those, so
 * the score at rank level * (n + 1) is a limit that it keeps with that probability.
 *
 * Copies bend this. A row with a copy is predicted too well to speak for new rows; without its
 * copies, too badly to speak for queries that are copies. So each kind has a limit of its own, from
 * the rows of its kind. */
#include "base/error.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/arena.h"
#include "tasks/conformal/score.h"
#include "schema/examples.h"
#include "index/index.h"
#include "index/rows.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    /* At a level of 0.9, these give a standard error of 0.3 and of 0.9 points of coverage. */
    FULL_SAMPLE = 10000,
    SMALL_SAMPLE = 1000,
    /* The sample shrinks towards the small one if its rows have more of their groups to pass. */
    MAX_PASSED = 1 << 25,
    /* A limit wants about so many scores beyond it, so the sample grows with the level. */
    MIN_MISSES = 50,
};

/* Where nearly all errors are 0, an interval still has this share of its usual scale. */
static const double least_limit = 0.01;

/* A row that was left out. */
typedef struct {
    double error; /* or its class's doubt; NaN if it got no prediction */
    double spread;
    bool is_copy;
} outcome;

typedef struct {
    const kith_targets *targets;
    const size_t *rows;
    outcome *outcomes;
} recording;

static void record(void *context, size_t query, const kith_forecast *forecast)
{
    const recording *r = context;
    size_t row = r->rows[query];
    double error;
    if (r->targets->classes)
        error =
            forecast->winner == KITH_NO_CLASS ? NAN : forecast->doubts[r->targets->classes[row]];
    else
        error = fabs(r->targets->values[row] - forecast->value);
    r->outcomes[query] = (outcome){error, forecast->spread, forecast->is_copy};
}

static kith_status leave_out(const kith_predictor *predictor, const size_t *rows, size_t n,
                             bool without_copies, outcome *outcomes, kith_error *error)
{
    kith_examples all = {.rows = *predictor->rows, .targets = predictor->targets};
    kith_sample sample;
    kith_status status = kith_sample_take(&all, rows, n, &sample, error);
    recording r = {&predictor->targets, rows, outcomes};
    if (!status)
        status = kith_forecast_each(predictor, &sample.examples.rows,
                                    (kith_apart){rows, without_copies}, record, &r, error);
    kith_sample_free(&sample);
    return status;
}

/* `tallies` has room for a count for each row. */
static size_t sample_size(const kith_predictor *predictor, double level, size_t *tallies)
{
    size_t n_rows = predictor->rows->n_rows, largest_group = 1;
    memset(tallies, 0, n_rows * sizeof *tallies);
    for (size_t row = 0; predictor->groups && row < n_rows; row++)
        largest_group = kith_max(largest_group, ++tallies[predictor->groups[row]]);
    size_t affordable = kith_max(kith_min(MAX_PASSED / largest_group, FULL_SAMPLE), SMALL_SAMPLE);
    double needed = fmin(MIN_MISSES / (1 - level), (double)n_rows);
    return kith_max(affordable, (size_t)needed);
}

/* Writes a uniform sample of the rows that are not removed, in order, and returns its size. */
static size_t draw_sample(const kith_predictor *predictor, double level, size_t *rows)
{
    const kith_index *index = predictor->index;
    size_t n_wanted = sample_size(predictor, level, rows), n = 0;
    size_t n_left = index->n_rows - index->n_removed;
    kith_random random = {predictor->seed};
    for (size_t row = 0; row < index->n_rows; row++) {
        if (!kith_is_removed(index->removed, row) &&
            kith_random_below(&random, n_left--) < n_wanted - n)
            rows[n++] = row;
    }
    return n;
}

static int compare_scores(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* `floor` is 0 in classification. */
static void sort_scores(const outcome *outcomes, size_t n, double floor, double *scores)
{
    for (size_t i = 0; i < n; i++) {
        double error = outcomes[i].error;
        scores[i] = floor > 0 && isfinite(error) ? error / (outcomes[i].spread + floor) : error;
    }
    qsort(scores, n, sizeof *scores, compare_scores);
}

/* From 1. The margin keeps 0.9 * 10, which may round up, from asking for a tenth row. */
static size_t rank_at(double level, size_t n)
{
    return (size_t)ceil(level * (double)(n + 1) * (1 - 0x1p-50));
}

static bool suffice(double level, size_t n_scores)
{
    return rank_at(level, n_scores) <= n_scores;
}

/* The highest score if they do not suffice, and 0 if there is none. */
static double score_at(double level, const double *sorted, size_t n)
{
    return n && level > 0 ? sorted[kith_min(rank_at(level, n), n) - 1] : 0;
}

/* The mean error. Added to each spread, it keeps the chance agreement of a few neighbours from
 * giving a narrow interval, for which all others would have to be wider. */
static double floor_of(const outcome *outcomes, size_t n)
{
    double mean = 0;
    size_t n_scored = 0;
    for (size_t i = 0; i < n; i++)
        if (isfinite(outcomes[i].error))
            mean += (outcomes[i].error - mean) / (double)++n_scored;
    return fmax(mean, DBL_MIN);
}

static kith_status refuse_level(const kith_predictor *predictor, double level, size_t n_scored,
                                size_t n_sampled, kith_error *error)
{
    const char *cause = n_scored == n_sampled ? "there are"
                        : predictor->vote.k   ? "those with a neighbour outside their group are"
                                              : "those with another inside the radius are";
    return kith_fail(error, KITH_ERR_DATA,
                     "a level of %.15g needs %.0f training rows to calibrate on, but %s only %zu: "
                     "ask for a lower level, or give more rows",
                     level, ceil(level / (1 - level) * (1 - 1e-9)), cause, n_scored);
}

/* The sampled rows that were predicted, by kind. */
typedef struct {
    outcome *fresh, *copies;
    size_t n_fresh, n_copies;
    double copy_share; /* of the sample, as it was drawn */
    double *scores;    /* room for either kind */
} evidence;

static void set_limits(const evidence *e, bool is_regression, kith_calibration *out)
{
    double least = is_regression ? least_limit : 0, misses = 1 - out->level;
    if (is_regression)
        out->floor = fmax(floor_of(e->fresh, e->n_fresh), floor_of(e->copies, e->n_copies));

    /* Copies come at least in pairs, which count as one witness. */
    bool copies_suffice = suffice(out->level, e->n_copies / 2);
    sort_scores(e->copies, e->n_copies, out->floor, e->scores);
    out->copy_limit = fmax(score_at(out->level, e->scores, e->n_copies), least);
    if (copies_suffice) {
        /* Copies often miss less than they may. New rows get a part of what they leave: at most a
         * quarter more misses, and none where copies are few or are nearly all there is. */
        size_t n_missed = 0;
        for (size_t i = 0; i < e->n_copies; i++)
            n_missed += e->scores[i] > out->copy_limit;
        double left = misses - (double)n_missed / (double)e->n_copies;
        misses += left * e->copy_share * (1 - e->copy_share);
    }

    sort_scores(e->fresh, e->n_fresh, out->floor, e->scores);
    out->limit = fmax(score_at(1 - misses, e->scores, e->n_fresh), least);
    if (!suffice(out->level, e->n_fresh))
        out->limit = fmax(out->limit, out->copy_limit);
    if (!copies_suffice)
        out->copy_limit = fmax(out->limit, out->copy_limit);
}

/* Where too few rows are without a copy, as in a file that was appended to itself, some of the
 * others stand in for them, with their copies out of sight. `rows` are those of the copies. */
static kith_status add_stand_ins(const kith_predictor *predictor, double level, size_t *rows,
                                 evidence *e, kith_error *error)
{
    double n_lacking = MIN_MISSES / (1 - level) - (double)e->n_fresh;
    size_t n = n_lacking > 0 ? (size_t)fmin(n_lacking, (double)e->n_copies) : 0;
    if (n == 0)
        return KITH_OK;
    for (size_t i = 0; i < n; i++)
        rows[i] = rows[i * e->n_copies / n];
    outcome *stand_ins = e->fresh + e->n_fresh;
    kith_status status = leave_out(predictor, rows, n, true, stand_ins, error);
    for (size_t i = 0; !status && i < n; i++)
        if (!isnan(stand_ins[i].error))
            e->fresh[e->n_fresh++] = stand_ins[i];
    return status;
}

static kith_status calibrate(const kith_predictor *predictor, kith_arena *scratch,
                             kith_calibration *out, kith_error *error)
{
    size_t *rows = kith_arena_take(scratch, predictor->rows->n_rows, sizeof *rows);
    size_t n = rows ? draw_sample(predictor, out->level, rows) : 0;
    evidence e = {.fresh = kith_arena_take(scratch, n, sizeof *e.fresh)};
    e.copies = kith_arena_take(scratch, n, sizeof *e.copies);
    e.scores = kith_arena_take(scratch, n, sizeof *e.scores);
    if (scratch->failed || !rows)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory to calibrate %zu rows",
                         predictor->rows->n_rows);
    kith_status status = leave_out(predictor, rows, n, false, e.fresh, error);
    if (status)
        return status;

    for (size_t i = 0; i < n; i++) {
        if (isnan(e.fresh[i].error))
            continue;
        if (e.fresh[i].is_copy) {
            rows[e.n_copies] = rows[i];
            e.copies[e.n_copies++] = e.fresh[i];
        } else {
            e.fresh[e.n_fresh++] = e.fresh[i];
        }
    }
    size_t n_scored = e.n_fresh + e.n_copies;
    if (!suffice(out->level, n_scored))
        return refuse_level(predictor, out->level, n_scored, n, error);
    e.copy_share = (double)e.n_copies / (double)n_scored;
    if ((status = add_stand_ins(predictor, out->level, rows, &e, error)))
        return status;
    set_limits(&e, !predictor->targets.classes, out);
    out->n_rows = n_scored;
    return KITH_OK;
}

static kith_matrix copy_rows(const kith_index *index, kith_arena *scratch)
{
    kith_index_info info = kith_index_describe(index);
    kith_matrix rows = {.type = info.type, .n_rows = info.n_rows, .n_columns = info.n_columns};
    void *block =
        kith_arena_take(scratch, kith_rows_bytes(&rows, info.is_sparse, info.n_values), 1);
    if (!block)
        return rows;
    rows = kith_rows_lay_out(&rows, info.is_sparse, info.n_values, block);
    kith_index_copy_rows(index, (void *)rows.values, (int64_t *)rows.row_starts,
                         (int32_t *)rows.columns);
    return rows;
}

kith_status kith_calibrate(const kith_predictor *predictor, double level,
                           kith_calibration *calibration, kith_error *error)
{
    *calibration = (kith_calibration){.level = level};
    if (!(level > 0 && level < 1))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "the level is %g, but must lie between 0 and 1, as 0.9 does", level);
    if (predictor->rows && predictor->rows->n_rows != predictor->index->n_rows)
        return kith_fail(error, KITH_ERR_ARGUMENT, "%zu rows are given, but the index has %zu",
                         predictor->rows->n_rows, predictor->index->n_rows);
    kith_status status = kith_predictor_check(predictor, error);
    if (status)
        return status;
    kith_arena scratch = {0};
    kith_matrix rows = predictor->rows ? *predictor->rows : copy_rows(predictor->index, &scratch);
    kith_predictor complete = *predictor;
    complete.rows = &rows;
    status = calibrate(&complete, &scratch, calibration, error);
    kith_arena_release(&scratch);
    return status;
}
