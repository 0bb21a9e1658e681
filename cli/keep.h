/* The columns that --keep lists. */
#ifndef KITH_CLI_KEEP_H
#define KITH_CLI_KEEP_H

#include "tell.h"

/* Columns of a table, each once. `columns` has room for all of them. */
typedef struct {
    size_t *columns;
    size_t n_columns;
} column_set;

void column_set_add(column_set *set, size_t column);

/* Adds the columns in `list`, which spells them as --drop does. */
exit_code keep_columns(const kith_table_info *table, const char *list, column_set *set);

#endif
