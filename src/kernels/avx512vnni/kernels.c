/* AVX-512 with VNNI: Ice Lake, Zen 4 and later. */
#define VECTOR_BYTES 64
#define KERNELS      kith_kernels_avx512vnni
#include "kernels/generic/vector.h"

#include <immintrin.h>

/* 24 of the 32 registers accumulate. vpdpbusd takes the rows unsigned and the query signed. */
enum { TILE_QUERIES = 6, TILE_VECTORS = 4, ROW_BIAS = 128 };

INLINE f64v f64_load(const void *row, kith_type type, size_t first, size_t n)
{
    const void *from = (const char *)row + first * kith_type_size(type);
    __mmask8 mask = (__mmask8)((1U << n) - 1);
    if (type == KITH_FLOAT64)
        return _mm512_maskz_loadu_pd(mask, from);
    if (type == KITH_FLOAT32)
        return _mm512_cvtps_pd(_mm256_maskz_loadu_ps(mask, from));
    if (type == KITH_BIT)
        return f64_load_plainly(row, type, first, n);
    bool is_whole = __builtin_constant_p(n) && n == F64_LANES;
    if (kith_type_size(type) == sizeof(uint16_t)) {
        __m128i halves = is_whole ? _mm_loadu_si128(from) : _mm_maskz_loadu_epi16(mask, from);
        return _mm512_cvtps_pd(type == KITH_FLOAT16
                                   ? _mm256_cvtph_ps(halves)
                                   : (__m256)_mm256_slli_epi32(_mm256_cvtepu16_epi32(halves), 16));
    }
    __m128i bytes = is_whole ? _mm_loadl_epi64(from) : _mm_maskz_loadu_epi8(mask, from);
    return _mm512_cvtepi64_pd(type == KITH_INT8 ? _mm512_cvtepi8_epi64(bytes)
                                                : _mm512_cvtepu8_epi64(bytes));
}

INLINE f64v f64_fma(f64v a, f64v b, f64v c)
{
    return _mm512_fmadd_pd(a, b, c);
}

INLINE f64v f64_max(f64v a, f64v b)
{
    return _mm512_max_pd(a, b);
}

INLINE void f64_fold4(f64v a, f64v b, f64v c, f64v d, bool is_max, bool take_root, double *results)
{
#define JOIN(x, y) (is_max ? f64_max(x, y) : (f64v)(x) + (f64v)(y))
    f64v ab = JOIN(_mm512_shuffle_f64x2(a, b, 0x44), _mm512_shuffle_f64x2(a, b, 0xee));
    f64v cd = JOIN(_mm512_shuffle_f64x2(c, d, 0x44), _mm512_shuffle_f64x2(c, d, 0xee));
    f64v pairs = JOIN(_mm512_shuffle_f64x2(ab, cd, 0x88), _mm512_shuffle_f64x2(ab, cd, 0xdd));
    f64v totals = JOIN(pairs, _mm512_permute_pd(pairs, 0x55));
#undef JOIN
    __m256d four = _mm512_castpd512_pd256(
        _mm512_permutexvar_pd(_mm512_setr_epi64(0, 2, 4, 6, 0, 2, 4, 6), totals));
    _mm256_storeu_pd(results, take_root ? _mm256_sqrt_pd(four) : four);
}

INLINE f32v f32_fma(f32v a, f32v b, f32v c)
{
    return _mm512_fmadd_ps(a, b, c);
}

INLINE f32v f32_max(f32v a, f32v b)
{
    return _mm512_max_ps(a, b);
}

INLINE f32v f32_min(f32v a, f32v b)
{
    return _mm512_min_ps(a, b);
}

INLINE f32v f32_sqrt(f32v v)
{
    return _mm512_sqrt_ps(v);
}

INLINE unsigned f32_at_most(f32v a, f32v b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

INLINE float f32_sum(f32v v)
{
    return _mm512_reduce_add_ps(v);
}

INLINE float f32_largest(f32v v)
{
    return _mm512_reduce_max_ps(v);
}

INLINE int32_t i32_sum(i32v v)
{
    return _mm512_reduce_add_epi32((__m512i)v);
}

INLINE i32v dot_step(i32v sum, i32v rows, i32v query)
{
#ifdef KITH_EMULATED
    return (i32v)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)rows, (__m512i)query);
#else
    /* With the intrinsic, GCC 12 copies every accumulator on every step. */
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(rows), "v"(query));
    return sum;
#endif
}

INLINE i32v wide_step(i32v sum, i32v a, i32v b)
{
#ifdef KITH_EMULATED
    return (i32v)_mm512_dpwssd_epi32((__m512i)sum, (__m512i)a, (__m512i)b);
#else
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
#endif
}

INLINE i32v sad_step(i32v sum, i32v rows, i32v query)
{
    return sum + (i32v)_mm512_sad_epu8((__m512i)rows, (__m512i)query);
}

INLINE i32v sad_merge(i32v a, i32v b)
{
    return (i32v)_mm512_permutex2var_epi32((__m512i)a, (__m512i)(2 * lane_numbers()), (__m512i)b);
}

/* By a table for half bytes, as the first CPUs with VNNI cannot count a vector's bits. */
INLINE i32v count_shared(i32v rows, i32v query)
{
    const __m512i counts =
        _mm512_broadcast_i32x4(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const i32v low = (rows & 0x0f0f0f0f) & query, high = (rows >> 4 & 0x0f0f0f0f) & query >> 4;
    return (i32v)_mm512_shuffle_epi8(counts, (__m512i)low) +
           (i32v)_mm512_shuffle_epi8(counts, (__m512i)high);
}

INLINE void store_bytes(uint8_t *to, i32v v)
{
    _mm_storeu_si128((void *)to, _mm512_cvtepi32_epi8((__m512i)v));
}

INLINE void store_picked(void *to, i32v v, unsigned mask)
{
    /* Compressing straight to memory is microcoded on Zen 4. */
    _mm512_storeu_si512(to, _mm512_mask_compress_epi32((__m512i)v, (__mmask16)mask, (__m512i)v));
}

#include "kernels/generic/table.h"
