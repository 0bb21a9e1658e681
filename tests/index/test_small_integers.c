/* Whole numbers from 0 to 255, in whatever type they come: kept as bytes, and measured in integers.
 */
#include "index/index.h"
#include "index/support.h"

#include <math.h>

enum { N_ROWS = 300, N_QUERIES = 7, K = 5 };

static kith_matrix make_pixels(kith_type type, size_t n_rows, size_t n_columns, uint64_t seed)
{
    kith_matrix rows = make_matrix(BELL, type, n_rows, n_columns, seed);
    for (size_t i = 0; i < n_rows * n_columns; i++)
        kith_value_set((void *)rows.values, type, i,
                       i < n_columns ? 255.0 * (double)(seed % 2)
                                     : (uint8_t)kith_mix(seed + 2 * i));
    return rows;
}

/* The plain scan keeps the floats. */
static void check(const kith_matrix *rows, const kith_matrix *queries, kith_metric metric,
                  kith_type stored_type)
{
    kith_index *scan =
        must_index(rows, (kith_index_options){{.metric = metric}, .algorithm = KITH_BRUTE});
    assert_int_equal(scan->segments->storage.type, rows->type);
    kith_neighbours expected = must_search(scan, queries, K, (kith_search_options){0});
    const size_t n_bytes = rows->n_rows * kith_matrix_stride(rows);
    KITH_SCOPED_BLOCK void *copy = kith_allocate(n_bytes, 1);
    for (size_t isa = 0; isa < kith_n_isas; isa++) {
        kith_index *index =
            must_index(rows, (kith_index_options){{.metric = metric}, .isa = kith_isas[isa].name});
        assert_int_equal(index->segments->storage.type, stored_type);
        assert_identical(must_search(index, queries, K, (kith_search_options){0}), &expected);
        assert_int_equal(kith_index_describe(index).type, rows->type);
        kith_index_copy_rows(index, copy, NULL, NULL);
        assert_memory_equal(copy, rows->values, n_bytes);
        kith_index_free(index);
    }
    kith_neighbours_free(&expected);
    kith_index_free(scan);
}

static void they_are_kept_as_bytes_and_give_the_same_distances(void **state)
{
    (void)state;
    const kith_metric metrics[] = {KITH_EUCLIDEAN, KITH_MANHATTAN, KITH_SQEUCLIDEAN, KITH_COSINE};
    const size_t widths[] = {33, 95, 784, 8192, 8193};
    for (size_t i = 0; i < 10; i++) {
        const kith_type type = i % 3 ? KITH_FLOAT32 : KITH_FLOAT64;
        const size_t width = widths[i / 2];
        kith_matrix rows = make_pixels(type, width > 1000 ? K : N_ROWS, width, 0),
                    queries = make_pixels(type, N_QUERIES, width, 1);
        kith_value_set((void *)queries.values, type, N_QUERIES * width - 1, 0.5);
        check(&rows, &queries, metrics[i % 4], KITH_UINT8);
        free_matrix(&rows);
        free_matrix(&queries);
    }
}

static void one_other_value_keeps_the_floats(void **state)
{
    (void)state;
    enum { WIDTH = 40 };
    const double others[] = {-0.0, -1, 256, 0.5, 254.75, 0x1p-30, 0x1p23, 0x1p52, 0x1p32 + 1};
    for (size_t i = 0; i < 2 * sizeof others / sizeof *others; i++) {
        kith_matrix rows = make_pixels(i % 2 ? KITH_FLOAT32 : KITH_FLOAT64, N_ROWS, WIDTH, 0);
        kith_value_set((void *)rows.values, rows.type, i * 701 % ((size_t)N_ROWS * WIDTH),
                       others[i / 2]);
        const kith_matrix queries = kith_matrix_slice(&rows, 0, N_QUERIES);
        check(&rows, &queries, KITH_EUCLIDEAN, rows.type);
        free_matrix(&rows);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_are_kept_as_bytes_and_give_the_same_distances),
        cmocka_unit_test(one_other_value_keeps_the_floats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
