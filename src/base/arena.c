#include "base/arena.h"

#include "base/memory.h"

#include <assert.h>

void *kith_scratch_take(kith_scratch *scratch, size_t n, size_t item_bytes)
{
    assert(scratch->n_taken < KITH_SCRATCH_BLOCKS);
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

void kith_scratch_release(kith_scratch *scratch)
{
    for (size_t i = 0; i < KITH_SCRATCH_BLOCKS; i++)
        free(scratch->blocks[i]);
    *scratch = (kith_scratch){0};
}
