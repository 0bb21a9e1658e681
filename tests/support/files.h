/* Reading tables from bytes that a test holds. */
#ifndef KITH_TESTS_SUPPORT_FILES_H
#define KITH_TESTS_SUPPORT_FILES_H

#include "io/reader.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#define COUNT(array)   (sizeof(array) / sizeof *(array))
#define BYTES(literal) ((kith_span){literal, sizeof(literal) - 1})

enum { USUAL_BLOCK_BYTES = 1 << 16 };

/* Of the real data. Without one, it skips the test. */
const char *data_folder(void);

/* Reads the bytes from a file, which messages call "/dev/fd/N". NULL on failure. */
kith_table *try_read(kith_span bytes, const kith_table_options *options, size_t block_bytes,
                     kith_error *error);

kith_table *read_table(kith_span bytes, const kith_table_options *options);

void assert_says(const kith_error *error, const char *words);
void assert_refused(kith_span bytes, const kith_table_options *options, const char *words);

/* The names, if any, and the cells, as "a|b=1|2/3|4/". The caller frees it. */
char *spell_table(const kith_table *table);

void assert_spelled(const kith_table *table, const char *expected);

/* In their cells, numbers and columns. */
void assert_alike(const kith_table *a, const kith_table *b);

/* The numbers, as "1.5|nan/3|4/", whatever the size of the blocks and after being serialized. */
void assert_numbers(const char *file, const kith_table_options *options, const char *expected);

void assert_reads_as(kith_span bytes, const kith_table_options *options, const char *expected);

#endif
