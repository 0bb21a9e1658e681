#ifndef KITH_IO_CSV_FOOTER_H
#define KITH_IO_CSV_FOOTER_H

#include "io/reader.h"

/* Leaves out the last row of a file in chunks, if it is a row of totals. */
kith_status kith_totals_remove(kith_reading *reading, kith_error *error);

#endif
