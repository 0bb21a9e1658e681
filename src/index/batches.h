/* The neighbours of many queries, a batch at a time, so that their lists take bounded memory:
 *
 *     kith_batches batches = {.index = index, .queries = queries, .k = k, .job = job};
 *     while (!status && kith_batches_next(&batches, &status, error))
 *         status = use(batches.first, &batches.lists);
 *     kith_batches_close(&batches);
 */
#ifndef KITH_INDEX_BATCHES_H
#define KITH_INDEX_BATCHES_H

#include "base/parallel.h"
#include "base/scope.h"
#include "index/row_filter.h"

#include <kith/search.h>

typedef struct {
    const kith_index *index;
    const kith_matrix *queries;
    bool are_own;   /* they are all of the index's rows, each to be searched against the others */
    bool are_moved; /* but from other places than they have in the index */
    size_t k;       /* 0 to go by the radius */
    double radius;
    bool is_capped;         /* with a k, no neighbour is beyond the radius either */
    const double *radii;    /* if not NULL, one for each query in its place */
    kith_row_filter filter; /* for all of the queries */
    size_t memory_bytes;    /* that the index was given, or 0; SIZE_MAX for one batch of all */
    kith_job *job;          /* is advanced by one for each query */

    /* The present batch. A list is short of k where fewer rows pass the filter and the cap, and
     * only then, or by radius, are there `starts`. Errors count rows among all of the queries. */
    size_t first;
    kith_neighbours lists;

    size_t n, longest; /* its queries, and its longest list: they size the next */
    size_t n_reported; /* queries, to the job */
} kith_batches;

/* Searches the next batch. False at the end, and after a failure, which sets `*status`. */
bool kith_batches_next(kith_batches *batches, kith_status *status, kith_error *error);
void kith_batches_close(kith_batches *batches);

/* Hands over the present batch's lists, for kith_neighbours_free. */
static inline kith_neighbours kith_batches_keep(kith_batches *batches)
{
    kith_neighbours lists = batches->lists;
    batches->lists = (kith_neighbours){0};
    return lists;
}

/* One query's list, which borrows from `lists`. */
static inline kith_neighbours kith_neighbours_of(const kith_neighbours *lists, size_t query)
{
    size_t start = kith_neighbours_start(lists, query);
    return (kith_neighbours){1, kith_neighbours_start(lists, query + 1) - start, NULL,
                             lists->rows + start, lists->distances + start};
}

/* Infinite if there are none. */
double kith_mean_distance(const double *distances, size_t n);

KITH_DEFINE_RELEASE(kith_index)

#endif
