#include "index/topk.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>
#include <string.h>

kith_topk kith_topk_nearest(size_t k, kith_neighbour *items)
{
    return (kith_topk){
        .limit = {INFINITY, INT64_MAX}, .items = items, .capacity = kith_topk_capacity(k), .k = k};
}

kith_topk kith_topk_within(double radius)
{
    return (kith_topk){.limit = {radius, INT64_MAX}};
}

/* Doubles order as their bits do, once those of a negative one are flipped. So one wide comparison
 * orders two neighbours. */
static __uint128_t rank_of(kith_neighbour neighbour)
{
    uint64_t bits;
    memcpy(&bits, &neighbour.distance, sizeof bits);
    bits ^= -(bits >> 63) | (uint64_t)1 << 63;
    return (__uint128_t)bits << 64 | (uint64_t)neighbour.row;
}

/* Around a random pivot, without branches. Rows are distinct, so no two items are equal. */
static size_t partition(kith_neighbour *items, size_t n, kith_random *random)
{
    size_t chosen = kith_random_below(random, n);
    kith_neighbour pivot = items[chosen];
    items[chosen] = items[n - 1];
    size_t n_before = 0;
    for (size_t i = 0; i + 1 < n; i++) {
        kith_neighbour neighbour = items[i];
        items[i] = items[n_before];
        items[n_before] = neighbour;
        n_before += rank_of(neighbour) < rank_of(pivot);
    }
    items[n - 1] = items[n_before];
    items[n_before] = pivot;
    return n_before;
}

static void sort(kith_neighbour *items, size_t n, kith_random *random)
{
    while (n > 12) {
        size_t split = partition(items, n, random);
        sort(items, split, random);
        items += split + 1;
        n -= split + 1;
    }
    for (size_t i = 1; i < n; i++) {
        kith_neighbour neighbour = items[i];
        size_t j = i;
        for (; j > 0 && rank_of(neighbour) < rank_of(items[j - 1]); j--)
            items[j] = items[j - 1];
        items[j] = neighbour;
    }
}

void kith_topk_tighten(kith_topk *topk)
{
    size_t k = topk->k;
    bool is_tight = topk->n == k && topk->limit.row != INT64_MAX;
    if (k <= KITH_SORTED_K || topk->n < k || is_tight)
        return;
    kith_random random = {topk->n};
    for (size_t first = 0, end = topk->n; end - first > 1;) {
        size_t split = first + partition(topk->items + first, end - first, &random);
        if (split == k - 1)
            break;
        if (split < k)
            first = split + 1;
        else
            end = split;
    }
    topk->n = k;
    topk->limit = topk->items[k - 1];
}

static bool grow(kith_topk *topk)
{
    const size_t before = topk->capacity;
    if (!kith_reserve(&topk->items, &topk->capacity, before + 1, sizeof *topk->items))
        return false;
    const ptrdiff_t n_more = (ptrdiff_t)(topk->capacity - before);
    return !topk->allowance || before == 0 || atomic_fetch_sub(topk->allowance, n_more) >= n_more;
}

void kith_topk_append(kith_topk *topk, kith_neighbour neighbour)
{
    if (topk->n == topk->capacity && !grow(topk)) {
        topk->out_of_memory = true;
        topk->limit = (kith_neighbour){-INFINITY, -1}; /* so that nothing more comes */
        return;
    }
    topk->items[topk->n++] = neighbour;
    if (topk->k > 0 && topk->n == topk->capacity)
        kith_topk_tighten(topk);
}

void kith_topk_finish(kith_topk *topk)
{
    if (kith_topk_is_sorted(topk))
        return;
    kith_topk_tighten(topk);
    sort(topk->items, topk->n, &(kith_random){topk->n});
}
