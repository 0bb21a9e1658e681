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
        cmocka_unit_test(softmax_takes_any_logarithms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
