/* Searches that put a query in each lane, against the plain scan: the KD-tree's groups, and the
 * float64 screen. */
#include "index/support.h"
#include "kernels/kernels.h"

#include <math.h>

enum { MAX_COLUMNS = 20 };

/* Checks every instruction set, and gives the most pairs that one measured for each query. */
static double check(const kith_matrix *rows, const kith_matrix *queries, size_t k,
                    kith_index_options options)
{
    kith_index *plain =
        must_index(rows, (kith_index_options){options.space, KITH_BRUTE, .isa = "portable"});
    kith_neighbours expected = must_search(plain, queries, k, (kith_search_options){0});
    kith_index_free(plain);
    double most = 0;
    for (size_t isa = 0; isa < kith_n_isas; isa++) {
        if (!kith_isas[isa].is_supported())
            continue;
        options.isa = kith_isas[isa].name;
        kith_index *index = must_index(rows, options);
        assert_int_equal(kith_index_describe(index).algorithm, options.algorithm);
        kith_search_stats stats;
        assert_identical(must_search(index, queries, k,
                                     (kith_search_options){.stats = &stats, .run.n_threads = 1}),
                         &expected);
        most = fmax(most, (double)stats.n_measured / (double)expected.n_queries);
        kith_index_free(index);
    }
    kith_neighbours_free(&expected);
    return most;
}

static kith_space space_of(uint64_t seed)
{
    static const double weights[MAX_COLUMNS] = {3, 0.1, 0, 1, 2, 1, 1, 5, 1, 1e-3, 1, 1};
    const kith_metric metrics[] = {KITH_EUCLIDEAN, KITH_SQEUCLIDEAN, KITH_MANHATTAN,
                                   KITH_CHEBYSHEV};
    return (kith_space){metrics[seed % 4], .weights = seed % 3 == 0 ? weights : NULL};
}

/* A query that walks alone measures whole leaves. */
static void groups_measure_little_more_than_the_neighbours(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 84; seed++) {
        kith_random random = {seed};
        const size_t n_rows = 130 + kith_random_below(&random, 500),
                     n_queries = 12 + kith_random_below(&random, seed % 8 ? 30 : 300);
        const size_t k = 1 + kith_random_below(&random, seed % 5 ? 12 : 128);
        const data_shape shape = seed % 2 ? BELL : (data_shape)kith_random_below(&random, N_SHAPES);
        const kith_type type =
            (kith_type)(seed % 7 < 5 ? seed % 7 % 2 : kith_random_below(&random, KITH_BIT + 1));
        kith_matrix all =
            make_matrix(shape, type, n_rows + n_queries,
                        1 + kith_random_below(&random, seed % 5 == 1 ? MAX_COLUMNS : 4), seed);
        const kith_matrix rows = kith_matrix_slice(&all, 0, n_rows),
                          queries = kith_matrix_slice(&all, n_rows, n_queries);
        const double n_measured =
            check(&rows, seed % 11 < 2 ? NULL : &queries, k,
                  (kith_index_options){space_of(seed / 2), KITH_KDTREE, .borrow = seed % 5 == 2});
        if (shape == BELL && type <= KITH_FLOAT32)
            assert_true(n_measured < (double)k + 2);
        free_matrix(&all);
    }
}

/* Every row is as far from the queries as any other, but for `spread`, and all are multiplied by
 * `size`. */
static kith_matrix make_shell(size_t n_rows, size_t n_queries, size_t n_columns, double spread,
                              double size)
{
    kith_matrix all = make_matrix(BELL, KITH_FLOAT64, n_rows + n_queries, n_columns, 1);
    double *values = (double *)all.values;
    for (size_t i = 0; i < all.n_rows * n_columns; i++)
        values[i] = size * (spread * values[i] + (i >= n_rows * n_columns ? 0
                                                  : values[i] > 0         ? 1
                                                                          : -1));
    return all;
}

static void a_group_with_too_many_near_ties_walks_one_by_one(void **state)
{
    (void)state;
    enum { N = 2000 };
    kith_matrix all = make_shell(N, 21, 3, 1e-12, 1);
    const kith_matrix rows = kith_matrix_slice(&all, 0, N),
                      queries = kith_matrix_slice(&all, N, 21);
    assert_true(check(&rows, &queries, 5, (kith_index_options){.algorithm = KITH_KDTREE}) > 20);
    free_matrix(&all);
}

static void groups_hold_at_the_ends_of_the_range(void **state)
{
    (void)state;
    enum { N = 300 };
    const double sizes[] = {1e-320, 1e-170, 1e-162, 1e-158, 1e-152, 1e148};
    for (size_t i = 0; i < 4 * sizeof sizes / sizeof *sizes; i++) {
        kith_matrix all = make_shell(N, 21, 2, 1, sizes[i / 4]);
        const kith_matrix rows = kith_matrix_slice(&all, 0, N),
                          queries = kith_matrix_slice(&all, N, 21);
        assert_true(check(&rows, &queries, 5,
                          (kith_index_options){space_of(i), .algorithm = KITH_KDTREE}) >= 5);
        free_matrix(&all);
    }
}

static void float64_rules_out_what_no_codes_can(void **state)
{
    (void)state;
    enum { N = 8000, N_QUERIES = 19 };
    for (uint64_t seed = 0; seed < 6; seed++) {
        kith_matrix all = make_shell(N, N_QUERIES, 12, seed == 5 ? 1e-15 : 1e-9, 1);
        const kith_matrix rows = kith_matrix_slice(&all, 0, N),
                          queries = kith_matrix_slice(&all, N, N_QUERIES);
        const double n_measured =
            check(&rows, &queries, 5,
                  (kith_index_options){space_of(seed), KITH_FILTER, .borrow = seed % 2});
        assert_true(n_measured < N / 2.0 || seed == 5); /* which differ only by roundings */
        free_matrix(&all);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_measure_little_more_than_the_neighbours),
        cmocka_unit_test(a_group_with_too_many_near_ties_walks_one_by_one),
        cmocka_unit_test(groups_hold_at_the_ends_of_the_range),
        cmocka_unit_test(float64_rules_out_what_no_codes_can),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
