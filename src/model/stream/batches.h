/* The neighbours of many queries, a batch at a time, so that their lists take bounded memory. */
#ifndef KITH_MODEL_STREAM_BATCHES_H
#define KITH_MODEL_STREAM_BATCHES_H

#include "model/model.h"

/* Set the first five, and zero the rest. */
typedef struct {
    const kith_model *model;
    const kith_subset *queries;
    bool is_own;   /* they are the training rows, each to be searched against the others */
    size_t k;      /* 0 to go by the radius */
    kith_job *job; /* is advanced by one for each query */

    size_t first, n; /* the queries of the last batch */
    size_t longest;  /* of its lists */
    size_t n_reported;
} kith_batches;

static inline bool kith_batches_remain(const kith_batches *batches)
{
    return batches->first + batches->n < batches->queries->matrix.n_rows;
}

/* The lists name rows of the training subset. They are empty after a failure. */
kith_status kith_batches_next(kith_batches *batches, kith_neighbours *lists, kith_error *error);

/* As kith_model_find, for rows that are in the index's space already. */
kith_status kith_model_find_placed(const kith_model *model, const kith_matrix *queries, size_t k,
                                   kith_search_options options, kith_neighbours *lists,
                                   kith_error *error);

#endif
