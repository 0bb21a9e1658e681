/* The vector operations of AVX2, but for the 8-bit product, in which AVX-VNNI differs. */
#ifndef KITH_KERNELS_AVX2_OPERATIONS_H
#define KITH_KERNELS_AVX2_OPERATIONS_H

#define VECTOR_BYTES 32
#include "kernels/generic/vector.h"

#include <immintrin.h>

INLINE f64v f64_load(const void *row, kith_type type, size_t first, size_t n)
{
    const void *from = (const char *)row + first * kith_type_size(type);
    bool is_whole = n == F64_LANES;
    __m128i mask = _mm_cmpgt_epi32(_mm_set1_epi32((int)n), _mm_setr_epi32(0, 1, 2, 3));
    if (type == KITH_FLOAT64)
        return is_whole ? _mm256_loadu_pd(from)
                        : _mm256_maskload_pd(from, _mm256_cvtepi32_epi64(mask));
    if (type == KITH_FLOAT32)
        return _mm256_cvtps_pd(is_whole ? _mm_loadu_ps(from) : _mm_maskload_ps(from, mask));
    if (type == KITH_BIT || !is_whole)
        return f64_load_plainly(row, type, first, n);
    if (type == KITH_FLOAT16)
        return _mm256_cvtps_pd(_mm_cvtph_ps(_mm_loadl_epi64(from)));
    if (type == KITH_BFLOAT16)
        return _mm256_cvtps_pd(
            (__m128)_mm_unpacklo_epi16(_mm_setzero_si128(), _mm_loadl_epi64(from)));
    __m128i bytes = _mm256_castsi256_si128((__m256i)repeat_4(from));
    return _mm256_cvtepi32_pd(type == KITH_INT8 ? _mm_cvtepi8_epi32(bytes)
                                                : _mm_cvtepu8_epi32(bytes));
}

INLINE f64v f64_fma(f64v a, f64v b, f64v c)
{
    return _mm256_fmadd_pd(a, b, c);
}

INLINE f64v f64_max(f64v a, f64v b)
{
    return _mm256_max_pd(a, b);
}

INLINE void f64_fold4(f64v a, f64v b, f64v c, f64v d, bool is_max, bool take_root, double *results)
{
#define JOIN(x, y) (is_max ? f64_max(x, y) : (f64v)(x) + (f64v)(y))
    f64v ac = JOIN(_mm256_permute2f128_pd(a, c, 0x20), _mm256_permute2f128_pd(a, c, 0x31));
    f64v bd = JOIN(_mm256_permute2f128_pd(b, d, 0x20), _mm256_permute2f128_pd(b, d, 0x31));
    f64v four = JOIN(_mm256_unpacklo_pd(ac, bd), _mm256_unpackhi_pd(ac, bd));
#undef JOIN
    _mm256_storeu_pd(results, take_root ? (f64v)_mm256_sqrt_pd(four) : four);
}

INLINE f32v f32_fma(f32v a, f32v b, f32v c)
{
    return _mm256_fmadd_ps(a, b, c);
}

INLINE f32v f32_max(f32v a, f32v b)
{
    return _mm256_max_ps(a, b);
}

INLINE f32v f32_min(f32v a, f32v b)
{
    return _mm256_min_ps(a, b);
}

INLINE f32v f32_sqrt(f32v v)
{
    return _mm256_sqrt_ps(v);
}

INLINE unsigned f32_at_most(f32v a, f32v b)
{
    return (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ));
}

INLINE float f32_sum(f32v v)
{
    __m128 half = _mm256_castps256_ps128(v) + _mm256_extractf128_ps(v, 1);
    half += _mm_movehl_ps(half, half);
    return half[0] + half[1];
}

INLINE float f32_largest(f32v v)
{
    __m128 half = _mm_max_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
    half = _mm_max_ps(half, _mm_movehl_ps(half, half));
    return _mm_max_ss(half, _mm_movehdup_ps(half))[0];
}

INLINE int32_t i32_sum(i32v v)
{
    __m128i half =
        _mm_add_epi32(_mm256_castsi256_si128((__m256i)v), _mm256_extracti128_si256((__m256i)v, 1));
    half = _mm_add_epi32(half, _mm_unpackhi_epi64(half, half));
    return _mm_cvtsi128_si32(_mm_add_epi32(half, _mm_srli_epi64(half, 32)));
}

INLINE i32v sad_step(i32v sum, i32v rows, i32v query)
{
    return sum + (i32v)_mm256_sad_epu8((__m256i)rows, (__m256i)query);
}

INLINE i32v sad_merge(i32v a, i32v b)
{
    __m256 evens = _mm256_shuffle_ps((__m256)a, (__m256)b, 0x88);
    return (i32v)_mm256_permute4x64_epi64((__m256i)evens, 0xd8);
}

/* By a table for half bytes. Each side is split alone, which a tile does only once. */
INLINE i32v count_shared(i32v rows, i32v query)
{
    const __m256i counts =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const i32v low = (rows & 0x0f0f0f0f) & query, high = (rows >> 4 & 0x0f0f0f0f) & query >> 4;
    return (i32v)_mm256_shuffle_epi8(counts, (__m256i)low) +
           (i32v)_mm256_shuffle_epi8(counts, (__m256i)high);
}

INLINE void store_bytes(uint8_t *to, i32v v)
{
    __m256i low = _mm256_shuffle_epi8((__m256i)v, _mm256_set1_epi32(0x0c080400));
    _mm_storel_epi64((void *)to, _mm_unpacklo_epi32(_mm256_castsi256_si128(low),
                                                    _mm256_extracti128_si256(low, 1)));
}

/* For a mask, the numbers of its set bits, one a byte. */
INLINE void store_picked(void *to, i32v v, unsigned mask)
{
#define LANE(m, i)                                                                                 \
    ((uint64_t)((m) >> (i)&1) * (i) << 8 * __builtin_popcount((m) & ((1 << (i)) - 1)))
#define PICKED(m)                                                                                  \
    (LANE(m, 1) | LANE(m, 2) | LANE(m, 3) | LANE(m, 4) | LANE(m, 5) | LANE(m, 6) | LANE(m, 7))
#define FROM_4(m)  PICKED(m), PICKED((m) + 1), PICKED((m) + 2), PICKED((m) + 3)
#define FROM_16(m) FROM_4(m), FROM_4((m) + 4), FROM_4((m) + 8), FROM_4((m) + 12)
#define FROM_64(m) FROM_16(m), FROM_16((m) + 16), FROM_16((m) + 32), FROM_16((m) + 48)
    static const uint64_t picked[] = {FROM_64(0), FROM_64(64), FROM_64(128), FROM_64(192)};
    const __m256i order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)&picked[mask]));
    _mm256_storeu_si256(to, _mm256_permutevar8x32_epi32((__m256i)v, order));
}

#endif
