#include "index/topk.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>
#include <string.h>

kith_found kith_found_nearest(size_t k, kith_hit *hits)
{
    return (kith_found){
        .limit = {INFINITY, INT64_MAX}, .hits = hits, .capacity = kith_found_capacity(k), .k = k};
}

kith_found kith_found_within(double radius)
{
    return (kith_found){.limit = {radius, INT64_MAX}};
}

/* Non-negative doubles order as their bits do, so one wide comparison orders two hits. */
static __uint128_t rank_of(kith_hit hit)
{
    uint64_t bits;
    memcpy(&bits, &hit.distance, sizeof bits);
    return (__uint128_t)bits << 64 | (uint64_t)hit.row;
}

/* Around a random pivot, without branches. Rows are distinct, so no two hits are equal. */
static size_t partition(kith_hit *hits, size_t n, kith_random *random)
{
    size_t chosen = kith_random_below(random, n);
    kith_hit pivot = hits[chosen];
    hits[chosen] = hits[n - 1];
    size_t n_before = 0;
    for (size_t i = 0; i + 1 < n; i++) {
        kith_hit hit = hits[i];
        hits[i] = hits[n_before];
        hits[n_before] = hit;
        n_before += rank_of(hit) < rank_of(pivot);
    }
    hits[n - 1] = hits[n_before];
    hits[n_before] = pivot;
    return n_before;
}

static void sort(kith_hit *hits, size_t n, kith_random *random)
{
    while (n > 12) {
        size_t split = partition(hits, n, random);
        sort(hits, split, random);
        hits += split + 1;
        n -= split + 1;
    }
    for (size_t i = 1; i < n; i++) {
        kith_hit hit = hits[i];
        size_t j = i;
        for (; j > 0 && rank_of(hit) < rank_of(hits[j - 1]); j--)
            hits[j] = hits[j - 1];
        hits[j] = hit;
    }
}

void kith_found_tighten(kith_found *found)
{
    size_t k = found->k;
    bool is_tight = found->n == k && found->limit.row != INT64_MAX;
    if (k <= KITH_SORTED_K || found->n < k || is_tight)
        return;
    kith_random random = {found->n};
    for (size_t first = 0, end = found->n; end - first > 1;) {
        size_t split = first + partition(found->hits + first, end - first, &random);
        if (split == k - 1)
            break;
        if (split < k)
            first = split + 1;
        else
            end = split;
    }
    found->n = k;
    found->limit = found->hits[k - 1];
}

void kith_found_pile(kith_found *found, kith_hit hit)
{
    if (found->n == found->capacity &&
        !kith_reserve(&found->hits, &found->capacity, found->n + 1, sizeof hit)) {
        found->out_of_memory = true;
        return;
    }
    found->hits[found->n++] = hit;
    if (found->k > 0 && found->n == found->capacity)
        kith_found_tighten(found);
}

void kith_found_finish(kith_found *found)
{
    if (kith_found_is_sorted(found))
        return;
    kith_found_tighten(found);
    sort(found->hits, found->n, &(kith_random){found->n});
}
