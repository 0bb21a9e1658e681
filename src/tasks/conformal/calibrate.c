/* Conformal calibration by leave-one-out. Each row is predicted from the others and scored by how
 * far its target strays. A new row's score is about as likely to fall at any rank among those, so
 * the score at rank level * (n + 1) is a limit that it keeps with that probability.
 *
 * Duplicates break this. A row with a duplicate is predicted better than new rows are; without its
 * duplicates, worse than queries that repeat a training row. So each kind has a limit of its own,
 * from the rows of its kind. */
#include <math.h>

#include "base/memory.h"
#include "base/random.h"
#include "index/index.h"
#include "tasks/conformal/forward.h"
#include "tasks/conformal/limits.h"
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
    /* A class that may miss fewer times in the sample is sampled again, with the other rare ones.
     */
    MIN_CLASS_MISSES = 10,
    /* While a limit lets in classes that no surrounding row has, more rows are looked at. */
    SURROUNDING_GROWTH = 4,
    MAX_SURROUNDING = 1280,
};

/* One call of kith_model_calibrate. */
typedef struct {
    const kith_model *model;
    kith_rows related; /* a view of its rows */
    kith_earlier_models earlier;
    double level;
    kith_job job;
    size_t n_surrounding;
    const bool *is_sampled; /* for each class; NULL for all */
    size_t *rows;           /* that are to be left out */
    size_t first;           /* of those, in the search at hand */
    size_t n_sampled, n_judged;
    kith_residuals found;
    kith_arena memory;
} calibrator;

/* Writes after the unique rows. */
static void record(void *context, size_t query, const kith_conformal_score *score)
{
    const calibrator *c = context;
    const kith_targets *targets = &c->model->rows.targets;
    size_t row = c->rows[c->first + query];
    double error;
    if (targets->classes)
        error = score->winner == KITH_NO_CLASS ? NAN : score->class_scores[targets->classes[row]];
    else
        error = fabs(targets->values[row] - score->value);
    c->found.unique[c->found.n_unique + c->first + query] = (kith_residual){
        error, score->spread, score->is_duplicate, targets->classes ? targets->classes[row] : 0};
}

/* The first period that may not judge the row. A model is often used for longer than one period,
 * and errors grow with time. So that is the one before the row's, unless this is the first. */
static size_t first_hidden_period(const calibrator *c, size_t row)
{
    return c->related.times ? (size_t)fmax(c->related.times[row] - 1, 1) : 0;
}

/* Of n rows from `first` on, which have the same first hidden period. */
static kith_status leave_out_period(calibrator *c, size_t n, bool without_duplicates,
                                    kith_error *error)
{
    const kith_rows *all = &c->related;
    const size_t *rows = c->rows + c->first, period = first_hidden_period(c, rows[0]);
    int64_t *own_rows = kith_arena_take(&c->memory, n, sizeof *own_rows);
    size_t *own_groups = kith_arena_take(&c->memory, n, sizeof *own_groups);
    double *own_keys = kith_arena_take(&c->memory, n, sizeof *own_keys);
    if (c->memory.failed)
        return kith_fail_memory(error, "to calibrate %zu rows", n);
    for (size_t i = 0; i < n; i++) {
        own_rows[i] = (int64_t)rows[i];
        own_groups[i] = all->groups ? all->groups[rows[i]] : 0;
        own_keys[i] = (double)period;
    }
    const kith_row_filter filter = {.excluded = own_rows,
                                    .row_groups = all->groups,
                                    .query_groups = all->groups ? own_groups : NULL,
                                    .row_keys = all->times,
                                    .query_keys = all->times ? own_keys : NULL,
                                    .without_duplicates = without_duplicates};
    kith_run run = kith_job_nested(&c->job);
    const kith_model *model;
    KITH_SCOPED_ROWS sample = {0};
    KITH_SCOPED_QUERIES queries = {0};
    KITH_TRY(kith_model_before(&c->earlier, period, &run, &model, error));
    KITH_TRY(kith_rows_take(all, rows, n, &sample, error));
    sample.are_left_out = true;
    KITH_TRY(kith_queries_open(model, &sample, &run, &queries, error));
    return kith_conformal_score_each(&queries, &filter, c->n_surrounding, &c->job, record, c,
                                     error);
}

/* Records the residuals of the first n rows, each predicted by the rows that may judge it. That
 * reorders them. */
static kith_status leave_out(calibrator *c, size_t n, bool without_duplicates, kith_error *error)
{
    c->job.n_total += n;
    for (size_t period = 0, end = 0; end < n; period++) {
        c->first = end;
        for (size_t i = end; i < n; i++) {
            const size_t row = c->rows[i];
            if (first_hidden_period(c, row) == period) {
                c->rows[i] = c->rows[end];
                c->rows[end++] = row;
            }
        }
        if (end > c->first)
            KITH_TRY(leave_out_period(c, end - c->first, without_duplicates, error));
    }
    return KITH_OK;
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
    return !kith_index_is_removed(c->model->index, row) && (!periods || periods[row] > 0) &&
           (!c->is_sampled || c->is_sampled[c->related.targets.classes[row]]);
}

/* Writes a uniform sample of the rows that can be judged, in order, and returns its size. */
static size_t draw_sample(calibrator *c, size_t *rows)
{
    const size_t n_rows = c->model->index->n_rows;
    size_t n_wanted = sample_size(&c->related, c->level, rows), n = 0, n_left = 0;
    for (size_t row = 0; row < n_rows; row++)
        n_left += is_judged(c, row);
    c->n_judged = n_left;
    kith_random random = {c->model->applied.seed};
    for (size_t row = 0; row < n_rows; row++)
        if (is_judged(c, row) && kith_random_below(&random, n_left--) < n_wanted - n)
            rows[n++] = row;
    return n;
}

/* Sorts the n residuals just recorded by kind, and keeps the rows of the duplicates. */
static void sort_by_kind(calibrator *c, size_t n)
{
    const kith_residual *recorded = c->found.unique + c->found.n_unique;
    for (size_t i = 0; i < n; i++) {
        if (isnan(recorded[i].error))
            continue;
        if (recorded[i].is_duplicate) {
            c->rows[c->found.n_duplicates] = c->rows[i];
            c->found.duplicates[c->found.n_duplicates++] = recorded[i];
        } else {
            c->found.unique[c->found.n_unique++] = recorded[i];
        }
    }
}

/* Where too few rows are unique, as in a file that was appended to itself, some of the others
 * count as unique too, with their duplicates left out. */
static kith_status add_unique_rows(calibrator *c, kith_error *error)
{
    double n_lacking = MIN_MISSES / (1 - c->level) - (double)c->found.n_unique;
    size_t n = n_lacking > 0 ? (size_t)fmin(n_lacking, (double)c->found.n_duplicates) : 0;
    if (n == 0)
        return KITH_OK;
    for (size_t i = 0; i < n; i++)
        c->rows[i] = c->rows[i * c->found.n_duplicates / n];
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

/* Draws a sample and finds its residuals. Those with a prediction are counted in `n_scored`. */
static kith_status score_sample(calibrator *c, size_t *n_scored, kith_error *error)
{
    size_t n_rows = c->model->rows.matrix.n_rows;
    c->rows = kith_arena_take(&c->memory, n_rows, sizeof *c->rows);
    size_t n = c->n_sampled = c->rows ? draw_sample(c, c->rows) : 0;
    c->found =
        (kith_residuals){.unique = kith_arena_take(&c->memory, n, sizeof(kith_residual)),
                         .duplicates = kith_arena_take(&c->memory, n, sizeof(kith_residual))};
    if (c->memory.failed || !c->rows)
        return kith_fail_memory(error, "to calibrate %zu rows", n_rows);
    KITH_TRY(leave_out(c, n, false, error));
    sort_by_kind(c, n);
    *n_scored = c->found.n_unique + c->found.n_duplicates;
    c->found.duplicate_share = (double)c->found.n_duplicates / (double)kith_max(*n_scored, 1);
    return add_unique_rows(c, error);
}

/* Replaces the residuals by those of a sample of the classes that had few rows in the last one, or
 * by none if that would show no more of them. */
static kith_status score_rare_classes(calibrator *c, kith_error *error)
{
    const kith_targets *targets = &c->related.targets;
    c->found = (kith_residuals){0};
    if (!targets->classes || c->n_sampled == c->n_judged)
        return KITH_OK;
    size_t *counts = kith_arena_zeroed(&c->memory, targets->n_classes, sizeof *counts);
    bool *is_rare = kith_arena_take(&c->memory, targets->n_classes, sizeof *is_rare);
    if (c->memory.failed)
        return kith_fail_memory(error, "for %zu classes", targets->n_classes);
    for (size_t row = 0; row < c->model->index->n_rows; row++)
        counts[targets->classes[row]] += is_judged(c, row);
    const double misses_a_row = (1 - c->level) * (double)c->n_sampled / (double)c->n_judged;
    size_t n_rare = 0;
    for (size_t i = 0; i < targets->n_classes; i++) {
        is_rare[i] = (double)counts[i] * misses_a_row < MIN_CLASS_MISSES;
        n_rare += is_rare[i] ? counts[i] : 0;
    }
    if (n_rare == 0 || 2 * n_rare > c->n_judged)
        return KITH_OK;
    c->is_sampled = is_rare;
    return score_sample(c, &n_rare, error);
}

static kith_status find_limits(calibrator *c, double *class_limits, kith_calibration *out,
                               kith_error *error)
{
    c->memory.n_taken = 0;
    c->is_sampled = NULL;
    c->n_surrounding = out->n_surrounding;
    KITH_TRY(score_sample(c, &out->n_rows, error));
    if (!kith_scores_suffice(c->level, out->n_rows))
        return refuse_level(c, out->n_rows, c->n_sampled, error);
    const kith_residuals of_all = c->found;
    KITH_TRY(score_rare_classes(c, error));
    if (!kith_set_limits(&of_all, &c->found, class_limits, out))
        return kith_fail_memory(error, "to calibrate %zu rows", out->n_rows);
    return KITH_OK;
}

static bool admits_absent_classes(const kith_calibration *calibration)
{
    for (size_t i = 0; i < 2 * calibration->n_classes; i++)
        if (calibration->class_limits[i] >= KITH_ABSENT_SCORE)
            return true;
    return false;
}

static kith_status calibrate(calibrator *c, kith_calibration *out, kith_error *error)
{
    const kith_targets *targets = &c->model->rows.targets;
    const kith_run run = kith_job_nested(&c->job);
    KITH_TRY(kith_relate(c->model, &c->related, &run, error));
    /* Exact copies need no groups, as they are at distance 0 and get a limit of their own. */
    const kith_relations *relations = &c->related.relations;
    if (relations->n_copies && !relations->group_column && !relations->has_rounded_copies)
        c->related.groups = NULL;
    *out = (kith_calibration){.level = c->level,
                              .n_surrounding = KITH_N_SURROUNDING,
                              .n_classes = targets->classes ? targets->n_classes : 0};
    double *class_limits = NULL;
    if (targets->classes && !(class_limits = kith_arena_take(kith_result_arena(out),
                                                             2 * out->n_classes, sizeof(double))))
        return kith_fail_memory(error, "for %zu classes", out->n_classes);
    KITH_TRY(find_limits(c, class_limits, out, error));
    const size_t most = kith_min(c->model->rows.matrix.n_rows, MAX_SURROUNDING);
    while (admits_absent_classes(out) && out->n_surrounding * SURROUNDING_GROWTH <= most) {
        out->n_surrounding *= SURROUNDING_GROWTH;
        KITH_TRY(find_limits(c, class_limits, out, error));
    }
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
    c.earlier = (kith_earlier_models){.model = model, .related = &c.related};
    kith_job_start(&c.job, run, 0);
    kith_status status = calibrate(&c, out, error);
    kith_earlier_models_end(&c.earlier);
    kith_rows_free(&c.related);
    kith_arena_release(&c.memory);
    *calibration = status ? NULL : kith_steal(&out);
    return status;
}
