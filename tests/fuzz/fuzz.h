/* What the fuzz targets share. A broken promise aborts. */
#ifndef KITH_TESTS_FUZZ_H
#define KITH_TESTS_FUZZ_H

#include <kith/table.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t n_bytes);

/* Reads the prefix and the bytes as a file, in large blocks and in tiny ones, which must agree.
 * Then uses the table, if there is one. */
void fuzz_read(const char *prefix, size_t n_prefix_bytes, const uint8_t *bytes, size_t n_bytes,
               kith_table_options options);

/* Checks the table's description against its cells, and that serializing it loses nothing. */
void fuzz_use(const kith_table *table);

#endif
