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

INLINE f32v scores_of(const run_headers *run, float factor, tile_sums *sums, size_t q, size_t v)
{
    return f32_from_i32(sums[v / TILE_VECTORS][q][v % TILE_VECTORS]) * run->steps[v] * factor +
           run->sizes[v];
}

INLINE void keep_scores(const run_headers *run, const kith_coded_query *coded, tile_sums *sums,
                        size_t q)
{
    const float factor = -2 * kith_header_step(coded->header);
    kith_shortlist list = *coded->shortlist;
    const f32v limit = f32_all(list.limit);
    uint32_t hits = 0;
    for (size_t v = run->n_vectors; v-- > 0;)
        hits = 2 * hits + (f32_at_most(scores_of(run, factor, sums, q, v), limit) != 0);
    for (; hits; hits &= hits - 1) {
        const size_t v = (size_t)__builtin_ctz(hits);
        const f32v scores = scores_of(run, factor, sums, q, v);
        append(scores, positions_from(run->first_position + (uint32_t)(v * F32_LANES)),
               f32_at_most(scores, limit), &list);
    }
    coded->shortlist->n = list.n;
}

/* Writes to `all` if there is one, and else to the shortlists. */
static void score_codes(const kith_panels *panels, const kith_coded_query *const *queries,
                        size_t n_queries, float *all, size_t stride)
{
    for (size_t i = 0; i < panels->n_panels; i += RUN_PANELS) {
        const kith_panels some = run_at(panels, i);
        run_headers run;
        read_headers(&some, &run);
        for (size_t v = 0; !all && v < run.n_vectors; v++) /* 0 times infinity is NaN */
            run.sizes[v] = run.sizes[v] * (float)!queries[0]->is_product + run.error_bounds[v] * 0;
        for (size_t first = 0, n; first < n_queries; first += n) {
            tile_sums sums[RUN_PANELS];
            multiply_panels(n = next_tile_queries(n_queries - first), &some, queries + first, sums);
            for (size_t q = 0; !all && q < n; q++)
                keep_scores(&run, queries[first + q], sums, q);
            for (size_t q = 0; all && q < n; q++) {
                const float factor = -2 * kith_header_step(queries[first + q]->header);
                float *scores = all + (first + q) * stride + i * TILE_VECTORS * F32_LANES;
                for (size_t v = 0; v < run.n_vectors; v++)
                    f32_store(scores + v * F32_LANES, scores_of(&run, factor, sums, q, v));
            }
        }
    }
}

static void scan_scores(const kith_panels *panels, const kith_coded_query *const *queries,
                        size_t n_queries)
{
    score_codes(panels, queries, n_queries, NULL, 0);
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
