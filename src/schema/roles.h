/* A training table's columns while they are given their roles. */
#ifndef KITH_SCHEMA_ROLES_H
#define KITH_SCHEMA_ROLES_H

#include "schema/dataset.h"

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
} kith_claim;

typedef struct {
    kith_dataset *dataset;
    const kith_table *table;
    size_t n_columns;
    kith_claim *of;
    char **keys; /* of the names; "" without a header */
} kith_roles;

/* The one open column that is named like a label, or KITH_NO_COLUMN or KITH_AMBIGUOUS_COLUMN. */
size_t kith_roles_named_label(const kith_roles *roles);

/* Settles the label, given what kith_roles_named_label found. `queries` may be NULL. */
kith_status kith_roles_choose_label(kith_roles *roles, size_t named, const kith_table *queries,
                                    kith_error *error);

kith_status kith_roles_refuse_free_text(const kith_roles *roles, const char *columns,
                                        kith_error *error);

#endif
