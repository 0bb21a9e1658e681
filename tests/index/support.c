#include "index/support.h"

#include "base/memory.h"
#include "index/metric.h"

#include <math.h>
#include <string.h>

static double bell(kith_random *random)
{
    return 2 * (kith_random_unit(random) + kith_random_unit(random) + kith_random_unit(random)) - 3;
}

/* The same number whenever it is asked for. */
static double fixed_bell(uint64_t seed, size_t i, size_t j)
{
    return bell(&(kith_random){kith_mix(seed + 1000003 * i + j)});
}

static double draw(data_shape shape, uint64_t seed, size_t row, size_t column, kith_random *random)
{
    size_t group = kith_mix(seed + row) % 60;
    double low_rank = 0;
    switch (shape) {
    case GRID:
        return (double)kith_random_below(random, 4);
    case DUPLICATES:
        return fixed_bell(seed, group, column);
    case LOW_RANK:
        for (size_t i = 0; i < 4; i++)
            low_rank += fixed_bell(seed, row + 4, i) * fixed_bell(seed, i, column);
        return low_rank / 2 + 0.02 * bell(random);
    case FAR_CLUSTERS:
        return fixed_bell(seed, group % 3, column) + 1e-4 * bell(random);
    case HEAVY_TAILS:
        return bell(random) / (kith_random_unit(random) + 1e-6);
    default:
        return bell(random);
    }
}

/* Into the range of the integer types. */
static double fit_type(data_shape shape, kith_type type, double value)
{
    if (type == KITH_BIT)
        return shape == GRID ? value >= 2 : value > 0;
    if (type == KITH_FLOAT16)
        return fmin(fmax(value, -6e4), 6e4);
    if (shape == GRID || kith_type_describe(type)->is_float)
        return value;
    return floor(fmin(fmax(128 + 40 * value, 0), 255)) - (type == KITH_INT8 ? 128 : 0);
}

kith_matrix make_matrix(data_shape shape, kith_type type, size_t n_rows, size_t n_columns,
                        uint64_t seed)
{
    const size_t row_bytes = kith_row_bytes(type, n_columns);
    char *values = kith_allocate(n_rows, row_bytes);
    assert_non_null(values);
    kith_random random = {seed};
    for (size_t row = 0; row < n_rows; row++) {
        values[(row + 1) * row_bytes - 1] = (char)row; /* what pads bits must not count */
        for (size_t j = 0; j < n_columns; j++)
            kith_value_set(values + row * row_bytes, type, j,
                           fit_type(shape, type, draw(shape, seed, row, j, &random)));
    }
    return (kith_matrix){.values = values, .type = type, .n_rows = n_rows, .n_columns = n_columns};
}

void free_matrix(kith_matrix *matrix)
{
    free((void *)matrix->values);
}

kith_matrix make_sparse(const kith_matrix *dense)
{
    size_t n_values = 0;
    for (size_t row = 0; row < dense->n_rows; row++)
        n_values += kith_matrix_count_sparse(dense, row);
    const size_t room = n_values + n_values % 2; /* keeps the values aligned */
    int64_t *starts = calloc(dense->n_rows + 1 + 2 * room, sizeof *starts);
    int32_t *columns = (int32_t *)(starts + dense->n_rows + 1);
    kith_matrix sparse = {columns + room,
                          dense->type == KITH_BIT ? KITH_UINT8 : dense->type,
                          dense->n_rows,
                          dense->n_columns,
                          0,
                          starts,
                          columns};
    for (size_t row = 0; row < dense->n_rows; row++)
        kith_matrix_put_row(dense, row, &sparse, row);
    return sparse;
}

kith_space make_space(uint64_t seed, size_t n_columns, double *weights, bool *is_category)
{
    kith_random random = {~seed};
    for (size_t j = 0; j < n_columns; j++) {
        weights[j] = kith_random_below(&random, 8) ? 3 * kith_random_unit(&random) : 0;
        is_category[j] = kith_random_below(&random, 3) == 0;
    }
    kith_space space = {.metric = seed % KITH_N_METRICS, .p = 0.5 + (double)(seed % 4)};
    const kith_metric_properties *traits = kith_metric_traits(space.metric);
    size_t form = traits->takes_weights ? kith_random_below(&random, 3) : 0;
    space.weights = form > 0 ? weights : NULL;
    space.is_category = form > 1 && traits->takes_categories ? is_category : NULL;
    return space;
}

static void assert_ok(kith_status status, const kith_error *error)
{
    if (status != KITH_OK)
        fail_msg("%s", error->message);
}

kith_index *must_index(const kith_matrix *rows, kith_index_options options)
{
    kith_index *index;
    kith_error error;
    assert_ok(kith_index_create(rows, &options, &index, &error), &error);
    return index;
}

kith_neighbours must_search(const kith_index *index, const kith_matrix *queries, size_t k,
                            kith_search_options options)
{
    kith_index_info info = kith_index_describe(index);
    size_t n = queries ? queries->n_rows : info.n_rows - info.n_removed;
    kith_neighbours actual = {n, k, NULL, kith_allocate(n * k, sizeof(int64_t)),
                              kith_allocate(n * k, sizeof(double))};
    kith_error error;
    assert_ok(kith_index_search(index, queries, k, &options, actual.rows, actual.distances, &error),
              &error);
    return actual;
}

kith_neighbours must_search_radius(const kith_index *index, const kith_matrix *queries,
                                   double radius, kith_search_options options)
{
    kith_neighbours actual;
    kith_error error;
    assert_ok(kith_index_search_radius(index, queries, radius, &options, &actual, &error), &error);
    return actual;
}

bool are_identical(const kith_neighbours *a, const kith_neighbours *b)
{
    if (a->n_queries != b->n_queries)
        return false;
    for (size_t query = 1; query <= a->n_queries; query++)
        if (kith_neighbours_start(a, query) != kith_neighbours_start(b, query))
            return false;
    size_t n = kith_neighbours_start(a, a->n_queries);
    return memcmp(a->rows, b->rows, n * sizeof *a->rows) == 0 &&
           memcmp((void *)a->distances, (void *)b->distances, n * sizeof *a->distances) == 0;
}

void assert_identical(kith_neighbours actual, const kith_neighbours *expected)
{
    assert_true(are_identical(&actual, expected));
    kith_neighbours_free(&actual);
}
