/* Which rows may be a query's neighbours. Engines apply it as they search, so nothing is fetched
 * only to be dropped. */
#ifndef KITH_INDEX_ROW_FILTER_H
#define KITH_INDEX_ROW_FILTER_H

#include <kith/core.h>

/* Zeroed, it lets every row through. A row must pass each test that is set. */
typedef struct {
    const uint64_t *allowed; /* one bit a row */
    /* Rows that are no neighbour of a query: one for each, or -1; or with `excluded_starts`, query
     * i's are from excluded_starts[i] up to excluded_starts[i + 1]. */
    const int64_t *excluded, *excluded_starts;
    /* Rows in the query's group are left out or, with `within_group`, all others are. */
    const size_t *row_groups, *query_groups;
    bool within_group;
    /* A row's key must be below the query's. */
    const double *row_keys, *query_keys;
    bool without_duplicates; /* rows at distance 0 */
} kith_row_filter;

static inline bool kith_bit_is_set(const uint64_t *bits, size_t i)
{
    return bits[i / 64] >> i % 64 & 1;
}

static inline bool kith_row_filter_is_empty(const kith_row_filter *filter)
{
    return !filter->allowed && !filter->excluded && !filter->row_groups && !filter->row_keys &&
           !filter->without_duplicates;
}

/* Every test but `without_duplicates`, which needs the distance. */
static inline bool kith_row_filter_passes(const kith_row_filter *filter, size_t query, size_t row)
{
    if (filter->allowed && !kith_bit_is_set(filter->allowed, row))
        return false;
    if (filter->row_groups &&
        (filter->row_groups[row] == filter->query_groups[query]) != filter->within_group)
        return false;
    if (filter->row_keys && !(filter->row_keys[row] < filter->query_keys[query]))
        return false;
    if (!filter->excluded)
        return true;
    if (!filter->excluded_starts)
        return filter->excluded[query] != (int64_t)row;
    for (int64_t i = filter->excluded_starts[query]; i < filter->excluded_starts[query + 1]; i++)
        if (filter->excluded[i] == (int64_t)row)
            return false;
    return true;
}

#endif
