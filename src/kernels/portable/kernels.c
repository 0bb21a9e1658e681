/* No intrinsics: the compiler maps 16-byte vectors to whatever the target has. */
#define VECTOR_BYTES 16
#define KERNELS      kith_kernels_portable
#include "kernels/generic/vector.h"

enum { TILE_QUERIES = 3, TILE_VECTORS = 2, ROW_BIAS = 0 };

typedef int16_t i16v __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t u16v __attribute__((vector_size(VECTOR_BYTES)));
typedef uint8_t u8v __attribute__((vector_size(VECTOR_BYTES)));

#define f64_load     f64_load_plainly
#define store_bytes  store_bytes_plainly
#define store_picked store_picked_plainly

INLINE f64v f64_fma(f64v a, f64v b, f64v c)
{
    return a * b + c;
}

INLINE f64v f64_max(f64v a, f64v b)
{
    return (f64v){a[0] > b[0] ? a[0] : b[0], a[1] > b[1] ? a[1] : b[1]};
}

INLINE double fold(f64v v, bool is_max, bool take_root)
{
    double total = !is_max ? v[0] + v[1] : v[0] > v[1] ? v[0] : v[1];
    return take_root ? sqrt(total) : total;
}

INLINE void f64_fold4(f64v a, f64v b, f64v c, f64v d, bool is_max, bool take_root, double *results)
{
    results[0] = fold(a, is_max, take_root);
    results[1] = fold(b, is_max, take_root);
    results[2] = fold(c, is_max, take_root);
    results[3] = fold(d, is_max, take_root);
}

INLINE f32v f32_fma(f32v a, f32v b, f32v c)
{
    return a * b + c;
}

INLINE f32v f32_choose(i32v condition, f32v a, f32v b)
{
    return (f32v)((condition & (i32v)a) | (~condition & (i32v)b));
}

INLINE f32v f32_max(f32v a, f32v b)
{
    return f32_choose(a > b, a, b);
}

INLINE f32v f32_min(f32v a, f32v b)
{
    return f32_choose(a < b, a, b);
}

INLINE f32v f32_sqrt(f32v v)
{
    return (f32v){sqrtf(v[0]), sqrtf(v[1]), sqrtf(v[2]), sqrtf(v[3])};
}

INLINE int32_t i32_sum(i32v v)
{
    return v[0] + v[1] + v[2] + v[3];
}

INLINE unsigned f32_at_most(f32v a, f32v b)
{
    return (unsigned)i32_sum((a <= b) & (i32v){1, 2, 4, 8});
}

INLINE float f32_sum(f32v v)
{
    return (v[0] + v[2]) + (v[1] + v[3]);
}

INLINE float f32_largest(f32v v)
{
    f32v two = f32_max(v, (f32v){v[2], v[3], v[0], v[1]});
    return two[0] > two[1] ? two[0] : two[1];
}

INLINE i16v low_bytes(i32v v)
{
    return (i16v)((u16v)v << 8) >> 8;
}

INLINE i32v dot_step(i32v sum, i32v rows, i32v query)
{
    /* Two products fit in 16 bits, since no code is -128. */
    i16v pairs = low_bytes(rows) * low_bytes(query) + ((i16v)rows >> 8) * ((i16v)query >> 8);
    return sum + ((i32v)((u32v)pairs << 16) >> 16) + ((i32v)pairs >> 16);
}

INLINE i32v wide_step(i32v sum, i32v a, i32v b)
{
    const i32v low = ((i32v)((u32v)a << 16) >> 16) * ((i32v)((u32v)b << 16) >> 16);
    return (i32v)((u32v)sum + (u32v)low + (u32v)((a >> 16) * (b >> 16)));
}

INLINE i32v sad_step(i32v sum, i32v rows, i32v query)
{
    u8v is_below = (u8v)((u8v)rows < (u8v)query);
    u16v differences = (u16v)((((u8v)rows - (u8v)query) ^ is_below) - is_below);
    i32v pairs = (i32v)((differences & 0xff) + (differences >> 8));
    return sum + (pairs & 0xffff) + (pairs >> 16);
}

INLINE i32v sad_merge(i32v a, i32v b)
{
    return (i32v){a[0] + a[1], a[2] + a[3], b[0] + b[1], b[2] + b[3]};
}

INLINE i32v count_shared(i32v rows, i32v query)
{
    u32v counts = (u32v)(rows & query);
    counts -= counts >> 1 & 0x55555555;
    counts = (counts & 0x33333333) + (counts >> 2 & 0x33333333);
    return (i32v)((counts + (counts >> 4)) & 0x0f0f0f0f);
}

#include "kernels/generic/table.h"
