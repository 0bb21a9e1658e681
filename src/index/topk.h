/* The neighbours found so far for one query. Every row, from whatever segment, engine or thread,
 * comes in through kith_topk_push, which is therefore the one merge by (distance, row). */
#ifndef KITH_INDEX_TOPK_H
#define KITH_INDEX_TOPK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    double distance; /* not NaN, nor -0 */
    int64_t row;
} kith_neighbour;

typedef struct {
    kith_neighbour limit; /* only what comes before this can still enter */
    kith_neighbour *items;
    size_t n, capacity;
    size_t k;           /* 0 in a radius search */
    bool out_of_memory; /* a radius search lost a neighbour */
    /* If set, the items by which the lists of a radius search may still grow between them. */
    atomic_ptrdiff_t *allowance;
} kith_topk;

/* Up to this k, items are kept sorted. Beyond it they are appended, and cut back to k when full. */
enum { KITH_SORTED_K = 32 };

static inline bool kith_neighbour_is_before(kith_neighbour a, kith_neighbour b)
{
    return (a.distance < b.distance) | ((a.distance == b.distance) & (a.row < b.row));
}

static inline size_t kith_topk_capacity(size_t k)
{
    return k <= KITH_SORTED_K ? k : 2 * k;
}

/* Uses `items`, with room for kith_topk_capacity(k). */
kith_topk kith_topk_nearest(size_t k, kith_neighbour *items);

/* Grows its own items, which the caller frees. */
kith_topk kith_topk_within(double radius);

static inline bool kith_topk_is_sorted(const kith_topk *topk)
{
    return topk->k > 0 && topk->k <= KITH_SORTED_K;
}

void kith_topk_append(kith_topk *topk, kith_neighbour neighbour);

/* Does nothing if the neighbour is past the limit. */
static inline void kith_topk_push(kith_topk *topk, kith_neighbour neighbour)
{
    if (!kith_neighbour_is_before(neighbour, topk->limit))
        return;
    if (!kith_topk_is_sorted(topk)) {
        kith_topk_append(topk, neighbour);
        return;
    }
    kith_neighbour *items = topk->items;
    size_t i = topk->n < topk->k ? topk->n++ : topk->k - 1;
    for (; i > 0 && kith_neighbour_is_before(neighbour, items[i - 1]); i--)
        items[i] = items[i - 1];
    items[i] = neighbour;
    if (topk->n == topk->k)
        topk->limit = items[topk->k - 1];
}

/* Brings the limit down to the k-th item, if there are that many. */
void kith_topk_tighten(kith_topk *topk);

/* Leaves the neighbours in order. */
void kith_topk_finish(kith_topk *topk);

#endif
