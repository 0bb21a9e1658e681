/* Inner product, bits and small types: against the plain scan, which test_metrics.c holds to the
 * definitions, and with proof that the fast paths ran. */
#include "base/memory.h"
#include "index/support.h"
#include "kernels/kernels.h"

#include <math.h>

enum { N_QUERIES = 13, K = 5 };

/* The last rows of `all` are the queries. The engine must run, and measure under one pair in so
 * many. */
static void check_engine(const char *engine, const kith_matrix *all, kith_space space,
                         size_t n_pairs_each)
{
    const size_t n_rows = all->n_rows - N_QUERIES;
    const kith_matrix rows = kith_matrix_slice(all, 0, n_rows),
                      queries = kith_matrix_slice(all, n_rows, N_QUERIES);
    kith_index *scan =
        must_index(&rows, (kith_index_options){space, KITH_BRUTE, .isa = "portable"});
    kith_neighbours nearest = must_search(scan, &queries, K, (kith_search_options){0});
    kith_neighbours many = must_search(scan, &queries, 70, (kith_search_options){0});
    const double radius = nearest.distances[K - 1];
    kith_neighbours within = must_search_radius(scan, &queries, radius, (kith_search_options){0});
    for (size_t isa = 0; isa < kith_n_isas; isa++) {
        kith_index *index = must_index(
            &rows, (kith_index_options){space, .borrow = isa % 2, .isa = kith_isas[isa].name});
        assert_string_equal(kith_index_describe(index).engine, engine);
        assert_int_equal(kith_index_describe(index).type, all->type);
        kith_search_stats stats;
        assert_identical(must_search(index, &queries, K, (kith_search_options){.stats = &stats}),
                         &nearest);
        assert_in_range(stats.n_measured, 0, n_rows * N_QUERIES / n_pairs_each);
        assert_identical(must_search(index, &queries, 70, (kith_search_options){0}), &many);
        assert_identical(must_search_radius(index, &queries, radius, (kith_search_options){0}),
                         &within);
        kith_index_free(index);
    }
    kith_neighbours_free(&nearest);
    kith_neighbours_free(&many);
    kith_neighbours_free(&within);
    kith_index_free(scan);
}

static void scale_row(const kith_matrix *matrix, size_t row, double factor)
{
    void *values = (void *)kith_matrix_row(matrix, row);
    for (size_t j = 0; j < matrix->n_columns; j++)
        kith_value_set(values, matrix->type, j, kith_value_get(values, matrix->type, j) * factor);
}

static void keep_one_in(size_t n, const kith_matrix *matrix)
{
    for (size_t i = 0; i < matrix->n_rows * matrix->n_columns; i++)
        if (kith_mix(i) % n)
            kith_value_set((void *)kith_matrix_row(matrix, i / matrix->n_columns), matrix->type,
                           i % matrix->n_columns, 0);
}

static void check_sparse(const kith_matrix *dense, kith_space space)
{
    kith_matrix sparse = make_sparse(dense);
    check_engine("inverted index", &sparse, space, 10);
    free((void *)sparse.row_starts);
}

static void small_types_go_through_the_filter(void **state)
{
    (void)state;
    const kith_metric metrics[] = {KITH_SQEUCLIDEAN, KITH_COSINE, KITH_INNER_PRODUCT};
    for (kith_type type = KITH_FLOAT16; type <= KITH_INT8; type++) {
        kith_matrix all = make_matrix(LOW_RANK, type, 8300, 99, type);
        check_engine("projection filter", &all, (kith_space){.metric = metrics[type % 3]}, 20);
        all.n_rows = 3000;
        for (size_t i = 0; i < 3; i++)
            check_engine("8-bit filter", &all, (kith_space){.metric = metrics[i]}, 10);
        free_matrix(&all);
    }
    kith_matrix points = make_matrix(BELL, KITH_FLOAT16, 3000, 2, 1);
    check_engine("KD-tree", &points, (kith_space){.metric = KITH_SQEUCLIDEAN}, 10);
    free_matrix(&points);
}

static void inner_product_prunes_whatever_the_lengths(void **state)
{
    (void)state;
    enum { N = 8300, N_COLUMNS = 100 };
    double weights[N_COLUMNS];
    for (size_t j = 0; j < N_COLUMNS; j++)
        weights[j] = (double)(j % 5) / 3;
    for (size_t kind = 0; kind < 6; kind++) {
        kith_matrix all = make_matrix(kind % 2 ? LOW_RANK : BELL, KITH_FLOAT64, N, N_COLUMNS, kind);
        kith_random random = {kind};
        /* Lengths over a range of 1000; one row that long; and only negative products, where the
         * shortest rows win. */
        for (size_t row = 0; row < N; row++)
            scale_row(&all, row,
                      kind / 2 == 1 ? row == 77 ? 1000 : 1 : pow(1000, kith_random_unit(&random)));
        for (size_t i = 0; kind == 4 && i < (size_t)N * N_COLUMNS; i++)
            ((double *)all.values)[i] =
                copysign(((double *)all.values)[i], i / N_COLUMNS < N - N_QUERIES ? 1 : -1);
        const kith_space space = {KITH_INNER_PRODUCT, .weights = kind == 5 ? weights : NULL};
        check_engine(kind % 2 ? "projection filter" : "8-bit filter", &all, space, 40);
        keep_one_in(30, &all);
        all.n_rows = kind == 4 ? N : 1000;
        check_sparse(&all, space);
        free_matrix(&all);
    }
}

static void inner_product_survives_extreme_rows(void **state)
{
    (void)state;
    const double sizes[] = {0, 1e-320, 1e-170, 1e-30, 1, 1e30, 1e140};
    for (size_t typical = 0; typical < 7; typical++) {
        kith_matrix all = make_matrix(BELL, KITH_FLOAT64, 700, 9, typical);
        for (size_t row = 0; row < all.n_rows; row++)
            scale_row(&all, row,
                      sizes[row % 50 < 7 || row + N_QUERIES >= all.n_rows ? row % 7 : typical]);
        check_engine("8-bit filter", &all, (kith_space){.metric = KITH_INNER_PRODUCT}, 1);
        free_matrix(&all);
    }
}

static void a_dot_product_that_overflows_either_way_is_reported(void **state)
{
    (void)state;
    for (size_t round = 0; round < 6; round++) {
        kith_matrix dense = make_matrix(BELL, KITH_FLOAT64, 700, 3, 1);
        ((double *)dense.values)[3 * 600 + 2] = round % 2 ? 1e300 : -1e300;
        kith_matrix sparse = make_sparse(&dense);
        kith_index *index =
            must_index(round < 4 ? &dense : &sparse,
                       (kith_index_options){{.metric = KITH_INNER_PRODUCT},
                                            .algorithm = round < 2 ? KITH_BRUTE : KITH_AUTO});
        const kith_matrix query = kith_matrix_dense((double[]){1, 1, 1e20}, KITH_FLOAT64, 1, 3);
        kith_error error;
        assert_int_equal(
            kith_index_search(index, &query, K, NULL, (int64_t[K]){0}, (double[K]){0}, &error),
            KITH_ERR_DATA);
        assert_true(error.cause.code == KITH_CODE_ROW_OVERFLOWS && error.cause.row == 601 &&
                    error.cause.column == 3);
        kith_index_free(index);
        free((void *)sparse.row_starts);
        free_matrix(&dense);
    }
}

static void bits_are_counted(void **state)
{
    (void)state;
    const size_t widths[] = {1, 13, 32, 77, 481, 1000};
    for (size_t round = 0; round < 12; round++) {
        const kith_space space = {.metric = round % 2 ? KITH_JACCARD : KITH_HAMMING};
        kith_matrix bits = make_matrix(BELL, KITH_BIT, 2001, widths[round / 2], round);
        if (round % 3 == 0) /* so that many rows are empty, or share nothing */
            keep_one_in(40, &bits);
        else /* and otherwise some counts fill their bytes */
            memset((void *)kith_matrix_row(&bits, 1985), 0xff, 5 * kith_matrix_stride(&bits));
        check_engine("popcount", &bits, space, 4);
        kith_arena memory = {0};
        const kith_matrix shape = {.type = round % KITH_BIT, .n_columns = bits.n_columns};
        const kith_matrix numbers = kith_matrix_allocate(&shape, bits.n_rows, false, 0, &memory);
        for (size_t row = 0; row < bits.n_rows; row++)
            kith_matrix_put_row(&bits, row, &numbers, row);
        check_engine("popcount", &numbers, space, 4);
        if (space.metric == KITH_JACCARD && bits.n_columns < 100)
            check_sparse(&numbers, space);

        /* Other values are sets' members too, but for Hamming a query or a row that has one is
         * scanned. */
        kith_value_set((void *)kith_matrix_row(&numbers, 2000), numbers.type, 0, 2);
        check_engine("popcount", &numbers, space, 3);
        kith_value_set((void *)kith_matrix_row(&numbers, 1500), numbers.type, 0, 2);
        check_engine(round % 2 ? "popcount" : "plain scan", &numbers, space, 1);
        kith_arena_release(&memory);
        free_matrix(&bits);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_types_go_through_the_filter),
        cmocka_unit_test(inner_product_prunes_whatever_the_lengths),
        cmocka_unit_test(inner_product_survives_extreme_rows),
        cmocka_unit_test(a_dot_product_that_overflows_either_way_is_reported),
        cmocka_unit_test(bits_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
