/* Picking what to show of a list that is too long. */
#ifndef KITH_REPORT_RANKING_H
#define KITH_REPORT_RANKING_H

#include "base/arena.h"

#include <kith/tasks.h>

typedef struct {
    size_t index;
    double priority;
} kith_ranked_item;

/* Without memory, it has no items and their address is NULL. */
typedef struct {
    size_t n_items;
    kith_ranked_item *items;
} kith_ranking;

/* Sorts the items by descending priority, and keeps up to `limit`. */
void kith_ranking_keep_top(kith_ranking *ranking, size_t limit);

/* The classes that are true or predicted at least once, in order. A low F1 has priority. */
kith_ranking kith_ranking_of_classes(const kith_evaluation *evaluation, kith_arena *memory);

/* The cells of the confusion matrix that hold mistakes. A high count has priority. */
kith_ranking kith_ranking_of_confusions(const kith_evaluation *evaluation, kith_arena *memory);

/* A tuning's candidates, in the grid's order. A good score by its criterion has priority. */
kith_ranking kith_ranking_of_candidates(const kith_tuning *tuning, kith_arena *memory);

/* Copies up to `limit` of the group's first rows, but where labels conflict, never only rows that
 * agree. Returns how many. */
size_t kith_pick_duplicates(const kith_duplicate_group *group, size_t limit,
                            kith_named_row *picked);

#endif
