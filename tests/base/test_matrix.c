#include "base/matrix.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const float dense_values[] = {0, 1, 2, -1, 0, 0, 0, -1, 3, 0, 4, -1};
static const float sparse_values[] = {1, 2, 3, 4};
static const int64_t starts[] = {0, 2, 2, 4};
static const int32_t columns[] = {1, 2, 0, 2};

/* The same three rows; the dense ones have a gap after each. */
static const kith_matrix forms[] = {{dense_values, KITH_FLOAT32, 3, 3, 16, NULL, NULL},
                                    {sparse_values, KITH_FLOAT32, 3, 3, 0, starts, columns}};

static void gathered_rows_keep_their_values_and_form(void **state)
{
    (void)state;
    const size_t list[] = {2, 1, 0, 2};
    kith_arena arena = {0};
    for (size_t form = 0; form < 2; form++) {
        kith_matrix copy;
        assert_true(kith_matrix_gather(&forms[form], list, 4, &copy, &arena));
        assert_int_equal(kith_matrix_check_shape(&copy, NULL), KITH_OK);
        assert_int_equal(kith_matrix_is_sparse(&copy), form);
        for (size_t i = 0; i < 4; i++)
            for (size_t j = 0; j < 4; j++)
                assert_true(kith_matrix_value(&copy, i, j) ==
                            (j < 3 ? dense_values[4 * list[i] + j] : 0));
    }
    kith_arena_release(&arena);
}

static void a_row_can_change_its_type_and_form(void **state)
{
    (void)state;
    kith_arena arena = {0};
    const kith_matrix shape = {.type = KITH_FLOAT64, .n_columns = 3};
    for (size_t form = 0; form < 2; form++) {
        const kith_matrix copy = kith_matrix_allocate(&shape, 3, !form, 4, &arena);
        for (size_t i = 0; i < 3; i++) {
            assert_int_equal(kith_matrix_count_sparse(&forms[form], i), starts[i + 1] - starts[i]);
            kith_matrix_put_row(&forms[form], i, &copy, i);
            for (size_t j = 0; j < 3; j++)
                assert_true(kith_matrix_value(&copy, i, j) == dense_values[4 * i + j]);
        }
        assert_int_equal(kith_matrix_check_shape(&copy, NULL), KITH_OK);
    }
    kith_arena_release(&arena);
}

static void a_matrix_that_cannot_be_read_is_refused(void **state)
{
    (void)state;
    kith_matrix bad[] = {forms[0], forms[0], forms[0], forms[1], forms[1]};
    bad[0].type = 99;
    bad[1].n_columns = 0;
    bad[2].values = NULL;
    bad[3].n_columns = 2;
    bad[4].columns = (const int32_t[]){2, 1, 0, 2};
    for (size_t i = 0; i < 5; i++)
        assert_int_equal(kith_matrix_check_shape(&bad[i], NULL), KITH_ERR_ARGUMENT);
}

static void the_wider_type_holds_both(void **state)
{
    (void)state;
    assert_int_equal(kith_type_wider(KITH_UINT8, KITH_FLOAT32), KITH_FLOAT32);
    assert_int_equal(kith_type_wider(KITH_FLOAT64, KITH_FLOAT32), KITH_FLOAT64);
    assert_int_equal(kith_type_wider(KITH_INT8, KITH_UINT8), KITH_FLOAT16);
    assert_int_equal(kith_type_wider(KITH_INT8, KITH_BFLOAT16), KITH_BFLOAT16);
    assert_int_equal(kith_type_wider(KITH_FLOAT16, KITH_BFLOAT16), KITH_FLOAT32);
    assert_int_equal(kith_type_wider(KITH_BIT, KITH_INT8), KITH_INT8);
}

static uint16_t rounded(kith_type type, double value)
{
    uint16_t bits = 0;
    kith_value_set(&bits, type, 0, value);
    return bits;
}

static void check_rounding(kith_type type, uint16_t infinity, double overflowing)
{
    for (uint16_t low = 0, high = 1; low < infinity; low++, high++) {
        const double value = kith_value_get(&low, type, 0);
        const double middle = (value + fmin(kith_value_get(&high, type, 0), overflowing)) / 2;
        assert_int_equal(rounded(type, value), low);
        assert_int_equal(rounded(type, -value), low | 0x8000);
        assert_int_equal(rounded(type, nextafter(middle, 0)), low);
        assert_int_equal(rounded(type, middle), low % 2 ? high : low);
        assert_int_equal(rounded(type, nextafter(middle, INFINITY)), high);
    }
    assert_int_equal(rounded(type, 1e300), infinity);
    assert_int_equal(rounded(type, 1e-310), 0);
    assert_true(isnan(kith_value_get((uint16_t[]){rounded(type, NAN)}, type, 0)));
}

static void small_floats_round_once_to_the_nearest(void **state)
{
    (void)state;
    const uint16_t bits[] = {0xc100, 1, 0x7bff};
    assert_true(kith_value_get(bits, KITH_FLOAT16, 0) == -2.5);
    assert_true(kith_value_get(bits, KITH_FLOAT16, 1) == 0x1p-24);
    assert_true(kith_value_get(bits, KITH_FLOAT16, 2) == 65504);
    assert_true(kith_value_get(bits, KITH_BFLOAT16, 0) == -8);
    check_rounding(KITH_FLOAT16, 0x7c00, 0x1p16);
    check_rounding(KITH_BFLOAT16, 0x7f80, 0x1p128);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gathered_rows_keep_their_values_and_form),
        cmocka_unit_test(a_row_can_change_its_type_and_form),
        cmocka_unit_test(a_matrix_that_cannot_be_read_is_refused),
        cmocka_unit_test(the_wider_type_holds_both),
        cmocka_unit_test(small_floats_round_once_to_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
