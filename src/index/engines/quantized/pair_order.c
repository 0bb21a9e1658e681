/* Points are sorted by the nearest of a few evenly spaced ones, the centres. */
#include "index/engines/quantized/pair_order.h"

#include "base/select.h"

#include <math.h>

enum { N_CENTRES = 30, BLOCK = KITH_BLOCK_POINTS };

typedef struct {
    const kith_segment *segment;
    kith_coded_query centres[N_CENTRES];
    uint32_t *nearest; /* for each point */
} centre_search;

/* False if out of memory. */
static bool code_centres(centre_search *self, kith_arena *scratch)
{
    const kith_segment *segment = self->segment;
    const kith_quantized *quantized = segment->state;
    const kith_code_vectors vector = kith_code_vectors_take(quantized, 1, scratch);
    for (size_t c = 0; c < N_CENTRES; c++) {
        uint8_t *codes = kith_arena_take(scratch, kith_coded_query_bytes(quantized->width), 1);
        if (scratch->failed)
            return false;
        kith_code_vectors_load(segment, c * (segment->n_points / N_CENTRES), 1, &vector);
        self->centres[c] = segment->dist->kernels->code_query(
            KITH_CODING_DOT, vector.values, quantized->width, vector.error_bounds[0], codes);
    }
    return true;
}

static bool find_nearest(void *context, size_t first, size_t end, kith_arena *scratch)
{
    enum { CAPACITY = BLOCK + KITH_SHORTLIST_PAD };
    const centre_search *self = context;
    const kith_quantized *quantized = self->segment->state;
    float *bounds = kith_arena_take(scratch, N_CENTRES, CAPACITY * sizeof *bounds);
    uint32_t *positions = kith_arena_take(scratch, N_CENTRES, CAPACITY * sizeof *positions);
    if (scratch->failed)
        return false;
    kith_shortlist lists[N_CENTRES];
    kith_coded_query centres[N_CENTRES];
    const kith_coded_query *queries[N_CENTRES];
    for (size_t c = 0; c < N_CENTRES; c++) {
        lists[c] = (kith_shortlist){bounds + c * CAPACITY, positions + c * CAPACITY, 0, INFINITY};
        centres[c] = self->centres[c];
        centres[c].shortlist = &lists[c];
        queries[c] = &centres[c];
    }
    const kith_panels panels =
        kith_quantized_panels(self->segment, first / quantized->shape.rows, first, end);
    self->segment->dist->kernels->scan_codes(&panels, queries, N_CENTRES);

    uint64_t lowest[BLOCK];
    memset(lowest, 0xff, sizeof lowest);
    for (uint32_t c = 0; c < N_CENTRES; c++)
        for (size_t i = 0; i < lists[c].n; i++) {
            const uint64_t key = kith_key(lists[c].bounds[i], c);
            uint64_t *best = &lowest[lists[c].positions[i] % BLOCK];
            *best = key < *best ? key : *best;
        }
    /* A point that is on no list, as in a damaged file, may go with any centre. */
    for (size_t i = first; i < end; i++)
        self->nearest[i] = (uint32_t)lowest[i % BLOCK] % N_CENTRES;
    return true;
}

kith_status kith_order_for_pairs(const kith_segment *segment, kith_job *job, kith_arena *memory,
                                 kith_segment *view)
{
    *view = *segment;
    if (segment->rows)
        return KITH_OK;
    const size_t n = segment->n_points;
    const kith_quantized *quantized = segment->state;
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    centre_search self = {segment, .nearest = kith_arena_take(&scratch, n, sizeof(uint32_t))};
    view->rows = kith_arena_take(memory, n, sizeof *view->rows);
    view->is_copied = false;
    if (!view->rows || !code_centres(&self, &scratch))
        return KITH_ERR_MEMORY;
    KITH_TRY(kith_parallel_ranges(job, n, BLOCK, N_CENTRES * (2 + 0.005 * (double)quantized->width),
                                  find_nearest, &self));
    uint32_t starts[N_CENTRES + 1];
    kith_sort_by_bucket(self.nearest, n, N_CENTRES, starts, view->rows);
    return KITH_OK;
}
