#ifndef KITH_BASE_SYSTEM_PAGES_H
#define KITH_BASE_SYSTEM_PAGES_H

#include <stddef.h>

/* A block for free(), or NULL. It is aligned to a cache line, unless the system's free() can take
 * no such block. */
void *kith_system_allocate(size_t n_bytes);

#endif
