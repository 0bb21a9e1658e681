/* A schema is what a model knows of its training table: the role of each column, the levels of its
 * categories, and its classes. It turns that table, and any that matches it, into encoded rows.
 *
 *     training rows:  kith_schema_infer, then kith_schema_fit
 *     other rows:     kith_schema_match, then kith_schema_encode
 */
#ifndef KITH_SCHEMA_SCHEMA_H
#define KITH_SCHEMA_SCHEMA_H

#include <math.h>
#include <stdatomic.h>

#include "base/bytes.h"
#include "schema/levels.h"

/* What was given or found about the order of the training rows. Zeroed, there is none. */
typedef struct {
    bool plain_folds;   /* nothing is to be inferred about how the rows are related */
    bool is_timeless;   /* no date is to be taken for their time */
    size_t time_column; /* from 1, whatever its role; 0 for none, or for dates beside the table */
    int row_order;      /* 1 or -1 if the rows ascend or descend in time; else 0 */
} kith_row_structure;

/* It never changes once it is fitted, so models share it. */
typedef struct {
    atomic_size_t n_users;
    kith_table *head; /* the training table's columns, without rows; see kith_table_head */
    kith_role *roles; /* of those */
    size_t label_column, id_column, group_column; /* or KITH_NO_COLUMN */
    const char *label_name; /* if the labels were a table of their own, and its column has one */
    size_t n_features;
    size_t *features;  /* the column of each */
    bool *is_category; /* one flag a feature, or NULL if none is set */
    bool coordinates;  /* the features are a latitude and a longitude, in that order */
    kith_task task;    /* KITH_TASK_AUTO for search alone */
    kith_row_structure structure;

    bool is_group_inferred; /* the group is an id that rows share, and no setting named it */
    bool accepts_rounding;  /* of integers that float64 cannot hold, as version 1 did */
    double
        *sentinels; /* of each column: the number that is a gap in it, or NaN. NULL if none is. */

    kith_matching *matchings; /* of each feature, or NULL if none is a category */
    kith_matching class_matching;
    kith_spellings spellings; /* as asked; for columns that were left out, and so not saved */
    kith_levels *levels;      /* of each feature, or NULL if none is a category */
    kith_levels classes;
    bool has_texts;
    kith_vocabulary vocabulary;
    kith_arena memory;
} kith_schema;

static inline const char *kith_schema_source(const kith_schema *schema)
{
    return kith_table_describe(schema->head)->source;
}

/* Also of the extra features of wider sparse rows. */
static inline bool kith_schema_is_category(const kith_schema *schema, size_t feature)
{
    return schema->is_category && feature < schema->n_features && schema->is_category[feature];
}

static inline bool kith_role_is_feature(kith_role role)
{
    return role == KITH_ROLE_NUMBER || role == KITH_ROLE_CATEGORY || role == KITH_ROLE_TEXT;
}

static inline kith_role kith_schema_feature_role(const kith_schema *schema, size_t feature)
{
    return feature < schema->n_features ? schema->roles[schema->features[feature]]
                                        : KITH_ROLE_NUMBER;
}

static inline bool kith_schema_is_text(const kith_schema *schema, size_t feature)
{
    return kith_schema_feature_role(schema, feature) == KITH_ROLE_TEXT;
}

/* Of a training column, which may be KITH_NO_COLUMN; NaN if it has none. */
static inline double kith_schema_sentinel(const kith_schema *schema, size_t column)
{
    return schema->sentinels && column != KITH_NO_COLUMN ? schema->sentinels[column] : NAN;
}

/* Gives each column NaN, unless they have sentinels already. False if there is no memory. */
bool kith_schema_reserve_sentinels(kith_schema *schema);

static inline bool kith_schema_is_longitude_first(const kith_schema *schema)
{
    return schema->coordinates && schema->features[0] > schema->features[1];
}

/* The column with the role KITH_ROLE_TIME, or KITH_NO_COLUMN. */
static inline size_t kith_schema_time_column(const kith_schema *schema)
{
    size_t number = schema->structure.time_column;
    return number && schema->roles[number - 1] == KITH_ROLE_TIME ? number - 1 : KITH_NO_COLUMN;
}

/* The feature that a column is, or KITH_NO_COLUMN. */
size_t kith_schema_find_feature(const kith_schema *schema, size_t column);

kith_schema *kith_schema_retain(kith_schema *schema);
void kith_schema_free(kith_schema *schema);
KITH_DEFINE_RELEASE(kith_schema)

#define kith_fail_parts(source, error)                                                             \
    kith_fail(error, KITH_ERR_DATA, "%s is damaged: its parts do not fit together", source)

/* Whatever makes a schema leaves it to be freed, even if it fails. Diagnostics may be NULL. */

/* What only a trial of the rows can tell of their roles. */
typedef struct {
    bool sets_time_aside;       /* the column that orders the rows in time is not a feature */
    const bool *is_useful_text; /* of each column, beside other features; NULL if none is */
    size_t group_column;        /* one that is left out and groups the rows, from 1; or 0 */
} kith_trial_roles;

/* Whether a column reads like sentences or titles, and not like codes or a few fixed phrases. */
bool kith_column_is_prose(const kith_table *table, size_t column);

/* Gives roles to the columns of a training table, settles the task, and starts `rows` with their
 * column map. */
kith_status kith_schema_infer(const kith_table *table, const kith_schema_options *options,
                              kith_trial_roles tried, kith_schema **schema, kith_rows *rows,
                              kith_error *error);

/* An unfitted schema with these roles, which are checked: KITH_ERR_DATA means that they contradict
 * each other. Of two coordinates, the longitude's column may come first. A table that is a head
 * already is shared. */
kith_status kith_schema_create(const kith_table *table, const kith_role *roles, kith_task task,
                               bool coordinates, bool is_longitude_first, kith_schema **out,
                               kith_error *error);

/* A copy to be fitted again, with at least `n_features`: only sparse rows gain any. It has the
 * categories' levels, but no classes. */
kith_status kith_schema_copy(const kith_schema *schema, size_t n_features, const char *source,
                             kith_schema **copy, kith_error *error);

/* Encodes the columns of `rows->columns`, and learns the levels and classes from them. Rows without
 * a label are left out. Of points, which have no table of features, the caller sets the matrix, and
 * the levels stay as they are. */
kith_status kith_schema_fit(kith_schema *schema, kith_diagnostics *diagnostics, kith_rows *rows,
                            kith_error *error);

/* Warns of features that give away the targets of training rows. */
kith_status kith_diagnose_leaks(const kith_rows *rows, kith_diagnostics *diagnostics,
                                kith_error *error);

typedef enum {
    KITH_AS_QUERIES,  /* every row, without targets */
    KITH_AS_TEST,     /* the labelled rows; classes that are new come after the schema's */
    KITH_AS_ADDITION, /* likewise, but new classes are welcome, and a search model needs no label */
} kith_purpose;

/* Another table, with what stands beside it. */
typedef struct {
    const kith_table *table;
    const kith_table *labels, *ids; /* one column each, or NULL */
    kith_purpose purpose;
    kith_diagnostics *diagnostics;
} kith_input;

/* Finds the schema's columns in the input, and starts `rows` with their column map. A sparse table
 * may have more features than the schema. */
kith_status kith_schema_match(const kith_schema *schema, const kith_input *input, kith_rows *rows,
                              kith_error *error);

/* Encodes matched rows, without groups. They borrow from the schema too. */
kith_status kith_schema_encode(const kith_schema *schema, const kith_input *input, kith_rows *rows,
                               kith_error *error);

/* Whether a cell in the place of the label is neither a gap nor a sentinel. */
bool kith_schema_is_labelled(const kith_schema *schema, kith_column_ref label, size_t row);

/* 0 for a number. A level out of range has the name "". */
size_t kith_schema_count_levels(const kith_schema *schema, size_t feature);
const char *kith_schema_level_name(const kith_schema *schema, size_t feature, size_t level);

/* Whether all features are measurements, as an array's are. */
bool kith_schema_is_of_measurements(const kith_schema *schema);

/* Whether all features are texts. `schema` may be NULL. */
bool kith_schema_is_of_texts(const kith_schema *schema);

bool kith_schema_has_dates(const kith_schema *schema);

/* Whether the feature is an id of many levels that is kept as a category, such as a store's. Rows
 * that share it are alike, so they tell little of a new one. */
bool kith_schema_is_id_category(const kith_schema *schema, size_t feature);

/* All but the classes, and the levels only if asked: the rest follows from the stored rows. Loading
 * gives an unfitted schema, and KITH_ERR_DATA for bytes that are unsound. */
kith_status kith_schema_serialize(const kith_schema *schema, bool with_levels, kith_writer *writer,
                                  kith_error *error);
kith_status kith_schema_deserialize(kith_reader *reader, const char *source, kith_schema **out,
                                    kith_error *error);

#endif
