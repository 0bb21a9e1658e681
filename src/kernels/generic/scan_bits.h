/* The tile that counts the bits that rows and queries share. Hamming and Jaccard both follow from
 * that count, exactly, since floats hold whole numbers up to 2^24. */

/* Counts add up in bytes, which dot_step may take as signed: 15 groups come to 120 at most. */
enum { BIT_QUERIES = 3, BIT_RUN_GROUPS = 15 };

typedef i32v bit_counts[BIT_QUERIES][TILE_VECTORS];

INLINE void count_run(size_t n_queries, const uint8_t *groups, const kith_bit_query *queries,
                      size_t group, size_t end, bit_counts totals)
{
    bit_counts counts = {0};
    do {
        UNROLL
        for (size_t q = 0; q < n_queries; q++) {
            const i32v query = repeat_4(queries[q].bits + 4 * group);
            UNROLL
            for (size_t v = 0; v < TILE_VECTORS; v++)
                counts[q][v] += count_shared(
                    i32_load(groups + (group * TILE_VECTORS + v) * VECTOR_BYTES), query);
        }
    } while (++group < end);
    UNROLL
    for (size_t q = 0; q < n_queries; q++) {
        UNROLL
        for (size_t v = 0; v < TILE_VECTORS; v++)
            totals[q][v] = dot_step(totals[q][v], counts[q][v], (i32v){0} + 0x01010101);
    }
}

INLINE void bit_tile(size_t n_queries, const uint8_t *panel, size_t n_groups,
                     uint32_t first_position, kith_bit_query *queries)
{
    bit_counts totals = {0};
    for (size_t group = 0; group < n_groups; group += BIT_RUN_GROUPS)
        count_run(n_queries, panel + (size_t)TILE_VECTORS * VECTOR_BYTES, queries, group,
                  kith_min(group + BIT_RUN_GROUPS, n_groups), totals);
    UNROLL
    for (size_t q = 0; q < n_queries; q++) {
        UNROLL
        for (size_t v = 0; v < TILE_VECTORS; v++) {
            const f32v in_both = f32_from_i32(totals[q][v]);
            const f32v in_either = f32_load(panel + v * VECTOR_BYTES) + queries[q].n_set - in_both;
            const f32v in_one = in_either - in_both;
            const unsigned mask =
                f32_at_most(in_one, in_either * queries[q].most_share + queries[q].most);
            if (__builtin_expect(!mask, true))
                continue;
            kith_shortlist *list = &queries[q].kept;
            store_picked(list->bounds + list->n, (i32v)in_one, mask);
            store_picked(list->positions + list->n,
                         lane_numbers() + (int32_t)(first_position + v * F32_LANES), mask);
            list->n += (size_t)__builtin_popcount(mask);
        }
    }
}

INLINE void scan_bits_for(size_t n_queries, const kith_bit_panels *panels, kith_bit_query *queries)
{
    const size_t n_groups = panels->n_groups;
    for (size_t i = 0; i < panels->n_panels; i++)
        bit_tile(n_queries, panels->bytes + i * (1 + n_groups) * TILE_VECTORS * VECTOR_BYTES,
                 n_groups, panels->first_position + (uint32_t)(i * TILE_VECTORS * F32_LANES),
                 queries);
}

static void scan_bits(const kith_bit_panels *panels, kith_bit_query *queries, size_t n_queries)
{
    size_t i = 0;
    for (; i + BIT_QUERIES <= n_queries; i += BIT_QUERIES)
        scan_bits_for(BIT_QUERIES, panels, queries + i);
    for (; i < n_queries; i++)
        scan_bits_for(1, panels, queries + i);
}
