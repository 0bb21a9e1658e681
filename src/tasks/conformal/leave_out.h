/* Searching for training rows as if they were new: without themselves, their groups or copies. */
#ifndef KITH_TASKS_CONFORMAL_LEAVE_OUT_H
#define KITH_TASKS_CONFORMAL_LEAVE_OUT_H

#include <kith/insight.h>

typedef struct {
    const size_t *own;   /* each query's row in the index; NULL if the queries are new */
    bool without_copies; /* rows at distance 0 */
} kith_apart;

/* Finds each query's k nearest, or if k is 0 all within the predictor's radius. A list is shorter
 * where fewer rows are left, and empty where a query's copies are too many to see past. */
kith_status kith_search_apart(const kith_predictor *predictor, const kith_matrix *queries, size_t k,
                              kith_apart apart, kith_neighbours *lists, kith_error *error);

#endif
