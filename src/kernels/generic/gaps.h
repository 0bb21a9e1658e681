/* Euclidean distance between rows with gaps, which are NaN. A difference is NaN just where either
 * row has a gap, so one comparison finds the columns that the two share. */

INLINE void sum_shared(kith_type type, const kith_pairs *pairs, double *sums, double *counts)
{
    const size_t n_columns = pairs->rows->n_columns;
    for (size_t i = 0; i < pairs->n_picks; i++) {
        const void *row = kith_matrix_row(pairs->rows, pairs->picks[i]);
        lanes squares = {0};
        i64v n_gaps = {0};
        for (size_t column = 0; column < n_columns; column += KITH_LANES) {
            UNROLL
            for (size_t part = 0; part < N_PARTS; part++) {
                f64v x =
                    load_part(row, type, column, kith_min(n_columns - column, KITH_LANES), part);
                f64v difference = (f64v)i32_load(pairs->query + column + part * F64_LANES) - x;
                i64v is_gap = ~(f64_abs(difference) >= 0);
                squares.parts[part] += (f64v)((i64v)(difference * difference) & ~is_gap);
                n_gaps -= is_gap;
            }
        }
        double totals[KITH_LANES];
        memcpy(totals, &squares, sizeof totals);
        sums[i] = kith_lanes_sum(totals);
        int64_t n_shared = (int64_t)n_columns;
        for (size_t lane = 0; lane < F64_LANES; lane++)
            n_shared -= n_gaps[lane];
        counts[i] = (double)n_shared;
    }
}

static void shared_squares(const kith_pairs *pairs, double *sums, double *counts)
{
    if (pairs->rows->type == KITH_FLOAT64)
        sum_shared(KITH_FLOAT64, pairs, sums, counts);
    else if (pairs->rows->type == KITH_FLOAT32)
        sum_shared(KITH_FLOAT32, pairs, sums, counts);
    else
        for (size_t i = 0; i < pairs->n_picks; i++) {
            double totals[KITH_LANES] = {0};
            counts[i] = 0;
            for (size_t j = 0; j < pairs->rows->n_columns; j++) {
                const void *row = kith_matrix_row(pairs->rows, pairs->picks[i]);
                double difference = pairs->query[j] - kith_value_get(row, pairs->rows->type, j);
                totals[j % KITH_LANES] += isnan(difference) ? 0 : difference * difference;
                counts[i] += !isnan(difference);
            }
            sums[i] = kith_lanes_sum(totals);
        }
}

/* Each pair has two accumulators, so a tile is about half of the others. */
enum { GAP_VECTORS = 2, GAP_QUERIES = TILE_QUERIES * TILE_VECTORS >= 16 ? 4 : 2 };

INLINE void scan_gap_tile(size_t n_queries, const float *panel, size_t n_columns,
                          const kith_gap_query *queries, uint32_t *passed)
{
    const float shrink = kith_gap_shrink(n_columns);
    memset(passed, 0, n_queries * sizeof *passed);
    for (size_t first = 0; first < KITH_GAP_PANEL; first += (size_t)GAP_VECTORS * F32_LANES) {
        f32v sums[GAP_QUERIES][GAP_VECTORS] = {0};
        i32v counts[GAP_QUERIES][GAP_VECTORS] = {0};
        for (size_t j = 0; j < n_columns; j++) {
            UNROLL
            for (size_t q = 0; q < n_queries; q++) {
                const f32v value = f32_all(queries[q].values[j]);
                UNROLL
                for (size_t v = 0; v < GAP_VECTORS; v++) {
                    f32v difference =
                        value - f32_load(panel + j * KITH_GAP_PANEL + first + v * F32_LANES);
                    i32v is_shared = difference < INFINITY;
                    difference = (f32v)((i32v)difference & is_shared);
                    sums[q][v] = f32_fma(difference, difference, sums[q][v]);
                    counts[q][v] -= is_shared;
                }
            }
        }
        UNROLL
        for (size_t q = 0; q < n_queries; q++) {
            UNROLL
            for (size_t v = 0; v < GAP_VECTORS; v++) {
                f32v most = queries[q].reach * f32_sqrt(f32_from_i32(counts[q][v]));
                passed[q] |= (uint32_t)f32_at_most(f32_sqrt(sums[q][v]) * shrink,
                                                   most + queries[q].error_bound)
                             << (first + v * F32_LANES);
            }
        }
    }
}

static void scan_gaps(const float *panel, size_t n_columns, const kith_gap_query *queries,
                      size_t n_queries, uint32_t *passed)
{
    size_t q = 0;
    for (; q + GAP_QUERIES <= n_queries; q += GAP_QUERIES)
        scan_gap_tile(GAP_QUERIES, panel, n_columns, queries + q, passed + q);
    for (; q < n_queries; q++)
        scan_gap_tile(1, panel, n_columns, queries + q, passed + q);
}
