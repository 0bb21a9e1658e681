/* What the readers of files need for a pipe. They are not built for Windows. */
#ifndef KITH_BASE_SYSTEM_PIPES_H
#define KITH_BASE_SYSTEM_PIPES_H

#include <sys/types.h>

/* Copies a pipe's next bytes, and leaves them there for its reader. -1 if it fails, as on every
 * system but Linux. */
ssize_t kith_pipe_peek(int pipe, void *bytes, size_t n_bytes);

/* The descriptor of an empty file that has no name, or -1 with errno set. */
int kith_scratch_file(void);

#endif
