/* The inside of a table. */
#ifndef KITH_TABLE_TABLE_H
#define KITH_TABLE_TABLE_H

#include "base/arena.h"
#include "base/bytes.h"
#include "base/checksums.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "table/chunk.h"
#include "table/limits.h"

/* A spelling that the user calls missing. */
typedef struct {
    const char *text; /* without the name of its column */
    double value;     /* NaN if it is no number */
    bool is_scoped;   /* to one column, which is this in the table and in `like`, or else none: */
    size_t column, like_column;
} kith_gap_spelling;

struct kith_table {
    kith_table_info info;
    kith_column *columns; /* from malloc(), as are their levels and codes */
    atomic_size_t n_users;

    /* The cells are either in chunks or in one matrix, which may be sparse. */
    kith_chunk **chunks;
    size_t n_chunks, chunk_capacity;
    kith_matrix array;
    bool is_borrowed; /* the matrix lies in the caller's memory, or in the mapping */
    const void *mapping;
    kith_checksums *checksums; /* of a model file that is mapped; else NULL */
    const size_t *lines;       /* of each sparse row, if it was read from text */

    kith_gap_spelling *gaps; /* one for each of info.missing */
    bool has_exact_text;     /* a program gave its strings, so no two are slips for one */

    kith_writer word_hashes; /* in a head, what is left of the levels: a CRC-32 of each */

    kith_arena memory; /* of all else */
};

/* Another reference, which kith_table_free drops. Any thread may take one. NULL gives NULL. */
kith_table *kith_table_retain(const kith_table *table);

/* A table without rows, which serves as `like` as the whole one does. It has the names, the
 * properties and the formats, but no values: of its categories it keeps only hashes, by which a row
 * of words is told from a header. `is_unused` has a flag for each column, or is NULL to keep them.
 * A sparse table is widened to `min_columns`. */
kith_status kith_table_head(const kith_table *table, const bool *is_unused, size_t min_columns,
                            const char *source, kith_table **head, kith_error *error);

/* More distinct words than this are too many for typing mistakes. */
enum { KITH_MANY_WORDS = 20 };

/* Ids or prose: text with many words, in which over half of the filled cells are distinct. */
bool kith_column_is_free_text(const kith_table *table, size_t column);

/* Both add to a new head's hashes, which fail if there is no memory. The second takes the words in
 * the selected rows of the listed columns. */
void kith_table_learn_word(kith_table *head, const char *word);
void kith_table_learn_words(kith_table *head, const kith_table *table, kith_selection selection);

/* Whether a level of a table, or of the one that a head was made from, is this word. */
bool kith_table_has_word(const kith_table *table, kith_span word);

/* Fails if the table is mapped and its file has changed. Call it after reading cells. The table may
 * be NULL. */
kith_status kith_table_check_file(const kith_table *table, kith_error *error);

/* Fails if these rows are mapped from a model file, and damaged. Call it before reading them. The
 * table may be NULL. */
kith_status kith_table_check_rows(const kith_table *table, size_t first, size_t n_rows,
                                  kith_error *error);

/* The line of the file on which a row starts, from 1; 0 if it came from no text. */
size_t kith_table_line(const kith_table *table, size_t row);

/* ---- For those who fill a table ---- */

/* A table without columns; NULL after a failure. */
kith_status kith_table_start(const char *source, kith_table **out, kith_error *error);

/* As kith_table_from_matrix, for dense values that are taken to be finite, and so are not read.
 * They keep their type, and must last as long as the table. There may be no rows. */
kith_status kith_table_from_finite(const char *source, const kith_matrix *matrix, kith_table **out,
                                   kith_error *error);

/* Yields `status`, after freeing the table if that is a failure. */
static inline kith_status kith_table_finish(kith_status status, kith_table **table)
{
    if (status != KITH_OK) {
        kith_table_free(*table);
        *table = NULL;
    }
    return status;
}

/* Gives the table its columns, as nameless bytes with the properties that its format implies. */
kith_status kith_table_add_columns(kith_table *table, size_t n_columns, kith_error *error);

/* A chunk without cells at the end; NULL if there is no memory. */
kith_chunk *kith_table_add_chunk(kith_table *table, size_t first_row, size_t n_rows);

/* The text as a string in the table's memory, or NULL. */
char *kith_table_keep(kith_table *table, kith_span text);

/* A copy of the description, with at least `min_columns`, but with no cells or levels. Free it even
 * after a failure. */
kith_status kith_table_copy_description(const kith_table *table, size_t min_columns,
                                        const char *source, kith_table **copy, kith_error *error);

/* The chunk that holds the row; NULL if the table has none. */
const kith_chunk *kith_table_find_chunk(const kith_table *table, size_t row);

/* `chunk` holds the row, or is NULL if the table has none. */
static inline kith_cell kith_table_cell(const kith_table *table, const kith_chunk *chunk,
                                        size_t row, size_t column)
{
    if (chunk)
        return kith_chunk_cell(chunk, row - chunk->first_row, column);
    double value = kith_table_number(table, row, column);
    return isnan(value) ? (kith_cell){{.style = KITH_STYLE_GAP}, "NaN"}
                        : (kith_cell){{value, KITH_STYLE_MEASUREMENT}, NULL};
}

/* In any chunk. */
bool kith_table_is_wide(const kith_table *table, size_t column);

/* Whether its whole file has turned out to have no rows. */
static inline bool kith_table_is_empty(const kith_table *table)
{
    return table->info.first_row + table->info.n_rows == 0 && !table->info.has_more;
}

static inline kith_status kith_table_fail_rows(const kith_table *table, kith_error *error)
{
    return kith_fail(error, KITH_ERR_DATA, "%s: it has over %d rows, the limit: split it",
                     table->info.source, KITH_MAX_ROWS);
}

static inline kith_status kith_table_fail_memory(const kith_table *table, kith_error *error)
{
    return kith_fail(error, KITH_ERR_MEMORY, "%s: no memory to read it", table->info.source);
}

/* Words what kith_parallel_ranges gives, and yields it. */
static inline kith_status kith_table_explain(const kith_table *table, kith_status status,
                                             kith_error *error)
{
    if (status == KITH_ERR_CANCELLED)
        return kith_fail(error, status, "%s: reading was cancelled", table->info.source);
    return status ? kith_table_fail_memory(table, error) : KITH_OK;
}

KITH_DEFINE_RELEASE(kith_table)

#endif
