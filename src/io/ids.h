/* A file that names the rows of another. */
#ifndef KITH_IO_IDS_H
#define KITH_IO_IDS_H

#include <kith/table.h>

/* Gives one column of ids for so many rows, without any header. They are integers if all are
 * spelled as such, and otherwise just as they were written, even "NA". `encoding` may be NULL. */
kith_status kith_ids_read(const char *path, const char *encoding, size_t n_rows,
                          kith_diagnostics *diagnostics, kith_table **out, kith_error *error);

#endif
