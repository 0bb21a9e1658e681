/* Scores steer an approximate search, so every table must give the same bits. Vectors are coded
 * within the limits of the most demanding instruction set, by steps that come from a maximum and
 * from integer sums. The codes' dot products are then exact, and nothing after them is fused. */

enum { SCORE_QUERY_MAX = 63 };

/* As longest_run, of the vector's rounded multiple. */
INLINE float longest_coded_run(const float *y, size_t width, float factor)
{
    int32_t longest_sq = 0;
    for (size_t first = 0; first < width; first += RUN_COLUMNS) {
        i32v squares = {0};
        for (size_t i = first; i < kith_min(first + RUN_COLUMNS, width); i += F32_LANES) {
            const f32v rounded = f32_round(f32_load(y + i) * factor);
            squares += __builtin_convertvector(rounded * rounded, i32v);
        }
        const int32_t high = i32_sum(squares & in_high_half()), low = i32_sum(squares) - high;
        longest_sq = low > longest_sq ? low : longest_sq;
        longest_sq = high > longest_sq ? high : longest_sq;
    }
    return sqrtf((float)longest_sq);
}

static kith_coded_query code_for_scores(const float *y, size_t width, float error_bound,
                                        bool is_query, uint8_t *codes)
{
    f32v largest = f32_all(0x1p-40F);
    for (size_t i = 0; i < width; i += F32_LANES)
        largest = f32_max(largest, f32_abs(f32_load(y + i)));
    const float least_step = f32_largest(largest) / (float)(is_query ? SCORE_QUERY_MAX : INT8_MAX);
    /* Rounding shortened a run by at most sqrt(32) / 2. */
    const float excess = (longest_coded_run(y, width, 1 / least_step) + 3) /
                         (float)(is_query ? QUERY_RUN_LENGTH : ROW_RUN_LENGTH);
    const uint32_t step_bits = high_half_above(excess > 1 ? least_step * excess : least_step);
    const kith_code_header header = code_by_step(step_bits, y, width, error_bound, is_query, codes);
    if (is_query)
        write_dot_starts((const int8_t *)codes, width, HAS_SHORT_SUMS, codes + width);
    return (kith_coded_query){.codes = codes, .header = header, .dot_starts = codes + width};
}

INLINE void keep_scores(const panel *rows, const f32v *scores, kith_shortlist *list)
{
    unsigned masks[TILE_VECTORS], any = 0;
    UNROLL
    for (size_t v = 0; v < TILE_VECTORS; v++)
        any |= masks[v] = f32_at_most(scores[v], f32_all(list->limit));
    if (__builtin_expect(!any, true))
        return;
    size_t n = list->n;
    UNROLL
    for (size_t v = 0; v < TILE_VECTORS; v++) {
        const u32v positions =
            (u32v)lane_numbers() + (rows->first_position + (uint32_t)(v * F32_LANES));
        store_picked(list->bounds + n, (i32v)scores[v], masks[v]);
        store_picked(list->positions + n, (i32v)positions, masks[v]);
        n += (size_t)__builtin_popcount(masks[v]);
    }
    list->n = n;
}

/* Writes to `all` if there is one, and else to the shortlists. */
INLINE void score_tile(size_t n_queries, const panel *rows, const kith_coded_query *const *queries,
                       float *all, size_t stride)
{
    tile_sums sums;
    multiply_codes(n_queries, rows, queries, sums);
    const float weight = all || !queries[0]->is_product ? 1 : 0;
    f32v steps[TILE_VECTORS], sizes[TILE_VECTORS];
    UNROLL
    for (size_t v = 0; v < TILE_VECTORS; v++) {
        steps[v] = (f32v)((u32v)row_error_bounds(rows, v) << 16);
        sizes[v] = row_sizes(rows, v) * weight + row_error_bounds(rows, v) * 0;
    }
    UNROLL
    for (size_t q = 0; q < n_queries; q++) {
        const float factor = -2 * kith_header_step(queries[q]->header);
        f32v scores[TILE_VECTORS];
        UNROLL
        for (size_t v = 0; v < TILE_VECTORS; v++)
            scores[v] = f32_from_i32(sums[q][v]) * steps[v] * factor + sizes[v];
        if (all)
            memcpy(all + q * stride, scores, sizeof scores);
        else
            keep_scores(rows, scores, queries[q]->shortlist);
    }
}

/* A panel stays in the first-level cache while the queries take turns. */
INLINE void score_panels(const kith_panels *panels, const kith_coded_query *const *queries,
                         size_t n_queries, float *all, size_t stride)
{
    const size_t n_rows = panel_shape(KITH_CODING_DOT).rows;
    panel rows = {.words = panels->bytes,
                  .n_groups = panels->n_groups,
                  .first_position = panels->first_position};
    for (size_t i = 0; i < panels->n_panels; i++, rows.first_position += (uint32_t)n_rows) {
        rows.sizes = rows.words + n_rows * sizeof(uint32_t);
        rows.codes = rows.words + n_rows * sizeof(kith_code_header);
        size_t q = 0;
        for (; q + TILE_QUERIES <= n_queries; q += TILE_QUERIES)
            score_tile(TILE_QUERIES, &rows, queries + q, all ? all + q * stride + i * n_rows : NULL,
                       stride);
        for (; q + 2 <= n_queries; q += 2)
            score_tile(2, &rows, queries + q, all ? all + q * stride + i * n_rows : NULL, stride);
        if (q < n_queries)
            score_tile(1, &rows, queries + q, all ? all + q * stride + i * n_rows : NULL, stride);
        rows.words = rows.codes + rows.n_groups * TILE_VECTORS * VECTOR_BYTES;
    }
}

__attribute__((nonnull)) static void score_codes(const kith_panels *panels,
                                                 const kith_coded_query *const *queries,
                                                 size_t n_queries, float *scores, size_t stride)
{
    score_panels(panels, queries, n_queries, scores, stride);
}

static void scan_scores(const kith_panels *panels, const kith_coded_query *const *queries,
                        size_t n_queries)
{
    score_panels(panels, queries, n_queries, NULL, 0);
}

/* The highest bound that is at most `cutoff`. The list is padded with infinity. */
INLINE float highest_within(const kith_shortlist *list, float cutoff)
{
    f32v highest = f32_all(-FLT_MAX);
    for (size_t i = 0; i < list->n; i += F32_LANES) {
        const f32v bounds = f32_load(list->bounds + i);
        const i32v is_within = bounds <= cutoff;
        highest =
            f32_max(highest, (f32v)(((i32v)bounds & is_within) | ((i32v)highest & ~is_within)));
    }
    return f32_largest(highest);
}

static float lowest_of(const float *values, size_t n)
{
    f32v lowest = f32_all(INFINITY);
    for (size_t i = 0; i < n; i += F32_LANES)
        lowest = f32_min(lowest, f32_load(values + i));
    return -f32_largest(-lowest);
}

static float kth_lowest(const kith_shortlist *list, size_t k)
{
    enum { N_BISECTIONS = 24 };
    f32_store(list->bounds + list->n, f32_all(INFINITY));
    float low = lowest_of(list->bounds, list->n), high = highest_within(list, FLT_MAX);
    for (size_t i = 0, n_within = list->n; i < N_BISECTIONS && n_within != k; i++) {
        const float middle = low / 2 + high / 2;
        n_within = count_at_most(list, middle);
        low = n_within < k ? middle : low;
        high = n_within < k ? high : middle;
    }
    return highest_within(list, high);
}

static void trim(kith_shortlist *list)
{
    f32_store(list->bounds + list->n, f32_all(NAN));
    size_t n_kept = 0;
    for (size_t i = 0, n = list->n; i < n; i += F32_LANES) {
        const f32v bounds = f32_load(list->bounds + i);
        const unsigned keep = f32_at_most(bounds, f32_all(list->limit));
        store_picked(list->positions + n_kept, i32_load(list->positions + i), keep);
        store_picked(list->bounds + n_kept, (i32v)bounds, keep);
        n_kept += (size_t)__builtin_popcount(keep);
    }
    list->n = n_kept;
}

static size_t pick_between(const float *values, size_t n, float low, float high, uint32_t *picks)
{
    size_t n_picks = 0;
    for (size_t i = 0; i < n; i += F32_LANES) {
        const f32v some = f32_load(values + i);
        const unsigned mask = f32_at_most(some, f32_all(high)) & ~f32_at_most(some, f32_all(low));
        if (!mask)
            continue;
        store_picked(picks + n_picks, lane_numbers() + (int32_t)i, mask);
        n_picks += (size_t)__builtin_popcount(mask);
    }
    return n_picks;
}
