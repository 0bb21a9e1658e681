/* Where many rows are identical, a tie is found among the distinct points, and each point's rows
 * are tallied at once. So a query costs no more for a million equal rows than for a hundred. */
#ifndef KITH_MODEL_TIES_DISTINCT_H
#define KITH_MODEL_TIES_DISTINCT_H

#include "index/row_filter.h"
#include "model/ties/tie.h"

/* The rows in runs: by point, then by class, and within a run by a rank. */
typedef struct {
    uint32_t *rows;
    double (*sums)[2]; /* in regression, those of the run's tally up to and with each row */
} kith_row_order;

typedef struct {
    kith_index *index; /* of the points; NULL if too few rows repeat, and then all is zeroed */
    size_t n_runs;
    uint32_t *first_runs; /* of each point, and then the end */
    uint32_t *run_starts; /* likewise */
    uint32_t *runs;       /* of each row */
    kith_row_order by_number;
} kith_distinct;

/* The caller frees the index, even after a failure. All else is in `memory`. */
kith_status kith_distinct_build(const kith_matrix *rows, const kith_targets *targets,
                                kith_index_options options, kith_arena *memory, kith_distinct *out,
                                kith_error *error);

/* The order in which the rows that the filter leaves out for any one query come together. False if
 * there is no memory. */
bool kith_distinct_order(const kith_distinct *self, const kith_targets *targets,
                         const kith_row_filter *filter, kith_arena *memory, kith_row_order *order);

/* One query's view of the rows. */
typedef struct {
    const kith_targets *targets;
    const kith_row_filter *filter;
    size_t query;
    int64_t own_row; /* which is left out too; or -1 */
} kith_admission;

static inline bool kith_admits(const kith_admission *admission, size_t row)
{
    return (int64_t)row != admission->own_row &&
           kith_row_filter_passes(admission->filter, admission->query, row);
}

/* Adds those rows of a point that the query admits. `order` is that of its filter. */
void kith_distinct_tally(const kith_distinct *self, const kith_row_order *order, size_t point,
                         const kith_admission *admission, kith_tallies *tallies);

#endif
