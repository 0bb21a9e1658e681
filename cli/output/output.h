/* Where results go: standard output, a device or pipe, or a file that appears whole or not at all.
 *
 * Writers check nothing. The first failure is kept, later writes do nothing, and output_close
 * reports it. */
#ifndef KITH_CLI_OUTPUT_OUTPUT_H
#define KITH_CLI_OUTPUT_OUTPUT_H

#include "base/system/replace.h"
#include "output/allocate.h"
#include "report/summary.h"

#include <sys/stat.h>

typedef struct {
    const char *name;
    int descriptor;
    int lock; /* a descriptor of the old file, or 0 */
    bool is_terminal;
    int failure;      /* the errno of the first failed call, or 0 */
    kith_draft draft; /* with no path, unless it is a regular file */
    size_t n_buffered;
    char buffer[1 << 16];
} output;

/* `path` is NULL or "-" for standard output. Two files can be open at a time. */
void output_open(output *self, const char *path);

/* Waits until no other kith is changing the file, and keeps the others waiting until output_close.
 * Does nothing if the output is no file, or the file does not exist yet. */
void output_lock(output *self);

/* Closes the file to the group, or to others, if they may not read `input`: a path, "-" or NULL. */
void output_hide_like(output *self, const char *input);

/* Puts the file in place. */
void output_close(output *self);

bool is_same_file(const struct stat *a, const struct stat *b);

/* True if writing to `path` would destroy the file `input`, which may be "-" or NULL. */
bool output_would_replace(const char *path, const char *input);

void output_flush(output *self);

/* These write bytes as they are, so never give them users' text. */
void output_bytes(output *self, const char *bytes, size_t n_bytes);
void output_string(output *self, const char *string);
void output_spaces(output *self, size_t n_spaces);
KITH_PRINTF(2) void output_format(output *self, const char *format, ...);

/* output_bytes as a kith_write_fn. It always succeeds, as output_close knows better why not. */
bool output_take(void *self, const void *bytes, size_t n_bytes);

#endif
