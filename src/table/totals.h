#ifndef KITH_TABLE_TOTALS_H
#define KITH_TABLE_TOTALS_H

#include "table/formats.h"

/* Leaves out the last row of a file in chunks, if it is a row of totals. */
kith_status kith_totals_remove(kith_reading *reading, kith_error *error);

#endif
