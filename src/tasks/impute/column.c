/* One column's gaps, from the rows that are near in the columns that tell most about it.
 *
 * Those are found by their relevance, and then weighted by a coordinate search, as columns may tell
 * together what neither tells alone: a latitude and a longitude, say. Each trial hides known
 * values, and imputes them from the other rows. */
#include "base/matrix.h"
#include "base/memory.h"
#include "index/batches.h"
#include "tasks/impute/impute.h"
#include "transform/transform.h"

/* These trade time for accuracy. Together they take under half a second for a column. */
enum {
    MAX_PREDICTORS = 12,
    TRIAL_DONORS = 4096,
    TRIAL_QUERIES = 512,
    TRIAL_K = 12,
    N_SWEEPS = 2,
    MAX_STEPS = 3,
};

/* A weight grows or shrinks by this factor, if that leaves under this share of the loss. */
static const double step = 2.5, worthwhile = 0.99;

typedef struct {
    const kith_gapped *table;
    size_t column;
    const kith_run *run;
    size_t *known, n_known; /* the rows that have a value, shuffled */
    double *values;         /* of those */

    size_t n_predictors, predictors[MAX_PREDICTORS];
    double weights[MAX_PREDICTORS];
    bool is_category[MAX_PREDICTORS];
    kith_matrix points; /* the known rows' predictors */
    kith_arena memory;
} column_model;

static void release_model(column_model *self)
{
    kith_arena_release(&self->memory);
}

static bool is_category(const column_model *self)
{
    return self->table->is_category[self->column];
}

/* Writes each column's relevance to this one, from a sample of the known rows. */
static kith_status measure_relevance(const column_model *self, double *relevance, kith_error *error)
{
    const kith_gapped *table = self->table;
    const size_t n = kith_min(self->n_known, TRIAL_DONORS);
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    int32_t *classes = kith_arena_take(&scratch, n, sizeof *classes);
    const kith_matrix all =
        kith_matrix_dense(table->rough, KITH_FLOAT64, table->n_rows, table->n_columns);
    kith_rows sample = {.is_category = table->is_category, .targets.values = self->values};
    if (!classes || !kith_matrix_gather(&all, self->known, n, &sample.matrix, &scratch))
        return kith_gapped_fail_memory(table, error);
    if (is_category(self)) {
        sample.targets = (kith_targets){.classes = classes};
        for (size_t i = 0; i < n; i++) {
            classes[i] = (int32_t)self->values[i];
            sample.targets.n_classes = kith_max(sample.targets.n_classes, (size_t)classes[i] + 1);
        }
    }
    for (size_t j = 0; j < table->n_columns; j++)
        relevance[j] = j != self->column;
    KITH_SCOPED(kith_fitting_end) kith_fitting fitting = {.rows = &sample, .run = self->run};
    KITH_TRY(kith_fitting_measure(&fitting, error));
    kith_job job;
    kith_job_start(&job, self->run, 0);
    return kith_fitting_fail(&fitting, kith_weigh_by_relevance(&fitting, &job, relevance), error);
}

static kith_status choose_predictors(column_model *self, kith_error *error)
{
    const size_t n_columns = self->table->n_columns;
    KITH_SCOPED_BLOCK double *relevance = kith_allocate(n_columns, sizeof *relevance);
    if (!relevance)
        return kith_gapped_fail_memory(self->table, error);
    KITH_TRY(measure_relevance(self, relevance, error));
    self->n_predictors = kith_min(n_columns - 1, MAX_PREDICTORS);
    for (size_t i = 0; i < self->n_predictors; i++) {
        size_t best = 0;
        for (size_t j = 1; j < n_columns; j++)
            best = relevance[j] > relevance[best] ? j : best;
        self->predictors[i] = best;
        self->is_category[i] = self->table->is_category[best];
        self->weights[i] = relevance[best] + 0.05; /* within a few steps of mattering */
        relevance[best] = 0;
    }
    return KITH_OK;
}

/* Its values are NULL if there is no memory. */
static kith_matrix gather_points(column_model *self, const size_t *rows, size_t n_rows)
{
    const size_t width = self->n_predictors;
    double *points = kith_arena_take(&self->memory, n_rows, width * sizeof *points);
    for (size_t i = 0; points && i < n_rows; i++)
        for (size_t j = 0; j < width; j++)
            points[i * width + j] =
                self->table->rough[rows[i] * self->table->n_columns + self->predictors[j]];
    return kith_matrix_dense(points, KITH_FLOAT64, n_rows, width);
}

static kith_status index_donors(const column_model *self, size_t n_donors, kith_index **index,
                                kith_error *error)
{
    const kith_matrix points = kith_matrix_slice(&self->points, 0, n_donors);
    const kith_index_options options = {
        .space = {.weights = self->weights, .is_category = self->is_category}, .run = *self->run};
    return kith_index_create(&points, &options, index, error);
}

static kith_status estimate(const column_model *self, const kith_index *index, size_t k,
                            const kith_matrix *queries, const int64_t *excluded, double *estimates,
                            kith_error *error)
{
    const kith_donors donors = {
        index, kith_matrix_dense(self->values, KITH_FLOAT64, kith_index_describe(index).n_rows, 1),
        &self->table->is_category[self->column], k, KITH_WEIGHTS_LINEAR};
    for (size_t i = 0; i < queries->n_rows; i++)
        estimates[i] = NAN;
    kith_job job;
    kith_job_start(&job, self->run, queries->n_rows);
    return kith_impute_from_neighbours(&donors, queries, excluded, &job, estimates, error);
}

/* Of the first known rows, each imputed from the others: the errors' total size, or the mistakes.
 */
static kith_status measure_loss(const column_model *self, const kith_index *index, size_t k,
                                size_t n_most, double *loss, kith_error *error)
{
    const size_t n = kith_min(self->n_known, n_most);
    KITH_SCOPED_BLOCK int64_t *own = kith_allocate(n, sizeof *own);
    KITH_SCOPED_BLOCK double *estimates = kith_allocate(n, sizeof *estimates);
    if (!own || !estimates)
        return kith_gapped_fail_memory(self->table, error);
    for (size_t i = 0; i < n; i++)
        own[i] = (int64_t)i;
    const kith_matrix queries = kith_matrix_slice(&self->points, 0, n);
    KITH_TRY(estimate(self, index, k, &queries, own, estimates, error));
    *loss = 0;
    for (size_t i = 0; i < n; i++)
        *loss += is_category(self) ? estimates[i] != self->values[i]
                                   : fabs(estimates[i] - self->values[i]);
    return KITH_OK;
}

static kith_status try_weights(const column_model *self, double *loss, kith_error *error)
{
    KITH_SCOPED(kith_index_release) kith_index *index = NULL;
    KITH_TRY(index_donors(self, kith_min(self->n_known, TRIAL_DONORS), &index, error));
    const size_t k = self->table->k ? self->table->k : kith_min(self->n_known / 8 + 1, TRIAL_K);
    return measure_loss(self, index, k, TRIAL_QUERIES, loss, error);
}

/* Multiplies a weight by the factor for as long as that lowers the loss. */
static kith_status climb(column_model *self, double *weight, double factor, double *loss,
                         kith_error *error)
{
    for (size_t i = 0; i < MAX_STEPS; i++) {
        const double before = *weight;
        double tried = 0;
        *weight *= factor;
        KITH_TRY(try_weights(self, &tried, error));
        if (tried >= *loss * worthwhile) {
            *weight = before;
            break;
        }
        *loss = tried;
    }
    return KITH_OK;
}

static kith_status tune_weights(column_model *self, kith_error *error)
{
    double loss = 0;
    KITH_TRY(try_weights(self, &loss, error));
    double last_loss = INFINITY;
    for (size_t sweep = 0; sweep < N_SWEEPS && loss < last_loss; sweep++) {
        last_loss = loss;
        for (size_t i = 0; i < self->n_predictors; i++) {
            const double before = loss;
            KITH_TRY(climb(self, &self->weights[i], step, &loss, error));
            if (loss == before)
                KITH_TRY(climb(self, &self->weights[i], 1 / step, &loss, error));
        }
    }
    return KITH_OK;
}

/* From the largest down, so that a small k has to earn its noise. */
static kith_status tune_k(const column_model *self, const kith_index *index, size_t *k,
                          kith_error *error)
{
    static const size_t candidates[] = {64, 32, 16, 8, 4, 2, 1};
    double best = INFINITY;
    for (size_t i = 0; i < sizeof candidates / sizeof *candidates; i++) {
        double loss = INFINITY;
        if (candidates[i] < self->n_known || candidates[i] == 1)
            KITH_TRY(measure_loss(self, index, candidates[i], TRIAL_DONORS, &loss, error));
        if (loss < best * worthwhile) {
            best = loss;
            *k = candidates[i];
        }
    }
    return KITH_OK;
}

kith_status kith_impute_column(const kith_gapped *table, size_t column, const size_t *rows,
                               size_t n_rows, const kith_run *run, double *estimates, size_t *k,
                               kith_error *error)
{
    KITH_SCOPED(release_model) column_model self = {table, column, .run = run};
    self.known = kith_arena_take(&self.memory, table->n_rows, sizeof *self.known);
    self.values = kith_arena_take(&self.memory, table->n_rows, sizeof *self.values);
    if (self.memory.failed)
        return kith_gapped_fail_memory(table, error);
    for (size_t i = 0; i < table->n_rows; i++) {
        self.known[self.n_known] = table->order[i];
        self.values[self.n_known] = table->given[table->order[i] * table->n_columns + column];
        self.n_known += isnan(self.values[self.n_known]) ? 0 : 1;
    }
    KITH_TRY(choose_predictors(&self, error));
    self.points = gather_points(&self, self.known, self.n_known);
    const kith_matrix queries = gather_points(&self, rows, n_rows);
    if (self.memory.failed)
        return kith_gapped_fail_memory(table, error);
    if (self.n_predictors > 1)
        KITH_TRY(tune_weights(&self, error));

    KITH_SCOPED(kith_index_release) kith_index *index = NULL;
    KITH_TRY(index_donors(&self, self.n_known, &index, error));
    *k = kith_min(table->k, self.n_known);
    if (*k == 0)
        KITH_TRY(tune_k(&self, index, k, error));
    return estimate(&self, index, *k, &queries, NULL, estimates, error);
}
