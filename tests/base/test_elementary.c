#include "base/elementary.h"
#include "base/random.h"

#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>

#include <cmocka.h>

static bool is_near(double actual, double expected, double tolerance)
{
    return fabs(actual - expected) <= tolerance * fabs(expected);
}

static void the_functions_agree_with_libm(void **state)
{
    (void)state;
    kith_random random = {1};
    for (size_t i = 0; i < 10000; i++) {
        const double x = (kith_random_unit(&random) - 0.5) * (i % 2 ? 1400 : 2);
        assert_true(is_near(kith_exp(x), exp(x), 4 * DBL_EPSILON));
        assert_true(is_near(kith_log(exp(x)), log(exp(x)), 4 * DBL_EPSILON));
        assert_true(is_near(kith_asinh(x), asinh(x), 1e-10));
    }
    assert_true(kith_exp(0) == 1 && kith_log(1) == 0);
    assert_true(kith_exp(-INFINITY) == 0 && kith_exp(701) == INFINITY);
    assert_true(is_near(kith_log(DBL_TRUE_MIN), log(DBL_TRUE_MIN), DBL_EPSILON));
}

static void angles_agree_with_libm(void **state)
{
    (void)state;
    kith_random random = {2};
    for (int i = 0; i < 20000; i++) {
        const double unit = kith_random_unit(&random), x = ldexp(unit - 0.5, i % 40 - 19);
        assert_true(is_near(kith_sin(x), sin(x), 2 * DBL_EPSILON));
        assert_true(is_near(kith_cos(x), cos(x), 2 * DBL_EPSILON));
        const double height = ldexp(unit, -(i % 8));
        assert_true(is_near(kith_asin(height), asin(height), 3 * DBL_EPSILON));
    }
    assert_true(kith_sin(0) == 0 && kith_cos(0) == 1 && kith_asin(1) == M_PI / 2);
    assert_true(kith_sin(M_PI / 2) == 1 && kith_sin(M_PI) == sin(M_PI));
    assert_true(fabs(kith_sin(1e9) - sin(1e9)) < 1e9 * DBL_EPSILON && isnan(kith_cos(INFINITY)));
}

static void powers_agree_with_libm_and_are_exact_where_they_can_be(void **state)
{
    (void)state;
    kith_random random = {3};
    for (int i = 0; i < 20000; i++) {
        const double x = ldexp(kith_random_unit(&random), i % 81 - 40);
        const double p = i % 3 ? 12 * kith_random_unit(&random) + 0.01 : 1 + i % 11;
        assert_true(is_near(kith_pow(x, p), pow(x, p), (i % 3 ? 1 : 4) * DBL_EPSILON));
    }
    for (int i = 0; i < 1000; i++) {
        const double root = i;
        assert_true(kith_pow(root * root, 0.5) == root);
        assert_true(kith_pow(root * root, 1.5) == root * root * root);
        assert_true(kith_pow(root * root * root * root, 0.25) == root);
    }
    assert_true(kith_pow(8, 1.0 / 3) == 2 && kith_pow(27, 1.0 / 3) == 3);
    assert_true(kith_pow(2, 1023) == 0x1p1023 && kith_pow(0.5, 1074) == DBL_TRUE_MIN);
    assert_true(kith_pow(0.5, 1073.25) == 2 * DBL_TRUE_MIN); /* 1.68 of them, rounded */
    assert_true(kith_pow(2, 1024) == INFINITY && kith_pow(0.5, 1e300) == 0);
    assert_true(kith_pow(1, 1e308) == 1 && kith_pow(INFINITY, 0.1) == INFINITY);
}

static void softmax_takes_any_logarithms(void **state)
{
    (void)state;
    double values[] = {1000, -INFINITY, 1000 + log(3)};
    kith_softmax(values, 3);
    assert_true(is_near(values[0], 0.25, 1e-12) && values[1] == 0 &&
                is_near(values[2], 0.75, 1e-12));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_functions_agree_with_libm),
        cmocka_unit_test(angles_agree_with_libm),
        cmocka_unit_test(powers_agree_with_libm_and_are_exact_where_they_can_be),
        cmocka_unit_test(softmax_takes_any_logarithms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
