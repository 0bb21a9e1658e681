/* Shrinking measures one size, or a ladder of them, on the training rows of a baseline. Then it
 * makes the size that was picked from all rows. */
#include "base/diagnostics.h"
#include "base/memory.h"
#include "tasks/shrink/ladder.h"

/* Centres are no size without their number, but only the kind of sizes to try. */
static bool asks_for_one_size(const kith_shrink_options *options)
{
    const kith_size *size = &options->size;
    return !options->has_max_loss && (kith_size_projects(size) || size->n_rows ||
                                      size->row_share != 0 || size->pruning > KITH_PRUNE_CENTRES);
}

/* Centres have no ids. */
static kith_status check_ids(const kith_model *model, const kith_size *size, kith_error *error)
{
    return size->pruning == KITH_PRUNE_CENTRES ? KITH_OK : kith_rows_check_ids(&model->rows, error);
}

/* What can be refused before any work is done. */
static kith_status check_options(const kith_model *model, const kith_shrink_options *options,
                                 kith_error *error)
{
    const kith_size *size = &options->size;
    const kith_metric metric = kith_parameters_merge(&model->asked, &options->parameters).metric;
    if (asks_for_one_size(options)) {
        kith_status status = kith_size_check(size, model, metric, error);
        return status ? status : check_ids(model, size, error);
    }
    kith_size sample = {.n_dims = size->pruning == KITH_PRUNE_CENTRES, .pruning = size->pruning};
    kith_status status = kith_size_check(&sample, model, metric, error);
    const char *reason = kith_why_no_validation(model, options);
    if (status || !reason)
        return status;
    return kith_fail_because(
        error, KITH_ERR_DATA,
        KITH_CAUSE(.code = KITH_CODE_NO_VALIDATION_ROWS, .setting = KITH_SETTING_DIMS),
        "%s %s, so sizes cannot be compared", kith_rows_source(&model->rows), reason);
}

static kith_status diagnose_lost_classes(const kith_rows *left, kith_diagnostics *diagnostics,
                                         kith_error *error)
{
    const kith_targets *targets = &left->targets;
    bool *is_left = kith_allocate_zeroed(targets->n_classes, sizeof *is_left);
    if (!is_left)
        return kith_fail_memory(error, "for %zu classes", targets->n_classes);
    for (size_t row = 0; row < left->matrix.n_rows; row++)
        is_left[targets->classes[row]] = true;
    kith_list lost = {0};
    for (size_t c = 0; c < targets->n_classes; c++)
        if (!is_left[c])
            kith_list_add(&lost, kith_quote(targets->class_names[c]));
    if (lost.n_items)
        kith_diagnose(diagnostics, KITH_WARNING, KITH_CAUSE(.setting = KITH_SETTING_PRUNING),
                      "no row is left of %zu class%s, which the model can no longer predict: %s",
                      lost.n_items, lost.n_items == 1 ? "" : "es", lost.phrase.text);
    free(is_left);
    return KITH_OK;
}

/* Replaces the estimates in `cost` by the figures of a model that was made from all rows, and gives
 * a copy of that unless `shrunken` is NULL. */
static kith_status deliver(const kith_baseline *baseline, const kith_model *small,
                           kith_size_cost *cost, kith_model **shrunken, kith_error *error)
{
    kith_diagnostics *diagnostics = baseline->options->diagnostics;
    cost->n_rows = small->rows.matrix.n_rows;
    cost->n_dims = small->rows.matrix.n_columns;
    cost->applied = small->applied;
    kith_status status = kith_model_file_bytes(small, 1, &cost->file_bytes, error);
    if (!status && cost->size.pruning)
        status = diagnose_lost_classes(&small->rows, diagnostics, error);
    if (!status && cost->file_bytes >= baseline->cost.file_bytes)
        kith_diagnose(diagnostics, KITH_WARNING, KITH_CAUSE(0),
                      "the shrunken model is no smaller than the full model");
    return status || !shrunken ? status : kith_model_copy(small, shrunken, error);
}

/* Fits all rows with the metric and the kind of scaling that were measured. */
static kith_status fit_all_rows(const kith_baseline *baseline, const kith_model *measured,
                                kith_model **model, kith_error *error)
{
    const kith_run *run = &baseline->options->run;
    kith_parameters parameters = measured->applied;
    parameters.algorithm = KITH_BRUTE; /* which costs nothing to build: it is never searched */
    kith_rows all = kith_rows_view(&baseline->model->rows);
    kith_status status = kith_model_derive(baseline->model, &all, model, error);
    if (!status)
        status = kith_model_fit_transforms(*model, &parameters, NULL, run, error);
    return status ? status : kith_model_build_index(*model, 0, run, error);
}

static kith_status make_from_all_rows(const kith_baseline *baseline, kith_size_cost *cost,
                                      kith_model **shrunken, kith_error *error)
{
    const kith_size *size = &cost->size;
    const bool makes_points = kith_size_makes_points(size);
    const kith_model *measured =
        makes_points && baseline->euclidean ? baseline->euclidean : baseline->full;
    kith_reduction from = {measured, NULL, &baseline->asked, &baseline->options->run};
    kith_model *whole = NULL, *small = NULL;
    kith_status status = KITH_OK;
    if (kith_baseline_holds_out(baseline)) {
        status = fit_all_rows(baseline, measured, &whole, error);
        from.base = whole;
    }
    if (!status && makes_points)
        status = kith_model_project(from.base, size, from.run, &from.projected, error);
    if (!status)
        status = kith_reduce(&from, size, &small, error);
    if (!status)
        status = deliver(baseline, small, cost, shrunken, error);
    kith_model_free(small);
    kith_model_free(from.projected);
    kith_model_free(whole);
    return status;
}

static kith_status shrink_to_size(kith_baseline *baseline, kith_size_table *table,
                                  kith_model **shrunken, kith_error *error)
{
    const kith_size *size = &baseline->options->size;
    const bool holds_out = kith_baseline_holds_out(baseline);
    kith_reduction from;
    kith_model *small = NULL;
    kith_status status = kith_baseline_prepare(baseline, size, &from, error);
    if (!status)
        status = kith_baseline_measure(baseline, &from, size, &small, &table->made, error);
    if (!status && !holds_out)
        status = deliver(baseline, small, &table->made, shrunken, error);
    kith_model_free(small);
    kith_model_free(from.projected);
    if (!status && holds_out)
        status = make_from_all_rows(baseline, &table->made, shrunken, error);
    table->sizes[table->n_sizes++] = table->made;
    table->picked = table->sizes;
    return status;
}

static kith_status try_ladder(kith_baseline *baseline, kith_size_table *table,
                              kith_model **shrunken, kith_error *error)
{
    const kith_shrink_options *options = baseline->options;
    kith_status status = kith_ladder_measure(baseline, table, error);
    if (!status && options->has_max_loss)
        table->picked = kith_ladder_pick(table, options->max_loss);
    if (!table->picked)
        return status;
    table->made = *table->picked;
    if (!shrunken)
        return KITH_OK;
    status = check_ids(baseline->model, &table->made.size, error);
    return status ? status : make_from_all_rows(baseline, &table->made, shrunken, error);
}

static kith_status shrink(const kith_model *model, const kith_shrink_options *options,
                          kith_size_table *table, kith_model **shrunken, kith_error *error)
{
    kith_baseline baseline;
    kith_status status = kith_baseline_open(model, options, &baseline, error);
    table->task = model->schema->task;
    table->n_validation = baseline.validation.matrix.n_rows;
    table->full = baseline.cost;
    if (!status)
        status = asks_for_one_size(options) ? shrink_to_size(&baseline, table, shrunken, error)
                                            : try_ladder(&baseline, table, shrunken, error);
    kith_baseline_close(&baseline);
    return kith_diagnostics_check(options->diagnostics, status, error);
}

kith_status kith_model_shrink(const kith_model *model, const kith_shrink_options *options,
                              kith_model **shrunken, kith_size_table **cost, kith_error *error)
{
    static const kith_shrink_options defaults;
    options = options ? options : &defaults;
    *cost = NULL;
    if (shrunken)
        *shrunken = NULL;
    kith_status status = check_options(model, options, error);
    if (status)
        return status;

    kith_size_table *table = kith_result_create(sizeof *table);
    if (table)
        table->sizes =
            kith_arena_take(kith_result_arena(table), KITH_MAX_SIZES, sizeof *table->sizes);
    status = table && table->sizes ? shrink(model, options, table, shrunken, error)
                                   : kith_fail_memory(error, "for a table of sizes");
    if (!status) {
        *cost = table;
        return KITH_OK;
    }
    kith_result_free(table);
    if (shrunken) {
        kith_model_free(*shrunken);
        *shrunken = NULL;
    }
    return status;
}
