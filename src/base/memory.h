/* Checked sizes and allocation. Everything allocated here is released with free(). */
#ifndef KITH_BASE_MEMORY_H
#define KITH_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

static inline size_t kith_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t kith_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t kith_divide_up(size_t n, size_t divisor)
{
    return n / divisor + (n % divisor != 0);
}

static inline size_t kith_round_up(size_t n, size_t multiple)
{
    return kith_divide_up(n, multiple) * multiple;
}

/* a * b, or on overflow SIZE_MAX, which no allocation grants. */
static inline size_t kith_product(size_t a, size_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

/* Room for n items. NULL only on failure, even if n is 0. Where a block must be aligned to a cache
 * line on every system, take it from an arena. */
void *kith_allocate(size_t n, size_t item_bytes);
void *kith_allocate_zeroed(size_t n, size_t item_bytes);

/* Makes room for `n_needed` items in a growing array, whose address is `array`. On failure the
 * array stays as it was. */
bool kith_reserve(void *array, size_t *capacity, size_t n_needed, size_t item_bytes);

#endif
