/* The one search, under the public functions and the batch iterator. */
#ifndef KITH_INDEX_SEARCH_SEARCH_H
#define KITH_INDEX_SEARCH_SEARCH_H

#include "index/row_filter.h"

#include <kith/search.h>

typedef struct {
    const kith_matrix *queries; /* NULL for the index's own rows, less the removed ones */
    size_t first_query;         /* the number that the filter and errors give the first of them */
    bool are_own;               /* query i is row i of the index, and no neighbour of itself */
    double radius;
    kith_row_filter filter;
    kith_run run;
    kith_search_stats *stats; /* may be NULL */
} kith_search_request;

/* Goes by lists->k, into the caller's arrays; or if that is 0, by the radius, into new ones. If the
 * filter leaves any query fewer than k rows, the lists are closed up and given `starts`. */
kith_status kith_search(const kith_index *index, const kith_search_request *request,
                        kith_neighbours *lists, kith_error *error);

#endif
