#include "index/engines/quantized/rerank.h"

#include "base/matrix.h"

#include <math.h>

void kith_seekers_update_limit(kith_seekers *self, size_t id)
{
    const kith_found *found = &self->batch->queries[id].found;
    float limit =
        kith_embedding_limit(self->batch->ruler, &self->filter->embedding, found->limit.distance);
    self->each[id].shortlist.limit = limit;
    self->reaches[id] = limit + 2 * self->views.slacks[id];
}

void kith_seekers_drop_excluded(kith_seekers *self, size_t id, size_t first)
{
    kith_shortlist *list = &self->each[id].shortlist;
    size_t n_kept = first;
    for (size_t i = first; i < list->n; i++) {
        list->bounds[n_kept] = list->bounds[i];
        list->positions[n_kept] = list->positions[i];
        n_kept += kith_segment_admits(self->segment, list->positions[i], self->batch,
                                      &self->batch->queries[id]);
    }
    list->n = n_kept;
}

static void measure_lowest(kith_seekers *self, size_t id, size_t n_wanted, float ceiling)
{
    const kith_segment *segment = self->segment;
    size_t n =
        self->kernels->take_lowest(&self->each[id].shortlist, n_wanted, ceiling, self->taken);
    size_t n_ahead = kith_min(segment->storage.stride_bytes, 512);
    for (size_t first = 0; first < n; first += 64) {
        size_t n_picks = kith_min(64, n - first);
        for (size_t i = first; i < first + n_picks; i++) {
            const char *row = kith_matrix_row(&segment->storage,
                                              kith_segment_storage_row(segment, self->taken[i]));
            for (size_t offset = 0; offset < n_ahead; offset += 64)
                __builtin_prefetch(row + offset);
        }
        kith_segment_measure(segment, 0, self->taken + first, n_picks, self->batch,
                             &self->batch->queries[id]);
    }
    if (n == 0)
        return;
    kith_found_tighten(&self->batch->queries[id].found);
    kith_seekers_update_limit(self, id);
}

/* Measures from the lowest bound up, in growing rounds, until at most n_left entries remain. */
static void measure_down_to(kith_seekers *self, size_t id, size_t n_left)
{
    size_t k = self->batch->queries[id].found.k;
    for (size_t n_wanted = k ? k : SIZE_MAX / 4; self->each[id].shortlist.n > n_left;
         n_wanted += kith_min(n_wanted, 1024))
        measure_lowest(self, id, n_wanted, INFINITY);
}

void kith_seekers_settle(kith_seekers *self, size_t id)
{
    kith_seeker *one = &self->each[id];
    kith_shortlist *list = &one->shortlist;
    size_t k = self->batch->queries[id].found.k;
    if (k == 0) {
        measure_down_to(self, id, 0);
        return;
    }
    /* A bound is about two slacks short of the distance. Rows with higher bounds than this are
     * unlikely to lower the limit, so they wait. */
    const kith_probe *last = self->filter->whole.codes ? &one->whole_probe : &one->probe;
    measure_lowest(self, id, k, list->limit - 1.5F * kith_label_slack(last->label));
    self->kernels->take_lowest(list, 0, -1, self->taken);
    measure_down_to(self, id, self->longest_shortlist / 2);
    /* Behind a projection, a stale limit costs many more rows than it does here. */
    size_t n_to_settle = self->filter->whole.codes ? list->n + k / 2 + 1 : 3 * list->n + 2 * k;
    one->n_to_settle = kith_min(n_to_settle, self->longest_shortlist);
}

void kith_seekers_finish(kith_seekers *self, size_t id)
{
    measure_down_to(self, id, 0);
}

static void code_query(kith_seekers *self, size_t id, uint8_t *codes)
{
    const kith_filter *filter = self->filter;
    const kith_views *views = &self->views;
    kith_seeker *one = &self->each[id];
    one->probe = self->kernels->code_query(filter->coding, views->vectors + id * filter->width,
                                           filter->width, views->slacks[id],
                                           codes + kith_probe_bytes(filter->whole.width));
    const size_t width = filter->embedding.width;
    if (filter->whole.codes)
        one->whole_probe =
            kith_coded_rows_probe(self->kernels, &filter->whole, views->whole + id * width, width,
                                  views->extents[id].slack, codes);
    one->probe.shortlist = one->whole_probe.shortlist = &one->shortlist;
}

bool kith_seekers_start(const kith_filter *filter, const kith_segment *segment, kith_batch *batch,
                        kith_seekers *self)
{
    *self = (kith_seekers){filter, segment, batch->ruler->kernels, .batch = batch};
    kith_arena *scratch = batch->scratch;
    const size_t n = batch->n_queries;
    const size_t k = batch->queries[0].found.k;
    self->longest_shortlist = kith_min(6 * k + 384, segment->n_points);
    const size_t capacity = self->longest_shortlist + KITH_BLOCK_POINTS + KITH_FLOAT_PAD;
    const size_t code_bytes = kith_round_up(
        kith_probe_bytes(filter->whole.width) + kith_probe_bytes(filter->width), KITH_CODE_PAD);

    self->views = kith_views_take(filter, n, scratch);
    self->each = kith_arena_take(scratch, n, sizeof *self->each);
    uint8_t *codes = kith_arena_take(scratch, n, code_bytes);
    float *bounds = kith_arena_take(scratch, n, capacity * sizeof *bounds);
    uint32_t *positions = kith_arena_take(scratch, n + 1, capacity * sizeof *positions);
    if (scratch->failed)
        return false;
    self->taken = positions + n * capacity;

    for (size_t id = 0; id < n; id++)
        kith_views_embed(batch->ruler, filter, batch->queries[id].matrix,
                         batch->queries[id].matrix_row, id, &self->views);
    kith_views_finish(batch->ruler, filter, n, &self->views);
    for (size_t id = 0; id < n; id++) {
        self->each[id] =
            (kith_seeker){.shortlist = {bounds + id * capacity, positions + id * capacity, 0, 0},
                          .n_to_settle = kith_min(k ? 2 * k : 64, self->longest_shortlist)};
        code_query(self, id, codes + id * code_bytes);
        kith_found_tighten(&batch->queries[id].found);
        kith_seekers_update_limit(self, id);
    }
    return true;
}
