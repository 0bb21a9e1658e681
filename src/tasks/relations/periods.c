/* Rows in time. They are judged a period at a time, and not each by all earlier rows: a model is
 * made once and then used for a while, and yesterday's value would flatter it. */
#include <math.h>

#include "base/memory.h"
#include "base/select.h"
#include "tasks/relations/relations.h"

/* The first period is only learned from. It has this many rows, if that is no more than half. */
enum { MIN_FIRST_ROWS = 100 };

/* NaN for a gap. */
static double time_of(const kith_rows *rows, size_t feature, size_t row)
{
    const kith_column_ref stored = rows->columns.time;
    if (feature != KITH_NO_COLUMN)
        return kith_matrix_value(&rows->matrix, row, feature);
    return kith_table_number(stored.table, kith_rows_table_row(rows, row), stored.column);
}

kith_status kith_order_in_time(const kith_schema *schema, size_t column, int row_order,
                               kith_rows *rows, kith_error *error)
{
    const size_t n_rows = rows->matrix.n_rows;
    const kith_column_ref stored = rows->columns.time;
    size_t feature = kith_schema_find_feature(schema, column);
    if (!rows->columns.table || kith_schema_is_category(schema, feature))
        feature = KITH_NO_COLUMN;
    const bool has_values =
        feature != KITH_NO_COLUMN ||
        (stored.table && !kith_table_describe(stored.table)->columns[stored.column].is_text);
    if (!has_values && !row_order)
        return KITH_OK;
    double *instants = kith_arena_take(&rows->memory, n_rows, sizeof *instants);
    if (!instants)
        return kith_rows_fail_memory(rows, error);
    for (size_t row = 0; row < n_rows; row++) {
        double time = has_values ? time_of(rows, feature, row) : row_order * (double)row;
        /* A row without a time goes with the one above it. */
        instants[row] = !isnan(time) ? time : row ? instants[row - 1] : -INFINITY;
    }
    rows->relations.instants = instants;
    return kith_set_periods(rows, error);
}

/* Of a fold's first row, among all rows in order of time. */
static size_t rank_of_start(const kith_split *split, size_t n_rows, size_t fold)
{
    if (!split->n_folds)
        return n_rows - kith_share_of(split->holdout, n_rows);
    size_t first = kith_max(n_rows / (split->n_folds + 1), kith_min(MIN_FIRST_ROWS, n_rows / 2));
    return first + (size_t)((__uint128_t)(n_rows - first) * fold / split->n_folds);
}

static void sort_instants(const double *instants, size_t n, double *sorted)
{
    bool descends = instants[0] > instants[n - 1], is_sorted = true;
    for (size_t i = 0; i < n; i++) {
        sorted[i] = instants[descends ? n - 1 - i : i];
        is_sorted &= i == 0 || sorted[i - 1] <= sorted[i];
    }
    if (!is_sorted)
        kith_sort_doubles(sorted, n);
}

kith_status kith_find_periods(const kith_rows *rows, const kith_split *split, size_t *periods,
                              size_t *n_periods, kith_error *error)
{
    const size_t n_rows = rows->matrix.n_rows, n_folds = kith_max(split->n_folds, 1);
    const double *instants = rows->relations.instants;
    KITH_SCOPED_BLOCK double *sorted = kith_allocate(n_rows, sizeof *sorted);
    KITH_SCOPED_BLOCK double *starts = kith_allocate(n_folds + 1, sizeof *starts);
    if (!sorted || !starts)
        return kith_rows_fail_memory(rows, error);
    sort_instants(instants, n_rows, sorted);

    /* Equal instants are never parted. */
    size_t n = 1;
    starts[0] = sorted[0];
    for (size_t fold = 0, rank = 0; fold < n_folds; fold++) {
        rank = kith_max(rank, rank_of_start(split, n_rows, fold));
        while (rank < n_rows && sorted[rank] == starts[n - 1])
            rank++;
        if (rank < n_rows)
            starts[n++] = sorted[rank];
    }
    for (size_t row = 0; row < n_rows; row++) {
        size_t low = 0;
        for (size_t end = n; end - low > 1;) {
            size_t middle = low + (end - low) / 2;
            if (starts[middle] <= instants[row])
                low = middle;
            else
                end = middle;
        }
        periods[row] = low;
    }
    *n_periods = n;
    return KITH_OK;
}

kith_status kith_set_periods(kith_rows *rows, kith_error *error)
{
    const size_t n_rows = rows->matrix.n_rows;
    KITH_SCOPED_BLOCK size_t *periods = kith_allocate(n_rows, sizeof *periods);
    double *times = kith_arena_take(&rows->memory, n_rows, sizeof *times);
    if (!periods || !times)
        return kith_rows_fail_memory(rows, error);
    size_t n_periods = 0;
    KITH_TRY(kith_find_periods(rows, &(kith_split){.n_folds = KITH_N_PERIODS - 1}, periods,
                               &n_periods, error));
    for (size_t row = 0; row < n_rows; row++)
        times[row] = (double)periods[row];
    rows->times = n_periods > 1 ? times : NULL;
    return KITH_OK;
}
