/* Adding, removing, each row against the others, and what an index refuses. */
#include "base/memory.h"
#include "index/support.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const kith_search_options defaults;

static void added_rows_give_the_answer_of_a_fresh_index(void **state)
{
    (void)state;
    enum { N = 3000, N_COLUMNS = 5 };
    kith_matrix all = make_matrix(GRID, KITH_FLOAT64, N, N_COLUMNS, 1);
    kith_matrix bytes = make_matrix(GRID, KITH_UINT8, N, N_COLUMNS, 1);
    kith_matrix queries = make_matrix(BELL, KITH_FLOAT32, 30, N_COLUMNS, 2);
    kith_index *fresh = must_index(&all, (kith_index_options){.algorithm = KITH_BRUTE});
    kith_neighbours expected = must_search(fresh, &queries, 9, defaults);

    for (kith_algorithm algorithm = 0; algorithm < KITH_N_ALGORITHMS; algorithm++) {
        kith_matrix part = kith_matrix_slice(&bytes, 0, 700);
        kith_index *index = must_index(&part, (kith_index_options){.algorithm = algorithm});
        kith_random random = {algorithm};
        for (size_t n = 700; n < N; n += part.n_rows) {
            part = kith_matrix_slice(n % 2 ? &all : &bytes, n,
                                     kith_min(N - n, 1 + kith_random_below(&random, 60)));
            assert_int_equal(kith_index_add(index, &part, NULL, NULL), KITH_OK);
            assert_in_range(kith_index_describe(index).n_segments, n < 900 ? 2 : 1, 12);
        }
        assert_identical(must_search(index, &queries, 9, defaults), &expected);
        static double copy[N][N_COLUMNS];
        assert_int_equal(kith_index_describe(index).type, KITH_FLOAT64);
        kith_index_copy_rows(index, copy, NULL, NULL);
        assert_memory_equal(copy, all.values, sizeof copy);
        kith_index_free(index);
    }
    kith_neighbours_free(&expected);
    kith_index_free(fresh);
    free_matrix(&all);
    free_matrix(&bytes);
    free_matrix(&queries);
}

/* Rows 0, 3, 6 and so on remain, so the fresh index's row i is row 3i. */
static void check_own_rows_after_removal(data_shape shape, kith_algorithm algorithm)
{
    enum { N = 2400, K = 4 };
    kith_matrix all = make_matrix(shape, KITH_FLOAT32, N, 6, 3);
    kith_matrix thirds = kith_matrix_slice(&all, 0, N / 3);
    thirds.stride_bytes = 3 * kith_matrix_stride(&all);
    int64_t own[N / 3];
    for (size_t i = 0; i < N / 3; i++)
        own[i] = (int64_t)i;
    kith_index *fresh = must_index(&thirds, (kith_index_options){.algorithm = KITH_BRUTE});
    kith_neighbours expected =
        must_search(fresh, &thirds, K, (kith_search_options){.excluded = own});
    for (size_t i = 0; i < (size_t)N / 3 * K; i++) {
        assert_int_not_equal(expected.rows[i], i / K);
        expected.rows[i] *= 3;
    }

    kith_matrix head = kith_matrix_slice(&all, 0, N - 200);
    kith_matrix tail = kith_matrix_slice(&all, N - 200, 200);
    kith_index *index = must_index(&head, (kith_index_options){.algorithm = algorithm});
    assert_int_equal(kith_index_add(index, &tail, NULL, NULL), KITH_OK);
    for (int64_t row = 0; row < N; row += 3)
        assert_int_equal(kith_index_remove(index, (int64_t[]){row + 2, row + 1}, 2, NULL), KITH_OK);
    assert_identical(must_search(index, NULL, K, defaults), &expected);

    kith_neighbours_free(&expected);
    kith_index_free(index);
    kith_index_free(fresh);
    free_matrix(&all);
}

static void each_remaining_row_is_searched_against_the_others(void **state)
{
    (void)state;
    for (kith_algorithm algorithm = 0; algorithm < KITH_N_ALGORITHMS; algorithm++) {
        check_own_rows_after_removal(BELL, algorithm);
        check_own_rows_after_removal(DUPLICATES, algorithm);
    }
}

static void an_index_owns_its_rows(void **state)
{
    (void)state;
    double values[] = {1, 2, 3};
    kith_matrix rows = {.values = values, .n_rows = 3, .n_columns = 1};
    kith_index *index = must_index(&rows, (kith_index_options){0});
    values[0] = 3;
    kith_neighbours expected = {3, 1, NULL, (int64_t[]){2, 1, 2}, (double[]){0, 0, 0}};
    assert_identical(must_search(index, &rows, 1, defaults), &expected);
    kith_index_free(index);
}

static kith_error error;

static void assert_refused(kith_status status, kith_status expected, const char *words)
{
    assert_int_equal(status, expected);
    if (!strstr(error.message, words))
        fail_msg("'%s' lacks '%s'", error.message, words);
}

/* Grouping and ordering each copy the rows, and only the last copy may stay. */
static void an_index_holds_one_copy_of_its_rows(void **state)
{
    (void)state;
    enum { N_DISTINCT = 4000, N_COPIES = 8, N_COLUMNS = 4 };
    static double values[N_COPIES][N_DISTINCT * N_COLUMNS];
    kith_matrix distinct = make_matrix(BELL, KITH_FLOAT64, N_DISTINCT, N_COLUMNS, 1);
    for (size_t i = 0; i < N_COPIES * (size_t)N_DISTINCT; i++)
        memcpy(values[i / N_DISTINCT] + i % N_DISTINCT * N_COLUMNS,
               kith_matrix_row(&distinct, i % N_DISTINCT), N_COLUMNS * sizeof(double));
    kith_matrix rows =
        kith_matrix_dense(values, KITH_FLOAT64, N_COPIES * (size_t)N_DISTINCT, N_COLUMNS);
    kith_index *index = must_index(&rows, (kith_index_options){.algorithm = KITH_KDTREE});
    const size_t least = sizeof values[0] + rows.n_rows * sizeof(uint32_t);
    assert_in_range(kith_index_describe(index).n_bytes, least, least + sizeof values[0] / 2);
    kith_index_free(index);
    free_matrix(&distinct);
}

static kith_status create(const double *values, size_t n_rows, size_t n_columns,
                          kith_index_options options)
{
    kith_index *index;
    kith_matrix rows = {.values = values, .n_rows = n_rows, .n_columns = n_columns};
    kith_status status = kith_index_create(&rows, &options, &index, &error);
    assert_null(index);
    return status;
}

static void bad_rows_and_spaces_are_refused(void **state)
{
    (void)state;
    const double fine[] = {1, 2, 3, 4, 5, 6};
    const kith_index_options none = {0};
    assert_refused(create(fine, 0, 2, none), KITH_ERR_ARGUMENT, "no rows");
    assert_refused(create(fine, 3, 0, none), KITH_ERR_ARGUMENT, "0 columns");
    assert_refused(create((double[]){1, 2, 3, NAN}, 2, 2, none), KITH_ERR_DATA,
                   "row 1, column 1 is NaN");
    assert_refused(create((double[]){1, 2, -INFINITY, 4}, 2, 2, none), KITH_ERR_DATA,
                   "row 1, column 0 is infinity");
    assert_refused(create((double[]){DBL_MAX}, 1, 1, none), KITH_ERR_DATA, "overflow");
    assert_refused(create(fine, 3, 2, (kith_index_options){.isa = "mmx"}), KITH_ERR_ARGUMENT,
                   "mmx");

    const struct {
        kith_space space;
        const char *words;
    } spaces[] = {
        {{.metric = KITH_MINKOWSKI}, "p is 0"},
        {{.metric = KITH_HAVERSINE}, "2 columns"},
        {{.metric = KITH_N_METRICS}, "no kith_metric"},
        {{.weights = (double[]){1, -1, 1}}, "column 1 has a weight of -1"},
        {{.metric = KITH_COSINE, .is_category = (bool[]){0, 0, 1}}, "column 2 is a category"},
    };
    for (size_t i = 0; i < sizeof spaces / sizeof *spaces; i++)
        assert_refused(create(fine, 2, 3, (kith_index_options){.space = spaces[i].space}),
                       KITH_ERR_ARGUMENT, spaces[i].words);
}

static void bad_calls_are_refused_and_change_nothing(void **state)
{
    (void)state;
    kith_matrix rows = {.values = (double[]){0, 1, 1e200}, .n_rows = 3, .n_columns = 1};
    kith_matrix wide = {.values = rows.values, .n_rows = 1, .n_columns = 2};
    kith_matrix nan = {.values = (float[]){0, NAN}, KITH_FLOAT32, .n_rows = 2, .n_columns = 1};
    kith_matrix first = kith_matrix_slice(&rows, 0, 1);
    for (kith_algorithm algorithm = 0; algorithm < KITH_N_ALGORITHMS; algorithm++) {
        kith_index *index = must_index(&rows, (kith_index_options){.algorithm = algorithm});
        int64_t ids[9];
        double far[9];
        kith_neighbours within;
#define SEARCH(queries, k) kith_index_search(index, queries, k, NULL, ids, far, &error)
        assert_refused(SEARCH(&first, 0), KITH_ERR_ARGUMENT, "k is 0");
        assert_refused(SEARCH(&first, 4), KITH_ERR_ARGUMENT, "from 1 to 3");
        assert_refused(SEARCH(NULL, 3), KITH_ERR_ARGUMENT, "2 other rows");
        assert_refused(SEARCH(&wide, 1), KITH_ERR_ARGUMENT, "2 columns, but the index has 1");
        assert_refused(SEARCH(&nan, 1), KITH_ERR_DATA, "query 1, column 0 is NaN");
        assert_refused(SEARCH(&first, 3), KITH_ERR_DATA, "query 0 to row 2 overflows");
        assert_refused(kith_index_search_radius(index, &first, 1e300, NULL, &within, &error),
                       KITH_ERR_DATA, "query 0 to row 2 overflows");
        assert_refused(kith_index_search_radius(index, &first, NAN, NULL, &within, &error),
                       KITH_ERR_ARGUMENT, "radius");
        assert_refused(kith_index_add(index, &nan, NULL, &error), KITH_ERR_DATA, "row 1");
        assert_refused(kith_index_remove(index, (int64_t[]){0, 3}, 2, &error), KITH_ERR_ARGUMENT,
                       "no row 3");
        assert_refused(kith_index_remove(index, (int64_t[]){1, 1}, 2, &error), KITH_ERR_ARGUMENT,
                       "row 1 is listed twice");
        assert_int_equal(SEARCH(&first, 2), KITH_OK);
#undef SEARCH
        assert_true(ids[0] == 0 && ids[1] == 1 && far[1] == 1);
        kith_index_free(index);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(added_rows_give_the_answer_of_a_fresh_index),
        cmocka_unit_test(each_remaining_row_is_searched_against_the_others),
        cmocka_unit_test(an_index_owns_its_rows),
        cmocka_unit_test(an_index_holds_one_copy_of_its_rows),
        cmocka_unit_test(bad_rows_and_spaces_are_refused),
        cmocka_unit_test(bad_calls_are_refused_and_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
