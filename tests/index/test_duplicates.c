#include "index/duplicates.h"
#include "index/support.h"

#include <math.h>

enum { N_ROWS = 1500 };

static void find(const kith_matrix *rows, size_t *firsts)
{
    assert_int_equal(kith_find_duplicates(rows, NULL, firsts, NULL), KITH_OK);
}

static bool are_equal(const kith_matrix *rows, size_t a, size_t b)
{
    for (size_t j = 0; j < rows->n_columns; j++)
        if (kith_matrix_value(rows, a, j) != kith_matrix_value(rows, b, j))
            return false;
    return true;
}

static void each_row_gets_its_first_duplicate(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 6; seed++) {
        kith_matrix dense =
            make_matrix(seed % 2 ? GRID : DUPLICATES, seed % 3, N_ROWS, seed % 2 ? 4 : 37, seed);
        kith_matrix sparse = make_sparse(&dense);
        size_t firsts[N_ROWS], sparse_firsts[N_ROWS];
        find(&dense, firsts);
        find(&sparse, sparse_firsts);
        for (size_t row = 0; row < N_ROWS; row++) {
            size_t first = 0;
            while (!are_equal(&dense, first, row))
                first++;
            assert_int_equal(firsts[row], first);
            assert_int_equal(sparse_firsts[row], first);
        }
        free((void *)sparse.row_starts);
        free_matrix(&dense);
    }
}

static void all_zeros_are_equal_and_so_are_all_nans(void **state)
{
    (void)state;
    size_t firsts[4];
    kith_matrix dense =
        kith_matrix_dense((double[]){0, NAN, NAN, 0, -0.0, -NAN, 0, 0}, KITH_FLOAT64, 4, 2);
    find(&dense, firsts);
    assert_memory_equal(firsts, ((size_t[]){0, 1, 0, 3}), sizeof firsts);

    kith_matrix sparse = {(float[]){0, 5, 5, 0},      KITH_FLOAT32,           4, 2, 0,
                          (int64_t[]){0, 2, 3, 3, 4}, (int32_t[]){0, 1, 1, 0}};
    find(&sparse, firsts);
    assert_memory_equal(firsts, ((size_t[]){0, 0, 2, 2}), sizeof firsts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_gets_its_first_duplicate),
        cmocka_unit_test(all_zeros_are_equal_and_so_are_all_nans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
