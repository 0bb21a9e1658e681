/* NEON with the dot-product extension: Armv8.2 and later. */
#define VECTOR_BYTES 16
#define KERNELS      kith_kernels_neondot
#include "kernels/generic/vector.h"

#include <arm_neon.h>

/* 24 of the 32 registers accumulate. sdot takes both sides signed. */
enum { TILE_QUERIES = 6, TILE_VECTORS = 4, ROW_BIAS = 0 };

#define f64_load     f64_load_plainly
#define store_bytes  store_bytes_plainly
#define store_picked store_picked_plainly

INLINE f64v f64_fma(f64v a, f64v b, f64v c)
{
    return (f64v)vfmaq_f64((float64x2_t)c, (float64x2_t)a, (float64x2_t)b);
}

INLINE f64v f64_max(f64v a, f64v b)
{
    return (f64v)vmaxq_f64((float64x2_t)a, (float64x2_t)b);
}

INLINE void fold2(float64x2_t a, float64x2_t b, bool is_max, bool take_root, double *results)
{
    float64x2_t two = is_max ? vpmaxq_f64(a, b) : vpaddq_f64(a, b);
    vst1q_f64(results, take_root ? vsqrtq_f64(two) : two);
}

INLINE void f64_fold4(f64v a, f64v b, f64v c, f64v d, bool is_max, bool take_root, double *results)
{
    fold2((float64x2_t)a, (float64x2_t)b, is_max, take_root, results);
    fold2((float64x2_t)c, (float64x2_t)d, is_max, take_root, results + 2);
}

INLINE f32v f32_fma(f32v a, f32v b, f32v c)
{
    return (f32v)vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b);
}

INLINE f32v f32_max(f32v a, f32v b)
{
    return (f32v)vmaxq_f32((float32x4_t)a, (float32x4_t)b);
}

INLINE f32v f32_min(f32v a, f32v b)
{
    return (f32v)vminq_f32((float32x4_t)a, (float32x4_t)b);
}

INLINE f32v f32_sqrt(f32v v)
{
    return (f32v)vsqrtq_f32((float32x4_t)v);
}

INLINE unsigned f32_at_most(f32v a, f32v b)
{
    return vaddvq_u32((uint32x4_t)((a <= b) & (i32v){1, 2, 4, 8}));
}

INLINE float f32_sum(f32v v)
{
    return vaddvq_f32((float32x4_t)v);
}

INLINE float f32_largest(f32v v)
{
    return vmaxvq_f32((float32x4_t)v);
}

INLINE int32_t i32_sum(i32v v)
{
    return vaddvq_s32((int32x4_t)v);
}

INLINE i32v dot_step(i32v sum, i32v rows, i32v query)
{
    return (i32v)vdotq_s32((int32x4_t)sum, (int8x16_t)rows, (int8x16_t)query);
}

INLINE i32v wide_step(i32v sum, i32v a, i32v b)
{
    const int32x4_t low = vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b));
    return (i32v)vaddq_s32((int32x4_t)sum,
                           vpaddq_s32(low, vmull_high_s16((int16x8_t)a, (int16x8_t)b)));
}

INLINE i32v sad_step(i32v sum, i32v rows, i32v query)
{
    uint8x16_t differences = vabdq_u8((uint8x16_t)rows, (uint8x16_t)query);
    return (i32v)vdotq_u32((uint32x4_t)sum, differences, vdupq_n_u8(1));
}

INLINE i32v sad_merge(i32v a, i32v b)
{
    return (i32v)vpaddq_s32((int32x4_t)a, (int32x4_t)b);
}

INLINE i32v count_shared(i32v rows, i32v query)
{
    return (i32v)vcntq_u8((uint8x16_t)(rows & query));
}

#include "kernels/generic/table.h"
