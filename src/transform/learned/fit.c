/* The learned space as a transform. */
#include "base/matrix.h"
#include "transform/learned/learning.h"

/* More rows, or more of their values, teach little more. All rows still vote. */
enum { MAX_ROWS = 1 << 18, MAX_VALUES = 1 << 24, MIN_ROWS_SAMPLED = 1 << 13 };

const char *kith_why_not_learnable(const kith_rows *rows)
{
    if (!kith_rows_are_labelled(rows))
        return "labels";
    if (kith_matrix_is_sparse(&rows->matrix))
        return "rows that are not sparse";
    if (rows->targets.classes && rows->targets.n_classes < 2)
        return "two classes";
    size_t n_groups = rows->groups ? 0 : rows->matrix.n_rows;
    for (size_t row = 0; rows->groups && row < rows->matrix.n_rows; row++)
        n_groups = kith_max(n_groups, rows->groups[row] + 1);
    return n_groups < KITH_LEARNED_FOLDS ? "four rows that may judge each other" : NULL;
}

/* A fold is kept for each row number, used or not, and a damaged file may have any numbers. So rows
 * that are very much older than the newest count as unseen. */
static kith_status remember_folds(const kith_learning *learning, const kith_rows *all)
{
    enum { LEAST_SPAN = 1 << 26, SPAN_A_ROW = 16 };
    kith_learned_space *self = learning->space;
    uint64_t first = UINT64_MAX, last = 0;
    for (size_t row = 0; row < all->matrix.n_rows; row++) {
        first = kith_min(first, kith_rows_number(all, row));
        last = kith_max(last, kith_rows_number(all, row));
    }
    const size_t most = kith_max(LEAST_SPAN, SPAN_A_ROW * all->matrix.n_rows);
    self->n_folded = kith_min(last - first, most) + 1;
    self->first_number = last - (self->n_folded - 1);
    if (!(self->folds = kith_arena_take(&self->base.memory, self->n_folded, 1)))
        return KITH_ERR_MEMORY;
    memset(self->folds, KITH_UNSEEN, self->n_folded);
    for (size_t row = 0; row < learning->n_rows; row++) {
        const uint64_t offset = kith_rows_number(learning->rows, row) - self->first_number;
        if (offset < self->n_folded)
            self->folds[offset] = learning->folds[row];
    }
    return KITH_OK;
}

static kith_status learn(kith_learning *learning, const kith_rows *all)
{
    KITH_TRY(kith_learning_prepare(learning));
    learning->job->n_total =
        KITH_ROUND_WORK * (KITH_ADDITIVE_ROUNDS + KITH_HIDDEN_ROUNDS) + KITH_SAMPLE_STEPS +
        (learning->n_rows > kith_most_candidates(learning->space) ? KITH_NEIGHBOUR_STEPS : 0);
    KITH_TRY(remember_folds(learning, all));
    KITH_TRY(kith_learn_networks(learning));
    return kith_learn_metric(learning);
}

kith_status kith_learning_sample(const kith_rows *all, uint64_t seed, kith_rows *sample,
                                 kith_error *error)
{
    const size_t n_all = all->matrix.n_rows;
    const size_t n_rows =
        kith_min(MAX_ROWS, kith_max(MAX_VALUES / all->matrix.n_columns, MIN_ROWS_SAMPLED));
    *sample = kith_rows_view(all);
    if (n_rows >= n_all)
        return KITH_OK;
    KITH_SCOPED_BLOCK size_t *list = kith_allocate(n_rows, sizeof *list);
    if (!list)
        return kith_fail_memory(error, "to draw %zu rows", n_rows);
    kith_draw_rows(n_all, n_rows, seed, list);
    KITH_TRY(kith_rows_take(all, list, n_rows, sample, error));
    /* Nearly all rows may be one group. */
    if (kith_why_not_learnable(sample))
        sample->groups = NULL;
    return KITH_OK;
}

static kith_status fit(kith_fitting *fitting, kith_transform **out, kith_error *error)
{
    const kith_isa *isa;
    KITH_SCOPED_ROWS sample = {0};
    const char *lack = kith_why_not_learnable(fitting->rows);
    if (lack)
        return kith_fail_because(error, KITH_ERR_DATA, KITH_CAUSE(.setting = KITH_SETTING_SCALE),
                                 "a learned space needs %s", lack);
    KITH_TRY(kith_isa_select(NULL, &isa, error));
    KITH_TRY(kith_learning_sample(fitting->rows, fitting->parameters->seed, &sample, error));
    kith_learned_space *self = kith_transform_allocate(&kith_learned, sizeof *self);
    if (!(*out = (kith_transform *)self))
        return kith_fitting_fail(fitting, KITH_ERR_MEMORY, error);
    kith_job job;
    kith_job_start(&job, fitting->run, 0);
    KITH_SCOPED(kith_learning_end)
    kith_learning learning = {self, &sample, isa->kernels, &job,
                              .random = {fitting->parameters->seed}};
    return kith_fitting_fail(fitting, learn(&learning, fitting->rows), error);
}

/* No other transform comes before it, so the matrix is still that of the rows. */
static kith_status apply(const kith_transform *base, const kith_rows *rows, const kith_run *run,
                         kith_matrix *matrix, kith_arena *memory, kith_error *error)
{
    const kith_learned_space *self = (const kith_learned_space *)base;
    const kith_isa *isa;
    KITH_TRY(kith_isa_select(NULL, &isa, error));
    const size_t n_rows = matrix->n_rows, n_axes = kith_learned_axes(self);
    float *points = kith_arena_take(memory, n_rows, n_axes * sizeof *points);
    kith_job job;
    kith_job_start(&job, run, 0);
    kith_status status =
        points ? kith_learned_points(self, isa->kernels, rows, &job, points) : KITH_ERR_MEMORY;
    if (status == KITH_ERR_MEMORY)
        return kith_fail_memory(error, "to transform %zu rows", n_rows);
    *matrix = kith_matrix_dense(points, KITH_FLOAT32, n_rows, n_axes);
    return status ? kith_fail(error, status, "transforming the rows was cancelled") : KITH_OK;
}

static void describe(const kith_transform *base, kith_features *features)
{
    const kith_learned_space *self = (const kith_learned_space *)base;
    features->n_columns = features->n_weights = kith_learned_axes(self);
    features->space.weights = self->weights;
    features->space.is_category = self->n_categories ? self->is_category : NULL;
    features->vote = self->vote;
}

const kith_transform_class kith_learned = {
    "learned", fit, apply, describe, kith_learned_save, kith_learned_load};
