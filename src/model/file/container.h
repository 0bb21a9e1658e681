/* The frame of a model file: a header, tagged sections and a checksum, all little-endian.
 * docs/model-file.md gives the layout. */
#ifndef KITH_MODEL_FILE_CONTAINER_H
#define KITH_MODEL_FILE_CONTAINER_H

#include "base/bytes.h"

enum { KITH_FILE_VERSION = 2, KITH_HEADER_BYTES = 20, KITH_SIGNATURE_BYTES = 5 };

/* The tags of the sections that a version has, in the order of the file. */
typedef struct {
    const char *const *tags;
    size_t n_sections;
} kith_section_list;

uint64_t kith_container_length(const kith_writer *sections, size_t n_sections);

/* Writes the sections that have bytes. False if `write` fails. */
bool kith_container_write(kith_section_list list, const kith_writer *sections, kith_write_fn *write,
                          void *context);

/* Whether these first bytes of a file could be a model's. */
bool kith_container_starts(const void *bytes, size_t n_bytes);

/* The length that a whole header states. */
uint64_t kith_container_stated_length(const void *header);

/* Checks the frame, and gives the version and what is inside. */
kith_status kith_container_open(const void *bytes, size_t n_bytes, const char *source,
                                unsigned *version, kith_reader *body, kith_error *error);

/* Points each of `sections`, which start zeroed, into the body. */
kith_status kith_container_split(kith_reader body, kith_section_list list, const char *source,
                                 kith_reader *sections, kith_error *error);

/* Fails if a section has failed, or has bytes left. */
kith_status kith_container_check(kith_section_list list, const kith_reader *sections,
                                 const char *source, kith_error *error);

#endif
