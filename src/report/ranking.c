#include "scores.h"

#include <stdlib.h>

static int worst_first(const void *left, const void *right)
{
    const ranked *a = left, *b = right;
    if (a->badness != b->badness)
        return a->badness > b->badness ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

void ranking_keep_worst(ranking *self, size_t limit)
{
    qsort(self->items, self->n_items, sizeof *self->items, worst_first);
    self->n_items = self->n_items < limit ? self->n_items : limit;
}

ranking scores_classes(const scores *self)
{
    const kith_class_score *per_class = self->evaluation.per_class;
    ranking classes = {.items = or_exit(calloc(self->scored.n_classes, sizeof(ranked)))};
    for (size_t i = 0; i < self->scored.n_classes; i++)
        if (per_class[i].n_true || per_class[i].n_predicted)
            classes.items[classes.n_items++] = (ranked){i, -per_class[i].f1};
    return classes;
}

ranking scores_confusions(const scores *self)
{
    const size_t *counts = self->evaluation.confusion;
    size_t n_classes = self->scored.n_classes;
    ranking cells = {.items = or_exit(calloc(n_classes * n_classes, sizeof(ranked)))};
    for (size_t i = 0; i < n_classes * n_classes; i++)
        if (counts[i] > 0 && i / n_classes != i % n_classes)
            cells.items[cells.n_items++] = (ranked){i, (double)counts[i]};
    return cells;
}

weaknesses scores_weaknesses(const scores *self)
{
    const kith_evaluation *evaluation = &self->evaluation;
    const kith_classification_score *score = &evaluation->classification;
    weaknesses found = {0};
    size_t n_occurring = 0;
    for (size_t i = 0; i < self->scored.n_classes; i++) {
        const kith_class_score *own = &evaluation->per_class[i];
        n_occurring += own->n_true > 0;
        if (own->n_true > 0 && own->n_predicted == 0 && i < self->n_learned_classes &&
            !found.n_ignored++)
            found.first_ignored = self->scored.class_names[i];
    }
    found.is_no_better =
        n_occurring > 1 && score->n_correct <= evaluation->per_class[score->majority_class].n_true;
    return found;
}
