/* An explanation, in words or as JSON. */
#ifndef KITH_CLI_EXPLAIN_H
#define KITH_CLI_EXPLAIN_H

#include "output.h"

typedef struct {
    kith_explanation about;
    kith_model_options model;
    kith_dataset_info training, queries;
    bool holds_centres; /* the model's rows are made up */
    size_t n_compared;  /* the neighbours whose values are shown beside the query's */
} explained;

void explain_write_text(const explained *self, output *out);
void explain_write_json(const explained *self, output *out);

#endif
