/* The voters of many queries, some queries at a time and in bounded memory:
 *
 *     KITH_SCOPED_NEIGHBOURHOODS near = kith_queries_neighbourhoods(queries, k, true, job);
 *     while (!status && kith_neighbourhoods_next(&near, &status, error))
 *         status = use(near.first, near.items, near.n_items);
 */
#ifndef KITH_MODEL_TIES_NEIGHBOURHOODS_H
#define KITH_MODEL_TIES_NEIGHBOURHOODS_H

#include "model/model.h"

typedef struct {
    const kith_queries *queries;
    size_t k;
    kith_batches search; /* a filter may be added, or `are_own` set */

    size_t first, n_items;
    kith_neighbourhood *items;

    kith_tallies tallies;
    kith_row_order order; /* for the filter, once a tie has needed it */
    kith_arena scratch, memory;
} kith_neighbourhoods;

/* Neighbourhoods that serve any k up to this one, or by the model's radius if it is 0. They list
 * one row more if ties share places, or `with_edge`. */
kith_neighbourhoods kith_queries_neighbourhoods(const kith_queries *queries, size_t k,
                                                bool with_edge, kith_job *job);

/* Those that the model's own vote needs. */
static inline kith_neighbourhoods kith_queries_voters(const kith_queries *queries, kith_job *job)
{
    const kith_vote_options *vote = &queries->model->vote;
    return kith_queries_neighbourhoods(queries, vote->k, vote->weighting == KITH_WEIGHTS_LINEAR,
                                       job);
}

/* False at the end, and after a failure, which sets `*status`. */
bool kith_neighbourhoods_next(kith_neighbourhoods *self, kith_status *status, kith_error *error);
void kith_neighbourhoods_close(kith_neighbourhoods *self);
#define KITH_SCOPED_NEIGHBOURHOODS KITH_SCOPED(kith_neighbourhoods_close) kith_neighbourhoods

#endif
