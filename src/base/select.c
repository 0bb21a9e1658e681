#include "base/select.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>

/* Swaps whether or not the key is smaller, since a branch here would be a coin toss. */
static size_t partition(uint64_t *keys, size_t n, size_t pivot_index)
{
    uint64_t pivot = keys[pivot_index];
    keys[pivot_index] = keys[n - 1];
    size_t n_smaller = 0;
    for (size_t i = 0; i + 1 < n; i++) {
        uint64_t key = keys[i];
        keys[i] = keys[n_smaller];
        keys[n_smaller] = key;
        n_smaller += key < pivot;
    }
    keys[n - 1] = keys[n_smaller];
    keys[n_smaller] = pivot;
    return n_smaller;
}

/* In a long range, the key at the same relative rank in a sample lands close to the target
 * (Floyd and Rivest, "Expected time bounds for selection", 1975). */
static size_t choose_pivot(uint64_t *keys, size_t n, size_t rank, kith_random *random)
{
    if (n < 128)
        return kith_random_below(random, n);
    size_t n_sampled = n < 4096 ? 15 : 127;
    for (size_t i = 0; i < n_sampled; i++) {
        size_t other = i + kith_random_below(random, n - i);
        uint64_t key = keys[other];
        keys[other] = keys[i];
        keys[i] = key;
    }
    /* Aiming a little towards the middle leaves the target in the smaller part. */
    size_t sample_rank = rank * (n_sampled - 4) / n + 2;
    kith_select(keys, n_sampled, sample_rank);
    return sample_rank;
}

size_t kith_select(uint64_t *keys, size_t n, size_t rank)
{
    kith_random random = {n};
    size_t n_compared = 0;
    while (n > 1) {
        n_compared += n;
        size_t split = partition(keys, n, choose_pivot(keys, n, rank, &random));
        if (split == rank)
            break;
        if (split > rank) {
            n = split;
        } else {
            keys += split + 1;
            rank -= split + 1;
            n -= split + 1;
        }
    }
    return n_compared;
}

void kith_sort_by_bucket(const uint32_t *buckets, size_t n, size_t n_buckets, uint32_t *starts,
                         uint32_t *order)
{
    memset(starts, 0, (n_buckets + 1) * sizeof *starts);
    for (size_t i = 0; i < n; i++)
        starts[buckets[i]]++;
    for (size_t bucket = 0; bucket < n_buckets; bucket++)
        starts[bucket + 1] += starts[bucket];
    for (size_t i = n; i-- > 0;)
        order[--starts[buckets[i]]] = (uint32_t)i;
}

static int compare_keys(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void kith_sort_keys(uint64_t *keys, size_t n)
{
    qsort(keys, n, sizeof *keys, compare_keys);
}

static int compare_doubles(const void *left, const void *right)
{
    /* -0 comes before 0, since systems differ in how they order what is equal. */
    double a = *(const double *)left, b = *(const double *)right;
    return a == b ? !signbit(a) - !signbit(b) : (a > b) - (a < b);
}

void kith_sort_doubles(double *values, size_t n)
{
    qsort(values, n, sizeof *values, compare_doubles);
}

int kith_compare_int32(const void *left, const void *right)
{
    const int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    return (a > b) - (a < b);
}
