#include "index/engines/quantized/screen.h"

/* A run of points stays in the second-level cache. */
enum { RUN_VALUES = 16 << 10, FEW_QUERIES = 6 };

static bool prepare(kith_screen *self, const kith_distance *dist, kith_arena *scratch)
{
    if (!self->queries) {
        self->queries = kith_arena_take(scratch, dist->n_columns, KITH_MAX_GROUP * sizeof(double));
        self->points = kith_arena_take(scratch, RUN_VALUES + KITH_LANES, sizeof(double));
    }
    return self->queries && self->points;
}

static void screen_run(const kith_screen *self, const kith_segment *segment, const double *points,
                       size_t first, size_t n, const uint16_t *ids, size_t n_ids,
                       kith_query_batch *batch)
{
    const kith_distance *dist = segment->dist;
    const kith_group_kernels *kernels = &dist->kernels->groups;
    const double *values[KITH_MAX_GROUP];
    double limits[KITH_MAX_GROUP];
    for (size_t lane = 0; lane < kernels->n_lanes; lane++) {
        const kith_query *query = &batch->queries[ids[kith_min(lane, n_ids - 1)]];
        values[lane] = query->prepared.values;
        limits[lane] =
            kith_distance_sum_limit(dist, dist->metric->reach(dist, query->topk.limit.distance));
    }
    uint32_t masks[KITH_MAX_PICKS + KITH_MAX_GROUP], positions[KITH_MAX_PICKS + KITH_MAX_GROUP],
        picks[KITH_MAX_PICKS + KITH_MAX_GROUP];
    kith_group group = {dist->n_columns,          dist->weights,          dist->metric->norm,
                        .queries = self->queries, .positions = positions, .masks = masks};
    kernels->screen(values, limits, points, n, &group);
    for (size_t lane = 0; group.n_candidates > 0 && lane < n_ids; lane++) {
        kith_query *query = &batch->queries[ids[lane]];
        const size_t n_picks = kernels->list(&group, lane, picks);
        if (n_picks > 0)
            kith_segment_measure(segment, first, picks, n_picks, batch, query);
    }
}

void kith_screen_points(kith_screen *self, const kith_segment *segment, size_t first, size_t end,
                        const uint16_t *ids, size_t n_ids, kith_query_batch *batch)
{
    const kith_distance *dist = segment->dist;
    const size_t n_lanes = dist->kernels->groups.n_lanes, run_points = RUN_VALUES / dist->n_columns;
    const size_t n_few = kith_max(FEW_QUERIES, n_lanes * 3 / 4);
    if (n_ids < n_few || run_points < 16 || !kith_distance_is_sum(dist) ||
        !prepare(self, dist, batch->scratch)) {
        kith_scan_points(segment, first, end, ids, n_ids, batch);
        return;
    }
    for (; first < end; first += run_points) {
        const size_t n = kith_min(run_points, end - first);
        const double *points = kith_segment_doubles(segment, first, n, self->points);
        for (size_t i = 0; i < n_ids; i += n_lanes)
            screen_run(self, segment, points, first, n, ids + i, kith_min(n_lanes, n_ids - i),
                       batch);
    }
}
