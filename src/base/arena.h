/* Memory that is released all at once: a call's, a thread's or a result's. After a rewind, the same
 * series of requests gets the same blocks again, so a loop allocates only in its first round. */
#ifndef KITH_BASE_ARENA_H
#define KITH_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. */
typedef struct {
    struct kith_block *blocks;
    size_t n_blocks, capacity;
    size_t n_taken; /* lower it to rewind */
    bool failed;    /* stays set, so that several requests need one check */
} kith_arena;

/* Each gives NULL on failure. Blocks are aligned to a cache line. */
void *kith_arena_take(kith_arena *arena, size_t n, size_t item_bytes);
void *kith_arena_zeroed(kith_arena *arena, size_t n, size_t item_bytes);
void *kith_arena_copy(kith_arena *arena, const void *items, size_t n, size_t item_bytes);

/* A copy of the listed items; NULL for NULL too. */
void *kith_arena_gather(kith_arena *arena, const void *items, size_t item_bytes, const size_t *list,
                        size_t n_listed);

/* A copy; "" on failure, and NULL for NULL. */
const char *kith_arena_text(kith_arena *arena, const char *text);

/* Takes over a block from malloc(), or frees it on failure. */
void *kith_arena_adopt(kith_arena *arena, void *block);

/* What its own blocks hold; adopted ones count as 0. */
size_t kith_arena_bytes(const kith_arena *arena);

/* Frees a block early, if it is one of the arena's. */
void kith_arena_drop(kith_arena *arena, const void *block);

/* Rewinds to when n_taken was `n_kept`, and frees the later blocks. */
void kith_arena_truncate(kith_arena *arena, size_t n_kept);
void kith_arena_release(kith_arena *arena);

/* A zeroed result for kith_result_free, or NULL. What it points to comes from its own arena. */
void *kith_result_create(size_t n_bytes);
kith_arena *kith_result_arena(void *result);

/* From now on `part`, which is another result, is released with `result`. */
void kith_result_adopt(void *result, void *part);

#endif
