/* Imputing from neighbours (Troyanskaya and others, "Missing value estimation methods for DNA
 * microarrays", 2001). A gap gets the vote of the k nearest donors that have a value there. */
#ifndef KITH_TASKS_IMPUTE_NEIGHBOURS_H
#define KITH_TASKS_IMPUTE_NEIGHBOURS_H

#include "base/parallel.h"

#include <kith/model.h>

typedef struct {
    const kith_index *index; /* of the donors, in any space; none is removed */
    kith_matrix values;      /* theirs to give, in the index's order: dense, and NaN in a gap */
    const bool *is_category; /* one flag for each column of those, or NULL if none is set */
    size_t k;
    kith_weighting weighting;
} kith_donors;

/* Fills each NaN in `values`, which has a row for each query and the columns of the donors' values.
 * If no donor is a neighbour, it takes the column's mean or commonest value; and stays NaN if there
 * is none. `excluded` is as in kith_search_options. Advances the job by one a query. */
kith_status kith_impute_from_neighbours(const kith_donors *donors, const kith_matrix *queries,
                                        const int64_t *excluded, kith_job *job, double *values,
                                        kith_error *error);

#endif
