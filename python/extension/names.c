/* The library's enumerations, by the names that it gives their values. */
#include "binding.h"

#include <string.h>

#define DEFINE_NAMED(kind)                                                                         \
    kith_##kind kind##_named(const char *name)                                                     \
    {                                                                                              \
        kith_##kind value = 0;                                                                     \
        while (kith_##kind##_name(value) && strcmp(name, kith_##kind##_name(value)) != 0)          \
            value++;                                                                               \
        return value;                                                                              \
    }

DEFINE_NAMED(metric)
DEFINE_NAMED(algorithm)
DEFINE_NAMED(weighting)
DEFINE_NAMED(ties)
