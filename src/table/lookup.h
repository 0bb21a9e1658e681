/* Finding columns by name. */
#ifndef KITH_TABLE_LOOKUP_H
#define KITH_TABLE_LOOKUP_H

#include <kith/table.h>

#define KITH_AMBIGUOUS_COLUMN (SIZE_MAX - 1)

/* The kith_name_key of each column, or "" without a header; NULL if there is no memory. */
char **kith_column_keys_create(const kith_table *table);
void kith_column_keys_free(char **keys);

/* Finds a column by its name, its number from 1, or "last". A failure points to `setting`. */
kith_status kith_column_find(const kith_table *table, kith_setting setting, const char *text,
                             size_t *column, kith_error *error);

/* kith_table_find_columns, for a setting. */
kith_status kith_columns_find(const kith_table *table, kith_setting setting,
                              const char *const *list, size_t *columns, size_t *n_columns,
                              kith_error *error);

/* For each column of `from`, finds the one of that name in `to`, or KITH_NO_COLUMN or
 * KITH_AMBIGUOUS_COLUMN. Unless both tables have names, equally many columns pair off in order, and
 * otherwise none do. The caller frees `*partners`. */
kith_status kith_columns_pair(const kith_table *from, const kith_table *to, size_t **partners,
                              kith_error *error);

#endif
