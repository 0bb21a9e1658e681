/* Memory for one call or one thread, released all at once. After a rewind, the same series of
 * requests gets the same blocks again, so a loop allocates only in its first round. */
#ifndef KITH_BASE_ARENA_H
#define KITH_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

enum { KITH_ARENA_BLOCKS = 32 };

/* Starts zeroed. */
typedef struct {
    void *blocks[KITH_ARENA_BLOCKS];
    size_t block_bytes[KITH_ARENA_BLOCKS];
    size_t n_taken; /* lower it to rewind */
    bool failed;    /* stays set, so that several requests need one check */
} kith_arena;

/* Uninitialised, and aligned to a cache line. */
void *kith_arena_take(kith_arena *scratch, size_t n, size_t item_bytes);
void kith_arena_release(kith_arena *scratch);

#endif
