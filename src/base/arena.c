#include "base/arena.h"

#include "base/memory.h"
#include "base/system/pages.h"

#include <kith/core.h>
#include <string.h>

struct kith_block {
    void *memory;
    size_t n_bytes;
    void *allocation; /* that holds it */
};

/* Where the system did not align a block, a larger one has an aligned part. */
static struct kith_block allocate_block(size_t n_bytes)
{
    char *start = kith_allocate(n_bytes, 1);
    if ((uintptr_t)start % KITH_CACHE_LINE_BYTES == 0)
        return (struct kith_block){start, n_bytes, start};
    free(start);
    start = kith_allocate(n_bytes + KITH_CACHE_LINE_BYTES, 1);
    return (struct kith_block){start ? start + -(uintptr_t)start % KITH_CACHE_LINE_BYTES : NULL,
                               n_bytes, start};
}

static struct kith_block *next_block(kith_arena *arena)
{
    if (arena->n_taken == arena->n_blocks) {
        if (!kith_reserve(&arena->blocks, &arena->capacity, arena->n_blocks + 1,
                          sizeof *arena->blocks)) {
            arena->failed = true;
            return NULL;
        }
        arena->blocks[arena->n_blocks++] = (struct kith_block){0};
    }
    return &arena->blocks[arena->n_taken++];
}

void *kith_arena_take(kith_arena *arena, size_t n, size_t item_bytes)
{
    struct kith_block *block = next_block(arena);
    size_t n_bytes = kith_product(n, item_bytes);
    if (block && (!block->memory || block->n_bytes < n_bytes)) {
        free(block->allocation);
        *block = allocate_block(n_bytes);
        arena->failed |= !block->memory;
    }
    return block ? block->memory : NULL;
}

void *kith_arena_zeroed(kith_arena *arena, size_t n, size_t item_bytes)
{
    void *items = kith_arena_take(arena, n, item_bytes);
    return items ? memset(items, 0, n * item_bytes) : NULL;
}

void *kith_arena_copy(kith_arena *arena, const void *items, size_t n, size_t item_bytes)
{
    void *copy = kith_arena_take(arena, n, item_bytes);
    return copy && n > 0 ? memcpy(copy, items, n * item_bytes) : copy;
}

void *kith_arena_gather(kith_arena *arena, const void *items, size_t item_bytes, const size_t *list,
                        size_t n_listed)
{
    char *copy = items ? kith_arena_take(arena, n_listed, item_bytes) : NULL;
    for (size_t i = 0; copy && i < n_listed; i++)
        memcpy(copy + i * item_bytes, (const char *)items + list[i] * item_bytes, item_bytes);
    return copy;
}

const char *kith_arena_text(kith_arena *arena, const char *text)
{
    if (!text)
        return NULL;
    const char *copy = kith_arena_copy(arena, text, strlen(text) + 1, 1);
    return copy ? copy : "";
}

void *kith_arena_adopt(kith_arena *arena, void *block)
{
    struct kith_block *slot = next_block(arena);
    if (!slot) {
        free(block);
        return NULL;
    }
    free(slot->allocation);
    *slot = (struct kith_block){block, 0, block};
    return block;
}

size_t kith_arena_bytes(const kith_arena *arena)
{
    size_t n_bytes = 0;
    for (size_t i = 0; i < arena->n_blocks; i++)
        n_bytes += arena->blocks[i].n_bytes;
    return n_bytes;
}

void kith_arena_drop(kith_arena *arena, const void *block)
{
    for (size_t i = 0; i < arena->n_blocks; i++)
        if (arena->blocks[i].memory == block) {
            free(arena->blocks[i].allocation);
            arena->blocks[i] = (struct kith_block){0};
        }
}

void kith_arena_truncate(kith_arena *arena, size_t n_kept)
{
    while (arena->n_blocks > n_kept)
        free(arena->blocks[--arena->n_blocks].allocation);
    arena->n_taken = n_kept;
}

void kith_arena_release(kith_arena *arena)
{
    kith_arena_truncate(arena, 0);
    free(arena->blocks);
    *arena = (kith_arena){0};
}

/* What stands before a result's own fields. */
typedef struct result_header {
    kith_arena arena;
    struct result_header *next; /* to be released with it */
    max_align_t fields[];
} result_header;

static result_header *header_of(const void *result)
{
    return (result_header *)((const char *)result - offsetof(result_header, fields));
}

void *kith_result_create(size_t n_bytes)
{
    result_header *header = calloc(1, sizeof *header + n_bytes);
    return header ? header->fields : NULL;
}

kith_arena *kith_result_arena(void *result)
{
    return &header_of(result)->arena;
}

void kith_result_adopt(void *result, void *part)
{
    result_header *last = header_of(part);
    while (last->next)
        last = last->next;
    last->next = header_of(result)->next;
    header_of(result)->next = header_of(part);
}

void kith_result_free(const void *result)
{
    for (result_header *header = result ? header_of(result) : NULL, *next; header; header = next) {
        next = header->next;
        kith_arena_release(&header->arena);
        free(header);
    }
}
