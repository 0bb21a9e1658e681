/* Conformal calibration by leave-one-out. Each row is predicted from the others and scored by how
 * far its target strays. A new row's score is about as likely to fall at any rank among those, so
 * the score at rank level * (n + 1) is a limit that it keeps with that probability.
 *
 * Duplicates break this. A row with a duplicate is predicted better than new rows are; without its
 * duplicates, worse than queries that repeat a training row. So each kind has a limit of its own,
 * from the rows of its kind. */
#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/select.h"
#include "index/index.h"
#include "tasks/conformal/score.h"
#include "tasks/relations/relations.h"

enum {
    /* At a level of 0.9, these give a standard error of 0.3 and of 0.9 points of coverage. */
    FULL_SAMPLE = 10000,
    SMALL_SAMPLE = 1000,
    /* A search passes over the query's group, so large groups shrink the sample. */
    MAX_PASSED = 1 << 25,
    /* A limit wants about so many scores beyond it, so the sample grows with the level. */
    MIN_MISSES = 50,
};

/* Where nearly all errors are 0, an interval still has this share of its usual scale. */
static const double least_limit = 0.01;

/* Of a row that was left out. */
typedef struct {
    double error; /* or the score of its class; NaN if it got no prediction */
    double spread;
    bool is_duplicate;
} residual;

/* One call of kith_model_calibrate. */
typedef struct {
    const kith_model *model;
    kith_rows related; /* a view of its rows */
    double level;
    kith_job job;
    size_t *rows; /* that are to be left out */
    /* The sampled rows that got a prediction, by kind. */
    residual *unique, *duplicates;
    size_t n_unique, n_duplicates;
    double duplicate_share; /* of the sample, as it was drawn */
    double *scores;         /* room for either kind */
    kith_arena memory;
} calibrator;

/* Writes after the unique rows. */
static void record(void *context, size_t query, const kith_conformal_score *score)
{
    const calibrator *c = context;
    const kith_targets *targets = &c->model->rows.targets;
    size_t row = c->rows[query];
    double error;
    if (targets->classes)
        error = score->winner == KITH_NO_CLASS ? NAN : score->class_scores[targets->classes[row]];
    else
        error = fabs(targets->values[row] - score->value);
    c->unique[c->n_unique + query] = (residual){error, score->spread, score->is_duplicate};
}

/* Records the residuals of the first n rows, each predicted by the rows that may judge it. */
static kith_status leave_out(calibrator *c, size_t n, bool without_duplicates, kith_error *error)
{
    const kith_rows *all = &c->related;
    int64_t *own_rows = kith_arena_take(&c->memory, n, sizeof *own_rows);
    size_t *own_groups = kith_arena_take(&c->memory, n, sizeof *own_groups);
    double *own_keys = kith_arena_take(&c->memory, n, sizeof *own_keys);
    if (c->memory.failed)
        return kith_fail_memory(error, "to calibrate %zu rows", n);
    for (size_t i = 0; i < n; i++) {
        own_rows[i] = (int64_t)c->rows[i];
        own_groups[i] = all->groups ? all->groups[c->rows[i]] : 0;
        /* A model is often used for longer than one period, and errors grow with time. So the
         * period before the row's is left out too, unless it is the first. */
        own_keys[i] = all->times ? fmax(all->times[c->rows[i]] - 1, 1) : 0;
    }
    kith_row_filter filter = {.excluded = own_rows,
                              .row_groups = all->groups,
                              .query_groups = all->groups ? own_groups : NULL,
                              .without_duplicates = without_duplicates};
    c->job.n_total += n;
    kith_run run = kith_job_nested(&c->job);
    KITH_SCOPED_ROWS sample = {0};
    KITH_SCOPED_QUERIES queries = {0};
    KITH_TRY(kith_rows_take(all, c->rows, n, &sample, error));
    filter.row_keys = all->times;
    filter.query_keys = all->times ? own_keys : NULL;
    KITH_TRY(kith_queries_open(c->model, &sample, &run, &queries, error));
    return kith_conformal_score_each(&queries, &filter, KITH_N_SURROUNDING, &c->job, record, c,
                                     error);
}

/* `group_sizes` is room for one count a row. */
static size_t sample_size(const kith_rows *rows, double level, size_t *group_sizes)
{
    size_t n_rows = rows->matrix.n_rows, largest_group = 1;
    memset(group_sizes, 0, n_rows * sizeof *group_sizes);
    for (size_t row = 0; rows->groups && row < n_rows; row++)
        largest_group = kith_max(largest_group, ++group_sizes[rows->groups[row]]);
    size_t affordable = kith_max(kith_min(MAX_PASSED / largest_group, FULL_SAMPLE), SMALL_SAMPLE);
    double needed = fmin(MIN_MISSES / (1 - level), (double)n_rows);
    return kith_max(affordable, (size_t)needed);
}

/* No row judges those of the first period. */
static bool is_judged(const calibrator *c, size_t row)
{
    const double *periods = c->related.times;
    return !kith_index_is_removed(c->model->index, row) && (!periods || periods[row] > 0);
}

/* Writes a uniform sample of the rows that can be judged, in order, and returns its size. */
static size_t draw_sample(const calibrator *c, size_t *rows)
{
    const size_t n_rows = c->model->index->n_rows;
    size_t n_wanted = sample_size(&c->related, c->level, rows), n = 0, n_left = 0;
    for (size_t row = 0; row < n_rows; row++)
        n_left += is_judged(c, row);
    kith_random random = {c->model->applied.seed};
    for (size_t row = 0; row < n_rows; row++)
        if (is_judged(c, row) && kith_random_below(&random, n_left--) < n_wanted - n)
            rows[n++] = row;
    return n;
}

/* `floor` is 0 in classification. */
static void sort_scores(const residual *residuals, size_t n, double floor, double *scores)
{
    for (size_t i = 0; i < n; i++) {
        double error = residuals[i].error;
        scores[i] = floor > 0 && isfinite(error) ? error / (residuals[i].spread + floor) : error;
    }
    kith_sort_doubles(scores, n);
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
static double floor_of(const residual *residuals, size_t n)
{
    double mean = 0;
    size_t n_scored = 0;
    for (size_t i = 0; i < n; i++)
        if (isfinite(residuals[i].error))
            mean += (residuals[i].error - mean) / (double)++n_scored;
    return fmax(mean, DBL_MIN);
}

static void set_limits(const calibrator *c, kith_calibration *out)
{
    bool is_regression = c->model->rows.targets.values;
    double least = is_regression ? least_limit : 0, misses = 1 - c->level;
    if (is_regression)
        out->floor =
            fmax(floor_of(c->unique, c->n_unique), floor_of(c->duplicates, c->n_duplicates));

    /* Duplicates come at least in pairs, which count as one observation. */
    bool duplicates_suffice = suffice(c->level, c->n_duplicates / 2);
    sort_scores(c->duplicates, c->n_duplicates, out->floor, c->scores);
    out->duplicate_limit = fmax(score_at(c->level, c->scores, c->n_duplicates), least);
    if (duplicates_suffice) {
        /* Duplicates often miss less than they may. New rows get a part of what they leave: at most
         * a quarter more misses, and none where duplicates are few or are nearly all there is. */
        size_t n_missed = 0;
        for (size_t i = 0; i < c->n_duplicates; i++)
            n_missed += c->scores[i] > out->duplicate_limit;
        double left = misses - (double)n_missed / (double)c->n_duplicates;
        misses += left * c->duplicate_share * (1 - c->duplicate_share);
    }

    sort_scores(c->unique, c->n_unique, out->floor, c->scores);
    out->limit = fmax(score_at(1 - misses, c->scores, c->n_unique), least);
    if (!suffice(c->level, c->n_unique))
        out->limit = fmax(out->limit, out->duplicate_limit);
    if (!duplicates_suffice)
        out->duplicate_limit = fmax(out->limit, out->duplicate_limit);
}

/* Sorts the n residuals just recorded by kind, and keeps the rows of the duplicates. */
static void sort_by_kind(calibrator *c, size_t n)
{
    const residual *recorded = c->unique + c->n_unique;
    for (size_t i = 0; i < n; i++) {
        if (isnan(recorded[i].error))
            continue;
        if (recorded[i].is_duplicate) {
            c->rows[c->n_duplicates] = c->rows[i];
            c->duplicates[c->n_duplicates++] = recorded[i];
        } else {
            c->unique[c->n_unique++] = recorded[i];
        }
    }
}

/* Where too few rows are unique, as in a file that was appended to itself, some of the others
 * count as unique too, with their duplicates left out. */
static kith_status add_unique_rows(calibrator *c, kith_error *error)
{
    double n_lacking = MIN_MISSES / (1 - c->level) - (double)c->n_unique;
    size_t n = n_lacking > 0 ? (size_t)fmin(n_lacking, (double)c->n_duplicates) : 0;
    if (n == 0)
        return KITH_OK;
    for (size_t i = 0; i < n; i++)
        c->rows[i] = c->rows[i * c->n_duplicates / n];
    KITH_TRY(leave_out(c, n, true, error));
    sort_by_kind(c, n);
    return KITH_OK;
}

static kith_status refuse_level(const calibrator *c, size_t n_scored, size_t n_sampled,
                                kith_error *error)
{
    const char *cause = c->related.times        ? "those with earlier rows to predict them are"
                        : n_scored == n_sampled ? "there are"
                        : c->model->vote.k      ? "those with a neighbour outside their group are"
                                                : "those with another inside the radius are";
    const kith_rows *rows = &c->model->rows;
    kith_phrase place =
        kith_phrase_of("%s%s: ", rows->is_subset ? "a split of " : "", kith_rows_source(rows));
    return kith_fail(
        error, KITH_ERR_DATA,
        "%sa level of %.15g needs %.0f training rows to calibrate on, but %s only %zu: "
        "ask for a lower level, or give more rows",
        c->model->schema ? place.text : "", c->level, ceil(c->level / (1 - c->level) * (1 - 1e-9)),
        cause, n_scored);
}

static kith_status calibrate(calibrator *c, kith_calibration *out, kith_error *error)
{
    size_t n_rows = c->model->rows.matrix.n_rows;
    const kith_run run = kith_job_nested(&c->job);
    KITH_TRY(kith_relate(c->model, &c->related, &run, error));
    /* Exact copies need no groups, as they are at distance 0 and get a limit of their own. */
    const kith_relations *relations = &c->related.relations;
    if (relations->n_copies && !relations->group_column && !relations->has_rounded_copies)
        c->related.groups = NULL;
    c->rows = kith_arena_take(&c->memory, n_rows, sizeof *c->rows);
    size_t n = c->rows ? draw_sample(c, c->rows) : 0;
    c->unique = kith_arena_take(&c->memory, n, sizeof *c->unique);
    c->duplicates = kith_arena_take(&c->memory, n, sizeof *c->duplicates);
    c->scores = kith_arena_take(&c->memory, n, sizeof *c->scores);
    if (c->memory.failed || !c->rows)
        return kith_fail_memory(error, "to calibrate %zu rows", n_rows);
    KITH_TRY(leave_out(c, n, false, error));
    sort_by_kind(c, n);
    *out = (kith_calibration){.level = c->level,
                              .n_rows = c->n_unique + c->n_duplicates,
                              .n_surrounding = KITH_N_SURROUNDING};
    if (!suffice(c->level, out->n_rows))
        return refuse_level(c, out->n_rows, n, error);
    c->duplicate_share = (double)c->n_duplicates / (double)out->n_rows;
    KITH_TRY(add_unique_rows(c, error));
    set_limits(c, out);
    return KITH_OK;
}

kith_status kith_model_calibrate(const kith_model *model, double level, const kith_run *run,
                                 kith_calibration **calibration, kith_error *error)
{
    *calibration = NULL;
    KITH_TRY(kith_conformal_check(model, error));
    /* In cross-validation the test rows are pruned too, so calibrating on pruned rows is valid. */
    if (model->shrinkage.pruning != KITH_PRUNE_NONE && !model->rows.is_subset)
        return kith_fail_because(error, KITH_ERR_DATA, KITH_CAUSE(.setting = KITH_SETTING_LEVEL),
                                 "%s was pruned, so its rows are no fair sample to calibrate on: "
                                 "use the full model, or one with fewer dimensions alone",
                                 kith_rows_source(&model->rows));
    if (!(level > 0 && level < 1))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "the level is %g, but must lie between 0 and 1, as 0.9 does", level);
    KITH_SCOPED_RESULT kith_calibration *out = kith_result_create(sizeof *out);
    if (!out)
        return kith_fail_memory(error, "to calibrate");
    calibrator c = {.model = model, .related = kith_rows_view(&model->rows), .level = level};
    kith_job_start(&c.job, run, 0);
    kith_status status = calibrate(&c, out, error);
    kith_rows_free(&c.related);
    kith_arena_release(&c.memory);
    *calibration = status ? NULL : kith_steal(&out);
    return status;
}
