#include "base/arena.h"

#include "base/memory.h"

#include <assert.h>

void *kith_arena_take(kith_arena *scratch, size_t n, size_t item_bytes)
{
    assert(scratch->n_taken < KITH_ARENA_BLOCKS);
    size_t i = scratch->n_taken++;
    size_t n_bytes = kith_product(n, item_bytes);
    if (!scratch->blocks[i] || scratch->block_bytes[i] < n_bytes) {
        free(scratch->blocks[i]);
        scratch->blocks[i] = kith_allocate(n_bytes, 1);
        scratch->block_bytes[i] = n_bytes;
        scratch->failed |= !scratch->blocks[i];
    }
    return scratch->blocks[i];
}

void kith_arena_release(kith_arena *scratch)
{
    for (size_t i = 0; i < KITH_ARENA_BLOCKS; i++)
        free(scratch->blocks[i]);
    *scratch = (kith_arena){0};
}
