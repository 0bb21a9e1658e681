#ifndef KITH_TABLE_TOTALS_H
#define KITH_TABLE_TOTALS_H

#include "table/table.h"

/* Leaves out the last row of a table in chunks, if it is a row of totals. */
kith_status kith_totals_remove(kith_table *table, kith_error *error);

#endif
