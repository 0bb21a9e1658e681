#ifndef KITH_BASE_SYSTEM_PAGES_H
#define KITH_BASE_SYSTEM_PAGES_H

#include <stddef.h>

enum { KITH_CACHE_LINE_BYTES = 64 };

/* A block for free(), or NULL. It is aligned to a cache line except on Windows, whose aligned
 * blocks cannot be given to free(). */
void *kith_system_allocate(size_t n_bytes);

#endif
