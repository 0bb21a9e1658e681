/* From a float vector to its codes and header. Coordinates are at most 2^40 in size, so nothing
 * here or in a tile overflows, and error bounds are at least 2^-40, which covers every
 * underflow. */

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

/* A vector whose error bound is too large to matter gets an infinite one and a step of 0, since any
 * low bits would turn that infinity into a NaN. */
INLINE kith_code_header make_header(float error_bound, uint32_t step_bits, float size)
{
    if (!(error_bound < 0x1p50F))
        return (kith_code_header){.error_and_step = 0x7f800000};
    return (kith_code_header){high_half_above(error_bound * (1 + rounding)) << 16 | step_bits,
                              size};
}

/* Short sums wrap at 16 bits, which does no harm if the true sum fits. A half lane adds up 32 of a
 * run's columns, and by Cauchy-Schwarz that sum is at most the product of the two vectors' lengths
 * there. So steps are made long enough to keep those lengths within these. Rounding the codes adds
 * at most sqrt(32) / 2 to each, and 253 * 128 is below 2^15. */
enum { RUN_COLUMNS = 64, ROW_RUN_LENGTH = 250, QUERY_RUN_LENGTH = 125 };

/* The columns of a group of four go to the halves of a lane in pairs. */
INLINE i32v in_high_half(void)
{
    return (lane_numbers() & 2) != 0;
}

INLINE float longest_run(const float *y, size_t width)
{
    float longest_sq = 0;
    for (size_t first = 0; first < width; first += RUN_COLUMNS) {
        f32v squares = {0};
        for (size_t i = first; i < kith_min(first + RUN_COLUMNS, width); i += F32_LANES)
            squares = f32_fma(f32_load(y + i), f32_load(y + i), squares);
        float low = f32_sum((f32v)((i32v)squares & ~in_high_half()));
        float high = f32_sum((f32v)((i32v)squares & in_high_half()));
        longest_sq = low > longest_sq ? low : longest_sq;
        longest_sq = high > longest_sq ? high : longest_sq;
    }
    return sqrtf(longest_sq);
}

/* The step has 8 significant bits, so that step * code is exact. */
INLINE uint32_t select_step(const float *y, size_t width, bool is_query, bool for_short_sums)
{
    f32v largest = f32_all(0x1p-40F);
    for (size_t i = 0; i < width; i += F32_LANES) {
        const f32v values = f32_load(y + i);
        largest = f32_max(largest, f32_abs(values));
        /* Two products also share 16 bits, and saturate there. Two codes of one sign come to at
         * most 128 once they are rounded, and 128 * 255 fits. */
        if (HAS_SHORT_SUMS && is_query)
            largest = f32_max(largest, f32_abs(values + (f32v)((u64v)values >> 32)));
    }
    float step = f32_largest(largest) / INT8_MAX;
    float least = 0;
    if (for_short_sums)
        least = longest_run(y, width) / (float)(is_query ? QUERY_RUN_LENGTH : ROW_RUN_LENGTH);
    return high_half_above(step > least ? step : least);
}

/* But for the error bound, the result has the same bits from every table. */
INLINE kith_code_header code_by_step(uint32_t step_bits, const float *y, size_t width,
                                     float error_bound, bool is_query, uint8_t *codes)
{
    float step = kith_float_from_bits(step_bits << 16);
    float inverse = 1 / step;

    f32v residuals_sq = {0};
    i32v squares = {0};
    for (size_t i = 0; i < width; i += F32_LANES) {
        f32v value = f32_load(y + i);
        f32v rounded = f32_round(value * inverse);
        f32v residual = value - rounded * step;
        residuals_sq = f32_fma(residual, residual, residuals_sq);
        i32v code = __builtin_convertvector(rounded, i32v);
        squares += code * code;
        store_bytes(codes + i, code + (is_query ? 0 : ROW_BIAS));
    }
    error_bound += sqrtf(f32_sum(residuals_sq)) * (1 + sum_rounding(width));
    return make_header(error_bound, step_bits,
                       step * step * (float)i32_sum(squares) * (1 - rounding));
}

INLINE kith_code_header code_for_dot(kith_coding coding, const float *y, size_t width,
                                     float error_bound, bool is_query, uint8_t *codes)
{
    const bool for_short_sums = HAS_SHORT_SUMS && coding == KITH_CODING_DOT;
    return code_by_step(select_step(y, width, is_query, for_short_sums), y, width, error_bound,
                        is_query, codes);
}

/* What rows of zeros would add up to, negated. */
INLINE void write_dot_starts(const int8_t *codes, size_t width, bool for_short_sums,
                             uint8_t *starts)
{
    const size_t run_columns = for_short_sums ? RUN_COLUMNS : width;
    for (size_t first = 0; first < width; first += run_columns, starts += sizeof(int32_t)) {
        u32x4 lows = {0}, highs = {0};
        for (size_t j = first; j < kith_min(first + run_columns, width); j += sizeof lows) {
            u32x4 bytes; /* each plus 128, so that none is negative */
            memcpy(&bytes, codes + j, sizeof bytes);
            bytes ^= 0x80808080;
            const u32x4 pairs = (bytes & 0xff00ff) + (bytes >> 8 & 0xff00ff);
            lows += (pairs & 0xffff) - 256;
            highs += (pairs >> 16) - 256;
        }
        const uint32_t low = -(ROW_BIAS * (lows[0] + lows[1] + lows[2] + lows[3]));
        const uint32_t high = -(ROW_BIAS * (highs[0] + highs[1] + highs[2] + highs[3]));
        const uint32_t start = for_short_sums ? (uint16_t)low | high << 16 : low + high;
        memcpy(starts, &start, sizeof start);
    }
}

INLINE kith_code_header code_for_sad(const float *y, size_t width, float error_bound,
                                     uint8_t *codes)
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
    return make_header(error_bound + residual + (residual + excess) * sum_rounding(width), 0,
                       excess);
}

static kith_code_header code_row(kith_coding coding, const float *y, size_t width,
                                 float error_bound, uint8_t *codes)
{
    if (coding <= KITH_CODING_DOT)
        return code_for_dot(coding, y, width, error_bound, false, codes);
    if (coding == KITH_CODING_SAD)
        return code_for_sad(y, width, error_bound, codes);
    return make_header(error_bound, 0, 0);
}

static kith_coded_query code_query(kith_coding coding, const float *y, size_t width,
                                   float error_bound, uint8_t *codes)
{
    kith_coded_query coded = {.codes = coding >= KITH_CODING_FLOAT_2 ? (const void *)y : codes};
    if (coding <= KITH_CODING_DOT) {
        coded.header = code_for_dot(coding, y, width, error_bound, true, codes);
        write_dot_starts((const int8_t *)codes, width, HAS_SHORT_SUMS && coding == KITH_CODING_DOT,
                         codes + width);
        coded.dot_starts = codes + width;
    } else {
        coded.header = code_row(coding, y, width, error_bound, codes);
    }
    return coded;
}
