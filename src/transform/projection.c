/* The axes of a space, and projecting rows. pca.c finds the basis. */
#include "transform/projection.h"

#include "base/error.h"
#include "base/matrix.h"
#include "schema/examples.h"
#include "transform/column_stats.h"

const char *kith_projection_name(kith_projection_kind kind)
{
    static const char *const names[] = {"pca", "random", "none"};
    return (unsigned)kind < KITH_N_PROJECTION_KINDS ? names[kind] : NULL;
}

kith_projector *kith_projector_allocate(size_t n_columns, size_t n_axes, size_t n_dims,
                                        bool has_basis)
{
    kith_projector *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    size_t depth = kith_padded(n_axes);
    *self = (kith_projector){.info = {n_columns, n_axes, n_dims, 1},
                             .n_levels = kith_allocate_zeroed(n_columns, sizeof(size_t)),
                             .centre = kith_allocate_zeroed(depth, sizeof(double)),
                             .gains = kith_allocate_zeroed(depth, sizeof(double))};
    if (has_basis)
        self->basis = kith_allocate_zeroed(depth, kith_padded(n_dims) * sizeof(float));
    if (self->n_levels && self->centre && self->gains && (self->basis || !has_basis))
        return self;
    kith_projector_free(self);
    return NULL;
}

void kith_projector_free(kith_projector *projector)
{
    if (!projector)
        return;
    free(projector->n_levels);
    free(projector->centre);
    free(projector->gains);
    free(projector->basis);
    free(projector);
}

kith_projector_info kith_projector_describe(const kith_projector *projector)
{
    return projector->info;
}

/* Sparse rows may have any width. Columns that the projector never saw would add the same to the
 * distance from every point. */
static void widen(const kith_matrix *rows, size_t row, size_t n_columns,
                  const kith_kernels *kernels, double *values)
{
    if (!kith_matrix_is_sparse(rows)) {
        kernels->widen(kith_matrix_row(rows, row), rows->type, n_columns, values);
        return;
    }
    kith_sparse_row stored = kith_matrix_sparse_row(rows, row);
    memset(values, 0, n_columns * sizeof *values);
    for (size_t i = 0; i < stored.n && (size_t)stored.columns[i] < n_columns; i++)
        values[stored.columns[i]] = kith_value_get(stored.values, rows->type, i);
}

/* In place, from the last column back, since no axis comes before its column. */
static void open_categories(const kith_projector *self, double *values)
{
    for (size_t column = self->info.n_columns, end = self->info.n_axes; column-- > 0;) {
        double value = values[column];
        if (self->n_levels[column] == 0)
            values[--end] = value;
        for (size_t level = self->n_levels[column]; level-- > 0;)
            values[--end] = isfinite(value) ? value == (double)level : value;
    }
}

static void normalise(const kith_projector *self, double *values)
{
    double largest = 0, length_sq = 0;
    for (size_t i = 0; i < self->info.n_axes; i++) {
        double size = fabs(values[i] * self->gains[i]);
        largest = size > largest ? size : largest;
    }
    double unit = kith_unit_for(largest);
    for (size_t i = 0; i < self->info.n_axes; i++) {
        double part = values[i] * self->gains[i] * unit;
        length_sq += part * part;
    }
    double factor = largest > 0 ? unit / sqrt(length_sq) : 0;
    for (size_t i = 0; i < self->info.n_axes; i++)
        values[i] *= factor;
}

double kith_projector_spread(const kith_projector *projector, const kith_kernels *kernels,
                             const kith_matrix *rows, size_t row, double *work, float *vector)
{
    const size_t n_columns = projector->info.n_columns, n_axes = projector->info.n_axes;
    widen(rows, row, n_columns, kernels, work);
    for (size_t column = 0; column < n_columns; column++)
        if (projector->n_levels[column]) {
            open_categories(projector, work);
            break;
        }
    if (projector->is_cosine)
        normalise(projector, work);
    memset(vector + n_axes, 0, (kith_padded(n_axes) - n_axes) * sizeof *vector);
    return kernels->embed(work, KITH_FLOAT64, n_axes, 1, projector->centre, projector->gains,
                          vector);
}

typedef struct {
    const kith_projector *projector;
    const kith_kernels *kernels;
    const kith_matrix *rows;
    float *points;
    kith_job job;
} projecting;

static bool project_rows(void *context, size_t first, size_t end, kith_arena *scratch)
{
    projecting *self = context;
    const kith_projector *projector = self->projector;
    const size_t n = end - first, n_dims = projector->info.n_dims;
    const size_t depth = kith_padded(projector->info.n_axes), width = kith_padded(n_dims);
    double *work = kith_arena_take(scratch, depth, sizeof *work);
    float *vectors = kith_arena_take(scratch, n * depth, sizeof *vectors);
    float *product =
        projector->basis ? kith_arena_take(scratch, n * width, sizeof *product) : vectors;
    if (scratch->failed)
        return false;
    for (size_t i = 0; i < n; i++)
        kith_projector_spread(projector, self->kernels, self->rows, first + i, work,
                              vectors + i * depth);
    if (projector->basis)
        self->kernels->multiply(&(kith_floats){vectors, n, depth, depth, 1}, projector->basis,
                                width, width, product);
    for (size_t i = 0; i < n; i++)
        memcpy(self->points + (first + i) * n_dims, product + i * width, n_dims * sizeof *product);
    kith_job_advance(&self->job, n);
    return true;
}

static kith_status explain(kith_status status, const kith_matrix *rows, kith_error *error)
{
    if (status == KITH_ERR_CANCELLED)
        return kith_fail(error, status, "the projection was cancelled");
    if (status)
        return kith_fail(error, status, "no memory to project %zu columns", rows->n_columns);
    return KITH_OK;
}

kith_status kith_projector_run(const kith_projector *projector, const kith_matrix *rows,
                               const kith_run *run, float *points, kith_error *error)
{
    const kith_projector_info info = projector->info;
    const kith_isa *isa;
    kith_status status = kith_examples_check_rows(rows, error);
    if (!status)
        status = kith_isa_select(NULL, &isa, error);
    if (status)
        return status;
    if (rows->n_columns != info.n_columns && !kith_matrix_is_sparse(rows))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "the rows have %zu columns, but the projection takes %zu", rows->n_columns,
                         info.n_columns);
    projecting self = {projector, isa->kernels, rows, .points = points};
    kith_job_start(&self.job, run, rows->n_rows);
    double row_nanoseconds = (double)info.n_axes * (1 + 0.03 * (double)info.n_dims);
    status = kith_parallel_ranges(&self.job, rows->n_rows, KITH_PROJECTOR_BLOCK, row_nanoseconds,
                                  project_rows, &self);
    return explain(status, rows, error);
}

kith_status kith_projector_apply(const kith_projector *projector, const kith_matrix *rows,
                                 const kith_run *run, float *points, kith_error *error)
{
    const size_t n_dims = projector->info.n_dims;
    kith_status status = kith_projector_run(projector, rows, run, points, error);
    for (size_t i = 0; !status && i < rows->n_rows * n_dims; i++)
        if (!isfinite(points[i]))
            return kith_fail(error, KITH_ERR_DATA,
                             "row %zu holds NaN, or a value too large for a float32 projection",
                             i / n_dims);
    return status;
}

static size_t count_levels(const kith_space *space, const kith_summary *summaries, size_t column)
{
    bool is_category = space->is_category && space->is_category[column];
    return is_category ? (size_t)summaries[column].high + 1 : 0;
}

static kith_status count_axes(const kith_matrix *rows, const kith_space *space,
                              const kith_summary *summaries, size_t *n_axes, kith_error *error)
{
    *n_axes = 0;
    for (size_t c = 0; c < rows->n_columns; c++) {
        const kith_summary *summary = &summaries[c];
        if (summary->n_missing || isinf(summary->low) || isinf(summary->high))
            return kith_fail(error, KITH_ERR_DATA, "column %zu holds NaN or infinity", c);
        if (space->weights && !(space->weights[c] >= 0 && isfinite(space->weights[c])))
            return kith_fail(error, KITH_ERR_ARGUMENT, "the weight of column %zu is %g", c,
                             space->weights[c]);
        if (space->is_category && space->is_category[c] &&
            (space->metric == KITH_COSINE || summary->low < 0 || summary->high > INT32_MAX))
            return kith_fail(error, KITH_ERR_ARGUMENT,
                             "column %zu is a category, which needs Euclidean and codes from 0", c);
        *n_axes += kith_max(count_levels(space, summaries, c), 1);
    }
    if (*n_axes > KITH_MAX_AXES_PROJECTED)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "%zu numbers and levels of categories are too many to project: the limit "
                         "is %d",
                         *n_axes, KITH_MAX_AXES_PROJECTED);
    return KITH_OK;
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
static double set_axes(const kith_columns *columns, const kith_space *space,
                       const kith_summary *summaries, kith_projector *self)
{
    kith_arena scratch = {0};
    double widest = 0;
    self->is_cosine = space->metric == KITH_COSINE;
    for (size_t c = 0, axis = 0; c < self->info.n_columns; c++) {
        size_t n_levels = self->n_levels[c] = count_levels(space, summaries, c);
        double weight = space->weights ? space->weights[c] : 1;
        double range = weight * (n_levels ? 1 : summaries[c].high - summaries[c].low);
        widest = range > widest ? range : widest;
        if (n_levels)
            centre_levels(columns, c, n_levels, &scratch, self->centre + axis);
        else if (!self->is_cosine)
            self->centre[axis] = summaries[c].mean;
        for (size_t i = 0; i < kith_max(n_levels, 1); i++)
            self->gains[axis++] = weight;
    }
    widest = scratch.failed ? NAN : self->is_cosine ? 1 : widest;
    kith_arena_release(&scratch);
    return widest;
}

static kith_status fit(const kith_columns *columns, const kith_projector_options *options,
                       kith_summary *summaries, kith_projector **out, kith_error *error)
{
    const kith_matrix *rows = columns->rows;
    const kith_isa *isa;
    size_t n_axes;
    kith_job job;
    kith_job_start(&job, &(kith_run){.n_threads = options->run.n_threads}, 0);
    kith_status status = explain(kith_summarise_centres(columns, &job, summaries), rows, error);
    if (!status)
        status = count_axes(rows, &options->space, summaries, &n_axes, error);
    if (!status)
        status = kith_isa_select(NULL, &isa, error);
    if (status)
        return status;
    if (options->kind != KITH_PROJECT_NONE && options->n_dims > n_axes)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "%zu dimensions are more than the %zu that there are", options->n_dims,
                         n_axes);

    *out = kith_projector_allocate(rows->n_columns, n_axes, n_axes, false);
    double widest = *out ? set_axes(columns, &options->space, summaries, *out) : NAN;
    if (isnan(widest))
        return explain(KITH_ERR_MEMORY, rows, error);
    if (widest > 0x1p100 || (widest > 0 && widest < 0x1p-100))
        return kith_fail(error, KITH_ERR_DATA,
                         "the widest column spans %g, which is out of float32's reach: scale it",
                         widest);
    if (options->kind == KITH_PROJECT_NONE)
        return KITH_OK;
    kith_job_start(&job, &options->run, 0);
    double unit = widest > 0 ? kith_unit_for(widest) : 1;
    status = kith_projector_find_basis(rows, options, isa->kernels, unit, &job, *out);
    return explain(status, rows, error);
}

static kith_status check(const kith_matrix *rows, const kith_projector_options *options,
                         kith_error *error)
{
    if (!options || !kith_projection_name(options->kind))
        return kith_fail(error, KITH_ERR_ARGUMENT, "a projector needs a kind and a size");
    if (options->space.metric != KITH_EUCLIDEAN && options->space.metric != KITH_COSINE)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "a projection keeps only Euclidean and cosine distances");
    if (options->kind == KITH_PROJECT_RANDOM && options->n_dims == 0)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "a random projection needs a number of dimensions, not a share of the "
                         "variance");
    if (options->kind == KITH_PROJECT_PCA && options->n_dims == 0 &&
        !(options->variance > 0 && options->variance <= 1))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "the share of the variance is %g: it must be above 0 and at most 1",
                         options->variance);
    if (rows->n_rows == 0)
        return kith_fail(error, KITH_ERR_DATA, "there are no rows to project");
    return kith_examples_check_rows(rows, error);
}

kith_status kith_projector_create(const kith_matrix *rows, const kith_projector_options *options,
                                  kith_projector **projector, kith_error *error)
{
    *projector = NULL;
    kith_status status = check(rows, options, error);
    if (status)
        return status;
    kith_columns columns;
    kith_summary *summaries = kith_allocate(rows->n_columns, sizeof *summaries);
    if (kith_columns_open(rows, &columns) && summaries)
        status = fit(&columns, options, summaries, projector, error);
    else
        status = explain(KITH_ERR_MEMORY, rows, error);
    kith_columns_close(&columns);
    free(summaries);
    if (status) {
        kith_projector_free(*projector);
        *projector = NULL;
    }
    return status;
}
