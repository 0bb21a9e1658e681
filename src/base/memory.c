#include "base/memory.h"

#include "base/system/pages.h"

#include <string.h>

void *kith_allocate(size_t n, size_t item_bytes)
{
    size_t n_bytes = kith_max(kith_product(n, item_bytes), 1);
    return n_bytes > PTRDIFF_MAX ? NULL : kith_system_allocate(n_bytes);
}

void *kith_allocate_zeroed(size_t n, size_t item_bytes)
{
    void *memory = kith_allocate(n, item_bytes);
    return memory ? memset(memory, 0, n * item_bytes) : NULL;
}

bool kith_reserve(void *array, size_t *capacity, size_t n_needed, size_t item_bytes)
{
    if (n_needed <= *capacity)
        return true;
    size_t n_items = kith_max(kith_max(n_needed, 16), *capacity + *capacity / 2);
    size_t n_bytes = kith_max(kith_product(n_items, item_bytes), 1);
    if (n_bytes > PTRDIFF_MAX)
        return false;
    void *items;
    memcpy(&items, array, sizeof items);
    items = realloc(items, n_bytes);
    if (!items)
        return false;
    memcpy(array, &items, sizeof items);
    *capacity = n_items;
    return true;
}
