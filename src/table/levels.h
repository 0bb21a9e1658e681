#ifndef KITH_TABLE_LEVELS_H
#define KITH_TABLE_LEVELS_H

#include "table/table.h"

/* Gives each text column its levels and codes. */
kith_status kith_levels_find(kith_table *table, kith_job *job, kith_error *error);

#endif
