/* A checksum for each block of a file, so that a mapped file is checked as it is used, and opening
 * it costs nothing. */
#ifndef KITH_BASE_CHECKSUMS_H
#define KITH_BASE_CHECKSUMS_H

#include <kith/core.h>

#include <stdatomic.h>

/* The same on every machine. A change within one aligned word of 8 bytes always changes it. */
uint64_t kith_hash(const void *bytes, size_t n_bytes, uint64_t seed);

/* Reading one row checks a block or two, which takes about a microsecond each. */
enum { KITH_CHECKED_BYTES = 16 << 10 };

/* Any number of threads may check blocks at once. */
typedef struct {
    const char *source; /* for messages */
    const uint8_t *bytes;
    size_t n_bytes;
    const uint8_t *sums;   /* each block's hash, seeded by its number; 8 bytes, little-endian */
    atomic_bool *is_sound; /* of each block, once it has been checked */
    atomic_bool is_damaged;
} kith_checksums;

bool kith_checksums_check_block(kith_checksums *self, size_t block);

/* Whether these bytes are as they were written. Do not use them otherwise. Those outside the file
 * pass, as do all if `self` is NULL. */
static inline bool kith_checksums_check(kith_checksums *self, const void *start, size_t n_bytes)
{
    const size_t offset = self ? (uintptr_t)start - (uintptr_t)self->bytes : 0;
    if (!self || offset >= self->n_bytes)
        return true;
    for (size_t block = offset / KITH_CHECKED_BYTES; block * KITH_CHECKED_BYTES < offset + n_bytes;
         block++)
        if (!atomic_load_explicit(&self->is_sound[block], memory_order_relaxed) &&
            !kith_checksums_check_block(self, block))
            return false;
    return true;
}

/* Fails, naming the file, if any check has failed. `self` may be NULL. */
kith_status kith_checksums_status(const kith_checksums *self, kith_error *error);

/* Both of those, on the run's threads, for many bytes. */
kith_status kith_checksums_require(kith_checksums *self, const void *start, size_t n_bytes,
                                   const kith_run *run, kith_error *error);

#endif
