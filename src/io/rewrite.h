/* Writing a table again with its gaps filled, and all else as it was typed. */
#ifndef KITH_IO_REWRITE_H
#define KITH_IO_REWRITE_H

#include "base/bytes.h"

#include <kith/tasks.h>

/* The text that a table was read from: unpacked, in UTF-8, and for a workbook as CSV. */
typedef struct {
    kith_writer
        text; /* empty unless it is delimited or ARFF. Its bytes are the caller's to free. */
    bool has_byte_order_mark;
    const char *encoding; /* of the file, as in the options */
} kith_table_text_copy;

/* As kith_table_read, and fills in a zeroed copy unless that is NULL. */
kith_status kith_table_read_keeping(const char *path, const kith_table_options *options,
                                    kith_table_text_copy *copy, kith_table **out,
                                    kith_error *error);

/* Writes the text in its encoding, with each gap's donor in its place. A table without a text is
 * written as CSV. Text that becomes CSV only now is kept from running as a formula. */
kith_status kith_table_write_filled(const kith_table *table, const kith_table_text_copy *copy,
                                    const kith_imputation *filled, kith_write_fn *write,
                                    void *context, kith_error *error);

#endif
