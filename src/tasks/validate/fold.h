/* Trying one space: prepare, index, search, and add the votes to a tally. */
#ifndef KITH_TASKS_VALIDATE_FOLD_H
#define KITH_TASKS_VALIDATE_FOLD_H

#include "tasks/validate/accumulator.h"
#include "schema/examples.h"

/* Scores `queries` by a model of `training`. */
kith_status kith_trial_held_out(const kith_recipe *recipe, const kith_examples *training,
                                const kith_examples *queries, kith_tally *tally, kith_error *error);

/* Rows, of which some are to be scored by all those outside their group. */
typedef struct {
    const kith_examples *examples;
    size_t *groups, *group_sizes; /* of each row, and of each group */
    size_t largest_group;
    size_t *query_rows; /* group by group, in random order */
    kith_sample queries;
} kith_panel;

/* Numbers the groups afresh. If `groups` is NULL, each row is its own; otherwise they are below
 * `n_groups`. Free the panel even on failure. */
kith_status kith_panel_create(const kith_examples *examples, const size_t *groups, size_t n_groups,
                              kith_panel *panel, kith_error *error);
void kith_panel_free(kith_panel *panel);

/* Picks the queries at random, in place of any earlier ones. */
kith_status kith_panel_draw(kith_panel *panel, size_t n_queries, uint64_t seed, kith_error *error);

kith_status kith_trial_leave_out(const kith_recipe *recipe, const kith_panel *panel,
                                 kith_tally *tally, kith_error *error);

/* Writes n_drawn of the numbers below n, ascending. */
void kith_draw_rows(size_t n, size_t n_drawn, uint64_t seed, size_t *rows);

#endif
