/* Selection is linear in any order, which makes a tree of median splits O(n log n). */
#include "base/select.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { MAX_KEYS = 100000 };
enum { ASCENDING, DESCENDING, EQUAL, TWO_VALUES, PEAKED, N_ORDERS };

static float value_at(int order, uint32_t i, uint32_t n)
{
    const float values[N_ORDERS] = {(float)i, -(float)i, 7, (float)(i % 2),
                                    (float)(i < n / 2 ? i : n - i)};
    return values[order];
}

static void the_median_takes_linear_work(void **state)
{
    (void)state;
    static uint64_t keys[MAX_KEYS];
    for (int order = 0; order < N_ORDERS; order++)
        for (uint32_t n = 1; n <= MAX_KEYS; n *= 10) {
            uint64_t checksum = 0;
            for (uint32_t i = 0; i < n; i++)
                checksum += keys[i] = kith_key(value_at(order, i, n), i);
            assert_in_range(kith_select(keys, n, n / 2), 0, 6 * n);
            for (uint32_t i = 0; i < n; i++) {
                float value = value_at(order, (uint32_t)keys[i], n);
                float median = value_at(order, (uint32_t)keys[n / 2], n);
                assert_true(i < n / 2 ? value <= median : value >= median);
                checksum -= keys[i];
            }
            assert_int_equal(checksum, 0);
        }
}

static void sorting_by_bucket_is_stable(void **state)
{
    (void)state;
    uint32_t starts[5], order[5];
    kith_sort_by_bucket((uint32_t[]){3, 0, 3, 1, 0}, 5, 4, starts, order);
    assert_memory_equal(starts, ((uint32_t[]){0, 2, 3, 3, 5}), sizeof starts);
    assert_memory_equal(order, ((uint32_t[]){1, 4, 3, 0, 2}), sizeof order);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_median_takes_linear_work),
        cmocka_unit_test(sorting_by_bucket_is_stable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
