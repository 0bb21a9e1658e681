/* Leave-one-out: some of the rows are the queries, and each is scored by all rows outside its
 * group. */
#ifndef KITH_TASKS_VALIDATE_LEAVE_ONE_OUT_H
#define KITH_TASKS_VALIDATE_LEAVE_ONE_OUT_H

#include "tasks/validate/fold.h"

typedef struct {
    const kith_model *parent;
    const kith_rows *rows;        /* like the parent's */
    size_t *groups, *group_sizes; /* a group's number is its first row */
    size_t largest_group;
    kith_rows queries; /* group by group, in random order */
    size_t *query_groups;
    kith_arena memory;
} kith_leave_one_out;

/* The `groups` of the rows are numbers below the parent's count of rows; or NULL if each row is its
 * own. Free the result even after a failure. */
kith_status kith_leave_one_out_create(const kith_model *parent, const kith_rows *rows,
                                      const size_t *groups, kith_leave_one_out *out,
                                      kith_error *error);
void kith_leave_one_out_free(kith_leave_one_out *self);

/* Picks the queries at random, in place of any earlier ones. */
kith_status kith_leave_one_out_draw(kith_leave_one_out *self, size_t n_queries, uint64_t seed,
                                    kith_error *error);

/* As kith_fold_score, for those queries. */
kith_status kith_leave_one_out_score(const kith_leave_one_out *self, size_t space,
                                     kith_accumulator *totals, kith_error *error);

#endif
