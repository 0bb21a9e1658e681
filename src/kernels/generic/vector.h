/* Vector types of VECTOR_BYTES, and what the compiler can do with them unaided.
 *
 * After including this, an instruction set defines:
 *
 *   TILE_QUERIES, TILE_VECTORS  the accumulators that its registers hold
 *   ROW_BIAS                    what rows' codes are stored plus
 *   f64_load(row, type, i, n)   values i to i + n as doubles, then zeros; reads no others
 *   f64_fma, f64_max, f64_fold4 the last folds four vectors by halving, and may take roots
 *   f32_fma, f32_max, f32_min, f32_sqrt, f32_at_most (one bit a lane; false for NaN)
 *   f32_sum, f32_largest, i32_sum
 *   dot_step(sum, rows, query)  adds to each lane the products of its four bytes
 *   wide_step(sum, a, b)        adds to each lane the products of its two halves, wrapping
 *   HAS_SHORT_SUMS              if so, tiles use these two, which are faster than dot_step:
 *   short_step(sum, rows, query)  adds to each half lane the products of its two bytes, wrapping
 *   short_total(sum)            adds each lane's halves
 *   sad_step(sum, rows, query)  adds to each pair of lanes the differences of its eight bytes
 *   sad_merge(a, b)             the totals of a's pairs, then of b's
 *   count_shared(rows, query)   in each byte, how many bits both have set
 *   store_bytes(to, v)          each lane's low byte
 *   store_picked(to, v, mask)   the picked lanes, together; may write a whole vector */
#ifndef KITH_KERNELS_VECTOR_H
#define KITH_KERNELS_VECTOR_H

#include "base/matrix.h"
#include "base/memory.h"
#include "kernels/kernels.h"

#include <float.h>
#include <math.h>

/* Arguments that are constants at the call then select code at compile time. */
#define INLINE   static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))
/* Arrays of accumulators live in registers only if every loop over them is unrolled. */
#ifndef UNROLL
#define UNROLL _Pragma("GCC unroll 16")
#endif

typedef double f64v __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t i64v __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t u64v __attribute__((vector_size(VECTOR_BYTES)));
typedef float f32v __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t i32v __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t u32v __attribute__((vector_size(VECTOR_BYTES)));
typedef float f32half __attribute__((vector_size(VECTOR_BYTES / 2)));

enum { F64_LANES = VECTOR_BYTES / 8, F32_LANES = VECTOR_BYTES / 4 };

INLINE i32v i32_load(const void *from)
{
    i32v v;
    memcpy(&v, from, sizeof v);
    return v;
}

INLINE f32v f32_load(const void *from)
{
    return (f32v)i32_load(from);
}

INLINE void f32_store(float *to, f32v v)
{
    memcpy(to, &v, sizeof v);
}

INLINE f32v f32_all(float value)
{
    return value - (f32v){0};
}

/* The four or eight bytes at `from`, over and over. */
INLINE i32v repeat_4(const void *from)
{
    int32_t word;
    memcpy(&word, from, sizeof word);
    return word + (i32v){0};
}

INLINE i32v repeat_8(const void *from)
{
    int64_t word;
    memcpy(&word, from, sizeof word);
    return (i32v)(word + (i64v){0});
}

INLINE i32v lane_numbers(void)
{
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return i32_load(numbers);
}

INLINE f32v f32_abs(f32v v)
{
    return (f32v)((i32v)v & INT32_MAX);
}

INLINE f64v f64_abs(f64v v)
{
    return (f64v)((i64v)v & INT64_MAX);
}

INLINE f32v f32_from_i32(i32v v)
{
    return __builtin_convertvector(v, f32v);
}

/* For magnitudes below 2^22: adding the constant leaves no bits for a fraction. */
INLINE f32v f32_round(f32v v)
{
    return (v + 0x1.8p23F) - 0x1.8p23F;
}

/* The totals of four vectors come for little more than that of one. */
typedef float f32x4 __attribute__((vector_size(16)));
typedef uint32_t u32x4 __attribute__((vector_size(16)));

#define DEFINE_SUM_4(name, vector, four)                                                           \
    INLINE four name(const vector *v)                                                              \
    {                                                                                              \
        four totals[4];                                                                            \
        UNROLL                                                                                     \
        for (size_t i = 0; i < 4; i++) {                                                           \
            union {                                                                                \
                vector whole;                                                                      \
                four parts[F32_LANES / 4];                                                         \
            } one = {v[i]};                                                                        \
            totals[i] = one.parts[0];                                                              \
            UNROLL                                                                                 \
            for (size_t part = 1; part < F32_LANES / 4; part++)                                    \
                totals[i] += one.parts[part];                                                      \
        }                                                                                          \
        const four a = totals[0], b = totals[1], c = totals[2], d = totals[3];                     \
        const four ab = (four){a[0], b[0], a[1], b[1]} + (four){a[2], b[2], a[3], b[3]};           \
        const four cd = (four){c[0], d[0], c[1], d[1]} + (four){c[2], d[2], c[3], d[3]};           \
        return (four){ab[0], ab[1], cd[0], cd[1]} + (four){ab[2], ab[3], cd[2], cd[3]};            \
    }

DEFINE_SUM_4(f32_sum_4, f32v, f32x4)
DEFINE_SUM_4(u32_sum_4, u32v, u32x4)

/* Plain versions, for instruction sets that have nothing better. */

INLINE f64v f64_load_plainly(const void *row, kith_type type, size_t first, size_t n)
{
    f64v v = {0};
    if (type == KITH_BIT && n == F64_LANES) { /* whole vectors start on a multiple of their lanes */
        static const int64_t bits[] = {128, 64, 32, 16, 8, 4, 2, 1};
        const int64_t byte = ((const uint8_t *)row)[first / 8] << first % 8;
        return (f64v)((((i64v)i32_load(bits) & byte) != 0) & (i64v)(v + 1));
    }
    UNROLL
    for (size_t i = 0; i < F64_LANES; i++)
        if (i < n)
            v[i] = kith_value_get(row, type, first + i);
    return v;
}

INLINE void store_bytes_plainly(uint8_t *to, i32v v)
{
    for (size_t i = 0; i < F32_LANES; i++)
        to[i] = (uint8_t)v[i];
}

INLINE void store_picked_plainly(void *to, i32v v, unsigned mask)
{
    char *next = to;
    UNROLL
    for (size_t i = 0; i < F32_LANES; i++) {
        int32_t lane = v[i];
        memcpy(next, &lane, sizeof lane);
        next += sizeof lane * (mask >> i & 1);
    }
}

#endif
