/* Threads share out columns, never rows. Sums start from the column's lowest value, so that a large
 * offset costs no digits, and do not depend on the order of the rows: the last bit of a weight can
 * decide which rows are tied. */
#include "transform/column_stats.h"

#include <math.h>

#include "base/matrix.h"
#include "base/memory.h"

/* Columns to a task: whole cache lines of bytes, yet several tasks for an image. */
enum { BLOCK = 128 };

/* Some columns of dense rows, or the entries of one sparse column. */
typedef struct {
    kith_matrix rows;
    size_t n_zeros; /* further rows, all 0 */
    kith_column_stats *stats;
} block;

/* A sum for each column, the same in any order (Demmel and Nguyen, "Fast reproducible
 * floating-point summation", 2013). Adding a shift and taking it away rounds a term to a grid, on
 * which all sums are exact. What that leaves of the term goes on a finer grid. */
typedef struct {
    double coarse_shift[BLOCK], fine_shift[BLOCK], coarse[BLOCK], fine[BLOCK];
} sums;

static inline void add_term(sums *s, size_t c, double term)
{
    const double coarse = term + s->coarse_shift[c] - s->coarse_shift[c];
    s->coarse[c] += coarse;
    s->fine[c] += term - coarse + s->fine_shift[c] - s->fine_shift[c];
}

/* No term is larger than `bound`. The block's rows of zeros each have the term `of_zero`. */
static void start_sum(sums *s, size_t c, const block *b, double bound, double of_zero)
{
    const double n_rows = (double)(b->rows.n_rows + b->n_zeros);
    int total_bits, count_bits;
    (void)frexp(bound * n_rows, &total_bits);
    (void)frexp(n_rows, &count_bits);
    s->coarse_shift[c] = ldexp(3, total_bits);
    s->fine_shift[c] = ldexp(3, total_bits - 52 + count_bits);
    s->coarse[c] = s->fine[c] = 0;
    add_term(s, c, b->n_zeros ? of_zero : 0);
    s->coarse[c] *= (double)b->n_zeros;
    s->fine[c] *= (double)b->n_zeros;
}

static double total(const sums *s, size_t c)
{
    return s->coarse[c] + s->fine[c];
}

/* One loop for each common type, so that each is vectorised. */
static void widen(const block *b, size_t row, double *restrict out)
{
    const void *values = kith_matrix_row(&b->rows, row);
    size_t n = b->rows.n_columns;
    if (b->rows.type == KITH_FLOAT64)
        memcpy(out, values, n * sizeof *out);
    else if (b->rows.type == KITH_FLOAT32)
        for (size_t c = 0; c < n; c++)
            out[c] = ((const float *)values)[c];
    else if (b->rows.type == KITH_UINT8)
        for (size_t c = 0; c < n; c++)
            out[c] = ((const uint8_t *)values)[c];
    else
        for (size_t c = 0; c < n; c++)
            out[c] = kith_value_get(values, b->rows.type, c);
}

/* One pass, in narrow integers. The sums are exact, so the means are those of the float form. */
static void find_byte_centres(const block *b)
{
    size_t n = b->rows.n_columns, n_rows = b->rows.n_rows;
    uint8_t low[BLOCK], high[BLOCK] = {0};
    uint64_t sum[BLOCK] = {0};
    memset(low, UINT8_MAX, sizeof low);
    for (size_t first = 0; first < n_rows; first += 256) {
        uint16_t part[BLOCK] = {0};
        for (size_t row = first; row < kith_min(first + 256, n_rows); row++) {
            const uint8_t *x = kith_matrix_row(&b->rows, row);
            for (size_t c = 0; c < n; c++) {
                low[c] = x[c] < low[c] ? x[c] : low[c];
                high[c] = x[c] > high[c] ? x[c] : high[c];
                part[c] = (uint16_t)(part[c] + x[c]);
            }
        }
        for (size_t c = 0; c < n; c++)
            sum[c] += part[c];
    }
    for (size_t c = 0; c < n; c++) {
        double above = (double)(sum[c] - n_rows * low[c]) / (double)n_rows;
        b->stats[c] = (kith_column_stats){low[c], high[c], .mean = low[c] + above};
    }
}

static void find_float_ranges(const block *b)
{
    size_t n = b->rows.n_columns;
    double x[BLOCK], low[BLOCK], high[BLOCK], n_missing[BLOCK] = {0};
    for (size_t c = 0; c < n; c++) {
        low[c] = b->n_zeros ? 0 : INFINITY;
        high[c] = -low[c];
    }
    for (size_t row = 0; row < b->rows.n_rows; row++) {
        widen(b, row, x);
        for (size_t c = 0; c < n; c++) {
            low[c] = x[c] < low[c] ? x[c] : low[c];
            high[c] = x[c] > high[c] ? x[c] : high[c];
            n_missing[c] += isnan(x[c]) ? 1.0 : 0.0;
        }
    }
    for (size_t c = 0; c < n; c++) {
        bool is_empty = low[c] > high[c];
        b->stats[c] = (kith_column_stats){.low = is_empty ? 0 : low[c],
                                          .high = is_empty ? 0 : high[c],
                                          .n_missing = (size_t)n_missing[c]};
    }
}

static void find_float_centres(const block *b)
{
    find_float_ranges(b);
    size_t n = b->rows.n_columns;
    double x[BLOCK], unit[BLOCK], origin[BLOCK];
    sums sum;
    for (size_t c = 0; c < n; c++) {
        unit[c] = kith_column_unit(&b->stats[c]);
        origin[c] = b->stats[c].low * unit[c];
        start_sum(&sum, c, b, b->stats[c].high * unit[c] - origin[c], -origin[c]);
    }
    for (size_t row = 0; row < b->rows.n_rows; row++) {
        widen(b, row, x);
        for (size_t c = 0; c < n; c++) {
            double above = x[c] * unit[c] - origin[c];
            add_term(&sum, c, above > 0 ? above : 0); /* NaN adds nothing */
        }
    }
    for (size_t c = 0; c < n; c++) {
        kith_column_stats *column = &b->stats[c];
        size_t n_present = kith_max(b->rows.n_rows + b->n_zeros - column->n_missing, 1);
        const double mean = (origin[c] + total(&sum, c) / (double)n_present) / unit[c];
        /* Systems differ in which of 0 and -0 fmin gives. */
        column->mean = mean < column->high ? mean : column->high;
    }
}

/* Under a large offset the mean is coarsely rounded. The deviations then have a mean of their own,
 * which is taken out (Chan, Golub and LeVeque's corrected two-pass algorithm). */
static void find_spreads(const block *b)
{
    size_t n = b->rows.n_columns;
    double n_zeros = (double)b->n_zeros, n_rows = (double)b->rows.n_rows + n_zeros;
    double x[BLOCK], unit[BLOCK], mean[BLOCK], low[BLOCK], high[BLOCK];
    double n_middle[BLOCK];
    sums sum, sum_sq;
    for (size_t c = 0; c < n; c++) {
        unit[c] = kith_column_unit(&b->stats[c]);
        mean[c] = b->stats[c].mean * unit[c];
        low[c] = b->stats[c].low;
        high[c] = b->stats[c].high;
        const double range = high[c] * unit[c] - low[c] * unit[c];
        start_sum(&sum, c, b, range, -mean[c]);
        start_sum(&sum_sq, c, b, range * range, mean[c] * mean[c]);
        n_middle[c] = low[c] < 0 && high[c] > 0 ? n_zeros : 0;
    }
    for (size_t row = 0; row < b->rows.n_rows; row++) {
        widen(b, row, x);
        /* As one loop, this is not vectorised. */
        for (size_t c = 0; c < n; c++) {
            n_middle[c] += ((x[c] > low[c]) & (x[c] < high[c])) ? 1.0 : 0.0;
            x[c] = x[c] * unit[c] - mean[c];
        }
        for (size_t c = 0; c < n; c++)
            x[c] = isnan(x[c]) ? 0 : x[c];
        for (size_t c = 0; c < n; c++) {
            add_term(&sum, c, x[c]);
            add_term(&sum_sq, c, x[c] * x[c]);
        }
    }
    for (size_t c = 0; c < n; c++) {
        double variance = (total(&sum_sq, c) - total(&sum, c) * total(&sum, c) / n_rows) / n_rows;
        b->stats[c].inverse_deviation = variance > 0 ? unit[c] / sqrt(variance) : 0;
        b->stats[c].has_middle = n_middle[c] > 0;
    }
}

typedef struct {
    const kith_columns *columns;
    kith_column_stats *stats;
    void (*find)(const block *);
} pass;

static bool run_block(void *context, size_t first, size_t end, kith_arena *scratch)
{
    const pass *p = context;
    block b = {*p->columns->rows, 0, p->stats + first};
    if (!kith_matrix_is_sparse(&b.rows)) {
        b.rows.stride_bytes = kith_matrix_stride(&b.rows);
        b.rows.values = (const char *)b.rows.values + kith_row_bytes(b.rows.type, first);
        b.rows.n_columns = end - first;
        p->find(&b);
        return true;
    }
    for (size_t c = first; c < end; c++) {
        kith_entries entries = kith_columns_read(p->columns, c, scratch);
        p->find(&(block){kith_matrix_dense(entries.values, KITH_FLOAT64, entries.n, 1),
                         entries.n_zeros, p->stats + c});
    }
    return true;
}

static kith_status run_pass(pass p, kith_job *job)
{
    const kith_matrix *rows = p.columns->rows;
    return kith_parallel_ranges(job, rows->n_columns, BLOCK, 0.5 * (double)rows->n_rows, run_block,
                                &p);
}

kith_status kith_measure_centres(const kith_columns *columns, kith_job *job,
                                 kith_column_stats *stats)
{
    bool is_bytes = columns->rows->type == KITH_UINT8 && !kith_matrix_is_sparse(columns->rows);
    return run_pass((pass){columns, stats, is_bytes ? find_byte_centres : find_float_centres}, job);
}

kith_status kith_measure_spreads(const kith_columns *columns, kith_job *job,
                                 kith_column_stats *stats)
{
    return run_pass((pass){columns, stats, find_spreads}, job);
}

bool kith_columns_open(const kith_matrix *rows, kith_columns *columns, kith_arena *memory)
{
    *columns = (kith_columns){.rows = rows};
    if (!kith_matrix_is_sparse(rows))
        return true;
    size_t n_stored = kith_matrix_count_stored(rows);
    size_t *starts = columns->starts =
        kith_arena_zeroed(memory, rows->n_columns + 1, sizeof *starts);
    columns->entry_rows = kith_arena_take(memory, n_stored, sizeof(size_t));
    columns->entry_values = kith_arena_take(memory, n_stored, sizeof(double));
    if (memory->failed)
        return false;

    for (size_t i = (size_t)rows->row_starts[0]; i < (size_t)rows->row_starts[rows->n_rows]; i++)
        starts[rows->columns[i]] += kith_value_get(rows->values, rows->type, i) != 0;
    for (size_t c = 0; c < rows->n_columns; c++)
        starts[c + 1] += starts[c];
    for (size_t row = rows->n_rows; row-- > 0;) {
        kith_stored_row stored = kith_matrix_stored(rows, row);
        for (size_t i = 0; i < stored.n; i++) {
            double value = kith_value_get(stored.values, rows->type, i);
            if (value == 0)
                continue;
            size_t entry = --starts[stored.columns[i]];
            columns->entry_rows[entry] = row;
            columns->entry_values[entry] = value;
        }
    }
    return true;
}

kith_entries kith_columns_read(const kith_columns *columns, size_t column, kith_arena *scratch)
{
    const kith_matrix *matrix = columns->rows;
    if (columns->starts) {
        size_t start = columns->starts[column], n = columns->starts[column + 1] - start;
        return (kith_entries){columns->entry_rows + start, columns->entry_values + start, n,
                              matrix->n_rows - n};
    }
    size_t *rows = kith_arena_take(scratch, matrix->n_rows, sizeof *rows), n = 0;
    double *values = kith_arena_take(scratch, matrix->n_rows, sizeof *values);
    for (size_t row = 0; !scratch->failed && row < matrix->n_rows; row++) {
        rows[n] = row;
        values[n] = kith_value_get(kith_matrix_row(matrix, row), matrix->type, column);
        n += values[n] != 0;
    }
    return (kith_entries){rows, values, n, matrix->n_rows - n};
}
