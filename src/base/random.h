/* Seeded random numbers that are the same on every machine: SplitMix64 (Steele, Lea and Flood,
 * "Fast splittable pseudorandom number generators", 2014). Any seed is a good state. */
#ifndef KITH_BASE_RANDOM_H
#define KITH_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} kith_random;

/* A bijection in which every input bit affects every output bit. */
static inline uint64_t kith_mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline uint64_t kith_random_bits(kith_random *random)
{
    return kith_mix(random->state += 0x9e3779b97f4a7c15);
}

/* From 0 to n - 1, with a bias below n / 2^64. */
static inline size_t kith_random_below(kith_random *random, size_t n)
{
    return (size_t)((__uint128_t)kith_random_bits(random) * n >> 64);
}

/* In [0, 1). */
static inline double kith_random_unit(kith_random *random)
{
    return (double)(kith_random_bits(random) >> 11) * 0x1p-53;
}

/* Writes n_drawn of the numbers below n, ascending. */
static inline void kith_draw_rows(size_t n, size_t n_drawn, uint64_t seed, size_t *rows)
{
    kith_random random = {seed};
    for (size_t row = 0, i = 0; i < n_drawn; row++)
        if (kith_random_below(&random, n - row) < n_drawn - i)
            rows[i++] = row;
}

#endif
