/* Hamming and Jaccard by counting bits, which is what KITH_FILTER means for them. Rows are packed
 * into panels, whatever their type, and the counts give the defining distances themselves. */
#include "index/engine.h"

#include <math.h>

enum {
    BLOCK_POINTS = 256,
    MAX_COLUMNS = 1 << 20, /* so that a float tells apart any count and a share just below it */
};

typedef struct {
    size_t panel_rows, n_groups, panel_bytes;
    uint8_t *panels;
} bit_index;

static bool can_serve(const kith_distance *dist)
{
    const kith_metric_properties *traits = &dist->metric->traits;
    if (dist->is_sparse || dist->n_columns > MAX_COLUMNS ||
        !(traits->is_binary || traits->is_categorical))
        return false;
    for (size_t j = 0; traits->is_categorical && j < dist->n_columns; j++)
        if (dist->category_weights[j] != 1)
            return false;
    return true;
}

static bit_index lay_out(const kith_distance *dist)
{
    const size_t n_rows = dist->kernels->panel_shape(KITH_CODING_DOT).rows;
    const size_t n_groups = kith_divide_up(dist->n_columns, 32);
    return (bit_index){n_rows, n_groups, 4 * n_rows * (1 + n_groups), NULL};
}

static uint8_t *panel_of(const bit_index *self, size_t position)
{
    return self->panels + position / self->panel_rows * self->panel_bytes;
}

/* Writes whole groups. False if the metric would tell a value from both 0 and 1. `work` has room
 * for n_padded. */
static bool pack(const kith_distance *dist, const kith_matrix *rows, size_t row, double *work,
                 uint32_t *groups, float *n_set)
{
    const size_t n_groups = kith_divide_up(dist->n_columns, 32),
                 n_bytes = kith_row_bytes(KITH_BIT, dist->n_columns);
    uint8_t *bytes = (uint8_t *)groups;
    bool has_others = false;
    groups[n_groups - 1] = 0;
    if (rows->type == KITH_BIT) {
        memcpy(bytes, kith_matrix_row(rows, row), n_bytes);
        bytes[n_bytes - 1] &= (uint8_t)(0xff << (8 * n_bytes - dist->n_columns));
    } else {
        dist->kernels->widen(kith_matrix_row(rows, row), rows->type, dist->n_columns, work);
        for (size_t i = 0; i < n_bytes; i++) {
            unsigned byte = 0;
            for (size_t j = 8 * i; j < 8 * i + 8; j++) {
                byte = 2 * byte + (work[j] != 0);
                has_others |= (work[j] != 0) & (work[j] != 1);
            }
            bytes[i] = (uint8_t)byte;
        }
    }
    int count = 0;
    for (size_t group = 0; group < n_groups; group++)
        count += __builtin_popcount(groups[group]);
    *n_set = (float)count;
    return !has_others || dist->metric->traits.is_binary;
}

typedef struct {
    const kith_segment *segment;
    atomic_bool has_others;
} bit_packing;

static bool pack_points(void *context, size_t first, size_t end, kith_arena *scratch)
{
    bit_packing *packing = context;
    const kith_segment *segment = packing->segment;
    const bit_index *self = segment->state;
    double *work = kith_arena_take(scratch, segment->dist->n_padded, sizeof *work);
    uint32_t *groups = kith_arena_take(scratch, self->n_groups, sizeof *groups);
    for (size_t position = first; !scratch->failed && position < end && !packing->has_others;
         position++) {
        float n_set = NAN;
        if (position >= segment->n_points)
            memset(groups, 0, self->n_groups * sizeof *groups);
        else if (!pack(segment->dist, &segment->storage, position, work, groups, &n_set))
            packing->has_others = true;
        uint8_t *at = panel_of(self, position) + 4 * (position % self->panel_rows);
        memcpy(at, &n_set, 4);
        for (size_t group = 0; group < self->n_groups; group++)
            memcpy(at + 4 * self->panel_rows * (1 + group), &groups[group], 4);
    }
    return !scratch->failed;
}

static kith_status build(kith_job *job, kith_segment *segment)
{
    KITH_TRY(kith_segment_arrange(job, NULL, segment));
    const size_t n_kept = segment->memory.n_taken;
    bit_index layout = lay_out(segment->dist);
    const size_t n_panels = kith_divide_up(segment->n_points, layout.panel_rows);
    layout.panels = kith_arena_take(&segment->memory, n_panels, layout.panel_bytes);
    segment->state = kith_arena_copy(&segment->memory, &layout, 1, sizeof layout);
    if (segment->memory.failed)
        return KITH_ERR_MEMORY;
    bit_packing packing = {segment, false};
    KITH_TRY(kith_parallel_ranges(job, n_panels * layout.panel_rows, 4096,
                                  10 + 0.3 * (double)segment->dist->n_columns, pack_points,
                                  &packing));
    if (packing.has_others) {
        kith_arena_truncate(&segment->memory, n_kept);
        segment->state = NULL;
        segment->engine = &kith_scan_engine;
        segment->description = kith_scan_engine.description;
    }
    return KITH_OK;
}

static void transfer_panels(kith_transfer *transfer, kith_segment *segment)
{
    bit_index *self = segment->state = kith_transfer_state(transfer, segment->state, sizeof *self);
    if (!self)
        return;
    if (transfer->is_opening)
        *self = lay_out(segment->dist);
    kith_transfer_array(transfer, KITH_LAZY, &self->panels,
                        kith_divide_up(segment->n_points, self->panel_rows), self->panel_bytes);
}

static double nanoseconds(const kith_segment *segment, size_t k)
{
    return (double)segment->n_points * (0.2 + 0.002 * (double)segment->dist->n_columns) +
           100 * (double)k;
}

/* Rows come in order, so once a list is full a tie loses. Counts tie often, and sets that share
 * nothing all do. Any other rounding errs towards keeping a row. */
static void set_limit(const kith_distance *dist, kith_neighbour limit, size_t next_row,
                      kith_bit_query *query)
{
    const bool does_tie_lose = limit.row < (int64_t)next_row;
    const double distance = limit.distance < 2 ? limit.distance : 2;
    if (dist->metric->traits.is_binary) {
        query->most = does_tie_lose && distance == 0 ? -1 : 0;
        query->most_share =
            (float)(distance * (does_tie_lose && distance == 1 ? 1 - 0x1p-22 : 1 + 0x1p-20));
    } else {
        query->most = (float)(distance * (double)dist->n_columns + (does_tie_lose ? -0.5 : 0.5));
    }
}

static void push_kept(const kith_segment *segment, kith_bit_query *counted, kith_query_batch *batch,
                      kith_query *query)
{
    const bit_index *self = segment->state;
    const kith_shortlist *kept = &counted->kept;
    for (size_t i = 0; i < kept->n && kept->positions[i] < segment->n_points; i++) {
        const size_t position = kept->positions[i];
        const double n_in_one = kept->bounds[i];
        double total = (double)batch->dist->n_columns;
        if (batch->dist->metric->traits.is_binary) {
            float n_set;
            memcpy(&n_set, panel_of(self, position) + 4 * (position % self->panel_rows),
                   sizeof n_set);
            total = ((double)n_set + counted->n_set + n_in_one) / 2;
        }
        kith_segment_push(segment, position, total > 0 ? n_in_one / total : 0, batch, query);
    }
    batch->n_measured += kept->n;
    counted->kept.n = 0;
}

static void scan_block(const kith_segment *segment, size_t first, size_t end,
                       kith_bit_query *counted, const uint16_t *ids, size_t n_ids,
                       kith_query_batch *batch)
{
    const bit_index *self = segment->state;
    const kith_bit_panels panels = {panel_of(self, first),
                                    kith_divide_up(end - first, self->panel_rows), self->n_groups,
                                    (uint32_t)first};
    (void)kith_checksums_check(segment->file, panels.bytes, panels.n_panels * self->panel_bytes);
    const size_t next_row = kith_segment_row(segment, kith_segment_start(segment, first));
    for (size_t i = 0; i < n_ids; i++)
        set_limit(batch->dist, batch->queries[ids[i]].topk.limit, next_row, &counted[i]);
    batch->dist->kernels->scan_bits(&panels, counted, n_ids);
    for (size_t i = 0; i < n_ids; i++)
        push_kept(segment, &counted[i], batch, &batch->queries[ids[i]]);
}

static bool search(const kith_segment *segment, kith_query_batch *batch)
{
    enum { ROOM = BLOCK_POINTS + KITH_FLOAT_PAD };
    const bit_index *self = segment->state;
    const size_t n = batch->n_queries;
    kith_bit_query *counted = kith_arena_take(batch->scratch, n, sizeof *counted);
    uint32_t *groups = kith_arena_take(batch->scratch, n, self->n_groups * sizeof *groups);
    float *counts = kith_arena_take(batch->scratch, n, ROOM * sizeof *counts);
    uint32_t *positions = kith_arena_take(batch->scratch, n, ROOM * sizeof *positions);
    double *work = kith_arena_take(batch->scratch, batch->dist->n_padded, sizeof *work);
    if (batch->scratch->failed)
        return false;
    uint16_t packed[KITH_MAX_BATCH], others[KITH_MAX_BATCH];
    size_t n_packed = 0, n_others = 0;
    for (size_t id = 0; id < n; id++) {
        const kith_query *query = &batch->queries[id];
        uint32_t *own = groups + id * self->n_groups;
        counted[n_packed] = (kith_bit_query){
            (uint8_t *)own, .kept = {counts + id * ROOM, positions + id * ROOM, 0, 0}};
        if (pack(batch->dist, query->matrix, query->matrix_row, work, own,
                 &counted[n_packed].n_set))
            packed[n_packed++] = (uint16_t)id;
        else
            others[n_others++] = (uint16_t)id;
    }
    const size_t n_blocks = kith_divide_up(segment->n_points, BLOCK_POINTS);
    const size_t end_block = n_blocks * (batch->part + 1) / batch->n_parts;
    for (size_t block = n_blocks * batch->part / batch->n_parts; block < end_block; block++) {
        if ((n_others || block % 16 == 0) && !kith_job_continues(batch->job))
            break;
        const size_t first = block * BLOCK_POINTS,
                     end = kith_min(first + BLOCK_POINTS, segment->n_points);
        scan_block(segment, first, end, counted, packed, n_packed, batch);
        if (n_others > 0)
            kith_scan_points(segment, first, end, others, n_others, batch);
    }
    return true;
}

const kith_engine kith_popcount_engine = {.algorithm = KITH_FILTER,
                                          .description = "popcount",
                                          .batch_queries = 60,
                                          .can_split_rows = true,
                                          .can_serve = can_serve,
                                          .build = build,
                                          .transfer = transfer_panels,
                                          .nanoseconds = nanoseconds,
                                          .search = search};
