/* What `kith eval` prints. */
#ifndef KITH_CLI_SCORES_H
#define KITH_CLI_SCORES_H

#include "output.h"

#include <kith/model_insight.h>

typedef struct {
    bool was_chosen;          /* by Kith, from the training rows */
    const kith_split *split;  /* NULL if there was a test file */
    kith_dataset_info scored; /* names the task and the classes */
    size_t n_learned_classes; /* the others occur in the test file alone */
    size_t n_duplicates;      /* counted only without a test file */
    kith_evaluation evaluation;
    kith_review review; /* zeroed without --interval and --report */
} scores;

/* The settings to show. The scale is auto if that rule went different ways in the folds. */
static inline kith_model_options scores_settings(const scores *self)
{
    const kith_evaluation *evaluation = &self->evaluation;
    kith_model_options shown = evaluation->model.options;
    for (size_t i = 0; !self->was_chosen && evaluation->by_fold && i < self->split->n_folds; i++)
        if (evaluation->by_fold[i].scale != shown.scale)
            shown.scale = KITH_SCALE_AUTO;
    return shown;
}

/* Something to be listed worst first. */
typedef struct {
    size_t index;
    double badness;
} ranked;

/* The caller frees `items`. */
typedef struct {
    size_t n_items;
    ranked *items;
} ranking;

/* Sorts the items, and keeps up to `limit`. */
void ranking_keep_worst(ranking *self, size_t limit);

/* The classes that are true or predicted at least once, in order. A low F1 is bad. */
ranking scores_classes(const scores *self);

/* The cells of the confusion matrix that hold mistakes. A high count is bad. */
ranking scores_confusions(const scores *self);

/* A high accuracy can hide a model that has learned nothing, or ignores the rare classes. */
typedef struct {
    bool is_no_better; /* than always answering the commonest class */
    size_t n_ignored;  /* classes that were learned and occur, but are never predicted */
    const char *first_ignored;
} weaknesses;

weaknesses scores_weaknesses(const scores *self);

void scores_write_text(const scores *self, output *out);
void scores_write_json(const scores *self, output *out);

#endif
