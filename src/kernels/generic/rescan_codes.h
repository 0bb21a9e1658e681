/* Bounding a shortlist's rows again, by their whole codes, as the dot tiles do. */

/* Sums may wrap on the way, which does no harm, since the true ones fit. */
INLINE u32x4 multiply_4(const kith_coded_rows *rows, const uint32_t *positions,
                        const kith_coded_query *coded)
{
    const uint8_t *query = coded->codes;
    u32v sums[4] = {0};
    for (size_t j = 0; j < rows->width; j += KITH_CODE_PAD) {
        UNROLL
        for (size_t part = 0; part < KITH_CODE_PAD / VECTOR_BYTES; part++) {
            const size_t at = j + part * VECTOR_BYTES;
            UNROLL
            for (size_t r = 0; r < 4; r++)
                sums[r] = (u32v)dot_step((i32v)sums[r],
                                         i32_load(rows->codes + positions[r] * rows->width + at),
                                         i32_load(query + at));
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
            const u32x4 four = multiply_4(&rows, positions, coded);
            memcpy(sums + i, &four, sizeof four);
        }
        const f32v bounds =
            rescanned_bounds(coded, i32_load(sums), f32_load(words), f32_load(sizes));
        append(bounds, i32_load(list.positions + first),
               f32_at_most(bounds, f32_all(list.limit)) & ((1U << n) - 1), &list);
    }
    coded->shortlist->n = list.n;
}
