#ifndef KITH_TESTS_SUPPORT_CLOSE_H
#define KITH_TESTS_SUPPORT_CLOSE_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* cmocka's own comparison is of floats, and lets NaN pass. */
#define assert_close(value, expected)    assert_between(value, (expected)-1e-9, (expected) + 1e-9)
#define assert_between(value, low, high) check_between(value, low, high, __LINE__)

static inline void check_between(double value, double low, double high, int line)
{
    if (!(low <= value && value <= high))
        fail_msg("line %d: %.17g is not between %.17g and %.17g", line, value, low, high);
}

#endif
