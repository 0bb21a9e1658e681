/* Here a file is held so that nothing can write to it while it is mapped, and every check passes.
 * It can still be renamed, and so replaced. */
#include "base/system/mapping.h"

#include "base/system/locks.h"

#include <io.h>
#include <stdlib.h>
#include <windows.h>

typedef struct held_file {
    const void *start;
    HANDLE file;
    struct held_file *next;
} held_file;

static held_file *held_files;
static kith_mutex mutex = KITH_MUTEX_INIT;

static const void *map_whole(HANDLE file, size_t *n_bytes)
{
    LARGE_INTEGER size;
    HANDLE section = GetFileSizeEx(file, &size)
                         ? CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL)
                         : NULL;
    if (!section)
        return NULL;
    const void *start = MapViewOfFile(section, FILE_MAP_READ, 0, 0, 0);
    CloseHandle(section);
    *n_bytes = (size_t)size.QuadPart;
    return start;
}

const void *kith_mapping_create(int descriptor, const char *name, size_t *n_bytes)
{
    (void)name;
    /* NOLINTBEGIN(performance-no-int-to-ptr): these are handles */
    HANDLE given = (HANDLE)_get_osfhandle(descriptor);
    if (GetFileType(given) != FILE_TYPE_DISK)
        return NULL;
    HANDLE file = ReOpenFile(given, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, 0);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    /* NOLINTEND(performance-no-int-to-ptr) */
    held_file *entry = malloc(sizeof *entry);
    const void *start = entry ? map_whole(file, n_bytes) : NULL;
    if (!start) {
        free(entry);
        CloseHandle(file);
        return NULL;
    }
    kith_lock(&mutex);
    *entry = (held_file){start, file, held_files};
    held_files = entry;
    kith_unlock(&mutex);
    return start;
}

void kith_mapping_free(const void *start)
{
    kith_lock(&mutex);
    held_file **link = &held_files;
    while (*link && (*link)->start != start)
        link = &(*link)->next;
    held_file *entry = *link;
    if (entry) {
        *link = entry->next;
        UnmapViewOfFile(start);
        CloseHandle(entry->file);
        free(entry);
    }
    kith_unlock(&mutex);
}

kith_status kith_mapping_check(const void *address, kith_error *error)
{
    (void)address, (void)error;
    return KITH_OK;
}

kith_status kith_mappings_check(kith_error *error)
{
    (void)error;
    return KITH_OK;
}
