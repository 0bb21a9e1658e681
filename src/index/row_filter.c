#include "index/row_filter.h"

#include "base/random.h"

#include <string.h>

/* A number below n, which is below 2^32. */
static size_t scatter(uint64_t seed, size_t n)
{
    return (size_t)((kith_mix(seed) >> 32) * n >> 32);
}

double kith_row_filter_share(const kith_row_filter *filter, size_t query, size_t first, size_t n,
                             size_t most_tries)
{
    size_t n_tries = 0, n_passes = 0;
    while (n_passes < KITH_SHARE_PASSES && n_tries < most_tries)
        n_passes += kith_row_filter_selects(filter, query, first + scatter(++n_tries, n));
    return n_passes == KITH_SHARE_PASSES ? (double)n_passes / (double)n_tries : 0;
}

kith_row_set kith_row_set_of(const kith_row_filter *filter, size_t query)
{
    enum { SHORT_LIST = 8 };
    const int64_t *starts = filter->excluded ? filter->excluded_starts : NULL;
    const size_t n = starts ? (size_t)(starts[query + 1] - starts[query]) : 0;
    if (n <= SHORT_LIST || n > INT32_MAX)
        return (kith_row_set){0};
    return (kith_row_set){filter->excluded + starts[query], NULL, 2 * n};
}

static uint32_t *find_slot(const kith_row_set *set, int64_t row)
{
    size_t slot = scatter((uint64_t)row, set->n_slots);
    while (set->slots[slot] && set->rows[set->slots[slot] - 1] != row)
        slot = slot + 1 < set->n_slots ? slot + 1 : 0;
    return &set->slots[slot];
}

void kith_row_set_fill(kith_row_set *set)
{
    memset(set->slots, 0, set->n_slots * sizeof *set->slots);
    for (size_t i = 0; i < set->n_slots / 2; i++)
        *find_slot(set, set->rows[i]) = (uint32_t)i + 1;
}

bool kith_row_set_has(const kith_row_set *set, size_t row)
{
    return *find_slot(set, (int64_t)row) != 0;
}
