#ifndef KITH_IO_CSV_FOOTER_H
#define KITH_IO_CSV_FOOTER_H

#include "io/reader.h"

/* Leaves out the last row of a file in chunks, if it is a row of totals. */
kith_status kith_footer_remove(kith_file_reader *reader, kith_error *error);

#endif
