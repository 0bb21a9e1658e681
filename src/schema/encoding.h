/* The steps of encoding rows. */
#ifndef KITH_SCHEMA_ENCODING_H
#define KITH_SCHEMA_ENCODING_H

#include "schema/schema.h"

/* ---- targets.c ---- */

/* Fails if every label is missing. */
kith_status kith_labels_check(kith_column_ref label, kith_error *error);

/* Chooses between classes and values by what the labels look like. */
kith_status kith_task_infer(kith_column_ref label, kith_diagnostics *diagnostics, kith_task *task,
                            kith_error *error);

/* Leaves out the rows without a label, and sets the targets of the others. For training rows,
 * `learned` gets the classes. Otherwise it is NULL, and the schema's apply. */
kith_status kith_targets_encode(const kith_schema *schema, kith_levels *learned,
                                const kith_input *input, kith_rows *rows, kith_error *error);

/* ---- features.c ---- */

/* Sets the matrix of rows whose number is settled. `learned` is likewise, for each feature. */
kith_status kith_features_encode(const kith_schema *schema, kith_levels *learned,
                                 const kith_input *input, kith_rows *rows, kith_error *error);

/* A number of another table, in the place of a training column; NaN if it is a gap there. */
double kith_schema_read_number(const kith_schema *schema, size_t training_column,
                               kith_column_ref column, size_t row);

/* ---- text/tfidf.c ---- */

/* Sets the words of such rows. For training rows, `learned` is the schema's vocabulary. */
kith_status kith_texts_encode(const kith_schema *schema, kith_vocabulary *learned, kith_rows *rows,
                              kith_error *error);

#endif
