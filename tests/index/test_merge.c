/* Merging the answers of several indexes gives one index's answer. */
#include "base/memory.h"
#include "index/support.h"

#include <math.h>
#include <string.h>

enum { N_ROWS = 300, N_QUERIES = 7, N_PARTS = 4 };

static void parts_merge_to_the_whole_answer(void **state)
{
    (void)state;
    static const size_t firsts[N_PARTS + 1] = {0, 2, 170, 171, N_ROWS};
    static const size_t ks[] = {1, 5, 32, 33, 70, N_ROWS};
    for (data_shape shape = 0; shape < N_SHAPES; shape++) {
        kith_matrix all = make_matrix(shape, KITH_FLOAT32, N_ROWS + N_QUERIES, 3, shape);
        kith_matrix rows = kith_matrix_slice(&all, 0, N_ROWS),
                    queries = kith_matrix_slice(&all, N_ROWS, N_QUERIES);
        kith_index *whole = must_index(&rows, (kith_index_options){0});
        for (const size_t *k = ks; k < ks + sizeof ks / sizeof *ks; k++) {
            kith_neighbours parts[N_PARTS];
            for (size_t p = 0; p < N_PARTS; p++) {
                kith_matrix some = kith_matrix_slice(&rows, firsts[p], firsts[p + 1] - firsts[p]);
                kith_index *index = must_index(&some, (kith_index_options){0});
                /* Last part first, so that the order of arrival settles no tie. */
                kith_neighbours *part = &parts[N_PARTS - 1 - p];
                *part = must_search(index, &queries, kith_min(*k, some.n_rows),
                                    (kith_search_options){0});
                for (size_t i = 0; i < N_QUERIES * part->k; i++)
                    part->rows[i] += (int64_t)firsts[p];
                kith_index_free(index);
            }
            static int64_t merged_rows[N_QUERIES * N_ROWS];
            static double distances[N_QUERIES * N_ROWS];
            assert_int_equal(
                kith_neighbours_merge(parts, N_PARTS, *k, merged_rows, distances, NULL), KITH_OK);
            assert_identical(must_search(whole, &queries, *k, (kith_search_options){0}),
                             &(kith_neighbours){N_QUERIES, *k, NULL, merged_rows, distances});
            for (size_t p = 0; p < N_PARTS; p++)
                kith_neighbours_free(&parts[p]);
        }
        kith_index_free(whole);
        free_matrix(&all);
    }
}

static void lists_may_be_uneven_or_empty(void **state)
{
    (void)state;
    const kith_neighbours parts[] = {
        {2, 0, (int64_t[]){0, 0, 2}, (int64_t[]){INT64_C(1) << 40, 9}, (double[]){1, 2}},
        {2, 0, NULL, NULL, NULL},
        {2, 0, (int64_t[]){0, 2, 3}, (int64_t[]){4, 3, 5}, (double[]){0, INFINITY, 1}},
    };
    int64_t rows[4];
    double distances[4];
    assert_int_equal(kith_neighbours_merge(parts, 3, 2, rows, distances, NULL), KITH_OK);
    assert_memory_equal(rows, ((int64_t[]){4, 3, 5, INT64_C(1) << 40}), sizeof rows);
    assert_memory_equal(distances, ((double[]){0, INFINITY, 1, 1}), sizeof distances);
}

static void check_refused(kith_neighbours second, size_t k, const char *words)
{
    const kith_neighbours parts[] = {{1, 1, NULL, (int64_t[]){0}, (double[]){1}}, second};
    int64_t rows[3];
    double distances[3];
    kith_error error;
    assert_int_equal(kith_neighbours_merge(parts, 2, k, rows, distances, &error),
                     KITH_ERR_ARGUMENT);
    assert_non_null(strstr(error.message, words));
}

static void bad_parts_are_named(void **state)
{
    (void)state;
    check_refused((kith_neighbours){.n_queries = 1}, 0, "k is 0");
    check_refused((kith_neighbours){.n_queries = 1}, 3, "query 0 only 1 neighbours");
    check_refused((kith_neighbours){.n_queries = 2}, 1, "part 1 answers 2 queries");
    check_refused((kith_neighbours){1, 1, NULL, (int64_t[]){1}, (double[]){NAN}}, 1, "part 1");
    check_refused((kith_neighbours){1, 1, NULL, (int64_t[]){-1}, (double[]){1}}, 1, "row -1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_merge_to_the_whole_answer),
        cmocka_unit_test(lists_may_be_uneven_or_empty),
        cmocka_unit_test(bad_parts_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
