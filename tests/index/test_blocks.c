/* Indexing a block at a time changes no answer. */
#include "index/support.h"

enum { N_ROWS = 900, N_QUERIES = 24, N_COLUMNS = 9 };

static void check_same(const kith_index *index, const kith_index *whole, const kith_matrix *queries,
                       size_t k, size_t n_threads)
{
    kith_search_options options = {.run.n_threads = n_threads};
    kith_neighbours nearest = must_search(whole, queries, k, options);
    assert_identical(must_search(index, queries, k, options), &nearest);
    double radius = nearest.distances[k - 1];
    kith_neighbours within = must_search_radius(whole, queries, radius, options);
    assert_identical(must_search_radius(index, queries, radius, options), &within);
    kith_neighbours_free(&nearest);
    kith_neighbours_free(&within);
}

static void blocks_give_the_whole_answer(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 14; seed++) {
        double weights[N_COLUMNS];
        bool is_category[N_COLUMNS];
        kith_space space = make_space(seed, N_COLUMNS, weights, is_category);
        size_t n_columns = space.metric == KITH_HAVERSINE || seed % 3 == 0 ? 2 : N_COLUMNS;
        kith_matrix all =
            make_matrix(seed % N_SHAPES, seed % 3, N_ROWS + N_QUERIES, n_columns, seed);
        kith_matrix rows = kith_matrix_slice(&all, 0, N_ROWS);
        kith_matrix queries = kith_matrix_slice(&all, N_ROWS, N_QUERIES);
        kith_matrix few = kith_matrix_slice(&all, N_ROWS, 2);
        kith_index *whole = must_index(&rows, (kith_index_options){.space = space});
        kith_index *index =
            must_index(&rows, (kith_index_options){space, .borrow = true, .memory_bytes = 1000});
        assert_true(kith_index_describe(index).is_in_blocks);
        assert_true(kith_index_describe(index).n_bytes < 1000);

        /* The larger k is more than a block holds. */
        check_same(index, whole, &queries, seed % 2 ? 300 : 5, 1 + seed % 3);
        check_same(index, whole, &few, 5, 2);
        const int64_t removed[] = {0, 300, N_ROWS + 1};
        for (size_t i = 0; i < 2; i++) {
            assert_int_equal(kith_index_add(i ? index : whole, &queries, NULL, NULL), KITH_OK);
            assert_int_equal(kith_index_remove(i ? index : whole, removed, 3, NULL), KITH_OK);
        }
        check_same(index, whole, seed < 2 ? NULL : &queries, 4, 2);
        kith_index_free(index);
        kith_index_free(whole);
        free_matrix(&all);
    }
}

static void blocks_are_indexed_and_only_where_needed(void **state)
{
    (void)state;
    kith_matrix rows = make_matrix(BELL, KITH_FLOAT64, 4000, 2, 1);
    kith_matrix queries = kith_matrix_slice(&rows, 0, N_QUERIES);
    for (size_t n_bytes = 100000; n_bytes <= 1000000; n_bytes *= 10) {
        kith_index *index =
            must_index(&rows, (kith_index_options){.borrow = true, .memory_bytes = n_bytes});
        assert_int_equal(kith_index_describe(index).algorithm,
                         n_bytes == 100000 ? KITH_BRUTE : KITH_KDTREE);
        kith_search_stats stats;
        kith_neighbours actual =
            must_search(index, &queries, 3, (kith_search_options){.stats = &stats});
        assert_in_range(stats.n_measured, N_QUERIES, N_QUERIES * rows.n_rows / 10);
        kith_neighbours_free(&actual);
        kith_index_free(index);
    }
    free_matrix(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_give_the_whole_answer),
        cmocka_unit_test(blocks_are_indexed_and_only_where_needed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
