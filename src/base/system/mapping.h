/* Files that are mapped for reading, and that another program may write over meanwhile. Reading one
 * never crashes, but what was read counts only if a check passes afterwards. */
#ifndef KITH_BASE_SYSTEM_MAPPING_H
#define KITH_BASE_SYSTEM_MAPPING_H

#include <kith/core.h>

/* Maps a whole regular file, and gives its size. NULL if it cannot, so that the caller must copy
 * it. */
const void *kith_mapping_create(int descriptor, const char *name, size_t *n_bytes);
void kith_mapping_free(const void *start);

/* Fails, naming the file, if `address` lies in a mapping whose file has changed. */
kith_status kith_mapping_check(const void *address, kith_error *error);

/* Likewise for every mapping of the process. */
kith_status kith_mappings_check(kith_error *error);

#endif
