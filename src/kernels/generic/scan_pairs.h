/* The dot tile for queries that are rows too. Its bound on a pair's distance holds whichever of the
 * two seeks the other, so a pair is kept if it may be within the limit of either. */

INLINE unsigned pairs_within_reach(const run_headers *run, kith_code_header query, f32v gaps,
                                   const float *row_limits, float limit, size_t v)
{
    const f32v limits = f32_max(f32_load(row_limits + v * F32_LANES), f32_all(limit));
    const f32v reach = run->error_bounds[v] + (limits + kith_header_error_bound(query));
    return f32_at_most(gaps, reach * reach);
}

INLINE void keep_pairs(const run_headers *run, const float *row_limits,
                       const kith_coded_query *coded, tile_sums *sums, size_t q)
{
    const kith_code_header query = coded->header;
    kith_shortlist list = *coded->shortlist;
    uint32_t hits = 0;
    for (size_t v = run->n_vectors; v-- > 0;)
        hits = 2 * hits +
               (pairs_within_reach(run, query, sums_to_gaps(run, query, sums, q, v) + query.size,
                                   row_limits, list.limit, v) != 0);
    for (; hits; hits &= hits - 1) {
        const size_t v = (size_t)__builtin_ctz(hits);
        const f32v gaps = sums_to_gaps(run, query, sums, q, v) + query.size;
        append(bounds_of(query, run->error_bounds[v], gaps, true),
               positions_from(run->first_position + (uint32_t)(v * F32_LANES)),
               pairs_within_reach(run, query, gaps, row_limits, list.limit, v), &list);
    }
    coded->shortlist->n = list.n;
}

static void scan_pairs(const kith_panels *panels, const float *row_limits,
                       const kith_coded_query *const *coded_queries, size_t n_coded)
{
    for (size_t i = 0; i < panels->n_panels;
         i += RUN_PANELS, row_limits += (size_t)RUN_VECTORS * F32_LANES) {
        const kith_panels some = run_at(panels, i);
        run_headers run;
        read_headers(&some, &run);
        for (size_t first = 0, n; first < n_coded; first += n) {
            tile_sums sums[RUN_PANELS];
            multiply_panels(n = next_tile_queries(n_coded - first), &some, coded_queries + first,
                            sums);
            for (size_t q = 0; q < n; q++)
                keep_pairs(&run, row_limits, coded_queries[first + q], sums, q);
        }
    }
}
