#ifndef KITH_IO_MODEL_FILE_H
#define KITH_IO_MODEL_FILE_H

#include <stdbool.h>

/* Whether the file, or standard input if `path` is "-", starts as a model file does. It consumes
 * nothing, and so must answer false for a named pipe. */
bool kith_is_model_file(const char *path);

#endif
