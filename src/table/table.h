/* The inside of a table, for the readers that fill it. */
#ifndef KITH_TABLE_TABLE_H
#define KITH_TABLE_TABLE_H

#include <kith/table.h>

#include "base/error.h"
#include "base/parallel.h"
#include "io/source.h"
#include "table/chunk.h"
#include "table/limits.h"

struct kith_table {
    kith_table_info info;
    kith_column *columns; /* the table owns all that these point to */

    /* The cells are either in chunks or in one matrix, which is sparse for LIBSVM. */
    kith_chunk **chunks;
    size_t n_chunks;
    kith_matrix array;
    void *mapping; /* of the file, if the matrix is in that */
    size_t n_mapped_bytes;
    size_t *lines; /* of each sparse row, if it was read from text */

    double *missing_values; /* of each of info.missing; NaN if it is no number */

    char source[];
};

kith_status kith_table_create(const char *source, kith_table **out, kith_error *error);

/* A copy of a table that has no rows yet. Free it even after a failure. */
kith_status kith_table_copy_head(const kith_table *head, kith_table **out, kith_error *error);

/* Whether its whole file has turned out to have no rows. */
static inline bool kith_table_is_empty(const kith_table *table)
{
    return table->info.first_row + table->info.n_rows == 0 && !table->info.has_more;
}

/* Gives the table its columns, as nameless bytes. */
kith_status kith_table_add_columns(kith_table *table, size_t n_columns, kith_error *error);

/* Gives the table a copy of the spellings that the user calls missing. */
kith_status kith_table_set_missing(kith_table *table, const char *const *spellings, size_t n,
                                   kith_error *error);

/* Whether the user calls this text, or this number, missing. */
bool kith_table_is_missing_text(const kith_table *table, kith_span text);
bool kith_table_is_missing_number(const kith_table *table, double value);

const kith_chunk *kith_table_find_chunk(const kith_table *table, size_t row);

/* In any chunk. */
bool kith_table_is_wide(const kith_table *table, size_t column);

/* Says why a cell, which is missing or a word, cannot serve as a number. */
kith_status kith_table_fail_cell(const kith_table *table, size_t row, size_t column,
                                 kith_error *error);

static inline kith_status kith_table_fail_rows(const kith_table *table, kith_error *error)
{
    return kith_fail(error, KITH_ERR_DATA, "%s: it has over %d rows, the limit: split it",
                     table->source, KITH_MAX_ROWS);
}

static inline kith_status kith_table_fail_memory(const kith_table *table, kith_error *error)
{
    return kith_fail(error, KITH_ERR_MEMORY, "%s: no memory to read it", table->source);
}

static inline kith_status kith_table_fail_cancelled(const kith_table *table, kith_error *error)
{
    return kith_fail(error, KITH_ERR_CANCELLED, "%s: reading was cancelled", table->source);
}

#endif
