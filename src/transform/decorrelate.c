/* Whitening a model's numbers: each becomes what the earlier ones leave unexplained, in units of
 * its deviation. Categories pass through, and the rows have no missing number. */
#include "base/matrix.h"
#include "base/memory.h"
#include "transform/transform.h"
#include "transform/whiten.h"

/* The map has the square of this many entries, and finding it takes the cube. */
enum { MAX_COLUMNS = 2048 };

typedef struct {
    kith_transform base;
    size_t n_columns;
    double *centre, *map; /* the map is square and lower triangular */
} decorrelation;

/* All zeros; NULL if there is no memory. */
static decorrelation *allocate(size_t n)
{
    decorrelation *self = kith_transform_allocate(&kith_decorrelate, sizeof *self);
    if (!self)
        return NULL;
    self->n_columns = n;
    self->centre = kith_arena_zeroed(&self->base.memory, n, sizeof *self->centre);
    self->map = kith_arena_zeroed(&self->base.memory, n, n * sizeof *self->map);
    return kith_transform_check(&self->base);
}

static void pass_categories(const bool *is_category, decorrelation *self)
{
    const size_t n = self->n_columns;
    for (size_t i = 0; is_category && i < n; i++)
        if (is_category[i]) {
            self->centre[i] = 0;
            for (size_t j = 0; j < n; j++)
                self->map[i * n + j] = self->map[j * n + i] = i == j;
        }
}

static kith_status check_rows(const kith_matrix *rows, kith_error *error)
{
    const kith_cause cause = {.setting = KITH_SETTING_SCALE};
    if (kith_matrix_is_sparse(rows))
        return kith_fail_because(error, KITH_ERR_DATA, cause,
                                 "whitening, as for Mahalanobis distance, needs dense rows");
    if (rows->n_columns > MAX_COLUMNS)
        return kith_fail_because(error, KITH_ERR_DATA, cause,
                                 "whitening, as for Mahalanobis distance, takes up to %d columns, "
                                 "and not %zu",
                                 MAX_COLUMNS, rows->n_columns);
    return KITH_OK;
}

/* What standardises a number; 0 for a category. */
static double gain_of(const kith_fitting *fitting, size_t column)
{
    const bool *is_category = fitting->space.is_category;
    return is_category && is_category[column] ? 0 : fitting->stats[column].inverse_deviation;
}

/* With fewer rows, some directions would be lost, and all rows be equally far apart. */
static kith_status check_rank(const kith_fitting *fitting, kith_error *error)
{
    const kith_matrix *rows = &fitting->rows->matrix;
    size_t n_varying = 0;
    for (size_t j = 0; j < rows->n_columns; j++)
        n_varying += gain_of(fitting, j) > 0;
    if (rows->n_rows > n_varying)
        return KITH_OK;
    return kith_fail_because(error, KITH_ERR_DATA, KITH_CAUSE(.setting = KITH_SETTING_SCALE),
                             "whitening, as for Mahalanobis distance, needs more rows to learn "
                             "from (%zu) than columns of numbers that vary (%zu)",
                             rows->n_rows, n_varying);
}

/* It follows kith_rescale, which has measured the spreads. The covariance is that of standardised
 * numbers, whose products neither overflow nor underflow. */
static kith_status fit(kith_fitting *fitting, kith_transform **out, kith_error *error)
{
    const kith_matrix *rows = &fitting->rows->matrix;
    const size_t n = rows->n_columns;
    KITH_TRY(check_rows(rows, error));
    KITH_TRY(check_rank(fitting, error));
    KITH_SCOPED_BLOCK double *values = kith_allocate(rows->n_rows, n * sizeof *values);
    decorrelation *self = values ? allocate(n) : NULL;
    if (!self)
        return kith_fitting_fail(fitting, KITH_ERR_MEMORY, error);
    *out = &self->base;
    for (size_t i = 0; i < rows->n_rows; i++)
        for (size_t j = 0; j < n; j++) {
            const double half = kith_matrix_value(rows, i, j) / 2 - fitting->stats[j].mean / 2;
            values[i * n + j] = isnan(half) ? 0 : half * gain_of(fitting, j) * 2;
        }
    const kith_matrix standard = kith_matrix_dense(values, KITH_FLOAT64, rows->n_rows, n);
    KITH_TRY(
        kith_measure_covariance(&standard, fitting->run, self->centre, NULL, self->map, error));
    kith_whitening_from(self->map, n, false);
    for (size_t j = 0; j < n; j++) {
        self->centre[j] = fitting->stats[j].mean;
        for (size_t i = j; i < n; i++)
            self->map[i * n + j] *= gain_of(fitting, j);
    }
    pass_categories(fitting->space.is_category, self);
    return KITH_OK;
}

static kith_status apply(const kith_transform *base, const kith_rows *source, const kith_run *run,
                         kith_matrix *rows, kith_arena *memory, kith_error *error)
{
    (void)source;
    const decorrelation *self = (const decorrelation *)base;
    const size_t n = self->n_columns;
    KITH_TRY(check_rows(rows, error));
    double *points = kith_arena_take(memory, rows->n_rows, n * sizeof *points);
    if (!points)
        return kith_fail_memory(error, "to whiten %zu rows", rows->n_rows);
    KITH_TRY(kith_whiten(rows, self->centre, self->map, run, points, error));
    for (size_t i = 0; i < rows->n_rows * n; i++)
        if (!isfinite(points[i]))
            return kith_fail_because(error, KITH_ERR_DATA, KITH_CAUSE(.row = i / n + 1),
                                     "a value is too large to whiten in float64");
    *rows = kith_matrix_dense(points, KITH_FLOAT64, rows->n_rows, n);
    return KITH_OK;
}

/* The weights have gone into the points. */
static void describe(const kith_transform *base, kith_features *features)
{
    (void)base;
    features->space.weights = NULL;
}

static void save(const kith_transform *base, kith_writer *writer)
{
    const decorrelation *self = (const decorrelation *)base;
    for (size_t i = 0; i < self->n_columns; i++) {
        kith_write_double(writer, self->centre[i]);
        for (size_t j = 0; j <= i; j++)
            kith_write_double(writer, self->map[i * self->n_columns + j]);
    }
}

static kith_transform *load(kith_reader *reader, const kith_features *features)
{
    const size_t n = features->n_columns;
    reader->failed |= n > MAX_COLUMNS || n * n > reader->n_left;
    decorrelation *self = reader->failed ? NULL : allocate(n);
    if (!self)
        return NULL;
    for (size_t i = 0; i < n; i++) {
        self->centre[i] = kith_read_finite(reader);
        for (size_t j = 0; j <= i; j++)
            self->map[i * n + j] = kith_read_finite(reader);
    }
    pass_categories(features->space.is_category, self);
    return &self->base;
}

const kith_transform_class kith_decorrelate = {"decorrelate", fit, apply, describe, save, load};
