/* One search for more than k serves most of a query's gaps. Those for which its list has too few
 * values get a second search, a column at a time, among the donors that have one. */
#include "tasks/impute/neighbours.h"

#include "base/error.h"
#include "base/matrix.h"
#include "base/memory.h"
#include "base/select.h"
#include "index/batches.h"
#include "model/vote_weights.h"

typedef struct {
    const kith_donors *donors;
    const kith_matrix *queries;
    const int64_t *excluded;
    double *values;
    size_t n_wanted; /* k, and one more where linear weights end */

    /* One gap's donors. They vote by their places in this list. */
    int64_t *places;
    double *distances, *given, *totals;
    int32_t *classes;
    kith_voters voters;
    kith_arena memory;
} imputer;

static void release_imputer(imputer *self)
{
    kith_voters_release(&self->voters);
    kith_arena_release(&self->memory);
}

static kith_status no_memory(const imputer *self, kith_error *error)
{
    return kith_fail_memory(error, "to impute %zu rows", self->queries->n_rows);
}

static double value_of(const kith_donors *donors, size_t row, size_t column)
{
    return kith_value_get(kith_matrix_row(&donors->values, row), donors->values.type, column);
}

static bool is_category(const kith_donors *donors, size_t column)
{
    return donors->is_category && donors->is_category[column];
}

static size_t gather_donors(imputer *self, kith_neighbours list, size_t column)
{
    size_t n = 0;
    for (size_t i = 0; i < list.k && n < self->n_wanted; i++) {
        self->given[n] = value_of(self->donors, (size_t)list.rows[i], column);
        self->distances[n] = list.distances[i];
        n += isnan(self->given[n]) ? 0 : 1;
    }
    return n;
}

/* Of the n that were gathered, at least one. False if there is no memory. */
static bool vote(imputer *self, size_t n, size_t column, double *value)
{
    const size_t k = kith_min(self->donors->k, n);
    const kith_neighbours list = {1, k, NULL, self->places, self->distances};
    const kith_neighbourhood near = kith_neighbourhood_of(&list, 0);
    kith_voters *voters = &self->voters;
    if (!kith_voters_find(voters, &near, 0, &(kith_targets){0}))
        return false;
    kith_voters_weigh(voters, self->distances, k < n ? self->distances[k] : INFINITY,
                      self->donors->weighting);
    kith_voters_normalise(voters, &(kith_vote_options){0});
    if (!is_category(self->donors, column)) {
        *value = kith_voters_mean(voters, self->given, 1);
        return true;
    }
    for (size_t i = 0; i < k; i++) {
        int32_t first = 0; /* a level's class is the first place that has it */
        while (self->given[first] != self->given[i])
            first++;
        self->classes[i] = first;
        self->totals[i] = 0;
    }
    *value = self->given[kith_voters_count(voters, self->classes, KITH_TIES_NEAREST, self->totals)
                             .winner];
    return true;
}

/* The share of a sample of the rows that have no NaN in the column. */
static double share_known(const kith_matrix *rows, size_t column)
{
    const size_t n = kith_min(rows->n_rows, 256);
    size_t n_known = 0;
    for (size_t i = 0; i < n; i++)
        n_known += isnan(kith_matrix_value(rows, i * rows->n_rows / n, column)) ? 0 : 1;
    return (double)n_known / (double)kith_max(n, 1);
}

/* The first search's length, which changes no result. Costs are in rows measured for a query: about
 * four for each that is listed, and for a second search, the column's donors or a filter's scan. */
static size_t choose_length(const imputer *self)
{
    enum { N_LENGTHS = 16 }; /* each twice the last */
    const kith_matrix *given = &self->donors->values;
    if (given->n_columns == 1)
        return kith_min(self->n_wanted, given->n_rows);
    const kith_matrix gapped =
        kith_matrix_dense(self->values, KITH_FLOAT64, self->queries->n_rows, given->n_columns);
    /* This leaves under one gap in a thousand short, if two thirds of the donors have a value. */
    const size_t shortest = 2 * self->n_wanted + 8;
    double costs[N_LENGTHS] = {0};
    for (size_t j = 0; j < given->n_columns; j++) {
        const double lacking = 1 - share_known(&gapped, j);
        const double known = lacking > 0 ? share_known(given, j) : 1;
        for (size_t i = 0;
             i < N_LENGTHS && shortest << i < given->n_rows && ldexp(known, (int)i) < 2.0 / 3; i++)
            costs[i] += lacking * fmin(known, 0.25) * (double)given->n_rows;
    }
    size_t best = 0;
    for (size_t i = 0; i < N_LENGTHS; i++) {
        costs[i] += 4 * (double)kith_min(shortest << i, given->n_rows);
        best = costs[i] < costs[best] ? i : best;
    }
    return kith_min(shortest << best, given->n_rows);
}

static kith_status fill_all_columns(imputer *self, kith_job *job, kith_error *error)
{
    const kith_matrix *given = &self->donors->values;
    const size_t n_listed = choose_length(self);
    KITH_SCOPED(kith_batches_close)
    kith_batches batches = {self->donors->index, self->queries, .k = n_listed,
                            .filter.excluded = self->excluded, .job = job};
    kith_status status = KITH_OK;
    while (kith_batches_next(&batches, &status, error))
        for (size_t i = 0; i < batches.lists.n_queries; i++) {
            const kith_neighbours list = kith_neighbours_of(&batches.lists, i);
            const bool is_all = list.k < n_listed || n_listed == given->n_rows;
            double *row = self->values + (batches.first + i) * given->n_columns;
            for (size_t j = 0; j < given->n_columns; j++) {
                size_t n = isnan(row[j]) ? gather_donors(self, list, j) : 0;
                if (n > 0 && (n == self->n_wanted || is_all) && !vote(self, n, j, &row[j]))
                    return no_memory(self, error);
            }
        }
    return status;
}

/* The mean or, of a category, the lowest of the commonest values. It reorders them. */
static double typical_value(double *values, size_t n, bool is_category)
{
    if (!is_category) {
        kith_mean mean = {0, INFINITY, -INFINITY};
        for (size_t i = 0; i < n; i++)
            kith_mean_add(&mean, values[i], 1 / (double)n);
        return kith_mean_value(&mean, 1);
    }
    kith_sort_doubles(values, n);
    size_t n_most = 1;
    double commonest = values[0];
    for (size_t i = 1; i < n; i++)
        if (values[i] == values[i - n_most]) {
            commonest = values[i];
            n_most++;
        }
    return commonest;
}

static kith_status fill_column(imputer *self, size_t column, const size_t *waiting,
                               size_t n_waiting, const kith_run *run, kith_error *error)
{
    const size_t n_rows = self->donors->values.n_rows, n_columns = self->donors->values.n_columns;
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    uint64_t *has_value = kith_arena_zeroed(&scratch, n_rows / 64 + 1, sizeof *has_value);
    double *known = kith_arena_take(&scratch, n_rows, sizeof *known);
    int64_t *excluded = kith_arena_take(&scratch, n_waiting, sizeof *excluded);
    kith_matrix queries;
    if (scratch.failed ||
        !kith_matrix_gather(self->queries, waiting, n_waiting, &queries, &scratch))
        return no_memory(self, error);
    size_t n_known = 0;
    for (size_t row = 0; row < n_rows; row++) {
        known[n_known] = value_of(self->donors, row, column);
        has_value[row / 64] |= (uint64_t)!isnan(known[n_known]) << row % 64;
        n_known += isnan(known[n_known]) ? 0 : 1;
    }
    if (n_known == 0)
        return KITH_OK;
    const double typical = typical_value(known, n_known, is_category(self->donors, column));
    for (size_t i = 0; i < n_waiting; i++)
        excluded[i] = self->excluded ? self->excluded[waiting[i]] : -1;

    kith_job job;
    kith_job_start(&job, run, n_waiting);
    KITH_SCOPED(kith_batches_close)
    kith_batches batches = {self->donors->index, &queries, .k = kith_min(self->n_wanted, n_known),
                            .filter = {.allowed = has_value, .excluded = excluded}, .job = &job};
    kith_status status = KITH_OK;
    while (kith_batches_next(&batches, &status, error))
        for (size_t i = 0; i < batches.lists.n_queries; i++) {
            double *gap = self->values + waiting[batches.first + i] * n_columns + column;
            size_t n = gather_donors(self, kith_neighbours_of(&batches.lists, i), column);
            *gap = typical;
            if (n > 0 && !vote(self, n, column, gap))
                return no_memory(self, error);
        }
    return status;
}

kith_status kith_impute_from_neighbours(const kith_donors *donors, const kith_matrix *queries,
                                        const int64_t *excluded, kith_job *job, double *values,
                                        kith_error *error)
{
    const size_t n_columns = donors->values.n_columns;
    const size_t n =
        kith_min(donors->k, donors->values.n_rows) + (donors->weighting == KITH_WEIGHTS_LINEAR);
    KITH_SCOPED(release_imputer) imputer self = {donors, queries, excluded, values, .n_wanted = n};
    self.places = kith_arena_take(&self.memory, n, sizeof *self.places);
    self.distances = kith_arena_take(&self.memory, n, sizeof *self.distances);
    self.given = kith_arena_take(&self.memory, n, sizeof *self.given);
    self.totals = kith_arena_take(&self.memory, n, sizeof *self.totals);
    self.classes = kith_arena_take(&self.memory, n, sizeof *self.classes);
    size_t *waiting = kith_arena_take(&self.memory, queries->n_rows, sizeof *waiting);
    if (self.memory.failed)
        return no_memory(&self, error);
    for (size_t i = 0; i < n; i++)
        self.places[i] = (int64_t)i;

    KITH_TRY(fill_all_columns(&self, job, error));
    const kith_run nested = kith_job_nested(job);
    for (size_t column = 0; column < n_columns; column++) {
        size_t n_waiting = 0;
        for (size_t query = 0; query < queries->n_rows; query++)
            if (isnan(values[query * n_columns + column]))
                waiting[n_waiting++] = query;
        if (n_waiting > 0)
            KITH_TRY(fill_column(&self, column, waiting, n_waiting, &nested, error));
    }
    return KITH_OK;
}
