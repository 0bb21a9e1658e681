/* The frame of a model file: a header, tagged sections and checksums, all little-endian.
 * docs/model-file.md gives the layout. */
#ifndef KITH_MODEL_FILE_CONTAINER_H
#define KITH_MODEL_FILE_CONTAINER_H

#include "base/bytes.h"
#include "base/checksums.h"
#include "base/span.h"

enum { KITH_FILE_VERSION = 2, KITH_HEADER_BYTES = 20, KITH_SIGNATURE_BYTES = 5 };

/* The tags of the sections that a version has, in the order of the file. The last `n_arrays` are
 * used where they lie: their content is aligned, and is checked by whoever reads it. */
typedef struct {
    const char *const *tags;
    size_t n_sections, n_arrays;
} kith_section_list;

/* A section to be written. In an array, each piece is aligned. */
typedef struct {
    const kith_span *pieces;
    size_t n_pieces;
} kith_section;

uint64_t kith_container_length(kith_section_list list, const kith_section *sections);

/* Writes the sections that have pieces. */
kith_status kith_container_write(kith_section_list list, const kith_section *sections,
                                 kith_write_fn *write, void *context, kith_error *error);

/* Whether these first bytes of a file could be a model's. */
bool kith_container_starts(const void *bytes, size_t n_bytes);

/* The length that a whole header states. */
uint64_t kith_container_stated_length(const void *header);

/* Of a whole file of this length: the bytes that come before the checksums, and that those cover.
 */
size_t kith_container_checked_bytes(size_t n_bytes);

/* A file being read. */
typedef struct {
    const char *source;
    unsigned version;
    kith_reader body;
    kith_checksums
        *checksums; /* the caller's to free(); NULL in version 1, which is checked whole */
} kith_container;

/* Checks the frame. */
kith_status kith_container_open(const void *bytes, size_t n_bytes, const char *source,
                                kith_container *file, kith_error *error);

/* Points each of `sections`, which start zeroed, into the body, and checks all but the arrays. */
kith_status kith_container_split(const kith_container *file, kith_section_list list,
                                 kith_reader *sections, kith_error *error);

/* Fails if a section has failed, or has bytes left. */
kith_status kith_container_check(kith_section_list list, const kith_reader *sections,
                                 const char *source, kith_error *error);

#endif
