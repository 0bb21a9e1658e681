/* Stands in for the compiler's header, so that the x86 kernels run on any CPU: SIMDe, and the
 * intrinsics that its release 0.7.4 lacks, as Intel's guide describes them. */
#ifndef KITH_TESTS_KERNELS_EMULATED_IMMINTRIN_H
#define KITH_TESTS_KERNELS_EMULATED_IMMINTRIN_H

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#include <simde/x86/f16c.h>
#include <simde/x86/fma.h>

#include <string.h>

#define LANES(n, type) type __attribute__((vector_size((n) * sizeof(type))))

typedef uint8_t __mmask8;
typedef uint16_t __mmask16;

/* Reads no lane that the mask leaves out. */
#define MASKED_LOAD(vector, lane_bytes, mask, from)                                                \
    ({                                                                                             \
        vector loaded = {0};                                                                       \
        for (size_t at = 0; at < sizeof loaded; at += (lane_bytes))                                \
            if ((mask) >> at / (lane_bytes)&1)                                                     \
                memcpy((char *)&loaded + at, (const char *)(from) + at, (lane_bytes));             \
        loaded;                                                                                    \
    })

/* The first n lanes of `v`, each converted. */
#define CONVERT(n, from, to, v)                                                                    \
    ({                                                                                             \
        const __auto_type whole = (v);                                                             \
        LANES(n, from) first;                                                                      \
        memcpy(&first, &whole, sizeof first);                                                      \
        __builtin_convertvector(first, LANES(n, to));                                              \
    })

/* Joins the 16 lanes by halving. */
#define REDUCE(type, join, v)                                                                      \
    ({                                                                                             \
        LANES(16, type) left = (LANES(16, type))(v);                                               \
        for (int half = 8; half > 0; half /= 2)                                                    \
            for (int at = 0; at < half; at++)                                                      \
                left[at] = join(left[at], left[at + half]);                                        \
        left[0];                                                                                   \
    })
#define ADD(a, b)    ((a) + (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

#undef _mm_maskz_loadu_epi8
#undef _mm_maskz_loadu_epi16
#undef _mm256_maskz_loadu_ps
#undef _mm512_maskz_loadu_pd
#undef _mm512_cvtps_pd
#undef _mm512_cvtepi64_pd
#undef _mm512_cvtepi8_epi64
#undef _mm512_cvtepu8_epi64
#undef _mm512_cvtepi32_epi8
#undef _mm512_reduce_add_ps
#undef _mm512_reduce_max_ps
#undef _mm512_reduce_add_epi32
#undef _mm512_permute_pd
#undef _mm512_shuffle_f64x2

#define _mm_maskz_loadu_epi8(mask, from)  MASKED_LOAD(__m128i, 1, mask, from)
#define _mm_maskz_loadu_epi16(mask, from) MASKED_LOAD(__m128i, 2, mask, from)
#define _mm256_maskz_loadu_ps(mask, from) MASKED_LOAD(__m256, 4, mask, from)
#define _mm512_maskz_loadu_pd(mask, from) MASKED_LOAD(__m512d, 8, mask, from)
#define _mm512_cvtps_pd(v)                ((__m512d)CONVERT(8, float, double, v))
#define _mm512_cvtepi64_pd(v)                                                                      \
    ((__m512d) __builtin_convertvector((LANES(8, int64_t))(v), LANES(8, double)))
#define _mm512_cvtepi8_epi64(v)    ((__m512i)CONVERT(8, int8_t, int64_t, v))
#define _mm512_cvtepu8_epi64(v)    ((__m512i)CONVERT(8, uint8_t, int64_t, v))
#define _mm512_cvtepi32_epi8(v)    ((__m128i)CONVERT(16, uint32_t, uint8_t, v))
#define _mm512_reduce_add_ps(v)    REDUCE(float, ADD, v)
#define _mm512_reduce_max_ps(v)    REDUCE(float, LARGER, v)
#define _mm512_reduce_add_epi32(v) ((int32_t)REDUCE(uint32_t, ADD, v))
#define _mm512_permute_pd          permute_within_pairs
#define _mm512_shuffle_f64x2       shuffle_pairs

static inline __m512d permute_within_pairs(__m512d v, int choices)
{
    __m512d result;
    for (int i = 0; i < 8; i++)
        result[i] = v[i / 2 * 2 + (choices >> i & 1)];
    return result;
}

static inline __m512d shuffle_pairs(__m512d a, __m512d b, int choices)
{
    __m512d result;
    for (int i = 0; i < 8; i++)
        result[i] = (i < 4 ? a : b)[2 * (choices >> (i / 2 * 2) & 3) + i % 2];
    return result;
}

#endif
