/* Shrinking measures one size, or a ladder of them, on the training rows of a baseline. Then it
 * makes the size that was picked from all rows. */
#include "tasks/shrink/shrink.h"
#include "tasks/relations/relations.h"
#include "tasks/tasks.h"

#include "base/memory.h"
#include "model/parameters.h"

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
    if (kith_asks_for_one_size(options)) {
        KITH_TRY(kith_size_check(size, model, metric, error));
        return check_ids(model, size, error);
    }
    kith_size sample = {.n_dims = size->pruning == KITH_PRUNE_CENTRES, .pruning = size->pruning};
    KITH_TRY(kith_size_check(&sample, model, metric, error));
    const char *reason = kith_why_no_validation(model, options);
    if (!reason)
        return KITH_OK;
    return kith_fail_because(
        error, KITH_ERR_DATA,
        KITH_CAUSE(.code = KITH_CODE_NO_VALIDATION_ROWS, .setting = KITH_SETTING_DIMS),
        "%s %s, so sizes cannot be compared", kith_rows_source(&model->rows), reason);
}

static kith_status diagnose_lost_classes(const kith_rows *left, kith_diagnostics *diagnostics,
                                         kith_error *error)
{
    const kith_targets *targets = &left->targets;
    KITH_SCOPED_BLOCK bool *is_left = kith_allocate_zeroed(targets->n_classes, sizeof *is_left);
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
    return KITH_OK;
}

/* Replaces the estimates in `cost` by the figures of a model that was made from all rows, and gives
 * a copy of that unless `shrunken` is NULL. The copy is measured, as it keeps less of its parent.
 */
static kith_status deliver(const kith_baseline *baseline, const kith_model *small,
                           kith_size_cost *cost, kith_model **shrunken, kith_error *error)
{
    kith_diagnostics *diagnostics = baseline->options->diagnostics;
    cost->n_rows = small->rows.matrix.n_rows;
    cost->n_dims = small->rows.matrix.n_columns;
    cost->applied = small->applied;
    KITH_SCOPED_MODEL *copy = NULL;
    KITH_TRY(kith_model_rebuild(small, &small->changes, NULL, &copy, error));
    KITH_TRY(kith_model_file_bytes(copy, 1, &cost->file_bytes, error));
    if (cost->size.pruning)
        KITH_TRY(diagnose_lost_classes(&small->rows, diagnostics, error));
    if (cost->file_bytes >= baseline->cost.file_bytes)
        kith_diagnose(diagnostics, KITH_WARNING, KITH_CAUSE(0),
                      "the shrunken model is no smaller than the full model");
    if (shrunken)
        *shrunken = kith_steal(&copy);
    return KITH_OK;
}

static kith_status make_from_all_rows(const kith_baseline *baseline, kith_size_cost *cost,
                                      kith_model **shrunken, kith_error *error)
{
    const kith_size *size = &cost->size;
    const bool makes_points = kith_size_makes_points(size);
    KITH_SCOPED_MODEL *whole = NULL;
    KITH_SCOPED(kith_reduction_end)
    kith_reduction from = {makes_points && baseline->euclidean ? baseline->euclidean
                                                               : baseline->full,
                           NULL, &baseline->asked, &baseline->options->run};
    if (kith_baseline_holds_out(baseline)) {
        kith_parameters measured = from.base->applied;
        measured.algorithm = KITH_BRUTE; /* which costs nothing to build: it is never searched */
        KITH_TRY(kith_model_derive(baseline->model, NULL, &whole, error));
        if (kith_model_learned(from.base))
            KITH_TRY(kith_relate(whole, &whole->rows, from.run, error));
        KITH_TRY(kith_model_fit_transforms(whole, &measured, NULL, from.run, error));
        KITH_TRY(kith_model_build_index(whole, 0, from.run, error));
        from.base = whole;
    }
    if (makes_points)
        KITH_TRY(kith_model_project(from.base, size, from.run, &from.projected, error));
    KITH_SCOPED_MODEL *small = NULL;
    KITH_TRY(kith_reduce(&from, size, &small, error));
    return deliver(baseline, small, cost, shrunken, error);
}

static kith_status shrink_to_size(kith_baseline *baseline, kith_size_cost *cost,
                                  kith_model **shrunken, kith_error *error)
{
    const kith_size *size = &baseline->options->size;
    KITH_SCOPED(kith_reduction_end) kith_reduction from = {0};
    KITH_SCOPED_MODEL *small = NULL;
    KITH_TRY(kith_baseline_prepare(baseline, size, &from, error));
    KITH_TRY(kith_baseline_measure(baseline, &from, size, &small, cost, error));
    if (!kith_baseline_holds_out(baseline))
        return deliver(baseline, small, cost, shrunken, error);
    kith_model_release(&small);
    kith_reduction_end(&from);
    return make_from_all_rows(baseline, cost, shrunken, error);
}

static kith_status try_ladder(kith_baseline *baseline, kith_size_table *table,
                              kith_model **shrunken, kith_error *error)
{
    KITH_TRY(kith_ladder_measure(baseline, table, error));
    if (baseline->options->has_max_loss)
        table->picked = kith_ladder_pick(table, baseline->options->max_loss);
    if (table->picked)
        table->made = *table->picked;
    if (!table->picked || !shrunken)
        return KITH_OK;
    KITH_TRY(check_ids(baseline->model, &table->made.size, error));
    return make_from_all_rows(baseline, &table->made, shrunken, error);
}

kith_status kith_model_shrink(const kith_model *model, const kith_shrink_options *options,
                              kith_model **shrunken, kith_size_table **cost, kith_error *error)
{
    options = options ? options : &(const kith_shrink_options){0};
    *cost = NULL;
    if (shrunken)
        *shrunken = NULL;
    KITH_TRY(kith_model_require_whole(model, &options->run, error));
    KITH_TRY(check_options(model, options, error));
    KITH_SCOPED_RESULT kith_size_table *table = kith_result_create(sizeof *table);
    if (!table || !(table->sizes = kith_arena_take(kith_result_arena(table), KITH_MAX_SIZES,
                                                   sizeof *table->sizes)))
        return kith_fail_memory(error, "for a table of sizes");

    KITH_SCOPED_MODEL *related = NULL;
    KITH_TRY(kith_model_derive(model, NULL, &related, error));
    if (kith_rows_are_labelled(&model->rows) && !model->shrinkage.pruning)
        KITH_TRY(kith_relate(related, &related->rows, &options->run, error));
    KITH_SCOPED(kith_baseline_close) kith_baseline baseline = {0};
    KITH_TRY(kith_baseline_open(related, options, &baseline, error));
    kith_arena *memory = kith_result_arena(table);
    table->is_held_out = kith_baseline_holds_out(&baseline);
    if (table->is_held_out)
        kith_caveats_note_split(model->schema, &related->rows,
                                model->schema->structure.time_column - 1, &table->caveats, memory);
    KITH_TRY(kith_caveats_note_model(related, &table->caveats, memory, error));
    table->task = model->schema->task;
    table->n_validation = baseline.validation.matrix.n_rows;
    table->full = baseline.cost;
    KITH_SCOPED_MODEL *made = NULL;
    if (kith_asks_for_one_size(options)) {
        KITH_TRY(shrink_to_size(&baseline, &table->made, shrunken ? &made : NULL, error));
        table->sizes[table->n_sizes++] = table->made;
        table->picked = table->sizes;
    } else {
        KITH_TRY(try_ladder(&baseline, table, shrunken ? &made : NULL, error));
    }
    KITH_TRY(kith_diagnostics_check(options->diagnostics, KITH_OK, error));
    *cost = kith_steal(&table);
    if (shrunken)
        *shrunken = kith_steal(&made);
    return KITH_OK;
}
