/* From a float vector to its codes and label. Coordinates are at most 2^40 in size, so nothing
 * here or in a tile overflows, and slacks are at least 2^-40, which covers every underflow. */

/* More than the relative error of a dozen float operations, each off by at most 2^-24. */
static const float rounding = 0x1p-19F;

/* More than the relative error of a float sum of `width` rounded terms of one sign. */
INLINE float sum_rounding(size_t width)
{
    return (float)width * 0x1p-23F + rounding;
}

/* The high 16 bits of a float above `value`. */
INLINE uint32_t high_half_above(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (bits >> 16) + 1;
}

/* A vector whose slack is too large to matter gets an infinite one and a step of 0, since any
 * low bits would turn that infinity into a NaN. */
INLINE kith_label make_label(float slack, uint32_t step_bits, float size)
{
    if (!(slack < 0x1p50F))
        return (kith_label){.slack_and_step = 0x7f800000};
    return (kith_label){high_half_above(slack * (1 + rounding)) << 16 | step_bits, size};
}

INLINE kith_label code_for_dot(const float *y, size_t width, float slack, int code_max, int bias,
                               uint8_t *codes, int32_t *code_sum)
{
    f32v largest = f32_all(0x1p-40F);
    for (size_t i = 0; i < width; i += F32_LANES)
        largest = f32_max(largest, f32_abs(f32_load(y + i)));
    /* The step has 8 significant bits, so that step * code is exact. */
    uint32_t step_bits = high_half_above(f32_largest(largest) / (float)code_max);
    float step = kith_float_from_bits(step_bits << 16);
    float inverse = 1 / step;

    f32v residuals_sq = {0};
    i32v sums = {0};
    i32v squares = {0};
    for (size_t i = 0; i < width; i += F32_LANES) {
        f32v value = f32_load(y + i);
        f32v rounded = f32_round(value * inverse);
        f32v residual = value - rounded * step;
        residuals_sq = f32_fma(residual, residual, residuals_sq);
        i32v code = __builtin_convertvector(rounded, i32v);
        sums += code;
        squares += code * code;
        store_bytes(codes + i, code + bias);
    }
    if (code_sum)
        *code_sum = i32_sum(sums);
    slack += sqrtf(f32_sum(residuals_sq)) * (1 + sum_rounding(width));
    return make_label(slack, step_bits, step * step * (float)i32_sum(squares) * (1 - rounding));
}

INLINE kith_label code_for_sad(const float *y, size_t width, float slack, uint8_t *codes)
{
    f32v residuals = {0};
    f32v excesses = {0};
    for (size_t i = 0; i < width; i += F32_LANES) {
        f32v value = f32_load(y + i);
        f32v clamped = f32_min(f32_max(value, f32_all(0)), f32_all(UINT8_MAX));
        f32v rounded = f32_round(clamped);
        residuals += f32_abs(clamped - rounded);
        excesses += f32_abs(value - clamped);
        store_bytes(codes + i, __builtin_convertvector(rounded, i32v));
    }
    float residual = f32_sum(residuals);
    float excess = f32_sum(excesses);
    return make_label(slack + residual + (residual + excess) * sum_rounding(width), 0, excess);
}

static kith_label code_row(kith_coding coding, const float *y, size_t width, float slack,
                           uint8_t *codes)
{
    if (coding == KITH_CODING_DOT)
        return code_for_dot(y, width, slack, INT8_MAX, ROW_BIAS, codes, NULL);
    if (coding == KITH_CODING_SAD)
        return code_for_sad(y, width, slack, codes);
    return make_label(slack, 0, 0);
}

static kith_probe code_query(kith_coding coding, const float *y, size_t width, float slack,
                             uint8_t *codes)
{
    kith_probe probe = {.codes = coding >= KITH_CODING_FLOAT_2 ? (const void *)y : codes};
    if (coding == KITH_CODING_DOT) {
        int32_t code_sum;
        probe.label = code_for_dot(y, width, slack, QUERY_CODE_MAX, 0, codes, &code_sum);
        probe.dot_start = -ROW_BIAS * code_sum;
    } else {
        probe.label = code_row(coding, y, width, slack, codes);
    }
    return probe;
}
