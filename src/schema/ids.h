/* Finding the ids, which are no features, and the one of them that names the rows. */
#ifndef KITH_SCHEMA_IDS_H
#define KITH_SCHEMA_IDS_H

#include "schema/inference.h"

/* Marks the ids among the open columns, except for the one that is named like a label. */
kith_status kith_ids_find(kith_inference *self, size_t named_label, kith_error *error);

/* Unless an id was given, the first that is unique names the rows. */
kith_status kith_ids_choose(kith_inference *self, kith_error *error);

#endif
