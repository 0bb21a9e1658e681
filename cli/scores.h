/* What `kith eval` prints. */
#ifndef KITH_CLI_SCORES_H
#define KITH_CLI_SCORES_H

#include "output.h"

#include <kith/kith.h>

typedef struct {
    bool was_chosen;          /* by Kith, from the training rows */
    const kith_split *split;  /* NULL if there was a test file */
    kith_dataset_info scored; /* names the task and the classes */
    size_t n_learned_classes; /* the others occur in the test file alone */
    kith_evaluation evaluation;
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

void scores_write_text(const scores *self, output *out);
void scores_write_json(const scores *self, output *out);

#endif
