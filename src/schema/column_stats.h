/* What a column's cells say about it. */
#ifndef KITH_SCHEMA_COLUMN_STATS_H
#define KITH_SCHEMA_COLUMN_STATS_H

#include <kith/table.h>

#include "base/message.h"
#include "schema/names.h"
#include "table/table.h"

/* In fewer rows, a pattern in a column's values is no sign of an id or of a leak. */
enum { KITH_ROWS_TO_JUDGE = 20 };

/* An id with up to this many values names kinds, such as plans, and not individuals. */
enum { KITH_FEW_IDS = 12 };

static inline const kith_column *kith_column_at(const kith_table *table, size_t column)
{
    return &kith_table_describe(table)->columns[column];
}

bool kith_cell_is_missing(const kith_table *table, size_t row, size_t column);

/* Whether it holds points in time: dates, and not times of day, or numbers that are named so. */
static inline bool kith_column_is_date(const kith_column *column)
{
    const char *format = column->date_format;
    return format ? strstr(format, "%Y") || strstr(format, "%y")
                  : !column->is_text && kith_name_has_word(column->name, "timestamp");
}

/* Whether every filled cell is an integer. */
bool kith_column_is_integral(const kith_table *table, size_t column);

/* How many distinct numbers the column holds, counting no further than the limit. */
enum { KITH_DISTINCT_LIMIT = 101 };
size_t kith_column_count_distinct(const kith_table *table, size_t column);

/* How many spellings the filled cells have. */
kith_status kith_column_count_spellings(const kith_table *table, size_t column, size_t *n_spellings,
                                        kith_error *error);

/* The first row with an integer that float64 cannot hold, or KITH_WHOLE. */
size_t kith_column_find_rounded(const kith_table *table, size_t column);

/* Whether a column of text seems meant as numbers: there are a few words among them, their units or
 * date formats differ, or they are written like 1,5 beside decimal points. */
bool kith_column_has_bad_numbers(const kith_table *table, size_t column);

/* The failure for such a column, which names the others too. */
kith_status kith_fail_bad_numbers(const kith_table *table, size_t column, bool is_label,
                                  const kith_list *others, kith_error *error);

#endif
