/* A training table's columns while their roles are being inferred. */
#ifndef KITH_SCHEMA_INFER_INFERENCE_H
#define KITH_SCHEMA_INFER_INFERENCE_H

#include "schema/schema.h"

/* A finer kith_role, which also tells how a column came by it. */
typedef enum {
    ROLE_OPEN, /* a feature, unless something speaks against it */
    ROLE_CATEGORY,
    ROLE_TEXT,
    ROLE_COORDINATE,
    ROLE_LABEL,
    ROLE_GROUP,
    ROLE_TIME,
    ROLE_DROPPED,
    /* Ids, in order of precedence. */
    ROLE_GIVEN_ID,
    ROLE_NAMED_ID,
    ROLE_COUNTING_ID,
} kith_tentative_role;

typedef struct {
    const kith_table *table;
    const kith_table_info *info;
    const kith_schema_options *options;
    char **keys; /* of the columns' names; NULL without a header */
    kith_tentative_role *roles;
    size_t id_column; /* the one of the ids that names the rows, or KITH_NO_COLUMN */
    bool is_longitude_first, is_group_inferred;
    kith_trial_roles tried;
    kith_row_structure structure; /* starts with the time column, if that was given */
} kith_role_inference;

/* ---- ids.c ---- */

/* Marks the ids among the open columns, except for the one that is named like a label. */
kith_status kith_ids_find(kith_role_inference *self, size_t named_label, kith_error *error);

/* Once the label is known: marks the serial numbers that only its order shows, and gives the ids
 * that rows share their roles. */
kith_status kith_ids_refine(kith_role_inference *self, kith_error *error);

/* Sets `*group` to the id among the options' keys that the rows share, if there is one. */
kith_status kith_ids_group_by_key(const kith_schema_options *options, size_t n_rows,
                                  kith_column_ref *group, kith_error *error);

/* Unless an id was given, the first that is unique names the rows. */
kith_status kith_ids_choose(kith_role_inference *self, kith_error *error);

/* ---- label.c ---- */

/* The one open column that is named like a label, or KITH_NO_COLUMN or KITH_AMBIGUOUS_COLUMN. */
size_t kith_label_find_by_name(const kith_role_inference *self);

/* Settles the label, given what kith_label_find_by_name found. */
kith_status kith_label_choose(kith_role_inference *self, size_t named, kith_error *error);

/* ---- spellings.c ---- */

/* Chooses how the values of a training column of classes or categories are compared. */
kith_status kith_matching_choose(kith_column_ref column, const kith_schema_options *options,
                                 kith_matching *matching, kith_error *error);

/* ---- sentinels.c ---- */

/* Gives a schema whose task is settled the sentinels of its training table. */
kith_status kith_sentinels_find(kith_schema *schema, const kith_table *table,
                                kith_diagnostics *diagnostics, kith_error *error);

/* ---- text/choose.c ---- */

/* Makes texts of the open columns that are prose, if they were found useful or if nothing else is
 * left to go by. */
void kith_texts_choose(kith_role_inference *self);

/* ---- time.c ---- */

/* Once all other roles are settled, finds the column that orders the rows in time. */
kith_status kith_time_find(kith_role_inference *self, kith_error *error);

#endif
