/* Sparse tables without their empty columns, so that their cost follows their values and not their
 * highest index. */
#ifndef KITH_TABLE_MATRIX_NARROW_H
#define KITH_TABLE_MATRIX_NARROW_H

#include "table/table.h"

/* Among `source_columns`, for a column that only keeps its neighbours apart. */
enum { KITH_PADDING_COLUMN = -1 };

/* As messages and users count it, but from 0. */
static inline size_t kith_source_column(const kith_table_info *info, size_t column)
{
    const bool is_listed = info->source_columns && column < info->n_columns;
    return is_listed ? (size_t)info->source_columns[column] : column;
}

/* The inverse; KITH_NO_COLUMN if the table has no such column. */
size_t kith_find_source_column(const kith_table_info *info, size_t source_column);

/* Of the table before it was narrowed. */
size_t kith_source_width(const kith_table_info *info);

static inline bool kith_is_worth_narrowing(size_t n_columns, size_t n_values)
{
    return n_columns > kith_max(n_values, 1 << 14);
}

/* Renumbers `columns`, which are those of the table's sparse array, before its columns are added.
 * The first column stays in any case. */
kith_status kith_table_narrow(kith_table *table, int32_t *columns, kith_error *error);

/* A sparse copy of `table` with the columns of `like`, and then its others that hold a value. With
 * `lacks_first`, its columns stand one place before theirs. The copy borrows from the table. Free
 * it even after a failure. */
kith_status kith_table_align(const kith_table *table, const kith_table *like, bool lacks_first,
                             kith_table **out, kith_error *error);

/* Gives a new table the `source_columns` of another, if that has any, and 0 for any further ones.
 */
kith_status kith_table_copy_source_columns(kith_table *table, const kith_table *other,
                                           kith_error *error);

#endif
