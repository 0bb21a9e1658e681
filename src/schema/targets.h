/* Labels to classes or values. */
#ifndef KITH_SCHEMA_TARGETS_H
#define KITH_SCHEMA_TARGETS_H

#include "schema/schema.h"

/* Fails if every label is missing, and warns if some are. */
kith_status kith_labels_check(kith_column_ref label, kith_diagnostics *diagnostics,
                              kith_error *error);

/* Chooses between classes and values by what the labels look like. */
kith_status kith_task_infer(kith_column_ref label, kith_diagnostics *diagnostics, kith_task *task,
                            kith_error *error);

/* Each leaves out the rows without a label, and sets the targets of the others. */
kith_status kith_targets_fit(kith_schema *schema, kith_diagnostics *diagnostics, kith_rows *rows,
                             kith_error *error);
kith_status kith_targets_encode(const kith_schema *schema, const kith_input *input, kith_rows *rows,
                                kith_error *error);

#endif
