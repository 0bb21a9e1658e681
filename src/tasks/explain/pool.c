#include "tasks/explain/pool.h"

#include "base/memory.h"

#include <string.h>

typedef struct block {
    struct block *earlier;
    max_align_t items[];
} block;

void *kith_pool_take(kith_pool *pool, size_t n, size_t item_bytes)
{
    size_t n_bytes = kith_product(n, item_bytes);
    block *fresh = n_bytes <= PTRDIFF_MAX / 2 ? calloc(1, sizeof *fresh + n_bytes) : NULL;
    if (!fresh) {
        pool->failed = true;
        return NULL;
    }
    fresh->earlier = pool->memory;
    pool->memory = fresh;
    return fresh->items;
}

const char *kith_pool_text(kith_pool *pool, const char *text)
{
    size_t n_bytes = strlen(text) + 1;
    char *copy = kith_pool_take(pool, n_bytes, 1);
    return copy ? memcpy(copy, text, n_bytes) : "";
}

void kith_pool_free(void *memory)
{
    for (block *latest = memory, *earlier; latest; latest = earlier) {
        earlier = latest->earlier;
        free(latest);
    }
}
