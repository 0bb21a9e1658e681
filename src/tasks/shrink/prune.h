/* Three ways to fewer rows; see docs/shrinking.md. Each takes one class a row, from 0 and below
 * n_classes, and refuses NaN and infinity. */
#ifndef KITH_TASKS_SHRINK_PRUNE_H
#define KITH_TASKS_SHRINK_PRUNE_H

#include <kith/model.h>

#include "base/parallel.h"

typedef struct {
    kith_space space;
    size_t k;       /* editing: the neighbours that vote; 0 for 3 */
    kith_ties ties; /* editing */
    kith_run run;
} kith_prune_options;

/* Wilson's editing: keeps the rows whose class wins the vote of their k nearest other rows. It can
 * leave a class with no row. `is_kept` has room for one flag a row. */
kith_status kith_edit_rows(const kith_matrix *rows, const int32_t *classes, size_t n_classes,
                           const kith_prune_options *options, bool *is_kept, kith_error *error);

/* Hart's condensing: keeps the first row, then goes through the rows in order, again and again,
 * keeping each whose nearest kept row has another class, until a pass keeps none. Of equally near
 * rows the lowest counts, as in a search of the result. */
kith_status kith_condense_rows(const kith_matrix *rows, const int32_t *classes, size_t n_classes,
                               const kith_prune_options *options, bool *is_kept, kith_error *error);

typedef struct {
    /* How many in all, or if that is 0, what share of the rows. Classes share them by their sizes.
     * Each class that occurs gets at least one, and no more than it has distinct rows. */
    size_t n_centres;
    double share;
    uint64_t seed;
    kith_run run;
} kith_centres_options;

typedef struct {
    size_t n_centres;
    double *values;   /* n_centres dense rows, by ascending class */
    int32_t *classes; /* one a centre */
    size_t *owners;   /* for each row, the centre whose mean it is part of */
} kith_centres;

/* Euclidean k-means within each class. Release the result with kith_centres_free. */
kith_status kith_find_centres(const kith_matrix *rows, const int32_t *classes, size_t n_classes,
                              const kith_centres_options *options, kith_centres *centres,
                              kith_error *error);
void kith_centres_free(kith_centres *centres);

/* What those three share: that there are rows, all finite, each with a class. */
kith_status kith_prune_check(const kith_matrix *rows, const int32_t *classes, size_t n_classes,
                             kith_error *error);

/* Advances the job, and fails if it has been cancelled. */
kith_status kith_prune_advance(kith_job *job, size_t n_done, kith_error *error);

#endif
