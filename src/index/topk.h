/* The neighbours found so far for one query. Every row, from whatever segment, engine or thread,
 * comes in through kith_found_offer, which is therefore the one merge by (distance, row). */
#ifndef KITH_INDEX_TOPK_H
#define KITH_INDEX_TOPK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    double distance; /* not NaN, nor negative */
    int64_t row;
} kith_hit;

typedef struct {
    kith_hit limit; /* only hits before this one can still be neighbours */
    kith_hit *hits;
    size_t n, capacity;
    size_t k;           /* 0 in a radius search */
    bool out_of_memory; /* a radius search lost a hit */
} kith_found;

/* Up to this k, hits are kept in order. Beyond it they pile up, and are thinned now and then. */
enum { KITH_SORTED_K = 32 };

static inline bool kith_hit_is_before(kith_hit a, kith_hit b)
{
    return (a.distance < b.distance) | ((a.distance == b.distance) & (a.row < b.row));
}

static inline size_t kith_found_capacity(size_t k)
{
    return k <= KITH_SORTED_K ? k : 2 * k;
}

/* Uses `hits`, with room for kith_found_capacity(k). */
kith_found kith_found_nearest(size_t k, kith_hit *hits);

/* Grows its own hits, which the caller frees. */
kith_found kith_found_within(double radius);

static inline bool kith_found_is_sorted(const kith_found *found)
{
    return found->k > 0 && found->k <= KITH_SORTED_K;
}

void kith_found_pile(kith_found *found, kith_hit hit);

/* Does nothing if the hit is past the limit. */
static inline void kith_found_offer(kith_found *found, kith_hit hit)
{
    if (!kith_hit_is_before(hit, found->limit))
        return;
    if (!kith_found_is_sorted(found)) {
        kith_found_pile(found, hit);
        return;
    }
    kith_hit *hits = found->hits;
    size_t i = found->n < found->k ? found->n++ : found->k - 1;
    for (; i > 0 && kith_hit_is_before(hit, hits[i - 1]); i--)
        hits[i] = hits[i - 1];
    hits[i] = hit;
    if (found->n == found->k)
        found->limit = hits[found->k - 1];
}

/* Brings the limit down to the k-th hit, if there are that many. */
void kith_found_tighten(kith_found *found);

/* Leaves the neighbours in order. */
void kith_found_finish(kith_found *found);

#endif
