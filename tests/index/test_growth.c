/* Memory and work follow the rows that an index has, not its history nor its ties. */
#include "index/batches.h"
#include "index/support.h"

#include <string.h>

enum { N_LIVE = 600, N_ALL = 12000, N_COLUMNS = 6, N_QUERIES = 20, K = 5 };

static const kith_search_options defaults;

static uint64_t count_measured(const kith_index *index, const kith_matrix *queries)
{
    kith_search_stats stats;
    kith_neighbours found = must_search(index, queries, K, (kith_search_options){.stats = &stats});
    kith_neighbours_free(&found);
    return stats.n_measured;
}

static void remove_run(kith_index *index, size_t first, size_t n)
{
    static int64_t rows[N_ALL];
    for (size_t i = 0; i < n; i++)
        rows[i] = (int64_t)(first + i);
    assert_int_equal(kith_index_remove(index, rows, n, NULL), KITH_OK);
}

static void assert_shifted(kith_neighbours actual, kith_neighbours fresh, int64_t shift)
{
    for (size_t i = 0; i < kith_neighbours_start(&fresh, fresh.n_queries); i++)
        fresh.rows[i] += shift;
    assert_identical(actual, &fresh);
    kith_neighbours_free(&fresh);
}

/* The rows before `first` are zeros, and the others are as given. */
static void assert_copies(const kith_index *index, const kith_matrix *all, size_t first)
{
    static double values[N_ALL * N_COLUMNS];
    static int64_t starts[N_ALL + 1];
    static int32_t columns[N_ALL * N_COLUMNS];
    memset(values, 1, sizeof values);
    kith_index_copy_rows(index, values, starts, columns);
    kith_matrix copy = kith_matrix_dense(values, KITH_FLOAT64, N_ALL, N_COLUMNS);
    if (kith_matrix_is_sparse(all)) {
        copy.row_starts = starts;
        copy.columns = columns;
        assert_in_range(starts[N_ALL], 0, kith_index_describe(index).n_values);
    }
    for (size_t row = 0; row < N_ALL; row++)
        for (size_t j = 0; j < N_COLUMNS; j++)
            assert_true(kith_matrix_value(&copy, row, j) ==
                        (row < first ? 0 : kith_matrix_value(all, row, j)));
}

static void check_window(const kith_matrix *all, kith_index_options options)
{
    enum { STEP = 15, FIRST = N_ALL - N_LIVE };
    kith_matrix part = kith_matrix_slice(all, 0, N_LIVE);
    kith_index *index = must_index(&part, options);
    for (size_t first = 0; first < FIRST; first += STEP) {
        part = kith_matrix_slice(all, first + N_LIVE, STEP);
        assert_int_equal(kith_index_add(index, &part, NULL, NULL), KITH_OK);
        remove_run(index, first, STEP);
    }
    part = kith_matrix_slice(all, FIRST, N_LIVE);
    options.borrow = false;
    kith_index *fresh = must_index(&part, options);
    const kith_index_info info = kith_index_describe(index);
    assert_true(info.n_rows == N_ALL && info.n_removed == FIRST);
    assert_true(info.n_bytes < 2 * kith_index_describe(fresh).n_bytes + N_LIVE * sizeof(int64_t));
    assert_copies(index, all, FIRST);

    int64_t numbers[N_QUERIES], rows[N_QUERIES];
    for (int64_t i = 0; i < N_QUERIES; i++) {
        rows[i] = i % 2 ? i : -1;
        numbers[i] = i % 2 ? FIRST + i : i; /* an erased row excludes nothing */
    }
    part.n_rows = N_QUERIES;
    assert_shifted(must_search(index, &part, K, (kith_search_options){.excluded = numbers}),
                   must_search(fresh, &part, K, (kith_search_options){.excluded = rows}), FIRST);
    assert_shifted(must_search(index, NULL, K, defaults), must_search(fresh, NULL, K, defaults),
                   FIRST);
    assert_shifted(must_search_radius(index, &part, 1, defaults),
                   must_search_radius(fresh, &part, 1, defaults), FIRST);

    kith_error error;
    assert_int_equal(kith_index_remove(index, (int64_t[]){FIRST, 3}, 2, &error), KITH_ERR_ARGUMENT);
    assert_string_equal(error.message, "row 3 is already removed");
    remove_run(index, FIRST, N_LIVE);
    assert_copies(index, all, N_ALL);
    assert_int_equal(kith_index_add(index, &part, NULL, NULL), KITH_OK);
    kith_index_free(fresh);
    fresh = must_index(&part, options);
    assert_shifted(must_search(index, NULL, K, defaults), must_search(fresh, NULL, K, defaults),
                   N_ALL);
    kith_index_free(fresh);
    kith_index_free(index);
}

static void a_window_stays_as_small_as_a_fresh_index(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        kith_matrix dense = make_matrix(i ? DUPLICATES : BELL, KITH_FLOAT64, N_ALL, N_COLUMNS, 1);
        kith_matrix sparse = make_sparse(&dense);
        for (kith_algorithm algorithm = KITH_BRUTE; algorithm <= KITH_KDTREE; algorithm++)
            check_window(&dense, (kith_index_options){.algorithm = algorithm, .borrow = i});
        check_window(&sparse, (kith_index_options){0});
        free((void *)sparse.row_starts);
        free_matrix(&dense);
    }
}

static void removed_rows_cost_a_search_nothing(void **state)
{
    (void)state;
    static double line[N_ALL];
    for (size_t i = 0; i < N_ALL; i++)
        line[i] = (double)i;
    const kith_matrix all = kith_matrix_dense(line, KITH_FLOAT64, N_ALL, 1);
    const kith_matrix queries = kith_matrix_slice(&all, 0, N_QUERIES);
    const kith_matrix half = kith_matrix_slice(&all, N_ALL / 2, N_ALL / 2);
    kith_index *index = must_index(&all, (kith_index_options){0});
    kith_index *fresh = must_index(&half, (kith_index_options){0});
    remove_run(index, 0, N_ALL / 2);
    assert_int_equal(count_measured(index, &queries), count_measured(fresh, &queries));
    kith_index_free(fresh);
    kith_index_free(index);
}

static void check_ties(const kith_matrix *rows, kith_metric metric)
{
    const kith_matrix queries =
        kith_matrix_slice(rows, rows->n_rows / 2 - N_QUERIES, N_QUERIES + 1);
    kith_index *index = must_index(rows, (kith_index_options){.space.metric = metric});
    kith_index *scan =
        must_index(rows, (kith_index_options){{.metric = metric}, KITH_BRUTE, .run = {0}});
    assert_in_range(count_measured(index, &queries), 0, 100 * N_QUERIES);
    assert_shifted(must_search(index, &queries, 40, defaults),
                   must_search(scan, &queries, 40, defaults), 0);
    assert_shifted(must_search_radius(index, &queries, 1, defaults),
                   must_search_radius(scan, &queries, 1, defaults), 0);
    kith_index_free(scan);
    kith_index_free(index);
}

static void identical_rows_and_zero_vectors_need_no_scan(void **state)
{
    (void)state;
    for (size_t value = 0; value < 2; value++) {
        kith_matrix dense = make_matrix(BELL, KITH_FLOAT64, N_ALL, N_COLUMNS, 1);
        for (size_t i = 0; i < N_ALL / 2 * N_COLUMNS; i++)
            ((double *)dense.values)[i] = (double)value;
        kith_matrix sparse = make_sparse(&dense);
        check_ties(&dense, KITH_COSINE);
        check_ties(&sparse, KITH_COSINE);
        check_ties(&sparse, KITH_EUCLIDEAN);
        free((void *)sparse.row_starts);
        free_matrix(&dense);
    }
}

static void a_category_of_thin_levels_needs_no_scan(void **state)
{
    (void)state;
    kith_matrix rows = make_matrix(BELL, KITH_FLOAT64, N_ALL, 3, 1);
    for (size_t row = 0; row < N_ALL; row++)
        ((double *)rows.values)[3 * row] = (double)(row % (N_ALL / 2));
    const kith_matrix queries = kith_matrix_slice(&rows, 0, N_QUERIES);
    const kith_space space = {.is_category = (bool[]){true, false, false}};
    kith_index *index = must_index(&rows, (kith_index_options){.space = space});
    assert_in_range(count_measured(index, &queries), 0, N_QUERIES * N_ALL / 10);
    kith_index_free(index);
    free_matrix(&rows);
}

static void radius_batches_stay_small_when_queries_turn_from_far_to_near(void **state)
{
    (void)state;
    enum { N_FAR = 3000, N_NEAR = 400, ROOM = 20 * N_LIVE };
    static double values[N_FAR + N_NEAR][N_COLUMNS];
    for (size_t i = 0; i < N_FAR; i++)
        values[i][0] = 1e6;
    kith_matrix queries = kith_matrix_dense(values, KITH_FLOAT64, N_FAR + N_NEAR, N_COLUMNS);
    kith_matrix rows = make_matrix(BELL, KITH_FLOAT64, N_LIVE, N_COLUMNS, 1);
    kith_index *index = must_index(&rows, (kith_index_options){0});
    kith_job job;
    kith_job_start(&job, NULL, queries.n_rows);
    kith_batches batches = {index, &queries, .radius = 1e3, .memory_bytes = 64 * ROOM, .job = &job};
    kith_status status = KITH_OK;
    size_t n_found = 0, most_queries = 0;
    while (kith_batches_next(&batches, &status, NULL)) {
        const size_t n = kith_neighbours_start(&batches.lists, batches.lists.n_queries);
        assert_in_range(n, 0, 2 * ROOM);
        n_found += n;
        most_queries = most_queries > batches.n ? most_queries : batches.n;
    }
    assert_true(status == KITH_OK && n_found == N_NEAR * N_LIVE && most_queries > N_NEAR);
    kith_batches_close(&batches);
    kith_index_free(index);
    free_matrix(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_stays_as_small_as_a_fresh_index),
        cmocka_unit_test(removed_rows_cost_a_search_nothing),
        cmocka_unit_test(identical_rows_and_zero_vectors_need_no_scan),
        cmocka_unit_test(a_category_of_thin_levels_needs_no_scan),
        cmocka_unit_test(radius_batches_stay_small_when_queries_turn_from_far_to_near),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
