/* Naming rows in a result. */
#ifndef KITH_TASKS_EXPLAIN_NAMES_H
#define KITH_TASKS_EXPLAIN_NAMES_H

#include "model/model.h"

/* Check the arena afterwards. */
typedef struct {
    const kith_model *model;
    bool with_values;
    kith_arena *memory; /* the result's */
} kith_namer;

kith_named_row kith_name_model_row(const kith_namer *namer, size_t row);

/* Its `row` is that of the queries' table. */
kith_named_row kith_name_query(const kith_namer *namer, const kith_rows *queries, size_t query);

/* NULL if the model's classes have no names. */
const char *kith_name_class(const kith_namer *namer, int32_t class_number);

#endif
