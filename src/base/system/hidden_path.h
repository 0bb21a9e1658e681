#ifndef KITH_BASE_SYSTEM_HIDDEN_PATH_H
#define KITH_BASE_SYSTEM_HIDDEN_PATH_H

#include "base/random.h"
#include "base/system/paths.h"
#include "base/system/threads.h"

#include <inttypes.h>
#include <stdio.h>

/* A path for free(), beside `path`, which no file is likely to have. NULL if there is no memory. */
static inline char *kith_hidden_path(const char *path, uint64_t process)
{
    const uint64_t number = kith_mix(kith_mix(kith_mix(process) + kith_thread_id()) +
                                     (uint64_t)(1e9 * kith_seconds_now()));
    char *hidden;
    return asprintf(&hidden, "%.*s.kith-%" PRIx64, kith_folder_length(path), path, number) < 0
               ? NULL
               : hidden;
}

#endif
