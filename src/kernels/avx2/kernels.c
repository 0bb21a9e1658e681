/* AVX2 with FMA and F16C: Haswell, Zen and later. */
#define KERNELS kith_kernels_avx2
#include "kernels/avx2/operations.h"

/* vpmaddubsw adds two products into 16 bits and saturates. generic/codes.h keeps queries' codes
 * short enough. */
enum { TILE_QUERIES = 5, TILE_VECTORS = 2, ROW_BIAS = 128 };

INLINE i32v dot_step(i32v sum, i32v rows, i32v query)
{
    __m256i pairs = _mm256_maddubs_epi16((__m256i)rows, (__m256i)query);
    return sum + (i32v)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
}

INLINE i32v wide_step(i32v sum, i32v a, i32v b)
{
#ifdef KITH_EMULATED
    return (i32v)_mm256_add_epi32((__m256i)sum, _mm256_madd_epi16((__m256i)a, (__m256i)b));
#else
    i32v pairs;
    __asm__("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0" : "+x"(sum), "=&x"(pairs) : "x"(a), "x"(b));
    return sum;
#endif
}

#define HAS_SHORT_SUMS true

INLINE i32v short_step(i32v sum, i32v rows, i32v query)
{
#ifdef KITH_EMULATED
    return (i32v)_mm256_add_epi16((__m256i)sum,
                                  _mm256_maddubs_epi16((__m256i)rows, (__m256i)query));
#else
    /* With intrinsics, GCC 12 keeps each accumulator twice, and runs out of registers. */
    i32v pairs;
    __asm__("vpmaddubsw %3, %2, %1\n\tvpaddw %1, %0, %0"
            : "+x"(sum), "=&x"(pairs)
            : "x"(rows), "x"(query));
    return sum;
#endif
}

INLINE i32v short_total(i32v sum)
{
    return (i32v)_mm256_madd_epi16((__m256i)sum, _mm256_set1_epi16(1));
}

#include "kernels/generic/table.h"
