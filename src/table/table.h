/* The inside of a table, for the readers that fill it. */
#ifndef KITH_TABLE_TABLE_H
#define KITH_TABLE_TABLE_H

#include <kith/table.h>

#include "base/error.h"
#include "base/parallel.h"
#include "table/chunk.h"

struct kith_table {
    kith_table_info info;
    kith_column *columns; /* the table owns all that these point to */

    /* The cells are either in chunks, from text, or in one matrix, from an array. */
    kith_chunk **chunks;
    size_t n_chunks;
    kith_matrix array;

    char source[];
};

kith_status kith_table_create(const char *source, kith_table **out, kith_error *error);

/* Gives the table its columns, as nameless bytes. */
kith_status kith_table_add_columns(kith_table *table, size_t n_columns, kith_error *error);

const kith_chunk *kith_table_find_chunk(const kith_table *table, size_t row);

/* Says why a cell, which is missing or a word, cannot serve as a number. */
kith_status kith_table_fail_cell(const kith_table *table, size_t row, size_t column,
                                 kith_error *error);

static inline kith_status kith_table_fail_memory(const kith_table *table, kith_error *error)
{
    return kith_fail(error, KITH_ERR_MEMORY, "%s: no memory to read it", table->source);
}

static inline kith_status kith_table_fail_cancelled(const kith_table *table, kith_error *error)
{
    return kith_fail(error, KITH_ERR_CANCELLED, "%s: reading was cancelled", table->source);
}

#endif
