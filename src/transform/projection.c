/* PCA and random projection: rows become points whose plain distances stand for those of their
 * space, which is Euclidean or cosine. The rows have no missing number. */
#include <math.h>

#include "base/matrix.h"
#include "base/memory.h"
#include "index/metric.h"
#include "transform/axes.h"

/* Vectors are dense, so each axis costs time and memory even for sparse rows. */
enum { MAX_AXES = 1 << 17 };

const char *kith_projection_name(kith_projection_kind kind)
{
    static const char *const names[] = {"pca", "random", "none"};
    return (unsigned)kind < KITH_N_PROJECTION_KINDS ? names[kind] : NULL;
}

/* One that keeps its axes, which are all zeros; NULL if there is no memory. */
static kith_projection *allocate(size_t n_columns, size_t n_axes)
{
    kith_projection *self = kith_transform_allocate(&kith_project, sizeof *self);
    if (!self)
        return NULL;
    kith_arena *memory = &self->base.memory;
    self->n_columns = n_columns;
    self->n_axes = self->n_dims = n_axes;
    self->variance = 1;
    self->n_levels = kith_arena_zeroed(memory, n_columns, sizeof *self->n_levels);
    self->centre = kith_arena_zeroed(memory, kith_padded(n_axes), sizeof *self->centre);
    self->gains = kith_arena_zeroed(memory, kith_padded(n_axes), sizeof *self->gains);
    return kith_transform_check(&self->base);
}

static kith_status fail(kith_status status, kith_error *error)
{
    if (status == KITH_ERR_CANCELLED)
        return kith_fail(error, status, "the projection was cancelled");
    return status ? kith_fail_memory(error, "for the projection") : KITH_OK;
}

static size_t count_levels(const kith_fitting *fitting, size_t column)
{
    bool is_category = fitting->space.is_category && fitting->space.is_category[column];
    return is_category ? (size_t)fitting->stats[column].high + 1 : 0;
}

/* Each level's centre is its share of the rows. */
static void centre_levels(const kith_columns *columns, size_t column, size_t n_levels,
                          kith_arena *scratch, double *centre)
{
    scratch->n_taken = 0;
    kith_entries entries = kith_columns_read(columns, column, scratch);
    centre[0] = (double)entries.n_zeros;
    for (size_t i = 0; i < entries.n; i++)
        centre[(size_t)entries.values[i]]++;
    for (size_t level = 0; level < n_levels; level++)
        centre[level] /= (double)columns->rows->n_rows;
}

/* Returns the widest weighted range of any axis, or NaN if there is no memory. */
static double set_axes(const kith_fitting *fitting, kith_projection *self)
{
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    double widest = 0;
    self->is_cosine = kith_metric_traits(fitting->space.metric)->is_angular;
    for (size_t c = 0, axis = 0; c < self->n_columns; c++) {
        const kith_column_stats *column = &fitting->stats[c];
        size_t n_levels = self->n_levels[c] = count_levels(fitting, c);
        double weight = fitting->space.weights ? fitting->space.weights[c] : 1;
        double range = weight * (n_levels ? 1 : column->high - column->low);
        widest = range > widest ? range : widest;
        if (n_levels)
            centre_levels(&fitting->columns, c, n_levels, &scratch, self->centre + axis);
        else if (!self->is_cosine)
            self->centre[axis] = column->mean;
        for (size_t i = 0; i < kith_max(n_levels, 1); i++)
            self->gains[axis++] = weight;
    }
    return scratch.failed ? NAN : self->is_cosine ? 1 : widest;
}

static kith_status check_size(const kith_size *size, size_t n_axes, kith_error *error)
{
    if (size->projection == KITH_PROJECT_RANDOM && size->n_dims == 0)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "a random projection needs a number of dimensions, not a share of the "
                         "variance");
    if (size->projection == KITH_PROJECT_PCA && size->n_dims == 0 &&
        !(size->variance > 0 && size->variance <= 1))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "the share of the variance is %g: it must be above 0 and at most 1",
                         size->variance);
    if (n_axes > MAX_AXES)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "%zu numbers and levels of categories are too many to project: the limit "
                         "is %d",
                         n_axes, MAX_AXES);
    if (size->projection != KITH_PROJECT_NONE && size->n_dims > n_axes)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "%zu dimensions are more than the %zu that there are", size->n_dims,
                         n_axes);
    return KITH_OK;
}

static kith_status fit(kith_fitting *fitting, kith_transform **out, kith_error *error)
{
    const kith_isa *isa;
    size_t n_columns = fitting->rows->matrix.n_columns, n_axes = 0;
    KITH_TRY(kith_fitting_measure(fitting, error));
    for (size_t c = 0; c < n_columns; c++)
        n_axes += kith_max(count_levels(fitting, c), 1);
    KITH_TRY(check_size(fitting->size, n_axes, error));
    KITH_TRY(kith_isa_select(NULL, &isa, error));

    kith_projection *self = allocate(n_columns, n_axes);
    if (!self)
        return fail(KITH_ERR_MEMORY, error);
    *out = &self->base;
    double widest = set_axes(fitting, self);
    if (isnan(widest))
        return fail(KITH_ERR_MEMORY, error);
    if (widest > 0x1p100 || (widest > 0 && widest < 0x1p-100))
        return kith_fail(error, KITH_ERR_DATA,
                         "the widest column spans %g, which is out of float32's reach: scale it",
                         widest);
    if (fitting->size->projection == KITH_PROJECT_NONE)
        return KITH_OK;
    double unit = widest > 0 ? kith_unit_for(widest) : 1;
    return fail(kith_projection_find_basis(fitting, isa->kernels, unit, self), error);
}

typedef struct {
    const kith_projection *projection;
    const kith_kernels *kernels;
    const kith_matrix *rows;
    float *points;
    kith_job job;
} application;

static bool project_rows(void *context, size_t first, size_t end, kith_arena *scratch)
{
    application *self = context;
    const kith_projection *projection = self->projection;
    const size_t n = end - first, n_dims = projection->n_dims;
    const size_t depth = kith_padded(projection->n_axes), width = kith_padded(n_dims);
    double *work = kith_arena_take(scratch, depth, sizeof *work);
    float *vectors = kith_arena_take(scratch, n * depth, sizeof *vectors);
    float *product =
        projection->basis ? kith_arena_take(scratch, n * width, sizeof *product) : vectors;
    if (scratch->failed)
        return false;
    for (size_t i = 0; i < n; i++)
        kith_projection_vector(projection, self->kernels, self->rows, first + i, work,
                               vectors + i * depth);
    if (projection->basis)
        self->kernels->multiply(&(kith_floats){vectors, n, depth, depth, 1}, projection->basis,
                                width, width, product);
    for (size_t i = 0; i < n; i++)
        memcpy(self->points + (first + i) * n_dims, product + i * width, n_dims * sizeof *product);
    kith_job_advance(&self->job, n);
    return true;
}

static kith_status apply(const kith_transform *base, const kith_rows *source, const kith_run *run,
                         kith_matrix *rows, kith_arena *memory, kith_error *error)
{
    (void)source;
    const kith_projection *self = (const kith_projection *)base;
    const kith_isa *isa;
    KITH_TRY(kith_isa_select(NULL, &isa, error));
    float *points = kith_arena_take(memory, rows->n_rows, self->n_dims * sizeof *points);
    if (!points)
        return fail(KITH_ERR_MEMORY, error);

    application work = {self, isa->kernels, rows, .points = points};
    kith_job_start(&work.job, run, rows->n_rows);
    double row_nanoseconds = (double)self->n_axes * (1 + 0.03 * (double)self->n_dims);
    KITH_TRY(fail(kith_parallel_ranges(&work.job, rows->n_rows, KITH_PROJECTION_BLOCK,
                                       row_nanoseconds, project_rows, &work),
                  error));
    for (size_t i = 0; i < rows->n_rows * self->n_dims; i++)
        if (!isfinite(points[i]))
            return kith_fail_because(error, KITH_ERR_DATA, KITH_CAUSE(.row = i / self->n_dims + 1),
                                     "a value is too large for the float32 of a shrunken model");
    *rows = kith_matrix_dense(points, KITH_FLOAT32, rows->n_rows, self->n_dims);
    return KITH_OK;
}

/* The weights and the categories have gone into the points. */
static void describe(const kith_transform *base, kith_features *features)
{
    features->n_columns = ((const kith_projection *)base)->n_dims;
    features->space.weights = NULL;
    features->space.is_category = NULL;
}

static void save(const kith_transform *base, kith_writer *writer)
{
    const kith_projection *self = (const kith_projection *)base;
    kith_write_unsigned(writer, 1, self->basis != NULL);
    kith_write_unsigned(writer, 1, self->is_cosine);
    kith_write_double(writer, self->variance);
    kith_write_unsigned(writer, 4, self->n_dims);
    kith_write_unsigned(writer, 4, self->n_axes);
    for (size_t c = 0; c < self->n_columns; c++)
        kith_write_unsigned(writer, 4, self->n_levels[c]);
    for (size_t axis = 0; axis < self->n_axes; axis++) {
        kith_write_double(writer, self->centre[axis]);
        for (size_t i = 0; self->basis && i < self->n_dims; i++)
            kith_write_float(writer, self->basis[axis * kith_padded(self->n_dims) + i]);
    }
}

static void load_axes(kith_reader *reader, const kith_features *features, kith_projection *self)
{
    size_t axis = 0;
    for (size_t c = 0; c < self->n_columns && !reader->failed; c++) {
        size_t n_levels = self->n_levels[c] = kith_read_unsigned(reader, 4);
        size_t end = axis + kith_max(n_levels, 1);
        bool is_category = features->space.is_category && features->space.is_category[c];
        reader->failed |= (n_levels > 0) != is_category || end > self->n_axes;
        while (!reader->failed && axis < end)
            self->gains[axis++] = kith_features_weight(features, c);
    }
    reader->failed |= axis != self->n_axes;
}

kith_transform *kith_projection_load(kith_reader *reader, const kith_features *features,
                                     bool has_basis)
{
    bool is_cosine = kith_read_unsigned(reader, 1);
    double variance = kith_read_double(reader);
    size_t n_dims = kith_read_unsigned(reader, 4), n_axes = kith_read_unsigned(reader, 4);
    reader->failed |= n_axes > MAX_AXES || n_dims == 0 || n_dims > n_axes || variance < 0 ||
                      variance > 1 ||
                      (has_basis ? n_axes * n_dims > reader->n_left : n_dims != n_axes);
    kith_projection *self = reader->failed ? NULL : allocate(features->n_columns, n_axes);
    if (!self)
        return NULL;
    self->is_cosine = is_cosine;
    self->variance = variance;
    self->n_dims = n_dims;
    size_t width = kith_padded(n_dims);
    if (has_basis)
        self->basis =
            kith_arena_zeroed(&self->base.memory, kith_padded(n_axes), width * sizeof(float));
    load_axes(reader, features, self);
    for (size_t axis = 0; !self->base.memory.failed && axis < n_axes; axis++) {
        self->centre[axis] = kith_read_finite(reader);
        for (size_t i = 0; self->basis && i < n_dims; i++) {
            float entry = self->basis[axis * width + i] = kith_read_float(reader);
            reader->failed |= !isfinite(entry);
        }
    }
    return kith_transform_check(&self->base);
}

static kith_transform *load(kith_reader *reader, const kith_features *features)
{
    return kith_projection_load(reader, features, kith_read_unsigned(reader, 1));
}

const kith_transform_class kith_project = {"project", fit, apply, describe, save, load};
