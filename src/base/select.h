/* Selection by rank, on integer keys that pack a value with whatever goes with it. */
#ifndef KITH_BASE_SELECT_H
#define KITH_BASE_SELECT_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Puts the key of that rank in its place, with smaller ones before it and larger ones after.
 * Keys must be distinct. Expected linear time, in whatever order they come: it returns how many
 * keys it compared. */
size_t kith_select(uint64_t *keys, size_t n, size_t rank);

/* A stable counting sort of the numbers below n: those in bucket b go from order[starts[b]] up to
 * order[starts[b + 1]]. */
void kith_sort_by_bucket(const uint32_t *buckets, size_t n, size_t n_buckets, uint32_t *starts,
                         uint32_t *order);

/* A key that orders by `value`, which is not NaN, then by `id`, which is its low half. */
static inline uint64_t kith_key(float value, uint32_t id)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits ^= -(bits >> 31) | 0x80000000U;
    return (uint64_t)bits << 32 | id;
}

void kith_sort_keys(uint64_t *keys, size_t n);

/* Ascending. None is NaN. */
void kith_sort_doubles(double *values, size_t n);

/* For qsort and bsearch. */
int kith_compare_int32(const void *left, const void *right);

/* A share of n, rounded up. 0.07 * 100 comes out just above 7, and still means 7. */
static inline size_t kith_share_of(double share, size_t n)
{
    return (size_t)ceil(share * (double)n * (1 - 0x1p-50));
}

#endif
