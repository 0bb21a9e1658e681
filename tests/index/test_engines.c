/* Every engine, instruction set and thread count against the portable plain scan on one thread. */
#include "base/memory.h"
#include "index/engines/quantized/quantized.h"
#include "index/index.h"
#include "index/support.h"
#include "kernels/kernels.h"

#include <string.h>

typedef struct {
    kith_matrix rows, queries;
    kith_space space;
    size_t k;
    kith_neighbours nearest, within;
    double radius;
} problem;

static kith_search_options on_threads(size_t n_threads, kith_search_stats *stats)
{
    return (kith_search_options){.stats = stats, .run.n_threads = n_threads};
}

/* The radius is a distance that occurs, so that rows lie exactly on it. */
static void solve_plainly(problem *self)
{
    kith_index *index =
        must_index(&self->rows, (kith_index_options){self->space, KITH_BRUTE, .isa = "portable"});
    self->nearest = must_search(index, &self->queries, self->k, on_threads(1, NULL));
    self->radius = self->nearest.distances[self->k - 1];
    self->within = must_search_radius(index, &self->queries, self->radius, on_threads(1, NULL));
    assert_true(self->within.starts[1] >= (int64_t)self->k);
    kith_index_free(index);
}

static problem pose(data_shape shape, kith_type type, size_t n_rows, size_t n_queries,
                    size_t n_columns, kith_space space, size_t k, uint64_t seed)
{
    kith_matrix all = make_matrix(shape, type, n_rows + n_queries, n_columns, seed);
    problem self = {kith_matrix_slice(&all, 0, n_rows), kith_matrix_slice(&all, n_rows, n_queries),
                    space, .k = k};
    solve_plainly(&self);
    return self;
}

static void dispose(problem *self)
{
    free_matrix(&self->rows);
    kith_neighbours_free(&self->nearest);
    kith_neighbours_free(&self->within);
}

static void check(const problem *self, const kith_index *index, size_t n_threads,
                  kith_search_stats *stats)
{
    assert_identical(must_search(index, &self->queries, self->k, on_threads(n_threads, stats)),
                     &self->nearest);
    assert_identical(
        must_search_radius(index, &self->queries, self->radius, on_threads(n_threads, NULL)),
        &self->within);
}

static void random_problems_have_one_answer(void **state)
{
    (void)state;
    enum { MAX_COLUMNS = 70 };
    for (uint64_t seed = 0; seed < 126; seed++) {
        kith_random random = {seed};
        double weights[MAX_COLUMNS];
        bool is_category[MAX_COLUMNS];
        kith_space space = make_space(seed, MAX_COLUMNS, weights, is_category);
        bool is_slow = space.metric == KITH_MINKOWSKI;
        size_t n_columns = 1 + kith_random_below(&random, seed % 2 || is_slow ? 6 : MAX_COLUMNS);
        size_t n_rows = 1 + kith_random_below(&random, seed % 3 || is_slow ? 300 : 4000);
        size_t k = 1 + kith_random_below(&random, seed % 5 ? kith_min(n_rows, 12) : n_rows);

        problem self = pose(seed / KITH_N_METRICS % N_SHAPES,
                            (kith_type)kith_random_below(&random, KITH_BIT + 1), n_rows,
                            1 + kith_random_below(&random, 15),
                            space.metric == KITH_HAVERSINE ? 2 : n_columns, space, k, seed);
        for (size_t isa = 0; isa < kith_n_isas; isa++)
            for (kith_algorithm algorithm = 0; algorithm < KITH_N_ALGORITHMS; algorithm++) {
                kith_index *index = must_index(
                    &self.rows, (kith_index_options){space, algorithm, (seed + isa) % 4 == 0,
                                                     .isa = kith_isas[isa].name});
                check(&self, index, 1 + (seed + algorithm) % 4, NULL);
                kith_index_free(index);
            }
        dispose(&self);
    }
}

/* The engine must run under that name, and measure less than a fifth of the pairs. */
static void check_prunes(kith_algorithm algorithm, const char *engine, problem self)
{
    for (size_t isa = 0; isa < kith_n_isas; isa++) {
        if (!kith_isas[isa].is_supported())
            continue;
        kith_index *index = must_index(
            &self.rows, (kith_index_options){self.space, algorithm, .isa = kith_isas[isa].name});
        assert_string_equal(kith_index_describe(index).engine, engine);
        assert_string_equal(kith_index_describe(index).isa, kith_isas[isa].name);
        kith_search_stats stats;
        check(&self, index, 1 + isa, &stats);
        assert_in_range(stats.n_measured, self.queries.n_rows,
                        self.rows.n_rows * self.queries.n_rows / 5);
        kith_index_free(index);
    }
    dispose(&self);
}

static void the_8_bit_filter_prunes(void **state)
{
    (void)state;
    const kith_metric metrics[] = {KITH_EUCLIDEAN, KITH_COSINE, KITH_MANHATTAN};
    for (size_t i = 0; i < 3; i++)
        for (kith_type type = KITH_FLOAT64; type <= KITH_INT8; type++)
            check_prunes(KITH_AUTO, "8-bit filter",
                         pose(BELL, type, 2501, 25, 21, (kith_space){.metric = metrics[i]}, 5, i));
    /* Enough queries to be put in order, and a k that is too large to be kept sorted. */
    check_prunes(KITH_AUTO, "8-bit filter",
                 pose(LOW_RANK, KITH_FLOAT32, 2501, 300, 12, (kith_space){0}, 40, 7));
}

static void the_projection_filter_prunes(void **state)
{
    (void)state;
    check_prunes(KITH_AUTO, "projection filter",
                 pose(LOW_RANK, KITH_FLOAT32, 8300, 13, 100, (kith_space){0}, 5, 1));
    check_prunes(
        KITH_AUTO, "projection filter",
        pose(LOW_RANK, KITH_UINT8, 8300, 13, 97, (kith_space){.metric = KITH_COSINE}, 5, 2));
}

/* In 8 bits, a query's one large value would leave nothing of the others. */
static void the_projection_filter_prunes_for_a_query_with_an_outlier(void **state)
{
    (void)state;
    enum { N = 8300, N_QUERIES = 7, N_COLUMNS = 200 };
    kith_matrix all = make_matrix(LOW_RANK, KITH_FLOAT32, N + N_QUERIES, N_COLUMNS, 1);
    for (size_t row = 0; row < all.n_rows; row++)
        ((float *)all.values)[row * N_COLUMNS] = row < N ? 0 : 80;
    problem self = {kith_matrix_slice(&all, 0, N), kith_matrix_slice(&all, N, N_QUERIES), .k = 5};
    solve_plainly(&self);
    check_prunes(KITH_AUTO, "projection filter", self);
}

static void wide_rows_are_coded_from_the_columns_that_vary_most(void **state)
{
    (void)state;
    enum { N = 2100, N_QUERIES = 13, N_COLUMNS = 333, N_CONSTANT = 200 };
    kith_matrix all = make_matrix(LOW_RANK, KITH_FLOAT32, N + N_QUERIES, N_COLUMNS, 1);
    for (size_t row = 0; row < all.n_rows; row++)
        memset((float *)all.values + row * N_COLUMNS, 0, N_CONSTANT * sizeof(float));
    problem self = {kith_matrix_slice(&all, 0, N),
                    kith_matrix_slice(&all, N, N_QUERIES),
                    {.metric = KITH_MANHATTAN},
                    .k = 5};
    kith_index *index = must_index(&self.rows, (kith_index_options){.space = self.space});
    const kith_quantized *quantized = index->segments[0].state;
    for (size_t j = 0; j < N_COLUMNS; j++)
        assert_int_equal(quantized->column_order[j] >= N_CONSTANT, j < N_COLUMNS - N_CONSTANT);
    kith_index_free(index);
    solve_plainly(&self);
    check_prunes(KITH_AUTO, "8-bit filter", self);
}

static void the_float_filter_prunes_where_8_bits_cannot(void **state)
{
    (void)state;
    for (kith_metric metric = KITH_EUCLIDEAN; metric <= KITH_CHEBYSHEV; metric++)
        check_prunes(KITH_FILTER, "float32 filter",
                     pose(FAR_CLUSTERS, KITH_FLOAT64, 2501, 60, 21, (kith_space){.metric = metric},
                          5, metric));
}

static void the_kd_tree_prunes(void **state)
{
    (void)state;
    const kith_metric metrics[] = {KITH_EUCLIDEAN, KITH_MANHATTAN, KITH_CHEBYSHEV, KITH_MINKOWSKI,
                                   KITH_HAVERSINE};
    for (size_t i = 0; i < sizeof metrics / sizeof *metrics; i++) {
        kith_space space = {metrics[i], .p = 3};
        check_prunes(KITH_AUTO, "KD-tree",
                     pose(BELL, KITH_FLOAT64, 1500, i ? 20 : 300, 2, space, 7, i));
        check_prunes(KITH_AUTO, "KD-tree",
                     pose(FAR_CLUSTERS, KITH_FLOAT32, 2500, 20, 2, space, 40, i));
    }
}

/* A median split must stay even when its keys are sorted, or all equal. */
static void the_kd_tree_prunes_sorted_rows_and_equal_keys(void **state)
{
    (void)state;
    enum { N = 20000 };
    for (size_t n_equal = 1; n_equal <= N; n_equal *= 100) {
        kith_matrix all = make_matrix(BELL, KITH_FLOAT64, N, 2, 1);
        for (size_t i = 0; i < N; i++) {
            ((double *)all.values)[2 * i] = (double)(i - i % n_equal);
            ((double *)all.values)[2 * i + 1] = (double)(N - i) * 1e-6;
        }
        problem self = {all, kith_matrix_slice(&all, N / 2 - 10, 20), .k = 5};
        solve_plainly(&self);
        check_prunes(KITH_KDTREE, "KD-tree", self);
    }
}

static void one_wide_column_wins_the_tree_only_if_it_keeps_splitting(void **state)
{
    (void)state;
    enum { N = 1000, N_COLUMNS = 20 };
    kith_matrix rows = make_matrix(BELL, KITH_FLOAT64, N, N_COLUMNS, 1);
    for (size_t kind = 0; kind < 3; kind++) { /* an amount, a flag, and a rare code for a gap */
        for (size_t i = 0; i < N; i++)
            ((double *)rows.values)[i * N_COLUMNS] = 1e6 * (double)(kind == 0   ? i
                                                                    : kind == 1 ? i % 2
                                                                                : i % 30 == 0);
        kith_index *index = must_index(&rows, (kith_index_options){0});
        assert_int_equal(kith_index_describe(index).algorithm, kind ? KITH_FILTER : KITH_KDTREE);
        kith_index_free(index);
    }
    free_matrix(&rows);
}

/* Every row is as far from the origin as any other, to well within every coding's error bound. */
static void a_filter_that_prunes_nothing_is_still_right(void **state)
{
    (void)state;
    enum { N = 6000, N_COLUMNS = 12 };
    kith_matrix all = make_matrix(BELL, KITH_FLOAT64, N + 4, N_COLUMNS, 1);
    double *values = (double *)all.values;
    for (size_t i = 0; i < (size_t)(N + 4) * N_COLUMNS; i++)
        values[i] = 1e-9 * values[i] + (i >= (size_t)N * N_COLUMNS ? 0 : values[i] > 0 ? 1 : -1);
    problem self = {kith_matrix_slice(&all, 0, N), kith_matrix_slice(&all, N, 4), .k = 5};
    solve_plainly(&self);
    kith_index *index = must_index(&self.rows, (kith_index_options){.algorithm = KITH_FILTER});
    kith_search_stats stats;
    check(&self, index, 1, &stats);
    assert_int_equal(stats.n_measured, 4 * N);
    kith_index_free(index);
    dispose(&self);
}

static void duplicates_of_a_row_are_measured_once(void **state)
{
    (void)state;
    check_prunes(KITH_AUTO, "plain scan",
                 pose(DUPLICATES, KITH_FLOAT32, 3000, 20, 9, (kith_space){0}, 70, 3));
}

static void threads_share_the_rows_of_a_few_queries(void **state)
{
    (void)state;
    problem self = pose(GRID, KITH_UINT8, 100000, 3, 80, (kith_space){0}, 50, 4);
    for (kith_algorithm algorithm = KITH_BRUTE; algorithm <= KITH_FILTER; algorithm++) {
        kith_index *index = must_index(&self.rows, (kith_index_options){.algorithm = algorithm});
        for (size_t n_threads = 2; n_threads <= 3; n_threads++) {
            kith_search_stats stats;
            check(&self, index, n_threads, &stats);
            assert_true(stats.n_row_parts > 1);
        }
        kith_index_free(index);
    }
    dispose(&self);
}

static void a_smaller_k_or_batch_gives_part_of_the_answer(void **state)
{
    (void)state;
    problem self = pose(GRID, KITH_UINT8, 2500, 6, 10, (kith_space){0}, 36, 5);
    kith_index *index = must_index(&self.rows, (kith_index_options){0});
    for (size_t k = 1; k <= self.k; k++) {
        size_t query = k % self.queries.n_rows;
        kith_matrix one = kith_matrix_slice(&self.queries, query, 1);
        kith_neighbours part = {1, k, NULL, self.nearest.rows + query * self.k,
                                self.nearest.distances + query * self.k};
        assert_identical(must_search(index, &one, k, on_threads(0, NULL)), &part);
    }
    kith_index_free(index);
    dispose(&self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_problems_have_one_answer),
        cmocka_unit_test(the_8_bit_filter_prunes),
        cmocka_unit_test(the_projection_filter_prunes),
        cmocka_unit_test(the_projection_filter_prunes_for_a_query_with_an_outlier),
        cmocka_unit_test(wide_rows_are_coded_from_the_columns_that_vary_most),
        cmocka_unit_test(the_float_filter_prunes_where_8_bits_cannot),
        cmocka_unit_test(the_kd_tree_prunes),
        cmocka_unit_test(the_kd_tree_prunes_sorted_rows_and_equal_keys),
        cmocka_unit_test(one_wide_column_wins_the_tree_only_if_it_keeps_splitting),
        cmocka_unit_test(a_filter_that_prunes_nothing_is_still_right),
        cmocka_unit_test(duplicates_of_a_row_are_measured_once),
        cmocka_unit_test(threads_share_the_rows_of_a_few_queries),
        cmocka_unit_test(a_smaller_k_or_batch_gives_part_of_the_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
