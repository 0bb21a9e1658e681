/* The three lists of an audit, from one search of each row against the others. */
#include "tasks/audit/audit.h"

#include <math.h>

#include "base/memory.h"
#include "base/select.h"
#include "model/ties/neighbourhoods.h"
#include "tasks/relations/relations.h"

/* Of each row's neighbours, for the outlier factor. More would be local no longer, and take memory
 * in proportion to the rows times k. */
enum { MAX_KEPT = 100 };

typedef struct {
    size_t max_listed;
    kith_namer namer;
    kith_audit *out;
    /* One item a row. */
    kith_neighbours lists;
    kith_label_check *checks;
    size_t *order;
    double *mean_distances; /* of each row, from all k */
} auditor;

static kith_status no_memory(const kith_model *model, kith_error *error)
{
    return kith_fail_memory(error, "to audit %s", kith_rows_source(&model->rows));
}

/* Lists the worst of the `n_found` rows that have a score. */
static kith_status list_worst(auditor *self, const double *scores, const double *tie_breaks,
                              size_t n_found, kith_finding **findings, size_t *n_listed,
                              kith_error *error)
{
    *n_listed = kith_min(n_found, self->max_listed);
    *findings = kith_arena_take(self->namer.memory, *n_listed, sizeof **findings);
    if (!*findings)
        return no_memory(self->namer.model, error);
    KITH_TRY(kith_rank_scores(scores, tie_breaks, self->out->n_rows, self->order, error));
    for (size_t i = 0; i < *n_listed; i++) {
        const size_t row = self->order[i];
        const kith_neighbours list = kith_neighbours_of(&self->lists, row);
        kith_finding *finding = &(*findings)[i];
        *finding = (kith_finding){.name = kith_name_model_row(&self->namer, row),
                                  .score = scores[row],
                                  .mean_distance = self->mean_distances[row],
                                  .suggested_share = NAN,
                                  .suggested_value = NAN,
                                  .n_nearest = kith_min(list.k, KITH_AUDIT_NEAREST)};
        for (size_t j = 0; j < finding->n_nearest; j++) {
            finding->nearest[j] = kith_name_model_row(&self->namer, (size_t)list.rows[j]);
            finding->distances[j] = list.distances[j];
        }
    }
    return KITH_OK;
}

/* Votes are never balanced here: that would call the common rows about each rare one wrong. */
static kith_status score_batch(auditor *self, const kith_neighbourhoods *batch, kith_error *error)
{
    const size_t k = self->out->n_neighbours;
    for (size_t i = 0, row = batch->first; i < batch->n_items; i++, row++) {
        const kith_neighbourhood *near = &batch->items[i];
        const size_t n_found = kith_min(near->n_listed, k), n = kith_min(n_found, MAX_KEPT);
        self->mean_distances[row] = kith_mean_distance(near->distances, n_found);
        const size_t start = (size_t)self->lists.starts[row];
        for (size_t j = 0; j < n; j++) {
            self->lists.rows[start + j] = near->rows[j];
            self->lists.distances[start + j] = near->distances[j];
        }
        self->lists.starts[row + 1] = (int64_t)(start + n);
    }
    if (!self->out->has_labels || batch->queries->model != self->namer.model)
        return KITH_OK;
    const kith_label_audit audit = {&self->namer.model->rows.targets, self->out->n_rows, .k = k,
                                    .checks = self->checks};
    return kith_check_labels(&audit, batch->items, batch->first, batch->n_items, error);
}

/* A row must not hide behind its copies, or behind a group that was given. Yet it is best judged by
 * the other rows of its customer and of its time, so those stay in view. */
static kith_status group_rows(const kith_model *model, const kith_run *run, kith_rows *rows,
                              kith_error *error)
{
    KITH_TRY(kith_relate(model, rows, run, error));
    if (!rows->relations.has_inferred_groups)
        return KITH_OK;
    size_t *copies = kith_arena_take(&rows->memory, rows->matrix.n_rows, sizeof *copies);
    if (!copies)
        return no_memory(model, error);
    rows->groups = copies;
    const kith_run quiet = kith_run_without_progress(run);
    return kith_find_copies(model, &quiet, copies, &rows->relations, error);
}

/* In the space of `model`, which has the audited rows. */
static kith_status score_rows(auditor *self, const kith_model *model, const size_t *groups,
                              const kith_run *run, kith_error *error)
{
    KITH_SCOPED_QUERIES own = {0};
    KITH_TRY(kith_queries_open_own(model, run, &own, error));
    kith_job job;
    kith_job_start(&job, run, self->out->n_rows);
    KITH_SCOPED_NEIGHBOURHOODS near =
        kith_queries_neighbourhoods(&own, self->out->n_neighbours, false, &job);
    near.search.are_own = true;
    near.search.filter.row_groups = near.search.filter.query_groups = groups;
    kith_status status = KITH_OK;
    while (kith_neighbourhoods_next(&near, &status, error))
        KITH_TRY(score_batch(self, &near, error));
    return status;
}

static kith_status list_labels(auditor *self, kith_error *error)
{
    const kith_targets *targets = &self->namer.model->rows.targets;
    kith_audit *out = self->out;
    const kith_label_check *checks = self->checks;
    KITH_SCOPED_BLOCK double *scores = kith_allocate(out->n_rows, sizeof *scores);
    KITH_SCOPED_BLOCK double *shares = kith_allocate(out->n_rows, sizeof *shares);
    if (!scores || !shares)
        return no_memory(self->namer.model, error);
    for (size_t row = 0; row < out->n_rows; row++) {
        scores[row] = checks[row].is_suspect ? checks[row].score : NAN;
        shares[row] = checks[row].suggested_share;
        out->total_labels += checks[row].is_suspect;
    }
    KITH_TRY(
        list_worst(self, scores, shares, out->total_labels, &out->labels, &out->n_labels, error));
    for (size_t i = 0; i < out->n_labels; i++) {
        const kith_label_check *check = &checks[self->order[i]];
        out->labels[i].suggested_share = check->suggested_share;
        out->labels[i].suggested_value = check->suggested_value;
        if (targets->classes)
            out->labels[i].suggested_name = kith_name_class(&self->namer, check->suggested_class);
    }
    return KITH_OK;
}

/* The lists are those in the space of `model`. */
static kith_status list_outliers(auditor *self, const kith_model *model, const kith_run *run,
                                 kith_error *error)
{
    kith_audit *out = self->out;
    const size_t n = out->n_rows;
    KITH_SCOPED_BLOCK double *scores = kith_allocate(n, sizeof *scores);
    if (!scores)
        return no_memory(model, error);
    memcpy(scores, self->mean_distances, n * sizeof *scores);
    kith_sort_doubles(scores, n);
    out->median_distance = scores[(n - 1) / 2] / 2 + scores[n / 2] / 2;
    KITH_TRY(kith_audit_outlier_factors(model, &self->lists, kith_min(out->n_neighbours, MAX_KEPT),
                                        run, scores, error));
    return list_worst(self, scores, NULL, n, &out->outliers, &out->n_outliers, error);
}

kith_status kith_model_audit(const kith_model *model, const kith_audit_options *options,
                             kith_audit **audit, kith_error *error)
{
    options = options ? options : &(const kith_audit_options){0};
    *audit = NULL;
    KITH_TRY(kith_model_check_indexed(model, error));
    KITH_TRY(kith_model_require_whole(model, &options->run, error));
    const size_t n = model->rows.matrix.n_rows;
    if (n < 2)
        return kith_fail(error, KITH_ERR_DATA, "%s has one row, and an audit compares rows",
                         kith_rows_source(&model->rows));
    KITH_SCOPED_RESULT kith_audit *out = kith_result_create(sizeof *out);
    const size_t k =
        kith_min(options->n_neighbours ? options->n_neighbours : KITH_AUDIT_NEIGHBOURS, n - 1);
    KITH_SCOPED(kith_neighbours_free)
    kith_neighbours lists = {n, .starts = kith_allocate_zeroed(n + 1, sizeof(int64_t)),
                             .rows = kith_allocate(n, kith_min(k, MAX_KEPT) * sizeof(int64_t)),
                             .distances = kith_allocate(n, kith_min(k, MAX_KEPT) * sizeof(double))};
    KITH_SCOPED_BLOCK double *means = kith_allocate(n, sizeof *means);
    KITH_SCOPED_BLOCK size_t *order = kith_allocate(n, sizeof *order);
    KITH_SCOPED_BLOCK kith_label_check *checks = kith_allocate_zeroed(n, sizeof *checks);
    if (!out || !lists.starts || !lists.rows || !lists.distances || !means || !order || !checks)
        return no_memory(model, error);
    out->n_rows = n;
    out->n_neighbours = k;
    out->has_labels = kith_rows_are_labelled(&model->rows);

    auditor self = {options->max_listed ? options->max_listed : SIZE_MAX,
                    {model, options->with_values, kith_result_arena(out)},
                    out,
                    lists,
                    checks,
                    .order = order,
                    .mean_distances = means};
    KITH_SCOPED_ROWS grouped = kith_rows_view(&model->rows);
    KITH_TRY(group_rows(model, &options->run, &grouped, error));
    KITH_TRY(score_rows(&self, model, grouped.groups, &options->run, error));
    if (out->has_labels)
        KITH_TRY(list_labels(&self, error));
    KITH_SCOPED_MODEL *standard = NULL;
    if (kith_model_learned(model)) {
        KITH_TRY(kith_model_standardise(model, &options->run, &standard, error));
        KITH_TRY(score_rows(&self, standard, grouped.groups, &options->run, error));
    }
    KITH_TRY(list_outliers(&self, standard ? standard : model, &options->run, error));

    KITH_TRY(kith_audit_duplicates(&self.namer, self.max_listed, &options->run, out, error));
    if (self.namer.memory->failed)
        return no_memory(model, error);
    *audit = kith_steal(&out);
    return KITH_OK;
}
