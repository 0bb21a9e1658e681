/* The tiles that scan codes: a few queries against one panel, with the selection fused in.
 *
 * With e for an error bound, d(q, x) >= d(q', x') - e(q) - e(x) in any norm. So a row can be within
 * the limit only if d(q', x') <= limit + e(q) + e(x), its reach. Each tile computes d(q', x') or
 * less, and a reach that is no less than that sum: limits and error bounds come inflated by
 * `rounding`. An infinite limit or error bound makes the reach infinite, never NaN, so the row
 * stays. */

static kith_panel_shape panel_shape(kith_coding coding)
{
    if (coding == KITH_CODING_SAD)
        return (kith_panel_shape){(size_t)TILE_VECTORS * F32_LANES / 2, 8};
    return (kith_panel_shape){(size_t)TILE_VECTORS * F32_LANES, 4};
}

/* One panel, taken apart. */
typedef struct {
    const uint8_t *words, *sizes, *codes;
    size_t n_groups;
    uint32_t first_position;
} panel;

INLINE f32v row_error_bounds(const panel *rows, size_t vector)
{
    return f32_load(rows->words + vector * VECTOR_BYTES);
}

INLINE f32v row_sizes(const panel *rows, size_t vector)
{
    return f32_load(rows->sizes + vector * VECTOR_BYTES);
}

INLINE i32v row_codes(const panel *rows, size_t group, size_t vector)
{
    return i32_load(rows->codes + (group * TILE_VECTORS + vector) * VECTOR_BYTES);
}

/* `gaps` are the distances between stand-ins, or their squares. Few tiles have a row to keep, so
 * one branch tests them all. */
INLINE void keep_within_reach(const panel *rows, const kith_coded_query *coded, const f32v *gaps,
                              size_t n_vectors, bool is_squared)
{
    kith_shortlist *list = coded->shortlist;
    float error_bound = kith_header_error_bound(coded->header);
    float query_reach = list->limit + error_bound;
    unsigned masks[TILE_VECTORS];
    unsigned any = 0;
    UNROLL
    for (size_t v = 0; v < n_vectors; v++) {
        f32v reach = row_error_bounds(rows, v) + query_reach;
        masks[v] = f32_at_most(gaps[v], is_squared ? reach * reach : reach);
        any |= masks[v];
    }
    if (__builtin_expect(!any, true))
        return;

    size_t n = list->n;
    UNROLL
    for (size_t v = 0; v < n_vectors; v++) {
        f32v gap = is_squared ? f32_sqrt(f32_max(gaps[v], f32_all(0))) : gaps[v];
        f32v bound = gap * (1 - rounding) - (row_error_bounds(rows, v) + error_bound);
        u32v positions = (u32v)lane_numbers() + (rows->first_position + (uint32_t)(v * F32_LANES));
        store_picked(list->bounds + n, (i32v)f32_max(bound, f32_all(0)), masks[v]);
        store_picked(list->positions + n, (i32v)positions, masks[v]);
        n += (size_t)__builtin_popcount(masks[v]);
    }
    list->n = n;
}

/* What a dot tile asks of a query again and again. */
typedef struct {
    float factor; /* of a row's step times the codes' dot product */
    float most;   /* for the gap less the query's size, at the panels' largest error bound */
} dot_terms;

INLINE dot_terms dot_terms_of(const kith_coded_query *coded, float largest_error_bound)
{
    float reach =
        coded->shortlist->limit + kith_header_error_bound(coded->header) + largest_error_bound;
    return (dot_terms){-2 * kith_header_step(coded->header), reach * reach - coded->header.size};
}

typedef i32v tile_sums[TILE_QUERIES][TILE_VECTORS];

/* Adds the groups from `group` up to `end` to the sums. */
INLINE void add_groups(kith_coding coding, size_t n_queries, const panel *rows,
                       const kith_coded_query *const *coded_queries, size_t group, size_t end,
                       tile_sums sums)
{
    const uint8_t *queries[TILE_QUERIES];
    UNROLL
    for (size_t q = 0; q < n_queries; q++)
        queries[q] = coded_queries[q]->codes;
    const bool is_sad = coding == KITH_CODING_SAD;
    do {
        UNROLL
        for (size_t q = 0; q < n_queries; q++) {
            i32v query =
                is_sad ? repeat_8(queries[q] + 8 * group) : repeat_4(queries[q] + 4 * group);
            UNROLL
            for (size_t v = 0; v < TILE_VECTORS; v++)
                sums[q][v] = is_sad ? sad_step(sums[q][v], row_codes(rows, group, v), query)
                                    : short_step(sums[q][v], row_codes(rows, group, v), query);
        }
    } while (++group < end);
}

enum { RUN_GROUPS = HAS_SHORT_SUMS ? RUN_COLUMNS / 4 : KITH_MAX_CODE_WIDTH };

INLINE void add_run(size_t n_queries, const panel *rows,
                    const kith_coded_query *const *coded_queries, size_t run, bool is_first,
                    tile_sums totals)
{
    tile_sums sums;
    UNROLL
    for (size_t q = 0; q < n_queries; q++) {
        UNROLL
        for (size_t v = 0; v < TILE_VECTORS; v++)
            sums[q][v] = repeat_4(coded_queries[q]->dot_starts + 4 * run);
    }
    add_groups(KITH_CODING_DOT, n_queries, rows, coded_queries, run * RUN_GROUPS,
               kith_min((run + 1) * RUN_GROUPS, rows->n_groups), sums);
    UNROLL
    for (size_t q = 0; q < n_queries; q++) {
        UNROLL
        for (size_t v = 0; v < TILE_VECTORS; v++)
            totals[q][v] = short_total(sums[q][v]) + (is_first ? (i32v){0} : totals[q][v]);
    }
}

INLINE void multiply_codes(size_t n_queries, const panel *rows,
                           const kith_coded_query *const *coded_queries, tile_sums sums)
{
    add_run(n_queries, rows, coded_queries, 0, true, sums);
    for (size_t run = 1; HAS_SHORT_SUMS && run * RUN_GROUPS < rows->n_groups; run++)
        add_run(n_queries, rows, coded_queries, run, false, sums);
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

INLINE void product_tile(size_t n_queries, const panel *rows,
                         const kith_coded_query *const *coded_queries, const product_terms *terms)
{
    tile_sums sums;
    multiply_codes(n_queries, rows, coded_queries, sums);
    UNROLL
    for (size_t v = 0; v < TILE_VECTORS; v++) {
        const f32v errors = row_error_bounds(rows, v), steps = (f32v)((u32v)errors << 16);
        const f32v lengths = f32_sqrt(row_sizes(rows, v)) + errors;
        UNROLL
        for (size_t q = 0; q < n_queries; q++) {
            const f32v slack =
                f32_fma(errors, f32_all(terms[q].length), lengths * terms[q].error_bound);
            const f32v bounds =
                -f32_fma(f32_from_i32(sums[q][v]) * steps, f32_all(terms[q].step), slack);
            kith_shortlist *list = coded_queries[q]->shortlist;
            const unsigned mask = f32_at_most(bounds, f32_all(list->limit));
            if (__builtin_expect(!mask, true))
                continue;
            store_picked(list->bounds + list->n, (i32v)f32_max(bounds, f32_all(lowest_bound)),
                         mask);
            store_picked(list->positions + list->n,
                         lane_numbers() + (int32_t)(rows->first_position + v * F32_LANES), mask);
            list->n += (size_t)__builtin_popcount(mask);
        }
    }
}

/* |q' - x'|^2 = |q'|^2 + |x'|^2 - 2 q'.x'. The dot product of the codes is exact. Each rounding
 * after it is below 2^-23 (|q'|^2 + |x'|^2), and the sizes were shrunk by more than all of them. */
INLINE void dot_tile(size_t n_queries, const panel *rows,
                     const kith_coded_query *const *coded_queries, const dot_terms *terms)
{
    tile_sums sums;
    multiply_codes(n_queries, rows, coded_queries, sums);
    UNROLL
    for (size_t q = 0; q < n_queries; q++) {
        f32v gaps[TILE_VECTORS];
        unsigned any = 0;
        UNROLL
        for (size_t v = 0; v < TILE_VECTORS; v++) {
            f32v steps = (f32v)((u32v)row_error_bounds(rows, v) << 16);
            gaps[v] = f32_fma(f32_from_i32(sums[q][v]) * steps, f32_all(terms[q].factor),
                              row_sizes(rows, v));
            any |= f32_at_most(gaps[v], f32_all(terms[q].most));
        }
        if (__builtin_expect(!any, true))
            continue;
        UNROLL
        for (size_t v = 0; v < TILE_VECTORS; v++)
            gaps[v] += coded_queries[q]->header.size;
        keep_within_reach(rows, coded_queries[q], gaps, TILE_VECTORS, true);
    }
}

/* In each column, a difference is that of the clamped values plus that of the excesses, and the
 * excesses' differences add up to at least the difference of their norms. */
INLINE void sad_tile(size_t n_queries, const panel *rows,
                     const kith_coded_query *const *coded_queries)
{
    tile_sums sums = {0};
    add_groups(KITH_CODING_SAD, n_queries, rows, coded_queries, 0, rows->n_groups, sums);
    UNROLL
    for (size_t q = 0; q < n_queries; q++) {
        f32v gaps[TILE_VECTORS / 2];
        UNROLL
        for (size_t v = 0; v < TILE_VECTORS / 2; v++)
            gaps[v] = f32_from_i32(sad_merge(sums[q][2 * v], sums[q][2 * v + 1])) +
                      f32_abs(row_sizes(rows, v) - coded_queries[q]->header.size);
        keep_within_reach(rows, coded_queries[q], gaps, TILE_VECTORS / 2, false);
    }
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
        keep_within_reach(rows, coded_queries[q], gaps, TILE_VECTORS, norm == KITH_NORM_2);
    }
}

INLINE void scan_group(kith_coding coding, bool is_product, size_t n_queries,
                       const kith_panels *panels, const kith_coded_query *const *coded_queries,
                       float largest_error_bound)
{
    dot_terms terms[TILE_QUERIES];
    product_terms products[TILE_QUERIES];
    UNROLL
    for (size_t q = 0; q < n_queries; q++)
        if (is_product)
            products[q] = product_terms_of(coded_queries[q]->header);
        else
            terms[q] = dot_terms_of(coded_queries[q], largest_error_bound);
    const size_t n_rows = panel_shape(coding).rows;
    panel rows = {.n_groups = panels->n_groups, .first_position = panels->first_position};
    rows.words = panels->bytes;
    for (size_t i = panels->n_panels; i > 0; i--) {
        rows.sizes = panels->sizes
                         ? (const uint8_t *)(panels->sizes + (panels->n_panels - i) * n_rows)
                         : rows.words + n_rows * sizeof(uint32_t);
        rows.codes = rows.words + n_rows * sizeof(kith_code_header);
        if (is_product)
            product_tile(n_queries, &rows, coded_queries, products);
        else if (coding == KITH_CODING_DOT)
            dot_tile(n_queries, &rows, coded_queries, terms);
        else if (coding == KITH_CODING_SAD)
            sad_tile(n_queries, &rows, coded_queries);
        else
            float_tile((kith_norm)(coding - KITH_CODING_FLOAT_2), n_queries, &rows, coded_queries);
        rows.words = rows.codes + rows.n_groups * TILE_VECTORS * VECTOR_BYTES;
        rows.first_position += (uint32_t)n_rows;
    }
}

INLINE float find_largest_error_bound(const kith_panels *panels)
{
    const size_t panel_bytes = (2 + panels->n_groups) * TILE_VECTORS * VECTOR_BYTES;
    f32v largest = {0};
    for (size_t i = 0; i < panels->n_panels; i++)
        for (size_t v = 0; v < TILE_VECTORS; v++)
            largest =
                f32_max(largest, f32_load(panels->bytes + i * panel_bytes + v * VECTOR_BYTES));
    return f32_largest(largest);
}

INLINE void scan_coded(kith_coding coding, bool is_product, const kith_panels *panels,
                       const kith_coded_query *const *coded_queries, size_t n_coded)
{
    /* For few queries, a pass over the error bounds would cost more than it saves. */
    bool has_first_test = coding == KITH_CODING_DOT && !is_product && n_coded >= TILE_QUERIES;
    const float largest_error_bound = has_first_test ? find_largest_error_bound(panels) : INFINITY;
    size_t i = 0;
    for (; i + TILE_QUERIES <= n_coded; i += TILE_QUERIES)
        scan_group(coding, is_product, TILE_QUERIES, panels, coded_queries + i,
                   largest_error_bound);
    for (; i + 2 <= n_coded; i += 2)
        scan_group(coding, is_product, 2, panels, coded_queries + i, largest_error_bound);
    if (i < n_coded)
        scan_group(coding, is_product, 1, panels, coded_queries + i, largest_error_bound);
}

static void scan_codes(const kith_panels *panels, const kith_coded_query *const *coded_queries,
                       size_t n_coded)
{
    if (n_coded > 0 && coded_queries[0]->is_product)
        scan_coded(KITH_CODING_DOT, true, panels, coded_queries, n_coded);
    else if (panels->coding == KITH_CODING_DOT)
        scan_coded(KITH_CODING_DOT, false, panels, coded_queries, n_coded);
    else if (panels->coding == KITH_CODING_SAD)
        scan_coded(KITH_CODING_SAD, false, panels, coded_queries, n_coded);
    else if (panels->coding == KITH_CODING_FLOAT_2)
        scan_coded(KITH_CODING_FLOAT_2, false, panels, coded_queries, n_coded);
    else if (panels->coding == KITH_CODING_FLOAT_1)
        scan_coded(KITH_CODING_FLOAT_1, false, panels, coded_queries, n_coded);
    else
        scan_coded(KITH_CODING_FLOAT_MAX, false, panels, coded_queries, n_coded);
}

/* The bounds of dot_tile and product_tile, for one row. */
INLINE float distance_bound(kith_code_header query, kith_code_header row, float dot)
{
    const float gap_sq =
        row.size + query.size - 2 * kith_header_step(query) * (kith_header_step(row) * dot);
    const float bound = sqrtf(gap_sq > 0 ? gap_sq : 0) * (1 - rounding) -
                        (kith_header_error_bound(row) + kith_header_error_bound(query));
    return bound > 0 ? bound : 0;
}

INLINE float product_bound(product_terms query, kith_code_header row, float dot)
{
    const float error = kith_header_error_bound(row);
    const float slack = error * query.length + (sqrtf(row.size) + error) * query.error_bound;
    const float bound = -(dot * kith_header_step(row) * query.step + slack);
    return bound > lowest_bound ? bound : lowest_bound;
}

static void rescan_codes(const kith_coded_rows *rows, const kith_coded_query *coded, size_t first)
{
    const uint8_t *codes = rows->codes;
    const kith_code_header *headers = rows->headers;
    const size_t width = rows->width;
    kith_shortlist *list = coded->shortlist;
    const uint8_t *query = coded->codes;
    const kith_code_header own = coded->header;
    const bool is_product = coded->is_product;
    const product_terms terms = is_product ? product_terms_of(own) : (product_terms){0};
    const size_t end = list->n;
    size_t n_kept = first;
    for (size_t i = first; i < end; i += ROWS_AT_ONCE) {
        uint32_t positions[ROWS_AT_ONCE];
        i32v sums[ROWS_AT_ONCE] = {0};
        UNROLL
        for (size_t r = 0; r < ROWS_AT_ONCE; r++)
            positions[r] = list->positions[kith_min(i + r, end - 1)];
        for (size_t j = 0; j < width; j += VECTOR_BYTES) {
            UNROLL
            for (size_t r = 0; r < ROWS_AT_ONCE; r++)
                sums[r] = dot_step(sums[r], i32_load(codes + positions[r] * width + j),
                                   i32_load(query + j));
        }
        UNROLL
        for (size_t r = 0; r < ROWS_AT_ONCE; r++) {
            kith_code_header row = headers[positions[r]];
            float dot = (float)((int64_t)i32_sum(sums[r]) + repeat_4(coded->dot_starts)[0]);
            float bound =
                is_product ? product_bound(terms, row, dot) : distance_bound(own, row, dot);
            list->bounds[n_kept] = bound;
            list->positions[n_kept] = positions[r];
            n_kept += (i + r < end) & (bound <= list->limit);
        }
    }
    list->n = n_kept;
}
