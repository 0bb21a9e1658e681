#ifndef KITH_BASE_SYSTEM_PATHS_H
#define KITH_BASE_SYSTEM_PATHS_H

#include <string.h>

/* The rest of a path after its folder. */
static inline const char *kith_file_name(const char *path)
{
#ifdef _WIN32
    static const char separators[] = "/\\";
#else
    static const char separators[] = "/";
#endif
    for (const char *separator; (separator = strpbrk(path, separators));)
        path = separator + 1;
    return path;
}

/* With its last separator, as printf takes a length. */
static inline int kith_folder_length(const char *path)
{
    return (int)(kith_file_name(path) - path);
}

#endif
