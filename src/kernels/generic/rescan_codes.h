/* Bounding a shortlist's rows again, by their whole codes, as the dot tiles do. */

/* Fine codes meet a row's even and odd bytes apart, so each KITH_CODE_PAD of them are dealt
 * likewise. Their length is below 2^15, and a row's at most 127 * 2^8, so that a dot product fits.
 */
static kith_coded_query code_query_finely(const float *y, size_t width, float error_bound,
                                          uint8_t *codes)
{
    enum { LENGTH = 32000 };
    f32v squares = f32_all(0x1p-80F);
    for (size_t i = 0; i < width; i += F32_LANES)
        squares = f32_fma(f32_load(y + i), f32_load(y + i), squares);
    const uint32_t step_bits = high_half_above(sqrtf(f32_sum(squares)) / LENGTH);
    const float step = kith_float_from_bits(step_bits << 16);
    const size_t n_padded = kith_round_up(width, KITH_CODE_PAD);
    uint32_t length_sq = 0, start = 0;
    for (size_t first = 0; first < n_padded; first += KITH_CODE_PAD) {
        int16_t rounded[KITH_CODE_PAD] = {0}, dealt[2][KITH_CODE_PAD / 2];
        length_sq +=
            round_to_shorts(y + first, kith_min(width - first, KITH_CODE_PAD), 1 / step, rounded);
        for (size_t j = 0; j < KITH_CODE_PAD / 2; j++) {
            dealt[0][j] = rounded[2 * j];
            dealt[1][j] = rounded[2 * j + 1];
            start -= 128 * (uint32_t)(rounded[2 * j] + rounded[2 * j + 1]);
        }
        memcpy(codes + 2 * first, dealt, sizeof dealt);
    }
    memcpy(codes + 2 * n_padded, &start, sizeof start);
    /* Half a step a coordinate, and the roundings of a value of up to 2^15 steps. */
    error_bound += 0.51F * step * sqrtf((float)width);
    return (kith_coded_query){
        .codes = codes,
        .header =
            make_header(error_bound, step_bits, step * step * (float)length_sq * (1 - rounding)),
        .dot_starts = codes + 2 * n_padded,
        .is_fine = true};
}

INLINE i32v fine_step(i32v sum, i32v row, const uint8_t *evens)
{
    const u32v bytes = (u32v)row ^ (ROW_BIAS ? 0 : 0x80808080);
    sum = wide_step(sum, (i32v)(bytes & 0xff00ff), i32_load(evens));
    return wide_step(sum, (i32v)(bytes >> 8 & 0xff00ff), i32_load(evens + KITH_CODE_PAD));
}

/* Sums may wrap on the way, which does no harm, since the true ones fit. */
INLINE u32x4 multiply_4(bool is_fine, const kith_coded_rows *rows, const uint32_t *positions,
                        const kith_coded_query *coded)
{
    const uint8_t *query = coded->codes;
    u32v sums[4] = {0};
    for (size_t j = 0; j < rows->width; j += KITH_CODE_PAD) {
        UNROLL
        for (size_t at = 0; at < KITH_CODE_PAD; at += VECTOR_BYTES) {
            UNROLL
            for (size_t r = 0; r < 4; r++) {
                const i32v row = i32_load(rows->codes + positions[r] * rows->width + j + at);
                sums[r] = (u32v)(is_fine ? fine_step((i32v)sums[r], row, query + 2 * j + at)
                                         : dot_step((i32v)sums[r], row, i32_load(query + j + at)));
            }
        }
    }
    return u32_sum_4(sums) + (uint32_t)repeat_4(coded->dot_starts)[0];
}

INLINE f32v rescanned_bounds(const kith_coded_query *coded, i32v sums, f32v error_bounds,
                             f32v sizes)
{
    const kith_code_header query = coded->header;
    if (coded->is_product)
        return f32_max(product_bounds(product_terms_of(query), sums, error_bounds,
                                      f32_sqrt(sizes) + error_bounds),
                       f32_all(lowest_bound));
    return bounds_of(query, error_bounds,
                     partial_gaps(query, sums, steps_of(error_bounds), sizes) + query.size, true);
}

static void rescan_codes(const kith_coded_rows *given, const kith_coded_query *coded, size_t first)
{
    const kith_coded_rows rows = *given;
    kith_shortlist list = *coded->shortlist;
    const size_t end = list.n;
    for (list.n = first; first < end; first += F32_LANES) {
        const size_t n = kith_min(end - first, F32_LANES);
        uint32_t sums[F32_LANES] = {0}, words[F32_LANES] = {0};
        float sizes[F32_LANES] = {0};
        for (size_t i = 0; i < n; i += 4) {
            uint32_t positions[4];
            UNROLL
            for (size_t r = 0; r < 4; r++) {
                positions[r] = list.positions[first + kith_min(i + r, n - 1)];
                words[i + r] = rows.headers[positions[r]].error_and_step;
                sizes[i + r] = rows.headers[positions[r]].size;
            }
            const u32x4 four = coded->is_fine ? multiply_4(true, &rows, positions, coded)
                                              : multiply_4(false, &rows, positions, coded);
            memcpy(sums + i, &four, sizeof four);
        }
        const f32v bounds =
            rescanned_bounds(coded, i32_load(sums), f32_load(words), f32_load(sizes));
        append(bounds, i32_load(list.positions + first),
               f32_at_most(bounds, f32_all(list.limit)) & ((1U << n) - 1), &list);
    }
    coded->shortlist->n = list.n;
}
