/* Opening a file, and telling its format. */
#ifndef KITH_IO_READ_H
#define KITH_IO_READ_H

#include "io/reader.h"

/* Large enough that threads seldom meet at the source; small enough that a block and its parsed
 * cells stay in a core's own cache. */
enum { KITH_BLOCK_BYTES = 256 << 10 };

/* Close it even after a failure. */
kith_status kith_file_reader_open(const char *path, const kith_table_options *options,
                                  size_t block_bytes, kith_file_reader *reader, kith_error *error);
void kith_file_reader_close(kith_file_reader *reader);

/* Takes an array's first step. For text it leaves `read_rows` NULL: kith_text_start is next. */
kith_status kith_file_reader_start(kith_file_reader *reader, kith_error *error);

/* Takes the first step of the format that the start of the text shows. */
kith_status kith_text_start(kith_file_reader *reader, kith_error *error);

/* kith_table_read with a chosen block size, which changes nothing in the table. */
kith_status kith_table_read_blocks(const char *path, const kith_table_options *options,
                                   size_t block_bytes, kith_table **out, kith_error *error);

#endif
