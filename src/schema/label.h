/* Finding the label. It is never guessed from its position: the last column is too often wrong. */
#ifndef KITH_SCHEMA_LABEL_H
#define KITH_SCHEMA_LABEL_H

#include "schema/inference.h"

/* The one open column that is named like a label, or KITH_NO_COLUMN or KITH_AMBIGUOUS_COLUMN. */
size_t kith_label_find_by_name(const kith_inference *self);

/* Settles the label, given what kith_label_find_by_name found. */
kith_status kith_label_choose(kith_inference *self, size_t named, kith_error *error);

#endif
