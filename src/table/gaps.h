/* The spellings that the user calls missing, in all columns or in one. */
#ifndef KITH_TABLE_GAPS_H
#define KITH_TABLE_GAPS_H

#include "table/table.h"

/* Gives the table a copy of them. Until they are scoped, "pressure=0" is just that text. */
kith_status kith_table_set_missing(kith_table *table, const char *const *spellings, size_t n,
                                   kith_error *error);

/* Finds the columns that they name, once the table has its own. The names are those of `like`,
 * unless that is NULL. */
kith_status kith_table_scope_missing(kith_table *table, const kith_table *like, kith_error *error);

/* Fails if one seems to name a column that does not exist. */
kith_status kith_table_check_missing(const kith_table *table, kith_error *error);

/* Whether the user calls this text, or this number, missing in the column. */
bool kith_table_is_missing_text(const kith_table *table, size_t column, kith_span text);
bool kith_table_is_missing_number(const kith_table *table, size_t column, double value);

/* Whether the number is called missing in a column of `like` that was not paired with one of the
 * table's while it was read, as happens without names. NaN asks whether any number is. */
bool kith_table_is_unpaired_gap(const kith_table *table, size_t like_column, double value);

#endif
