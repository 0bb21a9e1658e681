/* Replacing a file, so that it is at all times the whole old one or the whole new one. Functions
 * that return false have set errno. */
#ifndef KITH_BASE_SYSTEM_REPLACE_H
#define KITH_BASE_SYSTEM_REPLACE_H

#include <stdbool.h>

/* The new file. Where the system allows, it has no name until it is whole, so that not even kill -9
 * leaves it behind. */
typedef struct {
    int descriptor;
    const char *path;
    char *hidden_path; /* beside `path`; NULL while it has no name */
} kith_draft;

/* Borrows `path`, which names a regular file or none, and no link. The draft gets the permissions
 * that writing to `path` itself would leave. Close it only after a success. */
bool kith_draft_open(const char *path, kith_draft *draft);

/* Puts it on disk, and then in place. */
bool kith_draft_commit(kith_draft *draft);

/* Removes it, unless it was committed. */
void kith_draft_close(kith_draft *draft);

#endif
