/* Queries far outside the training range. Their neighbours say little about them, and the usual
 * cause is another unit, or a code such as -999 for a gap. */
#include <math.h>
#include <stdio.h>

#include "index/metric.h"
#include "model/model.h"

enum {
    /* A value must lie outside its column's range by this many times the range. Honest samples of
     * long-tailed columns seldom do, and a unit that is ten times smaller mostly does. */
    MARGIN_RANGES = 2,
    MAX_COLUMNS_NAMED = 5,
    /* More rows only widen the ranges, so queries that are in range of this many are in range of
     * all. That spares most large tables a pass. */
    FEW_ROWS = 1000,
};

typedef struct {
    double low, high, margin;
    size_t n_outside, first_outside; /* of the queries */
} column_range;

/* Takes the ends from a list with a range transform, and the weights from one that may scale. */
static void set_ranges(const kith_model *model, const kith_transforms *with_ends, size_t n_columns,
                       column_range *ranges)
{
    const kith_transforms *first = model->frozen.n_items ? &model->frozen : &model->transforms;
    const kith_transform *scale = kith_transforms_find(first, &kith_rescale);
    const kith_transform *ends = kith_transforms_find(with_ends, &kith_range);
    double widest = 0;
    for (size_t c = 0; c < n_columns; c++) {
        double low = kith_per_column_get(ends, KITH_RANGE_VALUES * c + KITH_RANGE_LOW);
        double high = kith_per_column_get(ends, KITH_RANGE_VALUES * c + KITH_RANGE_HIGH);
        bool counts = !kith_schema_is_category(model->schema, c) &&
                      (!scale || kith_per_column_get(scale, c) > 0);
        ranges[c] =
            (column_range){low, high, .margin = counts ? MARGIN_RANGES * (high - low) : INFINITY};
        widest = counts ? fmax(widest, ranges[c].margin) : widest;
    }
    /* Unscaled columns share a unit: a bright pixel at the dark rim of an image is no surprise. */
    for (size_t c = 0; !scale && !kith_model_learned(model) && c < n_columns; c++)
        ranges[c].margin = fmax(ranges[c].margin, widest);
}

static kith_status measure_ranges(const kith_model *model, size_t n_rows, const kith_run *run,
                                  size_t n_columns, column_range *ranges, kith_error *error)
{
    kith_rows rows = kith_rows_slice(&model->rows, 0, kith_min(n_rows, model->rows.matrix.n_rows));
    KITH_TRY(kith_table_check_rows(rows.columns.table, 0, rows.matrix.n_rows, error));
    KITH_SCOPED(kith_fitting_end) kith_fitting fitting = {.rows = &rows, .run = run};
    KITH_SCOPED(kith_transforms_clear) kith_transforms ends = {0};
    KITH_TRY(kith_transforms_fit(&ends, &kith_range, &fitting, error));
    set_ranges(model, &ends, n_columns, ranges);
    return KITH_OK;
}

static bool is_outside(const column_range *range, double value)
{
    return range->low - value > range->margin || value - range->high > range->margin;
}

/* Returns whether there are any. */
static bool count_outside(const kith_matrix *queries, column_range *ranges)
{
    /* Among pixels none can be, which spares a pass over the queries. */
    bool can_be = queries->type != KITH_UINT8, found = false;
    for (size_t c = 0; !can_be && c < queries->n_columns; c++)
        can_be = is_outside(&ranges[c], 0) || is_outside(&ranges[c], UINT8_MAX);
    for (size_t row = 0; can_be && row < queries->n_rows; row++) {
        kith_stored_row stored = kith_matrix_stored(queries, row);
        for (size_t i = 0; i < stored.n; i++) {
            column_range *range = &ranges[kith_stored_column(stored, i)];
            if (is_outside(range, kith_stored_value(stored, i)) && range->n_outside++ == 0) {
                range->first_outside = row;
                found = true;
            }
        }
    }
    return found;
}

/* Counts a column that was in range until now, and returns whether it is among those to name. */
static bool count_column(const char *source, kith_diagnostics *diagnostics)
{
    kith_occurrences *all =
        kith_occurrences_find(diagnostics, KITH_CODE_OUT_OF_RANGE, source, SIZE_MAX);
    if (all && ++all->count > MAX_COLUMNS_NAMED)
        kith_occurrences_report(diagnostics, all, KITH_WARNING,
                                KITH_CAUSE(.code = KITH_CODE_OUT_OF_RANGE),
                                "%s: %zu columns in all have values far outside the training range",
                                source, all->count);
    return all && all->count <= MAX_COLUMNS_NAMED;
}

static void report(const kith_rows *queries, size_t feature, const column_range *range,
                   kith_diagnostics *diagnostics)
{
    const char *source = kith_rows_source(queries);
    kith_occurrences *seen =
        kith_occurrences_find(diagnostics, KITH_CODE_OUT_OF_RANGE, source, feature);
    if (!seen)
        return;
    bool is_new = seen->count == 0,
         is_named = is_new ? count_column(source, diagnostics) : seen->item;
    if (!(seen = kith_occurrences_find(diagnostics, KITH_CODE_OUT_OF_RANGE, source, feature)))
        return;
    seen->count += range->n_outside;
    if (!is_named)
        return;
    kith_cause cause = is_new ? KITH_CAUSE(.code = KITH_CODE_OUT_OF_RANGE)
                              : diagnostics->items[seen->item - 1].cause;
    if (is_new)
        (void)snprintf(seen->first.text, sizeof seen->first.text, "%.480s: %.10g",
                       kith_rows_place(queries, range->first_outside, feature, &cause).text,
                       kith_matrix_value(&queries->matrix, range->first_outside, feature));
    kith_occurrences_report(
        diagnostics, seen, KITH_WARNING, cause,
        "%s is far outside the training range of %.10g to %.10g (%zu such value%s in this column)",
        seen->first.text, range->low + 0.0, range->high + 0.0, seen->count,
        kith_plural(seen->count));
}

kith_status kith_diagnose_out_of_range(const kith_model *model, const kith_rows *queries,
                                       const kith_run *run, kith_diagnostics *diagnostics,
                                       kith_error *error)
{
    if (!diagnostics || !model->is_fitted ||
        kith_metric_traits(model->applied.metric)->ignores_magnitude)
        return KITH_OK;
    const kith_matrix *matrix = &queries->matrix;
    size_t n_columns = kith_max(matrix->n_columns, model->schema->n_features);
    KITH_SCOPED_BLOCK column_range *ranges = kith_allocate(n_columns, sizeof *ranges);
    if (!ranges)
        return kith_fail_memory(error, "to check %s", kith_rows_source(queries));

    if (kith_transforms_find(&model->frozen, &kith_range)) {
        set_ranges(model, &model->frozen, n_columns, ranges);
    } else {
        KITH_TRY(measure_ranges(model, FEW_ROWS, run, n_columns, ranges, error));
        if (!count_outside(matrix, ranges))
            return KITH_OK;
        KITH_TRY(measure_ranges(model, SIZE_MAX, run, n_columns, ranges, error));
    }
    count_outside(matrix, ranges);
    for (size_t c = 0; c < n_columns; c++)
        if (ranges[c].n_outside)
            report(queries, c, &ranges[c], diagnostics);
    return KITH_OK;
}
