#include "report/ranking.h"

#include "base/memory.h"
#include "report/scores.h"

#include <math.h>
#include <string.h>

static int compare_priorities(const void *left, const void *right)
{
    const kith_ranked_item *a = left, *b = right;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

void kith_ranking_keep_top(kith_ranking *ranking, size_t limit)
{
    if (ranking->items)
        qsort(ranking->items, ranking->n_items, sizeof *ranking->items, compare_priorities);
    ranking->n_items = kith_min(ranking->n_items, limit);
}

kith_ranking kith_ranking_of_classes(const kith_evaluation *evaluation, kith_arena *memory)
{
    const kith_class_score *per_class = evaluation->per_class;
    kith_ranking classes = {
        .items = kith_arena_take(memory, evaluation->n_classes, sizeof *classes.items)};
    for (size_t i = 0; classes.items && i < evaluation->n_classes; i++)
        if (per_class[i].n_true || per_class[i].n_predicted)
            classes.items[classes.n_items++] = (kith_ranked_item){i, -per_class[i].f1};
    return classes;
}

kith_ranking kith_ranking_of_confusions(const kith_evaluation *evaluation, kith_arena *memory)
{
    const size_t *counts = evaluation->confusion;
    size_t n_classes = evaluation->n_classes;
    kith_ranking cells = {.items =
                              kith_arena_take(memory, n_classes * n_classes, sizeof *cells.items)};
    for (size_t i = 0; cells.items && i < n_classes * n_classes; i++)
        if (counts[i] > 0 && i / n_classes != i % n_classes)
            cells.items[cells.n_items++] = (kith_ranked_item){i, (double)counts[i]};
    return cells;
}

kith_ranking kith_ranking_of_candidates(const kith_tuning *tuning, kith_arena *memory)
{
    const kith_score_kind *by = kith_tuning_score(tuning, tuning->criterion);
    kith_ranking all = {.items = kith_arena_take(memory, tuning->n_candidates, sizeof *all.items)};
    for (size_t i = 0; all.items && i < tuning->n_candidates; i++) {
        const double score = kith_score_of(&tuning->candidates[i].scores, by);
        const double priority = isnan(score) ? -INFINITY : by->is_error ? -score : score;
        all.items[all.n_items++] = (kith_ranked_item){i, priority};
    }
    return all;
}

size_t kith_pick_duplicates(const kith_duplicate_group *group, size_t limit, kith_named_row *picked)
{
    size_t n_picked = kith_min(group->n_rows, limit), other = 1;
    memcpy(picked, group->rows, n_picked * sizeof *picked);
    while (group->is_conflicting && other < group->n_rows - 1 &&
           strcmp(group->rows[other].label, picked->label) == 0)
        other++;
    if (other >= n_picked)
        picked[n_picked - 1] = group->rows[other];
    return n_picked;
}
