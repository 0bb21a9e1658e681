/* The three lists of an audit, from one search of each row against the others. */
#include "base/error.h"
#include "base/memory.h"
#include "tasks/audit/duplicates.h"
#include "tasks/audit/scores.h"
#include "tasks/explain/rank.h"

#include <math.h>

typedef struct {
    const kith_neighbours *lists;
    size_t max_listed;
    double *scores; /* one a row, as is `order` */
    size_t *order;
    kith_namer namer;
    kith_arena scratch;
    kith_audit *out;
} auditor;

static kith_status no_memory(const kith_model *model, kith_error *error)
{
    return kith_fail_memory(error, "to audit %s", kith_rows_source(&model->rows));
}

/* Lists the worst of the `n_found` rows that have a score. */
static kith_status list_worst(auditor *self, const double *tie_breaks, size_t n_found,
                              kith_finding **findings, size_t *n_listed, kith_error *error)
{
    *n_listed = kith_min(n_found, self->max_listed);
    *findings = kith_arena_take(self->namer.memory, *n_listed, sizeof **findings);
    if (!*findings)
        return no_memory(self->namer.model, error);
    kith_status status =
        kith_rank_scores(self->scores, tie_breaks, self->out->n_rows, self->order, error);
    for (size_t i = 0; !status && i < *n_listed; i++) {
        const size_t row = self->order[i];
        const kith_neighbours list = kith_neighbours_of(self->lists, row);
        kith_finding *finding = &(*findings)[i];
        *finding = (kith_finding){.name = kith_name_model_row(&self->namer, row),
                                  .score = self->scores[row],
                                  .suggested_share = NAN,
                                  .suggested_value = NAN,
                                  .n_nearest = kith_min(list.k, KITH_AUDIT_NEAREST)};
        for (size_t j = 0; j < finding->n_nearest; j++) {
            finding->nearest[j] = kith_name_model_row(&self->namer, (size_t)list.rows[j]);
            finding->distances[j] = list.distances[j];
        }
    }
    return status;
}

/* Votes are never balanced here: that would call the common rows about each rare one wrong. */
static kith_status list_labels(auditor *self, kith_error *error)
{
    const kith_targets *targets = &self->namer.model->rows.targets;
    kith_audit *out = self->out;
    kith_label_check *checks = kith_arena_take(&self->scratch, out->n_rows, sizeof *checks);
    double *shares = kith_arena_take(&self->scratch, out->n_rows, sizeof *shares);
    kith_status status = checks && shares
                             ? kith_audit_labels(self->lists, targets, NULL, checks, error)
                             : no_memory(self->namer.model, error);
    if (status)
        return status;
    for (size_t row = 0; row < out->n_rows; row++) {
        self->scores[row] = checks[row].is_suspect ? checks[row].score : NAN;
        shares[row] = checks[row].suggested_share;
        out->total_labels += checks[row].is_suspect;
    }
    status = list_worst(self, shares, out->total_labels, &out->labels, &out->n_labels, error);
    for (size_t i = 0; !status && i < out->n_labels; i++) {
        const kith_label_check *check = &checks[self->order[i]];
        out->labels[i].suggested_share = check->suggested_share;
        out->labels[i].suggested_value = check->suggested_value;
        if (targets->classes)
            out->labels[i].suggested_name = kith_name_class(&self->namer, check->suggested_class);
    }
    return status;
}

static kith_status list_outliers(auditor *self, kith_error *error)
{
    kith_audit *out = self->out;
    const size_t n = out->n_rows;
    kith_audit_outliers(self->lists, self->scores);
    kith_status status = list_worst(self, NULL, n, &out->outliers, &out->n_outliers, error);
    if (!status)
        out->median_distance =
            self->scores[self->order[(n - 1) / 2]] / 2 + self->scores[self->order[n / 2]] / 2;
    return status;
}

static kith_status fill_in(const kith_model *model, const kith_audit_options *options,
                           kith_audit *out, kith_error *error)
{
    kith_job job;
    kith_job_start(&job, &options->run, out->n_rows);
    const kith_queries own = kith_queries_own(model);
    kith_batches batches = kith_queries_search(&own, out->n_neighbours, &job);
    batches.are_own = true;
    batches.memory_bytes = SIZE_MAX; /* the worst rows are known only once all are scored */

    auditor self = {.lists = &batches.lists,
                    .max_listed = options->max_listed ? options->max_listed : SIZE_MAX,
                    .namer = {model, options->with_values, kith_result_arena(out)},
                    .out = out};
    self.scores = kith_arena_take(&self.scratch, out->n_rows, sizeof *self.scores);
    self.order = kith_arena_take(&self.scratch, out->n_rows, sizeof *self.order);
    kith_status status = self.scratch.failed ? no_memory(model, error) : KITH_OK;
    if (!status)
        kith_queries_next(&own, &batches, &status, error);
    if (!status && out->has_labels)
        status = list_labels(&self, error);
    if (!status)
        status = list_outliers(&self, error);
    kith_batches_close(&batches);
    kith_arena_release(&self.scratch);
    if (!status)
        status = kith_audit_duplicates(&self.namer, self.max_listed, &job, out, error);
    return !status && self.namer.memory->failed ? no_memory(model, error) : status;
}

kith_status kith_model_audit(const kith_model *model, const kith_audit_options *options,
                             kith_audit **audit, kith_error *error)
{
    static const kith_audit_options defaults;
    options = options ? options : &defaults;
    *audit = NULL;
    kith_status status = kith_model_check_indexed(model, error);
    if (status)
        return status;
    const size_t n_rows = model->rows.matrix.n_rows;
    if (n_rows < 2)
        return kith_fail(error, KITH_ERR_DATA, "%s has one row, and an audit compares rows",
                         kith_rows_source(&model->rows));

    kith_audit *out = kith_result_create(sizeof *out);
    if (!out)
        return no_memory(model, error);
    const size_t k = options->n_neighbours ? options->n_neighbours : KITH_AUDIT_NEIGHBOURS;
    *out = (kith_audit){.n_rows = n_rows,
                        .n_neighbours = kith_min(k, n_rows - 1),
                        .has_labels = kith_rows_are_labelled(&model->rows)};
    status = fill_in(model, options, out, error);
    if (status)
        kith_result_free(out);
    else
        *audit = out;
    return status;
}
