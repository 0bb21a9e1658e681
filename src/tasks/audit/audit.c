/* The three lists of an audit, from one search of each training row against the others. */
#include "base/memory.h"
#include "tasks/explain/explainer.h"

#include <math.h>

typedef struct {
    const kith_model *model;
    size_t max_listed;
    kith_neighbours lists;
    double *scores; /* one a row, as is `order` */
    size_t *order;
    kith_pool pool;
    kith_audit *out;
} auditing;

/* Lists the worst of the `n_found` rows that have a score. */
static kith_status list_worst(auditing *a, const double *tie_breaks, size_t n_found,
                              kith_finding **findings, size_t *n, kith_error *error)
{
    const kith_subset *training = &a->model->training;
    *n = kith_min(n_found, a->max_listed);
    if (!(*findings = kith_pool_take(&a->pool, *n, sizeof **findings)))
        return kith_dataset_no_memory(training->dataset, error);
    kith_status status = kith_rank_scores(a->scores, tie_breaks, a->out->n_rows, a->order, error);
    for (size_t i = 0; !status && i < *n; i++) {
        size_t row = a->order[i], start = kith_neighbours_start(&a->lists, row);
        kith_finding *finding = &(*findings)[i];
        *finding = (kith_finding){.name = kith_subset_name_row(training, row, &a->pool),
                                  .score = a->scores[row],
                                  .suggested_share = NAN,
                                  .suggested_value = NAN,
                                  .n_nearest = kith_min(a->lists.k, KITH_AUDIT_NEAREST)};
        for (size_t j = 0; j < finding->n_nearest; j++) {
            finding->nearest[j] =
                kith_subset_name_row(training, (size_t)a->lists.rows[start + j], &a->pool);
            finding->distances[j] = a->lists.distances[start + j];
        }
    }
    return status;
}

/* Votes are never balanced here: that would call the common rows about each rare one wrong. */
static kith_status audit_labels(auditing *a, kith_error *error)
{
    const kith_dataset *dataset = a->model->training.dataset;
    kith_targets targets = kith_subset_examples(&a->model->training).targets;
    kith_audit *out = a->out;
    kith_label_check *checks = kith_allocate(out->n_rows, sizeof *checks);
    double *shares = kith_allocate(out->n_rows, sizeof *shares);
    kith_status status = checks && shares
                             ? kith_audit_labels(&a->lists, &targets, NULL, checks, error)
                             : kith_dataset_no_memory(dataset, error);
    for (size_t row = 0; !status && row < out->n_rows; row++) {
        a->scores[row] = checks[row].is_suspect ? checks[row].score : NAN;
        shares[row] = checks[row].suggested_share;
        out->total_labels += checks[row].is_suspect;
    }
    if (!status)
        status = list_worst(a, shares, out->total_labels, &out->labels, &out->n_labels, error);
    for (size_t i = 0; !status && i < out->n_labels; i++) {
        const kith_label_check *check = &checks[a->order[i]];
        out->labels[i].suggested_share = check->suggested_share;
        out->labels[i].suggested_value = check->suggested_value;
        if (targets.classes)
            out->labels[i].suggested_name =
                kith_pool_text(&a->pool, dataset->class_names[check->suggested_class]);
    }
    free(shares);
    free(checks);
    return status;
}

static kith_status audit_outliers(auditing *a, kith_error *error)
{
    size_t n = a->out->n_rows;
    kith_audit_outliers(&a->lists, a->scores);
    kith_status status = list_worst(a, NULL, n, &a->out->outliers, &a->out->n_outliers, error);
    if (!status)
        a->out->median_distance =
            a->scores[a->order[(n - 1) / 2]] / 2 + a->scores[a->order[n / 2]] / 2;
    return status;
}

static kith_status audit_duplicates(auditing *a, kith_error *error)
{
    const kith_subset *training = &a->model->training;
    kith_examples examples = kith_subset_examples(training);
    kith_run run = {.n_threads = a->model->options.run.n_threads};
    kith_duplicates found;
    kith_status status =
        kith_audit_duplicates(&examples.rows, &examples.targets, &run, &found, error);
    if (status)
        return status;
    kith_audit *out = a->out;
    out->total_duplicates = found.n_groups;
    out->total_conflicting = found.n_conflicting;
    out->total_copies = found.starts[found.n_groups] - found.n_groups;
    out->n_duplicates = kith_min(found.n_groups, a->max_listed);
    size_t n_named = found.starts[out->n_duplicates];
    out->duplicates = kith_pool_take(&a->pool, out->n_duplicates, sizeof *out->duplicates);
    kith_named_row *names = kith_pool_take(&a->pool, n_named, sizeof *names);
    for (size_t i = 0; names && i < n_named; i++)
        names[i] = kith_subset_name_row(training, found.rows[i], &a->pool);
    for (size_t i = 0; names && out->duplicates && i < out->n_duplicates; i++)
        out->duplicates[i] =
            (kith_duplicate_group){i < found.n_conflicting, found.starts[i + 1] - found.starts[i],
                                   names + found.starts[i]};
    kith_duplicates_free(&found);
    return KITH_OK;
}

static kith_status run_audit(auditing *a, kith_error *error)
{
    const kith_model *model = a->model;
    if (!a->scores || !a->order)
        return kith_dataset_no_memory(model->training.dataset, error);
    kith_status status =
        kith_model_find(model, NULL, a->out->n_neighbours, model->options.run, &a->lists, error);
    if (status == KITH_ERR_DATA)
        return kith_model_blame_overflow(model, NULL, error);
    if (!status && a->out->has_labels)
        status = audit_labels(a, error);
    if (!status)
        status = audit_outliers(a, error);
    if (!status)
        status = audit_duplicates(a, error);
    if (!status && a->pool.failed)
        return kith_dataset_no_memory(model->training.dataset, error);
    return status;
}

kith_status kith_model_audit(const kith_model *model, const kith_audit_options *options,
                             kith_audit *audit, kith_error *error)
{
    const kith_subset *training = &model->training;
    size_t n_rows = training->matrix.n_rows;
    *audit = (kith_audit){0};
    if (n_rows < 2)
        return kith_fail(error, KITH_ERR_DATA, "%s has one row, and an audit compares rows",
                         kith_dataset_source(training->dataset));
    size_t k = options && options->n_neighbours ? options->n_neighbours : KITH_AUDIT_NEIGHBOURS;
    *audit = (kith_audit){.n_rows = n_rows,
                          .n_neighbours = kith_min(k, n_rows - 1),
                          .has_labels = training->classes || training->values};
    auditing a = {.model = model,
                  .max_listed = options && options->max_listed ? options->max_listed : SIZE_MAX,
                  .scores = kith_allocate(n_rows, sizeof *a.scores),
                  .order = kith_allocate(n_rows, sizeof *a.order),
                  .out = audit};
    kith_status status = run_audit(&a, error);
    kith_neighbours_free(&a.lists);
    free(a.scores);
    free(a.order);
    audit->memory = a.pool.memory;
    if (status)
        kith_audit_free(audit);
    return status;
}

void kith_audit_free(kith_audit *audit)
{
    if (!audit)
        return;
    kith_pool_free(audit->memory);
    *audit = (kith_audit){0};
}
