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

/* The tests of the bitmap, the groups and the keys. */
static inline bool kith_row_filter_selects(const kith_row_filter *filter, size_t query, size_t row)
{
    if (filter->allowed && !kith_bit_is_set(filter->allowed, row))
        return false;
    if (filter->row_groups &&
        (filter->row_groups[row] == filter->query_groups[query]) != filter->within_group)
        return false;
    return !filter->row_keys || filter->row_keys[row] < filter->query_keys[query];
}

/* It goes through the query's list. For many rows and a long one, make a kith_row_set. */
static inline bool kith_row_filter_excludes(const kith_row_filter *filter, size_t query, size_t row)
{
    if (!filter->excluded)
        return false;
    if (!filter->excluded_starts)
        return filter->excluded[query] == (int64_t)row;
    for (int64_t i = filter->excluded_starts[query]; i < filter->excluded_starts[query + 1]; i++)
        if (filter->excluded[i] == (int64_t)row)
            return true;
    return false;
}

/* Every test but `without_duplicates`, which needs the distance. */
static inline bool kith_row_filter_passes(const kith_row_filter *filter, size_t query, size_t row)
{
    return kith_row_filter_selects(filter, query, row) &&
           !kith_row_filter_excludes(filter, query, row);
}

/* The share of the n rows from `first` on that it selects for a query, by trying up to so many
 * random ones: 0 if that is too few to tell. The same rows are tried on every machine. */
double kith_row_filter_share(const kith_row_filter *filter, size_t query, size_t first, size_t n,
                             size_t most_tries);

/* The passes that such an estimate waits for. */
enum { KITH_SHARE_PASSES = 8 };

/* Whether it seems to leave a query under an eighth of those rows. */
static inline bool kith_row_filter_is_selective(const kith_row_filter *filter, size_t query,
                                                size_t first, size_t n)
{
    return kith_row_filter_share(filter, query, first, n, (size_t)8 * KITH_SHARE_PASSES) == 0;
}

/* A hash table over a list of rows. A slot holds a place in the list plus 1, or 0. */
typedef struct {
    const int64_t *rows;
    uint32_t *slots;
    size_t n_slots; /* 0 if the list is too short to need any */
} kith_row_set;

/* The set of the rows that a query excludes, without its slots. Give it those, and fill it. */
kith_row_set kith_row_set_of(const kith_row_filter *filter, size_t query);
void kith_row_set_fill(kith_row_set *set);
bool kith_row_set_has(const kith_row_set *set, size_t row);

#endif
