/* Column weights for standard and min-max scaling.
 *
 * Threads share out columns, never rows, so each column is summed in row order whatever their
 * number. */
#include <kith/prepare.h>

#include "base/error.h"
#include "base/matrix.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Columns to a task: whole cache lines of bytes, yet several tasks for an image. */
enum { BLOCK = 128 };

typedef struct {
    const kith_matrix *rows;
    kith_job job;
    double *low, *high; /* `low` is NaN for a column that is not finite */
    double *weights;
} scaling;

const char *kith_scale_name(kith_scale scale)
{
    static const char *const names[] = {"auto", "none", "standard", "minmax", "relevance"};
    return (unsigned)scale < KITH_N_SCALES ? names[scale] : NULL;
}

/* One loop for each type, so that each is vectorised. */
static void widen(const kith_matrix *rows, size_t row, size_t first, size_t n, double *restrict out)
{
    const void *values = kith_matrix_row(rows, row);
    if (rows->type == KITH_FLOAT64)
        memcpy(out, (const double *)values + first, n * sizeof *out);
    else if (rows->type == KITH_FLOAT32)
        for (size_t c = 0; c < n; c++)
            out[c] = ((const float *)values)[first + c];
    else
        for (size_t c = 0; c < n; c++)
            out[c] = ((const uint8_t *)values)[first + c];
}

static void find_byte_ranges(scaling *s, size_t first, size_t n)
{
    uint8_t low[BLOCK], high[BLOCK] = {0};
    memset(low, UINT8_MAX, sizeof low);
    for (size_t row = 0; row < s->rows->n_rows; row++) {
        const uint8_t *x = (const uint8_t *)kith_matrix_row(s->rows, row) + first;
        for (size_t c = 0; c < n; c++) {
            low[c] = x[c] < low[c] ? x[c] : low[c];
            high[c] = x[c] > high[c] ? x[c] : high[c];
        }
    }
    for (size_t c = 0; c < n; c++) {
        s->low[first + c] = low[c];
        s->high[first + c] = high[c];
    }
}

static void find_float_ranges(scaling *s, size_t first, size_t n)
{
    double x[BLOCK], low[BLOCK], high[BLOCK], zero_if_finite[BLOCK] = {0};
    widen(s->rows, 0, first, n, low);
    widen(s->rows, 0, first, n, high);
    for (size_t row = 0; row < s->rows->n_rows; row++) {
        widen(s->rows, row, first, n, x);
        for (size_t c = 0; c < n; c++) {
            low[c] = x[c] < low[c] ? x[c] : low[c];
            high[c] = x[c] > high[c] ? x[c] : high[c];
            zero_if_finite[c] += x[c] * 0;
        }
    }
    for (size_t c = 0; c < n; c++) {
        s->low[first + c] = low[c] + zero_if_finite[c];
        s->high[first + c] = high[c];
    }
}

static void find_ranges(void *context, size_t block, size_t worker)
{
    (void)worker;
    scaling *s = context;
    size_t first = block * BLOCK, n = kith_min(BLOCK, s->rows->n_columns - first);
    if (s->rows->type == KITH_UINT8)
        find_byte_ranges(s, first, n);
    else
        find_float_ranges(s, first, n);
}

/* A power of two that brings a column's values near 1, where no sum or square leaves the range of
 * a double. Multiplying by it is exact. */
static double unit_of(double low, double high)
{
    return ldexp(1, -ilogb(fmax(fmax(-low, high), DBL_MIN)));
}

/* Two passes, both from the column's lowest value, so that a large offset costs no digits. */
static void standardise(void *context, size_t block, size_t worker)
{
    (void)worker;
    scaling *s = context;
    size_t first = block * BLOCK, n = kith_min(BLOCK, s->rows->n_columns - first);
    double n_rows = (double)s->rows->n_rows;
    double x[BLOCK], unit[BLOCK], origin[BLOCK], mean[BLOCK] = {0}, sum_sq[BLOCK] = {0};
    for (size_t c = 0; c < n; c++) {
        unit[c] = unit_of(s->low[first + c], s->high[first + c]);
        origin[c] = s->low[first + c] * unit[c];
    }
    for (size_t row = 0; row < s->rows->n_rows; row++) {
        widen(s->rows, row, first, n, x);
        for (size_t c = 0; c < n; c++)
            mean[c] += x[c] * unit[c] - origin[c];
    }
    for (size_t c = 0; c < n; c++)
        mean[c] /= n_rows;
    for (size_t row = 0; row < s->rows->n_rows; row++) {
        widen(s->rows, row, first, n, x);
        for (size_t c = 0; c < n; c++) {
            double deviation = x[c] * unit[c] - origin[c] - mean[c];
            sum_sq[c] += deviation * deviation;
        }
    }
    for (size_t c = 0; c < n; c++)
        s->weights[first + c] = sum_sq[c] > 0 ? unit[c] / sqrt(sum_sq[c] / n_rows) : 0;
}

static double inverse_range(double low, double high)
{
    double unit = unit_of(low, high);
    return high > low ? unit / (high * unit - low * unit) : 0;
}

static bool ranges_are_alike(const scaling *s)
{
    double widest = 0;
    for (size_t c = 0; c < s->rows->n_columns; c++)
        widest = fmax(widest, s->high[c] - s->low[c]);
    size_t n_varying = 0, n_wide = 0;
    for (size_t c = 0; c < s->rows->n_columns; c++)
        if (s->high[c] > s->low[c]) {
            n_varying++;
            n_wide += 2 * (s->high[c] - s->low[c]) >= widest;
        }
    return 4 * n_wide >= 3 * n_varying;
}

static kith_status for_each_block(scaling *s, kith_task_fn *task, kith_error *error)
{
    double nanoseconds = 0.5 * (double)s->rows->n_rows * (double)s->rows->n_columns;
    size_t n_blocks = kith_divide_up(s->rows->n_columns, BLOCK);
    if (!kith_parallel_for(&s->job, kith_job_threads(&s->job, nanoseconds), n_blocks, task, s))
        return kith_fail(error, KITH_ERR_CANCELLED, "scaling was cancelled");
    return KITH_OK;
}

static kith_status fit(scaling *s, const bool *is_category, kith_scale *scale, kith_error *error)
{
    size_t n_columns = s->rows->n_columns;
    kith_status status = for_each_block(s, find_ranges, error);
    if (status)
        return status;
    bool has_categories = false;
    for (size_t c = 0; c < n_columns; c++) {
        if (isnan(s->low[c]))
            return kith_fail(error, KITH_ERR_DATA, "column %zu holds NaN or infinity", c);
        has_categories |= is_category && is_category[c];
    }

    if (*scale == KITH_SCALE_AUTO)
        *scale = !has_categories && ranges_are_alike(s) ? KITH_SCALE_NONE : KITH_SCALE_STANDARD;
    if (*scale == KITH_SCALE_STANDARD && (status = for_each_block(s, standardise, error)))
        return status;
    for (size_t c = 0; c < n_columns; c++) {
        if (*scale == KITH_SCALE_MINMAX)
            s->weights[c] = inverse_range(s->low[c], s->high[c]);
        if (is_category && is_category[c])
            s->weights[c] = s->high[c] > s->low[c] ? 1 : 0;
        if (isinf(s->weights[c]))
            return kith_fail(error, KITH_ERR_DATA,
                             "column %zu (from 0) spans only %g, too little to scale in float64", c,
                             s->high[c] - s->low[c]);
    }
    return KITH_OK;
}

kith_status kith_scale_fit(const kith_matrix *rows, const kith_space *space, const kith_run *run,
                           kith_scale *scale, double *weights, kith_error *error)
{
    kith_metric metric = space ? space->metric : KITH_EUCLIDEAN;
    if (!kith_scale_name(*scale))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no kind of scaling", (int)*scale);
    if (rows->row_starts)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "scaling needs dense rows, but these are sparse");
    if (rows->n_rows == 0)
        return kith_fail(error, KITH_ERR_DATA, "there are no rows to scale");
    if (metric == KITH_HAMMING ||
        (*scale == KITH_SCALE_AUTO && (metric == KITH_COSINE || metric == KITH_HAVERSINE)))
        *scale = KITH_SCALE_NONE;
    if (metric == KITH_HAVERSINE && *scale != KITH_SCALE_NONE)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "haversine measures angles, which cannot take %s scaling",
                         kith_scale_name(*scale));

    for (size_t c = 0; c < rows->n_columns; c++)
        weights[c] = 1;
    if (*scale == KITH_SCALE_NONE)
        return KITH_OK;

    double *ranges = kith_allocate(rows->n_columns, 2 * sizeof *ranges);
    if (!ranges)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory to scale %zu columns", rows->n_columns);
    scaling s = {.rows = rows, .low = ranges, .high = ranges + rows->n_columns, .weights = weights};
    kith_job_start(&s.job, run, rows->n_rows);
    kith_status status = fit(&s, space ? space->is_category : NULL, scale, error);
    free(ranges);
    return status;
}
