/* Copies that lost digits on their way through a spreadsheet or a narrower type.
 *
 * Such rows are each other's nearest, with a gap before the next, and each of their values is a
 * rounding of the other. Finding them takes a search of all rows, so a slab is tried first: the
 * rows in a narrow range of one column, which holds both rows of a pair where a random sample would
 * hold one.
 *
 * Rounding to significant digits moves a row little once the columns are standardised. Rounding to
 * decimal places may wipe out a column of small values, but moves it little in the table's own
 * units. So both spaces are searched. */
#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "base/select.h"
#include "tasks/relations/relations.h"

enum {
    N_NEIGHBOURS = 6, /* so a row may have five other versions */
    SLAB_ROWS = 1000,
    PROBE_ROWS = 128, /* that show which column has the most values */
    /* Chance gives a few such pairs, and so few could not move a score. */
    MIN_COPIES = 5,
    ROWS_PER_COPY = 100,
    /* How many times farther the next row must be. In d dimensions, chance gives a gap of g once in
     * g^d rows. After the wider one, any small differences will do. */
    ROUNDING_GAP = 3,
    JITTER_GAP = 30,
    MIN_DIFFERING_COLUMNS = 3,
};

/* Whether one is the other, rounded or cut to some decimal place. If that holds for any place, it
 * does for the last whose unit is above their difference. */
static bool is_rounding(double a, double b)
{
    const double tolerance = 1e-6, difference = fabs(a - b) * (1 + tolerance);
    if (difference <= 0x1p-22 * fabs(a))
        return true;
    if (!(difference > 1e-300 && difference < 1e300))
        return false;
    double unit = 1;
    while (unit > 10 * difference)
        unit /= 10;
    while (unit <= difference)
        unit *= 10;
    return fabs(a / unit - rint(a / unit)) < tolerance ||
           fabs(b / unit - rint(b / unit)) < tolerance;
}

static bool is_copy(const kith_rows *rows, size_t a, size_t b, bool may_be_jittered,
                    size_t least_fractions)
{
    const kith_targets *targets = &rows->targets;
    if (targets->values ? !is_rounding(targets->values[a], targets->values[b])
                        : kith_targets_differ(targets, a, b))
        return false;
    size_t n_differing = 0, n_fractions = 0, n_differing_fractions = 0;
    bool is_rounded = true;
    for (size_t c = 0; c < rows->matrix.n_columns && (is_rounded || may_be_jittered); c++) {
        double x = kith_matrix_value(&rows->matrix, a, c);
        double y = kith_matrix_value(&rows->matrix, b, c);
        if (isnan(x) != isnan(y) || (x != y && rows->is_category && rows->is_category[c]))
            return false;
        bool is_fraction = x > floor(x) || y > floor(y);
        n_fractions += is_fraction;
        if (x == y || isnan(x))
            continue;
        n_differing++;
        n_differing_fractions += is_fraction;
        is_rounded &= is_rounding(x, y);
    }
    if (n_differing_fractions < least_fractions)
        return false;
    /* A few differences are too often a rounding by chance, above all those of integers such as the
     * ages 29 and 30. They must be in most of the fractions, or come with the wider gap. */
    if (n_differing >= MIN_DIFFERING_COLUMNS)
        return is_rounded || may_be_jittered;
    return is_rounded &&
           (may_be_jittered || (n_differing > 1 && 2 * n_differing_fractions > n_fractions));
}

/* Joins a row with its copies among its neighbours. Unscaled, one column may decide the distance,
 * and then a gap shows little, so the roundings must show more. */
static void join_list(const kith_model *model, size_t row, kith_neighbours list, size_t *sets)
{
    const bool is_scaled = model->applied.scale != KITH_SCALE_NONE;
    for (size_t n = 1; n < list.k; n++) {
        double last = list.distances[n - 1], next = list.distances[n];
        for (size_t i = 0; next > ROUNDING_GAP * last && i < n; i++)
            if (is_copy(&model->rows, row, (size_t)list.rows[i],
                        is_scaled && next > JITTER_GAP * last,
                        is_scaled ? 0 : MIN_DIFFERING_COLUMNS))
                kith_join_sets(sets, row, (size_t)list.rows[i]);
    }
}

/* Writes the sets of the listed rows, by their places in the list, and whether enough are copies.
 */
static kith_status search_copies(const kith_model *parent, kith_scale scale, const size_t *list,
                                 size_t n, const kith_run *run, size_t *sets, bool *are_many,
                                 kith_error *error)
{
    KITH_SCOPED_ROWS rows = {0};
    KITH_SCOPED_MODEL *model = NULL;
    KITH_TRY(kith_rows_take(&parent->rows, list, n, &rows, error));
    KITH_TRY(kith_model_derive(parent, &rows, &model, error));
    const kith_parameters plain = {.k = N_NEIGHBOURS, .scale = scale};
    KITH_TRY(kith_model_fit_transforms(model, &plain, NULL, run, error));
    KITH_TRY(kith_model_build_index(model, 0, run, error));

    for (size_t i = 0; i < n; i++)
        sets[i] = i;
    kith_job job;
    kith_job_start(&job, run, n);
    KITH_SCOPED(kith_batches_close)
    kith_batches batches = {model->index, &model->points, .are_own = true, .k = N_NEIGHBOURS,
                            .job = &job};
    kith_status status = KITH_OK;
    while (kith_batches_next(&batches, &status, error))
        for (size_t i = 0; i < batches.lists.n_queries; i++)
            join_list(model, batches.first + i, kith_neighbours_of(&batches.lists, i), sets);
    size_t n_copies = 0;
    for (size_t i = 0; i < n; i++)
        n_copies += sets[i] != i;
    *are_many = n_copies >= kith_max(MIN_COPIES, n / ROWS_PER_COPY);
    return status;
}

/* The number with the most values among some rows, and their median; or KITH_NO_COLUMN. */
static size_t find_finest_column(const kith_rows *rows, const size_t *list, size_t n,
                                 double *median)
{
    size_t finest = KITH_NO_COLUMN, most = 1, n_probed = kith_min(n, PROBE_ROWS);
    for (size_t c = 0; c < rows->matrix.n_columns && most < n_probed; c++) {
        double values[PROBE_ROWS];
        size_t n_filled = 0, n_values = 1;
        for (size_t i = 0; i < n_probed && !(rows->is_category && rows->is_category[c]); i++) {
            values[n_filled] = kith_matrix_value(&rows->matrix, list[i * n / n_probed], c);
            n_filled += isnan(values[n_filled]) == 0;
        }
        kith_sort_doubles(values, n_filled);
        for (size_t i = 1; i < n_filled; i++)
            n_values += values[i] != values[i - 1];
        if (n_values > most) {
            finest = c;
            most = n_values;
            *median = values[n_filled / 2];
        }
    }
    return finest;
}

/* Lists the SLAB_ROWS of the n listed rows that are nearest to `centre` in the column. */
static kith_status cut_slab(const kith_rows *rows, const size_t *list, size_t n, size_t column,
                            double centre, size_t *slab, kith_error *error)
{
    KITH_SCOPED_BLOCK uint64_t *keys = kith_allocate(n, sizeof *keys);
    if (!keys)
        return kith_rows_fail_memory(rows, error);
    for (size_t i = 0; i < n; i++) {
        double offset = fabs(kith_matrix_value(&rows->matrix, list[i], column) - centre);
        keys[i] = kith_key((float)fmin(offset, FLT_MAX), (uint32_t)i);
    }
    kith_select(keys, n, SLAB_ROWS);
    for (size_t i = 0; i < SLAB_ROWS; i++)
        slab[i] = list[(uint32_t)keys[i]];
    return KITH_OK;
}

kith_status kith_join_rounded_copies(const kith_model *model, const size_t *distinct,
                                     size_t n_distinct, const kith_run *run, size_t *sets,
                                     kith_error *error)
{
    const kith_rows *rows = &model->rows;
    if (kith_matrix_is_sparse(&rows->matrix) || rows->matrix.type == KITH_UINT8 ||
        rows->matrix.n_columns < 2 || n_distinct < (size_t)2 * MIN_COPIES)
        return KITH_OK;
    double median = 0;
    const size_t column = find_finest_column(rows, distinct, n_distinct, &median);
    if (column == KITH_NO_COLUMN)
        return KITH_OK;
    KITH_SCOPED_BLOCK size_t *found = kith_allocate(n_distinct, sizeof *found);
    if (!found)
        return kith_rows_fail_memory(rows, error);

    size_t slab[SLAB_ROWS];
    const bool has_slab = n_distinct > (size_t)2 * SLAB_ROWS;
    if (has_slab)
        KITH_TRY(cut_slab(rows, distinct, n_distinct, column, median, slab, error));
    static const kith_scale scales[] = {KITH_SCALE_STANDARD, KITH_SCALE_NONE};
    kith_status status = KITH_OK;
    for (size_t s = 0; !status && s < sizeof scales / sizeof *scales; s++) {
        bool are_many = true;
        if (has_slab)
            status = search_copies(model, scales[s], slab, SLAB_ROWS, run, found, &are_many, error);
        if (!status && are_many)
            status =
                search_copies(model, scales[s], distinct, n_distinct, run, found, &are_many, error);
        for (size_t i = 0; !status && are_many && i < n_distinct; i++)
            kith_join_sets(sets, distinct[i], distinct[found[i]]);
    }
    /* Values that cannot be standardised are for the model's own metric to take or refuse. */
    return status == KITH_ERR_DATA ? KITH_OK : status;
}
