/* What `kith eval` prints. */
#ifndef KITH_CLI_SCORES_H
#define KITH_CLI_SCORES_H

#include "output.h"

#include <kith/kith.h>

typedef struct {
    const kith_model_options *model;
    const kith_split *split;  /* NULL if there was a test file */
    kith_dataset_info scored; /* names the task and the classes */
    kith_evaluation evaluation;
} scores;

/* "auto" if the folds chose differently. */
static inline const char *scores_scale_name(const scores *self)
{
    const kith_evaluation *evaluation = &self->evaluation;
    return kith_scale_name(evaluation->scale_varies ? KITH_SCALE_AUTO : evaluation->model.scale);
}

void scores_write_text(const scores *self, output *out);
void scores_write_json(const scores *self, output *out);

#endif
