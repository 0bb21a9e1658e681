/* A training table's columns while their roles are being inferred. */
#ifndef KITH_SCHEMA_INFERENCE_H
#define KITH_SCHEMA_INFERENCE_H

#include <kith/model.h>

/* A finer kith_role, which also tells how a column came by it. */
typedef enum {
    ROLE_OPEN, /* a feature, unless something speaks against it */
    ROLE_CATEGORY,
    ROLE_COORDINATE,
    ROLE_LABEL,
    ROLE_GROUP,
    ROLE_DROPPED,
    /* Ids, in order of precedence. */
    ROLE_GIVEN_ID,
    ROLE_NAMED_ID,
    ROLE_COUNTING_ID,
    ROLE_DISTINCT_ID,
} kith_tentative_role;

typedef struct {
    const kith_table *table;
    const kith_table_info *info;
    const kith_schema_options *options;
    char **keys; /* of the columns' names; NULL without a header */
    kith_tentative_role *roles;
    size_t id_column; /* the one of the ids that names the rows, or KITH_NO_COLUMN */
    bool is_longitude_first;
} kith_role_inference;

/* ---- ids.c ---- */

/* Marks the ids among the open columns, except for the one that is named like a label. */
kith_status kith_ids_find(kith_role_inference *self, size_t named_label, kith_error *error);

/* Unless an id was given, the first that is unique names the rows. */
kith_status kith_ids_choose(kith_role_inference *self, kith_error *error);

/* ---- label.c ---- */

/* The one open column that is named like a label, or KITH_NO_COLUMN or KITH_AMBIGUOUS_COLUMN. */
size_t kith_label_find_by_name(const kith_role_inference *self);

/* Settles the label, given what kith_label_find_by_name found. */
kith_status kith_label_choose(kith_role_inference *self, size_t named, kith_error *error);

#endif
