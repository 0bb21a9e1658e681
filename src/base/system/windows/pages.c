#include "base/system/pages.h"

#include <stdlib.h>

void *kith_system_allocate(size_t n_bytes)
{
    return malloc(n_bytes);
}
