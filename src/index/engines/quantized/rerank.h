/* A batch's queries on their way through a filter, whatever proposes points to them.
 *
 * Measuring a row means fetching it from memory, and most rows that pass an early limit would not
 * pass the last. So survivors wait on a shortlist with their bounds. Now and then the most
 * promising are measured, which lowers the limit and drops many of the others unseen. */
#ifndef KITH_INDEX_ENGINES_QUANTIZED_RERANK_H
#define KITH_INDEX_ENGINES_QUANTIZED_RERANK_H

#include "index/engines/quantized/quantized.h"

typedef struct {
    kith_shortlist shortlist; /* with room for one more block */
    kith_probe probe, whole_probe;
    size_t n_to_settle; /* the shortlist's length at which to measure some of it */
} kith_seeker;

/* An id is a query's place in the batch. */
typedef struct {
    const kith_filter *filter;
    const kith_segment *segment;
    const kith_kernels *kernels;
    kith_batch *batch;
    kith_seeker *each;
    kith_views views;              /* of the queries */
    float reaches[KITH_MAX_BATCH]; /* how far from a query's view a neighbour's box may be */
    size_t longest_shortlist;      /* before a block is added */
    uint32_t *taken;
} kith_seekers;

/* Takes its memory from the batch's scratch. False if there is none. */
bool kith_seekers_start(const kith_filter *filter, const kith_segment *segment, kith_batch *batch,
                        kith_seekers *self);

/* Catches up with the limit of a query's neighbours, in constant time. */
void kith_seekers_update_limit(kith_seekers *self, size_t id);

void kith_seekers_settle(kith_seekers *self, size_t id);

/* Drops the shortlist's entries from `first` on that the row filter leaves out. */
void kith_seekers_drop_excluded(kith_seekers *self, size_t id, size_t first);

/* Takes in the shortlist's entries from `first` on, which were just sifted. Returns how many of
 * them may still be neighbours. */
static inline size_t kith_seekers_absorb(kith_seekers *self, size_t id, size_t first)
{
    const kith_filter *filter = self->filter;
    kith_seeker *one = &self->each[id];
    if (self->batch->row_filter)
        kith_seekers_drop_excluded(self, id, first);
    if (filter->whole.codes && one->shortlist.n > first)
        self->kernels->sift_again(&filter->whole, &one->whole_probe, first);
    size_t n_kept = one->shortlist.n - first;
    if (one->shortlist.n >= one->n_to_settle)
        kith_seekers_settle(self, id);
    return n_kept;
}

/* Empties the shortlist. The query then has the nearest of all the points proposed to it. */
void kith_seekers_finish(kith_seekers *self, size_t id);

#endif
