/* Feature columns to a matrix. Numbers keep their type, categories become codes, and a missing
 * number becomes NaN, since only a fitted model knows the mean that stands in for it. */
#ifndef KITH_SCHEMA_FEATURES_H
#define KITH_SCHEMA_FEATURES_H

#include "schema/levels.h"
#include "schema/schema.h"

/* Sets the matrix of rows whose number is settled. For training rows `learned` gets the levels of
 * each feature. Otherwise it is NULL, and the schema's levels apply. */
kith_status kith_features_encode(const kith_schema *schema, kith_levels *learned,
                                 kith_diagnostics *diagnostics, kith_rows *rows, kith_error *error);

#endif
