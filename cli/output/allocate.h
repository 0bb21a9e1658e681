/* Allocation that ends the program if it fails. */
#ifndef KITH_CLI_OUTPUT_ALLOCATE_H
#define KITH_CLI_OUTPUT_ALLOCATE_H

#include "base/arena.h"
#include "output/log.h"

#include <stdarg.h>

/* Lasts until the program ends, so it is not for what grows with the number of queries. */
extern kith_arena lasting_memory;

/* Zeroed items and formatted text, in that memory. */
void *allocate(size_t n, size_t item_bytes);
KITH_PRINTF(1) char *text_of(const char *format, ...);

/* The caller frees the text. */
__attribute__((format(printf, 1, 0))) char *format_list(const char *format, va_list arguments);

/* Returns `pointer` unless it is NULL. */
__attribute__((returns_nonnull)) void *or_exit(void *pointer);

#endif
