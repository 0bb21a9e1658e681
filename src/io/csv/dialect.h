/* The dialect of a delimited file: what separates its cells, and whether it has a header. */
#ifndef KITH_IO_CSV_DIALECT_H
#define KITH_IO_CSV_DIALECT_H

#include "io/source.h"
#include "table/table.h"

/* Gives the table its delimiter, columns and names, and leaves the source at its first row, which
 * is on `*first_line`. */
kith_status kith_dialect_read(kith_table *table, kith_source *source,
                              const kith_table_options *given, size_t *first_line,
                              kith_error *error);

#endif
