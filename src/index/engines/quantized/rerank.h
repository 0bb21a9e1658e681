/* Reranking: from the candidates that codes or hash tables propose to exact neighbours.
 *
 * Measuring a row means fetching it from memory, and most rows that pass an early limit would not
 * pass the last. So survivors wait on a shortlist with their bounds. Now and then the most
 * promising are measured, which lowers the limit and drops many of the others unseen. */
#ifndef KITH_INDEX_ENGINES_QUANTIZED_RERANK_H
#define KITH_INDEX_ENGINES_QUANTIZED_RERANK_H

#include "index/engines/quantized/quantized.h"

typedef struct {
    kith_shortlist shortlist; /* with room for one more block */
    kith_coded_query coded, whole_coded;
    double unit;        /* see kith_vectorize_query */
    size_t n_to_rerank; /* the shortlist's length at which to measure some of it */
} kith_candidates;

/* An id is a query's place in the batch. */
typedef struct {
    const kith_quantized *quantized;
    const kith_segment *segment;
    const kith_kernels *kernels;
    kith_query_batch *batch;
    kith_candidates *each;
    kith_code_vectors vectors; /* of the queries */
    float *reaches;            /* how far from a query's code vector a neighbour's box may be */
    size_t longest_shortlist;  /* before a block is added */
    uint32_t *taken;
} kith_reranker;

/* Takes its memory from the batch's scratch. False if there is none. */
bool kith_reranker_start(const kith_quantized *quantized, const kith_segment *segment,
                         kith_query_batch *batch, kith_reranker *self);

/* Catches up with the limit of a query's neighbours, in constant time. */
void kith_reranker_update_limit(kith_reranker *self, size_t id);

void kith_reranker_measure_best(kith_reranker *self, size_t id);

/* For a query that has no limit yet: measures k of a long shortlist, which spares rescanning most
 * of it. */
void kith_reranker_find_limit(kith_reranker *self, size_t id);

/* Takes in the shortlist's entries from `first` on, which were just proposed. Returns how many of
 * them may still be neighbours. */
static inline size_t kith_reranker_add(kith_reranker *self, size_t id, size_t first)
{
    const kith_quantized *quantized = self->quantized;
    const kith_query *query = &self->batch->queries[id];
    kith_candidates *one = &self->each[id];
    /* A long list costs more to look in than a row does to rescan, and leaves out few. */
    const bool has_long_list = query->excluded.n_slots > 0;
    if (self->batch->row_filter && !has_long_list)
        kith_shortlist_drop_excluded(self->segment, self->batch, query, first, &one->shortlist);
    if (quantized->whole.codes && one->shortlist.n > first) {
        kith_coded_rows_check(self->segment, &quantized->whole, one->shortlist.positions + first,
                              one->shortlist.n - first);
        self->kernels->rescan_codes(&quantized->whole, &one->whole_coded, first);
    }
    if (has_long_list)
        kith_shortlist_drop_excluded(self->segment, self->batch, query, first, &one->shortlist);
    size_t n_kept = one->shortlist.n - first;
    if (one->shortlist.n >= one->n_to_rerank)
        kith_reranker_measure_best(self, id);
    return n_kept;
}

/* Empties the shortlist. The query then has the nearest of all the points proposed to it. */
void kith_reranker_finish(kith_reranker *self, size_t id);

#endif
