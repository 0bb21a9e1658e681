/* Shrinking to one size, and trying many. */
#include "base/memory.h"
#include "table/place.h"
#include "tasks/shrink/baseline.h"

#include <math.h>

static void note_lost_classes(const kith_reduction *reduction, kith_notebook *notebook)
{
    const kith_dataset *dataset = reduction->base->training.dataset;
    bool *is_left = kith_allocate_zeroed(dataset->n_classes, sizeof *is_left);
    notebook->lost_note |= !is_left;
    for (size_t row = 0; is_left && row < reduction->left.matrix.n_rows; row++)
        is_left[reduction->left.classes[row]] = true;
    kith_list lost = {0};
    for (size_t c = 0; is_left && c < dataset->n_classes; c++)
        if (!is_left[c])
            kith_list_add(&lost, kith_quote(dataset->class_names[c]));
    if (lost.n_items)
        kith_notebook_add(notebook, KITH_WARNING,
                          "no row is left of %zu class%s, which the model can no longer predict: "
                          "%s (--method)",
                          lost.n_items, lost.n_items == 1 ? "" : "es", lost.phrase.text);
    free(is_left);
}

static kith_status reduce(const kith_study *study, const kith_model *base, const kith_size *size,
                          const char *name, kith_reduction *reduction, kith_error *error)
{
    kith_reduction_free(reduction);
    kith_status status = kith_reduction_project(base, size, name, reduction, error);
    return status ? status : kith_reduction_prune(reduction, size, &study->options, error);
}

/* The metric and the kind of scaling stay as they were tried. Nothing is searched by this model. */
static kith_status fit_all_rows(const kith_dataset *dataset, const kith_model *tried,
                                kith_model **model, kith_error *error)
{
    kith_model_options options = tried->options;
    options.algorithm = KITH_BRUTE;
    return kith_model_create(dataset, &options, model, error);
}

static kith_status shrink(kith_study *study, const kith_size *size, const char *name,
                          kith_snapshot **shrunken, kith_size_trial *trial, kith_error *error)
{
    const kith_model *base;
    kith_model *of_all_rows = NULL;
    kith_reduction reduction = {0};
    kith_status status = kith_study_base(study, size, &base, error);
    if (!status)
        status = reduce(study, base, size, name, &reduction, error);
    if (!status)
        status = kith_study_score(study, &reduction, trial, error);
    if (!status && study->training.rows)
        status = fit_all_rows(study->dataset, base, &of_all_rows, error);
    if (of_all_rows)
        status = reduce(study, of_all_rows, size, name, &reduction, error);
    if (!status)
        status = kith_reduction_assemble(&reduction, name, shrunken, error);
    if (!status) {
        trial->n_rows = (*shrunken)->dataset->n_rows;
        trial->n_dims = (*shrunken)->dataset->n_features;
        trial->applied = (*shrunken)->applied;
        if (size->pruning)
            note_lost_classes(&reduction, &study->notebook);
        status = kith_snapshot_weigh(*shrunken, 1, &trial->file_bytes, error);
    }
    if (!status && trial->file_bytes >= study->full_trial.file_bytes)
        kith_notebook_add(&study->notebook, KITH_WARNING, "%s is no smaller than the full model",
                          name);
    kith_reduction_free(&reduction);
    kith_model_free(of_all_rows);
    return status;
}

kith_status kith_dataset_shrink(const kith_dataset *dataset, const kith_size *size,
                                const kith_shrink_options *options, const char *name,
                                kith_snapshot **shrunken, kith_size_table *cost, kith_error *error)
{
    *shrunken = NULL;
    *cost = (kith_size_table){0};
    kith_status status = kith_size_check(size, dataset, &options->model, error);
    if (!status && size->pruning != KITH_PRUNE_CENTRES)
        status = kith_ids_check(dataset, error);
    if (status)
        return status;
    kith_study study;
    status = kith_study_open(dataset, options, &study, error);
    cost->trials = kith_allocate(cost->n_trials = 1, sizeof *cost->trials);
    if (!status)
        status = cost->trials ? shrink(&study, size, name, shrunken, cost->trials, error)
                              : kith_dataset_no_memory(dataset, error);
    status = kith_study_close(&study, status, cost, error);
    if (status) {
        kith_snapshot_free(*shrunken);
        *shrunken = NULL;
    }
    return status;
}

/* The ladder has the dataset's own dimensions and the first few of these that are fewer, each with
 * all rows and with each share of them. */
static const size_t ladder_dims[] = {0, 100, 50, 20, 10, 5, 3, 2};
static const double ladder_shares[] = {0.3, 0.1, 0.03};
enum {
    N_LADDER_DIMS = sizeof ladder_dims / sizeof *ladder_dims,
    N_LADDER_SHARES = sizeof ladder_shares / sizeof *ladder_shares,
    MAX_PROJECTIONS = 4,
    MAX_RUNGS = (MAX_PROJECTIONS + 1) * (N_LADDER_SHARES + 2),
};

static void add_rung(const kith_study *study, kith_size size, kith_size_table *table)
{
    if (kith_size_check(&size, study->dataset, &study->options.model, NULL) == KITH_OK)
        table->trials[table->n_trials++] = (kith_size_trial){.size = size};
}

static void add_rungs(const kith_study *study, size_t n_dims, const kith_size *like,
                      kith_size_table *table)
{
    const kith_dataset *dataset = study->dataset;
    kith_size size = {.n_dims = n_dims, .projection = like->projection};
    if (n_dims)
        add_rung(study, size, table);
    for (size.pruning = KITH_PRUNE_EDIT; size.pruning < KITH_N_PRUNINGS; size.pruning++)
        if (like->pruning ? like->pruning == size.pruning : n_dims == 0)
            add_rung(study, size, table);
    size.pruning = KITH_PRUNE_CENTRES;
    for (size_t i = 0; like->pruning <= KITH_PRUNE_CENTRES && i < N_LADDER_SHARES; i++) {
        size.row_share = ladder_shares[i];
        double n_centres = size.row_share * (double)dataset->n_rows;
        size_t centre_bytes = sizeof(float) * (n_dims ? n_dims : dataset->n_features);
        /* Many wide centres are the slowest to find, and can outweigh the rows that they replace.
         */
        if (n_centres >= (double)dataset->n_classes &&
            n_centres * (double)centre_bytes < (double)study->full_trial.file_bytes)
            add_rung(study, size, table);
    }
}

static void build_ladder(const kith_study *study, const kith_size *like, kith_size_table *table)
{
    const size_t most = kith_min(study->dataset->n_features, study->training.matrix.n_rows);
    for (size_t i = 0, n_added = 0; i < N_LADDER_DIMS && n_added <= MAX_PROJECTIONS; i++)
        if (ladder_dims[i] < most) {
            add_rungs(study, ladder_dims[i], like, table);
            n_added++;
        }
}

/* Rungs of equal dimensions follow each other, and share their projection. */
static kith_status try_rung(kith_study *study, kith_reduction *reduction, kith_size_trial *trial,
                            kith_error *error)
{
    const kith_size size = trial->size;
    const char *name = kith_dataset_source(study->dataset);
    const kith_model *base;
    kith_status status = kith_study_base(study, &size, &base, error);
    if (status)
        return status;
    bool is_projected_alike = reduction->base && reduction->size.n_dims == size.n_dims &&
                              kith_size_makes_points(&size) == (reduction->intake != NULL);
    status = is_projected_alike ? kith_reduction_prune(reduction, &size, &study->options, error)
                                : reduce(study, base, &size, name, reduction, error);
    if (!status)
        status = kith_study_score(study, reduction, trial, error);

    kith_snapshot *snapshot = NULL;
    double growth = (double)study->dataset->n_rows / (double)study->training.matrix.n_rows;
    trial->n_rows = (size_t)llround(growth * (double)reduction->left.matrix.n_rows);
    if (!status)
        status = kith_reduction_assemble(reduction, name, &snapshot, error);
    if (!status)
        status = kith_snapshot_weigh(snapshot, growth, &trial->file_bytes, error);
    kith_snapshot_free(snapshot);
    return status;
}

/* Among equals the earlier stays first, which qsort would not promise. */
static void file_by_size(kith_size_table *table, kith_size_trial trial)
{
    size_t i = table->n_trials++;
    for (; i > 0 && table->trials[i - 1].file_bytes < trial.file_bytes; i--)
        table->trials[i] = table->trials[i - 1];
    table->trials[i] = trial;
}

/* A rung that is impossible, as with fewer rows than k, is left out. It fails if all are. */
static kith_status climb(kith_study *study, kith_size_table *table, kith_error *error)
{
    const size_t n_rungs = table->n_trials;
    kith_reduction reduction = {0};
    kith_status last_failure = KITH_OK;
    kith_error cause;
    table->n_trials = 0;
    for (size_t i = 0; i < n_rungs; i++) {
        kith_size_trial trial = table->trials[i];
        kith_status status = try_rung(study, &reduction, &trial, &cause);
        if (status == KITH_OK) {
            file_by_size(table, trial);
            continue;
        }
        kith_reduction_free(&reduction);
        last_failure = status;
        if (status == KITH_ERR_MEMORY || status == KITH_ERR_CANCELLED)
            return kith_fail(error, status, "%s", cause.message);
    }
    kith_reduction_free(&reduction);
    if (last_failure && table->n_trials == 0)
        return kith_fail(error, last_failure, "%s", cause.message);
    if (last_failure)
        kith_notebook_add(&study->notebook, KITH_WARNING, "left out %zu of %zu sizes: %s",
                          n_rungs - table->n_trials, n_rungs, cause.message);
    return KITH_OK;
}

static kith_status try_sizes(kith_study *study, const kith_size *like, kith_size_table *table,
                             kith_error *error)
{
    const kith_dataset *dataset = study->dataset;
    const char *obstacle = kith_study_obstacle(study);
    if (obstacle)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s %s, so sizes cannot be compared: give one, as with --dims or --method",
                         kith_dataset_source(dataset), obstacle);
    table->trials = kith_allocate(MAX_RUNGS, sizeof *table->trials);
    if (!table->trials)
        return kith_dataset_no_memory(dataset, error);
    build_ladder(study, like, table);
    if (table->n_trials)
        return climb(study, table, error);
    kith_status status =
        kith_size_check(&(kith_size){.n_dims = 1}, dataset, &study->options.model, error);
    if (status)
        return status;
    return kith_fail(error, KITH_ERR_DATA,
                     "%s has too few columns to try sizes on: give one, as with --dims",
                     kith_dataset_source(dataset));
}

kith_status kith_dataset_try_sizes(const kith_dataset *dataset, const kith_size *like,
                                   const kith_shrink_options *options, kith_size_table *table,
                                   kith_error *error)
{
    *table = (kith_size_table){0};
    like = like ? like : &(const kith_size){0};
    kith_size method = {.n_dims = like->pruning == KITH_PRUNE_CENTRES, .pruning = like->pruning};
    kith_status status = kith_size_check(&method, dataset, &options->model, error);
    if (status)
        return status;
    kith_study study;
    status = kith_study_open(dataset, options, &study, error);
    if (!status)
        status = try_sizes(&study, like, table, error);
    return kith_study_close(&study, status, table, error);
}

void kith_size_table_free(kith_size_table *table)
{
    if (!table)
        return;
    free(table->trials);
    kith_notes_free(&table->notes);
    *table = (kith_size_table){0};
}

const kith_size_trial *kith_size_table_pick(const kith_size_table *table, double max_loss)
{
    /* A loss of just that many points may have been rounded up. */
    const double limit = max_loss + 1e-9;
    const kith_size_trial *best = &table->full;
    for (const kith_size_trial *one = table->trials; one < table->trials + table->n_trials; one++)
        if (one->loss <= limit && one->file_bytes < best->file_bytes)
            best = one;
    return best == &table->full ? NULL : best;
}
