/* A model's settings, as several commands show them. */
#ifndef KITH_CLI_SUMMARY_H
#define KITH_CLI_SUMMARY_H

#include "json.h"

typedef struct {
    char text[192];
} summary;

/* "k = 5, euclidean, uniform weights, scale standard" */
summary summary_of_settings(const kith_model_options *model);

/* "-k 5 --metric euclidean --scale standard --weights uniform" */
summary summary_as_flags(const kith_model_options *model);

void summary_put_settings(const kith_model_options *model, kith_task task, json_t *object);

#endif
