/* What a column's name and cells say about it. */
#ifndef KITH_SCHEMA_COLUMN_STATS_H
#define KITH_SCHEMA_COLUMN_STATS_H

#include <kith/table.h>

#include "base/message.h"
#include "table/table.h"

/* In fewer rows, a pattern in a column's values is no sign of an id or of a leak. */
enum { KITH_ROWS_TO_JUDGE = 20 };

static inline const kith_column *kith_column_at(const kith_table *table, size_t column)
{
    return &kith_table_describe(table)->columns[column];
}

bool kith_cell_is_missing(const kith_table *table, size_t row, size_t column);

/* Whether `word`, in lower case, is a whole word of the name: "id" is one of "PassengerId" and
 * "ID_no", but not of "acid". The name may be NULL. */
bool kith_name_has_word(const char *name, const char *word);

/* Whether the column numbers the rows, even if they have since been sorted or some left out. */
kith_status kith_column_is_serial(const kith_table *table, size_t column, bool *is_serial,
                                  kith_error *error);

/* Whether every filled cell is an integer. */
bool kith_column_is_integral(const kith_table *table, size_t column);

/* How many distinct numbers the column holds, counting no further than the limit. */
enum { KITH_DISTINCT_LIMIT = 101 };
size_t kith_column_count_distinct(const kith_table *table, size_t column);

/* Whether all cells are filled and differ. */
kith_status kith_column_is_unique(const kith_table *table, size_t column, bool *is_unique,
                                  kith_error *error);

/* Fails if a column of text seems meant as numbers: there are a few words among them, or they are
 * written like 1,5 or $3. */
kith_status kith_column_check_text(const kith_table *table, size_t column, bool is_label,
                                   kith_error *error);

/* The failure for a table whose only features are these columns of free text. */
kith_status kith_fail_free_text(const kith_table *table, const kith_list *columns,
                                kith_error *error);

#endif
