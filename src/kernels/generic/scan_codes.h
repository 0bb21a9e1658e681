/* The tiles that scan codes: a few queries against one panel, with the selection fused in.
 *
 * With e for an error bound, d(q, x) >= d(q', x') - e(q) - e(x) in any norm. So a row can be within
 * the limit only if d(q', x') <= limit + e(q) + e(x), its reach. Each tile computes d(q', x') or
 * less, and a reach that is no less than that sum: limits and error bounds come inflated by
 * `rounding`. An infinite limit or error bound makes the reach infinite, never NaN, so the row
 * stays. */

/* `gaps` are the distances between stand-ins, or their squares. Gives a bit for each row. */
INLINE unsigned within_reach(kith_code_header query, f32v error_bounds, f32v gaps, bool is_squared,
                             float limit)
{
    const f32v reach = error_bounds + (limit + kith_header_error_bound(query));
    return f32_at_most(gaps, is_squared ? reach * reach : reach);
}

INLINE f32v bounds_of(kith_code_header query, f32v error_bounds, f32v gaps, bool is_squared)
{
    const f32v gap = is_squared ? f32_sqrt(f32_max(gaps, f32_all(0))) : gaps;
    return f32_max(gap * (1 - rounding) - (error_bounds + kith_header_error_bound(query)),
                   f32_all(0));
}

INLINE void append(f32v bounds, i32v positions, unsigned mask, kith_shortlist *shortlist)
{
    const kith_shortlist list = *shortlist;
    store_picked(list.bounds + list.n, (i32v)bounds, mask);
    store_picked(list.positions + list.n, positions, mask);
    shortlist->n = list.n + (size_t)__builtin_popcount(mask);
}

INLINE i32v positions_from(uint32_t first)
{
    return (i32v)((u32v)lane_numbers() + first);
}

INLINE void keep_within_reach(kith_code_header query, f32v error_bounds, f32v gaps, bool is_squared,
                              uint32_t first_position, kith_shortlist *list)
{
    append(bounds_of(query, error_bounds, gaps, is_squared), positions_from(first_position),
           within_reach(query, error_bounds, gaps, is_squared, list->limit), list);
}

/* Few tiles have a row to keep, so one branch tests them all. */
INLINE bool any_within_reach(const panel *rows, const kith_coded_query *coded, const f32v *gaps,
                             size_t n_vectors, bool is_squared)
{
    unsigned any = 0;
    UNROLL
    for (size_t v = 0; v < n_vectors; v++)
        any |= within_reach(coded->header, row_error_bounds(rows, v), gaps[v], is_squared,
                            coded->shortlist->limit);
    return __builtin_expect(any != 0, false);
}

INLINE void keep_of_panel(const panel *rows, const kith_coded_query *coded, const f32v *gaps,
                          size_t n_vectors, bool is_squared)
{
    UNROLL
    for (size_t v = 0; v < n_vectors; v++)
        keep_within_reach(coded->header, row_error_bounds(rows, v), gaps[v], is_squared,
                          rows->first_position + (uint32_t)(v * F32_LANES), coded->shortlist);
}

/* Dot tiles go through a run of panels in three loops, none of which waits for a branch: the
 * products, a quick test of each pair of vectors, and the bounds of the pairs that pass. */
enum { RUN_VECTORS = F32_LANES > 8 ? 16 : 32, RUN_PANELS = RUN_VECTORS / TILE_VECTORS };

/* The headers of a run's rows. */
typedef struct {
    f32v error_bounds[RUN_VECTORS], steps[RUN_VECTORS], sizes[RUN_VECTORS];
    size_t n_vectors;
    uint32_t first_position;
    float largest_error_bound;
} run_headers;

/* The run that starts at panel i. */
INLINE kith_panels run_at(const kith_panels *panels, size_t i)
{
    const panel first = panel_at(KITH_CODING_DOT, panels, i);
    return (kith_panels){
        KITH_CODING_DOT,  first.words,          kith_min(RUN_PANELS, panels->n_panels - i),
        panels->n_groups, first.first_position, panels->sizes ? (const float *)first.sizes : NULL};
}

INLINE size_t next_tile_queries(size_t n_left)
{
    return n_left >= TILE_QUERIES ? TILE_QUERIES : kith_min(n_left, 2);
}

INLINE void read_headers(const kith_panels *panels, run_headers *run)
{
    f32v largest = {0};
    for (size_t i = 0; i < panels->n_panels; i++) {
        const panel rows = panel_at(KITH_CODING_DOT, panels, i);
        UNROLL
        for (size_t v = 0; v < TILE_VECTORS; v++) {
            const f32v errors = row_error_bounds(&rows, v);
            run->error_bounds[i * TILE_VECTORS + v] = errors;
            run->steps[i * TILE_VECTORS + v] = steps_of(errors);
            run->sizes[i * TILE_VECTORS + v] = row_sizes(&rows, v);
            largest = f32_max(largest, errors);
        }
    }
    run->n_vectors = panels->n_panels * TILE_VECTORS;
    run->first_position = panels->first_position;
    run->largest_error_bound = f32_largest(largest);
}

/* |q' - x'|^2 = |q'|^2 + |x'|^2 - 2 q'.x', of which this leaves out the first term. The dot product
 * of the codes is exact. Each rounding after it is below 2^-23 (|q'|^2 + |x'|^2), and the sizes
 * were shrunk by more than all of them. */
INLINE f32v partial_gaps(kith_code_header query, i32v sums, f32v steps, f32v sizes)
{
    return f32_fma(f32_from_i32(sums) * steps, f32_all(-2 * kith_header_step(query)), sizes);
}

INLINE f32v sums_to_gaps(const run_headers *run, kith_code_header query, tile_sums *sums, size_t q,
                         size_t v)
{
    return partial_gaps(query, sums[v / TILE_VECTORS][q][v % TILE_VECTORS], run->steps[v],
                        run->sizes[v]);
}

/* A bit for each pair of vectors that has a gap of at most `most`. */
INLINE unsigned find_hits(const run_headers *run, kith_code_header query, f32v most,
                          tile_sums *sums, size_t q, size_t n_vectors)
{
    unsigned hits = 0;
    UNROLL
    for (size_t v = 0; v < RUN_VECTORS; v += 2)
        if (v < n_vectors)
            hits |= (unsigned)((f32_at_most(sums_to_gaps(run, query, sums, q, v), most) |
                                f32_at_most(sums_to_gaps(run, query, sums, q, v + 1), most)) != 0)
                    << v / 2;
    return hits;
}

INLINE unsigned test_run(const run_headers *run, const kith_coded_query *coded, tile_sums *sums,
                         size_t q)
{
    const kith_code_header query = coded->header;
    const float reach =
        coded->shortlist->limit + kith_header_error_bound(query) + run->largest_error_bound;
    const f32v most = f32_all(reach * reach - query.size);
    /* With a constant count, the loop has no branch. */
    return run->n_vectors == RUN_VECTORS ? find_hits(run, query, most, sums, q, RUN_VECTORS)
                                         : find_hits(run, query, most, sums, q, run->n_vectors);
}

INLINE void keep_hits(const run_headers *run, const kith_coded_query *coded, tile_sums *sums,
                      size_t q, unsigned hits)
{
    const kith_code_header query = coded->header;
    kith_shortlist list = *coded->shortlist;
    do {
        const size_t first = 2 * (size_t)__builtin_ctz(hits);
        UNROLL
        for (size_t v = first; v < first + 2; v++)
            keep_within_reach(query, run->error_bounds[v],
                              sums_to_gaps(run, query, sums, q, v) + query.size, true,
                              run->first_position + (uint32_t)(v * F32_LANES), &list);
    } while (hits &= hits - 1);
    coded->shortlist->n = list.n;
}

/* All the tests come first, so that no branch waits for one. */
INLINE void keep_near(const run_headers *run, const kith_coded_query *const *coded_queries,
                      size_t n_queries, tile_sums *sums)
{
    unsigned hits[TILE_QUERIES], with_hits = 0;
    for (size_t q = 0; q < n_queries; q++) {
        hits[q] = test_run(run, coded_queries[q], sums, q);
        with_hits |= (unsigned)(hits[q] != 0) << q;
    }
    for (; with_hits; with_hits &= with_hits - 1) {
        const size_t q = (size_t)__builtin_ctz(with_hits);
        keep_hits(run, coded_queries[q], sums, q, hits[q]);
    }
}

/* q.x <= q'.x' + |q| e(x) + e(q) |x|, and a length is at most its stand-in's plus its error bound.
 * Each term is in proportion to the row's own length, so rows of any size are told apart as well.
 * All the roundings are below a few of |q'| |x'|, which e(q) is widened by. No factor is 0, so an
 * infinite one gives no NaN. */
typedef struct {
    float step, length, error_bound;
} product_terms;

INLINE product_terms product_terms_of(kith_code_header query)
{
    const float length = sqrtf(query.size) + kith_header_error_bound(query);
    return (product_terms){kith_header_step(query), length * (1 + 2 * rounding),
                           kith_header_error_bound(query) + 4 * rounding * length};
}

/* Stands for minus infinity, as bounds are finite. */
static const float lowest_bound = -0x1p100F;

INLINE f32v product_bounds(product_terms query, i32v sums, f32v error_bounds, f32v lengths)
{
    const f32v slack = f32_fma(error_bounds, f32_all(query.length), lengths * query.error_bound);
    return -f32_fma(f32_from_i32(sums) * steps_of(error_bounds), f32_all(query.step), slack);
}

/* Here the run's sizes are lengths. */
INLINE void keep_large_products(const run_headers *run, const kith_coded_query *coded,
                                tile_sums *sums, size_t q)
{
    const product_terms terms = product_terms_of(coded->header);
    kith_shortlist list = *coded->shortlist;
    for (size_t v = 0; v < run->n_vectors; v++) {
        const f32v bounds = product_bounds(terms, sums[v / TILE_VECTORS][q][v % TILE_VECTORS],
                                           run->error_bounds[v], run->sizes[v]);
        const unsigned mask = f32_at_most(bounds, f32_all(list.limit));
        if (__builtin_expect(mask != 0, false))
            append(f32_max(bounds, f32_all(lowest_bound)),
                   positions_from(run->first_position + (uint32_t)(v * F32_LANES)), mask, &list);
    }
    coded->shortlist->n = list.n;
}

NOINLINE void scan_run(const kith_panels *panels, const kith_coded_query *const *coded_queries,
                       size_t n_coded)
{
    const bool is_product = coded_queries[0]->is_product;
    run_headers run;
    for (size_t first = 0, n; first < n_coded; first += n) {
        n = next_tile_queries(n_coded - first);
        tile_sums sums[RUN_PANELS];
        multiply_panels(n, panels, coded_queries + first, sums);
        /* The headers lie between the codes, so the first product brings them into the cache. */
        if (first == 0) {
            read_headers(panels, &run);
            for (size_t v = 0; is_product && v < run.n_vectors; v++)
                run.sizes[v] = f32_sqrt(run.sizes[v]) + run.error_bounds[v];
        }
        for (size_t q = 0; is_product && q < n; q++)
            keep_large_products(&run, coded_queries[first + q], sums, q);
        if (!is_product)
            keep_near(&run, coded_queries + first, n, sums);
    }
}

static void scan_dots(const kith_panels *panels, const kith_coded_query *const *coded_queries,
                      size_t n_coded)
{
    for (size_t i = 0; n_coded > 0 && i < panels->n_panels; i += RUN_PANELS) {
        const kith_panels run = run_at(panels, i);
        scan_run(&run, coded_queries, n_coded);
    }
}

/* In each column, a difference is that of the clamped values plus that of the excesses, and the
 * excesses' differences add up to at least the difference of their norms. A sum over the first
 * columns is a bound too, which is often enough for the whole tile. */
INLINE void sad_tile(size_t n_queries, const panel *rows,
                     const kith_coded_query *const *coded_queries)
{
    enum { LEAST_GROUPS = KITH_SAD_LEAST_COLUMNS / 8 };
    tile_sums sums = {0};
    f32v gaps[TILE_QUERIES][TILE_VECTORS / 2];
    size_t group = 0, end = kith_min(kith_max(rows->n_groups / 2, LEAST_GROUPS), rows->n_groups);
    do {
        add_groups(KITH_CODING_SAD, n_queries, rows, coded_queries, group, end, sums);
        bool any = false;
        UNROLL
        for (size_t q = 0; q < n_queries; q++) {
            UNROLL
            for (size_t v = 0; v < TILE_VECTORS / 2; v++)
                gaps[q][v] = f32_from_i32(sad_merge(sums[q][2 * v], sums[q][2 * v + 1])) +
                             f32_abs(row_sizes(rows, v) - coded_queries[q]->header.size);
            any |= any_within_reach(rows, coded_queries[q], gaps[q], TILE_VECTORS / 2, false);
        }
        if (!any)
            return;
        group = end;
        end = kith_min(end + kith_max(rows->n_groups / 8, LEAST_GROUPS / 4), rows->n_groups);
    } while (group < rows->n_groups);
    for (size_t q = 0; q < n_queries; q++)
        keep_of_panel(rows, coded_queries[q], gaps[q], TILE_VECTORS / 2, false);
}

INLINE f32v add_difference(kith_norm norm, f32v sum, f32v difference)
{
    if (norm == KITH_NORM_2)
        return f32_fma(difference, difference, sum);
    return norm == KITH_NORM_1 ? sum + f32_abs(difference) : f32_max(sum, f32_abs(difference));
}

/* Direct differences, so that the error is relative to the distance and not to the vectors. */
INLINE void float_tile(kith_norm norm, size_t n_queries, const panel *rows,
                       const kith_coded_query *const *coded_queries)
{
    const float *queries[TILE_QUERIES];
    f32v sums[TILE_QUERIES][TILE_VECTORS] = {0};
    UNROLL
    for (size_t q = 0; q < n_queries; q++)
        queries[q] = coded_queries[q]->codes;
    size_t group = 0;
    do {
        UNROLL
        for (size_t q = 0; q < n_queries; q++) {
            f32v query = f32_all(queries[q][group]);
            UNROLL
            for (size_t v = 0; v < TILE_VECTORS; v++)
                sums[q][v] =
                    add_difference(norm, sums[q][v], (f32v)row_codes(rows, group, v) - query);
        }
    } while (++group < rows->n_groups);
    f32v shrink = f32_all(1 - sum_rounding(rows->n_groups));
    UNROLL
    for (size_t q = 0; q < n_queries; q++) {
        f32v gaps[TILE_VECTORS];
        UNROLL
        for (size_t v = 0; v < TILE_VECTORS; v++) /* the size is 0, or NaN for padding */
            gaps[v] = f32_fma(sums[q][v], shrink, row_sizes(rows, v));
        if (any_within_reach(rows, coded_queries[q], gaps, TILE_VECTORS, norm == KITH_NORM_2))
            keep_of_panel(rows, coded_queries[q], gaps, TILE_VECTORS, norm == KITH_NORM_2);
    }
}

INLINE void scan_group(kith_coding coding, size_t n_queries, const kith_panels *panels,
                       const kith_coded_query *const *coded_queries)
{
    for (size_t i = 0; i < panels->n_panels; i++) {
        const panel rows = panel_at(coding, panels, i);
        if (coding == KITH_CODING_SAD)
            sad_tile(n_queries, &rows, coded_queries);
        else
            float_tile((kith_norm)(coding - KITH_CODING_FLOAT_2), n_queries, &rows, coded_queries);
    }
}

INLINE void scan_coded(kith_coding coding, const kith_panels *panels,
                       const kith_coded_query *const *coded_queries, size_t n_coded)
{
    size_t i = 0;
    for (; i + TILE_QUERIES <= n_coded; i += TILE_QUERIES)
        scan_group(coding, TILE_QUERIES, panels, coded_queries + i);
    for (; i + 2 <= n_coded; i += 2)
        scan_group(coding, 2, panels, coded_queries + i);
    if (i < n_coded)
        scan_group(coding, 1, panels, coded_queries + i);
}

static void scan_codes(const kith_panels *panels, const kith_coded_query *const *coded_queries,
                       size_t n_coded)
{
    if (panels->coding == KITH_CODING_DOT)
        scan_dots(panels, coded_queries, n_coded);
    else if (panels->coding == KITH_CODING_SAD)
        scan_coded(KITH_CODING_SAD, panels, coded_queries, n_coded);
    else if (panels->coding == KITH_CODING_FLOAT_2)
        scan_coded(KITH_CODING_FLOAT_2, panels, coded_queries, n_coded);
    else if (panels->coding == KITH_CODING_FLOAT_1)
        scan_coded(KITH_CODING_FLOAT_1, panels, coded_queries, n_coded);
    else
        scan_coded(KITH_CODING_FLOAT_MAX, panels, coded_queries, n_coded);
}
