/* Encoded rows: a matrix of features with its targets, and where they came from. */
#ifndef KITH_SCHEMA_ROWS_H
#define KITH_SCHEMA_ROWS_H

#include <kith/model.h>

#include "base/arena.h"
#include "base/diagnostics.h"
#include "schema/text/vocabulary.h"

/* A column of some table. Zeroed, there is none. */
typedef struct {
    const kith_table *table;
    size_t column;
} kith_column_ref;

/* None for KITH_NO_COLUMN. */
static inline kith_column_ref kith_column_of(const kith_table *table, size_t column)
{
    return column == KITH_NO_COLUMN ? (kith_column_ref){0} : (kith_column_ref){table, column};
}

/* A cause that suggests this column, by its name or else its number, for the setting. */
kith_cause kith_suggest_column(kith_column_ref column, kith_code code, kith_setting setting);

/* As kith_occurrences_find, for a column or KITH_WHOLE. Counting starts again with the first part
 * of a file, so that a table that is encoded twice counts once. */
kith_occurrences *kith_column_occurrences(kith_diagnostics *diagnostics, kith_code code,
                                          kith_column_ref column);

/* Which columns play each part. All of their tables have the same rows. */
typedef struct {
    const char *source;
    const kith_table *table; /* of the features; NULL if the rows are points, which have no cells */
    size_t n_features;
    const size_t *features;                 /* the column of each */
    kith_column_ref label, id, group, time; /* the last only if it is not a feature */
    const uint64_t *numbers; /* of the tables' rows; NULL if they count up from `first_number` */
    uint64_t first_number;
    /* In rows that were matched: the table's column for each training column, or one past them. */
    const size_t *partners;
} kith_column_map;

/* Takes the labels or the ids, as `role` says, from a table of their own. */
kith_status kith_column_map_attach(kith_column_map *map, kith_role role, const kith_table *table,
                                   kith_error *error);

/* What is to be predicted: one class from 0, or one finite value, for each row; or neither. */
typedef struct {
    const int32_t *classes;
    size_t n_classes;
    const double *values;
    const char *const *class_names; /* may be NULL for bare arrays */
} kith_targets;

/* Those of the rows from `first` on. */
static inline kith_targets kith_targets_from(kith_targets targets, size_t first)
{
    if (targets.classes)
        targets.classes += first;
    if (targets.values)
        targets.values += first;
    return targets;
}

static inline bool kith_targets_differ(const kith_targets *targets, size_t a, size_t b)
{
    if (targets->classes)
        return targets->classes[a] != targets->classes[b];
    return targets->values && targets->values[a] != targets->values[b];
}

/* How the groups and the times of some rows came about; see tasks/relations/. */
typedef struct {
    bool are_found;
    bool has_rounded_copies;
    bool has_inferred_groups; /* by an id or a feature, of which later rows may repeat a value */
    size_t n_duplicates;      /* rows whose features repeat an earlier row's */
    size_t n_copies;          /* those of them, and the rounded ones, that are in its group */
    size_t group_column;      /* of the training table, from 1, or past them for a key; or 0 */
    const double *instants;   /* each row's own time, of which `times` are the periods */
} kith_relations;

/* Writes each class's share of the rows, counting half a row more for each so that none is 0. */
void kith_class_priors(const kith_targets *targets, size_t n_rows, double *priors);

/* Rows borrow their tables, and a subset or a view borrows from the rows that it was made from. */
typedef struct {
    kith_matrix matrix;      /* NaN is a missing number; a category is a code, and never NaN */
    const bool *is_category; /* one flag a column, or NULL if none is set */
    /* A text is a category in the matrix, and has its TF-IDF vector here. Zeroed without texts. */
    kith_matrix words;
    const kith_vocabulary *vocabulary;
    kith_targets targets;
    /* Which rows may judge each other, in scoring, tuning and calibration. Either may be NULL. */
    const size_t *groups; /* numbered from 0 by first appearance: never a row of its own group */
    const double *times;  /* finite keys: only rows of a lower one */
    kith_relations relations;
    bool are_left_out; /* they are a model's own, to be placed as if it had never seen them */

    kith_column_map columns;  /* zeroed for bare arrays */
    const size_t *table_rows; /* of each row; NULL if they count up from `first_row` */
    size_t first_row;
    bool is_subset; /* of a training table, which messages then call "a split of" it */

    kith_table *aligned; /* the table of `columns`, if matching had to make it; none in a view */
    kith_arena memory;   /* empty in a view */
} kith_rows;

/* Whatever fills in rows leaves them to be freed, even if it fails. */
void kith_rows_free(kith_rows *rows);
#define KITH_SCOPED_ROWS KITH_SCOPED(kith_rows_free) kith_rows

/* Maps zeroed rows to this table. Returns the room for the features' columns, or NULL. */
size_t *kith_rows_start(const kith_table *table, size_t n_features, kith_rows *rows);

/* Copies the listed rows, in that order. */
kith_status kith_rows_take(const kith_rows *rows, const size_t *list, size_t n_listed,
                           kith_rows *subset, kith_error *error);

/* A view of neighbouring rows. Unless those are all, it has no groups or times. */
kith_rows kith_rows_slice(const kith_rows *rows, size_t first, size_t n_rows);

static inline kith_rows kith_rows_view(const kith_rows *rows)
{
    return kith_rows_slice(rows, 0, rows->matrix.n_rows);
}

static inline bool kith_rows_are_labelled(const kith_rows *rows)
{
    return rows->targets.classes || rows->targets.values;
}

/* The size of a feature's vocabulary; 0 unless it is a text. */
static inline size_t kith_rows_count_words(const kith_rows *rows, size_t feature)
{
    const size_t *starts = rows->vocabulary ? rows->vocabulary->starts : NULL;
    return starts ? starts[feature + 1] - starts[feature] : 0;
}

/* One text's vector. */
typedef struct {
    size_t n;
    const int32_t *codes; /* ascending, from the feature's `first_code` on */
    const float *weights;
    int32_t first_code;
} kith_words;

kith_words kith_rows_words(const kith_rows *rows, size_t row, size_t feature);

static inline size_t kith_rows_table_row(const kith_rows *rows, size_t row)
{
    return rows->table_rows ? rows->table_rows[row] : rows->first_row + row;
}

/* For messages: the file's name, or "the data" for bare arrays. */
const char *kith_rows_source(const kith_rows *rows);

#define kith_rows_fail_memory(rows, error)                                                         \
    kith_fail_memory(error, "to learn from %s", kith_rows_source(rows))

/* What a row is called if it has no id. */
uint64_t kith_rows_number(const kith_rows *rows, size_t row);

/* Such as "train.csv: line 7, column 2 (width)". Either index may be SIZE_MAX for none. The cause
 * gets the table's row and column, unless it is NULL. */
kith_phrase kith_rows_place(const kith_rows *rows, size_t row, size_t feature, kith_cause *cause);

/* As kith_model_row, for any rows. Its `row` is the table's. */
kith_named_row kith_rows_name(const kith_rows *rows, size_t row, char buffer[2 * KITH_CELL_BYTES]);

/* Fails with KITH_ERR_ARGUMENT unless there are targets. */
kith_status kith_rows_check_labelled(const kith_rows *rows, kith_error *error);

/* For bare arrays: that there are targets, and all are valid. */
kith_status kith_targets_check(const kith_targets *targets, size_t n_rows, kith_error *error);

/* Fails if a file that the rows are mapped from has changed. Call it after reading them. */
kith_status kith_rows_check_files(const kith_rows *rows, kith_error *error);

/* Whether a feature of these dense rows lacks a value anywhere in its table. */
bool kith_rows_have_gaps(const kith_rows *rows);

#endif
