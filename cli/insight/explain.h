/* An explanation, in words or as JSON. */
#ifndef KITH_CLI_EXPLAIN_H
#define KITH_CLI_EXPLAIN_H

#include "layout.h"
#include "output.h"
#include "session.h"

typedef struct {
    const session *work;
    kith_explanation about;
    kith_model_options model;
    kith_dataset_info training, queries;
    phrase original_gaps; /* for a model of points: the columns that were filled in to project the
                             query */
} explained;

void explain_write_text(const explained *self, output *out);
void explain_write_json(const explained *self, output *out);

#endif
