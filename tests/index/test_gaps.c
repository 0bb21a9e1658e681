/* Rows with gaps: the filter against the scan, and the scan against the formula. */
#include "support.h"

#include "kernels/kernels.h"

#include <math.h>

/* Hides about that share of the values, and all of the first row. */
static kith_matrix make_gapped(data_shape shape, kith_type type, size_t n_rows, size_t n_columns,
                               double share, uint64_t seed)
{
    kith_matrix matrix = make_matrix(shape, type, n_rows, n_columns, seed);
    kith_random random = {seed};
    for (size_t row = 0; row < n_rows; row++)
        for (size_t j = 0; j < n_columns; j++)
            if (kith_random_unit(&random) < share || row == 0)
                kith_value_set((void *)kith_matrix_row(&matrix, row), type, j, NAN);
    return matrix;
}

static void check_against_scan(const kith_matrix *rows, const kith_matrix *queries, size_t k)
{
    kith_index_options options = {
        .space.skips_gaps = true, .algorithm = KITH_BRUTE, .isa = "portable"};
    kith_index *plain = must_index(rows, options);
    kith_neighbours nearest = must_search(plain, queries, k, (kith_search_options){0});
    const double radius = fmin(nearest.distances[nearest.n_queries * k - 1], 1e140);
    kith_neighbours within = must_search_radius(plain, queries, radius, (kith_search_options){0});
    for (size_t i = 0; i < kith_n_isas; i++) {
        if (!kith_isas[i].is_supported())
            continue;
        options = (kith_index_options){options.space, .borrow = i % 2, .isa = kith_isas[i].name};
        kith_index *index = must_index(rows, options);
        assert_string_equal(kith_index_describe(index).engine, "float filter for gaps");
        assert_identical(must_search(index, queries, k, (kith_search_options){0}), &nearest);
        assert_identical(must_search_radius(index, queries, radius, (kith_search_options){0}),
                         &within);
        kith_index_free(index);
    }
    kith_neighbours_free(&nearest);
    kith_neighbours_free(&within);
    kith_index_free(plain);
}

static void filter_matches_scan(void **state)
{
    (void)state;
    static const size_t widths[] = {1, 2, 5, 9, 24, 25, 70};
    for (uint64_t seed = 0; seed < 7 * (uint64_t)N_SHAPES; seed++) {
        const data_shape shape = (data_shape)(seed % N_SHAPES);
        const kith_type type = seed % 5 == 4  ? KITH_FLOAT16
                               : seed % 5 % 2 ? KITH_FLOAT32
                                              : KITH_FLOAT64;
        if (type == KITH_FLOAT16 && shape >= FAR_CLUSTERS)
            continue;
        const double share = 0.2 * (double)(seed % 4);
        kith_matrix all = make_gapped(shape, type, 300 + 13 * seed, widths[seed % 7], share, seed);
        const kith_matrix rows = kith_matrix_slice(&all, 0, all.n_rows - 23);
        const kith_matrix queries = kith_matrix_slice(&all, rows.n_rows, 23);
        check_against_scan(&rows, seed % 5 ? &queries : NULL, seed % 3 ? 7 : 50);
        free_matrix(&all);
    }
}

static void filter_matches_scan_at_any_scale(void **state)
{
    (void)state;
    static const double scales[][2] = {{1e-300, 1e-300}, {1e-320, 1e-320}, {1e140, 1e140},
                                       {1e-30, 1e30},    {1e30, 1e-30},    {1e-300, 1e100}};
    for (size_t i = 0; i < 2 * sizeof scales / sizeof *scales; i++) {
        kith_matrix all = make_gapped(BELL, KITH_FLOAT64, 220, i % 2 ? 30 : 4, 0.1, i);
        for (size_t j = 0; j < all.n_rows * all.n_columns; j++)
            ((double *)all.values)[j] *= scales[i / 2][j >= 200 * all.n_columns];
        const kith_matrix rows = kith_matrix_slice(&all, 0, 200),
                          queries = kith_matrix_slice(&all, 200, 20);
        check_against_scan(&rows, &queries, 5);
        free_matrix(&all);
    }
}

static void filter_measures_few_rows(void **state)
{
    (void)state;
    for (size_t width = 4; width <= 40; width += 36) {
        kith_matrix rows = make_gapped(LOW_RANK, KITH_FLOAT64, 3000, width, 0.1, 1);
        kith_index *index = must_index(&rows, (kith_index_options){.space.skips_gaps = true});
        kith_search_stats stats;
        kith_neighbours lists = must_search(index, NULL, 5, (kith_search_options){.stats = &stats});
        assert_true(stats.n_measured < 3000 * 3000 / 20);
        kith_neighbours_free(&lists);
        kith_index_free(index);
        free_matrix(&rows);
    }
}

static void distance_scales_up_the_shared_columns(void **state)
{
    (void)state;
    const double values[] = {3, NAN, NAN, 6, NAN, 1, 1, NAN, 1, 7, 4, 5},
                 query[] = {1, NAN, NAN, 5};
    const kith_matrix rows = kith_matrix_dense(values, KITH_FLOAT64, 3, 4);
    const kith_matrix queries = kith_matrix_dense(query, KITH_FLOAT64, 1, 4);
    kith_index *index = must_index(&rows, (kith_index_options){.space.skips_gaps = true});
    kith_neighbours list = must_search(index, &queries, 3, (kith_search_options){0});
    assert_true(list.rows[0] == 2 && list.rows[1] == 0 && list.rows[2] == -1);
    assert_true(list.distances[0] == 0 && list.distances[1] == sqrt(10));
    kith_neighbours_free(&list);
    kith_index_free(index);

    const kith_index_options cosine = {.space = {KITH_COSINE, .skips_gaps = true}};
    assert_int_equal(kith_index_create(&rows, &cosine, &index, NULL), KITH_ERR_ARGUMENT);
    assert_int_equal(kith_index_create(&rows, NULL, &index, NULL), KITH_ERR_DATA);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(filter_matches_scan),
        cmocka_unit_test(filter_matches_scan_at_any_scale),
        cmocka_unit_test(filter_measures_few_rows),
        cmocka_unit_test(distance_scales_up_the_shared_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
