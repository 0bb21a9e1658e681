/* Which rows may judge each other, so that a score is what new rows will get.
 *
 * Rows of one group never do: copies, and those that share a customer or the like. Where rows are
 * ordered in time, each is judged only by those of earlier periods. Scoring, tuning, calibration
 * and whatever transforms learn from the targets all go by the `groups` and `times` set here. */
#ifndef KITH_TASKS_RELATIONS_RELATIONS_H
#define KITH_TASKS_RELATIONS_RELATIONS_H

#include "model/model.h"

/* ---- relate.c ---- */

/* Sets the groups and the times of `rows`, which are a view of the model's or its own, unless they
 * were taken from rows that had them. A model without a schema has none. */
kith_status kith_relate(const kith_model *model, kith_rows *rows, const kith_run *run,
                        kith_error *error);

/* A model of customers will be asked about known ones as well as new ones. So that a space is
 * learned for both, this dissolves every second group, if the groups were inferred. */
kith_status kith_mix_known_groups(kith_rows *rows, kith_error *error);

/* Lets any row judge any other, but for their times if `keeps_times`. */
static inline void kith_unrelate(kith_rows *rows, bool keeps_times)
{
    rows->groups = NULL;
    rows->times = keeps_times ? rows->times : NULL;
    rows->relations = (kith_relations){.are_found = true,
                                       .instants = keeps_times ? rows->relations.instants : NULL};
}

/* Whether they have targets, and a dense feature for each of some columns of a table. */
static inline bool kith_rows_are_labelled_cells(const kith_rows *rows)
{
    return rows->columns.table && kith_rows_are_labelled(rows) &&
           !kith_matrix_is_sparse(&rows->matrix);
}

/* Sets of rows, as a forest: each row has an earlier one of its set, or else itself. */
static inline size_t kith_first_of_set(size_t *sets, size_t row)
{
    for (; sets[row] != row; row = sets[row])
        sets[row] = sets[sets[row]];
    return row;
}

static inline void kith_join_sets(size_t *sets, size_t a, size_t b)
{
    a = kith_first_of_set(sets, a);
    b = kith_first_of_set(sets, b);
    sets[a > b ? a : b] = a > b ? b : a;
}

/* ---- copies.c ---- */

/* Writes for each row the first that it is a copy of, or else itself, and counts them in `found`.
 * With plain folds, no row is a copy. */
kith_status kith_find_copies(const kith_model *model, const kith_run *run, size_t *firsts,
                             kith_relations *found, kith_error *error);

/* ---- rounded.c ---- */

/* Joins the sets of the `distinct` rows where one is another with digits lost. */
kith_status kith_join_rounded_copies(const kith_model *model, const size_t *distinct,
                                     size_t n_distinct, const kith_run *run, size_t *sets,
                                     kith_error *error);

/* ---- entities.c ---- */

/* A value that more than one row in so many have is a default, such as "guest", and names no
 * customer. */
enum { KITH_MIN_GROUPS = 5 };

/* Finds the feature of many values that fixes the targets best, if any does, as a customer or a
 * zip code may; else KITH_NO_COLUMN. Rows that are not their own `firsts` do not count. */
kith_status kith_find_entity_feature(const kith_model *model, const size_t *firsts, size_t *feature,
                                     kith_error *error);

/* Likewise among the columns of the training table that are left out as mostly distinct text, if
 * nothing groups the rows yet. */
kith_status kith_find_left_out_entity(const kith_model *model, size_t *column, kith_error *error);

/* Writes for each row the first with the same value of the feature. A gap equals nothing. */
kith_status kith_group_by_feature(const kith_model *model, size_t feature, size_t *firsts,
                                  kith_error *error);

/* ---- periods.c ---- */

/* Orders the rows by this column of the training table or, if they lack it, by their own order. */
kith_status kith_order_in_time(const kith_schema *schema, size_t column, int row_order,
                               kith_rows *rows, kith_error *error);

enum { KITH_N_PERIODS = 6 }; /* at most, in the `times` of rows */

/* Cuts rows that have instants into periods of their own: a subset's are not its parent's. If all
 * are at one instant, they get no times. */
kith_status kith_set_periods(kith_rows *rows, kith_error *error);

/* Numbers the periods from 0. There is one more of them than the split has folds, or fewer where
 * instants are equal; a holdout is period 1. */
kith_status kith_find_periods(const kith_rows *rows, const kith_split *split, size_t *periods,
                              size_t *n_periods, kith_error *error);

#endif
