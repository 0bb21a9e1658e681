/* The frame of a model file: a header, tagged sections and a checksum, all little-endian.
 * docs/model-file.md gives the layout. */
#ifndef KITH_MODEL_FILE_CONTAINER_H
#define KITH_MODEL_FILE_CONTAINER_H

#include <kith/model.h>

#include "model/packing.h"

enum { KITH_FILE_VERSION = 1, KITH_HEADER_BYTES = 20, KITH_CHECKSUM_BYTES = 4 };

/* In the order of the file. A new kind needs a tag in container.c. */
typedef enum {
    KITH_SECTION_SETTINGS,
    KITH_SECTION_ROLES,
    KITH_SECTION_SCALING,
    KITH_SECTION_NUMBERS,
    KITH_SECTION_ROWS,
    KITH_SECTION_LABELS,
    KITH_SECTION_RECALL,
    KITH_SECTION_SHRINKAGE,
    KITH_SECTION_PROJECTION,
    KITH_SECTION_ORIGINAL,
    KITH_N_SECTIONS,
} kith_section;

const char *kith_section_tag(kith_section section);

uint64_t kith_container_length(const kith_packer sections[KITH_N_SECTIONS]);

/* Writes the sections that have bytes. False if `write` fails. */
bool kith_container_write(const kith_packer sections[KITH_N_SECTIONS], kith_write_fn *write,
                          void *context);

/* Reads as much of a file as its header states and a byte more, unless it is no model file. The
 * caller frees file->bytes, even after a failure. */
kith_status kith_container_read(const char *path, const char *source, kith_packer *file,
                                kith_error *error);

/* Checks the frame, and points each of `sections` into `bytes`. */
kith_status kith_container_open(const void *bytes, size_t n_bytes, const char *source,
                                kith_unpacker sections[KITH_N_SECTIONS], kith_error *error);

#endif
