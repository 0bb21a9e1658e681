/* AVX2 with the 256-bit VNNI of CPUs that have no AVX-512: Alder Lake and later. */
#define KERNELS kith_kernels_avxvnni
#include "kernels/avx2/operations.h"

/* 12 of the 16 registers accumulate. vpdpbusd takes the rows unsigned and the query signed. */
enum { TILE_QUERIES = 6, TILE_VECTORS = 2, ROW_BIAS = 128 };

INLINE i32v dot_step(i32v sum, i32v rows, i32v query)
{
#ifdef KITH_EMULATED
    return (i32v)_mm256_dpbusd_epi32((__m256i)sum, (__m256i)rows, (__m256i)query);
#else
    /* Without the prefix, the assembler would take AVX-512's encoding. */
    __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum) : "x"(rows), "x"(query));
    return sum;
#endif
}

INLINE i32v wide_step(i32v sum, i32v a, i32v b)
{
#ifdef KITH_EMULATED
    return (i32v)_mm256_dpwssd_epi32((__m256i)sum, (__m256i)a, (__m256i)b);
#else
    __asm__("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sum) : "x"(a), "x"(b));
    return sum;
#endif
}

#include "kernels/generic/table.h"
