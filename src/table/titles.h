#ifndef KITH_TABLE_TITLES_H
#define KITH_TABLE_TITLES_H

#include <kith/table.h>

/* Fails, giving the --skip to use, if the first rows of a table that was read from text hold
 * another header. `header` is what the user asked for. */
kith_status kith_titles_check(const kith_table *table, kith_header header, kith_error *error);

#endif
