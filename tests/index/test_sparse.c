/* Sparse rows against their dense form. */
#include "base/memory.h"
#include "index/support.h"

#include <math.h>
#include <string.h>

static const kith_search_options defaults;

/* Zeroes all but one value in `rarity`, and gives a few float64 rows extreme sizes. */
static kith_matrix make_thin(data_shape shape, kith_type type, size_t n_rows, size_t n_columns,
                             size_t rarity, uint64_t seed)
{
    kith_matrix matrix = make_matrix(shape, type, n_rows, n_columns, seed);
    kith_random random = {seed};
    for (size_t i = 0; i < n_rows * n_columns; i++) {
        size_t row = i / n_columns;
        double gain = type != KITH_FLOAT64 ? 1 : row % 41 == 1 ? 1e-170 : row % 41 == 2 ? 1e130 : 1;
        double value =
            kith_random_below(&random, rarity) ? 0 : kith_value_get(matrix.values, type, i);
        kith_value_set((void *)matrix.values, type, i, gain * value);
    }
    return matrix;
}

static void check_forms(const kith_matrix *dense, kith_space space, size_t k, uint64_t seed)
{
    const size_t n = dense->n_rows;
    kith_matrix sparse = make_sparse(dense);
    kith_matrix dense_queries = kith_matrix_slice(dense, 0, 9);
    kith_matrix sparse_queries = kith_matrix_slice(&sparse, 0, 9);
    kith_index *plain = must_index(dense, (kith_index_options){space, .algorithm = KITH_BRUTE});
    kith_neighbours nearest = must_search(plain, &dense_queries, k, defaults);
    kith_neighbours others = must_search(plain, NULL, k, defaults);
    double radius = nearest.distances[k - 1];
    kith_neighbours within = must_search_radius(plain, &dense_queries, radius, defaults);

    for (int form = 0; form < 3; form++) {
        /* Dense, then sparse by either engine; the last rows come in the other form. */
        kith_matrix head =
            form ? kith_matrix_slice(&sparse, 0, n - 20) : kith_matrix_slice(dense, 0, n - 20);
        kith_matrix tail =
            form ? kith_matrix_slice(dense, n - 20, 20) : kith_matrix_slice(&sparse, n - 20, 20);
        kith_algorithm algorithm = form == 2 ? KITH_BRUTE : KITH_AUTO;
        kith_index *index =
            must_index(&head, (kith_index_options){space, algorithm, .borrow = seed % 2});
        assert_int_equal(kith_index_add(index, &tail, NULL, NULL), KITH_OK);
        assert_int_equal(kith_index_describe(index).is_sparse, form > 0);
        assert_identical(must_search(index, &sparse_queries, k, defaults), &nearest);
        assert_identical(must_search(index, &dense_queries, k, defaults), &nearest);
        assert_identical(must_search(index, NULL, k, defaults), &others);
        assert_identical(must_search_radius(index, &sparse_queries, radius, defaults), &within);
        kith_index_free(index);
    }
    kith_neighbours_free(&nearest);
    kith_neighbours_free(&others);
    kith_neighbours_free(&within);
    kith_index_free(plain);
    free((void *)sparse.row_starts);
}

static void sparse_and_dense_have_one_answer(void **state)
{
    (void)state;
    enum { MAX_COLUMNS = 60 };
    for (uint64_t seed = 0; seed < 63; seed++) {
        kith_random random = {seed};
        double weights[MAX_COLUMNS];
        bool is_category[MAX_COLUMNS];
        kith_space space = make_space(seed, MAX_COLUMNS, weights, is_category);
        size_t n_columns =
            space.metric == KITH_HAVERSINE ? 2 : 1 + kith_random_below(&random, MAX_COLUMNS);
        kith_matrix dense =
            make_thin(seed % 2 ? GRID : BELL, (kith_type)kith_random_below(&random, 3),
                      50 + kith_random_below(&random, 40), n_columns,
                      1 + kith_random_below(&random, 25), seed);
        check_forms(&dense, space, 1 + kith_random_below(&random, 45), seed);
        free_matrix(&dense);
    }
}

static void the_inverted_index_prunes(void **state)
{
    (void)state;
    kith_matrix dense = make_thin(BELL, KITH_FLOAT32, 600, 300, 100, 1);
    kith_matrix sparse = make_sparse(&dense);
    const kith_metric metrics[] = {KITH_EUCLIDEAN, KITH_MANHATTAN, KITH_COSINE};
    for (size_t i = 0; i < 3; i++) {
        kith_space space = {.metric = metrics[i]};
        kith_index *plain =
            must_index(&dense, (kith_index_options){space, .algorithm = KITH_BRUTE});
        kith_index *index = must_index(&sparse, (kith_index_options){.space = space});
        assert_int_equal(kith_index_remove(plain, (int64_t[]){0, 7}, 2, NULL), KITH_OK);
        assert_int_equal(kith_index_remove(index, (int64_t[]){0, 7}, 2, NULL), KITH_OK);
        kith_neighbours expected = must_search(plain, NULL, 10, defaults);
        kith_search_stats stats;
        assert_identical(must_search(index, NULL, 10, (kith_search_options){.stats = &stats}),
                         &expected);
        assert_string_equal(kith_index_describe(index).engine, "inverted index");
        assert_in_range(stats.n_measured, 598, 598 * 60);
        kith_neighbours_free(&expected);
        kith_index_free(plain);
        kith_index_free(index);
    }
    free((void *)sparse.row_starts);
    free_matrix(&dense);
}

static void two_billion_columns_cost_nothing(void **state)
{
    (void)state;
    const int64_t starts[] = {0, 2, 3};
    const int32_t columns[] = {5, INT32_MAX - 1, 5};
    const float values[] = {1, 4, 4};
    kith_matrix rows = {values, KITH_FLOAT32, 2, INT32_MAX, 0, starts, columns};
    kith_index *index = must_index(&rows, (kith_index_options){0});
    kith_neighbours expected = {2, 1, NULL, (int64_t[]){1, 0}, (double[]){5, 5}};
    assert_identical(must_search(index, NULL, 1, defaults), &expected);
    assert_in_range(kith_index_describe(index).n_bytes, 1, 4096);

    int64_t copied_starts[3];
    int32_t copied_columns[3];
    float copied_values[3];
    assert_int_equal(kith_index_describe(index).n_values, 3);
    kith_index_copy_rows(index, copied_values, copied_starts, copied_columns);
    assert_memory_equal(copied_starts, starts, sizeof starts);
    assert_memory_equal(copied_columns, columns, sizeof columns);
    assert_memory_equal(copied_values, values, sizeof values);
    kith_index_free(index);
}

static void malformed_rows_are_refused(void **state)
{
    (void)state;
    const struct {
        int64_t starts[3];
        int32_t columns[2];
        double values[2];
        const char *words;
    } cases[] = {
        {{0, 2, 1}, {0, 1}, {1, 1}, "row 1 ends before"},
        {{0, 2, 2}, {1, 1}, {1, 1}, "row 0 lists column 1"},
        {{0, 1, 2}, {0, 3}, {1, 1}, "row 1 lists column 3"},
        {{0, 1, 2}, {0, 2}, {1, NAN}, "row 1, column 2 is NaN"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        kith_matrix rows = {cases[i].values, KITH_FLOAT64,    2, 3, 0,
                            cases[i].starts, cases[i].columns};
        kith_index *index;
        kith_error error;
        assert_int_not_equal(kith_index_create(&rows, NULL, &index, &error), KITH_OK);
        assert_non_null(strstr(error.message, cases[i].words));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sparse_and_dense_have_one_answer),
        cmocka_unit_test(the_inverted_index_prunes),
        cmocka_unit_test(two_billion_columns_cost_nothing),
        cmocka_unit_test(malformed_rows_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
