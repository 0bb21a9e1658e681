/* The values of a binary array, which IDX and NPY describe with different headers. */
#ifndef KITH_IO_FORMATS_ARRAY_H
#define KITH_IO_FORMATS_ARRAY_H

#include "io/reader.h"
#include "table/limits.h"

/* Reads a part of a header, which the file must hold in full. */
kith_status kith_array_read_header(kith_file_reader *reader, size_t n_bytes, void *out,
                                   kith_error *error);

/* Ends the first step. The second reads the table's n_rows, and after the last the file must end.
 */
kith_status kith_array_start(kith_file_reader *reader, const kith_array *array, kith_error *error);

static inline uint64_t kith_load_unsigned(const uint8_t *bytes, size_t n_bytes, bool is_big_endian)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < n_bytes; i++)
        bits = bits << 8 | bytes[is_big_endian ? i : n_bytes - 1 - i];
    return bits;
}

#endif
