/* A tile is a few queries against one panel of codes, with its sums in registers. */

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

INLINE panel panel_at(kith_coding coding, const kith_panels *panels, size_t i)
{
    const size_t n_rows = panel_shape(coding).rows,
                 header_bytes = n_rows * sizeof(kith_code_header);
    const uint8_t *words =
        panels->bytes + i * (header_bytes + panels->n_groups * TILE_VECTORS * VECTOR_BYTES);
    return (panel){
        words,
        panels->sizes ? (const uint8_t *)(panels->sizes + i * n_rows) : words + header_bytes / 2,
        words + header_bytes, panels->n_groups, panels->first_position + (uint32_t)(i * n_rows)};
}

INLINE f32v row_error_bounds(const panel *rows, size_t vector)
{
    return f32_load(rows->words + vector * VECTOR_BYTES);
}

INLINE f32v steps_of(f32v error_bounds)
{
    return (f32v)((u32v)error_bounds << 16);
}

INLINE f32v row_sizes(const panel *rows, size_t vector)
{
    return f32_load(rows->sizes + vector * VECTOR_BYTES);
}

INLINE i32v row_codes(const panel *rows, size_t group, size_t vector)
{
    return i32_load(rows->codes + (group * TILE_VECTORS + vector) * VECTOR_BYTES);
}

typedef i32v tile_sums[TILE_QUERIES][TILE_VECTORS];

INLINE void add_group(kith_coding coding, size_t n_queries, const panel *rows,
                      const uint8_t *const *queries, size_t group, tile_sums sums)
{
    const bool is_sad = coding == KITH_CODING_SAD;
    UNROLL
    for (size_t q = 0; q < n_queries; q++) {
        i32v query = is_sad ? repeat_8(queries[q] + 8 * group) : repeat_4(queries[q] + 4 * group);
        UNROLL
        for (size_t v = 0; v < TILE_VECTORS; v++)
            sums[q][v] = is_sad ? sad_step(sums[q][v], row_codes(rows, group, v), query)
                                : short_step(sums[q][v], row_codes(rows, group, v), query);
    }
}

/* Adds the groups from `group` up to `end` to the sums. */
INLINE void add_groups(kith_coding coding, size_t n_queries, const panel *rows,
                       const kith_coded_query *const *coded_queries, size_t group, size_t end,
                       tile_sums sums)
{
    const uint8_t *queries[TILE_QUERIES];
    UNROLL
    for (size_t q = 0; q < n_queries; q++)
        queries[q] = coded_queries[q]->codes;
    do
        add_group(coding, n_queries, rows, queries, group, sums);
    while (++group < end);
}

enum { RUN_GROUPS = HAS_SHORT_SUMS ? RUN_COLUMNS / 4 : KITH_MAX_CODE_WIDTH };

INLINE void add_run(size_t n_queries, const panel *rows,
                    const kith_coded_query *const *coded_queries, size_t run, tile_sums totals)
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
            totals[q][v] =
                run == 0 ? short_total(sums[q][v]) : short_total(sums[q][v]) + totals[q][v];
    }
}

INLINE void multiply_codes(size_t n_queries, const panel *rows,
                           const kith_coded_query *const *coded_queries, tile_sums sums)
{
    add_run(n_queries, rows, coded_queries, 0, sums);
    for (size_t run = 1; HAS_SHORT_SUMS && run * RUN_GROUPS < rows->n_groups; run++) {
#ifdef __clang__
        /* Without this barrier, Clang spills a second copy of the totals in each run. */
        __asm__ volatile("" ::: "memory");
#endif
        add_run(n_queries, rows, coded_queries, run, sums);
    }
}

INLINE void multiply_panels_for(size_t n_queries, const kith_panels *given,
                                const kith_coded_query *const *coded_queries, tile_sums *sums)
{
    const kith_panels panels = *given;
    for (size_t i = 0; i < panels.n_panels; i++) {
        const panel rows = panel_at(KITH_CODING_DOT, &panels, i);
        multiply_codes(n_queries, &rows, coded_queries, sums[i]);
    }
}

/* For 1, 2 or TILE_QUERIES queries. A function of its own has all the registers to itself. */
NOINLINE void multiply_panels(size_t n_queries, const kith_panels *panels,
                              const kith_coded_query *const *coded_queries, tile_sums *sums)
{
    if (n_queries == TILE_QUERIES)
        multiply_panels_for(TILE_QUERIES, panels, coded_queries, sums);
    else if (n_queries == 2)
        multiply_panels_for(2, panels, coded_queries, sums);
    else
        multiply_panels_for(1, panels, coded_queries, sums);
}
