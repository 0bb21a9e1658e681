/* By Cholesky's factor L. If the inverse covariance is L L', the map is L'; and if the covariance
 * is, the map is the inverse of L. */
#include "transform/whiten.h"

#include "base/error.h"
#include "base/matrix.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "index/metrics/distance.h"

/* A column is determined if the earlier ones leave under this share of its variance. */
static const double least_pivot = 1e-12;

enum { BLOCK_ROWS = 128 };

static kith_status explain(kith_status status, const kith_matrix *rows, kith_error *error)
{
    if (status == KITH_ERR_CANCELLED)
        return kith_fail(error, status, "whitening was cancelled");
    return status ? kith_fail_memory(error, "to whiten %zu rows", rows->n_rows) : KITH_OK;
}

static double value_at(const kith_matrix *rows, size_t row, size_t column)
{
    return kith_value_get(kith_matrix_row(rows, row), rows->type, column);
}

/* Adds the dot product of a padded vector with each row of a matrix to that row's sum. */
static void add_products(const kith_kernels *kernels, const kith_matrix *matrix,
                         const double *vector, double *sums)
{
    for (size_t first = 0; first < matrix->n_rows; first += KITH_MAX_PICKS) {
        kith_matrix part =
            kith_matrix_slice(matrix, first, kith_min(matrix->n_rows - first, KITH_MAX_PICKS));
        part.stride_bytes = kith_matrix_stride(&part);
        const kith_pairs pairs = {vector, .rows = &part, .picks = kith_consecutive,
                                  .n_picks = part.n_rows};
        double dots[KITH_MAX_PICKS], squares[KITH_MAX_PICKS];
        kernels->dots(&pairs, dots, squares);
        for (size_t i = 0; i < part.n_rows; i++)
            sums[first + i] += dots[i];
    }
}

/* Sums the centred rows' products, a transposed block of rows at a time. */
static kith_status sum_products(const kith_matrix *rows, const double *means, const kith_run *run,
                                double *sums, kith_error *error)
{
    const size_t n = rows->n_columns;
    const kith_isa *isa;
    KITH_TRY(kith_isa_select(NULL, &isa, error));
    KITH_SCOPED_BLOCK double *block = kith_allocate(n, BLOCK_ROWS * sizeof *block);
    if (!block)
        return explain(KITH_ERR_MEMORY, rows, error);
    memset(sums, 0, n * n * sizeof *sums);
    kith_job job;
    kith_job_start(&job, run, 0);
    for (size_t first = 0; first < rows->n_rows; first += BLOCK_ROWS) {
        if (!kith_job_continues(&job))
            return explain(KITH_ERR_CANCELLED, rows, error);
        for (size_t i = 0; i < BLOCK_ROWS; i++)
            for (size_t j = 0; j < n; j++)
                block[j * BLOCK_ROWS + i] =
                    first + i < rows->n_rows ? value_at(rows, first + i, j) - means[j] : 0;
        for (size_t j = 0; j < n; j++) {
            const kith_matrix up_to_it = kith_matrix_dense(block, KITH_FLOAT64, j + 1, BLOCK_ROWS);
            add_products(isa->kernels, &up_to_it, block + j * BLOCK_ROWS, sums + j * n);
        }
    }
    return KITH_OK;
}

kith_status kith_measure_covariance(const kith_matrix *rows, const kith_run *run, double *means,
                                    double *variances, double *covariance, kith_error *error)
{
    const size_t n = rows->n_columns;
    const double n_rows = (double)rows->n_rows, n_free = fmax(n_rows - 1, 1);
    /* Counted from the first row, a constant column's mean is exact, and its variance 0. */
    memset(means, 0, n * sizeof *means);
    for (size_t i = 0; i < rows->n_rows; i++)
        for (size_t j = 0; j < n; j++)
            means[j] += (value_at(rows, i, j) - value_at(rows, 0, j)) / n_rows;
    for (size_t j = 0; j < n; j++)
        means[j] += value_at(rows, 0, j);

    for (size_t i = 0; variances && i < rows->n_rows; i++)
        for (size_t j = 0; j < n; j++) {
            const double deviation = value_at(rows, i, j) - means[j];
            variances[j] = (i ? variances[j] : 0) + deviation * deviation / n_free;
        }
    if (!covariance)
        return KITH_OK;
    KITH_TRY(sum_products(rows, means, run, covariance, error));
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            covariance[j * n + i] = covariance[i * n + j] /= n_free;
    return KITH_OK;
}

/* Leaves L in the matrix, with a column of zeros for each that is determined. False if any is. */
static bool factorise(double *a, size_t n)
{
    bool is_definite = true;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++) {
            const double given = a[i * n + j] / 2 + a[j * n + i] / 2;
            double rest = given;
            for (size_t k = 0; k < j; k++)
                rest -= a[i * n + k] * a[j * n + k];
            a[j * n + i] = 0;
            if (j < i) {
                a[i * n + j] = a[j * n + j] > 0 ? rest / a[j * n + j] : 0;
                continue;
            }
            a[i * n + i] = rest > least_pivot * fabs(given) ? sqrt(rest) : 0;
            is_definite &= a[i * n + i] > 0;
        }
    return is_definite;
}

static void transpose(double *a, size_t n)
{
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++) {
            a[j * n + i] = a[i * n + j];
            a[i * n + j] = 0;
        }
}

/* Row i of the inverse is a combination of the earlier ones. A row with a pivot of 0 gives zeros.
 */
static void invert(double *a, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        double *row = a + i * n;
        const double inverse = row[i] > 0 ? 1 / row[i] : 0;
        for (size_t k = 0; k < i; k++) {
            const double factor = -row[k] * inverse;
            row[k] = 0;
            for (size_t j = 0; j <= k; j++)
                row[j] += factor * a[k * n + j];
        }
        row[i] = inverse;
    }
}

bool kith_whitening_from(double *matrix, size_t n_columns, bool is_inverse)
{
    const bool is_definite = factorise(matrix, n_columns);
    (is_inverse ? transpose : invert)(matrix, n_columns);
    return is_definite;
}

typedef struct {
    const kith_matrix *rows;
    const double *centre;
    kith_matrix map;
    const kith_kernels *kernels;
    double *points;
} whitening;

static bool whiten_rows(void *context, size_t first, size_t end, kith_arena *scratch)
{
    const whitening *self = context;
    const size_t n = self->rows->n_columns;
    double *centred = kith_arena_zeroed(scratch, kith_round_up(n, KITH_LANES), sizeof *centred);
    for (size_t i = first; centred && i < end; i++) {
        for (size_t j = 0; j < n; j++) {
            centred[j] = value_at(self->rows, i, j) - self->centre[j];
            self->points[i * n + j] = 0;
        }
        add_products(self->kernels, &self->map, centred, self->points + i * n);
    }
    return centred;
}

kith_status kith_whiten(const kith_matrix *rows, const double *centre, const double *map,
                        const kith_run *run, double *points, kith_error *error)
{
    const size_t n = rows->n_columns;
    const kith_isa *isa;
    KITH_TRY(kith_isa_select(NULL, &isa, error));
    whitening self = {rows, centre, kith_matrix_dense(map, KITH_FLOAT64, n, n), isa->kernels,
                      points};
    kith_job job;
    kith_job_start(&job, run, 0);
    const double row_nanoseconds = (double)n * (4 + 0.2 * (double)n);
    return explain(
        kith_parallel_ranges(&job, rows->n_rows, BLOCK_ROWS, row_nanoseconds, whiten_rows, &self),
        rows, error);
}
