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

#endif
