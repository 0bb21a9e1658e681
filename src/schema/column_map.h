/* Making and checking the column map of rows. */
#ifndef KITH_SCHEMA_COLUMN_MAP_H
#define KITH_SCHEMA_COLUMN_MAP_H

#include "base/diagnostics.h"
#include "schema/rows.h"

/* None for KITH_NO_COLUMN. */
static inline kith_column_ref kith_column_of(const kith_table *table, size_t column)
{
    return column == KITH_NO_COLUMN ? (kith_column_ref){0} : (kith_column_ref){table, column};
}

#define kith_rows_fail_memory(rows, error)                                                         \
    kith_fail_memory(error, "to learn from %s", kith_rows_source(rows))

/* Maps zeroed rows to this table. Returns the room for the features' columns, or NULL. */
size_t *kith_column_map_start(const kith_table *table, size_t n_features, kith_rows *rows);

/* Takes the labels or the ids, as `role` says, from a table of their own. */
kith_status kith_column_map_attach(kith_column_map *map, kith_role role, const kith_table *table,
                                   kith_error *error);

/* Whether all of the map's columns exist and have this many rows, as a damaged file's may not. */
bool kith_column_map_is_valid(const kith_column_map *map, size_t n_rows);

/* A cause that suggests this column, by its name or else its number, for the setting. */
kith_cause kith_suggest_column(kith_column_ref column, kith_code code, kith_setting setting);

/* As kith_occurrences_find, for a column or KITH_WHOLE. Counting starts again with the first part
 * of a file, so that a table that is encoded twice counts once. */
kith_occurrences *kith_column_occurrences(kith_diagnostics *diagnostics, kith_code code,
                                          kith_column_ref column);

#endif
