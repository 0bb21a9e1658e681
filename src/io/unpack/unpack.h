/* Compressed files, and archives of one file. */
#ifndef KITH_IO_UNPACK_UNPACK_H
#define KITH_IO_UNPACK_UNPACK_H

#include "base/error.h"
#include "io/source.h"

typedef struct {
    bool is_workbook; /* what is left is an xlsx file, in a seekable source */
    bool is_in_tar;   /* so that a second file shows only at the end */
} kith_packing;

/* Makes the source give what is inside any such wrappings. */
kith_status kith_unpack(kith_source *source, kith_packing *packing, kith_error *error);

kith_status kith_gunzip(kith_source *source, kith_error *error);

/* ---- Reading through libarchive ---- */

typedef enum {
    KITH_UNWRAPPED,
    KITH_GZIP,
    KITH_BZIP2,
    KITH_XZ,
    KITH_ZSTD,
    KITH_TAR,
    KITH_ZIP,
} kith_wrapping;

/* A compressed file counts as an archive of one file. Set the first two fields, and zero the rest.
 * A zip archive needs a seekable input, and starts from its top. */
typedef struct {
    kith_wrapping wrapping;
    kith_source *input;

    struct archive *archive;
    size_t n_given, n_unpadded; /* bytes of the input: all, and up to the last that is not 0 */
    kith_status input_status;
    kith_error input_error;
} kith_archive;

/* Moves to the next file, passing over folders and what macOS adds. `*name` is NULL after the last,
 * and lasts until the next call. */
kith_status kith_archive_next(kith_archive *self, const char **name, kith_error *error);

/* Gives the next bytes of that file, and none at its end, where its checksum has been checked. */
kith_status kith_archive_read(kith_archive *self, size_t n_bytes, void *out, size_t *n_read,
                              kith_error *error);

/* After the last file, fails unless the input ends too, or is only padded with zeros. */
kith_status kith_archive_check_end(kith_archive *self, kith_error *error);

void kith_archive_release(kith_archive *self);

#endif
