#include <kith/prepare.h>

#include "base/random.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static double weight_of(const double *column, size_t n_rows, kith_scale scale)
{
    kith_matrix rows = {.values = column, .n_rows = n_rows, .n_columns = 1};
    double weight;
    assert_int_equal(kith_scale_fit(&rows, NULL, NULL, &scale, &weight, NULL), KITH_OK);
    return weight;
}

static void statistics_survive_offsets_and_magnitudes(void **state)
{
    (void)state;
    const double base[] = {2, 4, 4, 4, 5, 5, 7, 9}; /* deviation 2, range 7 */
    const double offsets[] = {0, -5, 1e15, -1e15}, units[] = {1, 0x1p900, 0x1p-1000};
    for (size_t o = 0; o < 4; o++)
        for (size_t u = 0; u < 3; u++) {
            double column[8];
            for (size_t i = 0; i < 8; i++)
                column[i] = (base[i] + offsets[o]) * units[u];
            assert_true(weight_of(column, 8, KITH_SCALE_STANDARD) == 0.5 / units[u]);
            assert_true(weight_of(column, 8, KITH_SCALE_MINMAX) == 1.0 / 7 / units[u]);
        }
    const double widest[] = {-0x1p1023, 0x1p1023};
    assert_true(weight_of(widest, 2, KITH_SCALE_STANDARD) == 0x1p-1023);
    assert_true(weight_of(widest, 2, KITH_SCALE_MINMAX) == 0x1p-1024);
}

static void constant_columns_weigh_nothing(void **state)
{
    (void)state;
    const double values[] = {0, 0.1, -DBL_MAX, DBL_TRUE_MIN};
    for (size_t i = 0; i < 4; i++) {
        double column[] = {values[i], values[i], values[i]};
        assert_true(weight_of(column, 3, KITH_SCALE_STANDARD) == 0);
        assert_true(weight_of(column, 3, KITH_SCALE_MINMAX) == 0);
    }
}

static kith_scale choose(const double spans[5], kith_space space, double weights[5])
{
    double values[10] = {0};
    memcpy(values, spans, 5 * sizeof *spans);
    kith_matrix rows = {.values = values, .n_rows = 2, .n_columns = 5};
    kith_scale scale = KITH_SCALE_AUTO;
    assert_int_equal(kith_scale_fit(&rows, &space, NULL, &scale, weights, NULL), KITH_OK);
    return scale;
}

static void auto_leaves_like_ranges_alone(void **state)
{
    (void)state;
    const double alike[] = {8, 4, 4, 1, 0}, unlike[] = {8, 4, 3.9, 1, 0};
    const bool is_category[5] = {true};
    double weights[5];
    assert_int_equal(choose(alike, (kith_space){0}, weights), KITH_SCALE_NONE);
    assert_true(weights[0] == 1);
    assert_int_equal(choose(unlike, (kith_space){0}, weights), KITH_SCALE_STANDARD);
    assert_int_equal(choose(unlike, (kith_space){.metric = KITH_COSINE}, weights), KITH_SCALE_NONE);
    assert_int_equal(choose(alike, (kith_space){.is_category = is_category}, weights),
                     KITH_SCALE_STANDARD);
    assert_true(weights[0] == 1 && weights[1] == 0.5);
}

static void type_and_threads_change_no_bit(void **state)
{
    (void)state;
    enum { N_ROWS = 8000, N_COLUMNS = 300, N = N_ROWS * N_COLUMNS };
    static uint8_t bytes[N];
    static float floats[N];
    kith_random random = {1};
    for (size_t i = 0; i < N; i++)
        floats[i] = bytes[i] = (uint8_t)kith_random_below(&random, 1 + i % N_COLUMNS % 256);
    for (kith_scale scale = KITH_SCALE_STANDARD; scale <= KITH_SCALE_MINMAX; scale++) {
        double one[N_COLUMNS], many[N_COLUMNS];
        kith_matrix a = {bytes, KITH_UINT8, N_ROWS, .n_columns = N_COLUMNS};
        kith_matrix b = {floats, KITH_FLOAT32, N_ROWS, .n_columns = N_COLUMNS};
        assert_int_equal(kith_scale_fit(&a, NULL, &(kith_run){.n_threads = 1}, &scale, one, NULL),
                         KITH_OK);
        assert_int_equal(kith_scale_fit(&b, NULL, &(kith_run){.n_threads = 3}, &scale, many, NULL),
                         KITH_OK);
        assert_memory_equal(one, many, sizeof one);
    }
}

static void unusable_columns_are_named(void **state)
{
    (void)state;
    const double bad[] = {NAN, INFINITY, DBL_TRUE_MIN};
    for (size_t i = 0; i < 3; i++) {
        double values[] = {1, 0, 2, bad[i]}, weights[2];
        kith_matrix rows = {.values = values, .n_rows = 2, .n_columns = 2};
        kith_scale scale = KITH_SCALE_STANDARD;
        kith_error error;
        assert_int_equal(kith_scale_fit(&rows, NULL, NULL, &scale, weights, &error), KITH_ERR_DATA);
        assert_non_null(strstr(error.message, "column 1"));
    }
}

static void sparse_rows_are_refused(void **state)
{
    (void)state;
    const double values[] = {3};
    const int64_t row_starts[] = {0, 1, 1};
    const int32_t columns[] = {1};
    kith_matrix rows = {.values = values,
                        .n_rows = 2,
                        .n_columns = 2,
                        .row_starts = row_starts,
                        .columns = columns};
    kith_scale scale = KITH_SCALE_STANDARD;
    double weights[2];
    kith_error error;
    assert_int_equal(kith_scale_fit(&rows, NULL, NULL, &scale, weights, &error), KITH_ERR_ARGUMENT);
    assert_non_null(strstr(error.message, "sparse"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statistics_survive_offsets_and_magnitudes),
        cmocka_unit_test(constant_columns_weigh_nothing),
        cmocka_unit_test(auto_leaves_like_ranges_alone),
        cmocka_unit_test(type_and_threads_change_no_bit),
        cmocka_unit_test(unusable_columns_are_named),
        cmocka_unit_test(sparse_rows_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
