#include "base/system/pages.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

void *kith_system_allocate(size_t n_bytes)
{
    const bool is_large = n_bytes / HUGE_PAGE_BYTES >= 2;
    void *memory;
    if (posix_memalign(&memory, is_large ? HUGE_PAGE_BYTES : KITH_CACHE_LINE_BYTES, n_bytes) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    /* With small pages, the faults cost more than filling the memory. It is only a hint. */
    if (is_large)
        (void)madvise(memory, n_bytes, MADV_HUGEPAGE);
#endif
    return memory;
}
